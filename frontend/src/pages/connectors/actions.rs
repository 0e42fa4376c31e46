//! What can be done with a connector.

use leptos::prelude::*;
use weir_client::connect::{
    preview_connector_deletion, preview_connector_restart, preview_connector_state_change,
};
use weir_model::changes::{ChangeKind, NoFields};
use weir_model::connect::{Connector, ConnectorRestart, ConnectorState, ConnectorStateChange, TargetState};

use super::status;
use crate::components::actions::Action;
use crate::components::{icon, keyed, states};
use crate::route::ClusterPage;
use crate::{location, session};

/// Why a change of this kind can't be made to the connector. A new one has no name yet.
pub fn refusal(kind: ChangeKind, name: Option<&str>) -> Option<String> {
    name.and_then(|name| session::connector_permission_refusal(kind.permission(), name))
        .or_else(|| session::change_refusal(kind, None, None))
}

/// Shows a form only to someone who can send it.
pub fn permitted(
    kind: ChangeKind,
    name: Option<String>,
    form: impl Fn() -> AnyView + Clone + Send + 'static,
) -> AnyView {
    keyed(
        move || Some(refusal(kind, name.as_deref())),
        move |refusal: Option<String>| match refusal {
            Some(reason) => {
                view! { <div class="card">{states::empty(icon::LOCK, "Not permitted", &reason)}</div> }
                    .into_any()
            }
            None => form(),
        },
    )
}

/// The form starts with the Connect cluster that the list is narrowed to.
pub fn create(cluster: &str) -> Action {
    let href =
        location::with_query(&ClusterPage::NewConnector.href(cluster), &location::params(&["connect"]));
    Action::form("Create a connector", ChangeKind::ConnectorCreation, href)
}

/// The one that is likeliest to be wanted comes first.
pub fn of(cluster: &str, connector: &Connector) -> Vec<Action> {
    let Connector { connect, name, .. } = connector;
    let is_at_rest =
        matches!(connector.state.known(), Some(ConnectorState::Paused | ConnectorState::Stopped));
    let has_failed = status::has_failed(connector);
    let restart = |label: &str, all: bool| {
        let call = preview_connector_restart(cluster, connect, name, &ConnectorRestart { all: Some(all) });
        let is_stopped = connector.state == ConnectorState::Stopped;
        Action::preview(label, ChangeKind::ConnectorRestart, call)
            .unless(refusal(ChangeKind::ConnectorRestart, Some(name.as_str())))
            .unless(is_stopped.then_some("A stopped connector has no tasks. Resume it instead."))
    };
    let restart_failed = if connector.state == ConnectorState::Failed {
        "Restart the failed parts"
    } else {
        "Restart failed tasks"
    };
    let deletion = preview_connector_deletion(cluster, connect, name, &NoFields {});
    let actions = [
        has_failed.then(|| restart(restart_failed, false)),
        is_at_rest.then(|| change_state(cluster, connector, TargetState::Running)),
        (connector.state != ConnectorState::Paused)
            .then(|| change_state(cluster, connector, TargetState::Paused)),
        (connector.state != ConnectorState::Stopped)
            .then(|| change_state(cluster, connector, TargetState::Stopped)),
        Some(restart("Restart the connector and all tasks", true)),
        Some(edit(cluster, connector)),
        Some(change_offsets(cluster, connector)),
        Some(
            Action::preview("Delete the connector", ChangeKind::ConnectorDeletion, deletion)
                .unless(refusal(ChangeKind::ConnectorDeletion, Some(name.as_str()))),
        ),
    ];
    actions.into_iter().flatten().collect()
}

pub fn change_state(
    cluster: &str,
    Connector { connect, name, state, .. }: &Connector,
    to: TargetState,
) -> Action {
    let stays_failed = *state == ConnectorState::Failed && to != TargetState::Stopped;
    let (label, icon) = match to {
        TargetState::Running => ("Resume", icon::PLAY),
        TargetState::Paused => ("Pause", icon::PAUSE),
        TargetState::Stopped => ("Stop", icon::STOP),
    };
    let call = preview_connector_state_change(cluster, connect, name, &ConnectorStateChange { to });
    Action::preview(label, ChangeKind::ConnectorStateChange, call)
        .with_icon(icon)
        .unless(refusal(ChangeKind::ConnectorStateChange, Some(name.as_str())))
        .unless(stays_failed.then_some("A connector that has failed can only be restarted or stopped."))
}

pub fn edit(cluster: &str, Connector { connect, name, .. }: &Connector) -> Action {
    let href = ClusterPage::ConnectorEditor(connect.clone(), name.clone()).href(cluster);
    Action::form("Edit the configuration", ChangeKind::ConnectorConfigChange, href)
        .unless(refusal(ChangeKind::ConnectorConfigChange, Some(name.as_str())))
}

pub fn change_offsets(cluster: &str, Connector { connect, name, .. }: &Connector) -> Action {
    let href = ClusterPage::ConnectorOffsets(connect.clone(), name.clone()).href(cluster);
    Action::form("Change or reset offsets", ChangeKind::ConnectorOffsetChange, href)
        .unless(refusal(ChangeKind::ConnectorOffsetChange, Some(name.as_str())))
}
