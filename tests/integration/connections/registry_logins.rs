//! A schema registry that asks for a client certificate, and for a token from an OAuth issuer.

use serde_json::{Value, json};
use weir_tests::{Rig, Weir, eventually};

use super::{BRISK, register, save, send, with};
use crate::records::schemas::{CUSTOMER_AVRO, weir_with};
use crate::{KAFKA, assert_mentions, said, text};

const SUBJECT: &str = "guarded";

fn start_registry() -> Rig {
    let registry = Rig::start(&["registry", "--mutual-tls", "--oauth"]);
    registry.ask("register", json!({"subject": SUBJECT, "schema": CUSTOMER_AVRO}));
    registry
}

fn settings_of(registry: &Rig) -> Value {
    let ready = &registry.ready;
    json!({
        "url": ready["tls_url"],
        "token_url": ready["token_url"], "username": ready["client_id"], "password": ready["client_secret"],
        "truststore": {"file": ready["ca_pem"]},
        "keystore": {"file": ready["client_cert_pem"]}, "key": {"file": ready["client_key_pkcs8"]},
    })
}

fn connection_with(registry: Value) -> Value {
    json!({"bootstrap": [KAFKA.bootstrap], "schema_registry": registry})
}

#[track_caller]
fn subjects_mention(weir: &Weir, expected: &str) -> String {
    eventually(|| weir.get("/subjects").text(), |page| page.contains(expected))
}

#[test]
fn a_registry_is_reached_with_mutual_tls_and_oauth_and_their_secrets_go_nowhere_new() {
    let registry = start_registry();
    let settings = settings_of(&registry);
    let weir = Weir::start_with(&BRISK, &[("WEIR_LOG", "weir=debug")]);
    register(&weir, "default", &connection_with(Value::Null));
    let without_certificate = with(with(settings.clone(), "/keystore", Value::Null), "/key", Value::Null);
    let mut seen = Vec::new();
    for (settings, expected) in [
        (without_certificate, "can't be reached"),
        (with(settings.clone(), "/password", "a-wrong-secret"), "invalid_client"),
        (settings.clone(), SUBJECT),
    ] {
        seen.push(save(&weir, &connection_with(settings)).to_string());
        seen.push(subjects_mention(&weir, expected));
    }

    let found = weir.json("/connection");
    assert_mentions(said(&found["notices"], "registry_token_url_unencrypted"), &["client's secret"]);
    let shown = &found["connection"]["schema_registry"];
    assert_eq!((&shown["token_url"], &shown["username"]), (&settings["token_url"], &settings["username"]));
    assert_mentions(&shown["keystore"]["stored"], &["CN=weir"]);
    save(&weir, &connection_with(with(shown.clone(), "/scope", "schemas")));
    subjects_mention(&weir, SUBJECT);

    let new_url = with(shown.clone(), "/url", format!("{}/other", text(&shown["url"])));
    for (changed, field) in [
        (with(shown.clone(), "/token_url", registry.ready["url"].clone()), "password"),
        (with(shown.clone(), "/token_url", Value::Null), "password"),
        (new_url.clone(), "password"),
        (with(new_url, "/password", "a-wrong-secret"), "keystore"),
    ] {
        let refusal =
            send(&weir, "PUT", "/connection", &connection_with(changed)).problem(400, "invalid_request");
        assert_mentions(refusal, &[format!("schema_registry.{field}: give it again").as_str()]);
    }

    let audit = weir.admin.get("/api/v1/audit-export").text();
    assert_mentions(&audit, &["OAuth client weir", "own certificate CN=weir"]);
    seen.extend([audit, found.to_string(), weir.log()]);
    for secret in [text(&settings["password"]), "a-wrong-secret", "PRIVATE KEY", "eyJhbGci"] {
        assert_eq!(seen.iter().find(|place| place.contains(secret)), None, "{secret}");
    }
}

#[test]
fn a_token_is_reused_until_the_registry_refuses_it() {
    let registry = start_registry();
    let weir = weir_with(json!({"schema_registry": settings_of(&registry)}));
    let subject = format!("/subjects/{SUBJECT}");
    for _ in 0..3 {
        weir.json(&subject);
    }
    assert_eq!(registry.ask("tokens_issued", json!({})), 1);

    registry.ask("revoke_tokens", json!({}));
    // No read fails, because the request that is refused is sent again with a new token.
    eventually(
        || (weir.json(&subject), registry.ask("tokens_issued", json!({}))),
        |(_, issued)| *issued == 2,
    );
}

#[test]
fn a_client_properties_gives_the_registrys_oauth_client_and_certificate() {
    let registry = start_registry();
    let lines = [
        ("schema.registry.url", "tls_url"),
        ("bearer.auth.issuer.endpoint.url", "token_url"),
        ("bearer.auth.client.id", "client_id"),
        ("bearer.auth.client.secret", "client_secret"),
        ("schema.registry.ssl.ca.location", "ca_pem"),
        ("schema.registry.ssl.certificate.location", "client_cert_pem"),
        ("schema.registry.ssl.key.location", "client_key_pkcs8"),
    ];
    let lines = lines.map(|(key, field)| format!("{key}={}\n", text(&registry.ready[field]))).concat();
    let properties =
        format!("bootstrap.servers={}\nbearer.auth.credentials.source=OAUTHBEARER\n{lines}", KAFKA.bootstrap);
    let weir = Weir::start(&BRISK);
    let registered = register(&weir, "default", &json!({"properties": properties}));
    assert_eq!(said(&registered["notices"], "properties_unused"), "");
    subjects_mention(&weir, SUBJECT);
}
