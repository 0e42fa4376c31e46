//! Validates and previews edits to the settings of a topic, a broker or a group.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::wording::{self, quoted};
use weir_base::{Error, Result};
use weir_changes::{Context, Findings};
use weir_model::changes::topics::{ConfigChange, ConfigPreview, SettingChange};
use weir_model::settings::SettingSource;
use weir_protocol::{ConfigOwner, Mode};

const MAX_SETTINGS: usize = 64;
const MAX_NAME_LENGTH: usize = 255;
const MAX_VALUE_LENGTH: usize = 32_000;

/// Maps a setting's name to its new value, or to `None` to remove its override.
pub(super) type RequestedValues = BTreeMap<String, Option<String>>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SettingEdit {
    pub name: String,
    pub before: SourcedValue,
    pub after: SourcedValue,
    pub is_sensitive: bool,
    pub is_accepted: Option<bool>,
    pub objection: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SourcedValue {
    pub text: Option<String>,
    pub source: String,
}

impl SourcedValue {
    pub fn new(text: Option<String>, source: SettingSource) -> Self {
        Self { text, source: source.as_str().to_owned() }
    }

    pub fn source(&self) -> SettingSource {
        SettingSource::parse(&self.source).unwrap_or(SettingSource::Unknown)
    }

    /// The topic's own value, if it has one.
    pub fn as_override(&self) -> Option<&str> {
        self.set_at(SettingSource::Topic)
    }

    pub fn set_at(&self, level: SettingSource) -> Option<&str> {
        (self.source() == level).then(|| self.text.as_deref().unwrap_or("(sensitive)"))
    }
}

impl SettingEdit {
    pub fn between(name: String, before: SourcedValue, after: SourcedValue, is_sensitive: bool) -> Self {
        Self { name, before, after, is_sensitive, is_accepted: None, objection: None }
    }

    pub fn as_value(&self, level: SettingSource) -> (&str, Option<&str>) {
        (&self.name, self.after.set_at(level))
    }

    pub fn step(&self, level: SettingSource) -> Step {
        Step::new(&self.name, self.before.set_at(level), self.after.set_at(level))
    }
}

pub(super) fn values_of(request: ConfigChange) -> Result<RequestedValues> {
    let set = checked_values("set", request.set.unwrap_or_default())?;
    let remove =
        checked_values("remove", request.remove.into_iter().flatten().map(|name| (name, String::new())))?;
    if let Some(name) = remove.keys().find(|name| set.contains_key(*name)) {
        return Err(Error::invalid(format!(
            "remove: {} is also in set. Give it in only one of the two.",
            quoted(name)
        )));
    }
    if set.is_empty() && remove.is_empty() {
        return Err(Error::invalid("set: give at least one setting in set or remove."));
    }
    let values = set
        .into_iter()
        .map(|(name, value)| (name, Some(value)))
        .chain(remove.into_keys().map(|name| (name, None)));
    Ok(values.collect())
}

/// Trims names and values, as Kafka does when it reads them.
pub(crate) fn checked_values(
    field: &str,
    values: impl IntoIterator<Item = (String, String)>,
) -> Result<BTreeMap<String, String>> {
    let mut checked = BTreeMap::new();
    for (name, value) in values {
        let name = name.trim();
        let value = value.trim();
        let cause = match checked.insert(name.to_owned(), value.to_owned()) {
            _ if name.is_empty() || name.len() > MAX_NAME_LENGTH => "is not a valid setting name",
            _ if value.len() > MAX_VALUE_LENGTH => "has a value that is too long: the limit is 32,000 bytes",
            // Java parses such digits as numbers, but Weir's checks for harmful values would not.
            _ if value.contains(|letter: char| letter.is_numeric() && !letter.is_ascii()) => {
                "has digits other than 0 to 9"
            }
            _ if checked.len() > MAX_SETTINGS => "exceeds the limit of 64 settings in one change",
            Some(earlier) if earlier != value => "is given twice",
            _ => continue,
        };
        return Err(Error::invalid(format!("{field}: {} {cause}.", quoted(name))));
    }
    Ok(checked)
}

/// The broker accepts or rejects a request as a whole, so after a rejection each value is validated alone.
pub(super) async fn validate_with_broker(
    context: &Context,
    owner: &ConfigOwner,
    level: SettingSource,
    edits: &mut [SettingEdit],
    findings: &mut Findings,
) {
    let client = context.client();
    let budget = &context.budget;
    let values: Vec<_> = edits.iter().map(|edit| edit.as_value(level)).collect();
    let together = client.alter_config(owner, &values, Mode::Validate, budget).await;
    let results = match &together {
        Ok(()) => vec![Ok(()); edits.len()],
        Err(cause) if cause.is_final_refusal() && !cause.is_denied() => {
            join_all(values.chunks(1).map(|value| client.alter_config(owner, value, Mode::Validate, budget)))
                .await
        }
        Err(_) => Vec::new(),
    };
    for (edit, result) in edits.iter_mut().zip(results) {
        match result {
            Ok(()) => edit.is_accepted = Some(true),
            Err(cause) if cause.is_final_refusal() => {
                findings.block("rejected", format!("{} is rejected: {cause}.", edit.name));
                edit.is_accepted = Some(false);
                edit.objection = Some(wording::sentence(cause));
            }
            Err(_) => {}
        }
    }
    if edits.iter().all(|edit| edit.is_accepted != Some(false)) {
        findings.block_unless_valid(together);
    }
}

pub(super) fn facts(edits: &[SettingEdit], level: SettingSource) -> impl Iterator<Item = (String, String)> {
    let shown = |value: &SourcedValue| {
        format!("{} ({})", value.text.as_deref().unwrap_or("unset"), value.source.replace('_', " "))
    };
    let values = edits.iter().map(move |edit| (format!("the value of {}", edit.name), shown(&edit.before)));
    let removed = edits.iter().filter(move |edit| edit.after.set_at(level).is_none());
    let fallbacks = removed.map(move |edit| (format!("the fallback of {}", edit.name), shown(&edit.after)));
    values.chain(fallbacks)
}

pub(super) fn preview(edits: &[SettingEdit]) -> ConfigPreview {
    let settings = edits.iter().map(|edit| SettingChange {
        name: edit.name.clone(),
        before: edit.before.text.clone(),
        before_source: edit.before.source().into(),
        after: edit.after.text.clone(),
        after_source: edit.after.source().into(),
        sensitive: edit.is_sensitive,
        accepted: edit.is_accepted,
        objection: edit.objection.clone(),
    });
    ConfigPreview { settings: settings.collect(), forecast: None, deleted: None, groups: Vec::new() }
}
