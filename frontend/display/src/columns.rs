//! Fields of records as columns: which to show by default, and their values.

use std::collections::BTreeSet;

use weir_model::decoding::MASK;
use weir_model::fields::{parse_path, write_path};
use weir_model::records::{Encoding, Payload, Record};

const MAX_COLUMNS: usize = 3;
const MAX_VALUE_CHARS: usize = 32;
/// Fields whose names end like this usually say what kind of record it is.
const TELLING_ENDINGS: [&str; 7] = ["status", "state", "type", "event", "level", "action", "op"];

#[derive(Debug, PartialEq)]
pub enum FieldValue {
    Json(String),
    Absent,
    /// The list has only the beginning of the record.
    Unknown,
}

/// The decoded text of a key or value, and whether it is only the beginning.
pub fn text_of(payload: &Payload) -> Option<(&str, bool)> {
    match &payload.decoded {
        Some(decoded) if let Some(json) = &decoded.json => Some((json, decoded.truncated)),
        _ if payload.encoding == Encoding::Utf8 => Some((payload.data.as_deref()?, payload.truncated)),
        _ => None,
    }
}

/// What the server has picked out of the record, or else what its preview shows.
pub fn value_at(record: &Record, path: &str, was_asked_for: bool) -> FieldValue {
    let found = |json: Option<String>| json.map_or(FieldValue::Absent, FieldValue::Json);
    if let Some(fields) = record.fields.as_ref().filter(|_| was_asked_for) {
        return found(fields.get(path).cloned());
    }
    let Ok(steps) = parse_path(path) else { return FieldValue::Absent };
    let payload = match steps[0].as_str() {
        "key" => record.key.as_ref(),
        "value" => record.value.as_ref(),
        _ if record.header_count > record.headers.len() as i64 => return FieldValue::Unknown,
        _ => record
            .headers
            .iter()
            .rfind(|header| header.key == steps[1])
            .and_then(|header| header.value.as_ref()),
    };
    match payload.and_then(text_of) {
        Some((_, true)) => FieldValue::Unknown,
        Some((text, false)) if steps[0] == "headers" => {
            found(Some(serde_json::Value::from(text).to_string()))
        }
        Some((json, false)) => found(weir_json::at(json, &steps[1..])),
        None => FieldValue::Absent,
    }
}

/// Up to three fields that tell these records apart. Those that the filter names come first.
pub fn telling_fields(records: &[Record], filter: &str) -> Vec<String> {
    let values = records.iter().filter_map(|record| record.value.as_ref());
    let objects = Vec::from_iter(values.clone().filter_map(|value| weir_json::fields(text_of(value)?.0)));
    let Some(first) = objects.first().filter(|_| 5 * objects.len() >= 4 * values.count()) else {
        return Vec::new();
    };
    let keys = BTreeSet::from_iter(
        records.iter().filter_map(|record| Some(unquoted(text_of(record.key.as_ref()?)?.0))),
    );
    let mut ranked = Vec::new();
    for (name, _) in first {
        let of_each = objects.iter().filter_map(|fields| fields.iter().find(|(known, _)| known == name));
        let seen = Vec::from_iter(of_each.map(|(_, value)| value.get()));
        let distinct = BTreeSet::from_iter(seen.iter().map(|json| unquoted(json)));
        let path = write_path(&["value".into(), name.clone()]);
        let is_short = |json: &&str| !json.starts_with(['{', '[']) && json.chars().count() <= MAX_VALUE_CHARS;
        // The key and the record's time have columns of their own.
        let adds_nothing = (distinct.len() == 1 && seen.len() > 1)
            || distinct.is_subset(&keys)
            || distinct.iter().any(|value| *value == MASK || is_time(value));
        let rank = match () {
            _ if !seen.iter().all(is_short) || ranked.iter().any(|(_, known)| *known == path) => continue,
            _ if names_path(filter, &path) => 0,
            _ if adds_nothing || 5 * seen.len() < 4 * objects.len() => continue,
            _ if TELLING_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending)) => 1,
            _ => 2,
        };
        ranked.push((rank, path));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, path)| path).take(MAX_COLUMNS).collect()
}

/// Whether a filter has this path in it, and not only a longer one.
pub fn names_path(filter: &str, path: &str) -> bool {
    let goes_on = |rest: &str| rest.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    filter.match_indices(path).any(|(at, _)| !goes_on(&filter[at + path.len()..]))
}

fn unquoted(json: &str) -> &str {
    json.trim_matches('"')
}

/// As RFC 3339, or in milliseconds since 1970.
fn is_time(value: &str) -> bool {
    value.parse::<weir_model::Time>().is_ok()
        || (value.len() == 13 && value.starts_with('1') && value.parse::<i64>().is_ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record(key: &str, value: &str, is_cut: bool) -> Record {
        let payload =
            |text: &str, is_cut| json!({"encoding": "utf8", "data": text, "size": 1, "truncated": is_cut});
        let record = json!({
            "partition": 0, "offset": 0, "timestamp": null, "timestamp_type": "create_time", "headers": [], "header_count": 0,
            "key": payload(key, false), "value": payload(value, is_cut),
        });
        serde_json::from_value(record).unwrap()
    }

    #[test]
    fn the_fields_that_tell_records_apart_become_columns() {
        let order = |id: usize, status: &str| {
            let value = format!(
                r#"{{"id": "o-{id}", "at": "2026-01-0{id}T10:00:00Z", "shop": "one", "items": [{id}], "total": {id}.50,
                    "customer": "c-{id}", "city": "x{id}", "status": "{status}"}}"#
            );
            record(&format!("o-{id}"), &value, false)
        };
        let records = [order(1, "new"), order(2, "paid")];
        assert_eq!(telling_fields(&records, ""), ["value.status", "value.total", "value.customer"]);
        assert_eq!(
            telling_fields(&records, "value.shop == 'one' && value.city_code > 1")[..2],
            ["value.shop", "value.status"]
        );
        assert_eq!(telling_fields(&[record("a", "plain words", false)], ""), [""; 0]);
    }

    #[test]
    fn a_field_past_the_preview_is_unknown_and_not_absent() {
        let whole = record("a", r#"{"id": 7300000000000000001}"#, false);
        assert_eq!(value_at(&whole, "value.id", false), FieldValue::Json("7300000000000000001".into()));
        assert_eq!(value_at(&whole, "value.total", false), FieldValue::Absent);
        assert_eq!(value_at(&record("a", r#"{"id": 73"#, true), "value.id", false), FieldValue::Unknown);
    }
}
