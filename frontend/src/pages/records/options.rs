//! How records are decoded and shown, and the ranges to keep to.

use std::collections::BTreeSet;

use leptos::prelude::*;
use weir_model::Page;
use weir_model::schemas::Subject;

use super::columns::NO_FIELDS;
use super::query::Mode;
use super::{RecordBrowser, builder, query};
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{dialog, editing, keyed};
use crate::{format, location};

const FORMATS: [(&str, &str); 14] = [
    ("", "The topic's default"),
    ("auto", "Detect"),
    ("text", "Text"),
    ("json", "JSON"),
    ("base64", "Base64"),
    ("integer", "Integer"),
    ("float", "Float"),
    ("double", "Double"),
    ("uuid", "UUID"),
    ("msgpack", "MessagePack"),
    ("windowed", "Kafka Streams' windowed key"),
    ("session_windowed", "Kafka Streams' session key"),
    ("consumer_offsets", "__consumer_offsets"),
    ("registry", "Schema registry"),
];
const UPLOADED: &str = "uploaded:";

/// How many are set.
pub fn count() -> usize {
    let for_tail = [&query::FORMATS[..], &["fields"]].concat();
    let others = if query::mode() == Mode::Tail {
        Vec::new()
    } else {
        [&query::RANGES[..], &["uncommitted"]].concat()
    };
    location::params(&[for_tail, others].concat()).len()
}

pub fn open(browser: RecordBrowser) {
    editing::open("wide", "Options".into(), move || untrack(|| editor(browser)));
}

fn editor(browser: RecordBrowser) -> AnyView {
    let given = |name| location::param(name).unwrap_or_default();
    let decoder = |label, format, schema| {
        Field::new(label, location::param(schema).map_or(given(format), |name| format!("{UPLOADED}{name}")))
    };
    let time =
        |label, name| Field::new(label, given(name).parse().map(format::clock_input).unwrap_or_default());
    let key = decoder("Key format", "key_format", "key_schema");
    let value = decoder("Value format", "value_format", "value_schema");
    let lowest = Field::new("Lowest offset", given("min_offset"));
    let highest = Field::new("Highest offset", given("max_offset"));
    let since = time("Since", "since");
    let until = time("Before", "until");
    let landing = [time("Stored since", "landed_since"), time("Stored before", "landed_until")];
    let columns = RwSignal::new(BTreeSet::from_iter(browser.shown_fields()));
    let columns_before = columns.get();
    // A tail begins at the end of the topic, and has only committed records.
    let has_ranges = query::mode() != Mode::Tail;
    let uncommitted = RwSignal::new(!given("uncommitted").is_empty());

    let subjects = browser.subjects();
    let uploads = subjects.part(|page: &Page<Subject>| {
        page.items
            .iter()
            .filter(|subject| subject.uploaded)
            .map(|subject| subject.name.clone())
            .collect::<Vec<_>>()
    });
    let formats = keyed(
        move || (!subjects.status.is_stale.get()).then(|| uploads.get()),
        move |uploads| {
            let options = FORMATS
                .map(|(word, label)| (word.to_owned(), label.to_owned()))
                .into_iter()
                .chain(uploads.into_iter().map(|name| (format!("{UPLOADED}{name}"), name)));
            form::row([key, value].map(|field| field.choice(options.clone())))
        },
    );
    let boxes = builder::with_fields(browser, move |known| {
        let has_any = !known.is_empty() || !columns.read_untracked().is_empty();
        has_any
            .then(|| {
                form::boxes("Fields to show as columns", columns, known.into_iter().map(|it| it.field.path))
            })
            .into_any()
    });
    let fields = view! {
        {formats}
        {boxes}
        <div class="stack" hidden=!has_ranges>
        {form::row([lowest.input(""), highest.input("")])}
        {form::row([since.time_input(""), until.time_input("")])}
        {browser.is_source().then(|| form::row(landing.map(|field| field.time_input(""))))}
        <label class="toggle" hidden=browser.is_source()>
            <input
                type="checkbox"
                prop:checked=uncommitted
                on:change=move |event| uncommitted.set(event_target_checked(&event))
            />
            "Also show the records of aborted and open transactions"
        </label>
        </div>
    };
    Form::new().view(fields.into_any(), "Apply", move || {
        let optional = |field: Field, read: fn(Field) -> Checked<String>| {
            if field.text().is_empty() { Ok(String::new()) } else { read(field) }
        };
        let [lowest, highest] = [lowest, highest]
            .map(|field| optional(field, |field| field.number::<u64>().map(|offset| offset.to_string())));
        let [since, until, landed_since, landed_until] = [since, until, landing[0], landing[1]]
            .map(|field| optional(field, |field| field.time().map(format::rfc_3339)));
        let [key, value] = [key, value].map(|field| {
            field
                .text()
                .strip_prefix(UPLOADED)
                .map_or((field.text(), String::new()), |name| (String::new(), name.to_owned()))
        });
        let (fields, no_fields) = match columns.get() {
            unchanged if unchanged == columns_before => (given("fields"), given(NO_FIELDS)),
            chosen => (Vec::from_iter(chosen).join(","), String::new()),
        };
        let href = location::refiltered(&[
            ("key_format", &key.0),
            ("key_schema", &key.1),
            ("value_format", &value.0),
            ("value_schema", &value.1),
            ("fields", &fields),
            (
                NO_FIELDS,
                if columns.read().is_empty() && !columns_before.is_empty() { "true" } else { &no_fields },
            ),
            ("min_offset", &lowest?),
            ("max_offset", &highest?),
            ("since", &since?),
            ("until", &until?),
            ("landed_since", &landed_since?),
            ("landed_until", &landed_until?),
            ("uncommitted", if uncommitted.get() { "true" } else { "" }),
        ]);
        dialog::close();
        location::go(&href);
        Ok(())
    })
}
