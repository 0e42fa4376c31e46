use weir_model::decoding::SchemaType;

use super::{Codec, Datum, Framing, ParsedSchema};

const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
    {"name": "id", "type": "long"},
    {"name": "note", "type": ["null", "string"]},
    {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}, "default": "NEW"},
    {"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
        {"name": "sku", "type": "string"}, {"name": "count", "type": "int"}]}}},
    {"name": "tags", "type": {"type": "map", "values": "string"}},
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "next", "type": ["null", "Order"]}]}"#;
const PROTOBUF: &str = r#"syntax = "proto3"; import "google/protobuf/timestamp.proto";
    message Order { int64 id = 1; optional string note = 2; State state = 3; repeated Item items = 4;
        map<string, string> tags = 5; google.protobuf.Timestamp at = 6; Order next = 7;
        oneof payment { string card = 8; string iban = 9; } }
    message Item { string sku = 1; int32 count = 2; }
    enum State { NEW = 0; PAID = 1; }"#;
const ORDER: &str = r#"{"id":9007199254740993,"note":"a","state":"PAID","items":[{"sku":"x","count":1},{"sku":"y","count":2}],"tags":{"k":"v"},"at":"2026-01-01T00:00:00Z","next":null}"#;

fn bare(bytes: &[u8]) -> Datum<'_> {
    Datum { bytes, framing: Framing::Bare }
}

fn edited(codec: &Codec, bytes: &[u8], path: &str, new: Option<&str>) -> Result<Vec<u8>, String> {
    codec.edit(bare(bytes), &Vec::from_iter(path.split('.').map(String::from)), new)
}

#[test]
fn an_edit_gives_what_encoding_the_edited_json_would() {
    for (kind, text) in [(SchemaType::Avro, AVRO), (SchemaType::Protobuf, PROTOBUF)] {
        let codec = Codec::compile(kind, text, &Vec::new()).unwrap();
        let order = codec.encode(ORDER, None, None).unwrap();
        for (path, new, before, after) in [
            ("note", Some("\"longer\""), "\"a\"", "\"longer\""),
            ("note", None, "\"a\"", "null"),
            ("state", None, "PAID", "NEW"),
            ("items.count", Some("7"), "1},{\"sku\":\"y\",\"count\":2", "7},{\"sku\":\"y\",\"count\":7"),
            ("items.1.sku", Some("\"z\""), "\"y\"", "\"z\""),
            ("items.0", None, "{\"sku\":\"x\",\"count\":1},", ""),
            ("tags.k", Some("\"w\""), "\"v\"", "\"w\""),
            ("tags.l", Some("\"w\""), "\"v\"", "\"v\",\"l\":\"w\""),
            ("tags.k", None, "\"k\":\"v\"", ""),
            ("next.id", None, "null", "null"),
            ("absent", None, "null", "null"),
        ] {
            let expected = codec.encode(&ORDER.replace(before, after), None, None);
            assert_eq!(edited(&codec, &order, path, new), expected, "{kind:?} {path}");
        }
        for (path, new) in [("absent", "1"), ("id", "\"x\""), ("id.x", "1"), ("items.2.sku", "\"z\"")] {
            assert!(edited(&codec, &order, path, Some(new)).is_err(), "{kind:?} {path}");
        }
    }
}

#[test]
fn what_decoding_would_lose_survives_an_edit() {
    let codec = Codec::compile(SchemaType::Protobuf, PROTOBUF, &Vec::new()).unwrap();
    let unknown = [0xf8, 0x01, 0x05];
    let order = [&codec.encode(r#"{"id":1,"card":"4111"}"#, None, None).unwrap()[..], &unknown].concat();
    let expected = [&[8, 1][..], &unknown, &[0x4a, 2], b"DE"].concat();
    assert_eq!(edited(&codec, &order, "iban", Some("\"DE\"")), Ok(expected));

    let schema =
        r#"{"type":"record","name":"R","fields":[{"name":"a","type":"double"},{"name":"b","type":"int"}]}"#;
    let codec = Codec::compile(SchemaType::Avro, schema, &Vec::new()).unwrap();
    let odd_nan = [1, 0, 0, 0, 0, 0, 0xf8, 0xff];
    assert_eq!(
        edited(&codec, &[&odd_nan[..], &[2]].concat(), "b", Some("2")),
        Ok([&odd_nan[..], &[4]].concat())
    );
    assert!(edited(&codec, &[&odd_nan[..], &[2]].concat(), "b", None).is_err());
}

#[test]
fn a_template_names_the_fields_and_can_be_produced_as_it_is() {
    let json_schema = r##"{"type": "object", "required": ["id"], "properties": {"id": {"type": "integer", "minimum": 1},
        "state": {"enum": ["NEW"]}, "items": {"type": "array", "items": {"properties": {"sku": {"type": "string"}}}},
        "next": {"$ref": "#"}}}"##;
    for (kind, text) in
        [(SchemaType::Avro, AVRO), (SchemaType::Protobuf, PROTOBUF), (SchemaType::JsonSchema, json_schema)]
    {
        let json = ParsedSchema::parse(kind, text, Vec::new()).unwrap().template(None).unwrap().json;
        assert!(json.contains("\"sku\":\"\"") && json.contains("\"state\":\"NEW\""), "{json}");
        Codec::compile(kind, text, &Vec::new()).unwrap().encode(&json, None, None).unwrap();
    }
    let item = ParsedSchema::parse(SchemaType::Protobuf, PROTOBUF, Vec::new())
        .unwrap()
        .template(Some("Item"))
        .unwrap();
    assert_eq!(
        (item.json.as_str(), item.messages),
        (r#"{"sku":"","count":0}"#, vec!["Order".into(), "Item".into()])
    );
}
