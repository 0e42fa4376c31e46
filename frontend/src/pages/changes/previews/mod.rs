//! What each kind of change shows before it is applied.

mod access;
mod groups;
mod topics;

use leptos::prelude::*;
use weir_model::changes::Preview;

use crate::components::layout;
use crate::components::table::{Column, Row, Sorted, table};
use crate::pages::{ClusterName, transactions};

pub fn view(cluster: ClusterName, preview: Preview) -> AnyView {
    let parts = [
        preview
            .offset_reset
            .or(preview.record_skip)
            .or(preview.purge)
            .map(|moves| groups::offsets(cluster, moves)),
        preview.offset_deletion.or(preview.group_deletion).map(groups::deletion),
        preview.member_removal.map(|removal| groups::member(cluster, removal)),
        preview.reassignment.map(|moves| crate::pages::placement::review::view(cluster, moves)),
        preview
            .config_change
            .or(preview.broker_config_change)
            .or(preview.group_config_change)
            .map(|settings| topics::settings(cluster, settings)),
        preview.truncation.map(|cut| topics::truncation(cluster, cut)),
        preview
            .topic_creation
            .or(preview.partition_addition)
            .or(preview.topic_deletion)
            .map(|topic| topics::shape(cluster, topic)),
        preview.source_deletion.or(preview.source_limit_change).map(topics::source),
        preview.republication.map(|copies| topics::republication(cluster, copies)),
        preview.acl_change.map(access::view),
        preview.transaction_abort.map(|open| {
            listing("Open transaction", vec![open], |_| String::new(), transactions::open_columns(cluster))
        }),
        preview.hanging_transaction_abort.map(|hanging| {
            listing(
                "Hanging transaction",
                vec![hanging],
                |_| String::new(),
                transactions::hanging_columns(cluster),
            )
        }),
    ];
    parts.into_iter().flatten().collect_view().into_any()
}

/// A titled table of rows that do not change. Without rows there is nothing.
pub fn listing<T: Row>(
    title: &'static str,
    rows: Vec<T>,
    key: fn(&T) -> String,
    columns: Vec<Column<T>>,
) -> AnyView {
    if rows.is_empty() {
        return ().into_any();
    }
    layout::section(
        title,
        ().into_any(),
        table(title, Memo::new(move |_| rows.clone()), key, columns, Sorted::No, || ().into_any()),
    )
}
