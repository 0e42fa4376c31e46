//! Two versions of a subject: what differs by field, and on request their texts side by side.

use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};
use weir_client::schemas::{compare_schemas, find_schema};
use weir_model::schemas::{ComparisonQuery, SchemaVersion, VersionQuery};

use super::detail::laid_out;
use super::differences;
use crate::components::{controls, states, when};
use crate::location;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};

const TEXTS_PARAM: &str = "texts";

/// `from` is the older version.
pub fn view(cluster: ClusterName, subject: StoredValue<String>, from: i32, to: i32) -> AnyView {
    let query = ComparisonQuery { from: Some(from), to: Some(to) };
    let comparison =
        Remote::fixed(Watch::Nothing, compare_schemas(&cluster.read_value(), &subject.read_value(), &query));
    let by_field = states::loaded(comparison, "the differences", move || {
        let table = comparison
            .data
            .get_untracked()
            .map(|answer| differences::view(answer.differences.clone(), answer.notices.is_empty()));
        (states::notices(comparison.part(|comparison| comparison.notices.clone())), table).into_any()
    });
    let wants_texts = || location::param(TEXTS_PARAM).is_some_and(|value| value == "true");
    view! {
        <section class="stack">
            <div class="section-head">
                <h2>{format!("Differences from version {from} to version {to}")}</h2>
            </div>
            {by_field}
            <div class="toolbar">{controls::toggle(TEXTS_PARAM, "Show the two texts side by side")}</div>
            {when(wants_texts, move || texts(cluster, subject, from, to))}
        </section>
    }
    .into_any()
}

fn texts(cluster: ClusterName, subject: StoredValue<String>, from: i32, to: i32) -> AnyView {
    let [older, newer] = [from, to].map(|version| {
        let query = VersionQuery { version: Some(version), uploaded: None };
        Remote::fixed(Watch::Nothing, find_schema(&cluster.read_value(), &subject.read_value(), &query))
    });
    states::loaded(older, "the older version", move || {
        states::loaded(newer, "the newer version", move || {
            newer.show(move |newer| older.data.get().map(|older| side_by_side(&older, newer)).into_any())
        })
    })
}

fn side_by_side(older: &SchemaVersion, newer: &SchemaVersion) -> AnyView {
    let (old_text, new_text) = (laid_out(older), laid_out(newer));
    let (mut left, mut right) = (Vec::new(), Vec::new());
    let diff = TextDiff::from_lines(&old_text, &new_text);
    for change in diff.iter_all_changes() {
        let line: &str = change.value();
        match change.tag() {
            ChangeTag::Delete => left.push(view! { <del>{format!("- {line}")}</del> }.into_any()),
            ChangeTag::Insert => right.push(view! { <ins>{format!("+ {line}")}</ins> }.into_any()),
            ChangeTag::Equal => {
                // Blank lines fill the shorter side, so that a shared line is at the same height in both.
                let height = left.len().max(right.len());
                for side in [&mut left, &mut right] {
                    side.resize_with(height, || view! { <span class="filler"></span> }.into_any());
                    side.push(format!("  {line}").into_any());
                }
            }
        }
    }
    view! { <div class="schema-texts">{pane(older.version, left)}{pane(newer.version, right)}</div> }
        .into_any()
}

fn pane(version: i32, lines: Vec<AnyView>) -> AnyView {
    let label = format!("Version {version}");
    let caption = label.clone();
    view! {
        <div>
            <strong>{caption}</strong>
            <pre class="payload whole" tabindex="0" role="group" aria-label=label>
                <code>{lines}</code>
            </pre>
        </div>
    }
    .into_any()
}
