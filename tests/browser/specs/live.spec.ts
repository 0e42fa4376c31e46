import { randomUUID } from "node:crypto";
import type { Locator, Page, Request, Route } from "@playwright/test";
import { column, lagOf, link, rows, searchbox } from "../support/find.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { numbered, times } from "../support/seed.ts";
import { expectQuery } from "../support/steps.ts";
import { PASSWORD, type Weir } from "../support/weir.ts";

const GROUPS = "clusters/shop/groups";
/** More rows than fit on the screen. */
const ROWS = 40;

// `topic` is this test's own, and its groups are named after it.
const test = base.extend<{ topic: string; weir: Weir }>({
  topic: async ({ witness }, use) => {
    const topic = `live-${randomUUID().slice(0, 8)}`;
    await witness.createTopics({ [topic]: 1 });
    await witness.fill(topic, 100);
    await use(topic);
  },
  // A Weir of the test's own, signed in to, that has sampled a group with a lag of 10.
  weir: async ({ page, startWeir, witness, topic }, use) => {
    await witness.commit(topic, { [topic]: [90] });
    const weir = await startWeir();
    await weir.setUp(page.request);
    await expect.poll(async () => (await page.request.get(`${weir.url}api/v1/${GROUPS}`)).status()).toBe(200);
    await use(weir);
  },
});

/** Groups whose lag is their number. */
function ladder(topic: string): Record<string, number[]> {
  return Object.fromEntries(times(ROWS, (index) => [numbered(topic, index), [100 - index]]));
}

const scrollPosition = (page: Page) => page.evaluate(() => scrollY);
const selectedText = (page: Page) => page.evaluate(() => getSelection()?.toString());

async function scrollTo(target: Locator): Promise<number> {
  await target.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const position = await scrollPosition(target.page());
  expect(position).toBeGreaterThan(0);
  return position;
}

test("the list follows Kafka, keeping scroll, focus and selected text", async ({ page, witness, topic }) => {
  const name = numbered(topic, 30);
  await witness.commit(topic, ladder(topic));
  await page.goto(`${GROUPS}?search=${topic}`);
  await expect(rows(page, "Consumer groups")).toHaveCount(ROWS);
  const position = await scrollTo(link(page, name));
  await link(page, name).selectText();
  await lagOf(page, name).focus();

  await witness.fill(topic, 7);
  await expect(lagOf(page, name)).toHaveText("37");
  await witness.commit(topic, { [name]: [105] });
  await expect(lagOf(page, name)).toHaveText("2");
  await expect(lagOf(page, name)).toBeFocused();
  expect(await scrollPosition(page)).toBe(position);
  expect(await selectedText(page)).toBe(name);
});

test("a focused row keeps the focus when a sort by lag moves it", async ({ page, witness, topic }) => {
  const name = numbered(topic, 10);
  const names = column(page, "Consumer groups", 1);
  await witness.commit(topic, ladder(topic));
  await page.goto(`${GROUPS}?search=${topic}&sort=-lag`);
  await expect(names).toHaveCount(ROWS);
  const position = await scrollTo(link(page, name));
  await link(page, name).focus();

  await witness.commit(topic, { [name]: [0] });
  await expect(names.first()).toHaveText(name);
  await expect(link(page, name)).toBeFocused();
  expect(await scrollPosition(page)).toBe(position);

  await witness.commit(topic, { [name]: [100] });
  await expect(names.last()).toHaveText(name);
  await expect(link(page, name)).toBeFocused();
  expect(await scrollPosition(page)).toBe(position);
});

test("an update does not disturb typing in the filter", async ({ page, witness, topic }) => {
  const filter = searchbox(page, "Filter by name");
  await witness.commit(topic, { [topic]: [90] });
  await page.goto(GROUPS);
  await filter.pressSequentially(topic.slice(2));
  await filter.press("Home");
  await page.keyboard.type("l");
  await expectQuery(page, { search: `l${topic.slice(2)}` });
  await page.keyboard.type("i");
  await expect(lagOf(page, topic)).toHaveText("10");

  await witness.fill(topic, 5);
  await expect(lagOf(page, topic)).toHaveText("15");
  await expect(filter).toBeFocused();
  await expect(filter).toHaveValue(topic);
  await expect(filter).toHaveJSProperty("selectionStart", 2);
});

test("a group's page follows Kafka, keeping scroll, focus and selected text", async ({
  page,
  witness,
  topic,
}) => {
  const wide = `${topic}-wide`;
  await witness.createTopics({ [wide]: ROWS });
  await witness.fill(wide, 10);
  await witness.commit(wide, { [topic]: times(ROWS, () => 4) });
  await page.goto(`${GROUPS}/${topic}`);
  await expect(lagOf(page, topic)).toHaveText("240");
  const cells = rows(page, "Partitions").nth(30).getByRole("cell");
  const browse = link(page, `Browse ${wide}-30 from the group's position`);
  await scrollTo(browse);
  const place = await browse.boundingBox();
  await cells.nth(2).selectText();
  await browse.focus();

  await witness.produce(wide, [{ partition: 30, value: "one more" }]);
  await expect(cells).toHaveText([wide, "30", "4", "11", "7", "–", "Browse"]);
  expect(await selectedText(page)).toBe("4");
  await witness.commit(wide, { [topic]: times(ROWS, () => 10) });
  await expect(lagOf(page, topic)).toHaveText("1");
  await expect(browse).toBeFocused();
  // The status above the table changes its height, so the row's place on the screen is what must stay.
  expect((await browse.boundingBox())?.y).toBe(place?.y);
});

test("eight tabs keep updating, also after the stream's tab closes", async ({ context, witness, topic }) => {
  const streams = new Set<Request>();
  context.on("request", (request) => request.url().endsWith("/signals") && streams.add(request));
  context.on("requestfailed", (request) => streams.delete(request));
  context.on("requestfinished", (request) => streams.delete(request));
  const expectEveryTab = async (lag: string) => {
    for (const tab of context.pages()) await expect(lagOf(tab, topic)).toHaveText(lag);
  };

  await witness.commit(topic, { [topic]: [90] });
  const addresses = times(8, (index) => (index % 2 ? `${GROUPS}/${topic}` : `${GROUPS}?search=${topic}`));
  await Promise.all(addresses.map(async (address) => (await context.newPage()).goto(address)));
  await expectEveryTab("10");
  await witness.fill(topic, 1);
  await expectEveryTab("11");

  await expect.poll(() => streams.size).toBe(1);
  await [...streams][0]?.frame().page().close();
  expect(context.pages()).toHaveLength(7);
  await witness.fill(topic, 1);
  await expectEveryTab("12");
});

test("the page says when Weir stops, and recovers when it is back", async ({
  page,
  weir,
  watchdog,
  witness,
  topic,
}) => {
  // A Weir that has just started may be asked before its first sample.
  watchdog.expectFailedRequest(/status of 503/);
  await page.goto(`${weir.url}${GROUPS}?search=${topic}`);
  await expect(lagOf(page, topic)).toHaveText("10");

  watchdog.expectFailedRequest(/net::ERR_(CONNECTION_|EMPTY_RESPONSE|INCOMPLETE_CHUNKED_ENCODING)/);
  await weir.stop();
  const warning = page.getByRole("status").filter({ hasText: "this page is not being updated" });
  await expect(warning).toBeVisible();
  await expect(lagOf(page, topic)).toHaveText("10");

  await witness.fill(topic, 5);
  await weir.start();
  await expect(lagOf(page, topic)).toHaveText("15");
  await expect(warning).toBeHidden();
});

test("a stream that ends while Weir answers is opened again without a warning", async ({
  page,
  weir,
  witness,
  topic,
}) => {
  const opened = page.waitForResponse("**/signals");
  await page.goto(`${weir.url}${GROUPS}?search=${topic}`);
  await opened;

  // Weir ends the stream of a session that is over, here because its user has signed in anew.
  const asked = new Promise<Route>((hand) => page.route("**/signals", hand, { times: 1 }));
  const auth = `${weir.url}api/v1/auth`;
  const old = await (await page.request.get(`${auth}/session`)).json();
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const data = { username: "admin", password: PASSWORD };
  await expect(await page.request.post(`${auth}/sign-in`, { data })).toBeOK();
  const headers = { Cookie: cookie, "X-CSRF-Token": old.csrf_token };
  expect((await fetch(`${auth}/sign-out`, { method: "POST", headers })).status).toBe(204);

  const reopening = await asked;
  expect(await page.getByText("this page is not being updated").count()).toBe(0);
  await reopening.continue();
  await witness.fill(topic, 5);
  await expect(lagOf(page, topic)).toHaveText("15");
});
