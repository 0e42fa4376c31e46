//! Builds the API's view of a record. Its bytes are truncated or base64-encoded, but never reformatted.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use weir_base::time::writable_time;
use weir_base::wording::{prefix, sentence};
use weir_base::{Error, Result};
use weir_model::decoding::{Decoded, RecordFormat};
use weir_model::records::{Encoding, Header, Payload, Record, RecordPart};
use weir_protocol::RecordView;

use super::decoders::{Content, DecodedPart};
use super::{PARTS, RecordDecoder, bytes_of, formats, masked_error, split_field_path};
use crate::schemas::SchemaId;
use weir_json as json;

pub struct SizeLimits {
    payload_bytes: usize,
    headers: usize,
    header_key_bytes: usize,
    header_value_bytes: usize,
    field_bytes: usize,
}

/// These are small enough for a record to fit in a page even if every byte is escaped.
pub const PREVIEW: SizeLimits = SizeLimits {
    payload_bytes: 4 << 10,
    headers: 50,
    header_key_bytes: 256,
    header_value_bytes: 1 << 10,
    field_bytes: 500,
};
pub const WHOLE: SizeLimits = SizeLimits {
    payload_bytes: 16 << 20,
    headers: 10_000,
    header_key_bytes: 16 << 20,
    header_value_bytes: 16 << 20,
    field_bytes: usize::MAX,
};

impl RecordDecoder {
    /// It may block on the schema registry.
    pub fn present(&self, partition: i32, record: &RecordView, limits: &SizeLimits) -> Record {
        let headers = record.headers().take(limits.headers).map(|(name, value)| {
            let key = String::from_utf8_lossy(name);
            let shown = prefix(&key, limits.header_key_bytes);
            let value = self.header(name, value).map(|bytes| raw_payload(bytes, limits.header_value_bytes));
            Header {
                key: format!("{shown}{}", if shown.len() < key.len() { "…" } else { "" }),
                value: value.map(|value| {
                    if self.masks.cover_header(name) { masked_payload(value.size) } else { value }
                }),
            }
        });
        let decoded_parts =
            PARTS.map(|part| bytes_of(part, record).zip(self.read(part, record).map(DecodedPart::checked)));
        let fields = (!self.fields.is_empty())
            .then(|| self.selected_fields(record, &decoded_parts, limits.field_bytes));
        let [key, value] = PARTS.map(|part| {
            decoded_parts[part as usize]
                .as_ref()
                .map(|(bytes, decoded_part)| self.payload(part, bytes, decoded_part, limits.payload_bytes))
        });
        Record {
            topic: None,
            since_previous_ms: None,
            partition,
            offset: record.offset,
            timestamp: record.timestamp.and_then(writable_time),
            key,
            value,
            headers: headers.collect(),
            header_count: record.header_count as i64,
            fields,
            visibility: None,
            generation: None,
            landed_at: None,
            dead_letter: self.dead_letter(record).map(|headers| headers.present().into()),
        }
    }

    /// The raw bytes of a key or value.
    pub fn download(&self, record: weir_protocol::Record, part: RecordPart) -> Result<Bytes> {
        if self.masks(part) {
            return Err(masked_error(&format!("The {} can't be downloaded", part.as_str())));
        }
        let null = || {
            Error::not_found(
                "payload_null",
                format!("The record's {} is null, so it has no bytes to download.", part.as_str()),
            )
        };
        if part == RecordPart::Key { record.key } else { record.value }.ok_or_else(null)
    }

    fn payload(&self, part: RecordPart, bytes: &[u8], decoded_part: &DecodedPart, limit: usize) -> Payload {
        let (id, schema_type) = decoded_part.schema.unwrap_or_default();
        let bare = Decoded {
            format: decoded_part.format.into(),
            json: None,
            truncated: false,
            schema_id: if let Some(SchemaId::Id(id)) = id { Some(id) } else { None },
            schema_guid: if let Some(SchemaId::Guid(guid)) = id {
                Some(uuid::Uuid::from_bytes(guid).to_string())
            } else {
                None
            },
            schema_global_id: if let Some(SchemaId::Global(id)) = id { Some(id) } else { None },
            schema_type: schema_type.map(Into::into),
            error: None,
        };
        let decoded = match &decoded_part.content {
            Content::Json(json) if !std::ptr::eq(json.as_bytes(), bytes) => Some(Decoded {
                json: Some(prefix(json, limit).to_owned()),
                truncated: json.len() > limit,
                ..bare
            }),
            Content::Undecodable(cause) => Some(Decoded { error: Some(sentence(cause)), ..bare }),
            _ => None,
        };
        let payload = match &decoded_part.content {
            // The real size would reveal the length of the masked values.
            Content::Json(json) if self.masks(part) => masked_payload(json.len() as i64),
            _ if self.decoders[part as usize].format == RecordFormat::Base64 => base64_payload(bytes, limit),
            _ => raw_payload(bytes, limit),
        };
        let is_ambiguous = self.decoders[part as usize].format == RecordFormat::Auto
            && !matches!(decoded_part.content, Content::Json(_));
        Payload {
            decoded,
            possible_readings: formats::possible_readings(bytes).filter(|_| is_ambiguous),
            ..payload
        }
    }

    fn selected_fields(
        &self,
        record: &RecordView,
        decoded_parts: &[Option<(&[u8], DecodedPart)>; 2],
        limit: usize,
    ) -> BTreeMap<String, String> {
        let select = |path: &str| {
            let steps = split_field_path(path.trim_end_matches('.'));
            let (root, rest) = steps.split_first()?;
            let Some(part) = RecordPart::parse(root) else {
                let wanted = rest.first()?.as_bytes();
                let (name, value) = record.headers().filter(|(name, _)| *name == wanted).last()?;
                return Some(
                    serde_json::Value::from(self.header(name, value).map(String::from_utf8_lossy))
                        .to_string(),
                );
            };
            match &decoded_parts[part as usize].as_ref()?.1.content {
                Content::Json(json) => json::at(json, rest),
                Content::Text(text) if rest.is_empty() => Some(serde_json::Value::from(*text).to_string()),
                _ => None,
            }
        };
        let cut = |json: String| {
            if json.len() > limit { format!("{}…", prefix(&json, limit)) } else { json }
        };
        self.fields.iter().filter_map(|path| Some((path.clone(), cut(select(path)?)))).collect()
    }
}

fn raw_payload(bytes: &[u8], limit: usize) -> Payload {
    match std::str::from_utf8(bytes) {
        Ok(text) => Payload {
            encoding: Encoding::Utf8.into(),
            data: Some(prefix(text, limit).to_owned()),
            truncated: bytes.len() > limit,
            ..unmasked_payload(bytes)
        },
        Err(_) => base64_payload(bytes, limit),
    }
}

fn base64_payload(bytes: &[u8], limit: usize) -> Payload {
    Payload {
        encoding: Encoding::Base64.into(),
        data: Some(BASE64_STANDARD.encode(&bytes[..bytes.len().min(limit)])),
        truncated: bytes.len() > limit,
        ..unmasked_payload(bytes)
    }
}

fn unmasked_payload(bytes: &[u8]) -> Payload {
    Payload { masked: None, ..masked_payload(bytes.len() as i64) }
}

fn masked_payload(size: i64) -> Payload {
    Payload {
        encoding: Encoding::Utf8.into(),
        data: None,
        size,
        truncated: false,
        decoded: None,
        possible_readings: None,
        masked: Some(true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_never_splits_a_character() {
        let cut = raw_payload("aéb".as_bytes(), 2);
        assert_eq!(
            (cut.encoding, cut.data.as_deref(), cut.size, cut.truncated),
            (Encoding::Utf8.into(), Some("a"), 4, true)
        );
    }

    #[test]
    fn a_time_that_cannot_be_written_is_left_out() {
        assert!(writable_time(1_700_000_000_000).is_some());
        assert_eq!([1_700_000_000_000_000, i64::MAX, i64::MIN].map(writable_time), [None; 3]);
    }
}
