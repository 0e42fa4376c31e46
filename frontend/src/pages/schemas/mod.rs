//! The registry's subjects and the uploaded schemas.

pub mod detail;

use leptos::prelude::*;
use weir_client::schemas::list_subjects;
use weir_model::decoding::Subject;

use super::ClusterName;
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{icon, layout, text};
use crate::location;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Schemas",
        what: "the schemas",
        call: list_subjects(&cluster.read_value()),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |subject: &Subject| format!("{} {}", subject.uploaded, subject.name),
        empty: (icon::CODE, "No schemas", "The registry has no subjects, and none has been uploaded."),
    };
    let link = move |subject: &Subject| {
        let href = ClusterPage::Schema(subject.name.clone()).href(&cluster.read_value());
        view! {
            <a
                class="row-link"
                href=location::with_query(&href, &[("uploaded", if subject.uploaded { "true" } else { "" })])
            >
                {text::name(&subject.name)}
            </a>
        }
    };
    let columns = move || {
        vec![
            Column::new("Subject", link).sort("name"),
            Column::new(
                "From",
                |subject: &Subject| if subject.uploaded { "Uploaded" } else { "The registry" },
            ),
        ]
    };
    layout::page(
        ClusterPage::Schemas.title(),
        "What records are decoded by.",
        list.view(().into_any(), columns),
    )
}
