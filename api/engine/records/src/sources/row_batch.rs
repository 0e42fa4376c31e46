//! Turns records into a batch of rows, within the memory that has been reserved for it.

use std::ops::ControlFlow;

use weir_cluster::reading::{VisitedRecord, Visitor};
use weir_formats::decoding::RecordDecoder;
use weir_protocol::memory::{LANDING, Share};
use weir_store::sources::{AWAITING, Row};

use super::checkpoint::Checkpoint;
use super::decoding::decoded;

const DEFAULT_CAPACITY: usize = 16 << 20;
/// What a row takes in memory besides its bytes.
const ROW_OVERHEAD: usize = 250;
/// A large record is decoded, and then copied once more by its store.
const ROW_MEMORY_FACTOR: usize = 3;

/// Rows to write, with the checkpoint as it is after them.
pub(super) struct RowBatch {
    pub rows: Vec<Row>,
    pub checkpoint: Checkpoint,
    pub share: Share,
}

pub(super) struct RowBatchBuilder<'a> {
    decoder: &'a RecordDecoder,
    pub generation: i32,
    rows: Vec<Row>,
    bytes: usize,
    capacity: usize,
    share: Share,
    /// Once the batch is full, this is the memory that the record which did not fit needs.
    pub next_needs: Option<usize>,
}

impl<'a> RowBatchBuilder<'a> {
    pub async fn new(decoder: &'a RecordDecoder, generation: i32, min_capacity: usize) -> Self {
        let capacity = min_capacity.max(DEFAULT_CAPACITY);
        Self {
            decoder,
            generation,
            rows: Vec::new(),
            bytes: 0,
            capacity,
            share: LANDING.take(capacity).await,
            next_needs: None,
        }
    }

    /// Gives the rows their landing times, and updates the checkpoint.
    pub fn finish(mut self, checkpoint: &mut Checkpoint) -> RowBatch {
        let first =
            checkpoint.allot_landing_times(self.rows.len() as i64, chrono::Utc::now().timestamp_micros());
        for (row, landed_at) in self.rows.iter_mut().zip(first..) {
            row.landed_at = landed_at;
            checkpoint.largest_row = checkpoint.largest_row.max(row.size_in_memory());
            if [&row.decoded_key, &row.decoded_value].iter().any(|json| json.as_deref() == Some(AWAITING)) {
                checkpoint.awaiting_until = landed_at;
            }
        }
        self.share.shrink_to(2 * self.bytes);
        RowBatch { rows: self.rows, checkpoint: checkpoint.clone(), share: self.share }
    }
}

impl Visitor for RowBatchBuilder<'_> {
    fn take(&mut self, &VisitedRecord { partition, record, .. }: &VisitedRecord) -> ControlFlow<()> {
        let needs = record.encoded.len() * ROW_MEMORY_FACTOR;
        if self.bytes + needs > self.capacity {
            self.next_needs = Some(needs);
            return ControlFlow::Break(());
        }
        let [decoded_key, decoded_value] = decoded(self.decoder, record, &mut |_, _| ());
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
