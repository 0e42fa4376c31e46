//! The rules that decide which statuses apply to a group on a topic.

use std::cmp::Reverse;
use std::time::Duration;

use weir_base::time::{between, millis};
use weir_base::wording::{grouped, roughly};
use weir_cluster::samples::{Lag, UnknownLag};

use super::commits::{CommitWait, MemberActivity};
use super::growth::LagTendency;
use super::rebalances::Churn;
use super::tracker::SubscriptionTracker;
use super::{Backlog, Consumers, Finding, Observation, PartitionObservation, Timing};

/// A partition with unread records after its commit.
struct WaitingPartition<'a> {
    observed: &'a PartitionObservation<'a>,
    wait: CommitWait,
}

struct StatusInput<'a> {
    tracker: &'a SubscriptionTracker,
    observation: &'a Observation<'a>,
    timing: Timing,
    /// The likeliest to be stuck comes first.
    waiting: Vec<WaitingPartition<'a>>,
    /// How long this group's commits may stay unchanged.
    commit_timeout: Duration,
    tendency: LagTendency,
    /// Since when a commit on any of the group's topics has stayed unchanged while members keep restarting.
    crashing_since: Option<i64>,
}

/// Returns the findings with their start times, and whether every worse finding has been ruled out.
pub(super) fn evaluate(
    tracker: &mut SubscriptionTracker,
    observation: &Observation,
    activity: &MemberActivity,
    lag: Option<i64>,
    timing: Timing,
) -> (Vec<(Finding, i64)>, bool) {
    let input = StatusInput::new(tracker, observation, activity, timing);
    let is_alive = input.has_consumers() || input.is_between_restarts();
    let can_evaluate = is_alive && observation.consumers != Consumers::Unknown;
    let stall = input.stalled().filter(|_| can_evaluate);
    let falling = input.falling().filter(|_| is_alive);
    let findings = [
        input.held().filter(|_| can_evaluate),
        stall.clone(),
        input.rebalancing().filter(|_| is_alive),
        input.rewound(),
        input.stopped().filter(|_| !is_alive),
        falling.clone(),
    ];
    let mut findings = Vec::from_iter(findings.into_iter().flatten());

    let uncertainty = input.why_unreadable(lag).or_else(|| input.why_unproven());
    let has_whole_window =
        tracker.points.front().is_some_and(|first| between(first.at, observation.at) >= timing.window);
    let is_conclusive = uncertainty.is_none()
        && observation.membership.churn != Churn::Undetermined
        && (input.waiting.is_empty() || has_whole_window);
    if findings.is_empty() {
        let fine = if input.waiting.is_empty() {
            Finding::CaughtUp(observation.consumers)
        } else {
            Finding::KeepingUp(observation.consumers)
        };
        findings.push((uncertainty.map_or(fine, Finding::Unknown), observation.at));
    }

    tracker.is_stalled_on_an_odd_record =
        matches!(stall, Some((Finding::Stalled { oddity: Some(_), .. }, _)));
    tracker.stalled_on = match stall {
        Some((Finding::Stalled { partition, .. }, _)) => Some(partition),
        _ => tracker.stalled_on.filter(|_| lag.is_none() || observation.consumers == Consumers::Unknown),
    };
    tracker.falling = match falling {
        Some((Finding::FallingBehind { before, .. }, since)) => Some((since, before)),
        _ => None,
    };
    (findings, is_conclusive)
}

fn has_no_members(observation: &Observation) -> bool {
    matches!(observation.consumers, Consumers::NoMembers | Consumers::OnOtherTopics)
}

impl<'a> StatusInput<'a> {
    fn new(
        tracker: &'a SubscriptionTracker,
        observation: &'a Observation<'a>,
        activity: &MemberActivity,
        timing: Timing,
    ) -> Self {
        let mut waiting = Vec::from_iter(observation.partitions.iter().filter_map(|observed| {
            let wait = tracker
                .commits
                .wait_on(observed.partition_lag.partition)
                .filter(|_| observed.partition_lag.value().is_some())?;
            // Records that retention has deleted count as waiting only if the topic has no consumers.
            let counts = if observed.backlog == Backlog::None {
                has_no_members(observation)
            } else {
                observed.has_records_waiting()
            };
            counts.then_some(WaitingPartition { observed, wait })
        }));
        // Among partitions that stopped together, the likeliest cause is the one with an unusual record, then
        // the one that was being read, then the one with the oldest record.
        waiting.sort_by_key(|WaitingPartition { observed, wait }| {
            let written = if let Backlog::Since(written) = observed.backlog { written } else { i64::MAX };
            let is_already_reported = tracker.stalled_on == Some(observed.partition_lag.partition);
            (
                Reverse(observed.oddity.map(Reverse)),
                !is_already_reported,
                wait.unexplained_since,
                Reverse(wait.since),
                written,
                Reverse(observed.partition_lag.value()),
            )
        });
        let commit_timeout = tracker.commit_interval.timeout(timing);
        Self {
            tracker,
            observation,
            timing,
            waiting,
            commit_timeout,
            crashing_since: activity.crashing_since,
            tendency: tracker.growth.tendency(observation.at, timing, commit_timeout),
        }
    }

    fn waiting_since(&self) -> Option<i64> {
        self.waiting.iter().map(|waiting| waiting.wait.since).min()
    }

    /// The waiting partitions that no open transaction blocks.
    fn not_blocked(&self) -> impl Iterator<Item = &WaitingPartition<'a>> {
        self.waiting.iter().filter(|waiting| waiting.observed.transaction.is_none())
    }

    /// The waiting partitions whose commit has not moved while members keep restarting.
    fn in_crash_loop(&self) -> impl Iterator<Item = &WaitingPartition<'a>> {
        self.not_blocked().filter(|waiting| waiting.wait.turnover_during(self.observation).is_crash_loop())
    }

    /// Whether the topic has members, or clients that commit without joining the group. One move of the
    /// commits may be an offset reset, so it takes two. Such clients need not commit while no record waits
    /// for long.
    fn has_consumers(&self) -> bool {
        let commits_without_members = || {
            let [Some(last), Some(second)] = self.tracker.moves else { return false };
            !last.had_members
                && !second.had_members
                && self.waiting_since().is_none_or(|since| {
                    between(since.max(last.at), self.observation.at) < self.commit_timeout
                })
                && self.tracker.absences.empty_since.is_none_or(|left| left < second.at)
        };
        !has_no_members(self.observation) || commits_without_members()
    }

    /// Members that crash are away for much of the time.
    fn is_between_restarts(&self) -> bool {
        let absences = &self.tracker.absences;
        let at = self.observation.at;
        let is_too_short_to_tell = absences.is_too_short_to_tell(at, self.timing);
        let fits_restart_backoff = absences.fits_restart_backoff(at);
        match self.observation.membership.churn {
            _ if self.crashing_since.is_some() => is_too_short_to_tell || fits_restart_backoff,
            _ if self.tracker.stalled_on.is_some() => is_too_short_to_tell,
            Churn::Excessive { .. } => fits_restart_backoff,
            _ => false,
        }
    }

    fn held(&self) -> Option<(Finding, i64)> {
        let held = self.waiting.iter().filter_map(|WaitingPartition { observed, .. }| {
            Some((observed.partition_lag.partition, observed.transaction?))
        });
        let (partition, transaction) = held
            .filter(|(_, transaction)| transaction.is_past_grace_period(self.observation.at, self.timing))
            .min_by_key(|(_, transaction)| transaction.since)?;
        Some((Finding::Held { partition, transaction: transaction.clone() }, transaction.since))
    }

    fn stalled(&self) -> Option<(Finding, i64)> {
        let tracker = self.tracker;
        let observation = self.observation;
        let mut stuck = self.not_blocked().filter(|WaitingPartition { observed, wait }| {
            // Members that have just joined are given time to commit.
            let unchanged_for =
                between(wait.unexplained_since.max(tracker.joined_at.unwrap_or(i64::MIN)), observation.at);
            if tracker.stalled_on == Some(observed.partition_lag.partition) {
                between(wait.unexplained_since, observation.at) >= self.timing.grace_period()
            } else if wait.turnover_during(observation).is_crash_loop() {
                unchanged_for >= self.commit_timeout
            } else {
                unchanged_for >= tracker.commit_interval.stall_timeout(self.timing)
                    && observation.membership.rebalancing_since.is_none()
            }
        });
        let WaitingPartition { observed: PartitionObservation { partition_lag, oddity, .. }, wait } =
            stuck.next()?;
        let finding = Finding::Stalled {
            partition: partition_lag.partition,
            committed: partition_lag.committed?,
            others: stuck.count(),
            restarts: wait.turnover_during(observation).restarts(),
            has_consumers: self.has_consumers(),
            oddity: *oddity,
        };
        Some((finding, wait.unexplained_since))
    }

    /// Restarts while a commit is stuck are a symptom of a stall, so they are not reported as rebalancing.
    fn rebalancing(&self) -> Option<(Finding, i64)> {
        let Churn::Excessive { times, since } = self.observation.membership.churn else { return None };
        let is_symptom = self.crashing_since.is_some_and(|crashing| crashing <= since);
        (!is_symptom).then_some((Finding::Rebalancing { times }, since))
    }

    fn rewound(&self) -> Option<(Finding, i64)> {
        let (since, by) = self.tracker.rewound?;
        (between(since, self.observation.at) < self.timing.window && !self.waiting.is_empty())
            .then_some((Finding::Rewound { by }, since))
    }

    fn stopped(&self) -> Option<(Finding, i64)> {
        let since = self.waiting_since()?;
        let since = (self.tracker.absences.empty_since.map(|left| left.max(since))).or((between(
            since,
            self.observation.at,
        ) >= self
            .commit_timeout)
            .then_some(since))?;
        Some((Finding::Stopped(self.observation.consumers), since))
    }

    fn falling(&self) -> Option<(Finding, i64)> {
        let LagTendency::Growing { by, since } = self.tendency else { return None };
        // A few seconds of history are too little to give a rate.
        let rates_before = || {
            self.tracker.points.front().filter(|first| between(first.at, since) >= self.timing.window / 3)?;
            self.tracker.rates_between(since - millis(2 * self.timing.window), since)
        };
        let before = self
            .tracker
            .falling
            .filter(|(known, _)| *known == since)
            .map_or_else(rates_before, |(_, before)| before);
        (!self.waiting.is_empty()).then_some((Finding::FallingBehind { growth: by, before }, since))
    }

    /// Says what could not be read. The text is used inside a sentence.
    fn why_unreadable(&self, lag: Option<i64>) -> Option<String> {
        let unread =
            self.observation.partitions.iter().find_map(|PartitionObservation { partition_lag, .. }| {
                match &partition_lag.lag {
                    Lag::Unknown(UnknownLag::ReadFailed(cause)) => Some(format!(
                        "the group's lag on partition {} can't be read: {cause}",
                        partition_lag.partition
                    )),
                    Lag::BeyondEnd => Some(format!(
                        "the group's committed offset on partition {} is beyond the end of the log",
                        partition_lag.partition
                    )),
                    _ => None,
                }
            });
        match self.observation.consumers {
            _ if unread.is_some() => unread,
            _ if lag.is_none() => {
                Some("the group has committed no offset, although the topic has records".into())
            }
            Consumers::Unknown if !self.waiting.is_empty() => {
                Some("the group's members can't be read".into())
            }
            _ => None,
        }
    }

    /// Says why the commits do not yet show that the group keeps up. The text is used inside a sentence.
    fn why_unproven(&self) -> Option<String> {
        let tracker = self.tracker;
        let at = self.observation.at;
        self.waiting.first()?;
        if let Some(WaitingPartition { observed, wait }) = self.in_crash_loop().next() {
            return Some(format!(
                "the group's members keep restarting, and its committed offset on partition {} has not \
                 moved for {}",
                observed.partition_lag.partition,
                roughly(between(wait.since, at))
            ));
        }
        if tracker.joined_at.is_some_and(|joined| !tracker.has_moved_since(joined)) {
            return Some("the group has members again, but they have not committed yet".into());
        }
        let is_overdue = |WaitingPartition { observed, wait }: &&WaitingPartition| match observed.transaction
        {
            Some(transaction) => {
                let is_recent = match observed.backlog {
                    Backlog::Since(written) => between(written, at) < self.commit_timeout,
                    _ => false,
                };
                between(wait.since, at) >= self.commit_timeout
                    && between(transaction.since, at) < self.commit_timeout
                    || wait.predates_monitoring && !is_recent
            }
            None => {
                wait.predates_monitoring
                    || between(wait.unexplained_since, at) > 2 * tracker.commit_interval.usual()
            }
        };
        match (self.tendency, self.waiting.iter().find(is_overdue)) {
            (LagTendency::Risen { by, since }, _) => Some(format!(
                "the group's lag has grown by {} in {}. It is too early to tell whether this is a short \
                 burst or the group is falling behind",
                grouped(by),
                roughly(between(since, at))
            )),
            (_, Some(WaitingPartition { observed, wait })) if wait.predates_monitoring => Some(format!(
                "records are waiting on partition {}, and Weir has not seen a commit there yet",
                observed.partition_lag.partition
            )),
            (_, Some(WaitingPartition { observed, wait })) => Some(format!(
                "the group's committed offset on partition {} has not moved for {}, with records waiting. \
                 It is too early to call that a stall",
                observed.partition_lag.partition,
                roughly(between(wait.since, at))
            )),
            (LagTendency::Unproven, _) => Some(
                "Weir has not seen enough of the group's commits to tell whether its lag is growing".into(),
            ),
            _ => None,
        }
    }
}
