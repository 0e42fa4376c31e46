//! Starts a search of all topics for one of a record's values.

use std::time::Duration;

use leptos::prelude::*;
use weir_model::Time;
use weir_model::decoding::MASK;
use weir_model::fields::write_path;
use weir_model::records::{Encoding, Payload, Record};

use crate::components::{icon, text};
use crate::format::{self, json};
use crate::location;
use crate::route::ClusterPage;

/// The search begins this long before the record. Its form shows that, and can widen it.
const LOOKBACK: Duration = Duration::from_hours(24);
const MAX_VALUES: usize = 200;
/// The longest text that can be searched for.
const MAX_TEXT_BYTES: usize = 4096;

/// The texts and numbers in a key, a value or a header, each with its path.
fn values_in(root: Vec<String>, payload: Option<&Payload>) -> Vec<(String, String)> {
    let Some(payload) = payload else { return Vec::new() };
    let decoded = payload.decoded.as_ref().and_then(|decoded| decoded.json.as_deref());
    let text = payload.data.as_deref().filter(|_| payload.encoding == Encoding::Utf8 && !payload.truncated);
    let structured = text.filter(|text| root.len() == 1 && text.trim_start().starts_with(['{', '[']));
    match decoded.or(structured).filter(|json| json::is_json(json)) {
        Some(json) => json::leaves(json)
            .take(MAX_VALUES + 1)
            .map(|(path, text)| (write_path(&[root.clone(), path].concat()), text))
            .collect(),
        None => Vec::from_iter(text.map(|text| (write_path(&root), text.to_owned()))),
    }
}

pub fn view(cluster: &str, record: &Record) -> AnyView {
    let headers = record
        .headers
        .iter()
        .flat_map(|header| values_in(vec!["headers".into(), header.key.clone()], header.value.as_ref()));
    let values = values_in(vec!["key".into()], record.key.as_ref())
        .into_iter()
        .chain(values_in(vec!["value".into()], record.value.as_ref()))
        .chain(headers);
    let whole_second = record.timestamp.and_then(|time| Time::from_timestamp(time.timestamp(), 0));
    let since = whole_second.map(|time| format::rfc_3339(time - LOOKBACK)).unwrap_or_default();
    let rows = values.filter(|(_, text)| !text.trim().is_empty() && text != MASK && text.len() <= MAX_TEXT_BYTES).map(|(path, value)| {
        let href = location::with_query(&ClusterPage::RecordSearch.href(cluster), &[("topics", "*"), ("contains", &value), ("since", &since)]);
        view! {
            <li>
                <span class="dim name">{format::name(&path)}</span>
                {text::identifier(&value)}
                <a href=href aria-label=format!("Follow this value: {path}")>"Follow this value"{icon::NEXT.view()}</a>
            </li>
        }
    });
    let mut rows = Vec::from_iter(rows);
    let more = (rows.len() > MAX_VALUES)
        .then(|| text::dim(format!("Only the record's first {MAX_VALUES} values are listed.")));
    rows.truncate(MAX_VALUES);
    match rows.is_empty() {
        true => text::dim("This record has no text or number to search for."),
        false => view! { <ul class="card followable">{rows}</ul>{more} }.into_any(),
    }
}
