// A child process that is read line by line.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";

const LOG_TAIL = 4000;

export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  readonly exited: Promise<void>;
  private readonly lines: AsyncIterator<string>;
  private log = "";

  constructor(program: string, args: string[], env = process.env) {
    this.process = spawn(program, args, { env });
    this.lines = createInterface({ input: this.process.stdout })[Symbol.asyncIterator]();
    this.exited = new Promise((resolve) => this.process.once("close", () => resolve()));
    this.process.stderr.on("data", (text) => this.remember(text));
    this.process.on("error", (error) => this.remember(error.message));
    this.process.stdin.on("error", (error) => this.remember(error.message));
  }

  async readLine(): Promise<string> {
    const line = await this.lines.next();
    if (!line.done) return line.value;
    await this.exited;
    throw new Error(`${this.process.spawnargs.join(" ")} ended early:\n${this.log}`);
  }

  private remember(text: string): void {
    this.log = (this.log + text).slice(-LOG_TAIL);
  }
}
