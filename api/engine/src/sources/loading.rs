//! Turns records into a load of rows, within the memory that it has been given.

use std::ops::ControlFlow;

use weir_protocol::memory::{LANDING, Share};
use weir_store::sources::{AWAITING, Row};

use super::decoding::decoded;
use super::ledger::Ledger;
use crate::decoding::Lens;
use crate::reading::{Found, Visitor};

const USUAL_BYTES: usize = 16 << 20;
/// What a row takes in memory besides its bytes.
const ROW_OVERHEAD: usize = 250;
/// A large record is decoded, and then copied once more by its store.
const TIMES_ITS_SIZE: usize = 3;

/// Rows, with the ledger as it is after them.
pub(super) struct Load {
    pub rows: Vec<Row>,
    pub ledger: Ledger,
    pub share: Share,
}

pub(super) struct Loader<'a> {
    lens: &'a Lens,
    pub generation: i32,
    rows: Vec<Row>,
    bytes: usize,
    room: usize,
    share: Share,
    /// Once it is full, what the record that did not fit needs.
    pub next_needs: Option<usize>,
}

impl<'a> Loader<'a> {
    pub async fn new(lens: &'a Lens, generation: i32, least_room: usize) -> Self {
        let room = least_room.max(USUAL_BYTES);
        Self {
            lens,
            generation,
            rows: Vec::new(),
            bytes: 0,
            room,
            share: LANDING.take(room).await,
            next_needs: None,
        }
    }

    /// Enters its rows in the ledger.
    pub fn finish(mut self, ledger: &mut Ledger) -> Load {
        let first = ledger.stamp(self.rows.len() as i64, chrono::Utc::now().timestamp_micros());
        for (row, landed_at) in self.rows.iter_mut().zip(first..) {
            row.landed_at = landed_at;
            ledger.largest_row = ledger.largest_row.max(row.size_in_memory());
            if [&row.decoded_key, &row.decoded_value].iter().any(|json| json.as_deref() == Some(AWAITING)) {
                ledger.awaiting_until = landed_at;
            }
        }
        self.share.shrink_to(2 * self.bytes);
        Load { rows: self.rows, ledger: ledger.clone(), share: self.share }
    }
}

impl Visitor for Loader<'_> {
    fn take(&mut self, &Found { partition, record, .. }: &Found) -> ControlFlow<()> {
        let needs = record.encoded.len() * TIMES_ITS_SIZE;
        if self.bytes + needs > self.room {
            self.next_needs = Some(needs);
            return ControlFlow::Break(());
        }
        let [decoded_key, decoded_value] = decoded(self.lens, record, &mut |_, _| ());
        let row = Row {
            generation: self.generation,
            partition,
            offset: record.offset,
            timestamp: record.timestamp.unwrap_or(-1),
            landed_at: 0,
            decoded_key,
            decoded_value,
            key: record.key.map(Vec::from),
            value: record.value.map(Vec::from),
            packed_headers: Row::pack_headers(record.header_count, record.headers()),
        };
        self.bytes += row.size_in_memory() + ROW_OVERHEAD;
        self.rows.push(row);
        ControlFlow::Continue(())
    }
}
