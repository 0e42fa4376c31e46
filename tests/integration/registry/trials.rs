//! Trying a new schema on a topic's real records.

use std::net::TcpListener;

use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{SchemaRegistry, Weir};

use super::{avro, blockers, check, counts, field, order_with, path_of, produce, record, start_weir};
use crate::pipelines::Workspace;
use crate::{KAFKA, array, assert_mentions, each, said};

fn reasons(check: &Value) -> Value {
    each(array(&check["trial"]["failures"]), "reason")
}

#[test]
fn each_type_of_schema_is_tried_on_what_the_records_hold() {
    let registry = SchemaRegistry::start(&[]);
    let parcel = |symbols: &[&str]| {
        record(
            "Parcel",
            &[json!({"name": "state", "type": {"type": "enum", "name": "State", "symbols": symbols}})],
        )
    };
    let reading = |kind: &str| format!("syntax = \"proto3\"; message Reading {{ {kind} watts = 1; }}");
    let visit = |required: &[&str]| {
        let properties = json!({"page": {"type": "string"}, "user": {"type": "string"}});
        json!({"title": "Visit", "type": "object", "properties": properties, "required": required})
            .to_string()
    };
    let states = json!([{"state": "NEW"}, {"state": "SENT"}, {"state": "SENT"}]);
    for (topic, kind, schema, message, values) in [
        ("trial-avro", "AVRO", parcel(&["NEW", "SENT", "LOST"]), None, states),
        (
            "trial-protobuf",
            "PROTOBUF",
            reading("int64"),
            Some("Reading"),
            json!([{"watts": 7}, {"watts": "5000000000"}]),
        ),
        ("trial-json", "JSON", visit(&[]), None, json!([{"page": "/", "user": "ada"}, {"page": "/private"}])),
    ] {
        KAFKA.create_topic(topic, 1, json!({}));
        registry.register(&format!("{topic}-value"), kind, &schema, &[]);
        produce(&registry, topic, message, values);
    }
    KAFKA.produce("trial-avro", json!([{"key": "tombstone"}, {"value": "plain text"}]));
    KAFKA.produce("trial-json", json!([{"value": r#"{"page": "/plain"}"#}]));

    // Only the first record of one partition and the last of the other lack a user.
    KAFKA.create_topic("trial-large", 2, json!({}));
    let visits = (0..6000).map(|index| {
        let value = if index == 0 || index == 5999 { "{}" } else { r#"{"user": "ada"}"# };
        json!({"partition": index / 3000, "value": value})
    });
    KAFKA.produce("trial-large", visits.collect());
    let weir = start_weir(&registry);

    let unused = check(&weir, "trial-avro-value", avro(&parcel(&["NEW", "SENT"])));
    assert_eq!(json!([unused["verdict"], counts(&unused)]), json!(["incompatible", [3, 0, 2]]));
    assert_eq!(unused["trial"]["coverage"]["complete"], true);
    let used = check(&weir, "trial-avro-value", avro(&parcel(&["NEW", "LOST"])));
    assert_eq!(
        used["trial"]["failures"],
        json!([{"reason": "`state` has a symbol that the new schema lacks.", "count": 2, "partition": 0, "offset": 1}])
    );

    let narrowed =
        check(&weir, "trial-protobuf-value", json!({"type": "protobuf", "schema": reading("int32")}));
    assert_eq!(json!([narrowed["verdict"], counts(&narrowed)]), json!(["compatible", [1, 1, 0]]));
    assert_eq!(reasons(&narrowed), json!(["`Reading.watts` has a value that does not fit int32."]));
    assert_mentions(said(&narrowed["notices"], "records_unreadable"), &["1 of the 2 records"]);

    let with_user = json!({"type": "json_schema", "schema": visit(&["user"])});
    let required = check(&weir, "trial-json-value", with_user.clone());
    assert_eq!(counts(&required), json!([1, 2, 0]));
    assert_eq!(reasons(&required), json!(["`user` is required, and is not in the record."]));

    let sampled = check(&weir, "trial-large-value", with_user);
    let coverage = &sampled["trial"]["coverage"];
    assert_eq!(
        json!([sampled["trial"]["unreadable"], coverage["retained"], coverage["complete"]]),
        json!([2, 6000, false])
    );
    assert!(coverage["examined"].as_i64().unwrap() <= 2000, "{coverage}");
    assert_mentions(&coverage["description"], &["6,000 offsets", "2,000 records"]);

    let homeless = check(&weir, "shop.Customer", avro(&record("Customer", &[field("name", "string")])));
    assert_mentions(said(&homeless["notices"], "no_trial"), &["not named after a topic"]);
}

#[test]
fn while_kafka_is_down_a_schema_can_be_registered_but_not_deleted_for_good() {
    let registry = SchemaRegistry::start(&[]);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let cluster = json!({
        "name": "default", "bootstrap": silent.local_addr().unwrap().to_string(), "schema_registry": {"url": registry.url},
    });
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("weir.yaml");
    std::fs::write(&file, json!({"clusters": [cluster]}).to_string()).unwrap();
    let weir = Weir::start(&["--config", file.to_str().unwrap()]);

    let change = weir.preview(&path_of("orders-value", "/registrations"), avro(&order_with(&[])));
    assert_mentions(
        said(&change["preview"]["schema_registration"]["notices"], "no_trial"),
        &["orders can't be read"],
    );
    assert_eq!(change["preview"]["schema_registration"]["trial_hindered"], true);
    let workspace = Workspace::new(&weir);
    workspace.save("order.avsc", order_with(&[]));
    assert_mentions(
        workspace.run(1, "schemas check order.avsc --subject orders-value").1,
        &["--trial-optional"],
    );
    workspace.run(0, "schemas check order.avsc --subject orders-value --trial-optional");
    weir.apply(&change);
    assert_eq!(registry.versions("orders-value"), [1]);
    let deletion = weir.preview(&path_of("orders-value", "/deletions"), json!({"permanent": true}));
    assert_eq!(blockers(&deletion), json!(["unreadable"]));
    assert_eq!(deletion["preview"]["schema_deletion"]["versions"][0]["record_count"], Value::Null);
}
