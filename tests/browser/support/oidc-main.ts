// The OpenID provider behind the rig's line protocol, for `scripts/rig oidc`.

import { createInterface } from "node:readline";
import { type Account, Oidc } from "./oidc.ts";

// The provider's notices must stay out of the protocol.
console.info = console.error;

const oidc = await Oidc.start({ redirectUri: process.argv[2] ?? "", accounts: [] });

/** The fields of every op. Each reads only its own. */
interface Command extends Omit<Account, "omitGroups"> {
  op: string;
  omit_groups?: boolean;
  enabled: boolean;
  secret: string;
  granted: boolean;
}

const OPERATIONS: Record<string, (command: Command) => void> = {
  set_account: ({ username, password, groups, email, claims, omit_groups }) =>
    oidc.setAccount({
      username,
      password,
      groups: groups ?? [],
      email: email ?? undefined,
      claims,
      omitGroups: omit_groups,
    }),
  set_groups: ({ username, groups }) => oidc.setGroups(username, groups),
  set_claims: ({ username, claims }) => oidc.setClaims(username, claims ?? {}),
  set_groups_scope: ({ enabled }) => {
    oidc.groupsScope = required("enabled", enabled);
  },
  set_client_secret: ({ secret }) => {
    oidc.clientSecret = required("secret", secret);
  },
  set_graph_permission: ({ granted }) => {
    oidc.graph.permitted = required("granted", granted);
  },
};

/** A misspelt field would otherwise switch something off unnoticed. */
function required<Value>(name: string, value: Value | undefined): Value {
  if (value === undefined) throw new Error(`${name} is missing`);
  return value;
}

function perform(command: Command): void {
  const operation = OPERATIONS[command.op];
  if (!operation)
    throw new Error(`unknown op ${command.op}; there are: ${Object.keys(OPERATIONS).join(", ")}`);
  operation(command);
}

function answer(line: string): object {
  try {
    perform(JSON.parse(line));
    return { ok: null };
  } catch (error) {
    return { error: String(error) };
  }
}

const ready = {
  issuer: oidc.issuer,
  client_id: oidc.clientId,
  client_secret: oidc.clientSecret,
  graph_url: `${oidc.issuer}/v1.0`,
};
console.log(JSON.stringify(ready));
for await (const line of createInterface({ input: process.stdin })) {
  if (line.trim()) console.log(JSON.stringify(answer(line)));
}
await oidc.stop();
