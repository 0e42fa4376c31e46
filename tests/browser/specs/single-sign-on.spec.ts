import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import { button, column, link, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { Oidc } from "../support/oidc.ts";
import { closedAddress } from "../support/ports.ts";

const ACCOUNTS = [
  { username: "grace", password: "hers alone", groups: ["warehouse-staff"] },
  { username: "admin", password: "not Weir's", groups: [] },
];

function settingsFor({ issuer, clientId, clientSecret }: Oidc): Record<string, string> {
  return { name: "Example ID", issuer, client_id: clientId, client_secret: clientSecret };
}

async function signOn(page: Page, account: (typeof ACCOUNTS)[number] | undefined): Promise<void> {
  await link(page, "Sign in with Example ID").click();
  await page.getByLabel("Username").fill(account?.username ?? "");
  await page.getByLabel("Password").fill(account?.password ?? "");
  await button(page, "Continue").click();
}

for (const claimsInIdToken of [true, false]) {
  const source = claimsInIdToken ? "the ID token" : "the userinfo endpoint";
  test(`the provider's groups, from ${source}, decide a person's teams`, async ({
    page,
    context,
    startWeir,
    watchdog,
  }) => {
    const listen = await closedAddress();
    const redirectUri = `http://${listen}/weir/api/v1/auth/oidc/callback`;
    const provider = await Oidc.start({ redirectUri, accounts: ACCOUNTS, claimsInIdToken });
    const weir = await startWeir({ listen, base_path: "/weir", oidc: settingsFor(provider) });
    watchdog.elsewhere.push(provider.issuer);
    await weir.setUp(page.request);
    const { csrf_token } = await (await page.request.get(`${weir.url}api/v1/auth/session`)).json();
    const data = {
      provider_groups: ["warehouse-staff"],
      grants: [{ role: "viewer", clusters: ["shop"], topics: ["*"], groups: ["ware*"] }],
    };
    await expect(
      await page.request.put(`${weir.url}api/v1/teams/warehouse`, {
        data,
        headers: { "X-CSRF-Token": csrf_token },
      }),
    ).toBeOK();
    const afresh = async (address: string) => {
      await page.goto("about:blank");
      await context.clearCookies();
      await page.goto(address);
    };

    const deepLink = `${weir.url}clusters/shop/groups?search=a%252F+b&sort=-lag`;
    await afresh(deepLink);
    await link(page, "Sign in with Example ID").click();
    await button(page, "Cancel").click();
    await expect(page.getByRole("alert")).toContainText("access_denied");
    await audit(page, "single sign-on");
    await signOn(page, ACCOUNTS[0]);
    await expect(button(page, "Sign out grace")).toBeVisible();
    await expect(page).toHaveURL(deepLink);
    await link(page, "Clear filters").click();
    await expect(column(page, "Consumer groups", 1)).toHaveText(["warehouse"]);

    provider.setGroups("grace", []);
    await afresh(weir.url);
    await signOn(page, ACCOUNTS[0]);
    await expect(page.getByText("No clusters to show")).toBeVisible();

    // The provider's "admin" is not Weir's.
    await afresh(weir.url);
    await signOn(page, ACCOUNTS[1]);
    await expect(button(page, "Sign out admin-2")).toBeVisible();
    await expect(page.getByText("No clusters to show")).toBeVisible();

    await afresh(`${redirectUri}?code=stolen&state=guessed`);
    await expect(title(page)).toHaveText("Sign in to Weir");
    await expect(page.getByRole("alert")).toContainText("This browser did not start that sign-in");
    await provider.stop();
  });
}

test("a token loses the provider's groups until its owner signs in again", async ({
  page,
  context,
  request,
  startWeir,
  watchdog,
}) => {
  const listen = await closedAddress();
  const redirectUri = `http://${listen}/api/v1/auth/oidc/callback`;
  const provider = await Oidc.start({ redirectUri, accounts: ACCOUNTS, claimsInIdToken: true });
  const weir = await startWeir({ listen, oidc: { ...settingsFor(provider), groups_valid_for: "6s" } });
  watchdog.elsewhere.push(provider.issuer);
  watchdog.expectFailedRequest(/status of 401/);
  const send = async (method: string, path: string, data: unknown) => {
    const { csrf_token } = await (await page.request.get(`${weir.url}api/v1/auth/session`)).json();
    const headers = { "X-CSRF-Token": csrf_token };
    return (await page.request.fetch(`${weir.url}api/v1/${path}`, { method, data, headers })).json();
  };
  const signOnAfresh = async () => {
    await page.goto("about:blank");
    await context.clearCookies();
    await page.goto(weir.url);
    await signOn(page, ACCOUNTS[0]);
    await expect(button(page, "Sign out grace")).toBeVisible();
    // An open page would be refused what it reloads once the groups have expired.
    await page.goto("about:blank");
  };
  await weir.setUp(page.request);
  const grants = [{ role: "viewer", clusters: ["shop"], topics: ["*"], groups: ["*"] }];
  await send("PUT", "teams/warehouse", { provider_groups: ["warehouse-staff"], grants });
  await signOnAfresh();
  const { secret } = await send("POST", "tokens", { name: "laptop", permissions: ["cluster:read"] });
  const read = () =>
    request.get(`${weir.url}api/v1/clusters/shop`, { headers: { Authorization: `Bearer ${secret}` } });

  await expect
    .poll(async () => (await read()).text(), { timeout: 20_000 })
    .toContain("not confirmed them recently");
  await signOnAfresh();
  await expect(await read()).toBeOK();
  await provider.stop();
});
