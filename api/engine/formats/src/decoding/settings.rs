//! A cluster's record settings: format rules, masks, uploaded schemas and the limit on the read rate.

use std::sync::Arc;

use weir_base::access::cluster_not_found;
use weir_base::audit::AuditEvent;
use weir_base::definitions::DefinitionUpdate;
use weir_base::versions::VersionedContents;
use weir_base::wording::quoted;
use weir_base::{Caller, Error, Result};
use weir_cluster::clusters::{Cluster, StoredClusters, StoredSettings};
use weir_model::access::matches;
use weir_model::audit::Administration;
use weir_model::decoding::{FormatRule, MaskRule, RecordFormat, RecordSettings, UploadedSchema};
use weir_model::patterns::is_topic_letter;

use super::masks;
use super::service::{FormatService, FormatState};
use crate::schemas::Codec;

const MAX_RULES: usize = 200;
const MAX_SCHEMA_BYTES: usize = 256 << 10;
const MIN_BYTES_PER_SECOND: i64 = 64 << 10;

/// The error is a phrase that starts with the invalid field's name. It blocks, because it compiles schemas.
pub fn check_record_settings(settings: &RecordSettings) -> Result<(), String> {
    let RecordSettings { formats, masks, schemas, max_bytes_per_second } = settings;
    if [
        formats.len(),
        masks.len(),
        schemas.len(),
        masks.iter().map(|rule| rule.fields.len()).max().unwrap_or(0),
    ]
    .into_iter()
    .any(|count| count > MAX_RULES)
    {
        return Err(format!("formats, masks and schemas: each list can have at most {MAX_RULES} entries"));
    }
    if max_bytes_per_second.is_some_and(|rate| rate < MIN_BYTES_PER_SECOND) {
        return Err(format!("max_bytes_per_second: it must be {MIN_BYTES_PER_SECOND} or more"));
    }
    for (index, rule) in masks.iter().enumerate() {
        check_mask(rule).map_err(|cause| format!("masks[{index}].{cause}"))?;
    }
    for (index, rule) in formats.iter().enumerate() {
        check_pattern(&rule.topics).map_err(|cause| format!("formats[{index}].{cause}"))?;
        for (side, format, schema) in
            [("key", rule.key_format, &rule.key_schema), ("value", rule.value_format, &rule.value_schema)]
        {
            let is_valid = match schema {
                Some(name) => {
                    format.is_none_or(|format| format == RecordFormat::Uploaded)
                        && schemas.iter().any(|schema| schema.name == *name)
                }
                None => format != Some(RecordFormat::Uploaded),
            };
            is_valid.then_some(()).ok_or(format!(
                "formats[{index}].{side}_schema: it must name an uploaded schema, and can only be used when \
                 the format is uploaded"
            ))?;
        }
    }
    for (index, schema) in schemas.iter().enumerate() {
        if schema.name.trim().is_empty()
            || schema.name.len() > 200
            || schemas[..index].iter().any(|earlier| earlier.name == schema.name)
        {
            return Err(format!("schemas[{index}].name: it must be unique, and 1 to 200 bytes long"));
        }
        if schema.text.len() > MAX_SCHEMA_BYTES {
            return Err(format!("schemas[{index}].text: it is larger than 256 KiB"));
        }
        Codec::uploaded(schema, schemas).map_err(|cause| format!("schemas[{index}].text: {cause}"))?;
    }
    Ok(())
}

/// A mask whose pattern can match no topic would protect nothing while seeming to.
fn check_pattern(pattern: &str) -> Result<(), String> {
    match !pattern.is_empty() && pattern.chars().all(|ch| ch == '*' || is_topic_letter(ch)) {
        true => Ok(()),
        false => {
            Err("topics: give one pattern, using only * and the characters that a topic name can have".into())
        }
    }
}

/// The error is a phrase that starts with the invalid field's name.
pub fn check_mask(rule: &MaskRule) -> Result<(), String> {
    check_pattern(&rule.topics)?;
    let paths = masks::paths_in(&rule.fields);
    if !(1..=MAX_RULES).contains(&paths.len()) {
        return Err(format!("fields: give from 1 to {MAX_RULES} field paths"));
    }
    paths.iter().try_for_each(|path| {
        masks::check(path).map_err(|advice| format!("fields: {}: {advice}", quoted(path)))
    })
}

/// Merges weir.yaml's settings with the stored ones. Its rules come first, and the lower rate limit
/// applies.
pub fn record_settings(cluster: &Cluster) -> RecordSettings {
    let configured = cluster.configured_records.clone();
    let stored = with_stored_settings(cluster, StoredSettings::present);
    RecordSettings {
        formats: [configured.formats, stored.formats].concat(),
        masks: [configured.masks, stored.masks].concat(),
        schemas: [configured.schemas, stored.schemas].concat(),
        max_bytes_per_second: scan_rate_limit(cluster),
    }
}

/// The paths that are masked in a topic, regardless of who may unmask them.
pub fn masks_of(cluster: &Cluster, topic: &str) -> Vec<String> {
    let mut paths = with_stored_settings(cluster, |stored| {
        let configured = cluster.configured_records.masks.iter().map(|rule| (&rule.topics, &rule.fields));
        let rules = configured.chain(stored.masks.iter().map(|(topics, fields)| (topics, fields)));
        masks::paths_in(rules.filter(|(topics, _)| matches(topics, topic)).flat_map(|(_, fields)| fields))
    });
    paths.sort();
    paths.dedup();
    paths
}

pub fn has_masks(cluster: &Cluster) -> bool {
    !cluster.configured_records.masks.is_empty()
        || with_stored_settings(cluster, |stored| !stored.masks.is_empty())
}

/// The first format rule that matches a topic. The uploaded schemas are copied only if that rule names
/// one, and then all of them are, since one may import another.
pub(super) fn format_rule_and_schemas(
    cluster: &Cluster,
    topic: &str,
) -> (Option<FormatRule>, Option<Vec<UploadedSchema>>) {
    with_stored_settings(cluster, |stored| {
        let configured = &cluster.configured_records;
        let mut rules = configured.formats.iter().cloned().chain(stored.format_rules());
        let rule = rules.find(|rule| matches(&rule.topics, topic));
        let names_a_schema =
            rule.as_ref().is_some_and(|rule| rule.key_schema.is_some() || rule.value_schema.is_some());
        let schemas = names_a_schema
            .then(|| configured.schemas.iter().cloned().chain(stored.uploaded_schemas()).collect::<Vec<_>>());
        (rule, schemas)
    })
}

/// Borrows the settings instead of copying them, since their schemas can be large.
fn with_stored_settings<T>(cluster: &Cluster, read: impl FnOnce(&StoredSettings) -> T) -> T {
    match cluster.instance.definition_cache.latest().set::<StoredClusters>().get(&cluster.id) {
        Some(stored_cluster) => read(&stored_cluster.policy.records),
        None => read(&StoredSettings::default()),
    }
}

/// Compiles an uploaded schema, or takes it from the cache. The error is a lowercase phrase.
pub fn uploaded_codec(cluster: &Cluster, name: &str) -> Result<Arc<Codec>, String> {
    let generation = cluster.instance.definition_cache.latest().generation;
    let mut compiled = FormatState::of(cluster).uploaded.lock();
    if let Some((_, codec)) = compiled.get(name).filter(|(of, _)| *of == generation) {
        return Ok(codec.clone());
    }
    let all = record_settings(cluster).schemas;
    let schema = all
        .iter()
        .find(|schema| schema.name == name)
        .ok_or_else(|| format!("no schema {} has been uploaded", quoted(name)))?;
    let codec = Arc::new(Codec::uploaded(schema, &all)?);
    compiled.insert(name.to_owned(), (generation, codec.clone()));
    Ok(codec)
}

impl FormatService {
    /// Returns the stored settings and their version. It leaves out those from weir.yaml.
    pub fn find_record_settings(&self, caller: &Caller, cluster: &str) -> Result<(RecordSettings, String)> {
        Ok(with_stored_settings(&*self.clusters.find(&caller.scope, cluster)?, StoredSettings::with_version))
    }

    pub async fn put_record_settings(
        &self,
        caller: &Caller,
        name: &str,
        settings: RecordSettings,
    ) -> Result<(RecordSettings, String)> {
        let cluster = self.clusters.find(&caller.scope, name)?;
        let checked = self
            .instance
            .tasks
            .block(move || check_record_settings(&settings).map(|()| to_stored_settings(settings)))
            .await?;
        let stored = checked.map_err(|cause| Error::invalid(format!("{cause}.")))?;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let mut stored_cluster = definitions
                .set::<StoredClusters>()
                .get(&cluster.id)
                .ok_or_else(|| cluster_not_found(name))?
                .clone();
            let before = std::mem::replace(&mut stored_cluster.policy.records, stored.clone());
            let event = AuditEvent::new(
                Administration::ClusterChange,
                format!("Change the record settings of {name}"),
            );
            let event = event.steps(Some(before.described()), Some(stored.described()));
            caller.require_version(
                &format!("the record settings of {name}"),
                Some(VersionedContents::of(before.described())),
            )?;
            Ok(DefinitionUpdate::new(
                (before != stored).then(|| stored_cluster.put()).into_iter().collect::<Result<_>>()?,
                event,
            ))
        });
        updating.await?;
        Ok(stored.with_version())
    }
}

fn to_stored_settings(mut settings: RecordSettings) -> StoredSettings {
    for rule in &mut settings.masks {
        rule.fields = masks::paths_in(&rule.fields);
    }
    StoredSettings::of(settings)
}

/// The lower of the limits in weir.yaml and in the stored settings.
pub fn scan_rate_limit(cluster: &Cluster) -> Option<i64> {
    let stored = with_stored_settings(cluster, |stored| stored.max_bytes_per_second);
    cluster.configured_records.max_bytes_per_second.into_iter().chain(stored).min()
}
