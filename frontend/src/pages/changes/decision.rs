//! The bar at the foot of a change: apply it, schedule it, drop it, or go on from it.

use leptos::prelude::*;
use serde_json::json;
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeKind, ChangeState, Review};

use crate::components::actions::Action;
use crate::components::form::{Field, Form};
use crate::components::{controls, hold, icon, keyed, text};
use crate::pages::placement;
use crate::remote::Remote;
use crate::{api, dom, session};

const WAITS: [(&str, &str); 4] =
    [("900", "15 minutes"), ("3600", "1 hour"), ("14400", "4 hours"), ("86400", "24 hours")];

#[derive(Clone, Copy)]
struct Decision {
    change: Remote<Change>,
    path: StoredValue<String>,
    form: Form,
    reason: Field,
    remark: Field,
    wait: Field,
}

pub fn view(change: Remote<Change>, path: StoredValue<String>) -> AnyView {
    let (reason, wait) = (Field::new("Reason, for the audit (optional)", ""), Field::new("Wait up to", ""));
    let decision = Decision {
        change,
        path,
        form: Form::new(),
        reason,
        remark: Field::new("Your reason (needed to reject)", ""),
        wait,
    };
    let stage = change.part(|change| Some((change.state, change.status.is_some())));
    let status = change.part(|change| change.status.clone());
    // A refusal that the change has recorded is on show above.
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

/// `path` is the change's own.
pub fn undo(path: &str, kind: ChangeKind) -> Action {
    Action::preview("Undo", kind, format!("{path}/undos"), json!({}))
        .with_icon(icon::UNDO)
        .unless(kind.irreversible())
}

impl Decision {
    fn controls(self, change: &Change) -> AnyView {
        let again = Action::preview(
            "Preview again",
            change.kind,
            format!("{}/previews", self.path.read_value()),
            json!({}),
        );
        let again = again.with_icon(icon::REFRESH).unless(change.apply_refusal.clone()).button();
        let cancel = |label: &'static str| match change.apply_refusal.clone() {
            Some(reason) => controls::disabled(label.into(), reason),
            None => {
                view! { <button on:click=move |_| self.send("cancel", json!({}))>{label}</button> }.into_any()
            }
        };
        let until = |words: &'static str| {
            change.expires_at.map(|time| view! { <span class="dim grow">{words}{text::time(time)}</span> })
        };
        match change.state {
            ChangeState::Previewed => {
                let can_go_on = change.blockers.is_empty() || change.can_schedule;
                let asked = if can_go_on {
                    self.reason.input("")
                } else {
                    let advice = "Nothing has changed. Mend what blocks it, and preview it again.";
                    view! { <span class="dim grow">{advice}</span> }.into_any()
                };
                (asked, cancel("Discard"), again, self.go_ahead(change)).into_any()
            }
            ChangeState::Held => self.review(change, cancel("Withdraw"), until("It expires at ").into_any()),
            ChangeState::Scheduled => (until("It stops waiting at "), cancel("Cancel the change")).into_any(),
            ChangeState::Applying if change.kind == ChangeKind::Reassignment => view! {
                <span class="dim grow">"It goes on if you leave this page, and if Weir restarts."</span>
                {placement::steering(&change.cluster)}
            }
            .into_any(),
            ChangeState::Applying => text::dim("It is being applied, and goes on if you leave this page."),
            state if state.has_acted() => view! {
                <span class="dim grow">
                    {change.kind.irreversible().unwrap_or("An undo is previewed like any other change.")}
                </span>
                {undo(&self.path.read_value(), change.kind).unless(change.apply_refusal.clone()).button()}
            }
            .into_any(),
            _ => view! {
                <span class="dim grow">"Nothing was changed."</span>
                {again}
            }
            .into_any(),
        }
    }

    fn go_ahead(self, change: &Change) -> AnyView {
        let label = change.confirmation.clone();
        let refused = |reason: &str| {
            controls::disabled(label.clone().unwrap_or_else(|| "Apply".into()), reason.to_owned())
        };
        if let Some(reason) =
            change.apply_refusal.clone().or_else(|| untrack(|| session::bars(change.kind, None, None)))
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
                    "its commits stop moving"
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
        let decide = move |verb| self.send(verb, Review { reason: Some(self.remark.text()) });
        let approve = match change.confirmation {
            Some(_) => hold::button(label, move || decide("approve")),
            None => view! {
                <button class="primary" on:click=move |_| decide("approve")>
                    {label}
                </button>
            }
            .into_any(),
        };
        (
            self.remark.input(""),
            view! { <button on:click=move |_| decide("reject")>"Reject"</button> },
            approve,
        )
            .into_any()
    }

    fn apply(self, when: Option<ApplyWhen>, wait_seconds: Option<i64>) {
        self.send("apply", Apply { when, wait_seconds, reason: Some(self.reason.text()) });
    }

    fn send(self, verb: &str, body: impl serde::Serialize + 'static) {
        let path = format!("{}/{verb}", self.path.read_value());
        self.form.send(async move { api::post::<Change>(&path, &body).await }, move |change| {
            self.change.replace(change);
            // The button that had the focus is gone, and the outcome is at the top.
            dom::arrive();
        });
    }
}
