// The `test` that every spec uses: signed in to the shared Weir, and under the watchdog.

import { test as base, expect } from "@playwright/test";
import { Witness } from "./rig.ts";
import { shared } from "./shared.ts";
import { Watchdog } from "./watchdog.ts";
import { Weir } from "./weir.ts";

interface TestFixtures {
  watchdog: Watchdog;
  /** Starts a Weir with no password yet, for a test that can't share one. */
  startWeir: (settings?: Record<string, unknown>, variables?: Record<string, string>) => Promise<Weir>;
}

export const test = base.extend<TestFixtures, { witness: Witness }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  baseURL: ({}, use) => use(shared().url),

  watchdog: [
    async ({ context }, use) => {
      const watchdog = new Watchdog(shared().url);
      await watchdog.watch(context);
      await use(watchdog);
      expect(watchdog.faults).toEqual([]);
    },
    { auto: true },
  ],

  context: async ({ context }, use) => {
    await context.addCookies(shared().cookies);
    await use(context);
  },

  startWeir: async ({ context, watchdog }, use) => {
    const started: Weir[] = [];
    await use(async (settings, variables) => {
      const weir = new Weir({ shop: shared().bootstrap }, settings, variables);
      started.push(weir);
      await weir.start();
      // Cookies ignore ports, so the shared Weir's would be sent to this one.
      await context.clearCookies();
      watchdog.home = weir.url;
      return weir;
    });
    // An open page would report the stop as a failed request.
    for (const page of context.pages()) await page.goto("about:blank");
    for (const weir of started) await weir.remove();
  },

  witness: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const witness = await Witness.start(shared().bootstrap);
      await use(witness);
      await witness.stop();
    },
    { scope: "worker" },
  ],
});

export { expect };
