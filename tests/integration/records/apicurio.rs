//! Against a real Apicurio Registry. It needs Java 21, so only `scripts/test --all` runs this.

use serde_json::{Value, json};
use weir_tests::{Http, Rig};

use super::consumed;
use super::schemas::{
    CUSTOMER_AVRO, CUSTOMER_PROTO, ORDER_AVRO, Registry, found, framed, order, values, write,
};
use crate::{KAFKA, each};

#[test]
#[ignore = "it needs Java 21"]
fn apicurio_serves_confluents_clients_and_its_own() {
    let registry = Registry(Rig::start(&["apicurio"]));
    let api = Http::new(registry.url());
    let register = |subject: &str, kind: &str, schema: &str, uses: &[(&str, &str)]| {
        let references =
            uses.iter().map(|(name, subject)| json!({"name": name, "subject": subject, "version": 1}));
        let body = json!({"schemaType": kind, "schema": schema, "references": Value::from_iter(references)});
        let answer = api.post(&format!("/subjects/{subject}/versions"), &body);
        answer.json()["id"].as_i64().unwrap_or_else(|| panic!("{subject}: {answer:?}"))
    };
    let visit = r#"syntax = "proto3"; package shop; import "shop/customer.proto"; message Visit { Customer by = 1; }"#;
    for topic in ["avro", "protobuf", "json", "own-avro", "own-protobuf"] {
        KAFKA.create_topic(&format!("apicurio-{topic}"), 1, json!({}));
    }
    register("shop.Customer", "AVRO", CUSTOMER_AVRO, &[]);
    register("apicurio-avro-value", "AVRO", ORDER_AVRO, &[("shop.Customer", "shop.Customer")]);
    registry.produce("apicurio-avro", None, json!([order(7, "Zoë", "1.10")]));
    register("customer", "PROTOBUF", CUSTOMER_PROTO, &[]);
    let id = register("apicurio-protobuf-value", "PROTOBUF", visit, &[("shop/customer.proto", "customer")]);
    KAFKA.produce("apicurio-protobuf", json!([{"value": framed(id, b"\0\x0a\x05\x0a\x03Ada")}]));
    let id = register(
        "apicurio-json-value",
        "JSON",
        r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"id": {"type": "integer"}}}"#,
        &[],
    );
    KAFKA.produce("apicurio-json", json!([{"value": framed(id, br#"{"id":7}"#)}]));
    registry
        .0
        .ask("write_with_its_serializers", json!({"bootstrap": KAFKA.bootstrap, "prefix": "apicurio-own-"}));

    let weir = registry.weir();
    for (topic, filter) in [
        ("avro", r#"value.customer.name == "Zoë" && value.total == 1.1"#),
        ("protobuf", r#"value.by.name == "Ada""#),
        ("json", "value.id == 7"),
    ] {
        let topic = &format!("apicurio-{topic}");
        assert_eq!(found(&weir, topic, "filter", filter), json!([0]), "{:?}", values(&weir, topic));
        let answer = write(
            &weir,
            topic,
            json!({"subject": format!("{topic}-value"), "data": values(&weir, topic)[0]["json"]}),
        );
        assert_eq!(answer.status, 200, "{answer:?}");
        assert_eq!(found(&weir, topic, "filter", filter), json!([0, 1]));
        assert!(topic.ends_with("avro") || consumed(topic)[1]["value"] == consumed(topic)[0]["value"]);
    }
    let read = registry.consume("apicurio-avro", None);
    assert_eq!(read[1], read[0]);
    for (topic, shown) in
        [("apicurio-own-avro", r#"{"to":"Lund"}"#), ("apicurio-own-protobuf", r#"{"file_name":"a"}"#)]
    {
        let values = values(&weir, topic);
        assert_eq!(each(&values, "json"), json!([shown, shown]), "{values:?}");
    }
}
