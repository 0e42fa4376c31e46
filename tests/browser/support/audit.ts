// Checks what is on show in both themes and on a narrow screen.

import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const PHONE = { width: 390, height: 844 };

/** With SCREENSHOTS set to a directory, it also saves pictures there. */
export async function audit(page: Page, name: string): Promise<void> {
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await capture(page, `${name} ${colorScheme}`);
    expect.soft(await violations(page), `axe in the ${colorScheme} theme`).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: "light" });
  const desktop = page.viewportSize() ?? PHONE;
  await page.setViewportSize(PHONE);
  await capture(page, `${name} narrow`);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect(width, "the page's width on a phone").toBeLessThanOrEqual(PHONE.width);
  expect.soft(await tablesCutOff(page), "tables that scroll sideways on a phone").toEqual([]);
  await page.setViewportSize(desktop);
  // What follows may hold a button, which must have stopped moving by then.
  await page.evaluate(
    () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
  );
}

async function violations(page: Page): Promise<string[]> {
  // The app has no frames, and the default mode opens a second tab for each run in case it has.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
  const { violations } = await axe.analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
}

function tablesCutOff(page: Page): Promise<(string | null)[]> {
  return page
    .locator(".table-scroll:has(.stacked)")
    .evaluateAll((frames) =>
      frames.filter((frame) => frame.scrollWidth > frame.clientWidth + 1).map((frame) => frame.ariaLabel),
    );
}

async function capture(page: Page, name: string): Promise<void> {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "-")}.png`) });
  }
}
