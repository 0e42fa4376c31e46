import type { Page } from "@playwright/test";
import { audit } from "../support/audit.ts";
import {
  button,
  column,
  combobox,
  dialog,
  group,
  link,
  rows,
  sideBar,
  tab,
  table,
  textbox,
  title,
} from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import type { Witness } from "../support/rig.ts";
import { times } from "../support/seed.ts";
import { act, expectApplied, hold, searchPalette, visit } from "../support/steps.ts";

/** A topic of two partitions with 100 records each, and a group of the same name at 40 and 70. */
async function openGroup(page: Page, witness: Witness, name: string, query = ""): Promise<void> {
  await witness.createTopics({ [name]: 2 });
  await witness.fill(name, 100);
  await witness.commit(name, { [name]: [40, 70] });
  await page.goto(`/clusters/shop/groups/${name}${query}`);
}

async function previewReset(page: Page, target: string): Promise<void> {
  await link(page, "Reset offsets").click();
  await combobox(page, "Move to").selectOption(target);
  await button(page, "Preview").click();
}

test("a reset is previewed, held, audited and undone", async ({ page, witness }) => {
  await openGroup(page, witness, "rewound");
  await link(page, "Reset offsets").click();
  await combobox(page, "Move to").selectOption("shift");
  await page.getByLabel("Shift by").fill("ten");
  await button(page, "Preview").click();
  await expect(page.getByRole("alert")).toHaveText("Enter a whole number.");
  await expect(page.getByLabel("Shift by")).toHaveAccessibleDescription(/^Enter a whole number\./);
  await expect(page.getByLabel("Shift by")).toBeFocused();
  await page.getByLabel("Shift by").fill("-10");
  await combobox(page, "Scope").selectOption("partitions");
  await page.getByRole("textbox", { name: "Partitions" }).fill("0-1");
  await audit(page, "reset form");
  await button(page, "Preview").click();

  await expect(title(page)).toHaveText("Reset rewound on rewound back by 10");
  await expect(column(page, "Offsets", 6)).toHaveText(["30", "60"]);
  await page.getByLabel("Reason").fill("Replay after the <fix>");
  await button(page, "Hold: Reset 2 partitions").click();
  await expect(page.getByText("Keep holding")).toBeVisible();
  await audit(page, "reset preview");
  expect(await witness.committed("rewound")).toEqual([40, 70]);
  await hold(page, "Reset 2 partitions");
  await expectApplied(page);
  expect(await witness.committed("rewound")).toEqual([30, 60]);
  await audit(page, "reset applied");

  await visit(page, "Changes", "Audit log");
  await expect(rows(page, "Audit").first()).toContainText(/Replay after the <fix>Applied\s*admin/);
  await audit(page, "audit");
  const download = page.waitForEvent("download");
  await link(page, "Export CSV").click();
  const exported = Buffer.concat(await (await (await download).createReadStream()).toArray()).toString();
  expect(exported).toContain("rewound-0,40,30,applied");
  await link(page, "Reset rewound on rewound back by 10").click();
  await expect(column(page, "Steps", 2)).toHaveText(["40", "70"]);
  await audit(page, "audit entry");
  await button(page, "Undo").click();
  await hold(page, "Reset 2 partitions");
  await expectApplied(page);
  expect(await witness.committed("rewound")).toEqual([40, 70]);
});

test("the hold works by keyboard, and without holding for those who can't", async ({ page, witness }) => {
  await openGroup(page, witness, "by-keyboard");
  await expect(table(page, "Partitions")).toBeVisible();
  await searchPalette(page, "Reset offsets");
  await page.keyboard.press("Enter");
  await button(page, "Preview").press("Enter");
  const confirm = button(page, "Hold: Reset 2 partitions");
  await confirm.press("Space");
  await expect(page.getByText("Keep holding")).toBeVisible();
  expect(await witness.committed("by-keyboard")).toEqual([40, 70]);
  await page.keyboard.down("Space");
  await expectApplied(page);
  await page.keyboard.up("Space");
  await expect(title(page)).toBeFocused();
  expect(await witness.committed("by-keyboard")).toEqual([0, 0]);

  await button(page, "Undo").click();
  // This is all that a screen reader sends.
  await confirm.dispatchEvent("click");
  await button(page, "Confirm: Reset 2 partitions").dispatchEvent("click");
  await expectApplied(page);
  expect(await witness.committed("by-keyboard")).toEqual([40, 70]);
});

test("a stale preview says what moved, and can be made again", async ({ page, witness, watchdog }) => {
  await openGroup(page, witness, "overtaken");
  await previewReset(page, "latest");
  await expect(column(page, "Offsets", 7)).toHaveText(["60", "30"]);
  await witness.commit("overtaken", { overtaken: [45, 70] });
  watchdog.expectFailedRequest(/status of 409/);
  await hold(page, "Reset 2 partitions");
  await expect(page.getByText("overtaken-0 was 40 and is now 45").first()).toBeVisible();
  await button(page, "Preview again").click();
  await expect(column(page, "Offsets", 7)).toHaveText(["55", "30"]);
});

test("an offset out of range disables the apply, with the reason", async ({ page, witness }) => {
  await openGroup(page, witness, "too-far");
  await act(page, "Actions for too-far-1", "Reset this partition");
  await page.reload();
  await combobox(page, "Move to").selectOption("offset");
  await page.getByLabel("Offset", { exact: true }).fill("101");
  await button(page, "Preview").click();
  await expect(button(page, "Reset 1 partition")).toBeDisabled();
  await expect(button(page, "Reset 1 partition")).toHaveAccessibleDescription(/offset 101 on too-far-1/);
});

test("a blocked reset waits for the group to be empty", async ({ page, witness }) => {
  await openGroup(page, witness, "busy");
  await witness.ask("join", { name: "worker", group: "busy", topics: ["busy"] });
  await previewReset(page, "earliest");
  await expect(page.getByText(/^The group has 1 member: worker/)).toBeVisible();
  await expect(page.getByText("Can be scheduled", { exact: true })).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("Blocked");
  await audit(page, "blocked preview");
  await hold(page, "Reset 2 partitions once the group is empty");
  await link(sideBar(page), "Changes").click();
  await audit(page, "changes");
  await tab(page, "Scheduled").click();
  await expect(rows(page, "Changes")).toHaveText([/Reset busy.*Waiting.*worker/]);
  await link(page, /^Reset busy/).click();
  await expect(button(page, "Cancel the change")).toBeVisible();
  await witness.ask("leave", { name: "worker" });
  await expectApplied(page);
  expect(await witness.committed("busy")).toEqual([0, 0]);
});

test("a poison record is picked from those after the commit", async ({ page, witness }) => {
  await witness.createTopics({ poisoned: 1 });
  await witness.produce(
    "poisoned",
    times(9, (index) => ({ key: `card-${index}`, value: index === 5 ? "{broken" : `{"amount":${index}}` })),
  );
  await witness.commit("poisoned", { poisoned: [3] });
  await page.goto("/clusters/shop/groups/poisoned");
  await act(page, "More actions", "Skip a poison record");
  await rows(page, "Records from the committed offset")
    .filter({ hasText: "{broken" })
    .getByRole("radio")
    .check();
  await expect(page.getByText("Skipped", { exact: true })).toHaveCount(3);
  await expect(page.getByLabel("Offset of the record to skip")).toHaveValue("5");
  await audit(page, "skip picker");
  await button(page, "Preview").click();
  await expect(column(page, "Skipped records", 3)).toHaveText(["card-3", "card-4", "card-5"]);
  await audit(page, "skip preview");
  await hold(page, "Skip 3 records");
  await expectApplied(page);
  expect(await witness.committed("poisoned")).toEqual([6]);
});

test("offsets are exported, and imported from a spreadsheet's file", async ({ page, witness }) => {
  await openGroup(page, witness, "filed");
  const download = page.waitForEvent("download");
  await act(page, "More actions", "Export offsets");
  const exported = Buffer.concat(await (await (await download).createReadStream()).toArray());
  expect(exported.toString()).toBe("filed,0,40\nfiled,1,70\n");
  await dialog(page, "Actions for filed").getByText("Import offsets").click();
  const buffer = Buffer.from("\ufeffTopic;Partition;Offset\r\nfiled;0;7\r\n\r\nfiled;1;8\r\n");
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "offsets.csv", mimeType: "text/csv", buffer });
  await button(page, "Preview").click();
  await hold(page, "Reset 2 partitions");
  await expectApplied(page);
  expect(await witness.committed("filed")).toEqual([7, 8]);
});

test("a topic's backlog is purged, and its offsets deleted", async ({ page, witness }) => {
  await openGroup(page, witness, "purged", "?tab=topics");
  await act(page, "Actions for purged on purged", "Purge (skip all unread records)");
  await hold(page, "Purge 90 records on 2 partitions");
  await expectApplied(page);
  expect(await witness.committed("purged")).toEqual([100, 100]);

  await page.goBack();
  await act(page, "Actions for purged on purged", "Delete these offsets");
  await expect(column(page, "Deleted offsets", 3)).toHaveText(["100", "100"]);
  await hold(page, "Delete offsets on 2 partitions");
  await expectApplied(page);
  expect(await witness.committed("purged")).toEqual([]);
});

test("a group is created on purpose, and deleted", async ({ page, witness }) => {
  await page.goto("/clusters/shop/groups");
  await link(page, "Create a group").click();
  await page.getByRole("textbox", { name: "Name" }).fill("new/born");
  await combobox(page, "Move to").selectOption("latest");
  await textbox(page, "Topics").fill("jobs");
  await button(page, "Preview").click();
  await hold(page, "Set 1 partition");
  await expectApplied(page);
  expect(await witness.committed("new/born")).toEqual([100]);

  await link(page, "new/born").click();
  await act(page, "More actions", "Delete the group");
  await hold(page, "Delete the group, with offsets on 1 partition");
  await expectApplied(page);
  expect(await witness.ask("list_groups", {})).not.toContain("new/born");
});

test("the picture offers each node's actions, and switches groups", async ({ page, witness }) => {
  await page.goto("/clusters/shop/groups/fulfilment?tab=picture");
  const picture = group(page, "Diagram of the group");
  await expect(button(picture, /^Partition orders- ?1 lag 40$/)).toBeVisible();
  await audit(page, "group picture");
  await button(picture, "Host 127.0.0.1 lag 55").click();
  await link(page, "Reset this host's partitions").click();
  await expect(combobox(page, "Host")).toHaveValue("127.0.0.1");
  await page.keyboard.press("Escape");
  await combobox(page, "Group").selectOption("warehouse");
  await expect(button(picture, "Topic clicks lag ≈ 12,400 estimate")).toBeVisible();
  await audit(page, "group picture without members");

  await openGroup(page, witness, "haunted", "?tab=picture");
  await witness.ask("join", { name: "ghost", group: "haunted", topics: ["haunted"], instance_id: "attic" });
  const members = async () =>
    (await witness.ask<{ members: object[] }>("describe_group", { group: "haunted" })).members;
  // A static member stays in its group after its client has closed.
  await witness.ask("leave", { name: "ghost" });
  expect(await members()).toHaveLength(1);
  await act(page, "Member attic lag 90", "Remove this member");
  await expect(page.getByText("it will rejoin by itself")).toBeVisible();
  await hold(page, "Remove 1 member, which holds 2 partitions");
  await expectApplied(page);
  expect(await members()).toEqual([]);
});
