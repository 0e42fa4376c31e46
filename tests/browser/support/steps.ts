// Things that a user does in more than one spec.

import { expect, type Locator, type Page } from "@playwright/test";
import { combobox, dialog, title } from "./find.ts";

/** Opens the palette by its shortcut, types, and returns the options. */
export async function searchPalette(page: Page, text: string): Promise<Locator> {
  // The shortcut works once the app has started.
  await expect(title(page)).toBeVisible();
  await page.keyboard.press("Control+k");
  await expect(combobox(page, "Search groups, topics and pages")).toBeFocused();
  await page.keyboard.type(text);
  return dialog(page, "Search and commands").getByRole("option");
}

export async function expectQuery(page: Page, query: Record<string, string>): Promise<void> {
  await expect.poll(() => Object.fromEntries(new URL(page.url()).searchParams)).toEqual(query);
}
