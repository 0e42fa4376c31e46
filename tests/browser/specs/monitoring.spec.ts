import { audit } from "../support/audit.ts";
import { button, combobox, dialog, link, rows, tab, table, textbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { closedAddress } from "../support/ports.ts";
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
  await textbox(page, "Warning at").fill("300");
  await textbox(page, "Groups").fill("fulfil*");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("with its unit");
  await textbox(page, "Warning at").fill("5m");
  await audit(page, "rule form");
  await button(page, "Save").click();
  await expect(table(page, "Alert rules")).toContainText(/late-orders.*groups fulfil\*.*5 min/);
  await audit(page, "rules");

  await page.goto(`${weir.url}${SHOP}`);
  await expect(link(page, "fulfilment is stalled")).toBeVisible();
  await audit(page, "attention");
  await link(page, "fulfilment is stalled").click();
  const status = page.getByRole("region", { name: "Status" });
  await expect(status).toContainText(/Stalled.*orders-1 has stood at 20/);
  await expect(link(status, "Skip a poison record")).toBeVisible();
  await tab(page, "History").click();
  await button(page, "15m").click();
  const lag = page.getByRole("slider", { name: "Lag over time", exact: true });
  await expect(lag).toHaveAttribute("aria-valuetext", /Offsets 55$/);
  await audit(page, "group history");
  await lag.hover({ position: { x: 2, y: 20 } });
  await expect(lag).toHaveAttribute("aria-valuetext", /No data$/);
  await link(status, "Browse from its commit").click();
  await expect(rows(page, "Records").first()).toContainText("order-41");

  await page.goto(`${weir.url}${SHOP}/alerts?search=late-orders`);
  await expect(rows(page, "Alerts")).toContainText([/Warning.*fulfilment/]);
  await audit(page, "alerts");
  await button(page, /^Silence fulfilment/).click();
  await button(dialog(page, "Silence alerts"), "Silence").click();
  await expect(rows(page, "Alerts")).toContainText(["Silenced"]);
  await tab(page, "Silences").click();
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
  await expect(page.getByText("2 d, not kept")).toBeVisible();
  await textbox(page, "retention.ms").fill("7d");
  await button(page, "Work it out").click();
  await expect(page.getByText("2 d, kept")).toBeVisible();
  await audit(page, "retention");

  await tab(page, "Promises").click();
  await button(page, "Set retention.ms to 172800000").click();
  await expect(page.getByText("2 d, kept")).toBeVisible();
  await audit(page, "retention change");
  await button(page, "Apply").click();
  await expectApplied(page);
  expect(await witness.ask("topic_overrides", { topic: "short-lived" })).toEqual({
    "retention.ms": "172800000",
  });
});
