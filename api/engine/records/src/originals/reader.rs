//! Reads ranges of offsets in order, and can stop before any record and go on from there.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::task::block_in_place;
use weir_base::{Error, Result};
use weir_cluster::reading::{
    self, Choice, FetchSizes, FetchedChunk, OffsetGap, PartitionReader, Range, VisitedRecord, Visitor,
};
use weir_formats::decoding::scan_rate_limit;
use weir_formats::matching::{MatchMode, Matcher};
use weir_protocol::{Batch, Budget, Compression, RecordView, Span, TopicMetadata};

use super::{Originals, Store};
use crate::records::unreadable;
use crate::scanning::{Throttle, spawn_abortable};

/// How many fetches may be under way or waiting to be gone through.
const SLOTS: usize = 5;
const FETCH_BYTES: usize = 2 << 20;
/// Offsets that are no further apart than this are read as one range.
const MAX_OFFSET_DISTANCE: i64 = 500;
const MIN_FETCH_TIMEOUT: Duration = Duration::from_secs(5);

type Fetched = (PartitionReader, Vec<FetchedChunk>);

/// Takes the committed records that a reader gives. It may block.
pub trait Taker: Send {
    /// `compression` is that of the record's batch. Returning `Break` leaves the record for the next read.
    fn take(&mut self, partition: i32, record: &RecordView, compression: Compression) -> ControlFlow<()>;

    /// These offsets may have held records, and can't be read.
    fn miss(&mut self, gap: OffsetGap);
}

pub struct OriginalsReader {
    originals: Arc<Originals>,
    /// For each partition, the ranges that have not been given to a taker yet.
    remaining: BTreeMap<i32, VecDeque<Range>>,
    idle: VecDeque<PartitionReader>,
    fetching: FuturesUnordered<BoxFuture<'static, Result<Fetched>>>,
    fetched: VecDeque<FetchedChunk>,
}

/// The ranges that cover these partitions' offsets, which must be in order.
pub fn ranges_around(places: &[(i32, i64)]) -> Vec<Range> {
    let runs = places.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= MAX_OFFSET_DISTANCE);
    runs.filter_map(|run| Range::new(run[0].0, run[0].1, run[run.len() - 1].1.saturating_add(1))).collect()
}

impl OriginalsReader {
    /// The ranges of each partition must be in order.
    pub fn new(originals: Arc<Originals>, ranges: &[Range]) -> Self {
        let mut remaining = BTreeMap::<_, VecDeque<_>>::new();
        ranges.iter().for_each(|range| remaining.entry(range.partition).or_default().push_back(*range));
        let idle = remaining.values().map(|ranges| partition_reader(&originals, ranges[0])).collect();
        Self { originals, remaining, idle, fetching: FuturesUnordered::new(), fetched: VecDeque::new() }
    }

    pub fn remaining(&self) -> Vec<Range> {
        self.remaining.values().flatten().copied().collect()
    }

    pub fn is_done(&self) -> bool {
        self.remaining.is_empty()
    }

    /// Gives the taker some more records. The matcher only spares it batches in which none can match. After an error
    /// the reader is of no more use.
    pub async fn read(&mut self, matcher: Option<&Matcher>, taker: &mut impl Taker) -> Result<()> {
        let originals = self.originals.clone();
        let Some(&next) = self.remaining.values().flatten().next() else { return Ok(()) };
        let (partition, reached) = match &originals.store {
            Store::Topic(topic) => match self.read_topic(topic, matcher, taker).await? {
                Some(reached) => reached,
                None => return Ok(()),
            },
            Store::Source(open_source, generation) => {
                let (records, reached) = open_source.records_in(*generation, next).await?;
                let is_left = |record: &&weir_protocol::Record| {
                    taker.take(next.partition, &record.view(), Compression::None).is_break()
                };
                (
                    next.partition,
                    block_in_place(|| records.iter().find(is_left)).map_or(reached, |left| left.offset),
                )
            }
        };
        if let Some(ranges) = self.remaining.get_mut(&partition) {
            while ranges.pop_front_if(|range| range.high <= reached).is_some() {}
            match ranges.front_mut() {
                Some(first) => first.low = first.low.max(reached),
                None => drop(self.remaining.remove(&partition)),
            }
        }
        Ok(())
    }

    /// Returns the partition that it has read, and how far.
    async fn read_topic(
        &mut self,
        topic: &Arc<TopicMetadata>,
        matcher: Option<&Matcher>,
        taker: &mut impl Taker,
    ) -> Result<Option<(i32, i64)>> {
        while let Some(Some(answer)) = self.fetching.next().now_or_never() {
            self.accept(topic, answer?)?;
        }
        while self.fetching.len() + self.fetched.len() < SLOTS
            && let Some(reader) = self.idle.pop_front()
        {
            self.start_fetch(topic, reader);
        }
        let Some(chunk) = self.fetched.front_mut() else {
            let answer = self
                .fetching
                .next()
                .await
                .ok_or_else(|| Error::internal("offsets are left that no reader has"))?;
            return self.accept(topic, answer?).map(|()| None);
        };
        let gaps = chunk.visit_here(&mut BatchVisitor { matcher, taker }).await.gaps;
        gaps.into_iter().filter(|gap| gap.cause.is_loss()).for_each(|gap| taker.miss(gap));
        let reached = (chunk.partition, chunk.reached());
        self.fetched.pop_front_if(|chunk| chunk.is_visited());
        Ok(Some(reached))
    }

    fn start_fetch(&mut self, topic: &Arc<TopicMetadata>, mut reader: PartitionReader) {
        let cluster = self.originals.cluster().clone();
        let topic = topic.clone();
        self.fetching.push(spawn_abortable(async move {
            let (asked, rate) = (reader.next_fetch().max_bytes as usize, scan_rate_limit(&cluster));
            cluster.state::<Throttle>().admit(asked, rate).await;
            let budget = Budget::new(cluster.live_deadline.max(MIN_FETCH_TIMEOUT));
            let round = reading::fetch(&cluster, &topic, &mut [&mut reader], &budget).await;
            cluster.state::<Throttle>().adjust(asked, round.bytes, rate);
            Ok((reader, round.chunks))
        }));
    }

    fn accept(&mut self, topic: &TopicMetadata, (reader, chunks): Fetched) -> Result<()> {
        if let Some(cause) = &reader.failure {
            return Err(unreadable(&topic.name, cause));
        }
        self.fetched.extend(chunks);
        let mut ranges = self.remaining.get(&reader.partition()).into_iter().flatten();
        let next = ranges.find(|range| range.low >= reader.range().high);
        let next = next.map(|range| partition_reader(&self.originals, *range));
        self.idle.extend(Some(reader).filter(PartitionReader::has_more).or(next));
        Ok(())
    }
}

fn partition_reader(originals: &Originals, range: Range) -> PartitionReader {
    let bytes = scan_rate_limit(originals.cluster())
        .map_or(FETCH_BYTES, |rate| FETCH_BYTES.min(rate as usize / SLOTS));
    PartitionReader::new(
        range,
        false,
        FetchSizes { target_bytes: bytes, max_bytes: FETCH_BYTES, ..FetchSizes::SMALL },
    )
}

struct BatchVisitor<'a, T> {
    matcher: Option<&'a Matcher>,
    taker: &'a mut T,
}

impl<T: Taker> Visitor for BatchVisitor<'_, T> {
    fn choose(&mut self, span: &Span, batch: &Batch, _: bool) -> Choice {
        if self.matcher.is_some_and(|matcher| matcher.is_outside_time_range(batch)) {
            Choice::Pass
        } else {
            Choice::if_committed(span)
        }
    }

    fn rules_out(&mut self, batch: &Batch, plain: &[u8]) -> bool {
        self.matcher.is_some_and(|matcher| matcher.rules_out(batch, plain, MatchMode::Full))
    }

    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        self.taker.take(found.partition, found.record, found.batch.compression())
    }
}
