//! How far back a topic can be replayed, and what other limits would make of that.

use leptos::prelude::*;
use weir_client::retention::{find_retention, put_replay_window};
use weir_client::topics::preview_config_change;
use weir_model::access::Permission;
use weir_model::amounts;
use weir_model::changes::ChangeKind;
use weir_model::changes::topics::ConfigChange;
use weir_model::retention::{ReplayWindow, Retention, WhatIf};
use weir_model::settings::checked_value;

use crate::components::actions::Action;
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{controls, editing, icon, layout, states};
use crate::pages::{ClusterName, capacity};
use crate::remote::{Remote, Watch};
use crate::{format, location, session};

const WHAT_IF_PARAMS: [&str; 2] = ["retention_ms", "retention_bytes"];

pub fn view(cluster: ClusterName, topic: String) -> AnyView {
    let topic = StoredValue::new(topic);
    let forecast = Remote::new(Watch::Cluster(cluster.get_value()), move || {
        find_retention(&cluster.read_value(), &topic.read_value(), &WhatIf::default())
            .params(&location::params(&WHAT_IF_PARAMS))
    });
    let label = "Declare a replay window";
    let refusal = untrack(|| {
        session::permission_refusal_on(
            Permission::DestinationUpdate,
            Some(&cluster.read_value()),
            None,
            Some(&topic.read_value()),
        )
    });
    let declare = match refusal {
        Some(reason) => controls::disabled(label.into(), reason),
        None => editing::add_button(label, move || {
            let Some(shown) = forecast.data.get_untracked() else { return };
            editing::open("small", label.into(), move || {
                declaration(cluster, topic.get_value(), &shown.retention)
            })
        }),
    };
    let loaded = states::loaded(forecast, "the topic's retention", move || {
        view! {
            {states::notices(forecast.part(|forecast| forecast.notices.clone()))}
            {forecast.show(capacity::tiles)}
            {capacity::disks(cluster, forecast.part(|forecast| forecast.disks.clone()))}
        }
        .into_any()
    });
    view! {
        <div class="toolbar">
            <p class="dim grow">{capacity::ESTIMATED}</p>
            {declare}
        </div>
        {move || what_if_banner(&cluster.read_value(), &topic.read_value())}
        {loaded}
        {layout::section("Try other retention limits", ().into_any(), what_if())}
    }
    .into_any()
}

fn what_if_banner(cluster: &str, topic: &str) -> AnyView {
    let set =
        location::params(&WHAT_IF_PARAMS).into_iter().map(|(name, value)| (name.replace('_', "."), value));
    let change = ConfigChange { set: Some(set.collect()), remove: None };
    let Some(words) = change
        .set
        .iter()
        .flatten()
        .map(|(name, value)| format!("{name} {value}"))
        .reduce(|a, b| format!("{a} and {b}"))
    else {
        return ().into_any();
    };
    let review = Action::preview(
        "Review this change",
        ChangeKind::ConfigChange,
        preview_config_change(cluster, topic, &change),
    );
    view! {
        {states::banner("info", icon::INFO, format!("These figures assume {words}. Nothing has changed."))}
        <div class="toolbar">
            {review.on(None, Some(topic)).button()}
            <a class="button" href=location::changed(&WHAT_IF_PARAMS.map(|name| (name, "")))>
                "Back to the current limits"
            </a>
        </div>
    }
    .into_any()
}

/// `setting` says which units it takes.
fn amount(field: Field, setting: &str) -> Checked<Option<i64>> {
    let parse = |typed: &str| amounts::whole_number(&checked_value(setting, typed)?);
    field.optional(|field| field.amount(parse, "enter an amount like the example below the field"))
}

fn what_if() -> AnyView {
    let given = |name| untrack(|| location::param(name)).unwrap_or_default();
    let time = Field::new("retention.ms", given(WHAT_IF_PARAMS[0]));
    let size = Field::new("retention.bytes", given(WHAT_IF_PARAMS[1]));
    let fields = form::row([
        time.input("A length of time, such as 36h or 7d. Use -1 for no limit."),
        size.input("A size per partition, such as 512 MiB."),
    ]);
    let form = Form::new().view(fields, "Calculate", move || {
        let [ms, bytes] = [amount(time, "ms")?, amount(size, "bytes")?]
            .map(|value| value.map(|value| value.to_string()).unwrap_or_default());
        location::go(&location::changed(&[(WHAT_IF_PARAMS[0], &ms), (WHAT_IF_PARAMS[1], &bytes)]));
        Ok(())
    });
    view! { <div class="narrow">{form}</div> }.into_any()
}

fn declaration(cluster: ClusterName, topic: String, retention: &Retention) -> AnyView {
    let declared = retention.replay_window_ms;
    let version = retention.replay_window_version.clone();
    let form = Form::new();
    let window = Field::new("Replay window", declared.map(format::exact_duration).unwrap_or_default())
        .sent_as("replay_window_ms");
    let fields = view! {
        <p class="dim">
            "The replay window is how far back the topic's owners need to be able to replay its records. \
             Weir warns when the topic's retention keeps less than that. Nothing changes in Kafka."
        </p>
        {window.input("A length of time, such as 36h or 7d. Leave this empty to remove the replay window.")}
    };
    form.view(fields.into_any(), "Save", move || {
        let body = ReplayWindow { replay_window_ms: window.optional(Field::milliseconds)? };
        let call = put_replay_window(&cluster.read_value(), &topic, &body).if_match(&version);
        editing::save(form, call, "The replay window is saved.");
        Ok(())
    })
}
