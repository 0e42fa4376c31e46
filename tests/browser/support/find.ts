// Controls by their role and their whole name.

import type { Locator, Page } from "@playwright/test";

type Scope = Page | Locator;
type Name = string | RegExp;

function byRole(role: Parameters<Page["getByRole"]>[0]) {
  return (scope: Scope, name: Name): Locator => scope.getByRole(role, { name, exact: true });
}

export const button = byRole("button");
export const checkbox = byRole("checkbox");
export const combobox = byRole("combobox");
export const dialog = byRole("dialog");
export const group = byRole("group");
export const link = byRole("link");
export const searchbox = byRole("searchbox");
export const table = byRole("table");

/** A field for text. One that suggests names has the role of a combo box. */
export function textbox(scope: Scope, name: Name): Locator {
  return byRole("textbox")(scope, name).or(combobox(scope, name).and(scope.locator("input[list]")));
}

export function title(page: Page): Locator {
  return page.getByRole("heading", { level: 1 });
}

export function tab(page: Page, name: Name): Locator {
  return link(page.getByRole("navigation", { name: /^(Sections|Related pages)$/ }), name);
}

export function sideBar(page: Page): Locator {
  return page.getByRole("navigation", { name: "Main" });
}

/** The rows below the headings. */
export function rows(scope: Scope, tableName: string): Locator {
  return table(scope, tableName).locator("tbody").getByRole("row");
}

/** The cells of one column, counted from 1. */
export function column(scope: Scope, tableName: string, position: number): Locator {
  return rows(scope, tableName).locator(`td:nth-child(${position})`);
}

/** The values in the table of records, each of which has a line of its own. */
export function values(scope: Scope): Locator {
  return rows(scope, "Records").locator("td[data-title=Value]");
}

/** A group's lag, wherever it is shown. */
export function lagOf(scope: Scope, groupName: string): Locator {
  return button(scope, new RegExp(`: Lag of ${groupName.replace(/[^\w -]/g, "\\$&")}$`));
}
