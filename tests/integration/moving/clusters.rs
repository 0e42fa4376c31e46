//! Copies to another cluster and its registry, and edits by schema. Confluent's serializers are the witness.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{Answer, Weir, eventually, output_of};

use super::{blockers, contents, preview};
use crate::records::schemas::{CUSTOMER_AVRO, Registry, order};
use crate::{KAFKA, array, assert_mentions, each, said, text};

const OTHER: &str = "/api/v1/clusters/other";

/// Both clusters are the shared Kafka, each with a registry of its own.
fn weir_with_two(first: &Registry, second: &Registry, policy: Value) -> Weir {
    let cluster = |name: &str, registry: &Registry| json!({"name": name, "bootstrap": KAFKA.bootstrap, "schema_registry": {"url": registry.url()}});
    let mut other = cluster("other", second);
    other.as_object_mut().unwrap().extend(policy.as_object().unwrap().clone());
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("weir.yaml");
    std::fs::write(&file, json!({"clusters": [cluster("default", first), other], "sample_interval": "1h", "live_deadline": "20s"}).to_string()).unwrap();
    Weir::start(&["--config", file.to_str().unwrap()]).sampled()
}

fn apply_there(weir: &Weir, change: &Value) -> Answer {
    weir.admin.post(&format!("{OTHER}/changes/{}/apply", text(&change["id"])), &json!({}))
}

#[test]
fn avro_is_readable_in_the_other_cluster_and_its_registration_is_a_step() {
    let (first, second) = (Registry::start(), Registry::start());
    let (from, to) = ("across-orders", "across-copies");
    first.avro_topic(from);
    first.produce(from, None, json!([order(i64::MAX - 1, "Ada", "12.30"), order(2, "Grace", "0.05")]));
    // The same ids and versions mean other schemas there.
    second.register("shop.Customer", "AVRO", r#"{"type": "record", "name": "Customer", "namespace": "shop", "fields": [{"name": "name", "type": "string", "default": ""}]}"#, &[]);
    second.register("unrelated-value", "AVRO", r#""long""#, &[]);
    second.topic("across-strict", "AVRO", r#""string""#, &[]);
    KAFKA.create_topic(to, 1, json!({}));
    let weir = weir_with_two(&first, &second, json!({}));
    let to_strict = || preview(&weir, from, json!({"to": "across-strict", "to_cluster": "other"}));
    assert_mentions(said(&to_strict()["notices"], "compatibility_unknown"), &["across-strict-value"]);

    let request = json!({"to": to, "to_cluster": "other", "set": {"value.customer.name": "\"Anonymous\""}, "remove": ["value.tags.a"]});
    let change = preview(&weir, from, request);
    assert_eq!(change["cluster"], "other");
    assert_eq!(
        each(array(&change["steps"]), "target"),
        json!(["subject shop.Customer", "subject across-copies-value", "topic across-copies"])
    );
    assert_mentions(&change["effects"], &["changes_schemas", "writes_records"]);
    apply_there(&weir, &change);
    let ended = eventually(
        || weir.admin.get(&format!("{OTHER}/changes/{}", text(&change["id"]))).json(),
        |change| change["ended_at"].is_string(),
    );
    assert_eq!(ended["state"], "applied", "{ended}");
    let mut expected = first.consume(from, None);
    for order in expected.as_array_mut().unwrap() {
        (order["customer"]["name"], order["tags"]) = ("Anonymous".into(), json!({"b": 2}));
    }
    assert_eq!(second.consume(to, None), expected);
    assert_mentions(
        Value::from(weir.items("/audit?action=record_export")),
        &["across-orders to another cluster"],
    );

    let again = preview(&weir, from, json!({"to": to, "to_cluster": "other", "repeat": true}));
    assert_mentions(said(&again["notices"], "schemas_mapped"), &["already"]);
    assert_eq!(array(&again["steps"]).len(), 1);
    assert_eq!(blockers(&to_strict()), json!(["incompatible"]));
}

#[test]
fn a_key_with_a_new_schema_id_goes_where_the_other_clusters_producers_put_it() {
    let (first, second) = (Registry::start(), Registry::start());
    let [from, to, witness] = ["across-keyed", "across-keyed-to", "across-keyed-witness"];
    let old = first.register("across-keyed-key", "AVRO", r#""int""#, &[]);
    second.register("unrelated-value", "AVRO", r#""long""#, &[]);
    let new = second.register("across-keyed-to-key", "AVRO", r#""int""#, &[]);
    KAFKA.create_topic(to, 5, json!({}));
    for (topic, id) in [(from, old), (witness, new)] {
        KAFKA.create_topic(topic, 5, json!({}));
        let file = tempfile::NamedTempFile::new().unwrap();
        let line = |number: u8| [0, 0, 0, 0, id as u8, number * 2, b'|', b'x', b'\x7f'];
        std::fs::write(&file, Vec::from_iter((0..60).flat_map(line))).unwrap();
        output_of(KAFKA.kcat(&["-P", "-t", topic, "-K", "|", "-D", "\x7f", "-l"]).arg(file.path()));
    }
    let weir = weir_with_two(&first, &second, json!({}));
    let change = preview(&weir, from, json!({"to": to, "to_cluster": "other"}));
    assert_eq!(apply_there(&weir, &change).json()["state"], "applied");
    let places = |topic| BTreeSet::from_iter(contents(topic).iter().map(Value::to_string));
    assert_eq!(places(to), places(witness));
    assert_ne!(places(to), places(from));
}

#[test]
fn the_other_clusters_rights_policy_and_masks_hold() {
    let registry = Registry::start();
    let (from, to) = ("across-guarded", "across-guarded-to");
    registry.topic(from, "AVRO", CUSTOMER_AVRO, &[]);
    registry.produce(from, None, json!([{"name": "Ada"}]));
    KAFKA.create_topic(to, 1, json!({}));
    let weir = weir_with_two(&registry, &registry, json!({"approval_required_for": ["writes_records"]}));
    let request = json!({"to": to, "to_cluster": "other"});
    let local = weir.user_with("local", &[("record:read", from), ("record:produce", to)]);
    local
        .post(&format!("/api/v1/clusters/default/topics/{from}/republications"), &request)
        .problem(400, "invalid_request");
    assert_eq!(apply_there(&weir, &preview(&weir, from, request.clone())).json()["state"], "held");

    crate::records::schemas::set(
        &weir,
        json!({"masks": [{"topics": "across-guarded*", "fields": ["value.name"]}]}),
    );
    assert_eq!(blockers(&preview(&weir, from, request)), json!(["masks_lost"]));
    assert_eq!(KAFKA.watermarks(to, "end"), [0]);
}

#[test]
fn protobuf_is_edited_in_its_own_message_and_the_form_gets_a_template_of_it() {
    let registry = Registry::start();
    let (from, to) = ("edited-proto", "edited-proto-to");
    let proto = r#"syntax = "proto3"; package shop; message Ping { int32 count = 1; } message Order { int64 id = 1; string state = 2; oneof paid { string card = 3; string iban = 4; } }"#;
    [from, to].iter().for_each(|topic| _ = registry.topic(topic, "PROTOBUF", proto, &[]));
    registry.produce(
        from,
        Some("shop.Order"),
        json!([{"id": "9007199254740993", "state": "failed", "iban": "DE02"}]),
    );
    let weir = registry.weir();
    weir.apply(&preview(
        &weir,
        from,
        json!({"to": to, "set": {"value.state": "\"new\"", "value.card": "null"}}),
    ));
    assert_eq!(
        registry.consume(to, Some("shop.Order")),
        json!([{"id": "9007199254740993", "state": "new", "iban": "DE02"}])
    );
    assert_mentions(
        &preview(&weir, from, json!({"to": to, "set": {"value.sate": "1"}, "repeat": true}))["blockers"],
        &["no field \\\"sate\\\""],
    );

    let template = weir.json(&format!("/topics/{from}/record-template"));
    let expected = json!({
        "type": "protobuf", "subject": "edited-proto-value", "schema": null, "message": "shop.Order",
        "messages": ["shop.Ping", "shop.Order"], "json": r#"{"id":0,"state":"","card":""}"#,
    });
    assert_eq!(template, expected);
    assert_eq!(weir.json(&format!("/topics/{from}/record-template?part=key"))["type"], Value::Null);
}

#[test]
fn a_record_is_not_edited_under_a_schema_whose_rules_the_preview_has_not_seen() {
    let registry = Registry::start();
    let (from, to) = ("edited-unseen", "edited-unseen-to");
    [from, to].iter().for_each(|topic| _ = registry.topic(topic, "AVRO", CUSTOMER_AVRO, &[]));
    registry.produce(from, None, (0..30).map(|_| json!({"name": "x".repeat(600_000)})).collect());
    let later = CUSTOMER_AVRO.replace("}]}", r#"}, {"name": "city", "type": "string", "default": ""}]}"#);
    registry.register(&format!("{from}-value"), "AVRO", &later, &[]);
    registry.produce(from, None, json!([{"name": "Ada", "city": "London"}]));
    let weir = registry.weir();
    crate::records::schemas::set(&weir, json!({"max_bytes_per_second": 4 << 20}));
    let change = preview(&weir, from, json!({"to": to, "set": {"value.name": "\"\""}, "max_seconds": 1}));
    assert_mentions(said(&change["notices"], "estimated"), &["estimates the rest"]);
    crate::records::schemas::set(&weir, json!({}));
    weir.try_to_apply(&change);
    assert_mentions(&weir.ending_of(&change)["status"], &["offset 30 of", "the preview did not find"]);
    assert_eq!(KAFKA.watermarks(to, "end"), [30]);
}
