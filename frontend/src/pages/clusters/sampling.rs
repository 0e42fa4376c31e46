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
        label: "Samples",
        what: "the samples",
        call: list_sampling_passes(&cluster.read_value()),
        watch: Watch::Cluster(cluster.get_value()),
        search: None,
        filters: &[],
        sort: "-started_at",
        key: |pass: &SamplingPass| pass.started_at.to_rfc3339(),
        empty: (
            icon::CLOCK,
            "No sample has finished yet",
            "The first sample waits up to ten seconds for all brokers to answer.",
        ),
    };
    let list = list.view(().into_any(), || {
        vec![
            Column::new("Started", |pass: &SamplingPass| text::time(pass.started_at)).sort("started_at"),
            Column::new("Outcome", outcome).class("prose"),
            Column::new("Requests", |pass: &SamplingPass| format::count(pass.requests))
                .numeric()
                .sort("requests"),
            Column::new("Time to read lag", |pass: &SamplingPass| {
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
        "Weir reads the cluster at regular intervals, and each reading is a sample. Lists show the latest \
         sample, so more viewers do not add load on Kafka.",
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
