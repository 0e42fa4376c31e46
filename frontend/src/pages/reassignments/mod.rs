//! Moving partitions: the reassignments in progress, and the actions that start, throttle and cancel one.

pub mod forms;

use std::time::Duration;

use leptos::prelude::*;
use weir_client::placement::{
    export_assignments, find_reassignments, preview_leader_election, preview_reassignment_change,
};
use weir_model::changes::ChangeKind;
use weir_model::names::broker_ids;
use weir_model::placement::{
    AssignmentQuery, LeaderElection, MovingPartition, OwnReassignment, ReassignmentChange,
};

use super::ClusterName;
use super::forms::{FormKind, FormTarget};
use crate::components::actions::{self, Action};
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, layout, states, text};
use crate::format;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub fn view(cluster: ClusterName) -> AnyView {
    let found = Remote::fixed(Watch::Nothing, find_reassignments(&cluster.read_value()));
    found.poll(POLL_INTERVAL, || true);
    let offered = Memo::new(move |_| {
        vec![
            Action::form(
                "Move partitions",
                ChangeKind::Reassignment,
                FormTarget::default().href(FormKind::Reassign),
            ),
            Action::preview(
                "Elect preferred leaders",
                ChangeKind::LeaderElection,
                preview_leader_election(&cluster.read_value(), &LeaderElection { topic: None, broker: None }),
            ),
            Action::download(
                "Export the assignments",
                export_assignments(&cluster.read_value(), &AssignmentQuery::default()),
            ),
        ]
    });
    let loaded = states::loaded(found, "the reassignments", move || {
        let columns = vec![
            Column::new("Partition", |it: &MovingPartition| format!("{}-{}", it.topic, it.partition)),
            Column::new("From", |it: &MovingPartition| broker_ids(&it.before)),
            Column::new("To", |it: &MovingPartition| broker_ids(&it.after)),
            Column::new("Copied", copied).numeric().hint("As of the latest sample"),
            Column::new("Moved by", |it: &MovingPartition| if it.by_weir { "Weir" } else { "Another tool" }),
        ];
        let rows = found.part(|found| found.partitions.clone());
        let nothing = || {
            states::empty(
                icon::CHECK,
                "No reassignment is in progress",
                "Reassignments that other tools start are shown here too.",
            )
        };
        let own = found.part(|found| found.own.clone());
        let own = move || own.get().map(|own| running(&cluster.read_value(), own));
        (
            own,
            table(
                "Partitions being reassigned",
                rows,
                |it| format!("{}-{}", it.topic, it.partition),
                columns,
                Sorted::No,
                nothing,
            ),
        )
            .into_any()
    });
    let about =
        "Partitions that are being moved to other brokers. To drain a broker, open that broker's page.";
    layout::page_with(
        ClusterPage::Reassignments.title(),
        about,
        actions::of_page("the cluster".into(), offered),
        loaded,
    )
}

fn running(cluster: &str, own: OwnReassignment) -> AnyView {
    view! {
        <div class="toolbar">
            <p class="grow">
                <a href=ClusterPage::Change(own.change_id).href(cluster)>{own.summary}</a>". "{own.status}
            </p>
            {running_controls(cluster)}
        </div>
    }
    .into_any()
}

/// What can be done with the reassignment that Weir is running.
pub fn running_controls(cluster: &str) -> AnyView {
    let kind = ChangeKind::ReassignmentChange;
    let cancellation = ReassignmentChange { throttle_bytes_per_second: None, cancel: Some(true) };
    let actions = [
        Action::form("Change the throttle", kind, FormTarget::default().href(FormKind::Throttle)),
        Action::preview("Cancel the reassignment", kind, preview_reassignment_change(cluster, &cancellation))
            .with_icon(icon::STOP),
    ];
    actions.map(Action::button).into_any()
}

fn copied(it: &MovingPartition) -> AnyView {
    text::or_unknown(it.copied.zip(it.size).map(|(copied, size)| {
        view! {
            <span class="cluster-end">
                <meter max=size.max(1) value=copied aria-label="Copied"></meter>
                {format::size_text(copied)}" of "{format::size_text(size)}
            </span>
        }
        .into_any()
    }))
}
