//! A figure, written so that its quality shows: "12,400", "≈ 12,400" or "Unavailable".

use leptos::prelude::*;
use weir_model::{Figure, Open, Quality};

use super::badge::{Tone, badge};
use super::dialog;
use crate::format;

/// `what` names the figure in the dialog that gives its reason.
pub fn count(figure: &Figure, what: &'static str) -> AnyView {
    explained(figure, what, "≈", figure.value.map(|value| (format::count(value), "")))
}

pub fn size(figure: &Figure, what: &'static str) -> AnyView {
    explained(figure, what, "≈", figure.value.map(format::size))
}

pub fn duration(figure: &Figure, what: &'static str) -> AnyView {
    explained(figure, what, "≈", figure.value.map(|ms| (format::duration(ms), "")))
}

/// A figure that can only be too high.
pub fn upper_bound(figure: &Figure, what: &'static str) -> AnyView {
    explained(figure, what, "≤", figure.value.map(|value| (format::count(value), "")))
}

/// A count that is a fault whenever it is not 0.
pub fn faults(figure: &Figure, what: &'static str, tone: Tone) -> AnyView {
    match figure.value {
        Some(faults @ 1..) => badge(tone, format::count(faults)),
        _ => count(figure, what),
    }
}

fn explained(
    figure: &Figure,
    what: &'static str,
    sign: &str,
    written: Option<(String, &'static str)>,
) -> AnyView {
    if let (Open::Known(Quality::Exact), Some((number, unit))) = (figure.quality, &written) {
        let exactly = figure.value.filter(|_| !unit.is_empty()).map(|bytes| format::counted(bytes, "byte"));
        return view! {
            <span class="figure" title=exactly>
                {with_unit(number.clone(), unit)}
            </span>
        }
        .into_any();
    }
    let shown = figure.clone();
    button(figure, what, sign, written, move || {
        let figure = shown.clone();
        dialog::open(move || dialog::titled("small", what.into(), dialog::close, reason(&figure)));
    })
}

/// A figure that opens its details.
pub fn button(
    figure: &Figure,
    what: &str,
    sign: &str,
    written: Option<(String, &'static str)>,
    open: impl Fn() + 'static,
) -> AnyView {
    let (number, unit, quality) = match (figure.quality, written) {
        (Open::Known(Quality::Exact), Some((number, unit))) => (number, unit, ""),
        (_, Some((number, unit))) => (format!("{sign} {number}"), unit, ", estimate"),
        (_, None) => ("Unavailable".to_owned(), "", ""),
    };
    let label = format!("{}{quality}: {what}", format!("{number} {unit}").trim_end());
    view! {
        <button
            class=format!("figure {}", figure.quality.as_str())
            aria-haspopup="dialog"
            aria-label=label
            title=figure.reason.clone()
            on:click=move |_| open()
        >
            {with_unit(number, unit)}
        </button>
    }
    .into_any()
}

pub fn reason(figure: &Figure) -> AnyView {
    let tone = if figure.quality == Quality::Estimate { Tone::Warning } else { Tone::Neutral };
    let quality = format::word(figure.quality.as_str());
    figure
        .reason
        .clone()
        .map(|reason| view! { <p class="reason">{badge(tone, quality)}" "{reason}</p> })
        .into_any()
}

fn with_unit(number: String, unit: &'static str) -> AnyView {
    view! {
        {number}
        {(!unit.is_empty())
            .then(|| {
                view! {
                    " "
                    <span class="unit">{unit}</span>
                }
            })}
    }
    .into_any()
}
