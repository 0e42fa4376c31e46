//! Tests of comparing Avro schemas, and of reading a record with another schema than its own.

use serde_json::{Value, json};
use weir_model::decoding::SchemaType;

use super::super::ParsedSchema;

fn record(name: &str, fields: Value) -> Value {
    json!({"type": "record", "name": name, "fields": fields})
}

fn parse(schema: &Value) -> ParsedSchema {
    ParsedSchema::parse(SchemaType::Avro, &schema.to_string(), Vec::new()).unwrap()
}

fn order(fields: Value) -> ParsedSchema {
    parse(&record("Order", fields))
}

fn with_type(avro_type: Value) -> ParsedSchema {
    order(json!([{"name": "v", "type": avro_type}]))
}

fn status(symbols: &[&str]) -> Value {
    json!({"type": "enum", "name": "Status", "symbols": symbols})
}

#[test]
fn a_new_field_without_a_default_is_put_in_words() {
    let old = order(json!([{"name": "id", "type": "long"}]));
    let new = order(json!([{"name": "id", "type": "long"}, {"name": "country", "type": "string"}]));
    let found = new.differences_from(&old).unwrap().found;
    assert_eq!(found[0].message, "`country` is new and has no default, so old records can't be read.");
    assert_eq!(found[0].after.as_deref(), Some("string"));
    assert_eq!(new.outline_from(&old), ["country:b"]);
    assert_eq!(old.outline_from(&new), ["country:f"]);
    assert!(new.outline_from(&new).is_empty());
}

#[test]
fn a_change_of_type_breaks_what_resolution_says() {
    let fixed = |size: u32| json!({"type": "fixed", "name": "Hash", "size": size});
    let mut with_default = status(&["A"]);
    with_default["default"] = json!("A");
    for (before, after, expected) in [
        (json!("int"), json!("long"), vec!["v:f"]),
        (json!("double"), json!("float"), vec!["v:b"]),
        (json!("string"), json!("bytes"), vec!["v:"]),
        (json!("string"), json!("int"), vec!["v:bf"]),
        (json!("string"), json!(["null", "string"]), vec!["v:f"]),
        (json!(["null", "int"]), json!("long"), vec!["v:bf"]),
        (json!(["null", "int"]), json!(["int", "null"]), vec!["v:"]),
        (json!("long"), json!({"type": "long", "logicalType": "timestamp-millis"}), vec!["v:"]),
        (json!({"type": "array", "items": "int"}), json!({"type": "array", "items": "long"}), vec!["v[]:f"]),
        (json!({"type": "map", "values": "long"}), json!({"type": "map", "values": "int"}), vec!["v.*:b"]),
        (fixed(8), fixed(16), vec!["v:bf"]),
        (status(&["A", "B"]), status(&["A", "C"]), vec!["v:b", "v:f"]),
        (status(&["A", "B"]), with_default, vec!["v:", "v:"]),
        (record("A", json!([])), record("B", json!([])), vec!["v:bf"]),
    ] {
        let found = with_type(after.clone()).outline_from(&with_type(before.clone()));
        assert_eq!(found, expected, "{before} to {after}");
    }
}

#[test]
fn another_unit_changes_every_value() {
    let decimal = |precision: u8, scale: u8| {
        with_type(json!({"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}))
    };
    let time = |unit: &str| with_type(json!({"type": "long", "logicalType": format!("timestamp-{unit}")}));
    assert_eq!(decimal(9, 2).outline_from(&decimal(6, 2)), ["v:"]);
    assert_eq!(decimal(6, 4).outline_from(&decimal(6, 2)), ["v:bf"]);
    assert_eq!(time("micros").outline_from(&time("millis")), ["v:bf"]);
    assert!(time("micros").misfit_of(&time("millis"), r#"{"v":1}"#).unwrap().contains("misread"));
}

#[test]
fn aliases_defaults_and_docs_are_told_apart() {
    let old =
        order(json!([{"name": "zip", "type": "string"}, {"name": "note", "type": "string", "default": ""}]));
    let new = order(json!([
        {"name": "postcode", "aliases": ["zip"], "type": "string"},
        {"name": "note", "type": "string", "default": "-", "doc": "For the driver"},
        {"name": "gift", "type": "boolean", "default": false},
    ]));
    assert_eq!(new.outline_from(&old), ["postcode:f", "note:", "note:", "gift:"]);
    assert_eq!(new.misfit_of(&old, r#"{"zip":"1","note":""}"#), None);
}

#[test]
fn a_recursive_record_is_compared_once() {
    let list = |value: &str| {
        let address = record("Address", json!([{"name": "zip", "type": value}]));
        order(
            json!([{"name": "next", "type": ["null", "Order"]}, {"name": "address", "type": ["null", address]}]),
        )
    };
    assert_eq!(list("string").outline_from(&list("int")), ["address.zip:bf"]);
    let deep = r#"{"next":{"next":null,"address":{"zip":7}},"address":null}"#;
    assert_eq!(
        list("string").misfit_of(&list("int"), deep).unwrap(),
        "`next.address.zip` was written as int, which can't be read as string."
    );
}

#[test]
fn only_what_a_record_holds_can_fail_its_trial() {
    let fields = |symbols: &[&str], note: Value| {
        let statuses = json!({"type": "array", "items": status(symbols)});
        order(json!([{"name": "statuses", "type": statuses}, {"name": "note", "type": note}]))
    };
    let old = fields(&["NEW", "PAID", "LOST"], json!(["null", "string"]));
    let new = fields(&["PAID", "NEW"], json!("string"));
    assert_eq!(new.misfit_of(&old, r#"{"statuses":["NEW","PAID"],"note":"a"}"#), None);
    assert_eq!(
        new.misfit_of(&old, r#"{"statuses":["NEW","LOST"],"note":"a"}"#).unwrap(),
        "`statuses[]` has a symbol that the new schema lacks."
    );
    assert!(
        new.misfit_of(&old, r#"{"statuses":[],"note":null}"#)
            .unwrap()
            .starts_with("`note` was written as null")
    );

    let only_note = order(json!([{"name": "note", "type": ["null", "bytes"]}]));
    assert_eq!(only_note.misfit_of(&old, r#"{"statuses":["LOST"],"note":"a"}"#), None);
    assert_eq!(
        old.misfit_of(&only_note, r#"{"note":null}"#).unwrap(),
        "`statuses` is not in the record, and has no default."
    );
}

#[test]
fn a_new_version_is_held_to_the_rules_of_javas_parser() {
    let flaw = |fields: Value| order(fields).check_as_new().err().unwrap_or_default();
    let with_null_default =
        |avro_type: Value| order(json!([{"name": "a", "type": avro_type, "default": null}]));
    assert_eq!(with_null_default(json!(["string", "null"])).unsound_default(), None);
    let unsound = with_null_default(json!("string"));
    assert!(
        unsound.check_as_new().is_ok() && unsound.unsound_default().unwrap().contains("default of \"a\"")
    );
    assert!(flaw(json!([{"name": "a", "type": "int"}, {"name": "a", "type": "int"}])).contains("twice"));
    assert!(flaw(json!([{"name": "a-b", "type": "int"}])).contains("only letters"));
}
