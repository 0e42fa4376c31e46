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
  sideBar,
  textbox,
  title,
  values,
} from "../support/find.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";
import { shared } from "../support/shared.ts";
import { act, expectQuery, hold, searchPalette } from "../support/steps.ts";

const ID = { name: "id", type: "long" };
const SENT = { name: "sent", type: { type: "int", logicalType: "date" }, default: 0 };
const COUNTRY = { name: "country", type: "string" };

interface Fixtures {
  registry: Rig<{ url: string }>;
  /** Starts a Weir that uses the registry, signs in, and gives the address of its cluster. */
  startWithRegistry: () => Promise<string>;
}

const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  registry: async ({}, use) => {
    const registry = await Rig.start<{ url: string }>("registry");
    await use(registry);
    await registry.stop();
  },

  startWithRegistry: ({ page, registry, startWeir }, use) =>
    use(async () => {
      const cluster = {
        name: "shop",
        bootstrap: shared().bootstrap,
        schema_registry: { url: registry.ready.url },
      };
      const weir = await startWeir({ clusters: [cluster] });
      await weir.setUp(page.request);
      return `${weir.url}clusters/shop`;
    }),
});

function parcel(...fields: object[]): string {
  return JSON.stringify({ type: "record", name: "Parcel", fields });
}

/** A record of `parcel(ID)` in Confluent's framing. Avro writes an id below 64 as one byte, doubled. */
function framed(schemaId: number, id: number): { value: { base64: string } } {
  const bytes = Buffer.from([0, 0, 0, 0, 0, id * 2]);
  bytes.writeInt32BE(schemaId, 1);
  return { value: { base64: bytes.toString("base64") } };
}

async function askRegistry(registry: Fixtures["registry"], path: string): Promise<unknown> {
  return (await fetch(`${registry.ready.url}${path}`)).json();
}

async function expectAppliedToRegistry(page: Page): Promise<void> {
  await expect(page.getByText(/^Applied, and read back from .*registry/i)).toBeVisible();
}

test("compares a subject's versions, and writes and reads a record by it", async ({
  page,
  witness,
  registry,
  startWithRegistry,
}) => {
  for (const schema of [parcel(ID), parcel(ID, SENT)]) {
    await registry.ask("register", { subject: "zz.parcels-value", schema });
  }
  await witness.createTopics({ "zz.parcels": 1 });
  const cluster = await startWithRegistry();

  await page.goto(cluster);
  await link(sideBar(page), "Schemas").click();
  await expect(rows(page, "Schemas").getByRole("cell")).toHaveText([
    "zz.parcels-value",
    "Avro",
    "2",
    "Backward (global)",
    "zz.parcels",
  ]);
  await expect(page.getByText("Global compatibility level: Backward")).toBeVisible();
  await audit(page, "schemas");

  await (await searchPalette(page, "parcels-v")).filter({ hasText: "Subject in shop" }).click();
  await expect(group(page, "The schema")).toContainText('"name": "sent"');
  await audit(page, "schema");
  await combobox(page, "Compare with").selectOption("1");
  await expect(column(page, "Differences", 1)).toHaveText(["sent"]);
  await expect(column(page, "Differences", 4)).toHaveText(["Breaks nothing"]);
  await expect(group(page, "Version 2")).toHaveCount(0);
  await checkbox(page, "Show the two texts side by side").check();
  await expectQuery(page, { compare: "1", texts: "true" });
  await page.reload();
  await expect(group(page, "Version 2").locator("ins")).toContainText(['"sent"']);
  await expect(group(page, "Version 1")).not.toContainText('"sent"');
  await audit(page, "schema-comparison");

  await page.goto(`${cluster}/topics/zz.parcels/records`);
  await expect(link(page, "Value schema")).toHaveAttribute("href", /\/subjects\/zz\.parcels-value$/);
  await button(page, "Produce").click();
  await expect(textbox(page, "Value")).toHaveValue(/"id": 0,\s+"sent": "/);
  await audit(page, "produce by a template");
  await combobox(page, "Write the value as").selectOption("Text");
  await expect(page.getByText("its consumers will fail on plain text")).toBeVisible();
  await combobox(page, "Write the value as").selectOption("JSON, encoded by zz.parcels-value");
  await textbox(page, "Value").fill('{"id": 7, "sent": "2026-01-31"}');
  await button(page.getByRole("dialog"), "Produce").click();
  await expect(values(page)).toHaveText(['Avroid: 7, sent: "2026-01-31"']);
  await link(page, "Open offset 0 of partition 0").click();
  await expect(group(page, "Value")).toContainText('"sent": "2026-01-31"');
  await audit(page, "decoded-record");
  await button(group(page, "Value view"), "Hex").click();
  await expect(group(page, "Value")).toContainText("00 00 00 00 02 0e");
});

test("an incompatible version is explained and blocked, then mended, registered and compared", async ({
  page,
  witness,
  registry,
  startWithRegistry,
}) => {
  const subject = "zz.shipments-value";
  const schemaId = await registry.ask<number>("register", { subject, schema: parcel(ID) });
  await witness.createTopics({ "zz.shipments": 1 });
  await witness.produce(
    "zz.shipments",
    [1, 2, 3].map((id) => framed(schemaId, id)),
  );
  await witness.commit("zz.shipments", { "zz.customs": [1] });
  const subjectPage = `${await startWithRegistry()}/subjects/${subject}`;
  const editor = dialog(page, `Register a version of ${subject}`);
  const incompatible = parcel(ID, COUNTRY);

  await page.goto(subjectPage);
  await link(page, "Register a version").click();
  await expect(textbox(editor, "Schema")).toHaveValue(/"name": "Parcel"/);
  await textbox(editor, "Schema").fill(incompatible);
  await button(editor, "Check").click();
  const result = group(editor, "Result of the check");
  await expect(result.getByText("Incompatible", { exact: true })).toBeVisible();
  await expect(rows(result, "Differences")).toContainText([/country.*no default.*Breaks old records/]);
  await audit(page, "schema-check");

  // Neither closing the editor nor reloading the page costs the typing.
  await page.keyboard.press("Escape");
  await expect(editor).toHaveCount(0);
  await expect(page).toHaveURL(subjectPage);
  await page.reload();
  await link(page, "Register a version").click();
  await expect(textbox(editor, "Schema")).toHaveValue(incompatible);

  await button(editor, "Preview").click();
  await expect(page.getByText(/^Blocked\./).first()).toBeVisible();
  await expect(column(page, "Records that can't be read", 2)).toHaveText(["3"]);
  await expect(link(page, "Offset 0 of partition 0")).toHaveAttribute("href", /records\?record=0-0$/);
  await expect(link(page, "zz.customs")).toBeVisible();
  await audit(page, "schema-registration-blocked");
  expect(await askRegistry(registry, `/subjects/${subject}/versions`)).toEqual([1]);

  await link(page, "Edit the schema").click();
  await expect(textbox(editor, "Schema")).toHaveValue(incompatible);
  await textbox(editor, "Schema").fill(parcel(ID, { ...COUNTRY, default: "GB" }));
  await button(editor, "Preview").click();
  await expect(page.getByText("Compatible", { exact: true })).toBeVisible();
  await button(page, "Apply").click();
  await expectAppliedToRegistry(page);
  expect(await askRegistry(registry, `/subjects/${subject}/versions`)).toEqual([1, 2]);

  await page.goto(subjectPage);
  await combobox(page, "Compare with").selectOption("1");
  await expect(rows(page, "Differences")).toContainText([/country.*Breaks nothing/]);
  await link(page, "Register a version").click();
  await expect(textbox(editor, "Schema")).toHaveValue(/"default": "GB"/);
  await expect(button(editor, "Discard the draft")).toHaveCount(0);
});

test("retained records block a permanent deletion, but not a soft one", async ({
  page,
  witness,
  registry,
  startWithRegistry,
}) => {
  const subject = "zz.returns-value";
  const schemaId = await registry.ask<number>("register", { subject, schema: parcel(ID) });
  await registry.ask("register", { subject, schema: parcel(ID, SENT) });
  await witness.createTopics({ "zz.returns": 1 });
  await witness.produce("zz.returns", [framed(schemaId, 1), framed(schemaId, 2)]);
  const firstVersion = `${await startWithRegistry()}/subjects/${subject}?version=1`;

  await page.goto(firstVersion);
  await act(page, "More actions", "Delete version 1");
  await page.getByRole("radio", { name: "Permanent delete" }).check();
  await audit(page, "schema-deletion-form");
  await button(page, "Preview").click();
  await expect(page.getByText(/^Blocked\./).first()).toBeVisible();
  await expect(column(page, "Versions", 3)).toHaveText(["2"]);
  await audit(page, "schema-deletion-blocked");
  await link(rows(page, "Versions"), "Offset 0 of partition 0").click();
  await expect(group(page, "Value")).toContainText('"id": 1');
  expect(await askRegistry(registry, `/subjects/${subject}/versions`)).toEqual([1, 2]);

  await page.goto(firstVersion);
  await act(page, "More actions", "Delete version 1");
  await button(page, "Preview").click();
  const confirmation = await button(page, /^Hold: /).innerText();
  await hold(page, confirmation.replace("Hold: ", ""));
  await expectAppliedToRegistry(page);
  expect(await askRegistry(registry, `/subjects/${subject}/versions`)).toEqual([2]);

  await page.goto(firstVersion);
  await expect(page.getByText("This version is soft-deleted.")).toBeVisible();
  await expect(combobox(page, "Version").getByRole("option")).toHaveText(["2 (latest)", "1 (soft-deleted)"]);
});

test("a new subject is registered from a file, and gets a level of its own", async ({
  page,
  registry,
  startWithRegistry,
}) => {
  const proto = 'syntax = "proto3";\nmessage Label {\n  string code = 1;\n}\n';
  const subjects = `${await startWithRegistry()}/subjects`;
  await page.goto(subjects);
  await link(page, "Register a schema").click();
  const editor = dialog(page, "Register a schema");
  await editor
    .getByLabel("Read from a file")
    .setInputFiles({ name: "avro.json", mimeType: "text/plain", buffer: Buffer.from('"string"') });
  await expect(textbox(editor, "Schema")).toHaveValue('"string"');
  await expect(combobox(editor, "Type")).toHaveValue("avro");
  await editor
    .getByLabel("Read from a file")
    .setInputFiles({ name: "broken.json", mimeType: "text/plain", buffer: Buffer.from('{"type": "enum",') });
  await expect(textbox(editor, "Schema")).toHaveValue('{"type": "enum",');
  await expect(combobox(editor, "Type")).toHaveValue("avro");
  await editor
    .getByLabel("Read from a file")
    .setInputFiles({ name: "label.json", mimeType: "text/plain", buffer: Buffer.from('{"type": "object"}') });
  await expect(combobox(editor, "Type")).toHaveValue("json_schema");
  await editor
    .getByLabel("Read from a file")
    .setInputFiles({ name: "label.proto", mimeType: "text/plain", buffer: Buffer.from(proto) });
  await expect(textbox(editor, "Schema")).toHaveValue(proto);
  await expect(combobox(editor, "Type")).toHaveValue("protobuf");
  await button(editor, "Add a reference to another schema").click();
  await textbox(editor, "Reference name").fill("money.proto");
  await button(editor, "Preview").click();
  await expect(editor.getByRole("alert")).toHaveText([
    "Give the subject's name.",
    "Referenced subject: fill in this field.",
  ]);
  await audit(page, "schema-editor");

  await button(editor, "Remove the reference").click();
  await textbox(editor, "Subject").fill("labels");
  await button(editor, "Preview").click();
  await button(page, "Apply").click();
  await expectAppliedToRegistry(page);

  await page.goto(`${subjects}/labels`);
  await expect(title(page)).toHaveText("labels");
  await act(page, "More actions", "Set the compatibility level");
  await expect(page.getByRole("radio", { name: "Use the global level (current)" })).toBeChecked();
  await page.getByRole("radio", { name: "Full transitive" }).check();
  await audit(page, "compatibility-form");
  await button(page, "Preview").click();
  await expect(page.getByText("Backward (global)")).toBeVisible();
  await audit(page, "compatibility-change");
  await button(page, "Apply").click();
  await expectAppliedToRegistry(page);
  expect(await askRegistry(registry, "/config/labels")).toMatchObject({
    compatibilityLevel: "FULL_TRANSITIVE",
  });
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
