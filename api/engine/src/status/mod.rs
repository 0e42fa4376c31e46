//! How each group is doing on each topic: pure rules over what has been seen of it, at times that the caller gives.

mod absences;
mod cadence;
mod growth;
mod marks;
mod rebalances;
mod report;
mod rules;
#[cfg(test)]
mod tests;
mod time_lag;
#[cfg(test)]
mod timeline;
mod track;
mod words;

use std::cmp::Reverse;
use std::time::Duration;

pub(crate) use marks::Activity;
pub(crate) use rebalances::{Churn, Membership, Rebalances};
pub(crate) use report::{time_lag, time_to_loss, worst};
pub(crate) use track::{Recalled, Track};
use weir_model::Figure;
use weir_model::records::Oddity;
use weir_model::status::GroupStatus;
pub(crate) use words::{loss, loss_title, title};

use crate::groups::{GroupSnapshot, Standing, TopicLag};
use crate::monitoring::{Hold, Meter, Trend};

/// A trend needs a few samples.
const LEAST_SAMPLES: u32 = 6;
/// Covers the commit intervals that clients have by default, of which Kafka Connect's minute is the longest.
const USUAL_INTERVALS: i64 = 90_000;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Timing {
    /// What a trend is judged over, in milliseconds.
    pub window: i64,
}

impl Timing {
    pub fn new(window: Duration, sample_interval: Duration) -> Self {
        Self { window: window.max(sample_interval * LEAST_SAMPLES).as_millis() as i64 }
    }

    /// How long a commit, a transaction or a rebalance may stand before it is named.
    pub fn patience(self) -> i64 {
        self.window / 2
    }

    /// Likewise for a commit, until Weir knows how often the group commits.
    fn first_patience(self) -> i64 {
        self.patience().max(USUAL_INTERVALS.min(self.window * 3 / 2))
    }
}

/// A group on a topic, at one moment.
pub(crate) struct Look<'a> {
    pub at: i64,
    pub readers: Readers,
    pub membership: Membership,
    pub places: Vec<Place<'a>>,
}

pub(crate) struct Place<'a> {
    pub standing: &'a Standing,
    pub backlog: Backlog,
    /// Set if the group has read all that this open transaction lets it.
    pub hold: Option<&'a Hold>,
    /// Set if members crash, and a record soon after this commit differs from its neighbours.
    pub oddity: Option<Oddity>,
}

impl Place<'_> {
    /// Consumers that commit each record's offset rest one behind a transaction's marker.
    fn has_records_waiting(&self) -> bool {
        match self.backlog {
            Backlog::None => false,
            Backlog::Since(_) => true,
            Backlog::Undated(_) => self.standing.value() != Some(1),
        }
    }
}

/// Records that are still to be read. Offsets that hold only markers are none.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Backlog {
    None,
    /// The oldest has this timestamp.
    Since(i64),
    /// With a clause on why its time is not known.
    Undated(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Readers {
    Members,
    /// The group has members, and none of them reads this topic.
    Elsewhere,
    Nobody,
    Unknown,
}

impl Readers {
    pub fn of(group: &GroupSnapshot, topic: &TopicLag) -> Self {
        let is_held = topic.partitions.iter().any(|standing| !standing.owners.is_empty());
        // Members show no assignment during a rebalance, nor under a protocol of their own.
        let is_unsaid =
            group.state.is_rebalancing() || group.members().iter().any(|member| member.assignment.is_none());
        match group.members() {
            _ if group.description.is_err() => Self::Unknown,
            [] => Self::Nobody,
            _ if is_held || is_unsaid => Self::Members,
            _ => Self::Elsewhere,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Assessment {
    /// All that hold, worst first, each with when it began. There is at least one.
    pub findings: Vec<(Finding, i64)>,
    /// False while a worse finding can't be ruled out.
    pub is_settled: bool,
    pub watched_since: Option<i64>,
    /// Over the partitions that could be read.
    pub lag: Option<i64>,
    /// Whether all of them could.
    pub is_whole: bool,
    pub is_lag_exact: bool,
    pub has_backlog: bool,
    /// Offsets that were deleted before the group read them.
    pub lost: Option<i64>,
    /// It takes the next sample to tell.
    pub may_have_lost: bool,
    pub time_lag: Figure,
    /// The time lag may be far more.
    pub is_time_lag_a_floor: bool,
    /// None if nothing is at risk, and an error with why it is not known.
    pub time_to_loss: Result<Option<i64>, &'static str>,
    /// The sums of the commits and of the ends.
    pub offsets: Option<(i64, i64)>,
    pub rates: Option<Rates>,
    pub produced: Meter,
    pub consumed: Meter,
    pub trend: Trend,
}

/// Offsets a minute.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rates {
    pub produced: f64,
    pub consumed: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Finding {
    CaughtUp(Readers),
    KeepingUp(Readers),
    /// With a clause on why.
    Unknown(String),
    /// With the rates before it began, if Weir saw them.
    FallingBehind {
        growth: i64,
        before: Option<Rates>,
    },
    Stopped(Readers),
    Rewound {
        by: i64,
    },
    Stalled {
        partition: i32,
        committed: i64,
        others: usize,
        /// While that commit has stood.
        restarts: u32,
        has_readers: bool,
        oddity: Option<Oddity>,
    },
    Held {
        partition: i32,
        hold: Hold,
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

    /// Orders a group's topics, worst last. Of two that are stalled, the one with an odd record is the cause.
    pub fn gravity(&self) -> (GroupStatus, Option<Reverse<Oddity>>) {
        let oddity = if let Finding::Stalled { oddity, .. } = self.findings[0].0 { oddity } else { None };
        (self.status(), oddity.map(Reverse))
    }

    /// Whether it is in trouble, or has lost records.
    pub fn is_troubled(&self) -> bool {
        self.status().severity().is_some() || self.lost.is_some()
    }
}
