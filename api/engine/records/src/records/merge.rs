//! Fills one page from the partitions of a browse.
//!
//! Within a partition the order is by offset. Across partitions the next record is the one with the
//! nearest timestamp, among the partitions that the page's budget allowed fetching.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;

use weir_base::Result;
use weir_base::paging::PageBuilder;
use weir_base::wording::named;
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{
    self, BufferedRecord, Choice, FetchSizes, FetchedChunk, OffsetGap, PartitionReader, Range, VisitedRecord,
    Visitor, gap_notices,
};
use weir_formats::decoding::{PREVIEW, RecordDecoder};
use weir_model::Notice;
use weir_model::records::Record;
use weir_protocol::{Batch, Budget, Span, TopicMetadata};

use super::cursor::Browse;
use super::start::start_notice;
use super::{no_progress, refuse_if_denied};
use crate::scanning::unread_notices;

/// Once this many bytes have been decompressed, a page is filled from the records already buffered.
const MAX_READ_BYTES: usize = 64 << 20;
/// How many records are buffered at first, over all partitions.
const MAX_READY_RECORDS: usize = 2048;
const MAX_READY_BYTES: usize = 1 << 20;
const FIRST_ROUND_BYTES: usize = 2 << 20;

/// One partition's reader, with the records that it has buffered for the page.
struct PartitionQueue {
    reader: PartitionReader,
    newest_first: bool,
    /// These are in the order in which they are to be returned.
    ready: VecDeque<BufferedRecord>,
    ready_bytes: usize,
    /// How many records to buffer. It grows as they are taken.
    wanted: usize,
}

/// Returns what is left of the browse, if anything.
pub(super) async fn fill(
    cluster: &Cluster,
    topic: &TopicMetadata,
    decoder: &RecordDecoder,
    browse: Browse,
    page: &mut PageBuilder<Record>,
    budget: &Budget,
) -> Result<Option<Browse>> {
    let mut queues = queues_of(&browse, page.room());
    let mut gaps = Vec::new();
    let remaining =
        |queues: &[PartitionQueue]| queues.iter().filter_map(PartitionQueue::remaining).collect::<Vec<_>>();
    // A fetch begun just before the deadline would blame a healthy broker for timing out.
    let reserve = budget.remaining() / 3;
    let mut bytes = 0;
    let mut unfetched = BTreeSet::new();
    while page.room() > 0 {
        let to_fetch = Vec::from_iter(
            queues.iter().filter(|queue| queue.needs_fetch()).map(|queue| queue.reader.partition()),
        );
        let holds_nothing = page.is_empty() && queues.iter().all(|queue| queue.ready.is_empty());
        if holds_nothing {
            bytes = 0;
        }
        let has_time = budget.remaining() > reserve || (holds_nothing && remaining(&queues) == browse.ranges);
        if !to_fetch.is_empty() && has_time && bytes < MAX_READ_BYTES {
            fetch_round(cluster, topic, &mut queues, &mut bytes, &mut gaps, budget).await;
        } else if add_next_record(&mut queues, decoder, browse.newest_first, page).await? {
            unfetched.extend(to_fetch);
            // A large record is decompressed again to be shown.
            if bytes >= MAX_READ_BYTES && budget.remaining().is_zero() {
                break;
            }
        } else {
            break;
        }
    }

    let ranges = remaining(&queues);
    let failures: Vec<_> = queues
        .iter()
        .filter_map(|queue| Some((queue.reader.partition(), queue.reader.failure.clone()?)))
        .collect();
    refuse_if_denied(&topic.name, &failures)?;
    if !ranges.is_empty() && ranges == browse.ranges {
        return Err(no_progress("partition", failures));
    }
    page.notices.extend(unread_notices(failures).chain(gap_notices(&gaps)).chain(order_notice(unfetched)));
    if browse.newest_first {
        let finished = browse.ranges.iter().zip(&queues).filter(|(_, queue)| queue.remaining().is_none());
        page.notices.extend(start_notice(finished.map(|(range, _)| (range.partition, range.low))));
    }
    Ok(browse.continued(ranges, Vec::new()))
}

fn queues_of(browse: &Browse, limit: usize) -> Vec<PartitionQueue> {
    let partitions = browse.ranges.len().max(1);
    let newest_first = browse.newest_first;
    let wanted = (MAX_READY_RECORDS / partitions).max(2).min(limit);
    let first_bytes = (FIRST_ROUND_BYTES / partitions).clamp(8 << 10, 256 << 10);
    let sizes =
        FetchSizes { first_bytes, first_window: wanted as i64, target_bytes: 256 << 10, ..FetchSizes::SMALL };
    let queue = |range: &Range| PartitionQueue {
        reader: PartitionReader::new(*range, newest_first, sizes),
        newest_first,
        ready: VecDeque::new(),
        ready_bytes: 0,
        wanted,
    };
    browse.ranges.iter().map(queue).collect()
}

fn order_notice(unfetched: BTreeSet<i32>) -> Option<Notice> {
    let partitions = Some(Vec::from_iter(unfetched)).filter(|partitions| !partitions.is_empty())?;
    let message = format!(
        "This page reached its size or time limit, so records of {} whose timestamps belong on this page \
         may appear on a later one.",
        named("partition", &partitions)
    );
    Some(Notice::new("order_approximate", message))
}

async fn fetch_round(
    cluster: &Cluster,
    topic: &TopicMetadata,
    queues: &mut [PartitionQueue],
    bytes: &mut usize,
    gaps: &mut Vec<OffsetGap>,
    budget: &Budget,
) {
    let mut to_fetch =
        Vec::from_iter(queues.iter_mut().filter(|queue| queue.needs_fetch()).map(|queue| &mut queue.reader));
    let round = reading::fetch(cluster, topic, &mut to_fetch, budget).await;
    let before = *bytes;
    for chunk in round.chunks {
        if let Ok(index) = queues.binary_search_by_key(&chunk.partition, |queue| queue.reader.partition()) {
            queues[index].buffer_chunk(chunk, bytes, gaps).await;
        }
    }
    *bytes = (*bytes).max(before + round.bytes);
}

/// Returns false when no record is ready, or the page has no room for it.
async fn add_next_record(
    queues: &mut [PartitionQueue],
    decoder: &RecordDecoder,
    newest_first: bool,
    page: &mut PageBuilder<Record>,
) -> Result<bool> {
    let ready = queues.iter_mut().map(|queue| &mut queue.ready).filter(|ready| !ready.is_empty());
    let time = |ready: &&mut VecDeque<BufferedRecord>| ready.front().and_then(|record| record.timestamp);
    let Some(ready) = (if newest_first { ready.max_by_key(time) } else { ready.min_by_key(time) }) else {
        return Ok(false);
    };
    let shown = ready[0].with_view(|record| decoder.present(ready[0].partition, record, &PREVIEW)).await?;
    Ok(page.offer(shown) && ready.pop_front().is_some())
}

impl PartitionQueue {
    fn needs_fetch(&self) -> bool {
        self.ready.is_empty() && self.reader.has_more()
    }

    fn is_full(&self) -> bool {
        self.ready.len() >= self.wanted || self.ready_bytes >= MAX_READY_BYTES
    }

    /// The offsets not yet returned, including those that wait in `ready`.
    fn remaining(&self) -> Option<Range> {
        let Range { partition, low, high } = self.reader.range();
        match self.ready.front() {
            Some(next) if self.newest_first => Range::new(partition, low, next.offset + 1),
            Some(next) => Range::new(partition, next.offset, high),
            None => Range::new(partition, low, high),
        }
    }

    async fn buffer_chunk(&mut self, mut chunk: FetchedChunk, bytes: &mut usize, gaps: &mut Vec<OffsetGap>) {
        self.ready_bytes = 0;
        while !chunk.is_visited() && !self.is_full() && *bytes < MAX_READ_BYTES {
            let visit = chunk.visit_here(self).await;
            *bytes += visit.unpacked;
            gaps.extend(visit.gaps);
        }
        self.wanted = self.wanted.saturating_mul(2).min(MAX_READY_RECORDS);
        self.reader.refetch_unvisited(chunk);
    }
}

impl Visitor for PartitionQueue {
    fn choose(&mut self, span: &Span, _: &Batch, _: bool) -> Choice {
        match Choice::if_committed(span) {
            Choice::Read if self.is_full() => Choice::Stop,
            choice => choice,
        }
    }

    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        if self.is_full() {
            return ControlFlow::Break(());
        }
        self.ready_bytes += found.record.encoded.len();
        self.ready.push_back(found.to_buffered());
        ControlFlow::Continue(())
    }
}
