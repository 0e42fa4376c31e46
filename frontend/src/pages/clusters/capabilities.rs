//! What a cluster's brokers offer.

use leptos::prelude::*;
use weir_client::clusters::list_capabilities;
use weir_model::capabilities::Capability;

use crate::components::badge::{Tone, badge};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{icon, layout, text};
use crate::pages::ClusterName;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Capabilities",
        what: "the capabilities",
        call: list_capabilities(&cluster.read_value()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by name"),
        filters: &[],
        sort: "available",
        key: |capability: &Capability| capability.title.clone(),
        empty: (icon::CHECKLIST, "No capabilities", "Weir has no capabilities to list for this cluster."),
    };
    let status = |capability: &Capability| match capability.available {
        Some(true) => badge(Tone::Good, "Available"),
        Some(false) => badge(Tone::Neutral, "Not available"),
        None => badge(Tone::Neutral, "Unknown"),
    };
    let list = list.view(().into_any(), move || {
        vec![
            Column::new("Capability", |capability: &Capability| capability.title.clone()).sort("name"),
            Column::new("Status", status).sort("available"),
            Column::new("Reason", |capability: &Capability| {
                text::or_none(capability.reason.clone().map(text::dim))
            })
            .class("prose"),
        ]
    });
    layout::page(
        ClusterPage::Capabilities.title(),
        "The features that this cluster's brokers support, and those that Kafka does not offer at all.",
        list,
    )
}
