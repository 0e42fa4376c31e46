//! The table of records, whether they come from a browse, a search or a tail.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::records::{Record, Suspect, Visibility};

use super::{RecordBrowser, actions, address, dead_letters, describe, payload, position};
use crate::components::badge::{self, Tone};
use crate::components::suspects::{self, Commit};
use crate::components::table::{Column, Sorted, table};
use crate::components::{keyed, text};
use crate::{format, location};

/// `asked` are the fields that the server picks out of each record.
pub fn view(
    browser: RecordBrowser,
    asked: Signal<Vec<String>>,
    nothing: impl Fn() -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let rows = Memo::new(move |_| browser.rows.get());
    Effect::new(move || {
        browser
            .selected
            .write()
            .retain(|selected| rows.read().iter().any(|record| position(record) == *selected))
    });
    let found = RwSignal::default();
    let stalled_at = move || {
        location::param("suspects").filter(|_| !browser.is_source())?;
        let partition = location::param("partition")?.parse().ok()?;
        let offset = location::param("offset")?.parse().ok()?;
        Some(Commit { topic: browser.topic.get_value(), partition, offset })
    };
    let suspects =
        keyed(stalled_at, move |commit| suspects::view(browser.cluster.get_value(), commit, found));
    let has_dead_letters =
        Memo::new(move |_| browser.sample.read().iter().any(|record| record.dead_letter.is_some()));
    let listed = keyed(
        move || Some((browser.shown_fields(), asked.get(), has_dead_letters.get())),
        move |(fields, asked, has_dead_letters)| {
            let fields =
                fields.iter().map(|path| super::columns::field(path.clone(), asked.contains(path))).collect();
            table(
                "Records",
                rows,
                |record| address(position(record)),
                columns(browser, fields, has_dead_letters, found),
                Sorted::No,
                nothing.clone(),
            )
        },
    );
    (suspects, listed, actions::selection_bar(browser, rows)).into_any()
}

fn columns(
    browser: RecordBrowser,
    fields: Vec<Column<Record>>,
    has_dead_letters: bool,
    found: RwSignal<Vec<Suspect>>,
) -> Vec<Column<Record>> {
    let select = move |record: &Record| {
        let position = position(record);
        let toggle = move |_| {
            browser.selected.update(|selected| _ = selected.remove(&position) || selected.insert(position))
        };
        let label = format!("Select {}", describe(position));
        let is_selected = browser.selected.read().contains(&position);
        view! { <input type="checkbox" aria-label=label prop:checked=is_selected on:change=toggle /> }
            .into_any()
    };
    let has_generations =
        Memo::new(move |_| browser.rows.read().iter().any(|record| record.generation > Some(1)));
    let offset = move |record: &Record| {
        let href = location::changed(&[("record", &address(position(record)))]);
        view! {
            {record.visibility.map(|state| (visibility(state), " "))}
            {record.generation.filter(|_| has_generations.get()).map(|number| (badge::tag(format!("Generation {number}")), " "))}
            {suspects::mark(found, record.offset)}
            <a class="row-link" href=href aria-label=format!("Open {}", describe(position(record)))>
                {text::code(record.offset)}
            </a>
        }
    };
    let size = |record: &Record| {
        text::or_none(
            record
                .value
                .as_ref()
                .filter(|value| value.masked.is_none())
                .map(|value| text::dim(format::size_text(value.size))),
        )
    };
    let [_, time, key, value] = contents();
    let first = [
        Column::unlabelled("Selected", select),
        Column::new("Partition", |record: &Record| record.partition).numeric(),
        Column::new("Offset", offset).numeric(),
        time,
        key,
    ];
    let last = [
        Column::new("Size", size).numeric().minor(),
        Column::unlabelled("Actions", move |record: &Record| actions::row_button(browser, record)),
        value.below(),
    ];
    let original = move |record: &Record| {
        text::or_none(
            record
                .dead_letter
                .as_ref()
                .and_then(|letter| dead_letters::original(&browser.cluster.read_value(), letter)),
        )
    };
    let original = has_dead_letters.then(|| {
        Column::new("Original", original)
            .hint("The partition and the offset of the record that failed")
            .minor()
    });
    first.into_iter().chain(original).chain(fields).chain(last).collect()
}

pub fn visibility(visibility: Open<Visibility>) -> AnyView {
    match visibility {
        Open::Known(Visibility::Aborted) => badge::badge(Tone::Bad, "Aborted"),
        Open::Known(Visibility::Open) => badge::badge(Tone::Warning, "In an open transaction"),
        Open::Known(Visibility::Held) => badge::badge(Tone::Warning, "Held by a transaction"),
        Open::Other(word) => badge::badge(Tone::Neutral, format::word(word)),
    }
}

/// The columns for the records of one partition.
pub fn contents() -> [Column<Record>; 4] {
    [
        Column::new("Offset", |record: &Record| text::code(record.offset)).numeric(),
        Column::new("Time", |record: &Record| text::or_none(record.timestamp.map(text::record_time))).minor(),
        Column::new("Key", |record: &Record| payload::found(record.key.as_ref(), "Null", &needle("key")))
            .class("key"),
        Column::new("Value", value_and_matching_header).class("fill"),
    ]
}

/// The text that the address's search looks for in this part of a record. It is empty if there is none.
fn needle(part: &str) -> String {
    let contains =
        location::param("contains").filter(|_| location::param("within").is_none_or(|within| within == part));
    contains.or(location::param("key").filter(|_| part == "key")).unwrap_or_default()
}

fn value_and_matching_header(record: &Record) -> AnyView {
    let needle_in_headers = needle("headers");
    let lines = record.headers.iter().filter(|_| !needle_in_headers.is_empty()).map(|header| {
        format!(
            "{}: {}",
            header.key,
            header.value.as_ref().and_then(|value| value.data.as_deref()).unwrap_or_default()
        )
    });
    let header = lines.into_iter().find(|line| line.contains(&needle_in_headers)).map(|line| {
        view! { <span class="preview">{badge::tag("Header")}{payload::marked(&line, false, &needle_in_headers)}</span> }
    });
    (payload::found(record.value.as_ref(), "Tombstone", &needle("value")), header).into_any()
}
