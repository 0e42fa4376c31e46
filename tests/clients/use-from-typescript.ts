// Uses a running Weir through a generated client, beside which it is compiled, and prints what it saw.

import { ChangesApi, Configuration, GroupsApi, RecordsApi, ResponseError } from "./index";

const [basePath, accessToken, name] = process.argv.slice(2);
const configuration = new Configuration({ basePath, accessToken });
const groups = new GroupsApi(configuration);
const cluster = "default";

async function allValues(): Promise<(string | null)[]> {
  const values: (string | null)[] = [];
  let cursor: string | undefined;
  do {
    const page = await new RecordsApi(configuration).listRecords({ cluster, topic: name, limit: 2, cursor });
    values.push(...page.items.map((record) => record.value?.data ?? null));
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return values;
}

async function apply({ id }: { id: string }): Promise<string> {
  try {
    return (await new ChangesApi(configuration).applyChange({ cluster, id, apply: {} })).state;
  } catch (refusal) {
    if (refusal instanceof ResponseError) return (await refusal.response.json()).code;
    throw refusal;
  }
}

async function main(): Promise<void> {
  const [group] = (await groups.listGroups({ cluster, search: name })).items;
  const reset = (type: "earliest" | "latest") =>
    groups.previewOffsetReset({ cluster, group: group.name, offsetReset: { to: { type } } });
  const overtaken = await reset("earliest");
  const applied = await apply(await reset("latest"));
  console.log(
    JSON.stringify({
      lag: group.lag.value,
      records: await allValues(),
      applied,
      refusal: await apply(overtaken),
    }),
  );
}

void main();
