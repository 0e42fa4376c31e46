//! Moving partitions: what is on its way, and the forms that start and steer it.

pub mod forms;
pub mod review;

use std::time::Duration;

use leptos::prelude::*;
use serde_json::json;
use weir_model::changes::ChangeKind;
use weir_model::names::broker_ids;
use weir_model::placement::{MovingPartition, OwnReassignment, Reassignments};

use super::ClusterName;
use super::forms::{Kind, Subject};
use crate::components::actions::{self, Action};
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, layout, states, text};
use crate::format;
use crate::remote::{Remote, Watch};
use crate::route::{self, Place};

pub fn view(cluster: ClusterName) -> AnyView {
    let base = StoredValue::new(Place::Overview.path(&cluster.read_value()));
    let found =
        Remote::<Reassignments>::new(Watch::Nothing, move || format!("{}/reassignments", base.read_value()));
    found.poll(Duration::from_secs(2), || true);
    let offered = Memo::new(move |_| {
        vec![
            Action::form(
                "Move partitions",
                ChangeKind::Reassignment,
                Subject::default().href(Kind::Reassign),
            ),
            Action::preview(
                "Elect preferred leaders",
                ChangeKind::LeaderElection,
                format!("{}/leader-elections", base.read_value()),
                json!({}),
            ),
            Action::download("Export the assignments", &format!("{}/assignments", base.read_value())),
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
                "Nothing is moving",
                "Moves that other tools start are shown here too.",
            )
        };
        let own = found.part(|found| found.own.clone());
        let own = move || own.get().map(|own| running(&cluster.read_value(), own));
        (
            own,
            table(
                "Partitions on their way",
                rows,
                |it| format!("{}-{}", it.topic, it.partition),
                columns,
                Sorted::No,
                nothing,
            ),
        )
            .into_any()
    });
    let about = "Partitions on their way to other brokers. A broker's own page drains it.";
    layout::page_with(
        Place::Reassignments.title(),
        about,
        actions::of_page("the cluster".into(), offered),
        loaded,
    )
}

fn running(cluster: &str, own: OwnReassignment) -> AnyView {
    view! {
        <div class="toolbar">
            <p class="grow">
                <a href=Place::Change(own.change_id).href(cluster)>{own.summary}</a>". "{own.status}
            </p>
            {steering(cluster)}
        </div>
    }
    .into_any()
}

/// What can be done with the reassignment that Weir is running.
pub fn steering(cluster: &str) -> AnyView {
    let (kind, path) = (ChangeKind::ReassignmentChange, route::under(cluster, "reassignment-changes"));
    let actions = [
        Action::form("Change the throttle", kind, Subject::default().href(Kind::Throttle)),
        Action::preview("Cancel the reassignment", kind, path, json!({"cancel": true})).with_icon(icon::STOP),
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
