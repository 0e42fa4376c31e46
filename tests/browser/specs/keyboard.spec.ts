import type { Locator } from "@playwright/test";
import { button, column, dialog, lagOf, link, searchbox, sideBar, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { searchPalette } from "../support/steps.ts";

const SHOP = "/clusters/shop";

test("Ctrl+K finds a group and a topic, and Enter opens them", async ({ page }) => {
  await page.goto("/");
  await expect(await searchPalette(page, "fulfil")).toHaveText([/^fulfilment\s*Group in shop$/]);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${SHOP}/groups/fulfilment`);
  await expect(title(page)).toBeFocused();

  // This time without waiting for the results.
  await searchPalette(page, "oddit");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${SHOP}/topics/oddities`);
  await expect(title(page)).toHaveText("oddities");
});

test("Escape closes each dialog, and the focus returns to its opener", async ({ page }) => {
  const openAndEscape = async (opener: Locator, name: string) => {
    await opener.press("Enter");
    await expect(dialog(page, name)).toBeVisible();
    await expect(opener).not.toBeFocused();
    await page.keyboard.press("Escape");
    await expect(dialog(page, name)).toBeHidden();
    await expect(opener).toBeFocused();
  };
  await page.goto(`${SHOP}/groups/warehouse`);
  await openAndEscape(lagOf(page, "warehouse"), "Lag of warehouse");
  await openAndEscape(button(page, "Go to"), "Search and commands");

  await page.goto(`${SHOP}/topics/oddities/records`);
  await openAndEscape(link(page, "Open offset 1 of partition 0"), "Offset 1 of partition 0");
  await expect(page).toHaveURL(`${SHOP}/topics/oddities/records`);
  const actions = "Actions for offset 1 of partition 0";
  await openAndEscape(button(page, actions), actions);
});

test("j and k move between rows, and / goes to the filter", async ({ page }) => {
  await page.goto(`${SHOP}/groups?search=batch`);
  await expect(link(page, "batch-00")).toBeVisible();
  await page.keyboard.type("jjj");
  await expect(link(page, "batch-02")).toBeFocused();
  await page.keyboard.press("k");
  await expect(link(page, "batch-01")).toBeFocused();

  const filter = searchbox(page, "Filter by name");
  await page.keyboard.press("/");
  await expect(filter).toBeFocused();
  await expect(filter).toHaveValue("batch");
  // In the filter, the same keys are only text.
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("jk/");
  await expect(filter).toHaveValue("jk/");
  await expect(column(page, "Consumer groups", 1)).toHaveCount(0);
});

test("the first Tab offers to skip to the content", async ({ page }) => {
  await page.goto(`${SHOP}/topics`);
  await expect(title(page)).toHaveText("Topics");
  await page.keyboard.press("Tab");
  await expect(button(page, "Skip to the content")).toBeFocused();
  await expect(button(page, "Skip to the content")).toBeInViewport();
  await page.keyboard.press("Enter");
  await expect(title(page)).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(link(page, "Create a topic")).toBeFocused();
});

test("navigation changes the title and moves the focus to the heading", async ({ page }) => {
  const expectArrival = async (heading: string) => {
    await expect(page).toHaveTitle(`${heading} · shop · Weir`);
    await expect(title(page)).toHaveText(heading);
    await expect(title(page)).toBeFocused();
  };
  await page.goto(`${SHOP}/brokers`);
  await link(sideBar(page), "Topics").press("Enter");
  await expectArrival("Topics");
  await link(page, "orders").press("Enter");
  await expectArrival("orders");
  await page.goBack();
  await expectArrival("Topics");
});
