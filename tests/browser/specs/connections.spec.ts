import { audit } from "../support/audit.ts";
import { button, combobox, link, rows, textbox, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { closedAddress } from "../support/ports.ts";
import { shared } from "../support/shared.ts";
import { expectSteps, hold, visit } from "../support/steps.ts";

test("a secured cluster is tested step by step, added, edited and removed", async ({
  page,
  startWeir,
  watchdog,
}) => {
  const { listeners, users, files } = shared().secured;
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(weir.url);
  await link(page, "Add a cluster").click();
  await textbox(page, "Name").fill("secured");
  await textbox(page, "Brokers").fill(listeners.sasl_ssl);
  await combobox(page, "TLS").selectOption("full");
  await expectSteps(page, ["Passed", "Passed", "Failed", "Skipped", "Skipped"]);
  await page.getByLabel("Truststore or CA").setInputFiles(files.ca_pem);
  await combobox(page, "SASL mechanism").selectOption("SCRAM-SHA-512");
  await textbox(page, "User name or client id").fill(users.limited.name);
  const password = page.getByLabel("Password or client secret");
  await password.fill("not it");
  await expectSteps(page, ["Passed", "Passed", "Passed", "Failed", "Skipped"]);
  await password.fill(users.limited.password);
  await expectSteps(page, ["Passed", "Passed", "Passed", "Passed", "Passed"]);
  await expect(page.getByRole("list", { name: "Limited features" })).toContainText(/Unavailable\s*See ACLs/);
  await audit(page, "new cluster");

  await textbox(page, "User name or client id").fill(users.weir.name);
  await password.fill(users.weir.password);
  await button(page, "Add the cluster").click();
  await expect(title(page)).toHaveText("secured");
  await expect(page.getByRole("main")).toContainText("Healthy");

  await visit(page, "Overview", "Cluster settings");
  await expect(password).toHaveValue("");
  await button(page, "Save the connection").click();
  await expect(page.getByText("The connection is saved.")).toBeVisible();
  await expectSteps(page, ["Passed", "Passed", "Passed", "Passed", "Passed"]);
  await audit(page, "cluster settings");

  // The stored CA is kept, and the pasted brokers count.
  await combobox(page, "Enter the settings").selectOption("properties");
  const login = `username="${users.weir.name}" password="${users.weir.password}"`;
  const pasted = (address: string) =>
    textbox(page, "client.properties").fill(
      `bootstrap.servers=${address}\nsecurity.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n` +
        `sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required ${login};`,
    );
  await pasted(listeners.sasl_ssl);
  await expectSteps(page, ["Passed", "Passed", "Passed", "Passed", "Passed"]);
  await pasted(await closedAddress());
  await expectSteps(page, ["Passed", "Failed", "Skipped", "Skipped", "Skipped"]);
  await page.reload();

  watchdog.expectFailedRequest(/status of 40[04]/);
  await textbox(page, "Brokers").fill(listeners.mtls);
  await button(page, "Save the connection").click();
  await expect(page.getByRole("alert")).toContainText("give it again, since the address has changed");

  await button(page, "Remove the cluster").click();
  await hold(page, "Remove the cluster secured");
  await expect(rows(page, "Clusters")).toHaveText([/^shop/]);
});

test("a pasted client.properties takes the stores that it names from uploads", async ({
  page,
  startWeir,
}) => {
  const { listeners, files, store_password } = shared().secured;
  const weir = await startWeir();
  await weir.setUp(page.request);
  await page.goto(`${weir.url}new-cluster`);
  await textbox(page, "Name").fill("pasted");
  await combobox(page, "Enter the settings").selectOption("properties");
  const properties = [
    `bootstrap.servers=${listeners.mtls}`,
    "security.protocol=SSL",
    "ssl.truststore.location=C:/Users/ada/truststore.jks",
    "ssl.keystore.location=C:/Users/ada/client.p12",
    `ssl.keystore.password=${store_password}`,
  ];
  await textbox(page, "client.properties").fill(properties.join("\n"));
  await page.getByLabel("Truststore or CA").setInputFiles(files.truststore_jks);
  await page.getByLabel("Keystore or certificate").setInputFiles(files.client_p12);
  await expectSteps(page, ["Passed", "Passed", "Passed", "Skipped", "Passed"]);
  await button(page, "Add the cluster").click();
  await expect(page.getByRole("main")).toContainText("Healthy");
});
