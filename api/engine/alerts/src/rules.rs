//! The alert rules in force: those that are built in, those from weir.yaml, and those that are stored.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::checked_patterns;
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::time::whole_seconds;
use weir_base::versions::VersionedContents;
use weir_base::web::web_address;
use weir_base::wording::quoted;
use weir_base::{Caller, Error, ErrorKind, Result, listed_by_name, paging};
use weir_model::alerts::{AlertRule, AlertRuleDefinition, Measure, MeasureUnit, Origin};
use weir_model::audit::Administration;
use weir_model::patterns::Named;
use weir_model::status::GroupStatus;
use weir_model::{ListQuery, Page};

use crate::service::{Alerts, check_name, from_configuration};

const MAX_RULES: usize = 200;
const MAX_TEXT_BYTES: usize = 500;
const MAX_RULE_DURATION: Duration = Duration::from_hours(24);
/// The largest threshold for a measure of time, which is ten years.
pub(crate) const MAX_TIME_THRESHOLD: Duration = Duration::from_hours(3653 * 24);

/// The API stays backward compatible, so a rule is stored in the form of its request.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredRule(AlertRuleDefinition);

impl StoredDefinition for StoredRule {
    const KIND: &str = "alert-rule";
}

impl Alerts {
    pub(super) fn rules(&self, definitions: &Definitions) -> BTreeMap<String, (Origin, AlertRuleDefinition)> {
        let built_in = self
            .measure_sources
            .iter()
            .flat_map(|source| source.built_in_rules())
            .map(|(name, rule)| (name.to_owned(), (Origin::BuiltIn, rule)));
        let stored = definitions
            .all::<StoredRule>()
            .iter()
            .map(|(name, rule)| (name.clone(), (Origin::Stored, rule.0.clone())));
        built_in
            .chain(stored)
            .chain(
                self.options
                    .rules
                    .iter()
                    .map(|(name, rule)| (name.clone(), (Origin::Configuration, rule.clone()))),
            )
            .collect()
    }
}

pub fn checked_rule(
    mut rule: AlertRuleDefinition,
    takes_alerts: impl Fn(&str) -> bool,
) -> Result<AlertRuleDefinition> {
    let AlertRuleDefinition { measure, warning, critical, .. } = rule;
    let min = i64::from(!measure.is_time());
    let max = match measure.unit() {
        MeasureUnit::Count => i64::MAX,
        MeasureUnit::Percent => 100,
        MeasureUnit::Flag => 1,
        MeasureUnit::Time | MeasureUnit::TimeLeft => whole_seconds(MAX_TIME_THRESHOLD),
    };
    let is_outside =
        |threshold: Option<i64>| threshold.is_some_and(|threshold| !(min..=max).contains(&threshold));
    let range = if max == i64::MAX { "1 or more".to_owned() } else { format!("from {min} to {max}") };
    let is_backwards = warning.zip(critical).is_some_and(|(warning, critical)| {
        if measure.is_time_left() { critical > warning } else { critical < warning }
    });
    let is_status = measure == Measure::Status;
    let statuses = rule.statuses.as_deref().unwrap_or_default();
    let name = measure.as_str();
    for text in [&mut rule.team, &mut rule.runbook] {
        *text = text.take().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    }
    let faults = [
        (
            warning.is_none() && critical.is_none(),
            "warning: give a warning threshold, a critical threshold, or both.".to_owned(),
        ),
        (is_outside(warning), format!("warning: for {name} it must be {range}.")),
        (is_outside(critical), format!("critical: for {name} it must be {range}.")),
        (
            is_backwards,
            format!(
                "critical: for {name} it must be {} than warning, or the same.",
                if measure.is_time_left() { "less" } else { "more" }
            ),
        ),
        (
            rule.duration_seconds
                .is_some_and(|seconds| !(0..=whole_seconds(MAX_RULE_DURATION)).contains(&seconds)),
            "duration_seconds: it must be from 0 to 86400 (one day).".into(),
        ),
        (is_status && statuses.is_empty(), "statuses: give at least one, such as stalled.".into()),
        (!is_status && rule.statuses.is_some(), "statuses: this applies only to the measure status.".into()),
        (
            statuses.iter().any(|status| *status <= GroupStatus::Unknown),
            "statuses: caught_up and keeping_up are healthy, so they can't raise an alert. For unknown, \
             use the measure unreadable_groups."
                .into(),
        ),
        (
            rule.groups.is_some() && !measure.is_of_groups(),
            format!("groups: the measure {name} does not apply to groups."),
        ),
        (
            rule.topics.is_some() && !measure.is_of_topics(),
            format!("topics: the measure {name} does not apply to topics."),
        ),
        (
            rule.connectors.is_some() && !measure.is_of_connectors(),
            format!("connectors: the measure {name} does not apply to individual connectors."),
        ),
        (
            rule.except.is_some() && !measure.is_of_names(),
            format!("except: the measure {name} does not apply to groups, topics or individual connectors."),
        ),
        (
            rule.runbook.as_deref().is_some_and(|url| web_address(url).is_none()),
            "runbook: give an address that starts with https:// or http://.".into(),
        ),
        (
            rule.team
                .iter()
                .chain(&rule.runbook)
                .any(|text| text.len() > MAX_TEXT_BYTES || text.contains(char::is_control)),
            format!("team and runbook: each may be one line of up to {MAX_TEXT_BYTES} bytes."),
        ),
    ];
    if let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) {
        return Err(Error::invalid(fault));
    }
    for (field, named, patterns) in [
        ("clusters", Named::Plainly, &mut rule.clusters),
        ("groups", Named::Freely, &mut rule.groups),
        ("topics", Named::Plainly, &mut rule.topics),
        ("connectors", Named::Freely, &mut rule.connectors),
        ("except", Named::Freely, &mut rule.except),
        ("channels", Named::Plainly, &mut rule.channels),
    ] {
        if patterns.as_ref().is_some_and(Vec::is_empty) && !matches!(field, "except" | "channels") {
            return Err(Error::invalid(format!(
                "{field}: an empty list matches nothing. Leave it out to match every name."
            )));
        }
        *patterns =
            patterns.as_deref().map(|patterns| checked_patterns(field, named, patterns)).transpose()?;
    }
    match rule.channels.iter().flatten().find(|name| !takes_alerts(name)) {
        Some(name) => Err(Error::invalid(format!(
            "channels: there is no channel {} that receives alerts.",
            quoted(name)
        ))),
        None => Ok(rule),
    }
}

/// Only a rule about connectors has a part for them, so the versions of other rules are as they were released.
fn contents(rule: &AlertRuleDefinition) -> VersionedContents {
    let mut fields = serde_json::to_value(rule).unwrap_or_default();
    if let Some(fields) = fields.as_object_mut().filter(|_| rule.measure.is_of_connectors()) {
        fields.entry("connectors").or_insert(serde_json::Value::Null);
    }
    let shown = |value: &serde_json::Value| if value.is_null() { String::new() } else { value.to_string() };
    VersionedContents::of(fields.as_object().into_iter().flatten().map(|(name, value)| (name, shown(value))))
}

fn present(name: String, origin: Origin, definition: AlertRuleDefinition) -> AlertRule {
    AlertRule { name, origin, version: contents(&definition).version(), definition }
}

listed_by_name!(Alerts: AlertRule);

impl Alerts {
    pub async fn list_alert_rules(&self, query: &ListQuery) -> Result<Page<AlertRule>> {
        let rules = self.rules(&*self.instance.definitions().await?);
        paging::page(
            rules.into_iter().map(|(name, (origin, definition))| present(name, origin, definition)),
            query,
            Clone::clone,
        )
    }

    pub async fn put_alert_rule(
        &self,
        caller: &Caller,
        name: &str,
        definition: AlertRuleDefinition,
    ) -> Result<AlertRule> {
        check_name(name, false)?;
        let definitions = self.update_rule(caller, name, Some(&definition)).await?;
        let (origin, definition) = self.rules(&definitions).remove(name).ok_or_else(|| not_found(name))?;
        Ok(present(name.to_owned(), origin, definition))
    }

    /// If the rule replaced a built-in one, that one comes back.
    pub async fn delete_alert_rule(&self, caller: &Caller, name: &str) -> Result<()> {
        self.update_rule(caller, name, None).await.map(drop)
    }

    async fn update_rule(
        &self,
        caller: &Caller,
        name: &str,
        after: Option<&AlertRuleDefinition>,
    ) -> Result<std::sync::Arc<Definitions>> {
        let options = &self.options;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = self.rules(definitions).remove(name);
            let conflict = |code, detail: String| Err(Error::new(ErrorKind::Conflict, code, detail));
            match (before.as_ref().map(|(origin, _)| origin), after) {
                (Some(Origin::Configuration), _) => return Err(from_configuration("rule")),
                (Some(Origin::BuiltIn), None) => {
                    return conflict(
                        "built_in",
                        format!("{name} is built in. To switch it off, save it with enabled set to false."),
                    );
                }
                (None, None) => return Err(not_found(name)),
                (None, Some(_)) if definitions.all::<StoredRule>().len() >= MAX_RULES => {
                    return conflict("too_many_rules", format!("Weir allows at most {MAX_RULES} rules."));
                }
                _ => {}
            }
            caller.require_version(
                &format!("the alert rule {name}"),
                before.as_ref().map(|(_, rule)| contents(rule)),
            )?;
            let channels = options.channel_roles(definitions);
            let after = after
                .map(|rule| {
                    checked_rule(rule.clone(), |name| {
                        channels.get(name).is_some_and(|role| role.takes_alerts)
                    })
                })
                .transpose()?;
            let event = AuditEvent::about(
                Administration::MonitoringChange,
                &format!("the alert rule {name}"),
                before.is_some(),
                after.is_some(),
            );
            let [had, has] = [before.as_ref().map(|(_, rule)| rule), after.as_ref()]
                .map(|rule| serde_json::to_value(rule).unwrap_or_default());
            let fields = std::collections::BTreeSet::from_iter(
                [&had, &has].into_iter().filter_map(|rule| rule.as_object()).flat_map(|rule| rule.keys()),
            );
            let event = fields.into_iter().fold(event, |event, field| {
                event.step(
                    field,
                    had.get(field).filter(|value| !value.is_null()),
                    has.get(field).filter(|value| !value.is_null()),
                )
            });
            Ok(DefinitionUpdate::new(vec![StoredRule::edit(name, after.map(StoredRule).as_ref())?], event))
        });
        updating.await
    }
}

fn not_found(name: &str) -> Error {
    Error::not_found("alert_rule_not_found", format!("There is no alert rule {}.", quoted(name)))
}
