// Checks what is on show in both themes and on a narrow screen.

import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const LAPTOP = { width: 1280, height: 720 };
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
  await expectFiguresWhole(page);
  await capture(page, `${name} narrow`);
  await page.setViewportSize(desktop);
  // What follows may hold a button, which must have stopped moving by then.
  await page.evaluate(
    () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
  );
}

/** It leaves the page at the width of a phone. */
export async function expectFiguresWhole(page: Page, { soft = false } = {}): Promise<void> {
  for (const size of [LAPTOP, PHONE]) {
    await page.setViewportSize(size);
    const check = expect.configure({ soft, timeout: 5000 });
    await check.poll(() => whatIsCut(page), `${page.url().slice(-80)} at ${size.width} px`).toEqual([]);
  }
}

async function violations(page: Page): Promise<string[]> {
  // The app has no frames, and the default mode opens a second tab for each run in case it has.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
  const { violations } = await axe.analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
}

function whatIsCut(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
    for (const frame of document.querySelectorAll(".table-scroll:not([hidden])")) {
      if (frame.scrollWidth > frame.clientWidth + 1) faults.push(`${frame.ariaLabel} scrolls sideways`);
      if (innerWidth > 1000 && frame.querySelector(".stacked") && !frame.closest("dialog")) {
        faults.push(`${frame.ariaLabel} is too wide to stay a table`);
      }
      for (const cell of frame.querySelectorAll("td.numeric")) {
        if (cell.scrollWidth > cell.clientWidth + 1) faults.push(`${cell.textContent} overflows its cell`);
      }
    }
    return faults;
  });
}

async function capture(page: Page, name: string): Promise<void> {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "-")}.png`) });
  }
}
