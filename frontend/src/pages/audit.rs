//! Who did what, refusals included.

use leptos::prelude::*;
use weir_model::audit::{Administration, AuditEntry, AuditOutcome};
use weir_model::changes::ChangeKind;

use super::{ClusterName, changes};
use crate::components::actions::Action;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, dialog, icon, keyed, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::Place;
use crate::{format, location};

const FILTERS: &[&str] = &["action", "outcome", "actor", "group", "topic", "change_id", "since", "until"];

pub fn view(cluster: ClusterName) -> AnyView {
    let content =
        entries(Place::Audit.path(&cluster.read_value()), Watch::Cluster(cluster.get_value()), actions());
    layout::page(
        Place::Audit.title(),
        "Who changed what, with the values before and after. Refusals are here too.",
        content,
    )
}

pub fn of_everything() -> AnyView {
    let own = Administration::ALL.iter().map(|action| action.as_str());
    entries("/audit".into(), Watch::Estate, own.chain(actions()).collect())
}

fn entries(path: String, watch: Watch, actions: Vec<&'static str>) -> AnyView {
    let entry_path = StoredValue::new(path.clone());
    let export = format!("{path}-export");
    let downloads = move || {
        [("Export CSV", "csv"), ("Export JSON Lines", "jsonl")].map(|(label, format)| {
            let query = [
                location::params(FILTERS),
                location::params(&["search"]),
                vec![("format", format.to_owned())],
            ];
            Action::download(label, &location::with_query(&export, &query.concat())).button()
        })
    };
    let filters = view! {
        {controls::filter("action", "Action", actions)}
        {controls::filter(
            "outcome",
            "Outcome",
            AuditOutcome::ALL.iter().map(|outcome| outcome.as_str()).collect(),
        )}
        {controls::time_filter("since", "Since")}
        {controls::time_filter("until", "Before")}
        {controls::narrowed_by(&["actor", "group", "topic", "change_id"])}
    };
    let list = List {
        label: "Audit",
        what: "the audit",
        path,
        watch,
        search: Some("Filter by summary, reason or user"),
        filters: FILTERS,
        sort: "-at",
        key: |entry: &AuditEntry| entry.id.clone(),
        empty: (
            icon::SCROLL,
            "Nothing has been changed",
            "Each attempt to apply a change is recorded here, before Kafka is touched.",
        ),
    };
    view! {
        {list.view(filters.into_any(), columns)}
        <div class="toolbar">{downloads}</div>
        {keyed(|| location::param("entry"), move |id| drawer(&entry_path.read_value(), id))}
    }
    .into_any()
}

fn columns() -> Vec<Column<AuditEntry>> {
    let summary = |entry: &AuditEntry| {
        view! {
            <div class="two-lines">
                <a class="row-link" href=location::changed(&[("entry", &entry.id)])>
                    {format::name(&entry.summary)}
                </a>
                {entry.reason.clone().map(text::dim)}
            </div>
        }
    };
    vec![
        Column::new("What", summary).class("prose"),
        Column::new("Outcome", |entry: &AuditEntry| outcome(entry.outcome)),
        Column::new("Who", |entry: &AuditEntry| {
            view! {
                <span class="cluster">{entry.actor.clone()}{entry.token.clone().map(badge::tag)}</span>
            }
        })
        .minor(),
        Column::new("When", |entry: &AuditEntry| text::time(entry.at)).minor(),
    ]
}

fn outcome(outcome: AuditOutcome) -> AnyView {
    use AuditOutcome::*;
    let word = format::word(outcome.as_str());
    match outcome {
        Applied => badge::badge(Tone::Good, word),
        Held => badge::badge(Tone::Warning, "Held for approval"),
        Applying | Scheduled | Approved => badge::badge(Tone::Info, word),
        Partial | Unknown => badge::badge(Tone::Warning, word),
        Failed => badge::badge(Tone::Bad, word),
        Cancelled | Expired | Rejected => badge::badge(Tone::Neutral, word),
        Blocked | Stale | Forbidden => badge::badge(Tone::Neutral, format!("Refused: {}", outcome.as_str())),
    }
}

fn drawer(path: &str, id: String) -> AnyView {
    let path = format!("{path}/{}", weir_model::names::to_segment(&id));
    let entry = Remote::<AuditEntry>::new(Watch::Nothing, move || path.clone());
    let body = states::loaded(entry, "the entry", move || {
        (entry.show(particulars), changes::steps::view(entry.part(|entry| entry.steps.clone()))).into_any()
    });
    dialog::titled(
        "drawer",
        "Audit entry".into(),
        || location::replace(&location::changed(&[("entry", "")])),
        body,
    )
}

fn particulars(entry: &AuditEntry) -> AnyView {
    let cluster = entry.cluster.as_deref().unwrap_or_default();
    let facts = [
        Some(("What", format::name(&entry.summary).into_any())),
        Some(("Outcome", outcome(entry.outcome))),
        entry.detail.clone().map(|detail| ("Detail", detail.into_any())),
        Some(("Who", entry.actor.clone().into_any())),
        entry.token.clone().map(|token| ("Token", token.into_any())),
        entry.approved_by.clone().map(|by| ("Approved by", by.into_any())),
        entry.cluster.clone().map(|name| ("Cluster", name.into_any())),
        Some(("When", text::time(entry.at))),
        entry.reason.clone().map(|reason| ("Reason", reason.into_any())),
    ];
    let has_acted =
        matches!(entry.outcome, AuditOutcome::Applied | AuditOutcome::Partial | AuditOutcome::Unknown);
    let follow_ups = entry.change_id.clone().map(Place::Change).zip(ChangeKind::parse(&entry.action)).map(|(change, kind)| {
        let undo = changes::undo(&change.path(cluster), kind).unless((!has_acted).then_some("This attempt changed nothing."));
        view! {
            <div class="toolbar">
                {Action::link("Open the change", icon::NEXT, change.href(cluster)).button()}{undo.button()}
            </div>
        }
    });
    (layout::facts(facts.into_iter().flatten()), follow_ups).into_any()
}

/// What can be done in a cluster.
fn actions() -> Vec<&'static str> {
    [changes::kinds(), vec!["record_production", "record_export", "record_unmasking"]].concat()
}
