//! Fetched batches, and the walk through their records.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use weir_protocol::{Batch, BatchError, LARGEST_BATCH, RecordView, Span, SpanKind};

use super::workspace::USUAL_ROOM;
use super::{Cause, Gap, Workspace};

/// After this a visit pauses, so that a costly reader holds up nobody else.
const TIME_SLICE: Duration = Duration::from_millis(50);
/// A batch of tiny records can have millions, so it is gone through backwards in parts.
const RECORDS_TURNED_ROUND: usize = 50_000;

/// A run of one partition's offsets. Those that are in none of its batches hold nothing.
pub(crate) struct Stretch {
    pub partition: i32,
    /// Those not yet visited.
    pub(super) offsets: Range<i64>,
    newest_first: bool,
    spans: VecDeque<Span>,
    gap: Option<Gap>,
    room: usize,
}

pub(crate) enum Choice {
    Read,
    Pass,
    Stop,
}

impl Choice {
    /// As a consumer of committed records chooses.
    pub fn if_committed(span: &Span) -> Self {
        if span.kind == SpanKind::Records { Self::Read } else { Self::Pass }
    }
}

pub(crate) struct Found<'a> {
    pub partition: i32,
    pub record: &'a RecordView<'a>,
    pub batch: &'a Batch,
    pub is_aborted: bool,
    pub(super) room: usize,
}

pub(crate) trait Visitor: Send {
    /// By its header. `is_whole` says that all of the batch is still to be visited.
    fn choose(&mut self, span: &Span, _batch: &Batch, _is_whole: bool) -> Choice {
        Choice::if_committed(span)
    }

    /// By its decompressed bytes. It is asked only about a whole batch.
    fn rules_out(&mut self, _batch: &Batch, _plain: &[u8]) -> bool {
        false
    }

    /// A break leaves this record unvisited.
    fn take(&mut self, found: &Found) -> ControlFlow<()>;
}

impl<F: FnMut(&Found) -> ControlFlow<()> + Send> Visitor for F {
    fn take(&mut self, found: &Found) -> ControlFlow<()> {
        self(found)
    }
}

#[derive(Default)]
pub(crate) struct Visit {
    pub gaps: Vec<Gap>,
    pub unpacked: usize,
    /// By the visitor. A visit also pauses by itself.
    pub was_stopped: bool,
}

impl Stretch {
    pub fn new(partition: i32, offsets: Range<i64>, spans: Vec<Span>, newest_first: bool) -> Self {
        let spans = spans
            .into_iter()
            .filter(|span| span.first_offset < offsets.end && span.next_offset > offsets.start);
        Self { partition, spans: spans.collect(), offsets, newest_first, gap: None, room: USUAL_ROOM }
    }

    /// The gap's own offsets differ only where they have been read before.
    pub(super) fn of_gap(gap: Gap, offsets: Range<i64>, newest_first: bool) -> Self {
        Self { gap: Some(gap.clone()), ..Self::new(gap.partition, offsets, Vec::new(), newest_first) }
    }

    pub fn is_visited(&self) -> bool {
        self.offsets.is_empty() && self.gap.is_none()
    }

    /// The boundary between what has been visited and what has not.
    pub fn reached(&self) -> i64 {
        if self.newest_first { self.offsets.end } else { self.offsets.start }
    }

    pub async fn workspace(&self) -> Workspace {
        Workspace::new(self.room).await
    }

    /// On the caller's own thread.
    pub async fn visit_here(&mut self, visitor: &mut impl Visitor) -> Visit {
        let mut workspace = self.workspace().await;
        block_in_place(|| self.visit(&mut workspace, visitor))
    }

    /// It goes on from where the last visit ended.
    pub fn visit(&mut self, workspace: &mut Workspace, visitor: &mut impl Visitor) -> Visit {
        let (began, mut visit) =
            (Instant::now(), Visit { gaps: Vec::from_iter(self.gap.take()), ..Visit::default() });
        while let Some(span) = if self.newest_first { self.spans.pop_back() } else { self.spans.pop_front() }
        {
            let outcome = self.visit_span(&span, workspace, visitor, &mut visit);
            let is_through = match outcome {
                Ok(is_through) => is_through,
                Err(BatchError::TooLarge) if workspace.room < LARGEST_BATCH => {
                    visit.unpacked += std::mem::replace(&mut self.room, LARGEST_BATCH);
                    false
                }
                Err(cause) => {
                    visit.unpacked += if cause == BatchError::TooLarge { LARGEST_BATCH } else { 0 };
                    let offsets = self.left_of(&span);
                    visit.gaps.push(Gap {
                        partition: self.partition,
                        offsets,
                        cause: Cause::Unreadable(cause),
                    });
                    true
                }
            };
            match (is_through, self.newest_first) {
                (true, _) => self.pass(self.left_of(&span)),
                (false, true) => self.spans.push_back(span),
                (false, false) => self.spans.push_front(span),
            }
            if !is_through || (!self.spans.is_empty() && began.elapsed() > TIME_SLICE) {
                return visit;
            }
        }
        self.pass(self.offsets.clone());
        visit
    }

    /// Gives whether it got through.
    fn visit_span(
        &mut self,
        span: &Span,
        workspace: &mut Workspace,
        visitor: &mut impl Visitor,
        visit: &mut Visit,
    ) -> Result<bool, BatchError> {
        let (batch, wanted) = (span.batch.as_ref().map_err(Clone::clone)?, self.left_of(span));
        let (is_whole, room) = (batch.lies_within(&wanted), workspace.room);
        match visitor.choose(span, batch, is_whole) {
            Choice::Read => {}
            choice => {
                visit.was_stopped = matches!(choice, Choice::Stop);
                return Ok(!visit.was_stopped);
            }
        }
        let plain = workspace.unpack(batch)?;
        visit.unpacked += plain.len();
        if is_whole && visitor.rules_out(batch, plain) {
            return Ok(true);
        }
        let (partition, newest_first, is_aborted) =
            (self.partition, self.newest_first, span.kind == SpanKind::AbortedRecords);
        let mut is_taken = |record: &RecordView| {
            visit.was_stopped =
                visitor.take(&Found { partition, record, batch, is_aborted, room }).is_break();
            if !visit.was_stopped {
                self.pass(record.offset..record.offset.saturating_add(1));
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

    fn left_of(&self, span: &Span) -> Range<i64> {
        self.offsets.start.max(span.first_offset)..self.offsets.end.min(span.next_offset)
    }

    /// Counts these as visited, and all that comes before them.
    fn pass(&mut self, offsets: Range<i64>) {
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
    let (mut last, mut has_more) = (VecDeque::new(), false);
    for record in records {
        has_more |= last.len() == RECORDS_TURNED_ROUND && last.pop_front().is_some();
        last.push_back(record?);
    }
    Ok((last, has_more))
}
