import { audit } from "../support/audit.ts";
import { button, combobox, link, textbox, title } from "../support/find.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";
import { expectSteps, visit } from "../support/steps.ts";

type Facts<Names extends string> = Record<Names, string>;

interface Guarded {
  kerberos: Facts<"bootstrap" | "krb5_conf" | "principal" | "keytab">;
  msk: Facts<"bootstrap" | "ca" | "region" | "access_key_id" | "secret_access_key" | "sts_url" | "role_arn">;
}

test("clusters behind Kerberos and AWS IAM are tested and added", async ({ page, startWeir }) => {
  const kafka = await Rig.start<Guarded>("kafka", "--kerberos", "--msk");
  const { kerberos, msk } = kafka.ready;
  const weir = await startWeir({}, { KRB5_CONFIG: kerberos.krb5_conf, AWS_ENDPOINT_URL: msk.sts_url });
  await weir.setUp(page.request);
  const begin = async (name: string, bootstrap: string) => {
    await page.goto(weir.url);
    await link(page, "Add a cluster").click();
    await textbox(page, "Name").fill(name);
    await textbox(page, "Brokers").fill(bootstrap);
  };
  const addAndReopen = async (name: string) => {
    await button(page, "Add the cluster").click();
    await expect(title(page)).toHaveText(name);
    await expect(page.getByRole("main")).toContainText("Healthy");
    await visit(page, "Overview", "Cluster settings");
  };

  const withTicket = ["Passed", "Passed", "Skipped", "Passed", "Passed", "Passed"];
  await begin("ticketed", kerberos.bootstrap);
  await combobox(page, "SASL mechanism").selectOption("GSSAPI");
  await textbox(page, "Principal").fill("nobody");
  await page.getByLabel("Keytab").setInputFiles(kerberos.keytab);
  await expectSteps(page, ["Passed", "Passed", "Skipped", "Failed", "Skipped", "Skipped"]);
  await audit(page, "Kerberos login");
  await textbox(page, "Principal").fill(kerberos.principal);
  await addAndReopen("ticketed");
  await expect(page.getByText("Stored: a keytab")).toBeVisible();
  await expectSteps(page, withTicket);

  // The stored keytab stands in for the path in a vendor's file.
  await combobox(page, "Enter the settings").selectOption("properties");
  await textbox(page, "client.properties").fill(
    `bootstrap.servers=${kerberos.bootstrap}\nsecurity.protocol=SASL_PLAINTEXT\n` +
      "sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true " +
      `keyTab="/nowhere/weir.keytab" principal="${kerberos.principal}";`,
  );
  await expectSteps(page, withTicket);

  await begin("amazon", msk.bootstrap);
  await combobox(page, "TLS").selectOption("full");
  await page.getByLabel("Truststore or CA").setInputFiles(msk.ca);
  await combobox(page, "SASL mechanism").selectOption("OAUTHBEARER with AWS IAM");
  await textbox(page, "AWS region").fill(msk.region);
  await textbox(page, "Role to assume").fill(msk.role_arn);
  await textbox(page, "Access key id").fill(msk.access_key_id);
  await page.getByLabel("Secret access key").fill(msk.secret_access_key);
  await expectSteps(page, Array(6).fill("Passed"));
  await audit(page, "AWS login");
  await addAndReopen("amazon");
  await expect(textbox(page, "Role to assume")).toHaveValue(msk.role_arn);
  await expectSteps(page, Array(6).fill("Passed"));
  await page.goto("about:blank");
  await kafka.stop();
});

test("a directory's user administers through a team of weir.yaml, and adds an email channel", async ({
  page,
  startWeir,
}) => {
  const [directory, mail] = await Promise.all([
    Rig.start<Facts<"url" | "ca" | "bind_dn" | "bind_password" | "user_base">>("ldap"),
    Rig.start<Facts<"starttls_port" | "ca" | "username" | "password">>("smtp"),
  ]);
  const grace = await directory.ask<string>("add_user", { uid: "grace", password: "hers alone" });
  const group = await directory.ask<string>("set_group", { cn: "platform", members: [grace] });
  const { url, ca, bind_dn, bind_password, user_base } = directory.ready;
  const grants = [{ role: "administrator", clusters: ["*"], topics: ["*"], groups: ["*"] }];
  const weir = await startWeir(
    {
      ldap: { url, truststore: { file: ca }, bind_dn, bind_password, user_base },
      teams: [{ name: "platform", provider_groups: [group], grants }],
    },
    { SSL_CERT_FILE: mail.ready.ca },
  );
  await page.goto(`${weir.url}teams`);
  await textbox(page, "User name").fill("grace");
  await page.getByLabel("Password").fill("hers alone");
  await audit(page, "directory sign-in");
  await button(page, "Sign in").click();
  const platform = page.getByRole("row", { name: /platform/ });
  await expect(platform).toContainText("weir.yaml");
  await expect(platform.getByRole("button")).toHaveCount(0);

  await button(page, "Add a team").click();
  await textbox(page, "Name").fill("readers");
  await textbox(page, "Identity provider groups").fill(`${group}\nops, audit`);
  await button(page, "Save").click();
  await expect(page.getByText("The team is saved.")).toBeVisible();
  const saved = await (await page.request.get(`${weir.url}api/v1/teams/readers`)).json();
  expect(saved.provider_groups).toEqual([group, "ops", "audit"]);
  await audit(page, "teams from weir.yaml");

  await page.goto(`${weir.url}alert-channels`);
  await button(page, "Add a channel").click();
  await textbox(page, "Name").fill("mail");
  await combobox(page, "Type").selectOption("Email");
  await textbox(page, "Address").fill(`smtp://localhost:${mail.ready.starttls_port}`);
  await textbox(page, "From").fill("weir@example.org");
  await textbox(page, "To").fill("ada@example.org, bo@example.org");
  await textbox(page, "SMTP user name").fill(mail.ready.username);
  await page.getByLabel("Secret").fill(mail.ready.password);
  await audit(page, "email channel");
  await button(page, "Save").click();
  await button(page, "Test mail").click();
  await expect(page.getByText("Delivered. The channel answered 250.")).toBeVisible();
  const [message] = await mail.ask<{ to: string[] }[]>("messages", {});
  expect(message?.to).toEqual(["ada@example.org", "bo@example.org"]);
  await audit(page, "channels with email");
  await page.goto("about:blank");
  await Promise.all([directory.stop(), mail.stop()]);
});
