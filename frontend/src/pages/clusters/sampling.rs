//! The latest sampling passes of a cluster.

use leptos::prelude::*;
use weir_client::clusters::list_sampling_passes;
use weir_model::clusters::SamplingPass;

use crate::components::badge::{Tone, badge};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{icon, layout, text};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Sampling passes",
        what: "the passes",
        call: list_sampling_passes(&cluster.read_value()),
        watch: Watch::Cluster(cluster.get_value()),
        search: None,
        filters: &[],
        sort: "-started_at",
        key: |pass: &SamplingPass| pass.started_at.to_rfc3339(),
        empty: (icon::CLOCK, "No pass has ended yet", "The first waits up to ten seconds for every broker."),
    };
    let list = list.view(().into_any(), || {
        vec![
            Column::new("Started", |pass: &SamplingPass| text::time(pass.started_at)).sort("started_at"),
            Column::new("Outcome", outcome).class("prose"),
            Column::new("Requests", |pass: &SamplingPass| format::count(pass.requests))
                .numeric()
                .sort("requests"),
            Column::new("Lag read in", |pass: &SamplingPass| {
                text::or_none(pass.lag_ms.map(|ms| format::duration(ms).into_any()))
            })
            .numeric(),
            Column::new("Duration", |pass: &SamplingPass| format::duration(pass.duration_ms))
                .numeric()
                .sort("duration_ms"),
        ]
    });
    layout::page(
        ClusterPage::Sampling.title(),
        "Lists come from the latest of these passes, however many people are looking.",
        list,
    )
}

fn outcome(pass: &SamplingPass) -> AnyView {
    let (tone, word) = match pass {
        SamplingPass { error: Some(_), .. } => (Tone::Bad, "Failed"),
        SamplingPass { overran: true, .. } => (Tone::Warning, "Overran its interval"),
        _ => (Tone::Good, "Completed"),
    };
    view! { <div class="two-lines">{badge(tone, word)}{pass.error.clone().map(text::dim)}</div> }.into_any()
}
