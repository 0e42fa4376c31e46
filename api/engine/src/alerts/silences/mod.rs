//! Silences. One is seen, made and ended by those who have the permission on the names that it has.

mod selector;

use serde::{Deserialize, Serialize};
use weir_model::access::{Permission, matches};
use weir_model::alerts::{NewSilence, Silence, SilenceMatches, SilenceQuery};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Notice, Page};
use weir_store::new_id;

use self::selector::Selector;
use super::episode::Episode;
use super::open_episodes;
use crate::audit::Deed;
use crate::changes::checked_reason;
use crate::clusters::Cluster;
use crate::directory::{Amendment, Defined, Directory};
use crate::paging::{self, Listed, SortValue};
use crate::wording::{counted, moment, quoted, roughly, sentence};
use crate::{Caller, Engine, Error, ErrorKind, Result, Scope, now_ms, time_at};

const LONGEST_SECONDS: i64 = 30 * 86_400;
const MOST_SILENCES: usize = 500;
const SILENCES_NAMED: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredSilence {
    cluster_id: String,
    #[serde(flatten)]
    selector: Selector,
    reason: Option<String>,
    created_by: String,
    ends_at: i64,
}

impl Defined for StoredSilence {
    const KIND: &str = "silence";
}

impl StoredSilence {
    fn deed(&self, verb: &str, cluster: &Cluster) -> Deed {
        let summary = format!(
            "{verb} {} in {}, until {}",
            self.selector.in_words(),
            cluster.name,
            moment(self.ends_at)
        );
        Deed { detail: self.reason.clone(), ..Deed::new(Administration::MonitoringChange, summary) }
            .in_cluster(&cluster.id, self.selector.reach())
    }

    fn present(&self, id: &str, now: SilenceMatches) -> Silence {
        let Self { selector: Selector { rule, group, topic, broker }, reason, created_by, ends_at, .. } =
            self.clone();
        Silence {
            id: id.to_owned(),
            rule,
            group,
            topic,
            broker,
            reason,
            created_by,
            ends_at: time_at(ends_at),
            alert_count: now.alert_count,
            notices: now.notices,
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

    fn visible_silences<'a>(
        &'a self,
        cluster_id: &'a str,
        scope: &'a Scope,
    ) -> impl Iterator<Item = (&'a String, &'a StoredSilence)> {
        self.silences_of(cluster_id, now_ms())
            .filter(|(_, silence)| scope.has_on(Permission::AlertRead, &silence.selector.reach()))
    }

    pub(super) fn silenced_until(&self, cluster_id: &str, episode: &Episode, now: i64) -> Option<i64> {
        self.silences_of(cluster_id, now)
            .filter(|(_, silence)| silence.selector.matches(episode))
            .map(|(_, silence)| silence.ends_at)
            .max()
    }
}

/// For a cluster's front page, the widest first. A member is also told of a wider silence that holds their own alerts
/// back, without its names.
pub(super) fn notices(cluster: &Cluster, scope: &Scope, open: &[Episode]) -> Vec<Notice> {
    let (directory, now) = (cluster.keeper.latest(), now_ms());
    let each = directory.silences_of(&cluster.id, now).filter_map(|(_, silence)| {
        let StoredSilence { selector, reason, created_by, ends_at, .. } = silence;
        let held = open.iter().filter(|episode| episode.has_fired() && selector.matches(episode)).count();
        let (left, is_everything) = (roughly(ends_at - now), *selector == Selector::default());
        let what = match scope.has_on(Permission::AlertRead, &selector.reach()) {
            true => {
                let reason = reason.as_deref().map(|reason| format!(" The reason: {}", sentence(reason)));
                format!(
                    "{created_by} has silenced {} for another {left}.{}",
                    selector.in_words(),
                    reason.unwrap_or_default()
                )
            }
            false if is_everything => format!("Every alert is silenced for another {left}."),
            false if held > 0 => format!("A silence of more than you may see lasts for another {left}."),
            false => return None,
        };
        let effect =
            if held > 0 { format!(" It holds back {}.", counted(held, "alert")) } else { String::new() };
        Some((std::cmp::Reverse((is_everything, held)), what + &effect))
    });
    let mut each = Vec::from_iter(each);
    each.sort();
    let more = each.len().checked_sub(SILENCES_NAMED).filter(|more| *more > 0);
    let more = more.map(|more| format!("The cluster has {} besides.", counted(more, "silence")));
    let named = each.into_iter().take(SILENCES_NAMED).map(|(_, message)| message);
    named.chain(more).map(|message| Notice::new("silence", message)).collect()
}

impl Engine {
    pub async fn list_silences(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Silence>> {
        let (cluster, directory) = (self.cluster(scope, cluster)?, self.estate.directory().await?);
        let open = open_episodes(&cluster, scope).await?;
        paging::page(directory.visible_silences(&cluster.id, scope), query, |(id, silence)| {
            silence.present(id, silence.selector.matches_now(&open, &self.estate, &cluster, scope))
        })
    }

    pub async fn find_silence_matches(
        &self,
        scope: &Scope,
        cluster: &str,
        query: SilenceQuery,
    ) -> Result<SilenceMatches> {
        let (cluster, selector) = (self.cluster(scope, cluster)?, Selector::checked(query)?);
        scope.require_on(Permission::AlertRead, &selector.reach())?;
        Ok(selector.matches_now(&open_episodes(&cluster, scope).await?, &self.estate, &cluster, scope))
    }

    pub async fn create_silence(&self, caller: &Caller, cluster: &str, new: NewSilence) -> Result<Silence> {
        let (cluster, now, id) = (self.cluster(&caller.scope, cluster)?, now_ms(), new_id());
        let NewSilence { rule, group, topic, broker, duration_seconds, reason } = new;
        if !(1..=LONGEST_SECONDS).contains(&duration_seconds) {
            return Err(Error::invalid(format!(
                "duration_seconds: it must be from 1 to {LONGEST_SECONDS}, 30 days."
            )));
        }
        let silence = StoredSilence {
            cluster_id: cluster.id.clone(),
            selector: Selector::checked(SilenceQuery { rule, group, topic, broker })?,
            reason: checked_reason(reason)?,
            created_by: caller.actor.name.clone(),
            ends_at: now + duration_seconds * 1000,
        };
        caller.scope.require_on(Permission::AlertSilence, &silence.selector.reach())?;
        let open = open_episodes(&cluster, &caller.scope).await?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let names_a_rule =
                |pattern| self.estate.alerts.rules(directory).keys().any(|name| matches(pattern, name));
            if let Some(pattern) = silence.selector.rule.as_deref().filter(|pattern| !names_a_rule(pattern)) {
                return Err(Error::invalid(format!("rule: there is no alert rule {}.", quoted(pattern))));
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
                silence.deed("Silence", &cluster),
            ))
        });
        amending.await?;
        Ok(silence.present(&id, silence.selector.matches_now(&open, &self.estate, &cluster, &caller.scope)))
    }

    pub async fn end_silence(&self, caller: &Caller, cluster: &str, id: &str) -> Result<()> {
        let cluster = self.cluster(&caller.scope, cluster)?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let found =
                directory.visible_silences(&cluster.id, &caller.scope).find(|(known, _)| *known == id);
            let (_, silence) = found.ok_or_else(|| {
                Error::not_found(
                    "silence_not_found",
                    format!("There is no silence {}. It may have ended.", quoted(id)),
                )
            })?;
            caller.scope.require_on(Permission::AlertSilence, &silence.selector.reach())?;
            Ok(Amendment::new(
                vec![StoredSilence::edit(id, None)?],
                silence.deed("End the silence of", &cluster),
            ))
        });
        amending.await.map(drop)
    }
}

impl Listed for (&String, &StoredSilence) {
    const FIELDS: &'static [&'static str] = &["ends_at"];
    const DEFAULT_SORT: &'static str = "ends_at";

    fn identity(&self) -> (&str, &str, i32) {
        let Selector { group, topic, .. } = &self.1.selector;
        (group.as_deref().or(topic.as_deref()).unwrap_or_default(), self.0, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.1.ends_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::{from_stored, to_stored};

    #[test]
    fn a_released_silence_is_read_whole_and_stored_the_same() {
        let released = br#"{"v1":{"cluster_id":"c","rule":"late","group":"billing","topic":"orders","broker":2,"reason":"r","created_by":"admin","ends_at":1798591544305}}"#;
        assert_eq!(to_stored(&from_stored::<StoredSilence>(released).unwrap()).unwrap(), released);
    }
}
