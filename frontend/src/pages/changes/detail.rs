//! One change: what it will do or did, and why it can't.

use std::time::Duration;

use leptos::prelude::*;
use weir_client::changes::find_change;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, ChangeState, Effect, Preview, commands};

use super::{decision, job, previews, steps};
use crate::change_kinds::{self, Lifecycle, PreviewView};
use crate::components::{drafts, icon, keyed, layout, staging, states, text, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location, session};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const TOPICS_LINKED: usize = 5;
/// Notices that explain. All others warn.
const EXPLANATIONS: [&str; 19] = [
    "partitioner",
    "new_records",
    "schemas_mapped",
    "copies_stay",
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
    "resumes",
    "restarts",
    "reads_from",
    "offsets_stay",
];

pub fn view(cluster: ClusterName, id: String) -> AnyView {
    let change = Remote::fixed(Watch::Nothing, find_change(&cluster.read_value(), &id));
    let id = StoredValue::new(id);
    let is_open = change.part(|change| !has_ended(change));
    change.poll(POLL_INTERVAL, move || is_open.get_untracked());

    let summary = change.part(|change| Some(format::summary(&change.summary)));
    let loaded = states::loaded(change, "the change", move || {
        let rows = change.part(|change| change.steps.clone());
        let has_outcome = move || rows.read().iter().any(|step| step.outcome.is_some());
        let as_applied = change.part(|change| change.as_applied.clone());
        let has_moved = Memo::new(move |_| as_applied.read().is_some());
        let preview = change.part(|change| change.preview.clone());
        let kind = change.part(|change| change.kind.known());
        // A change without figures is described by its steps.
        let wants_steps = change.part(|change| {
            let view = change_kinds::of_change(change).map(|kind| kind.preview);
            let has_all = matches!(view, Some(PreviewView::Figures(_)))
                || previews::connectors::lists_partitions(&change.preview);
            let registers_schemas = change.preview.republication.is_some()
                && change.effects.contains(&Effect::ChangesSchemas.into());
            !has_all || registers_schemas || change.preview == Preview::default()
        });
        let shows_steps = move || !has_outcome() && !rows.read().is_empty() && wants_steps.get();
        let version = Memo::new(move |last: Option<&u32>| {
            preview.with(|_| ());
            last.map_or(0, |last| last + 1)
        });
        view! {
            {change.show(move |change| details(&cluster.read_value(), change))}
            {change.show(banners)}
            {job::progress(cluster, change)}
            {change.show(crate::pages::alerts::silences::offer_with_replay)}
            {crate::pages::schemas::registration::offer_to_edit(change)}
            {when(has_outcome, move || layout::section("Outcome", ().into_any(), steps::view(rows)))}
            {keyed(move || Some((kind.get()?, version.get(), has_moved.get())), move |(kind, ..): (ChangeKind, u32, bool)| figures(cluster, kind, preview.get_untracked(), as_applied.get_untracked()))}
            {when(shows_steps, move || layout::section("Steps", ().into_any(), steps::view(rows)))}
            {job::samples(cluster, id, change)}
            {decision::view(cluster, id, change)}
            {change.show(copy_buttons)}
        }
        .into_any()
    });
    view! {
        <div class="page-head">
            <h1 tabindex="-1">{move || summary.get().unwrap_or_else(|| "Change".into())}</h1>
            {change.show(super::state)}
            {crate::pages::connectors::editor::kept::way_back(change)}
            {way_back(change)}
        </div>
        {loaded}
    }
    .into_any()
}

/// Leads to the form or the staged edits that the preview came from, in this browser tab.
fn way_back(change: Remote<Change>) -> AnyView {
    let origin = RwSignal::new(None);
    leptos::prelude::Effect::new(move || {
        let found =
            change.data.get().and_then(|change| drafts::origin_of(&change).or(staging::origin_of(&change)));
        origin.set(found);
    });
    (move || {
        origin.get().map(|href| view! { <a class="button push" href=href>{icon::EDIT.view()}"Edit"</a> })
    })
    .into_any()
}

/// A change in brief, for a flow that makes several.
pub fn brief(cluster: ClusterName, change: Remote<Change>) -> AnyView {
    let heading = change.show(move |change| {
        let href = ClusterPage::Change(change.id.clone()).href(&cluster.read_value());
        view! {
            <div class="toolbar"><a href=href target="_blank">{format::summary(&change.summary)}</a>{super::state(change)}</div>
            {banners(change)}
        }
        .into_any()
    });
    let steps = change.part(|change| change.steps.clone());
    let figures = change.data.get_untracked().and_then(|change| {
        let kind = change.kind.known().filter(|_| change.preview != Preview::default())?;
        Some(previews::view(cluster, kind, change.preview.clone()))
    });
    view! { <section class="stack brief">{heading}{figures.unwrap_or_else(|| steps::view(steps))}</section> }
        .into_any()
}

pub fn has_ended(change: &Change) -> bool {
    change.state.is_known_and(|state| state.has_ended())
}

/// A change works its figures out again when it is sent. Those that were confirmed stay beside them.
fn figures(
    cluster: ClusterName,
    kind: ChangeKind,
    confirmed: Preview,
    as_applied: Option<Preview>,
) -> AnyView {
    let Some(as_applied) = as_applied else { return previews::view(cluster, kind, confirmed) };
    let part = |title: &'static str, preview| {
        view! {
            <div class="stack" role="group" aria-label=title>
                <h2>{title}</h2>
                {previews::view(cluster, kind, preview)}
            </div>
        }
    };
    (
        part("Figures when the change was confirmed", confirmed),
        part("Figures when the change was applied", as_applied),
    )
        .into_any()
}

fn details(cluster: &str, change: &Change) -> AnyView {
    let kind = change_kinds::of_change(change);
    let is_applied = change.state == ChangeState::Applied;
    let (group_exists, topics_exist) = match kind.as_ref().and_then(|kind| kind.lifecycle) {
        Some(Lifecycle::CreatesTopic) => (true, is_applied),
        Some(Lifecycle::DeletesTopic) => (true, !is_applied),
        Some(Lifecycle::DeletesGroup) => (!is_applied, true),
        None => (true, true),
    };
    let group = change.group.clone().filter(|_| group_exists).map(ClusterPage::Group);
    let topics = change.topics.iter().filter(|_| topics_exist).take(TOPICS_LINKED);
    let pages = kind
        .and_then(|kind| (kind.related_page)(change))
        .map(|page| (if matches!(page, ClusterPage::Connector(..)) { "Connector " } else { "" }, page))
        .into_iter()
        .chain(group.map(|page| ("Group ", page)))
        .chain(topics.map(|name| ("Topic ", ClusterPage::topic(name))));
    let audit = location::with_query(&ClusterPage::Audit.href(cluster), &[("change_id", &change.id)]);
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
                    (if change.needs_approval { "Requested by " } else { "Confirmed by " }, by).into_any(),
                ))}
            {change.approved_by.clone().map(|by| item(("Approved by ", by).into_any()))}
            {change.reason.clone().map(|reason| item(("Reason: ", reason).into_any()))}
            {pages.map(|(kind, page)| item((kind, text::link(cluster, page)).into_any())).collect_view()}
            {change
                .undoes
                .clone()
                .map(|id| item(
                    view! { <a href=ClusterPage::Change(id).href(cluster)>"The change that this undoes"</a> }
                        .into_any(),
                ))}
            {change
                .undone_by
                .clone()
                .map(|id| item(view! { <a href=ClusterPage::Change(id).href(cluster)>"The change that undid this"</a> }.into_any()))}
            {(change.applied_by.is_some() && session::permission_refusal(Permission::AuditRead).is_none())
                .then(|| item(view! { <a href=audit>"Audit log"</a> }.into_any()))}
        </ul>
    }
    .into_any()
}

fn banners(change: &Change) -> AnyView {
    use ChangeState::*;
    let (tone, icon) = match change.state.known() {
        Some(Applied) => ("good", icon::CHECK),
        Some(Scheduled | Held | Applying) => ("info", icon::CLOCK),
        Some(Cancelled | Expired | Rejected) | None => ("neutral", icon::INFO),
        Some(Partial | Unknown) => ("warning", icon::ALERT),
        Some(Previewed | Failed) => ("bad", icon::ALERT),
    };
    let blockers = change.blockers.iter().filter(|_| change.state == Previewed);
    let waits = (change.state == Held && change.waits).then(|| {
        states::banner(
            "info",
            icon::CLOCK,
            "Once approved, this change waits until the group is empty.".into(),
        )
    });
    let blockers = blockers.map(|blocker| match change.can_schedule {
        true => states::banner("info", icon::CLOCK, blocker.message.clone()),
        false => states::banner("bad", icon::STOP, format!("Blocked. {}", blocker.message)),
    });
    let is_relevant = |notice: &&Notice| notice.code != "can_be_scheduled" || !has_ended(change);
    let notices = change.notices.iter().filter(is_relevant).map(|notice| {
        match notice.code != "undone" && has_ended(change) || EXPLANATIONS.contains(&notice.code.as_str()) {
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

fn copy_buttons(change: &Change) -> AnyView {
    let url = format!("{}{}", window().location().origin().unwrap_or_default(), *location::BASE);
    let button = |label: &'static str, command: String| {
        view! {
            <button class="quiet" on:click=move |_| text::copy("command", command.clone())>
                {icon::COPY.view()}
                {label}
            </button>
        }
    };
    let export = change_kinds::of_change(change).and_then(|kind| kind.export);
    let is_of_use = change.request.is_some() || change.state == ChangeState::Previewed;
    is_of_use
        .then(|| {
            view! {
                <div class="toolbar">
                    {button("Copy as curl", commands::as_curl(change, url.trim_end_matches('/')))}
                    {button("Copy as CLI", commands::as_cli(change))}
                    {export.map(|export| export(change).button())}
                </div>
            }
        })
        .into_any()
}
