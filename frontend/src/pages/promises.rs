//! The risks to topics' durability and availability, each with a fix if Weir has one. The API calls them
//! broken promises.

use leptos::prelude::*;
use weir_client::retention::list_broken_promises;
use weir_client::topics::preview_config_change;
use weir_client::transactions::preview_transaction_abort;
use weir_model::changes::ChangeKind;
use weir_model::promises::{BrokenPromise, PromiseFilter, Severity};
use weir_model::transactions::TransactionAbort;

use super::ClusterName;
use crate::components::actions::Action;
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, controls, icon, layout, text};
use crate::format;
use crate::location::BASE;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    layout::page(
        ClusterPage::Promises.title(),
        "Conditions that put a topic's durability or availability at risk. Where Weir offers a fix, you \
         preview it like any other change.",
        list(cluster, None),
    )
}

/// Of one topic, or of all.
pub fn list(cluster: ClusterName, topic: Option<String>) -> AnyView {
    let is_of_all = topic.is_none();
    let list = List {
        label: "Risks",
        what: "the risks",
        call: list_broken_promises(
            &cluster.read_value(),
            &PromiseFilter { topic, ..PromiseFilter::default() },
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
            "No risks found",
            "Weir checks replication, racks, balance, disks, transactions and replay windows.",
        ),
    };
    let severities = Severity::ALL.iter().rev().map(|severity| severity.as_str()).collect();
    let filters = (controls::filter("severity", "Severity", severities), controls::active_filters(&["code"]));
    list.view(filters.into_any(), move || {
        let subject = move |row: &BrokenPromise| {
            let page = row.topic.as_deref().map(ClusterPage::topic).or(row.broker.map(ClusterPage::Broker));
            text::or_none(page.map(|page| text::link(&cluster.read_value(), page)))
        };
        let finding = |row: &BrokenPromise| {
            view! {
                <div class="two-lines">{format::prose(&row.finding)}{text::dim(format::prose(&row.consequence))}</div>
            }
        };
        let columns = [
            Some(
                Column::new("Severity", |row: &BrokenPromise| badge::severity(row.severity)).sort("severity"),
            ),
            is_of_all.then(|| Column::new("Topic or broker", subject).sort("name")),
            Some(Column::new("Risk", finding).class("prose")),
            Some(Column::unlabelled("Fix", move |row| {
                fix_action(&cluster.read_value(), row).map(Action::button).into_any()
            })),
        ];
        columns.into_iter().flatten().collect()
    })
}

fn fix_action(cluster: &str, promise: &BrokenPromise) -> Option<Action> {
    let Some((mend, topic)) = promise.mend.as_ref().zip(promise.topic.as_deref()) else {
        let leads_on = !promise.link.ends_with("/promises");
        return leads_on
            .then(|| Action::link("Show details", icon::NEXT, format!("{}{}", *BASE, promise.link)));
    };
    let action = match &mend.config_change {
        Some(change) => {
            let call = preview_config_change(cluster, topic, change);
            Action::preview(&mend.summary, ChangeKind::ConfigChange, call)
        }
        None => {
            let abort = TransactionAbort { transactional_id: mend.transactional_id.clone()? };
            let call = preview_transaction_abort(cluster, &abort);
            Action::preview("Abort the transaction", ChangeKind::TransactionAbort, call)
        }
    };
    Some(action.on(None, Some(topic)))
}
