import { defineConfig } from "@playwright/test";
import { chromium } from "./support/programs.ts";

export default defineConfig({
  testDir: "specs",
  globalSetup: "./support/global-setup.ts",
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: [["list"], ["./support/tally-reporter.ts"]],
  use: {
    launchOptions: { executablePath: chromium(), args: ["--disable-gpu", "--disable-quic"] },
    actionTimeout: 20_000,
    viewport: { width: 1360, height: 850 },
    locale: "en-GB",
    // Half an hour off any whole-hour zone, so that a time in the wrong zone can't pass.
    timezoneId: "Asia/Kolkata",
    screenshot: "only-on-failure",
  },
});
