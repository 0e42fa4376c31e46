//! client.properties and weir.yaml, as people have them.

use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::Weir;

use super::*;
use crate::{assert_mentions, said};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    for (name, file) in [("ca.pem", "ca_pem"), ("trust.jks", "truststore_jks"), ("own.p12", "client_p12")] {
        std::fs::copy(path_of(file), folder.path().join(name)).unwrap();
    }
    folder
}

fn within(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).display().to_string()
}

/// The awkward user's login as Windows' Notepad saves it. Backslashes are doubled for JAAS, then for Java.
fn java_style() -> String {
    let text = r#"# Production
bootstrap.servers = SASL_SSL://ADDRESS
security.protocol: SASL_SSL
sasl.mechanism SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
    username="o'dd, \\"na\=me\\" \\\\=2C" \
    password="p\u00e4 ss,wo=rd \\"it's\\" \\\\n;½ \u6c34";
ssl.truststore.location=trust.jks
ssl.truststore.password=store-secret
ssl.protocol=TLSv1.3
auto.offset.reset=earliest
"#;
    format!("\u{feff}{}", text.replace("ADDRESS", listener("sasl_ssl")).replace('\n', "\r\n"))
}

fn librdkafka_style() -> String {
    format!(
        "bootstrap.servers={}\nsecurity.protocol=sasl_ssl\nsasl.mechanisms=SCRAM-SHA-256\n\
         sasl.username={}\nsasl.password={}\nssl.ca.location=ca.pem\n",
        listener("sasl_ssl"),
        secured("users/awkward/name"),
        secured("users/awkward/password"),
    )
}

fn awkward() -> String {
    format!("User:{}", secured("users/awkward/name"))
}

#[test]
fn both_styles_work_from_the_flag_from_weir_yaml_and_pasted() {
    for (text, store) in [(java_style(), "truststore_jks"), (librdkafka_style(), "ca_pem")] {
        let yaml = "clusters:\n  - name: default\n    command_config: client.properties\n";
        let folder = folder_with(&[("client.properties", &text), ("weir.yaml", yaml)]);
        for (flag, file) in [("--command-config", "client.properties"), ("--config", "weir.yaml")] {
            let weir = Weir::start(&[flag, &within(&folder, file)]).sampled();
            assert_connects_as(&weir, &Value::Null, &awkward());
        }

        let weir = Weir::start(&[]);
        let pasted = json!({"properties": text});
        let refusal = try_to_test(&weir, &pasted).problem(400, "invalid_request");
        assert_mentions(refusal, &["tls.truststore", "can't be read on Weir's server"]);
        assert_connects_as(&weir, &with(pasted, "/tls/truststore", uploaded(store)), &awkward());
        let named = json!({"properties_file": within(&folder, "client.properties")});
        assert_connects_as(&weir, &named, &awkward());
    }
}

#[test]
fn keys_and_oauth_are_read_in_both_styles() {
    let weir = Weir::start(&[]);
    let pasted = |listener_name, rest: String| {
        let text = format!("bootstrap.servers={}\n{rest}", listener(listener_name));
        json!({"properties": text})
    };
    let [ca, certificate, key] = ["ca_pem", "client_cert_pem", "client_key_pkcs8_encrypted_3des"];
    let continued = |file| text_of(file).trim().replace('\n', " \\\n  ");
    let escaped = |file| text_of(file).replace('\n', "\\n");
    for rest in [
        format!(
            "ssl.truststore.type=PEM\nssl.truststore.certificates={}\nssl.keystore.type=PEM\n\
             ssl.keystore.certificate.chain={}\nssl.keystore.key={}",
            continued(ca),
            continued(certificate),
            continued(key)
        ),
        format!(
            "ssl.ca.pem={}\nssl.certificate.pem={}\nssl.key.pem={}",
            escaped(ca),
            escaped(certificate),
            escaped(key)
        ),
        format!(
            "ssl.ca.location={}\nssl.certificate.location={}\nssl.key.location={}",
            path_of(ca),
            path_of(certificate),
            path_of(key)
        ),
    ] {
        let text = format!("security.protocol=SSL\nssl.key.password=key-secret\n{rest}");
        assert_connects_as(&weir, &pasted("mtls", text), "User:CN=weir,O=Rig");
    }

    let elsewhere = "security.protocol=SSL\nssl.truststore.location=/on/a/laptop/trust.p12\n\
        ssl.truststore.password=store-secret\nssl.keystore.location=C:\\\\keys\\\\own.jks\n\
        ssl.keystore.password=store-secret\nssl.key.password=key-secret";
    let [truststore, keystore] = ["truststore_p12", "client_jks_key_password"].map(uploaded);
    let stores = json!({"truststore": truststore, "keystore": keystore});
    assert_connects_as(&weir, &with(pasted("mtls", elsewhere.into()), "/tls", stores), "User:CN=weir,O=Rig");

    for client in [
        "sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.\
         OAuthBearerLoginCallbackHandler\nsasl.jaas.config=org.apache.kafka.common.security.oauthbearer.\
         OAuthBearerLoginModule required clientId='weir' clientSecret='weir-kafka-secret' \
         extension_pool='a';",
        "sasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=weir\n\
         sasl.oauthbearer.client.secret=weir-kafka-secret",
    ] {
        let text = format!(
            "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\n\
             sasl.oauthbearer.token.endpoint.url={}\n{client}",
            secured("token_url")
        );
        assert_connects_as(&weir, &pasted("sasl_plaintext", text), "User:weir");
    }
}

/// What Weir says as it refuses to start.
#[track_caller]
fn refusal_of(flag: &str, text: &str) -> String {
    let folder = folder_with(&[("given", text)]);
    let mut command = Weir::command(folder.path(), &[flag, "given"]);
    // If the file is accepted, this stops it all the same, with other words.
    let output = command.env("WEIR_ADMIN_TOKEN", "short").output().unwrap();
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn what_weir_cannot_honour_in_properties_is_named() {
    let weir = Weir::start(&[]);
    let sound = librdkafka_style().replace("ca.pem", path_of("ca_pem"));
    for (text, words) in [
        (sound.replace("SCRAM-SHA-256", "GSSAPI"), &["GSSAPI", "not a password"][..]),
        (sound.replace("SCRAM-SHA-256", "NTLM"), &["line 3", "NTLM", "not supported"]),
        (
            sound.replace("SCRAM-SHA-256", "AWS_MSK_IAM") + "sasl.client.callback.handler.class=x",
            &["sasl.client.callback.handler.class", "Java class"],
        ),
        (sound.replace("sasl.password", "sasl.pasword"), &["line 5", "did you mean sasl.password?"]),
        (sound.replace("\ns", "\nconsumer.s"), &["line 2", "consumer.security.protocol"]),
        (
            sound.replace("sasl.password=", "sasl.password=${file:/run/secrets:kafka}"),
            &["line 5", "placeholder"],
        ),
    ] {
        let pasted =
            try_to_register(&weir, "a", &json!({"properties": text})).problem(400, "invalid_request");
        for refusal in [pasted, refusal_of("--command-config", &text)] {
            assert!(!refusal.contains("wo=rd"), "{refusal}");
            assert_mentions(refusal, words);
        }
    }
    let tuned = json!({"properties": sound + "ssl.cipher.suites=x\nschema.registry.ssl.key.password=y"});
    assert_mentions(
        said(&register(&weir, "a", &tuned)["notices"], "properties_unused"),
        &["ssl.cipher.suites"],
    );
}

const YAML: &str = "clusters:
  - name: default
    bootstrap: ${SASL}
    tls:
      truststore: {file: ca.pem}
    sasl:
      mechanism: SCRAM-SHA-512
      username: ${USER_NAME}
      password: ${file:password}
  - name: mutual
    bootstrap: ['${MTLS}']
    tls:
      truststore:
        text: ${file:ca.pem}
      keystore:
        file: own.p12
        password: ${STORE}
";

#[test]
fn weir_yaml_takes_secrets_from_variables_and_files() {
    let password = format!("{}\r\n", secured("users/awkward/password"));
    let folder = folder_with(&[("weir.yaml", YAML), ("password", &password)]);
    let variables = [
        ("SASL", listener("sasl_ssl")),
        ("MTLS", listener("mtls")),
        ("USER_NAME", secured("users/awkward/name")),
        ("STORE", secured("store_password")),
    ];
    let weir = Weir::start_with(&["--config", &within(&folder, "weir.yaml")], &variables);
    wait_until_reached(&weir, "mutual");
    assert_connects_as(&weir, &Value::Null, &awkward());

    let found = weir.json("/connection");
    assert_eq!(found["from_configuration"], true);
    send(&weir, "PUT", "/connection", &found["connection"]).problem(409, "from_configuration");
    weir.admin.send("DELETE", "/api/v1/clusters/mutual", "").problem(409, "from_configuration");
    try_to_register(&weir, "mutual", &over_tls("ssl")).problem(409, "name_taken");
}

#[test]
fn a_mistake_in_weir_yaml_is_named_and_never_means_less_security() {
    let login = "sasl: {mechanism: PLAIN, username: a, password: hunter2}";
    for (settings, words) in [
        (login.replace("hunter2", "'${UNSET}'"), "UNSET is not set"),
        (login.replace("hunter2", "'${file:absent}'"), "absent can't be read"),
        (login.replace("PLAIN", "GSSAPI"), "GSSAPI"),
        (login.replace("password", "pasword"), "pasword"),
        (format!("tls:\n    {login}"), "tls: {}"),
        ("sasl:".into(), "nothing under it"),
    ] {
        let yaml = format!("clusters:\n  - name: a\n    bootstrap: localhost:1\n    {settings}\n");
        let refusal = refusal_of("--config", &yaml);
        assert!(refusal.contains(words) && !refusal.contains("hunter2"), "{settings}: {refusal}");
    }
}
