//! The previews of changes to a topic, its settings or a source.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::changes::topics::{
    ConfigPreview, GroupLoss, PartitionCut, SettingChange, TopicPreview, TruncationPreview,
};
use weir_model::flow::TopicFlow;
use weir_model::settings::SettingSource;
use weir_model::sources::SourcePreview;

use super::listing;
use crate::components::badge::{self, Tone};
use crate::components::table::Column;
use crate::components::{flow, layout, text};
use crate::pages::{ClusterName, capacity, settings};
use crate::route::ClusterPage;

pub fn settings(cluster: ClusterName, preview: ConfigPreview) -> AnyView {
    let side = |row: &SettingChange, value: &Option<String>, source: Open<SettingSource>| {
        let value = (source != SettingSource::Unknown)
            .then(|| settings::in_force(&row.name, value.as_deref(), row.sensitive));
        view! { <span class="cluster">{value}" "{settings::origin(source)}</span> }
    };
    let verdict = |row: &SettingChange| {
        let badge = match row.accepted {
            Some(true) => badge::badge(Tone::Good, "Accepted"),
            Some(false) => badge::badge(Tone::Bad, "Rejected"),
            None => text::or_unknown(None),
        };
        view! { <div class="two-lines">{badge}{row.objection.clone().map(text::dim)}</div> }
    };
    let columns = vec![
        Column::new("Setting", |row: &SettingChange| text::name(&row.name)),
        Column::new("Before", move |row: &SettingChange| side(row, &row.before, row.before_source)),
        Column::new("After", move |row: &SettingChange| side(row, &row.after, row.after_source)),
        Column::new("Broker validation", verdict).class("prose"),
    ];
    let forecast = preview.forecast.map(|forecast| {
        let tiles = capacity::tiles(&forecast);
        let content = (
            text::dim(capacity::ESTIMATED),
            tiles,
            capacity::disks(cluster, Memo::new(move |_| forecast.disks.clone())),
        );
        layout::section("Retention forecast", ().into_any(), content.into_any())
    });
    let deleted = preview.deleted.map(|deleted| {
        layout::tiles([
            ("Offsets already past the new limits", text::count(Some(deleted))),
            ("Groups that lose unread records", text::count(Some(preview.groups.len() as i64))),
        ])
    });
    let groups_with_losses =
        groups_with_losses(cluster, "Groups that can lose unread records", preview.groups);
    (
        listing("Settings", preview.settings, |row| row.name.clone(), columns),
        deleted,
        groups_with_losses,
        forecast,
    )
        .into_any()
}

pub fn source(preview: SourcePreview) -> AnyView {
    layout::tiles([
        ("Rows at preview time", text::count(preview.rows)),
        ("Rows deleted", text::count(preview.rows_deleted)),
    ])
}

pub fn truncation(cluster: ClusterName, preview: TruncationPreview) -> AnyView {
    let tiles = layout::tiles([
        ("Records deleted, at most", text::count(Some(preview.deleted))),
        (
            "Partitions truncated",
            text::count(Some(preview.partitions.iter().filter(|row| row.deleted > Some(0)).count() as i64)),
        ),
        ("Groups that lose unread records", text::count(Some(preview.groups.len() as i64))),
    ]);
    let columns = vec![
        Column::new("Partition", |row: &PartitionCut| row.partition),
        Column::new("Current start offset", |row: &PartitionCut| text::offset(row.start)).numeric(),
        Column::new("New start offset", |row: &PartitionCut| text::offset(row.then)).numeric(),
        Column::new("End", |row: &PartitionCut| text::offset(row.end)).numeric().minor(),
        Column::new("Deleted", |row: &PartitionCut| text::count(row.deleted)).numeric(),
    ];
    let cuts = listing("Partitions", preview.partitions, |row| row.partition.to_string(), columns);
    (
        tiles,
        groups_with_losses(cluster, "Groups that lose unread records", preview.groups),
        cuts,
        other_users(preview.flow),
    )
        .into_any()
}

pub fn partitions_and_settings(cluster: ClusterName, preview: TopicPreview) -> AnyView {
    let is_deletion = preview.partition_count_after.is_none();
    let tiles = [
        preview.partition_count_before.map(|count| {
            (if is_deletion { "Partitions" } else { "Partitions before" }, text::count(Some(count)))
        }),
        preview.partition_count_after.map(|count| ("Partitions after", text::count(Some(count)))),
        Some(("Replicas", text::count(Some(preview.replication_factor)))),
        preview.records.map(|count| ("Records at preview time", text::count(Some(count)))),
        (is_deletion && preview.records.is_none())
            .then(|| ("Offsets at preview time", text::count(preview.deleted))),
    ];
    let columns = vec![
        Column::new("Setting", |(name, _): &(String, String)| text::name(name)),
        Column::new("Value", |(name, value): &(String, String)| settings::written(name, value)),
    ];
    let overrides =
        listing("Settings", preview.settings.into_iter().collect(), |(name, _)| name.clone(), columns);
    (
        layout::tiles(tiles.into_iter().flatten()),
        overrides,
        groups_with_losses(cluster, "Groups that read this topic", preview.groups),
        other_users(preview.flow),
    )
        .into_any()
}

fn other_users(flow: Option<TopicFlow>) -> Option<AnyView> {
    let flow = flow.filter(|flow| *flow != TopicFlow::default())?;
    let picture = flow::view("This topic", &flow, "Weir found no consumers other than consumer groups.");
    Some(layout::section("What else uses this topic", ().into_any(), picture))
}

fn groups_with_losses(cluster: ClusterName, title: &'static str, groups: Vec<GroupLoss>) -> AnyView {
    let columns = vec![
        Column::new("Group", move |row: &GroupLoss| {
            text::link(&cluster.read_value(), ClusterPage::Group(row.group.clone()))
        }),
        Column::new("Members", |row: &GroupLoss| text::count(row.member_count)).numeric(),
        Column::new("Unread records lost", |row: &GroupLoss| text::count(Some(row.unread))).numeric(),
    ];
    listing(title, groups, |row| row.group.clone(), columns)
}
