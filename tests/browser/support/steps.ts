// Things that a user does in more than one spec.

import { expect, type Locator, type Page } from "@playwright/test";
import { button, checkbox, combobox, dialog, group, link, sideBar, tab, textbox, title } from "./find.ts";
import { PASSWORD } from "./weir.ts";

/** Opens the palette by its shortcut, types, and returns the options. */
export async function searchPalette(page: Page, text: string): Promise<Locator> {
  // The shortcut works once the app has started.
  await expect(title(page)).toBeVisible();
  await page.keyboard.press("Control+k");
  await expect(combobox(page, "Search names, pages and actions")).toBeFocused();
  await page.keyboard.type(text);
  return dialog(page, "Search and commands").getByRole("option");
}

/** Opens an entry of the side bar, and then one of its tabs. */
export async function visit(page: Page, entry: string, tabName: string): Promise<void> {
  await link(sideBar(page), entry).click();
  await tab(page, tabName).click();
}

export async function expectQuery(page: Page, query: Record<string, string>): Promise<void> {
  await expect.poll(() => Object.fromEntries(new URL(page.url()).searchParams)).toEqual(query);
}

/** Holds the button that has this label until the change has been sent. */
export async function hold(page: Page, label: string): Promise<void> {
  const target = button(page, `Hold: ${label}`);
  await target.hover();
  const answered = page.waitForResponse((response) => response.request().method() !== "GET");
  await page.mouse.down();
  await answered;
  await page.mouse.up();
}

export async function expectApplied(page: Page): Promise<void> {
  await expect(page.getByText("Applied, and read back from Kafka.")).toBeVisible();
}

export async function expectWritten(page: Page, count: string): Promise<void> {
  const written = count === "1" ? "1 record was" : `${count} records were`;
  await expect(page.getByText(`${written} written, and Kafka has acknowledged each.`)).toBeVisible();
}

/** Opens the menu behind `opener`, and takes one of its actions. */
export async function act(page: Page, opener: string | RegExp, action: string): Promise<void> {
  await button(page, opener).click();
  await page.getByRole("dialog").getByText(action, { exact: true }).click();
}

/** In the records' options, makes this field the only one that is shown as a column. */
export async function chooseColumn(page: Page, path: string): Promise<void> {
  const fields = group(page, "Fields to show as columns");
  await checkbox(fields, path).check();
  for (const box of await fields.getByRole("checkbox").all()) await box.uncheck();
  await checkbox(fields, path).check();
}

export async function signIn(page: Page, name: string, password = PASSWORD): Promise<void> {
  await textbox(page, "User name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** Tests the connection in the form. */
export async function expectSteps(page: Page, outcomes: string[]): Promise<void> {
  await button(page, "Test the connection").click();
  await expect(page.getByRole("list", { name: "Steps" }).locator(".badge")).toHaveText(outcomes);
}
