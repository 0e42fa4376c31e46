//! A cluster's alerts and silences. Rules and channels belong to no cluster.

mod channel_form;
pub mod channels;
pub mod rules;
pub mod silences;

use leptos::prelude::*;
use weir_client::alerts::list_alerts;
use weir_model::access::Permission;
use weir_model::alerts::{Alert, AlertFilter, AlertState, SilenceInput};

use super::ClusterName;
use crate::components::actions::{self, Action};
use crate::components::badge::{self, Tone};
use crate::components::layout::{self, Tab};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, editing, icon, keyed, text};
use crate::location::{self, BASE};
use crate::remote::Watch;
use crate::route::{ClusterPage, GlobalPage, Route};
use crate::{format, session};

const TABS: [(&str, &str); 3] = [("Open", ""), ("Past", "past"), ("Silences", "silences")];

pub fn view(cluster: ClusterName) -> AnyView {
    let current = || {
        location::param("tab").filter(|tab| TABS.iter().any(|(_, known)| known == tab)).unwrap_or_default()
    };
    let tabs = move || {
        layout::tabs(TABS.map(|(label, tab)| Tab {
            label,
            href: location::with_query(&ClusterPage::Alerts.href(&cluster.read_value()), &[("tab", tab)]),
            is_current: current() == tab,
            count: None,
        }))
    };
    let content = keyed(
        move || Some(current()),
        move |tab| match tab.as_str() {
            "silences" => silences::list(cluster),
            state => list(cluster, state),
        },
    );
    let rules = Memo::new(|_| {
        vec![
            Action::link("Rules and channels", icon::SLIDERS, Route::Global(GlobalPage::AlertRules).href())
                .needs(Permission::Administer),
        ]
    });
    layout::page_with(
        ClusterPage::Alerts.title(),
        "Weir sends each alert once when it fires and once when it is resolved. Missing data never resolves \
         an alert.",
        actions::of_page(ClusterPage::Alerts.title(), rules),
        (tabs, content).into_any(),
    )
}

fn list(cluster: ClusterName, state: &str) -> AnyView {
    let list = List {
        label: "Alerts",
        what: "the alerts",
        call: list_alerts(&cluster.read_value(), &AlertFilter::default()).param("state", state),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by name"),
        filters: &["group"],
        sort: "-urgency",
        key: |alert: &Alert| alert.id.clone(),
        empty: match state {
            "" => (icon::CHECK, "No alerts", "No rule is past its threshold."),
            _ => (icon::CLOCK, "No past alerts", "Alerts that have ended are kept for 30 days."),
        },
    };
    list.view(controls::active_filters(&["group"]), move || {
        let title = |alert: &Alert| {
            // Connectors in two Connect clusters can have the same name.
            let connect = alert.connect.clone().filter(|_| alert.connector.is_some());
            view! {
                <div class="two-lines">
                    <a href=format!("{}{}", *BASE, alert.link)>{format::name(&alert.title)}</a>
                    {text::dim(&alert.detail)}
                    {connect.map(|name| text::dim(format!("In the Connect cluster {name}")))}
                    {alert.fired_as.as_ref().map(|title| text::dim(format!("Originally fired as: {}", format::name(title))))}
                </div>
            }
        };
        let rule = |alert: &Alert| {
            let runbook = alert
                .runbook
                .clone()
                .map(|href| view! { <a href=href target="_blank" rel="noreferrer">"Runbook"</a> });
            view! { <div class="two-lines">{text::name(&alert.rule)}{runbook}</div> }
        };
        let when = |alert: &Alert| {
            let ended = alert.ended_at.map(|ended| {
                text::dim(format!("for {}", format::duration((ended - alert.started_at).num_milliseconds())))
            });
            view! { <div class="two-lines">{text::age(alert.started_at)}{ended}</div> }
        };
        vec![
            Column::new("State", state_of).sort("urgency"),
            Column::new("Alert", title).class("prose").sort("name"),
            Column::new("Rule", rule).sort("rule").minor(),
            Column::new("Team", |alert: &Alert| text::or_none(alert.team.as_deref().map(text::name))).minor(),
            Column::new("Started", when).sort("started_at").minor(),
            Column::unlabelled("Actions", move |alert| silence_button(cluster, alert)),
        ]
    })
}

fn state_of(alert: &Alert) -> AnyView {
    let state = match (alert.state, alert.severity) {
        (AlertState::Firing, Some(severity)) => badge::severity(severity),
        (AlertState::Resolved, _) => badge::badge(Tone::Good, "Resolved"),
        (other, _) => badge::badge(Tone::Neutral, format::word(other.as_str())),
    };
    view! { <span class="cluster">{state}{alert.silenced_until.map(|_| badge::tag("Silenced"))}</span> }
        .into_any()
}

fn silence_button(cluster: ClusterName, alert: &Alert) -> AnyView {
    // A group's alert names whichever of its topics is worst just now.
    let group = alert.group.clone();
    let topic = alert.topic.clone().filter(|_| alert.group.is_none() && alert.connector.is_none());
    let refusal = match &alert.connector {
        Some(name) => session::connector_permission_refusal(Permission::AlertSilence, name),
        None => session::permission_refusal_on(
            Permission::AlertSilence,
            Some(&cluster.read_value()),
            group.as_deref(),
            topic.as_deref(),
        ),
    };
    let silence = SilenceInput {
        rule: Some(alert.rule.clone()),
        group,
        topic,
        broker: alert.broker,
        connector: alert.connector.clone(),
        ..SilenceInput::default()
    };
    match refusal {
        _ if alert.ended_at.is_some() || alert.silenced_until.is_some() => ().into_any(),
        Some(reason) => controls::disabled("Silence".into(), reason),
        None => editing::button("Silence", &alert.title, move || {
            silences::open(cluster.get_value(), silence.clone())
        }),
    }
}
