// A Weir server with a data directory of its own.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type APIRequestContext, expect } from "@playwright/test";
import { Child } from "./child.ts";
import { WEIR } from "./programs.ts";

export const PASSWORD = "a weir holds water back";

export class Weir {
  /** Ends with a slash. */
  url = "";
  setupLink = "";
  private readonly directory = mkdtempSync(join(tmpdir(), "weir-browser-"));
  private child?: Child;

  /** `clusters` are names with their bootstrap addresses. */
  constructor(
    private readonly clusters: Record<string, string>,
    /** More keys for its weir.yaml. */
    private readonly settings: Record<string, unknown> = {},
    private readonly variables: Record<string, string> = {},
  ) {}

  /** After a stop, it comes back on the same port. */
  async start(): Promise<void> {
    const config = join(this.directory, "weir.yaml");
    const clusters = Object.entries(this.clusters).map(([name, bootstrap]) => ({ name, bootstrap }));
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    writeFileSync(
      config,
      JSON.stringify({ clusters, listen, sample_interval: "1s", live_deadline: "10s", ...this.settings }),
    );

    const flags = ["--config", config, "--data-dir", this.directory, "--print-setup-link"];
    // A developer's own settings must not point the tests at their cluster or database.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(WEIR|AWS)_/.test(name));
    const env = { ...Object.fromEntries(inherited), AWS_EC2_METADATA_DISABLED: "true", ...this.variables };
    this.child = new Child(WEIR, ["serve", ...flags], env);
    this.url = linkIn(await this.child.readLine());
    this.setupLink = linkIn(await this.child.readLine());
  }

  /** Sets the password, which leaves `request` and its browser context signed in. */
  async setUp(request: APIRequestContext): Promise<void> {
    const data = { token: new URL(this.setupLink).hash.slice(1), password: PASSWORD };
    await expect(await request.post(`${this.url}api/v1/auth/setup`, { data })).toBeOK();
  }

  /** What `weir recover-admin` prints, at this Weir's address. */
  recoveryLink(): string {
    const printed = execFileSync(WEIR, ["recover-admin", "--data-dir", this.directory], {
      encoding: "utf8",
      env: {},
    });
    return `${this.url}recover${printed.match(/#\S+/)?.[0]}`;
  }

  async stop(): Promise<void> {
    this.child?.process.kill("SIGTERM");
    await this.child?.exited;
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.directory, { recursive: true });
  }
}

function linkIn(line: string): string {
  return line.slice(line.indexOf("http://"));
}
