//! A connector's tasks, and why it or they have failed.

use leptos::prelude::*;
use weir_model::connect::{ConnectorDetail, ConnectorStatus, ConnectorTask};

use super::detail::Detail;
use super::status;
use crate::components::table::{Column, Sorted, table};
use crate::components::{editing, icon, states, text};

pub fn tab(detail: Detail) -> AnyView {
    let cause = |task: &ConnectorTask| {
        text::or_none(
            task.cause.clone().map(|cause| view! { <span class="verbatim">{cause}</span> }.into_any()),
        )
    };
    let columns = vec![
        Column::new("Task", |task: &ConnectorTask| task.id),
        Column::new("State", |task: &ConnectorTask| status::of_task(task.state)),
        Column::new("Root cause", cause).class("prose"),
        Column::new("Worker", |task: &ConnectorTask| text::or_none(task.worker.as_deref().map(text::name))),
        Column::unlabelled("Trace", |task: &ConnectorTask| {
            task.trace.clone().map(|trace| trace_button(format!("task {}", task.id), trace)).into_any()
        }),
    ];
    let rows = detail.part(|detail| detail.tasks.clone());
    table("Tasks", rows, |task| task.id.to_string(), columns, Sorted::No, move || detail.show(no_tasks))
}

fn no_tasks(detail: &ConnectorDetail) -> AnyView {
    let (title, hint) = match detail.summary.status.known() {
        Some(ConnectorStatus::Unknown) | None => {
            ("The tasks could not be read", "The Connect cluster does not answer.")
        }
        Some(ConnectorStatus::Stopped) => {
            ("No tasks", "A stopped connector has no tasks. Resume the connector to start them.")
        }
        Some(ConnectorStatus::Failed) => {
            ("No tasks", "The connector has failed and has not started any tasks.")
        }
        Some(_) => ("No tasks", "The connector has not started any tasks, so it copies nothing."),
    };
    states::empty(icon::PLUG, title, hint)
}

/// The first root cause, which stays in sight on every tab.
pub fn failure(ConnectorDetail { summary, trace, .. }: &ConnectorDetail) -> AnyView {
    if !status::has_failed(summary) {
        return ().into_any();
    }
    let lead = match summary.status.known() {
        Some(ConnectorStatus::Failed) => "The connector has failed. ".to_owned(),
        _ => format!("{}. ", status::words(summary)),
    };
    view! {
        <div class="banner bad" role="status">
            {icon::ALERT.view()}
            <p>
                <strong>{lead}</strong>
                {summary.cause.clone()}
                " "
                {trace.clone().map(|trace| trace_button("the connector".into(), trace))}
            </p>
        </div>
    }
    .into_any()
}

fn trace_button(owner: String, trace: String) -> AnyView {
    let title = format!("Stack trace of {owner}");
    editing::button("Show the trace", &format!("of {owner}"), move || {
        let trace = trace.clone();
        editing::open("wide", title.clone(), move || trace_view(trace.clone()));
    })
}

fn trace_view(trace: String) -> AnyView {
    let copied = trace.clone();
    view! {
        <pre class="payload" tabindex="0" role="group" aria-label="The stack trace">
            {trace}
        </pre>
        <div class="toolbar">
            <button on:click=move |_| text::copy("stack trace", copied.clone())>
                {icon::COPY.view()}
                "Copy the trace"
            </button>
        </div>
    }
    .into_any()
}
