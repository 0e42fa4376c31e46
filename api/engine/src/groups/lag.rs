//! The rules of lag, as pure functions.

use std::fmt;
use std::sync::Arc;

use weir_model::Figure;
use weir_model::groups::OffsetFlag;
use weir_protocol::{Error, Result};

use crate::wording::{counted, explained, listed, sentence};

const UPPER_BOUND: &str =
    "An upper bound: the broker gave no lag for this share group, so records already acknowledged count too.";

/// Where a group stands on one partition.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Standing {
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
pub(crate) enum Lag {
    Exact(i64),
    AtMost(i64),
    BeyondEnd,
    /// No commit, and no record to commit.
    NothingToRead,
    Gone,
    Unknown(Gap),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Gap {
    NoCommit,
    Unread(Error),
}

/// What was read about one partition.
pub(crate) struct Observed<'a> {
    pub committed: Result<Option<i64>>,
    /// Its start and end, or why the topic could not be looked up.
    pub log: Result<(&'a Result<i64>, &'a Result<i64>), &'a Error>,
    pub counted_by: CountedBy,
}

#[derive(Clone, Copy)]
pub(crate) enum CountedBy {
    Offsets,
    /// A share group acknowledges out of order, so only its broker knows its lag.
    Broker(Option<i64>),
}

impl Standing {
    pub fn of(partition: i32, observed: Observed) -> Self {
        let (start, end) =
            observed.log.map_or((None, None), |(start, end)| (start.clone().ok(), end.clone().ok()));
        let lag = match (&observed.committed, observed.log, observed.counted_by) {
            (_, Err(cause), _) if cause.is_unknown_topic() => Lag::Gone,
            (Err(cause), ..) | (_, Err(cause) | Ok((_, Err(cause))), _) => {
                Lag::Unknown(Gap::Unread(cause.clone()))
            }
            (Ok(None), Ok((_, Ok(end))), _) if start.unwrap_or(0) >= *end => Lag::NothingToRead,
            (Ok(None), ..) => Lag::Unknown(Gap::NoCommit),
            (Ok(Some(committed)), Ok((_, Ok(end))), _) if committed > end => Lag::BeyondEnd,
            (Ok(Some(_)), _, CountedBy::Broker(Some(lag))) => Lag::Exact(lag),
            (Ok(Some(committed)), Ok((_, Ok(end))), CountedBy::Broker(None)) if committed < end => {
                Lag::AtMost(end - committed)
            }
            (Ok(Some(committed)), Ok((_, Ok(end))), _) => Lag::Exact(end - committed),
        };
        // Kafka hides a denied topic's commits as if there were none.
        let is_denied = matches!(observed.log, Err(cause) | Ok((_, Err(cause))) if cause.is_denied());
        let committed_known = observed.committed.is_ok() && !is_denied;
        Self {
            partition,
            committed_known,
            committed: observed.committed.ok().flatten(),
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
            Lag::Gone | Lag::Unknown(_) => None,
        }
    }

    /// Offsets that retention removed before the group read them.
    pub fn lost(&self) -> Option<i64> {
        Some(self.start? - self.committed?).filter(|lost| *lost > 0)
    }

    pub fn flag(&self) -> Option<OffsetFlag> {
        match self.lag {
            Lag::Gone => Some(OffsetFlag::Gone),
            Lag::BeyondEnd => Some(OffsetFlag::BeyondEnd),
            _ => self.lost().map(|_| OffsetFlag::BelowStart),
        }
    }

    pub fn figure(&self) -> Figure {
        match &self.lag {
            Lag::Exact(lag) => Figure::exact(*lag),
            Lag::NothingToRead => Figure::exact(0),
            Lag::AtMost(lag) => Figure::estimate(*lag, UPPER_BOUND),
            Lag::BeyondEnd => Figure::estimate(
                0,
                "The commit is beyond the end of the log, so the group's auto.offset.reset decides where it \
                 goes on.",
            ),
            Lag::Gone => Figure::unavailable("The topic is gone: it has been deleted."),
            Lag::Unknown(gap) => Figure::unavailable(sentence(gap)),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCommit => f.write_str("no offset is committed, though there are records"),
            Self::Unread(cause) => cause.fmt(f),
        }
    }
}

/// Where a group stands on one topic.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TopicLag {
    pub topic: Arc<str>,
    pub partitions: Vec<Standing>,
    tally: Tally,
}

/// Enough to sort and to sum by, kept so that a list need not visit every partition.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Tally {
    total: i64,
    measured: bool,
    empty: bool,
    lacking: bool,
    /// Some partition has a flag, or a lag that is not exact.
    remarkable: bool,
}

impl Tally {
    fn add(self, other: Self) -> Self {
        Self {
            total: self.total.saturating_add(other.total),
            measured: self.measured || other.measured,
            empty: self.empty || other.empty,
            lacking: self.lacking || other.lacking,
            remarkable: self.remarkable || other.remarkable,
        }
    }
}

impl TopicLag {
    pub fn new(topic: Arc<str>, partitions: Vec<Standing>) -> Self {
        let tallies = partitions.iter().map(|standing| Tally {
            total: standing.value().unwrap_or(0),
            measured: matches!(standing.lag, Lag::Exact(_) | Lag::AtMost(_) | Lag::BeyondEnd),
            empty: standing.lag == Lag::NothingToRead,
            lacking: matches!(standing.lag, Lag::Unknown(_)),
            remarkable: !matches!(standing.lag, Lag::Exact(_) | Lag::NothingToRead)
                || standing.flag().is_some(),
        });
        Self { topic, tally: tallies.fold(Tally::default(), Tally::add), partitions }
    }

    /// Every partition, or none if all have an exact lag and no flag.
    pub fn worth_a_look(&self) -> &[Standing] {
        if self.tally.remarkable { &self.partitions } else { &[] }
    }

    pub fn is_gone(&self) -> bool {
        self.partitions.first().is_some_and(|standing| standing.lag == Lag::Gone)
    }
}

/// The value of [`sum`]. Empty partitions alone don't make an unknown lag "about 0".
pub(crate) fn total<'a>(topics: impl Iterator<Item = &'a TopicLag>) -> Option<i64> {
    let tally = topics.map(|topic| topic.tally).fold(Tally::default(), Tally::add);
    (tally.measured || (tally.empty && !tally.lacking)).then_some(tally.total)
}

/// The lag over these topics. A deleted topic has nothing left to read, so it casts no doubt on the rest.
pub(crate) fn sum<'a>(topics: impl Iterator<Item = &'a TopicLag> + Clone) -> Figure {
    let (mut gaps, mut beyond_end, mut has_bounds, mut has_gone) = (Vec::new(), Vec::new(), false, false);
    for topic in topics.clone() {
        for standing in topic.worth_a_look() {
            let name = PartitionName(&topic.topic, standing.partition);
            match &standing.lag {
                Lag::Unknown(gap) => gaps.push((name, gap)),
                Lag::BeyondEnd => beyond_end.push(name),
                Lag::AtMost(_) => has_bounds = true,
                Lag::Gone => has_gone = true,
                Lag::Exact(_) | Lag::NothingToRead => {}
            }
        }
    }
    let lacking = counted(gaps.len(), "partition");
    match total(topics) {
        Some(total) => Figure::exact(total)
            .doubted(
                (!gaps.is_empty()).then(|| format!("Leaves out {lacking} ({}).", explained(gaps))).as_deref(),
            )
            .doubted(
                (!beyond_end.is_empty())
                    .then(|| format!("Counts 0 for {}: the commit is beyond the end.", listed(beyond_end)))
                    .as_deref(),
            )
            .doubted(has_bounds.then_some(UPPER_BOUND)),
        None if !gaps.is_empty() => {
            Figure::unavailable(format!("No partition has a lag that can be read ({}).", explained(gaps)))
        }
        None if has_gone => Figure::unavailable("Its offsets are for a topic that is gone."),
        None => Figure::unavailable("It has no committed offsets and no assigned partitions."),
    }
}

/// Kafka's way of writing a partition: `orders-3`.
pub(crate) struct PartitionName<'a>(pub &'a str, pub i32);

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

    fn counted(committed: Option<i64>, start: i64, end: Result<i64>, counted_by: CountedBy) -> Standing {
        Standing::of(3, Observed { committed: Ok(committed), log: Ok((&Ok(start), &end)), counted_by })
    }

    fn at(committed: Option<i64>, start: i64, end: i64) -> Standing {
        counted(committed, start, Ok(end), CountedBy::Offsets)
    }

    fn on_topic(cause: ErrorCode) -> Standing {
        Standing::of(
            0,
            Observed { committed: Ok(Some(5)), log: Err(&cause.into()), counted_by: CountedBy::Offsets },
        )
    }

    fn summed<const N: usize>(partitions: [Standing; N]) -> (Option<i64>, weir_model::Quality, String) {
        let figure = sum([TopicLag::new("orders".into(), partitions.into())].iter());
        (figure.value, figure.quality, figure.reason.unwrap_or_default())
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
        let leaderless = counted(Some(1), 0, Err(Error::NoLeader), CountedBy::Offsets);
        for (lacking, cause) in [
            (at(None, 0, 9), "no offset"),
            (leaderless, "no leader"),
            (on_topic(ErrorCode::TOPIC_DENIED), "deny"),
        ] {
            let (value, quality, reason) = summed([at(Some(40), 0, 100), lacking]);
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
        let standing = at(Some(500), 0, 100);
        assert_eq!((standing.flag(), standing.figure().value), (Some(OffsetFlag::BeyondEnd), Some(0)));
        assert_eq!(summed([standing]).1, Estimate);
    }

    #[test]
    fn records_lost_to_retention_are_counted_apart() {
        let standing = at(Some(10), 30, 100);
        assert_eq!(
            (standing.flag(), standing.lost(), standing.value()),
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
        assert_eq!(counted(Some(10), 0, Ok(100), CountedBy::Broker(Some(4))).figure(), Figure::exact(4));
        assert_eq!(
            counted(Some(10), 0, Ok(100), CountedBy::Broker(None)).figure(),
            Figure::estimate(90, UPPER_BOUND)
        );
    }
}
