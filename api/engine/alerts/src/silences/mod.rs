//! Silences, which hold back the notifications of matching alerts. To see, create or end one, a user needs
//! the permission on every name in it.

mod selector;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::audit::{AuditEvent, checked_reason};
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::{between, duration_of_seconds, millis, now_ms, time_at, whole_seconds};
use weir_base::wording::{counted, moment, quoted, roughly, sentence};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::access::{Permission, matches};
use weir_model::alerts::{Silence, SilenceInput, SilenceMatches, SilenceQuery};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Notice, Page};
use weir_store::new_id;

use self::selector::SilenceSelector;
use crate::lifecycle::StoredAlert;
use crate::service::{Alerts, load_open_alerts};

const MAX_DURATION: Duration = Duration::from_hours(30 * 24);
const MAX_SILENCES: usize = 500;
const MAX_SILENCES_SHOWN: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredSilence {
    cluster_id: String,
    #[serde(flatten)]
    selector: SilenceSelector,
    reason: Option<String>,
    created_by: String,
    ends_at: i64,
}

impl StoredDefinition for StoredSilence {
    const KIND: &str = "silence";
}

impl StoredSilence {
    fn event(&self, verb: &str, cluster: &Cluster) -> AuditEvent {
        let summary = format!(
            "{verb} {} in {}, until {}",
            self.selector.in_words(),
            cluster.name,
            moment(self.ends_at)
        );
        AuditEvent {
            detail: self.reason.clone(),
            ..AuditEvent::new(Administration::MonitoringChange, summary)
        }
        .in_cluster(&cluster.id, self.selector.affected_names())
    }

    fn present(&self, id: &str, now: SilenceMatches) -> Silence {
        let Self {
            selector: SilenceSelector { rule, group, topic, broker, connector, spares_connectors },
            reason,
            created_by,
            ends_at,
            ..
        } = self.clone();
        Silence {
            id: id.to_owned(),
            rule,
            group,
            topic,
            broker,
            connector,
            spares_connectors,
            reason,
            created_by,
            ends_at: time_at(ends_at),
            alert_count: now.alert_count,
            notices: now.notices,
        }
    }
}

fn silences_of<'a>(
    definitions: &'a Definitions,
    cluster_id: &'a str,
    now: i64,
) -> impl Iterator<Item = (&'a String, &'a StoredSilence)> {
    definitions
        .all::<StoredSilence>()
        .iter()
        .filter(move |(_, silence)| silence.cluster_id == cluster_id && silence.ends_at > now)
}

fn visible_silences<'a>(
    definitions: &'a Definitions,
    cluster_id: &'a str,
    scope: &'a Scope,
) -> impl Iterator<Item = (&'a String, &'a StoredSilence)> {
    silences_of(definitions, cluster_id, now_ms())
        .filter(|(_, silence)| scope.has_on(Permission::AlertRead, &silence.selector.affected_names()))
}

pub(crate) fn silenced_until(
    definitions: &Definitions,
    cluster_id: &str,
    alert: &StoredAlert,
    now: i64,
) -> Option<i64> {
    silences_of(definitions, cluster_id, now)
        .filter(|(_, silence)| silence.selector.matches(alert))
        .map(|(_, silence)| silence.ends_at)
        .max()
}

/// The notices for a cluster's front page, with the widest silence first. Users are also told of a silence
/// that they may not see if it holds back their own alerts, but without its names.
pub(crate) fn notices(cluster: &Cluster, scope: &Scope, open: &[StoredAlert]) -> Vec<Notice> {
    let definitions = cluster.instance.definition_cache.latest();
    let now = now_ms();
    let messages = silences_of(&definitions, &cluster.id, now).filter_map(|(_, silence)| {
        let StoredSilence { selector, reason, created_by, ends_at, .. } = silence;
        let held = open.iter().filter(|alert| alert.has_fired() && selector.matches(alert)).count();
        let left = roughly(between(now, *ends_at));
        let is_everything = selector.is_of_the_whole_cluster();
        let what = match scope.has_on(Permission::AlertRead, &selector.affected_names()) {
            true => {
                let reason = reason.as_deref().map(|reason| format!(" Reason: {}", sentence(reason)));
                format!(
                    "{created_by} has silenced {} for another {left}.{}",
                    selector.in_words(),
                    reason.unwrap_or_default()
                )
            }
            false if is_everything && selector.spares_connectors => {
                format!("Every alert is silenced for another {left}, except those of connectors.")
            }
            false if is_everything => format!("Every alert is silenced for another {left}."),
            false if held > 0 => {
                format!("A silence that covers more than you are permitted to see lasts for another {left}.")
            }
            false => return None,
        };
        let effect =
            if held > 0 { format!(" It is suppressing {}.", counted(held, "alert")) } else { String::new() };
        Some((std::cmp::Reverse((is_everything, held)), what + &effect))
    });
    let mut messages = Vec::from_iter(messages);
    messages.sort();
    let more = messages.len().checked_sub(MAX_SILENCES_SHOWN).filter(|more| *more > 0);
    let more = more.map(|more| format!("The cluster has {} in addition to these.", counted(more, "silence")));
    let named = messages.into_iter().take(MAX_SILENCES_SHOWN).map(|(_, message)| message);
    named.chain(more).map(|message| Notice::new("silence", message)).collect()
}

impl Alerts {
    pub async fn list_silences(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Silence>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let definitions = self.instance.definitions().await?;
        let open = load_open_alerts(&cluster, scope).await?;
        paging::page(visible_silences(&definitions, &cluster.id, scope), query, |(id, silence)| {
            silence.present(id, silence.selector.matches_now(&open, self, &cluster, scope))
        })
    }

    pub async fn find_silence_matches(
        &self,
        scope: &Scope,
        cluster: &str,
        query: SilenceQuery,
    ) -> Result<SilenceMatches> {
        let cluster = self.clusters.find(scope, cluster)?;
        let selector = SilenceSelector::checked(query, scope)?;
        scope.require_on(Permission::AlertRead, &selector.affected_names())?;
        Ok(selector.matches_now(&load_open_alerts(&cluster, scope).await?, self, &cluster, scope))
    }

    pub async fn create_silence(&self, caller: &Caller, cluster: &str, new: SilenceInput) -> Result<Silence> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let now = now_ms();
        let id = new_id();
        let SilenceInput { rule, group, topic, broker, connector, duration_seconds, reason } = new;
        let max_seconds = whole_seconds(MAX_DURATION);
        if !(1..=max_seconds).contains(&duration_seconds) {
            return Err(Error::invalid(format!(
                "duration_seconds: it must be from 1 to {max_seconds} (30 days)."
            )));
        }
        let silence = StoredSilence {
            cluster_id: cluster.id.clone(),
            selector: SilenceSelector::checked(
                SilenceQuery { rule, group, topic, broker, connector },
                &caller.scope,
            )?,
            reason: checked_reason(reason)?,
            created_by: caller.actor.name.clone(),
            ends_at: now + millis(duration_of_seconds(duration_seconds)),
        };
        caller.scope.require_on(Permission::AlertSilence, &silence.selector.affected_names())?;
        let open = load_open_alerts(&cluster, &caller.scope).await?;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let names_a_rule = |pattern| self.rules(definitions).keys().any(|name| matches(pattern, name));
            if let Some(pattern) = silence.selector.rule.as_deref().filter(|pattern| !names_a_rule(pattern)) {
                return Err(Error::invalid(format!("rule: there is no alert rule {}.", quoted(pattern))));
            }
            if silences_of(definitions, &cluster.id, now).count() >= MAX_SILENCES {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_silences",
                    format!("A cluster may have {MAX_SILENCES} silences at most. End some first."),
                ));
            }
            let expired = definitions
                .all::<StoredSilence>()
                .iter()
                .filter(|(_, silence)| silence.ends_at <= now)
                .map(|(id, _)| StoredSilence::edit(id, None));
            Ok(DefinitionUpdate::new(
                expired.chain([StoredSilence::edit(&id, Some(&silence))]).collect::<Result<_>>()?,
                silence.event("Silence", &cluster),
            ))
        });
        updating.await?;
        Ok(silence.present(&id, silence.selector.matches_now(&open, self, &cluster, &caller.scope)))
    }

    pub async fn end_silence(&self, caller: &Caller, cluster: &str, id: &str) -> Result<()> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let found =
                visible_silences(definitions, &cluster.id, &caller.scope).find(|(known, _)| *known == id);
            let (_, silence) = found.ok_or_else(|| {
                Error::not_found(
                    "silence_not_found",
                    format!("There is no silence {}. It may have ended.", quoted(id)),
                )
            })?;
            caller.scope.require_on(Permission::AlertSilence, &silence.selector.affected_names())?;
            Ok(DefinitionUpdate::new(
                vec![StoredSilence::edit(id, None)?],
                silence.event("End the silence of", &cluster),
            ))
        });
        updating.await.map(drop)
    }
}

impl Listed<Alerts> for (&String, &StoredSilence) {
    const FIELDS: &'static [&'static str] = &["ends_at"];
    const DEFAULT_SORT: &'static str = "ends_at";

    fn identity(&self) -> (&str, &str, i32) {
        let SilenceSelector { group, topic, connector, .. } = &self.1.selector;
        (group.as_deref().or(topic.as_deref()).or(connector.as_deref()).unwrap_or_default(), self.0, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.1.ends_at)
    }
}

#[cfg(test)]
mod tests {
    use weir_base::database::{from_stored, to_stored};

    use super::*;

    #[test]
    fn a_released_silence_is_read_whole_and_stored_the_same() {
        let released = br#"{"v1":{"cluster_id":"c","rule":"late","group":"billing","topic":"orders","broker":2,"reason":"r","created_by":"admin","ends_at":1798591544305}}"#;
        assert_eq!(to_stored(&from_stored::<StoredSilence>(released).unwrap()).unwrap(), released);
    }
}
