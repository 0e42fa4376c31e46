//! The bar at the foot of a change: its buttons apply, schedule, approve, discard or undo it.

use leptos::prelude::*;
use weir_client::Call;
use weir_client::changes::{
    apply_change, approve_change, cancel_change, preview_again, preview_undo, reject_change,
};
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeKind, ChangeState, NoFields, Review};

use super::job;
use crate::components::actions::Action;
use crate::components::form::{Field, Form};
use crate::components::{controls, hold, icon, keyed, text};
use crate::pages::ClusterName;
use crate::remote::Remote;
use crate::{change_kinds, dom, session};

const WAITS: [(&str, &str); 4] =
    [("900", "15 minutes"), ("3600", "1 hour"), ("14400", "4 hours"), ("86400", "24 hours")];

#[derive(Clone, Copy)]
struct Decision {
    cluster: ClusterName,
    id: StoredValue<String>,
    change: Remote<Change>,
    form: Form,
    reason: Field,
    remark: Field,
    wait: Field,
}

pub fn view(cluster: ClusterName, id: StoredValue<String>, change: Remote<Change>) -> AnyView {
    let reason = Field::new("Reason, for the audit log (optional)", "");
    let wait = Field::new("Wait up to", "");
    let decision = Decision {
        cluster,
        id,
        change,
        form: Form::new(),
        reason,
        remark: Field::new("Your reason (needed to reject)", ""),
        wait,
    };
    let stage = change.part(|change| Some((change.state, change.status.is_some())));
    let status = change.part(|change| change.status.clone());
    // A refusal that the change has recorded is shown above.
    let alert = move || (*decision.form.failure.read() != *status.read()).then(|| decision.form.alert());
    let controls = keyed(
        move || stage.get(),
        move |_| change.data.get_untracked().map(|change| decision.controls(&change)).into_any(),
    );
    view! {
        <section
            class="tray decision"
            aria-label="Decision"
            aria-busy=move || decision.form.is_sending.get().to_string()
        >
            {alert}
            <div class="toolbar">{controls}</div>
        </section>
    }
    .into_any()
}

pub fn undo(cluster: &str, id: &str, kind: ChangeKind) -> Action {
    Action::preview("Undo", kind, preview_undo(cluster, id, &NoFields {}))
        .with_icon(icon::UNDO)
        .unless(kind.irreversible())
}

impl Decision {
    fn controls(self, change: &Change) -> AnyView {
        let (Some(kind), Some(state)) = (change.kind.known(), change.state.known()) else {
            return text::dim("Weir has been upgraded. Reload the page to continue with this change.");
        };
        let again_as = |label| {
            let again =
                Action::preview(label, kind, preview_again(&change.cluster, &change.id, &NoFields {}));
            again.with_icon(icon::REFRESH).unless(change.apply_refusal.clone()).button()
        };
        let again = again_as("Preview again");
        let has_written = change.progress.as_ref().is_some_and(|progress| progress.written > 0);
        let cancel = |label: &'static str| match change.apply_refusal.clone() {
            Some(reason) => controls::disabled(label.into(), reason),
            None => {
                view! { <button on:click=move |_| self.send(cancel_change, &NoFields {})>{label}</button> }
                    .into_any()
            }
        };
        let until = |words: &'static str| {
            change.expires_at.map(|time| view! { <span class="dim grow">{words}{text::time(time)}</span> })
        };
        match state {
            ChangeState::Previewed => {
                let can_go_on = change.blockers.is_empty() || change.can_schedule;
                let asked = if can_go_on {
                    self.reason.input("")
                } else {
                    let advice = "Nothing has changed. Fix what blocks this change, then preview it again.";
                    view! { <span class="dim grow">{advice}</span> }.into_any()
                };
                (asked, cancel("Discard"), job::repeat_button(change), again, self.apply_button(change, kind)).into_any()
            }
            ChangeState::Held => {
                self.review(change, cancel("Withdraw"), until("The approval request expires at ").into_any())
            }
            ChangeState::Scheduled => {
                (until("The change expires if it has not run by "), cancel("Cancel the change")).into_any()
            }
            ChangeState::Applying if change.preview.republication.is_some() => job::controls(self.change, self.form),
            ChangeState::Applying => match change_kinds::of(kind).running_controls {
                Some(running_controls) => view! {
                    <span class="dim grow">"The change continues even if you leave this page or Weir \
                        restarts."</span>
                    {running_controls(&change.cluster)}
                }
                .into_any(),
                None => text::dim("The change is being applied. It continues even if you leave this page."),
            },
            state if kind == ChangeKind::Republication && (state.has_acted() || has_written) => view! {
                <span class="dim grow">{kind.irreversible()}</span>
                {job::repeat_button(change)}
                {(state != ChangeState::Applied).then(|| again_as("Preview the remaining records"))}
            }
            .into_any(),
            state if kind == ChangeKind::RecordSkip && state != ChangeState::Applied && has_written => view! {
                <span class="dim grow">"The records that were already copied stay in the target topic. A new \
                    preview does not copy them again."</span>
                {again}
            }
            .into_any(),
            state if state.has_acted() => view! {
                <span class="dim grow">
                    {kind.irreversible().unwrap_or("An undo is previewed like any other change.")}
                </span>
                {undo(&change.cluster, &change.id, kind).unless(change.apply_refusal.clone()).button()}
            }
            .into_any(),
            _ => view! {
                <span class="dim grow">"Nothing was changed."</span>
                {again}
            }
            .into_any(),
        }
    }

    fn apply_button(self, change: &Change, kind: ChangeKind) -> AnyView {
        let label = change.confirmation.clone();
        let refused = |reason: &str| {
            controls::disabled(label.clone().unwrap_or_else(|| "Apply".into()), reason.to_owned())
        };
        if let Some(reason) =
            change.apply_refusal.clone().or_else(|| untrack(|| session::change_refusal(kind, None, None)))
        {
            return refused(&reason);
        }
        let (asking, plain) =
            if change.needs_approval { ("Ask for approval to ", "Ask for approval") } else { ("", "Apply") };
        let worded = |label: String| {
            if change.needs_approval { format!("{asking}{}", label.to_lowercase()) } else { label }
        };
        match (change.blockers.first(), label.clone().map(worded)) {
            (Some(blocker), Some(label)) if change.can_schedule => {
                let idle = if blocker.code == "commits_moving" {
                    "the group stops committing"
                } else {
                    "the group is empty"
                };
                let schedule = move || self.apply(Some(ApplyWhen::Empty), self.wait.number().ok());
                (self.wait.choice(WAITS), hold::button(format!("{label} once {idle}"), schedule)).into_any()
            }
            (Some(blocker), _) => refused(&blocker.message),
            (None, Some(label)) => hold::button(label, move || self.apply(None, None)),
            (None, None) => view! {
                <button class="primary" on:click=move |_| self.apply(None, None)>
                    {plain}
                </button>
            }
            .into_any(),
        }
    }

    fn review(self, change: &Change, withdraw: AnyView, until: AnyView) -> AnyView {
        let label = change.confirmation.as_ref().map_or("Approve".into(), |label| {
            format!(
                "Approve, and {}{}",
                label.to_lowercase(),
                if change.waits { " once the group is empty" } else { "" }
            )
        });
        if let Some(reason) = change.approval_refusal.clone() {
            return (until, withdraw, controls::disabled("Approve".into(), reason)).into_any();
        }
        let review = move || Review { reason: Some(self.remark.text()) };
        let approve = match change.confirmation {
            Some(_) => hold::button(label, move || self.send(approve_change, &review())),
            None => view! {
                <button class="primary" on:click=move |_| self.send(approve_change, &review())>
                    {label}
                </button>
            }
            .into_any(),
        };
        (
            self.remark.input(""),
            view! { <button on:click=move |_| self.send(reject_change, &review())>"Reject"</button> },
            approve,
        )
            .into_any()
    }

    fn apply(self, when: Option<ApplyWhen>, wait_seconds: Option<i64>) {
        self.send(apply_change, &Apply { when, wait_seconds, reason: Some(self.reason.text()) });
    }

    /// `endpoint` takes the cluster, the change's id and the body.
    fn send<B>(self, endpoint: fn(&str, &str, &B) -> Call<Change>, body: &B) {
        let call = endpoint(&self.cluster.read_value(), &self.id.read_value(), body);
        self.form.send(call, move |change| {
            self.change.replace(change);
            // The button that had the focus is gone, and the outcome is at the top.
            dom::focus_page_heading();
        });
    }
}
