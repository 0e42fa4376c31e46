import type { Locator, Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import { Connect } from "../support/connect.ts";
import {
  button,
  column,
  combobox,
  dialog,
  group,
  link,
  rows,
  sideBar,
  tab,
  textbox,
  title,
} from "../support/find.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { closedAddress } from "../support/ports.ts";
import { Rig, Witness } from "../support/rig.ts";
import { act, expectQuery, hold } from "../support/steps.ts";

const SECRET = "otters-hold-hands";
/** Longer than a button has to be held. */
const PRESS_MS = 1500;

let kafka: Rig<{ bootstrap: string }>;
let witness: Witness;
let connect: Connect;

interface Fixtures {
  /** Starts a Weir that knows the worker as `pipelines`, signs in, and gives the address of its cluster. */
  startWithConnect: (options?: { bootstrap?: string; others?: object[] }) => Promise<string>;
}

const test = base.extend<Fixtures>({
  startWithConnect: ({ page, startWeir }, use) =>
    use(async ({ bootstrap = kafka.ready.bootstrap, others = [] } = {}) => {
      const cluster = {
        name: "shop",
        bootstrap,
        connect: [{ name: "pipelines", url: connect.url }, ...others],
      };
      const weir = await startWeir({ clusters: [cluster] });
      await weir.setUp(page.request);
      return `${weir.url}clusters/shop`;
    }),
});

// Connect has a Kafka of its own, since its groups and topics would show in the other tests' lists.
test.beforeAll(async () => {
  test.setTimeout(180_000);
  kafka = await Rig.start("kafka");
  const { bootstrap } = kafka.ready;
  [witness, connect] = await Promise.all([Witness.start(bootstrap), Connect.start(bootstrap)]);
});

test.afterAll(async () => {
  await Promise.all([witness.stop(), connect.stop()]);
  await kafka.stop();
});

function field(page: Page, name: string): Locator {
  return page.getByRole("main").getByLabel(name, { exact: true });
}

async function type(page: Page, name: string, value: string): Promise<void> {
  await field(page, name).fill(value);
  await field(page, name).blur();
}

async function apply(page: Page): Promise<void> {
  await button(page, /^(Apply|Hold: .*)$/).click({ delay: PRESS_MS });
  await expect(page.getByText(/^Applied, and read back from/)).toBeVisible();
}

test("a failed task shows its cause and trace, its pages link both ways, and it is paused", async ({
  page,
  startWithConnect,
}) => {
  const name = "manifests-to-a-file-with-a-name-that-is-too-long-for-its-column";
  await witness.createTopics({ manifests: 1 });
  await witness.produce("manifests", [{ value: "not json" }]);
  await connect.create(name, connect.jsonSink("manifests"), "FAILED");
  const shop = await startWithConnect({ others: [{ name: "dark", url: `http://${await closedAddress()}` }] });

  await page.setViewportSize({ width: 1280, height: 850 });
  await page.goto(shop);
  await link(sideBar(page), "Connectors").click();
  await expect(page.getByRole("list", { name: "Connect clusters" }).getByRole("listitem")).toHaveText([
    /dark\s*Unreachable/,
    /pipelines\s*Reachable/,
  ]);
  await combobox(page, "Status").selectOption("Failed");
  await expectQuery(page, { status: "failed" });
  await expect(rows(page, "Connectors")).toHaveText([
    /1 of 1 task failed.*Unrecognized token 'not'.*manifests/s,
  ]);
  const hiddenWidth = await group(page, "Connectors").evaluate(
    (frame) => frame.scrollWidth - frame.clientWidth,
  );
  expect(hiddenWidth, "what is cut off the table").toBe(0);
  await audit(page, "connectors");

  await link(page, name).click();
  await expect(rows(page, "Tasks")).toHaveText([/Failed.*JsonParseException: Unrecognized token 'not'/]);
  await expect(button(page, "Restart failed tasks")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("Caused by");
  await audit(page, "connector");
  await button(page, "Show the trace of task 0").click();
  await expect(dialog(page, "Stack trace of task 0")).toContainText("Tolerance exceeded in error handler");
  await audit(page, "connector trace");
  await page.keyboard.press("Escape");

  for (const linked of ["manifests", `connect-${name}`]) {
    await link(page, linked).click();
    await expect(title(page)).toHaveText(linked);
    await link(page.getByRole("list", { name: "Connectors" }), name).click();
    await expect(title(page)).toHaveText(name);
  }

  await act(page, "More actions", "Pause");
  await expect(rows(page, "Steps")).toContainText([/running.*paused/i]);
  await audit(page, "connector pause");
  expect((await connect.states(name))[0]).toBe("RUNNING");
  await apply(page);
  expect((await connect.states(name))[0]).toBe("PAUSED");
});

test("a connector is created in its plugin's form, and an edit keeps its password unseen", async ({
  page,
  startWithConnect,
}) => {
  await witness.createTopics({ waybills: 1 });
  const shop = await startWithConnect();
  let validations = 0;
  page.on("request", (request) => {
    if (request.url().endsWith("/validations")) validations++;
  });

  await page.goto(`${shop}/connectors`);
  await link(page, "Create a connector").click();
  await type(page, "Name", "waybills-out");
  await combobox(page, "Plugin").selectOption("FileStreamSink (sink)");
  await expect(field(page, "topics")).toBeVisible();
  await field(page, "tasks.max").pressSequentially("many");
  expect(validations, "checks before a field is left").toBe(1);
  await type(page, "topics", "waybills");
  await type(page, "file", connect.file("waybills.out"));
  await expect(field(page, "tasks.max")).toHaveAccessibleDescription(/Not a number/);
  await button(page, "Preview").click();
  await expect(page.getByRole("alert")).toContainText("tasks.max");
  await expect(field(page, "tasks.max")).toBeFocused();
  await audit(page, "connector form");

  await type(page, "tasks.max", "1");
  await textbox(page, "Add a setting by its name").fill("archive.password");
  await page.keyboard.press("Enter");
  await expect(field(page, "archive.password")).toHaveAttribute("type", "password");
  await type(page, "archive.password", SECRET);
  await button(page, "Preview").click();
  await link(page, "Edit").click();
  await expect(field(page, "topics")).toHaveValue("waybills");
  const stored = await page.evaluate(() => JSON.stringify([location.href, localStorage, sessionStorage]));
  expect(stored).not.toMatch(new RegExp(`waybills|${SECRET}`));
  await button(page, "Preview").click();
  await apply(page);
  expect(await page.content()).not.toContain(SECRET);

  await link(page, "waybills-out").click();
  await tab(page, "Configuration").click();
  await expect(group(page, "Settings")).toContainText(/archive\.password\s*•••/);
  await audit(page, "connector configuration");
  await link(page, "Edit the configuration").click();
  await expect(field(page, "archive.password")).toHaveValue("");
  await expect(field(page, "archive.password")).toHaveAccessibleDescription(/secret is kept/);

  await button(page, "JSON").click();
  const json = textbox(page, "Configuration as JSON");
  const { name, ...config } = JSON.parse(await json.inputValue());
  expect(config["archive.password"]).toBe("•••");
  await json.fill(JSON.stringify({ name, config: { ...config, "tasks.max": 2 } }, null, 2));
  await audit(page, "connector json");
  await button(page, "Form").click();
  await expect(field(page, "tasks.max")).toHaveValue("2");
  expect(await page.content()).not.toContain(SECRET);
  await button(page, "Preview").click();
  await expect(rows(page, "Steps")).toHaveText([/^tasks\.max\s*1\s*2/]);
  await audit(page, "connector edit");
  await apply(page);
  expect(await connect.config("waybills-out")).toMatchObject({
    "tasks.max": "2",
    "archive.password": SECRET,
  });
});

test("a sink is stopped and its offsets are reset while Weir can't reach Kafka", async ({
  page,
  startWithConnect,
}) => {
  await witness.createTopics({ pallets: 1 });
  await witness.produce("pallets", [{ value: "1" }, { value: "2" }, { value: "3" }]);
  await connect.create("pallets-out", connect.jsonSink("pallets"));
  await expect.poll(() => witness.committed("connect-pallets-out")).toEqual([3]);

  const shop = await startWithConnect({ bootstrap: await closedAddress() });
  await page.goto(`${shop}/connectors?search=pallets`);
  await link(page, "pallets-out").click();
  await tab(page, "Offsets").click();
  await expect(column(page, "Offsets", 3)).toHaveText(["3"]);
  await audit(page, "connector offsets");

  await link(page, "Change or reset offsets").click();
  await button(page, "Stop").click();
  await apply(page);
  await link(page, "pallets-out").click();
  await act(page, "More actions", "Change or reset offsets");
  await combobox(page, "Move to").selectOption("reset");
  await audit(page, "connector offset form");
  await button(page, "Preview").click();
  await expect(rows(page, "Offsets")).toHaveText([/pallets.*3\s*Removed/]);
  await audit(page, "connector offset change");
  await apply(page);
  expect(await witness.committed("connect-pallets-out")).toEqual([]);
});

test("a Connect cluster is added in the cluster's settings, and removed", async ({ page, startWeir }) => {
  const weir = await startWeir({ clusters: [{ name: "shop", bootstrap: kafka.ready.bootstrap }] });
  await weir.setUp(page.request);
  await page.goto(`${weir.url}clusters/shop/connectors`);
  await expect(link(page, "Add a Connect cluster")).toBeVisible();
  await audit(page, "connectors without connect");
  await link(page, "Add a Connect cluster").click();
  await button(page, "Add a Connect cluster").click();
  const form = dialog(page, "Add a Connect cluster");
  await textbox(form, "Name").fill("pipelines");
  await textbox(form, "URL").fill(connect.url);
  await audit(page, "connect cluster form");
  await button(form, "Save").click();
  await expect(rows(page, "Connect clusters")).toHaveText([/^pipelines\s*Reachable/]);

  await button(page, "Settings of pipelines").click();
  await button(page, "Remove from Weir").click();
  await hold(page, "Remove the Connect cluster pipelines");
  await expect(page.getByText("No Connect clusters")).toBeVisible();
});
