import { audit } from "../support/audit.ts";
import { button, checkbox, rows, textbox } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { times } from "../support/seed.ts";
import { act, expectApplied, hold } from "../support/steps.ts";

test("of two administrators' pages, neither undoes what the other has saved", async ({
  page,
  context,
  startWeir,
  watchdog,
  witness,
}) => {
  await witness.createTopics({ "zz.cards": 1 });
  await witness.produce("zz.cards", [{ value: '{"card":"4111","cvv":"737","shop":"north"}' }]);
  const weir = await startWeir();
  await weir.setUp(page.request);
  const other = await context.newPage();
  for (const each of [other, page]) await each.goto(`${weir.url}clusters/shop/connection`);

  await checkbox(page, "Deletes records").check();
  await checkbox(other, "Read-only").check();
  await button(other, "Save the policy").click();
  await expect(page.getByText("Someone has changed this since you began to edit it.")).toBeVisible();
  watchdog.expectFailedRequest(/status of 409/);
  await button(page, "Save the policy").click();
  await expect(page.getByRole("alert")).toContainText(/Nothing was saved.*read-only \(now on\)/);
  await page.getByRole("alert").scrollIntoViewIfNeeded();
  await audit(page, "stale policy");
  await button(page, "Discard my edits and show it as it is now").click();
  await expect(checkbox(page, "Read-only")).toBeChecked();

  await button(page, "Mask fields").click();
  await textbox(page, "Topics").fill("zz.cards");
  await textbox(page, "Fields").fill("value.card, value.cvv, value.pin");
  await expect(page.getByRole("dialog")).toContainText(/"card": ?"•••",\s*"cvv": ?"•••",\s*"shop": ?"north"/);
  await expect(page.getByText("No field matches value.pin")).toBeVisible();
  await audit(page, "mask trial");
  await button(other, "Mask fields").click();
  await textbox(other, "Topics").fill("orders");
  await textbox(other, "Fields").fill("key");
  await button(other, "Save").click();
  await expect(page.getByText("Hides key")).toBeAttached();
  await button(page.getByRole("dialog"), "Save").click();
  for (const each of [other, page]) await expect(rows(each, "Record settings")).toHaveCount(2);

  await page.goto(`${weir.url}clusters/shop/topics/zz.cards/records`);
  await expect(page.getByText("You are allowed to see the unmasked values")).toBeVisible();
  await audit(page, "masked topic");
});

test("a produce whose answer is lost says that the record may have been written", async ({
  page,
  watchdog,
  witness,
}) => {
  await witness.createTopics({ "zz.unanswered": 1 });
  await page.goto("/clusters/shop/topics/zz.unanswered/records");
  await button(page, "Produce").click();
  await textbox(page, "Value").fill("once");
  watchdog.expectFailedRequest(/ERR_CONNECTION_RESET/);
  await page.route(
    "**/api/v1/clusters/shop/topics/zz.unanswered/records",
    async (route) => {
      await route.fetch();
      await route.abort("connectionreset");
    },
    { times: 1 },
  );
  await button(page.getByRole("dialog"), "Produce").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("may still have been written");
  expect(await witness.ask("consume", { topic: "zz.unanswered" })).toHaveLength(1);
});

test("a deleted topic's change shows what was confirmed, and what it had become", async ({
  page,
  witness,
}) => {
  await witness.createTopics({ "zz.growing": 1 });
  await witness.fill("zz.growing", 30);
  await page.goto("/clusters/shop/topics/zz.growing");
  await act(page, "More actions", "Delete the topic");
  await expect(page.getByText("The topic is being written to")).toBeVisible();
  await witness.produce(
    "zz.growing",
    times(500, () => ({ value: "late" })),
  );
  await hold(page, "Delete 1 partition with 30 records");
  await expectApplied(page);
  await expect(page.getByRole("main")).toContainText(/with 30 records.*with 530 records/);
  await audit(page, "confirmed and applied");
});
