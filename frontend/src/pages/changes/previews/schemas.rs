//! The previews of changes to the schema registry.

use leptos::prelude::*;
use weir_model::schemas::{CompatibilityPreview, SchemaCheck, SchemaDeletionPreview, VersionUsage};

use super::listing;
use crate::components::table::Column;
use crate::components::{layout, text};
use crate::format;
use crate::pages::ClusterName;
use crate::pages::schemas::{labels, links, report};
use crate::route::ClusterPage;

pub fn registration(cluster: ClusterName, check: SchemaCheck) -> AnyView {
    report::view(cluster, check)
}

pub fn compatibility(cluster: ClusterName, preview: CompatibilityPreview) -> AnyView {
    let cluster = cluster.get_value();
    let groups = preview.subject.is_some().then(|| links::groups(&cluster, &preview.groups));
    let scope = match preview.subject {
        Some(subject) => text::link(&cluster, ClusterPage::Schema(subject)),
        None => "Every subject that has no compatibility level of its own".into_any(),
    };
    let facts = [
        ("Applies to", scope),
        ("Before", labels::explained(&preview.before)),
        ("After", labels::explained(&preview.after)),
    ];
    layout::facts(facts.into_iter().chain(groups))
}

pub fn deletion(cluster: ClusterName, preview: SchemaDeletionPreview) -> AnyView {
    let SchemaDeletionPreview { subject, permanent, versions, coverage, groups } = preview;
    let manner = match permanent {
        true => "Permanent. Records that use these versions can never be read again.",
        false => "Soft. The registry keeps the schemas, so records that use them can still be read.",
    };
    let searches = coverage.iter().map(|searched| labels::sentence(&searched.description));
    let searched = match coverage.is_empty() {
        true => text::dim("No records were searched."),
        false => view! { <div class="two-lines">{searches.collect_view()}</div> }.into_any(),
    };
    let groups =
        (!coverage.is_empty() || !groups.is_empty()).then(|| links::groups(&cluster.read_value(), &groups));
    let facts =
        [("Subject", text::name(&subject)), ("Deletion", manner.into_any()), ("Records searched", searched)];

    let is_complete = coverage.iter().all(|searched| searched.complete);
    let example = move |row: &VersionUsage| {
        let record = row.example.as_ref();
        text::or_none(
            record.map(|at| links::record(&cluster.read_value(), &at.topic, at.partition, at.offset)),
        )
    };
    let columns = vec![
        Column::new("Version", |row: &VersionUsage| row.version),
        Column::new("Schema ID", |row: &VersionUsage| text::or_unknown(row.id.map(text::code))),
        Column::new("Records that use it", move |row: &VersionUsage| usage(row.record_count, is_complete))
            .numeric(),
        Column::new("Example", example),
    ];
    (
        layout::facts(facts.into_iter().chain(groups)),
        listing("Versions", versions, |row| row.version.to_string(), columns),
    )
        .into_any()
}

/// A count from a part of the topic must not read as the whole.
fn usage(record_count: Option<i64>, is_complete: bool) -> AnyView {
    match record_count {
        Some(0) if !is_complete => text::dim("None in the part searched"),
        Some(count) if !is_complete => format!("At least {}", format::count(count)).into_any(),
        count => text::count(count),
    }
}
