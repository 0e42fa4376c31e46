//! Notices commits that move while a group has no members.
//!
//! Consumers that assign partitions themselves, as Flink's do, never join their group. It looks
//! empty, Kafka accepts a reset, and their next commit overwrites it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use weir_cluster::samples::Sample;
use weir_protocol::{GroupKind, TopicPartition};

pub(super) const WINDOW: Duration = Duration::from_mins(5);
const MOVES_KEPT: usize = 8;
/// This many commits of each move are enough to tell whether one of Weir's own changes made it.
const COMMITS_KEPT_PER_MOVE: usize = 4;

/// Sorted by topic and partition.
pub(super) type Commits = Vec<(TopicPartition, i64)>;

pub(crate) struct CommitWatch {
    since: Instant,
    groups: Mutex<HashMap<Arc<str>, WatchedGroup>>,
}

struct WatchedGroup {
    commits: Commits,
    read_by: Instant,
    /// When each move was seen, and some of the offsets that it committed.
    moves: VecDeque<(Instant, Commits)>,
}

impl CommitWatch {
    pub fn new() -> Self {
        Self { since: Instant::now(), groups: Mutex::default() }
    }

    /// Whether there may have been recent moves before Weir started.
    pub(super) fn started_recently(&self) -> bool {
        self.since.elapsed() < WINDOW
    }

    pub fn observe_sample(&self, sample: &Sample, asked_at: Instant) {
        self.groups
            .lock()
            .retain(|name, watched| sample.groups.contains_key(name) || watched.read_by > asked_at);
        for (name, group) in sample.groups.iter().filter(|(_, group)| group.listing.kind != GroupKind::Share)
        {
            let (Ok(description), None) = (&group.description, &group.offsets_failure) else { continue };
            let commits = group.topics.iter().flat_map(|lag| {
                let key = |partition| TopicPartition { topic: lag.topic.clone(), partition };
                lag.partitions.iter().filter_map(move |partition_lag| {
                    Some((key(partition_lag.partition), partition_lag.committed?))
                })
            });
            self.observe(
                name,
                description.members.is_empty().then(|| commits.collect()),
                asked_at,
                Instant::now(),
            );
        }
    }

    /// Records commits that were fetched between `asked_at` and `read_by`. `commits` is `None` for a group
    /// with members, because their commits are expected, even as they leave.
    pub(super) fn observe(
        &self,
        group: &Arc<str>,
        commits: Option<Commits>,
        asked_at: Instant,
        read_by: Instant,
    ) {
        let mut groups = self.groups.lock();
        let Some(commits) = commits else { return drop(groups.remove(group)) };
        let Some(watched) = groups.get_mut(group) else {
            return drop(
                groups.insert(group.clone(), WatchedGroup { commits, read_by, moves: VecDeque::new() }),
            );
        };
        // If two fetches overlap, either may be the older, and one move could look like three.
        if asked_at < watched.read_by {
            return;
        }
        let has_moved = |(key, offset): &&(TopicPartition, i64)| {
            let before = watched.commits.binary_search_by(|(known, _)| known.cmp(key));
            before.is_ok_and(|index| watched.commits[index].1 != *offset)
        };
        let moved: Commits = commits.iter().filter(has_moved).take(COMMITS_KEPT_PER_MOVE).cloned().collect();
        if !moved.is_empty() {
            watched.moves.truncate(MOVES_KEPT - 1);
            watched.moves.push_front((read_by, moved));
        }
        watched.commits = commits;
        watched.read_by = read_by;
    }

    pub(super) fn recent_moves(&self, group: &str, now: Instant) -> Vec<Commits> {
        let groups = self.groups.lock();
        let moves = groups.get(group).into_iter().flat_map(|watched| &watched.moves);
        moves
            .filter(|(at, _)| now.saturating_duration_since(*at) < WINDOW)
            .map(|(_, moved)| moved.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each fetch is the second at which it began, the second by which it ended, and the commit.
    fn moves_seen(fetches: &[(u64, u64, Option<i64>)], now: u64) -> usize {
        let watch = CommitWatch::new();
        let group = Arc::from("g");
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        for (from, to, commit) in fetches {
            let commits = commit.map(|offset| vec![(TopicPartition::new("t", 0), offset)]);
            watch.observe(&group, commits, at(*from), at(*to));
        }
        watch.recent_moves("g", at(now)).len()
    }

    #[test]
    fn moves_count_for_five_minutes() {
        let fetches = [(0, 1, Some(1)), (10, 11, Some(2)), (20, 21, Some(2)), (100, 101, Some(3))];
        assert_eq!([101, 311, 401].map(|now| moves_seen(&fetches, now)), [2, 1, 0]);
    }

    #[test]
    fn what_members_commit_is_not_counted() {
        assert_eq!(moves_seen(&[(0, 1, Some(1)), (2, 3, Some(2)), (4, 5, None), (6, 7, Some(9))], 8), 0);
    }

    #[test]
    fn a_late_answer_does_not_count_a_move_again() {
        assert_eq!(moves_seen(&[(0, 1, Some(1)), (3, 4, Some(2)), (2, 5, Some(1)), (6, 7, Some(2))], 8), 1);
    }
}
