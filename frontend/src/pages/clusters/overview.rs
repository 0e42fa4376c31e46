//! A cluster's front page.

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use weir_client::Call;
use weir_client::clusters::{find_cluster, find_cluster_history};
use weir_client::events::list_cluster_events;
use weir_client::groups::list_groups;
use weir_client::topics::list_topics;
use weir_model::clusters::{Cluster, Health};
use weir_model::groups::{Group, GroupFilter};
use weir_model::history::{HistoryQuery, SeriesName};
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Topic, TopicFilter};
use weir_model::{ListQuery, Page};

use crate::components::badge::Tone;
use crate::components::chart::{self, Chart, Unit};
use crate::components::table::{Column, Row, Sorted, table};
use crate::components::{figure, icon, layout, states, when};
use crate::pages::{ClusterName, clusters, groups, topics};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let summary = Remote::fixed(Watch::Cluster(cluster.get_value()), find_cluster(&cluster.read_value()));
    let sampled_at = summary.part(|summary| summary.sampled_at.map(Some));
    let beside = view! {
        {summary.show(clusters::badges)}
        {states::freshness(summary.status, sampled_at)}
    };
    let loaded = states::loaded(summary, "the cluster", move || {
        view! {
            {summary.show(|summary| summary.sampled_at.is_none().then(|| health_banners(&summary.health)).into_any())}
            {when(move || sampled_at.read().is_some(), move || super::attention::view(cluster))}
            {summary.show(tiles)}
            {when(move || sampled_at.read().is_some(), move || top_lists(cluster))}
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

const CHARTS: [Chart; 6] = [
    Chart {
        title: "Traffic, in bytes per minute",
        unit: Unit::Bytes,
        series: &[(SeriesName::BytesProduced, "In"), (SeriesName::BytesConsumed, "Out")],
    },
    Chart { title: "Worst time lags", unit: Unit::Time, series: &[(SeriesName::TimeLag, "Any group")] },
    Chart { title: "Health", unit: Unit::Health, series: &[(SeriesName::Health, "Worst")] },
    Chart {
        title: "Faults",
        unit: Unit::Count,
        series: &[
            (SeriesName::UnderReplicated, "Under-replicated"),
            (SeriesName::Offline, "Offline"),
            (SeriesName::UnreachableBrokers, "Unreachable brokers"),
        ],
    },
    Chart {
        title: "Share of the traffic",
        unit: Unit::PerMille,
        series: &[(SeriesName::TrafficShare, "Broker")],
    },
    Chart { title: "Size on disk", unit: Unit::Bytes, series: &[(SeriesName::Size, "All replicas")] },
];

fn history(cluster: ClusterName) -> AnyView {
    let call = move |range: &HistoryQuery| find_cluster_history(&cluster.read_value(), range);
    layout::section(
        "History",
        ().into_any(),
        chart::history(
            cluster.get_value(),
            call,
            move |filter| list_cluster_events(&cluster.read_value(), filter),
            &CHARTS,
            ().into_any(),
        ),
    )
}

/// Until the cluster has answered once, the page can show only why it has not.
fn health_banners(health: &Health) -> AnyView {
    let reasons = health.reasons.iter().map(|reason| {
        states::banner(Tone::of_health(reason.status).class(), icon::ALERT, reason.message.clone())
    });
    reasons.collect_view().into_any()
}

fn tiles(cluster: &Cluster) -> AnyView {
    layout::tiles([
        ("Brokers", clusters::brokers(cluster)),
        ("Topics", figure::count(&cluster.topic_count, "Topics")),
        ("Partitions", figure::count(&cluster.partition_count, "Partitions")),
        ("Groups", figure::count(&cluster.group_count, "Groups")),
        ("Size on disk", figure::size(&cluster.size, "Size on disk")),
    ])
}

fn top_lists(cluster: ClusterName) -> AnyView {
    let groups = move || vec![groups::name(cluster), groups::status().minor(), groups::lag(cluster)];
    let topics = move || vec![topics::name(cluster), topics::partitions(), topics::size()];
    let all_groups = list_groups(&cluster.read_value(), &GroupFilter::default(), &Default::default());
    let all_topics = list_topics(
        &cluster.read_value(),
        &TopicFilter::default(),
        &SourcedFilter::default(),
        &Default::default(),
    );
    view! {
        <div class="columns">
            {top(
                cluster,
                "Groups with the most lag",
                ClusterPage::Groups,
                all_groups,
                "lag",
                |group: &Group| group.name.clone(),
                groups,
            )}
            {top(
                cluster,
                "Largest topics",
                ClusterPage::Topics,
                all_topics,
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
    list: ClusterPage,
    call: Call<Page<T>>,
    field: &str,
    key: fn(&T) -> String,
    columns: impl Fn() -> Vec<Column<T>> + Clone + Send + 'static,
) -> AnyView {
    let href = list.href(&cluster.read_value());
    let query = ListQuery { sort: Some(format!("-{field}")), limit: Some(8), ..ListQuery::default() };
    let page = Remote::fixed(Watch::Cluster(cluster.get_value()), call.page(&query));
    let rows = states::loaded(page, "the list", move || {
        table(title, page.part(|page| page.items.clone()), key, columns(), Sorted::No, || {
            states::empty(icon::INFO, "None yet", "")
        })
    });
    let all = view! { <a href=format!("{href}?sort=-{field}")>"All "{list.title().to_lowercase()}</a> };
    layout::section(title, all.into_any(), rows)
}
