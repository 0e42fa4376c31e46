//! Works out the status of each group on each topic. The rules are pure functions of what has been observed,
//! and the caller supplies the time.

mod absences;
mod commit_interval;
mod commits;
mod growth;
mod messages;
mod open_transactions;
mod rebalances;
mod rules;
#[cfg(test)]
mod tests;
mod time_lag;
#[cfg(test)]
mod timeline;
mod tracker;

use std::cmp::Reverse;
use std::time::Duration;

use weir_base::time::{duration_of_ms, millis};
use weir_cluster::samples::{GroupSnapshot, PartitionLag, TopicLag};
use weir_model::Figure;
use weir_model::records::Oddity;
use weir_model::status::GroupStatus;

pub(crate) use self::commits::MemberActivity;
pub(crate) use self::messages::{loss, loss_title, title};
pub(crate) use self::open_transactions::{OpenTransaction, find_blocking_transactions};
use self::rebalances::Membership;
pub(crate) use self::rebalances::Rebalances;
pub(crate) use self::tracker::{StoredLagPoint, SubscriptionTracker};
use crate::rates::{Meter, Trend};

/// A trend needs a few samples.
const MIN_SAMPLES_PER_WINDOW: u32 = 6;
/// This covers the clients' default commit intervals. The longest is Kafka Connect's, at one minute.
const DEFAULT_COMMIT_INTERVAL_BOUND: Duration = Duration::from_secs(90);

#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// The period over which a trend is evaluated.
    pub window: Duration,
}

impl Timing {
    pub fn new(window: Duration, sample_interval: Duration) -> Self {
        // Going through milliseconds caps the window, so that its multiples can't overflow.
        Self { window: duration_of_ms(millis(window.max(sample_interval * MIN_SAMPLES_PER_WINDOW))) }
    }

    /// How long a commit may stay unchanged, or a transaction or a rebalance may last, before it is reported.
    pub fn grace_period(self) -> Duration {
        self.window / 2
    }

    /// The grace period for a commit until Weir knows how often the group commits.
    fn initial_grace_period(self) -> Duration {
        self.grace_period().max(DEFAULT_COMMIT_INTERVAL_BOUND.min(self.window * 3 / 2))
    }
}

/// The state of one group on one topic, at one moment.
pub(crate) struct Observation<'a> {
    pub at: i64,
    pub consumers: Consumers,
    pub membership: Membership,
    pub partitions: Vec<PartitionObservation<'a>>,
}

pub(crate) struct PartitionObservation<'a> {
    pub partition_lag: &'a PartitionLag,
    pub backlog: Backlog,
    /// Set if the group has read everything before this open transaction, and so is blocked by it.
    pub transaction: Option<&'a OpenTransaction>,
    /// Set if members keep crashing, and a record shortly after this commit differs from its neighbours.
    pub oddity: Option<Oddity>,
}

impl PartitionObservation<'_> {
    /// A lag of 1 may be no record: a consumer that commits each record's offset stays one offset behind a
    /// transaction marker.
    fn has_records_waiting(&self) -> bool {
        match self.backlog {
            Backlog::None => false,
            Backlog::Since(_) => true,
            Backlog::AgeUnknown(_) => self.partition_lag.value() != Some(1),
        }
    }
}

/// The records that the group has yet to read. Offsets that hold only transaction markers do not count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Backlog {
    None,
    /// The oldest unread record has this timestamp.
    Since(i64),
    /// There is lag, but its age is unknown. The text says why, and is used inside a sentence.
    AgeUnknown(&'static str),
}

/// Who in a group consumes a topic.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Consumers {
    Members,
    /// The group has members, and none of them reads this topic.
    OnOtherTopics,
    NoMembers,
    Unknown,
}

impl Consumers {
    pub fn of(group: &GroupSnapshot, topic: &TopicLag) -> Self {
        let is_assigned = topic.partitions.iter().any(|partition_lag| !partition_lag.owners.is_empty());
        // Members report no assignment during a rebalance, or if they use a custom protocol.
        let is_assignment_unknown =
            group.state.is_rebalancing() || group.members().iter().any(|member| member.assignment.is_none());
        match group.members() {
            _ if group.description.is_err() => Self::Unknown,
            [] => Self::NoMembers,
            _ if is_assigned || is_assignment_unknown => Self::Members,
            _ => Self::OnOtherTopics,
        }
    }
}

/// The status and figures of one group on one topic.
#[derive(Debug, Clone)]
pub struct Assessment {
    /// Every finding that applies, worst first, each with the time when it began. There is at least one.
    pub findings: Vec<(Finding, i64)>,
    /// False while a worse finding can't be ruled out.
    pub is_conclusive: bool,
    pub monitored_since: Option<i64>,
    /// The sum over the partitions that could be read.
    pub lag: Option<i64>,
    /// Whether every partition could be read.
    pub is_complete: bool,
    pub is_lag_exact: bool,
    pub has_backlog: bool,
    /// Offsets that were deleted before the group read them.
    pub lost: Option<i64>,
    /// Records may have been lost, but only the next sample can confirm it.
    pub may_have_lost: bool,
    pub time_lag: Figure,
    /// Whether the real time lag may be far greater than `time_lag`.
    pub is_time_lag_lower_bound: bool,
    /// The time until retention deletes unread records. It is `Ok(None)` if none are at risk, and the error
    /// says why it is unknown.
    pub time_to_loss: Result<Option<Duration>, &'static str>,
    /// The sum of the committed offsets, and the sum of the log end offsets.
    pub offsets: Option<(i64, i64)>,
    pub rates: Option<Rates>,
    pub produced: Meter,
    pub consumed: Meter,
    pub trend: Trend,
}

/// Both rates are in offsets per minute.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rates {
    pub produced: f64,
    pub consumed: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    CaughtUp(Consumers),
    KeepingUp(Consumers),
    /// The text says why the status is unknown, and is used inside a sentence.
    Unknown(String),
    /// `before` has the rates from before the lag began to grow, if Weir saw them.
    FallingBehind {
        growth: i64,
        before: Option<Rates>,
    },
    Stopped(Consumers),
    Rewound {
        by: i64,
    },
    Stalled {
        partition: i32,
        committed: i64,
        others: usize,
        /// How often members have restarted since that commit last moved.
        restarts: u32,
        has_consumers: bool,
        oddity: Option<Oddity>,
    },
    Held {
        partition: i32,
        transaction: OpenTransaction,
    },
    Rebalancing {
        times: usize,
    },
}

impl Finding {
    pub fn status(&self) -> GroupStatus {
        match self {
            Self::CaughtUp(_) => GroupStatus::CaughtUp,
            Self::KeepingUp(_) => GroupStatus::KeepingUp,
            Self::Unknown(_) => GroupStatus::Unknown,
            Self::FallingBehind { .. } => GroupStatus::FallingBehind,
            Self::Stopped(_) => GroupStatus::Stopped,
            Self::Rewound { .. } => GroupStatus::Rewound,
            Self::Stalled { .. } => GroupStatus::Stalled,
            Self::Held { .. } => GroupStatus::HeldByTransaction,
            Self::Rebalancing { .. } => GroupStatus::Rebalancing,
        }
    }
}

impl Assessment {
    pub fn status(&self) -> GroupStatus {
        self.findings[0].0.status()
    }

    /// Orders a group's topics, worst last. If two are stalled, the one with an unusual record is the cause.
    pub fn severity_rank(&self) -> (GroupStatus, Option<Reverse<Oddity>>) {
        let oddity = if let Finding::Stalled { oddity, .. } = self.findings[0].0 { oddity } else { None };
        (self.status(), oddity.map(Reverse))
    }

    /// Whether the status is a problem, or the group has lost records.
    pub fn has_problem(&self) -> bool {
        self.status().severity().is_some() || self.lost.is_some()
    }
}
