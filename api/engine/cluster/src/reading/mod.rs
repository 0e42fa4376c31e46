//! Reads partitions' logs. Every feature that reads records goes through this module.
//!
//! A [`PartitionReader`] has a range of offsets, and turns fetches into [`FetchedChunk`]s that cover it
//! without a hole. Visiting a chunk gives its records. So each offset is read, or holds no record, or is in
//! an [`OffsetGap`] that gives the cause.

mod bounds;
mod buffered;
mod chunk;
mod decompression;
mod epochs;
mod gaps;
mod latest;
mod reader;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use weir_protocol::{Budget, Fetched, Position, TakeOutcome, TopicMetadata};

pub use self::bounds::{
    PartitionBounds, read_bounds_across_topics, read_partition_bounds, selected_partitions,
};
pub use self::buffered::BufferedRecord;
pub use self::chunk::{Choice, FetchedChunk, VisitedRecord, Visitor};
pub use self::decompression::DecompressionBuffer;
pub use self::epochs::LeaderEpochs;
pub use self::gaps::{GapCause, OffsetGap, gap_notices};
pub use self::latest::visit_latest;
use self::reader::LogOffsets;
pub use self::reader::{FetchSizes, PartitionReader};
use crate::clusters::Cluster;

/// A partition's offsets from `low`, up to but not including `high`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub partition: i32,
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub fn new(partition: i32, low: i64, high: i64) -> Option<Self> {
        (0 <= low && low < high).then_some(Self { partition, low, high })
    }
}

pub fn offsets_in<'a>(ranges: impl IntoIterator<Item = &'a Range>) -> i64 {
    ranges.into_iter().fold(0, |sum, range| sum.saturating_add(range.high - range.low))
}

/// The result of one fetch for several partitions.
pub struct FetchRound {
    pub chunks: Vec<FetchedChunk>,
    pub bytes: usize,
}

/// Fetches once for each reader. All of the readers must need the same isolation level.
pub async fn fetch(
    cluster: &Cluster,
    topic: &TopicMetadata,
    readers: &mut [&mut PartitionReader],
    budget: &Budget,
) -> FetchRound {
    if let Some(backoff) =
        readers.iter().map(|reader| reader.backoff()).min().filter(|backoff| !backoff.is_zero())
    {
        tokio::time::sleep(backoff).await;
    }
    let wanted = HashMap::from_iter(readers.iter().map(|reader| (reader.partition(), reader.next_fetch())));
    let mut answers = cluster.client.fetch(topic, &wanted, budget).await;
    let bytes = answers.values().flatten().map(Fetched::bytes).sum();
    let unexplained = readers.iter().filter(|reader| {
        answers.get(&reader.partition()).is_some_and(|answer| reader.needs_log_offsets(answer))
    });
    let mut logs =
        read_log_offsets(cluster, topic, unexplained.map(|reader| reader.partition()).collect(), budget)
            .await;
    let chunks = readers.iter_mut().filter_map(|reader| {
        let partition = reader.partition();
        reader.handle_response(answers.take_outcome(&partition), logs.remove(&partition), budget)
    });
    FetchRound { chunks: chunks.collect(), bytes }
}

async fn read_log_offsets(
    cluster: &Cluster,
    topic: &TopicMetadata,
    partitions: Vec<i32>,
    budget: &Budget,
) -> HashMap<i32, LogOffsets> {
    if partitions.is_empty() {
        return HashMap::new();
    }
    let keys = Vec::from_iter(partitions.into_iter().map(|partition| topic.key(partition)));
    let ask = |position| cluster.client.offsets(keys.clone(), position, budget);
    let (mut starts, mut ends, mut local_starts) =
        tokio::join!(ask(Position::Start), ask(Position::End), ask(Position::LocalStart));
    let is_compacted = cluster.is_compacted(topic);
    let logs = keys.iter().filter_map(|key| {
        let start = starts.take_outcome(key).ok()?;
        let end = ends.take_outcome(key).ok()?;
        let local_start = if is_compacted { Some(start) } else { local_starts.take_outcome(key).ok() };
        Some((key.partition, LogOffsets { start, end, local_start }))
    });
    logs.collect()
}

/// Says why some offsets of a read gave no record.
#[derive(Default)]
pub struct ReadReport {
    pub gaps: Vec<OffsetGap>,
    pub failures: Vec<(i32, weir_protocol::Error)>,
    /// The read ran out of bytes or time before it reached the end, and before the visitor stopped it.
    pub hit_limit: bool,
}

impl ReadReport {
    /// The error says why records were missed, in words that can be put into a sentence.
    pub fn require_complete(self) -> Result<(), String> {
        let failure = self.failures.first().map(|(_, cause)| cause.to_string());
        let missed = self.gaps.iter().find(|gap| gap.cause.is_loss()).map(|gap| gap.cause.to_string());
        let cut = self.hit_limit.then(|| "there is too much data to read at once".to_owned());
        failure.or(missed).or(cut).map_or(Ok(()), Err)
    }
}

/// Reads until the readers end, the visitor stops, or about `max_bytes` have been decompressed.
pub async fn read_all(
    cluster: &Cluster,
    topic: &TopicMetadata,
    mut readers: Vec<PartitionReader>,
    max_bytes: usize,
    visitor: &mut impl Visitor,
    budget: &Budget,
) -> ReadReport {
    let mut report = ReadReport::default();
    let mut bytes = 0;
    'reading: loop {
        let mut unfinished = Vec::from_iter(readers.iter_mut().filter(|reader| reader.has_more()));
        if unfinished.is_empty() {
            break;
        }
        let round = fetch(cluster, topic, &mut unfinished, budget).await;
        let mut unpacked = 0;
        for mut chunk in round.chunks {
            while !chunk.is_visited() {
                if bytes + unpacked >= max_bytes || budget.remaining().is_zero() {
                    report.hit_limit = true;
                    break 'reading;
                }
                let visit = chunk.visit_here(visitor).await;
                unpacked += visit.unpacked;
                report.gaps.extend(visit.gaps);
                if visit.was_stopped {
                    break 'reading;
                }
            }
        }
        bytes += round.bytes.max(unpacked);
    }
    report
        .failures
        .extend(readers.into_iter().filter_map(|reader| Some((reader.partition(), reader.failure?))));
    report
}
