//! Kerberos, with a real MIT KDC and a real broker.

use std::process::Command;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use weir_tests::{Weir, eventually, output_of};

use super::{
    Folder, GUARDED, assert_fails_at, assert_passes, failed_requests, health_of, register, tested,
    wait_until_reached,
};
use crate::{array, assert_mentions, each, text};

fn realm(name: &str) -> &'static str {
    text(&GUARDED.cluster.ready["kerberos"][name])
}

fn in_realm() -> [(&'static str, &'static str); 1] {
    [("KRB5_CONFIG", realm("krb5_conf"))]
}

fn connection(principal: Option<&str>, kerberos: Value) -> Value {
    json!({
        "bootstrap": [realm("bootstrap")],
        "sasl": {"mechanism": "GSSAPI", "username": principal, "kerberos": kerberos},
    })
}

fn named(name: &str, mut connection: Value) -> Value {
    connection["name"] = name.into();
    connection
}

#[test]
fn a_keytab_logs_in_from_weir_yaml_from_properties_and_as_an_upload() {
    GUARDED.filled_topic("ticketed", 1, 3);
    let (principal, keytab) = (realm("principal"), realm("keytab"));
    let folder = Folder::new();
    folder.copy("weir.keytab", keytab);
    let common = format!(
        "bootstrap.servers={}\nsecurity.protocol=SASL_PLAINTEXT\nsasl.kerberos.service.name=kafka\n",
        realm("bootstrap")
    );
    let jaas = "sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required \\\n useKeyTab=true storeKey=true";
    folder.put("java.properties", format!("{common}{jaas} keyTab=\"{keytab}\" principal=\"{principal}\";\n"));
    folder.put(
        "kcat.properties",
        format!("{common}sasl.kerberos.keytab=weir.keytab\nsasl.kerberos.principal=alice\n"),
    );
    let from_file = |name| json!({"name": name, "command_config": format!("{name}.properties")});
    let by_fields = named("fields", connection(Some(principal), json!({"keytab": {"file": "weir.keytab"}})));
    let weir =
        folder.start(json!({"clusters": [by_fields, from_file("java"), from_file("kcat")]}), &in_realm());

    let uploaded = BASE64_STANDARD.encode(std::fs::read(keytab).unwrap());
    register(&weir, "default", connection(Some(principal), json!({"keytab": {"base64": uploaded}})));
    for cluster in ["fields", "java", "kcat", "default"] {
        wait_until_reached(&weir, cluster);
        let page = weir.admin.get(&format!("/api/v1/clusters/{cluster}/topics/ticketed/records")).json();
        assert_eq!(each(array(&page["items"]), "offset"), json!([0, 1, 2]), "{cluster}");
    }

    let mut shown = weir.json("/connection")["connection"].take();
    assert!(!shown.to_string().contains(&uploaded[..40]), "{shown}");
    assert_eq!(tested(&weir, shown.clone())["principal"], "User:alice");
    shown["bootstrap"] = json!(["localhost:1"]);
    assert_mentions(
        weir.put("/connection", shown).problem(400, "invalid_request"),
        &["keytab: give it again"],
    );
}

#[test]
fn tickets_from_a_keytab_and_in_a_cache_outlive_their_lifetime() {
    let folder = Folder::new();
    let (principal, cache) = (realm("brief_principal"), folder.path("tickets"));
    let weir = folder.start(json!({}), &in_realm());
    GUARDED.cluster.ask("kinit", json!({"principal": principal, "cache": cache}));
    register(&weir, "cache", connection(None, json!({"ticket_cache": cache})));
    register(
        &weir,
        "keytab",
        connection(Some(principal), json!({"keytab": {"file": realm("brief_keytab")}})),
    );
    let began = Instant::now();
    let lifetime =
        Duration::from_secs(GUARDED.cluster.ready["kerberos"]["brief_ticket_seconds"].as_u64().unwrap());
    let failed =
        eventually(|| failed_requests(&weir), |failed| !failed.is_empty() || began.elapsed() > 3 * lifetime);
    assert_eq!(failed, [""; 0]);
    ["cache", "keytab"].into_iter().for_each(|cluster| wait_until_reached(&weir, cluster));
    // MIT's own klist fails for a cache whose ticket has expired.
    output_of(Command::new("klist").args(["-s", "-c", &cache]).envs(in_realm()));
}

#[test]
fn a_new_key_in_the_keytab_is_taken_without_a_restart() {
    let folder = Folder::new();
    let principal =
        GUARDED.cluster.ask("new_principal", json!({"name": "rekeyed", "keytab": folder.path("in-use")}));
    let cluster = named("default", connection(principal.as_str(), json!({"keytab": {"file": "in-use"}})));
    let weir = folder.start(json!({"clusters": [cluster]}), &in_realm());
    wait_until_reached(&weir, "default");

    GUARDED.cluster.ask("rekey", json!({"principal": principal, "keytab": folder.path("next")}));
    eventually(|| health_of(&weir, "default"), |health| health.contains("could not get a Kerberos ticket"));
    folder.copy("in-use", &folder.path("next"));
    wait_until_reached(&weir, "default");
}

#[test]
fn the_test_names_the_step_that_fails() {
    let folder = Folder::new();
    let weir = folder.start(json!({}), &in_realm());
    let keytab = json!({"file": realm("keytab")});
    let test = tested(&weir, connection(Some(realm("principal")), json!({"keytab": keytab})));
    assert_passes(&test);
    let steps = ["name", "connection", "tls", "credentials", "login", "advertised_addresses"];
    assert_eq!(each(array(&test["steps"]), "name"), json!(steps));

    for (principal, kerberos, words) in [
        (Some(realm("brief_principal")), json!({"keytab": keytab}), "Keytab contains no suitable keys"),
        (
            Some("alice"),
            json!({"keytab": keytab, "service_name": "zookeeper"}),
            "no ticket for zookeeper/localhost",
        ),
        (None, json!({"ticket_cache": folder.path("none")}), "run kinit"),
    ] {
        assert_fails_at(&tested(&weir, connection(principal, kerberos)), "credentials", &[words]);
    }
    let mut elsewhere = connection(Some("alice"), json!({"keytab": keytab}));
    elsewhere["bootstrap"] = json!([GUARDED.bootstrap]);
    assert_fails_at(&tested(&weir, elsewhere), "login", &["does not accept a SASL login"]);

    let not_a_keytab = connection(Some("alice"), json!({"keytab": {"file": realm("krb5_conf")}}));
    let refusal =
        weir.admin.post("/api/v1/connection-tests", &json!({"name": "a", "connection": not_a_keytab}));
    assert_mentions(
        refusal.problem(400, "invalid_request"),
        &["sasl.kerberos.keytab: the file is not a keytab"],
    );
}

#[test]
fn the_brokers_name_counts_as_it_stands_as_it_does_for_java() {
    let folder = Folder::new();
    let settings = std::fs::read_to_string(realm("krb5_conf")).unwrap();
    // The first of a setting wins. With this one, the library makes localhost.example.org of the name.
    let renaming =
        folder.put("krb5.conf", format!("[libdefaults]\nqualify_shortname = example.org\n{settings}"));
    let weir = Weir::start_with(&[], &[("KRB5_CONFIG", &renaming)]);
    assert_passes(&tested(&weir, connection(Some("alice"), json!({"keytab": {"file": realm("keytab")}}))));
}

#[test]
fn without_the_libraries_weir_starts_and_says_what_to_install() {
    let needed = output_of(Command::new("ldd").arg(Weir::binary()));
    assert!(!needed.contains("krb5") && !needed.contains("gssapi"), "{needed}");

    // The loader finds this first, and can't load it.
    let folder = Folder::new();
    folder.put("libgssapi_krb5.so.2", "");
    let weir = Weir::start_with(&[], &[("LD_LIBRARY_PATH", &folder.path(""))]);
    let test = tested(&weir, connection(Some("alice"), json!({"keytab": {"file": realm("keytab")}})));
    assert_fails_at(&test, "credentials", &["MIT Kerberos is not installed", "libgssapi-krb5-2"]);
}
