//! Who did what, refusals included.

use leptos::prelude::*;
use weir_client::audit::{
    export_all_audit, export_audit, find_any_audit_entry, find_audit_entry, list_all_audit_entries,
    list_audit_entries,
};
use weir_client::{Call, Download};
use weir_model::audit::{Administration, AuditEntry, AuditFilter, AuditOutcome, ExportFormat, ExportQuery};
use weir_model::changes::ChangeKind;

use super::{ClusterName, changes};
use crate::components::actions::Action;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, dialog, icon, keyed, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location};

const FILTERS: &[&str] = &["action", "outcome", "actor", "group", "topic", "change_id", "since", "until"];

pub fn view(cluster: ClusterName) -> AnyView {
    let content = entries(Some(cluster), actions());
    layout::page(
        ClusterPage::Audit.title(),
        "Who changed what, with the values before and after. Refused attempts are listed too.",
        content,
    )
}

pub fn of_all_clusters() -> AnyView {
    let own = Administration::ALL.iter().map(|action| action.as_str());
    entries(None, own.chain(actions()).collect())
}

/// Without a cluster, it lists the entries of every cluster and of Weir itself.
fn entries(cluster: Option<ClusterName>, actions: Vec<&'static str>) -> AnyView {
    let filter = AuditFilter::default();
    let (call, watch) = match cluster.map(|cluster| cluster.get_value()) {
        Some(cluster) => (list_audit_entries(&cluster, &filter), Watch::Cluster(cluster)),
        None => (list_all_audit_entries(&filter), Watch::AllClusters),
    };
    let downloads = move || {
        [("Export CSV", ExportFormat::Csv), ("Export JSON Lines", ExportFormat::JsonLines)]
            .map(|(label, format)| Action::download(label, export(cluster, format)).button())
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
        {controls::active_filters(&["actor", "group", "topic", "change_id"])}
    };
    let list = List {
        label: "Audit",
        what: "the audit log",
        call,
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
        {keyed(|| location::param("entry"), move |id| drawer(cluster, &id))}
    }
    .into_any()
}

fn export(cluster: Option<ClusterName>, format: ExportFormat) -> Call<Download> {
    let filter = AuditFilter::default();
    let query = ExportQuery { format: Some(format), search: location::param("search") };
    let call = match cluster {
        Some(cluster) => export_audit(&cluster.read_value(), &filter, &query),
        None => export_all_audit(&filter, &query),
    };
    call.params(&location::params(FILTERS))
}

fn columns() -> Vec<Column<AuditEntry>> {
    let summary = |entry: &AuditEntry| {
        view! {
            <div class="two-lines">
                <a class="row-link" href=location::changed(&[("entry", &entry.id)])>
                    {format::summary(&entry.summary)}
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
                <div class="two-lines">
                    {text::name(&entry.actor)}{entry.token.as_deref().map(text::identifier)}
                </div>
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

fn drawer(cluster: Option<ClusterName>, id: &str) -> AnyView {
    let call = match cluster {
        Some(cluster) => find_audit_entry(&cluster.read_value(), id),
        None => find_any_audit_entry(id),
    };
    let entry = Remote::fixed(Watch::Nothing, call);
    let body = states::loaded(entry, "the entry", move || {
        (entry.show(details), changes::steps::view(entry.part(|entry| entry.steps.clone()))).into_any()
    });
    dialog::titled(
        "drawer",
        "Audit entry".into(),
        || location::replace(&location::changed(&[("entry", "")])),
        body,
    )
}

fn details(entry: &AuditEntry) -> AnyView {
    let cluster = entry.cluster.as_deref().unwrap_or_default();
    let facts = [
        Some(("What", format::summary(&entry.summary).into_any())),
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
    let follow_ups = entry.change_id.clone().zip(ChangeKind::parse(&entry.action)).map(|(id, kind)| {
        let undo =
            changes::undo(cluster, &id, kind).unless((!has_acted).then_some("This attempt changed nothing."));
        let href = ClusterPage::Change(id).href(cluster);
        view! {
            <div class="toolbar">
                {Action::link("Open the change", icon::NEXT, href).button()}{undo.button()}
            </div>
        }
    });
    (layout::facts(facts.into_iter().flatten()), follow_ups).into_any()
}

/// What can be done in a cluster.
fn actions() -> Vec<&'static str> {
    [changes::kinds(), vec!["record_production", "record_export", "record_unmasking"]].concat()
}
