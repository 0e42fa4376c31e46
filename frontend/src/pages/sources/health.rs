//! What a source holds, its position on each partition, and what has happened to it.

use leptos::prelude::*;
use weir_model::sources::{Boundary, Incident, Source, SourcePartition};

use crate::components::table::{Column, Sorted, table};
use crate::components::{figure, icon, layout, states, text};
use crate::format;
use crate::remote::Remote;
use crate::route::ClusterPage;

pub fn view(source: Remote<Source>) -> AnyView {
    let columns = vec![
        Column::new("Partition", |row: &SourcePartition| row.partition),
        Column::new("Stored offset", |row: &SourcePartition| text::offset(row.landed))
            .numeric()
            .hint("The next offset that the source will store"),
        Column::new("Committed offset", |row: &SourcePartition| text::offset(row.committed)).numeric(),
        Column::new("End offset", |row: &SourcePartition| text::offset(row.end)).numeric(),
        Column::new("Kafka lag", |row: &SourcePartition| figure::count(&row.kafka_lag, "Kafka lag"))
            .numeric(),
    ];
    let partitions = table(
        "Partitions",
        source.part(|source| source.partitions.clone()),
        |row| row.partition.to_string(),
        columns,
        Sorted::No,
        || {
            states::empty(
                icon::TOPICS,
                "No partitions yet",
                "The source has not been able to read its topic.",
            )
        },
    );
    let columns = vec![
        Column::new("When", |row: &Incident| text::time(row.at)),
        Column::new("What happened", |row: &Incident| row.message.clone()).class("prose"),
    ];
    let incidents = table(
        "Incidents",
        source.part(|source| source.incidents.clone()),
        |row| format!("{} {}", row.at, row.message),
        columns,
        Sorted::No,
        || {
            states::empty(
                icon::CHECK,
                "No incidents",
                "If Kafka deletes records before the source has stored them, the loss is listed here.",
            )
        },
    );
    view! {
        {states::notices(source.part(|source| source.notices.clone()))}
        {source.show(facts)}
        {layout::section("Partitions", states::freshness(source.status, source.part(|source| source.sampled_at.map(Some))), partitions)}
        {layout::section("Incidents", ().into_any(), incidents)}
    }
    .into_any()
}

fn facts(source: &Source) -> AnyView {
    let boundary = |end: &Option<Boundary>| {
        text::or_none(end.as_ref().map(|Boundary { partition, offset, timestamp, .. }| {
            (
                timestamp.map(text::record_time),
                text::dim(format!(" offset {offset} of partition {partition}")),
            )
                .into_any()
        }))
    };
    let limits = [
        source.keep_ms.map(|ms| format!("for {}", format::duration(ms))),
        source.keep_bytes.map(|bytes| format!("up to {}", format::size_text(bytes))),
    ];
    let keeps = limits
        .into_iter()
        .flatten()
        .reduce(|a, b| format!("{a}, and {b}"))
        .unwrap_or_else(|| "without a limit".into());
    layout::facts([
        ("Oldest record", boundary(&source.oldest)),
        ("Newest record", boundary(&source.newest)),
        (
            "Retention",
            (
                "Records are kept ",
                keeps,
                text::dim(". Current size: "),
                figure::size(&source.record_bytes, "Bytes of records"),
            )
                .into_any(),
        ),
        (
            "Started from",
            source
                .start_time
                .map_or_else(|| format!("The {} record", source.start.as_str()).into_any(), text::time),
        ),
        ("Table", (text::code(&source.table), " on ", super::backend(source.backend)).into_any()),
        ("Consumer group", text::link(&source.cluster, ClusterPage::Group(source.group.clone()))),
    ])
}
