// The OpenID provider behind the rig's line protocol, for `scripts/rig oidc`.

import { createInterface } from "node:readline";
import { type Account, Oidc } from "./oidc.ts";

// The provider's notices must stay out of the protocol.
console.info = console.error;

const oidc = await Oidc.start({ redirectUri: process.argv[2] ?? "", accounts: [] });

function perform({ op, groups, ...account }: Account & { op: string }): void {
  if (op === "set_account") oidc.setAccount({ ...account, groups: groups ?? [] });
  else if (op === "set_groups") oidc.setGroups(account.username, groups);
  else throw new Error(`unknown op ${op}; there are: set_account, set_groups`);
}

function answer(line: string): object {
  try {
    perform(JSON.parse(line));
    return { ok: null };
  } catch (error) {
    return { error: String(error) };
  }
}

const ready = { issuer: oidc.issuer, client_id: oidc.clientId, client_secret: oidc.clientSecret };
console.log(JSON.stringify(ready));
for await (const line of createInterface({ input: process.stdin })) {
  if (line.trim()) console.log(JSON.stringify(answer(line)));
}
await oidc.stop();
