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
    pub(super) log: Bytes,
    pub(super) aborted: Vec<AbortedTransaction>,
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
    /// `None` for a transaction's marker or aborted records.
    pub batch: Result<Option<Batch>, BatchError>,
    /// The records that `batch` leaves out, for a reader who asks for them.
    pub aborted: Option<Batch>,
    pub bytes: usize,
}

impl Fetched {
    /// As if a broker had sent these batches, with no transaction among them.
    pub(crate) fn of_log(log: Bytes) -> Self {
        Self { crowded_out: false, last_stable: i64::MAX, log_start: 0, log, aborted: Vec::new() }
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
            let (bytes, batch, mut hidden) = (entry.len(), Batch::parse(first_offset, entry), None);
            let last_offset = batch.as_ref().map_or(first_offset, |batch| batch.last_offset);
            while let Some(begun) = ahead.pop_if(|transaction| transaction.first_offset <= last_offset) {
                aborting.insert(begun.producer_id);
            }
            let batch = batch.map(|batch| {
                if batch.is_abort_marker() {
                    aborting.remove(&batch.producer_id);
                }
                let aborted = batch.is_transactional() && aborting.contains(&batch.producer_id);
                hidden = (aborted && !batch.is_control()).then(|| batch.clone());
                (!aborted && !batch.is_control()).then_some(batch)
            });
            Some(Span {
                first_offset,
                next_offset: last_offset.saturating_add(1),
                batch,
                aborted: hidden,
                bytes,
            })
        })
    }
}
