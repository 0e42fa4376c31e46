import { audit } from "../support/audit.ts";
import { button, column, combobox, group, link, rows, tab, textbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import type { Witness } from "../support/rig.ts";
import { times } from "../support/seed.ts";
import { act, expectWritten, hold } from "../support/steps.ts";

const topicPage = (topic: string) => `/clusters/shop/topics/${topic}`;

function consume(witness: Witness, topic: string) {
  return witness.ask<{ key: string; value: string; headers: string[][] }[]>("consume", { topic });
}

function deadLetter(n: number) {
  const cause =
    n < 5 ? ["java.net.SocketTimeoutException", `No answer for order ${n}`] : ["shop.BadCoupon", "Expired"];
  const headers = [
    ["source", "web"],
    ["__connect.errors.topic", "zz.baskets"],
    ["__connect.errors.partition", "0"],
    ["__connect.errors.offset", String(n)],
    ["__connect.errors.exception.class.name", cause[0]],
    ["__connect.errors.exception.message", cause[1]],
  ];
  return { key: `basket-${n}`, value: `{"id":730000000000000000${n},"state":"failed"}`, headers };
}

test("dead letters are counted, sent back with an edit, and sent again only when asked", async ({
  page,
  witness,
}) => {
  await witness.createTopics({ "zz.baskets": 1, "zz.baskets.dlq": 1 });
  await witness.fill("zz.baskets", 7);
  await witness.ask("produce", { topic: "zz.baskets.dlq", records: times(7, deadLetter) });
  const sendBack = async () => {
    await page.goto(topicPage("zz.baskets.dlq"));
    await expect(column(page, "Dead letters", 1)).toHaveText(["5", "2"]);
    await button(page, /^Send back.*SocketTimeout/).click();
  };
  await sendBack();
  await textbox(page, "Set fields and headers").fill('value.state = "new"');
  await audit(page, "send back");
  await button(page, "Preview").click();
  await expect(group(page, "Its copy, in partition 0 of zz.baskets").first()).toContainText('"state": "new"');
  await audit(page, "send back preview");
  await hold(page, "Publish 5 records");
  await expectWritten(page, "5");
  const sent = (await consume(witness, "zz.baskets")).slice(7);
  expect(sent.map((record) => atob(record.value))).toEqual(
    times(5, (n) => `{"id":730000000000000000${n},"state":"new"}`),
  );
  expect(sent.map((record) => record.headers.length)).toEqual([1, 1, 1, 1, 1]);

  await sendBack();
  await button(page, "Preview").click();
  await button(page, "Include records already sent").click();
  await expect(button(page, /Publish 5 records/)).toBeVisible();

  await page.goto(topicPage("zz.baskets.dlq"));
  await expect(link(page, "Partition 0, offset 6")).toHaveAttribute(
    "href",
    /zz\.baskets\/records\?record=0-6$/,
  );
  await audit(page, "dead letters");
  await link(rows(page, "Dead letters").last(), "2").click();
  await expect(tab(page, "Records")).toHaveAttribute("aria-current", "page");
  await expect(rows(page, "Records")).toHaveCount(2);
  await audit(page, "dead letters' records");
});

test("a job of all the records shows its progress, and is paused, sped up and finished", async ({
  page,
  witness,
}) => {
  await witness.createTopics({ "zz.ledger": 2, "zz.ledger-copy": 3 });
  await witness.fill("zz.ledger", 1000);
  await page.goto(`${topicPage("zz.ledger")}/records`);
  await button(page, "Publish all").click();
  await textbox(page, "Target topic").fill("zz.ledger-copy");
  await textbox(page, "Maximum records per second").fill("4");
  await button(page, "Preview").click();
  await hold(page, "Publish 2,000 records");
  await expect(page.getByText(/left · throttled to 4 per second/)).toBeVisible();
  await audit(page, "running job");
  await button(page, "Pause").click();
  await expect(page.getByText(/Paused by/)).toBeVisible();
  await textbox(page, /^Records per second/).fill("");
  await button(page, "Set the throttle").click();
  await expect(page.getByText(/throttled to/)).toHaveCount(0);
  await button(page, "Resume").click();
  await expectWritten(page, "2,000");
  expect(await consume(witness, "zz.ledger-copy")).toHaveLength(2000);
  await audit(page, "finished job");
});

test("a skip copies every record that it passes over", async ({ page, witness }) => {
  await witness.createTopics({ "zz.jammed": 1, "zz.jammed.dlq": 1 });
  await witness.fill("zz.jammed", 9);
  await witness.commit("zz.jammed", { "zz.jammed": [3] });
  await page.goto("/clusters/shop/groups/zz.jammed");
  await act(page, "More actions", "Skip a poison record");
  await rows(page, "Records from the committed offset").nth(2).getByRole("radio").check();
  await textbox(page, "Topic to copy the skipped records to").fill("zz.jammed.dlq");
  await button(page, "Preview").click();
  await expect(rows(page, "Skipped records")).toHaveCount(3);
  await audit(page, "copying skip");
  await hold(page, "Copy and skip 3 records");
  await expect(page.getByText("The offset was then moved, and read back from Kafka.")).toBeVisible();
  expect(await witness.committed("zz.jammed")).toEqual([6]);
  expect(await consume(witness, "zz.jammed.dlq")).toHaveLength(3);
});

test("a file is produced whole, or its bad line is named and nothing is written", async ({
  page,
  witness,
  watchdog,
}) => {
  watchdog.expectFailedRequest(/status of 400/);
  await witness.createTopics({ "zz.uploaded": 1 });
  await page.goto(`${topicPage("zz.uploaded")}/records`);
  await button(page, "Produce").click();
  await combobox(page, "What to produce").selectOption("The records of a file");
  const produce = async (text: string) => {
    const file = { name: "prices.csv", mimeType: "text/csv", buffer: Buffer.from(text) };
    await page.getByLabel("File", { exact: true }).setInputFiles(file);
    await button(page, "Produce the file").click();
  };
  await produce("key;value;partition\r\nmug;14;0\r\njug;17;first\r\n");
  await expect(page.getByRole("alert")).toContainText(/line 3/i);
  await audit(page, "produce a file");
  await produce("\ufeffkey;value;partition\r\nmug;14;0\r\njug;17;0\r\n");
  await expect(column(page, "Records", 5)).toHaveText(["jug", "mug"]);
  expect(await consume(witness, "zz.uploaded")).toHaveLength(2);
});
