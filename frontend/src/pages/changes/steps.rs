//! The steps of a change, with their values before and after.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::changes::{Step, StepOutcome};

use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, states, text};
use crate::format;

/// A value of more characters than this is wrapped, since its end may be the part that differs.
const SHORT_VALUE: usize = 28;

pub fn view(steps: Memo<Vec<Step>>) -> AnyView {
    let value = |value: &Option<String>| text::or_none(value.as_deref().map(whole_value));
    let columns = vec![
        Column::new("Step", |step: &Step| format::name(&step.target)).class("prose"),
        Column::new("Before", move |step: &Step| value(&step.before)),
        Column::new("After", move |step: &Step| value(&step.after)),
        Column::new("Result", outcome).class("prose"),
    ];
    table(
        "Steps",
        steps,
        |step| step.target.clone(),
        columns,
        Sorted::No,
        || states::empty(icon::INFO, "No steps", "There was nothing to do."),
    )
}

fn whole_value(value: &str) -> AnyView {
    if value.chars().count() <= SHORT_VALUE {
        return text::identifier(value);
    }
    view! { <code class="verbatim long-value">{format::name(value)}</code> }.into_any()
}

fn outcome(step: &Step) -> AnyView {
    let badge = match step.outcome {
        Some(Open::Known(StepOutcome::Applied)) => badge::badge(Tone::Good, "Applied"),
        Some(Open::Known(StepOutcome::Failed)) => badge::badge(Tone::Bad, "Failed"),
        Some(Open::Known(StepOutcome::Cancelled)) => badge::badge(Tone::Neutral, "Cancelled"),
        Some(Open::Known(StepOutcome::Unknown)) => badge::badge(Tone::Warning, "Unknown"),
        Some(Open::Other(word)) => badge::badge(Tone::Neutral, format::word(word)),
        None => text::or_none(None),
    };
    view! { <div class="two-lines">{badge}{step.detail.clone().map(text::dim)}</div> }.into_any()
}
