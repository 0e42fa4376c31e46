//! One change: what it will do or did, and why it can't.

use std::time::Duration;

use leptos::prelude::*;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::changes::commands;
use weir_model::changes::{Change, ChangeKind, ChangeState, Preview};

use super::{decision, previews, steps};
use crate::components::actions::Action;
use crate::components::{icon, keyed, layout, states, text, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::Place;
use crate::{format, location, session};

const LOOK_AGAIN: Duration = Duration::from_secs(1);
const TOPICS_LINKED: usize = 5;
/// Notices that explain. All others warn.
const EXPLANATIONS: [&str; 11] = [
    "offsets_expire",
    "commits_unwatched",
    "groups_hidden",
    "can_be_scheduled",
    "group_created",
    "partitions_freed",
    "lines_ignored",
    "already_present",
    "nothing_to_do",
    "left_out",
    "compacted",
];

pub fn view(cluster: ClusterName, id: String) -> AnyView {
    let path = StoredValue::new(Place::Change(id).path(&cluster.read_value()));
    let change = Remote::<Change>::new(Watch::Nothing, move || path.get_value());
    let is_open = change.part(|change| !change.state.has_ended());
    change.poll(LOOK_AGAIN, move || is_open.get_untracked());

    let summary = change.part(|change| Some(format::name(&change.summary)));
    let loaded = states::loaded(change, "the change", move || {
        let rows = change.part(|change| change.steps.clone());
        let has_outcome = move || rows.read().iter().any(|step| step.outcome.is_some());
        let as_applied = change.part(|change| change.as_applied.clone());
        let has_moved = Memo::new(move |_| as_applied.read().is_some());
        let preview = change.part(|change| change.preview.clone());
        let shows_steps = move || {
            !has_outcome()
                && !rows.read().is_empty()
                && preview.with(|it| it.reassignment.is_some() || *it == Default::default())
        };
        let version = Memo::new(move |last: Option<&u32>| {
            preview.with(|_| ());
            last.map_or(0, |last| last + 1)
        });
        view! {
            {change.show(move |change| particulars(&cluster.read_value(), change))}
            {change.show(findings)}
            {change.show(crate::pages::alerts::silences::offer_with_replay)}
            {when(has_outcome, move || layout::section("Outcome", ().into_any(), steps::view(rows)))}
            {keyed(move || Some((version.get(), has_moved.get())), move |_| figures(cluster, preview.get_untracked(), as_applied.get_untracked()))}
            {when(shows_steps, move || layout::section("Steps", ().into_any(), steps::view(rows)))}
            {decision::view(change, path)}
            {change.show(copying)}
        }
        .into_any()
    });
    view! {
        <div class="page-head">
            <h1 tabindex="-1">{move || summary.get().unwrap_or_else(|| "Change".into())}</h1>
            {change.show(super::state)}
        </div>
        {loaded}
    }
    .into_any()
}

/// A change works its figures out again when it is sent. Those that were confirmed stay beside them.
fn figures(cluster: ClusterName, confirmed: Preview, as_applied: Option<Preview>) -> AnyView {
    let Some(as_applied) = as_applied else { return previews::view(cluster, confirmed) };
    let part = |title: &'static str, preview| {
        view! {
            <div class="stack" role="group" aria-label=title>
                <h2>{title}</h2>
                {previews::view(cluster, preview)}
            </div>
        }
    };
    (part("As it was confirmed", confirmed), part("As it was when it was applied", as_applied)).into_any()
}

fn particulars(cluster: &str, change: &Change) -> AnyView {
    let is_gone = |kind| change.kind == kind && change.state == ChangeState::Applied;
    let is_unborn = change.kind == ChangeKind::TopicCreation && change.state != ChangeState::Applied;
    let group = change.group.clone().filter(|_| !is_gone(ChangeKind::GroupDeletion)).map(Place::Group);
    let topics = change
        .topics
        .iter()
        .filter(|_| !is_gone(ChangeKind::TopicDeletion) && !is_unborn)
        .take(TOPICS_LINKED);
    let list = match change.kind {
        ChangeKind::AclChange => Some(Place::Acls),
        ChangeKind::Reassignment | ChangeKind::ReassignmentChange => Some(Place::Reassignments),
        ChangeKind::BrokerRemoval | ChangeKind::BrokerConfigChange => Some(Place::Brokers),
        ChangeKind::CredentialChange => Some(Place::Principals),
        ChangeKind::QuotaChange => Some(Place::Quotas),
        ChangeKind::SourceDeletion => Some(Place::Sources),
        ChangeKind::SourceLimitChange => {
            change.preview.source_limit_change.as_ref().map(|it| Place::Source(it.source.clone()))
        }
        ChangeKind::TransactionAbort | ChangeKind::HangingTransactionAbort => Some(Place::Transactions),
        _ => None,
    };
    let places = list
        .map(|place| ("", place))
        .into_iter()
        .chain(group.map(|place| ("Group ", place)))
        .chain(topics.map(|name| ("Topic ", Place::topic(name))));
    let audit = location::with_query(&Place::Audit.href(cluster), &[("change_id", &change.id)]);
    let item = |content: AnyView| view! { <li>{content}</li> };
    view! {
        <ul class="particulars">
            <li>"Previewed by "{change.created_by.clone()}" at "{text::time(change.created_at)}</li>
            {change
                .expires_at
                .filter(|_| change.state == ChangeState::Previewed)
                .map(|time| item(("Expires at ", text::time(time)).into_any()))}
            {change
                .applied_by
                .clone()
                .map(|by| item(
                    (if change.needs_approval { "Asked for by " } else { "Confirmed by " }, by).into_any(),
                ))}
            {change.approved_by.clone().map(|by| item(("Approved by ", by).into_any()))}
            {change.reason.clone().map(|reason| item(("Reason: ", reason).into_any()))}
            {places.map(|(kind, place)| item((kind, text::link(cluster, place)).into_any())).collect_view()}
            {change
                .undoes
                .clone()
                .map(|id| item(
                    view! { <a href=Place::Change(id).href(cluster)>"The change that this undoes"</a> }
                        .into_any(),
                ))}
            {change
                .undone_by
                .clone()
                .map(|id| item(view! { <a href=Place::Change(id).href(cluster)>"The change that undid this"</a> }.into_any()))}
            {(change.applied_by.is_some() && session::lacks(Permission::AuditRead).is_none())
                .then(|| item(view! { <a href=audit>"Audit"</a> }.into_any()))}
        </ul>
    }
    .into_any()
}

fn findings(change: &Change) -> AnyView {
    use ChangeState::*;
    let (tone, icon) = match change.state {
        Applied => ("good", icon::CHECK),
        Scheduled | Held | Applying => ("info", icon::CLOCK),
        Cancelled | Expired | Rejected => ("neutral", icon::INFO),
        Partial | Unknown => ("warning", icon::ALERT),
        Previewed | Failed => ("bad", icon::ALERT),
    };
    let blockers = change.blockers.iter().filter(|_| change.state == Previewed);
    let waits = (change.state == Held && change.waits).then(|| {
        states::banner("info", icon::CLOCK, "Once approved, it waits until the group is empty.".into())
    });
    let blockers =
        blockers.map(|blocker| states::banner("bad", icon::STOP, format!("Blocked. {}", blocker.message)));
    let is_relevant = |notice: &&Notice| notice.code != "can_be_scheduled" || !change.state.has_ended();
    let notices = change.notices.iter().filter(is_relevant).map(|notice| {
        match notice.code != "undone" && change.state.has_ended()
            || EXPLANATIONS.contains(&notice.code.as_str())
        {
            true => states::banner("neutral", icon::INFO, notice.message.clone()),
            false => states::banner("warning", icon::ALERT, notice.message.clone()),
        }
    });
    view! {
        {change.status.clone().map(|status| states::banner(tone, icon, status))}
        {waits}
        {blockers.collect_view()}
        {notices.collect_view()}
    }
    .into_any()
}

fn copying(change: &Change) -> AnyView {
    let url = format!("{}{}", window().location().origin().unwrap_or_default(), *location::BASE);
    let button = |label: &'static str, command: String| {
        view! {
            <button class="quiet" on:click=move |_| text::copy("command", command.clone())>
                {icon::COPY.view()}
                {label}
            </button>
        }
    };
    let is_of_use = change.request.is_some() || change.state == ChangeState::Previewed;
    is_of_use
        .then(|| {
            view! {
                <div class="toolbar">
                    {button("Copy as curl", commands::as_curl(change, url.trim_end_matches('/')))}
                    {button("Copy as CLI", commands::as_cli(change))}
                    {(change.kind == ChangeKind::Reassignment).then(|| {
                        let cluster = Place::Overview.path(&change.cluster);
                        let path = format!("{cluster}/assignments?change_id={}", change.id);
                        Action::download("Export as JSON", &path).button()
                    })}
                </div>
            }
        })
        .into_any()
}
