//! What to look for, and a search's progress and matches.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::query::Mode;
use super::stream::RecordStream;
use super::{RecordBrowser, builder, listing, progress, query};
use crate::components::{controls, icon, states, when};
use crate::location;

pub const MATCHES_AT_A_TIME: i64 = 100;
/// Each with its label, and an example.
const MODES: [(&str, &str, &str); 6] = [
    ("contains", "Text anywhere", "Such as order-4711"),
    ("in_key", "Text in the key", "Such as order-4711"),
    ("in_value", "Text in the value", "Such as order-4711"),
    ("in_headers", "Text in a header", "Such as trace-id"),
    ("key", "Exact key", "Such as order-4711"),
    ("filter", "Filter", "value.total > 100 && headers.source == \"web\""),
];

fn in_address() -> (String, String) {
    let given =
        ["filter", "key", "contains"].into_iter().find_map(|name| Some((name, location::param(name)?)));
    let (name, text) = given.unwrap_or(("contains", String::new()));
    (
        location::param("within")
            .filter(|_| name == "contains")
            .map_or(name.to_owned(), |part| format!("in_{part}")),
        text,
    )
}

/// The current address, looking for this and nothing else.
pub fn href(mode: &str, text: &str) -> String {
    href_with(mode, text, &[])
}

fn href_with(mode: &str, text: &str, also: &[(&str, &str)]) -> String {
    let within = mode.strip_prefix("in_").filter(|_| !text.is_empty());
    let only = |wanted: &str| if mode == wanted { text } else { "" };
    let of_key = |name| location::param(name).filter(|_| !only("key").is_empty()).unwrap_or_default();
    let (key_partition, current) = (of_key("key_partition"), of_key("current"));
    let criteria = [
        ("contains", within.map_or(only("contains"), |_| text)),
        ("within", within.unwrap_or_default()),
        ("key", only("key")),
        ("filter", only("filter")),
        ("key_partition", &key_partition),
        ("current", &current),
    ];
    location::refiltered(&[&criteria, also].concat())
}

/// The choice of where to look, and the text that is typed.
#[derive(Clone, Copy)]
pub struct SearchBox {
    asked: Memo<(String, String)>,
    mode: RwSignal<String>,
    typed: RwSignal<String>,
}

impl SearchBox {
    pub fn new() -> Self {
        let search = Self {
            asked: Memo::new(|_| in_address()),
            mode: RwSignal::default(),
            typed: RwSignal::default(),
        };
        Effect::new(move || {
            search.mode.set(search.asked.get().0);
            search.typed.set(search.asked.get().1);
        });
        search
    }

    pub fn is_changed(self) -> bool {
        self.asked.get() != (self.mode.get(), self.typed.get())
    }

    /// The current address, looking for what is typed, and with these other changes.
    pub fn href(self, also: &[(&str, &str)]) -> String {
        href_with(&self.mode.get(), &self.typed.get(), also)
    }

    pub fn view(self) -> AnyView {
        let Self { mode, typed, .. } = self;
        let modes = MODES.map(|(word, label, _)| (word.to_owned(), label.to_owned()));
        let example =
            move || MODES.iter().find(|(word, ..)| *mode.read() == *word).map(|(.., example)| *example);
        view! {
            {controls::select("Find", Signal::stored(modes.into()), move || mode.get(), move |word| mode.set(word))}
            <label class="search wide">
                {icon::SEARCH.view()}
                <input
                    type="search"
                    aria-label="What to find"
                    placeholder=example
                    aria-keyshortcuts="/"
                    spellcheck="false"
                    prop:value=typed
                    on:input=move |event| typed.set(event_target_value(&event))
                />
            </label>
            <button class="primary">"Search"</button>
        }
        .into_any()
    }
}

pub fn form(browser: RecordBrowser) -> AnyView {
    let search = SearchBox::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if search.is_changed() { location::go(&search.href(&[])) } else { browser.again.notify() }
    };
    let clear = || view! { <a class="button" href=move || href("contains", "")>"Clear"</a> }.into_any();
    let of_key = || {
        let current = when(
            || query::mode() == Mode::Search,
            || controls::toggle("current", "Only the key's current value"),
        );
        (controls::toggle("key_partition", "Only the key's partition"), current).into_any()
    };
    view! {
        <form class="toolbar" role="search" aria-label="Records" on:submit=submit>
            {search.view()}
            {when(move || !search.asked.read().1.is_empty(), clear)}
            <button type="button" aria-haspopup="dialog" on:click=move |_| builder::open(browser)>
                "Build a filter"
            </button>
            {when(move || location::param("key").is_some() && !browser.is_source(), of_key)}
        </form>
    }
    .into_any()
}

pub fn results(browser: RecordBrowser) -> AnyView {
    let stream = RecordStream::new();
    browser.note_refusals(stream.problem);
    let call = Memo::new(move |_| browser.search_call(MATCHES_AT_A_TIME));
    let read = move |cursor: String| {
        stream.read(call.get_untracked().param("cursor", &cursor), move |found| {
            browser.rows.write().extend(found)
        })
    };
    Effect::new(move || {
        call.track();
        browser.again.track();
        browser.rows.set(Vec::new());
        read(String::new());
    });
    let nothing = move || no_match(stream, "Part of the topic has not been searched.");
    view! {
        {progress::of_search(stream, move || browser.rows.read().len(), read, browser.again)}
        {states::notices(Memo::new(move |_| stream.notices.get()))}
        {when(
            move || stream.problem.read().is_none() || !browser.rows.read().is_empty(),
            move || listing::view(browser, Signal::derive(query::fields), nothing),
        )}
    }
    .into_any()
}

/// `partly` says what has not been searched.
pub fn no_match(stream: RecordStream, partly: &'static str) -> AnyView {
    let state =
        move || match stream.has_ended() && stream.scan.read().as_ref().is_none_or(|scan| !scan.incomplete) {
            true => states::empty(
                icon::SEARCH,
                "No record matches",
                "Text is compared byte for byte, so the search is case-sensitive.",
            ),
            false => states::empty(icon::SEARCH, "No match so far", partly),
        };
    state.into_any()
}
