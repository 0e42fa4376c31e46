//! The tools that give records and schemas.

use serde_json::{Value, json};
use weir_client::{records, schemas};
use weir_model::ListQuery;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, BrowseQuery, Encoding, Payload, Record};
use weir_model::schemas::{SubjectFilter, VersionQuery};
use weir_model::search::{Criteria, Extent};

use super::answer::{Answer, compact, cut, fields, first, page};
use super::arguments::{OfRecord, OfSchema, RecordSearch};
use super::reader::Reader;
use crate::arguments::parse_time;
use crate::exit::{Exit, Result};

const DEFAULT_RECORDS: u8 = 10;
const MAX_RECORDS: u8 = 25;
/// The records of one answer share this.
const VALUE_BYTES: usize = 16_000;
const SCHEMA_BYTES: usize = 40_000;
const MAX_HEADERS: usize = 10;

pub fn search_records(weir: &Reader, search: RecordSearch) -> Result<Answer> {
    let RecordSearch {
        cluster,
        topic,
        contains,
        key,
        filter,
        since,
        until,
        partition,
        oldest_first,
        limit,
        cursor,
    } = search;
    let time = |field: &str, written: Option<String>| {
        let time = written.as_deref().map(parse_time).transpose();
        time.map_err(|cause| Exit::Invalid.because(format!("{field}: {cause}")))
    };
    let from = if oldest_first == Some(true) { BrowseFrom::Earliest } else { BrowseFrom::Latest };
    let limit = limit.unwrap_or(DEFAULT_RECORDS).clamp(1, MAX_RECORDS);
    let browse =
        BrowseQuery { partition, from: Some(from), limit: Some(limit.into()), cursor, ..Default::default() };
    let criteria = Criteria { contains, key, filter, ..Criteria::default() };
    let extent = Extent { since: time("since", since)?, until: time("until", until)?, ..Extent::default() };
    let cluster = weir.cluster(cluster)?;
    let found =
        weir.read(records::list_records(&cluster, &topic, &browse, &criteria, &extent, &Default::default()))?;
    let scan = found.scan.as_ref();
    let facts = json!({
        "found": found.items.len(),
        "records_read": scan.map(|scan| scan.records),
        "records_that_the_filter_could_not_judge": scan.map(|scan| &scan.unevaluable).filter(|it| it.value != Some(0)),
        "matches_may_have_been_missed": scan.is_some_and(|scan| scan.incomplete).then_some(true),
        "is_over": found.next_cursor.is_none(),
        "next_cursor": found.next_cursor,
    });
    let bytes = VALUE_BYTES / found.items.len().max(1);
    let records = Vec::from_iter(found.items.iter().map(|record| content(record, bytes)));
    Ok(Answer::of(facts).with_content(json!({"records": records, "notices": compact(json!(found.notices))})))
}

pub fn read_record(
    weir: &Reader,
    OfRecord { cluster, topic, partition, offset }: OfRecord,
) -> Result<Answer> {
    let call =
        records::find_record(&weir.cluster(cluster)?, &topic, partition, offset, &Presentation::default());
    let record = weir.read(call)?;
    Ok(Answer::of(json!({"topic": topic, "partition": partition, "offset": offset}))
        .with_content(content(&record, VALUE_BYTES)))
}

/// `bytes` is for the value. The key and the headers get less.
fn content(record: &Record, bytes: usize) -> Value {
    let mut shown = fields(record, "partition offset timestamp visibility");
    shown["key"] = payload(record.key.as_ref(), bytes / 4);
    shown["value"] = payload(record.value.as_ref(), bytes);
    if record.header_count > 0 {
        let each = bytes / 2 / record.headers.len().clamp(1, MAX_HEADERS);
        let headers = record.headers.iter().take(MAX_HEADERS);
        let headers =
            headers.map(|it| json!([cut(&it.key, each.max(40)).0, payload(it.value.as_ref(), each.max(40))]));
        shown["headers"] = headers.collect();
        shown["header_count"] = record.header_count.into();
    }
    shown
}

/// Whole text is given plainly. Anything else says what it is. JSON stays text, so that it keeps every digit.
fn payload(payload: Option<&Payload>, bytes: usize) -> Value {
    let Some(payload) = payload else { return Value::Null };
    let decoded = payload.decoded.as_ref();
    let (text, was_cut, is_text) =
        match (decoded.and_then(|it| Some((it.json.as_ref()?, it.truncated))), &payload.data) {
            (Some((json, was_cut)), _) => (json, was_cut, true),
            (None, Some(data)) => (data, payload.truncated, payload.encoding == Encoding::Utf8),
            (None, None) => return json!({"masked": true}),
        };
    let (text, fits) = cut(text, bytes);
    let error = decoded.and_then(|decoded| decoded.error.as_deref());
    if is_text && fits && !was_cut && error.is_none() && payload.masked != Some(true) {
        return text.into();
    }
    let parts = [
        (if is_text { "text" } else { "base64" }, Some(json!(text))),
        ("cut_from_bytes", (was_cut || !fits).then(|| json!(payload.size))),
        ("has_masked_fields", payload.masked.filter(|masked| *masked).map(Value::from)),
        ("not_decoded", error.map(|error| json!(cut(error, 300).0))),
    ];
    parts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

pub fn read_schema(
    weir: &Reader,
    OfSchema { cluster, subject, version, search, cursor }: OfSchema,
) -> Result<Answer> {
    let cluster = weir.cluster(cluster)?;
    let Some(subject) = subject else {
        let call =
            schemas::list_subjects(&cluster, &SubjectFilter { details: Some(true), ..Default::default() });
        let subjects = weir.page(call, ListQuery { search, cursor, ..ListQuery::default() })?;
        return Ok(Answer::of(page(&subjects, "subjects", |it| {
            fields(it, "name schema_type latest_version topic")
        })));
    };
    let mut schema =
        weir.read(schemas::find_schema(&cluster, &subject, &VersionQuery { version, uploaded: None }))?;
    schema.versions.reverse();
    let (text, is_whole) = cut(&schema.text, SCHEMA_BYTES);
    let mut facts = fields(&schema, "subject version id schema_type references compatibility topic");
    facts["versions"] = first(&schema.versions, 20, |version| json!(version));
    facts["cut_from_bytes"] = json!((!is_whole).then_some(schema.text.len()));
    Ok(Answer::of(facts).with_content(json!({"schema": text})))
}
