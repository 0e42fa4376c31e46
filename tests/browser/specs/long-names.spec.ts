import type { APIRequestContext } from "@playwright/test";
import { expectFiguresWhole } from "../support/audit.ts";
import { Connect } from "../support/connect.ts";
import { lagOf, rows, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig, Witness } from "../support/rig.ts";
import { searchPalette } from "../support/steps.ts";

const TOKEN = "a-token-for-the-test-of-long-names";
/** As long as each kind of name may be, or as long as people make them. It has no hyphen, where a line could break. */
const long = (kind: string, length = 200) => `${kind}.`.padEnd(length, "eu_west_1.payments.settlement.v2.");
const [TOPIC, GROUP, CONNECTOR, USER] = [long("topic"), long("group"), long("sink"), long("user")];
const [CLUSTER, SHORTER] = [long("cluster", 60), long("weir", 60)];
const SOURCE = "source_".padEnd(48, "payments_");
const LAG = 31_244;

const stops: (() => Promise<void>)[] = [];
test.afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

async function started<T extends { stop(): Promise<void> }>(starting: Promise<T>): Promise<T> {
  const server = await starting;
  stops.push(() => server.stop());
  return server;
}

/** A cluster of its own, since these names would show in the other tests' lists. */
async function startCluster() {
  const { bootstrap } = (await started(Rig.start<{ bootstrap: string }>("kafka", "--authorizer"))).ready;
  const [witness, connect, registry] = await Promise.all([
    started(Witness.start(bootstrap)),
    started(Connect.start(bootstrap)),
    started(Rig.start<{ url: string }>("registry")),
  ]);
  await witness.createTopics({ [TOPIC]: 1, held: 1 });
  await witness.fill(TOPIC, LAG - 1);
  const value = JSON.stringify({ status: long("status", 30), total: 1234567.89, note: long("note", 900) });
  await witness.produce(TOPIC, [{ key: long("key"), value }]);
  await witness.commit(TOPIC, { [GROUP]: [0] });
  await witness.ask("join", { name: long("client"), group: long("members"), topics: [TOPIC] });
  const open = { transactional_id: long("transaction"), end: "open", transaction_timeout_ms: 600_000 };
  await witness.ask("produce", { topic: "held", records: [{ value: "open" }], ...open });
  await registry.ask("register", { subject: `${TOPIC}-value`, schema: '"string"' });
  await connect.create(CONNECTOR, { ...connect.jsonSink("short"), topics: TOPIC });
  return {
    name: CLUSTER,
    bootstrap,
    schema_registry: { url: registry.ready.url },
    connect: [{ name: SHORTER, url: connect.url }],
  };
}

/** Gives the ids of the changes that it leaves behind. */
async function fillWeir(request: APIRequestContext, api: string): Promise<string[]> {
  const send = async (method: string, path: string, data: object) => {
    const headers = { Authorization: `Bearer ${TOKEN}` };
    const answer = await request.fetch(`${api}${path}`, { method, data, headers });
    await expect(answer).toBeOK();
    return answer.json();
  };
  const cluster = `/clusters/${CLUSTER}`;
  const apply = async (path: string, data: object): Promise<string> => {
    const { id } = await send("POST", `${cluster}${path}`, data);
    await send("POST", `${cluster}/changes/${id}/apply`, { reason: long("reason") });
    return id;
  };
  const grants = [{ role: SHORTER, clusters: [CLUSTER], topics: [TOPIC], groups: [GROUP] }];
  await send("PUT", `/roles/${SHORTER}`, { permissions: ["record:read"] });
  await send("POST", "/users", { name: SHORTER });
  await send("PUT", `/teams/${SHORTER}`, { members: [SHORTER], grants });
  await send("POST", "/tokens", { name: long("token", 100), owner: SHORTER, permissions: ["record:read"] });
  await send("PUT", `/alert-channels/${SHORTER}`, {
    type: "webhook",
    url: `${api}/${SHORTER}`,
    secret: TOKEN,
  });
  await send("PUT", `/alert-rules/${SHORTER}`, {
    measure: "lag",
    warning: 1,
    duration_seconds: 0,
    groups: [GROUP],
  });
  await send("POST", `${cluster}/silences`, { group: long("other"), duration_seconds: 600 });
  await send("POST", `${cluster}/sources`, { name: SOURCE, topic: TOPIC, start: "latest" });
  const acl = {
    principal: `User:${USER}`,
    host: "*",
    permission: "allow",
    operation: "read",
    pattern: "literal",
  };
  const previews: [string, object][] = [
    [`/groups/${GROUP}/offset-resets`, { to: { type: "latest" } }],
    [`/topics/${TOPIC}/deletions`, {}],
  ];
  const ids = [
    await apply("/quota-changes", { entity: { user: USER }, set: { producer_byte_rate: 123_456_789 } }),
    await apply("/acl-changes", { add: [{ ...acl, resource_type: "group", resource_name: long("unused") }] }),
  ];
  for (const [path, data] of previews) ids.push((await send("POST", `${cluster}${path}`, data)).id);
  await send("PATCH", `${cluster}/policy`, { approval_required_for: ["moves_offsets"] });
  ids.push(await apply(`/groups/${GROUP}/offset-resets`, { to: { type: "latest" } }));
  return ids;
}

test("in every table, long names give way and figures stay whole", async ({ page, startWeir }) => {
  test.setTimeout(400_000);
  const weir = await startWeir({ clusters: [await startCluster()] }, { WEIR_ADMIN_TOKEN: TOKEN });
  await weir.setUp(page.request);
  const cluster = `${weir.url}clusters/${CLUSTER}`;
  await expect
    .poll(async () => (await page.request.get(`${weir.url}api/v1/clusters/${CLUSTER}/groups`)).ok())
    .toBe(true);
  const changes = await fillWeir(page.request, `${weir.url}api/v1`);

  const members = long("members");
  const ofCluster = [
    ...[
      "",
      "/promises",
      "/capabilities",
      "/sampling-passes",
      "/connection",
      "/alerts",
      "/alerts?tab=silences",
    ],
    ...["/groups", "/subscriptions", `/groups/${GROUP}`, `/groups/${GROUP}?tab=topics`],
    ...[`/groups/${members}`, `/groups/${members}?tab=members`, "/topics", "/sources", "/transactions"],
    ...["", "/records", "/profile", "/consumers", "/retention", "/promises", "/config"].map(
      (tab) => `/topics/${TOPIC}${tab}`,
    ),
    `/topics/${TOPIC}/records?counts=true&by=key&min_offset=${LAG - 1}`,
    `/topics/${TOPIC}/records?from=offset&offset=${LAG - 1}`,
    "/record-search?topics=topic*&contains=status",
    ...["/subjects", "/connectors", `/connectors/${SHORTER}/${CONNECTOR}`, `/sources/${SOURCE}?tab=health`],
    ...[
      "/brokers",
      "/brokers/1",
      "/capacity",
      "/quorum",
      "/acls",
      "/principals",
      `/principals/User:${USER}`,
      "/quotas",
    ],
    ...["/changes", "/changes?tab=previews", "/audit", ...changes.map((id) => `/changes/${id}`)],
  ];
  const ofWeir = ["", "?search=eu_west", "users", "teams", "roles", "tokens", "permissions"];
  const addresses = [
    ...ofCluster.map((path) => `${cluster}${path}`),
    ...[...ofWeir, "alert-rules", "alert-channels", "approvals", "audit"].map((path) => `${weir.url}${path}`),
  ];
  await page.goto(weir.url);
  for (const address of addresses) {
    await test.step(address.slice(-60), async () => {
      // The app stays loaded, which is several times as fast.
      await page.evaluate((href) => {
        history.pushState(null, "", href);
        dispatchEvent(new PopStateEvent("popstate"));
        return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
      }, address);
      await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
      await expect.soft(page.locator("main tbody tr:visible").first(), address.slice(-60)).toBeVisible();
      await expectFiguresWhole(page, { soft: true });
    });
  }

  await (await searchPalette(page, "sink.eu")).filter({ hasText: "Connector in" }).click();
  await expect(title(page)).toHaveText(CONNECTOR);

  await page.goto(`${cluster}/groups?search=group`);
  for (const width of [1280, 1024, 390]) {
    await page.setViewportSize({ width, height: 720 });
    await expect(lagOf(rows(page, "Consumer groups"), GROUP)).toHaveText("31,244");
    await expect(lagOf(rows(page, "Consumer groups"), GROUP)).toBeInViewport({ ratio: 1 });
  }
});
