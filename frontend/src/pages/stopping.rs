//! What depends on a broker: whether it is safe to stop, and its largest replicas.

use leptos::prelude::*;
use weir_model::Page;
use weir_model::placement::{PartitionAtRisk, Replica, StopCheck, StopRisk};

use super::ClusterName;
use super::changes::listing;
use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{figure, icon, states, text};
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub fn check(cluster: ClusterName, id: i32) -> AnyView {
    let path = move || format!("{}/stop-check", Place::Broker(id).path(&cluster.read_value()));
    let check = Remote::<StopCheck>::new(Watch::Cluster(cluster.get_value()), path);
    let (verdict, at_risk) =
        (check.part(|it| (it.safe, it.reasons.clone())), check.part(|it| it.partitions.clone()));
    states::loaded(check, "the answer", move || {
        let verdict = move || {
            let (safe, reasons) = verdict.get();
            let why = Vec::from_iter(reasons.into_iter().map(|reason| reason.message)).join(" ");
            match safe {
                Some(true) => states::banner(
                    "good",
                    icon::CHECK,
                    "Yes. Every partition keeps enough replicas in sync, and the quorum its majority.".into(),
                ),
                Some(false) => states::banner("bad", icon::STOP, format!("No. {why}")),
                None => states::banner("warning", icon::ALERT, format!("Not known. {why}")),
            }
        };
        let named = move || {
            let columns = vec![
                Column::new("Topic", move |it: &PartitionAtRisk| {
                    text::link(&cluster.read_value(), Place::topic(&it.topic))
                }),
                Column::new("Partition", |it: &PartitionAtRisk| it.partition).numeric(),
                Column::new("Would", |it: &PartitionAtRisk| {
                    if it.risk == StopRisk::Offline { "Go offline" } else { "Fall below min.insync.replicas" }
                }),
            ];
            (!at_risk.read().is_empty()).then(|| view! {
                <details>
                    <summary>"Each partition"</summary>
                    {listing("Partitions at risk", at_risk.get(), |it| format!("{}-{}", it.topic, it.partition), columns)}
                </details>
            })
        };
        (verdict, named).into_any()
    })
}

pub fn replicas(cluster: ClusterName, id: i32) -> AnyView {
    let path = move || format!("{}/replicas?limit=15", Place::Broker(id).path(&cluster.read_value()));
    let page = Remote::<Page<Replica>>::new(Watch::Cluster(cluster.get_value()), path);
    states::loaded(page, "the replicas", move || {
        let columns = vec![
            Column::new("Topic", move |it: &Replica| {
                text::link(&cluster.read_value(), Place::topic(&it.topic))
            }),
            Column::new("Partition", |it: &Replica| it.partition).numeric(),
            Column::new("Size", |it: &Replica| figure::size(&it.size, "Size of the replica")).numeric(),
            Column::new("Role", |it: &Replica| match it {
                Replica { leads: true, .. } => badge::tag("Leads"),
                Replica { in_sync: false, .. } => badge::badge(Tone::Warning, "Out of sync"),
                Replica { preferred: true, .. } => text::dim("Follows, and should lead"),
                _ => text::dim("Follows"),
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
