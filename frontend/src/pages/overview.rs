//! A cluster's front page.

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use weir_model::Page;
use weir_model::clusters::{Cluster, Health};
use weir_model::groups::Group;
use weir_model::history::SeriesName;
use weir_model::topics::Topic;

use super::{ClusterName, estate, groups, topics};
use crate::components::badge::Tone;
use crate::components::chart::{self, Chart, Unit};
use crate::components::table::{Column, Row, Sorted, table};
use crate::components::{figure, icon, layout, states, when};
use crate::remote::{Remote, Watch};
use crate::route::{self, Place};

pub fn view(cluster: ClusterName) -> AnyView {
    let summary = Remote::<Cluster>::new(Watch::Cluster(cluster.get_value()), move || {
        Place::Overview.path(&cluster.read_value())
    });
    let sampled_at = summary.part(|summary| summary.sampled_at.map(Some));
    let beside = view! {
        {summary.show(estate::badges)}
        {states::freshness(summary.status, sampled_at)}
    };
    let loaded = states::loaded(summary, "the cluster", move || {
        view! {
            {summary.show(|summary| summary.sampled_at.is_none().then(|| silence(&summary.health)).into_any())}
            {when(move || sampled_at.read().is_some(), move || super::attention::view(cluster))}
            {summary.show(tiles)}
            {when(move || sampled_at.read().is_some(), move || leaders(cluster))}
            {history(cluster)}
        }
        .into_any()
    });
    view! {
        {layout::heading(cluster.get_value(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

const CHARTS: [Chart; 4] = [
    Chart { title: "Health", unit: Unit::Health, series: &[(SeriesName::Health, "Worst")] },
    Chart {
        title: "Faults",
        unit: Unit::Count,
        series: &[
            (SeriesName::UnderReplicated, "Under-replicated"),
            (SeriesName::Offline, "Offline"),
            (SeriesName::UnreachableBrokers, "Brokers not reached"),
        ],
    },
    Chart {
        title: "Share of the traffic (an estimate)",
        unit: Unit::PerMille,
        series: &[(SeriesName::TrafficShare, "Broker")],
    },
    Chart { title: "Size on disk", unit: Unit::Bytes, series: &[(SeriesName::Size, "All replicas")] },
];

fn history(cluster: ClusterName) -> AnyView {
    let path = move || route::under(&cluster.read_value(), "history");
    layout::section(
        "History",
        ().into_any(),
        chart::history(cluster.get_value(), path, &CHARTS, ().into_any()),
    )
}

/// Until the cluster has answered once, this is all that there is to say.
fn silence(health: &Health) -> AnyView {
    let reasons = health.reasons.iter().map(|reason| {
        states::banner(Tone::of_health(reason.status).class(), icon::ALERT, reason.message.clone())
    });
    reasons.collect_view().into_any()
}

fn tiles(cluster: &Cluster) -> AnyView {
    layout::tiles([
        ("Brokers", estate::brokers(cluster)),
        ("Topics", figure::count(&cluster.topic_count, "Topics")),
        ("Partitions", figure::count(&cluster.partition_count, "Partitions")),
        ("Groups", figure::count(&cluster.group_count, "Groups")),
        ("Size on disk", figure::size(&cluster.size, "Size on disk")),
    ])
}

fn leaders(cluster: ClusterName) -> AnyView {
    let groups = move || vec![groups::name(cluster), groups::status().minor(), groups::lag(cluster)];
    let topics = move || vec![topics::name(cluster), topics::partitions(), topics::size()];
    view! {
        <div class="columns">
            {top(
                cluster,
                "Furthest behind",
                Place::Groups,
                "lag",
                |group: &Group| group.name.clone(),
                groups,
            )}
            {top(
                cluster,
                "Largest topics",
                Place::Topics,
                "size",
                |topic: &Topic| topic.name.clone(),
                topics,
            )}
        </div>
    }
    .into_any()
}

fn top<T: Row + DeserializeOwned>(
    cluster: ClusterName,
    title: &'static str,
    list: Place,
    field: &str,
    key: fn(&T) -> String,
    columns: impl Fn() -> Vec<Column<T>> + Clone + Send + 'static,
) -> AnyView {
    let (path, href) = (list.path(&cluster.read_value()), list.href(&cluster.read_value()));
    let path = format!("{path}?sort=-{field}&limit=8");
    let page = Remote::<Page<T>>::new(Watch::Cluster(cluster.get_value()), move || path.clone());
    let rows = states::loaded(page, "the list", move || {
        table(title, page.part(|page| page.items.clone()), key, columns(), Sorted::No, || {
            states::empty(icon::INFO, "None yet", "")
        })
    });
    let all = view! { <a href=format!("{href}?sort=-{field}")>"All "{list.title().to_lowercase()}</a> };
    layout::section(title, all.into_any(), rows)
}
