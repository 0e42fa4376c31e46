//! Silences: the list, the form, and the offer that comes with a replay.

use leptos::prelude::*;
use weir_client::alerts::{create_silence, end_silence, find_silence_matches, list_silences};
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::alerts::{Silence, SilenceInput, SilenceMatches, SilenceQuery};
use weir_model::changes::{Change, ChangeState};

use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::list::List;
use crate::components::names::NameKind;
use crate::components::table::Column;
use crate::components::{controls, editing, icon, states, text, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::{format, session};

const NOTHING_NAMED: &str = "Fill in a name, or choose to silence every alert of this cluster.";
const TITLES_SHOWN: usize = 4;
const LENGTHS: [(&str, &str); 6] = [
    ("3600", "1 hour"),
    ("900", "15 minutes"),
    ("14400", "4 hours"),
    ("86400", "1 day"),
    ("604800", "7 days"),
    ("2592000", "30 days"),
];

pub fn list(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Silences",
        what: "the silences",
        call: list_silences(&cluster.read_value()),
        watch: Watch::Cluster(cluster.get_value()),
        search: None,
        filters: &[],
        sort: "ends_at",
        key: |silence: &Silence| silence.id.clone(),
        empty: (
            icon::BELL,
            "No silences",
            "During a silence, matching alerts are still shown in Weir but are not sent to any channel.",
        ),
    };
    let refusal = || session::permission_refusal(Permission::AlertSilence);
    let add = match untrack(refusal) {
        Some(reason) => controls::disabled("Silence alerts".into(), reason),
        None => {
            editing::add_button("Silence alerts", move || open(cluster.get_value(), SilenceInput::default()))
        }
    };
    list.view(add, move || {
        let end = move |silence: &Silence| {
            let call = end_silence(&cluster.read_value(), &silence.id);
            let end = move || {
                editing::confirm_deletion(
                    "End the silence".into(),
                    "Alerts that are still firing are sent at once.",
                    call.clone(),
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
            Column::new("Alerts matched now", |silence: &Silence| match silence.notices.first() {
                Some(notice) if silence.alert_count == 0 => notice.message.clone(),
                _ => format::counted(silence.alert_count, "alert"),
            })
            .class("prose"),
            Column::new("Created by", |silence: &Silence| text::name(&silence.created_by)).minor(),
            Column::new("Ends", |silence: &Silence| text::time(silence.ends_at)).sort("ends_at"),
            Column::unlabelled("Actions", end),
        ]
    })
}

fn matches(silence: &Silence) -> String {
    let broker = silence.broker.map(|id| id.to_string());
    let names = [
        ("rule", &silence.rule),
        ("group", &silence.group),
        ("topic", &silence.topic),
        ("connector", &silence.connector),
        ("broker", &broker),
    ];
    let given =
        names.into_iter().filter_map(|(noun, name)| Some(format!("{noun} {}", format::name(name.as_ref()?))));
    let matched =
        given.reduce(|a, b| format!("{a}, {b}")).unwrap_or_else(|| "Every alert of this cluster".into());
    if silence.spares_connectors { format!("{matched} (except those of connectors)") } else { matched }
}

pub fn open(cluster: String, given: SilenceInput) {
    editing::open("small", "Silence alerts".into(), move || {
        let field = |label, value: &Option<String>| Field::new(label, value.clone().unwrap_or_default());
        let rule = field("Rule", &given.rule);
        let group = field("Group", &given.group);
        let topic = field("Topic", &given.topic);
        let connector = field("Connector", &given.connector);
        let broker = field("Broker", &given.broker.map(|id| id.to_string()));
        let form = Form::new();
        let length = Field::new("Duration", "").sent_as("duration_seconds");
        let reason = field("Reason", &given.reason);
        let is_for_all = RwSignal::new(false);
        let names = Memo::new(move |_| {
            if is_for_all.get() {
                return Ok(SilenceQuery::default());
            }
            let name = |field: Field| Some(field.value.get()).filter(|name| !name.is_empty());
            let names = SilenceQuery {
                rule: name(rule),
                group: name(group),
                topic: name(topic),
                connector: name(connector),
                broker: broker.optional(Field::number)?,
            };
            if names == SilenceQuery::default() { Err(NOTHING_NAMED.to_owned()) } else { Ok(names) }
        });
        let cluster = StoredValue::new(cluster.clone());
        let fields = view! {
            <p class="dim">
                "The silence applies to alerts that match every field you fill in, where * matches any text. \
                 Silenced alerts are still shown in Weir but are not sent."
            </p>
            <div class="stack" hidden=is_for_all>
                {form::row([group.suggesting(Suggest::One(NameKind::Group), ""), topic.suggesting(Suggest::One(NameKind::Topic), "")])}
                {form::row([connector.suggesting(Suggest::One(NameKind::Connector), ""), broker.suggesting(Suggest::One(NameKind::Broker), "")])}
                {rule.input("")}
            </div>
            <label class="toggle">
                <input type="checkbox" on:change=move |event| is_for_all.set(event_target_checked(&event)) />
                "Silence every alert of this cluster"
            </label>
            {when(move || names.read().is_ok(), move || preview(cluster.get_value(), names))}
            {length.choice(LENGTHS)}
            {reason.input("Optional.")}
        };
        form.view(fields.into_any(), "Silence", move || {
            let SilenceQuery { rule, group, topic, broker, connector } = names.get()?;
            let reason = Some(reason.text()).filter(|reason| !reason.is_empty());
            let duration_seconds = length.number()?;
            let silence = SilenceInput { rule, group, topic, broker, connector, duration_seconds, reason };
            form.send(create_silence(&cluster.read_value(), &silence), |made| {
                editing::saved(format!("The silence has begun. {}", effect(made.alert_count, &made.notices)));
            });
            Ok(())
        })
    });
}

fn effect(alert_count: i64, notices: &[Notice]) -> String {
    match (notices.first(), alert_count) {
        (Some(notice), 0) => notice.message.clone(),
        (None, 0) => {
            "It matches no alert now. Matching alerts that fire during the silence will not be sent.".into()
        }
        (_, count) => format!("It matches {} now.", format::counted(count, "alert")),
    }
}

fn preview(cluster: String, names: Memo<Checked<SilenceQuery>>) -> AnyView {
    // While the names are invalid, the preview is about to be removed and must not ask about every alert.
    let query = Memo::new(move |earlier: Option<&SilenceQuery>| {
        names.get().unwrap_or_else(|_| earlier.cloned().unwrap_or_default())
    });
    let matches = Remote::new(Watch::Nothing, move || find_silence_matches(&cluster, &query.get()));
    let found = matches.show(|SilenceMatches { alert_count, alerts, group_count, notices, .. }| {
        let groups = group_count
            .filter(|count| *count > 1)
            .map(|count| format!(" The pattern matches {}.", format::counted(count, "group")));
        let titles =
            alerts.iter().take(TITLES_SHOWN).map(|alert| view! { <li>{format::name(&alert.title)}</li> });
        let more = (*alert_count > TITLES_SHOWN as i64)
            .then(|| view! { <li>{format!("and {} more", alert_count - TITLES_SHOWN as i64)}</li> });
        view! {
            <div class=if notices.is_empty() { "banner info" } else { "banner warning" }>
                {icon::BELL.view()}
                <div>
                    <p>{effect(*alert_count, notices)}{groups}</p>
                    <ul hidden=alerts.is_empty()>{titles.collect_view()}{more}</ul>
                </div>
            </div>
        }
        .into_any()
    });
    let failure = move || {
        matches.status.problem.get().map(|problem| states::banner("warning", icon::ALERT, problem.detail))
    };
    view! { <div role="status" aria-label="What it matches">{found}{failure}</div> }.into_any()
}

pub fn offer_with_replay(change: &Change) -> AnyView {
    use ChangeState::*;
    let is_replay = change.preview.offset_reset.as_ref().is_some_and(|moves| moves.read_again > 0);
    let is_due = is_replay && matches!(change.state.known(), Some(Previewed | Held | Scheduled | Applied));
    let may = |group: &String| {
        session::permission_refusal_on(Permission::AlertSilence, Some(&change.cluster), Some(group), None)
            .is_none()
    };
    let offer = change.group.clone().filter(|group| is_due && may(group)).map(|group| {
        let silence = SilenceInput { group: Some(group), reason: Some(change.summary.clone()), ..SilenceInput::default() };
        let cluster = change.cluster.clone();
        view! {
            <div class="banner neutral">
                {icon::BELL.view()}
                <p>
                    "A replay raises the group's lag, which can trigger alerts. "
                    <button class="link" aria-haspopup="dialog" on:click=move |_| open(cluster.clone(), silence.clone())>
                        "Silence the group's alerts"
                    </button>
                </p>
            </div>
        }
    });
    offer.into_any()
}
