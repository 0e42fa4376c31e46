//! Pure functions that work out a group's lag per partition, per topic and in total.

use std::fmt;
use std::sync::Arc;

use weir_base::wording::{counted, explained, listed, sentence};
use weir_model::Figure;
use weir_model::groups::OffsetFlag;
use weir_protocol::{Error, Result};

const UPPER_BOUND_CAVEAT: &str = "This is an upper bound: the broker reported no lag for this share group, \
                                  so records that are already acknowledged are counted too.";

/// A group's committed offset and lag on one partition.
#[derive(Debug, Clone, PartialEq)]
pub struct PartitionLag {
    pub partition: i32,
    pub committed: Option<i64>,
    pub committed_known: bool,
    pub start: Option<i64>,
    pub end: Option<i64>,
    pub lag: Lag,
    /// Indexes into the group's members.
    pub owners: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Lag {
    Exact(i64),
    AtMost(i64),
    BeyondEnd,
    /// The group has no commit, and the partition has no records.
    NothingToRead,
    TopicDeleted,
    Unknown(UnknownLag),
}

/// Why a partition's lag is unknown.
#[derive(Debug, Clone, PartialEq)]
pub enum UnknownLag {
    NoCommit,
    ReadFailed(Error),
}

/// What was read about one partition.
pub struct PartitionOffsets<'a> {
    pub committed: Result<Option<i64>>,
    /// The log start and end offsets, or why the topic could not be looked up.
    pub log: Result<(&'a Result<i64>, &'a Result<i64>), &'a Error>,
    pub lag_source: LagSource,
}

#[derive(Clone, Copy)]
pub enum LagSource {
    Offsets,
    /// A share group acknowledges out of order, so only its broker knows its lag.
    Broker(Option<i64>),
}

impl PartitionLag {
    pub fn of(partition: i32, offsets: PartitionOffsets) -> Self {
        let (start, end) =
            offsets.log.map_or((None, None), |(start, end)| (start.clone().ok(), end.clone().ok()));
        let lag = match (&offsets.committed, offsets.log, offsets.lag_source) {
            (_, Err(cause), _) if cause.is_unknown_topic() => Lag::TopicDeleted,
            (Err(cause), ..) | (_, Err(cause) | Ok((_, Err(cause))), _) => {
                Lag::Unknown(UnknownLag::ReadFailed(cause.clone()))
            }
            (Ok(None), Ok((_, Ok(end))), _) if start.unwrap_or(0) >= *end => Lag::NothingToRead,
            (Ok(None), ..) => Lag::Unknown(UnknownLag::NoCommit),
            (Ok(Some(committed)), Ok((_, Ok(end))), _) if committed > end => Lag::BeyondEnd,
            (Ok(Some(_)), _, LagSource::Broker(Some(lag))) => Lag::Exact(lag),
            (Ok(Some(committed)), Ok((_, Ok(end))), LagSource::Broker(None)) if committed < end => {
                Lag::AtMost(end - committed)
            }
            (Ok(Some(committed)), Ok((_, Ok(end))), _) => Lag::Exact(end - committed),
        };
        // Kafka hides a denied topic's commits as if there were none.
        let is_denied = matches!(offsets.log, Err(cause) | Ok((_, Err(cause))) if cause.is_denied());
        let committed_known = offsets.committed.is_ok() && !is_denied;
        Self {
            partition,
            committed_known,
            committed: offsets.committed.ok().flatten(),
            start,
            end,
            lag,
            owners: Vec::new(),
        }
    }

    pub fn value(&self) -> Option<i64> {
        match self.lag {
            Lag::Exact(lag) | Lag::AtMost(lag) => Some(lag),
            Lag::BeyondEnd | Lag::NothingToRead => Some(0),
            Lag::TopicDeleted | Lag::Unknown(_) => None,
        }
    }

    /// Offsets that retention removed before the group read them.
    pub fn lost(&self) -> Option<i64> {
        Some(self.start? - self.committed?).filter(|lost| *lost > 0)
    }

    pub fn flag(&self) -> Option<OffsetFlag> {
        match self.lag {
            Lag::TopicDeleted => Some(OffsetFlag::Gone),
            Lag::BeyondEnd => Some(OffsetFlag::BeyondEnd),
            _ => self.lost().map(|_| OffsetFlag::BelowStart),
        }
    }

    pub fn figure(&self) -> Figure {
        match &self.lag {
            Lag::Exact(lag) => Figure::exact(*lag),
            Lag::NothingToRead => Figure::exact(0),
            Lag::AtMost(lag) => Figure::estimate(*lag, UPPER_BOUND_CAVEAT),
            Lag::BeyondEnd => Figure::estimate(
                0,
                "The committed offset is beyond the end of the log, so the group's auto.offset.reset \
                 decides where it resumes.",
            ),
            Lag::TopicDeleted => Figure::unavailable("The topic has been deleted."),
            Lag::Unknown(unknown) => Figure::unavailable(sentence(unknown)),
        }
    }
}

impl fmt::Display for UnknownLag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCommit => f.write_str("no offset is committed, though there are records"),
            Self::ReadFailed(cause) => cause.fmt(f),
        }
    }
}

/// A group's lag on each partition of one topic.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicLag {
    pub topic: Arc<str>,
    pub partitions: Vec<PartitionLag>,
    summary: LagSummary,
}

/// What sorting and summing need, cached so that a list does not have to visit every partition.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct LagSummary {
    total: i64,
    has_measured: bool,
    has_empty: bool,
    has_unknown: bool,
    /// Some partition has a flag, or a lag that is not exact.
    has_irregular: bool,
}

impl LagSummary {
    fn add(self, other: Self) -> Self {
        Self {
            total: self.total.saturating_add(other.total),
            has_measured: self.has_measured || other.has_measured,
            has_empty: self.has_empty || other.has_empty,
            has_unknown: self.has_unknown || other.has_unknown,
            has_irregular: self.has_irregular || other.has_irregular,
        }
    }
}

impl TopicLag {
    pub fn new(topic: Arc<str>, partitions: Vec<PartitionLag>) -> Self {
        let summaries = partitions.iter().map(|partition_lag| LagSummary {
            total: partition_lag.value().unwrap_or(0),
            has_measured: matches!(partition_lag.lag, Lag::Exact(_) | Lag::AtMost(_) | Lag::BeyondEnd),
            has_empty: partition_lag.lag == Lag::NothingToRead,
            has_unknown: matches!(partition_lag.lag, Lag::Unknown(_)),
            has_irregular: !matches!(partition_lag.lag, Lag::Exact(_) | Lag::NothingToRead)
                || partition_lag.flag().is_some(),
        });
        Self { topic, summary: summaries.fold(LagSummary::default(), LagSummary::add), partitions }
    }

    /// Returns every partition, or an empty slice if all of them have an exact lag and no flag.
    pub fn partitions_to_inspect(&self) -> &[PartitionLag] {
        if self.summary.has_irregular { &self.partitions } else { &[] }
    }

    pub fn is_gone(&self) -> bool {
        self.partitions.first().is_some_and(|partition_lag| partition_lag.lag == Lag::TopicDeleted)
    }
}

/// The number that [`sum`] reports. Empty partitions alone don't turn an unknown lag into "about 0".
pub fn total_lag<'a>(topics: impl Iterator<Item = &'a TopicLag>) -> Option<i64> {
    let summary = topics.map(|topic| topic.summary).fold(LagSummary::default(), LagSummary::add);
    (summary.has_measured || (summary.has_empty && !summary.has_unknown)).then_some(summary.total)
}

/// The lag over these topics. A deleted topic has nothing left to read, so the sum stays exact without it.
pub fn sum_of_lag<'a>(topics: impl Iterator<Item = &'a TopicLag> + Clone) -> Figure {
    let mut unknowns = Vec::new();
    let mut beyond_end = Vec::new();
    let mut has_bounds = false;
    let mut has_gone = false;
    for topic in topics.clone() {
        for partition_lag in topic.partitions_to_inspect() {
            let name = PartitionName(&topic.topic, partition_lag.partition);
            match &partition_lag.lag {
                Lag::Unknown(unknown) => unknowns.push((name, unknown)),
                Lag::BeyondEnd => beyond_end.push(name),
                Lag::AtMost(_) => has_bounds = true,
                Lag::TopicDeleted => has_gone = true,
                Lag::Exact(_) | Lag::NothingToRead => {}
            }
        }
    }
    let left_out = counted(unknowns.len(), "partition");
    match total_lag(topics) {
        Some(total) => Figure::exact(total)
            .doubted(
                (!unknowns.is_empty())
                    .then(|| format!("This figure leaves out {left_out} ({}).", explained(unknowns)))
                    .as_deref(),
            )
            .doubted(
                (!beyond_end.is_empty())
                    .then(|| {
                        format!(
                            "The lag counts as 0 for {}, because the committed offset is beyond the end of \
                             the log.",
                            listed(beyond_end)
                        )
                    })
                    .as_deref(),
            )
            .doubted(has_bounds.then_some(UPPER_BOUND_CAVEAT)),
        None if !unknowns.is_empty() => {
            Figure::unavailable(format!("No partition has a lag that can be read ({}).", explained(unknowns)))
        }
        None if has_gone => Figure::unavailable("The group's offsets are for a topic that has been deleted."),
        None => Figure::unavailable("The group has no committed offsets and no assigned partitions."),
    }
}

/// Kafka's way of writing a partition: `orders-3`.
pub struct PartitionName<'a>(pub &'a str, pub i32);

impl fmt::Display for PartitionName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use weir_model::Quality::{Estimate, Exact, Unavailable};
    use weir_protocol::ErrorCode;

    use super::*;

    fn counted(committed: Option<i64>, start: i64, end: Result<i64>, lag_source: LagSource) -> PartitionLag {
        PartitionLag::of(
            3,
            PartitionOffsets { committed: Ok(committed), log: Ok((&Ok(start), &end)), lag_source },
        )
    }

    fn at(committed: Option<i64>, start: i64, end: i64) -> PartitionLag {
        counted(committed, start, Ok(end), LagSource::Offsets)
    }

    fn on_topic(cause: ErrorCode) -> PartitionLag {
        PartitionLag::of(
            0,
            PartitionOffsets {
                committed: Ok(Some(5)),
                log: Err(&cause.into()),
                lag_source: LagSource::Offsets,
            },
        )
    }

    fn summed<const N: usize>(partitions: [PartitionLag; N]) -> (Option<i64>, weir_model::Quality, String) {
        let figure = sum_of_lag([TopicLag::new("orders".into(), partitions.into())].iter());
        (figure.value, figure.quality.known().unwrap(), figure.reason.unwrap_or_default())
    }

    #[test]
    fn lag_is_the_end_minus_the_commit() {
        assert_eq!(
            summed([at(Some(40), 0, 100), at(Some(7), 0, 7), at(None, 5, 5)]),
            (Some(60), Exact, String::new())
        );
    }

    #[test]
    fn a_sum_that_lacks_a_partition_is_an_estimate_that_names_it() {
        let leaderless = counted(Some(1), 0, Err(Error::NoLeader), LagSource::Offsets);
        for (unknown, cause) in [
            (at(None, 0, 9), "no offset"),
            (leaderless, "no leader"),
            (on_topic(ErrorCode::TOPIC_DENIED), "deny"),
        ] {
            let (value, quality, reason) = summed([at(Some(40), 0, 100), unknown]);
            assert_eq!((value, quality), (Some(60), Estimate));
            assert!(reason.contains("orders-") && reason.contains(cause), "{reason}");
        }
    }

    #[test]
    fn unknown_is_never_zero() {
        for (value, quality, _) in [
            summed([at(None, 0, 9), at(None, 0, 0)]),
            summed([]),
            summed([on_topic(ErrorCode::UNKNOWN_TOPIC)]),
        ] {
            assert_eq!((value, quality), (None, Unavailable));
        }
        assert_eq!(summed([at(None, 0, 0)]).0, Some(0));
    }

    #[test]
    fn a_commit_beyond_the_end_is_flagged_and_never_negative() {
        let partition_lag = at(Some(500), 0, 100);
        assert_eq!(
            (partition_lag.flag(), partition_lag.figure().value),
            (Some(OffsetFlag::BeyondEnd), Some(0))
        );
        assert_eq!(summed([partition_lag]).1, Estimate);
    }

    #[test]
    fn records_lost_to_retention_are_counted_apart() {
        let partition_lag = at(Some(10), 30, 100);
        assert_eq!(
            (partition_lag.flag(), partition_lag.lost(), partition_lag.value()),
            (Some(OffsetFlag::BelowStart), Some(20), Some(90))
        );
    }

    #[test]
    fn a_deleted_topic_is_flagged_and_leaves_the_rest_exact() {
        let gone = on_topic(ErrorCode::UNKNOWN_TOPIC);
        assert_eq!(gone.flag(), Some(OffsetFlag::Gone));
        assert_eq!(summed([gone, at(Some(1), 0, 3)]).1, Exact);
    }

    #[test]
    fn a_share_group_is_exact_only_by_its_brokers_count() {
        assert_eq!(counted(Some(10), 0, Ok(100), LagSource::Broker(Some(4))).figure(), Figure::exact(4));
        assert_eq!(
            counted(Some(10), 0, Ok(100), LagSource::Broker(None)).figure(),
            Figure::estimate(90, UPPER_BOUND_CAVEAT)
        );
    }
}
