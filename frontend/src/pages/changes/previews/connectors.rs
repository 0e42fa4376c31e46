//! The previews of changes to a connector. Their steps are the difference.

use leptos::prelude::*;
use weir_model::changes::{Change, ChangeKind, ChangeState, Preview};
use weir_model::connect::{ConnectorPreview, SinkOffsetMove};

use super::listing;
use crate::components::table::Column;
use crate::components::{figure, layout, text};
use crate::format;
use crate::pages::ClusterName;
use crate::pages::connectors::configuration;
use crate::route::ClusterPage;

pub fn view(_: ClusterName, preview: Preview) -> Option<AnyView> {
    let ConnectorPreview { connect, kind, class, config, errors, partitions, repeated, skipped, .. } =
        preview.of_connector()?.clone();
    let facts = layout::facts([
        ("Connect cluster", text::name(&connect)),
        ("Type", format::word(kind.as_str()).into_any()),
        ("Class", text::code(class)),
    ]);
    let totals = [
        repeated
            .map(|count| ("Records written again, at most", figure::count(&count, "Records written again"))),
        skipped.map(|count| ("Records skipped, at most", figure::count(&count, "Records skipped"))),
    ];
    let totals = Vec::from_iter(totals.into_iter().flatten());
    let config = (!config.is_empty()).then(|| {
        let title = match preview.connector_deletion.is_some() {
            true => "The configuration that is deleted",
            false => "The full configuration after the change",
        };
        let content = configuration::view(Memo::new(move |_| config.clone()), ().into_any());
        view! {
            <details class="whole-config">
                <summary>{title}</summary>
                <div class="stack">{content}</div>
            </details>
        }
    });
    let parts = (
        errors_by_setting(errors.into_iter().collect()),
        view! { <div class="card padded stack connector-facts">{facts}{config}</div> },
        (!totals.is_empty()).then(|| layout::tiles(totals)),
        moves(partitions),
    );
    Some(parts.into_any())
}

/// The table of a sink's partitions says all that its steps do.
pub fn lists_partitions(preview: &Preview) -> bool {
    preview.of_connector().is_some_and(|preview| !preview.partitions.is_empty())
}

/// The connector's page, or the list while there is no such connector.
pub fn related_page(change: &Change) -> Option<ClusterPage> {
    let preview = change.preview.of_connector()?;
    let is_applied = change.state == ChangeState::Applied;
    let exists = match change.kind.known() {
        Some(ChangeKind::ConnectorCreation) => is_applied,
        Some(ChangeKind::ConnectorDeletion) => !is_applied,
        _ => true,
    };
    Some(match exists {
        true => ClusterPage::Connector(preview.connect.clone(), preview.connector.clone()),
        false => ClusterPage::Connectors,
    })
}

fn errors_by_setting(errors: Vec<(String, Vec<String>)>) -> AnyView {
    let columns = vec![
        Column::new("Setting", |(name, _): &(String, Vec<String>)| text::name(name)),
        Column::new("What is wrong", |(_, errors): &(String, Vec<String>)| {
            view! { <span class="verbatim">{errors.join("\n")}</span> }
        })
        .class("prose"),
    ];
    listing("Settings with errors", errors, |(name, _)| name.clone(), columns)
}

fn moves(partitions: Vec<SinkOffsetMove>) -> AnyView {
    let offset = |offset: Option<i64>, absent: &str| offset.map_or_else(|| text::dim(absent), text::code);
    let columns = vec![
        Column::new("Topic", |row: &SinkOffsetMove| text::name(&row.topic)),
        Column::new("Partition", |row: &SinkOffsetMove| row.partition).numeric(),
        Column::new("Log start", |row: &SinkOffsetMove| text::offset(row.start)).numeric().minor(),
        Column::new("End", |row: &SinkOffsetMove| text::offset(row.end)).numeric().minor(),
        Column::new("Before", move |row: &SinkOffsetMove| offset(row.before, "No offset")).numeric(),
        Column::new("After", move |row: &SinkOffsetMove| offset(row.after, "Removed")).numeric(),
        Column::new("Written again", |row: &SinkOffsetMove| amount(distance(row).map(|ahead| -ahead)))
            .numeric(),
        Column::new("Skipped", |row: &SinkOffsetMove| amount(distance(row))).numeric(),
    ];
    listing("Offsets", partitions, |row| format!("{} {}", row.topic, row.partition), columns)
}

/// How far it moves ahead within the log. Where a sink without an offset starts depends on its consumer's settings.
fn distance(row: &SinkOffsetMove) -> Option<i64> {
    let (start, end) = (row.start?, row.end?);
    let within_log = |offset: i64| offset.max(start).min(end);
    Some(within_log(row.after?) - within_log(row.before?))
}

fn amount(offsets: Option<i64>) -> AnyView {
    match offsets {
        Some(..=0) => text::dim("0"),
        offsets => text::count(offsets),
    }
}
