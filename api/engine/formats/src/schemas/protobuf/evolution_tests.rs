//! Tests of comparing Protobuf schemas, and of reading a record with another schema than its own.

use weir_model::decoding::SchemaType;

use super::super::ParsedSchema;

fn parse(text: &str) -> ParsedSchema {
    ParsedSchema::parse(SchemaType::Protobuf, text, Vec::new()).unwrap()
}

fn file(messages: &str) -> ParsedSchema {
    parse(&format!("syntax = \"proto3\"; package shop; {messages}"))
}

fn message(fields: &str) -> ParsedSchema {
    file(&format!("message A {{ {fields} }}"))
}

#[test]
fn fields_are_compared_by_their_numbers() {
    for (before, after, expected) in [
        ("int32 a = 1;", "int32 a = 1; string b = 2;", vec!["A.b:"]),
        ("int32 a = 1; string b = 2;", "int32 c = 1;", vec!["A.c:", "A.b:"]),
        ("int32 a = 1;", "int64 a = 1;", vec!["A.a:"]),
        ("int32 a = 1;", "sint32 a = 1;", vec!["A.a:bf"]),
        ("int32 a = 1;", "int32 a = 2;", vec!["A.a:bf"]),
        ("int32 a = 1;", "int32 old_a = 1; string a = 2;", vec!["A.old_a:", "A.a:"]),
        ("int32 a = 1;", "repeated int32 a = 1;", vec!["A.a:f"]),
        ("string a = 1;", "repeated string a = 1;", vec!["A.a:"]),
        ("int32 a = 1; int32 b = 2;", "oneof x { int32 a = 1; int32 b = 2; }", vec!["A.a:b", "A.b:b"]),
        ("oneof x { int32 a = 1; int32 b = 2; }", "oneof x { int32 a = 1; }", vec!["A.b:b"]),
        ("map<string, int32> a = 1;", "map<string, string> a = 1;", vec!["A.a:", "A.a.value:bf"]),
        ("enum E { X = 0; Y = 1; } E a = 1;", "enum E { X = 0; Z = 2; } E a = 1;", vec!["A.a:", "A.a:"]),
        ("message B { int32 c = 1; } B b = 1;", "message B { string c = 1; } B b = 1;", vec!["A.B.c:bf"]),
        ("A next = 1;", "A next = 1; // The same.\n", vec![]),
    ] {
        assert_eq!(message(after).outline_from(&message(before)), expected, "{before} to {after}");
    }
    let old = parse("syntax = \"proto2\"; message A { optional int32 a = 1; }");
    let new = parse("syntax = \"proto2\"; message A { required int32 a = 1; required int32 b = 2; }");
    assert_eq!(new.outline_from(&old), ["A.a:b", "A.b:b"]);
    assert_eq!(new.misfit_of(&old, r#"{"a":1}"#).unwrap(), "`A.b` is required, and is not in the record.");
}

#[test]
fn messages_are_followed_when_they_move_or_are_renamed() {
    let old = file("message A { int32 a = 1; } message B { string b = 1; }");
    let moved = file("message B { string b = 1; } message A { int32 a = 1; }");
    assert_eq!(moved.outline_from(&old), ["A:", "B:"]);
    assert!(moved.differences_from(&old).unwrap().found[0].message.contains("from index 0 to index 1"));
    assert_eq!(moved.misfit_of(&old, r#"{"a":1}"#), None);

    let renamed = file("message C { int32 a = 1; }");
    assert_eq!(renamed.outline_from(&old), ["C:", "B:b"]);
    assert_eq!(renamed.misfit_of(&old, r#"{"a":1}"#), None);
    assert!(
        file("message B { string b = 1; }").misfit_of(&old, r#"{"a":1}"#).unwrap().contains("message `A`")
    );
}

#[test]
fn only_a_value_that_would_be_lost_or_changed_fails_its_trial() {
    let old = message("int64 id = 1; string note = 2; repeated int64 sizes = 3; string gone = 4;");
    let new = message("int32 id = 1; int32 note = 2; repeated int32 sizes = 3;");
    let read_as = |fields: &str| message(fields).misfit_of(&old, r#"{"id":7}"#);
    assert_eq!(read_as("int64 old_id = 1; string id = 5;"), None);
    assert!(read_as("int64 gone = 1; int64 id = 4;").unwrap().contains("another number"));
    let misfit = |json: &str| new.misfit_of(&old, json).unwrap_or_default();
    assert_eq!(misfit(r#"{"id":7,"sizes":[1,-1],"gone":"x"}"#), "");
    assert_eq!(misfit(r#"{"id":5000000000}"#), "`A.id` has a value that does not fit int32.");
    assert_eq!(misfit(r#"{"sizes":[1,5000000000]}"#), "`A.sizes` has a value that does not fit int32.");
    assert_eq!(
        misfit(r#"{"note":"secret"}"#),
        "`A.note` was written as string, which can't be read as int32."
    );
}
