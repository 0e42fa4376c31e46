//! Connect clusters from the API and from weir.yaml, their logins, and what becomes of their secrets.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use diesel::RunQueryDsl;
use diesel::sql_types::BigInt;
use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{Connect, Weir, eventually};

use super::{BRISK, register, send, with};
use crate::reaching::closed_port;
use crate::records::schemas::weir_with;
use crate::{KAFKA, array, assert_mentions, each, open_sqlite, said, text};

const PATH: &str = "/connect/pipelines";

fn start_in(data: &Path, variables: &[(&str, &str)]) -> Weir {
    Weir::start_with(&[&BRISK[..], &["--data-dir", data.to_str().unwrap()]].concat(), variables)
}

fn register_kafka(weir: &Weir) {
    register(weir, "default", &json!({"bootstrap": [KAFKA.bootstrap]}));
}

#[track_caller]
fn save(weir: &Weir, settings: &Value) -> Value {
    let answer = weir.put(PATH, settings.clone());
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json()
}

/// Saves until the answer has notices with just these codes. A busy worker can miss the short wait after a save.
#[track_caller]
fn save_expecting(weir: &Weir, settings: &Value, codes: &[&str]) -> Value {
    eventually(|| save(weir, settings), |saved| each(array(&saved["notices"]), "code") == json!(codes))
}

#[track_caller]
fn wait_until_polled(weir: &Weir, is_reachable: bool) -> Value {
    eventually(|| weir.json("/connect")["items"].take(), |all| all[0]["reachable"] == is_reachable)[0].take()
}

fn stored_count(data: &Path) -> i64 {
    let count = "(SELECT count(*) FROM definitions WHERE name LIKE 'connect_cluster/%')";
    let query = diesel::select(diesel::dsl::sql::<BigInt>(count));
    query.get_result(&mut open_sqlite(data.join("weir.db"))).unwrap()
}

#[test]
fn a_worker_is_reached_with_a_password_and_mutual_tls_and_nothing_holds_those_in_clear() {
    let connect = Connect::start(&KAFKA, &["--basic", "--mutual-tls"]);
    let ready = &connect.worker.ready;
    let data = TempDir::new().unwrap();
    let weir = start_in(data.path(), &[("WEIR_LOG", "weir=debug")]);
    register_kafka(&weir);
    let settings = json!({
        "url": ready["tls_url"], "username": ready["username"], "password": ready["password"],
        "truststore": {"file": ready["ca_pem"]},
        "keystore": {"file": ready["client_cert_pem"]}, "key": {"file": ready["client_key_pkcs8"]},
    });
    let wrong = "a-wrong-password";

    let other_authority = with(settings.clone(), "/truststore/file", ready["other_ca_pem"].clone());
    let distrusting = eventually(
        || save(&weir, &other_authority),
        |saved| said(&saved["notices"], "connect_unreachable").contains("authority that Weir trusts"),
    );
    let without_certificate = with(with(settings.clone(), "/keystore", Value::Null), "/key", Value::Null);
    save_expecting(&weir, &without_certificate, &["connect_unreachable"]);
    let refused =
        save_expecting(&weir, &with(settings.clone(), "/password", wrong), &["connect_login_refused"]);
    let complaint = eventually(|| weir.get("/connect").text(), |page| page.contains("401"));
    let accepted = save_expecting(&weir, &settings, &[]);
    let listed = wait_until_polled(&weir, true);

    let found = weir.json(PATH);
    assert_mentions(&found["connection"]["keystore"]["stored"], &["CN=weir"]);
    assert_eq!(save_expecting(&weir, &found["connection"], &[])["version"], found["version"]);

    let audit = weir.admin.get("/api/v1/audit-export").text();
    assert_mentions(&audit, &["Add the Connect cluster pipelines of default", "(changed)", "CN=weir"]);
    let answers = [distrusting, refused, accepted, listed, found].map(|answer| answer.to_string());
    let texts = answers.into_iter().chain([complaint, audit, weir.admin.get("/metrics").text(), weir.log()]);
    let files =
        std::fs::read_dir(data.path()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let key = std::fs::read_to_string(text(&ready["client_key_pkcs8"])).unwrap();
    let key_line = key.lines().nth(10).unwrap();
    let key_bytes = BASE64_STANDARD.decode(key_line).unwrap();
    let key_numbers = json!(key_bytes).to_string().replace(['[', ']'], "");
    let secrets = [text(&ready["password"]), wrong, key_line, key_numbers.as_str()].map(str::as_bytes);
    for place in texts.map(String::into_bytes).chain(files) {
        for secret in secrets.into_iter().chain([&key_bytes[..]]) {
            let holds_it = place.windows(secret.len()).any(|window| window == secret);
            assert!(!holds_it, "{} is in {:.3000}", secret.escape_ascii(), String::from_utf8_lossy(&place));
        }
    }
}

#[test]
fn a_bearer_token_is_sent_only_to_the_url_that_it_was_given_for() {
    let connect = Connect::shared(&KAFKA);
    let (guarded, other) = (connect.front(), connect.front());
    guarded.require(None, Some("the-token"));
    let weir = Weir::watching(&KAFKA.bootstrap);
    save_expecting(&weir, &json!({"url": guarded.url}), &["connect_login_refused"]);
    wait_until_polled(&weir, false);
    let settings = json!({"url": guarded.url, "password": "the-token"});
    let shown = save_expecting(&weir, &settings, &["connect_unencrypted"])["connection"].take();
    wait_until_polled(&weir, true);
    assert_eq!(guarded.requests()["credentials"], json!(["Bearer the-token"]));

    let moved = with(shown, "/url", other.url.as_str());
    let refusal = weir.put(PATH, moved.clone()).problem(400, "invalid_request");
    assert_mentions(refusal, &["password: give it again, since the address has changed"]);
    assert_eq!(other.requests()["paths"], json!({}));
    save_expecting(&weir, &with(moved, "/password", ""), &[]);
    assert_eq!(other.requests()["credentials"], json!([]));

    save_expecting(&weir, &json!({"url": format!("{}/connectors", other.url)}), &["not_a_connect_worker"]);
}

#[test]
fn one_from_weir_yaml_is_changed_only_there_and_a_cluster_has_fifty_at_most() {
    let url = format!("http://{}", closed_port());
    let configured = (1..50).map(|number| json!({"name": format!("fixed-{number}"), "url": url}));
    let weir = weir_with(json!({"connect": Value::from_iter(configured)}));
    let fixed = weir.json("/connect/fixed-1");
    assert_eq!((&fixed["from_configuration"], &fixed["connection"]["url"]), (&json!(true), &json!(url)));
    for method in ["PUT", "DELETE"] {
        send(&weir, method, "/connect/fixed-1", &json!({"url": url})).problem(409, "from_configuration");
    }

    weir.put("/connect/no%20slug", json!({"url": url})).problem(400, "invalid_request");
    let saved = save_expecting(&weir, &json!({"url": url}), &["connect_unreachable"]);
    assert_eq!(saved["from_configuration"], false);
    assert_eq!(weir.items("/connect").len(), 50);
    weir.put("/connect/further", json!({"url": url})).problem(409, "too_many_connect_clusters");

    assert_eq!(weir.admin.send("DELETE", &format!("/api/v1/clusters/default{PATH}"), "").status, 204);
    weir.get(PATH).problem(404, "connect_not_found");
    assert_eq!(weir.items("/connect").len(), 49);
}

#[test]
fn stored_secrets_need_their_key_and_are_deleted_with_their_kafka_cluster() {
    let data = TempDir::new().unwrap();
    let settings = json!({"url": format!("http://{}", closed_port()), "password": "the-token"});
    let first = start_in(data.path(), &[]);
    register_kafka(&first);
    save(&first, &settings);
    drop(first);

    let weir = start_in(data.path(), &[("WEIR_SECRET_KEY", &"another-".repeat(4))]);
    assert_mentions(said(&weir.json(PATH)["notices"], "secrets_unreadable"), &["another key"]);
    assert_mentions(&wait_until_polled(&weir, false)["error"], &["another key"]);
    save(&weir, &settings);
    assert_eq!(said(&weir.json(PATH)["notices"], "secrets_unreadable"), "");

    assert_eq!(stored_count(data.path()), 1);
    assert_eq!(weir.admin.send("DELETE", "/api/v1/clusters/default", "").status, 204);
    assert_eq!(stored_count(data.path()), 0);
}
