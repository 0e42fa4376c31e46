//! Writes a record as a line of an exported JSON Lines or CSV file.

use std::borrow::Cow;
use std::io::Write;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::{Serialize, Serializer};
use weir_formats::decoding::{Content, RecordDecoder, WHOLE, bytes_of};
use weir_model::records::{Encoding, Payload, RecordPart};
use weir_protocol::RecordView;

use crate::exports::{BYTE_ORDER_MARK, write_row};
use crate::scanning::Hit;

const COLUMNS: [&str; 7] = ["partition", "offset", "timestamp", "key", "value", "headers", "note"];

/// The JSON that [`weir_model::producing::RecordInput`] reads. It borrows, so a large record is not copied.
#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<&'a str>,
    partition: i32,
    offset: i64,
    timestamp_ms: i64,
    key: Option<LinePayload<'a>>,
    value: Option<LinePayload<'a>>,
    headers: Vec<LineHeader<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    masked: Option<bool>,
}

#[derive(Serialize)]
struct LinePayload<'a> {
    #[serde(serialize_with = "as_text_or_base64")]
    data: Cow<'a, [u8]>,
    encoding: Encoding,
}

#[derive(Serialize)]
struct LineHeader<'a> {
    #[serde(serialize_with = "as_text_or_base64")]
    key: &'a [u8],
    #[serde(skip_serializing_if = "Option::is_none")]
    key_encoding: Option<Encoding>,
    value: Option<LinePayload<'a>>,
}

fn as_text_or_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    match str::from_utf8(bytes) {
        Ok(text) => serializer.serialize_str(text),
        Err(_) => serializer.collect_str(&Base64Display::new(bytes, &BASE64_STANDARD)),
    }
}

fn encoding_of(bytes: &[u8]) -> Encoding {
    if str::from_utf8(bytes).is_ok() { Encoding::Utf8 } else { Encoding::Base64 }
}

fn exact<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> LinePayload<'a> {
    let data = bytes.into();
    LinePayload { encoding: encoding_of(&data), data }
}

/// `topic` is given if the file has the records of several.
pub(super) fn write_line(
    file: &mut impl Write,
    topic: Option<&str>,
    decoder: &RecordDecoder,
    hit: &Hit,
    record: &RecordView,
) -> std::io::Result<()> {
    let shown = |part: RecordPart| match decoder
        .masks(part)
        .then(|| decoder.read(part, record))
        .flatten()
        .map(|reading| reading.content)
    {
        Some(Content::Json(masked)) => Some(exact(masked.into_owned().into_bytes())),
        Some(_) => None,
        None => bytes_of(part, record).map(exact),
    };
    let headers = record.headers().map(|(key, value)| LineHeader {
        key,
        key_encoding: Some(encoding_of(key)).filter(|encoding| *encoding == Encoding::Base64),
        value: decoder.header(key, value).map(exact),
    });
    let line = Line {
        topic,
        partition: hit.record.partition,
        offset: record.offset,
        timestamp_ms: record.timestamp.unwrap_or(-1),
        key: shown(RecordPart::Key),
        value: shown(RecordPart::Value),
        headers: headers.collect(),
        masked: decoder.has_masks().then_some(true),
    };
    serde_json::to_writer(&mut *file, &line)?;
    file.write_all(b"\n")
}

pub(super) fn write_csv_head(
    file: &mut impl Write,
    has_topics: bool,
    fields: &[String],
) -> std::io::Result<()> {
    file.write_all(BYTE_ORDER_MARK)?;
    let columns =
        has_topics.then_some("topic").into_iter().chain(COLUMNS).chain(fields.iter().map(String::as_str));
    write_row(file, columns.map(Cow::from))
}

pub(super) fn write_csv(
    file: &mut impl Write,
    topic: Option<&str>,
    decoder: &RecordDecoder,
    hit: &Hit,
    record: &RecordView,
) -> std::io::Result<()> {
    let record = decoder.present(hit.record.partition, record, &WHOLE);
    let mut notes: Vec<_> =
        hit.visibility.map(|visibility| visibility.as_str().to_owned()).into_iter().collect();
    let mut cell = |name: &str, payload: Option<&Payload>| {
        let decoded = payload.and_then(|payload| payload.decoded.as_ref()?.json.clone());
        let note = match payload {
            None => Some("null"),
            Some(Payload { masked: Some(true), .. }) => Some("masked"),
            Some(Payload { truncated: true, .. }) if decoded.is_none() => Some("cut short"),
            Some(Payload { decoded: Some(decoded), .. }) if decoded.truncated => Some("cut short"),
            Some(Payload { encoding: weir_model::Open::Known(Encoding::Base64), .. })
                if decoded.is_none() =>
            {
                Some("base64")
            }
            Some(_) => None,
        };
        let has_failed = payload
            .is_some_and(|payload| payload.decoded.as_ref().is_some_and(|decoded| decoded.error.is_some()));
        notes.extend(
            note.into_iter().chain(has_failed.then_some("not decoded")).map(|note| format!("{name} {note}")),
        );
        decoded.or_else(|| payload?.data.clone()).unwrap_or_default()
    };
    let key = cell("key", record.key.as_ref());
    let value = cell("value", record.value.as_ref());
    let headers: Vec<_> = record
        .headers
        .iter()
        .map(|header| {
            format!("{}={}", header.key, cell(&format!("header {}", header.key), header.value.as_ref()))
        })
        .collect();
    notes.extend((record.header_count > headers.len() as i64).then(|| "headers cut short".to_owned()));
    let time = record
        .timestamp
        .map(|time| time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true))
        .unwrap_or_default();
    let fields = decoder.field_paths().iter().map(|path| {
        let json = record.fields.as_ref().and_then(|fields| fields.get(path)).cloned().unwrap_or_default();
        serde_json::from_str::<String>(&json).unwrap_or(json)
    });
    let cells = [
        record.partition.to_string(),
        record.offset.to_string(),
        time,
        key,
        value,
        headers.join("\n"),
        notes.join("; "),
    ];
    write_row(file, topic.map(Cow::from).into_iter().chain(cells.into_iter().chain(fields).map(Cow::from)))
}
