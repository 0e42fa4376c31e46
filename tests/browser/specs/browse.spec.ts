import type { Page } from "@playwright/test";
import { button, column, combobox, link, tab } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { times } from "../support/seed.ts";
import { expectQuery } from "../support/steps.ts";

const ORDERS = "/clusters/shop/topics/orders";

const keys = (page: Page) => column(page, "Records", 5);
const orders = (first: number, count: number, step = 1) => times(count, (n) => `order-${first + n * step}`);

test("begins at the latest records, newest first", async ({ page }) => {
  await page.goto(ORDERS);
  await tab(page, "Records").click();
  await expect(keys(page)).toHaveText(orders(119, 50, -1));
  await button(page, "Next").click();
  await expect(keys(page)).toHaveText(orders(69, 50, -1));
});

test("pages from the earliest through every record once, and Back returns", async ({ page }) => {
  await page.goto(`${ORDERS}/records`);
  await combobox(page, "From").selectOption("Earliest");
  await expect(keys(page)).toHaveText(orders(0, 50));
  await button(page, "Next").click();
  await expect(keys(page)).toHaveText(orders(50, 50));
  await button(page, "Next").click();
  await expect(keys(page)).toHaveText(orders(100, 20));
  await expect(button(page, "Next")).toBeDisabled();

  await page.goBack();
  await expect(keys(page)).toHaveText(orders(50, 50));
  await page.reload();
  await expect(keys(page)).toHaveText(orders(50, 50));
});

test("reads one partition from an offset, and says when that is past the end", async ({ page }) => {
  await page.goto(`${ORDERS}/records`);
  await combobox(page, "Partition").selectOption("1");
  await combobox(page, "From").selectOption("An offset");
  const offset = page.getByRole("textbox", { name: "Offset" });
  await offset.fill("57");
  await button(page, "Go").click();
  await expectQuery(page, { partition: "1", from: "offset", offset: "57" });
  await expect(keys(page)).toHaveText(orders(115, 3, 2));

  await page.reload();
  await expect(keys(page)).toHaveText(orders(115, 3, 2));
  await expect(combobox(page, "Partition")).toHaveValue("1");
  await expect(offset).toHaveValue("57");

  await offset.fill("900");
  await offset.press("Enter");
  await expect(page.getByText(/Offset 900 is past the last record\. The log ends .*60/)).toBeVisible();
  await expect(keys(page)).toHaveCount(0);
});

test("reads from a time, typed in the chosen zone", async ({ page }) => {
  await page.goto(`${ORDERS}/records`);
  await combobox(page, "From").selectOption("A time");
  const time = page.getByLabel("Time", { exact: true });
  await time.fill("2024-03-10T19:20");
  await button(page, "Go").click();
  await expectQuery(page, { from: "time", time: "2024-03-10T13:50:00Z" });
  await expect(keys(page)).toHaveText(orders(110, 10));

  await button(page, "UTC time").click();
  await expect(time).toHaveValue("2024-03-10T13:50");
  await time.fill("2024-03-10T13:55");
  await button(page, "Go").click();
  await expectQuery(page, { from: "time", time: "2024-03-10T13:55:00Z" });
  await expect(keys(page)).toHaveText(orders(115, 5));
});

test("opens from a group's page at that group's position", async ({ page }) => {
  await page.goto("/clusters/shop/groups/fulfilment");
  await link(page, "Browse orders-0 from the group's position").click();
  await expect(column(page, "Records", 3)).toHaveText(times(15, (n) => `${45 + n}`));
  await expect(keys(page)).toHaveText(orders(90, 15, 2));
});
