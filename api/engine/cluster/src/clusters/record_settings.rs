//! A cluster's formats, masks and uploaded schemas, as they are stored in its row.

use serde::{Deserialize, Serialize};
use weir_base::opaque::{digest, to_text};
use weir_base::versions::VersionedContents;
use weir_model::decoding::{FormatRule, MaskRule, RecordFormat, RecordSettings, UploadedSchema};

type FormatAndSchema = (Option<String>, Option<String>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredSettings {
    /// Each rule is a topic pattern, then the format and schema of the key and of the value.
    formats: Vec<(String, [FormatAndSchema; 2])>,
    pub masks: Vec<(String, Vec<String>)>,
    /// Each schema is its name, its text and its Protobuf message's name.
    schemas: Vec<(String, String, Option<String>)>,
    pub max_bytes_per_second: Option<i64>,
}

impl StoredSettings {
    pub fn of(settings: RecordSettings) -> Self {
        let side =
            |format: Option<RecordFormat>, schema| (format.map(|format| format.as_str().to_owned()), schema);
        let formats = settings.formats.into_iter().map(|rule| {
            (
                rule.topics,
                [side(rule.key_format, rule.key_schema), side(rule.value_format, rule.value_schema)],
            )
        });
        Self {
            formats: formats.collect(),
            masks: settings.masks.into_iter().map(|rule| (rule.topics, rule.fields)).collect(),
            schemas: settings
                .schemas
                .into_iter()
                .map(|schema| (schema.name, schema.text, schema.message))
                .collect(),
            max_bytes_per_second: settings.max_bytes_per_second,
        }
    }

    pub fn present(&self) -> RecordSettings {
        RecordSettings {
            formats: self.format_rules().collect(),
            masks: self.masks.iter().cloned().map(|(topics, fields)| MaskRule { topics, fields }).collect(),
            schemas: self.uploaded_schemas().collect(),
            max_bytes_per_second: self.max_bytes_per_second,
        }
    }

    pub fn format_rules(&self) -> impl Iterator<Item = FormatRule> {
        self.formats.iter().cloned().map(
            |(topics, [(key_format, key_schema), (value_format, value_schema)])| {
                let [key_format, value_format] =
                    [key_format, value_format].map(|word| RecordFormat::parse(&word?));
                FormatRule { topics, key_format, value_format, key_schema, value_schema }
            },
        )
    }

    pub fn uploaded_schemas(&self) -> impl Iterator<Item = UploadedSchema> {
        self.schemas.iter().cloned().map(|(name, text, message)| UploadedSchema { name, text, message })
    }

    pub fn with_version(&self) -> (RecordSettings, String) {
        (self.present(), VersionedContents::of(self.described()).version())
    }

    pub fn described(&self) -> [(&'static str, String); 4] {
        let formats = self.formats.iter().map(|(topics, sides)| {
            let [key, value] = sides
                .each_ref()
                .map(|(format, schema)| schema.as_deref().or(format.as_deref()).unwrap_or("auto"));
            format!("{topics}: key {key}, value {value}")
        });
        let masks = self.masks.iter().map(|(topics, fields)| format!("{topics}: {}", fields.join(", ")));
        let schemas = self.schemas.iter().map(|(name, text, message)| {
            format!("{name} ({:.8})", to_text(digest(&format!("{text} {message:?}"))))
        });
        let joined = |parts: Vec<String>| parts.join("; ");
        let rate = self.max_bytes_per_second.map(|rate| rate.to_string()).unwrap_or_default();
        [
            ("formats", joined(formats.collect())),
            ("masks", joined(masks.collect())),
            ("schemas", joined(schemas.collect())),
            ("bytes a second", rate),
        ]
    }
}
