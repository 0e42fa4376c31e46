import { audit } from "../support/audit.ts";
import { button, checkbox, column, dialog, link, rows, tab, table, textbox, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { times } from "../support/seed.ts";
import { chooseColumn, expectWritten, hold } from "../support/steps.ts";

test("a source is defined, counted, searched, replayed from and deleted", async ({ page, witness }) => {
  await witness.createTopics({ "kept.invoices": 1, "kept.again": 1 });
  const invoice = (index: number) => ({
    key: `invoice-${index}`,
    value: JSON.stringify({ total: index, status: index % 30 === 7 ? "disputed" : "paid" }),
    timestamp: Date.parse("2024-03-10T12:00:00Z") + index * index * 500,
  });
  await witness.produce("kept.invoices", times(90, invoice));
  await page.goto("/clusters/shop/sources");
  await button(page, "Add a source").click();
  await textbox(page, "Topic").fill("kept.invoices");
  await textbox(page, "Retention time").fill("90 days");
  await textbox(page, "Retention size").fill("10,000MB");
  await audit(page, "source form");
  const sent = page.waitForRequest((request) => request.method() === "POST");
  await button(page, "Start storing records").click();
  expect((await sent).postDataJSON()).toMatchObject({ keep_ms: 7_776_000_000, keep_bytes: 10_000_000_000 });
  await expect(title(page)).toHaveText("kept_invoices");
  await expect(rows(page, "Records")).toHaveCount(50);
  await witness.ask("delete_records", { topic: "kept.invoices", partition: 0, offset: 90 });

  await button(page, "Options").click();
  await chooseColumn(page, "value.status");
  await button(page, "Apply").click();
  await button(page, "Save as default columns").click();
  await expect(button(page, "Save as default columns")).toBeHidden();
  await audit(page, "source rows");
  await page.goto("/clusters/shop/sources/kept_invoices");
  await expect(column(page, "Records", 6).first()).toHaveText("paid");
  await tab(page, "Profile").click();
  await link(page, "value.status").click();
  await expect(rows(page, "Counts")).toHaveText([/^paid87/, /^disputed3/]);
  await audit(page, "source counts");
  await link(page, "disputed").click();
  await expect(column(page, "Records", 3)).toHaveText(["67", "37", "7"]);
  await link(page, "Open offset 7 of partition 0").click();
  await expect(dialog(page, "Offset 7 of partition 0")).toContainText(/Stored.*invoice-7/);
  await page.keyboard.press("Escape");

  await checkbox(page, "Select offset 7 of partition 0").check();
  await button(page, "Publish again").click();
  await textbox(page, "Target topic").fill("kept.again");
  await button(page, "Preview").click();
  await hold(page, "Publish 1 record");
  await expectWritten(page, "1");
  expect(await witness.ask("consume", { topic: "kept.again" })).toHaveLength(1);

  await page.goto("/clusters/shop/topics");
  await checkbox(page, "Only topics with a source").check();
  await page.goto("/clusters/shop/topics");
  await expect(rows(page, "Topics")).toHaveCount(1);
  await link(table(page, "Topics"), "Source kept_invoices").click();
  await tab(page, "Health").click();
  await expect(rows(page, "Partitions").getByRole("cell")).toHaveText(["0", "90", "90", "90", "0"]);
  await button(page, "Pause").click();
  await expect(button(page, "Resume")).toBeVisible();
  await audit(page, "source health");
  await page.goto("/sources");
  await expect(rows(page, "Sources")).toContainText([/kept_invoices.*Paused.*90/]);
  await audit(page, "sources");
  await link(page, "kept_invoices").click();
  await button(page, "Delete").click();
  await audit(page, "source deletion");
  await hold(page, "Delete the source and 90 rows");
  await expect(page.getByText("Applied.", { exact: true })).toBeVisible();
  await page.goto("/sources");
  await expect(page.getByText("No sources")).toBeVisible();
});

test("a search covers every generation, and a link keeps its row", async ({ page, witness }) => {
  const reading = { key: "first-life", value: { base64: "QDWAAAAAAAA=" } };
  await witness.createTopics({ "kept.twice": 1 });
  await witness.ask("produce", { topic: "kept.twice", records: [reading] });
  await page.goto("/clusters/shop/sources");
  await button(page, "Add a source").click();
  await textbox(page, "Topic").fill("kept.twice");
  await button(page, "Start storing records").click();
  await link(page, "Open offset 0 of partition 0").click();
  const drawer = dialog(page, "Offset 0 of partition 0");
  await expect(drawer).toContainText(/could be read as.*Double\s*21\.5/);
  await audit(page, "possible readings");
  const shared = page.url();

  await witness.ask("delete_topic", { topic: "kept.twice" });
  await witness.createTopics({ "kept.twice": 1 });
  await witness.produce("kept.twice", [{ key: "second-life", value: "new" }]);
  await expect(async () => {
    await page.goto("/clusters/shop/sources/kept_twice?contains=-life");
    await expect(rows(page, "Records")).toContainText(
      [/Generation 2.*second-life/, /Generation 1.*first-life/],
      {
        timeout: 2000,
      },
    );
  }).toPass();
  await audit(page, "source generations");
  await page.goto(shared);
  await expect(drawer).toContainText("first-life");
  await link(drawer, "Double").click();
  await expect(drawer).not.toContainText("could be read as");

  await page.goto("/clusters/shop/sources/kept_twice");
  await button(page, "Delete").click();
  await hold(page, "Delete the source and 2 rows");
  await expect(page.getByText("Applied.", { exact: true })).toBeVisible();
});
