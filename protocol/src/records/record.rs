//! The records inside a batch.

use bytes::Bytes;

use super::{Batch, BatchError};
use crate::wire::{Malformed, Reader};

#[derive(Debug, Clone)]
pub struct Record {
    pub offset: i64,
    /// Milliseconds since 1970. None when the producer set none.
    pub timestamp: Option<i64>,
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    pub header_count: usize,
    headers: Reader,
}

/// Kafka asks for UTF-8 keys but does not check, so they stay bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub key: Bytes,
    pub value: Option<Bytes>,
}

impl Record {
    /// In the order written, repeats included.
    pub fn headers(&self) -> impl Iterator<Item = Header> + use<> {
        let mut reader = self.headers.clone();
        (0..self.header_count).map_while(move |_| read_header(&mut reader).ok())
    }
}

/// Yields a batch's records one at a time, and stops after the first that is broken.
#[derive(Debug)]
pub struct Records {
    reader: Reader,
    unread: i32,
    base_offset: i64,
    last_offset: i64,
    base_timestamp: i64,
    append_time: Option<i64>,
}

impl Records {
    pub(super) fn new(batch: &Batch, plain: Bytes) -> Self {
        let Batch { base_offset, last_offset, base_timestamp, append_time, count, .. } = *batch;
        Self { reader: Reader(plain), unread: count, base_offset, last_offset, base_timestamp, append_time }
    }

    /// The decompressed size of the records not yet read.
    pub fn bytes(&self) -> usize {
        self.reader.0.len()
    }

    fn read(&mut self) -> Result<Record, Malformed> {
        let mut record = Reader(self.reader.varint_bytes()?.unwrap_or_default());
        let (_attributes, time_delta, offset_delta) = (record.i8()?, record.varint()?, record.varint()?);
        let offset = self.base_offset.saturating_add(offset_delta);
        if !(self.base_offset..=self.last_offset).contains(&offset) {
            return Err(Malformed(format!("a record claims offset {offset}, outside its batch")));
        }
        let (key, value) = (record.varint_bytes()?, record.varint_bytes()?);
        let header_count = usize::try_from(record.varint()?).unwrap_or(0);
        let headers = record.clone();
        // Checked here so that reading them later can't fail.
        (0..header_count).try_for_each(|_| read_header(&mut record).map(drop))?;
        let timestamp =
            self.append_time.or(self.base_timestamp.checked_add(time_delta)).filter(|time| *time != -1);
        Ok(Record { offset, timestamp, key, value, header_count, headers })
    }
}

impl Iterator for Records {
    type Item = Result<Record, BatchError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.unread <= 0 {
            return None;
        }
        let record = self.read();
        self.unread = if record.is_ok() { self.unread - 1 } else { 0 };
        Some(record.map_err(BatchError::from))
    }
}

fn read_header(reader: &mut Reader) -> Result<Header, Malformed> {
    Ok(Header { key: reader.varint_bytes()?.unwrap_or_default(), value: reader.varint_bytes()? })
}
