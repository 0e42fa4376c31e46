import type { Locator, Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import {
  button,
  combobox,
  dialog,
  link,
  rows,
  sideBar,
  tab,
  textbox,
  title,
  values,
} from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { shared } from "../support/shared.ts";
import { act, expectApplied, hold } from "../support/steps.ts";

const SHOP = "/clusters/shop";

function suggestions(field: Locator): Promise<string[]> {
  return field.evaluate((input: HTMLInputElement) =>
    [...(input.list?.options ?? [])].map(({ value }) => value),
  );
}

function staged(page: Page): Locator {
  return page.getByRole("region", { name: "Staged" }).getByRole("listitem");
}

test("a blocked preview leads back to its form as it was typed", async ({ page, witness }) => {
  await witness.createTopics({ "zz.edited": 1 });
  await witness.fill("zz.edited", 20);
  await witness.commit("zz.edited", { "zz-editor": [15] });
  await page.goto(`${SHOP}/groups/zz-editor`);
  await link(page, "Reset offsets").click();
  await combobox(page, "Move to").selectOption("offset");
  await textbox(page, "Offset").fill("999");
  await button(page, "Preview").click();
  await expect(page.getByText(/^Blocked\./)).toBeVisible();
  await page.goBack();
  await expect(textbox(page, "Offset")).toHaveValue("999");
  await page.goForward();
  await page.reload();
  const blocked = page.url();
  await page.goto(`${SHOP}/groups/zz-editor`);
  await link(page, "Reset offsets").click();
  await expect(combobox(page, "Move to")).toHaveValue("earliest");
  await page.goto(blocked);
  await link(page, "Edit").click();
  await expect(textbox(page, "Offset")).toHaveValue("999");
  await textbox(page, "Offset").fill("9");
  await button(page, "Preview").click();
  await hold(page, "Reset 1 partition");
  await expectApplied(page);
  expect(await witness.committed("zz-editor")).toEqual([9]);
  await expect(link(page, "Edit")).toHaveCount(0);
  await page.goBack();
  await expect(combobox(page, "Move to")).toHaveValue("earliest");

  await page.goto(`${SHOP}/changes?search=zz-editor`);
  await expect(rows(page, "Changes")).toHaveText([/offset 9.*Applied/]);
  await tab(page, "Unused previews").click();
  await expect(rows(page, "Changes").filter({ hasText: "zz-editor" })).toHaveText([/offset 999.*Blocked/]);
  await witness.ask("delete_topic", { topic: "zz.edited" });
});

test("staged ACLs survive other pages, and end when they are applied", async ({ page, witness }) => {
  await page.goto(`${SHOP}/acls`);
  await link(page, "Add ACLs").click();
  await combobox(page, "Add ACLs for").selectOption("producer");
  await textbox(page, "Principal").fill("zz-stager");
  await textbox(page, "Topic").fill("zz.staged");
  await button(page, "Stage").click();
  await link(sideBar(page), "Topics").click();
  await link(sideBar(page), "Security").click();
  await expect(staged(page)).toHaveCount(2);
  await button(page, "Review").click();
  await link(page, "Edit").click();
  await button(page, "Review").click();
  const first = await page.waitForURL(/changes\//).then(() => page.url());
  await button(page, "Preview again").click();
  await expect(page).not.toHaveURL(first);
  await hold(page, "Add 2 ACLs");
  await expectApplied(page);
  await link(sideBar(page), "Security").click();
  await expect(rows(page, "ACLs").filter({ hasText: "zz-stager" })).toHaveCount(2);
  await expect(staged(page)).toHaveCount(0);
  const acls = await witness.ask<{ principal: string }[]>("acls", {});
  expect(acls.filter(({ principal }) => principal === "User:zz-stager")).toHaveLength(2);
});

test("a typed record survives a click outside, and an error stands beside its field", async ({
  page,
  watchdog,
}) => {
  await page.goto(`${SHOP}/topics/orders/records`);
  await button(page, "Produce").click();
  await textbox(page, "Value").fill("typed with care");
  await page.mouse.click(5, 5);
  await expect(textbox(page, "Value")).toHaveValue("typed with care");

  watchdog.expectFailedRequest(/status of 400/);
  await combobox(page, "Write the value as").selectOption("base64");
  await button(page.getByRole("dialog"), "Produce").click();
  await expect(textbox(page, "Value")).toHaveAttribute("aria-invalid", "true");
  await expect(textbox(page, "Value")).toHaveAccessibleDescription(/base64/i);
  await expect(page.getByRole("dialog")).not.toContainText("records[0]");
  await audit(page, "error beside its field");
});

test("names are suggested, and a file can be chosen in place of pasting", async ({ page }) => {
  await page.goto(`${SHOP}/reassignments?form=reassign`);
  await textbox(page, "Topics").fill("orders, cli");
  await expect.poll(() => suggestions(textbox(page, "Topics"))).toEqual(["orders, clicks"]);
  await textbox(page, "Brokers").focus();
  await expect.poll(() => suggestions(textbox(page, "Brokers"))).toEqual(["1"]);

  await combobox(page, "Goal").selectOption("file");
  const text = '{"version": 1, "partitions": []}';
  const choose = (buffer: Buffer) =>
    page.getByLabel("Read from a file").setInputFiles({ name: "moves.json", mimeType: "text/plain", buffer });
  await choose(Buffer.from("caf\xe9", "latin1"));
  await expect(page.getByRole("alert")).toContainText("line 1 is not UTF-8");
  await choose(Buffer.from(`\ufeff${text}`, "utf16le"));
  await expect(textbox(page, "Reassignment JSON")).toHaveValue(text);
});

test("a mask is added from its topic", async ({ page, startWeir }) => {
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(`${weir.url}clusters/shop/topics/orders/records`);
  await act(page, "More actions", "Mask fields");
  await expect(textbox(page, "Topics")).toHaveValue("orders");
  await textbox(page, "Fields").fill("value.status");
  await button(page, "Save").click();
  await expect(page.getByText("This topic masks value.status.")).toBeVisible();
  await expect(values(page).first()).toContainText("order: 119");
});

test("a service account gets its password, ACLs and quota in one flow", async ({ page, witness }) => {
  await page.goto(`${SHOP}/principals`);
  await link(page, "Create a service account").click();
  const flow = dialog(page, "Create a service account");
  await textbox(flow, "User name").fill("limited");
  await textbox(flow, "Topic").fill("zz.account");
  await textbox(flow, "Group").fill("zz-account");
  await textbox(flow, "Consume quota").fill("5 MiB");
  await button(flow, "Preview").click();
  await expect(textbox(flow, "User name")).toHaveAccessibleDescription(/User:limited already exists/);
  await textbox(flow, "User name").fill("zz-service");
  await audit(page, "service account form");
  await button(flow, "Preview").click();
  await expect(flow.getByRole("list", { name: "Access gained" })).toContainText("User:zz-service gains READ");
  await audit(page, "service account preview");
  await hold(page, "Create the service account");

  const password = await flow.locator(".secret code").innerText();
  await expect(flow.locator(".brief > .toolbar .badge")).toHaveText(["Applied", "Applied", "Applied"]);
  await expect(flow.locator(".secret code")).toBeInViewport();
  await audit(page, "service account created");
  const account = { sasl_plaintext: shared().secured.listeners.sasl_plaintext, name: "zz-service" };
  await expect.poll(() => witness.ask("is_let_in", { ...account, password })).toBe(true);
  expect(await witness.ask("is_let_in", { ...account, password: "another password" })).toBe(false);
  const acls = await witness.ask<{ principal: string }[]>("acls", {});
  expect(acls.filter(({ principal }) => principal === "User:zz-service")).toHaveLength(3);
  await link(flow, "Open User:zz-service").click();
  await expect(title(page)).toHaveText("User:zz-service");
  await expect(rows(page, "Quotas")).toContainText([/5(\.0)? MiB/]);
});
