import { audit } from "../support/audit.ts";
import { button, column, combobox, group, link, rows, sideBar, textbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";
import { shared } from "../support/shared.ts";
import { hold } from "../support/steps.ts";

const ID = { name: "id", type: "long" };
const SENT = { name: "sent", type: { type: "int", logicalType: "date" }, default: 0 };

test("compares a subject's versions, and writes and reads a record by it", async ({
  page,
  witness,
  startWeir,
}) => {
  const registry = await Rig.start<{ url: string }>("registry");
  try {
    for (const fields of [[ID], [ID, SENT]]) {
      const schema = JSON.stringify({ type: "record", name: "Parcel", fields });
      await registry.ask("register", { subject: "zz.parcels-value", schema });
    }
    await witness.createTopics({ "zz.parcels": 1 });
    const cluster = {
      name: "shop",
      bootstrap: shared().bootstrap,
      schema_registry: { url: registry.ready.url },
    };
    const weir = await startWeir({ clusters: [cluster] });
    await weir.setUp(page.request);

    await page.goto(`${weir.url}clusters/shop`);
    await link(sideBar(page), "Schemas").click();
    await link(page, "zz.parcels-value").click();
    await combobox(page, "Compare with").selectOption("1");
    await expect(group(page, "From version 1 to 2").locator("ins")).toContainText(['"sent"']);
    await audit(page, "schema");

    await page.goto(`${weir.url}clusters/shop/topics/zz.parcels/records`);
    await button(page, "Produce").click();
    await combobox(page, "Write the value as").selectOption("JSON, encoded by zz.parcels-value");
    await textbox(page, "Value").fill('{"id": 7, "sent": "2026-01-31"}');
    await button(page.getByRole("dialog"), "Produce").click();
    await expect(column(page, "Records", 6)).toHaveText(['Avro{"id":7,"sent":"2026-01-31"}']);
    await link(page, "Open offset 0 of partition 0").click();
    await expect(group(page, "Value")).toContainText('"sent": "2026-01-31"');
    await audit(page, "decoded-record");
    await button(group(page, "Value view"), "Hex").click();
    await expect(group(page, "Value")).toContainText("00 00 00 00 02 0e");
  } finally {
    await registry.stop();
  }
});

test("an administrator sets and removes a mask", async ({ page, startWeir }) => {
  const weir = await startWeir();
  await weir.setUp(page.request);
  const stored = async () =>
    (await page.request.get(`${weir.url}api/v1/clusters/shop/record-settings`)).json();
  await page.goto(`${weir.url}clusters/shop/connection`);
  await button(page, "Mask fields").click();
  await textbox(page, "Topics").fill("pay.*");
  await textbox(page, "Fields").fill("value.card\nheaders.authorization");
  await button(page, "Save").click();
  await expect(rows(page, "Record settings")).toHaveCount(1);
  expect((await stored()).masks).toEqual([
    { topics: "pay.*", fields: ["value.card", "headers.authorization"] },
  ]);
  await audit(page, "record-settings");

  await button(page, "Remove the mask for pay.*").click();
  await hold(page, "Remove the mask for pay.*");
  await expect(page.getByText("No rules here")).toBeVisible();
  expect((await stored()).masks).toEqual([]);
});
