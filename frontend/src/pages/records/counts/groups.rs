//! The table of groups. Each leads to its records.

use leptos::prelude::*;
use weir_display::filters;
use weir_model::counts::{BY_PARTITION, BY_TIME, CountPage, CountedGroup, Measurement};
use weir_model::fields::{FieldPath, Listing};
use weir_model::{Quality, Time};

use crate::components::table::{self, Column, Sorted};
use crate::components::{icon, keyed, states, text};
use crate::pages::records::columns::interned;
use crate::pages::records::payload;
use crate::{format, location};

#[derive(Clone, PartialEq)]
struct Row {
    position: usize,
    /// It is `None` for all the groups that are not given.
    values: Option<Vec<Option<String>>>,
    count: i64,
    error: i64,
    measures: Vec<Measurement>,
    href: Option<String>,
    /// The count that fills a bar.
    largest: i64,
    /// It is `None` if `count` may have the same record several times.
    share: Option<String>,
}

/// Whether a record can be in several groups, so that a sum of groups is not a number of records.
pub fn groups_overlap(counts: &CountPage) -> bool {
    counts.by.iter().flat_map(|field| &field.lists).any(|listing| *listing != Listing::Never)
}

/// The address of the records that have these values. There is none if a filter can't select one of them.
pub fn records_href<'a>(
    values: impl Iterator<Item = (&'a FieldPath, Option<&'a str>)>,
    bucket_ms: Option<i64>,
) -> Option<String> {
    let mut changes = vec![
        ("counts", String::new()),
        ("offset", String::new()),
        ("time", String::new()),
        ("from", String::new()),
    ];
    let mut fields = Vec::new();
    let in_address = |name| location::param(name).and_then(|time| time.parse::<Time>().ok());
    for (field, json) in values {
        match field.path.as_str() {
            BY_PARTITION => changes.push(("partition", json?.to_owned())),
            BY_TIME => {
                let start: Time = serde_json::from_str(json?).ok()?;
                let end = Time::from_timestamp_millis(start.timestamp_millis() + bucket_ms?)?;
                changes.push((
                    "since",
                    format::rfc_3339(in_address("since").map_or(start, |since| since.max(start))),
                ));
                changes.push((
                    "until",
                    format::rfc_3339(in_address("until").map_or(end, |until| until.min(end))),
                ));
            }
            _ => fields.push((field, json)),
        }
    }
    if !fields.is_empty() {
        let condition = filters::having(&fields)?;
        changes.push((
            "filter",
            location::param("filter")
                .map_or(condition.clone(), |earlier| filters::both(&earlier, &condition)),
        ));
    }
    Some(location::refiltered(&Vec::from_iter(changes.iter().map(|(name, value)| (*name, value.as_str())))))
}

fn rows(counts: &CountPage) -> Vec<Row> {
    let other = counts.other.as_ref().map(|other| other.count);
    let comparable_other = other.filter(|_| !groups_overlap(counts));
    let largest = counts.items.iter().map(|group| group.count).chain(comparable_other).max().unwrap_or(0);
    let share = |count| format::percent(count, counts.matches);
    let groups = counts.items.iter().cloned().enumerate().map(
        |(position, CountedGroup { values, count, error, measures })| Row {
            href: records_href(counts.by.iter().zip(values.iter().map(Option::as_deref)), counts.bucket_ms),
            position,
            values: Some(values),
            count,
            error,
            measures,
            largest,
            share: Some(share(count)),
        },
    );
    let rest = other.map(|count| Row {
        position: usize::MAX,
        values: None,
        count,
        error: 0,
        measures: Vec::new(),
        href: None,
        largest,
        share: comparable_other.map(share),
    });
    groups.chain(rest).collect()
}

pub fn table(counts: RwSignal<Option<CountPage>>) -> AnyView {
    let rows = Memo::new(move |_| counts.read().as_ref().map(rows).unwrap_or_default());
    let heads = move || {
        let counts = counts.read();
        let counts = counts.as_ref()?;
        Some((Vec::from_iter(counts.by.iter().map(|field| field.path.clone())), counts.measures.clone()))
    };
    keyed(heads, move |(by, measures)| {
        let values = by.iter().enumerate().map(|(index, path)| value_column(index, interned(path)));
        let measures = measures.iter().enumerate().map(|(index, name)| {
            let cell = move |row: &Row| text::or_none(row.measures.get(index).and_then(measurement));
            Column::new(interned(name), cell).numeric().sort(interned(name))
        });
        let counts = [
            Column::new("Records", count).numeric().sort("count"),
            Column::new("Share", |row: &Row| {
                text::or_none(row.share.clone().map(|share| text::bar(row.count, row.largest, share)))
            })
            .class("share"),
        ];
        let nothing = || {
            states::empty(icon::SEARCH, "Nothing counted", "None of the records that Weir has read matches.")
        };
        let columns = values.chain(counts).chain(measures).collect();
        table::table(
            "Counts",
            rows,
            |row| row.position.to_string(),
            columns,
            Sorted::ByServer("-count"),
            nothing,
        )
    })
}

fn value_column(index: usize, path: &'static str) -> Column<Row> {
    let cell = move |row: &Row| {
        let Some(values) = &row.values else { return text::dim("All others") };
        let json = values.get(index).and_then(Option::as_deref);
        let time = json.filter(|_| path == BY_TIME).and_then(|json| serde_json::from_str(json).ok());
        let shown = time.map_or_else(|| payload::json_value(json), text::time);
        match &row.href {
            Some(href) => {
                view! { <a class="value" href=href.clone() title="Show these records">{shown}</a> }.into_any()
            }
            None => view! { <span class="value">{shown}</span> }.into_any(),
        }
    };
    let title = match path {
        BY_TIME => "Time",
        BY_PARTITION => "Partition",
        path => path,
    };
    Column::new(title, cell).sort(path)
}

fn count(row: &Row) -> String {
    match row.error {
        0 if row.share.is_none() => format::counted(row.count, "value"),
        0 => format::count(row.count),
        error => format!("{} to {}", format::count(row.count), format::count(row.count + error)),
    }
}

fn measurement(Measurement { value, quality, reason }: &Measurement) -> Option<AnyView> {
    let sign = if *quality == Quality::Exact { "" } else { "≈ " };
    Some(view! { <span title=reason.clone()>{sign}{format::decimal(value.as_ref()?)}</span> }.into_any())
}
