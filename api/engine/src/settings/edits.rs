//! Edits to settings, whoever has them.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use weir_model::changes::topics::{ConfigChange, ConfigPreview, SettingChange};
use weir_model::settings::SettingSource;
use weir_protocol::{ConfigOwner, Mode};

use crate::changes::{Context, Findings, Step};
use crate::wording::quoted;
use crate::{Error, Result};

const MOST_SETTINGS: usize = 64;
const LONGEST_NAME: usize = 255;
const LONGEST_VALUE: usize = 32_000;

/// Each with its new value, or none to remove its override.
pub(super) type Values = BTreeMap<String, Option<String>>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Edit {
    pub name: String,
    pub before: Value,
    pub after: Value,
    pub is_sensitive: bool,
    pub is_accepted: Option<bool>,
    pub objection: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Value {
    pub text: Option<String>,
    pub source: String,
}

impl Value {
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

impl Edit {
    pub fn between(name: String, before: Value, after: Value, is_sensitive: bool) -> Self {
        Self { name, before, after, is_sensitive, is_accepted: None, objection: None }
    }

    pub fn as_value(&self, level: SettingSource) -> (&str, Option<&str>) {
        (&self.name, self.after.set_at(level))
    }

    pub fn step(&self, level: SettingSource) -> Step {
        Step::new(&self.name, self.before.set_at(level), self.after.set_at(level))
    }
}

pub(super) fn values_of(request: ConfigChange) -> Result<Values> {
    let set = checked_values("set", request.set.unwrap_or_default())?;
    let remove =
        checked_values("remove", request.remove.into_iter().flatten().map(|name| (name, String::new())))?;
    if let Some(name) = remove.keys().find(|name| set.contains_key(*name)) {
        return Err(Error::invalid(format!("remove: {} is in set too.", quoted(name))));
    }
    if set.is_empty() && remove.is_empty() {
        return Err(Error::invalid("set: give it or remove, with at least one setting."));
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
        let (name, value) = (name.trim(), value.trim());
        let cause = match checked.insert(name.to_owned(), value.to_owned()) {
            _ if name.is_empty() || name.len() > LONGEST_NAME => "is no setting's name",
            _ if value.len() > LONGEST_VALUE => "has a value that is too long: the limit is 32,000 bytes",
            // Java reads them as numbers, and the warnings here would not.
            _ if value.contains(|letter: char| letter.is_numeric() && !letter.is_ascii()) => {
                "has digits other than 0 to 9"
            }
            _ if checked.len() > MOST_SETTINGS => "is one setting more than the 64 that a change may have",
            Some(earlier) if earlier != value => "is given twice",
            _ => continue,
        };
        return Err(Error::invalid(format!("{field}: {} {cause}.", quoted(name))));
    }
    Ok(checked)
}

/// The broker gives one verdict for a whole request, so after a refusal each value is put to it alone.
pub(super) async fn ask_for_verdicts(
    context: &Context,
    owner: &ConfigOwner,
    level: SettingSource,
    edits: &mut [Edit],
    findings: &mut Findings,
) {
    let (client, budget) = (context.client(), &context.budget);
    let values: Vec<_> = edits.iter().map(|edit| edit.as_value(level)).collect();
    let together = client.alter_config(owner, &values, Mode::Validate, budget).await;
    let verdicts = match &together {
        Ok(()) => vec![Ok(()); edits.len()],
        Err(cause) if cause.is_final_refusal() && !cause.is_denied() => {
            join_all(values.chunks(1).map(|value| client.alter_config(owner, value, Mode::Validate, budget)))
                .await
        }
        Err(_) => Vec::new(),
    };
    for (edit, verdict) in edits.iter_mut().zip(verdicts) {
        match verdict {
            Ok(()) => edit.is_accepted = Some(true),
            Err(cause) if cause.is_final_refusal() => {
                findings.block("rejected", format!("{} is rejected: {cause}.", edit.name));
                (edit.is_accepted, edit.objection) = (Some(false), Some(crate::wording::sentence(cause)));
            }
            Err(_) => {}
        }
    }
    if edits.iter().all(|edit| edit.is_accepted != Some(false)) {
        findings.block_unless_valid(together);
    }
}

pub(super) fn facts(edits: &[Edit], level: SettingSource) -> impl Iterator<Item = (String, String)> {
    let shown = |value: &Value| {
        format!("{} ({})", value.text.as_deref().unwrap_or("unset"), value.source.replace('_', " "))
    };
    let values = edits.iter().map(move |edit| (format!("the value of {}", edit.name), shown(&edit.before)));
    let removed = edits.iter().filter(move |edit| edit.after.set_at(level).is_none());
    let fallbacks = removed.map(move |edit| (format!("the fallback of {}", edit.name), shown(&edit.after)));
    values.chain(fallbacks)
}

pub(super) fn preview(edits: &[Edit]) -> ConfigPreview {
    let settings = edits.iter().map(|edit| SettingChange {
        name: edit.name.clone(),
        before: edit.before.text.clone(),
        before_source: edit.before.source(),
        after: edit.after.text.clone(),
        after_source: edit.after.source(),
        sensitive: edit.is_sensitive,
        accepted: edit.is_accepted,
        objection: edit.objection.clone(),
    });
    ConfigPreview { settings: settings.collect(), forecast: None, deleted: None, groups: Vec::new() }
}
