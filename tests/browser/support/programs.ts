// Where the programs that the tests run are.

import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));

export const RIG = join(CHECKOUT, "scripts/rig");
export const WEIR = resolve(process.env.WEIR_BINARY ?? join(CHECKOUT, "target/debug/weir"));

export function chromium(): string {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => ["chromium", "chromium-browser"].map((name) => join(directory, name)));
  const found = process.env.CHROMIUM || onPath.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  return found;
}
