//! One topic, and the tabs of its page.

use std::time::Duration;

use leptos::prelude::*;
use weir_client::events::list_topic_events;
use weir_client::topics::{find_topic, find_topic_flow, find_topic_history};
use weir_model::changes::ChangeFilter;
use weir_model::history::SeriesName;
use weir_model::topics::TopicDetail;

use super::{actions, configuration, consumers, partitions, retention};
use crate::components::chart::{self, Chart, Unit};
use crate::components::layout::{self, Tab};
use crate::components::{self, figure, keyed, states, text};
use crate::location;
use crate::pages::{ClusterName, changes, connectors, promises, records, topics};
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, Route, TopicTab};

const FLOW_POLL_INTERVAL: Duration = Duration::from_secs(20);
const CHARTS: [Chart; 3] = [
    Chart { title: "Offsets per minute", unit: Unit::Count, series: &[(SeriesName::Produced, "Written")] },
    Chart {
        title: "Bytes per minute",
        unit: Unit::Bytes,
        series: &[(SeriesName::BytesProduced, "Written"), (SeriesName::BytesConsumed, "Read")],
    },
    Chart { title: "Size on disk", unit: Unit::Bytes, series: &[(SeriesName::Size, "All replicas")] },
];

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let name = StoredValue::new(name);
    let page = move |tab| ClusterPage::Topic(name.get_value(), tab);
    let watch = move || Watch::Topic(cluster.get_value(), name.get_value());
    let detail = Remote::fixed(watch(), find_topic(&cluster.read_value(), &name.read_value()));
    let current = Memo::new(|_| {
        if let Route::Cluster(_, ClusterPage::Topic(_, tab)) = location::route() { Some(tab) } else { None }
    });
    let has_dead_letters = records::dead_letters::are_in(cluster, &name.read_value());
    // Only the page's first address leads on, so that the partitions can still be looked at.
    let is_first_address = StoredValue::new(true);
    Effect::watch(move || current.get(), move |_, _, _| is_first_address.set_value(false), false);
    Effect::new(move || {
        let is_plain =
            untrack(|| current.get() == Some(TopicTab::Partitions) && location::param("form").is_none());
        if has_dead_letters.get() && is_plain && is_first_address.get_value() {
            location::replace(&page(TopicTab::DeadLetters).href(&cluster.read_value()));
        }
    });
    let beside = view! {
        {text::copy_button("topic's name", move || name.get_value())}
        {detail.show(move |detail| topics::remarks(&cluster.read_value(), &detail.topic))}
        {detail.show(masks)}
        {crate::pages::schemas::links::subjects_of_topic(cluster, name.get_value())}
        {states::freshness(detail.status, detail.part(|detail| Some(detail.sampled_at)))}
        {components::actions::of_page(
            name.get_value(),
            detail.part(move |detail| actions::of(&cluster.read_value(), &detail.topic)),
        )}
    };
    let loaded = states::loaded(detail, "the topic", move || {
        let tabs = move || {
            let is_shown =
                |tab| tab != TopicTab::DeadLetters || has_dead_letters.get() || current.get() == Some(tab);
            layout::tabs(TopicTab::ALL.into_iter().filter(|(tab, ..)| is_shown(*tab)).map(
                |(tab, label, _)| Tab {
                    label,
                    href: page(tab).href(&cluster.read_value()),
                    is_current: current.get() == Some(tab),
                    count: None,
                },
            ))
        };
        // The records get the room that the topic's figures have on the other tabs.
        let shows_records = move || matches!(current.get(), Some(TopicTab::Records | TopicTab::Profile));
        let content = keyed(
            move || current.get(),
            move |tab| match tab {
                TopicTab::DeadLetters => records::dead_letters::view(cluster, name.get_value()),
                TopicTab::Partitions => partitions::view(cluster, detail),
                TopicTab::Records => records::view(
                    cluster,
                    name.get_value(),
                    detail.part(|detail| detail.topic.partition_count),
                ),
                TopicTab::Profile => records::profile(
                    cluster,
                    name.get_value(),
                    None,
                    page(TopicTab::Records).href(&cluster.read_value()),
                ),
                TopicTab::Consumers => consumers::view(cluster, &name.get_value(), watch()),
                TopicTab::Flow => flow(cluster, name.get_value()),
                TopicTab::History => chart::history(
                    cluster.get_value(),
                    move |range| find_topic_history(&cluster.read_value(), &name.read_value(), range),
                    move |filter| list_topic_events(&cluster.read_value(), &name.read_value(), filter),
                    &CHARTS,
                    ().into_any(),
                ),
                TopicTab::Retention => retention::view(cluster, name.get_value()),
                TopicTab::Promises => promises::list(cluster, Some(name.get_value())),
                TopicTab::Settings => configuration::view(cluster, name.get_value(), watch()),
            },
        );
        view! {
            {connectors::links::of_topic(cluster, name.get_value())}
            {changes::waiting::view(cluster, ChangeFilter { topic: Some(name.get_value()), ..ChangeFilter::default() })}
            {tabs}
            {components::when(move || !shows_records(), move || detail.show(tiles))}
            {components::when(shows_records, move || detail.show(mask_notice))}
            {content}
        }
        .into_any()
    });
    view! {
        {layout::heading(page(TopicTab::Partitions).title(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

fn tiles(TopicDetail { topic, .. }: &TopicDetail) -> AnyView {
    layout::tiles([
        ("Partitions", text::count(Some(topic.partition_count))),
        ("Replication factor", text::count(Some(topic.replication_factor))),
        ("Offset span", topics::offset_span(topic)),
        ("Size on disk", figure::size(&topic.size, "Size on disk")),
        ("Cleanup policy", topics::cleanup(topic)),
        ("Groups", figure::count(&topic.group_count, "Groups")),
        ("Last write", components::usage::last_use(&topic.last_write)),
    ])
}

/// It asks the brokers for every ACL, so it is not read again with each sample.
fn flow(cluster: ClusterName, topic: String) -> AnyView {
    let flow = Remote::fixed(Watch::Edits, find_topic_flow(&cluster.read_value(), &topic));
    flow.poll(FLOW_POLL_INTERVAL, || true);
    states::loaded(flow, "the topic's producers and consumers", move || {
        let topic = topic.clone();
        let no_reader =
            "Weir found no consumers. Kafka does not report consumers that have no consumer group.";
        flow.show(move |flow| components::flow::view(&topic, flow, no_reader))
    })
}

fn masks(detail: &TopicDetail) -> AnyView {
    (!detail.masked_fields.is_empty()).then(|| components::badge::tag("Masked")).into_any()
}

fn mask_notice(detail: &TopicDetail) -> AnyView {
    let fields = detail.masked_fields.join(", ");
    let message = match detail.masks_lifted {
        true => format!(
            "This topic masks {fields}. You are allowed to see the unmasked values, and the audit log \
             records each time you read them."
        ),
        false => format!("This topic masks {fields}."),
    };
    (!fields.is_empty()).then(|| states::banner("info", components::icon::LOCK, message)).into_any()
}
