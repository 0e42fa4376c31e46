import { audit } from "../support/audit.ts";
import { button, combobox, link, rows, tab } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";

const SHOP = "clusters/shop";

test("a change made outside Weir shows beside the trouble of a group, and under its charts", async ({
  page,
  startWeir,
  witness,
}) => {
  await witness.createTopics({ parcels: 2 });
  await witness.fill("parcels", 10);
  await witness.commit("parcels", { sorter: [10, 10] });
  const weir = await startWeir({ status_window: "6s" });
  await weir.setUp(page.request);
  await page.goto(`${weir.url}${SHOP}/groups/sorter?tab=history`);
  const timeline = page.getByRole("list", { name: "Timeline" });
  await expect(timeline).toContainText("Weir began monitoring this cluster");

  await witness.ask("set_topic_config", { topic: "parcels", config: { "retention.ms": 86400000 } });
  const entry = timeline.getByRole("listitem").filter({ hasText: "retention.ms" });
  await expect(entry).toContainText(/outside Weir: retention.ms from .* to 86400000.*Outside Weir/);
  await witness.produce("parcels", [{ partition: 1, value: "late" }]);
  const status = page.getByRole("region", { name: "Status" });
  await expect(status.getByRole("list", { name: "Events just before the problem" })).toContainText(
    "retention.ms",
  );
  await expect(status).toContainText("100% of the group's lag is on one partition, parcels-1");
  await page.reload();
  await expect(
    page.getByRole("figure", { name: "Lag", exact: true }).locator("path.mark.event"),
  ).not.toHaveCount(0);
  await audit(page, "timeline of a group");

  await combobox(page, "Events").selectOption("Gap");
  await expect(entry).toHaveCount(0);
  await combobox(page, "Events").selectOption("Settings");
  await link(entry, "Open").click();
  await tab(page, "Flow").click();
  await expect(page.getByRole("region", { name: "Consumers" })).toContainText(
    /sorter.*Group.*committed offsets/,
  );
  await expect(page.getByRole("region", { name: "Producers" })).toBeVisible();
  await audit(page, "flow of a topic");

  await page.goto(`${weir.url}${SHOP}`);
  await expect(page.getByRole("figure", { name: "Worst time lags" })).toContainText("Any group");
  await expect(page.getByRole("figure", { name: "Traffic, in bytes per minute" })).toBeVisible();
  await expect(timeline).toContainText("The settings of parcels were changed");
});

test("a change made in Weir leads from the timeline to its audit entry", async ({ page, witness }) => {
  await witness.createTopics({ crates: 1 });
  await page.goto(`${SHOP}/topics/crates/history`);
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText("crates was created outside Weir");
  const session = await (await page.request.get("api/v1/auth/session")).json();
  const headers = { "X-CSRF-Token": session.csrf_token };
  const data = { set: { "retention.ms": "86400000000" } };
  const preview = await page.request.post(`api/v1/${SHOP}/topics/crates/config-changes`, { headers, data });
  await page.request.post(`api/v1/${SHOP}/changes/${(await preview.json()).id}/apply`, { headers, data: {} });

  const entry = page.getByRole("listitem").filter({ hasText: "in Weir: retention.ms" });
  await expect(entry).toContainText("In Weir, by admin");
  await link(entry, "Audit entry").click();
  await expect(page.getByRole("dialog", { name: "Audit entry" })).toContainText("crates");
});

test("a broker without metrics has its round trip, and old topics can be picked out", async ({ page }) => {
  await page.goto(`${SHOP}/brokers/1`);
  await tab(page, "Metrics and history").click();
  await expect(page.getByRole("main")).toContainText("add broker_metrics");
  await button(page, "15m").click();
  await expect(page.getByRole("slider", { name: "Round trip from Weir over time" })).toHaveAttribute(
    "aria-valuetext",
    /\d ms$/,
  );
  await expect(page.getByRole("figure")).toHaveCount(1);
  await audit(page, "history of a broker");

  await page.goto(`${SHOP}/groups`);
  await combobox(page, "Unused for").selectOption("7 days");
  await expect(page.getByRole("main")).toContainText("Weir has monitored this cluster for only");
  await expect(rows(page, "Consumer groups")).toHaveCount(0);
  await page.goto(`${SHOP}/topics?search=orders`);
  await expect(rows(page, "Topics").first()).toContainText(/≈ \d,\d{3}(\.\d)?\sd ago/);
});
