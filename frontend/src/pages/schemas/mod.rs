//! The registry's subjects and the uploaded schemas.

mod actions;
mod comparison;
pub mod detail;
mod differences;
pub mod forms;
pub mod labels;
pub mod links;
pub mod registration;
pub mod report;

use leptos::prelude::*;
use weir_client::schemas::{find_registry, list_subjects};
use weir_model::schemas::{Subject, SubjectFilter};

use super::ClusterName;
use crate::components::actions::of_page;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, icon, layout, text, when};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, location};

pub fn view(cluster: ClusterName) -> AnyView {
    let with_details = SubjectFilter { details: Some(true), ..SubjectFilter::default() };
    let call = list_subjects(&cluster.read_value(), &with_details);
    // Only the list's notices tell whether the cluster has a registry. It is None until they have come.
    let has_registry = Remote::fixed(Watch::Edits, api::with_limit(call.clone(), 1))
        .part(|page| Some(page.notices.iter().all(|notice| notice.code != "no_registry")));
    let list = List {
        label: "Schemas",
        what: "the schemas",
        call,
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &["deleted", "topic"],
        sort: "name",
        key: |subject: &Subject| format!("{} {}", subject.uploaded, subject.name),
        empty: (icon::CODE, "No schemas", "The registry has no subjects, and no schema has been uploaded."),
    };
    let filters =
        (controls::toggle("deleted", "Only soft-deleted subjects"), controls::active_filters(&["topic"]));
    let register = Memo::new(move |_| {
        let lack = (has_registry.get() == Some(false)).then_some("This cluster has no schema registry.");
        vec![actions::register_subject().unless(lack)]
    });
    let content = (
        when(move || has_registry.get() == Some(true), move || global_level(cluster)),
        list.view(filters.into_any(), move || columns(cluster)),
    );
    layout::page_with(
        ClusterPage::Schemas.title(),
        "The subjects of the schema registry, and the schemas that were uploaded to Weir.",
        of_page(ClusterPage::Schemas.title(), register),
        content.into_any(),
    )
}

fn global_level(cluster: ClusterName) -> AnyView {
    let registry = Remote::fixed(Watch::Edits, find_registry(&cluster.read_value()));
    let level = registry.part(|registry| Some(registry.compatibility));
    let words = move || match (registry.status.problem.get(), level.get()) {
        (Some(problem), _) => Some(("Unknown".to_owned(), problem.detail)),
        (None, level) => {
            level.map(|level| (labels::level(level), labels::meaning(level).unwrap_or_default().to_owned()))
        }
    };
    let description = move || {
        words().map(|(level, explanation)| {
            view! {
                <p>"Global compatibility level: "<strong>{level}</strong></p>
                <p class="dim">{explanation}</p>
            }
        })
    };
    view! {
        <div class="card schema-level">
            <div>{description}</div>
            <div class="page-actions">{move || actions::set_global_level().button()}</div>
        </div>
    }
    .into_any()
}

fn columns(cluster: ClusterName) -> Vec<Column<Subject>> {
    let topic = move |subject: &Subject| links::topic(&cluster.read_value(), subject.topic.as_deref());
    vec![
        Column::new("Subject", move |subject: &Subject| name(&cluster.read_value(), subject)).sort("name"),
        Column::new("Type", |subject: &Subject| {
            text::or_unknown(subject.schema_type.map(|kind| labels::schema_type(kind).into_any()))
        }),
        Column::new("Versions", versions).numeric().hint("Deleted versions are not counted"),
        Column::new("Compatibility", compatibility),
        Column::new("Topic", topic),
    ]
}

fn lists_deleted() -> bool {
    location::param("deleted").is_some_and(|value| value == "true")
}

fn name(cluster: &str, subject: &Subject) -> AnyView {
    let page = ClusterPage::Schema(subject.name.clone());
    let href = location::with_query(
        &page.href(cluster),
        &[("uploaded", if subject.uploaded { "true" } else { "" })],
    );
    view! {
        <span class="cluster">
            <a class="name" href=href title=page.title()>
                {page.title()}
            </a>
            {subject.uploaded.then(|| badge::tag("Uploaded"))}
            {lists_deleted().then(|| badge::badge(Tone::Neutral, "Soft-deleted"))}
        </span>
    }
    .into_any()
}

fn versions(subject: &Subject) -> AnyView {
    if subject.uploaded || lists_deleted() { text::or_none(None) } else { text::count(subject.version_count) }
}

fn compatibility(subject: &Subject) -> AnyView {
    if subject.uploaded {
        return text::or_none(None);
    }
    text::or_unknown(subject.compatibility.as_ref().map(labels::compatibility))
}
