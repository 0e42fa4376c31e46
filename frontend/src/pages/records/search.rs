//! What to look for, and a search's progress and matches.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use weir_model::search::ScanProgress;

use super::stream::{Phase, RecordStream};
use super::{RecordBrowser, builder, listing, query};
use crate::components::{controls, figure, icon, keyed, states, when};
use crate::{format, location};

const MATCHES_AT_A_TIME: i64 = 100;
/// Each with its label, and an example.
const MODES: [(&str, &str, &str); 6] = [
    ("contains", "Text anywhere", "4711"),
    ("in_key", "Text in the key", "4711"),
    ("in_value", "Text in the value", "4711"),
    ("in_headers", "Text in a header", "trace-id"),
    ("key", "Exact key", "order-4711"),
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
    let within = mode.strip_prefix("in_").filter(|_| !text.is_empty());
    let only = |wanted: &str| if mode == wanted { text } else { "" };
    let of_key = |name| location::param(name).filter(|_| !only("key").is_empty()).unwrap_or_default();
    location::refiltered(&[
        ("contains", within.map_or(only("contains"), |_| text)),
        ("within", within.unwrap_or_default()),
        ("key", only("key")),
        ("filter", only("filter")),
        ("key_partition", &of_key("key_partition")),
        ("current", &of_key("current")),
    ])
}

pub fn form(browser: RecordBrowser) -> AnyView {
    let asked = Memo::new(|_| in_address());
    let mode = RwSignal::new(String::new());
    let typed = RwSignal::new(String::new());
    Effect::new(move || {
        mode.set(asked.get().0);
        typed.set(asked.get().1);
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match asked.get() == (mode.get(), typed.get()) {
            true => browser.again.notify(),
            false => location::go(&href(&mode.get(), &typed.get())),
        }
    };
    let modes = MODES.map(|(word, label, _)| (word.to_owned(), label.to_owned()));
    let example = move || MODES.iter().find(|(word, ..)| *mode.read() == *word).map(|(.., example)| *example);
    let of_key = || {
        let current = when(|| !query::is_tail(), || controls::toggle("current", "Only its current value"));
        (controls::toggle("key_partition", "Only its partition"), current).into_any()
    };
    view! {
        <form class="toolbar" role="search" aria-label="Records" on:submit=submit>
            {controls::select(
                "Find",
                Signal::stored(modes.into()),
                move || mode.get(),
                move |word| mode.set(word),
            )}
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
            {when(
                move || !asked.read().1.is_empty(),
                || {
                    view! {
                        <a class="button" href=move || href("contains", "")>
                            "Clear"
                        </a>
                    }
                        .into_any()
                },
            )}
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
    let is_whole = move || stream.phase.get() == Phase::Ended && stream.next_cursor.read().is_none();
    let verdict = move || {
        let matches = format::counted(browser.rows.read().len() as i64, "record");
        match stream.phase.get() {
            Phase::Running => "Searching…".to_owned(),
            Phase::Stopped => format!("Stopped, with {matches} found"),
            Phase::Ended if is_whole() => format!("Found {matches}"),
            Phase::Ended => format!("Found {matches} so far"),
        }
    };
    let control = keyed(
        move || Some((stream.phase.get(), stream.next_cursor.get())),
        move |state| match state {
            (Phase::Running, _) => view! {
                <button on:click=move |_| stream.stop()>{icon::STOP.view()}"Stop"</button>
            }
            .into_any(),
            (_, Some(cursor)) => view! {
                <button on:click=move |_| read(cursor.clone())>"Search on"{icon::NEXT.view()}</button>
            }
            .into_any(),
            _ => view! {
                <button on:click=move |_| browser.again.notify()>{icon::REFRESH.view()}"Search again"</button>
            }
            .into_any(),
        },
    );
    let share = move || match stream.scan.read().as_ref() {
        _ if is_whole() => 1.0,
        scan => scan.map_or(0.0, |scan| scan.offsets_done as f64 / scan.offsets_total.max(1) as f64),
    };
    let nothing = move || {
        (move || match is_whole() {
            true => states::empty(
                icon::SEARCH,
                "No record matches",
                "Text is compared byte for byte, so letter case counts.",
            ),
            false => {
                states::empty(icon::SEARCH, "No match so far", "Part of the topic has not been searched.")
            }
        })
        .into_any()
    };
    let scanned =
        move || stream.scan.read().as_ref().map(|scan| figures(scan, stream.phase.get() == Phase::Running));
    view! {
            {stream.problem_banner()}
    <div class="scan" hidden=move || stream.problem.read().is_some() && stream.scan.read().is_none()>
                <strong role="status">{verdict}</strong>
                <progress aria-label="Offsets searched" value=share></progress>
                <span class="dim">{scanned}</span>
                {control}
            </div>
            {states::notices(Memo::new(move |_| stream.notices.get()))}
            {when(
                move || stream.problem.read().is_none() || !browser.rows.read().is_empty(),
                move || listing::view(browser, nothing),
            )}
        }
    .into_any()
}

fn figures(scan: &ScanProgress, is_running: bool) -> AnyView {
    let rate = format::size_text(scan.bytes.saturating_mul(1000) / scan.elapsed_ms.max(1));
    let time = match scan.remaining_ms.filter(|_| is_running) {
        Some(left) => format!("{} left", format::duration(left)),
        None => format::duration(scan.elapsed_ms),
    };
    let unevaluable = (scan.unevaluable.value > Some(0))
        .then(|| (" · ", figure::count(&scan.unevaluable, "Records not evaluated"), " not evaluated"));
    (
        format!(
            "{} · {} · {rate}/s · {time}",
            format::counted(scan.records, "record"),
            format::size_text(scan.bytes)
        ),
        unevaluable,
    )
        .into_any()
}
