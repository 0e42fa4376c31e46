//! Every way to encrypt and to log in, against the listener that demands it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::*;
use crate::{assert_mentions, each};

const CERTIFIED: &str = "User:CN=weir,O=Rig";

#[test]
fn tls_trusts_a_store_in_any_format() {
    let weir = Weir::start(&[]);
    let password = secured("store_password");
    for truststore in [
        json!({"text": text_of("other_ca_pem") + &text_of("ca_pem")}),
        json!({"file": path_of("truststore_p12"), "password": password}),
        with(uploaded("truststore_jks"), "/password", password),
        uploaded("truststore_jks"),
    ] {
        assert_connects_as(&weir, &with(over_tls("ssl"), "/tls/truststore", truststore), "User:ANONYMOUS");
    }
}

fn mutual(keystore: &str, key: Option<&str>, password: Option<&str>, key_password: Option<&str>) -> Value {
    let connection = with(over_tls("mtls"), "/tls/keystore", with(uploaded(keystore), "/password", password));
    with(with(connection, "/tls/key", key.map(uploaded)), "/tls/key_password", key_password)
}

#[test]
fn mutual_tls_takes_a_key_in_any_format() {
    let weir = Weir::start(&[]);
    let store = Some(secured("store_password"));
    let key = Some(secured("key_password"));
    for connection in [
        mutual("client_cert_pem", Some("client_key_pkcs8"), None, None),
        mutual("client_cert_pem", Some("client_key_pkcs1"), None, None),
        mutual("client_key_and_cert_pem", None, None, None),
        mutual("client_p12", None, store, None),
        mutual("client_p12_openssl", None, store, store),
        mutual("client_jks", None, store, None),
        mutual("client_jks_key_password", None, store, key),
        mutual("client_cert_pem", Some("client_key_pkcs8_encrypted"), None, key),
        mutual("client_cert_pem", Some("client_key_pkcs8_encrypted_3des"), None, key),
    ] {
        assert_connects_as(&weir, &connection, CERTIFIED);
    }
}

#[test]
fn a_key_that_cannot_be_used_is_refused_with_its_cause() {
    let weir = Weir::start(&[]);
    let store = Some(secured("store_password"));
    let wrong = Some("wrong");
    for (connection, cause) in [
        (mutual("client_p12", None, wrong, None), "PKCS12 store is wrong"),
        (mutual("client_p12", None, None, None), "needs its password"),
        (mutual("client_jks", None, wrong, None), "JKS store is wrong"),
        (mutual("client_jks_key_password", None, store, None), "password of its key"),
        (mutual("truststore_p12", None, store, None), "may be a truststore"),
        (mutual("client_cert_pem", None, None, None), "tls.key: it is needed"),
        (mutual("client_cert_pem", Some("stranger_key_pkcs8"), None, None), "does not belong"),
        (mutual("client_cert_pem", Some("client_key_pkcs8_encrypted"), None, wrong), "can't be decrypted"),
        (
            mutual("client_cert_pem", Some("client_key_pkcs8_encrypted_3des"), None, wrong),
            "can't be decrypted",
        ),
    ] {
        assert_mentions(try_to_test(&weir, &connection).problem(400, "invalid_request"), &[cause]);
    }
}

#[test]
fn every_mechanism_logs_in_with_and_without_tls() {
    let weir = Weir::start(&[]);
    for mechanism in ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] {
        for listener in ["sasl_plaintext", "sasl_ssl"] {
            assert_connects_as(&weir, &login_of("weir", listener, mechanism), "User:weir");
        }
        if mechanism != "PLAIN" {
            let awkward = format!("User:{}", secured("users/awkward/name"));
            assert_connects_as(&weir, &login_of("awkward", "sasl_ssl", mechanism), &awkward);
        }
    }
}

#[test]
fn records_are_read_and_offsets_reset_over_a_secured_connection() {
    let name = "secured-work";
    SECURED.create_topic(name, 1, json!({}));
    SECURED.produce(name, Value::from_iter((0..40).map(|_| json!({"value": "x".repeat(20_000)}))));
    SECURED.commit(name, &[(name, 0, 7)]);
    let weir = Weir::start(&BRISK);
    register(&weir, "default", &login_of("weir", "sasl_ssl", "SCRAM-SHA-512"));
    let weir = weir.sampled();
    assert_eq!(each(&weir.items("/topics/secured-work/records"), "offset"), Value::from_iter(0..40));
    weir.apply(&weir.preview("/groups/secured-work/offset-resets", json!({"to": {"type": "latest"}})));
    assert_eq!(SECURED.committed(name), [40]);
}

/// Requests to Kafka: those answered, and the lines of any others.
fn broker_requests(weir: &Weir) -> (u64, Vec<String>) {
    let metrics = weir.admin.get("/metrics").text();
    let lines = metrics.lines().filter(|line| line.starts_with("weir_broker_requests_total"));
    let (answered, others): (Vec<_>, Vec<_>) = lines.map(String::from).partition(|l| l.contains("answered"));
    (answered.iter().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum(), others)
}

fn oauth_client(id: &str, lifetime: u32) -> Value {
    SECURED
        .cluster
        .ask("set_oauth_client", json!({"client_id": id, "secret": "a b+c%", "required_scope": "kafka"}));
    SECURED.cluster.ask("set_token_lifetime", json!({"client_id": id, "seconds": lifetime}));
    with(login("reauth", "OAUTHBEARER", id, "a b+c%"), "/sasl/scope", "kafka")
}

fn tokens_issued(id: &str) -> u64 {
    SECURED.cluster.ask("tokens_issued", json!({"client_id": id})).as_u64().unwrap()
}

#[test]
fn tokens_and_sessions_are_renewed_without_a_failed_request() {
    let weir = Weir::start(&BRISK);
    let connection = oauth_client("renewing", 4);
    let began = Instant::now();
    register(&weir, "default", &connection);
    register(&weir, "scram", &login_of("weir", "reauth", "SCRAM-SHA-256"));
    eventually(|| tokens_issued("renewing"), |issued| *issued >= 6);
    assert!(began.elapsed() > Duration::from_secs(9), "a token serves for half its lifetime");
    let (answered, failed) = broker_requests(&weir);
    assert!(answered > 50 && failed.is_empty(), "{answered} answered, and {failed:?}");
}

#[test]
fn a_token_endpoint_that_is_down_is_ridden_out_then_named_then_forgiven() {
    let weir = Weir::start(&BRISK);
    let id = "outage";
    let fail_with =
        |status: Value| SECURED.cluster.ask("set_token_failure", json!({"client_id": id, "status": status}));
    let connection = oauth_client(id, 12);
    SECURED.cluster.ask("set_token_hiccups", json!({"client_id": id, "count": 2}));
    let began = Instant::now();
    register(&weir, "default", &connection);
    eventually(|| tokens_issued(id), |issued| *issued > 0);
    fail_with(json!(503));
    // Renewal is due after six seconds, and a session lasts three.
    let still_good = || began.elapsed() < Duration::from_secs(9);
    let (_, failed) =
        eventually(|| broker_requests(&weir), |(_, failed)| !failed.is_empty() || !still_good());
    assert!(failed.is_empty() || !still_good(), "{failed:?}");

    wait_for_complaint(&weir, "default", &["token endpoint", "503", "temporarily_unavailable"]);
    fail_with(Value::Null);
    wait_until_reached(&weir, "default");
}

#[test]
fn changed_and_revoked_credentials_are_named_and_recover() {
    let weir = Weir::start(&BRISK);
    let name = "rotating";
    set_scram_user(name, "first");
    register(&weir, "default", &login("reauth", "SCRAM-SHA-512", name, "first"));
    wait_until_reached(&weir, "default");

    set_scram_user(name, "second");
    wait_for_complaint(&weir, "default", &["login", "invalid credentials"]);
    save(&weir, &login("reauth", "SCRAM-SHA-512", name, "second"));
    wait_until_reached(&weir, "default");

    SECURED.cluster.ask("delete_scram_user", json!({"name": name}));
    wait_for_complaint(&weir, "default", &["login", "invalid credentials"]);
    set_scram_user(name, "second");
    wait_until_reached(&weir, "default");
}
