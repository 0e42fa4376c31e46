//! A broker's largest replicas.

use leptos::prelude::*;
use weir_client::brokers::list_replicas;
use weir_model::placement::Replica;

use crate::api;
use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{figure, icon, states, text};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

const REPLICAS_SHOWN: i64 = 15;

pub fn view(cluster: ClusterName, id: i32) -> AnyView {
    let call = api::with_limit(list_replicas(&cluster.read_value(), id), REPLICAS_SHOWN);
    let page = Remote::fixed(Watch::Cluster(cluster.get_value()), call);
    states::loaded(page, "the replicas", move || {
        let columns = vec![
            Column::new("Topic", move |it: &Replica| {
                text::link(&cluster.read_value(), ClusterPage::topic(&it.topic))
            }),
            Column::new("Partition", |it: &Replica| it.partition).numeric(),
            Column::new("Size", |it: &Replica| figure::size(&it.size, "Size of the replica")).numeric(),
            Column::new("Role", |it: &Replica| match it {
                Replica { leads: true, .. } => badge::tag("Leader"),
                Replica { in_sync: false, .. } => badge::badge(Tone::Warning, "Out of sync"),
                Replica { preferred: true, .. } => text::dim("Follower (preferred leader)"),
                _ => text::dim("Follower"),
            }),
        ];
        let none = || states::empty(icon::DISK, "No replicas", "Nothing is assigned to this broker.");
        table(
            "Largest replicas",
            page.part(|page| page.items.clone()),
            |it| format!("{}-{}", it.topic, it.partition),
            columns,
            Sorted::No,
            none,
        )
    })
}
