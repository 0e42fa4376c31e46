//! Avro, Protobuf and JSON Schema: from bytes to JSON text, and back. Errors are clauses.

mod avro;
mod depth;
pub(crate) mod framing;
mod json_schema;
mod protobuf;
mod registry;
mod subjects;
pub(crate) mod varint;
mod vocabulary;

use std::io::Read;

pub(crate) use framing::{Datum, Framing, SchemaId};
pub(crate) use registry::{Miss, Registry};
pub(crate) use subjects::is_visible;
use vocabulary::Vocabulary;
pub(crate) use vocabulary::Whereabouts;
use weir_model::decoding::{SchemaType, UploadedSchema};

use self::depth::depth_of;
use crate::json::{self, Json, Picking, Strings, not_json};

const DEEPEST_SCHEMA: usize = 120;

/// A schema, ready for use.
pub(crate) struct Codec {
    language: Language,
    vocabulary: Vocabulary,
}

enum Language {
    Avro(avro::Avro),
    Protobuf(protobuf::Protobuf),
    JsonSchema(Result<Box<jsonschema::Validator>, String>),
}

/// Those that a schema refers to, each with the name that it uses for them.
type References = Vec<(String, String)>;

impl Codec {
    pub fn compile(kind: SchemaType, text: &str, references: &References) -> Result<Self, String> {
        if references
            .iter()
            .map(|(_, text)| &**text)
            .chain([text])
            .any(|text| depth_of(text) > DEEPEST_SCHEMA)
        {
            return Err(format!("the schema is nested more than {DEEPEST_SCHEMA} deep"));
        }
        Ok(Self::of(match kind {
            SchemaType::Avro => Language::Avro(avro::Avro::compile(text, references)?),
            SchemaType::Protobuf => Language::Protobuf(protobuf::Protobuf::compile(text, references)?),
            // Only writing needs the validator, so a schema that it rejects still lets records be read.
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
        let (text, kind) = (text_of(schema)?, type_of_upload(&schema.text));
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
        self.decode_with(datum, Strings::Written)
    }

    pub fn decode_with(&self, datum: Datum, strings: Strings) -> Result<String, String> {
        let mut json = Json::new(datum.bytes.len(), strings);
        match &self.language {
            Language::Avro(avro) => avro.decode(datum, &mut json)?,
            Language::Protobuf(protobuf) => protobuf.decode(datum, &mut json)?,
            Language::JsonSchema(_) => json.raw(
                serde_json::from_slice::<&serde_json::value::RawValue>(datum.bytes).map_err(not_json)?.get(),
            ),
        }
        json.finish()
    }

    /// Fills slots as its JSON would. It does not notice every datum that is broken.
    pub fn pick<'a>(&'a self, datum: Datum<'a>, picking: &mut Picking<'_, 'a>) -> Option<()> {
        match &self.language {
            Language::Avro(avro) => avro.pick(datum, picking),
            Language::Protobuf(protobuf) => protobuf.pick(datum, picking),
            Language::JsonSchema(_) => picking.pick_json(0, &mut json::Skimmer::new(datum.bytes)),
        }
    }

    /// Where its records can show this text, though their bytes lack it.
    pub fn whereabouts(&self, text: &str) -> Whereabouts {
        match self.language {
            Language::JsonSchema(_) => Whereabouts::Nowhere,
            _ => self.vocabulary.whereabouts(text),
        }
    }

    /// With an `id`, in the registry's framing.
    pub fn encode(&self, json: &str, id: Option<i32>, message: Option<&str>) -> Result<Vec<u8>, String> {
        json::check(json)?;
        if depth_of(json) > json::DEEPEST {
            return Err(format!("it is nested more than {} deep", json::DEEPEST));
        }
        let framing = if id.is_some() { Framing::Prefix } else { Framing::Bare };
        let bytes = match &self.language {
            Language::Avro(avro) => avro.encode(json, framing)?,
            Language::Protobuf(protobuf) => protobuf.encode(json, message, framing)?,
            Language::JsonSchema(validator) => {
                json_schema::checked(validator.as_ref().map_err(Clone::clone)?, json)?
            }
        };
        // Whatever is written must be readable.
        self.decode_with(Datum { bytes: &bytes, framing }, Strings::Omitted)?;
        Ok(id.into_iter().flat_map(|id| [0].into_iter().chain(id.to_be_bytes())).chain(bytes).collect())
    }
}

/// Java's parser allows comments in an .avsc, so many start with a licence.
pub(crate) fn type_of_upload(text: &str) -> SchemaType {
    let stripped = std::io::BufReader::with_capacity(1, json_comments::StripComments::new(text.as_bytes()));
    match stripped.bytes().map_while(Result::ok).find(u8::is_ascii_graphic) {
        Some(b'{' | b'[' | b'"') => SchemaType::Avro,
        _ => SchemaType::Protobuf,
    }
}

/// Parsers of times drop such digits without a word.
fn is_finer_than_nanoseconds(time: &str) -> bool {
    time.split_once('.').is_some_and(|(_, fraction)| {
        fraction.bytes().take_while(u8::is_ascii_digit).skip(9).any(|digit| digit != b'0')
    })
}

fn fitting<T>(read: Option<T>) -> Result<T, String> {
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
