//! This crate's parsers, for `fuzz/`. Each takes any bytes, and panics only if something is wrong.

use std::path::Path;

use weir_model::ListQuery;
use weir_model::decoding::UploadedSchema;
use weir_model::search::Criteria;
use weir_protocol::{Outgoing, Unpacker, as_fetched};

use crate::connections::{self, properties};
use crate::decoding::{Lens, WHOLE};
use crate::matching::{Matcher, Verdict, predicate_of};
use crate::opaque::{self, Layout};
use crate::schemas::Codec;
use crate::{groups, paging, records, settings};

/// What comes before the first line of `---`, as text, and the rest.
fn halves(bytes: &[u8]) -> (String, &[u8]) {
    let at = memchr::memmem::find(bytes, b"\n---\n");
    let (first, second) = at.map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 5..]));
    (String::from_utf8_lossy(first).into_owned(), second)
}

pub fn client_properties(bytes: &[u8]) {
    drop(properties::read(&connections::decode(bytes), Path::new(""), &mut Vec::new()));
}

pub fn offset_files(bytes: &[u8]) {
    [None, Some("orders")]
        .into_iter()
        .for_each(|topic| drop(groups::read_offset_file(bytes, "billing", topic)));
}

/// A filter and a record. The shortcuts must find exactly what the interpreter does.
pub fn filters(bytes: &[u8]) {
    let (filter, value) = halves(bytes);
    drop(predicate_of(&filter, &Lens::masking(&[])));
    let matches = |filter: String, is_fast: bool| {
        let criteria = Criteria { filter: Some(filter), ..Criteria::default() };
        let matcher = Matcher::new(Lens::masking(&[]), &criteria, None).ok()?;
        with_record(value, |plain, record| match matcher.judge(0, record, is_fast) {
            Verdict::Unevaluable(_) => None,
            verdict => Some(verdict == Verdict::Match && (!is_fast || matcher.may_be_in(plain, true))),
        })?
    };
    // Naming the whole of both parts leaves the plain path no shortcut.
    if let Some(fast) = matches(filter.clone(), true) {
        let plain = matches(format!("({filter}\n) && [key, value] != []"), false);
        assert!(plain.is_none_or(|plain| plain == fast));
    }
}

/// Paths to mask, and a record.
pub fn masks(bytes: &[u8]) {
    let (paths, value) = halves(bytes);
    let lens = Lens::masking(&Vec::from_iter(paths.lines()));
    drop(with_record(value, |_, record| lens.present(0, record, &WHOLE)));
}

fn with_record<T>(value: &[u8], work: impl FnOnce(&[u8], &weir_protocol::RecordView) -> T) -> Option<T> {
    let record = Outgoing {
        timestamp: 0,
        key: Some("k".into()),
        value: Some(value.to_vec().into()),
        headers: Vec::new(),
    };
    let (batch, mut unpacker) = (as_fetched(&[record]).spans().next()?.batch.ok()??, Unpacker::default());
    let plain = unpacker.unpack(&batch).ok()?;
    Some(work(plain, &batch.views(plain).next()?.ok()?))
}

/// A schema, and either a record or JSON to write. Whatever is written must be readable.
pub fn schemas(bytes: &[u8]) {
    let (text, payload) = halves(bytes);
    let Ok(codec) = Codec::uploaded(&UploadedSchema { name: "a".into(), text, message: None }, &[]) else {
        return;
    };
    for json in [false, true].into_iter().filter_map(|is_framed| codec.decode(payload, is_framed).ok()) {
        let read = serde_json::from_str::<&serde_json::value::RawValue>(&json);
        assert!(read.is_ok(), "{json}");
    }
    if let Ok(written) = codec.encode(&String::from_utf8_lossy(payload), None, None) {
        assert_eq!(codec.decode(&written, false).err(), None);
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
