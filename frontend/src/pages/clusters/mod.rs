//! Every cluster with its health, and one search across them.

mod attention;
pub mod capabilities;
pub mod overview;
pub mod sampling;

use leptos::prelude::*;
use weir_client::clusters::{list_clusters, search_names};
use weir_model::access::Permission;
use weir_model::clusters::{Cluster, HitType, SearchHit};

use crate::components::actions::{self, Action};
use crate::components::icon::{self, Icon};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, controls, figure, keyed, layout, text};
use crate::remote::Watch;
use crate::route::{ClusterPage, GlobalPage, Route};
use crate::{format, location};

const REASONS_SHOWN: usize = 3;

pub fn view() -> AnyView {
    let found = keyed(
        || Some(location::param("search").is_some()),
        |is_searching| if is_searching { hits() } else { clusters() },
    );
    let search = controls::search("search", "Find a group or topic in any cluster");
    let content = view! {
        <div class="all-clusters stack">
            <div class="all-clusters-search">{search}</div>
            {found}
        </div>
    };
    let add = Memo::new(|_| {
        vec![
            Action::link("Add a cluster", icon::PLUS, Route::Global(GlobalPage::NewCluster).href())
                .needs(Permission::Administer),
        ]
    });
    layout::page_with(
        Route::AllClusters.title(),
        "Every cluster that Weir monitors, with its health and any problems.",
        actions::of_page(Route::AllClusters.title(), add),
        content.into_any(),
    )
}

fn clusters() -> AnyView {
    let list = List {
        label: "Clusters",
        what: "the clusters",
        call: list_clusters(),
        watch: Watch::AllClusters,
        search: None,
        filters: &[],
        sort: "name",
        key: |cluster: &Cluster| cluster.name.clone(),
        empty: (
            icon::CLUSTERS,
            "No clusters to show",
            "An administrator adds clusters, and puts people in teams that may see them.",
        ),
    };
    list.view(().into_any(), || {
        vec![
            Column::new("Cluster", name).sort("name"),
            Column::new("Condition", condition).sort("attention").class("prose"),
            Column::new("Brokers", brokers).numeric().hint("Reachable brokers, out of all brokers"),
            Column::new("Topics", |cluster: &Cluster| figure::count(&cluster.topic_count, "Topics"))
                .numeric(),
            Column::new("Partitions", |cluster: &Cluster| {
                figure::count(&cluster.partition_count, "Partitions")
            })
            .numeric()
            .optional(),
            Column::new("Groups", |cluster: &Cluster| figure::count(&cluster.group_count, "Groups"))
                .numeric(),
            Column::new("Size", |cluster: &Cluster| figure::size(&cluster.size, "Size on disk")).numeric(),
            Column::new("Sampled", |cluster: &Cluster| {
                cluster.sampled_at.map_or_else(|| text::dim("Never"), text::age)
            })
            .class("numeric age"),
        ]
    })
}

fn name(cluster: &Cluster) -> AnyView {
    view! {
        <div class="two-lines">
            <a class="name" href=ClusterPage::Overview.href(&cluster.name)>
                {cluster.name.clone()}
            </a>
            {cluster.policy.read_only.then(|| badge::tag("Read-only"))}
            {text::identifier(&cluster.bootstrap.join(", "))}
        </div>
    }
    .into_any()
}

/// What needs attention, beside the brokers' health.
pub fn badges(cluster: &Cluster) -> AnyView {
    view! {
        {badge::attention(&cluster.attention)}
        <span class="cluster">{text::dim("Brokers:")}" "{badge::health(cluster.health.status)}</span>
    }
    .into_any()
}

fn condition(cluster: &Cluster) -> AnyView {
    let reasons = &cluster.health.reasons;
    let more =
        (reasons.len() > REASONS_SHOWN).then(|| format!("And {} more.", reasons.len() - REASONS_SHOWN));
    let lines =
        reasons.iter().take(REASONS_SHOWN).map(|reason| reason.message.clone()).chain(more).map(text::dim);
    view! {
        <div class="two-lines">
            <span class="cluster wrapping">{badges(cluster)}</span>
            {cluster.attention.title.as_deref().map(|worst| view! { <span>{format::name(worst)}</span> })}
            {lines.collect_view()}
        </div>
    }
    .into_any()
}

/// "2 of 3" when some are not reached.
pub fn brokers(cluster: &Cluster) -> AnyView {
    match (cluster.reachable_broker_count.value, cluster.broker_count.value) {
        (Some(reached), Some(all)) if reached < all => view! {
            {reached}
            <span class="unit">" of "{all}</span>
        }
        .into_any(),
        _ => figure::count(&cluster.broker_count, "Brokers"),
    }
}

fn hits() -> AnyView {
    let list = List {
        label: "Search results",
        what: "the results",
        call: search_names(),
        watch: Watch::AllClusters,
        search: None,
        filters: &[],
        sort: "match",
        key: |hit: &SearchHit| format!("{} {} {}", hit.cluster, hit.kind.as_str(), hit.name),
        empty: (icon::SEARCH, "Nothing matches", "No group or topic name contains the search text."),
    };
    list.view(().into_any(), || {
        vec![
            Column::new("Name", |hit: &SearchHit| text::link(&hit.cluster, page_of_hit(hit).0)),
            Column::new("Type", |hit: &SearchHit| badge::tag(format::word(hit.kind.as_str()))),
            Column::new("Cluster", |hit: &SearchHit| text::name(&hit.cluster)),
        ]
    })
}

pub fn page_of_hit(hit: &SearchHit) -> (ClusterPage, Icon) {
    match hit.kind {
        HitType::Group => (ClusterPage::Group(hit.name.clone()), icon::GROUPS),
        HitType::Topic => (ClusterPage::topic(&hit.name), icon::TOPICS),
    }
}
