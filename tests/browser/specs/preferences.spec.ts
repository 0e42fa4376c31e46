import type { Page } from "@playwright/test";
import { button, column } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";

/** Judged by the colour that is drawn. */
function theme(page: Page): Promise<string> {
  return page.evaluate(() => {
    const [red] = getComputedStyle(document.body).color.match(/\d+/) ?? [];
    return Number(red) > 128 ? "dark" : "light";
  });
}

test("the theme follows the system until one is chosen, which then persists", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/");
  await expect(button(page, "System theme")).toHaveAttribute("aria-pressed", "true");
  expect(await theme(page)).toBe("dark");
  await button(page, "Light theme").click();
  await expect.poll(() => theme(page)).toBe("light");

  await page.emulateMedia({ colorScheme: "light" });
  await button(page, "Dark theme").click();
  await page.reload();
  expect(await theme(page)).toBe("dark");
  await expect(button(page, "Dark theme")).toHaveAttribute("aria-pressed", "true");
});

test("times carry their zone, and the chosen zone persists", async ({ page }) => {
  const time = column(page, "Records", 4).first();
  await page.goto("/clusters/shop/topics/orders/records?from=earliest");
  await expect(time).toHaveText("2024-03-10 17:30:00.000 UTC+05:30");
  await button(page, "UTC time").click();
  await expect(time).toHaveText("2024-03-10 12:00:00.000 UTC");
  await page.reload();
  await expect(time).toHaveText("2024-03-10 12:00:00.000 UTC");
  await expect(button(page, "UTC time")).toHaveAttribute("aria-pressed", "true");
});
