//! The changes that wait for a second person, in every cluster.

use leptos::prelude::*;
use weir_client::changes::list_approvals;
use weir_model::changes::Change;

use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{icon, layout, text};
use crate::format;
use crate::remote::Watch;
use crate::route::{ClusterPage, GlobalPage};

pub fn view() -> AnyView {
    let list = List {
        label: "Approvals",
        what: "the approvals",
        call: list_approvals(),
        watch: Watch::AllClusters,
        search: Some("Filter by summary"),
        filters: &[],
        sort: "-created_at",
        key: |change: &Change| change.id.clone(),
        empty: (
            icon::CHECK,
            "No changes are waiting for approval",
            "An administrator chooses which kinds of change need approval in each cluster's settings.",
        ),
    };
    let list = list.view(().into_any(), || {
        let summary = |change: &Change| {
            let href = ClusterPage::Change(change.id.clone()).href(&change.cluster);
            view! {
                <div class="two-lines">
                    <a href=href>{format::summary(&change.summary)}</a>
                    {change.reason.clone().map(text::dim)}
                </div>
            }
        };
        let who_decides = |change: &Change| match change.approval_refusal {
            None => badge::badge(Tone::Warning, "You can approve it"),
            Some(_) => badge::badge(Tone::Neutral, "Someone else must approve it"),
        };
        vec![
            Column::new("Change", summary).class("prose"),
            Column::new("Cluster", |change: &Change| text::name(&change.cluster)).minor(),
            Column::new("Requested by", |change: &Change| change.applied_by.as_deref().map(text::name))
                .minor(),
            Column::new("Who can approve", who_decides),
            Column::new("Expires", |change: &Change| change.expires_at.map(text::time)).minor(),
        ]
    });
    layout::page(
        GlobalPage::Approvals.title().into(),
        "These changes run only when another person approves them.",
        list,
    )
}
