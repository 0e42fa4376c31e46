//! Whether it is safe to stop a broker.

use leptos::prelude::*;
use weir_client::brokers::check_stop;
use weir_model::placement::{PartitionAtRisk, StopRisk};

use crate::components::table::Column;
use crate::components::{icon, states, text};
use crate::pages::ClusterName;
use crate::pages::changes::listing;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName, id: i32) -> AnyView {
    let check = Remote::fixed(Watch::Cluster(cluster.get_value()), check_stop(&cluster.read_value(), id));
    let verdict = check.part(|it| (it.safe, it.reasons.clone()));
    let at_risk = check.part(|it| it.partitions.clone());
    states::loaded(check, "the safety check", move || {
        let verdict = move || {
            let (safe, reasons) = verdict.get();
            let why = Vec::from_iter(reasons.into_iter().map(|reason| reason.message)).join(" ");
            match safe {
                Some(true) => states::banner(
                    "good",
                    icon::CHECK,
                    "Yes. Every partition keeps enough in-sync replicas, and the controller quorum keeps its \
                     majority.".into(),
                ),
                Some(false) => states::banner("bad", icon::STOP, format!("No. {why}")),
                None => states::banner("warning", icon::ALERT, format!("Not known. {why}")),
            }
        };
        let named = move || {
            let columns = vec![
                Column::new("Topic", move |it: &PartitionAtRisk| {
                    text::link(&cluster.read_value(), ClusterPage::topic(&it.topic))
                }),
                Column::new("Partition", |it: &PartitionAtRisk| it.partition).numeric(),
                Column::new("If the broker stops", |it: &PartitionAtRisk| {
                    if it.risk == StopRisk::Offline {
                        "Goes offline"
                    } else {
                        "Falls below min.insync.replicas"
                    }
                }),
            ];
            (!at_risk.read().is_empty()).then(|| view! {
                <details>
                    <summary>"Show the partitions at risk"</summary>
                    {listing("Partitions at risk", at_risk.get(), |it| format!("{}-{}", it.topic, it.partition), columns)}
                </details>
            })
        };
        (verdict, named).into_any()
    })
}
