import { button, group, lagOf, link, rows, sideBar, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";
import { visit } from "../support/steps.ts";

test("the app works behind nginx, and no request leaves its base path", async ({
  page,
  context,
  startWeir,
  watchdog,
}) => {
  const weir = await startWeir({ base_path: "/tools/weir" });
  const nginx = await Rig.start<{ url: string }>(
    "nginx",
    "--prefix",
    "/tools/weir",
    "--upstream",
    new URL(weir.url).host,
  );
  // From here on, the watchdog fails the test on any request outside the prefix.
  watchdog.home = nginx.ready.url;
  weir.url = nginx.ready.url;
  await weir.setUp(page.request);
  expect(await context.cookies()).toMatchObject([{ path: "/tools/weir/" }]);

  await page.goto(weir.url);
  await expect(page.getByRole("main")).toContainText("Healthy");
  await link(sideBar(page), "Consumer groups").click();
  await link(page, "a/b").click();
  await expect(page).toHaveURL(`${weir.url}clusters/shop/groups/a%2Fb`);
  await page.reload();
  await expect(lagOf(page, "a/b")).toHaveText("72");

  await link(page, "Browse jobs-0 from the group's position").click();
  await link(page, "Open offset 28 of partition 0").click();
  await expect(group(page, "Key")).toHaveText("key-28");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    link(page, "Download the key").click(),
  ]);
  expect(download.url()).toContain(weir.url);
  expect(await download.failure()).toBeNull();
  await button(page, "Close").click();

  const [reference] = await Promise.all([context.waitForEvent("page"), link(page, "API reference").click()]);
  await expect(button(reference, /^GET \/api/).first()).toBeVisible();

  // Live signals get through unbuffered.
  await visit(page, "Overview", "Sampling");
  await expect(rows(page, "Samples").first()).toBeVisible();
  const newest = await rows(page, "Samples").first().textContent();
  await expect(rows(page, "Samples").first()).not.toHaveText(newest ?? "");

  watchdog.expectFailedRequest(/status of 401/);
  await button(page, "Sign out admin").click();
  await expect(title(page)).toHaveText("Sign in to Weir");
  const paths = await nginx.ask<string[]>("requests", {});
  expect(paths).toContain("/tools/weir/api/v1/signals");
  expect(paths.filter((path) => !path.startsWith("/tools/weir/"))).toEqual([]);
  for (const open of context.pages()) await open.goto("about:blank");
  await nginx.stop();
});
