//! Writes a record as a row of an exported CSV file.

use std::borrow::Cow;
use std::io::Write;

use weir_formats::decoding::{RecordDecoder, WHOLE};
use weir_model::records::{Encoding, Payload};
use weir_protocol::RecordView;

use crate::exports::{BYTE_ORDER_MARK, write_row};
use crate::scanning::Hit;

const COLUMNS: [&str; 7] = ["partition", "offset", "timestamp", "key", "value", "headers", "note"];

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
