import { audit } from "../support/audit.ts";
import { button, link, rows, textbox, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { act, expectApplied } from "../support/steps.ts";

const SHOP = "/clusters/shop";

test("the only broker is not safe to stop, and can't be drained", async ({ page }) => {
  await page.goto(`${SHOP}/brokers/1`);
  await expect(page.getByText(/^No\. \d+ partitions would go offline/)).toBeVisible();
  await expect(rows(page, "Largest replicas").first()).toContainText("Leader");
  await link(page, "Drain").click();
  await expect(textbox(page, "Brokers")).toHaveValue("1");
  await audit(page, "reassignment form");
  await button(page, "Preview").click();
  await expect(page.getByText(/Blocked\. Too few running, uncordoned brokers/)).toBeVisible();
  await expect(rows(page, "Brokers, before and after")).toHaveCount(1);
  await audit(page, "reassignment review");
  await page.goto(`${SHOP}/reassignments`);
  await expect(page.getByText("No reassignment is in progress")).toBeVisible();
  await audit(page, "reassignments");
});

test("a user gets a password and a quota", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${SHOP}/principals`);
  await act(page, "More actions", "Create a SCRAM user");
  await textbox(page, "User").fill("newcomer");
  await page.getByLabel("Password", { exact: true }).fill("a long enough password");
  await button(page, "Preview").click();
  await expect(title(page)).toHaveText("Create the SCRAM user newcomer");
  await button(page, "Apply").click();
  await expectApplied(page);

  await page.goto(`${SHOP}/quotas`);
  await link(page, "Change a quota").click();
  await textbox(page, "User").fill("newcomer");
  await textbox(page, "Value").fill("5 MiB");
  await button(page, "Preview").click();
  await expect(rows(page, "Steps")).toContainText([/producer_byte_rate.*5242880/]);
  await button(page, "Copy as CLI").click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain("weir changes submit /quota-changes");
  await button(page, "Apply").click();
  await expectApplied(page);

  await page.goto(`${SHOP}/quotas`);
  await textbox(page, "The client's user").fill("newcomer");
  await button(page, "Check").click();
  await expect(rows(page, "Limits that apply")).toContainText(["user newcomer"]);
  await audit(page, "quotas");
  await page.goto(`${SHOP}/principals`);
  await link(page, "User:newcomer").click();
  await expect(page.getByText("SCRAM-SHA-512")).toBeVisible();
  await expect(rows(page, "Quotas")).toContainText(["producer_byte_rate"]);
  await audit(page, "principal");
});
