//! Connecting to a schema registry, reading its subjects, and doing without it.

use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{Rig, Weir, eventually};

use super::schemas::*;
use crate::{KAFKA, assert_mentions, each, said};

#[test]
fn a_registry_that_is_down_costs_one_request_and_breaks_no_page() {
    let registry = Registry::start();
    let topic = "schemas-outage";
    let known = registry.topic(topic, "AVRO", CUSTOMER_AVRO, &[]);
    KAFKA.produce(topic, json!([{"value": framed(known, b"\x06Ada")}]));
    let weir = registry.weir();
    values(&weir, topic);
    let later = ["string", "bytes"].map(|kind| registry.register(kind, "AVRO", &format!("\"{kind}\""), &[]));
    KAFKA.produce(topic, later.iter().map(|id| json!({"value": framed(*id, b"\x06Bob")})).collect());
    registry.requests();

    registry.0.ask("fail", json!({"how": "hang"}));
    let shown = decoded(&weir, topic, "value", "");
    assert_eq!(each(&shown, "json"), json!([r#"{"name":"Ada"}"#, null, null]));
    assert_mentions(&shown[2]["error"], &["schema registry", "yet"]);
    registry.0.ask("fail", json!({"how": "error"}));
    eventually(
        || values(&weir, topic),
        |shown| shown[1..].iter().all(|value| value["error"].to_string().contains("503")),
    );
    values(&weir, topic);
    assert_eq!(registry.requests()["paths"], json!({format!("/schemas/ids/{}", later[0]): 1}));
    let subjects = weir.json("/subjects");
    assert_mentions(said(&subjects["notices"], "subjects_incomplete"), &["503"]);
    assert_eq!(subjects["total"], Value::Null);
    write(&weir, topic, json!({"subject": "string", "data": "\"\""})).problem(503, "registry_unavailable");

    registry.0.ask("fail", json!({}));
    // Confluent's serializers write a value that is only bytes without its length.
    eventually(
        || values(&weir, topic),
        |shown| shown[1]["json"] == "\"Bob\"" && shown[2]["json"] == "\"BkJvYg==\"",
    );
}

#[test]
fn subjects_and_their_versions_can_be_read() {
    let registry = Registry::start();
    registry.register("shop.Customer", "AVRO", CUSTOMER_AVRO, &[]);
    registry.register("a/b c?", "PROTOBUF", CUSTOMER_PROTO, &[]);
    registry.register("orders-value", "AVRO", r#""string""#, &[]);
    let id = registry.register("orders-value", "AVRO", ORDER_AVRO, &["shop.Customer"]);
    let weir = registry.weir();
    assert_eq!(
        each(&weir.items("/subjects?limit=2"), "name"),
        json!(["a/b c?", "orders-value", "shop.Customer"])
    );
    let latest = json!({
        "subject": "orders-value", "version": 2, "versions": [1, 2], "id": id, "schema_type": "avro", "text": ORDER_AVRO,
        "references": [{"name": "shop.Customer", "subject": "shop.Customer", "version": 1}],
        "deleted_versions": [], "compatibility": {"level": "backward", "inherited": true}, "topic": null,
    });
    let mut shown = weir.json("/subjects/orders-value");
    // Another test may have made a topic of that name.
    shown["topic"] = Value::Null;
    assert_eq!(shown, latest);
    assert_eq!(weir.json("/subjects/orders-value?version=1")["text"], r#""string""#);
    assert_eq!(weir.json("/subjects/a%2Fb%20c%3F")["schema_type"], "protobuf");
    for absent in ["/subjects/orders-value?version=3", "/subjects/nobody"] {
        weir.get(absent).problem(404, "subject_not_found");
    }
}

#[test]
fn a_registrys_password_goes_only_where_it_was_given_for() {
    let registry = Registry(Rig::start(&["registry", "--tls"]));
    let password = "registry-secret";
    let ready = &registry.0.ready;
    registry.register("guarded", "AVRO", CUSTOMER_AVRO, &[]);
    registry.0.ask("require", json!({"username": "weir", "password": password}));
    let weir = Weir::start_with(&["--live-deadline", "20s"], &[("WEIR_LOG", "weir=debug")]);
    let created = weir.admin.post(
        "/api/v1/clusters",
        &json!({"name": "default", "connection": {"bootstrap": [KAFKA.bootstrap]}}),
    );
    assert_eq!(created.status, 201, "{created:?}");
    let save = |registry: &Value| {
        put(&weir, "/connection", &json!({"bootstrap": [KAFKA.bootstrap], "schema_registry": registry}))
    };
    let mut seen = Vec::new();
    let mut subjects_with = |registry: &Value, expected: &str| {
        let answer = save(registry);
        assert_eq!(answer.status, 200, "{answer:?}");
        seen.extend([
            answer.text(),
            eventually(|| weir.get("/subjects").text(), |page| page.contains(expected)),
        ]);
    };
    let login = |password: &str, authority: &str| json!({"url": ready["tls_url"], "username": "weir", "password": password, "truststore": {"file": ready[authority]}});
    subjects_with(&login(password, "other_ca_pem"), "certificate");
    assert_eq!(registry.requests()["credentials"], json!([]));
    subjects_with(&login("wrong", "ca_pem"), "refused Weir's credentials");
    subjects_with(&login(password, "ca_pem"), "guarded");
    let shown = weir.json("/connection")["connection"]["schema_registry"].take();
    subjects_with(&shown, "guarded");

    for (field, value) in [
        ("url", json!(registry.url())),
        ("username", Value::Null),
        ("truststore", json!({"file": ready["other_ca_pem"]})),
    ] {
        let mut changed = shown.clone();
        changed[field] = value;
        assert_mentions(save(&changed).problem(400, "invalid_request"), &["give it again"]);
    }
    let in_url = save(&json!({"url": registry.url().replace("//", &format!("//weir:{password}@"))}));
    assert_mentions(in_url.problem(400, "invalid_request"), &["without credentials"]);
    registry.requests();
    subjects_with(&json!({"url": registry.url(), "password": ""}), "refused Weir's credentials");
    assert_eq!(registry.requests()["credentials"], json!([]));
    registry.0.ask("require", json!({"password": password}));
    subjects_with(&json!({"url": registry.url(), "password": password}), "guarded");

    seen.extend([
        shown.to_string(),
        in_url.text(),
        weir.admin.get("/api/v1/audit").text(),
        weir.get("/audit").text(),
        weir.log(),
    ]);
    assert_eq!(seen.iter().find(|text| text.contains(password)), None);
}

#[test]
fn weir_yaml_takes_the_registrys_password_and_schemas_from_files() {
    let registry = Registry::start();
    let folder = TempDir::new().unwrap();
    registry.register("guarded", "AVRO", CUSTOMER_AVRO, &[]);
    registry.0.ask("require", json!({"username": "weir", "password": "from-a-file"}));
    let settings = |mask: &str| {
        let bootstrap = &KAFKA.bootstrap;
        let url = registry.url();
        format!(
            "clusters:
              - name: default
                bootstrap: {bootstrap}
                schema_registry:
                  url: {url}/
                  username: weir
                  password: ${{file:password}}
                records:
                  masks: [{{topics: a, fields: [{mask}]}}]
                  schemas:
                    - name: customer
                      text: ${{file:customer.avsc}}"
        )
    };
    let sound = settings("value.card");
    let mistaken = settings("card");
    for (name, text) in [
        ("password", "from-a-file\n"),
        ("customer.avsc", CUSTOMER_AVRO),
        ("weir.yaml", &sound),
        ("mistaken.yaml", &mistaken),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let weir = Weir::start(&["--config", folder.path().join("weir.yaml").to_str().unwrap()]);
    assert_eq!(each(&weir.items("/subjects"), "name"), json!(["customer", "guarded"]));
    let refused = Weir::command(folder.path(), &["--config", "mistaken.yaml"]).output().unwrap();
    assert_mentions(
        String::from_utf8_lossy(&refused.stderr),
        &["records.masks[0].fields", "key, value or headers"],
    );
}
