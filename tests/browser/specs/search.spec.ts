import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import {
  button,
  checkbox,
  column,
  combobox,
  dialog,
  group,
  link,
  rows,
  searchbox,
  textbox,
} from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import type { Witness } from "../support/rig.ts";
import { times } from "../support/seed.ts";
import { act, chooseColumn, expectQuery, expectWritten, hold } from "../support/steps.ts";

const keys = (page: Page) => column(page, "Records", 5);
const address = (topic: string) => `/clusters/shop/topics/${topic}/records`;

function payment(n: number) {
  const value = { id: n, total: n * 10, payment: { reference: `R-${n}`, card: `4111-${1000 + n}` } };
  return { key: `pay-${n}`, value: JSON.stringify(value), timestamp: 1_700_000_000_000 + n * 1000 };
}

async function seed(witness: Witness, topic: string, count: number): Promise<void> {
  await witness.createTopics({ [topic]: 1 });
  await witness.produce(topic, times(count, payment));
}

async function search(page: Page, mode: string, text: string): Promise<void> {
  await combobox(page, "Find").selectOption(mode);
  await searchbox(page, "What to find").fill(text);
  await searchbox(page, "What to find").press("Enter");
}

test("finds records by text, key and filter, and points at a mistake", async ({
  page,
  witness,
  watchdog,
}) => {
  await seed(witness, "zz.found", 250);
  await page.goto(address("zz.found"));
  await search(page, "Text anywhere", "R-247");
  await expect(keys(page)).toHaveText(["pay-247"]);
  await expect(page.getByText("Found 1 record", { exact: true })).toBeVisible();
  await audit(page, "search");

  await search(page, "Exact key", "pay-2");
  await expect(keys(page)).toHaveText(["pay-2"]);
  await search(page, "Filter", "value.total >= 1000");
  await expect(rows(page, "Records")).toHaveCount(100);
  await button(page, "Continue searching").click();
  await expect(page.getByText("Found 150 records", { exact: true })).toBeVisible();

  watchdog.expectFailedRequest(/400/);
  await search(page, "Filter", "value.total >");
  await expect(page.getByRole("alert")).toContainText("14");
  await page.goBack();
  await expect(searchbox(page, "What to find")).toHaveValue("value.total >= 1000");
  await link(page, "Clear").click();
  await expect(rows(page, "Records")).toHaveCount(50);
});

test("builds a filter, keeps columns in the address, and exports the matches", async ({ page, witness }) => {
  await seed(witness, "zz.built", 20);
  await page.goto(address("zz.built"));
  await expect(rows(page, "Records")).toHaveCount(20);
  await button(page, "Build a filter").click();
  await combobox(page, "Field").selectOption("value.total");
  await combobox(page, "Condition").selectOption("is more than");
  await textbox(page, "Value").fill("170");
  await audit(page, "filter-builder");
  await button(dialog(page, "Build a filter"), "Search").click();
  await expect(keys(page)).toHaveText(["pay-19", "pay-18"]);

  await button(page, "Options").click();
  await chooseColumn(page, "value.payment.reference");
  await audit(page, "record-options");
  await button(page, "Apply").click();
  await expectQuery(page, { filter: "value.total > 170", fields: "value.payment.reference" });
  await page.reload();
  await expect(column(page, "Records", 6)).toHaveText(["R-19", "R-18"]);

  const downloaded = page.waitForEvent("download");
  await act(page, "Export", "JSON Lines, exact");
  const lines = (await readFile(await (await downloaded).path(), "utf8")).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).value.data)).toEqual([payment(18).value, payment(19).value]);
});

test("follows a topic, holds still while paused, and shows what is produced", async ({ page, witness }) => {
  await seed(witness, "zz.followed", 1);
  await page.goto(address("zz.followed"));
  const opened = page.waitForResponse(/record-tail/);
  await checkbox(page, "Live tail").check();
  await opened;
  await witness.produce("zz.followed", [payment(1)]);
  await expect(keys(page)).toHaveText(["pay-1"]);

  await button(page, "Pause").click();
  await button(page, "Produce").click();
  await textbox(page, "Key").fill("typed");
  await textbox(page, "Value").fill('{"id": 9007199254740993}');
  await textbox(page, "Headers").fill("source=console");
  await audit(page, "produce");
  await button(page.getByRole("dialog"), "Produce").click();
  await expect(page.getByText("2 records arrived (1 since you paused)")).toBeVisible();
  await expect(keys(page)).toHaveText(["pay-1"]);
  await button(page, "Resume").click();
  await expect(keys(page)).toHaveText(["typed", "pay-1"]);
  await expect(rows(page, "Records").first()).toContainText("9007199254740993");
  await audit(page, "tail");
});

test("stops a search that is slowed by the cluster's limit", async ({ page, witness, startWeir }) => {
  await witness.createTopics({ "zz.slow": 1 });
  for (const round of times(30, String)) await witness.produce("zz.slow", [{ value: round.repeat(200_000) }]);
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(`${weir.url}clusters/shop/connection`);
  await button(page, "Limit scans").click();
  await textbox(page, "MiB per second").fill("0.0625");
  await button(page, "Save").click();
  await expect(rows(page, "Record settings")).toContainText(["64"]);

  await page.goto(`${weir.url}clusters/shop/topics/zz.slow/records?contains=absent`);
  await expect(page.getByText(/\d records? · /)).toBeVisible();
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped, with 0 records found")).toBeVisible();
  await expect(page.getByText("Part of the topic has not been searched.")).toBeVisible();
});

test("publishes selected records again, through a preview", async ({ page, witness }) => {
  await seed(witness, "zz.dead", 5);
  await witness.createTopics({ "zz.revived": 1 });
  await page.goto(`${address("zz.dead")}?filter=value.id<2`);
  await checkbox(page, "Select offset 0 of partition 0").check();
  await button(page, "Select all").click();
  await button(group(page, "Selection"), "Publish again").click();
  await textbox(page, "Target topic").fill("zz.revived");
  await button(page, "Preview").click();
  await expect(rows(page, "Records")).toHaveCount(2);
  await audit(page, "republication");
  await hold(page, "Publish 2 records");
  await expectWritten(page, "2");
  await page.goto(address("zz.revived"));
  await expect(keys(page)).toHaveText(["pay-1", "pay-0"]);
});
