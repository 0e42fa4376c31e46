//! What an administrator sets about a cluster's records.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_model::access::matches;
use weir_model::audit::Administration;
use weir_model::decoding::{FormatRule, MaskRule, RecordFormat, RecordSettings, UploadedSchema};

use weir_model::patterns::is_topic_letter;

use super::masks;
use crate::audit::Deed;
use crate::clusters::{self, Cluster};
use crate::directory::Amendment;
use crate::opaque::{digest, to_text};
use crate::schemas::Codec;
use crate::versions::Contents;
use crate::wording::quoted;
use crate::{Caller, Engine, Error, Result};

const MOST_RULES: usize = 200;
const LARGEST_SCHEMA: usize = 256 << 10;
const LEAST_RATE: i64 = 64 << 10;

type FormatAndSchema = (Option<String>, Option<String>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredSettings {
    /// A pattern, then for the key and for the value.
    formats: Vec<(String, [FormatAndSchema; 2])>,
    masks: Vec<(String, Vec<String>)>,
    /// A name, its text and its message.
    schemas: Vec<(String, String, Option<String>)>,
    max_bytes_per_second: Option<i64>,
}

impl StoredSettings {
    fn of(settings: RecordSettings) -> Self {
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
            masks: settings
                .masks
                .into_iter()
                .map(|rule| (rule.topics, masks::paths_in(&rule.fields)))
                .collect(),
            schemas: settings
                .schemas
                .into_iter()
                .map(|schema| (schema.name, schema.text, schema.message))
                .collect(),
            max_bytes_per_second: settings.max_bytes_per_second,
        }
    }

    fn present(&self) -> RecordSettings {
        let Self { formats, masks, schemas, max_bytes_per_second } = self.clone();
        let formats =
            formats.into_iter().map(|(topics, [(key_format, key_schema), (value_format, value_schema)])| {
                let [key_format, value_format] =
                    [key_format, value_format].map(|word| RecordFormat::parse(&word?));
                FormatRule { topics, key_format, value_format, key_schema, value_schema }
            });
        RecordSettings {
            formats: formats.collect(),
            masks: masks.into_iter().map(|(topics, fields)| MaskRule { topics, fields }).collect(),
            schemas: schemas
                .into_iter()
                .map(|(name, text, message)| UploadedSchema { name, text, message })
                .collect(),
            max_bytes_per_second,
        }
    }

    fn with_version(&self) -> (RecordSettings, String) {
        (self.present(), Contents::of(self.described()).version())
    }

    fn described(&self) -> [(&'static str, String); 4] {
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

/// The error is a clause that starts with its field. It compiles schemas, and so blocks.
pub fn check_record_settings(settings: &RecordSettings) -> Result<(), String> {
    let RecordSettings { formats, masks, schemas, max_bytes_per_second } = settings;
    if [
        formats.len(),
        masks.len(),
        schemas.len(),
        masks.iter().map(|rule| rule.fields.len()).max().unwrap_or(0),
    ]
    .into_iter()
    .any(|count| count > MOST_RULES)
    {
        return Err(format!("formats, masks and schemas: each list may have {MOST_RULES} at most"));
    }
    if max_bytes_per_second.is_some_and(|rate| rate < LEAST_RATE) {
        return Err(format!("max_bytes_per_second: it must be {LEAST_RATE} or more"));
    }
    for (index, rule) in masks.iter().enumerate() {
        check_mask(rule).map_err(|cause| format!("masks[{index}].{cause}"))?;
    }
    for (index, rule) in formats.iter().enumerate() {
        check_pattern(&rule.topics).map_err(|cause| format!("formats[{index}].{cause}"))?;
        for (side, format, schema) in
            [("key", rule.key_format, &rule.key_schema), ("value", rule.value_format, &rule.value_schema)]
        {
            let is_sound = match schema {
                Some(name) => {
                    format.is_none_or(|format| format == RecordFormat::Uploaded)
                        && schemas.iter().any(|schema| schema.name == *name)
                }
                None => format != Some(RecordFormat::Uploaded),
            };
            is_sound.then_some(()).ok_or(format!(
                "formats[{index}].{side}_schema: it must name an uploaded schema, and goes with the format \
                 uploaded"
            ))?;
        }
    }
    for (index, schema) in schemas.iter().enumerate() {
        if schema.name.trim().is_empty()
            || schema.name.len() > 200
            || schemas[..index].iter().any(|earlier| earlier.name == schema.name)
        {
            return Err(format!("schemas[{index}].name: it must be its own, and of 1 to 200 bytes"));
        }
        if schema.text.len() > LARGEST_SCHEMA {
            return Err(format!("schemas[{index}].text: it is larger than 256 KiB"));
        }
        Codec::uploaded(schema, schemas).map_err(|cause| format!("schemas[{index}].text: {cause}"))?;
    }
    Ok(())
}

/// A mask under a pattern that no topic can match would protect nothing, and look as if it did.
fn check_pattern(pattern: &str) -> Result<(), String> {
    match !pattern.is_empty() && pattern.chars().all(|letter| letter == '*' || is_topic_letter(letter)) {
        true => Ok(()),
        false => Err("topics: give one pattern, of a topic's letters and *".into()),
    }
}

/// The error is a clause that starts with its field.
pub(crate) fn check_mask(rule: &MaskRule) -> Result<(), String> {
    check_pattern(&rule.topics)?;
    let paths = masks::paths_in(&rule.fields);
    if !(1..=MOST_RULES).contains(&paths.len()) {
        return Err(format!("fields: give at least one, and up to {MOST_RULES}"));
    }
    paths
        .iter()
        .try_for_each(|path| masks::check(path).map_err(|mend| format!("fields: {}: {mend}", quoted(path))))
}

impl Cluster {
    /// What weir.yaml sets comes first, and the lower of two limits holds.
    pub fn record_settings(&self) -> RecordSettings {
        let (fixed, stored) =
            (self.fixed_records.clone(), self.with_stored_settings(StoredSettings::present));
        RecordSettings {
            formats: [fixed.formats, stored.formats].concat(),
            masks: [fixed.masks, stored.masks].concat(),
            schemas: [fixed.schemas, stored.schemas].concat(),
            max_bytes_per_second: fixed
                .max_bytes_per_second
                .into_iter()
                .chain(stored.max_bytes_per_second)
                .min(),
        }
    }

    /// The paths that are masked in a topic, whoever may lift them.
    pub fn masks_of(&self, topic: &str) -> Vec<String> {
        let mut paths = self.with_stored_settings(|stored| {
            let fixed = self.fixed_records.masks.iter().map(|rule| (&rule.topics, &rule.fields));
            let rules = fixed.chain(stored.masks.iter().map(|(topics, fields)| (topics, fields)));
            masks::paths_in(rules.filter(|(topics, _)| matches(topics, topic)).flat_map(|(_, fields)| fields))
        });
        paths.sort();
        paths.dedup();
        paths
    }

    /// They are lent, since the texts of their schemas can be large.
    fn with_stored_settings<T>(&self, read: impl FnOnce(&StoredSettings) -> T) -> T {
        match self.keeper.latest().clusters.get(&self.id) {
            Some(listing) => read(&listing.policy.records),
            None => read(&StoredSettings::default()),
        }
    }

    /// The error is a clause.
    pub fn uploaded_codec(&self, name: &str) -> Result<Arc<Codec>, String> {
        let (generation, mut compiled) = (self.keeper.latest().generation, self.uploaded.lock());
        if let Some((_, codec)) = compiled.get(name).filter(|(of, _)| *of == generation) {
            return Ok(codec.clone());
        }
        let all = self.record_settings().schemas;
        let schema = all
            .iter()
            .find(|schema| schema.name == name)
            .ok_or_else(|| format!("no schema {} has been uploaded", quoted(name)))?;
        let codec = Arc::new(Codec::uploaded(schema, &all)?);
        compiled.insert(name.to_owned(), (generation, codec.clone()));
        Ok(codec)
    }
}

impl Engine {
    /// Without what weir.yaml sets, and with their version.
    pub fn find_record_settings(&self, caller: &Caller, cluster: &str) -> Result<(RecordSettings, String)> {
        Ok(self.cluster(&caller.scope, cluster)?.with_stored_settings(StoredSettings::with_version))
    }

    pub async fn put_record_settings(
        &self,
        caller: &Caller,
        name: &str,
        settings: RecordSettings,
    ) -> Result<(RecordSettings, String)> {
        let cluster = self.cluster(&caller.scope, name)?;
        let checked = self
            .tasks
            .block(move || check_record_settings(&settings).map(|()| StoredSettings::of(settings)))
            .await?;
        let stored = checked.map_err(|cause| Error::invalid(format!("{cause}.")))?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let mut listing =
                directory.clusters.get(&cluster.id).ok_or_else(|| clusters::not_found(name))?.clone();
            let before = std::mem::replace(&mut listing.policy.records, stored.clone());
            let deed =
                Deed::new(Administration::ClusterChange, format!("Change the record settings of {name}"));
            let deed = deed.steps(Some(before.described()), Some(stored.described()));
            caller.require_version(
                &format!("the record settings of {name}"),
                Some(Contents::of(before.described())),
            )?;
            Ok(Amendment::new(
                (before != stored).then(|| listing.put()).into_iter().collect::<Result<_>>()?,
                deed,
            ))
        });
        amending.await?;
        Ok(stored.with_version())
    }
}
