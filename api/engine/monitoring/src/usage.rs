//! When each topic was last written, and each group last committed. Kafka tells neither, so Weir notes when their
//! offsets move, and stores that.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use weir_base::database::{from_stored, to_stored};
use weir_base::time::{between, millis, ms_from_now, now_ms, time_at, writable_time};
use weir_base::wording::{quoted, roughly};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{GroupSnapshot, Sample, TopicSnapshot};
use weir_model::usage::{LastUse, UnusedFilter};
use weir_model::{Notice, Quality};
use weir_protocol::Budget;

/// The name of its part of the stored baseline.
const PART: &str = "usage";
const RETENTION: Duration = Duration::from_hours(400 * 24);
const MAX_PARTITIONS_ASKED: usize = 2000;
const NOT_READ: &str = "Weir has not been able to read all of the offsets.";

/// Clones share what they know.
#[derive(Clone, Default)]
pub struct Usage(Arc<RwLock<Option<Known>>>);

/// It is stored, so its fields can only be added to, with defaults.
#[derive(Default, Serialize, Deserialize)]
struct Known {
    watched_since: i64,
    at: i64,
    /// Whether the sample of `at` had every topic, and every group.
    was_complete: (bool, bool),
    topics: HashMap<String, TopicUse>,
    groups: HashMap<String, GroupUse>,
}

#[derive(Serialize, Deserialize)]
struct TopicUse {
    id: Option<[u8; 16]>,
    writes: Movement,
    /// The greatest timestamp of the records that it had when Weir first saw it.
    newest_record: Option<i64>,
    has_been_asked: bool,
    /// No group has committed on it since.
    unread_since: i64,
    /// Some group's commits on it could not be read in the latest sample.
    #[serde(skip)]
    may_be_read: bool,
}

#[derive(Serialize, Deserialize)]
struct GroupUse {
    /// It has had no members since.
    empty_since: i64,
    commits: HashMap<String, Movement>,
}

/// Follows a sum of offsets.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Movement {
    /// The sum, and when it was last read.
    read: Option<(i64, i64)>,
    watched_since: i64,
    /// The two readings between which it last moved, and whether they were those of consecutive samples.
    moved: Option<(i64, i64, bool)>,
}

impl Movement {
    /// `absent_at` is a time at which its topic or commit is known not to have existed.
    fn new(absent_at: Option<i64>, at: i64) -> Self {
        Self { read: absent_at.map(|before| (0, before)), watched_since: at, moved: None }
    }

    fn observe(&mut self, sum: Option<i64>, at: i64, usual_pause: Duration) {
        let Some(sum) = sum else { return };
        match self.read.replace((sum, at)) {
            None => self.watched_since = at,
            Some((before, then)) if before != sum => {
                self.moved = Some((then, at, between(then, at) <= usual_pause))
            }
            Some(_) => {}
        }
    }

    fn is_current(&self, now: i64) -> bool {
        self.read.is_some_and(|(_, at)| at == now)
    }

    fn last_moved_or_first_seen(&self) -> i64 {
        self.moved.map_or(self.watched_since, |(_, at, _)| at)
    }

    /// It may be moving if it could not be read at `now`.
    fn still_since(&self, now: i64) -> i64 {
        if self.is_current(now) { self.last_moved_or_first_seen() } else { now }
    }

    fn present(&self, now: i64) -> LastUse {
        let is_current = self.is_current(now);
        let Some((after, at, is_exact)) = self.moved else {
            return match is_current {
                true => LastUse {
                    none_since: Some(time_at(self.watched_since)),
                    ..LastUse::unavailable("Weir has seen no activity since it began monitoring.")
                },
                false => LastUse::unavailable(NOT_READ),
            };
        };
        let reason = match (is_current, is_exact) {
            (false, _) => Some(
                "There may be more recent activity, because Weir can't read all of the \
                 offsets at the moment."
                    .into(),
            ),
            (true, false) => Some(format!(
                "It may have been up to {} earlier, because Weir was not monitoring during that time.",
                roughly(between(after, at))
            )),
            (true, true) => None,
        };
        let quality = if reason.is_some() { Quality::Estimate } else { Quality::Exact };
        LastUse { at: Some(time_at(at)), quality: quality.into(), reason, none_since: None }
    }
}

impl Known {
    fn observe(&mut self, sample: &Sample, at: i64, usual_pause: Duration) {
        let absent_at = |was_complete: bool| was_complete.then_some(self.at);
        let (topic_absent_at, commit_absent_at) =
            (absent_at(self.was_complete.0), absent_at(self.was_complete.1));
        let is_complete = (sample.topics_hidden.is_none(), sample.groups_incomplete.is_none());
        self.topics.retain(|name, known| {
            sample.topics.get(name.as_str()).is_some_and(|it| it.metadata.id == known.id)
        });
        for (name, topic) in &sample.topics {
            let known = entry(&mut self.topics, name, || TopicUse {
                id: topic.metadata.id,
                writes: Movement::new(topic_absent_at, at),
                newest_record: None,
                has_been_asked: false,
                unread_since: 0,
                may_be_read: false,
            });
            let ends =
                topic.logs.iter().try_fold(0i64, |sum, log| Some(sum.wrapping_add(*log.end.as_ref().ok()?)));
            known.may_be_read = false;
            known.writes.observe(ends, at, usual_pause);
        }
        self.groups.retain(|name, _| !is_complete.1 || sample.groups.contains_key(name.as_str()));
        for (name, group) in &sample.groups {
            let known =
                entry(&mut self.groups, name, || GroupUse { empty_since: at, commits: HashMap::new() });
            if !group.members().is_empty() {
                known.empty_since = at;
            }
            known.commits.retain(|topic, _| group.on(topic).is_some());
            for lag in &group.topics {
                let mut commits =
                    lag.partitions.iter().map(|it| it.committed_known.then_some(it.committed.unwrap_or(0)));
                let movement = entry(&mut known.commits, &lag.topic, || Movement::new(commit_absent_at, at));
                movement.observe(
                    commits.try_fold(0i64, |sum, commit| Some(sum.wrapping_add(commit?))),
                    at,
                    usual_pause,
                );
                if let Some(topic) = self.topics.get_mut(&*lag.topic) {
                    topic.unread_since = topic.unread_since.max(movement.last_moved_or_first_seen());
                    topic.may_be_read |= !movement.is_current(at);
                }
            }
        }
        let has_every_commit = sample.groups.values().all(|group| group.offsets_failure.is_none());
        self.was_complete = (is_complete.0, is_complete.0 && is_complete.1 && has_every_commit);
        self.at = at;
    }
}

/// Unlike `HashMap::entry`, it copies the name only for a new entry.
fn entry<'a, T>(map: &'a mut HashMap<String, T>, name: &str, new: impl FnOnce() -> T) -> &'a mut T {
    if map.contains_key(name) {
        map.get_mut(name).expect("it is there")
    } else {
        map.entry(name.to_owned()).or_insert_with(new)
    }
}

impl Usage {
    /// Until the stored usage could be loaded, nothing is known, so that nothing overwrites it.
    pub(crate) async fn observe(&self, cluster: &Cluster, sample: &Sample, at: i64, budget: &Budget) {
        if self.0.read().is_none() {
            let Ok(Ok(stored)) = tokio::time::timeout(budget.remaining(), load(cluster)).await else {
                return;
            };
            *self.0.write() = Some(stored.unwrap_or(Known { watched_since: at, ..Known::default() }));
        }
        let usual_pause = cluster.sample_interval.max(sample.read_time) * 2 + Duration::from_secs(1);
        if let Some(known) = self.0.write().as_mut().filter(|known| known.at <= at) {
            known.observe(sample, at, usual_pause);
        }
        self.read_newest_records(cluster, sample, budget).await;
    }

    async fn read_newest_records(&self, cluster: &Cluster, sample: &Sample, budget: &Budget) {
        let mut keys = Vec::new();
        for (name, known) in self.0.read().iter().flat_map(|known| &known.topics) {
            let is_wanted =
                !known.has_been_asked && known.writes.moved.is_none() && keys.len() < MAX_PARTITIONS_ASKED;
            let topic = sample
                .topics
                .get(name.as_str())
                .filter(|topic| is_wanted && topic.logs.iter().all(|log| log.end.is_ok()));
            let logs = topic.into_iter().flat_map(|topic| topic.metadata.keys().zip(&topic.logs));
            keys.extend(logs.filter(|(_, log)| log.start != log.end).map(|(key, _)| key));
        }
        if keys.is_empty() {
            return;
        }
        // The value is None if some partition should be asked again.
        let mut newest = HashMap::<_, Option<Option<i64>>>::new();
        for (key, found) in cluster.client.greatest_timestamps(keys, &budget.aside()).await {
            let found = found.map_or_else(
                |cause| (cause.is_unsupported() || cause.is_final_refusal()).then_some(None),
                Some,
            );
            let so_far = newest.entry(key.topic).or_insert(Some(None));
            *so_far = so_far.zip(found).map(|(a, b)| a.max(b));
        }
        let mut known = self.0.write();
        for (name, newest) in newest {
            if let Some((topic, newest)) =
                known.as_mut().and_then(|known| known.topics.get_mut(&*name)).zip(newest)
            {
                topic.newest_record = newest.filter(|at| (1..=topic.writes.watched_since).contains(at));
                topic.has_been_asked = true;
            }
        }
    }

    pub(crate) async fn save(&self, cluster: &Cluster) -> Result<()> {
        let Some(stored) = self.0.read().as_ref().map(to_stored).transpose()? else { return Ok(()) };
        let id = cluster.id.clone();
        cluster
            .instance
            .database
            .run(move |store| store.put_baseline(&id, PART, &stored, ms_from_now(RETENTION)))
            .await
    }

    fn of_topic<T>(&self, topic: &TopicSnapshot, read: impl FnOnce(&TopicUse, i64) -> T) -> Option<T> {
        let known = self.0.read();
        let known = known.as_ref()?;
        Some(read(known.topics.get(&*topic.metadata.name).filter(|it| it.id == topic.metadata.id)?, known.at))
    }

    pub fn last_write(&self, topic: &TopicSnapshot) -> LastUse {
        let last = self.of_topic(topic, |known, now| {
            let seen = known.writes.present(now);
            let Some(at) = known.newest_record.and_then(writable_time).filter(|_| seen.none_since.is_some())
            else {
                return seen;
            };
            let reason = "Weir has seen no write, so this is the timestamp of the topic's newest record, \
                 which the producer may have set.";
            LastUse {
                at: Some(at),
                quality: Quality::Estimate.into(),
                reason: Some(reason.into()),
                none_since: None,
            }
        });
        last.unwrap_or_else(|| LastUse::unavailable("Weir has only just found this topic."))
    }

    /// Only its commits on the topics of `scope` count.
    pub fn last_commit(&self, group: &str, scope: &Scope) -> LastUse {
        let known = self.0.read();
        let latest = known.as_ref().and_then(|known| {
            let commits =
                known.groups.get(group)?.commits.iter().filter(|(topic, _)| scope.topics.contains(topic));
            let latest = commits
                .map(|(_, it)| it)
                .max_by_key(|it| (it.moved.map(|(_, at, _)| at), it.still_since(known.at)));
            Some(latest?.present(known.at))
        });
        latest.unwrap_or_else(|| LastUse::unavailable("Weir has not seen any offsets for this group."))
    }

    /// The filter of a list, if one was asked for.
    pub fn unused(&self, filter: &UnusedFilter) -> Result<Option<Unused<'_>>> {
        let Some(written) = &filter.unused_for else { return Ok(None) };
        let length = weir_model::amounts::duration(written).map_err(|_| {
            Error::invalid(format!("unused_for: {} is not a duration, such as 7d.", quoted(written)))
        })?;
        Ok(Some(Unused { usage: self, since: now_ms().saturating_sub(millis(length)) }))
    }
}

async fn load(cluster: &Cluster) -> Result<Option<Known>> {
    let id = cluster.id.clone();
    let stored = cluster.instance.database.run(move |store| store.find_baseline(&id, PART)).await?;
    stored.map(|stored| from_stored(&stored)).transpose()
}

/// Picks out what is known to have been unused since some time. What Weir can't judge is not among that.
pub struct Unused<'a> {
    usage: &'a Usage,
    since: i64,
}

impl Unused<'_> {
    pub fn has_topic(&self, topic: &TopicSnapshot) -> bool {
        let unused_since = self.usage.of_topic(topic, |known, now| {
            let seen = known.writes.still_since(now);
            let is_only_watched = known.writes.present(now).none_since.is_some();
            known.newest_record.filter(|_| is_only_watched).unwrap_or(seen).max(if known.may_be_read {
                now
            } else {
                known.unread_since
            })
        });
        unused_since.is_some_and(|at| at <= self.since)
    }

    pub fn has_group(&self, group: &GroupSnapshot) -> bool {
        let known = self.usage.0.read();
        let unused_since = known.as_ref().and_then(|known| {
            let GroupUse { empty_since, commits } = known.groups.get(&*group.listing.name)?;
            Some(commits.values().map(|it| it.still_since(known.at)).fold(*empty_since, i64::max))
        });
        group.description.is_ok()
            && group.members().is_empty()
            && unused_since.is_some_and(|at| at <= self.since)
    }

    pub fn notice(&self) -> Option<Notice> {
        let watched_since = self.usage.0.read().as_ref().map_or(now_ms(), |known| known.watched_since);
        let message = format!(
            "Weir has monitored this cluster for only {}. The list leaves out anything that Weir can't \
             confirm was unused before then.",
            roughly(between(watched_since, now_ms()))
        );
        (watched_since > self.since).then(|| Notice::new("watched_too_briefly", message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAUSE: Duration = Duration::from_secs(10);

    #[test]
    fn a_commit_that_could_not_be_read_once_has_not_moved() {
        let mut movement = Movement::new(None, 0);
        [(Some(5), 1000), (None, 2000), (Some(5), 3000)].into_iter().for_each(|(sum, at)| {
            movement.observe(sum, at, PAUSE);
            assert_eq!(movement.last_moved_or_first_seen(), 1000);
        });
        assert_eq!(movement.still_since(3000), 1000);
    }

    #[test]
    fn a_move_across_a_gap_is_an_estimate_and_an_unreadable_sum_is_never_still() {
        let mut movement = Movement::new(None, 0);
        movement.observe(Some(5), 1000, PAUSE);
        assert_eq!(
            (movement.present(1000).none_since, movement.still_since(1000)),
            (Some(time_at(1000)), 1000)
        );
        movement.observe(Some(6), 2000, PAUSE);
        assert_eq!((movement.present(2000).at, movement.present(2000).reason), (Some(time_at(2000)), None));
        movement.observe(None, 3000, PAUSE);
        assert_eq!(movement.still_since(3000), 3000);
        movement.observe(Some(7), 62_000, PAUSE);
        assert_eq!(
            movement.present(62_000).reason.unwrap(),
            "It may have been up to 1 minute earlier, because Weir was not monitoring during that time."
        );
    }
}
