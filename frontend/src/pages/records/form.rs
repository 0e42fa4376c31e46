//! Chooses where a browse begins, or to follow the end.

use std::time::Duration;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use weir_model::amounts;
use weir_model::records::BrowseFrom;

use super::query::{self, Mode, from};
use super::{RecordBrowser, actions, options};
use crate::components::{controls, icon, keyed, when};
use crate::{clock, format, location};

const STARTS: [(BrowseFrom, &str); 4] = [
    (BrowseFrom::Latest, "Latest"),
    (BrowseFrom::Earliest, "Earliest"),
    (BrowseFrom::Offset, "An offset"),
    (BrowseFrom::Time, "A time"),
];
/// How far back a browse from a time begins, until another time is chosen.
const DEFAULT_LOOKBACK: Duration = Duration::from_mins(15);

fn begin(from: BrowseFrom, at: &str) {
    let given = |wanted| if from == wanted { at } else { "" };
    let offset = given(BrowseFrom::Offset);
    let time = given(BrowseFrom::Time);
    location::go(&location::refiltered(&[
        ("from", from.as_str()),
        ("offset", offset),
        ("time", time),
        ("suspects", ""),
    ]));
}

pub fn view(browser: RecordBrowser, partition_count: Memo<i32>, more_controls: AnyView) -> AnyView {
    let partitions = Signal::derive(move || {
        let numbers = (0..partition_count.get()).map(|number| (number.to_string(), number.to_string()));
        [(String::new(), "All".to_owned())].into_iter().chain(numbers).collect()
    });
    let choose_partition = |number: String| location::go(&location::refiltered(&[("partition", &number)]));
    let starts = STARTS.map(|(from, label)| (from.as_str().to_owned(), label.to_owned()));
    let choose_start = |word: String| match BrowseFrom::parse(&word) {
        Some(BrowseFrom::Offset) => begin(BrowseFrom::Offset, "0"),
        Some(BrowseFrom::Time) => {
            begin(BrowseFrom::Time, &format::rfc_3339(clock::minute_before(DEFAULT_LOOKBACK)))
        }
        other => begin(other.unwrap_or(BrowseFrom::Latest), ""),
    };
    let position = move || {
        keyed(
            || BrowseFrom::parse(&from()),
            |from| match from {
                BrowseFrom::Offset => offset_form(),
                BrowseFrom::Time => time_form(),
                _ => ().into_any(),
            },
        )
    };
    let refresh = move |_| match location::param("cursor") {
        Some(_) => location::go(&location::refiltered(&[])),
        None => browser.again.notify(),
    };
    let start = move || {
        view! {
            {controls::select("From", Signal::stored(starts.to_vec()), from, choose_start)}
            {position()}
            {when(
                move || browser.is_source() || !query::is_search(),
                move || view! { <button on:click=refresh>{icon::REFRESH.view()}"Refresh"</button> }.into_any(),
            )}
        }
        .into_any()
    };
    let option_count =
        || Some(options::count()).filter(|count| *count > 0).map(|count| format!(" ({count})"));
    view! {
        <div class="toolbar">
            {views()}
            {controls::select(
                "Partition",
                partitions,
                || location::param("partition").unwrap_or_default(),
                choose_partition,
            )} {when(|| matches!(query::mode(), Mode::Browse | Mode::Search), start)}
            {when(move || !browser.is_source() && query::mode() != Mode::Counts, || controls::toggle("tail", "Live tail"))}
            {more_controls}
            <span class="cluster pushed">
                <button aria-haspopup="dialog" on:click=move |_| options::open(browser)>
                    {icon::SLIDERS.view()}
                    <span>"Options"{option_count}</span>
                </button>
                {move || matches!(query::mode(), Mode::Browse | Mode::Search).then(|| actions::publish_all_button(browser))}
                {move || {
                    let buttons = || ((query::mode() != Mode::Counts).then(|| actions::export_button(browser)), actions::produce_button(browser));
                    (!browser.is_source()).then(buttons)
                }}
            </span>
        </div>
        {when(|| query::mode() != Mode::Tail && !narrowings().is_empty(), ranges)}
    }
    .into_any()
}

fn views() -> AnyView {
    let segments = [("List", ""), ("Count", "true")].map(|(label, counts)| {
        let choose = move || location::go(&location::refiltered(&[("counts", counts), ("tail", "")]));
        controls::segment(
            label,
            label.into_any(),
            move || (query::mode() == Mode::Counts) != counts.is_empty(),
            choose,
        )
    });
    view! { <div class="segments" role="group" aria-label="How to show the records">{segments}</div> }
        .into_any()
}

/// The criteria that the search's own form does not show. It shows a filter before a key, and a key before text.
fn narrowings() -> Vec<&'static str> {
    let criteria = location::params(&["filter", "key", "contains"]).into_iter().skip(1);
    criteria
        .chain(location::params(&[
            "origin",
            "cause",
            "min_offset",
            "max_offset",
            "since",
            "until",
            "landed_since",
            "landed_until",
        ]))
        .map(|(name, _)| name)
        .collect()
}

fn ranges() -> AnyView {
    let chips = || narrowings().into_iter().map(controls::active_filter).collect_view();
    view! { <div class="toolbar">{chips}</div> }.into_any()
}

fn offset_form() -> AnyView {
    let shown = Memo::new(|_| location::param("offset").unwrap_or_default());
    let input = view! {
        <input
            name="at"
            required
            inputmode="numeric"
            pattern="[0-9 ,_]+"
            title="A whole number"
            aria-label="Offset"
            prop:value=shown
        />
    };
    form(input.into_any(), |typed| {
        // What is no number goes to the server as it was typed, so that its refusal is shown.
        let offset = amounts::whole_number(&typed).map_or(typed.clone(), |offset| offset.to_string());
        begin(BrowseFrom::Offset, &offset)
    })
}

fn time_form() -> AnyView {
    let time = Memo::new(|_| location::param("time")?.replace(' ', "+").parse().ok());
    let shown = move || time.get().map(format::clock_input).unwrap_or_default();
    let input = view! {
        <input
            name="at"
            required
            type="datetime-local"
            step="any"
            max="9999-12-31T23:59"
            aria-label="Time"
            prop:value=shown
        />
        <span class="dim">{move || time.get().map(|time| format::clock(time).1)}</span>
    };
    form(input.into_any(), |typed| {
        begin(BrowseFrom::Time, &format::rfc_3339(format::time_on_clock(&typed).unwrap_or_default()))
    })
}

fn form(input: AnyView, submit: fn(String)) -> AnyView {
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(input) = crate::dom::first("input[name=at]") {
            submit(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlInputElement>(input).value());
        }
    };
    view! {
        <form class="cluster" on:submit=on_submit>
            {input}
            <button class="primary">"Go"</button>
        </form>
    }
    .into_any()
}
