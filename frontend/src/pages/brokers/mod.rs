//! The list of brokers.

pub mod detail;
mod metrics;
pub mod quorum;
mod replicas;
mod stop_check;

use leptos::prelude::*;
use weir_client::brokers::list_brokers;
use weir_model::brokers::Broker;

use super::ClusterName;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{figure, icon, layout, text};
use crate::remote::Watch;
use crate::route::ClusterPage;

const OF_ITS_REPLICAS: &str = "Counts only partitions that have a replica on this broker";

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Brokers",
        what: "the brokers",
        call: list_brokers(&cluster.read_value()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by id, host or rack"),
        filters: &[],
        sort: "id",
        key: |broker: &Broker| broker.id.to_string(),
        empty: (icon::BROKERS, "No brokers", "The cluster does not report any brokers."),
    };
    let list = list.view(().into_any(), move || {
        vec![
            Column::new("Broker", move |broker: &Broker| {
                text::link(&cluster.read_value(), ClusterPage::Broker(broker.id))
            })
            .sort("id"),
            Column::new("Status", status),
            Column::new("Address", address).sort("host"),
            Column::new("Rack", |broker: &Broker| text::or_none(broker.rack.as_deref().map(text::name)))
                .sort("rack"),
            Column::new("Leaders", led)
                .numeric()
                .sort("partitions_led")
                .hint("The number of partitions that this broker leads"),
            Column::new("Replicas", replicas).numeric().sort("replicas"),
            Column::new("Under-replicated", under_replicated)
                .numeric()
                .sort("under_replicated_partitions")
                .hint(OF_ITS_REPLICAS),
            Column::new("Offline", offline).numeric().sort("offline_partitions").hint(OF_ITS_REPLICAS),
            Column::new("Disk used", disk_used).numeric().sort("disk_used"),
        ]
    });
    layout::page(
        ClusterPage::Brokers.title(),
        "Every broker, including those that are down. Select one for its disks and settings.",
        list,
    )
}

pub fn status(broker: &Broker) -> AnyView {
    if broker.reachable {
        badge::badge(Tone::Good, "Reachable")
    } else {
        badge::badge(Tone::Bad, "Unreachable")
    }
}

pub fn address(broker: &Broker) -> AnyView {
    text::or_unknown(
        broker.host.as_ref().zip(broker.port).map(|(host, port)| text::code(format!("{host}:{port}"))),
    )
}

pub fn led(broker: &Broker) -> AnyView {
    figure::count(&broker.partitions_led, "Partitions led")
}

pub fn replicas(broker: &Broker) -> AnyView {
    figure::count(&broker.replicas, "Replicas")
}

pub fn under_replicated(broker: &Broker) -> AnyView {
    figure::faults(&broker.under_replicated_partitions, "Under-replicated partitions", Tone::Warning)
}

pub fn offline(broker: &Broker) -> AnyView {
    figure::faults(&broker.offline_partitions, "Offline partitions", Tone::Bad)
}

pub fn disk_used(broker: &Broker) -> AnyView {
    figure::size(&broker.disk_used, "Disk used")
}
