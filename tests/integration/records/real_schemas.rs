//! Schemas, and ways to name them, as Connect, Debezium and Confluent's Java clients have them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use weir_tests::{Http, Weir};

use super::schemas::{CUSTOMER_AVRO, Registry, binary, found, framed, set, values, weir_with, write};
use super::{CLUSTER, consumed, filter};
use crate::{KAFKA, array, assert_mentions, each, said, text};

const ROOM: &str = r#"{"type": "record", "name": "Room", "fields": [{"name": "celsius", "type": "long"}]}"#;
const ORDER: &str = r#"{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}"#;
const VISIT: &str =
    r#"{"type": "record", "name": "Visit", "fields": [{"name": "by", "type": "shop.Customer"}]}"#;

fn unhex(hex: &Value) -> Vec<u8> {
    text(hex)
        .as_bytes()
        .chunks(2)
        .map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap())
        .collect()
}

#[track_caller]
fn shown(weir: &Weir, topic: &str) -> Value {
    let parse = |value: &Value| {
        serde_json::from_str(value["json"].as_str().unwrap_or_else(|| panic!("{value}"))).unwrap()
    };
    values(weir, topic).iter().map::<Value, _>(parse).collect()
}

/// Each file has schemas to register, datums with what they read as, and JSON with the datum that it must give.
#[test]
fn each_known_case_is_read_and_written_as_java_does() {
    let registry = Registry::start();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/records/cases");
    let weir = registry.weir();
    let files = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(files.len() >= 8);
    for file in files {
        let case: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let topic = &format!("case-{}", file.file_stem().unwrap().display());
        let subject = |name: &Value| format!("{topic}-{}", text(name));
        let ids = serde_json::Map::from_iter(array(&case["schemas"]).iter().map(|schema| {
            let references = array(&schema["references"]).iter().map(|pair| json!({"name": pair[0], "subject": subject(&pair[1]), "version": 1}));
            let written = schema["schema"].as_str().map_or(schema["schema"].to_string(), str::to_owned);
            let fields = json!({"subject": subject(&schema["subject"]), "kind": schema["kind"], "schema": written, "references": Value::from_iter(references)});
            (text(&schema["subject"]).to_owned(), registry.0.ask("register", fields))
        }));
        let datum =
            |of: &Value, hex: &str| framed(ids[text(&of["subject"])].as_i64().unwrap(), &unhex(&of[hex]));
        KAFKA.create_topic(topic, 1, json!({}));
        KAFKA.produce(
            topic,
            array(&case["records"]).iter().map(|record| json!({"value": datum(record, "hex")})).collect(),
        );
        assert_eq!(shown(&weir, topic), each(array(&case["records"]), "expected"), "{topic}");
        for to_write in array(&case["writes"]) {
            let value = json!({"subject": subject(&to_write["subject"]), "message": to_write["message"], "data": to_write["json"]});
            let answer = write(&weir, topic, value);
            assert_eq!(answer.status, 200, "{to_write}: {answer:?}");
            assert_eq!(
                consumed(topic).last().unwrap()["value"],
                datum(to_write, "expected_hex")["base64"],
                "{to_write}"
            );
        }
    }
}

#[test]
fn an_id_means_the_schema_in_the_context_of_the_topics_subject_with_its_references() {
    let registry = Registry::start();
    let topic = "real-contexts";
    KAFKA.create_topic(topic, 1, json!({}));
    let subject = format!(":.team:{topic}-value");
    assert_eq!(
        registry.register("rooms-value", "AVRO", ROOM, &[]),
        registry.register(&subject, "AVRO", ORDER, &[])
    );
    registry.register(
        "shop.Customer",
        "AVRO",
        &CUSTOMER_AVRO.replace("\"name\", \"type", "\"alias\", \"type"),
        &[],
    );
    registry.register(":.team:shop.Customer", "AVRO", CUSTOMER_AVRO, &[]);
    let visit = registry.register(&subject, "AVRO", VISIT, &["shop.Customer"]);
    registry.0.ask("delete_softly", json!({"subject": ":.team:shop.Customer"}));
    KAFKA.produce(topic, json!([{"value": framed(1, b"\x54")}, {"value": framed(visit, b"\x06Ada")}]));
    let weir = registry.weir();
    assert_eq!(shown(&weir, topic), json!([{"id": 42}, {"by": {"name": "Ada"}}]));
    assert_eq!(
        write(&weir, topic, json!({"subject": subject, "data": r#"{"by":{"name":"Ada"}}"#})).status,
        200
    );
    assert_eq!(consumed(topic)[2]["value"], consumed(topic)[1]["value"]);
}

#[test]
fn a_schema_is_found_by_a_header_and_a_key_by_what_it_shows() {
    let registry = Registry::start();
    let topic = "real-headers";
    let id = registry.topic(topic, "AVRO", ORDER, &[]);
    let word = registry.register(&format!("{topic}-key"), "AVRO", r#""string""#, &[]);
    let guid = Http::new(registry.url()).get(&format!("/schemas/ids/{id}")).json()["guid"].take();
    let by_guid = binary([vec![1], unhex(&text(&guid).replace('-', "").into())].concat());
    KAFKA.produce(
        topic,
        json!([
            {"key": framed(word, b"\x0eorder-7"), "value": binary(b"\x54"), "headers": [["__value_schema_id", by_guid]]},
            {"key": framed(id, b"\x0e"), "value": binary(b"\x56"), "headers": [["__value_schema_id", framed(id, b"")]]},
        ]),
    );
    let weir = registry.weir();
    assert_eq!(shown(&weir, topic), json!([{"id": 42}, {"id": 43}]));
    assert_eq!(values(&weir, topic)[0]["schema_guid"], guid);
    for (criterion, wanted, offsets) in [
        ("filter", "value.id == 43", json!([1])),
        ("contains", "42", json!([0])),
        ("key", "order-7", json!([0])),
        ("key", "7", json!([1])),
        ("key", r#"{"id": 7}"#, json!([1])),
        ("key", "8", json!([])),
    ] {
        assert_eq!(found(&weir, topic, criterion, wanted), offsets, "{wanted}");
    }
    let page = weir.json(&format!("/topics/{topic}/records?{}", filter(r#"value.id == "42""#)));
    assert_mentions(said(&page["notices"], "filter_unevaluable"), &["value.id is a number", "quotes"]);
}

#[test]
fn a_mask_holds_inside_an_any() {
    let registry = Registry::start();
    let topic = "real-any";
    let proto = r#"syntax = "proto3"; package shop; import "google/protobuf/any.proto";
        message Event { google.protobuf.Any body = 1; } message Paid { string card = 1; int32 total = 2; }"#;
    let id = registry.topic(topic, "PROTOBUF", proto, &[]);
    let event = |name: &str| {
        let any = [&[0x0a, name.len() as u8], name.as_bytes(), b"\x12\x0a\x0a\x06411111\x10\x07"].concat();
        json!({"value": framed(id, &[&[0, 0x0a, any.len() as u8], &any[..]].concat())})
    };
    KAFKA.produce(topic, json!([event("x/shop.Paid"), event("x/shop.Unknown")]));
    let weir = registry.weir();
    assert_eq!(shown(&weir, topic)[0]["body"]["card"], "411111");
    set(&weir, json!({"masks": [{"topics": topic, "fields": ["value.body.card"]}]}));
    let reader = weir.user_with("reader", &[("record:read", topic)]);
    let read = |query: &str| reader.get(&format!("{CLUSTER}/topics/{topic}/records?{query}"));
    let page = read("").text();
    let encoded = BASE64_STANDARD.encode(b"\x0a\x06411111\x10\x07");
    assert!(page.contains("total") && !page.contains("411111") && !page.contains(&encoded), "{page}");
    assert_eq!(read("contains=411111").json()["items"], json!([]));
}

#[test]
fn a_subject_whose_rules_encrypt_is_not_written_in_clear() {
    let registry = Registry::start();
    let topic = "real-encrypted";
    registry.topic(topic, "AVRO", ORDER, &[]);
    let rules = json!({"domainRules": [{"name": "pii", "kind": "TRANSFORM", "type": "ENCRYPT", "mode": "WRITEREAD", "tags": ["PII"]}]});
    let subject = format!("{topic}-value");
    registry.0.ask("register", json!({"subject": subject, "schema": ORDER, "rules": rules}));
    let weir = registry.weir();
    for version in [json!(null), json!(1)] {
        let refusal =
            write(&weir, topic, json!({"subject": subject, "version": version, "data": r#"{"id":1}"#}));
        assert_mentions(refusal.problem(400, "invalid_request"), &["encrypts"]);
    }
    assert_eq!(KAFKA.watermarks(topic, "end"), [0]);
}

#[test]
fn the_registry_of_a_client_properties_is_used() {
    let registry = Registry::start();
    let topic = "real-properties";
    let id = registry.topic(topic, "AVRO", ORDER, &[]);
    KAFKA.produce(topic, json!([{"value": framed(id, b"\x54")}]));
    registry.0.ask("require", json!({"username": "KEY", "password": "sr/secret+1"}));
    let file = tempfile::NamedTempFile::new().unwrap();
    let lines = format!(
        "bootstrap.servers={}\n\nschema.registry.url={}\nbasic.auth.credentials.source=USER_INFO\nbasic.auth.user.info=KEY:sr/secret+1\n",
        KAFKA.bootstrap,
        registry.url()
    );
    std::fs::write(&file, lines).unwrap();
    assert_eq!(shown(&weir_with(json!({"command_config": file.path()})), topic), json!([{"id": 42}]));
}
