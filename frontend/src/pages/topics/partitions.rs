//! A topic's partitions.

use leptos::prelude::*;
use weir_model::names::broker_ids;
use weir_model::topics::{Partition, TopicDetail};

use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, Value, table};
use crate::components::{figure, icon, states, text};
use crate::pages::ClusterName;
use crate::remote::Remote;
use crate::route::{ClusterPage, TopicTab};

pub fn view(cluster: ClusterName, detail: Remote<TopicDetail>) -> AnyView {
    let records = detail.part(move |detail| {
        ClusterPage::Topic(detail.topic.name.clone(), TopicTab::Records).href(&cluster.read_value())
    });
    let browse = move |row: &Partition| {
        let href = format!("{}?partition={}", records.get(), row.partition);
        let label = format!("Browse partition {}", row.partition);
        view! {
            <a class="row-action" href=href aria-label=label>
                "Browse"
            </a>
        }
        .into_any()
    };
    let leader = move |row: &Partition| {
        row.leader.map_or_else(
            || badge::badge(Tone::Bad, "None"),
            |id| text::broker_link(&cluster.read_value(), id),
        )
    };

    let columns = vec![
        Column::new("Partition", |row: &Partition| row.partition)
            .sort_by("partition", |row| Value::number(Some(row.partition))),
        Column::new("Leader", leader).sort_by("leader", |row| Value::number(row.leader)),
        Column::new("Replicas", |row: &Partition| broker_ids(&row.replicas)),
        Column::new("In-sync replicas", in_sync)
            .sort_by("in_sync", |row| Value::number(Some(row.in_sync.len() as i64))),
        Column::new("Start offset", |row: &Partition| text::offset(row.start))
            .numeric()
            .sort_by("start", |row| Value::number(row.start)),
        Column::new("End offset", |row: &Partition| text::offset(row.end))
            .numeric()
            .hint("The high watermark")
            .sort_by("end", |row| Value::number(row.end)),
        Column::new("Last stable offset", |row: &Partition| text::offset(row.last_stable))
            .numeric()
            .hint("It is lower than the end offset while a transaction is open"),
        Column::new("Size", |row: &Partition| figure::size(&row.size, "Size on disk"))
            .numeric()
            .sort_by("size", |row| Value::number(row.size.value)),
        Column::new("Activity", activity),
        Column::unlabelled("Records", browse),
    ];
    let rows = detail.part(|detail| detail.partitions.clone());
    let empty = || states::empty(icon::TOPICS, "No partitions", "The topic is being created or deleted.");
    let partitions =
        table("Partitions", rows, |row| row.partition.to_string(), columns, Sorted::Here("partition"), empty);
    view! {
        {states::notices(detail.part(|detail| detail.notices.clone()))}
        {partitions}
    }
    .into_any()
}

fn in_sync(row: &Partition) -> AnyView {
    let behind: Vec<_> =
        row.replicas.iter().copied().filter(|replica| !row.in_sync.contains(replica)).collect();
    let behind = (!behind.is_empty())
        .then(|| badge::badge(Tone::Warning, format!("Out of sync: {}", broker_ids(&behind))));
    view! { <span class="cluster">{broker_ids(&row.in_sync)}{behind}</span> }.into_any()
}

fn activity(row: &Partition) -> AnyView {
    let is_held = matches!((row.last_stable, row.end), (Some(stable), Some(end)) if stable < end);
    let movement = row.advancing.map(|advancing| {
        if advancing { badge::badge(Tone::Good, "Advancing") } else { badge::badge(Tone::Neutral, "Idle") }
    });
    view! {
        <span class="cluster">
            {text::or_unknown(movement)} {is_held.then(|| badge::tag("Open transaction"))}
            {(row.expired == Some(true)).then(|| badge::tag("Records expired"))}
        </span>
    }
    .into_any()
}
