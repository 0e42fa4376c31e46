import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { button, checkbox, column, dialog, group, link, values } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { EVERY_BYTE, EXACT_JSON } from "../support/seed.ts";
import { expectQuery } from "../support/steps.ts";

const ODDITIES = "/clusters/shop/topics/oddities/records?from=earliest";

async function open(page: Page, offset: number): Promise<Locator> {
  await link(page, `Open offset ${offset} of partition 0`).click();
  return dialog(page, `Offset ${offset} of partition 0`);
}

async function download(page: Page, control: Locator): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await file.path());
}

async function apiReason(page: Page, capability: string): Promise<string> {
  const { items } = await (await page.request.get("/api/v1/clusters/shop/capabilities")).json();
  const { reason } = items.find(({ name }: { name: string }) => name === capability);
  expect(reason).toMatch(/^Kafka /);
  return reason;
}

test.beforeEach(({ page }) => page.goto(ODDITIES));

test("tombstone, null and empty are told apart", async ({ page }) => {
  await expect(column(page, "Records", 5)).toHaveText(["exact", "deleted", "Null", "Empty", "bytes"]);
  await expect(values(page)).toHaveText([
    'id: 12345678901234567890123, price: 1.10, tags: ["new"]',
    "Tombstone",
    "Empty",
    "plain words",
    // It starts as a record with a schema does, and this cluster has no registry.
    /^Not decodedBinary00 01 02/,
  ]);
  await expect(await open(page, 1)).toContainText("Tombstone The value is null.");
  await button(page, "Close").click();
  await expect(await open(page, 2)).toContainText(/The key is null\.\s*Value\s*0 bytes.*Empty/);
});

test("JSON keeps every digit, and repeated headers their order", async ({ page }) => {
  const drawer = await open(page, 0);
  expect(await group(drawer, "Value").textContent()).toBe(
    '{\n  "id": 12345678901234567890123,\n  "price": 1.10,\n  "tags": [\n    "new"\n  ]\n}',
  );
  await expect(drawer.getByRole("term")).toHaveText(["hop", "trace", "hop", "hop"]);
  await expect(drawer.getByRole("definition")).toHaveText(["zurich", "Null", "athens", "Empty"]);
});

test("the address holds the open record and its view", async ({ page }) => {
  const drawer = await open(page, 3);
  const [value, views] = [group(drawer, "Value"), group(drawer, "Value view")];
  await expect(value).toHaveText("plain words");
  await button(views, "Hex").click();
  await expect(value).toHaveText("00000000 70 6c 61 69 6e 20 77 6f 72 64 73 plain words");
  await button(views, "Base64").click();
  await expectQuery(page, { from: "earliest", record: "0-3", view: "base64" });

  await page.reload();
  await expect(value).toHaveText(btoa("plain words"));
  await expect(button(views, "Base64")).toHaveAttribute("aria-pressed", "true");
});

test("a value downloads byte for byte, from the drawer and from the row", async ({ page }) => {
  const drawer = await open(page, 4);
  await expect(group(drawer, "Value")).toContainText(
    "000000f0 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 fa fb fc fd fe ff",
  );
  expect(await download(page, link(drawer, "Download the value"))).toEqual(EVERY_BYTE);
  await button(drawer, "Close").click();

  await button(page, "Actions for offset 0 of partition 0").click();
  expect(await download(page, link(page, "Download the value"))).toEqual(Buffer.from(EXACT_JSON));
});

test("what Kafka can't do is one entry of a row's menu, with the API's reasons", async ({ page }) => {
  await checkbox(page, "Select offset 0 of partition 0").check();
  await expect(group(page, "Selection").getByRole("status")).toHaveText("1 selected");
  await button(page, "Actions for offset 0 of partition 0").click();
  await expect(page.locator("main, dialog").locator("[aria-disabled=true]:visible")).toHaveCount(0);
  await button(page, "Why can't I move or delete a record?").click();
  for (const name of ["move_record", "copy_record", "retry_record", "delete_record", "broker_selector"]) {
    await expect(page.getByRole("dialog")).toContainText(await apiReason(page, name));
  }
});
