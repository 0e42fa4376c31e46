//! Filters and buttons. A filter's value lives in the address, and changing it goes back to the first page.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use leptos::prelude::*;

use super::icon;
use crate::{format, location};

const TYPING_PAUSE: Duration = Duration::from_millis(150);

fn set(param: &str, value: &str) -> String {
    location::refiltered(&[(param, value)])
}

pub fn search(param: &'static str, label: &'static str) -> AnyView {
    let in_address = Memo::new(move |_| location::param(param).unwrap_or_default());
    let pending = StoredValue::new(None::<TimeoutHandle>);
    let cancel = move || pending.try_get_value().flatten().map_or((), |timer| timer.clear());
    on_cleanup(cancel);
    let typed = move |event| {
        cancel();
        let text = event_target_value(&event);
        pending.set_value(
            set_timeout_with_handle(move || location::replace(&set(param, &text)), TYPING_PAUSE).ok(),
        );
    };
    view! {
        <label class="search">
            {icon::SEARCH.view()}
            <input
                type="search"
                aria-label=label
                placeholder=label
                aria-keyshortcuts="/"
                spellcheck="false"
                prop:value=in_address
                on:input=typed
            /> <kbd aria-hidden="true">"/"</kbd>
        </label>
    }
    .into_any()
}

/// A filter on one of the API's enumerations.
pub fn filter(param: &'static str, label: &'static str, words: Vec<&'static str>) -> AnyView {
    let options = words.into_iter().map(|word| (word.to_owned(), format::word(word)));
    let options: Vec<_> = [(String::new(), "All".to_owned())].into_iter().chain(options).collect();
    select(
        label,
        Signal::stored(options),
        move || location::param(param).unwrap_or_default(),
        move |word| location::go(&set(param, &word)),
    )
}

/// `options` are values with their labels.
pub fn select(
    label: &'static str,
    options: Signal<Vec<(String, String)>>,
    chosen: impl Fn() -> String + Send + Sync + 'static,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    let chosen = Memo::new(move |_| chosen());
    let option = move |(value, label): (String, String)| {
        view! {
            <option value=value.clone() prop:selected=move || *chosen.read() == value>
                {label}
            </option>
        }
    };
    view! {
        <label class="select">
            <span>{label}</span>
            <select aria-label=label on:change=move |event| choose(event_target_value(&event))>
                <For each=move || options.get() key=Clone::clone children=option />
            </select>
        </label>
    }
    .into_any()
}

/// A time on the chosen zone's clock, or none.
pub fn time_filter(param: &'static str, label: &'static str) -> AnyView {
    let shown = Memo::new(move |_| {
        location::param(param).and_then(|time| time.parse().ok()).map(format::clock_input).unwrap_or_default()
    });
    // Each part of a date fires a change as it is typed, so it takes effect on leaving the field.
    let commit = move |event: web_sys::Event| {
        let typed = event_target_value(&event);
        if typed != shown.get() {
            location::go(&set(
                param,
                &format::time_on_clock(&typed).map(format::rfc_3339).unwrap_or_default(),
            ));
        }
    };
    view! {
        <label class="select">
            {label}
            <input
                type="datetime-local"
                max="9999-12-31T23:59"
                prop:value=shown
                on:blur=move |event| commit(event.into())
                on:keydown=move |press| {
                    if press.key() == "Enter" {
                        commit(press.into())
                    }
                }
            />
        </label>
    }
    .into_any()
}

/// Shows those of these filters that a link has set, each with a way to drop it.
pub fn active_filters(params: &'static [&'static str]) -> AnyView {
    (move || location::params(params).into_iter().map(|(param, _)| active_filter(param)).collect_view())
        .into_any()
}

pub fn active_filter(param: &'static str) -> AnyView {
    let value = location::param(param).unwrap_or_default();
    let time = value
        .parse()
        .ok()
        .filter(|_| param.ends_with("since") || param.ends_with("until"))
        .map(format::clock);
    let shown = time.map_or_else(|| format::name(&value), |(clock, zone)| format!("{clock} {zone}"));
    // `within` says where to look for the text, and means nothing without it.
    let also = if param == "contains" { "within" } else { param };
    chip(
        format!("{}: {shown}", parameter_label(param)),
        "filter",
        location::refiltered(&[(param, ""), (also, "")]),
    )
}

/// What the app's forms call a parameter of the address.
pub fn parameter_label(param: &str) -> String {
    match param {
        "until" => "Before".into(),
        "landed_since" => "Stored since".into(),
        "landed_until" => "Stored before".into(),
        "min_offset" => "Lowest offset".into(),
        "max_offset" => "Highest offset".into(),
        other => format::word(other),
    }
}

/// Something that is in force, as a link to the page without it. `kind` fits "Remove the …".
pub fn chip(text: String, kind: &str, href: String) -> AnyView {
    view! {
        <a class="button" href=href aria-label=format!("Remove the {kind} {text}")>
            <span class="name">{text.clone()}</span>
            {icon::CLOSE.view()}
        </a>
    }
    .into_any()
}

pub fn toggle(param: &'static str, label: &'static str) -> AnyView {
    let change =
        move |event| location::go(&set(param, if event_target_checked(&event) { "true" } else { "" }));
    view! {
        <label class="toggle">
            <input
                type="checkbox"
                prop:checked=move || location::param(param).is_some_and(|value| value == "true")
                on:change=change
            />
            {label}
        </label>
    }
    .into_any()
}

/// A button that does nothing, stays focusable, and says why on hover and on focus.
pub fn disabled(label: String, reason: String) -> AnyView {
    let id = new_id();
    view! {
        <span class="has-tip">
            <button type="button" aria-disabled="true" aria-describedby=id.clone()>
                {label}
            </button>
            <span class="tip" role="tooltip" id=id>
                {reason}
            </span>
        </span>
    }
    .into_any()
}

pub fn new_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("id-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// One of a row of buttons of which one is pressed.
pub fn segment(
    label: &'static str,
    content: AnyView,
    is_pressed: impl Fn() -> bool + Send + 'static,
    press: impl Fn() + 'static,
) -> AnyView {
    view! {
        <button
            aria-label=label
            title=label
            aria-pressed=move || is_pressed().to_string()
            on:click=move |_| press()
        >
            {content}
        </button>
    }
    .into_any()
}
