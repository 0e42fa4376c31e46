//! Records that keep their bytes alive.

use bytes::Bytes;
use bytes::BytesMut;

use super::produce::{Outgoing, put_bytes};
use super::view::{RecordView, header};
use super::{Batch, BatchError};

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

impl Record {
    /// A copy that does not keep the rest of its batch in memory.
    pub fn copy_of(view: &RecordView) -> Self {
        Self::over(view, Bytes::copy_from_slice(view.encoded))
    }

    /// One that was kept elsewhere.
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

    /// `encoded` has the same bytes as the view's.
    fn over(view: &RecordView, encoded: Bytes) -> Self {
        let same = |part: &[u8]| {
            let start = part.as_ptr().addr() - view.encoded.as_ptr().addr();
            encoded.slice(start..start + part.len())
        };
        let RecordView { offset, timestamp, key, value, header_count, headers, .. } = *view;
        Self {
            offset,
            timestamp,
            key: key.map(same),
            value: value.map(same),
            header_count,
            headers: same(headers),
            encoded,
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

/// Yields a batch's records one at a time, and stops after the first that is broken.
#[derive(Debug)]
pub struct Records {
    batch: Batch,
    plain: Bytes,
    unread: i32,
}

impl Records {
    pub(super) fn new(batch: &Batch, plain: Bytes) -> Self {
        Self { batch: batch.clone(), plain, unread: batch.count }
    }

    /// The decompressed size of the records not yet read.
    pub fn bytes(&self) -> usize {
        self.plain.len()
    }
}

impl Iterator for Records {
    type Item = Result<Record, BatchError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.unread <= 0 {
            return None;
        }
        let mut rest = &self.plain[..];
        let record =
            self.batch.read(&mut rest).map(|view| Record::over(&view, self.plain.slice_ref(view.encoded)));
        self.plain = self.plain.slice(self.plain.len() - rest.len()..);
        self.unread = if record.is_ok() { self.unread - 1 } else { 0 };
        Some(record)
    }
}
