//! A subject in the file of a desired state.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use weir_model::decoding::SchemaType;
use weir_model::schemas::CompatibilityLevel;

use crate::arguments::parse_word;
use crate::desired::scope::{Scope, within};
use crate::exit::Failure;
use crate::schemas::{parse_type, read_schema};

#[derive(Debug, PartialEq)]
pub struct DesiredSubject {
    pub schema: Schema,
    pub references: Vec<Reference>,
    /// Without it, the subject keeps the level that it has.
    pub level: Option<Level>,
}

#[derive(Debug, PartialEq)]
pub enum Schema {
    Text(SchemaType, String),
    /// The path is relative to the file of the desired state.
    File(Option<SchemaType>, PathBuf),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Level {
    Own(CompatibilityLevel),
    Inherited,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub name: String,
    pub subject: String,
    /// Without it, the reference is to the subject's latest version, whichever number that has in a registry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenSubject {
    name: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    schema: Option<String>,
    file: Option<String>,
    references: Option<Vec<Reference>>,
    compatibility: Option<String>,
}

impl WrittenSubject {
    /// Returns the subject with its name.
    pub fn checked(self, scope: &Scope) -> Result<(String, DesiredSubject), String> {
        let Self { name, kind, schema, file, references, compatibility } = self;
        within(&scope.subjects, &name, "subjects")?;
        let kind = kind.as_deref().map(parse_type).transpose();
        let schema = match (kind.map_err(|cause| format!("type of {name}: {cause}"))?, schema, file) {
            (Some(kind), Some(text), None) => Schema::Text(kind, text),
            (None, Some(_), None) => {
                return Err(format!("{name} needs a type: avro, protobuf or json_schema"));
            }
            (kind, None, Some(path)) => Schema::File(kind, path.into()),
            _ => return Err(format!("{name} needs either a schema or a file")),
        };
        let references = references.unwrap_or_default();
        if references.iter().any(|reference| reference.version.is_some_and(|version| version < 1)) {
            return Err(format!(
                "a reference of {name} has a version below 1. Leave it out to use the latest version"
            ));
        }
        let level = compatibility.as_deref().map(parse_level).transpose();
        let level = level.map_err(|cause| format!("compatibility of {name}: {cause}, or `inherit`"))?;
        Ok((name, DesiredSubject { schema, references, level }))
    }
}

fn parse_level(written: &str) -> Result<Level, String> {
    if written.trim().eq_ignore_ascii_case("inherit") {
        Ok(Level::Inherited)
    } else {
        parse_word(written).map(Level::Own)
    }
}

impl Schema {
    pub fn read(&self, folder: &Path) -> Result<(SchemaType, String), Failure> {
        match self {
            Self::Text(kind, text) => Ok((*kind, text.clone())),
            Self::File(kind, path) => read_schema(&folder.join(path), *kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::desired::Desired;

    #[test]
    fn a_mistake_gets_its_line_and_its_cause() {
        for (entry, words) in [
            ("{name: b, schema: x}", "needs a type"),
            ("{name: b, type: avro}", "either a schema or a file"),
            ("{name: b, type: avro, schema: x, file: b.avsc}", "either a schema or a file"),
            ("{name: b, file: b.avsc, compatibility: backwards}", "`backward_transitive`"),
            ("{name: b, file: b.avsc, references: [{name: a, subject: a, version: -1}]}", "below 1"),
            ("{name: a, file: a.avsc}", "given twice"),
            ("{name: c, file: c.avsc}", "outside scope.subjects"),
        ] {
            let file =
                format!("scope: {{subjects: [a, b]}}\nsubjects:\n- {{name: a, file: a.avsc}}\n- {entry}");
            let error = Desired::parse(file.as_bytes()).unwrap_err();
            assert!(error.starts_with("line 4") && error.contains(words), "{error}");
        }
    }
}
