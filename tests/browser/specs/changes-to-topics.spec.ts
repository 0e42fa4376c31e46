import { audit } from "../support/audit.ts";
import { button, column, combobox, link, rows, searchbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { act, expectApplied, hold } from "../support/steps.ts";

test("settings are staged, judged by the broker, and applied together", async ({ page, witness }) => {
  const config = { "retention.ms": "-1", "segment.ms": "3600000", "max.message.bytes": "2000000" };
  await witness.ask("create_topics", { topics: [{ name: "tuned", partitions: 1, config }] });
  const stage = async (name: string, value: string) => {
    await button(page, `Edit ${name}`).click();
    await page.getByLabel("New value").fill(value);
    await button(page, "Stage").click();
  };
  await page.goto("/clusters/shop/topics?search=tuned");
  await act(page, "Actions for tuned", "Configure");
  await stage("retention.ms", "2d");
  await stage("compression.type", "zip");
  await button(page, "Edit segment.ms").click();
  await audit(page, "setting editor");
  await button(page, "Remove this topic's override").click();
  await page.reload();
  await expect(page.getByText("Set retention.ms to 172800000")).toBeVisible();
  await audit(page, "staged settings");
  await button(page, "Review").click();
  await expect(column(page, "Settings", 4)).toHaveText([/Rejected.*zip/, "Accepted", "Accepted"]);
  await expect(column(page, "Settings", 3).last()).toContainText(/604800000 \(7 d\)\s*Kafka's default/);
  await expect(button(page, /^Change 3 settings/)).toBeDisabled();
  await audit(page, "settings preview");

  await page.goBack();
  await button(page, "Unstage: Set compression.type to zip").click();
  await button(page, "Review").click();
  await expect(page.getByText("A shorter retention.ms deletes the records older than")).toBeVisible();
  await hold(page, "Change 2 settings and delete records");
  await expectApplied(page);
  const overrides = await witness.ask("topic_overrides", { topic: "tuned" });
  expect(overrides).toEqual({ "retention.ms": "172800000", "max.message.bytes": "2000000" });
});

test("a truncation names the groups that lose records", async ({ page, witness }) => {
  await witness.createTopics({ shortened: 2 });
  await witness.fill("shortened", 100);
  await witness.commit("shortened", { laggard: [10, 90] });
  await page.goto("/clusters/shop/topics/shortened");
  await act(page, "More actions", "Truncate");
  await combobox(page, "Delete the records before").selectOption("offsets");
  await page.getByLabel("First offset to keep on partition 0").pressSequentially("35");
  await audit(page, "truncation form");
  await button(page, "Preview").click();
  await expect(rows(page, "Groups that lose unread records")).toHaveText([/laggard\s*0\s*25/]);
  await audit(page, "truncation preview");
  await hold(page, "Delete 35 records from 1 partition");
  await expectApplied(page);
  expect(await witness.ask("watermarks", { topic: "shortened" })).toMatchObject([
    { start: 35 },
    { start: 0 },
  ]);
  await expect(button(page, "Undo")).toHaveAccessibleDescription("Kafka can't bring deleted records back.");
});

test("a topic is created, grown and deleted", async ({ page, witness }) => {
  await page.goto("/clusters/shop/topics");
  await link(page, "Create a topic").click();
  await page.getByRole("textbox", { name: "Name" }).fill("fleeting");
  await page.getByRole("textbox", { name: "Partitions" }).fill("2");
  await page.getByRole("textbox", { name: "Settings" }).fill("cleanup.policy = compact");
  await audit(page, "topic form");
  await button(page, "Preview").click();
  await expect(page.getByText("A replication factor of 3 is recommended.")).toBeVisible();
  await button(page, "Apply").click();
  await expectApplied(page);
  expect(await witness.ask("topic_overrides", { topic: "fleeting" })).toEqual({
    "cleanup.policy": "compact",
  });

  await link(page, "fleeting").click();
  await expect(rows(page, "Partitions")).toHaveCount(2);
  await button(page, "More actions").click();
  await expect(button(page, "Truncate")).toHaveAccessibleDescription(
    /only if its cleanup.policy includes delete/,
  );
  await audit(page, "topic actions");
  await link(page, "Add partitions").click();
  await page.getByLabel("New partition count").fill("5");
  await button(page, "Preview").click();
  await expect(page.getByText("Most keys will go to a different partition")).toBeVisible();
  await hold(page, "Add 3 partitions");
  await expectApplied(page);
  expect(await witness.ask("describe_topic", { topic: "fleeting" })).toHaveLength(5);

  await witness.commit("fleeting", { "fleeting-reader": [0] });
  await page.goto("/clusters/shop/topics");
  await searchbox(page, "Filter by name").fill("fleeting");
  await expect(rows(page, "Topics")).toHaveCount(1);
  await act(page, "Actions for fleeting", "Delete the topic");
  await expect(column(page, "Groups that read this topic", 1)).toHaveText(["fleeting-reader"]);
  await hold(page, "Delete 5 partitions with 0 records");
  await expectApplied(page);
  expect(await witness.ask("list_topics", {})).not.toContain("fleeting");
});
