//! Avro, Protobuf and JSON Schema: from bytes to JSON text, and back. Errors are clauses.

mod avro;
mod avro_input;
mod protobuf;
mod protobuf_input;
mod registry;
mod subjects;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use registry::{Miss, Registry};
use serde_json::Value;
pub(crate) use subjects::is_visible;
use weir_model::decoding::{SchemaType, UploadedSchema};

/// A record can claim far more than it holds, such as a list of a billion nulls.
const LARGEST_JSON: usize = 32 << 20;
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

/// Parsers recurse once for each bracket.
fn depth_of(text: &str) -> usize {
    let depths = text.bytes().scan(0usize, |depth, byte| {
        *depth = depth
            .saturating_add_signed(isize::from(b"{[".contains(&byte)) - isize::from(b"}]".contains(&byte)));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Gives the registry's references, and never fetches anything.
struct Referenced(HashMap<String, Arc<Value>>);

impl jsonschema::Retrieve for Referenced {
    fn retrieve(
        &self,
        uri: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let found = self
            .0
            .iter()
            .filter(|(name, _)| uri.as_str().ends_with(name.as_str()))
            .max_by_key(|(name, _)| name.len());
        Ok(Value::clone(found.ok_or("it is not among the schema's references")?.1))
    }
}

fn validator(text: &str, references: &References) -> Result<Box<jsonschema::Validator>, String> {
    let parsed = references.iter().map(|(name, text)| {
        Ok((name.trim_start_matches("./").to_owned(), Arc::new(serde_json::from_str(text)?)))
    });
    let referenced = Referenced(parsed.collect::<serde_json::Result<_>>().map_err(not_json)?);
    let built = jsonschema::options()
        .with_retriever(referenced)
        .build(&serde_json::from_str(text).map_err(not_json)?);
    built.map(Box::new).map_err(|fault| format!("the schema can't be used ({:.300})", fault.to_string()))
}

/// JSON text that is being written.
#[derive(Default)]
struct Json(String);

impl Json {
    fn raw(&mut self, text: impl std::fmt::Display) -> Result<(), String> {
        std::fmt::Write::write_fmt(&mut self.0, format_args!("{text}")).map_err(|error| error.to_string())?;
        if self.0.len() > LARGEST_JSON { Err("it decodes to more than 32 MiB".into()) } else { Ok(()) }
    }

    fn text(&mut self, text: impl Into<String>) -> Result<(), String> {
        self.raw(Value::String(text.into()))
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.text(base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes))
    }

    /// JSON has no number for an infinity or a NaN.
    fn float(&mut self, number: impl std::fmt::Debug, is_finite: bool) -> Result<(), String> {
        if is_finite { self.raw(format_args!("{number:?}")) } else { self.text(format!("{number:?}")) }
    }

    /// From its digits without the point, in two's complement.
    fn decimal(&mut self, unscaled: &[u8], scale: i64) -> Result<(), String> {
        if unscaled.len() > 1000 || scale.abs() > 1000 {
            return Err("a decimal in it has more than a thousand digits".into());
        }
        self.raw(
            apache_avro::BigDecimal::new(num_bigint::BigInt::from_signed_bytes_be(unscaled), scale)
                .to_plain_string(),
        )
    }

    fn list<T>(
        &mut self,
        brackets: [char; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        self.0.push(brackets[0]);
        for (index, item) in items.into_iter().enumerate() {
            self.0.extend((index > 0).then_some(','));
            write(self, item)?;
        }
        self.raw(brackets[1])
    }

    fn object<T>(
        &mut self,
        fields: impl IntoIterator<Item = (String, T)>,
        mut write: impl FnMut(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        self.list(['{', '}'], fields, |json, (name, value)| {
            json.text(name)?;
            json.0.push(':');
            write(json, value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
