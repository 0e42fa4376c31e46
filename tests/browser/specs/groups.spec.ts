import type { Page } from "@playwright/test";
import {
  button,
  column,
  combobox,
  dialog,
  lagOf,
  link,
  rows,
  searchbox,
  tab,
  table,
  title,
} from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { BATCH_GROUPS, ODD_GROUPS } from "../support/seed.ts";
import { expectQuery, searchPalette } from "../support/steps.ts";

const GROUPS = "/clusters/shop/groups";

const names = (page: Page) => column(page, "Consumer groups", 1);

test("filters by state, type and name, and keeps them through a reload", async ({ page }) => {
  await page.goto(GROUPS);
  await combobox(page, "State").selectOption("Stable");
  await expect(names(page)).toHaveText(["fulfilment", "ledger"]);
  await combobox(page, "Type").selectOption("Consumer");
  await expect(names(page)).toHaveText(["ledger"]);
  await searchbox(page, "Filter by name").fill("ful");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await combobox(page, "Type").selectOption("Classic");
  await expectQuery(page, { state: "stable", type: "classic", search: "ful" });

  await page.reload();
  await expect(names(page)).toHaveText(["fulfilment"]);
  await expect(combobox(page, "State")).toHaveValue("stable");
  await expect(combobox(page, "Type")).toHaveValue("classic");
  await expect(searchbox(page, "Filter by name")).toHaveValue("ful");
});

test("sorts and pages, and keeps its place through a reload", async ({ page }) => {
  const slowestFirst = BATCH_GROUPS.toReversed();
  await page.goto(`${GROUPS}?search=batch`);
  await expect(names(page)).toHaveText(BATCH_GROUPS.slice(0, 50));
  await expect(button(page, "Previous")).toBeDisabled();
  await button(page, "Lag").click();
  await expect(names(page)).toHaveText(slowestFirst.slice(0, 50));
  await button(page, "Next").click();
  await expect(names(page)).toHaveText(slowestFirst.slice(50));
  await expect(button(page, "Next")).toBeDisabled();
  await button(page, "Previous").click();
  await expect(names(page)).toHaveText(slowestFirst.slice(0, 50));
  await button(page, "Next").click();
  await expect(page).toHaveURL(/cursor=/);

  await page.reload();
  await expect(names(page)).toHaveText(slowestFirst.slice(50));
  await expect(page.getByRole("columnheader", { name: "Lag", exact: true })).toHaveAttribute(
    "aria-sort",
    "descending",
  );
  await button(page, "Lag").click();
  await expect(names(page)).toHaveText(BATCH_GROUPS.slice(0, 50));
});

test("an estimate says so, and opens into its reason and partitions", async ({ page }) => {
  await page.goto(`${GROUPS}?search=warehouse`);
  const lag = lagOf(page, "warehouse");
  await expect(lag).toHaveText("≈ 12,400");
  await expect(lag).toHaveAccessibleName(/estimate/);
  await lag.click();

  const breakdown = dialog(page, "Lag of warehouse");
  await expect(breakdown).toContainText(/leaves out 1 partition.*no offset is committed/);
  await expect(column(breakdown, "Partitions", 2)).toHaveText(["1", "0", "2"]);
  await expect(column(breakdown, "Partitions", 5)).toHaveText(["7,000", "5,400", "Unavailable"]);
  await expect(breakdown).toContainText(/Sampled (just now|\d+ s ago)/);
});

test("lag that can't be read is unavailable, with its reason", async ({ page }) => {
  await page.goto(`${GROUPS}?search=ledger`);
  await expect(lagOf(page, "ledger")).toHaveText("Unavailable");
  await lagOf(page, "ledger").click();
  await expect(dialog(page, "Lag of ledger")).toContainText(/no offset is committed/i);
});

test("records lost to retention are flagged, and counted apart", async ({ page }) => {
  await page.goto(`${GROUPS}?search=archiver`);
  await expect(rows(page, "Consumer groups")).toContainText(["Records lost"]);
  await link(page, "archiver").click();
  await expect(column(page, "Partitions", 5)).toHaveText([/^30 lost\s*60 readable\s*90$/]);
});

test("a commit beyond the end is flagged, and its lag is not negative", async ({ page }) => {
  await page.goto(`${GROUPS}?search=overshoot`);
  await expect(rows(page, "Consumer groups")).toContainText(["Beyond the end"]);
  await link(page, "overshoot").click();
  await expect(column(page, "Partitions", 3)).toHaveText(["150"]);
  await expect(column(page, "Partitions", 5)).toHaveText([/^Beyond the end\s*≈ 0$/]);
});

test("a group's page shows offsets, owners and static members", async ({ page }) => {
  await page.goto(`${GROUPS}/fulfilment`);
  await expect(lagOf(page, "fulfilment")).toHaveText("55");
  const cells = (row: number) => rows(page, "Partitions").nth(row).getByRole("cell");
  await expect(cells(0)).toHaveText(["orders", "0", "45", "60", "15", /^packer-a .*127\.0\.0\.1/, "Browse"]);
  await expect(cells(1)).toHaveText(["orders", "1", "20", "60", "40", /^packer-b .*127\.0\.0\.1/, "Browse"]);

  await tab(page, "Members 2").click();
  await expect(column(page, "Members", 1)).toHaveText(["packer-a", "packer-b"]);
  await expect(column(page, "Members", 3)).toHaveText(["dock-1", "dock-2"]);
  await expect(column(page, "Members", 4)).toHaveText(["orders partition 0", "orders partition 1"]);
});

for (const { name, lag } of ODD_GROUPS) {
  test(`the group ${JSON.stringify(name)} opens from the list, by reload and from the palette`, async ({
    page,
  }) => {
    const shown = name || '""';
    const expectItsPage = async () => {
      await expect(title(page)).toHaveText(shown);
      await expect(lagOf(page, shown)).toHaveText(`${lag}`);
      await expect(column(page, "Partitions", 3)).toHaveText([`${100 - lag}`]);
    };
    await page.goto(GROUPS);
    await expect(lagOf(page, shown)).toHaveText(`${lag}`);
    await link(table(page, "Consumer groups"), shown).click();
    await expectItsPage();
    await page.reload();
    await expectItsPage();

    await link(page, "All clusters").click();
    await expect(title(page)).toHaveText("Clusters");
    const options = await searchPalette(page, shown);
    await options.filter({ has: page.getByText(shown, { exact: true }) }).click();
    await expectItsPage();
  });
}
