//! Converts between bytes and JSON text with Avro, Protobuf and JSON Schema, and compares schemas. Errors are
//! lowercase phrases, for callers to put in their own messages.

mod avro;
mod depth;
mod differences;
#[cfg(test)]
mod editing_tests;
mod framing;
mod json_schema;
mod misfit;
mod parsed;
mod protobuf;
mod registry;
mod varint;
mod vocabulary;

use std::io::Read;

use weir_model::decoding::{SchemaType, UploadedSchema};

use self::avro::Avro;
use self::depth::depth_of;
pub use self::differences::{Difference, Differences};
pub use self::framing::{Datum, Framing, SchemaId};
pub(crate) use self::framing::{in_headers, in_prefix};
pub use self::parsed::{ParsedSchema, Readability, Template, type_in_words};
use self::protobuf::Protobuf;
pub use self::registry::names::{in_context_of, is_visible, segment_of, split_context, topic_of};
pub use self::registry::{ACCEPTED, RegisteredSchema, Registry, SchemaError};
pub(crate) use self::varint::take;
pub(crate) use self::vocabulary::TextLocation;
use self::vocabulary::Vocabulary;
use weir_json::{self as json, Extraction, JsonWriter, MAX_DEPTH, Skimmer, StringMode, not_json};

const MAX_SCHEMA_DEPTH: usize = 120;
const MAX_TEMPLATE_DEPTH: usize = 8;
const MAX_TEMPLATE_VALUES: usize = 2000;

/// A compiled schema, which decodes and encodes records.
pub struct Codec {
    language: Language,
    vocabulary: Vocabulary,
}

enum Language {
    Avro(Avro),
    Protobuf(Protobuf),
    JsonSchema(Result<Box<jsonschema::Validator>, String>),
}

/// The schemas that a schema refers to. Each is the name used for it, and its text.
type References = Vec<(String, String)>;

impl Codec {
    pub fn compile(kind: SchemaType, text: &str, references: &References) -> Result<Self, String> {
        if references
            .iter()
            .map(|(_, text)| &**text)
            .chain([text])
            .any(|text| depth_of(text) > MAX_SCHEMA_DEPTH)
        {
            return Err(format!("the schema is nested more than {MAX_SCHEMA_DEPTH} levels deep"));
        }
        Ok(Self::of(match kind {
            SchemaType::Avro => Language::Avro(Avro::compile(text, references)?),
            SchemaType::Protobuf => Language::Protobuf(Protobuf::compile(text, references)?),
            // Only producing needs the validator, so records can still be read with a schema that it rejects.
            SchemaType::JsonSchema => Language::JsonSchema(json_schema::validator(text, references)),
        }))
    }

    fn of(language: Language) -> Self {
        let vocabulary = match &language {
            Language::Avro(avro) => avro.vocabulary(),
            Language::Protobuf(protobuf) => protobuf.vocabulary(),
            Language::JsonSchema(_) => Vocabulary::new(),
        };
        Self { language, vocabulary }
    }

    pub fn uploaded(schema: &UploadedSchema, all: &[UploadedSchema]) -> Result<Self, String> {
        let text_of =
            |schema: &UploadedSchema| weir_model::text::of_file(schema.text.as_bytes()).map(String::from);
        let text = text_of(schema)?;
        let kind = type_of_upload(&schema.text);
        let importable = all.iter().filter(|other| kind == SchemaType::Protobuf && other.name != schema.name);
        let references =
            importable.filter_map(|other| Some((other.name.clone(), text_of(other).ok()?))).collect();
        let codec = Self::compile(kind, &text, &references)?;
        match codec.language {
            Language::Protobuf(protobuf) => Ok(Self {
                language: Language::Protobuf(protobuf.defaulting_to(schema.message.as_deref())?),
                ..codec
            }),
            _ => Ok(codec),
        }
    }

    pub fn kind(&self) -> SchemaType {
        match self.language {
            Language::Avro(_) => SchemaType::Avro,
            Language::Protobuf(_) => SchemaType::Protobuf,
            Language::JsonSchema(_) => SchemaType::JsonSchema,
        }
    }

    pub fn decode(&self, datum: Datum) -> Result<String, String> {
        self.decode_with(datum, StringMode::Written)
    }

    pub fn decode_with(&self, datum: Datum, strings: StringMode) -> Result<String, String> {
        let mut json = JsonWriter::new(datum.bytes.len(), strings);
        match &self.language {
            Language::Avro(avro) => avro.decode(datum, &mut json)?,
            Language::Protobuf(protobuf) => protobuf.decode(datum, &mut json)?,
            Language::JsonSchema(_) => json.raw(
                serde_json::from_slice::<&serde_json::value::RawValue>(datum.bytes).map_err(not_json)?.get(),
            ),
        }
        json.finish()
    }

    /// Extracts the same field values as decoding to JSON would give. It does not detect every malformed
    /// datum.
    pub fn extract<'a>(&'a self, datum: Datum<'a>, extraction: &mut Extraction<'_, 'a>) -> Option<()> {
        match &self.language {
            Language::Avro(avro) => avro.extract(datum, extraction),
            Language::Protobuf(protobuf) => protobuf.extract(datum, extraction),
            Language::JsonSchema(_) => extraction.extract_json(0, &mut Skimmer::new(datum.bytes)),
        }
    }

    /// Where this text can appear in a decoded record whose raw bytes do not contain it.
    pub fn text_location(&self, text: &str) -> TextLocation {
        match self.language {
            Language::JsonSchema(_) => TextLocation::OnlyInRawBytes,
            _ => self.vocabulary.text_location(text),
        }
    }

    /// If `id` is given, the result is in the registry's wire format.
    pub fn encode(&self, json: &str, id: Option<i32>, message: Option<&str>) -> Result<Vec<u8>, String> {
        json::check(json)?;
        if depth_of(json) > MAX_DEPTH {
            return Err(format!("it is nested more than {} levels deep", MAX_DEPTH));
        }
        let framing = if id.is_some() { Framing::Prefix } else { Framing::Bare };
        let bytes = match &self.language {
            Language::Avro(avro) => avro.encode(json, framing)?,
            Language::Protobuf(protobuf) => protobuf.encode(json, message, framing)?,
            Language::JsonSchema(validator) => {
                json_schema::checked(validator.as_ref().map_err(Clone::clone)?, json)?
            }
        };
        // Never produce a record that Weir could not decode.
        self.decode_with(Datum { bytes: &bytes, framing }, StringMode::Omitted)?;
        Ok(id.into_iter().flat_map(|id| [0].into_iter().chain(id.to_be_bytes())).chain(bytes).collect())
    }

    /// Returns the datum's bytes with one field set, or without `new` removed. The error repeats nothing of the datum.
    pub(crate) fn edit(&self, datum: Datum, path: &[String], new: Option<&str>) -> Result<Vec<u8>, String> {
        let unfit = |_| "the record does not fit its own schema".to_owned();
        self.decode_with(datum, StringMode::Omitted).map_err(unfit)?;
        match &self.language {
            Language::Avro(avro) => avro.edit(datum, path, new),
            Language::Protobuf(protobuf) => protobuf.edit(datum, path, new),
            Language::JsonSchema(_) => {
                json::edited(&String::from_utf8_lossy(datum.bytes), path, new).map(Vec::from)
            }
        }
    }

    /// Checks a datum once all its edits are made. The error repeats nothing of the datum.
    pub(crate) fn check_edited(&self, datum: Datum) -> Result<(), String> {
        let unfit = |_| "it would no longer fit its schema".to_owned();
        self.decode_with(datum, StringMode::Omitted).map_err(unfit)?;
        if let Language::JsonSchema(validator) = &self.language {
            let validator = validator.as_ref().map_err(Clone::clone)?;
            json_schema::checked(validator, &String::from_utf8_lossy(datum.bytes)).map_err(unfit)?;
        }
        Ok(())
    }

    /// For Avro and Protobuf. The error is a lowercase phrase.
    pub fn template(&self, message: Option<&str>) -> Result<Template, String> {
        match &self.language {
            Language::Protobuf(protobuf) => {
                let (message, json) = protobuf.template(message)?;
                Ok(Template { json, message: Some(message), messages: protobuf.message_names() })
            }
            Language::Avro(avro) => {
                let json = avro
                    .sample()
                    .and_then(|bytes| self.decode(Datum { bytes: &bytes, framing: Framing::Bare }).ok());
                Ok(Template { json: json.unwrap_or("{}".into()), message: None, messages: Vec::new() })
            }
            Language::JsonSchema(_) => Err("a JSON Schema's template needs its text".into()),
        }
    }

    /// For Protobuf: the full name of the message in a datum.
    pub fn message_in(&self, datum: Datum) -> Option<String> {
        if let Language::Protobuf(protobuf) = &self.language { protobuf.name_of(datum) } else { None }
    }
}

/// Tells Avro from Protobuf. It skips comments, since Java's parser allows them in an .avsc and many start
/// with a licence.
pub fn type_of_upload(text: &str) -> SchemaType {
    let stripped = std::io::BufReader::with_capacity(1, json_comments::StripComments::new(text.as_bytes()));
    match stripped.bytes().map_while(Result::ok).find(u8::is_ascii_graphic) {
        Some(b'{' | b'[' | b'"') => SchemaType::Avro,
        _ => SchemaType::Protobuf,
    }
}

/// The parsers of times would silently drop such digits.
fn is_finer_than_nanoseconds(time: &str) -> bool {
    time.split_once('.').is_some_and(|(_, fraction)| {
        fraction.bytes().take_while(u8::is_ascii_digit).skip(9).any(|digit| digit != b'0')
    })
}

fn or_mismatch<T>(read: Option<T>) -> Result<T, String> {
    read.ok_or_else(|| "it does not fit the schema".to_owned())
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
