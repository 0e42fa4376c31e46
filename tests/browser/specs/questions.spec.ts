import { readFile } from "node:fs/promises";
import { audit } from "../support/audit.ts";
import {
  button,
  column,
  combobox,
  dialog,
  link,
  rows,
  searchbox,
  tab,
  textbox,
  title,
} from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import type { Witness } from "../support/rig.ts";
import { times } from "../support/seed.ts";
import { act, chooseColumn, expectQuery } from "../support/steps.ts";

const COUNTRIES = "DE FR IE PT SE PL ES IT NL BE AT DK FI CZ".split(" ");
const HALF_AN_HOUR = 1_800_000;
const START = Math.floor(Date.now() / HALF_AN_HOUR - 4) * HALF_AN_HOUR;
const address = (topic: string) => `/clusters/shop/topics/${topic}/records`;

/** Each country has 20 payments, of which every fourth has failed. */
function payment(n: number) {
  const round = Math.floor(n / COUNTRIES.length);
  const value = {
    country: COUNTRIES[n % COUNTRIES.length],
    status: round % 4 === 0 ? "failed" : "captured",
    amount: 10.1,
    items: [{ sku: "KET-0142" }, { sku: n % 7 === 0 ? "MUG-0031" : "KET-0142" }],
    coupon: [null, "WELCOME10"][n % 10],
  };
  return { key: n % 2 ? "whale" : `pay-${n}`, value: JSON.stringify(value), timestamp: START + n * n * 40 };
}

async function seed(witness: Witness, topic: string): Promise<void> {
  await witness.createTopics({ [topic]: 1 });
  await witness.produce(topic, times(280, payment));
}

test("counts the matches by a field, saves them, and leads to a group's records", async ({
  page,
  witness,
}) => {
  await seed(witness, "zz.counted");
  await page.goto(`${address("zz.counted")}?filter=value.status=="failed"`);
  await button(page, "Count").click();
  await combobox(page, "Count by").selectOption("value.country");
  await button(page, "Add a measure").click();
  await button(dialog(page, "Add a measure"), "Add").click();
  await expect(column(page, "Counts", 4)).toHaveText(times(14, () => "50.5"));
  await expect(page.getByText("Counted 70 records", { exact: true })).toBeVisible();
  await audit(page, "counts");

  const downloaded = page.waitForEvent("download");
  await link(page, "Save as CSV").click();
  const lines = (await readFile(await (await downloaded).path(), "utf8")).trim().split("\r\n");
  expect([lines.length, lines[1]]).toEqual([15, '"AT","5","50.5",""']);

  await button(page, "value.country").click();
  await button(page, "value.country").click();
  await page.reload();
  await expect(column(page, "Counts", 1).first()).toHaveText("SE");
  await link(page, "PT").click();
  await expect(searchbox(page, "What to find")).toHaveValue(
    'value.status=="failed" && value.country == "PT"',
  );
  await expect(page.getByText("Found 5 records", { exact: true })).toBeVisible();
});

test("keeps absent apart from null, looks into lists, and pages through many groups", async ({
  page,
  witness,
}) => {
  await seed(witness, "zz.grouped");
  const counts = `${address("zz.grouped")}?counts=true&by=`;
  await page.goto(`${counts}value.coupon`);
  await expect(rows(page, "Counts")).toHaveText([/^Absent224/, /^WELCOME1028/, /^Null28/]);
  await link(page, "Null").click();
  await expect(page.getByText("Found 28 records", { exact: true })).toBeVisible();

  await page.goto(counts);
  await combobox(page, "Count by").selectOption("Another field…");
  await textbox(page, "Path").fill("value.items.sku");
  await button(page.getByRole("dialog"), "Count").click();
  await link(page, "MUG-0031").click();
  await expect(page.getByText("Found 40 records", { exact: true })).toBeVisible();

  await page.goto(`${counts}key`);
  await expect(page.getByText("100 of 141 groups")).toBeVisible();
  await button(page, "Show more").click();
  await expect(rows(page, "Counts")).toHaveCount(141);
});

test("past the limit of groups, shows the heaviest with their error, and the rest", async ({
  page,
  witness,
}) => {
  await witness.createTopics({ "zz.sketched": 1 });
  const tagged = (record: number) => ({
    value: JSON.stringify({ tags: ["hot", ...times(999, (tag) => `${record}-${tag}`)] }),
  });
  await witness.produce("zz.sketched", times(120, tagged));
  await page.goto(`${address("zz.sketched")}?counts=true&by=value.tags`);
  await expect(page.getByText("Counted 120 records", { exact: true })).toBeVisible();
  await expect(page.getByText(/The counts of the others add up to 118,881/)).toBeVisible();
  await expect(rows(page, "Counts").first()).toHaveText(/^hot120/);
  // Each record is in many of the others, so their sum is no number of records, and has no share.
  await expect(rows(page, "Counts").last()).toHaveText("All others118,881 values–");
  await audit(page, "counts from a sketch");
});

test("draws counts over time, and a span leads to its records", async ({ page, witness }) => {
  await seed(witness, "zz.charted");
  await page.goto(`${address("zz.charted")}?counts=true`);
  await combobox(page, "Count by").selectOption("Time");
  await combobox(page, "Then by").selectOption("value.status");
  const chart = page.getByRole("region", { name: "Counts over time" });
  await expect(chart.getByRole("listitem")).toHaveText(["captured", "failed"]);
  await audit(page, "counts over time");
  await combobox(page, "Interval").selectOption("15 minutes");
  await expect(chart).toContainText("Up to 150 records per 15 min");
  await chart.locator("a.series-1").first().click();
  await expect(page.getByText("Found 42 records", { exact: true })).toBeVisible();
  await link(page, /^Remove the filter Before/).click();
  await expect(page.getByText("Found 70 records", { exact: true })).toBeVisible();

  await page.goto(`${address("zz.charted")}?counts=true&by=timestamp,value.items.sku`);
  await expect(chart).toContainText(/Up to \d+ values per/);
});

test("a stopped count keeps what it has, and says which part that is", async ({
  page,
  witness,
  startWeir,
}) => {
  await witness.createTopics({ "zz.slowly": 1 });
  for (const round of times(30, String))
    await witness.produce("zz.slowly", [{ value: round.repeat(200_000) }]);
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(`${weir.url}clusters/shop/connection`);
  await button(page, "Limit scans").click();
  await textbox(page, "MiB per second").fill("0.25");
  await button(page, "Save").click();
  await expect(rows(page, "Record settings")).toContainText(["256"]);

  await page.goto(`${weir.url}clusters/shop/topics/zz.slowly/records?counts=true&by=partition`);
  await expect(rows(page, "Counts")).toHaveCount(1);
  await button(page, "Stop").click();
  await expect(page.getByText(/Stopped, with \d+ records? counted/)).toBeVisible();
  await expect(page.getByText(/These counts cover only \d+% of the offsets: 0 to/)).toBeVisible();
});

test("the profile names fields and hot keys, which the builder and the columns offer", async ({
  page,
  witness,
}) => {
  await seed(witness, "zz.profiled");
  await page.goto(address("zz.profiled"));
  await tab(page, "Profile").click();
  await expect(page.getByText("This is a sample of 280 records")).toBeVisible();
  await expect(rows(page, "Fields").filter({ hasText: "value.coupon" })).toContainText("20%");
  await expect(rows(page, "Partitions and hot keys")).toContainText(["whale 50%"]);
  await audit(page, "profile");
  await link(rows(page, "Partitions and hot keys"), "whale").click();
  await expectQuery(page, { partition: "0", filter: 'key == "whale"' });

  // No record is on show here, so only the profile knows the fields.
  await page.goto(`${address("zz.profiled")}?contains=nothing`);
  await button(page, "Build a filter").click();
  await combobox(page, "Field").selectOption("value.items.sku");
  await textbox(page, "Value").fill("MUG-0031");
  await button(dialog(page, "Build a filter"), "Search").click();
  await expect(page.getByText("Found 40 records", { exact: true })).toBeVisible();
  await button(page, "Options").click();
  await chooseColumn(page, "value.items.sku");
  await button(page, "Apply").click();
  await expect(column(page, "Records", 6).first()).toHaveText('["KET-0142","MUG-0031"]');
});

test("follows an order from a record across topics", async ({ page, witness }) => {
  const id = "7300000000000004711";
  const steps = { "zz.trail.shipped": 95_000, "zz.trail.placed": 0, "zz.trail.paid": 1500 };
  for (const [topic, after] of Object.entries(steps)) {
    await witness.createTopics({ [topic]: 1 });
    const record = (order: string) => ({
      key: "k",
      value: `{"order":{"id":${order}}}`,
      timestamp: START + after,
    });
    await witness.produce(topic, [record("7300000000000004712"), record(id)]);
  }
  await page.goto(`${address("zz.trail.paid")}?record=0-1`);
  await expect(link(page, "Follow this value: key")).toBeVisible();
  await audit(page, "follow a value");
  await link(page, "Follow this value: value.order.id").click();
  await expect(title(page)).toHaveText("Search records");
  await expect(searchbox(page, "What to find")).toHaveValue(id);
  await expect(column(page, "Timeline", 3)).toHaveText([
    "zz.trail.placed",
    "zz.trail.paid",
    "zz.trail.shipped",
  ]);
  await expect(column(page, "Timeline", 2)).toHaveText(["–", "+1.5 s", "+1.6 min"]);

  await textbox(page, "Topics").fill("zz.trail.p*, zz.trail.typo");
  await button(page.getByRole("search"), "Search").click();
  await page.reload();
  await expect(page.getByText("2 of 2 topics fully searched")).toBeVisible();
  await expect(page.getByText("No topic that you can see matches zz.trail.typo.")).toBeVisible();
  await audit(page, "timeline");
  await link(page, "Open offset 1 of partition 0 of zz.trail.placed").click();
  await expect(dialog(page, "Offset 1 of partition 0")).toContainText(id);
  await page.keyboard.press("Escape");

  await expect(button(page, "Export")).toBeDisabled();
  await textbox(page, "Topics").fill("zz.trail.p*");
  await button(page.getByRole("search"), "Search").click();
  await expect(button(page, "Export")).toBeEnabled();
  const downloaded = page.waitForEvent("download");
  await act(page, "Export", "JSON Lines, exact");
  const lines = (await readFile(await (await downloaded).path(), "utf8")).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).topic)).toEqual(["zz.trail.placed", "zz.trail.paid"]);
});
