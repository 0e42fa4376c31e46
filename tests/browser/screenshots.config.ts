// For scripts/screenshots, which starts the demo and then runs screenshots.ts.

import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import tests from "./playwright.config.ts";

// A group's status takes a few minutes to settle on a busy machine.
const PATIENCE_MS = 240_000;

export default defineConfig({
  testMatch: "screenshots.ts",
  outputDir: join(process.env.IMAGES ?? ".", "test-results"),
  timeout: 3 * PATIENCE_MS,
  expect: { timeout: PATIENCE_MS },
  reporter: "list",
  use: {
    ...tests.use,
    actionTimeout: 60_000,
    viewport: { width: 1280, height: 800 },
    colorScheme: "light",
    timezoneId: "UTC",
    screenshot: "off",
  },
});
