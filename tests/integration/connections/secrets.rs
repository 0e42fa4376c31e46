//! A stored secret is kept, is shown to nobody, and goes nowhere new.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::Weir;

use super::*;
use crate::reaching::closed_port;
use crate::{assert_mentions, said};

fn with_own_key(connection: Value) -> Value {
    with(
        with(connection, "/tls/keystore", uploaded("client_cert_pem")),
        "/tls/key",
        uploaded("client_key_pkcs8"),
    )
}

#[test]
fn saving_the_answer_keeps_secrets_unless_they_would_go_somewhere_new() {
    let weir = Weir::start(&BRISK);
    let oauth = login_of("weir", "sasl_ssl", "OAUTHBEARER");
    register(&weir, "default", &over_tls("ssl"));
    for (connection, principal) in
        [(with_own_key(over_tls("mtls")), "User:CN=weir,O=Rig"), (oauth, "User:weir")]
    {
        save(&weir, &connection);
        let shown = weir.json("/connection")["connection"].take();
        assert_eq!(save(&weir, &shown)["connection"], shown);
        assert_connects_as(&weir, &shown, principal);

        let mut changes = vec![
            ("/bootstrap", json!([closed_port()])),
            ("/bootstrap", json!([shown["bootstrap"][0], closed_port()])),
            ("/tls/truststore", uploaded("other_ca_pem")),
            ("/tls/truststore", Value::Null),
            ("/tls/verification", json!("none")),
        ];
        if shown["sasl"].is_object() {
            changes.extend([
                ("/tls", Value::Null),
                ("/sasl/token_url", json!(format!("http://{}/token", closed_port()))),
                ("/sasl", json!({"mechanism": "PLAIN", "username": "weir"})),
            ]);
        }
        for (path, value) in changes {
            let changed = with(shown.clone(), path, value);
            for answer in [send(&weir, "PUT", "/connection", &changed), try_to_test(&weir, &changed)] {
                assert_mentions(answer.problem(400, "invalid_request"), &["give it again"]);
            }
        }
        assert_connects_as(&weir, &Value::Null, principal);
    }
    save(&weir, &with(weir.json("/connection")["connection"].take(), "/sasl/scope", "kafka"));
    assert_connects_as(&weir, &Value::Null, "User:weir");
}

#[test]
fn no_response_log_audit_entry_or_file_holds_a_secret() {
    let data = TempDir::new().unwrap();
    let arguments = [&BRISK[..], &["--data-dir", data.path().to_str().unwrap()]].concat();
    let weir = Weir::start_with(&arguments, &[("WEIR_LOG", "weir=debug")]);
    let password = secured("users/weir/password");
    let wrong = "a-wrong-password";
    let store = with(uploaded("client_p12"), "/password", secured("store_password"));
    let mut seen = vec![register(&weir, "default", &over_tls("ssl")).to_string()];
    for connection in [
        with(over_tls("mtls"), "/tls/keystore", store),
        login("sasl_ssl", "PLAIN", "weir", wrong),
        login("sasl_ssl", "OAUTHBEARER", "weir", wrong),
        login("sasl_ssl", "OAUTHBEARER", "weir", password),
        with_own_key(login("sasl_ssl", "PLAIN", "weir", password)),
    ] {
        seen.extend([save(&weir, &connection), tested(&weir, &connection)].map(|answer| answer.to_string()));
        seen.extend(["", "/connection", "/sampling-passes"].map(|path| weir.get(path).text()));
    }
    for mistaken in [
        json!({"sasl": {"password": [wrong]}}),
        json!({"properties": format!("security.protocol=SSL \\\nssl.key.password={wrong}")}),
        json!({"properties": format!("bootstrap.servers=localhost:1 \\\nssl.key.password={wrong}")}),
        json!({"properties": format!("sasl.password: {wrong}\nsasl.username=a")}),
        with(over_tls("mtls"), "/tls/keystore", json!({"file": text_of("client_key_pkcs8")})),
    ] {
        seen.push(try_to_test(&weir, &mistaken).problem(400, "invalid_request"));
    }
    seen.extend(
        ["/api/v1/audit", "/api/v1/audit-export", "/metrics"].map(|path| weir.admin.get(path).text()),
    );
    assert_mentions(seen.concat(), &["(changed)"]);
    seen.push(weir.log());

    let key_line = text_of("client_key_pkcs8").lines().nth(10).unwrap().to_owned();
    let key_bytes = BASE64_STANDARD.decode(&key_line).unwrap();
    let key_numbers = json!(key_bytes).to_string().replace(['[', ']'], "");
    let texts = [password, wrong, secured("store_password"), &key_line, &key_numbers, "eyJhbGci"];
    let files =
        std::fs::read_dir(data.path()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    for place in seen.into_iter().map(String::into_bytes).chain(files) {
        for secret in texts.map(str::as_bytes).into_iter().chain([&key_bytes[..]]) {
            let holds_it = place.windows(secret.len()).any(|window| window == secret);
            assert!(!holds_it, "{} is in {:.3000}", secret.escape_ascii(), String::from_utf8_lossy(&place));
        }
    }
}

#[test]
fn an_instance_with_another_key_says_so() {
    let data = TempDir::new().unwrap();
    let arguments = [&BRISK[..], &["--data-dir", data.path().to_str().unwrap()]].concat();
    let connection = login_of("weir", "sasl_ssl", "SCRAM-SHA-256");
    register(&Weir::start(&arguments), "default", &connection);
    let key = std::fs::read_to_string(data.path().join("secret.key")).unwrap();
    wait_until_reached(&Weir::start_with(&arguments, &[("WEIR_SECRET_KEY", &key)]), "default");

    let weir = Weir::start_with(&arguments, &[("WEIR_SECRET_KEY", &"another-".repeat(4))]);
    wait_for_complaint(&weir, "default", &["another key", "WEIR_SECRET_KEY"]);
    let found = weir.json("/connection");
    assert_mentions(said(&found["notices"], "secrets_unreadable"), &["another key"]);
    try_to_test(&weir, &Value::Null).problem(409, "secrets_unreadable");
    let unchanged = send(&weir, "PUT", "/connection", &found["connection"]);
    assert_mentions(unchanged.problem(400, "invalid_request"), &["sasl.password"]);
    save(&weir, &connection);
    wait_until_reached(&weir, "default");
}
