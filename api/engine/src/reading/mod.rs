//! The one way in which a partition's log is read.
//!
//! A [`Reader`] has a range of offsets, and turns fetches into [`Stretch`]es that cover it without a hole. Visiting a
//! stretch gives its records. So each offset is read, or holds nothing, or is in a [`Gap`] that has the cause.

mod epochs;
mod gaps;
mod kept;
mod reader;
mod stretch;
mod workspace;

use std::collections::HashMap;

pub(crate) use epochs::Epochs;
pub(crate) use gaps::{Cause, Gap, gap_notices};
pub(crate) use kept::Kept;
use reader::Log;
pub(crate) use reader::{Pace, Reader};
use serde::{Deserialize, Serialize};
pub(crate) use stretch::{Choice, Found, Stretch, Visitor};
use weir_protocol::{Budget, Fetched, Position, TakeOutcome, TopicMetadata};
pub(crate) use workspace::Workspace;

use crate::clusters::Cluster;

/// From `low`, up to but not including `high`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    pub partition: i32,
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub fn new(partition: i32, low: i64, high: i64) -> Option<Self> {
        (0 <= low && low < high).then_some(Self { partition, low, high })
    }
}

pub(crate) fn offsets_in<'a>(ranges: impl IntoIterator<Item = &'a Range>) -> i64 {
    ranges.into_iter().fold(0, |sum, range| sum.saturating_add(range.high - range.low))
}

/// What one fetch has brought.
pub(crate) struct Round {
    pub stretches: Vec<Stretch>,
    pub bytes: usize,
}

/// Fetches once for each reader. They must all be on one side of an open transaction.
pub(crate) async fn fetch(
    cluster: &Cluster,
    topic: &TopicMetadata,
    readers: &mut [&mut Reader],
    budget: &Budget,
) -> Round {
    if let Some(pause) = readers.iter().map(|reader| reader.pause()).min().filter(|pause| !pause.is_zero()) {
        tokio::time::sleep(pause).await;
    }
    let wanted = HashMap::from_iter(readers.iter().map(|reader| (reader.partition(), reader.next_fetch())));
    let mut answers = cluster.client.fetch(topic, &wanted, budget).await;
    let bytes = answers.values().flatten().map(Fetched::bytes).sum();
    let puzzled = readers
        .iter()
        .filter(|reader| answers.get(&reader.partition()).is_some_and(|answer| reader.is_puzzled_by(answer)));
    let mut logs =
        look_at_logs(cluster, topic, puzzled.map(|reader| reader.partition()).collect(), budget).await;
    let stretches = readers.iter_mut().filter_map(|reader| {
        let partition = reader.partition();
        reader.absorb(answers.take_outcome(&partition), logs.remove(&partition), budget)
    });
    Round { stretches: stretches.collect(), bytes }
}

async fn look_at_logs(
    cluster: &Cluster,
    topic: &TopicMetadata,
    partitions: Vec<i32>,
    budget: &Budget,
) -> HashMap<i32, Log> {
    if partitions.is_empty() {
        return HashMap::new();
    }
    let keys = Vec::from_iter(partitions.into_iter().map(|partition| topic.key(partition)));
    let ask = |position| cluster.client.offsets(keys.clone(), position, budget);
    let (mut starts, mut ends, mut local_starts) =
        tokio::join!(ask(Position::Start), ask(Position::End), ask(Position::LocalStart));
    let is_compacted = cluster.is_compacted(topic);
    let logs = keys.iter().filter_map(|key| {
        let (start, end) = (starts.take_outcome(key).ok()?, ends.take_outcome(key).ok()?);
        let local_start = if is_compacted { Some(start) } else { local_starts.take_outcome(key).ok() };
        Some((key.partition, Log { start, end, local_start }))
    });
    logs.collect()
}

/// What became of the offsets that gave no record.
#[derive(Default)]
pub(crate) struct Account {
    pub gaps: Vec<Gap>,
    pub failures: Vec<(i32, weir_protocol::Error)>,
    /// It ran out of bytes or time, before the end and before the visitor had enough.
    pub is_cut: bool,
}

impl Account {
    /// The error is a clause.
    pub fn require_whole(self) -> Result<(), String> {
        let failure = self.failures.first().map(|(_, cause)| cause.to_string());
        let missed = self.gaps.iter().find(|gap| gap.cause.is_loss()).map(|gap| gap.cause.to_string());
        let cut = self.is_cut.then(|| "they are too much to read at once".to_owned());
        failure.or(missed).or(cut).map_or(Ok(()), Err)
    }
}

/// Reads until the readers end or the visitor stops, and through about `most_bytes` at most once decompressed.
pub(crate) async fn read_all(
    cluster: &Cluster,
    topic: &TopicMetadata,
    mut readers: Vec<Reader>,
    most_bytes: usize,
    visitor: &mut impl Visitor,
    budget: &Budget,
) -> Account {
    let (mut account, mut bytes) = (Account::default(), 0);
    'reading: loop {
        let mut unfinished = Vec::from_iter(readers.iter_mut().filter(|reader| reader.has_more()));
        if unfinished.is_empty() {
            break;
        }
        let round = fetch(cluster, topic, &mut unfinished, budget).await;
        let mut unpacked = 0;
        for mut stretch in round.stretches {
            while !stretch.is_visited() {
                if bytes + unpacked >= most_bytes || budget.remaining().is_zero() {
                    account.is_cut = true;
                    break 'reading;
                }
                let visit = stretch.visit_here(visitor).await;
                unpacked += visit.unpacked;
                account.gaps.extend(visit.gaps);
                if visit.was_stopped {
                    break 'reading;
                }
            }
        }
        bytes += round.bytes.max(unpacked);
    }
    account
        .failures
        .extend(readers.into_iter().filter_map(|reader| Some((reader.partition(), reader.failure?))));
    account
}
