// Ends the output with one plain line of counts.

import type { FullConfig, Reporter, Suite } from "@playwright/test/reporter";

export default class TallyReporter implements Reporter {
  private suite?: Suite;
  private errorsOutsideTests = 0;

  onBegin(_config: FullConfig, suite: Suite): void {
    this.suite = suite;
  }

  onError(): void {
    this.errorsOutsideTests += 1;
  }

  /** A test that did not run counts as failed. */
  async onExit(): Promise<void> {
    const tests = this.suite?.allTests() ?? [];
    const passed = tests.filter((test) => test.outcome() === "expected").length;
    console.log(`${passed} passed, ${tests.length - passed + this.errorsOutsideTests} failed`);
  }
}
