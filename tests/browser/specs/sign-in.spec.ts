import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import { button, column, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { shared } from "../support/shared.ts";
import { signIn } from "../support/steps.ts";
import { PASSWORD } from "../support/weir.ts";

async function choosePassword(page: Page, password: string, repeated = password): Promise<void> {
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByLabel("Repeat the password").fill(repeated);
  await button(page, "Set password and sign in").click();
}

// These tests sign out, which must not end the session that the other specs share.
test.beforeEach(({ context }) => context.clearCookies());

test("the setup link sets the password, and works once", async ({ page, browser, startWeir, watchdog }) => {
  const weir = await startWeir();
  await page.goto(weir.url);
  await expect(page.getByText("Open the one-time link that Weir printed")).toBeVisible();
  // Another tab of the same browser would hear of the setup, and leave its form.
  const elsewhere = await browser.newContext({ storageState: { cookies: [], origins: [] } });
  const lateComer = await elsewhere.newPage();
  await lateComer.goto(weir.setupLink);
  await expect(lateComer.getByLabel("Repeat the password")).toBeVisible();
  await audit(lateComer, "setup");

  await page.goto(weir.setupLink);
  await choosePassword(page, "short");
  await expect(page.getByRole("alert")).toHaveText(/Use \d+ characters or more/);
  await choosePassword(page, PASSWORD, `${PASSWORD}!`);
  await expect(page.getByRole("alert")).toHaveText("The two passwords differ.");
  await choosePassword(page, PASSWORD);
  await expect(title(page)).toHaveText("Clusters");
  await expect(page).toHaveURL(weir.url);
  // Requests that are under way meet the end of the session.
  watchdog.expectFailedRequest(/status of 4\d\d/);
  await button(page, "Sign out admin").click();
  await expect(title(page)).toHaveText("Sign in to Weir");

  await choosePassword(lateComer, "another long password");
  await expect(lateComer.getByRole("alert")).toContainText(/link/);
  await lateComer.reload();
  await expect(title(lateComer)).toHaveText("Sign in to Weir");
  await elsewhere.close();
  await signIn(page, "admin");
  await expect(title(page)).toHaveText("Clusters");
});

test("a wrong password is refused, and a deep link survives signing in", async ({ page, watchdog }) => {
  const deepLink = `${shared().url}clusters/shop/groups/fulfilment?tab=members`;
  await page.goto(deepLink);
  watchdog.expectFailedRequest(/status of 401/);
  await signIn(page, "admin", "not the password");
  await expect(page.getByRole("alert")).toHaveText("The user name or the password is wrong.");
  await audit(page, "sign-in");

  await signIn(page, "admin");
  await expect(column(page, "Members", 1)).toHaveText(["packer-a", "packer-b"]);
  await expect(page).toHaveURL(deepLink);
});

test("the session's cookie is HttpOnly and SameSite", async ({ page, context }) => {
  await page.goto("/");
  await signIn(page, "admin");
  await expect(title(page)).toHaveText("Clusters");
  expect(await context.cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);
  expect(await page.evaluate(() => document.cookie)).toBe("");
});

test("signing out in one tab ends the other", async ({ page, context, watchdog }) => {
  await page.goto("/");
  await signIn(page, "admin");
  await expect(title(page)).toHaveText("Clusters");
  const other = await context.newPage();
  await other.goto("/clusters/shop/topics/orders/records");
  await expect(column(other, "Records", 5).first()).toHaveText("order-119");

  watchdog.expectFailedRequest(/status of 401/);
  await button(page, "Sign out admin").click();
  await expect(title(page)).toHaveText("Sign in to Weir");
  await expect(title(other)).toHaveText("Sign in to Weir");
  await other.reload();
  await expect(title(other)).toHaveText("Sign in to Weir");
});

test("a lost administrator is recovered from the command line", async ({ page, context, startWeir }) => {
  const weir = await startWeir();
  await weir.setUp(page.request);
  await context.clearCookies();
  await page.goto(weir.recoveryLink());
  await choosePassword(page, "a password that is new");
  await expect(title(page)).toHaveText("Clusters");
  await expect(page).toHaveURL(weir.url);
});
