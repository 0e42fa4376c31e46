//! The read-only switch, which changes need an approval, and accepting a cluster's new id.

use leptos::prelude::*;
use weir_client::clusters::find_cluster;
use weir_client::connections::update_policy;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::clusters::Cluster;
use weir_model::connections::{Policy, PolicyUpdate};

use crate::components::form::Form;
use crate::components::live_form::LiveForm;
use crate::components::{controls, editing, icon, layout, states};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};

pub fn view(cluster: ClusterName) -> AnyView {
    let known = Remote::fixed(Watch::Cluster(cluster.get_value()), find_cluster(&cluster.read_value()));
    let loaded = states::loaded(known, "the policy", move || {
        let live_form = LiveForm::new(known.part(|known| known.policy.version.clone()));
        let saved = move |policy| {
            if let Some(before) = known.data.get_untracked() {
                known.replace(Cluster { policy, ..(*before).clone() });
            }
            live_form.refill();
        };
        let editor = live_form.view(move || {
            let policy = known.data.get_untracked().map(|known| known.policy.clone()).unwrap_or_default();
            editor(cluster, policy, saved)
        });
        view! {
            {known.show(new_id)}
            <div class="card padded">{editor}</div>
        }
        .into_any()
    });
    layout::section("Changes", ().into_any(), loaded)
}

fn choice(label: String, meaning: &'static str, is_chosen: RwSignal<bool>) -> AnyView {
    let id = controls::new_id();
    let hint = controls::new_id();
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

fn editor(cluster: ClusterName, policy: Policy, saved: impl Fn(Policy) + Copy + 'static) -> AnyView {
    let form = Form::new();
    let is_read_only = RwSignal::new(policy.read_only);
    let effects =
        Vec::from_iter(Effect::ALL.iter().map(|&effect| (effect, RwSignal::new(policy.names(effect)))));
    // weir.yaml and the API can also name kinds. Those without an effect of their own get a box here.
    let kinds = policy.approval_required.iter().filter_map(|kind| kind.known()).map(|kind| {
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
            "This kind of change was added in weir.yaml or through the API.",
            *is_chosen,
        )
    });
    let heading = "Another person must approve a change that";
    let fields = view! {
        {choice("Read-only".into(), "Weir refuses every change to this cluster, including changes that are \
            already waiting.", is_read_only)}
        <div class="field" role="group" aria-label=heading>
            <span aria-hidden="true">{heading}</span>
            <div class="choices">{of_effects.chain(of_kinds).collect_view()}</div>
        </div>
    };
    // A request can't repeat a word that this version does not know, so saving would drop that requirement.
    let has_unknown_words = kinds.len() < policy.approval_required.len()
        || policy.approval_required_for.iter().any(|effect| effect.known().is_none());
    form.view(fields.into_any(), "Save the policy", move || {
        if has_unknown_words {
            return Err("Weir has been upgraded. Reload the page before you change the policy.".into());
        }
        fn chosen<T: Copy>(boxes: &[(T, RwSignal<bool>)]) -> Option<Vec<T>> {
            Some(boxes.iter().filter(|(_, is_chosen)| is_chosen.get()).map(|(value, _)| *value).collect())
        }
        let update = PolicyUpdate {
            read_only: Some(is_read_only.get()),
            approval_required_for: chosen(&effects),
            approval_required: chosen(&kinds),
            kafka_id: None,
        };
        let call = update_policy(&cluster.read_value(), &update).if_match(&policy.version);
        form.send(call, move |policy| {
            saved(policy);
            editing::saved("The policy is saved.".into());
        });
        Ok(())
    })
}

fn new_id(known: &Cluster) -> AnyView {
    let Some(reason) = known.health.reasons.iter().find(|reason| reason.code == "cluster_id_changed") else {
        return ().into_any();
    };
    let update = PolicyUpdate { kafka_id: known.kafka_id.clone(), ..PolicyUpdate::default() };
    let call = update_policy(&known.name, &update).if_match(&known.policy.version);
    let accept = move |_| {
        let call = call.clone();
        editing::confirm(
            "Accept the new id".into(),
            "Weir will apply changes to the Kafka cluster that now answers at this address.",
            move |form| editing::save(form, call.clone(), "The new id is accepted."),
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
