//! Subjects as an export writes them, each with its latest version.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_saphyr::LitString;
use weir_model::schemas::{SchemaReference, SubjectState};

use super::file::Reference;
use super::{Versions, latest_version, read_subjects, read_versions};
use crate::api::Api;
use crate::desired::left_out;
use crate::desired::scope::Scope;
use crate::exit::Result;
use crate::output;

#[derive(Serialize)]
pub struct SubjectEntry {
    name: String,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    compatibility: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<Reference>,
    schema: SchemaText,
}

#[derive(Serialize)]
#[serde(untagged)]
enum SchemaText {
    Block(LitString),
    Inline(String),
}

/// None if the section is left out.
pub fn export(api: &Api, scope: &Scope) -> Result<Option<Vec<SubjectEntry>>> {
    let real = match read_subjects(api, &scope.subjects) {
        Ok(real) => real,
        Err(failure) => return left_out("subjects", scope, failure),
    };
    let referenced = real.values().flat_map(|subject| &subject.references).map(|it| it.subject.clone());
    let versions = read_versions(api, BTreeSet::from_iter(referenced.filter(|it| real.contains_key(it))))?;
    let entries = Vec::from_iter(real.into_values().map(|subject| entry(subject, &versions)));
    for SubjectEntry { name, references, .. } in &entries {
        for Reference { subject, version, .. } in references {
            if let Some(version) = version {
                output::remark(&format!(
                    "note: {name} refers to version {version} of {subject}, which is not in this export. In \
                     another registry, that number may stand for another schema."
                ));
            }
        }
    }
    Ok(Some(entries))
}

/// `versions` has only subjects that are exported. A reference to the latest of one needs no number.
fn entry(state: SubjectState, versions: &Versions) -> SubjectEntry {
    let SubjectState { name, kind, schema, references, compatibility } = state;
    let references = references.into_iter().map(|SchemaReference { name, subject, version }| {
        let is_exported = latest_version(versions, &subject) == Some(version);
        Reference { name, subject, version: (!is_exported).then_some(version) }
    });
    // The empty lines at the end of a block would be lost at the end of the file.
    let is_block = schema.trim().contains('\n') && !schema.ends_with("\n\n");
    SubjectEntry {
        name,
        kind: kind.as_str(),
        compatibility: compatibility.map(|level| level.as_str()),
        references: references.collect(),
        schema: if is_block { SchemaText::Block(LitString(schema)) } else { SchemaText::Inline(schema) },
    }
}

#[cfg(test)]
mod tests {
    use weir_model::decoding::SchemaType;
    use weir_model::schemas::CompatibilityLevel;

    use super::super::file::{Level, Schema};
    use super::*;
    use crate::desired::Desired;
    use crate::desired::export::{Exported, to_yaml};

    #[test]
    fn a_schema_reads_back_the_same_and_only_an_older_reference_keeps_its_number() {
        let versions = Versions::from([("customer".to_owned(), vec![1, 2])]);
        let reference = |version| SchemaReference { name: "c".into(), subject: "customer".into(), version };
        for text in
            [r#"{"type":"string"}"#, r#""string""#, "a {\n\tb;\n\n}\n", " a\nb", "a\r\nb\r\n", "a\nb\n\n"]
        {
            let state = SubjectState {
                name: "order".into(),
                kind: SchemaType::JsonSchema,
                schema: text.into(),
                references: vec![reference(1), reference(2)],
                compatibility: Some(CompatibilityLevel::None),
            };
            let exported = Exported { subjects: Some(vec![entry(state, &versions)]), ..Exported::default() };
            let yaml = format!("{}\n", to_yaml(&Scope::default(), &exported).unwrap());
            let read = Desired::parse(yaml.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
            let read = read.subjects.unwrap().remove("order").unwrap();
            assert_eq!(read.schema, Schema::Text(SchemaType::JsonSchema, text.into()), "{yaml}");
            assert_eq!(read.level, Some(Level::Own(CompatibilityLevel::None)), "{yaml}");
            assert_eq!(
                Vec::from_iter(read.references.iter().map(|it| it.version)),
                [Some(1), None],
                "{yaml}"
            );
        }
    }
}
