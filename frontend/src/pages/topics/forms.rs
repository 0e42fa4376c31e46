//! The forms that create, grow and truncate a topic.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::clusters::find_cluster;
use weir_client::topics::{
    find_topic, preview_partition_addition, preview_topic_creation, preview_truncation,
};
use weir_display::settings::parse_settings;
use weir_model::amounts;
use weir_model::changes::topics::{
    Cut, CutType, PartitionAddition, PartitionOffset, TopicCreation, Truncation,
};
use weir_model::topics::{Partition, TopicDetail};

use crate::components::form::{self, Checked, Field, Form};
use crate::components::table::{Column, Sorted, table};
use crate::components::{actions, keyed, states, text};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};

const SUGGESTED_REPLICAS: i64 = 3;

pub fn creation(cluster: ClusterName) -> AnyView {
    let known = Remote::fixed(Watch::Nothing, find_cluster(&cluster.read_value()));
    states::loaded(known, "the cluster", move || {
        let brokers =
            known.data.read_untracked().as_ref().and_then(|cluster| cluster.reachable_broker_count.value);
        let suggested = brokers.unwrap_or(SUGGESTED_REPLICAS).clamp(1, SUGGESTED_REPLICAS);
        let form = Form::new();
        let name = Field::new("Name", "");
        let settings = Field::new("Settings", "").sent_as("config");
        let partitions = Field::new("Partitions", "6").sent_as("partition_count");
        let replicas = Field::new("Replication factor", suggested.to_string());
        let fields = view! {
            {name.input("Letters, digits, dots, hyphens and underscores.")}
            {form::row([
                partitions.input("You can add partitions later, but you can't remove them."),
                replicas.input("Use 3 if the cluster has at least three brokers."),
            ])}
            {settings.lines("Optional. Write one name=value on each line.")}
        };
        form.view(fields.into_any(), "Preview", move || {
            let request = TopicCreation {
                name: name.filled()?,
                partition_count: partitions.number()?,
                replication_factor: Some(replicas.number()?),
                settings: Some(parse_settings(&settings.text()).map_err(|advice| settings.fault(&advice))?),
            };
            actions::submit(form, preview_topic_creation(&cluster.read_value(), &request));
            Ok(())
        })
    })
}

pub fn partition_addition(cluster: ClusterName, topic: &str) -> AnyView {
    with_topic(cluster, topic, |cluster, topic, detail| {
        let form = Form::new();
        let total = Field::new("New partition count", "").sent_as("total");
        let now = untrack(|| detail.part(|detail| detail.topic.partition_count).get());
        let fields = view! {
            <p>
                "The topic has "{format::counted(now.into(), "partition")}
                ". After you add partitions, most keys map to a different partition."
            </p>
            {total.input("")}
        };
        form.view(fields.into_any(), "Preview", move || {
            let addition = PartitionAddition { partition_count: total.number()? };
            actions::submit(form, preview_partition_addition(&cluster.read_value(), &topic, &addition));
            Ok(())
        })
    })
}

pub fn truncation(cluster: ClusterName, topic: &str) -> AnyView {
    with_topic(cluster, topic, |cluster, topic, detail| {
        let form = Form::new();
        let kind = Field::new("Delete the records before", "time");
        let time = Field::new("Time", "");
        let typed = form::state("Offsets", BTreeMap::<i32, String>::new());
        let fields = view! {
            {kind.choice([("time", "A time"), ("offsets", "An offset on each partition")])}
            {keyed(
                move || Some(kind.is("time")),
                move |by_time| match by_time {
                    true => {
                        time.time_input(
                            "Each partition keeps its first record with a timestamp at or after this \
                             time, and all later records.",
                        )
                    }
                    false => offsets(detail, typed),
                },
            )}
        };
        form.view(fields.into_any(), "Preview", move || {
            let before = match kind.is("time") {
                true => Cut { kind: CutType::Time, time: Some(time.time()?), offsets: None },
                false => {
                    Cut { kind: CutType::Offsets, time: None, offsets: Some(checked_offsets(&typed.read())?) }
                }
            };
            actions::submit(form, preview_truncation(&cluster.read_value(), &topic, &Truncation { before }));
            Ok(())
        })
    })
}

fn offsets(detail: Remote<TopicDetail>, typed: RwSignal<BTreeMap<i32, String>>) -> AnyView {
    let rows = detail.part(|detail| detail.partitions.clone());
    let input = move |row: &Partition| {
        let number = row.partition;
        view! {
            <input
                class="short"
                inputmode="numeric"
                aria-label=format!("First offset to keep on partition {number}")
                prop:value=typed.read().get(&number).cloned().unwrap_or_default()
                on:input=move |event| drop(typed.write().insert(number, event_target_value(&event)))
            />
        }
    };
    let columns = vec![
        Column::new("Partition", |row: &Partition| row.partition),
        Column::new("Start offset", |row: &Partition| text::offset(row.start)).numeric(),
        Column::new("End offset", |row: &Partition| text::offset(row.end)).numeric(),
        Column::new("First offset to keep", input).numeric(),
    ];
    let fill = move |_| {
        typed.set(rows.read().iter().filter_map(|row| Some((row.partition, row.end?.to_string()))).collect())
    };
    view! {
        <div class="scrolling">
            {table(
                "Partitions to truncate",
                rows,
                |row| row.partition.to_string(),
                columns,
                Sorted::No,
                || ().into_any(),
            )}
        </div>
        <p class="dim">
            "A partition that you leave blank is not truncated. "
            <button type="button" class="link" on:click=fill>
                "Fill in all end offsets"
            </button>
        </p>
    }
    .into_any()
}

fn checked_offsets(typed: &BTreeMap<i32, String>) -> Checked<Vec<PartitionOffset>> {
    let offsets = typed.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(&partition, text)| {
        let offset = amounts::whole_number(text)
            .map_err(|_| format!("Partition {partition}: give a whole number."))?;
        Ok(PartitionOffset { partition, offset })
    });
    Some(offsets.collect::<Checked<Vec<_>>>()?)
        .filter(|offsets| !offsets.is_empty())
        .ok_or_else(|| "Give an offset for at least one partition.".into())
}

fn with_topic(
    cluster: ClusterName,
    topic: &str,
    form: fn(ClusterName, String, Remote<TopicDetail>) -> AnyView,
) -> AnyView {
    let detail = Remote::fixed(Watch::Nothing, find_topic(&cluster.read_value(), topic));
    let topic = topic.to_owned();
    states::loaded(detail, "the topic", move || form(cluster, topic.clone(), detail))
}
