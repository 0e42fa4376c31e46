//! Silences: the list, the form, and the offer that comes with a replay.

use gloo_net::http::Method;
use leptos::prelude::*;
use weir_model::access::Permission;
use weir_model::alerts::{NewSilence, Silence};
use weir_model::changes::{Change, ChangeState};

use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, editing, icon, text};
use crate::pages::ClusterName;
use crate::remote::Watch;
use crate::route;
use crate::{format, session};

const LENGTHS: [(&str, &str); 6] = [
    ("3600", "1 hour"),
    ("900", "15 minutes"),
    ("14400", "4 hours"),
    ("86400", "1 day"),
    ("604800", "7 days"),
    ("2592000", "30 days"),
];

fn path(cluster: &str) -> String {
    route::under(cluster, "silences")
}

pub fn list(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Silences",
        what: "the silences",
        path: path(&cluster.read_value()),
        watch: Watch::Cluster(cluster.get_value()),
        search: None,
        filters: &[],
        sort: "ends_at",
        key: |silence: &Silence| silence.id.clone(),
        empty: (
            icon::BELL,
            "No silences",
            "While one lasts, the alerts that it matches are shown and not sent.",
        ),
    };
    let refusal = || session::lacks(Permission::AlertSilence);
    let add = match untrack(refusal) {
        Some(reason) => controls::disabled("Silence alerts".into(), reason),
        None => {
            editing::add_button("Silence alerts", move || open(cluster.get_value(), NewSilence::default()))
        }
    };
    list.view(add, move || {
        let end = move |silence: &Silence| {
            let path = format!("{}/{}", path(&cluster.read_value()), silence.id);
            let end = move || {
                editing::confirm_deletion(
                    "End the silence".into(),
                    "Alerts that are still firing are sent at once.",
                    path.clone(),
                    "The silence has ended.",
                )
            };
            refusal().map_or_else(
                || editing::button("End", &matches(silence), end),
                |reason| controls::disabled("End".into(), reason),
            )
        };
        vec![
            Column::new("Matches", |silence: &Silence| {
                view! {
                    <div class="two-lines">{matches(silence)}{silence.reason.clone().map(text::dim)}</div>
                }
            })
            .class("prose"),
            Column::new("By", |silence: &Silence| silence.created_by.clone()).minor(),
            Column::new("Ends", |silence: &Silence| text::time(silence.ends_at)).sort("ends_at"),
            Column::unlabelled("Actions", end),
        ]
    })
}

fn matches(silence: &Silence) -> String {
    let broker = silence.broker.map(|id| id.to_string());
    let names =
        [("rule", &silence.rule), ("group", &silence.group), ("topic", &silence.topic), ("broker", &broker)];
    let given =
        names.into_iter().filter_map(|(noun, name)| Some(format!("{noun} {}", format::name(name.as_ref()?))));
    given.reduce(|a, b| format!("{a}, {b}")).unwrap_or_else(|| "Every alert of this cluster".into())
}

pub fn open(cluster: String, given: NewSilence) {
    editing::open("small", "Silence alerts".into(), move || {
        let field = |label, value: &Option<String>| Field::new(label, value.clone().unwrap_or_default());
        let (rule, group, topic) =
            (field("Rule", &given.rule), field("Group", &given.group), field("Topic", &given.topic));
        let broker = field("Broker", &given.broker.map(|id| id.to_string()));
        let (form, length, reason, path) =
            (Form::new(), Field::new("For", ""), field("Reason", &given.reason), path(&cluster));
        let fields = view! {
            <p class="dim">
                "It matches the alerts that have every name you fill in. They are still shown, and are not sent."
            </p>
            {form::row([group.input(""), topic.input("")])}
            {form::row([rule.input(""), broker.input("")])}
            {length.choice(LENGTHS)}
            {reason.input("Optional.")}
        };
        form.view(fields.into_any(), "Silence", move || {
            let name = |field: Field| Some(field.value.get()).filter(|name| !name.is_empty());
            let silence = NewSilence {
                rule: name(rule),
                group: name(group),
                topic: name(topic),
                broker: broker.optional(Field::number)?,
                duration_seconds: length.number()?,
                reason: name(reason),
            };
            editing::save(form, Method::POST, path.clone(), silence, "The alerts are silenced.".into());
            Ok(())
        })
    });
}

pub fn offer_with_replay(change: &Change) -> AnyView {
    use ChangeState::*;
    let is_replay = change.preview.offset_reset.as_ref().is_some_and(|moves| moves.read_again > 0);
    let is_due = is_replay && matches!(change.state, Previewed | Held | Scheduled | Applied);
    let may = |group: &String| {
        session::lacks_on(Permission::AlertSilence, Some(&change.cluster), Some(group), None).is_none()
    };
    let offer = change.group.clone().filter(|group| is_due && may(group)).map(|group| {
        let silence = NewSilence { group: Some(group), reason: Some(change.summary.clone()), ..NewSilence::default() };
        let cluster = change.cluster.clone();
        view! {
            <div class="banner neutral">
                {icon::BELL.view()}
                <p>
                    "A replay raises the group's lag, which can set alerts off. "
                    <button class="link" aria-haspopup="dialog" on:click=move |_| open(cluster.clone(), silence.clone())>
                        "Silence its alerts"
                    </button>
                </p>
            </div>
        }
    });
    offer.into_any()
}
