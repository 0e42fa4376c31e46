//! Encodes records, and makes batches of them. kafka-protocol's encoder keeps only the last of repeated headers.

use std::ops::{Range, RangeInclusive};

use bytes::{BufMut, Bytes};

use super::{Compression, Outgoing, Producer, RecordView};

pub const BATCH_HEADER_BYTES: usize = 61;
/// Where a batch has its checksum, which covers all that follows.
const CHECKSUM_AT: RangeInclusive<usize> = 17..=20;

/// Records that are encoded one after another, apart from what depends on their place in a batch.
#[derive(Debug, Default)]
pub struct Packed {
    bytes: Vec<u8>,
    /// Each record's timestamp, and where its bytes end.
    records: Vec<(i64, usize)>,
}

impl Packed {
    pub fn of(records: &[Outgoing]) -> Self {
        let mut packed = Self::default();
        records.iter().for_each(|record| packed.push(record));
        packed
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn push(&mut self, Outgoing { timestamp, key, value, headers }: &Outgoing) {
        let headers = headers.iter().map(|header| (&header.key[..], header.value.as_deref()));
        self.push_parts(*timestamp, key.as_deref(), value.as_deref(), headers);
    }

    pub fn push_parts<'a>(
        &mut self,
        timestamp: i64,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
        headers: impl ExactSizeIterator<Item = (&'a [u8], Option<&'a [u8]>)>,
    ) {
        self.put_start(key, value, headers.len());
        for (name, value) in headers {
            put_bytes(&mut self.bytes, Some(name));
            put_bytes(&mut self.bytes, value);
        }
        self.records.push((timestamp, self.bytes.len()));
    }

    pub fn push_view(&mut self, timestamp: i64, record: &RecordView) {
        self.put_start(record.key, record.value, record.header_count);
        self.bytes.extend_from_slice(record.headers);
        self.records.push((timestamp, self.bytes.len()));
    }

    pub fn push_from(&mut self, other: &Self, index: usize) {
        self.bytes.extend_from_slice(other.fields(index));
        self.records.push((other.records[index].0, self.bytes.len()));
    }

    fn put_start(&mut self, key: Option<&[u8]>, value: Option<&[u8]>, header_count: usize) {
        put_bytes(&mut self.bytes, key);
        put_bytes(&mut self.bytes, value);
        put_varint(&mut self.bytes, header_count as i64);
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.records[before].1)
    }

    fn fields(&self, index: usize) -> &[u8] {
        &self.bytes[self.start_of(index)..self.records[index].1]
    }

    /// The size of these records' keys, values and headers, with their lengths.
    pub fn bytes_in(&self, records: Range<usize>) -> usize {
        self.start_of(records.end) - self.start_of(records.start)
    }

    /// How many of these records fit an uncompressed batch of this size. The first always does.
    pub fn fitting(&self, records: Range<usize>, batch_bytes: usize) -> usize {
        let first = records.start;
        let mut bytes = BATCH_HEADER_BYTES;
        let fitting = records.take_while(|index| {
            let length = self.length_in_batch(first, *index);
            bytes += varint_bytes(length as i64) + length;
            bytes <= batch_bytes
        });
        fitting.count().max(1)
    }

    fn time_delta(&self, first: usize, index: usize) -> i64 {
        self.records[index].0.wrapping_sub(self.records[first].0)
    }

    fn length_in_batch(&self, first: usize, index: usize) -> usize {
        let deltas = varint_bytes(self.time_delta(first, index)) + varint_bytes((index - first) as i64);
        1 + deltas + self.fields(index).len()
    }

    /// `sequence` counts the records that this producer has written to the partition before.
    pub fn batch(
        &self,
        records: Range<usize>,
        producer: Producer,
        sequence: i32,
        compression: Compression,
    ) -> Bytes {
        let count = records.len() as i32;
        let times = || self.records[records.clone()].iter().map(|(timestamp, _)| *timestamp);
        let mut batch =
            Vec::with_capacity(BATCH_HEADER_BYTES + self.bytes_in(records.clone()) + 12 * records.len());
        batch.put_bytes(0, 12);
        batch.put_i32(-1);
        batch.put_i8(2);
        batch.put_bytes(0, 6);
        batch.put_i32(count - 1);
        batch.put_i64(times().next().unwrap_or(-1));
        batch.put_i64(times().max().unwrap_or(-1));
        batch.put_i64(producer.id);
        batch.put_i16(producer.epoch);
        batch.put_i32(sequence);
        batch.put_i32(count);
        for index in records.clone() {
            put_varint(&mut batch, self.length_in_batch(records.start, index) as i64);
            batch.put_u8(0);
            put_varint(&mut batch, self.time_delta(records.start, index));
            put_varint(&mut batch, (index - records.start) as i64);
            batch.extend_from_slice(self.fields(index));
        }
        let plain = &batch[BATCH_HEADER_BYTES..];
        if let Some(compressed) =
            compression.compress(plain).filter(|compressed| compressed.len() < plain.len())
        {
            batch.truncate(BATCH_HEADER_BYTES);
            batch.extend(compressed);
            batch[CHECKSUM_AT.end() + 2] = compression as u8;
        }
        let length = batch.len() as i32 - 12;
        let checksum = crc32c::crc32c(&batch[CHECKSUM_AT.end() + 1..]);
        batch[8..12].copy_from_slice(&length.to_be_bytes());
        batch[CHECKSUM_AT].copy_from_slice(&checksum.to_be_bytes());
        batch.into()
    }
}

pub(super) fn put_bytes(buffer: &mut impl BufMut, bytes: Option<&[u8]>) {
    put_varint(buffer, bytes.map_or(-1, |bytes| bytes.len() as i64));
    buffer.put_slice(bytes.unwrap_or_default());
}

fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

fn varint_bytes(value: i64) -> usize {
    (zigzag(value) | 1).ilog2() as usize / 7 + 1
}

fn put_varint(buffer: &mut impl BufMut, value: i64) {
    let mut rest = zigzag(value);
    while rest >= 0x80 {
        buffer.put_u8(rest as u8 | 0x80);
        rest >>= 7;
    }
    buffer.put_u8(rest as u8);
}
