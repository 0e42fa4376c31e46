//! The rules that raise alerts.

use std::collections::BTreeSet;

use leptos::prelude::*;
use weir_client::alerts::{delete_alert_rule, list_alert_rules, put_alert_rule};
use weir_model::alerts::{AlertRule, AlertRuleDefinition, Measure, MeasureUnit, Origin};
use weir_model::amounts;
use weir_model::status::GroupStatus;

use crate::components::badge::{self, Tone};
use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::list::List;
use crate::components::names::NameKind;
use crate::components::table::Column;
use crate::components::{editing, icon, text, when};
use crate::format;
use crate::pages::access::Names;
use crate::remote::Watch;

pub fn view() -> AnyView {
    let list = List {
        label: "Alert rules",
        what: "the rules",
        call: list_alert_rules(),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |rule: &AlertRule| rule.name.clone(),
        empty: (icon::BELL, "No rules", ""),
    };
    list.view(editing::add_button("Add a rule", || edit(None)), || {
        let name = |rule: &AlertRule| {
            let off = (rule.definition.enabled == Some(false)).then(|| badge::badge(Tone::Neutral, "Off"));
            view! { <span class="cluster">{text::name(&rule.name)}{origin(rule.origin)}{off}</span> }
        };
        let watches = |AlertRule { definition, .. }: &AlertRule| {
            view! {
                <div class="two-lines">
                    {definition.measure.description()}
                    {text::dim(describe_scope(definition))}
                </div>
            }
        };
        let threshold = |of: fn(&AlertRuleDefinition) -> Option<i64>| {
            move |rule: &AlertRule| {
                text::or_none(
                    of(&rule.definition).map(|value| written(rule.definition.measure, value).into_any()),
                )
            }
        };
        let min_duration = |rule: &AlertRule| {
            let seconds = rule.definition.duration_seconds.filter(|seconds| *seconds > 0);
            text::or_none(seconds.map(|seconds| written(Measure::TimeLag, seconds).into_any()))
        };
        vec![
            Column::new("Rule", name).class("tagged").sort("name"),
            Column::new("Measure", watches).class("prose"),
            Column::new("Warning", threshold(|rule| rule.warning)).numeric(),
            Column::new("Critical", threshold(|rule| rule.critical)).numeric(),
            Column::new("Minimum duration", min_duration).numeric().minor(),
            Column::unlabelled("Actions", buttons),
        ]
    })
}

pub fn origin(origin: Origin) -> Option<AnyView> {
    match origin {
        Origin::BuiltIn => Some(badge::tag("Built in")),
        Origin::Configuration => Some(badge::tag("weir.yaml")),
        Origin::Stored => None,
    }
}

fn written(measure: Measure, value: i64) -> String {
    match measure.unit() {
        MeasureUnit::Time | MeasureUnit::TimeLeft => format::exact_duration(value.saturating_mul(1000)),
        MeasureUnit::Percent => format!("{value}%"),
        MeasureUnit::Count | MeasureUnit::Flag => format::count(value),
    }
}

fn describe_scope(rule: &AlertRuleDefinition) -> String {
    let statuses = rule
        .statuses
        .as_ref()
        .map(|statuses| statuses.iter().map(|status| status.as_str().replace('_', " ")).collect());
    let lists = [
        ("", &statuses),
        ("clusters ", &rule.clusters),
        ("groups ", &rule.groups),
        ("topics ", &rule.topics),
        ("connectors ", &rule.connectors),
        ("except ", &rule.except),
        ("sent to ", &rule.channels),
    ];
    Vec::from_iter(
        lists.into_iter().filter_map(|(noun, names)| Some(format!("{noun}{}", names.as_ref()?.join(", ")))),
    )
    .join(" · ")
}

fn buttons(rule: &AlertRule) -> AnyView {
    let edited = rule.clone();
    let name = rule.name.clone();
    let version = rule.version.clone();
    let delete = move || {
        let consequence = "The rule's open alerts are closed. If it replaced a built-in rule of the same \
            name, that rule applies again.";
        editing::confirm_deletion(
            format!("Delete the rule {name}"),
            consequence,
            delete_alert_rule(&name).if_match(&version),
            "The rule is deleted.",
        )
    };
    let edit = (rule.origin != Origin::Configuration)
        .then(|| editing::button("Edit", &rule.name, move || edit(Some(edited.clone()))));
    editing::row_buttons(
        edit.into_iter()
            .chain((rule.origin == Origin::Stored).then(|| editing::button("Delete", &rule.name, delete))),
    )
}

fn threshold(field: Field, measure: Measure) -> Checked<Option<i64>> {
    field.optional(|field| match measure.is_time() {
        true => field.duration().map(|length| i64::try_from(length.as_secs()).unwrap_or(i64::MAX)),
        false => {
            field.amount(|typed| amounts::whole_number(typed.trim_end_matches('%')), form::NUMBER_ADVICE)
        }
    })
}

fn edit(rule: Option<AlertRule>) {
    let title = rule.as_ref().map_or("Add a rule".into(), |rule| format!("Edit the rule {}", rule.name));
    editing::open("wide", title, move || {
        let given =
            rule.as_ref().map_or(AlertRuleDefinition::on(Measure::TimeLag), |rule| rule.definition.clone());
        let text = |label, value: Option<String>| Field::new(label, value.unwrap_or_default());
        let amount =
            |label, measure, value: Option<i64>| text(label, value.map(|value| written(measure, value)));
        let names =
            |label, given: &Option<Vec<String>>| Names::new(label, given.as_deref().unwrap_or_default());
        let form = Form::new();
        let name = text("Name", rule.as_ref().map(|rule| rule.name.clone()));
        let chosen = Field::new("Measure", given.measure.as_str());
        let warning = amount("Warning threshold", given.measure, given.warning);
        let critical = amount("Critical threshold", given.measure, given.critical);
        let min_duration = amount("Minimum duration", Measure::TimeLag, given.duration_seconds);
        let team = text("Team", given.team);
        let runbook = text("Runbook", given.runbook);
        let [clusters, groups, topics, connectors, except, channels] = [
            names("Clusters", &given.clusters),
            names("Groups", &given.groups),
            names("Topics", &given.topics),
            names("Connectors", &given.connectors),
            names("Except", &given.except),
            names("Channels", &given.channels),
        ];
        let state = Field::new("State", if given.enabled == Some(false) { "off" } else { "on" });
        let sends_nothing = given.channels == Some(Vec::new());
        let statuses = RwSignal::new(BTreeSet::from_iter(
            given.statuses.iter().flatten().map(|status| status.as_str().to_owned()),
        ));
        let measure = move || Measure::parse(&chosen.text()).unwrap_or(Measure::TimeLag);
        let unhealthy_statuses = || {
            GroupStatus::ALL
                .iter()
                .filter(|status| **status > GroupStatus::Unknown)
                .map(|status| status.as_str().to_owned())
        };
        let fields = view! {
            {form::row(rule.is_none().then(|| name.input("")).into_iter().chain([
                chosen.word_choice(Measure::ALL.iter().map(|measure| measure.as_str())),
                state.word_choice(["on", "off"]),
            ]))}
            <p class="dim">
                {move || measure().description()}
                {move || measure().is_time().then_some(" Write thresholds with a unit, such as 90s or 5m.")}
            </p>
            {when(move || measure() == Measure::Status, move || form::boxes("Statuses", statuses, unhealthy_statuses()))}
            {form::row([warning.input(""), critical.input(""), min_duration.input("How long the condition \
                must last before the alert fires, such as 5m.")])}
            {form::row([
                clusters.field.input(""),
                when(move || measure().is_of_groups(), move || groups.field.suggesting(Suggest::Several(NameKind::Group), "")),
                when(move || measure().is_of_topics(), move || topics.field.suggesting(Suggest::Several(NameKind::Topic), "")),
                when(move || measure().is_of_connectors(), move || connectors.field.suggesting(Suggest::Several(NameKind::Connector), "")),
                when(move || measure().is_of_names(), move || except.field.input("")),
            ])}
            <p class="dim">
                "Separate patterns with commas. * matches any text, and an empty field matches every name."
            </p>
            {form::row([
                team.input("By default, the team whose grant matches the name most closely."),
                runbook.input("An http or https address."),
                channels.field.input("By default, alerts go to every channel."),
            ])}
        };
        let version = rule.as_ref().map(|rule| rule.version.clone());
        form.view(fields.into_any(), "Save", move || {
            let measure = measure();
            let list =
                |names: Names, applies: bool| Some(names.read()).filter(|names| applies && !names.is_empty());
            let definition = AlertRuleDefinition {
                measure,
                warning: threshold(warning, measure)?,
                critical: threshold(critical, measure)?,
                duration_seconds: threshold(min_duration, Measure::TimeLag)?,
                statuses: (measure == Measure::Status)
                    .then(|| statuses.read().iter().filter_map(|word| GroupStatus::parse(word)).collect()),
                clusters: list(clusters, true),
                groups: list(groups, measure.is_of_groups()),
                topics: list(topics, measure.is_of_topics()),
                connectors: list(connectors, measure.is_of_connectors()),
                except: list(except, measure.is_of_names()),
                team: team.optional(Field::filled)?,
                runbook: runbook.optional(Field::filled)?,
                channels: list(channels, true).or(sends_nothing.then(Vec::new)),
                enabled: state.is("off").then_some(false),
            };
            let call = put_alert_rule(&name.filled()?, &definition);
            editing::put(form, call, version.as_deref(), "The rule is saved.");
            Ok(())
        })
    });
}
