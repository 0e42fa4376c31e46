//! The part of a scan that keeps a core busy: check, decompress and search what was fetched.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use weir_model::records::Visibility;
use weir_protocol::{Batch, BatchError, OpenWrite, Record, Span, Unpacker};

use crate::matching::{Matcher, Verdict};
use crate::records::{SkipCause, Skipped};

const MOST_HITS: usize = 500;
const MOST_HIT_BYTES: usize = 512 << 10;
/// After this a piece gives its thread up, so that a costly filter holds up nobody else's search.
const TIME_SLICE: Duration = Duration::from_millis(50);
/// So many records are all parsed, so that a filter which fits none of them is noticed and counted.
const PARSED_IN_FULL: i64 = 10_000;

/// Not one for each thread: the pool has many, and only one for each core sifts at a time.
static IDLE_UNPACKERS: Mutex<Vec<Unpacker>> = Mutex::new(Vec::new());

/// What every piece of one search is sifted by.
pub(crate) struct Sieve {
    pub matcher: Matcher,
    pub newest_first: bool,
    /// Set to show aborted and held records: for each partition that has any, where they are held from.
    uncommitted: Option<HashMap<i32, (i64, Vec<OpenWrite>)>>,
    seen: AtomicI64,
    /// Raised when a scan ends, so that its pieces stop.
    pub(super) epoch: AtomicU32,
}

/// Fetched batches, and the offsets in them that are still to be sifted.
pub(super) struct Piece {
    partition: i32,
    pub offsets: Range<i64>,
    spans: VecDeque<Span>,
    passed_over: Option<SkipCause>,
}

pub(crate) struct Hit {
    pub partition: i32,
    pub record: Record,
    pub visibility: Option<Visibility>,
    /// From the start of its piece, up to and with this record.
    pub(super) counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub records: i64,
    pub unevaluable: i64,
}

#[derive(Default)]
pub(super) struct Sifted {
    pub partition: i32,
    /// In the order to be given.
    pub hits: VecDeque<Hit>,
    hit_bytes: usize,
    /// The boundary between what has been sifted and what has not.
    pub reached: i64,
    pub counts: Counts,
    /// The part of those that the scan has added up.
    pub counted: Counts,
    pub example: Option<String>,
    pub skipped: Vec<Skipped>,
    pub unsifted: Option<Piece>,
}

impl Piece {
    pub fn new(partition: i32, offsets: Range<i64>, spans: Vec<Span>) -> Self {
        let spans = spans
            .into_iter()
            .filter(|span| span.first_offset < offsets.end && span.next_offset > offsets.start)
            .collect();
        Self { partition, offsets, spans, passed_over: None }
    }

    pub fn passed_over(partition: i32, offsets: Range<i64>, cause: SkipCause) -> Self {
        Self { partition, offsets, spans: VecDeque::new(), passed_over: Some(cause) }
    }
}

impl Sieve {
    pub fn new(
        matcher: Matcher,
        newest_first: bool,
        uncommitted: Option<HashMap<i32, (i64, Vec<OpenWrite>)>>,
    ) -> Self {
        Self { matcher, newest_first, uncommitted, seen: AtomicI64::new(0), epoch: AtomicU32::new(0) }
    }

    pub(super) fn held_from(&self, partition: i32) -> i64 {
        self.uncommitted.as_ref().and_then(|held| held.get(&partition)).map_or(i64::MAX, |(from, _)| *from)
    }

    pub(super) fn uses_hint(&self) -> bool {
        self.matcher.has_hint() && self.seen.load(Ordering::Relaxed) > PARSED_IN_FULL
    }

    pub(super) fn sift(&self, piece: Piece) -> Sifted {
        let mut unpacker = IDLE_UNPACKERS.lock().pop().unwrap_or_default();
        let sifted = self.sift_with(&mut unpacker, piece);
        IDLE_UNPACKERS.lock().push(unpacker);
        sifted
    }

    fn sift_with(&self, unpacker: &mut Unpacker, mut piece: Piece) -> Sifted {
        let (began, epoch) = (Instant::now(), self.epoch.load(Ordering::Relaxed));
        let mut sifted = Sifted { partition: piece.partition, ..Sifted::default() };
        sifted.skipped.extend(piece.passed_over.take().map(|cause| Skipped {
            low: piece.offsets.start,
            high: piece.offsets.end,
            cause,
        }));
        while let Some(span) =
            if self.newest_first { piece.spans.pop_back() } else { piece.spans.pop_front() }
        {
            let offsets = piece.offsets.start.max(span.first_offset)..piece.offsets.end.min(span.next_offset);
            let batch = span
                .batch
                .as_ref()
                .map(|batch| batch.as_ref().or(span.aborted.as_ref().filter(|_| self.uncommitted.is_some())));
            let read = batch.map_err(Clone::clone).and_then(|batch| {
                batch.map_or(Ok(None), |batch| {
                    self.sift_batch(unpacker, batch, span.aborted.is_some(), &offsets, epoch, &mut sifted)
                })
            });
            let stopped_at = read.unwrap_or_else(|cause| {
                sifted.skipped.push(Skipped {
                    low: offsets.start,
                    high: offsets.end,
                    cause: SkipCause::Unreadable(cause),
                });
                None
            });
            match (self.newest_first, stopped_at) {
                (true, Some(_)) => piece.spans.push_back(span),
                (false, Some(_)) => piece.spans.push_front(span),
                (_, None) => {}
            }
            if self.newest_first {
                piece.offsets.end = stopped_at.unwrap_or(offsets.start);
            } else {
                piece.offsets.start = stopped_at.unwrap_or(offsets.end);
            }
            if !piece.spans.is_empty()
                && (stopped_at.is_some() || sifted.is_full() || began.elapsed() > TIME_SLICE)
            {
                sifted.reached = if self.newest_first { piece.offsets.end } else { piece.offsets.start };
                return Sifted { unsifted: Some(piece), ..sifted };
            }
        }
        Sifted { reached: if self.newest_first { piece.offsets.start } else { piece.offsets.end }, ..sifted }
    }

    /// Gives the boundary at which it stopped, if it did not get through.
    fn sift_batch(
        &self,
        unpacker: &mut Unpacker,
        batch: &Batch,
        is_aborted: bool,
        offsets: &Range<i64>,
        epoch: u32,
        sifted: &mut Sifted,
    ) -> Result<Option<i64>, BatchError> {
        let (plain, uses_hint) = (unpacker.unpack(batch)?, self.uses_hint());
        if batch.lies_within(offsets) && !self.matcher.may_be_in(plain, uses_hint) {
            sifted.counts.records += batch.count();
            return Ok(None);
        }
        let before = sifted.counts.records;
        let mut look_at = |record: &weir_protocol::RecordView| {
            if sifted.is_full() || self.epoch.load(Ordering::Relaxed) != epoch {
                return Some(record.offset + i64::from(self.newest_first));
            }
            sifted.counts.records += 1;
            match self.matcher.judge(sifted.partition, record, uses_hint) {
                Verdict::NoMatch => {}
                Verdict::Match => {
                    let visibility = self.visibility(sifted.partition, batch, is_aborted, record.offset);
                    sifted.hit_bytes += record.encoded.len();
                    sifted.hits.push_back(Hit {
                        partition: sifted.partition,
                        record: Record::copy_of(record),
                        visibility,
                        counts: sifted.counts,
                    });
                }
                Verdict::Unevaluable(cause) => {
                    sifted.counts.unevaluable += 1;
                    sifted.example.get_or_insert_with(|| {
                        format!("offset {} of partition {}, {cause}", record.offset, sifted.partition)
                    });
                }
            }
            None
        };
        let mut wanted = batch
            .views(plain)
            .filter(|record| record.as_ref().map_or(true, |record| offsets.contains(&record.offset)));
        let stopped_at = match self.newest_first {
            true => {
                let (newest, has_more) = last_of(wanted)?;
                newest
                    .iter()
                    .rev()
                    .find_map(look_at)
                    .or(newest.front().filter(|_| has_more).map(|oldest| oldest.offset))
            }
            false => {
                wanted.find_map(|record| record.map(|record| look_at(&record)).transpose()).transpose()?
            }
        };
        self.seen.fetch_add(sifted.counts.records - before, Ordering::Relaxed);
        Ok(stopped_at)
    }

    fn visibility(&self, partition: i32, batch: &Batch, is_aborted: bool, offset: i64) -> Option<Visibility> {
        let held = self.uncommitted.as_ref()?.get(&partition).filter(|(from, _)| offset >= *from);
        visibility(batch, is_aborted, offset, held.map(|(_, writes)| &writes[..]))
    }
}

/// `held_by` has the partition's open writes, if the record lies behind the first of them.
pub(crate) fn visibility(
    batch: &Batch,
    is_aborted: bool,
    offset: i64,
    held_by: Option<&[OpenWrite]>,
) -> Option<Visibility> {
    let is_its_own = |write: &OpenWrite| {
        batch.is_transactional() && write.producer_id == batch.producer_id() && write.first_offset <= offset
    };
    match held_by {
        _ if is_aborted => Some(Visibility::Aborted),
        Some(writes) if writes.iter().any(is_its_own) => Some(Visibility::Open),
        Some(_) => Some(Visibility::Held),
        None => None,
    }
}

/// A batch of tiny records can have millions, so it is gone through backwards in parts.
fn last_of<T>(
    records: impl Iterator<Item = Result<T, BatchError>>,
) -> Result<(VecDeque<T>, bool), BatchError> {
    let (mut last, mut has_more) = (VecDeque::new(), false);
    for record in records {
        has_more |= last.len() == 50_000 && last.pop_front().is_some();
        last.push_back(record?);
    }
    Ok((last, has_more))
}

impl Sifted {
    fn is_full(&self) -> bool {
        self.hits.len() >= MOST_HITS || self.hit_bytes >= MOST_HIT_BYTES
    }
}
