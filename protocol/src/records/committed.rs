//! What a `read_committed` consumer would see. The broker sends aborted records; the client hides them.

use std::collections::HashSet;

use bytes::Bytes;

use super::batch::next_entry;
use super::{Batch, BatchError};
use crate::wire::Reader;

/// One partition's part of a fetch.
#[derive(Debug, Clone)]
pub struct Fetched {
    /// Nothing came, but only because other partitions took the room, or because of a throttle.
    pub crowded_out: bool,
    /// How far this leader lets committed reads go. A new one can be behind for a moment.
    pub last_stable: i64,
    /// The first batch can still hold records from before it, which are deleted.
    pub log_start: i64,
    /// Set if the log does not go on from the leader epoch that was last read, as after an unclean election.
    pub diverging: Option<EpochEnd>,
    pub(super) log: Bytes,
    pub(super) aborted: Vec<AbortedTransaction>,
}

/// The latest leader epoch that a log may share with its reader, and where that epoch ends in the log.
#[derive(Debug, Clone, Copy)]
pub struct EpochEnd {
    pub epoch: i32,
    pub end_offset: i64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct AbortedTransaction {
    pub producer_id: i64,
    pub first_offset: i64,
}

/// A run of offsets. The first may start before the offset that was asked for.
#[derive(Debug)]
pub struct Span {
    pub first_offset: i64,
    /// Where reading goes on, even if compaction has left the batch empty.
    pub next_offset: i64,
    pub batch: Result<Batch, BatchError>,
    pub kind: SpanKind,
    pub bytes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpanKind {
    Records,
    AbortedRecords,
    /// It ends a transaction.
    Marker,
}

impl Fetched {
    /// As if a broker had sent these batches, with no transaction among them.
    pub(crate) fn of_log(log: Bytes) -> Self {
        Self {
            crowded_out: false,
            last_stable: i64::MAX,
            log_start: 0,
            diverging: None,
            log,
            aborted: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.log.len()
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> + use<> {
        let mut log = Reader(self.log.clone());
        let mut ahead = self.aborted.clone();
        ahead.sort_unstable_by_key(|transaction| std::cmp::Reverse(transaction.first_offset));
        let mut aborting = HashSet::new();
        std::iter::from_fn(move || {
            let (first_offset, entry) = next_entry(&mut log)?;
            let bytes = entry.len();
            let batch = Batch::parse(first_offset, entry);
            let last_offset = batch.as_ref().map_or(first_offset, |batch| batch.last_offset);
            while let Some(begun) = ahead.pop_if(|transaction| transaction.first_offset <= last_offset) {
                aborting.insert(begun.producer_id);
            }
            let kind = match &batch {
                Ok(batch) if batch.is_control() => {
                    if batch.is_abort_marker() {
                        aborting.remove(&batch.producer_id);
                    }
                    SpanKind::Marker
                }
                Ok(batch) if batch.is_transactional() && aborting.contains(&batch.producer_id) => {
                    SpanKind::AbortedRecords
                }
                _ => SpanKind::Records,
            };
            Some(Span { first_offset, next_offset: last_offset.saturating_add(1), batch, kind, bytes })
        })
    }
}
