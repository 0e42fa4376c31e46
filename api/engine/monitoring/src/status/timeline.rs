//! A simulated group for tests. By default it is sampled every 15 s and evaluated over five minutes.

use std::time::Duration;

use weir_base::time::millis;
use weir_cluster::samples::{LagSource, PartitionOffsets};
use weir_model::status::GroupStatus;
use weir_protocol::Error;

use super::commits::MemberActivity;
use super::rebalances::{MemberDigest, Rebalances};
use super::tracker::{StoredLagPoint, SubscriptionTracker};
use super::*;

pub(crate) const STEP: Duration = Duration::from_secs(15);
const TIMING: Timing = Timing { window: Duration::from_mins(5) };

/// Simulates two partitions. Each step produces and consumes a given number of offsets.
pub(super) struct Timeline {
    pub at: i64,
    pub step: Duration,
    pub timing: Timing,
    pub tracker: SubscriptionTracker,
    /// A second topic of the group, which behaves like partition 0.
    pub other_topic: SubscriptionTracker,
    pub statuses_on_other: Vec<GroupStatus>,
    pub start: i64,
    pub rebalances: Rebalances,
    /// When each offset was written.
    pub written: [Vec<i64>; 2],
    pub committed: [i64; 2],
    pub consumers: Consumers,
    /// The id of its one member, while it has any.
    pub member: u64,
    pub is_rebalancing: bool,
    pub transaction: Option<OpenTransaction>,
    pub ends_in_marker: bool,
    pub may_read_records: bool,
    pub is_down: bool,
    pub statuses: Vec<GroupStatus>,
    pub last: Option<Assessment>,
}

impl Timeline {
    pub fn new() -> Self {
        Self {
            at: millis(Duration::from_mins(1000)),
            step: STEP,
            timing: TIMING,
            tracker: SubscriptionTracker::default(),
            other_topic: SubscriptionTracker::default(),
            statuses_on_other: Vec::new(),
            start: 0,
            rebalances: Rebalances::default(),
            written: Default::default(),
            committed: [0; 2],
            consumers: Consumers::Members,
            member: 1,
            is_rebalancing: false,
            transaction: None,
            ends_in_marker: false,
            may_read_records: true,
            is_down: false,
            statuses: Vec::new(),
            last: None,
        }
    }

    /// Starts with ten minutes of keeping up.
    pub fn healthy() -> Self {
        let mut timeline = Self::new();
        timeline.run(1, 100, [90; 2]);
        timeline.run(40, 100, [100; 2]);
        timeline
    }

    /// Uses the demo's settings: a sample every 5 s, and a window of one minute.
    pub fn sampled_often() -> Self {
        Self {
            step: Duration::from_secs(5),
            timing: Timing { window: Duration::from_mins(1) },
            ..Self::new()
        }
    }

    /// The member is away for `away` steps, and a new one then stays for `up` steps.
    pub fn crash(&mut self, away: usize, up: usize, consumed: [i64; 2]) -> Vec<GroupStatus> {
        self.consumers = Consumers::NoMembers;
        let while_away = self.run(away, 100, [0; 2]);
        self.consumers = Consumers::Members;
        self.member += 1;
        join_runs([while_away, self.run(up, 100, consumed)])
    }

    /// Commits once every `steps` steps.
    pub fn commit_every(
        &mut self,
        steps: usize,
        times: usize,
        produced: i64,
        consumed: [i64; 2],
    ) -> Vec<GroupStatus> {
        join_runs(
            (0..times).flat_map(|_| [self.run(steps - 1, produced, [0; 2]), self.run(1, produced, consumed)]),
        )
    }

    /// Returns the statuses that the group went through.
    pub fn run(&mut self, steps: usize, produced: i64, consumed: [i64; 2]) -> Vec<GroupStatus> {
        self.statuses.clear();
        for _ in 0..steps {
            for (partition, consumed) in consumed.into_iter().enumerate() {
                self.written[partition]
                    .extend((0..produced).map(|nth| self.at + millis(self.step) * nth / produced));
                self.committed[partition] =
                    (self.committed[partition] + consumed).min(self.written[partition].len() as i64);
            }
            self.at += millis(self.step);
            self.observe();
        }
        self.statuses.dedup();
        self.statuses.clone()
    }

    fn observe(&mut self) {
        let partition_lags = [0, 1].map(|partition| {
            let end =
                if self.is_down { Err(Error::NoLeader) } else { Ok(self.written[partition].len() as i64) };
            let offsets = PartitionOffsets {
                committed: Ok(Some(self.committed[partition])),
                log: Ok((&Ok(self.start), &end)),
                lag_source: LagSource::Offsets,
            };
            PartitionLag::of(partition as i32, offsets)
        });
        let partitions =
            partition_lags.iter().zip(&self.written).map(|(partition_lag, written)| PartitionObservation {
                partition_lag,
                backlog: match partition_lag.value() {
                    None | Some(0) => Backlog::None,
                    Some(_) if !self.may_read_records => Backlog::AgeUnknown("it may not read"),
                    Some(1) if self.ends_in_marker => Backlog::None,
                    Some(lag) => Backlog::Since(written[written.len() - lag as usize]),
                },
                oddity: None,
                transaction: self.transaction.as_ref().filter(|_| partition_lag.partition == 1),
            });
        let digest = MemberDigest {
            members: Vec::from_iter((self.consumers == Consumers::Members).then_some(self.member)),
            assignments: if self.consumers == Consumers::Members { self.member } else { 0 },
            is_rebalancing: self.is_rebalancing,
        };
        let membership = self.rebalances.record(Some(digest), self.at, self.timing);
        let observation_of =
            |partitions| Observation { at: self.at, consumers: self.consumers, membership, partitions };
        let observation = observation_of(partitions.clone().collect());
        let other = observation_of(partitions.take(1).collect());
        let observations = [observation, other];
        let mut activity = MemberActivity::default();
        let mut trackers = [&mut self.tracker, &mut self.other_topic];
        trackers.iter().zip(&observations).for_each(|(tracker, observation)| {
            drop(tracker.collect_activity(observation, self.timing, &mut activity))
        });
        let [assessment, other] =
            [0, 1].map(|index| trackers[index].advance(&observations[index], &activity, self.timing));
        self.rebalances.discount_stall_restarts(&assessment);
        self.statuses.push(assessment.status());
        self.statuses_on_other.push(other.status());
        self.last = Some(assessment);
    }

    pub fn last(&self) -> &Assessment {
        self.last.as_ref().unwrap()
    }

    #[track_caller]
    pub fn assert_evidence_has(&self, words: &[&str]) {
        let evidence = self.last().evidence(&self.last().findings[0], "orders", self.at);
        assert!(words.iter().all(|word| evidence.contains(word)), "{evidence}");
    }

    /// Runs for `minutes` minutes, and returns the points that history would store.
    pub fn run_for_history(&mut self, minutes: usize, consumed: [i64; 2]) -> Vec<StoredLagPoint> {
        Vec::from_iter((0..minutes).map(|_| {
            self.run(4, 100, consumed);
            let last = self.last();
            let at = self.at;
            let (committed, end) = last.offsets.unwrap();
            StoredLagPoint { at, lag: last.lag.unwrap(), time_lag_ms: last.time_lag.value, committed, end }
        }))
    }

    pub fn restart(&mut self, history: &[StoredLagPoint]) {
        self.tracker = SubscriptionTracker::from_history(history);
        self.other_topic = SubscriptionTracker::default();
        self.rebalances = Rebalances::default();
    }
}

/// Joins the runs, and collapses repeats of the same status.
pub(crate) fn join_runs(runs: impl IntoIterator<Item = Vec<GroupStatus>>) -> Vec<GroupStatus> {
    let mut statuses = Vec::from_iter(runs.into_iter().flatten());
    statuses.dedup();
    statuses
}
