//! The rules in force: built in, from weir.yaml, and stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::alerts::{AlertRule, AlertRuleDefinition, Measure, Origin};
use weir_model::audit::Administration;
use weir_model::patterns::Named;
use weir_model::status::GroupStatus;
use weir_model::{ListQuery, Page};

use super::{AlertOptions, check_name, from_configuration};
use crate::access::checked_patterns;
use crate::audit::Deed;
use crate::directory::{Amendment, Defined, Directory};
use crate::paging::{self, listed_by_name};
use crate::versions::Contents;
use crate::wording::quoted;
use crate::{Caller, Engine, Error, ErrorKind, Result};

const MOST_RULES: usize = 200;
const LONGEST_TEXT: usize = 500;
const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// The most that a threshold of time can be: ten years.
pub(super) const LONGEST_TIME: i64 = 3653 * DAY;

/// A request that was once accepted always will be, so the request itself is stored.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredRule(AlertRuleDefinition);

impl Defined for StoredRule {
    const KIND: &str = "alert-rule";
}

/// None of them fires on a quiet topic, or on lag alone, which means nothing without a rate.
pub(super) fn built_in() -> impl Iterator<Item = (&'static str, AlertRuleDefinition)> {
    use GroupStatus::*;
    let rule = |measure: Measure, warning, critical, duration| AlertRuleDefinition {
        warning,
        critical,
        duration_seconds: Some(duration),
        except: measure.is_of_groups().then(|| vec!["console-consumer-*".into()]),
        ..AlertRuleDefinition::on(measure)
    };
    let status = |statuses: &[GroupStatus], warning, critical| AlertRuleDefinition {
        statuses: Some(statuses.into()),
        ..rule(Measure::Status, Some(warning), critical, 0)
    };
    let rules = [
        ("group-stuck", status(&[Stalled, HeldByTransaction, Rebalancing], 5 * MINUTE, Some(30 * MINUTE))),
        ("group-stopped", status(&[Stopped], 10 * MINUTE, None)),
        ("group-falling-behind", status(&[FallingBehind], 15 * MINUTE, None)),
        ("retention-risk", rule(Measure::RetentionRisk, Some(6 * HOUR), Some(HOUR), 5 * MINUTE)),
        ("open-transaction", rule(Measure::OpenTransaction, Some(5 * MINUTE), Some(20 * MINUTE), 0)),
        ("under-replicated", rule(Measure::UnderReplicated, Some(1), None, 5 * MINUTE)),
        ("unwritable", rule(Measure::Unwritable, None, Some(1), MINUTE)),
        ("disk-used", rule(Measure::DiskUsed, Some(85), Some(95), 5 * MINUTE)),
        ("disk-filling", rule(Measure::DiskTimeLeft, Some(7 * DAY), Some(DAY), 30 * MINUTE)),
        ("broker-unreachable", rule(Measure::UnreachableBrokers, Some(1), Some(2), 2 * MINUTE)),
        ("cluster-unreachable", rule(Measure::ClusterUnreachable, None, Some(1), MINUTE)),
        ("lag-unreadable", rule(Measure::UnreadableGroups, Some(1), None, 15 * MINUTE)),
        ("source-lost-records", rule(Measure::SourceLosses, Some(1), None, 0)),
    ];
    rules.into_iter()
}

impl AlertOptions {
    pub(super) fn rules(&self, directory: &Directory) -> BTreeMap<String, (Origin, AlertRuleDefinition)> {
        let built_in = built_in().map(|(name, rule)| (name.to_owned(), (Origin::BuiltIn, rule)));
        let stored =
            directory.alert_rules.iter().map(|(name, rule)| (name.clone(), (Origin::Stored, rule.0.clone())));
        built_in
            .chain(stored)
            .chain(
                self.rules.iter().map(|(name, rule)| (name.clone(), (Origin::Configuration, rule.clone()))),
            )
            .collect()
    }
}

pub(super) fn checked(
    mut rule: AlertRuleDefinition,
    takes_alerts: impl Fn(&str) -> bool,
) -> Result<AlertRuleDefinition> {
    let AlertRuleDefinition { measure, warning, critical, .. } = rule;
    let least = i64::from(!measure.is_time());
    let most = match measure {
        Measure::DiskUsed => 100,
        Measure::ClusterUnreachable => 1,
        _ if measure.is_time() => LONGEST_TIME,
        _ => i64::MAX,
    };
    let is_outside =
        |threshold: Option<i64>| threshold.is_some_and(|threshold| !(least..=most).contains(&threshold));
    let range = if most == i64::MAX { "1 or more".to_owned() } else { format!("from {least} to {most}") };
    let is_backwards = warning.zip(critical).is_some_and(|(warning, critical)| {
        if measure.is_time_left() { critical > warning } else { critical < warning }
    });
    let is_status = measure == Measure::Status;
    let (statuses, name) = (rule.statuses.as_deref().unwrap_or_default(), measure.as_str());
    for text in [&mut rule.team, &mut rule.runbook] {
        *text = text.take().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    }
    let faults = [
        (warning.is_none() && critical.is_none(), "warning: give it, critical, or both.".to_owned()),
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
            rule.duration_seconds.is_some_and(|seconds| !(0..=DAY).contains(&seconds)),
            "duration_seconds: it must be from 0 to 86400, a day.".into(),
        ),
        (is_status && statuses.is_empty(), "statuses: give at least one, such as stalled.".into()),
        (!is_status && rule.statuses.is_some(), "statuses: it goes only with the measure status.".into()),
        (
            statuses.iter().any(|status| *status <= GroupStatus::Unknown),
            "statuses: caught_up and keeping_up are no trouble, and for unknown there is the measure \
             unreadable_groups."
                .into(),
        ),
        (rule.groups.is_some() && !measure.is_of_groups(), format!("groups: {name} is not about groups.")),
        (rule.topics.is_some() && !measure.is_of_topics(), format!("topics: {name} is not about topics.")),
        (
            rule.except.is_some() && !measure.is_of_topics(),
            format!("except: {name} is about neither groups nor topics."),
        ),
        (
            rule.runbook.as_deref().is_some_and(|url| crate::web_address(url).is_none()),
            "runbook: give an address that starts with https:// or http://.".into(),
        ),
        (
            rule.team
                .iter()
                .chain(&rule.runbook)
                .any(|text| text.len() > LONGEST_TEXT || text.contains(char::is_control)),
            format!("team and runbook: each may be one line of up to {LONGEST_TEXT} bytes."),
        ),
    ];
    if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
        return Err(Error::invalid(fault));
    }
    for (field, named, patterns) in [
        ("clusters", Named::Plainly, &mut rule.clusters),
        ("groups", Named::Freely, &mut rule.groups),
        ("topics", Named::Plainly, &mut rule.topics),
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
        Some(name) => {
            Err(Error::invalid(format!("channels: there is no channel {} that takes alerts.", quoted(name))))
        }
        None => Ok(rule),
    }
}

fn contents(rule: &AlertRuleDefinition) -> Contents {
    let fields = serde_json::to_value(rule).unwrap_or_default();
    let shown = |value: &serde_json::Value| if value.is_null() { String::new() } else { value.to_string() };
    Contents::of(fields.as_object().into_iter().flatten().map(|(name, value)| (name, shown(value))))
}

fn present(name: String, origin: Origin, definition: AlertRuleDefinition) -> AlertRule {
    AlertRule { name, origin, version: contents(&definition).version(), definition }
}

listed_by_name!(AlertRule);

impl Engine {
    pub async fn list_alert_rules(&self, query: &ListQuery) -> Result<Page<AlertRule>> {
        let rules = self.estate.alerts.rules(&*self.estate.directory().await?);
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
        let directory = self.amend_rule(caller, name, Some(&definition)).await?;
        let (origin, definition) =
            self.estate.alerts.rules(&directory).remove(name).ok_or_else(|| not_found(name))?;
        Ok(present(name.to_owned(), origin, definition))
    }

    /// A built-in rule that it replaced comes back.
    pub async fn delete_alert_rule(&self, caller: &Caller, name: &str) -> Result<()> {
        self.amend_rule(caller, name, None).await.map(drop)
    }

    async fn amend_rule(
        &self,
        caller: &Caller,
        name: &str,
        after: Option<&AlertRuleDefinition>,
    ) -> Result<std::sync::Arc<Directory>> {
        let options = &self.estate.alerts;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let before = options.rules(directory).remove(name);
            let conflict = |code, detail: String| Err(Error::new(ErrorKind::Conflict, code, detail));
            match (before.as_ref().map(|(origin, _)| origin), after) {
                (Some(Origin::Configuration), _) => return Err(from_configuration("rule")),
                (Some(Origin::BuiltIn), None) => {
                    return conflict(
                        "built_in",
                        format!("{name} is built in. To switch it off, save it with enabled false."),
                    );
                }
                (None, None) => return Err(not_found(name)),
                (None, Some(_)) if directory.alert_rules.len() >= MOST_RULES => {
                    return conflict("too_many_rules", format!("Weir keeps {MOST_RULES} rules at most."));
                }
                _ => {}
            }
            caller.require_version(
                &format!("the alert rule {name}"),
                before.as_ref().map(|(_, rule)| contents(rule)),
            )?;
            let channels = options.channel_roles(directory);
            let after = after
                .map(|rule| {
                    checked(rule.clone(), |name| channels.get(name).is_some_and(|role| role.takes_alerts))
                })
                .transpose()?;
            let deed = Deed::about(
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
            let deed = fields.into_iter().fold(deed, |deed, field| {
                deed.step(
                    field,
                    had.get(field).filter(|value| !value.is_null()),
                    has.get(field).filter(|value| !value.is_null()),
                )
            });
            Ok(Amendment::new(vec![StoredRule::edit(name, after.map(StoredRule).as_ref())?], deed))
        });
        amending.await
    }
}

fn not_found(name: &str) -> Error {
    Error::not_found("alert_rule_not_found", format!("There is no alert rule {}.", quoted(name)))
}
