//! The read-only switch, the approval gate, and accepting a cluster's new id.

use std::collections::BTreeSet;

use gloo_net::http::Method;
use leptos::prelude::*;
use weir_model::changes::ChangeKind;
use weir_model::clusters::Cluster;
use weir_model::connections::{Policy, PolicyUpdate};

use crate::components::form::{self, Form};
use crate::components::{editing, icon, layout, states};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub fn view(cluster: ClusterName) -> AnyView {
    let path = move || Place::Overview.path(&cluster.read_value());
    let known = Remote::<Cluster>::new(Watch::Cluster(cluster.get_value()), path);
    let loaded = states::loaded(known, "the policy", move || {
        let policy = known.data.get_untracked().map(|known| known.policy.clone()).unwrap_or_default();
        view! {
            {known.show(move |known| new_id(known, format!("{}/policy", path())))}
            <div class="card padded">{editor(policy, format!("{}/policy", path()))}</div>
        }
        .into_any()
    });
    layout::section("Changes", ().into_any(), loaded)
}

fn editor(policy: Policy, path: String) -> AnyView {
    let label = |kind: &ChangeKind| format::word(kind.as_str());
    let (form, is_read_only) = (Form::new(), RwSignal::new(policy.read_only));
    let gated = RwSignal::new(policy.approval_required.iter().map(label).collect::<BTreeSet<_>>());
    let fields = view! {
        <label class="toggle">
            <input
                type="checkbox"
                prop:checked=policy.read_only
                on:change=move |event| is_read_only.set(event_target_checked(&event))
            />
            "Read-only: refuse every change, also those that are already waiting"
        </label>
        {form::boxes("Another person must approve", gated, ChangeKind::ALL.iter().map(label))}
    };
    form.view(fields.into_any(), "Save the policy", move || {
        let kinds = ChangeKind::ALL.iter().copied().filter(|kind| gated.read().contains(&label(kind)));
        let update = PolicyUpdate {
            read_only: Some(is_read_only.get()),
            approval_required: Some(kinds.collect()),
            kafka_id: None,
        };
        editing::save(form, Method::PATCH, path.clone(), update, "The policy is saved.".into());
        Ok(())
    })
}

fn new_id(known: &Cluster, path: String) -> AnyView {
    let Some(reason) = known.health.reasons.iter().find(|reason| reason.code == "cluster_id_changed") else {
        return ().into_any();
    };
    let update = PolicyUpdate { read_only: None, approval_required: None, kafka_id: known.kafka_id.clone() };
    let accept = move |_| {
        let (path, update) = (path.clone(), update.clone());
        editing::confirm(
            "Accept the new id".into(),
            "Weir then makes changes to the cluster that answers now.",
            move |form| {
                editing::save(
                    form,
                    Method::PATCH,
                    path.clone(),
                    update.clone(),
                    "The new id is accepted.".into(),
                );
            },
        );
    };
    view! {
        {states::banner("bad", icon::ALERT, reason.message.clone())}
        <div class="toolbar">
            <button aria-haspopup="dialog" on:click=accept>
                "Accept the new id"
            </button>
        </div>
    }
    .into_any()
}
