// Makes the images in docs/images/, by taking the steps that the tutorial and the guides describe.

import { join } from "node:path";
import { expect, test } from "@playwright/test";

const PASSWORD = "a password for the screenshots";
const FILTER = 'value.total > 1000 && value.ship_to.country == "DE"';

test("the images of the docs", async ({ page }) => {
  const { SETUP_LINK, IMAGES } = process.env;
  if (!SETUP_LINK || !IMAGES) throw new Error("Run scripts/screenshots, which starts the demo.");

  const main = page.getByRole("main");
  const follow = (name: string) => main.getByRole("link", { name, exact: true }).first().click();
  const press = (name: string) => main.getByRole("button", { name, exact: true }).click();
  const open = async (entry: string, name?: string) => {
    await page.getByRole("navigation").getByRole("link", { name: entry, exact: true }).first().click();
    if (name) await follow(name);
  };
  const save = async (name: string) => {
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(IMAGES, `${name}.png`), animations: "disabled" });
  };

  await page.goto(SETUP_LINK);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await page.getByLabel("Repeat the password").fill(PASSWORD);
  await press("Set password and sign in");
  await follow("demo");

  await open("Topics", "orders");
  await follow("Records");
  await main.getByRole("combobox", { name: "Find" }).selectOption("Filter");
  await main.getByLabel("What to find").fill(FILTER);
  await press("Search");
  await expect(page).toHaveURL(/filter=/);
  const records = main.getByRole("table", { name: "Records" }).getByRole("row").filter({ hasText: "cus-" });
  await expect(records.nth(4)).toBeVisible();
  await expect(records.filter({ hasNotText: "ESP-9001" })).toHaveCount(0);
  await save("record-search");

  await open("Topics", "orders.dlq");
  await expect(main.getByRole("button", { name: "Send back to orders" })).toHaveCount(3);
  await save("dead-letters");

  await open("Consumer groups", "email-receipts");
  await follow("Reset offsets");
  await press("Preview");
  await expect(main.getByRole("button", { name: "Hold: Reset 6 partitions" })).toBeVisible();
  await save("preview");

  await open("Consumer groups", "search-indexer");
  const status = main.getByRole("region", { name: "Status" });
  await expect(status).toContainText(/Falling behind.*Consumers slowed.*was changed outside Weir/s);
  await save("group-behind");

  await open("Overview");
  const attention = main.getByRole("list", { name: "Needs attention" });
  for (const problem of ["failed task", "has lost unread records", "is falling behind", "stalled"])
    await expect(attention).toContainText(problem);
  await save("overview");
});
