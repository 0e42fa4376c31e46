//! A record batch's header. Its records stay compressed and unchecked until they are asked for.

use std::ops::{Range, RangeInclusive};

use bytes::Bytes;

use super::compression::{Compression, MAX_BATCH_BYTES, Unpacker};
use crate::wire::{Malformed, Reader};

/// The base offset and the length, which every format starts with.
const PREFIX_BYTES: usize = 12;
/// The leader epoch, the format and the checksum, which the checksum does not cover.
const UNCHECKED_BYTES: usize = 9;
const MAX_MARKER_BYTES: usize = 4 << 10;
const CODEC: i16 = 0b111;
const LOG_APPEND_TIME: i16 = 1 << 3;
const TRANSACTIONAL: i16 = 1 << 4;
const CONTROL: i16 = 1 << 5;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BatchError {
    #[error("the batch is in message format v{0}, and Weir reads only v2 (Kafka 0.11 and later)")]
    Format(i8),
    #[error("the batch fails its checksum")]
    Checksum,
    #[error("the batch decompresses to more than {} MiB", MAX_BATCH_BYTES >> 20)]
    TooLarge,
    #[error("the batch is corrupt: {0}")]
    Corrupt(String),
}

impl From<Malformed> for BatchError {
    fn from(malformed: Malformed) -> Self {
        Self::Corrupt(malformed.0)
    }
}

#[derive(Debug, Clone)]
pub struct Batch {
    pub(super) base_offset: i64,
    pub(super) last_offset: i64,
    leader_epoch: i32,
    pub(super) base_timestamp: i64,
    max_timestamp: i64,
    /// Set when the broker's clock replaces every record's own time.
    pub(super) append_time: Option<i64>,
    pub(super) producer_id: i64,
    base_sequence: i32,
    pub(super) count: i32,
    attributes: i16,
    checksum: u32,
    checked: Bytes,
    body: Bytes,
}

/// Splits off the next whole entry of a log with its offset. A cut-off tail is normal and ends it.
pub(super) fn next_entry(log: &mut Reader) -> Option<(i64, Bytes)> {
    if log.0.len() < PREFIX_BYTES {
        return None;
    }
    let offset = log.i64().ok()?;
    let length = log.i32().ok()?;
    Some((offset, log.take(length.try_into().ok()?).ok()?))
}

impl Batch {
    pub(super) fn parse(base_offset: i64, entry: Bytes) -> Result<Self, BatchError> {
        let mut reader = Reader(entry.clone());
        let leader_epoch = reader.i32()?;
        let format = reader.i8()?;
        if format != 2 {
            return Err(BatchError::Format(format));
        }
        let checksum = reader.i32()? as u32;
        let attributes = reader.i16()?;
        let last_offset_delta = reader.i32()?;
        let base_timestamp = reader.i64()?;
        let max_timestamp = reader.i64()?;
        let producer_id = reader.i64()?;
        let _producer_epoch = reader.i16()?;
        let base_sequence = reader.i32()?;
        let count = reader.i32()?;
        Ok(Self {
            base_offset,
            last_offset: base_offset.saturating_add(last_offset_delta.max(0).into()),
            leader_epoch,
            base_timestamp,
            max_timestamp,
            append_time: (attributes & LOG_APPEND_TIME != 0).then_some(max_timestamp),
            producer_id,
            base_sequence,
            count,
            attributes,
            checksum,
            checked: entry.slice(UNCHECKED_BYTES..),
            body: reader.0,
        })
    }

    /// Its codec and its body, once the CRC is checked.
    pub(super) fn verified(&self) -> Result<(i16, &Bytes), BatchError> {
        if crc32c::crc32c(&self.checked) != self.checksum {
            return Err(BatchError::Checksum);
        }
        Ok((self.attributes & CODEC, &self.body))
    }

    pub fn count(&self) -> i64 {
        self.count.max(0).into()
    }

    pub fn lies_within(&self, offsets: &Range<i64>) -> bool {
        offsets.contains(&self.base_offset) && offsets.contains(&self.last_offset)
    }

    /// The epoch of the leader that appended the batch.
    pub fn leader_epoch(&self) -> Option<i32> {
        Some(self.leader_epoch).filter(|epoch| *epoch >= 0)
    }

    /// Every record is stamped within it. The header has the first record's time and the latest, but not the
    /// earliest. Some producers leave the latest out.
    pub fn times(&self) -> RangeInclusive<i64> {
        match self.append_time {
            Some(time) => time..=time,
            None if self.max_timestamp < self.base_timestamp.max(0) => i64::MIN..=i64::MAX,
            None if self.base_offset == self.last_offset => self.base_timestamp..=self.max_timestamp,
            None => i64::MIN..=self.max_timestamp,
        }
    }

    pub fn producer_id(&self) -> i64 {
        self.producer_id
    }

    /// The sequence number of its producer's next record on this partition. Compaction does not change it.
    pub fn next_sequence(&self) -> i32 {
        self.base_sequence.wrapping_add((self.last_offset - self.base_offset + 1) as i32) & i32::MAX
    }

    pub fn compression(&self) -> Compression {
        Compression::numbered(self.attributes & CODEC)
    }

    pub fn is_transactional(&self) -> bool {
        self.attributes & TRANSACTIONAL != 0
    }

    pub(super) fn is_control(&self) -> bool {
        self.attributes & CONTROL != 0
    }

    /// A marker's key is a version, then a type, of which 0 is abort. Compaction can empty the batch.
    pub(super) fn is_abort_marker(&self) -> bool {
        let kind = || {
            let mut unpacker = Unpacker::default();
            let plain = unpacker.unpack(self, MAX_MARKER_BYTES).ok()?;
            self.views(plain).next()?.ok()?.key?.get(2..4)?.first_chunk().copied()
        };
        self.is_control() && kind() == Some([0, 0])
    }
}
