// Real Kafka and an independent client, through the line protocol of scripts/rig.

import { Child } from "./child.ts";
import { RIG } from "./programs.ts";

type Bytes = string | { base64: string } | null;

export interface KafkaRecord {
  partition?: number;
  key?: Bytes;
  value?: Bytes;
  headers?: [string, Bytes][];
  timestamp?: number;
}

/** A server that the rig runs, with what it said when it was ready. */
export class Rig<Ready> {
  private constructor(
    private readonly child: Child,
    readonly ready: Ready,
  ) {}

  static async start<Ready>(...args: string[]): Promise<Rig<Ready>> {
    const child = new Child(RIG, args);
    return new Rig(child, JSON.parse(await child.readLine()));
  }

  async ask<T = unknown>(op: string, fields: object): Promise<T> {
    this.child.process.stdin.write(`${JSON.stringify({ op, ...fields })}\n`);
    const { ok, error } = JSON.parse(await this.child.readLine());
    if (error) throw new Error(`The rig could not ${op}: ${error}`);
    return ok;
  }

  async stop(): Promise<void> {
    this.child.process.stdin.end();
    await this.child.exited;
  }
}

export class Witness {
  private constructor(private readonly rig: Rig<unknown>) {}

  static async start(bootstrap: string): Promise<Witness> {
    return new Witness(await Rig.start("witness", "--bootstrap", bootstrap));
  }

  ask<T = unknown>(op: string, fields: object): Promise<T> {
    return this.rig.ask(op, fields);
  }

  /** Names with their partition counts. Nothing expires, however old its timestamp. */
  createTopics(partitionCounts: Record<string, number>): Promise<void> {
    const config = { "retention.ms": "-1" };
    const topics = Object.entries(partitionCounts).map(([name, partitions]) => ({
      name,
      partitions,
      config,
    }));
    return this.ask("create_topics", { topics });
  }

  /** Appends `count` records to every partition. */
  fill(topic: string, count: number): Promise<void> {
    return this.ask("fill", { topics: [topic], count });
  }

  produce(topic: string, records: KafkaRecord[]): Promise<void> {
    return this.ask("produce", { topic, records });
  }

  /** Groups with their offsets, from partition 0 on. */
  commit(topic: string, offsetsByGroup: Record<string, number[]>): Promise<void> {
    const commits = Object.entries(offsetsByGroup).map(([group, offsets]) => ({
      group,
      offsets: offsets.map((offset, partition) => ({ topic, partition, offset })),
    }));
    return this.ask("commit_many", { commits });
  }

  /** A group's commits, in order of topic and partition. */
  async committed(group: string): Promise<number[]> {
    const commits = await this.ask<{ offset: number }[]>("committed", { group });
    return commits.map(({ offset }) => offset);
  }

  stop(): Promise<void> {
    return this.rig.stop();
  }
}
