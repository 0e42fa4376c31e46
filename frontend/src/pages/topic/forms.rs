//! The forms that create, grow and truncate a topic.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_model::changes::topics::{
    Cut, CutType, PartitionAddition, PartitionOffset, TopicCreation, Truncation,
};
use weir_model::clusters::Cluster;
use weir_model::topics::{Partition, TopicDetail};

use crate::components::form::{self, Checked, Field, Form};
use crate::components::table::{Column, Sorted, table};
use crate::components::{actions, keyed, states, text};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::Place;

const SUGGESTED_REPLICAS: i64 = 3;

pub fn creation(cluster: ClusterName) -> AnyView {
    let path = move || Place::Overview.path(&cluster.read_value());
    let known = Remote::<Cluster>::new(Watch::Nothing, path);
    states::loaded(known, "the cluster", move || {
        let brokers =
            known.data.read_untracked().as_ref().and_then(|cluster| cluster.reachable_broker_count.value);
        let suggested = brokers.unwrap_or(SUGGESTED_REPLICAS).clamp(1, SUGGESTED_REPLICAS);
        let (form, name, settings) = (Form::new(), Field::new("Name", ""), Field::new("Settings", ""));
        let (partitions, replicas) =
            (Field::new("Partitions", "6"), Field::new("Replicas", suggested.to_string()));
        let fields = view! {
            {name.input("Letters, digits, dots, hyphens and underscores.")}
            {form::row([
                partitions.input("They can be added, never removed."),
                replicas.input("Three, where there are three brokers."),
            ])}
            {settings.lines("Optional. One name=value on each line.")}
        };
        form.view(fields.into_any(), "Preview", move || {
            let request = TopicCreation {
                name: name.filled()?,
                partition_count: partitions.number()?,
                replication_factor: Some(replicas.number()?),
                settings: Some(pairs(&settings.text()).map_err(|mend| settings.fault(&mend))?),
            };
            actions::submit(form, format!("{}/topic-creations", path()), request);
            Ok(())
        })
    })
}

fn pairs(lines: &str) -> Checked<BTreeMap<String, String>> {
    let mut pairs = BTreeMap::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (name, value) = line.split_once('=').ok_or_else(|| format!("\"{line}\" is not name=value"))?;
        if pairs
            .insert(name.trim().to_owned(), crate::format::exact_setting(name.trim(), value.trim()))
            .is_some()
        {
            return Err(format!("{} is given twice", name.trim()));
        }
    }
    Ok(pairs)
}

pub fn growth(cluster: ClusterName, topic: String) -> AnyView {
    with_topic(cluster, &topic, |path, detail| {
        let (form, total) = (Form::new(), Field::new("New total", ""));
        let now = untrack(|| detail.part(|detail| detail.topic.partition_count).get());
        let fields = view! {
            <p>
                "It has "{format::counted(now.into(), "partition")}
                ". With more, most keys move to another partition."
            </p>
            {total.input("")}
        };
        form.view(fields.into_any(), "Preview", move || {
            actions::submit(
                form,
                format!("{path}/partition-additions"),
                PartitionAddition { partition_count: total.number()? },
            );
            Ok(())
        })
    })
}

pub fn truncation(cluster: ClusterName, topic: String) -> AnyView {
    with_topic(cluster, &topic, |path, detail| {
        let (form, kind, time) =
            (Form::new(), Field::new("Delete the records before", "time"), Field::new("Time", ""));
        let typed = RwSignal::new(BTreeMap::<i32, String>::new());
        let fields = view! {
            {kind.choice([("time", "A time"), ("offsets", "An offset on each partition")])}
            {keyed(
                move || Some(kind.is("time")),
                move |by_time| match by_time {
                    true => {
                        time.time_input(
                            "Each partition keeps its first record stamped at or after it, and all that follow.",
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
            actions::submit(form, format!("{path}/truncations"), Truncation { before });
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
        Column::new("Start", |row: &Partition| text::offset(row.start)).numeric(),
        Column::new("End", |row: &Partition| text::offset(row.end)).numeric(),
        Column::new("First to keep", input).numeric(),
    ];
    let fill = move |_| {
        typed.set(rows.read().iter().filter_map(|row| Some((row.partition, row.end?.to_string()))).collect())
    };
    view! {
        <div class="scrolling">
            {table(
                "Partitions to cut",
                rows,
                |row| row.partition.to_string(),
                columns,
                Sorted::No,
                || ().into_any(),
            )}
        </div>
        <p class="dim">
            "A partition left blank stays whole. "<button type="button" class="link" on:click=fill>
                "Fill in every end"
            </button>
        </p>
    }
    .into_any()
}

fn checked_offsets(typed: &BTreeMap<i32, String>) -> Checked<Vec<PartitionOffset>> {
    let offsets = typed.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(&partition, text)| {
        let offset = format::whole_number(text)
            .ok_or_else(|| format!("Partition {partition}: give a whole number."))?;
        Ok(PartitionOffset { partition, offset })
    });
    Some(offsets.collect::<Checked<Vec<_>>>()?)
        .filter(|offsets| !offsets.is_empty())
        .ok_or_else(|| "Give an offset for at least one partition.".into())
}

fn with_topic(
    cluster: ClusterName,
    topic: &str,
    form: fn(String, Remote<TopicDetail>) -> AnyView,
) -> AnyView {
    let path = StoredValue::new(Place::topic(topic).path(&cluster.read_value()));
    let detail = Remote::<TopicDetail>::new(Watch::Nothing, move || path.get_value());
    states::loaded(detail, "the topic", move || form(path.get_value(), detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_read_line_by_line() {
        let read = pairs(" cleanup.policy = compact,delete\r\n\nsegment.ms=1=2").unwrap();
        assert_eq!(
            Vec::from_iter(read),
            [("cleanup.policy".into(), "compact,delete".into()), ("segment.ms".into(), "1=2".into())]
        );
        assert_eq!(pairs("retention.ms").unwrap_err(), "\"retention.ms\" is not name=value");
        assert_eq!(pairs("a=1\na =2").unwrap_err(), "a is given twice");
    }
}
