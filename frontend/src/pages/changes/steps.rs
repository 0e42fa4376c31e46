//! The steps of a change, with their values before and after.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::changes::{Step, StepOutcome};

use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, states, text};
use crate::format;

pub fn view(steps: Memo<Vec<Step>>) -> AnyView {
    let value = |value: &Option<String>| text::or_none(value.as_deref().map(text::identifier));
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

fn outcome(step: &Step) -> AnyView {
    let badge = match step.outcome {
        Some(Open::Known(StepOutcome::Applied)) => badge::badge(Tone::Good, "Applied"),
        Some(Open::Known(StepOutcome::Failed)) => badge::badge(Tone::Bad, "Failed"),
        Some(Open::Known(StepOutcome::Unknown)) => badge::badge(Tone::Warning, "Unknown"),
        Some(Open::Other(word)) => badge::badge(Tone::Neutral, format::word(word)),
        None => text::or_none(None),
    };
    view! { <div class="two-lines">{badge}{step.detail.clone().map(text::dim)}</div> }.into_any()
}
