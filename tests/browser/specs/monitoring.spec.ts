import { audit } from "../support/audit.ts";
import { button, checkbox, combobox, dialog, link, rows, tab, table, textbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { closedAddress } from "../support/ports.ts";
import { times } from "../support/seed.ts";
import { expectApplied, hold } from "../support/steps.ts";

const SHOP = "clusters/shop";

test("a stall leads from the front page to its records, its history and a silence", async ({
  page,
  startWeir,
}) => {
  const weir = await startWeir({ status_window: "6s" });
  await weir.setUp(page.request);
  await page.goto(`${weir.url}alert-rules`);
  await button(page, "Add a rule").click();
  await textbox(page, "Name").fill("late-orders");
  await textbox(page, "Warning threshold").fill("300");
  await textbox(page, "Groups").fill("fulfil*");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("with its unit");
  await textbox(page, "Warning threshold").fill("5m");
  await audit(page, "rule form");
  await button(page, "Save").click();
  await expect(table(page, "Alert rules")).toContainText(/late-orders.*groups fulfil\*.*5 min/);
  await audit(page, "rules");

  await page.goto(`${weir.url}${SHOP}`);
  await expect(link(page, "fulfilment is stalled")).toBeVisible();
  await expect(link(page, "archiver has lost unread records")).toBeVisible();
  await expect(page.getByRole("main")).toContainText(/\d+ critical.*Brokers: Healthy/);
  await audit(page, "attention");
  await link(page, "fulfilment is stalled").click();
  const status = page.getByRole("region", { name: "Status" });
  await expect(status).toContainText(/Stalled.*orders-1 has been stuck at 20/);
  await expect(status).toContainText(/Catches up Never, at this rate.*Unread records due to expire None/);
  await expect(link(status, "Skip a poison record")).toBeVisible();
  await tab(page, "History").click();
  await button(page, "15m").click();
  const lag = page.getByRole("slider", { name: "Lag over time", exact: true });
  await expect(lag).toHaveAttribute("aria-valuetext", /Offsets 55$/);
  await audit(page, "group history");
  await lag.hover({ position: { x: 2, y: 20 } });
  await expect(lag).toHaveAttribute("aria-valuetext", /No data$/);
  await link(status, "Browse from the committed offset").click();
  await expect(rows(page, "Records").first()).toContainText("order-41");

  await page.goto(`${weir.url}${SHOP}/alerts?search=late-orders`);
  await expect(rows(page, "Alerts")).toContainText([/Warning.*fulfilment/]);
  await audit(page, "alerts");
  await button(page, /^Silence fulfilment/).click();
  const form = dialog(page, "Silence alerts");
  await expect(textbox(form, "Topic")).toHaveValue("");
  await expect(form).toContainText(/It matches 1 alert now.*fulfilment has a time lag/);
  await audit(page, "silence form");
  await button(form, "Silence").click();
  await expect(rows(page, "Alerts")).toContainText(["Silenced"]);
  await page.goto(`${weir.url}${SHOP}`);
  await expect(page.getByText(/admin has silenced the alerts of the rule "late-orders"/)).toBeVisible();
  await link(page, "See the silences").click();
  await button(page, "Silence alerts").click();
  await textbox(form, "Group").press("Enter");
  await expect(form.getByRole("alert")).toContainText("Fill in a name, or choose");
  await textbox(form, "Group").fill("nosuch");
  await expect(form).toContainText('No group matches "nosuch" now');
  await textbox(form, "Broker").fill("not a number");
  await checkbox(form, "Silence every alert of this cluster").check();
  await expect(form).toContainText(/It matches \d+ alerts now/);
  await page.keyboard.press("Escape");
  await expect(rows(page, "Silences")).toHaveCount(1);
  await button(page, /^End rule late-orders/).click();
  await hold(page, "End the silence");
  await expect(page.getByText("No silences")).toBeVisible();

  await page.goto(`${weir.url}alert-channels`);
  await button(page, "Add a channel").click();
  await textbox(page, "Name").fill("chat");
  await combobox(page, "Type").selectOption("Slack");
  await textbox(page, "Address").fill(`http://${await closedAddress()}/services/secret`);
  await button(page, "Save").click();
  await button(page, "Test chat").click();
  await expect(page.getByText(/Not delivered.*could not be reached/)).toBeVisible();
  await audit(page, "channels");
  await page.goto(`${weir.url}${SHOP}/alerts`);
  await expect(page.getByText(/Alerts are not reaching the channel chat/)).toBeVisible();
});

test("a stalled group's page names the odd record, and the skip that is scheduled for it", async ({
  page,
  startWeir,
  witness,
}) => {
  await witness.createTopics({ tainted: 1 });
  const value = (index: number) => (index === 23 ? "<html>502</html>" : `{"amount":${index}}`);
  await witness.produce(
    "tainted",
    times(40, (index) => ({ value: value(index) })),
  );
  await witness.commit("tainted", { tainted: [20] });
  await witness.ask("join", { name: "tainted", group: "tainted", topics: ["tainted"] });
  const weir = await startWeir({ status_window: "6s" });
  await weir.setUp(page.request);
  const group = `${weir.url}${SHOP}/groups/tainted`;
  const api = `${weir.url}api/v1/${SHOP}/groups/tainted/status`;
  await expect.poll(async () => (await (await page.request.get(api)).json()).status).toBe("stalled");

  await page.goto(group);
  const status = page.getByRole("region", { name: "Status" });
  await expect(status).toContainText(
    "Offset 23: Its value is plain text, but in nearby records it is an object.",
  );
  await audit(page, "suspect");
  await link(status, "Browse from the committed offset").click();
  await expect(rows(page, "Records").filter({ hasText: "Suspect" })).toContainText(["<html>502</html>"]);
  await page.goBack();
  await link(status, "Skip a poison record").click();
  await rows(page, "Records from the committed offset")
    .filter({ hasText: "Suspect" })
    .getByRole("radio")
    .check();
  await expect(page.getByLabel("Offset of the record to skip")).toHaveValue("23");
  await button(page, "Preview").click();
  await hold(page, "Skip 4 records once the group is empty");

  await page.goto(group);
  await expect(page.getByText(/A change is scheduled: Skip.*as soon as the group is empty/)).toBeVisible();
  await audit(page, "scheduled on its group");
  await witness.ask("leave", { name: "tainted" });
  await expect(page.getByText(/A change is scheduled/)).toBeHidden();
  expect(await witness.committed("tainted")).toEqual([24]);
});

test("a replay window that is not kept is mended from its promise", async ({ page, witness }) => {
  const config = { "retention.ms": "3600000" };
  await witness.ask("create_topics", { topics: [{ name: "short-lived", partitions: 1, config }] });
  await witness.fill("short-lived", 10);
  await expect(async () =>
    expect(await page.request.get(`api/v1/${SHOP}/topics/short-lived/retention`)).toBeOK(),
  ).toPass();
  await page.goto(`${SHOP}/topics/short-lived/retention`);
  await button(page, "Declare a replay window").click();
  await textbox(page, "Replay window").fill("2d");
  await button(page, "Save").click();
  await expect(page.getByText("2 d, not met")).toBeVisible();
  await textbox(page, "retention.ms").fill("7d");
  await button(page, "Calculate").click();
  await expect(page.getByText("2 d, met")).toBeVisible();
  await audit(page, "retention");

  await tab(page, "Risks").click();
  await button(page, "Set retention.ms to 172800000").click();
  await expect(page.getByText("2 d, met")).toBeVisible();
  await audit(page, "retention change");
  await button(page, "Apply").click();
  await expectApplied(page);
  expect(await witness.ask("topic_overrides", { topic: "short-lived" })).toEqual({
    "retention.ms": "172800000",
  });
});
