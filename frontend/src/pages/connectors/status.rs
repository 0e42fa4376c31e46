//! How a connector and its tasks are doing.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::connect::{Connector, ConnectorState, ConnectorStatus, ConnectorType};

use crate::components::badge::{self, Tone};
use crate::components::{self, text};
use crate::format;

/// Such as "Running", or "1 of 3 tasks failed".
pub fn words(connector: &Connector) -> String {
    match (connector.status.known(), connector.failed_tasks, connector.task_count) {
        (Some(ConnectorStatus::TasksFailed), Some(failed), Some(all)) => {
            format!("{} of {} failed", format::count(failed.into()), format::counted(all.into(), "task"))
        }
        _ => format::word(connector.status.as_str()),
    }
}

pub fn has_failed(connector: &Connector) -> bool {
    connector.status.is_known_and(ConnectorStatus::has_failed)
}

pub fn of_connector(connector: &Connector) -> AnyView {
    let tone = match connector.status.known() {
        Some(ConnectorStatus::Running) => Tone::Good,
        Some(ConnectorStatus::Starting) => Tone::Info,
        Some(ConnectorStatus::NoTasks) => Tone::Warning,
        Some(ConnectorStatus::TasksFailed | ConnectorStatus::Failed) => Tone::Bad,
        Some(ConnectorStatus::Paused | ConnectorStatus::Stopped | ConnectorStatus::Unknown) | None => {
            Tone::Neutral
        }
    };
    badge::badge(tone, words(connector))
}

pub fn of_task(state: Open<ConnectorState>) -> AnyView {
    let tone = match state.known() {
        Some(ConnectorState::Running) => Tone::Good,
        Some(ConnectorState::Restarting | ConnectorState::Unassigned) => Tone::Info,
        Some(ConnectorState::Failed) => Tone::Bad,
        Some(ConnectorState::Paused | ConnectorState::Stopped | ConnectorState::Unknown) | None => {
            Tone::Neutral
        }
    };
    badge::badge(tone, format::word(state.as_str()))
}

/// For a list, which shows only the beginning of a long cause.
pub fn with_cause(connector: &Connector) -> AnyView {
    let cause = connector.cause.clone().map(|cause| {
        let whole = cause.clone();
        view! {
            <span class="dim cause" title=whole>
                {cause}
            </span>
        }
    });
    view! { <div class="two-lines">{of_connector(connector)}{cause}</div> }.into_any()
}

/// Only a sink has a lag.
pub fn lag(cluster: &str, connector: &Connector) -> AnyView {
    match (&connector.lag, &connector.group) {
        (Some(lag), Some(group)) if lag.value.is_some() => components::lag::sum(cluster, group, None, lag),
        (Some(lag), _) => components::lag::explained(lag),
        (None, _) if connector.kind == ConnectorType::Source => text::or_none(None),
        (None, _) => text::or_unknown(None),
    }
}
