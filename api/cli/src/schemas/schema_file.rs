//! A schema in a file, with its type and its references.

use std::path::{Path, PathBuf};

use clap::Args;
use weir_model::decoding::SchemaType;
use weir_model::schemas::{SchemaReference, SchemaRegistration};

use crate::arguments::parse_word;
use crate::exit::Result;
use crate::files::{self, in_file};

#[derive(Args)]
pub struct SchemaFlags {
    /// An .avsc, .proto or JSON Schema file. Give - for standard input
    file: PathBuf,
    /// The subject that the schema belongs to
    #[arg(long)]
    pub subject: String,
    /// The schema type: avro, protobuf or json_schema [default: taken from the file's extension]
    #[arg(long = "type", value_parser = parse_type, value_name = "TYPE")]
    kind: Option<SchemaType>,
    /// A schema that this one refers to, under the name that this one uses for it. Can be repeated
    #[arg(long, value_parser = parse_reference, value_name = "NAME=SUBJECT:VERSION")]
    reference: Vec<SchemaReference>,
}

impl SchemaFlags {
    pub fn read(&self) -> Result<SchemaRegistration> {
        let (kind, schema) = read_schema(&self.file, self.kind)?;
        Ok(SchemaRegistration { kind, schema, references: Some(self.reference.clone()) })
    }
}

/// Without a type, the file's extension decides.
pub fn read_schema(file: &Path, kind: Option<SchemaType>) -> Result<(SchemaType, String)> {
    let text = files::read_text(file)?.replace("\r\n", "\n");
    let kind = kind.or_else(|| SchemaType::of_file(file, &text)).ok_or_else(|| {
        in_file(file)(
            "the file name does not show the schema type, so give the type: avro, protobuf or json_schema"
                .into(),
        )
    })?;
    Ok((kind, text))
}

/// It also takes `JSON`, which is the registry's own word for a JSON Schema.
pub fn parse_type(written: &str) -> std::result::Result<SchemaType, String> {
    if written.trim().eq_ignore_ascii_case("json") { Ok(SchemaType::JsonSchema) } else { parse_word(written) }
}

/// A subject in a context has colons of its own, so the version follows the last one.
fn parse_reference(written: &str) -> std::result::Result<SchemaReference, String> {
    let parsed = written.split_once('=').and_then(|(name, target)| {
        let (subject, version) = target.rsplit_once(':')?;
        let version = version.trim().parse::<i32>().ok().filter(|version| *version > 0)?;
        let reference = SchemaReference { name: name.into(), subject: subject.into(), version };
        (!name.is_empty() && !subject.is_empty()).then_some(reference)
    });
    parsed.ok_or_else(|| "expected NAME=SUBJECT:VERSION, such as shop.Customer=customer-value:1".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_schema_is_taken_as_people_spell_it() {
        for written in ["JSON", "json-schema", "JsonSchema"] {
            assert_eq!(parse_type(written), Ok(SchemaType::JsonSchema), "{written}");
        }
    }

    #[test]
    fn a_reference_may_have_colons_in_its_name_and_its_subject() {
        let SchemaReference { name, subject, version } = parse_reference("urn:a.json=:.eu:a:12").unwrap();
        assert_eq!((name.as_str(), subject.as_str(), version), ("urn:a.json", ":.eu:a", 12));
        for written in ["a", "a=b", "a=b:latest", "a=b:0", "=b:1", "a=:1"] {
            assert!(parse_reference(written).is_err(), "{written}");
        }
    }
}
