import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import {
  button,
  checkbox,
  column,
  combobox,
  group,
  link,
  rows,
  sideBar,
  tab,
  textbox,
  title,
} from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { expectApplied, hold, signIn, visit } from "../support/steps.ts";
import { PASSWORD } from "../support/weir.ts";

async function addUser(page: Page, name: string, team: string): Promise<void> {
  await button(page, "Add a user").click();
  await textbox(page, "Name").fill(name);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await checkbox(page, team).check();
  await button(page, "Add the user").click();
  await expect(rows(page, "Users").filter({ hasText: name })).toContainText(team);
}

async function becomes(page: Page, name: string): Promise<void> {
  await button(page, /^Sign out/).click();
  await signIn(page, name);
  await expect(button(page, `Sign out ${name}`)).toBeVisible();
}

test("a team is set up, one member asks for a reset, and another approves it", async ({
  page,
  startWeir,
  witness,
  watchdog,
}) => {
  await witness.createTopics({ "pay.cards": 1 });
  await witness.fill("pay.cards", 50);
  await witness.commit("pay.cards", { "pay-settler": [30] });
  const weir = await startWeir();
  await weir.setUp(page.request);
  watchdog.expectFailedRequest(/status of 401/);

  await page.goto(`${weir.url}teams`);
  await button(page, "Add a team").click();
  await textbox(page, "Name").fill("payments");
  await combobox(page, "Role").selectOption("operator");
  await textbox(page, "Topics").fill("pay.*");
  await textbox(page, "Groups").fill("pay-*");
  await textbox(page, "Connectors").fill("pay-sink-*");
  await button(page, "Grant another role").click();
  const second = group(page, "Grant").last();
  await textbox(second, "Topics").fill("orders");
  await textbox(second, "Groups").fill("fulfilment");
  await audit(page, "team form");
  await button(page, "Save").click();
  await expect(rows(page, "Teams").last()).toContainText(
    "operator topics pay.* · groups pay-* · connectors pay-sink-*",
  );
  await tab(page, "Users").click();
  await addUser(page, "ada", "payments");
  await addUser(page, "ben", "payments");
  await audit(page, "users");
  await tab(page, "Teams").click();
  await expect(rows(page, "Teams").last()).toContainText("ben");
  await audit(page, "teams");
  await visit(page, "Overview", "Cluster settings");
  await checkbox(page, "Moves or deletes a group's offsets").check();
  await button(page, "Save the policy").click();
  await expect(page.getByText("The policy is saved.")).toBeVisible();

  await link(sideBar(page), "Consumer groups").click();
  await becomes(page, "ada");
  await expect(column(page, "Consumer groups", 1)).toHaveText(["fulfilment", "pay-settler"]);
  await expect(link(sideBar(page), "Administration")).toHaveCount(0);
  await link(sideBar(page), "Brokers").click();
  await link(page, "Broker 1").first().click();
  await button(page, "More actions").click();
  await expect(button(page.getByRole("dialog"), "Drain")).toHaveAccessibleDescription(/"Manage partitions"/);
  await page.keyboard.press("Escape");
  await link(sideBar(page), "Consumer groups").click();
  await link(page, "fulfilment").click();
  await expect(button(page, "Reset offsets")).toHaveAccessibleDescription(
    'This needs the permission "Reset group offsets" on this group.',
  );
  await link(sideBar(page), /^Account of /).click();
  await audit(page, "account");
  await tab(page, "Permissions").click();
  await expect(rows(page, "Permissions").filter({ hasText: /^Read records/ })).toContainText(
    /Partly\s*topics pay\.\*/,
  );
  await expect(rows(page, "Permissions").filter({ hasText: /^Operate connectors/ })).toContainText(
    /Partly\s*connectors pay-sink-\*/,
  );
  await audit(page, "permissions");

  await page.goto(`${weir.url}clusters/shop/groups/pay-settler`);
  await link(page, "Reset offsets").click();
  await button(page, "Preview").click();
  await page.getByLabel("Reason").fill("Replay the morning");
  await hold(page, "Ask for approval to reset 1 partition");
  await expect(button(page, "Approve")).toHaveAccessibleDescription(/review your own change/);
  expect(await witness.committed("pay-settler")).toEqual([30]);

  await becomes(page, "ben");
  await link(sideBar(page), "Approvals 1").click();
  await expect(rows(page, "Approvals")).toHaveText([/Replay the morning\s*shop\s*ada\s*You can approve it/]);
  await audit(page, "approvals");
  await link(page, /^Reset pay-settler/).click();
  await expect(column(page, "Offsets", 8)).toHaveText(["30"]);
  await audit(page, "held change");
  await hold(page, "Approve, and reset 1 partition");
  await expectApplied(page);
  await expect(page.getByText("Approved by ben")).toBeVisible();
  expect(await witness.committed("pay-settler")).toEqual([0]);

  await button(page, "Undo").click();
  await hold(page, "Ask for approval to reset 1 partition");
  await becomes(page, "ada");
  await page.getByLabel("Your reason").fill("The replay is still needed");
  await button(page, "Reject").click();
  await expect(page.getByText("Rejected by ada: The replay is still needed")).toBeVisible();
  expect(await witness.committed("pay-settler")).toEqual([0]);
});

test("a role is defined, and a token is shown once and then revoked", async ({
  page,
  playwright,
  startWeir,
}) => {
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(`${weir.url}roles`);
  await button(page, "Add a role").click();
  await textbox(page, "Name").fill("reader");
  await checkbox(page, /^Read records/).check();
  await expect(checkbox(page, /^View topics/)).toBeChecked();
  await button(page, "Save").click();
  await expect(rows(page, "Roles").filter({ hasText: "reader" })).toContainText(
    /View clusters\s*View topics\s*Read records/,
  );
  await audit(page, "roles");

  await link(sideBar(page), /^Account of /).click();
  await tab(page, "API tokens").click();
  await button(page, "Add a token").click();
  await textbox(page, "Name").fill("deploy");
  await checkbox(page, /^View groups/).check();
  await textbox(page, "Groups").fill("fulfil*");
  await audit(page, "token form");
  await button(page, "Add the token").click();
  const secret = await page.getByText(/^weir_/).textContent();
  await page.mouse.click(5, 5);
  await page.keyboard.press("Escape");
  await expect(page.getByText(/^weir_/)).toBeVisible();
  await expect(page.locator("tbody tr")).toHaveText([/deploy.*Never/]);
  const pipeline = await playwright.request.newContext({
    extraHTTPHeaders: { Authorization: `Bearer ${secret}` },
  });
  const groups = () => pipeline.get(`${weir.url}api/v1/clusters/shop/groups`);
  expect(await (await groups()).json()).toMatchObject({ total: 1, items: [{ name: "fulfilment" }] });
  await page.reload();
  await expect(rows(page, "API tokens")).toHaveText([/deploy.*groups fulfil\*.*(ago|now).*(ago|now)/]);
  await expect(page.getByText(/^weir_/)).toHaveCount(0);
  await audit(page, "tokens");
  await button(page, "Revoke deploy").click();
  await hold(page, "Revoke the token deploy");
  await expect(page.getByText("No tokens")).toBeVisible();
  expect((await groups()).status()).toBe(401);

  await page.goto(`${weir.url}audit?action=token_change`);
  await expect(column(page, "Audit", 1)).toHaveText([
    "Revoke the token deploy of admin",
    "Create the token deploy of admin",
  ]);
});

test("a read-only cluster disables its actions, and says why", async ({ page, startWeir }) => {
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(`${weir.url}clusters/shop/connection`);
  await checkbox(page, /^Read-only/).check();
  await button(page, "Save the policy").click();
  await expect(page.getByRole("banner")).toContainText("Read-only");
  await link(sideBar(page), "Topics").click();
  await expect(title(page)).toHaveText("Topics");
  await expect(button(page, "Create a topic")).toHaveAccessibleDescription(
    "This cluster is read-only in Weir.",
  );
});
