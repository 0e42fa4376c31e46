import { audit } from "../support/audit.ts";
import { button, combobox, dialog, link, rows, sideBar, tab, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { shared } from "../support/shared.ts";
import { hold, searchPalette, visit } from "../support/steps.ts";

const TABS = {
  Overview: ["Overview", "Risks", "Capabilities", "Sampling", "Cluster settings"],
  "Consumer groups": ["Consumer groups", "Lag by topic"],
  Topics: ["Topics", "Sources", "Transactions"],
  Brokers: ["Brokers", "Capacity", "Reassignments", "Quorum"],
  Security: ["ACLs", "Principals", "Quotas"],
  Changes: ["Changes", "Audit log"],
  Administration: ["Users", "Teams", "Roles", "Alert rules", "Alert channels", "Audit log"],
};

test("the side bar fits a small laptop, and its entries lead to their tabs", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("/clusters/shop");
  await expect(link(sideBar(page), "Account of admin")).toBeInViewport({ ratio: 1 });
  expect(await sideBar(page).evaluate((bar) => bar.scrollHeight)).toBeLessThanOrEqual(720);
  for (const [entry, tabs] of Object.entries(TABS)) {
    await link(sideBar(page), entry).click();
    await expect(page.getByRole("navigation", { name: "Related pages" }).getByRole("link")).toHaveText(tabs);
    await tab(page, tabs[1] ?? "").click();
    await expect(title(page)).toHaveText(tabs[1] ?? "");
    await expect(link(sideBar(page), entry)).toHaveAttribute("aria-current", "page");
  }
});

test("the side bar counts the alerts that are firing, and drops a cluster that is removed", async ({
  page,
  startWeir,
  watchdog,
}) => {
  const rule = { name: "behind", measure: "lag", warning: 10_000, duration: "0s", groups: ["warehouse"] };
  const weir = await startWeir({ alerts: { rules: [rule] } });
  await weir.setUp(page.request);
  await page.goto(`${weir.url}clusters/shop`);
  await link(sideBar(page), /^Alerts \d+$/).click();
  const firing = rows(page, "Alerts").filter({ hasText: "warehouse" });
  await expect(firing.first()).toBeVisible();

  await page.goto(`${weir.url}new-cluster`);
  await page.getByLabel("Name", { exact: true }).fill("doomed");
  await page.getByLabel("Brokers").fill(shared().bootstrap);
  await button(page, "Add the cluster").click();
  await expect(combobox(sideBar(page), "Cluster")).toHaveValue("doomed");
  await visit(page, "Overview", "Cluster settings");
  watchdog.expectFailedRequest(/status of 404/);
  await button(page, "Remove the cluster").click();
  await hold(page, "Remove the cluster doomed");
  await expect(combobox(sideBar(page), "Cluster").getByRole("option")).toHaveText(["shop"]);
  await expect(link(sideBar(page), "Topics")).toHaveAttribute("href", "/clusters/shop/topics");
});

test("the palette finds brokers, principals and actions from any page", async ({ page }) => {
  // It is opened before the list of clusters has arrived.
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/\/api\/v1\/clusters(\?|$)/, (route) => released.then(() => route.continue()));
  await page.goto("/clusters/shop/groups");
  const found = await searchPalette(page, "broker 1");
  release();
  await found.filter({ hasText: "Broker in shop" }).click();
  await expect(title(page)).toHaveText("Broker 1");
  const { name } = shared().secured.users.limited;
  await (await searchPalette(page, name)).filter({ hasText: "Principal in shop" }).click();
  await expect(title(page)).toHaveText(`User:${name}`);
  await expect(await searchPalette(page, "create a to")).toHaveText(["Create a topicAction in shop"]);
  await page.keyboard.press("Enter");
  await expect(dialog(page, "Create a topic")).toBeVisible();
  await audit(page, "form from the palette");
});
