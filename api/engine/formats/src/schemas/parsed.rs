//! A schema with the schemas that it refers to, for comparing it with another and trying it on records.

use weir_model::decoding::SchemaType;

use super::differences::{Differences, Harm};
use super::framing::Datum;
use super::misfit::Misfit;
use super::{Codec, Language, References, json_schema};
use weir_json::StringMode;

pub struct ParsedSchema {
    codec: Codec,
    text: String,
    references: References,
}

/// JSON that a person can start a new record from.
pub struct Template {
    pub json: String,
    /// For Protobuf: the message that it is for, and all that could be chosen.
    pub message: Option<String>,
    pub messages: Vec<String>,
}

/// What a consumer with a new schema would make of a record.
#[derive(Debug, PartialEq)]
pub enum Readability {
    Readable,
    /// The reason is a sentence that names a field, and repeats nothing of the record.
    Unreadable(String),
    /// The record says nothing about the schema, as when it is damaged or its own schema is not known.
    NotJudged,
    /// The registry did not give the record's own schema. The cause is a lowercase phrase.
    SchemaUnavailable(String),
}

/// The name of a type of schema, as it is written in a sentence.
pub fn type_in_words(kind: SchemaType) -> &'static str {
    match kind {
        SchemaType::Avro => "Avro",
        SchemaType::Protobuf => "Protobuf",
        SchemaType::JsonSchema => "JSON Schema",
    }
}

impl ParsedSchema {
    /// The error is a lowercase phrase.
    pub fn parse(kind: SchemaType, text: &str, references: References) -> Result<Self, String> {
        Ok(Self { codec: Codec::compile(kind, text, &references)?, text: text.to_owned(), references })
    }

    /// Parsing accepts whatever records may have been written with. This also refuses what a registry
    /// refuses in a new version. The error is a lowercase phrase.
    pub fn check_as_new(&self) -> Result<(), String> {
        match &self.codec.language {
            Language::Avro(avro) => {
                avro.check_as_new().map_err(|cause| format!("the schema is not valid Avro ({cause:.300})"))
            }
            Language::Protobuf(_) | Language::JsonSchema(Ok(_)) => Ok(()),
            Language::JsonSchema(Err(cause)) => Err(cause.clone()),
        }
    }

    /// The error is a lowercase phrase.
    pub fn template(&self, message: Option<&str>) -> Result<Template, String> {
        match &self.codec.language {
            Language::JsonSchema(_) => {
                let json =
                    json_schema::template(&json_schema::Documents::parse(&self.text, &self.references)?);
                Ok(Template { json, message: None, messages: Vec::new() })
            }
            _ => self.codec.template(message),
        }
    }

    /// Confluent's registry accepts such a default unless it is set to validate them. It is a lowercase phrase.
    pub fn unsound_default(&self) -> Option<String> {
        if let Language::Avro(avro) = &self.codec.language { avro.unsound_default() } else { None }
    }

    /// The error is a lowercase phrase.
    pub fn differences_from(&self, older: &Self) -> Result<Differences, String> {
        let mut found = Differences::default();
        match (&older.codec.language, &self.codec.language) {
            (Language::Avro(old), Language::Avro(new)) => new.add_differences_from(old, &mut found),
            (Language::Protobuf(old), Language::Protobuf(new)) => new.add_differences_from(old, &mut found),
            (Language::JsonSchema(_), Language::JsonSchema(_)) => {
                let old = json_schema::Documents::parse(&older.text, &older.references)?;
                let new = json_schema::Documents::parse(&self.text, &self.references)?;
                json_schema::add_differences(&old, &new, &mut found);
            }
            _ => {
                let [before, after] = [older, self].map(|schema| type_in_words(schema.codec.kind()));
                let clause = format!("changes from {before} to {after}");
                found.changed("", before, after, &clause, Harm::Always(true, true));
            }
        }
        Ok(found)
    }

    /// Tries a record that was written with the schema `writer`.
    pub(crate) fn try_datum(&self, writer: &Codec, datum: Datum) -> Readability {
        // This also bounds the depth and the size of what is walked below.
        if writer.decode_with(datum, StringMode::Omitted).is_err() {
            return Readability::NotJudged;
        }
        match (&writer.language, &self.codec.language) {
            (Language::Avro(writer), Language::Avro(reader)) => reader.try_reading(writer, datum).into(),
            (Language::Protobuf(writer), Language::Protobuf(reader)) => {
                reader.try_reading(writer, datum).into()
            }
            (Language::JsonSchema(_), Language::JsonSchema(_)) => self.try_json(datum.bytes),
            _ => {
                let [written, read] = [writer, &self.codec].map(|codec| type_in_words(codec.kind()));
                Readability::Unreadable(format!(
                    "The record was written with {written}, and not with {read}."
                ))
            }
        }
    }

    /// Tries a record that is JSON. Only a JSON Schema says anything about that.
    pub(crate) fn try_json(&self, json: &[u8]) -> Readability {
        let Language::JsonSchema(Ok(validator)) = &self.codec.language else { return Readability::NotJudged };
        match serde_json::from_slice::<serde_json::Value>(json) {
            Ok(record) => json_schema::try_reading(validator, &record).into(),
            Err(_) => Readability::NotJudged,
        }
    }
}

impl From<Result<(), Misfit>> for Readability {
    fn from(read: Result<(), Misfit>) -> Self {
        read.map_or_else(|misfit| Self::Unreadable(misfit.to_string()), |()| Self::Readable)
    }
}

#[cfg(test)]
impl ParsedSchema {
    /// Each difference from `older`, as its path and `b` if it breaks backward, `f` if forward, or `?`.
    pub(super) fn outline_from(&self, older: &Self) -> Vec<String> {
        let found = self.differences_from(older).unwrap().found;
        Vec::from_iter(found.iter().map(|it| {
            let marks = [(it.breaks_backward, "b"), (it.breaks_forward, "f"), (!it.is_judged, "?")];
            let marks =
                String::from_iter(marks.into_iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| mark));
            format!("{}:{marks}", it.path)
        }))
    }

    /// Why it can't read this JSON after `writer` has encoded it, or None if it can.
    pub(super) fn misfit_of(&self, writer: &Self, json: &str) -> Option<String> {
        let bytes = writer.codec.encode(json, None, None).unwrap();
        match self.try_datum(&writer.codec, Datum { bytes: &bytes, framing: super::Framing::Bare }) {
            Readability::Readable => None,
            Readability::Unreadable(reason) => Some(reason),
            _ => panic!("{json} was not judged"),
        }
    }
}
