//! The CPU-bound part of a scan: it checks, decompresses and filters the fetched batches.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use weir_cluster::reading::{
    BufferedRecord, Choice, DecompressionBuffer, FetchedChunk, OffsetGap, VisitedRecord, Visitor,
};
use weir_formats::decoding::RecordDecoder;
use weir_formats::matching::{MatchMode, MatchResult, Matcher};
use weir_model::records::Visibility;
use weir_protocol::{Batch, OpenWrite, RecordView, Span, SpanKind};
use weir_questions::counting::{Picker, Picks};

const MAX_HITS: usize = 500;
const MAX_HIT_BYTES: usize = 512 << 10;
/// So many of an export's chunks at once may grow to this size, to reach the end of a batch.
const LARGE_CHUNKS: usize = 6;
const LARGE_CHUNK_BYTES: usize = 4 << 20;
/// A hit gets followers until their lines have this size.
const FOLLOWERS_BYTES: usize = 256 << 10;
/// A larger record is a hit of its own, whose memory is counted.
const MAX_FOLLOWER_BYTES: usize = 64 << 10;
/// The first so many records are all parsed, so that a filter which applies to none is noticed and counted.
const PARSED_IN_FULL: i64 = 10_000;

/// How many of the matches the caller is likely to take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Appetite {
    APage,
    /// A batch that is left half read must be checked and decompressed again, so it is finished if it can be.
    Everything,
}

/// It appends a record of this partition to an exported file.
type LineWriter = fn(&mut Vec<u8>, &RecordDecoder, i32, &RecordView) -> std::io::Result<()>;

/// The filter and the options that all chunks of one search share.
pub(crate) struct ScanFilter {
    pub matcher: Matcher,
    pub newest_first: bool,
    large_chunks: Option<Arc<Semaphore>>,
    /// It is set for a count, whose matches are picked from and not returned.
    picker: Option<Arc<Picker>>,
    /// It is set to include aborted and uncommitted records. For each partition with open transactions, it
    /// has the offset from which they hold records back, and their writes.
    uncommitted: Option<HashMap<i32, (i64, Vec<OpenWrite>)>>,
    write_follower: OnceLock<LineWriter>,
    seen: AtomicI64,
    /// It is incremented when a scan ends, so that the filtering of that scan's chunks stops.
    pub(super) generation: AtomicU32,
}

pub(crate) struct Hit {
    pub record: BufferedRecord,
    pub visibility: Option<Visibility>,
    /// The counts from the start of its chunk, up to and including this record.
    pub(super) counts: RecordCounts,
    pub followers: Followers,
}

/// The matches that come straight after a hit, if an export has asked for them as lines. They are no hits themselves,
/// which saves copying and ordering each.
#[derive(Default)]
pub(crate) struct Followers {
    pub lines: Vec<u8>,
    pub count: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RecordCounts {
    pub records: i64,
    pub unevaluable: i64,
    pub unjudged: i64,
}

/// For each way in which the filter can fail on a record, the first case: where it was, and why.
#[derive(Default)]
pub(super) struct FailureExamples {
    pub unevaluable: Option<String>,
    pub unjudged: Option<String>,
}

#[derive(Default)]
pub(super) struct FilteredChunk {
    pub partition: i32,
    /// These are in the order in which they are to be returned.
    pub hits: VecDeque<Hit>,
    hit_bytes: usize,
    as_large: Option<OwnedSemaphorePermit>,
    pub picks: Picks,
    /// Each of its batches has a record that is stamped at or after this.
    pub reached_time: Option<i64>,
    /// The boundary between the offsets that have been filtered and those that have not.
    pub reached: i64,
    pub counts: RecordCounts,
    /// The part of `counts` that the scan has already added to its totals.
    pub counted: RecordCounts,
    pub examples: FailureExamples,
    pub gaps: Vec<OffsetGap>,
    pub unfiltered: Option<FetchedChunk>,
}

struct FilterVisitor<'a> {
    filter: &'a ScanFilter,
    filtered: FilteredChunk,
    generation: u32,
    match_mode: MatchMode,
}

impl ScanFilter {
    pub fn new(
        matcher: Matcher,
        newest_first: bool,
        uncommitted: Option<HashMap<i32, (i64, Vec<OpenWrite>)>>,
    ) -> Self {
        Self {
            matcher,
            newest_first,
            large_chunks: None,
            picker: None,
            uncommitted,
            write_follower: OnceLock::new(),
            seen: AtomicI64::new(0),
            generation: AtomicU32::new(0),
        }
    }

    pub fn with_appetite(self, appetite: Appetite) -> Self {
        Self {
            large_chunks: (appetite == Appetite::Everything).then(|| Semaphore::new(LARGE_CHUNKS).into()),
            ..self
        }
    }

    pub fn picking(self, picker: Arc<Picker>) -> Self {
        Self { picker: Some(picker), ..self }
    }

    /// From now on, hits have [`Followers`].
    pub fn write_followers_with(&self, write: LineWriter) {
        let _ = self.write_follower.set(write);
    }

    pub(super) fn held_from(&self, partition: i32) -> i64 {
        self.uncommitted.as_ref().and_then(|held| held.get(&partition)).map_or(i64::MAX, |(from, _)| *from)
    }

    pub(super) fn match_mode(&self) -> MatchMode {
        if self.seen.load(Ordering::Relaxed) > PARSED_IN_FULL { MatchMode::Quick } else { MatchMode::Full }
    }

    pub(super) fn filter_chunk(
        &self,
        mut chunk: FetchedChunk,
        buffer: &mut DecompressionBuffer,
    ) -> FilteredChunk {
        let filtered = FilteredChunk { partition: chunk.partition, ..FilteredChunk::default() };
        let generation = self.generation.load(Ordering::Relaxed);
        let mut visitor = FilterVisitor { filter: self, filtered, generation, match_mode: self.match_mode() };
        let gaps = chunk.visit(buffer, &mut visitor).gaps;
        FilteredChunk {
            gaps,
            reached: chunk.reached(),
            unfiltered: Some(chunk).filter(|rest| !rest.is_visited()),
            ..visitor.filtered
        }
    }
}

impl FilteredChunk {
    /// Returns false if the record must be a hit of its own.
    fn add_follower(&mut self, filter: &ScanFilter, record: &RecordView) -> bool {
        let write = filter.write_follower.get().filter(|_| record.encoded.len() < MAX_FOLLOWER_BYTES);
        let leader = self.hits.back_mut().filter(|hit| hit.followers.lines.len() < FOLLOWERS_BYTES);
        let Some((write, Hit { followers, .. })) = write.zip(leader) else { return false };
        let before = followers.lines.len();
        followers.lines.reserve(FOLLOWERS_BYTES + MAX_FOLLOWER_BYTES - before);
        if write(&mut followers.lines, &filter.matcher.decoder, self.partition, record).is_err() {
            followers.lines.truncate(before);
            return false;
        }
        followers.count += 1;
        self.hit_bytes += followers.lines.len() - before;
        true
    }
}

impl FilterVisitor<'_> {
    fn must_stop(&mut self, is_within_batch: bool) -> bool {
        let FilteredChunk { hits, hit_bytes, as_large, .. } = &mut self.filtered;
        let mut has_enough = hits.len() >= MAX_HITS || *hit_bytes >= MAX_HIT_BYTES;
        if has_enough && is_within_batch && *hit_bytes < LARGE_CHUNK_BYTES {
            *as_large =
                as_large.take().or_else(|| self.filter.large_chunks.clone()?.try_acquire_owned().ok());
            has_enough = as_large.is_none();
        }
        has_enough
            || self.filtered.picks.is_full()
            || self.filter.generation.load(Ordering::Relaxed) != self.generation
    }
}

impl Visitor for FilterVisitor<'_> {
    fn choose(&mut self, span: &Span, batch: &Batch, is_whole: bool) -> Choice {
        if span.kind == SpanKind::Records {
            let latest = *batch.times().end();
            let reached = &mut self.filtered.reached_time;
            *reached = (latest < i64::MAX).then_some(latest).into_iter().chain(*reached).min();
        }
        match span.kind {
            _ if self.must_stop(false) => Choice::Stop,
            SpanKind::Marker => Choice::Pass,
            SpanKind::AbortedRecords if self.filter.uncommitted.is_none() => Choice::Pass,
            _ if is_whole && self.filter.matcher.is_outside_time_range(batch) => {
                self.filtered.counts.records += batch.count();
                Choice::Pass
            }
            _ => Choice::Read,
        }
    }

    fn rules_out(&mut self, batch: &Batch, plain: &[u8]) -> bool {
        let is_ruled_out = self.filter.matcher.rules_out(batch, plain, self.match_mode);
        self.filtered.counts.records += if is_ruled_out { batch.count() } else { 0 };
        is_ruled_out
    }

    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        if self.must_stop(true) {
            return ControlFlow::Break(());
        }
        if self.match_mode == MatchMode::Full {
            self.filter.seen.fetch_add(1, Ordering::Relaxed);
            self.match_mode = self.filter.match_mode();
        }
        let filtered = &mut self.filtered;
        let partition = found.partition;
        let offset = found.record.offset;
        let placed = |cause| format!("offset {offset} of partition {partition}, {cause}");
        filtered.counts.records += 1;
        let ScanFilter { matcher, picker, .. } = self.filter;
        let result = match (matcher.evaluate(partition, found.record, self.match_mode), picker) {
            (MatchResult::Match, Some(picker)) => {
                match picker.pick(&matcher.decoder, partition, found.record, &mut filtered.picks) {
                    Ok(()) => return ControlFlow::Continue(()),
                    Err(cause) => MatchResult::Unjudged(cause),
                }
            }
            (result, _) => result,
        };
        match result {
            MatchResult::NoMatch => {}
            MatchResult::Match if filtered.add_follower(self.filter, found.record) => {}
            MatchResult::Match => {
                let held = self
                    .filter
                    .uncommitted
                    .as_ref()
                    .and_then(|held| held.get(&partition))
                    .filter(|(from, _)| offset >= *from);
                filtered.hit_bytes += found.record.encoded.len() + size_of::<Hit>();
                filtered.hits.push_back(Hit {
                    record: found.to_buffered(),
                    visibility: visibility(found, held.map(|(_, writes)| &writes[..])),
                    counts: filtered.counts,
                    followers: Followers::default(),
                });
            }
            MatchResult::Unevaluable(cause) => {
                filtered.counts.unevaluable += 1;
                filtered.examples.unevaluable.get_or_insert_with(|| placed(cause));
            }
            MatchResult::Unjudged(cause) => {
                filtered.counts.unjudged += 1;
                filtered.examples.unjudged.get_or_insert_with(|| placed(cause));
            }
        }
        ControlFlow::Continue(())
    }
}

/// `held_by` has the partition's open writes, if the record lies behind the first of them.
pub(crate) fn visibility(found: &VisitedRecord, held_by: Option<&[OpenWrite]>) -> Option<Visibility> {
    let is_its_own = |write: &OpenWrite| {
        found.batch.is_transactional()
            && write.producer_id == found.batch.producer_id()
            && write.first_offset <= found.record.offset
    };
    match held_by {
        _ if found.is_aborted => Some(Visibility::Aborted),
        Some(writes) if writes.iter().any(is_its_own) => Some(Visibility::Open),
        Some(_) => Some(Visibility::Held),
        None => None,
    }
}
