//! Entry points to this crate's parsers, for `fuzz/`. Each takes any bytes, and panics only on a bug.

use std::path::Path;
use std::sync::Arc;

use weir_admin::{acls, groups};
use weir_base::opaque::{self, CursorLayout};
use weir_base::{listed_by_name, paging};
use weir_cluster::connections;
use weir_cluster::samples::RetentionConfig;
use weir_cluster::topic_settings::without_markup;
use weir_formats::decoding::{RecordDecoder, WHOLE};
use weir_formats::matching::{MatchMode, MatchResult, Matcher, predicate_of};
use weir_formats::schemas::{Codec, Datum, Framing};
use weir_model::ListQuery;
use weir_model::counts::CountQuery;
use weir_model::decoding::{RecordFormat, UploadedSchema};
use weir_model::search::Criteria;
use weir_protocol::{MAX_BATCH_BYTES, Outgoing, Unpacker, as_fetched};
use weir_questions::counting::{Picker, Picks, Question, Ranking, Tally};
use weir_records::records::Browse;

/// Splits the input at the first line of `---`, into text and the remaining bytes.
fn split_input(bytes: &[u8]) -> (String, &[u8]) {
    let at = memchr::memmem::find(bytes, b"\n---\n");
    let (first, second) = at.map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 5..]));
    (String::from_utf8_lossy(first).into_owned(), second)
}

pub fn client_properties(bytes: &[u8]) {
    drop(
        weir_model::text::of_file(bytes)
            .map(|text| connections::read_properties(&text, Path::new(""), &mut Vec::new())),
    );
}

pub fn offset_files(bytes: &[u8]) {
    [None, Some("orders")]
        .into_iter()
        .for_each(|topic| drop(groups::read_offset_file(bytes, "billing", topic)));
}

/// The input is a filter and a record. The fast paths must match exactly what the interpreter matches.
pub fn filters(bytes: &[u8]) {
    let (filter, value) = split_input(bytes);
    drop(predicate_of(&filter, &RecordDecoder::standalone(&[], None)));
    compare_paths(&filter, value, None);
}

fn compare_paths(filter: &str, value: &[u8], schema: Option<&Arc<Codec>>) {
    let matches = |filter: String, mode: MatchMode| {
        let criteria = Criteria { filter: Some(filter), ..Criteria::default() };
        let matcher = Matcher::new(RecordDecoder::standalone(&[], schema.cloned()), &criteria, None).ok()?;
        with_record(value, |batch, plain, record| match matcher.evaluate(0, record, mode) {
            MatchResult::Unevaluable(_) => None,
            result => Some(result == MatchResult::Match && !matcher.rules_out(batch, plain, mode)),
        })?
    };
    // A filter that uses the whole key and value disables every fast path.
    if let Some(fast) = matches(filter.to_owned(), MatchMode::Quick) {
        let plain = matches(format!("({filter}\n) && [key, value] != []"), MatchMode::Full);
        assert!(plain.is_none_or(|plain| plain == fast), "{filter}");
    }
}

/// Decodes a key and a value in each format that needs no schema. The result must be valid JSON.
pub fn formats(bytes: &[u8]) {
    let (key, value) =
        bytes.split_at(bytes.first().map_or(0, |length| usize::from(*length).min(bytes.len())));
    let [key, value] = [key.get(1..).unwrap_or_default(), value].map(|part| Some(part.to_vec().into()));
    let record = weir_protocol::Record::at(0, Outgoing { timestamp: 0, key, value, headers: Vec::new() });
    for format in RecordFormat::ALL {
        let shown =
            RecordDecoder::standalone(&[], None).in_format(*format).present(0, &record.view(), &WHOLE);
        let decoded = [shown.key, shown.value]
            .into_iter()
            .filter_map(|part| part?.decoded.filter(|decoded| !decoded.truncated)?.json);
        decoded.for_each(|json| require_json(&json));
    }
    count(&record.view());
}

/// Whatever the record is, each value of its groups must be valid JSON, unless it is cut.
fn count(record: &weir_protocol::RecordView) {
    let (by, measures) =
        (Some("key,value.a,value.a.b".into()), Some("mean(value),p50(value.a),distinct(key.a)".into()));
    let Ok(question) = Question::parse(&CountQuery { by, measures, ..CountQuery::default() }) else { return };
    let picker = Arc::new(Picker::new(question));
    let mut picks = Picks::default();
    drop(picker.pick(&RecordDecoder::standalone(&[], None), 0, record, &mut picks));
    let mut tally = Tally::new(picker);
    tally.add(picks);
    let ranking = Ranking::of(&mut tally, usize::MAX);
    let values = ranking.groups.iter().flat_map(|group| ranking.present(group).values).flatten();
    values.filter(|json| !json.ends_with('…')).for_each(|json| require_json(&json));
}

fn require_json(json: &str) {
    assert!(serde_json::from_str::<&serde_json::value::RawValue>(json).is_ok(), "{json}");
}

/// The input is the paths to mask, and a record.
pub fn masks(bytes: &[u8]) {
    let (paths, value) = split_input(bytes);
    let decoder = RecordDecoder::standalone(&Vec::from_iter(paths.lines()), None);
    drop(with_record(value, |_, _, record| decoder.present(0, record, &WHOLE)));
}

fn with_record<T>(
    value: &[u8],
    work: impl FnOnce(&weir_protocol::Batch, &[u8], &weir_protocol::RecordView) -> T,
) -> Option<T> {
    let record = Outgoing {
        timestamp: 0,
        key: Some("k".into()),
        value: Some(value.to_vec().into()),
        headers: Vec::new(),
    };
    let batch = as_fetched(&[record]).spans().next()?.batch.ok()?;
    let mut unpacker = Unpacker::default();
    let plain = unpacker.unpack(&batch, MAX_BATCH_BYTES).ok()?;
    Some(work(&batch, plain, &batch.views(plain).next()?.ok()?))
}

/// The input is a schema, and either a record to decode or JSON to encode. Whatever is encoded must decode.
pub fn schemas(bytes: &[u8]) {
    let (text, payload) = split_input(bytes);
    let Ok(codec) = Codec::uploaded(&UploadedSchema { name: "a".into(), text, message: None }, &[]) else {
        return;
    };
    let codec = Arc::new(codec);
    let decoded = |bytes, framing| codec.decode(Datum { bytes, framing });
    decoded(payload, Framing::Prefix).iter().for_each(|json| require_json(json));
    let written = codec.encode(&String::from_utf8_lossy(payload), None, None);
    if let Ok(written) = &written {
        assert_eq!(decoded(written, Framing::Bare).err(), None);
    }
    let datum = written.as_deref().unwrap_or(payload);
    let Ok(json) = decoded(datum, Framing::Bare) else { return };
    require_json(&json);
    // Extracting one field must give the same value as decoding the whole record.
    let fields = serde_json::from_str::<serde_json::Map<_, _>>(&json).unwrap_or_default();
    for (name, value) in fields.into_iter().take(8) {
        compare_paths(&format!("value[{}] == {value}", serde_json::Value::from(name)), datum, Some(&codec));
    }
}

pub fn cursors(bytes: &[u8]) {
    let cursor = opaque::to_text(bytes);
    drop(opaque::decode::<Browse>(CursorLayout::Browse, &cursor));
    let query = ListQuery { cursor: Some(cursor), ..ListQuery::default() };
    drop(paging::page([Named { name: "a" }, Named { name: "b" }], &query, |row| row.name));
}

struct Named {
    name: &'static str,
}
listed_by_name!((): Named);

pub fn words(bytes: &[u8]) {
    let (first, second) = split_input(bytes);
    let second = String::from_utf8_lossy(second);
    without_markup(&first);
    opaque::unverified_jwt_claims(&first);
    acls::problem_with_principal(&first);
    RetentionConfig::default().set(&first, &second);
    weir_model::access::matches(&first, &second);
    weir_model::settings::exact_value(&first, &second);
    drop(weir_model::principals::limit(&first, &second));
    assert_eq!(weir_model::names::from_segment(&weir_model::names::to_segment(&first)), first);
}
