//! Tests of comparing JSON Schemas, and of validating a record against a new one.

use serde_json::{Value, json};
use weir_model::decoding::SchemaType;

use super::super::{ParsedSchema, Readability};

fn parse(schema: &Value) -> ParsedSchema {
    ParsedSchema::parse(SchemaType::JsonSchema, &schema.to_string(), Vec::new()).unwrap()
}

fn outline(before: &Value, after: &Value) -> Vec<String> {
    parse(after).outline_from(&parse(before))
}

#[test]
fn a_property_that_allows_less_breaks_backward() {
    let nullable =
        |length: u32| json!({"oneOf": [{"type": "null"}, {"type": "string", "maxLength": length}]});
    for (before, after, expected) in [
        (json!({"type": "integer"}), json!({"type": "number"}), vec!["v:f"]),
        (json!({"type": ["string", "null"]}), json!({"type": "string"}), vec!["v:b"]),
        (json!({"enum": ["a", "b"]}), json!({"enum": ["a", "c"]}), vec!["v:b", "v:f"]),
        (json!({"minimum": 1}), json!({"minimum": 2, "description": "Two"}), vec!["v:", "v:b"]),
        (json!({"maxLength": 5}), json!({}), vec!["v:f"]),
        (json!({"items": {"type": "string"}}), json!({"items": {"type": "boolean"}}), vec!["v[]:bf"]),
        (json!({"pattern": "a"}), json!({"pattern": "b"}), vec!["v:?"]),
        (json!({}), json!({"not": {"type": "null"}}), vec!["v:?"]),
        (nullable(9), nullable(5), vec!["v:b"]),
        (json!({"type": "string"}), nullable(5), vec!["v:?", "v:?"]),
    ] {
        let [old, new] = [&before, &after].map(|property| json!({"properties": {"v": property}}));
        assert_eq!(outline(&old, &new), expected, "{before} to {after}");
    }
}

#[test]
fn a_new_property_is_judged_by_what_was_allowed_in_its_place() {
    let with_country = |more: Value| {
        let mut schema = json!({"properties": {"country": {"type": "string"}}});
        schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        schema
    };
    let closed = json!({"additionalProperties": false});
    assert_eq!(outline(&json!({}), &with_country(json!({}))), ["country:b"]);
    assert_eq!(outline(&closed, &with_country(closed.clone())), ["country:f"]);
    assert_eq!(outline(&with_country(closed.clone()), &closed), ["country:b"]);
    assert_eq!(outline(&with_country(json!({})), &with_country(closed)), [":b"]);
    let required = parse(&with_country(json!({"required": ["country"]})));
    assert_eq!(required.outline_from(&parse(&with_country(json!({})))), ["country:b"]);
    assert_eq!(
        required.differences_from(&parse(&json!({}))).unwrap().found[0].message,
        "`country` is new and required, so old records can't be read."
    );
}

#[test]
fn references_are_followed_within_the_schema_and_beyond_it() {
    let schema = |kind: &str| {
        let text = json!({
            "properties": {"next": {"$ref": "#"}, "by": {"$ref": "customer.json"}, "to": {"$ref": "#/$defs/place"}},
            "$defs": {"place": {"properties": {"zip": {"type": kind}}}, "unused": {"type": kind}},
        });
        let customer = json!({"properties": {"id": {"type": kind}}});
        let references = vec![("customer.json".to_owned(), customer.to_string())];
        ParsedSchema::parse(SchemaType::JsonSchema, &text.to_string(), references).unwrap()
    };
    assert_eq!(
        schema("string").outline_from(&schema("integer")),
        ["by.id:bf", "to.zip:bf", "$defs.unused:?"]
    );
    assert!(schema("string").outline_from(&schema("string")).is_empty());
}

#[test]
fn a_failed_trial_repeats_nothing_of_the_record() {
    let schema = parse(&json!({
        "required": ["id"],
        "properties": {"cards": {"additionalProperties": {"properties": {"state": {"enum": ["open"]}}}}},
    }));
    let tried = |json: &str| schema.try_json(json.as_bytes());
    assert_eq!(tried(r#"{"id":1}"#), Readability::Readable);
    assert_eq!(tried("{"), Readability::NotJudged);
    assert_eq!(tried("{}"), Readability::Unreadable("`id` is required, and is not in the record.".into()));
    assert_eq!(
        tried(r#"{"id":1,"cards":{"4111":{"state":"stolen"}}}"#),
        Readability::Unreadable("`cards.*.state` has a value that the new schema does not list.".into())
    );
}

#[test]
fn references_that_would_overflow_the_stack_or_never_end_are_refused() {
    let chain = |length: usize, link: fn(usize) -> Value| {
        let mut definitions =
            serde_json::Map::from_iter((0..length).map(|index| (index.to_string(), link(index + 1))));
        definitions.insert(length.to_string(), json!({"$id": format!("#n{length}"), "type": "string"}));
        parse(&json!({"allOf": [{"$ref": "#/definitions/0"}], "definitions": definitions}))
    };
    fn by_pointer(next: usize) -> Value {
        json!({"$ref": format!("#/definitions/{next}")})
    }
    let by_name = |next| json!({"$id": format!("#n{}", next - 1), "allOf": [{"$ref": format!("#n{next}")}]});
    let doubling = |next| json!({"allOf": [by_pointer(next), by_pointer(next)]});
    for refused in [chain(20_000, by_pointer), chain(5000, by_name), chain(25, doubling)] {
        assert!(refused.check_as_new().unwrap_err().contains("its references lead"));
        assert_eq!(refused.try_json(b"1"), Readability::NotJudged);
    }
    for accepted in [chain(20, by_pointer), chain(20, by_name)] {
        assert!(matches!(accepted.try_json(b"1"), Readability::Unreadable(_)));
    }
    assert!(parse(&json!({"properties": {"next": {"$ref": "#"}}})).check_as_new().is_ok());
}
