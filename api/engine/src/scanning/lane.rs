//! One partition's fetches: where the next starts, and which offsets an answer covers.
//!
//! Kafka reads only forwards, so newest first goes in windows, each sized to fit one fetch.

use weir_protocol::{Error, FetchFrom, Fetched};

use super::sift::{Piece, Sieve};
use crate::records::{Range, SkipCause};

/// The first fetch is small, so that a page of common matches comes quickly.
const FIRST_BYTES: usize = 64 << 10;
const FIRST_WINDOW: i64 = 64;
const MOST_EMPTY_ANSWERS: u32 = 20;

pub(super) struct Lane {
    /// Offsets not yet fetched. It may be empty.
    range: Range,
    newest_first: bool,
    /// From here on, an open transaction holds the records back.
    held_from: i64,
    is_tiered: bool,
    bytes: usize,
    window: i64,
    empty_answers: u32,
    was_sent_nothing: bool,
}

impl Lane {
    pub fn new(range: Range, sieve: &Sieve, is_tiered: bool) -> Self {
        let (newest_first, held_from) = (sieve.newest_first, sieve.held_from(range.partition));
        Self {
            range,
            newest_first,
            held_from,
            is_tiered,
            bytes: FIRST_BYTES,
            window: FIRST_WINDOW,
            empty_answers: 0,
            was_sent_nothing: false,
        }
    }

    pub fn partition(&self) -> i32 {
        self.range.partition
    }

    pub fn is_finished(&self) -> bool {
        self.range.low >= self.range.high
    }

    /// Only the first partition of a fetch is sure to get a whole batch.
    pub fn can_share(&self) -> bool {
        self.empty_answers == 0
    }

    /// The offsets to read next. They lie on one side of `held_from`, since each side needs another isolation.
    fn stretch(&self) -> (i64, i64) {
        let Range { low, high, .. } = self.range;
        match self.newest_first {
            true => (high.saturating_sub(self.window).max(self.lowest_in_reach()), high),
            false => (low, if low < self.held_from { high.min(self.held_from) } else { high }),
        }
    }

    fn lowest_in_reach(&self) -> i64 {
        let Range { low, high, .. } = self.range;
        if high > self.held_from { self.held_from.max(low) } else { low }
    }

    pub fn next_fetch(&self, most_bytes: usize) -> FetchFrom {
        let offset = self.stretch().0;
        FetchFrom {
            offset,
            max_bytes: self.bytes.min(most_bytes) as i32,
            uncommitted: offset >= self.held_from,
        }
    }

    /// What there is to sift of the answer. `start` is the log's, if the answer was that it has moved.
    pub fn absorb(
        &mut self,
        answer: Result<Fetched, Error>,
        start: Option<i64>,
        most_bytes: usize,
    ) -> Result<Option<Piece>, Error> {
        let ((from, to), partition) = (self.stretch(), self.partition());
        let fetched = match (answer, start) {
            (Ok(fetched), _) => fetched,
            (Err(_), Some(start)) if start > from && self.newest_first && start < to => {
                self.window = to - start;
                return Ok(None);
            }
            (Err(_), Some(start)) if start > from => {
                let (low, high) = (self.range.low, start.min(self.range.high));
                return Ok(Some(self.cover(Piece::passed_over(partition, low..high, SkipCause::Expired))));
            }
            (Err(cause), _) => return Err(cause),
        };
        let spans: Vec<_> = fetched.spans().collect();
        let reached = spans.last().map_or(from, |span| span.next_offset.max(from));
        if reached == from {
            self.empty_answers += 1;
            let is_certain = !fetched.crowded_out && std::mem::replace(&mut self.was_sent_nothing, true);
            return match is_certain {
                true if self.is_tiered || (fetched.last_stable < to && from < self.held_from) => {
                    Err(Error::LeftOut)
                }
                // Twice nothing, with room to spare: compaction has emptied the tail of the log.
                true => {
                    Ok(Some(self.cover(Piece::passed_over(partition, from..to, SkipCause::NothingReturned))))
                }
                false if self.empty_answers > MOST_EMPTY_ANSWERS => Err(Error::LeftOut),
                false => Ok(None),
            };
        }
        (self.empty_answers, self.was_sent_nothing) = (0, false);
        self.bytes = (self.bytes * 8).min(most_bytes);
        let mut first = from;
        if self.newest_first {
            // The first batch came whole. Left for the next window, it would be fetched and unpacked again.
            let sent_from = spans.first().map_or(from, |span| span.first_offset).min(from);
            first = sent_from.max(self.lowest_in_reach()).max(fetched.log_start).min(from);
            // A little short of what a fetch should hold, since one that falls short of its window is wasted.
            let whole: usize = spans.iter().map(|span| span.bytes).sum();
            let fitting =
                ((reached - sent_from) as f64 * self.bytes as f64 / whole.max(1) as f64 * 0.8) as i64;
            self.window = if reached < to { fitting.min((to - from) / 2) } else { fitting }.max(1);
            if reached < to {
                return Ok(None);
            }
        }
        Ok(Some(self.cover(Piece::new(partition, first..reached.min(to), spans))))
    }

    fn cover(&mut self, piece: Piece) -> Piece {
        if self.newest_first {
            self.range.high = piece.offsets.start;
        } else {
            self.range.low = piece.offsets.end;
        }
        piece
    }
}
