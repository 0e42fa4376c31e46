//! The table of records, whether they come from a browse, a search or a tail.

use std::collections::BTreeSet;
use std::sync::Mutex;

use leptos::prelude::*;
use weir_model::Open;
use weir_model::records::{Record, Suspect, Visibility};

use super::{RecordBrowser, actions, address, dead_letters, describe, payload, position, query};
use crate::components::badge::{self, Tone};
use crate::components::suspects::{self, Commit};
use crate::components::table::{Column, Sorted, table};
use crate::components::{keyed, text};
use crate::{format, location};

pub fn view(browser: RecordBrowser, nothing: impl Fn() -> AnyView + Clone + Send + 'static) -> AnyView {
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
        move || Some((query::fields(), has_dead_letters.get())),
        move |(fields, has_dead_letters)| {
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
    fields: Vec<String>,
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
        value,
        Column::new("Size", size).numeric().minor(),
        Column::unlabelled("Actions", move |record: &Record| actions::row_button(browser, record)),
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
    first.into_iter().chain(original).chain(fields.into_iter().map(field)).chain(last).collect()
}

fn field(path: String) -> Column<Record> {
    let cell = |record: &Record, path: &str| {
        let json = record.fields.as_ref()?.get(path)?;
        Some(
            view! {
                <span class="preview">
                    <code>{serde_json::from_str::<String>(json).unwrap_or(json.clone())}</code>
                </span>
            }
            .into_any(),
        )
    };
    Column::new(interned(&path), move |record: &Record| text::or_none(cell(record, &path))).class("key")
}

/// A column's title lives as long as the app, so each is kept once.
pub fn interned(title: &str) -> &'static str {
    static TITLES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let Ok(mut titles) = TITLES.lock() else { return "" };
    let kept = titles.get(title).copied().unwrap_or_else(|| title.to_owned().leak());
    titles.insert(kept);
    kept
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
        Column::new("Time", |record: &Record| text::or_none(record.timestamp.map(text::time))).minor(),
        Column::new("Key", |record: &Record| payload::preview(record.key.as_ref(), "Null"))
            .class("key")
            .minor(),
        Column::new("Value", |record: &Record| payload::preview(record.value.as_ref(), "Tombstone"))
            .class("fill"),
    ]
}
