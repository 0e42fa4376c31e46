//! Tracks a group's committed offset on each partition of one topic, and how long it has been unchanged.

use std::collections::HashMap;
use std::time::Duration;

use weir_base::by_partition::ByPartition;
use weir_base::time::between;
use weir_cluster::samples::PartitionLag;

use super::rebalances::Turnover;
use super::{Backlog, Consumers, Observation, PartitionObservation, Timing};

/// A client processes what it fetched from one partition before it turns to the next, and librdkafka
/// prefetches at most this many records. A member that has read more elsewhere has had time for this one.
const MAX_PREFETCHED_RECORDS: i64 = 100_000;

#[derive(Default)]
pub(super) struct CommitStates(ByPartition<CommitState>);

pub(super) struct CommitState {
    committed: i64,
    /// The log start offset. It is 0 until it is known.
    start: i64,
    end: i64,
    /// The lower and upper bounds of the lag just after the last commit.
    lag_at_commit: (i64, i64),
    pub wait: Option<CommitWait>,
}

/// A period in which records are waiting and the commit has not moved.
#[derive(Clone, Copy)]
pub(super) struct CommitWait {
    pub since: i64,
    /// Since when the wait has had no explanation, such as an open transaction, a long rebalance, or the
    /// member's work on other partitions.
    pub unexplained_since: i64,
    /// The wait began before Weir's first observation.
    pub predates_monitoring: bool,
    /// The group's member turnover when the wait began.
    pub turnover: Turnover,
    /// How many offsets the partition's member has read from other partitions during the wait.
    offsets_read_elsewhere: i64,
}

/// What a group's members are doing, over all of its topics.
#[derive(Default)]
pub(crate) struct MemberActivity {
    /// The members that have just committed, by their index in the group. The key `None` stands for clients
    /// that assign partitions themselves.
    members: HashMap<Option<usize>, Workload>,
    /// Since when a commit has stayed unchanged while members keep restarting.
    pub(super) crashing_since: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Workload {
    /// The member has read all that a partition had at the previous sample.
    CaughtUp,
    /// The member has read this many offsets of a partition, and old records are still waiting there.
    Busy(i64),
}

/// What has changed since the previous observation.
#[derive(Default)]
pub(super) struct OffsetChanges {
    pub produced: i64,
    pub consumed: i64,
    pub went_back: i64,
    /// Set if the group has committed. It is how long records had waited for that commit.
    pub waited: Option<Duration>,
    /// Members joined or left during that wait, so it says nothing about how often they commit.
    pub members_changed: bool,
    /// Offsets that were deleted before the group read them.
    pub lost: Option<i64>,
    /// A commit is below the log start offset, and was not at the previous sample. Start offsets are read
    /// after commits, so an application that commits and then deletes what it has read, as Kafka Streams
    /// does, looks the same.
    pub may_have_lost: bool,
}

fn member_of(observed: &PartitionObservation) -> Option<usize> {
    observed.partition_lag.owners.first().copied()
}

impl CommitWait {
    fn new(since: i64, observation: &Observation, predates_monitoring: bool) -> Self {
        let turnover = observation.membership.turnover;
        Self { since, unexplained_since: since, predates_monitoring, turnover, offsets_read_elsewhere: 0 }
    }

    pub fn turnover_during(&self, observation: &Observation) -> Turnover {
        observation.membership.turnover.since(self.turnover)
    }

    /// Whether the member's work on another partition explains this wait. `commit_timeout` is how long a
    /// commit may stay unchanged.
    fn is_member_busy_elsewhere(
        &mut self,
        workload: Workload,
        observation: &Observation,
        timing: Timing,
        commit_timeout: Duration,
    ) -> bool {
        let Workload::Busy(read_elsewhere) = workload else {
            // The member had time for this partition, so later work elsewhere no longer explains the wait.
            if between(self.unexplained_since, observation.at) >= commit_timeout {
                self.offsets_read_elsewhere = i64::MAX;
            }
            return false;
        };
        self.offsets_read_elsewhere = self.offsets_read_elsewhere.saturating_add(read_elsewhere);
        if self.offsets_read_elsewhere > MAX_PREFETCHED_RECORDS {
            return false;
        }
        // Members that crash on a record get a little further with the other partitions each time.
        if observation
            .membership
            .changed_at
            .is_some_and(|at| between(at, observation.at) < timing.grace_period() / 2)
        {
            return !self.turnover_during(observation).is_crash_loop();
        }
        self.turnover = observation.membership.turnover;
        true
    }
}

impl CommitStates {
    pub fn wait_on(&self, partition: i32) -> Option<CommitWait> {
        self.0.get(partition)?.wait
    }

    pub fn waits(&self) -> impl Iterator<Item = CommitWait> {
        self.0.values().filter_map(|state| state.wait)
    }

    /// The lower and upper bounds of the lag at the last commits, summed over all partitions.
    pub fn lag_at_commits(&self) -> (i64, i64) {
        let bounds = self.0.values().map(|state| state.lag_at_commit);
        bounds.fold((0, 0), |sum, (lower, upper)| (sum.0.saturating_add(lower), sum.1.saturating_add(upper)))
    }

    /// Restarts the timeout of every waiting partition.
    pub fn reset_waits(&mut self, observation: &Observation) {
        for wait in self.0.values_mut().filter_map(|state| state.wait.as_mut()) {
            wait.unexplained_since = observation.at;
            wait.turnover = observation.membership.turnover;
        }
    }

    /// Nobody can commit during a rebalance, so the timeouts restart. A crash loop is the exception, because
    /// each killed member makes a rebalance last for its session timeout.
    pub fn reset_waits_for_rebalance(&mut self, observation: &Observation) {
        let waits = self.0.values_mut().filter_map(|state| state.wait.as_mut());
        waits
            .filter(|wait| !wait.turnover_during(observation).is_crash_loop())
            .for_each(|wait| wait.unexplained_since = observation.at);
    }

    pub fn collect_activity<'a>(
        &self,
        observation: &Observation<'a>,
        timing: Timing,
        activity: &mut MemberActivity,
    ) -> Vec<&'a PartitionLag> {
        let mut crash_loop_partitions = Vec::new();
        for observed in observation.partitions.iter().filter(|observed| observed.transaction.is_none()) {
            let Some((state, committed)) =
                self.0.get(observed.partition_lag.partition).zip(observed.partition_lag.committed)
            else {
                continue;
            };
            if committed <= state.committed {
                let is_stuck = committed == state.committed
                    && observed.has_records_waiting()
                    && observation.consumers != Consumers::OnOtherTopics;
                if let Some(wait) =
                    state.wait.filter(|wait| is_stuck && wait.turnover_during(observation).is_crash_loop())
                {
                    let since = activity.crashing_since.get_or_insert(wait.unexplained_since);
                    *since = wait.unexplained_since.min(*since);
                    crash_loop_partitions.push(observed.partition_lag);
                }
                continue;
            }
            let workload = match observed.backlog {
                _ if committed >= state.end => Workload::CaughtUp,
                Backlog::None => Workload::CaughtUp,
                Backlog::Since(written) if between(written, observation.at) < timing.grace_period() / 2 => {
                    continue;
                }
                _ => Workload::Busy(committed - state.committed),
            };
            let known = activity.members.entry(member_of(observed)).or_insert(workload);
            *known = workload.max(*known);
        }
        crash_loop_partitions
    }

    /// For commits that Weir sees for the first time, `unchanged_since` is when history says they last moved.
    pub fn record(
        &mut self,
        observation: &Observation,
        activity: &MemberActivity,
        is_first: bool,
        unchanged_since: Option<i64>,
        timing: Timing,
        commit_timeout: Duration,
    ) -> OffsetChanges {
        let mut changes = OffsetChanges::default();
        for observed in &observation.partitions {
            let partition_lag = observed.partition_lag;
            let Some((committed, end)) = partition_lag.committed.zip(partition_lag.end) else {
                // The group's offset for this partition has been deleted.
                if partition_lag.committed_known && partition_lag.committed.is_none() {
                    self.0.remove(partition_lag.partition);
                }
                continue;
            };
            let lag = (end - committed).max(0);
            let state = self.0.get_or(partition_lag.partition, || CommitState {
                committed,
                start: 0,
                end,
                lag_at_commit: (0, lag),
                wait: None,
            });
            changes.produced = changes.produced.saturating_add((end - state.end).max(0));
            changes.consumed = changes.consumed.saturating_add((committed - state.committed).max(0));
            changes.went_back = changes.went_back.saturating_add((state.committed - committed).max(0));

            // A single lost offset may be only a transaction marker.
            match partition_lag.lost().filter(|lost| *lost > 1) {
                Some(lost) if state.start - committed > 1 => {
                    changes.lost = Some(lost.saturating_add(changes.lost.unwrap_or(0)))
                }
                Some(_) => changes.may_have_lost = true,
                None => {}
            }

            let has_moved = committed != state.committed;
            let is_member_busy_elsewhere = !has_moved
                && (state.wait.as_mut().zip(activity.members.get(&member_of(observed)))).is_some_and(
                    |(wait, workload)| {
                        wait.is_member_busy_elsewhere(*workload, observation, timing, commit_timeout)
                    },
                );
            if has_moved || is_member_busy_elsewhere {
                let is_clear = observed.backlog == Backlog::None || observed.transaction.is_some();
                state.lag_at_commit = (if is_clear { 0 } else { (state.end - committed).clamp(0, lag) }, lag);
            }
            if committed > state.committed || is_member_busy_elsewhere {
                let waited =
                    state.wait.map_or(Duration::ZERO, |wait| between(wait.unexplained_since, observation.at));
                changes.waited = changes.waited.max(Some(waited));
                changes.members_changed |=
                    observation.membership.changed_at.is_some_and(|at| between(at, observation.at) <= waited);
            }

            let ongoing_wait = state.wait.filter(|_| !has_moved);
            state.wait = match (observed.backlog, unchanged_since) {
                (Backlog::None, _) if partition_lag.lost() <= Some(1) => None,
                (Backlog::Since(written), Some(unchanged_since)) => {
                    Some(CommitWait::new(unchanged_since.max(written).min(observation.at), observation, true))
                }
                _ => ongoing_wait.or(Some(CommitWait::new(observation.at, observation, is_first))),
            };
            if let Some(wait) =
                state.wait.as_mut().filter(|_| is_member_busy_elsewhere || observed.transaction.is_some())
            {
                wait.unexplained_since = observation.at;
                wait.predates_monitoring &= !is_member_busy_elsewhere;
            }
            state.committed = committed;
            state.start = partition_lag.start.unwrap_or(state.start);
            state.end = end;
        }
        self.0.shrink_to_fit();
        changes
    }
}
