// Notes what no page may ever do: log an error, break its policy, or reach outside Weir.

import type { BrowserContext } from "@playwright/test";

const FAILED_LOAD = "Failed to load resource";
/** A page is read live, and may ask for these before the sample has its group or topic. */
const NOT_SAMPLED_YET = /404.*\/api\/v1\/.*\/(groups|topics)\/[^/]+\/(status|history|retention)\b/;

export class Watchdog {
  readonly faults: string[] = [];
  /** Other sites that a test leads the browser to. */
  readonly elsewhere: string[] = [];
  private readonly expectedFailures: RegExp[] = [NOT_SAMPLED_YET];

  /** Every request must be to an address under `home`. */
  constructor(public home: string) {}

  /** Allows the browser's own line about a request that the test makes fail. */
  expectFailedRequest(cause: RegExp): void {
    this.expectedFailures.push(cause);
  }

  async watch(context: BrowserContext): Promise<void> {
    context.on("console", (message) => {
      const text = `${message.text()} (${message.location().url})`;
      const isExpected =
        text.startsWith(FAILED_LOAD) && this.expectedFailures.some((cause) => cause.test(text));
      if (message.type() === "error" && !isExpected) this.faults.push(text);
    });
    context.on("weberror", (error) => this.faults.push(`Uncaught: ${error.error().stack}`));
    context.on("dialog", (dialog) => {
      this.faults.push(`A script opened a dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    context.on("request", (request) => {
      if (![this.home, ...this.elsewhere].some((start) => request.url().startsWith(start)))
        this.faults.push(`A request outside Weir: ${request.url()}`);
    });
    await context.addInitScript(() => {
      addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) =>
        console.error(`The policy's ${effectiveDirective} blocked ${blockedURI}`),
      );
    });
  }
}
