//! Silences. One is seen, made and ended by those who have the permission on the names that it has.

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::alerts::{NewSilence, Silence};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Page};
use weir_store::new_id;

use super::episode::Episode;
use crate::access::Reach;
use crate::audit::Deed;
use crate::changes::checked_reason;
use crate::directory::{Amendment, Defined, Directory};
use crate::paging::{self, Listed, SortValue};
use crate::wording::{listed, moment, quoted};
use crate::{Caller, Engine, Error, ErrorKind, Result, Scope, now_ms, time_at};

const LONGEST_SECONDS: i64 = 30 * 86_400;
const MOST_SILENCES: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredSilence {
    cluster_id: String,
    rule: Option<String>,
    group: Option<String>,
    topic: Option<String>,
    broker: Option<i32>,
    reason: Option<String>,
    created_by: String,
    ends_at: i64,
}

impl Defined for StoredSilence {
    const KIND: &str = "silence";
}

impl StoredSilence {
    fn matches(&self, episode: &Episode) -> bool {
        self.rule.as_ref().is_none_or(|rule| *rule == episode.rule)
            && self.group.as_deref().is_none_or(|group| Some(group) == episode.group())
            && self.topic.as_ref().is_none_or(|topic| Some(topic) == episode.about.topic.as_ref())
            && self.broker.is_none_or(|broker| Some(broker) == episode.broker())
    }

    /// A topic's silence covers every group on it, which its owner may not be able to see.
    fn reach(&self) -> Reach {
        match (&self.group, &self.topic) {
            (None, None) => Reach::everything(),
            (None, Some(topic)) => {
                Reach { topics: vec![topic.clone()], group_prefixes: vec![String::new()], ..Reach::default() }
            }
            (group, topic) => Reach::of(group.as_deref(), topic.as_slice()),
        }
    }

    fn deed(&self, verb: &str, cluster: &str) -> Deed {
        let names = [
            ("rule", &self.rule),
            ("group", &self.group),
            ("topic", &self.topic),
            ("broker", &self.broker.map(|id| id.to_string())),
        ];
        let what = listed(
            names.iter().filter_map(|(noun, name)| Some(format!("the {noun} {}", quoted(name.as_ref()?)))),
        );
        let what = if what.is_empty() { "every alert" } else { &what };
        Deed {
            detail: self.reason.clone(),
            ..Deed::new(
                Administration::MonitoringChange,
                format!("{verb} {what} in {cluster}, until {}", moment(self.ends_at)),
            )
        }
    }

    fn present(&self, id: &str) -> Silence {
        let Self { rule, group, topic, broker, reason, created_by, ends_at, .. } = self.clone();
        Silence {
            id: id.to_owned(),
            rule,
            group,
            topic,
            broker,
            reason,
            created_by,
            ends_at: time_at(ends_at),
        }
    }
}

impl Directory {
    fn silences_of<'a>(
        &'a self,
        cluster_id: &'a str,
        now: i64,
    ) -> impl Iterator<Item = (&'a String, &'a StoredSilence)> {
        self.silences
            .iter()
            .filter(move |(_, silence)| silence.cluster_id == cluster_id && silence.ends_at > now)
    }

    pub(super) fn silenced_until(&self, cluster_id: &str, episode: &Episode, now: i64) -> Option<i64> {
        self.silences_of(cluster_id, now)
            .filter(|(_, silence)| silence.matches(episode))
            .map(|(_, silence)| silence.ends_at)
            .max()
    }
}

impl Engine {
    pub async fn list_silences(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Silence>> {
        let (cluster, directory) = (self.cluster(scope, cluster)?, self.estate.directory().await?);
        let visible = directory
            .silences_of(&cluster.id, now_ms())
            .filter(|(_, silence)| scope.has_on(Permission::AlertRead, &silence.reach()));
        paging::page(visible.map(|(id, silence)| silence.present(id)), query, Clone::clone)
    }

    pub async fn create_silence(&self, caller: &Caller, cluster: &str, new: NewSilence) -> Result<Silence> {
        let (cluster, now, id) = (self.cluster(&caller.scope, cluster)?, now_ms(), new_id());
        let NewSilence { rule, group, topic, broker, duration_seconds, reason } = new;
        if !(1..=LONGEST_SECONDS).contains(&duration_seconds) {
            return Err(Error::invalid(format!(
                "duration_seconds: it must be from 1 to {LONGEST_SECONDS}, 30 days."
            )));
        }
        if group.as_ref().is_some_and(|group| group.len() > i16::MAX as usize)
            || topic.as_deref().is_some_and(|topic| !crate::topics::could_exist(topic))
        {
            return Err(Error::invalid(
                "group and topic: give a name that Kafka allows. Neither is a pattern.",
            ));
        }
        let (reason, created_by) = (checked_reason(reason)?, caller.actor.name.clone());
        let silence = StoredSilence {
            cluster_id: cluster.id.clone(),
            rule,
            group,
            topic,
            broker,
            reason,
            created_by,
            ends_at: now + duration_seconds * 1000,
        };
        caller.scope.require_on(Permission::AlertSilence, &silence.reach())?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            if let Some(rule) =
                silence.rule.as_ref().filter(|rule| !self.estate.alerts.rules(directory).contains_key(*rule))
            {
                return Err(Error::invalid(format!("rule: there is no alert rule {}.", quoted(rule))));
            }
            if directory.silences_of(&cluster.id, now).count() >= MOST_SILENCES {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_silences",
                    format!("A cluster may have {MOST_SILENCES} silences at most. End some first."),
                ));
            }
            let expired = directory
                .silences
                .iter()
                .filter(|(_, silence)| silence.ends_at <= now)
                .map(|(id, _)| StoredSilence::edit(id, None));
            Ok(Amendment::new(
                expired.chain([StoredSilence::edit(&id, Some(&silence))]).collect::<Result<_>>()?,
                silence.deed("Silence", &cluster.name),
            ))
        });
        amending.await?;
        Ok(silence.present(&id))
    }

    pub async fn end_silence(&self, caller: &Caller, cluster: &str, id: &str) -> Result<()> {
        let cluster = self.cluster(&caller.scope, cluster)?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let found = directory.silences_of(&cluster.id, now_ms()).find(|(known, silence)| {
                *known == id && caller.scope.has_on(Permission::AlertRead, &silence.reach())
            });
            let (_, silence) = found.ok_or_else(|| {
                Error::not_found(
                    "silence_not_found",
                    format!("There is no silence {}. It may have ended.", quoted(id)),
                )
            })?;
            caller.scope.require_on(Permission::AlertSilence, &silence.reach())?;
            Ok(Amendment::new(
                vec![StoredSilence::edit(id, None)?],
                silence.deed("End the silence of", &cluster.name),
            ))
        });
        amending.await.map(drop)
    }
}

impl Listed for Silence {
    const FIELDS: &[&str] = &["ends_at"];
    const DEFAULT_SORT: &str = "ends_at";

    fn identity(&self) -> (&str, &str, i32) {
        (self.group.as_deref().or(self.topic.as_deref()).unwrap_or_default(), &self.id, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.ends_at.timestamp_millis())
    }
}
