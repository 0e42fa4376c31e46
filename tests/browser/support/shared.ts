// What the global setup hands to the worker. Only the environment crosses between their processes.

import type { Cookie } from "@playwright/test";

interface Shared {
  bootstrap: string;
  url: string;
  cookies: Cookie[];
}

export function share(values: Shared): void {
  process.env.BROWSER_TESTS_SHARED = JSON.stringify(values);
}

export function shared(): Shared {
  return JSON.parse(process.env.BROWSER_TESTS_SHARED ?? "");
}
