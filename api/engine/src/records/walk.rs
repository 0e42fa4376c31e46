//! One partition's way through a browse: what to fetch next, and what to make of the answer.
//!
//! Kafka reads only forwards. Newest first is done in windows that end where the last one began,
//! grow when they hold too little, and shrink when one fetch can't cover them.

use std::collections::VecDeque;

use weir_protocol::{BatchError, Error, FetchFrom, Fetched, Record};

use super::cursor::Range;

/// Decompressed bytes after which one fetch is read no further.
pub(super) const BYTES_READ: usize = 64 << 20;
/// Just over what producers and brokers allow a batch by default.
const USUAL_LARGEST_BATCH: i32 = 1100 << 10;
const LARGEST_FETCH: i32 = 16 << 20;

pub(super) struct Walk {
    /// Offsets neither given nor waiting in `ready`. It may be empty.
    range: Range,
    pace: Pace,
    /// In the order to be given.
    pub ready: VecDeque<Record>,
    window: i64,
    answered_nothing: bool,
    pub failure: Option<Error>,
    pub skipped: Vec<Skipped>,
}

/// How a walk fetches. The two sizes grow as it goes.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub newest_first: bool,
    /// Records to hold ready.
    pub wanted: usize,
    pub max_bytes: i32,
    /// A broker that throttles reads from remote storage answers with nothing, and no error.
    pub is_tiered: bool,
}

/// Offsets passed over for a reason that the reader should hear.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Skipped {
    pub low: i64,
    pub high: i64,
    pub cause: SkipCause,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SkipCause {
    Unreadable(BatchError),
    Expired,
    NothingReturned,
}

/// What one fetch held of a window.
struct Reading {
    records: VecDeque<Record>,
    dropped_oldest: bool,
    reached: i64,
    skipped: Vec<Skipped>,
    bytes: usize,
}

impl Walk {
    pub fn new(range: Range, pace: Pace) -> Self {
        let (ready, skipped) = Default::default();
        Self {
            range,
            pace,
            ready,
            window: pace.wanted as i64,
            answered_nothing: false,
            failure: None,
            skipped,
        }
    }

    pub fn partition(&self) -> i32 {
        self.range.partition
    }

    /// None while it has records to give, and once it is finished or has failed.
    pub fn next_fetch(&self) -> Option<FetchFrom> {
        let is_hungry = self.ready.is_empty() && self.range.low < self.range.high && self.failure.is_none();
        is_hungry.then(|| FetchFrom {
            offset: self.fetch_offset(),
            max_bytes: self.pace.max_bytes,
            uncommitted: false,
        })
    }

    /// Offsets not yet given, including those that wait in `ready`.
    pub fn rest(&self) -> Option<Range> {
        let Range { partition, low, high } = self.range;
        match self.ready.front() {
            Some(next) if self.pace.newest_first => Range::new(partition, low, next.offset + 1),
            Some(next) => Range::new(partition, next.offset, high),
            None => Range::new(partition, low, high),
        }
    }

    /// Retention has passed the fetch offset, if the log now starts after it.
    pub fn skip_to_start(&mut self, start: i64) -> bool {
        let has_passed = start > self.fetch_offset();
        if has_passed {
            let low = std::mem::replace(&mut self.range.low, start);
            self.skipped.push(Skipped { low, high: start.min(self.range.high), cause: SkipCause::Expired });
        }
        has_passed
    }

    /// Takes in the answer to [`Self::next_fetch`], and says how many bytes that took to read.
    pub fn absorb(&mut self, fetched: &Fetched) -> usize {
        let (from, high) = (self.fetch_offset(), self.range.high);
        let mut reading = self.read(fetched, from);
        if reading.reached == from {
            self.pace.max_bytes =
                self.pace.max_bytes.saturating_mul(4).clamp(USUAL_LARGEST_BATCH, LARGEST_FETCH);
            if fetched.crowded_out || !std::mem::replace(&mut self.answered_nothing, true) {
                return reading.bytes;
            }
            if self.pace.is_tiered || fetched.last_stable < high {
                self.failure = Some(Error::LeftOut);
                return reading.bytes;
            }
            // Twice nothing, with room to spare: compaction has emptied the tail of the log.
            reading.reached = high;
            reading.skipped.push(Skipped { low: from, high, cause: SkipCause::NothingReturned });
        }
        self.answered_nothing = false;
        if !self.pace.newest_first {
            self.range.low = reading.reached;
        } else if reading.reached < high {
            self.window = (reading.reached - from).min(high - reading.reached);
            self.pace.max_bytes = self.pace.max_bytes.saturating_mul(2).min(LARGEST_FETCH);
            return reading.bytes;
        } else {
            self.range.high = reading
                .records
                .front()
                .filter(|_| reading.dropped_oldest)
                .map_or(from, |oldest| oldest.offset);
            self.window = self.window.saturating_mul(if reading.records.is_empty() { 4 } else { 2 });
            reading.records.make_contiguous().reverse();
        }
        self.pace.wanted = self.pace.wanted.saturating_mul(2).min(super::merge::RECORDS_READY);
        self.ready = reading.records;
        self.skipped.extend(reading.skipped);
        reading.bytes
    }

    fn fetch_offset(&self) -> i64 {
        if self.pace.newest_first {
            self.range.low.max(self.range.high - self.window)
        } else {
            self.range.low
        }
    }

    fn read(&self, fetched: &Fetched, from: i64) -> Reading {
        let high = self.range.high;
        let mut reading = Reading {
            records: VecDeque::new(),
            dropped_oldest: false,
            reached: from,
            skipped: vec![],
            bytes: 0,
        };
        for span in fetched.spans() {
            if reading.reached == high || reading.bytes >= BYTES_READ {
                break;
            }
            let span_end = span.next_offset.clamp(reading.reached, high);
            if span.first_offset < high {
                match span
                    .batch
                    .and_then(|batch| batch.map_or(Ok(false), |batch| self.read_batch(&batch, &mut reading)))
                {
                    Ok(true) => return reading,
                    Ok(false) => {}
                    Err(cause) => {
                        reading.bytes += if cause == BatchError::TooLarge { BYTES_READ } else { 0 };
                        let low = span.first_offset.clamp(reading.reached, span_end);
                        reading.skipped.push(Skipped {
                            low,
                            high: span_end,
                            cause: SkipCause::Unreadable(cause),
                        });
                    }
                }
            }
            reading.reached = span_end;
        }
        reading
    }

    /// True if it stopped early, with enough.
    fn read_batch(&self, batch: &weir_protocol::Batch, reading: &mut Reading) -> Result<bool, BatchError> {
        let records = batch.records()?;
        reading.bytes += records.bytes();
        for record in records {
            let record = record?;
            if record.offset >= self.range.high {
                break;
            }
            if record.offset < reading.reached {
                continue;
            }
            reading.reached = record.offset + 1;
            reading.records.push_back(record);
            if self.pace.newest_first && reading.records.len() > self.pace.wanted {
                reading.records.pop_front();
                reading.dropped_oldest = true;
            } else if !self.pace.newest_first && reading.records.len() == self.pace.wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
