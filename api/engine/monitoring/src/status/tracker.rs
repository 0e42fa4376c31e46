//! Keeps the state of one group on one topic from sample to sample, and produces its assessments.

use std::collections::VecDeque;
use std::time::Duration;

use weir_base::time::{between, millis};
use weir_cluster::samples::{Lag, PartitionLag, UnknownLag};

use super::absences::{Absences, Rejoin};
use super::commit_interval::CommitInterval;
use super::commits::{CommitStates, MemberActivity, OffsetChanges};
use super::growth::{LagAtCommit, LagGrowth};
use super::{Assessment, Backlog, Consumers, Observation, Rates, Timing, rules, time_lag};
use crate::rates::{Meter, Trend};

const POINTS_PER_WINDOW: u32 = 15;
const WINDOWS_KEPT: u32 = 3;
/// Stored history has one point per minute.
const HISTORY_INTERVAL: Duration = Duration::from_mins(1);

/// A minute of stored history.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StoredLagPoint {
    pub at: i64,
    pub lag: i64,
    pub time_lag_ms: Option<i64>,
    pub committed: i64,
    pub end: i64,
}

#[derive(Default)]
pub(crate) struct SubscriptionTracker {
    history: Vec<StoredLagPoint>,
    pub(super) monitored_since: Option<i64>,
    pub(super) commits: CommitStates,
    /// Oldest first. The last point is the latest complete observation, and the earlier ones are thinned out.
    pub(super) points: VecDeque<LagPoint>,
    produced: Meter,
    consumed: Meter,
    trend: Trend,
    pub(super) commit_interval: CommitInterval,
    pub(super) growth: LagGrowth,
    /// An observation since the last commit was incomplete, so Weir may have missed other commits.
    has_gap: bool,
    /// The last two times that commits advanced, latest first.
    pub(super) moves: [Option<CommitAdvance>; 2],
    /// When members joined a topic that had none. If they come and go while a commit stays unchanged, this
    /// keeps the first time.
    pub(super) joined_at: Option<i64>,
    pub(super) absences: Absences,
    /// The partition that the group was stalled on at the last observation.
    pub(super) stalled_on: Option<i32>,
    pub(super) is_stalled_on_an_odd_record: bool,
    /// When the commits last moved back, and by how many offsets.
    pub(super) rewound: Option<(i64, i64)>,
    /// When the group began to fall behind, and the rates before that.
    pub(super) falling: Option<(i64, Option<Rates>)>,
    /// When the oldest unread record was written, as last worked out. It is cleared when a commit moves.
    pub(super) oldest_unread_at: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) struct CommitAdvance {
    pub at: i64,
    pub had_members: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct LagPoint {
    pub at: i64,
    pub lag: i64,
    pub produced: i64,
    pub consumed: i64,
}

impl SubscriptionTracker {
    /// `history` is oldest first.
    pub fn from_history(history: &[StoredLagPoint]) -> Self {
        let mut trend = Trend::default();
        history.iter().for_each(|minute| trend.record(minute.at, Some(minute.lag)));
        Self { history: history.to_vec(), trend, ..Self::default() }
    }

    /// Members' work on one topic can explain a wait on another, so call this for all of a group's topics
    /// before `advance`. Returns the partitions whose commits have not moved during a crash loop.
    pub fn collect_activity<'a>(
        &self,
        observation: &Observation<'a>,
        timing: Timing,
        activity: &mut MemberActivity,
    ) -> Vec<&'a PartitionLag> {
        self.commits.collect_activity(observation, timing, activity)
    }

    pub fn advance(
        &mut self,
        observation: &Observation,
        activity: &MemberActivity,
        timing: Timing,
    ) -> Assessment {
        let partition_lags = || observation.partitions.iter().map(|observed| observed.partition_lag);
        let is_complete = partition_lags()
            .all(|partition_lag| !matches!(partition_lag.lag, Lag::Unknown(UnknownLag::ReadFailed(_))));
        let committing = || {
            partition_lags().filter_map(|partition_lag| {
                Some((partition_lag.value()?, partition_lag.committed?, partition_lag.end?))
            })
        };
        let lag = committing().map(|(lag, ..)| lag).reduce(i64::saturating_add);
        let offsets = committing()
            .map(|(_, committed, end)| (committed, end))
            .reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)));
        // A group with no commit and nothing to read counts as caught up.
        let lag = lag.or(partition_lags().all(|partition_lag| partition_lag.value() == Some(0)).then_some(0));
        let offsets = offsets.filter(|_| is_complete);

        let is_first = self.monitored_since.is_none();
        let unchanged_since = offsets
            .filter(|_| is_first)
            .and_then(|offsets| self.resume_from_history(offsets, observation.at, timing));
        let changes = self.commits.record(
            observation,
            activity,
            is_first,
            unchanged_since,
            timing,
            self.commit_interval.timeout(timing),
        );
        self.record_changes(&changes, observation, is_complete, timing);
        self.record_consumers(observation, timing);
        self.reset_explained_waits(observation, timing);
        self.monitored_since = self.monitored_since.or(lag.map(|_| observation.at));
        self.produced.record(observation.at, offsets.is_some());
        self.consumed.record(observation.at, offsets.is_some());
        self.trend.record(observation.at, lag.filter(|_| is_complete));
        if let Some(lag) = lag.filter(|_| offsets.is_some()) {
            self.record_point(
                LagPoint {
                    at: observation.at,
                    lag,
                    produced: self.produced.total,
                    consumed: self.consumed.total,
                },
                timing,
            );
            self.record_growth(&changes, observation.at, lag, timing);
        }

        let (time_lag, is_time_lag_lower_bound) = time_lag::compute(self, observation, timing);
        let (findings, is_conclusive) = rules::evaluate(self, observation, activity, lag, timing);
        Assessment {
            findings,
            is_conclusive,
            monitored_since: self.monitored_since,
            lag,
            is_complete,
            is_lag_exact: partition_lags()
                .all(|partition_lag| matches!(partition_lag.lag, Lag::Exact(_) | Lag::NothingToRead)),
            time_lag,
            is_time_lag_lower_bound,
            offsets,
            has_backlog: observation.partitions.iter().any(|observed| observed.backlog != Backlog::None),
            lost: changes.lost,
            may_have_lost: changes.may_have_lost,
            time_to_loss: Err("the topic could not be read"),
            rates: self
                .rates_between(observation.at - millis(self.commit_interval.timeout(timing)), observation.at)
                .filter(|_| is_complete),
            produced: self.produced,
            consumed: self.consumed,
            trend: self.trend,
        }
    }

    /// Resumes from stored history. If the commits have not moved lately, returns the time since when.
    fn resume_from_history(&mut self, (committed, end): (i64, i64), at: i64, timing: Timing) -> Option<i64> {
        let mut history = std::mem::take(&mut self.history);
        history.retain(|minute| minute.at < at);
        let forwards = history.iter().rev().scan((committed, end), |later, minute| {
            let (later_committed, later_end) = std::mem::replace(later, (minute.committed, minute.end));
            (minute.committed <= later_committed && minute.end <= later_end).then_some(minute)
        });
        for minute in forwards {
            self.points.push_front(LagPoint {
                at: minute.at,
                lag: minute.lag,
                produced: minute.end - end,
                consumed: minute.committed - committed,
            });
        }
        self.replay_commits(timing);
        let unchanged =
            history.iter().rev().take_while(|minute| minute.committed == committed && minute.lag > 0);
        self.oldest_unread_at = unchanged.clone().find_map(|minute| Some(minute.at - minute.time_lag_ms?));
        unchanged.last().map(|minute| minute.at + millis(HISTORY_INTERVAL))
    }

    /// Learns how often the group commits, and whether its lag grows, from the points loaded from history.
    fn replay_commits(&mut self, timing: Timing) {
        let mut waiting_since = None;
        for (before, after) in self.points.iter().zip(self.points.iter().skip(1)) {
            let is_unbroken = before.lag > 0 && between(before.at, after.at) <= HISTORY_INTERVAL;
            waiting_since = waiting_since.or(Some(before.at)).filter(|_| is_unbroken);
            if after.consumed == before.consumed {
                continue;
            }
            if let Some(since) = waiting_since.take() {
                self.commit_interval.record(between(since, after.at), after.at, timing);
            }
            let lower = (after.lag - (after.produced - before.produced)).max(0);
            let lag = LagAtCommit { at: after.at, lower, upper: after.lag, produced: after.produced };
            self.growth.record(
                lag,
                self.is_catching_up(after.at, after.lag, timing),
                timing,
                self.commit_interval.timeout(timing),
            );
        }
    }

    fn record_changes(
        &mut self,
        changes: &OffsetChanges,
        observation: &Observation,
        is_complete: bool,
        timing: Timing,
    ) {
        self.produced.add(changes.produced);
        self.consumed.add(changes.consumed);
        self.has_gap |= !is_complete;
        if let Some(waited) = changes.waited {
            let had_members = observation.consumers == Consumers::Members;
            self.moves = [Some(CommitAdvance { at: observation.at, had_members }), self.moves[0]];
            if changes.members_changed && waited > 2 * self.commit_interval.usual() {
                self.growth.reset_after_absence();
            }
            if !std::mem::take(&mut self.has_gap) && !changes.members_changed {
                self.commit_interval.record(waited, observation.at, timing);
            }
        }
        if changes.went_back > 0 {
            self.rewound = Some((observation.at, changes.went_back));
            self.growth = LagGrowth::default();
        }
        if changes.consumed > 0 || changes.went_back > 0 {
            self.oldest_unread_at = None;
        }
    }

    fn record_consumers(&mut self, observation: &Observation, timing: Timing) {
        if observation.consumers == Consumers::Unknown {
            return;
        }
        let Some(how) =
            self.absences.record(observation.consumers == Consumers::Members, observation.at, timing)
        else {
            return;
        };
        let is_same_wait = |joined: &i64| {
            how == Rejoin::Restart && (!self.has_moved_since(*joined) || self.has_waited_since(*joined))
        };
        self.joined_at = self.joined_at.filter(is_same_wait).or(Some(observation.at));
        if how == Rejoin::FreshStart {
            self.commits.reset_waits(observation);
        }
    }

    fn reset_explained_waits(&mut self, observation: &Observation, timing: Timing) {
        // Once the record that crashed the members has been skipped, the other partitions get a fresh wait,
        // because they were stuck only through it. If the members moved the commit themselves, that shows
        // only that the record is on another partition.
        let had_no_members = self.absences.empty_since.is_some_and(|left| left < observation.at);
        let has_moved =
            |partition| self.commits.wait_on(partition).is_none_or(|wait| wait.since == observation.at);
        if self.stalled_on.is_some_and(has_moved) && (had_no_members || self.is_stalled_on_an_odd_record) {
            self.commits.reset_waits(observation);
            self.stalled_on = None;
        }
        let is_in_long_rebalance = observation
            .membership
            .rebalancing_since
            .is_some_and(|since| between(since, observation.at) >= timing.grace_period());
        if is_in_long_rebalance && self.stalled_on.is_none() {
            self.commits.reset_waits_for_rebalance(observation);
        }
    }

    fn record_growth(&mut self, changes: &OffsetChanges, at: i64, lag: i64, timing: Timing) {
        let (lower, upper) = self.commits.lag_at_commits();
        let now = LagAtCommit { at, lower, upper, produced: self.produced.total };
        match changes.waited {
            Some(_) => self.growth.record(
                now,
                self.is_catching_up(at, lag, timing),
                timing,
                self.commit_interval.timeout(timing),
            ),
            None => self.growth.begin(now),
        }
    }

    fn is_catching_up(&self, at: i64, lag: i64, timing: Timing) -> bool {
        let mut window =
            self.points.iter().filter(|point| (at - millis(timing.window)..at).contains(&point.at));
        window.all(|earlier| lag < earlier.lag)
    }

    /// Whether any one partition has waited since `at` without an explanation, whatever the others did.
    fn has_waited_since(&self, at: i64) -> bool {
        self.commits.waits().any(|wait| wait.unexplained_since <= at)
    }

    pub(super) fn has_moved_since(&self, at: i64) -> bool {
        self.moves[0].is_some_and(|last| last.at >= at)
    }

    fn record_point(&mut self, point: LagPoint, timing: Timing) {
        let before_last = self.points.len().checked_sub(2).map(|index| self.points[index].at);
        self.points.pop_back_if(|last| {
            last.at >= point.at
                || before_last
                    .is_some_and(|before| between(before, last.at) < timing.window / POINTS_PER_WINDOW)
        });
        // The default doubling would leave a third of the capacity unused, for every group on every topic.
        self.points.reserve_exact(1);
        self.points.push_back(point);
        while self
            .points
            .pop_front_if(|first| between(first.at, point.at) > WINDOWS_KEPT * timing.window)
            .is_some()
        {}
    }

    fn last_point_by(&self, at: i64) -> Option<&LagPoint> {
        self.points.iter().rfind(|point| point.at <= at)
    }

    /// Measures from the last point at or before `from` (or else the first point) to the last point at or
    /// before `to`.
    pub(super) fn rates_between(&self, from: i64, to: i64) -> Option<Rates> {
        let first = self.last_point_by(from).or(self.points.front())?;
        let last = self.last_point_by(to)?;
        let rate = |of: fn(&LagPoint) -> i64| {
            (of(last) - of(first)) as f64 * millis(Duration::from_mins(1)) as f64
                / (last.at - first.at) as f64
        };
        (last.at > first.at)
            .then(|| Rates { produced: rate(|point| point.produced), consumed: rate(|point| point.consumed) })
    }
}
