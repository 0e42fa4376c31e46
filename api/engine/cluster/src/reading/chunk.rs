//! The batches that a fetch returned for one partition, and the iteration over their records.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use weir_protocol::{Batch, BatchError, MAX_BATCH_BYTES, RecordView, Span, SpanKind};

use super::decompression::{DEFAULT_CAPACITY, DecompressionBuffer};
use super::gaps::{GapCause, OffsetGap};

/// A visit pauses after this long, so that an expensive read does not hold up other work.
const TIME_SLICE: Duration = Duration::from_millis(50);
/// A batch of tiny records can have millions, so reading it backwards is done in parts of this size.
const MAX_REVERSED_RECORDS: usize = 50_000;

/// A contiguous range of one partition's offsets. An offset that is in none of its batches has no record.
pub struct FetchedChunk {
    pub partition: i32,
    /// The offsets not yet visited.
    pub(super) offsets: Range<i64>,
    newest_first: bool,
    spans: VecDeque<Span>,
    gap: Option<OffsetGap>,
    capacity: usize,
}

pub enum Choice {
    Read,
    Pass,
    Stop,
}

impl Choice {
    /// Reads the batches that a read_committed consumer would, and skips the others.
    pub fn if_committed(span: &Span) -> Self {
        if span.kind == SpanKind::Records { Self::Read } else { Self::Pass }
    }
}

pub struct VisitedRecord<'a> {
    pub partition: i32,
    pub record: &'a RecordView<'a>,
    pub batch: &'a Batch,
    pub is_aborted: bool,
    pub(super) capacity: usize,
}

pub trait Visitor: Send {
    /// Decides by the batch's header. `is_whole` says that all of the batch is still to be visited.
    fn choose(&mut self, span: &Span, _batch: &Batch, _is_whole: bool) -> Choice {
        Choice::if_committed(span)
    }

    /// Whether the batch can be skipped, judging by its decompressed bytes. It is called only for a whole
    /// batch.
    fn rules_out(&mut self, _batch: &Batch, _plain: &[u8]) -> bool {
        false
    }

    /// Returning `Break` leaves this record unvisited.
    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()>;
}

impl<F: FnMut(&VisitedRecord) -> ControlFlow<()> + Send> Visitor for F {
    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        self(found)
    }
}

#[derive(Default)]
pub struct Visit {
    pub gaps: Vec<OffsetGap>,
    pub unpacked: usize,
    /// The visitor asked to stop. A visit can also pause by itself, which does not set this.
    pub was_stopped: bool,
}

impl FetchedChunk {
    pub fn new(partition: i32, offsets: Range<i64>, spans: Vec<Span>, newest_first: bool) -> Self {
        let spans = spans
            .into_iter()
            .filter(|span| span.first_offset < offsets.end && span.next_offset > offsets.start);
        Self {
            partition,
            spans: spans.collect(),
            offsets,
            newest_first,
            gap: None,
            capacity: DEFAULT_CAPACITY,
        }
    }

    /// `offsets` differs from the gap's own offsets only if those have been read before.
    pub(super) fn of_gap(gap: OffsetGap, offsets: Range<i64>, newest_first: bool) -> Self {
        Self { gap: Some(gap.clone()), ..Self::new(gap.partition, offsets, Vec::new(), newest_first) }
    }

    pub fn is_visited(&self) -> bool {
        self.offsets.is_empty() && self.gap.is_none()
    }

    /// The boundary between what has been visited and what has not.
    pub fn reached(&self) -> i64 {
        if self.newest_first { self.offsets.end } else { self.offsets.start }
    }

    pub async fn acquire_buffer(&self) -> DecompressionBuffer {
        DecompressionBuffer::new(self.capacity).await
    }

    /// Visits on the caller's own thread.
    pub async fn visit_here(&mut self, visitor: &mut impl Visitor) -> Visit {
        let mut buffer = self.acquire_buffer().await;
        block_in_place(|| self.visit(&mut buffer, visitor))
    }

    /// Continues from where the last visit ended.
    pub fn visit(&mut self, buffer: &mut DecompressionBuffer, visitor: &mut impl Visitor) -> Visit {
        let began = Instant::now();
        let mut visit = Visit { gaps: Vec::from_iter(self.gap.take()), ..Visit::default() };
        while let Some(span) = if self.newest_first { self.spans.pop_back() } else { self.spans.pop_front() }
        {
            let outcome = self.visit_span(&span, buffer, visitor, &mut visit);
            let is_finished = match outcome {
                Ok(is_finished) => is_finished,
                Err(BatchError::TooLarge) if buffer.capacity < MAX_BATCH_BYTES => {
                    visit.unpacked += std::mem::replace(&mut self.capacity, MAX_BATCH_BYTES);
                    false
                }
                Err(cause) => {
                    visit.unpacked += if cause == BatchError::TooLarge { MAX_BATCH_BYTES } else { 0 };
                    let offsets = self.unvisited_in(&span);
                    visit.gaps.push(OffsetGap {
                        partition: self.partition,
                        offsets,
                        cause: GapCause::Unreadable(cause),
                    });
                    true
                }
            };
            match (is_finished, self.newest_first) {
                (true, _) => self.mark_visited(self.unvisited_in(&span)),
                (false, true) => self.spans.push_back(span),
                (false, false) => self.spans.push_front(span),
            }
            if !is_finished || (!self.spans.is_empty() && began.elapsed() > TIME_SLICE) {
                return visit;
            }
        }
        self.mark_visited(self.offsets.clone());
        visit
    }

    /// Returns whether it reached the end of the span.
    fn visit_span(
        &mut self,
        span: &Span,
        buffer: &mut DecompressionBuffer,
        visitor: &mut impl Visitor,
        visit: &mut Visit,
    ) -> Result<bool, BatchError> {
        let batch = span.batch.as_ref().map_err(Clone::clone)?;
        let wanted = self.unvisited_in(span);
        let is_whole = batch.lies_within(&wanted);
        let capacity = buffer.capacity;
        match visitor.choose(span, batch, is_whole) {
            Choice::Read => {}
            choice => {
                visit.was_stopped = matches!(choice, Choice::Stop);
                return Ok(!visit.was_stopped);
            }
        }
        let plain = buffer.unpack(batch)?;
        visit.unpacked += plain.len();
        if is_whole && visitor.rules_out(batch, plain) {
            return Ok(true);
        }
        let partition = self.partition;
        let newest_first = self.newest_first;
        let is_aborted = span.kind == SpanKind::AbortedRecords;
        let mut is_taken = |record: &RecordView| {
            visit.was_stopped =
                visitor.take(&VisitedRecord { partition, record, batch, is_aborted, capacity }).is_break();
            if !visit.was_stopped {
                self.mark_visited(record.offset..record.offset.saturating_add(1));
            }
            !visit.was_stopped
        };
        let records = batch
            .views(plain)
            .filter(|record| record.as_ref().map_or(true, |record| wanted.contains(&record.offset)));
        if newest_first {
            let (newest, has_more) = last_of(records)?;
            return Ok(newest.iter().rev().all(is_taken) && !has_more);
        }
        for record in records {
            if !is_taken(&record?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn unvisited_in(&self, span: &Span) -> Range<i64> {
        self.offsets.start.max(span.first_offset)..self.offsets.end.min(span.next_offset)
    }

    /// Marks these offsets as visited, with all that come before them in the order of reading.
    fn mark_visited(&mut self, offsets: Range<i64>) {
        if self.newest_first {
            self.offsets.end = self.offsets.end.min(offsets.start);
        } else {
            self.offsets.start = self.offsets.start.max(offsets.end);
        }
    }
}

fn last_of<T>(
    records: impl Iterator<Item = Result<T, BatchError>>,
) -> Result<(VecDeque<T>, bool), BatchError> {
    let mut last = VecDeque::new();
    let mut has_more = false;
    for record in records {
        has_more |= last.len() == MAX_REVERSED_RECORDS && last.pop_front().is_some();
        last.push_back(record?);
    }
    Ok((last, has_more))
}
