//! One partition's fetches: where the next starts, and which offsets an answer covers.
//!
//! Kafka reads only forwards, so newest first goes in windows, each sized to fit one fetch.

use std::time::{Duration, Instant};

use weir_protocol::{Budget, EpochEnd, Error, ErrorCode, FetchFrom, Fetched, Span};

use super::{Cause, Epochs, Gap, Range, Stretch};

/// Just over what producers and brokers allow a batch by default.
const USUAL_LARGEST_BATCH: usize = 1100 << 10;
/// How long a broker may send nothing for offsets that it has.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// Another try with less time than this would blame a sound broker for timing out.
const TIME_FOR_A_TRY: Duration = Duration::from_millis(300);

/// How much is fetched at once.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// Small, so that the first records come quickly.
    pub first_bytes: usize,
    /// What that grows to.
    pub usual_bytes: usize,
    /// For batches that have not fitted.
    pub most_bytes: usize,
    /// The offsets of the first window, newest first.
    pub first_window: i64,
}

impl Pace {
    pub const FEW: Self =
        Self { first_bytes: 64 << 10, usual_bytes: 1 << 20, most_bytes: 16 << 20, first_window: 64 };
}

/// What ListOffsets says of a log, for an answer that does not explain itself.
pub(super) struct Log {
    pub start: i64,
    pub end: i64,
    /// From here on the log is on the broker's own disk, so an empty answer means that nothing is there.
    pub local_start: Option<i64>,
}

pub(crate) struct Reader {
    /// Offsets not yet fetched. It may be empty.
    range: Range,
    newest_first: bool,
    /// From here on it reads past open transactions.
    held_from: i64,
    pace: Pace,
    bytes: usize,
    window: i64,
    pub epochs: Epochs,
    /// The next fetch starts an offset early, to learn the epoch of what has been read before.
    is_learning_epoch: bool,
    /// Since when answers have been empty, and how many of them had room to spare.
    nothing: Option<(Instant, u32)>,
    /// As the last answer had it.
    pub last_stable: Option<i64>,
    pub failure: Option<Error>,
}

impl Reader {
    pub fn new(range: Range, newest_first: bool, pace: Pace) -> Self {
        Self {
            range,
            newest_first,
            held_from: i64::MAX,
            pace,
            bytes: pace.first_bytes.min(pace.most_bytes),
            window: pace.first_window,
            epochs: Epochs::default(),
            is_learning_epoch: false,
            nothing: None,
            last_stable: None,
            failure: None,
        }
    }

    /// For a few records, oldest first.
    pub fn of(range: Range) -> Self {
        Self::new(range, false, Pace::FEW)
    }

    /// It never ends. Where the log has been cut back, it goes back too.
    pub fn following(partition: i32, offset: i64, epochs: Epochs, pace: Pace) -> Self {
        let is_learning_epoch = offset > 0 && epochs.at(offset).is_none();
        Self {
            epochs,
            is_learning_epoch,
            ..Self::new(Range { partition, low: offset, high: i64::MAX }, false, pace)
        }
    }

    /// From this offset on, it also reads what open transactions hold back.
    pub fn uncommitted_from(self, held_from: i64) -> Self {
        Self { held_from, ..self }
    }

    pub fn partition(&self) -> i32 {
        self.range.partition
    }

    /// The offsets not yet fetched. It may be empty.
    pub fn range(&self) -> Range {
        self.range
    }

    pub fn has_more(&self) -> bool {
        self.range.low < self.range.high && self.failure.is_none()
    }

    /// Only the first partition of a fetch is sure to get a whole batch.
    pub fn can_share(&self) -> bool {
        self.nothing.is_none()
    }

    /// What is left of its latest stretch will be fetched again, and need not be held.
    pub fn take_back(&mut self, stretch: Stretch) {
        match self.newest_first {
            _ if stretch.offsets.is_empty() => {}
            true => self.range.high = stretch.offsets.end,
            false => self.range.low = stretch.offsets.start,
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

    /// The offsets to read next. They lie on one side of `held_from`, since each side needs another isolation.
    fn wanted(&self) -> std::ops::Range<i64> {
        let Range { low, high, .. } = self.range;
        match self.newest_first {
            true => high.saturating_sub(self.window).max(self.lowest_in_reach())..high,
            false => low..if low < self.held_from { high.min(self.held_from) } else { high },
        }
    }

    fn lowest_in_reach(&self) -> i64 {
        let Range { low, high, .. } = self.range;
        if high > self.held_from { self.held_from.max(low) } else { low }
    }

    pub(super) fn pause(&self) -> Duration {
        let times = self.nothing.map_or(0, |(_, times)| times);
        (Duration::from_millis(50) * times.saturating_sub(1)).min(LONGEST_PAUSE)
    }

    pub(super) fn is_puzzled_by(&self, answer: &Result<Fetched, Error>) -> bool {
        match answer {
            Ok(fetched) => {
                fetched.bytes() == 0
                    && !fetched.crowded_out
                    && self.nothing.is_some_and(|(_, times)| times > 0)
            }
            Err(cause) => cause.is(ErrorCode::OFFSET_OUT_OF_RANGE),
        }
    }

    pub(super) fn absorb(
        &mut self,
        answer: Result<Fetched, Error>,
        log: Option<Log>,
        budget: &Budget,
    ) -> Option<Stretch> {
        let has_time = budget.remaining() > self.pause() + TIME_FOR_A_TRY;
        let outcome = match (answer, log) {
            (Ok(Fetched { diverging: Some(shared), .. }), _) => Ok(self.diverge(shared)),
            (Ok(fetched), log) => self.advance(&fetched, log, has_time),
            (Err(cause), _) if cause.is_for_lack_of_room() && has_time => Ok(None),
            (Err(cause), Some(log)) => self.step_inside(&log).ok_or(cause),
            (Err(cause), None) => Err(cause),
        };
        outcome.map_err(|cause| self.failure = Some(cause)).ok()?
    }

    fn advance(
        &mut self,
        fetched: &Fetched,
        log: Option<Log>,
        has_time: bool,
    ) -> Result<Option<Stretch>, Error> {
        let (wanted, spans) = (self.wanted(), Vec::from_iter(fetched.spans()));
        self.last_stable = Some(fetched.last_stable).filter(|offset| *offset >= 0).or(self.last_stable);
        if !self.newest_first {
            let epochs = spans
                .iter()
                .filter_map(|span| Some((span.batch.as_ref().ok()?.leader_epoch()?, span.first_offset)));
            epochs.for_each(|(epoch, offset)| self.epochs.note(epoch, offset));
        }
        self.is_learning_epoch &= fetched.crowded_out;
        let reached = spans.last().map_or(wanted.start, |span| span.next_offset.max(wanted.start));
        if reached == wanted.start {
            return self.bear_with_nothing(fetched, log, has_time);
        }
        self.nothing = None;
        self.bytes = self.bytes.max((self.bytes * 8).min(self.pace.usual_bytes));
        let first = match self.newest_first {
            true => self.fit_window(&spans, reached, fetched.log_start),
            false => Some(wanted.start),
        };
        let stretch = first.map(|first| {
            Stretch::new(self.partition(), first..reached.min(wanted.end), spans, self.newest_first)
        });
        Ok(stretch.map(|stretch| self.cover(stretch)))
    }

    /// Sizes the next window. Gives where this one begins, unless the fetch fell short of its end.
    fn fit_window(&mut self, spans: &[Span], reached: i64, log_start: i64) -> Option<i64> {
        let wanted = self.wanted();
        let sent_from = spans.first().map_or(wanted.start, |span| span.first_offset).min(wanted.start);
        // A little short of what a fetch should hold, since one that falls short of its window is wasted.
        let sent: usize = spans.iter().map(|span| span.bytes).sum();
        let fitting =
            (reached.saturating_sub(sent_from) as f64 * self.bytes as f64 / sent.max(1) as f64 * 0.8) as i64;
        self.window = if reached < wanted.end { fitting.min(wanted.end - reached) } else { fitting }.max(1);
        // The first batch came whole. Left for the next window, it would be fetched and unpacked again.
        (reached >= wanted.end)
            .then(|| sent_from.max(self.lowest_in_reach()).max(log_start).min(wanted.start))
    }

    fn bear_with_nothing(
        &mut self,
        fetched: &Fetched,
        log: Option<Log>,
        has_time: bool,
    ) -> Result<Option<Stretch>, Error> {
        let mut wanted = self.wanted();
        if self.is_following() {
            wanted.end = fetched.last_stable;
            if wanted.is_empty() {
                self.nothing = None;
                return Ok(None);
            }
        }
        let is_readable = fetched.last_stable >= wanted.end || wanted.start >= self.held_from;
        match &log {
            Some(log) if log.end <= wanted.start && !self.is_following() => {
                return Ok(Some(self.pass_over_end(log.end)));
            }
            Some(log) if is_readable && log.local_start.is_some_and(|start| start <= wanted.start) => {
                return Ok(Some(self.pass_over(wanted, Cause::Emptied)));
            }
            _ => {}
        }
        if log.as_ref().is_some_and(|log| {
            !is_readable && (0..=wanted.start).contains(&fetched.last_stable) && wanted.start < log.end
        }) {
            return Err(Error::HeldBack);
        }
        self.bytes = (self.bytes * 4).max(USUAL_LARGEST_BATCH).min(self.pace.most_bytes);
        let is_waiting_its_turn = fetched.crowded_out && self.is_following();
        let (since, times) = self.nothing.get_or_insert((Instant::now(), 0));
        *times += u32::from(!fetched.crowded_out);
        match (has_time || *times < 2) && (since.elapsed() < PATIENCE || is_waiting_its_turn) {
            true => Ok(None),
            false => Err(Error::NothingSent),
        }
    }

    /// After a fetch that was out of range. None if the log does not explain that.
    fn step_inside(&mut self, log: &Log) -> Option<Option<Stretch>> {
        let (wanted, Range { low, high, .. }) = (self.wanted(), self.range);
        Some(match () {
            _ if std::mem::take(&mut self.is_learning_epoch) => None,
            _ if self.newest_first && wanted.start < log.start && log.start < wanted.end => {
                self.window = wanted.end - log.start;
                None
            }
            _ if wanted.start < log.start => Some(self.pass_over(low..log.start.min(high), Cause::Expired)),
            _ if wanted.start > log.end && self.is_following() => Some(self.go_back(log.end)),
            _ if wanted.start > log.end => Some(self.pass_over_end(log.end)),
            // The leader knows no epoch as late as the last that was read, so it can't say where they differ.
            _ => return (std::mem::take(&mut self.epochs) != Epochs::default()).then_some(None),
        })
    }

    fn diverge(&mut self, shared: EpochEnd) -> Option<Stretch> {
        let before = self.epochs.clone();
        let cut = self.epochs.cut(shared);
        if cut < self.range.low {
            return Some(self.go_back(cut));
        }
        // Nothing that was read is gone. The same question must not be asked for ever.
        if self.epochs == before {
            self.epochs = Epochs::default();
        }
        None
    }

    /// What was read from `cut` on is no longer in the log.
    fn go_back(&mut self, cut: i64) -> Stretch {
        let gap = Gap { partition: self.partition(), offsets: cut..self.range.low, cause: Cause::CutBack };
        if self.is_following() {
            self.range.low = cut;
        } else {
            self.epochs = Epochs::default();
        }
        Stretch::of_gap(gap, self.range.low..self.range.low, false)
    }

    fn pass_over_end(&mut self, end: i64) -> Stretch {
        self.pass_over(end.max(self.range.low)..self.range.high, Cause::CutBack)
    }

    fn pass_over(&mut self, offsets: std::ops::Range<i64>, cause: Cause) -> Stretch {
        self.nothing = None;
        let gap = Gap { partition: self.partition(), offsets: offsets.clone(), cause };
        self.cover(Stretch::of_gap(gap, offsets, self.newest_first))
    }

    fn cover(&mut self, stretch: Stretch) -> Stretch {
        if self.newest_first {
            self.range.high = stretch.offsets.start;
        } else {
            self.range.low = stretch.offsets.end;
        }
        stretch
    }
}
