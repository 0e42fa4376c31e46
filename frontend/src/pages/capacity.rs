//! How full the disks will become, and how far back each topic can be replayed.

use leptos::prelude::*;
use weir_client::retention::{list_disks, list_retentions};
use weir_model::Open;
use weir_model::access::Permission;
use weir_model::retention::{DiskForecast, Forecast, Retention, RetentionLimit};
use weir_model::topics::TopicFilter;

use super::ClusterName;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::{Column, Sorted, table};
use crate::components::{controls, figure, icon, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};
use crate::{api, format, session};

pub const ESTIMATED: &str = "These figures are estimates from measured throughput, retention and \
    replication. Kafka deletes whole segments at a time, and size limits apply per partition.";

pub fn view(cluster: ClusterName) -> AnyView {
    let call = api::with_max_limit(list_disks(&cluster.read_value()));
    let page = Remote::fixed(Watch::Cluster(cluster.get_value()), call);
    let disks = states::loaded(page, "the disks", move || {
        (
            states::notices(page.part(|page| page.notices.clone())),
            disks(cluster, page.part(|page| page.items.clone())),
        )
            .into_any()
    });
    let may_see_topics = untrack(|| session::permission_refusal(Permission::DestinationRead)).is_none();
    let topics =
        may_see_topics.then(|| layout::section("Retention by topic", ().into_any(), topics(cluster)));
    layout::page(ClusterPage::Capacity.title(), ESTIMATED, (disks, topics).into_any())
}

pub fn disks(cluster: ClusterName, rows: Memo<Vec<DiskForecast>>) -> AnyView {
    let full = |disk: &DiskForecast| match disk.full_at {
        Some(time) => {
            badge::badge(Tone::Warning, format::clock(time).0.split(' ').next().unwrap_or_default())
        }
        None => text::dim(if disk.headroom.value.is_some() { "Not within a year" } else { "Unknown" }),
    };
    let columns = vec![
        Column::new("Broker", move |disk: &DiskForecast| {
            text::broker_link(&cluster.read_value(), disk.broker)
        }),
        Column::new("Directory", |disk: &DiskForecast| {
            text::or_unknown(disk.path.as_deref().map(text::identifier))
        })
        .minor(),
        Column::new("Current log size", |disk: &DiskForecast| figure::size(&disk.used, "Current log size"))
            .numeric()
            .minor(),
        Column::new("Free space", |disk: &DiskForecast| figure::size(&disk.free, "Free space"))
            .numeric()
            .minor(),
        Column::new("Projected log size", |disk: &DiskForecast| {
            figure::size(&disk.projected, "Projected size")
        })
        .numeric()
        .minor(),
        Column::new("Projected free space", |disk: &DiskForecast| {
            figure::size(&disk.headroom, "Projected free space")
        })
        .numeric(),
        Column::new("Expected to be full", full),
    ];
    let key = |disk: &DiskForecast| format!("{} {:?}", disk.broker, disk.path);
    table("Disks", rows, key, columns, Sorted::No, || {
        states::empty(icon::BROKERS, "No disks", "No broker has answered.")
    })
}

fn topics(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Retention",
        what: "the topics' retention",
        call: list_retentions(&cluster.read_value(), &TopicFilter::default()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by topic"),
        filters: &["internal"],
        sort: "-projected_size",
        key: |row: &Retention| row.topic.clone(),
        empty: (icon::TOPICS, "No topics", ""),
    };
    list.view(controls::toggle("internal", "Show internal topics"), move || {
        let name = move |row: &Retention| {
            text::link(&cluster.read_value(), ClusterPage::Topic(row.topic.clone(), TopicTab::Retention))
        };
        vec![
            Column::new("Topic", name).sort("name"),
            Column::new("Limited by", limit).sort("limit").minor(),
            Column::new("Current replay window", replayable).numeric().sort("replayable_ms"),
            Column::new("Maximum replay window", allowed).numeric().sort("allowed_ms"),
            Column::new("Required replay window", window).numeric().sort("replay_window_ms").minor(),
            Column::new("Size", |row: &Retention| figure::size(&row.size, "Size on disk"))
                .numeric()
                .sort("size")
                .minor(),
            Column::new("Projected size", projected).numeric().sort("projected_size"),
        ]
    })
}

fn limit(row: &Retention) -> AnyView {
    let words = match (row.limit, row.retention_ms, row.retention_bytes) {
        (Open::Known(RetentionLimit::Time), Some(ms), _) => format!("Time, {}", format::duration(ms)),
        (Open::Known(RetentionLimit::Size), _, Some(bytes)) => {
            format!("Size, {} per partition", format::size_text(bytes))
        }
        (Open::Known(RetentionLimit::None), ..) => "No limit".into(),
        (other, ..) => format::word(other.as_str()),
    };
    words.into_any()
}

fn replayable(row: &Retention) -> AnyView {
    figure::duration(&row.replayable_ms, "How far back the topic can be replayed")
}

fn allowed(row: &Retention) -> AnyView {
    match row.limit {
        Open::Known(RetentionLimit::None) => "Unlimited".into_any(),
        _ => figure::duration(&row.allowed_ms, "How far back the retention limits allow a replay"),
    }
}

fn projected(row: &Retention) -> AnyView {
    figure::size(&row.projected_size, "Projected size")
}

fn window(row: &Retention) -> AnyView {
    text::or_none(row.replay_window_ms.map(|ms| match row.keeps_window {
        Some(true) => badge::badge(Tone::Good, format!("{}, met", format::duration(ms))),
        Some(false) => badge::badge(Tone::Bad, format!("{}, not met", format::duration(ms))),
        None => format::duration(ms).into_any(),
    }))
}

pub fn tiles(Forecast { retention, .. }: &Forecast) -> AnyView {
    layout::tiles([
        ("Current replay window", replayable(retention)),
        ("Limited by", limit(retention)),
        ("Maximum replay window", allowed(retention)),
        ("Required replay window", window(retention)),
        (
            "Bytes written per minute",
            figure::size(&retention.bytes_per_minute, "Bytes written per minute to one replica"),
        ),
        ("Projected size", projected(retention)),
    ])
}
