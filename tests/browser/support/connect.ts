// A real Kafka Connect worker, with a witness that speaks to its REST API directly.

import { join } from "node:path";
import { expect } from "@playwright/test";
import { Rig } from "./rig.ts";

type Config = Record<string, string>;

const PATIENCE = { timeout: 60_000 };

export class Connect {
  private constructor(private readonly rig: Rig<{ url: string; files: string }>) {}

  static async start(bootstrap: string): Promise<Connect> {
    return new Connect(await Rig.start("connect", "--bootstrap", bootstrap));
  }

  get url(): string {
    return this.rig.ready.url;
  }

  /** The path of a file in the worker's scratch folder. */
  file(name: string): string {
    return join(this.rig.ready.files, name);
  }

  /** A sink whose task fails at the first value that is not JSON. */
  jsonSink(topic: string): Config {
    return {
      "connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector",
      file: this.file(`${topic}.out`),
      topics: topic,
      "value.converter": "org.apache.kafka.connect.json.JsonConverter",
      "value.converter.schemas.enable": "false",
    };
  }

  /** Creates a connector with one task, and waits until that has this state. */
  async create(name: string, config: Config, taskState = "RUNNING"): Promise<void> {
    const headers = { "Content-Type": "application/json" };
    const put = { method: "PUT", headers, body: JSON.stringify(config) };
    // The worker refuses while it rebalances.
    await expect(async () => {
      const answer = await this.send(name, "config", put);
      expect(answer.ok, await answer.text()).toBe(true);
    }).toPass(PATIENCE);
    await expect.poll(() => this.states(name), PATIENCE).toEqual(["RUNNING", taskState]);
  }

  async config(name: string): Promise<Config> {
    return (await this.send(name, "config")).json();
  }

  /** The connector's state, then those of its tasks. Empty if there is no such connector. */
  async states(name: string): Promise<string[]> {
    const answer = await this.send(name, "status");
    const { connector, tasks } = await answer.json();
    return answer.ok ? [connector, ...tasks].map(({ state }) => state) : [];
  }

  stop(): Promise<void> {
    return this.rig.stop();
  }

  private send(name: string, part: string, request?: RequestInit): Promise<Response> {
    return fetch(`${this.url}/connectors/${encodeURIComponent(name)}/${part}`, request);
  }
}
