//! The list of topics.

mod actions;
mod configuration;
mod consumers;
pub mod detail;
pub mod forms;
mod partitions;
mod retention;

use leptos::prelude::*;
use weir_client::topics::list_topics;
use weir_model::changes::ChangeKind;
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Topic, TopicFilter};

use super::ClusterName;
use super::forms::{FormKind, FormTarget};
use crate::components::actions::{Action, menu_button, of_page};
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{chart, controls, figure, icon, layout, text, usage};
use crate::remote::Watch;
use crate::route::{ClusterPage, Route, TopicTab};
use crate::{format, location, preferences};

pub fn view(cluster: ClusterName) -> AnyView {
    if untrack(preferences::lists_only_topics_with_sources) {
        untrack(|| location::replace(&location::changed(&[("has_source", "true")])));
    }
    Effect::new(|| {
        if matches!(location::route(), Route::Cluster(_, ClusterPage::Topics)) {
            preferences::set_only_topics_with_sources(location::param("has_source").is_some());
        }
    });
    let list = List {
        label: "Topics",
        what: "the topics",
        call: list_topics(
            &cluster.read_value(),
            &TopicFilter::default(),
            &SourcedFilter::default(),
            &Default::default(),
        ),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by name"),
        filters: &["internal", "has_source", usage::PARAM],
        sort: "name",
        key: |topic: &Topic| topic.name.clone(),
        empty: (
            icon::TOPICS,
            "No topics",
            "The cluster has no topics, or Kafka's ACLs do not allow Weir to describe any.",
        ),
    };
    let list = list.view(
        (
            controls::toggle("internal", "Show internal topics"),
            controls::toggle("has_source", "Only topics with a source"),
            usage::filter(),
        )
            .into_any(),
        move || {
            let row_actions = move |topic: &Topic| {
                let href =
                    ClusterPage::Topic(topic.name.clone(), TopicTab::Records).href(&cluster.read_value());
                let topic = topic.clone();
                view! {
                    <span class="cluster-end">
                        <a class="row-action" href=href aria-label=format!("Browse {}", topic.name)>
                            "Browse"
                        </a>
                        {menu_button(
                            &topic.name.clone(),
                            move || actions::of(&cluster.read_value(), &topic),
                        )}
                    </span>
                }
                .into_any()
            };
            vec![
                name(cluster),
                partitions(),
                Column::new("Replicas", |topic: &Topic| topic.replication_factor)
                    .numeric()
                    .sort("replication_factor")
                    .optional(),
                Column::new("Cleanup policy", cleanup).sort("cleanup_policy").optional(),
                Column::new("Groups", |topic: &Topic| figure::count(&topic.group_count, "Groups"))
                    .numeric()
                    .sort("group_count")
                    .minor(),
                Column::new("Offset span", offset_span)
                    .numeric()
                    .sort("offset_span")
                    .minor()
                    .hint("End offsets minus start offsets. The topic holds at most this many records"),
                Column::new("Last write", |topic: &Topic| usage::last_use(&topic.last_write))
                    .sort("last_write")
                    .minor(),
                Column::new("Trend", |topic: &Topic| {
                    chart::sparkline(&topic.rate_trend, "Offsets written per minute")
                })
                .minor()
                .hint("Offsets written per minute, over the last 30 minutes"),
                Column::new("Offsets per minute", |topic: &Topic| {
                    figure::count(&topic.produced_per_minute, "Offsets written per minute")
                })
                .numeric()
                .sort("produced_per_minute")
                .minor(),
                size(),
                Column::unlabelled("Actions", row_actions),
            ]
        },
    );
    let create = Memo::new(|_| {
        vec![Action::form(
            "Create a topic",
            ChangeKind::TopicCreation,
            FormTarget::default().href(FormKind::CreateTopic),
        )]
    });
    layout::page_with(
        ClusterPage::Topics.title(),
        "Sizes include every replica. The offset span (end offsets minus start offsets) is an upper bound \
         on the number of records.",
        of_page(ClusterPage::Topics.title(), create),
        list,
    )
}

pub fn name(cluster: ClusterName) -> Column<Topic> {
    let cell = move |topic: &Topic| {
        view! {
            <span class="cluster">
                {text::link(&cluster.read_value(), ClusterPage::topic(&topic.name))}{remarks(&cluster.read_value(), topic)}
            </span>
        }
    };
    Column::new("Topic", cell).sort("name")
}

pub fn partitions() -> Column<Topic> {
    Column::new("Partitions", |topic: &Topic| text::count(Some(topic.partition_count)))
        .numeric()
        .sort("partition_count")
}

pub fn size() -> Column<Topic> {
    Column::new("Size", |topic: &Topic| figure::size(&topic.size, "Size on disk")).numeric().sort("size")
}

pub fn cleanup(topic: &Topic) -> AnyView {
    let policy =
        topic.cleanup_policy.as_deref().map(|policy| if policy.is_empty() { "none" } else { policy });
    text::or_unknown(policy.map(|policy| format::word(&policy.replace(',', ", ")).into_any()))
}

pub fn offset_span(topic: &Topic) -> AnyView {
    figure::upper_bound(&topic.offset_span, "Offset span")
}

/// What stands out about a topic.
pub fn remarks(cluster: &str, topic: &Topic) -> AnyView {
    let sources = topic.sources.iter().map(|name| {
        let label = format!("Source {name}");
        let href = ClusterPage::Source(name.clone()).href(cluster);
        view! { <a class="tag" href=href aria-label=label.clone() title=label>"Source"</a> }
    });
    let fault = |count: Option<i64>, tone, what| {
        count
            .filter(|count| *count > 0)
            .map(|count| badge::badge(tone, format!("{} {what}", format::count(count))))
    };
    view! {
        {topic.internal.then(|| badge::tag("Internal"))}
        {sources.collect_view()}
        {fault(topic.offline_partitions.value, Tone::Bad, "offline")}
        {fault(topic.under_replicated_partitions.value, Tone::Warning, "under-replicated")}
    }
    .into_any()
}
