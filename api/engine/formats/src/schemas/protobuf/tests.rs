//! Tests of decoding and encoding Protobuf.

use weir_model::decoding::SchemaType;

use super::super::Codec;
use super::super::framing::{Datum, Framing};

fn compile(text: &str) -> Codec {
    Codec::compile(SchemaType::Protobuf, text, &Vec::new()).unwrap()
}

fn decode(codec: &Codec, bytes: &[u8]) -> Result<String, String> {
    codec.decode(Datum { bytes, framing: Framing::Prefix })
}

#[test]
fn a_message_after_a_map_has_the_index_that_java_gives_it() {
    let codec = compile(
        r#"syntax = "proto3"; message Outer { map<string, string> tags = 1; message Inner { int32 id = 1; } }"#,
    );
    let written = codec.encode(r#"{"id":7}"#, Some(1), Some("Outer.Inner")).unwrap();
    assert_eq!(written[5..], [4, 0, 0, 8, 7]);
    assert_eq!(decode(&codec, &written[5..]).unwrap(), r#"{"id":7}"#);
}

#[test]
fn the_last_of_a_oneof_counts_and_a_repeated_message_is_merged() {
    let codec = compile(
        r#"syntax = "proto3"; message A { oneof x { int32 a = 1; int32 b = 2; } B c = 3; } message B { int32 d = 1; int32 e = 2; }"#,
    );
    assert_eq!(
        decode(&codec, b"\0\x08\x01\x1a\x02\x08\x03\x10\x02\x1a\x02\x10\x04").unwrap(),
        r#"{"b":2,"c":{"d":3,"e":4}}"#
    );
}

#[test]
fn a_message_can_not_be_endlessly_deep() {
    let codec = compile(r#"syntax = "proto2"; message A { optional group G = 1 { optional int32 a = 2; } }"#);
    assert!(decode(&codec, &[&[0][..], &[0x0b; 100_000]].concat()).is_err());
}

#[test]
fn a_time_is_not_rounded() {
    let codec = compile(
        r#"syntax = "proto3"; import "google/protobuf/duration.proto"; message A { google.protobuf.Duration d = 1; }"#,
    );
    assert!(codec.encode(r#"{"d":"1.0000000001s"}"#, None, None).unwrap_err().contains("nanoseconds"));
}
