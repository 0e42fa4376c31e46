//! A record as JSON. Bytes are cut or encoded, never interpreted.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::Datelike;
use weir_model::Time;
use weir_model::records::{Encoding, Header, Payload, Record};

use crate::wording::prefix;

pub(super) struct Limits {
    payload_bytes: usize,
    headers: usize,
    header_key_bytes: usize,
    header_value_bytes: usize,
}

/// Small enough that the worst record, every byte escaped, fits in a page.
pub(super) const PREVIEW: Limits =
    Limits { payload_bytes: 4 << 10, headers: 50, header_key_bytes: 256, header_value_bytes: 1 << 10 };
pub(super) const WHOLE: Limits = Limits {
    payload_bytes: 16 << 20,
    headers: 10_000,
    header_key_bytes: 16 << 20,
    header_value_bytes: 16 << 20,
};

pub(super) fn present(partition: i32, record: &weir_protocol::Record, limits: &Limits) -> Record {
    let headers = record.headers().take(limits.headers).map(|header| {
        let key = String::from_utf8_lossy(&header.key);
        let shown = prefix(&key, limits.header_key_bytes);
        Header {
            key: format!("{shown}{}", if shown.len() < key.len() { "…" } else { "" }),
            value: header.value.map(|bytes| payload(&bytes, limits.header_value_bytes)),
        }
    });
    Record {
        partition,
        offset: record.offset,
        timestamp: record.timestamp.and_then(writable_time),
        key: record.key.as_ref().map(|bytes| payload(bytes, limits.payload_bytes)),
        value: record.value.as_ref().map(|bytes| payload(bytes, limits.payload_bytes)),
        headers: headers.collect(),
        header_count: record.header_count as i64,
    }
}

/// RFC 3339 has four digits for the year. Producers that stamp microseconds go far past them.
pub(crate) fn writable_time(ms: i64) -> Option<Time> {
    Time::from_timestamp_millis(ms).filter(|time| (1..=9999).contains(&time.year()))
}

fn payload(bytes: &[u8], limit: usize) -> Payload {
    let (encoding, data) = match std::str::from_utf8(bytes) {
        Ok(text) => (Encoding::Utf8, prefix(text, limit).to_owned()),
        Err(_) => (Encoding::Base64, BASE64_STANDARD.encode(&bytes[..bytes.len().min(limit)])),
    };
    Payload { encoding, data: Some(data), size: bytes.len() as i64, truncated: bytes.len() > limit }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_never_splits_a_character() {
        let cut = payload("aéb".as_bytes(), 2);
        assert_eq!(
            (cut.encoding, cut.data.as_deref(), cut.size, cut.truncated),
            (Encoding::Utf8, Some("a"), 4, true)
        );
    }

    #[test]
    fn a_time_that_cannot_be_written_is_left_out() {
        assert!(writable_time(1_700_000_000_000).is_some());
        assert_eq!([1_700_000_000_000_000, i64::MAX, i64::MIN].map(writable_time), [None; 3]);
    }
}
