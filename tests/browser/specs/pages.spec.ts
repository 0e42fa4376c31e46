import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import { button, checkbox, dialog, group, lagOf, rows, table, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { searchPalette } from "../support/steps.ts";

const SHOP = "/clusters/shop";

/** A name, an address, a table on that page, and something from the cluster that it must show. */
const PAGES: [string, string, string, string | RegExp][] = [
  ["estate", "/", "Clusters", /shop.*Healthy.*unplugged.*Unknown.*connection refused/],
  ["search results", "/?search=ful", "Search results", "fulfilmentGroupshop"],
  ["overview", SHOP, "Groups with the most lag", "≈ 12,400"],
  ["groups", `${SHOP}/groups`, "Consumer groups", "archiver"],
  ["group partitions", `${SHOP}/groups/fulfilment`, "Partitions", "packer-a"],
  ["group members", `${SHOP}/groups/fulfilment?tab=members`, "Members", "dock-1"],
  ["group topics", `${SHOP}/groups/archiver?tab=topics`, "Topics", /trimmed.*30 lost/],
  ["subscriptions", `${SHOP}/subscriptions?search=orders`, "Lag by topic", "fulfilment on orders"],
  ["topics", `${SHOP}/topics`, "Topics", /clicks.*≤ 21,000/],
  ["topic partitions", `${SHOP}/topics/trimmed`, "Partitions", "Records expired"],
  ["topic records", `${SHOP}/topics/oddities/records`, "Records", "plain words"],
  ["topic consumers", `${SHOP}/topics/orders/consumers`, "Consumers", /fulfilment.*ledger/],
  ["topic settings", `${SHOP}/topics/orders/config`, "Settings", /retention\.ms-1 \(no limit\)\s*This topic/],
  ["promises", `${SHOP}/promises`, "Risks", "The topic has only one replica."],
  ["capacity", `${SHOP}/capacity`, "Retention", /orders.*No limit/],
  ["brokers", `${SHOP}/brokers`, "Brokers", "Reachable"],
  ["broker", `${SHOP}/brokers/1`, "Settings", "advertised.listeners"],
  ["quorum", `${SHOP}/quorum`, "Voters", "Leader"],
  ["capabilities", `${SHOP}/capabilities`, "Capabilities", "Move a recordNot available"],
  ["sampling", `${SHOP}/sampling-passes`, "Samples", "Completed"],
];

for (const [name, address, tableName, content] of PAGES) {
  test(`${name} is accessible`, async ({ page }) => {
    await page.goto(address);
    await expect(table(page, tableName)).toContainText(content);
    await audit(page, name);
  });
}

const OVERLAYS: Record<string, (page: Page) => Promise<void>> = {
  "lag breakdown": async (page) => {
    await page.goto(`${SHOP}/groups/warehouse`);
    await lagOf(page, "warehouse").click();
    await expect(dialog(page, "Lag of warehouse")).toContainText("with the most lag first");
  },
  "record drawer": async (page) => {
    await page.goto(`${SHOP}/topics/oddities/records?record=0-0`);
    await expect(dialog(page, "Offset 0 of partition 0")).toContainText("zurich");
  },
  "row actions": async (page) => {
    await page.goto(`${SHOP}/topics/oddities/records`);
    await button(page, "Actions for offset 0 of partition 0").click();
    await button(page, "Why can't I move or delete a record?").click();
    await expect(page.getByRole("dialog")).toContainText("Move a record");
  },
  "selection bar": async (page) => {
    await page.goto(`${SHOP}/topics/oddities/records`);
    await checkbox(page, "Select offset 0 of partition 0").check();
    await button(group(page, "Selection"), "Publish again").focus();
  },
  palette: async (page) => {
    await page.goto(`${SHOP}/brokers`);
    await expect((await searchPalette(page, "o")).filter({ hasText: "orders" })).toBeVisible();
  },
};

for (const [name, open] of Object.entries(OVERLAYS)) {
  test(`${name} is accessible`, async ({ page }) => {
    await open(page);
    await audit(page, name);
  });
}

for (const [address, name] of Object.entries({ topics: "Topics", "groups/fulfilment": "Partitions" })) {
  test(`the actions of a row of ${address} stand on one line`, async ({ page }) => {
    await page.goto(`${SHOP}/${address}`);
    const actions = rows(page, name).first().locator("td.controls > *");
    expect((await actions.boundingBox())?.height).toBeLessThan(36);
  });
}

test("a long table draws the rows near the screen, wherever that is", async ({ page, witness }) => {
  await witness.createTopics({ "many-parts": 250 });
  await page.goto(`${SHOP}/topics/many-parts`);
  const numbers = rows(page, "Partitions").locator("td:first-child");
  await expect(numbers.first()).toHaveText("0");
  await expect(numbers.nth(15)).toHaveText("15");
  expect(await numbers.count()).toBeLessThan(100);
  await audit(page, "long table");

  await page.keyboard.press("End");
  await expect(numbers.last()).toHaveText("249");
  await expect(numbers.first()).not.toHaveText("0");
  await page.keyboard.press("Home");
  await expect(numbers.first()).toHaveText("0");
  await button(page, "Partition").click();
  await expect(numbers.first()).toHaveText("249");
  await page.goto(SHOP);
  await witness.ask("delete_topic", { topic: "many-parts" });
});

test("an unknown address says so", async ({ page }) => {
  await page.goto(`${SHOP}/nowhere`);
  await expect(title(page)).toHaveText("Page not found");
  await audit(page, "not found");
});

test("a cluster that can't be reached says why", async ({ page }) => {
  await page.goto("/clusters/unplugged");
  await expect(page.getByRole("main")).toContainText(/Unknown.*127\.0\.0\.1:\d+ can't be reached/);
  await audit(page, "unreachable overview");
});

test("an unreachable cluster's groups are a failure, not an empty list", async ({ page, watchdog }) => {
  watchdog.expectFailedRequest(/status of 503/);
  await page.goto("/clusters/unplugged/groups");
  await expect(page.getByRole("alert")).toContainText(/Could not load the groups.*127\.0\.0\.1:\d+/);
  await audit(page, "unreachable groups");
});

test("the API reference renders its operations under the policy", async ({ page }) => {
  const response = await page.goto("/api/docs");
  expect(response?.headers()["content-security-policy"]).toContain("default-src");
  await button(page, /^GET \/api\W+v1\W+clusters\W+\{cluster\}\W+groups [A-Z]/).click();
  await expect(page.getByRole("heading", { name: "Responses" })).toBeVisible();
  await expect(page.getByText("next_cursor").first()).toBeVisible();
});
