//! Tracks one partition's fetches: where the next one starts, and which offsets a response covers.
//!
//! Kafka reads only forwards, so reading newest first steps back in windows, each sized to fit one fetch.

use std::time::{Duration, Instant};

use weir_protocol::{Budget, EpochEnd, Error, ErrorCode, FetchFrom, Fetched, Span};

use super::Range;
use super::chunk::FetchedChunk;
use super::epochs::LeaderEpochs;
use super::gaps::{GapCause, OffsetGap};

/// This is just over the largest batch that producers and brokers allow by default.
const DEFAULT_MAX_BATCH_BYTES: usize = 1100 << 10;
/// How long a broker may send empty responses for offsets that it has.
const EMPTY_FETCH_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BACKOFF: Duration = Duration::from_millis(500);
/// A retry with less time than this would blame a healthy broker for timing out.
const MIN_TIME_TO_RETRY: Duration = Duration::from_millis(300);

/// How much is fetched at once.
#[derive(Clone, Copy)]
pub struct FetchSizes {
    /// The first fetch is small, so that the first records come quickly.
    pub first_bytes: usize,
    /// The size that later fetches grow to.
    pub target_bytes: usize,
    /// The limit when the size is raised for a batch that did not fit.
    pub max_bytes: usize,
    /// How many offsets the first window has, when reading newest first.
    pub first_window: i64,
}

impl FetchSizes {
    pub const SMALL: Self =
        Self { first_bytes: 64 << 10, target_bytes: 1 << 20, max_bytes: 16 << 20, first_window: 64 };
}

/// A log's offsets from ListOffsets, which explain a fetch response that is empty or out of range.
pub(super) struct LogOffsets {
    pub start: i64,
    pub end: i64,
    /// From here on the log is not in tiered storage, so an empty response means that nothing is there.
    pub local_start: Option<i64>,
}

pub struct PartitionReader {
    /// The offsets not yet fetched. The range may be empty.
    range: Range,
    newest_first: bool,
    /// From this offset on, it fetches with read_uncommitted, to get past open transactions.
    held_from: i64,
    sizes: FetchSizes,
    bytes: usize,
    window: i64,
    pub epochs: LeaderEpochs,
    /// The next fetch starts an offset early, to learn the epoch of what has been read before.
    is_learning_epoch: bool,
    /// Since when responses have been empty, and how many of those were not crowded out by other partitions.
    empty_fetches: Option<(Instant, u32)>,
    /// The last stable offset in the latest response.
    pub last_stable: Option<i64>,
    pub failure: Option<Error>,
}

impl PartitionReader {
    pub fn new(range: Range, newest_first: bool, sizes: FetchSizes) -> Self {
        Self {
            range,
            newest_first,
            held_from: i64::MAX,
            sizes,
            bytes: sizes.first_bytes.min(sizes.max_bytes),
            window: sizes.first_window,
            epochs: LeaderEpochs::default(),
            is_learning_epoch: false,
            empty_fetches: None,
            last_stable: None,
            failure: None,
        }
    }

    /// A reader for a few records, oldest first.
    pub fn of(range: Range) -> Self {
        Self::new(range, false, FetchSizes::SMALL)
    }

    /// A reader that follows the log and never ends. If the log is truncated, it rewinds to the new end.
    pub fn following(partition: i32, offset: i64, epochs: LeaderEpochs, sizes: FetchSizes) -> Self {
        let is_learning_epoch = offset > 0 && epochs.at(offset).is_none();
        Self {
            epochs,
            is_learning_epoch,
            ..Self::new(Range { partition, low: offset, high: i64::MAX }, false, sizes)
        }
    }

    /// From this offset on, it also reads what open transactions hold back.
    pub fn uncommitted_from(self, held_from: i64) -> Self {
        Self { held_from, ..self }
    }

    pub fn partition(&self) -> i32 {
        self.range.partition
    }

    /// The offsets not yet fetched. The range may be empty.
    pub fn range(&self) -> Range {
        self.range
    }

    pub fn has_more(&self) -> bool {
        self.range.low < self.range.high && self.failure.is_none()
    }

    /// Whether it can share a fetch with others. Only a fetch's first partition is sure to get a whole batch.
    pub fn can_share(&self) -> bool {
        self.empty_fetches.is_none()
    }

    /// Arranges to fetch the unvisited rest of its latest chunk again, so that it need not stay in memory.
    pub fn refetch_unvisited(&mut self, chunk: FetchedChunk) {
        match self.newest_first {
            _ if chunk.offsets.is_empty() => {}
            true => self.range.high = chunk.offsets.end,
            false => self.range.low = chunk.offsets.start,
        }
    }

    pub fn next_fetch(&self) -> FetchFrom {
        let offset = self.wanted().start;
        FetchFrom {
            offset: offset - i64::from(self.is_learning_epoch),
            max_bytes: self.bytes as i32,
            uncommitted: offset >= self.held_from,
            last_epoch: self.epochs.at(offset),
        }
    }

    fn is_following(&self) -> bool {
        self.range.high == i64::MAX
    }

    /// The offsets to read next. They lie on one side of `held_from`, as the isolation level changes there.
    fn wanted(&self) -> std::ops::Range<i64> {
        let Range { low, high, .. } = self.range;
        match self.newest_first {
            true => high.saturating_sub(self.window).max(self.lowest_fetchable())..high,
            false => low..if low < self.held_from { high.min(self.held_from) } else { high },
        }
    }

    fn lowest_fetchable(&self) -> i64 {
        let Range { low, high, .. } = self.range;
        if high > self.held_from { self.held_from.max(low) } else { low }
    }

    pub(super) fn backoff(&self) -> Duration {
        let times = self.empty_fetches.map_or(0, |(_, times)| times);
        (Duration::from_millis(50) * times.saturating_sub(1)).min(MAX_BACKOFF)
    }

    pub(super) fn needs_log_offsets(&self, answer: &Result<Fetched, Error>) -> bool {
        match answer {
            Ok(fetched) => {
                fetched.bytes() == 0
                    && !fetched.crowded_out
                    && self.empty_fetches.is_some_and(|(_, times)| times > 0)
            }
            Err(cause) => cause.is(ErrorCode::OFFSET_OUT_OF_RANGE),
        }
    }

    pub(super) fn handle_response(
        &mut self,
        answer: Result<Fetched, Error>,
        log: Option<LogOffsets>,
        budget: &Budget,
    ) -> Option<FetchedChunk> {
        let has_time = budget.remaining() > self.backoff() + MIN_TIME_TO_RETRY;
        let outcome = match (answer, log) {
            (Ok(Fetched { diverging: Some(shared), .. }), _) => Ok(self.handle_divergence(shared)),
            (Ok(fetched), log) => self.advance(&fetched, log, has_time),
            (Err(cause), _) if cause.is_for_lack_of_room() && has_time => Ok(None),
            (Err(cause), Some(log)) => self.handle_out_of_range(&log).ok_or(cause),
            (Err(cause), None) => Err(cause),
        };
        outcome.map_err(|cause| self.failure = Some(cause)).ok()?
    }

    fn advance(
        &mut self,
        fetched: &Fetched,
        log: Option<LogOffsets>,
        has_time: bool,
    ) -> Result<Option<FetchedChunk>, Error> {
        let wanted = self.wanted();
        let spans = Vec::from_iter(fetched.spans());
        self.last_stable = Some(fetched.last_stable).filter(|offset| *offset >= 0).or(self.last_stable);
        if !self.newest_first {
            let epochs = spans
                .iter()
                .filter_map(|span| Some((span.batch.as_ref().ok()?.leader_epoch()?, span.first_offset)));
            epochs.for_each(|(epoch, offset)| self.epochs.record(epoch, offset));
        }
        self.is_learning_epoch &= fetched.crowded_out;
        let reached = spans.last().map_or(wanted.start, |span| span.next_offset.max(wanted.start));
        if reached == wanted.start {
            return self.handle_empty_fetch(fetched, log, has_time);
        }
        self.empty_fetches = None;
        self.bytes = self.bytes.max((self.bytes * 8).min(self.sizes.target_bytes));
        let first = match self.newest_first {
            true => self.fit_window(&spans, reached, fetched.log_start),
            false => Some(wanted.start),
        };
        let chunk = first.map(|first| {
            FetchedChunk::new(self.partition(), first..reached.min(wanted.end), spans, self.newest_first)
        });
        Ok(chunk.map(|chunk| self.move_past(chunk)))
    }

    /// Sizes the next window. Returns where this one begins, or `None` if the fetch fell short of its end.
    fn fit_window(&mut self, spans: &[Span], reached: i64, log_start: i64) -> Option<i64> {
        let wanted = self.wanted();
        let sent_from = spans.first().map_or(wanted.start, |span| span.first_offset).min(wanted.start);
        // Aim a little below what a fetch should hold, since one that falls short of its window is wasted.
        let sent: usize = spans.iter().map(|span| span.bytes).sum();
        let fitting =
            (reached.saturating_sub(sent_from) as f64 * self.bytes as f64 / sent.max(1) as f64 * 0.8) as i64;
        self.window = if reached < wanted.end { fitting.min(wanted.end - reached) } else { fitting }.max(1);
        // The first batch came whole, so use all of it. Otherwise the next window would fetch and decompress
        // it again.
        (reached >= wanted.end)
            .then(|| sent_from.max(self.lowest_fetchable()).max(log_start).min(wanted.start))
    }

    fn handle_empty_fetch(
        &mut self,
        fetched: &Fetched,
        log: Option<LogOffsets>,
        has_time: bool,
    ) -> Result<Option<FetchedChunk>, Error> {
        let mut wanted = self.wanted();
        if self.is_following() {
            wanted.end = fetched.last_stable;
            if wanted.is_empty() {
                self.empty_fetches = None;
                return Ok(None);
            }
        }
        let is_readable = fetched.last_stable >= wanted.end || wanted.start >= self.held_from;
        match &log {
            Some(log) if log.end <= wanted.start && !self.is_following() => {
                return Ok(Some(self.skip_truncated_end(log.end)));
            }
            Some(log) if is_readable && log.local_start.is_some_and(|start| start <= wanted.start) => {
                return Ok(Some(self.skip(wanted, GapCause::Compacted)));
            }
            _ => {}
        }
        if log.as_ref().is_some_and(|log| {
            !is_readable && (0..=wanted.start).contains(&fetched.last_stable) && wanted.start < log.end
        }) {
            return Err(Error::HeldBack);
        }
        self.bytes = (self.bytes * 4).max(DEFAULT_MAX_BATCH_BYTES).min(self.sizes.max_bytes);
        let is_crowded_out = fetched.crowded_out && self.is_following();
        let (since, times) = self.empty_fetches.get_or_insert((Instant::now(), 0));
        *times += u32::from(!fetched.crowded_out);
        match (has_time || *times < 2) && (since.elapsed() < EMPTY_FETCH_TIMEOUT || is_crowded_out) {
            true => Ok(None),
            false => Err(Error::NothingSent),
        }
    }

    /// Recovers from OFFSET_OUT_OF_RANGE. Returns `None` if the log's offsets do not explain the error.
    fn handle_out_of_range(&mut self, log: &LogOffsets) -> Option<Option<FetchedChunk>> {
        let wanted = self.wanted();
        let Range { low, high, .. } = self.range;
        Some(match () {
            _ if std::mem::take(&mut self.is_learning_epoch) => None,
            _ if self.newest_first && wanted.start < log.start && log.start < wanted.end => {
                self.window = wanted.end - log.start;
                None
            }
            _ if wanted.start < log.start => Some(self.skip(low..log.start.min(high), GapCause::Expired)),
            _ if wanted.start > log.end && self.is_following() => Some(self.rewind(log.end)),
            _ if wanted.start > log.end => Some(self.skip_truncated_end(log.end)),
            // The leader knows no epoch as late as the last that was read, so it can't say where the logs
            // diverge. Retry without epochs.
            _ => return (std::mem::take(&mut self.epochs) != LeaderEpochs::default()).then_some(None),
        })
    }

    fn handle_divergence(&mut self, shared: EpochEnd) -> Option<FetchedChunk> {
        let before = self.epochs.clone();
        let cut = self.epochs.truncate(shared);
        if cut < self.range.low {
            return Some(self.rewind(cut));
        }
        // Nothing that was read is gone. Drop the epochs, or the same fetch would be repeated for ever.
        if self.epochs == before {
            self.epochs = LeaderEpochs::default();
        }
        None
    }

    /// Handles a truncation: what was read from offset `cut` on is no longer in the log.
    fn rewind(&mut self, cut: i64) -> FetchedChunk {
        let gap = OffsetGap {
            partition: self.partition(),
            offsets: cut..self.range.low,
            cause: GapCause::Truncated,
        };
        if self.is_following() {
            self.range.low = cut;
        } else {
            self.epochs = LeaderEpochs::default();
        }
        FetchedChunk::of_gap(gap, self.range.low..self.range.low, false)
    }

    fn skip_truncated_end(&mut self, end: i64) -> FetchedChunk {
        self.skip(end.max(self.range.low)..self.range.high, GapCause::Truncated)
    }

    fn skip(&mut self, offsets: std::ops::Range<i64>, cause: GapCause) -> FetchedChunk {
        self.empty_fetches = None;
        let gap = OffsetGap { partition: self.partition(), offsets: offsets.clone(), cause };
        self.move_past(FetchedChunk::of_gap(gap, offsets, self.newest_first))
    }

    fn move_past(&mut self, chunk: FetchedChunk) -> FetchedChunk {
        if self.newest_first {
            self.range.high = chunk.offsets.start;
        } else {
            self.range.low = chunk.offsets.end;
        }
        chunk
    }
}
