//! Avro, Protobuf and JSON Schema: from bytes to JSON text, and back. Errors are clauses.

mod avro;
mod avro_input;
mod depth;
mod json;
mod json_schema;
mod protobuf;
mod protobuf_input;
mod registry;
mod subjects;

pub(crate) use registry::{Miss, Registry};
use serde_json::Value;
pub(crate) use subjects::is_visible;
use weir_model::decoding::{SchemaType, UploadedSchema};

use self::depth::depth_of;
use self::json::Json;
use self::json_schema::validator;

const DEEPEST_SCHEMA: usize = 64;

/// A schema, ready for use.
pub(crate) enum Codec {
    Avro(avro::Avro),
    Protobuf(protobuf::Protobuf),
    JsonSchema(Result<Box<jsonschema::Validator>, String>),
}

/// Those that a schema refers to, each with the name that it uses for them.
type References = Vec<(String, String)>;

impl Codec {
    fn compile(kind: SchemaType, text: &str, references: &References) -> Result<Self, String> {
        if [text]
            .into_iter()
            .chain(references.iter().map(|(_, text)| &**text))
            .any(|text| depth_of(text) > DEEPEST_SCHEMA)
        {
            return Err(format!("the schema is nested more than {DEEPEST_SCHEMA} deep"));
        }
        Ok(match kind {
            SchemaType::Avro => Self::Avro(avro::Avro::compile(text, references)?),
            SchemaType::Protobuf => Self::Protobuf(protobuf::Protobuf::compile(text, references)?),
            // Only writing needs the validator, so a schema that it rejects still lets records be read.
            SchemaType::JsonSchema => Self::JsonSchema(validator(text, references)),
        })
    }

    pub fn uploaded(schema: &UploadedSchema, all: &[UploadedSchema]) -> Result<Self, String> {
        let kind = type_of_upload(&schema.text);
        let importable = all.iter().filter(|other| kind == SchemaType::Protobuf && other.name != schema.name);
        let references = importable.map(|other| (other.name.clone(), other.text.clone())).collect();
        let text = match kind {
            SchemaType::Avro => without_preamble(&schema.text),
            _ => schema.text.trim_start_matches('\u{feff}'),
        };
        match Self::compile(kind, text, &references)? {
            Self::Protobuf(protobuf) => protobuf.defaulting_to(schema.message.as_deref()).map(Self::Protobuf),
            other => Ok(other),
        }
    }

    pub fn kind(&self) -> SchemaType {
        match self {
            Self::Avro(_) => SchemaType::Avro,
            Self::Protobuf(_) => SchemaType::Protobuf,
            Self::JsonSchema(_) => SchemaType::JsonSchema,
        }
    }

    /// `is_framed` says that the bytes followed a registry's id.
    pub fn decode(&self, bytes: &[u8], is_framed: bool) -> Result<String, String> {
        match self {
            Self::Avro(avro) => avro.decode(bytes),
            Self::Protobuf(protobuf) => protobuf.decode(bytes, is_framed),
            Self::JsonSchema(_) => serde_json::from_slice::<&serde_json::value::RawValue>(bytes)
                .map(|json| json.get().to_owned())
                .map_err(not_json),
        }
    }

    /// With an `id`, in the registry's framing.
    pub fn encode(&self, json: &str, id: Option<i32>, message: Option<&str>) -> Result<Vec<u8>, String> {
        let value: Value = serde_json::from_str(json).map_err(not_json)?;
        let mut bytes: Vec<u8> =
            id.into_iter().flat_map(|id| [0].into_iter().chain(id.to_be_bytes())).collect();
        match self {
            Self::Avro(avro) => bytes.extend(avro.encode(json)?),
            Self::Protobuf(protobuf) => protobuf.encode(json, message, id.is_some(), &mut bytes)?,
            Self::JsonSchema(validator) => {
                let checked = validator.as_ref().map_err(Clone::clone)?.validate(&value);
                checked.map_err(|fault| {
                    format!(
                        "it does not fit the schema at \"{}\": {:.300}",
                        fault.instance_path(),
                        fault.to_string()
                    )
                })?;
                bytes.extend(json.bytes());
            }
        }
        Ok(bytes)
    }
}

pub(crate) fn type_of_upload(text: &str) -> SchemaType {
    if without_preamble(text).starts_with(['{', '[', '"']) { SchemaType::Avro } else { SchemaType::Protobuf }
}

/// Java's parser allows comments in an .avsc, so many start with a licence.
fn without_preamble(text: &str) -> &str {
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    let after = |text: &'_ str, start, end: &str| Some(text.strip_prefix(start)?.find(end)? + 2 + end.len());
    while let Some(length) = after(rest, "//", "\n").or_else(|| after(rest, "/*", "*/")) {
        rest = rest[length..].trim_start();
    }
    rest
}

/// The schema's id and what follows it, if the bytes are in the registry's framing.
pub(crate) fn unframe(bytes: &[u8]) -> Option<(i32, &[u8])> {
    let ([0, id @ ..], rest) = bytes.split_first_chunk::<5>()? else { return None };
    Some((i32::from_be_bytes(*id), rest)).filter(|(id, _)| *id > 0)
}

fn not_json(cause: serde_json::Error) -> String {
    format!("it is not JSON ({cause})")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn avro(text: &str) -> Codec {
        Codec::uploaded(&UploadedSchema { name: "a".into(), text: text.into(), message: None }, &[]).unwrap()
    }

    #[test]
    fn a_decimal_with_an_extreme_scale_is_refused() {
        let codec = avro(r#"{"type": "bytes", "logicalType": "big-decimal"}"#);
        let least_scale = [&[24, 2, 1][..], &[0xff; 9], &[1]].concat();
        assert!(codec.decode(&least_scale, false).unwrap_err().contains("thousand digits"));
        assert!(codec.encode("\"1e9223372036854775808\"", None, None).is_err());
    }

    #[test]
    fn whatever_nesting_is_written_can_be_read() {
        let codec = avro(
            r#"{"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]}"#,
        );
        let chain = |links| format!("{}null{}", r#"{"next":"#.repeat(links), "}".repeat(links));
        let longest =
            (1..).take_while(|links| codec.encode(&chain(*links), None, None).is_ok()).last().unwrap();
        let written = codec.encode(&chain(longest), None, None).unwrap();
        let runtime = crate::tasks::runtime(tokio::runtime::Builder::new_multi_thread()).unwrap();
        let read = runtime.block_on(runtime.spawn_blocking(move || codec.decode(&written, false))).unwrap();
        assert_eq!((longest, read), (32, Ok(chain(32))));
    }

    #[test]
    fn unions_that_look_alike_are_not_tried_for_ever() {
        let second = r#"{"type": "record", "name": "B", "fields": [{"name": "next", "type": ["A", "B"]}]}"#;
        let codec = avro(&format!(
            r#"{{"type": "record", "name": "A", "fields": [{{"name": "next", "type": ["A", {second}]}}]}}"#
        ));
        let endless = format!("{}1{}", r#"{"next":"#.repeat(30), "}".repeat(30));
        assert!(codec.encode(&endless, None, None).unwrap_err().contains("too many ways"));
    }

    #[test]
    fn an_upload_is_known_by_what_follows_its_comments() {
        let kind_of = |text: &str| {
            let schema = UploadedSchema { name: "a".into(), text: text.into(), message: None };
            Codec::uploaded(&schema, &[]).map(|codec| codec.kind())
        };
        let preamble = "\u{feff}/* A licence. */\r\n// More.\r\n";
        assert_eq!(kind_of(&format!("{preamble}{{\"type\": \"long\"}}")), Ok(SchemaType::Avro));
        assert_eq!(
            kind_of(&format!("{preamble}syntax = \"proto3\"; message A {{}}")),
            Ok(SchemaType::Protobuf)
        );
    }
}
