// What the shared cluster holds. No test changes it: those that write make their own topics and groups.

import type { KafkaRecord, Witness } from "./rig.ts";

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function numbered(prefix: string, index: number): string {
  return `${prefix}-${String(index).padStart(2, "0")}`;
}

/** More than a page. Each one's lag is its number. */
export const BATCH_GROUPS = times(60, (index) => numbered("batch", index));

export const ODD_GROUPS = [
  { name: "a%2Fb", lag: 71 },
  { name: "a/b", lag: 72 },
  { name: "..", lag: 73 },
  { name: "", lag: 74 },
  { name: "<img src=x onerror=alert(1)>", lag: 75 },
];

export const EXACT_JSON = '{"id":12345678901234567890123,"price":1.10,"tags":["new"]}';
export const EVERY_BYTE = Buffer.from(times(256, (byte) => byte));

/** One a minute from 12:00 UTC, on partitions 0 and 1 by turns. */
const ORDERS = times<KafkaRecord>(120, (index) => ({
  partition: index % 2,
  key: `order-${index}`,
  value: JSON.stringify({ order: index, status: "paid" }),
  timestamp: Date.parse("2024-03-10T12:00:00Z") + index * 60_000,
}));

const ODDITIES: KafkaRecord[] = [
  {
    key: "exact",
    value: EXACT_JSON,
    headers: [
      ["hop", "zurich"],
      ["trace", null],
      ["hop", "athens"],
      ["hop", ""],
    ],
  },
  { key: "deleted", value: null },
  { key: null, value: "" },
  { key: "", value: "plain words" },
  { key: "bytes", value: { base64: EVERY_BYTE.toString("base64") } },
];

export async function seed(witness: Witness): Promise<void> {
  await witness.createTopics({ orders: 2, oddities: 1, clicks: 3, jobs: 1, trimmed: 1 });
  await witness.produce("orders", ORDERS);
  await witness.produce("oddities", ODDITIES);
  await witness.fill("clicks", 7000);
  await witness.fill("jobs", 100);
  await witness.fill("trimmed", 100);

  await witness.commit("orders", { fulfilment: [45, 20] });
  // Partition 2 holds records but no commit, so the sum of 5400 and 7000 is an estimate.
  await witness.commit("clicks", { warehouse: [1600, 0] });
  await witness.commit("trimmed", { archiver: [10], overshoot: [150] });
  await witness.ask("delete_records", { topic: "trimmed", partition: 0, offset: 40 });
  const lags = [...BATCH_GROUPS.map((name, lag) => ({ name, lag })), ...ODD_GROUPS];
  await witness.commit("jobs", Object.fromEntries(lags.map(({ name, lag }) => [name, [100 - lag]])));

  const topics = ["orders"];
  await witness.ask("join", { name: "packer-a", group: "fulfilment", topics, instance_id: "dock-1" });
  await witness.ask("join", { name: "packer-b", group: "fulfilment", topics, instance_id: "dock-2" });
  // It never commits, so its lag is unavailable.
  await witness.ask("join", { name: "clerk", group: "ledger", topics, protocol: "consumer" });
}
