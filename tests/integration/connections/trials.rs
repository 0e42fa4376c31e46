//! The connection test says which step failed, and what the account's ACLs leave out.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::*;
use crate::reaching::closed_port;
use crate::{KAFKA, assert_mentions, each, said};

#[track_caller]
fn assert_fails_at(weir: &Weir, connection: &Value, step: &str, words: &str) {
    let test = tested(weir, connection);
    let steps = array(&test["steps"]);
    let failed = steps.iter().position(|step| step["outcome"] == "failed");
    let failed = failed.unwrap_or_else(|| panic!("{connection} passed"));
    assert_eq!((&test["passed"], &steps[failed]["name"]), (&json!(false), &json!(step)), "{steps:?}");
    assert_mentions(&steps[failed]["detail"], &[words]);
    assert!(steps[failed + 1..].iter().all(|later| later["outcome"] == "skipped"), "{steps:?}");
}

fn at(address: &str) -> Value {
    json!({"bootstrap": [address]})
}

#[test]
fn a_wrong_address_fails_at_its_step() {
    let weir = Weir::start(&[]);
    // No resolver is asked about a name with an empty label.
    assert_fails_at(&weir, &at("kafka..invalid:9092"), "name", "kafka..invalid");
    assert_fails_at(&weir, &at(&closed_port()), "connection", "refused");
    assert_fails_at(&weir, &at(weir.admin.url.trim_start_matches("http://")), "connection", "not a Kafka");
    let misadvertised = KAFKA.cluster.ready["odd"]["misadvertised"].as_str().unwrap();
    assert_fails_at(&weir, &at(misadvertised), "advertised_addresses", "advertised.listeners");
}

#[test]
fn each_mistake_in_tls_is_told_apart() {
    let weir = Weir::start(&[]);
    let by_number =
        with(over_tls("ssl"), "/bootstrap", json!([listener("ssl").replace("localhost", "127.0.0.1")]));
    let distrusting = with(over_tls("ssl"), "/tls/truststore", uploaded("other_ca_pem"));
    let stranger = with(over_tls("mtls"), "/tls/keystore", uploaded("stranger_cert_pem"));
    for (connection, words) in [
        (distrusting.clone(), "not signed by an authority"),
        (with(over_tls("ssl"), "/tls", json!({})), "not signed by an authority"),
        (by_number.clone(), "for another host"),
        (over_tls("mtls"), "client certificate"),
        (with(stranger, "/tls/key", uploaded("stranger_key_pkcs8")), "client certificate"),
        (with(over_tls("ssl"), "/bootstrap", json!([SECURED.bootstrap])), "without TLS"),
        (at(listener("ssl")), "is a TLS port"),
    ] {
        assert_fails_at(&weir, &connection, "tls", words);
    }

    assert_connects_as(&weir, &with(by_number, "/tls/verification", "issuer"), "User:ANONYMOUS");
    assert_fails_at(&weir, &with(distrusting.clone(), "/tls/verification", "issuer"), "tls", "not signed");
    let careless = tested(&weir, &with(distrusting, "/tls/verification", "none"));
    assert_eq!(careless["passed"], true);
    assert_mentions(said(&careless["notices"], "tls_unverified"), &["not checked"]);
}

#[test]
fn each_mistake_in_a_login_is_told_apart() {
    let weir = Weir::start(&[]);
    let only_plain = KAFKA.cluster.ready["odd"]["sasl"].as_str().unwrap();
    let scram = login_of("weir", "sasl_plaintext", "SCRAM-SHA-256");
    let oauth = login_of("weir", "sasl_ssl", "OAUTHBEARER");
    for (connection, words) in [
        (login("sasl_ssl", "PLAIN", "weir", "wrong"), "Invalid username or password"),
        (login("sasl_ssl", "SCRAM-SHA-512", "weir", "wrong"), "invalid credentials"),
        (login("sasl_ssl", "OAUTHBEARER", "weir", "wrong"), "401 invalid_client"),
        (with(oauth, "/sasl/token_url", format!("http://{}/token", closed_port())), "can't be reached"),
        (over_tls("sasl_ssl"), "SASL login"),
        (with(scram.clone(), "/bootstrap", json!([only_plain])), "only PLAIN"),
        (with(scram, "/bootstrap", json!([SECURED.bootstrap])), "does not accept a SASL login"),
    ] {
        assert_fails_at(&weir, &connection, "login", words);
    }
}

#[test]
fn a_secret_that_would_travel_in_the_clear_is_pointed_out() {
    let weir = Weir::start(&[]);
    let notices = |name, connection| each(array(&register(&weir, name, &connection)["notices"]), "code");
    assert_eq!(notices("a", login_of("weir", "sasl_plaintext", "PLAIN")), json!(["login_unencrypted"]));
    assert_eq!(notices("b", login_of("weir", "sasl_plaintext", "SCRAM-SHA-256")), json!([]));
    assert_eq!(notices("c", login_of("weir", "sasl_ssl", "OAUTHBEARER")), json!(["token_url_unencrypted"]));
}

#[test]
fn the_features_that_an_account_lacks_are_named() {
    let weir = Weir::start(&[]);
    let name = "trial-rights";
    SECURED.filled_topic(name, 1, 1);
    SECURED.create_topic("trial-seen", 1, json!({}));
    SECURED.commit(name, &[(name, 0, 1)]);
    let full = tested(&weir, &login_of("weir", "sasl_ssl", "PLAIN"));
    assert_eq!(features(&full, "all").len(), array(&full["features"]).len(), "{}", full["features"]);
    assert_eq!(each(array(&full["steps"]), "outcome"), Value::from_iter(["passed"; 5]));

    let limited = tested(&weir, &login_of("limited", "sasl_ssl", "PLAIN"));
    assert_eq!((&limited["passed"], features(&limited, "all").len()), (&json!(true), 0));
    assert_mentions(features(&limited, "none").join(";"), &["See ACLs", "See every transaction"]);

    set_scram_user(name, "pw");
    let entries = ["read topic trial-rights", "describe topic trial-seen", "describe group trial-rights"];
    allow(name, &entries.map(String::from));
    let partly = || tested(&weir, &login("sasl_ssl", "SCRAM-SHA-256", name, "pw"));
    let test = partly();
    assert_eq!(features(&test, "all"), ["See topics", "See groups and lag"]);
    assert_eq!(features(&test, "some"), ["Browse records"]);
    assert_mentions(features(&test, "none").join(";"), &["Reset offsets", "Truncate"]);

    // With it, Kafka lists every group, even those that the account may not describe.
    allow(name, &["describe cluster kafka-cluster".into()]);
    SECURED.commit("trial-hidden", &[(name, 0, 1)]);
    let test = partly();
    assert_mentions(features(&test, "all").join(";"), &["See ACLs"]);
    assert_mentions(features(&test, "some").join(";"), &["See groups and lag"]);
    assert_mentions(features(&test, "none").join(";"), &["Change ACLs", "See brokers' settings"]);
}
