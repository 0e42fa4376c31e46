//! The previews of changes to a consumer group.

use leptos::prelude::*;
use weir_model::changes::groups::{DeletedOffset, GroupPreview, MemberPreview, OffsetMove, OffsetsPreview};
use weir_model::records::BrowseQuery;

use super::listing;
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, layout, states, text};
use crate::pages::{ClusterName, groups, records};
use crate::remote::{Remote, Watch};
use crate::{api, format};

pub fn offsets(cluster: ClusterName, preview: OffsetsPreview) -> AnyView {
    let amount = |amount: Option<i64>| match amount {
        Some(0) => text::dim("0"),
        amount => text::count(amount),
    };
    let columns = vec![
        Column::new("Topic", |row: &OffsetMove| text::name(&row.topic)),
        Column::new("Partition", |row: &OffsetMove| row.partition).numeric(),
        Column::new("Log start", |row: &OffsetMove| text::offset(row.start)).numeric().minor(),
        Column::new("End", |row: &OffsetMove| text::offset(row.end)).numeric().minor(),
        Column::new("Current offset", |row: &OffsetMove| text::or_none(row.now.map(text::code))).numeric(),
        Column::new("New offset", |row: &OffsetMove| text::offset(row.then)).numeric(),
        Column::new("Skipped", move |row: &OffsetMove| amount(row.skipped)).numeric(),
        Column::new("Read again", move |row: &OffsetMove| amount(row.read_again)).numeric(),
    ];
    let uncounted = preview.partitions.iter().filter(|row| row.skipped.is_none()).count();
    let total = |sum: i64| match uncounted {
        0 => text::count(Some(sum)),
        _ if uncounted == preview.partitions.len() => text::or_unknown(None),
        _ => (
            text::count(Some(sum)),
            text::dim(format!(" not counting {}", format::counted(uncounted as i64, "partition"))),
        )
            .into_any(),
    };
    let tiles = layout::tiles([
        ("Partitions", text::count(Some(preview.partitions.len() as i64))),
        ("Records skipped, at most", total(preview.skipped)),
        ("Records read again, at most", total(preview.read_again)),
    ]);
    let skipped = preview
        .skipped_offsets
        .zip(preview.partitions.first())
        .map(|(offsets, row)| skipped_records(cluster, row, offsets));
    (
        tiles,
        listing("Offsets", preview.partitions, |row| format!("{} {}", row.topic, row.partition), columns),
        skipped,
    )
        .into_any()
}

/// The change holds only their offsets, so the records are read as any others are, under that permission.
fn skipped_records(cluster: ClusterName, row: &OffsetMove, offsets: Vec<i64>) -> AnyView {
    let Some(first) = offsets.first() else { return ().into_any() };
    let query = BrowseQuery {
        partition: Some(row.partition),
        offset: Some(*first),
        limit: Some((offsets.len() as i64).min(api::MAX_LIMIT)),
        ..BrowseQuery::default()
    };
    let page = Remote::fixed(Watch::Nothing, records::of_topic(&cluster.read_value(), &row.topic, &query));
    let all = format!(
        "{}. Offsets: {}.",
        format::counted(offsets.len() as i64, "record"),
        format::ranges(&offsets)
    );
    let rows = page.part(move |page| {
        page.items.iter().filter(|record| offsets.contains(&record.offset)).cloned().collect::<Vec<_>>()
    });
    let loaded = states::loaded(page, "the records", move || {
        let gone = || {
            states::empty(
                icon::TOPICS,
                "The records are gone",
                "The skipped records have since been deleted from the topic.",
            )
        };
        table(
            "Skipped records",
            rows,
            |record| record.offset.to_string(),
            records::contents().into(),
            Sorted::No,
            gone,
        )
    });
    layout::section("Skipped records", text::dim(all), loaded)
}

pub fn deletion(preview: GroupPreview) -> AnyView {
    let columns = vec![
        Column::new("Topic", |row: &DeletedOffset| text::name(&row.topic)),
        Column::new("Partition", |row: &DeletedOffset| row.partition).numeric(),
        Column::new("Committed", |row: &DeletedOffset| text::code(row.committed)).numeric(),
    ];
    listing("Deleted offsets", preview.offsets, |row| format!("{} {}", row.topic, row.partition), columns)
}

pub fn member(cluster: ClusterName, preview: MemberPreview) -> AnyView {
    let held: usize = preview.member.assignment.iter().flatten().map(|topic| topic.partitions.len()).sum();
    let tiles = layout::tiles([
        ("Partitions assigned to the member", text::count(Some(held as i64))),
        ("Remaining members", text::count(Some(preview.remaining_members))),
    ]);
    (
        tiles,
        listing(
            "Removed member",
            vec![preview.member],
            |member| member.id.clone(),
            groups::tables::member_columns(cluster),
        ),
    )
        .into_any()
}
