//! This crate's parsers, for `fuzz/`. Each takes any bytes, and panics only if something is wrong.

use std::path::Path;
use std::sync::Arc;

use weir_model::ListQuery;
use weir_model::decoding::{RecordFormat, UploadedSchema};
use weir_model::search::Criteria;
use weir_protocol::{LARGEST_BATCH, Outgoing, Unpacker, as_fetched};

use crate::connections::properties;
use crate::decoding::{Lens, WHOLE};
use crate::matching::{Care, Matcher, Verdict, predicate_of};
use crate::opaque::{self, Layout};
use crate::schemas::{Codec, Datum, Framing};
use crate::{groups, paging, records, settings};

/// What comes before the first line of `---`, as text, and the rest.
fn halves(bytes: &[u8]) -> (String, &[u8]) {
    let at = memchr::memmem::find(bytes, b"\n---\n");
    let (first, second) = at.map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 5..]));
    (String::from_utf8_lossy(first).into_owned(), second)
}

pub fn client_properties(bytes: &[u8]) {
    drop(
        weir_model::text::of_file(bytes).map(|text| properties::read(&text, Path::new(""), &mut Vec::new())),
    );
}

pub fn offset_files(bytes: &[u8]) {
    [None, Some("orders")]
        .into_iter()
        .for_each(|topic| drop(groups::read_offset_file(bytes, "billing", topic)));
}

/// A filter and a record. The shortcuts must find exactly what the interpreter does.
pub fn filters(bytes: &[u8]) {
    let (filter, value) = halves(bytes);
    drop(predicate_of(&filter, &Lens::apart(&[], None)));
    compare_paths(&filter, value, None);
}

fn compare_paths(filter: &str, value: &[u8], schema: Option<&Arc<Codec>>) {
    let matches = |filter: String, care: Care| {
        let criteria = Criteria { filter: Some(filter), ..Criteria::default() };
        let matcher = Matcher::new(Lens::apart(&[], schema.cloned()), &criteria, None).ok()?;
        with_record(value, |batch, plain, record| match matcher.judge(0, record, care) {
            Verdict::Unevaluable(_) => None,
            verdict => Some(verdict == Verdict::Match && !matcher.rules_out(batch, plain, care)),
        })?
    };
    // Naming the whole of both parts leaves the plain path no shortcut.
    if let Some(fast) = matches(filter.to_owned(), Care::Quick) {
        let plain = matches(format!("({filter}\n) && [key, value] != []"), Care::Full);
        assert!(plain.is_none_or(|plain| plain == fast), "{filter}");
    }
}

/// A key or value in each format that needs no schema. Whatever it decodes to must be JSON.
pub fn formats(bytes: &[u8]) {
    let (key, value) =
        bytes.split_at(bytes.first().map_or(0, |length| usize::from(*length).min(bytes.len())));
    let [key, value] = [key.get(1..).unwrap_or_default(), value].map(|part| Some(part.to_vec().into()));
    let record = weir_protocol::Record::at(0, Outgoing { timestamp: 0, key, value, headers: Vec::new() });
    for format in RecordFormat::ALL {
        let shown = Lens::apart(&[], None).in_format(*format).present(0, &record.view(), &WHOLE);
        let decoded = [shown.key, shown.value]
            .into_iter()
            .filter_map(|part| part?.decoded.filter(|decoded| !decoded.truncated)?.json);
        decoded.for_each(|json| require_json(&json));
    }
}

fn require_json(json: &str) {
    assert!(serde_json::from_str::<&serde_json::value::RawValue>(json).is_ok(), "{json}");
}

/// Paths to mask, and a record.
pub fn masks(bytes: &[u8]) {
    let (paths, value) = halves(bytes);
    let lens = Lens::apart(&Vec::from_iter(paths.lines()), None);
    drop(with_record(value, |_, _, record| lens.present(0, record, &WHOLE)));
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
    let (batch, mut unpacker) = (as_fetched(&[record]).spans().next()?.batch.ok()?, Unpacker::default());
    let plain = unpacker.unpack(&batch, LARGEST_BATCH).ok()?;
    Some(work(&batch, plain, &batch.views(plain).next()?.ok()?))
}

/// A schema, and either a record or JSON to write. Whatever is written must be readable.
pub fn schemas(bytes: &[u8]) {
    let (text, payload) = halves(bytes);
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
    // Skipping to a field must find what decoding all of it shows.
    let fields = serde_json::from_str::<serde_json::Map<_, _>>(&json).unwrap_or_default();
    for (name, value) in fields.into_iter().take(8) {
        compare_paths(&format!("value[{}] == {value}", serde_json::Value::from(name)), datum, Some(&codec));
    }
}

pub fn cursors(bytes: &[u8]) {
    let cursor = opaque::to_text(bytes);
    drop(opaque::decode::<records::Browse>(Layout::Browse, &cursor));
    let query = ListQuery { cursor: Some(cursor), ..ListQuery::default() };
    drop(paging::page([Named { name: "a" }, Named { name: "b" }], &query, |row| row.name));
}

struct Named {
    name: &'static str,
}
paging::listed_by_name!(Named);

pub fn words(bytes: &[u8]) {
    let (first, second) = halves(bytes);
    let second = String::from_utf8_lossy(second);
    settings::without_markup(&first);
    opaque::claims_in(&first);
    crate::acls::fault_in_principal(&first);
    crate::retention::Limits::default().set(&first, &second);
    weir_model::access::matches(&first, &second);
    weir_model::settings::exact_value(&first, &second);
    drop(weir_model::principals::limit(&first, &second));
    assert_eq!(weir_model::names::from_segment(&weir_model::names::to_segment(&first)), first);
}
