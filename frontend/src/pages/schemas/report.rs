//! How a schema fits its subject and the topic's records. The editor's check and the preview both show it.

use leptos::prelude::*;
use weir_model::schemas::{SchemaCheck, SchemaTrial, SchemaVerdict, TrialFailure};

use super::{differences, labels, links};
use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{layout, text};
use crate::format;
use crate::pages::ClusterName;

pub fn view(cluster: ClusterName, check: SchemaCheck) -> AnyView {
    let facts = facts(&cluster.read_value(), &check);
    // With no differences there may have been no comparison, so the verdict speaks alone.
    let differences = (!check.differences.is_empty())
        .then(|| layout::section("Differences", ().into_any(), differences::view(check.differences, true)));
    (facts, differences, check.trial.map(|found| trial(cluster, found))).into_any()
}

fn facts(cluster: &str, check: &SchemaCheck) -> AnyView {
    let compared = check.compared_version.map(|version| {
        let label = if check.verdict == SchemaVerdict::Registered { "Same as" } else { "Compared with" };
        (label, links::version(cluster, &check.subject, version, format!("Version {version}")))
    });
    let reasons = (!check.registry_messages.is_empty()).then(|| {
        let messages = check.registry_messages.iter().map(text::code);
        ("Registry's reasons", view! { <div class="two-lines">{messages.collect_view()}</div> }.into_any())
    });
    let facts = [
        Some(("Verdict", verdict(check))),
        reasons,
        Some(("Type", labels::schema_type(check.schema_type).into_any())),
        Some(("Compatibility", labels::explained(&check.compatibility))),
        compared,
        Some(("Topic", links::topic(cluster, check.topic.as_deref()))),
        check.topic.is_some().then(|| links::groups(cluster, &check.groups)),
    ];
    layout::facts(facts.into_iter().flatten())
}

fn verdict(check: &SchemaCheck) -> AnyView {
    let word = format::word(check.verdict.as_str());
    let badge = match check.verdict.known() {
        Some(SchemaVerdict::Compatible) => badge::badge(Tone::Good, word),
        Some(SchemaVerdict::Registered) => badge::badge(Tone::Neutral, "Already registered"),
        Some(SchemaVerdict::Incompatible | SchemaVerdict::Invalid) => badge::badge(Tone::Bad, word),
        Some(SchemaVerdict::Unknown) | None => badge::badge(Tone::Warning, word),
    };
    view! { <div class="two-lines">{badge}{labels::sentence(&check.explanation)}</div> }.into_any()
}

fn trial(cluster: ClusterName, trial: SchemaTrial) -> AnyView {
    let SchemaTrial { coverage, readable, unreadable, not_judged, failures } = trial;
    let tiles = layout::tiles([
        ("Records tested", text::count(Some(coverage.examined))),
        ("Can be read", text::count(Some(readable))),
        ("Can't be read", text::count(Some(unreadable))),
        ("Skipped", text::count(Some(not_judged))),
    ]);
    let skipped = (not_judged > 0).then_some(
        " Weir skips records that can't be used to test a schema, such as tombstones and records without \
         a known schema.",
    );
    let about = labels::sentence(&coverage.description);
    let failures = (!failures.is_empty()).then(|| failure_table(cluster, coverage.topic, failures));
    let content = view! {
        <p class="about">{about}{skipped}</p>
        {tiles}
        {failures}
    };
    layout::section("Test against the topic's records", ().into_any(), content.into_any())
}

fn failure_table(cluster: ClusterName, topic: String, failures: Vec<TrialFailure>) -> AnyView {
    let columns = vec![
        Column::new("Reason", |row: &TrialFailure| labels::sentence(&row.reason)).class("prose"),
        Column::new("Records", |row: &TrialFailure| text::count(Some(row.count))).numeric(),
        Column::new("First record", move |row: &TrialFailure| {
            links::record(&cluster.read_value(), &topic, row.partition, row.offset)
        }),
    ];
    table(
        "Records that can't be read",
        Memo::new(move |_| failures.clone()),
        |row| row.reason.clone(),
        columns,
        Sorted::No,
        || ().into_any(),
    )
}
