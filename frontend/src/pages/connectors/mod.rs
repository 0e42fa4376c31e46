//! The list of connectors, of all of a cluster's Connect clusters.

mod actions;
mod clusters;
pub mod configuration;
pub mod detail;
pub mod editor;
pub mod links;
pub mod offset_form;
mod offsets;
mod status;
mod tasks;

use std::time::Duration;

use leptos::prelude::*;
use weir_client::connect::{list_connect_clusters, list_connectors};
use weir_display::connectors::short_class;
use weir_model::Page;
use weir_model::connect::{ConnectCluster, Connector, ConnectorFilter, ConnectorStatus, ConnectorType};

use super::ClusterName;
use crate::components::actions::{menu_button, of_page};
use crate::components::table::{Column, Sorted, table};
use crate::components::{badge, controls, icon, layout, list, states, text, when};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, format, location, session};

/// Live signals follow the samples of Kafka, and these pages must stay current without those.
const POLL_INTERVAL: Duration = Duration::from_secs(5);
const WORST_FIRST: &str = "-status";
/// The parameters of the address that narrow the list.
const FILTERS: [&str; 7] = ["connect", "type", "status", "topic", "group", "search", "cursor"];

type ConnectClusters = Remote<Page<ConnectCluster>>;

fn connect_clusters(cluster: ClusterName) -> ConnectClusters {
    let call = api::with_max_limit(list_connect_clusters(&cluster.read_value()));
    let connects = Remote::fixed(Watch::Cluster(cluster.get_value()), call);
    connects.poll(POLL_INTERVAL, || true);
    connects
}

fn page_of(connector: &Connector) -> ClusterPage {
    ClusterPage::Connector(connector.connect.clone(), connector.name.clone())
}

pub fn view(cluster: ClusterName) -> AnyView {
    let connects = connect_clusters(cluster);
    let has_none = connects.part(|page| page.items.is_empty());
    let create = Memo::new(move |_| {
        let refusal = has_none.get().then_some("This cluster has no Connect cluster yet.");
        vec![actions::create(&cluster.read_value()).unless(refusal)]
    });
    let loaded = states::loaded(connects, "the Connect clusters", move || {
        view! {
            {when(move || has_none.get(), move || clusters::none(cluster))}
            {when(move || !has_none.get(), move || (clusters::cards(connects), listing(cluster, connects)).into_any())}
        }
        .into_any()
    });
    layout::page_with(
        ClusterPage::Connectors.title(),
        "The Kafka Connect connectors that copy data into and out of this cluster.",
        of_page(ClusterPage::Connectors.title(), create),
        loaded,
    )
}

/// It is not a `List`, because what an empty one means depends on the Connect clusters.
fn listing(cluster: ClusterName, connects: ConnectClusters) -> AnyView {
    let page = Remote::<Page<Connector>>::new(Watch::Cluster(cluster.get_value()), move || {
        list_connectors(&cluster.read_value(), &ConnectorFilter::default())
            .param("sort", WORST_FIRST)
            .params(&location::params(&FILTERS))
            .params(&location::params(&["sort", "limit"]))
    });
    page.poll(POLL_INTERVAL, || true);
    let loaded = states::loaded(page, "the connectors", move || {
        let rows = table(
            "Connectors",
            page.part(|page| page.items.clone()),
            |connector| format!("{}/{}", connector.connect, connector.name),
            columns(cluster),
            Sorted::ByServer(WORST_FIRST),
            move || connects.show(|connects| nothing(&connects.items)),
        );
        view! {
            {states::notices(page.part(|page| page.notices.clone()))}
            <div class="connector-list">{rows}</div>
            {list::pager(page)}
        }
        .into_any()
    });
    let statuses = ConnectorStatus::ALL.iter().map(|status| status.as_str()).collect();
    let types = vec![ConnectorType::Source.as_str(), ConnectorType::Sink.as_str()];
    view! {
        <div class="toolbar">
            {controls::search("search", "Filter by name")}
            {clusters::filter(connects)}
            {controls::filter("type", "Type", types)}
            {controls::filter("status", "Status", statuses)}
            {controls::active_filters(&["topic", "group"])}
            {states::freshness(page.status, page.part(|page| Some(page.sampled_at)))}
        </div>
        {loaded}
    }
    .into_any()
}

fn nothing(connects: &[ConnectCluster]) -> AnyView {
    let chosen = location::param("connect");
    let unread = connects.iter().filter(|connect| {
        connect.reachable != Some(true) && chosen.as_ref().is_none_or(|chosen| *chosen == connect.name)
    });
    let unread = Vec::from_iter(unread.map(|connect| connect.name.as_str())).join(", ");
    let in_effect = Vec::from_iter(location::params(&FILTERS).into_iter().map(|(name, _)| name));
    if !in_effect.is_empty() && (unread.is_empty() || in_effect != ["connect"]) {
        return list::no_match(&in_effect);
    }
    if !unread.is_empty() {
        let hint =
            format!("Weir has no answer from {unread}, so there may be connectors that it can't show.");
        return states::empty(icon::ALERT, "The connectors could not be read", &hint);
    }
    // Only the pattern that matches every name matches this one.
    if !session::may_on_connector(ClusterPage::Connectors.permission(), "\0") {
        let hint =
            "Your teams give you access to only some of this cluster's connectors, so there may be others.";
        return states::empty(icon::LOCK, "No connectors that you may see", hint);
    }
    let hint =
        "A source connector writes to topics from another system, and a sink connector reads from them.";
    states::empty(icon::PLUG, "No connectors yet", hint)
}

fn columns(cluster: ClusterName) -> Vec<Column<Connector>> {
    let name = move |connector: &Connector| {
        view! {
            <div class="two-lines">
                {text::link(&cluster.read_value(), page_of(connector))}
                <span class="clipped" title=connector.class.clone()>
                    {short_class(&connector.class).to_owned()}
                </span>
            </div>
        }
    };
    let lag = move |connector: &Connector| {
        let group_status = connector.group_status.map(|status| badge::status(Some(status)));
        view! { <span class="cluster-end">{group_status}{status::lag(&cluster.read_value(), connector)}</span> }
    };
    vec![
        Column::new("Connector", name).sort("name"),
        Column::new("Status", status::with_cause).class("prose").sort("status"),
        Column::new("Type", |connector: &Connector| badge::tag(format::word(connector.kind.as_str())))
            .sort("type")
            .minor(),
        Column::new("Connect cluster", |connector: &Connector| text::name(&connector.connect))
            .class("narrow-names")
            .sort("connect")
            .minor(),
        Column::new("Topics", move |connector: &Connector| first_topic(&cluster.read_value(), connector))
            .class("narrow-names")
            .minor(),
        Column::new("Lag", lag)
            .numeric()
            .sort("lag")
            .hint("The status and the lag of a sink's consumer group"),
        Column::unlabelled("Actions", move |connector: &Connector| {
            let shown = connector.clone();
            menu_button(&format::name(&connector.name), move || actions::of(&cluster.read_value(), &shown))
        }),
    ]
}

fn first_topic(cluster: &str, connector: &Connector) -> AnyView {
    let Some(first) = connector.topics.first() else { return text::dim("None known") };
    let others = i64::from(connector.topic_count) - 1;
    let others = (others > 0).then(|| text::dim(format!("and {} more", format::count(others))));
    view! { <div class="two-lines">{text::link(cluster, ClusterPage::topic(first))}{others}</div> }.into_any()
}
