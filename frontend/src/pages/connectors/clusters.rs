//! The Connect clusters, above the list of their connectors.

use leptos::prelude::*;
use weir_model::connect::ConnectCluster;

use super::ConnectClusters;
use crate::components::badge::{self, Tone};
use crate::components::{controls, figure, icon, states, text};
use crate::pages::ClusterName;
use crate::route::ClusterPage;
use crate::{format, location, session};

pub fn cards(connects: ConnectClusters) -> AnyView {
    view! {
        <ul class="connect-clusters" aria-label="Connect clusters">
            {connects.show(|page| page.items.iter().map(card).collect_view().into_any())}
        </ul>
    }
    .into_any()
}

fn card(connect: &ConnectCluster) -> AnyView {
    let reach = match connect.reachable {
        Some(true) => badge::badge(Tone::Good, "Reachable"),
        Some(false) => badge::badge(Tone::Bad, "Unreachable"),
        None => badge::badge(Tone::Neutral, "Connecting"),
    };
    let version = connect.worker_version.as_ref().map(|version| format!("Kafka Connect {version}"));
    let last_answer = connect.sampled_at.filter(|_| connect.reachable == Some(false)).map(|time| {
        view! { <span class="dim">"Last answered "{text::age(time)}</span> }
    });
    let remarks = connect.notices.iter().map(|notice| &notice.message);
    let remarks =
        connect.error.iter().chain(remarks.filter(|message| Some(*message) != connect.error.as_ref()));
    let remarks = remarks.map(|remark| view! { <p class="dim">{remark.clone()}</p> }).collect_view();
    view! {
        <li class="card">
            <div class="toolbar">
                <strong>{format::name(&connect.name)}</strong>
                {reach}
                <span class="dim push">{version}</span>
            </div>
            <div class="toolbar apart">
                <span class="cluster">
                    {text::dim("Connectors ")}
                    {figure::count(&connect.connector_count, "Connectors")}
                </span>
                <span class="cluster">
                    {text::dim("Failed ")}
                    {figure::faults(&connect.failed_connector_count, "Failed connectors", Tone::Bad)}
                </span>
                {last_answer}
            </div>
            {remarks}
        </li>
    }
    .into_any()
}

/// It is hidden while there is nothing to choose from.
pub fn filter(connects: ConnectClusters) -> AnyView {
    let options = connects.part(|page| {
        let names = page.items.iter().map(|connect| (connect.name.clone(), connect.name.clone()));
        Vec::from_iter([(String::new(), "All".to_owned())].into_iter().chain(names))
    });
    let has_one = connects.part(|page| page.items.len() == 1);
    let select = controls::select(
        "Connect cluster",
        options.into(),
        || location::param("connect").unwrap_or_default(),
        |name| location::go(&location::refiltered(&[("connect", name.as_str())])),
    );
    view! { <div hidden=move || has_one.get() && location::param("connect").is_none()>{select}</div> }
        .into_any()
}

pub fn none(cluster: ClusterName) -> AnyView {
    let blank = move || {
        let may_add = session::permission_refusal(ClusterPage::Connection.permission()).is_none();
        let who = if may_add { "Add" } else { "An administrator can add" };
        let add = may_add.then(|| {
            view! {
                <a class="button" href=ClusterPage::Connection.href(&cluster.read_value())>
                    "Add a Connect cluster"
                </a>
            }
        });
        let hint = format!(
            "{who} the address of a Kafka Connect worker in the cluster's settings, or in weir.yaml."
        );
        states::blank(icon::PLUG, "No Connect cluster".into(), hint, add.into_any())
    };
    view! { <div class="card">{blank}</div> }.into_any()
}
