// What the global setup hands to the worker. Only the environment crosses between their processes.

import type { Cookie } from "@playwright/test";

/** The same broker's listeners that need credentials. */
export interface Secured {
  listeners: Record<"mtls" | "sasl_ssl" | "sasl_plaintext", string>;
  users: Record<"weir" | "limited", { name: string; password: string }>;
  files: Record<"ca_pem" | "truststore_jks" | "client_p12", string>;
  store_password: string;
}

interface Shared {
  bootstrap: string;
  secured: Secured;
  url: string;
  cookies: Cookie[];
}

export function share(values: Shared): void {
  process.env.BROWSER_TESTS_SHARED = JSON.stringify(values);
}

export function shared(): Shared {
  return JSON.parse(process.env.BROWSER_TESTS_SHARED ?? "");
}
