//! The columns that show single fields of the records.

use std::collections::BTreeSet;
use std::sync::Mutex;

use leptos::prelude::*;
use weir_display::columns::{self, FieldValue};
use weir_model::records::Record;

use super::{RecordBrowser, payload, query};
use crate::components::table::Column;
use crate::components::text;
use crate::location;

/// The address has this parameter once the user has chosen to see no field as a column.
pub const NO_FIELDS: &str = "no_fields";

/// They are chosen from the first records of each filter, so that the columns stay while more arrive.
pub fn default_fields(sample: RwSignal<Vec<Record>>) -> Memo<Vec<String>> {
    let chosen = Memo::new(move |last: Option<&(String, Vec<String>)>| {
        let filter = location::param("filter").unwrap_or_default();
        let sample = sample.read();
        match last {
            Some(last) if last.0 == filter && !last.1.is_empty() => last.clone(),
            _ => (filter.clone(), columns::telling_fields(&sample, &filter)),
        }
    });
    Memo::new(move |_| chosen.get().1)
}

impl RecordBrowser {
    pub(super) fn shown_fields(self) -> Vec<String> {
        match query::fields() {
            chosen if chosen.is_empty() && location::param(NO_FIELDS).is_none() => self.default_fields.get(),
            chosen => chosen,
        }
    }
}

/// `was_asked_for` says that the server picks this field out of each record.
pub fn field(path: String, was_asked_for: bool) -> Column<Record> {
    let title = interned(&path);
    let cell = move |record: &Record| {
        match columns::value_at(record, &path, was_asked_for) {
        FieldValue::Json(json) => {
            let is_filtered = columns::names_path(&location::param("filter").unwrap_or_default(), &path);
            payload::field_value(&json, is_filtered)
        }
        FieldValue::Absent => text::or_none(None),
        FieldValue::Unknown => {
            view! { <span class="dim" title="The record is too large for this list. Open it to see the field.">"Not shown"</span> }.into_any()
        }
    }
    };
    Column::new(title, cell).class("key").minor()
}

/// A column's title lives as long as the app, so each is kept once.
pub fn interned(title: &str) -> &'static str {
    static TITLES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let Ok(mut titles) = TITLES.lock() else { return "" };
    let kept = titles.get(title).copied().unwrap_or_else(|| title.to_owned().leak());
    titles.insert(kept);
    kept
}
