//! Tests of decoding and encoding Avro.

use proptest::prelude::*;
use weir_model::decoding::SchemaType;

use super::super::Codec;
use super::super::framing::{Datum, Framing};

const ORDER: &str = r#"{"type": "record", "name": "Order", "namespace": "shop", "fields": [
    {"name": "id", "type": "long"},
    {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
    {"name": "day", "type": {"type": "int", "logicalType": "date"}},
    {"name": "at", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}], "default": null},
    {"name": "lines", "type": {"type": "array", "items": "shop.Line"}}]}"#;
const LINE: &str = r#"{"type": "record", "name": "Line", "namespace": "shop", "fields": [
    {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}}]}"#;

fn order() -> Codec {
    Codec::compile(SchemaType::Avro, ORDER, &vec![("shop.Line".into(), LINE.into())]).unwrap()
}

fn with_field(rest: &str) -> Codec {
    let schema = format!(r#"{{"type": "record", "name": "R", "fields": [{{"name": "v", "type": {rest}}}]}}"#);
    Codec::compile(SchemaType::Avro, &schema, &Vec::new()).unwrap()
}

fn decode(codec: &Codec, bytes: &[u8]) -> Result<String, String> {
    codec.decode(Datum { bytes, framing: Framing::Bare })
}

fn encode(codec: &Codec, json: &str) -> Result<Vec<u8>, String> {
    codec.encode(json, None, None)
}

#[test]
fn what_is_shown_can_be_written_again_with_every_digit() {
    let json = r#"{"id":9007199254740993,"total":-12345678901234567890.10,"day":"2026-01-31","at":"2026-01-31T10:00:00.000001Z","lines":[{"size":"L"}]}"#;
    assert_eq!(decode(&order(), &encode(&order(), json).unwrap()).unwrap(), json);
}

#[test]
fn what_does_not_fit_is_refused_with_its_field() {
    let error =
        |fields: &str| encode(&order(), &format!(r#"{{"id":1,"day":"2026-01-31",{fields}}}"#)).unwrap_err();
    assert!(error(r#""total":1.005,"lines":[]"#).starts_with("total: "));
    assert!(error(r#""total":1,"lines":[{"size":"M"}]"#).starts_with("lines: 0: size: "));
    assert!(error(r#""total":1,"lines":[],"note":"x""#).contains("no field \"note\""));
    assert!(error(r#""total":1"#).starts_with("lines: "));
}

#[test]
fn records_that_look_alike_keep_their_branch() {
    let event = |name| {
        format!(r#"{{"type": "record", "name": "{name}", "fields": [{{"name": "id", "type": "int"}}]}}"#)
    };
    let codec = with_field(&format!("[{}, {}]", event("Created"), event("Cancelled")));
    let shown = decode(&codec, &[2, 14]).unwrap();
    assert_eq!(shown, r#"{"v":{"@type":"Cancelled","id":7}}"#);
    for json in [&shown, r#"{"v":{"Cancelled":{"id":7}}}"#] {
        assert_eq!(encode(&codec, json), Ok(vec![2, 14]), "{json}");
    }
    let error = encode(&codec, r#"{"v":{"id":7}}"#).unwrap_err();
    assert!(error.contains("Created") && error.contains("Cancelled"), "{error}");
}

#[test]
fn a_number_takes_a_branch_that_holds_it_exactly() {
    for (union, number) in [
        (r#"["float", "double"]"#, "0.123456789012"),
        (r#"["double", "long"]"#, "9007199254740993"),
        (r#"["int", "long"]"#, "4294967296"),
    ] {
        let codec = with_field(union);
        let json = format!(r#"{{"v":{number}}}"#);
        let bytes = encode(&codec, &json).unwrap();
        assert_eq!((bytes[0], decode(&codec, &bytes).unwrap()), (2, json));
    }
}

#[test]
fn an_amount_in_quotes_is_never_taken_for_its_bytes() {
    let decimal = r#"{"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}"#;
    let codec = with_field(&format!(r#"{decimal}}}, {{"name": "note", "type": ["null", "string"]"#));
    let wrapped = |amount: &str| encode(&codec, &format!(r#"{{"v":"{amount}","note":{{"string":"x"}}}}"#));
    for amount in ["12.50", "£12.50", "1\u{a0}250", "7"] {
        assert!(wrapped(amount).unwrap_err().contains("without quotes"), "{amount}");
    }
    assert!(wrapped("twelve pounds fifty").is_err());
    assert_eq!(decode(&codec, &wrapped("\\u0004â").unwrap()).unwrap(), r#"{"v":12.50,"note":"x"}"#);
}

#[test]
fn a_map_that_looks_like_a_branch_is_named() {
    let codec = with_field(r#"["string", {"type": "map", "values": "string"}]"#);
    let bytes = b"\x02\x02\x0cstring\x02x\0";
    let shown = decode(&codec, bytes).unwrap();
    assert_eq!(shown, r#"{"v":{"@type":"map","value":{"string":"x"}}}"#);
    assert_eq!(encode(&codec, &shown).unwrap(), bytes);
}

#[test]
fn a_decimals_default_is_its_bytes() {
    let codec = with_field(
        r#"{"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}, "default": "2""#,
    );
    assert_eq!(decode(&codec, &encode(&codec, "{}").unwrap()).unwrap(), r#"{"v":0.50}"#);
}

#[test]
fn a_datum_can_be_neither_endlessly_deep_nor_endlessly_long() {
    assert!(decode(&with_field(r#"["null", "R"]"#), &[2; 100_000]).is_err());
    let nulls = with_field(r#"{"type": "array", "items": "null"}"#);
    assert!(decode(&nulls, &[0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 0]).is_err());
}

proptest! {
    #![proptest_config(weir_base::seeded!())]

    #[test]
    fn any_bytes_give_json_or_a_reason(bytes in prop::collection::vec(prop_oneof![0..6u8, any::<u8>()], 0..40)) {
        if let Ok(json) = decode(&order(), &bytes) {
            prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok(), "{json}");
        }
    }
}
