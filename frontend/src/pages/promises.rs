//! What topics no longer guarantee, each with its mend where Weir has one.

use leptos::prelude::*;
use serde_json::json;
use weir_model::changes::ChangeKind;
use weir_model::promises::{BrokenPromise, Severity};

use super::ClusterName;
use crate::components::actions::Action;
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, controls, icon, layout, text};
use crate::location::{self, BASE};
use crate::remote::Watch;
use crate::route::{self, Place};

pub fn view(cluster: ClusterName) -> AnyView {
    layout::page(
        Place::Promises.title(),
        "What the users of a topic count on, and no longer have. A mend is previewed like any other change.",
        list(cluster, None),
    )
}

/// Of one topic, or of all.
pub fn list(cluster: ClusterName, topic: Option<String>) -> AnyView {
    let is_of_all = topic.is_none();
    let list = List {
        label: "Broken promises",
        what: "the promises",
        path: location::with_query(
            &Place::Promises.path(&cluster.read_value()),
            &[("topic", topic.unwrap_or_default())],
        ),
        watch: Watch::Cluster(cluster.get_value()),
        search: is_of_all.then_some("Filter by topic"),
        filters: &["severity", "code"],
        sort: "-severity",
        key: |row: &BrokenPromise| {
            format!("{} {:?} {}", row.code, row.broker, row.topic.as_ref().unwrap_or(&row.link))
        },
        empty: (
            icon::CHECK,
            "Every promise holds",
            "Replication, racks, balance, disks, transactions and replay windows are checked.",
        ),
    };
    let severities = Severity::ALL.iter().rev().map(|severity| severity.as_str()).collect();
    let filters = (controls::filter("severity", "Severity", severities), controls::narrowed_by(&["code"]));
    list.view(filters.into_any(), move || {
        let subject = move |row: &BrokenPromise| {
            let place = row.topic.as_deref().map(Place::topic).or(row.broker.map(Place::Broker));
            text::or_none(place.map(|place| text::link(&cluster.read_value(), place)))
        };
        let finding = |row: &BrokenPromise| {
            view! {
                <div class="two-lines">{row.finding.clone()}{text::dim(&row.consequence)}</div>
            }
        };
        let columns = [
            Some(
                Column::new("Severity", |row: &BrokenPromise| badge::severity(row.severity)).sort("severity"),
            ),
            is_of_all.then(|| Column::new("Where", subject).sort("name")),
            Some(Column::new("What no longer holds", finding).class("prose")),
            Some(Column::unlabelled("Mend", move |row| {
                mend(&cluster.read_value(), row).map(Action::button).into_any()
            })),
        ];
        columns.into_iter().flatten().collect()
    })
}

fn mend(cluster: &str, promise: &BrokenPromise) -> Option<Action> {
    let Some((mend, topic)) = promise.mend.as_ref().zip(promise.topic.as_deref()) else {
        let leads_on = !promise.link.ends_with("/promises");
        return leads_on
            .then(|| Action::link("Look into it", icon::NEXT, format!("{}{}", *BASE, promise.link)));
    };
    let action = match &mend.config_change {
        Some(change) => {
            let path = format!("{}/config-changes", Place::topic(topic).path(cluster));
            Action::preview(&mend.summary, ChangeKind::ConfigChange, path, change)
        }
        None => {
            let path = route::under(cluster, "transaction-aborts");
            let body = json!({"transactional_id": mend.transactional_id});
            Action::preview("Abort the transaction", ChangeKind::TransactionAbort, path, body)
        }
    };
    Some(action.on(None, Some(topic)))
}
