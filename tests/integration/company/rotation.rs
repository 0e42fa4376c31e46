//! Certificates, keys and secret files are read again when they change.

use std::process::Command;

use serde_json::{Value, json};
use weir_tests::{Connect, Receiver, SchemaRegistry, Weir, eventually, output_of};

use super::{Folder, health_of, register, tested, wait_until_reached};
use crate::{KAFKA, SECURED, assert_mentions, said, text};

fn secured(path: &str) -> &'static str {
    text(SECURED.cluster.ready["secured"].pointer(path).unwrap())
}

fn file(name: &str) -> &'static str {
    secured(&format!("/files/{name}"))
}

#[test]
fn a_password_is_followed_in_its_own_file_and_in_properties() {
    let folder = Folder::new();
    let listener = secured("/listeners/reauth");
    let set_password =
        |password| SECURED.cluster.ask("set_scram_user", json!({"name": "vault", "password": password}));
    let write_files = |password: &str| {
        folder.put("password", format!("{password}\n"));
        let login = format!("sasl.mechanism=SCRAM-SHA-512\nsasl.username=vault\nsasl.password={password}");
        let tls = format!("security.protocol=SASL_SSL\nssl.ca.location={}", file("ca_pem"));
        folder.put("client.properties", format!("bootstrap.servers={listener}\n{tls}\n{login}\n"));
    };
    set_password("first");
    write_files("first");
    let by_reference = json!({
        "name": "reference", "bootstrap": listener, "tls": {"truststore": {"file": file("ca_pem")}},
        "sasl": {"mechanism": "SCRAM-SHA-512", "username": "vault", "password": "${file:password}"},
    });
    let by_properties = json!({"name": "properties", "command_config": "client.properties"});
    let weir = folder.start(json!({"clusters": [by_reference, by_properties]}), &[]);
    register(&weir, "saved", json!({"properties_file": folder.path("client.properties")}));
    let clusters = ["reference", "properties", "saved"];
    clusters.into_iter().for_each(|cluster| wait_until_reached(&weir, cluster));

    set_password("second");
    for cluster in clusters {
        eventually(|| health_of(&weir, cluster), |health| health.contains("invalid credentials"));
    }
    write_files("second");
    clusters.into_iter().for_each(|cluster| wait_until_reached(&weir, cluster));
    assert!(!weir.log().contains("second"), "{}", weir.log());

    // The login of another cluster must not go to this one, nor this one's to another server.
    let in_use = std::fs::read_to_string(folder.path("client.properties")).unwrap();
    for changed in [
        in_use.replace(listener, "localhost:1"),
        in_use
            .replace("SCRAM-SHA-512", "OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=http://localhost:1"),
        format!("{in_use}enable.ssl.certificate.verification=false\n"),
    ] {
        folder.put("client.properties", changed);
        for cluster in ["properties", "saved"] {
            let notices =
                weir.admin.get(&format!("/api/v1/clusters/{cluster}/connection")).json()["notices"].take();
            assert_mentions(
                said(&notices, "files_unusable"),
                &["another address, protocol or kind of login"],
            );
            wait_until_reached(&weir, cluster);
        }
    }
}

#[test]
fn an_authority_and_a_key_are_followed_even_after_the_connection_is_saved_again() {
    let folder = Folder::new();
    let tls = json!({
        "truststore": {"file": folder.copy("ca", file("other_ca_pem"))},
        "keystore": {"file": folder.copy("certificate", file("stranger_cert_pem"))},
        "key": {"file": folder.copy("key", file("stranger_key_pkcs8"))},
    });
    let listener = secured("/listeners/mtls");
    let weir =
        folder.start(json!({"clusters": [{"name": "configured", "bootstrap": listener, "tls": tls}]}), &[]);
    register(&weir, "default", json!({"bootstrap": [listener], "tls": tls}));
    let mut found = weir.json("/connection");
    let mut shown = found["connection"].take();
    assert_eq!(weir.put("/connection", shown.clone()).json()["version"], found["version"]);
    shown["schema_registry"] = json!({"url": "http://127.0.0.1:1"});
    assert_eq!(weir.put("/connection", shown).status, 200);
    let complaint_is = |words: &str| {
        for cluster in ["configured", "default"] {
            eventually(|| health_of(&weir, cluster), |health| health.contains(words));
        }
    };
    complaint_is("not signed by an authority that Weir trusts");

    folder.copy("ca", file("ca_pem"));
    complaint_is("client certificate");
    folder.copy("certificate", file("client_cert_pem"));
    eventually(|| weir.log(), |log| log.contains("the key does not belong to the certificate"));
    folder.copy("key", file("client_key_pkcs8"));
    ["configured", "default"].into_iter().for_each(|cluster| wait_until_reached(&weir, cluster));
    assert_eq!(tested(&weir, Value::Null)["principal"], "User:CN=weir,O=Rig");
}

#[test]
fn the_registry_connect_and_a_channel_follow_their_secrets() {
    let folder = Folder::new();
    folder.put("password", "first");
    let [old_hook, new_hook] = [(); 2].map(|()| Receiver::start());
    folder.put("hook", &old_hook.url);
    let registry = SchemaRegistry::start(&[]);
    let worker = Connect::shared(&KAFKA).front();
    registry.require(Some("weir"), Some("second"));
    worker.require(Some("weir"), Some("second"));
    let login = |url: &str| json!({"url": url, "username": "weir", "password": "${file:password}"});
    let mut connect = login(&worker.url);
    connect["name"] = "main".into();
    let cluster = json!({
        "name": "default", "bootstrap": KAFKA.bootstrap, "schema_registry": login(&registry.url), "connect": [connect],
    });
    let channels = json!([{"name": "chat", "type": "slack", "url": "${file:hook}"}]);
    let weir = folder.start(json!({"clusters": [cluster], "alerts": {"channels": channels}}), &[]).sampled();
    let statuses = || ["/schema-registry", "/connect/main/plugins"].map(|path| weir.get(path).status);
    assert!(!statuses().contains(&200));

    folder.put("password", "second");
    folder.put("hook", &new_hook.url);
    eventually(statuses, |statuses| *statuses == [200; 2]);
    eventually(
        || (weir.administer("POST", "/api/v1/alert-channels/chat/tests", json!({})), new_hook.calls().len()),
        |(_, calls)| *calls > 0,
    );
}

#[test]
fn weir_serves_its_new_certificate() {
    let folder = Folder::new();
    let make = |name: &str| {
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext subjectAltName=IP:127.0.0.1";
        let (certificate, key) = (folder.path(&format!("{name}.pem")), folder.path(&format!("{name}.key")));
        let files = ["-subj", &format!("/CN={name}"), "-out", &certificate, "-keyout", &key];
        output_of(Command::new("openssl").args(request.split(' ')).args(files));
        (folder.copy("tls.crt", &certificate), folder.copy("tls.key", &key))
    };
    let (certificate, key) = make("first");
    let weir = Weir::start(&["--tls-certificate", &certificate, "--tls-key", &key]);
    let is_trusted_as = |name: &str| {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--fail", "--noproxy", "*", "--cacert", &folder.path(&format!("{name}.pem"))]);
        curl.arg(format!("{}/healthz", weir.anonymous.url)).output().unwrap().status.success()
    };
    assert!(is_trusted_as("first"));
    make("second");
    eventually(|| is_trusted_as("second"), |is_trusted| *is_trusted);
    assert!(!is_trusted_as("first"));
}

#[test]
fn files_beside_pasted_properties_are_followed_after_a_second_save_and_a_gap() {
    let folder = Folder::new();
    let authority = folder.copy("ca", file("other_ca_pem"));
    let properties = format!(
        "bootstrap.servers={}\nsecurity.protocol=SSL\nssl.ca.location={authority}",
        secured("/listeners/ssl")
    );
    let connection = |truststore: Value, tls: Value| json!({"properties": properties, "tls": tls, "schema_registry": {"url": "https://localhost:1", "truststore": truststore}});
    let weir = folder.start(json!({}), &[]);
    register(&weir, "default", connection(json!({"file": authority}), Value::Null));
    let kept = json!({"stored": "kept"});
    assert_eq!(weir.put("/connection", connection(kept.clone(), json!({"truststore": kept}))).status, 200);

    std::fs::remove_file(&authority).unwrap();
    eventually(|| weir.log(), |log| log.contains("can't be used"));
    folder.copy("ca", file("ca_pem"));
    wait_until_reached(&weir, "default");
    let shown = weir.json("/connection")["connection"].take();
    assert_eq!(shown["schema_registry"]["truststore"], shown["tls"]["truststore"]);
}

#[test]
fn paths_in_properties_start_from_their_folder_under_a_relative_config() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("conf")).unwrap();
    folder.copy("conf/ca.pem", file("ca_pem"));
    folder.put(
        "conf/client.properties",
        "bootstrap.servers=localhost:1\nsecurity.protocol=SSL\nssl.ca.location=ca.pem",
    );
    folder.put("conf/weir.yaml", "clusters: [{name: default, command_config: client.properties}]");
    let weir =
        Weir::start_under(&["/usr/bin/env", "-C", &folder.path("")], &["--config", "conf/weir.yaml"], &[]);
    assert!(weir.json("/connection")["connection"]["tls"]["truststore"]["stored"].is_string());
}
