import { audit } from "../support/audit.ts";
import { button, column, combobox, link, rows, textbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { act, expectApplied, hold } from "../support/steps.ts";

test("ACLs are added from a preset, questioned, and removed", async ({ page, witness }) => {
  const operations = async () =>
    (await witness.ask<{ principal: string }[]>("acls", {})).filter(
      ({ principal }) => principal === "User:app",
    );
  await page.goto("/clusters/shop/acls");
  await link(page, "Add ACLs").click();
  await textbox(page, "Principal").fill("app");
  await textbox(page, "Topic").fill("guarded");
  await textbox(page, "Group").fill("app-");
  await combobox(page, "Group pattern type").selectOption("prefixed");
  await audit(page, "acl form");
  await button(page, "Stage").click();
  await button(page, "Review").click();
  await expect(page.getByRole("list", { name: "Access gained" })).toContainText(
    "User:app gains READ on topic guarded",
  );
  await expect(page.getByText("This is the first ACL on")).toBeVisible();
  await hold(page, "Add 3 ACLs");
  await expectApplied(page);
  expect(await operations()).toHaveLength(3);

  await link(page.getByRole("main"), "ACLs").click();
  await link(page, "User:app").first().click();
  await combobox(page, "Resource").selectOption("topic");
  await expect(column(page, "ACLs", 3)).toHaveText(["Describe", "Read"]);
  await link(page, "Check access").click();
  await textbox(page, "Name").fill("guarded");
  await button(page, "Check access").click();
  await expect(page.getByText("Yes: ALLOW User:app READ on topic guarded.")).toBeVisible();
  await audit(page, "acl question");
  await page.keyboard.press("Escape");

  await button(page, "Remove ALLOW User:app READ on topic guarded").click();
  await audit(page, "acls");
  await button(page, "Review").click();
  await expect(page.getByRole("list", { name: "Access lost" })).toHaveText(
    "User:app loses READ on topic guarded",
  );
  await audit(page, "acl preview");
  await hold(page, "Remove 1 ACL");
  await expectApplied(page);
  expect(await operations()).toHaveLength(2);

  await page.goto("/clusters/shop/principals");
  await link(page, "User:app").click();
  await act(page, "More actions", "Remove its ALLOW ACLs");
  await expect(page.getByRole("list", { name: "Access lost" })).toContainText("User:app loses READ on");
  await hold(page, "Remove 2 ACLs");
  await expectApplied(page);
  expect(await operations()).toEqual([]);
});

test("an open transaction and a hanging one are told apart, and each aborted", async ({ page, witness }) => {
  await witness.createTopics({ blocked: 2 });
  const records = [{ partition: 0, value: "pending" }];
  await witness.ask("produce", {
    topic: "blocked",
    records,
    transactional_id: "slow-writer",
    end: "open",
    transaction_timeout_ms: 600_000,
  });
  await witness.ask("hang_transaction", { topic: "blocked", partition: 1, transactional_id: "lost-writer" });
  const lastStable = async () =>
    (await witness.ask<{ last_stable: number }[]>("watermarks", { topic: "blocked" })).map(
      (log) => log.last_stable,
    );
  expect(await lastStable()).toEqual([0, 0]);

  await page.goto("/clusters/shop/transactions");
  const open = rows(page, "Transactional producers").first();
  await expect(open).toContainText(/slow-writer\s*Ongoing.*blocked partition 0/);
  await button(page, "Search for hanging transactions").click();
  await expect(rows(page, "Hanging transactions")).toHaveText([/blocked partition 1/]);
  await audit(page, "transactions");
  await button(rows(page, "Hanging transactions"), "Abort").click();
  await audit(page, "hanging preview");
  await hold(page, "Abort 1 hanging transaction on 1 partition");
  await expectApplied(page);
  expect(await lastStable()).toEqual([0, 2]);

  await link(page.getByRole("main"), "Transactions").click();
  await button(open, "Abort").click();
  await expect(page.getByText("The producer is fenced")).toBeVisible();
  await hold(page, "Abort 1 transaction on 1 partition");
  await expectApplied(page);
  await expect.poll(lastStable).toEqual([2, 2]);
});
