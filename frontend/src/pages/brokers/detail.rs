//! One broker: its partitions in figures, its disks and its settings.

use leptos::prelude::*;
use weir_client::brokers::{find_broker, list_broker_settings, preview_broker_removal};
use weir_client::placement::preview_leader_election;
use weir_model::access::Permission;
use weir_model::brokers::{BrokerDetail, LogDir};
use weir_model::changes::{ChangeKind, NoFields};
use weir_model::placement::LeaderElection;
use weir_model::settings::SettingFilter;

use super::{metrics, replicas, stop_check};
use crate::components::actions::{self, Action};
use crate::components::layout::Tab;
use crate::components::table::{Column, Sorted, table};
use crate::components::{badge, figure, icon, layout, states, text, when};
use crate::pages::forms::{FormKind, FormTarget};
use crate::pages::{ClusterName, brokers, settings};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{location, session};

pub fn view(cluster: ClusterName, id: i32) -> AnyView {
    let detail = Remote::fixed(Watch::Cluster(cluster.get_value()), find_broker(&cluster.read_value(), id));
    let identity = detail.show(|BrokerDetail { broker, .. }| {
        view! {
            {brokers::status(broker)}
            {brokers::address(broker)}
            {broker.rack.as_deref().map(badge::tag)}
        }
        .into_any()
    });
    let is_up = detail.part(|detail| detail.broker.reachable);
    let offered = Memo::new(move |_| {
        let target = FormTarget { name: Some(id.to_string()), ..FormTarget::default() };
        vec![
            Action::form("Drain", ChangeKind::Reassignment, target.href(FormKind::Reassign)),
            Action::form(
                "Spread partitions onto this broker",
                ChangeKind::Reassignment,
                target.href(FormKind::Spread),
            ),
            Action::preview(
                "Elect preferred leaders",
                ChangeKind::LeaderElection,
                preview_leader_election(
                    &cluster.read_value(),
                    &LeaderElection { topic: None, broker: Some(id) },
                ),
            ),
            Action::form(
                "Change a setting",
                ChangeKind::BrokerConfigChange,
                target.href(FormKind::Configure),
            ),
            Action::preview(
                "Forget this broker",
                ChangeKind::BrokerRemoval,
                preview_broker_removal(&cluster.read_value(), id, &NoFields {}),
            )
            .unless(is_up.get().then_some("The broker is still running.")),
        ]
    });
    let beside = view! {
        {identity}
        {states::freshness(detail.status, detail.part(|detail| Some(Some(detail.sampled_at))))}
        {actions::of_page(format!("broker {id}"), offered)}
    };
    let loaded = states::loaded(detail, "the broker", move || {
        let is_on_metrics = || location::param("tab").as_deref() == Some("history");
        let tabs = move || {
            let href = ClusterPage::Broker(id).href(&cluster.read_value());
            layout::tabs([("Replicas and settings", ""), ("Metrics and history", "history")].map(
                |(label, tab)| Tab {
                    label,
                    href: location::with_query(&href, &[("tab", tab)]),
                    is_current: tab.is_empty() != is_on_metrics(),
                    count: None,
                },
            ))
        };
        view! {
            {states::notices(detail.part(|detail| detail.notices.clone()))}
            {detail.show(tiles)}
            {tabs}
            {when(is_on_metrics, move || metrics::view(cluster, id))}
            {when(move || !is_on_metrics(), move || placement_and_settings(cluster, id, detail))}
        }
        .into_any()
    });
    view! {
        {layout::heading(ClusterPage::Broker(id).title(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

fn placement_and_settings(cluster: ClusterName, id: i32, detail: Remote<BrokerDetail>) -> AnyView {
    let list_settings = list_broker_settings(&cluster.read_value(), id, &SettingFilter::default());
    view! {
        {session::permission_refusal(Permission::DestinationRead).is_none().then(|| (
            layout::section("Safe to stop?", ().into_any(), stop_check::view(cluster, id)),
            layout::section("Largest replicas", ().into_any(), replicas::view(cluster, id)),
        ))}
        {layout::section("Log directories", ().into_any(), log_dirs(detail))}
        {layout::section(
            "Settings",
            ().into_any(),
            settings::view(list_settings, Watch::Cluster(cluster.get_value()), || None),
        )}
    }
    .into_any()
}

fn tiles(BrokerDetail { broker, .. }: &BrokerDetail) -> AnyView {
    layout::tiles([
        ("Partitions led", brokers::led(broker)),
        ("Replicas", brokers::replicas(broker)),
        ("Under-replicated", brokers::under_replicated(broker)),
        ("Offline", brokers::offline(broker)),
        ("Disk used", brokers::disk_used(broker)),
    ])
}

fn log_dirs(detail: Remote<BrokerDetail>) -> AnyView {
    let columns = vec![
        Column::new("Path", |dir: &LogDir| text::identifier(&dir.path)),
        Column::new("Kafka's logs", |dir: &LogDir| figure::size(&dir.used, "Kafka's logs")).numeric(),
        Column::new("Free", |dir: &LogDir| figure::size(&dir.free, "Free space")).numeric(),
        Column::new("Volume size", |dir: &LogDir| figure::size(&dir.total, "Size of the volume")).numeric(),
        Column::new("Volume in use", fullness).numeric(),
    ];
    let unavailable = move || {
        detail.show(|detail| {
            states::empty(
                icon::ALERT,
                "Unavailable",
                detail.broker.disk_used.reason.as_deref().unwrap_or_default(),
            )
        })
    };
    table(
        "Log directories",
        detail.part(|detail| detail.broker.log_dirs.clone()),
        |dir| dir.path.clone(),
        columns,
        Sorted::No,
        unavailable,
    )
}

fn fullness(dir: &LogDir) -> AnyView {
    text::or_unknown(dir.free.value.zip(dir.total.value.filter(|total| *total > 0)).map(|(free, total)| {
        let percent = (100.0 - 100.0 * free as f64 / total as f64).round();
        view! {
            <span class="cluster-end">
                <meter max="100" high="85" optimum="0" value=percent aria-label="Volume in use"></meter>
                {percent}
                " %"
            </span>
        }
        .into_any()
    }))
}
