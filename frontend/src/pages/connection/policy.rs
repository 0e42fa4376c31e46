//! The read-only switch, the approval gate, and accepting a cluster's new id.

use gloo_net::http::Method;
use leptos::prelude::*;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::clusters::Cluster;
use weir_model::connections::{Policy, PolicyUpdate};

use crate::api::{self, Basis};
use crate::components::following::Following;
use crate::components::form::Form;
use crate::components::{controls, editing, icon, layout, states};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub fn view(cluster: ClusterName) -> AnyView {
    let path = move || Place::Overview.path(&cluster.read_value());
    let known = Remote::<Cluster>::new(Watch::Cluster(cluster.get_value()), path);
    let loaded = states::loaded(known, "the policy", move || {
        let following = Following::new(known.part(|known| known.policy.version.clone()));
        let saved = move |policy| {
            if let Some(before) = known.data.get_untracked() {
                known.replace(Cluster { policy, ..(*before).clone() });
            }
            following.refill();
        };
        let editor = following.view(move || {
            let policy = known.data.get_untracked().map(|known| known.policy.clone()).unwrap_or_default();
            editor(policy, format!("{}/policy", path()), saved)
        });
        view! {
            {known.show(move |known| new_id(known, format!("{}/policy", path())))}
            <div class="card padded">{editor}</div>
        }
        .into_any()
    });
    layout::section("Changes", ().into_any(), loaded)
}

fn choice(label: String, meaning: &'static str, is_chosen: RwSignal<bool>) -> AnyView {
    let (id, hint) = (controls::new_id(), controls::new_id());
    view! {
        <div class="choice">
            <input
                type="checkbox"
                id=id.clone()
                aria-describedby=hint.clone()
                prop:checked=is_chosen.get_untracked()
                on:change=move |event| is_chosen.set(event_target_checked(&event))
            />
            <label for=id>{label}</label>
            <small id=hint>{meaning}</small>
        </div>
    }
    .into_any()
}

fn editor(policy: Policy, path: String, saved: impl Fn(Policy) + Copy + 'static) -> AnyView {
    let (form, is_read_only) = (Form::new(), RwSignal::new(policy.read_only));
    let effects =
        Vec::from_iter(Effect::ALL.iter().map(|&effect| (effect, RwSignal::new(policy.names(effect)))));
    // weir.yaml and the API can also name kinds. Those without an effect of their own get a box here.
    let kinds = policy.approval_required.iter().map(|&kind| {
        let of_effect = effects.iter().find(|(effect, _)| kind.effect() == Some(*effect));
        (kind, of_effect.map_or_else(|| RwSignal::new(true), |(_, is_chosen)| *is_chosen))
    });
    let kinds: Vec<(ChangeKind, _)> = kinds.collect();
    let of_effects = effects
        .iter()
        .map(|(effect, is_chosen)| choice(format::word(effect.in_words()), effect.examples(), *is_chosen));
    let of_kinds = kinds.iter().filter(|(kind, _)| kind.effect().is_none()).map(|(kind, is_chosen)| {
        choice(
            format!("Is of the kind {}", kind.as_str()),
            "It was named in weir.yaml or through the API.",
            *is_chosen,
        )
    });
    let heading = "Another person must approve a change that";
    let fields = view! {
        {choice("Read-only".into(), "Refuses every change, also those that are already waiting.", is_read_only)}
        <div class="field" role="group" aria-label=heading>
            <span aria-hidden="true">{heading}</span>
            <div class="choices">{of_effects.chain(of_kinds).collect_view()}</div>
        </div>
    };
    form.view(fields.into_any(), "Save the policy", move || {
        fn chosen<T: Copy>(boxes: &[(T, RwSignal<bool>)]) -> Option<Vec<T>> {
            Some(boxes.iter().filter(|(_, is_chosen)| is_chosen.get()).map(|(value, _)| *value).collect())
        }
        let update = PolicyUpdate {
            read_only: Some(is_read_only.get()),
            approval_required_for: chosen(&effects),
            approval_required: chosen(&kinds),
            kafka_id: None,
        };
        let (path, basis) = (path.clone(), Basis::Version(policy.version.clone()));
        form.send(async move { api::call(Method::PATCH, &path, basis, &update).await }, move |policy| {
            saved(policy);
            editing::saved("The policy is saved.".into());
        });
        Ok(())
    })
}

fn new_id(known: &Cluster, path: String) -> AnyView {
    let Some(reason) = known.health.reasons.iter().find(|reason| reason.code == "cluster_id_changed") else {
        return ().into_any();
    };
    let update = PolicyUpdate { kafka_id: known.kafka_id.clone(), ..PolicyUpdate::default() };
    let basis = Basis::Version(known.policy.version.clone());
    let accept = move |_| {
        let (path, basis, update) = (path.clone(), basis.clone(), update.clone());
        editing::confirm(
            "Accept the new id".into(),
            "Weir then makes changes to the cluster that answers now.",
            move |form| {
                editing::save(
                    form,
                    Method::PATCH,
                    path.clone(),
                    basis.clone(),
                    update.clone(),
                    "The new id is accepted.",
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
