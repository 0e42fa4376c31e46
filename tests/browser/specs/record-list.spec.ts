import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import { button, checkbox, column, combobox, dialog, rows, table, textbox, values } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { times } from "../support/seed.ts";

const TOPIC = "zz.listed";
const RECORDS = `/clusters/shop/topics/${TOPIC}/records`;

function order(index: number) {
  const value = {
    id: `order-${index}`,
    shop: "one",
    total: index * 10,
    is_gift: index === 1,
    status: `step-${index}`,
  };
  const note = `${"and so on ".repeat(60)}the end of ${index}`;
  return {
    key: value.id,
    value: JSON.stringify({ ...value, note }),
    timestamp: Date.parse("2024-03-10T12:00:00.123Z"),
  };
}

function headings(page: Page) {
  return table(page, "Records").getByRole("columnheader", { name: /^value\./ });
}

test.beforeAll(async ({ witness }) => {
  const topics = await witness.ask<object>("list_topics", {});
  if (JSON.stringify(topics).includes(TOPIC)) return;
  await witness.createTopics({ [TOPIC]: 1 });
  await witness.produce(TOPIC, times(5, order));
});

test("records begin near the top, with telling columns and the width of the page for their values", async ({
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(RECORDS);
  await expect(headings(page)).toHaveText(["value.status", "value.total", "value.is_gift"]);
  await expect(values(page).first()).toContainText('id: "order-4", shop: "one", total: 40');
  await expect(column(page, "Records", 4).first()).toContainText("17:30:00.123");
  expect((await values(page).first().boundingBox())?.width).toBeGreaterThan(950);
  expect((await table(page, "Records").boundingBox())?.y).toBeLessThan(280);
  await audit(page, "record list");

  await button(page, "Options").click();
  for (const name of ["status", "total", "is_gift"]) await checkbox(page, `value.${name}`).uncheck();
  await button(page, "Apply").click();
  await expect(headings(page)).toHaveCount(0);
});

test("what matched is marked, however far into the value it is", async ({ page }) => {
  await page.goto(`${RECORDS}?contains=end+of+3`);
  await expect(values(page).locator("mark")).toHaveText(["end of 3"]);
  await expect(values(page).locator("mark")).toBeInViewport();
  await page.goto(`${RECORDS}?filter=${encodeURIComponent("value.total > 20")}`);
  await expect(table(page, "Records").locator("mark")).toHaveText(["40", "30"]);
  await audit(page, "marked matches");
});

test("the builder offers what can work on a field, and a filter that can't says why", async ({
  page,
  watchdog,
}) => {
  await page.goto(RECORDS);
  await button(page, "Build a filter").click();
  const conditions = combobox(page, "Condition").getByRole("option");
  await combobox(page, "Field").selectOption("value.is_gift");
  await expect(conditions).toHaveText(["is", "is not", "is present"]);
  await combobox(page, "Field").selectOption("value.total");
  await expect(conditions).toHaveCount(7);
  await textbox(page, "Value").fill("ten");
  await button(dialog(page, "Build a filter"), "Search").click();
  await expect(textbox(page, "Value")).toHaveAccessibleDescription(/holds numbers/);

  await page.goto(`${RECORDS}?filter=${encodeURIComponent("value.total.net > 1")}`);
  await expect(page.getByText(/asks for a field of a whole number/)).toBeVisible();
  watchdog.expectFailedRequest(/status of 400/);
  await page.goto(`${RECORDS}?filter=${encodeURIComponent("value.total >")}`);
  await expect(button(page, "Export")).toHaveAccessibleDescription(/^The search is not valid/);
});

test("a tail hides the offset range, and keeps its records when a column is added", async ({
  page,
  witness,
}) => {
  await witness.createTopics({ "zz.tailed": 1 });
  const opened = page.waitForResponse(/record-tail/);
  await page.goto("/clusters/shop/topics/zz.tailed/records?tail=true&max_offset=0");
  await opened;
  await witness.produce("zz.tailed", [order(1), order(2)]);
  await expect(rows(page, "Records")).toHaveCount(2);
  await button(page, "Options").click();
  await checkbox(page, "value.id").check();
  await expect(page.getByLabel("Highest offset")).toBeHidden();
  await button(page, "Apply").click();
  await witness.produce("zz.tailed", [order(3)]);
  await expect(headings(page).first()).toHaveText("value.id");
  await expect(column(page, "Records", 6)).toHaveText(["order-3", "order-2", "order-1"]);
});
