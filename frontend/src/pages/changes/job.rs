//! A change that copies records: how far it has come, its controls, and the records that it could not write.

use leptos::prelude::*;
use weir_client::Call;
use weir_client::changes::{cancel_change, pause_change, resume_change, throttle_change};
use weir_client::records::preview_repetition;
use weir_model::access::Permission;
use weir_model::changes::jobs::{JobProgress, RecordFailure, Throttle};
use weir_model::changes::{Change, ChangeKind, ChangeState, NoFields};

use super::previews::{listing, republications};
use crate::components::actions::Action;
use crate::components::form::{Field, Form};
use crate::components::table::Column;
use crate::components::{controls, figure, hold, icon, keyed, text, when};
use crate::pages::ClusterName;
use crate::remote::Remote;
use crate::{format, session};

pub fn progress(cluster: ClusterName, change: Remote<Change>) -> AnyView {
    let running =
        change.part(|change| change.progress.clone().filter(|_| change.state == ChangeState::Applying));
    let bar = when(
        move || running.read().is_some(),
        move || {
            let share = move || {
                running
                    .read()
                    .as_ref()
                    .map_or(0.0, |it| it.written as f64 / it.total.value.unwrap_or(0).max(1) as f64)
            };
            view! {
                <div class="scan">
                    <strong>{move || format!("{:.0}%", (share() * 100.0).floor().min(100.0))}</strong>
                    <progress aria-label="Records written" value=share></progress>
                    <span class="dim">{move || running.read().as_ref().map(figures)}</span>
                </div>
            }
            .into_any()
        },
    );
    let failed = change.part(|change| change.progress.as_ref().map_or(0, |progress| progress.failed));
    let failures = keyed(
        move || Some(failed.get()),
        move |_| {
            change.data.get_untracked().and_then(|change| failures(&cluster.read_value(), &change)).into_any()
        },
    );
    (bar, failures).into_any()
}

fn figures(progress: &JobProgress) -> AnyView {
    let left = progress.remaining_ms.map(|ms| format!(" · {} left", format::duration(ms)));
    let throttle =
        progress.records_per_second.map(|rate| format!(" · throttled to {} per second", format::count(rate)));
    (
        format::count(progress.written),
        " of ",
        figure::count(&progress.total, "Records"),
        " records · ",
        format::size_text(progress.bytes),
        left,
        throttle,
    )
        .into_any()
}

fn failures(cluster: &str, change: &Change) -> Option<AnyView> {
    let progress = change.progress.as_ref()?;
    let page = republications::originals_page(cluster, change.preview.republication.as_ref()?);
    let offsets = move |row: &RecordFailure| {
        let last = (row.last_offset > row.offset).then(|| (" to ", text::code(row.last_offset)));
        (republications::record_link(&page, row.partition, row.offset), last)
    };
    let columns = vec![
        Column::new("Partition", |row: &RecordFailure| row.partition),
        Column::new("Offset", offsets),
        Column::new("Reason", |row: &RecordFailure| row.reason.clone()).class("prose"),
    ];
    let unlisted =
        progress.failed - progress.failures.iter().map(|row| row.last_offset - row.offset + 1).sum::<i64>();
    let more = (unlisted > 0).then(|| {
        text::dim(format!(
            "Failed records not listed here: {}. Preview the change again to count all remaining records.",
            format::count(unlisted)
        ))
    });
    let rows = listing(
        "Records that could not be written",
        progress.failures.clone(),
        |row| format!("{}-{}", row.partition, row.offset),
        columns,
    );
    Some((rows, more).into_any())
}

/// They are shown while the change is open to a decision, to someone who may read the records.
pub fn samples(cluster: ClusterName, id: StoredValue<String>, change: Remote<Change>) -> AnyView {
    let is_wanted = change.part(|change| {
        let is_open = change.state == ChangeState::Previewed || change.state == ChangeState::Held;
        change
            .preview
            .republication
            .as_ref()
            .filter(|_| is_open && change.kind == ChangeKind::Republication)
            .is_some_and(|preview| {
                let cluster = preview.from_cluster.as_ref().unwrap_or(&change.cluster);
                session::permission_refusal_on(
                    Permission::RecordRead,
                    Some(cluster),
                    None,
                    Some(&preview.from),
                )
                .is_none()
            })
    });
    when(move || is_wanted.get(), move || republications::samples(cluster, &id.read_value()))
}

/// It is offered wherever records have been left out or sent.
pub fn repeat_button(change: &Change) -> Option<AnyView> {
    let preview =
        change.preview.republication.as_ref().filter(|_| change.kind == ChangeKind::Republication)?;
    let label = if change.state == ChangeState::Previewed {
        "Include records already sent"
    } else {
        "Send all records again"
    };
    let repeat = Action::preview(
        label,
        ChangeKind::Republication,
        preview_repetition(&change.cluster, &change.id, &NoFields {}),
    );
    let has_sent = change.state != ChangeState::Previewed
        && change.progress.as_ref().is_none_or(|progress| progress.written > 0);
    (preview.left_out > 0 || has_sent)
        .then(|| repeat.with_icon(icon::REFRESH).unless(change.apply_refusal.clone()).button())
}

pub fn controls(change: Remote<Change>, form: Form) -> AnyView {
    let Some(first) = change.data.get_untracked() else { return ().into_any() };
    let note = view! { <span class="dim grow">"The change continues even if you leave this page or Weir \
    restarts."</span> };
    if let Some(reason) = first.apply_refusal.clone() {
        return (note, controls::disabled("Pause".into(), reason)).into_any();
    }
    let address = StoredValue::new((first.cluster.clone(), first.id.clone()));
    let send = move |call: &dyn Fn(&str, &str) -> Call<Change>| {
        let (cluster, id) = address.get_value();
        form.send(call(&cluster, &id), move |now| change.replace(now));
    };
    let is_paused = change.part(|change| change.progress.as_ref().is_some_and(|progress| progress.paused));
    let toggle = move |_| {
        let endpoint = if is_paused.get_untracked() { resume_change } else { pause_change };
        send(&|cluster, id| endpoint(cluster, id, &NoFields {}))
    };
    let rate = first.progress.as_ref().and_then(|progress| progress.records_per_second);
    let rate = Field::new(
        "Records per second (empty for no throttle)",
        rate.map(|rate| rate.to_string()).unwrap_or_default(),
    );
    let throttle = move |_| match rate.optional(Field::number) {
        Ok(records_per_second) => {
            send(&|cluster, id| throttle_change(cluster, id, &Throttle { records_per_second }))
        }
        Err(fault) => form.fail(&fault),
    };
    view! {
        {note}
        {rate.input("")}
        <button on:click=throttle>"Set the throttle"</button>
        <button on:click=toggle>{move || if is_paused.get() { "Resume" } else { "Pause" }}</button>
        {hold::button("Cancel the remaining records".into(), move || send(&|cluster, id| cancel_change(cluster, id, &NoFields {})))}
    }
    .into_any()
}
