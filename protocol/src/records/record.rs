//! Records that keep their bytes alive.

use bytes::Bytes;
use bytes::BytesMut;

use super::packed::put_bytes;
use super::produce::Outgoing;
use super::view::{RecordView, header};
use crate::memory::Share;

#[derive(Debug, Clone)]
pub struct Record {
    pub offset: i64,
    /// Milliseconds since 1970. None when the producer set none.
    pub timestamp: Option<i64>,
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    pub header_count: usize,
    headers: Bytes,
    encoded: Bytes,
}

/// Kafka asks for UTF-8 keys but does not check, so they stay bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub key: Bytes,
    pub value: Option<Bytes>,
}

impl From<Record> for Outgoing {
    fn from(record: Record) -> Self {
        Self {
            timestamp: record.timestamp.unwrap_or(-1),
            headers: record.headers().collect(),
            key: record.key,
            value: record.value,
        }
    }
}

impl From<&RecordView<'_>> for Outgoing {
    fn from(record: &RecordView) -> Self {
        let copied = |bytes: Option<&[u8]>| bytes.map(Bytes::copy_from_slice);
        let headers = record
            .headers()
            .map(|(key, value)| Header { key: Bytes::copy_from_slice(key), value: copied(value) });
        Self {
            timestamp: record.timestamp.unwrap_or(-1),
            key: copied(record.key),
            value: copied(record.value),
            headers: headers.collect(),
        }
    }
}

impl Record {
    /// A copy that does not keep the rest of its batch in memory.
    pub fn copy_of(view: &RecordView, share: Share) -> Self {
        let encoded = share.attached_to(Bytes::copy_from_slice(view.encoded));
        let same = |part: &[u8]| {
            let start = part.as_ptr().addr() - view.encoded.as_ptr().addr();
            encoded.slice(start..start + part.len())
        };
        let RecordView { offset, timestamp, key, value, header_count, headers, .. } = *view;
        let key = key.map(same);
        let value = value.map(same);
        let headers = same(headers);
        Self { offset, timestamp, key, value, header_count, headers, encoded }
    }

    /// Builds a record from parts that were stored elsewhere.
    pub fn at(offset: i64, Outgoing { timestamp, key, value, headers }: Outgoing) -> Self {
        let mut packed = BytesMut::new();
        for header in &headers {
            put_bytes(&mut packed, Some(&header.key));
            put_bytes(&mut packed, header.value.as_deref());
        }
        let timestamp = Some(timestamp).filter(|time| *time != -1);
        Self {
            offset,
            timestamp,
            key,
            value,
            header_count: headers.len(),
            headers: packed.freeze(),
            encoded: Bytes::new(),
        }
    }

    pub fn view(&self) -> RecordView<'_> {
        let Self { offset, timestamp, header_count, .. } = *self;
        RecordView {
            offset,
            timestamp,
            key: self.key.as_deref(),
            value: self.value.as_deref(),
            header_count,
            headers: &self.headers,
            encoded: &self.encoded,
        }
    }

    /// In the order written, repeats included.
    pub fn headers(&self) -> impl Iterator<Item = Header> {
        let mut rest = &self.headers[..];
        let headers = (0..self.header_count).map_while(move |_| header(&mut rest));
        headers.map(|(key, value)| Header {
            key: self.headers.slice_ref(key),
            value: value.map(|value| self.headers.slice_ref(value)),
        })
    }
}
