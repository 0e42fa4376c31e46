//! One subject: a version's text, or how two of its versions differ.

use leptos::prelude::*;
use weir_client::schemas::find_schema;
use weir_model::changes::ChangeFilter;
use weir_model::schemas::{SchemaVersion, VersionQuery};

use super::{actions, comparison, labels, links};
use crate::components::actions::of_page;
use crate::components::{badge, controls, icon, keyed, layout, states, text};
use crate::format::{self, json};
use crate::location;
use crate::pages::{ClusterName, changes};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let name = StoredValue::new(name);
    let call = find_schema(&cluster.read_value(), &name.read_value(), &VersionQuery::default());
    let shown =
        Remote::new(Watch::Nothing, move || call.clone().params(&location::params(&["version", "uploaded"])));
    let offered = shown.part(|schema| if is_uploaded() { Vec::new() } else { actions::of(schema) });
    let beside = view! {
        {text::copy_button("subject's name", move || name.get_value())}
        {move || is_uploaded().then(|| badge::tag("Uploaded"))}
        {of_page(name.get_value(), offered)}
    };
    let loaded = states::loaded(shown, "the schema", move || {
        let version = shown.part(|schema| schema.version);
        let compared = Memo::new(move |_| {
            let other = location::param("compare")?.parse::<i32>().ok()?;
            Some(other).filter(|other| *other != version.get())
        });
        let content = keyed(
            move || Some((version.get(), compared.get())),
            move |(version, other): (i32, Option<i32>)| match other {
                Some(other) => comparison::view(cluster, name, version.min(other), version.max(other)),
                None => shown.show(schema_text),
            },
        );
        view! {
            {changes::waiting::view(cluster, ChangeFilter { subject: Some(name.get_value()), ..ChangeFilter::default() })}
            {shown.show(deletion_notice)}
            {version_choices(shown, compared)}
            {shown.show(move |schema| facts(&cluster.read_value(), schema))}
            {content}
        }
        .into_any()
    });
    (layout::heading(ClusterPage::Schema(name.get_value()).title(), beside.into_any()), loaded).into_any()
}

fn is_uploaded() -> bool {
    location::param("uploaded").is_some_and(|value| value == "true")
}

/// Every version with its label, newest first.
fn version_options(schema: &SchemaVersion) -> Vec<(String, String)> {
    let latest = schema.versions.iter().max();
    let mut versions: Vec<_> = schema.versions.iter().chain(&schema.deleted_versions).collect();
    versions.sort_unstable();
    let option = |version: &i32| {
        let remark = match schema.deleted_versions.contains(version) {
            true => " (soft-deleted)",
            false if latest == Some(version) => " (latest)",
            false => "",
        };
        (version.to_string(), format!("{version}{remark}"))
    };
    versions.into_iter().rev().map(option).collect()
}

fn version_choices(shown: Remote<SchemaVersion>, compared: Memo<Option<i32>>) -> AnyView {
    let versions = shown.part(version_options);
    let version = shown.part(|schema| schema.version.to_string());
    let others = Signal::derive(move || {
        let shown = version.get();
        let others = versions.get().into_iter().filter(|(other, _)| *other != shown);
        [(String::new(), "Nothing".to_owned())].into_iter().chain(others).collect::<Vec<_>>()
    });
    let choose = |param: &'static str| {
        move |version: String| location::go(&location::changed(&[(param, version.as_str())]))
    };
    let version_choice =
        controls::select("Version", versions.into(), move || version.get(), choose("version"));
    let other = move || compared.get().map(|other| other.to_string()).unwrap_or_default();
    let comparison_choice = controls::select("Compare with", others, other, choose("compare"));
    let is_alone = move || versions.read().len() < 2;
    view! {
        <div class="toolbar" hidden=is_uploaded>
            {version_choice}
            <div hidden=is_alone>{comparison_choice}</div>
        </div>
    }
    .into_any()
}

fn deletion_notice(schema: &SchemaVersion) -> AnyView {
    let what = if schema.versions.is_empty() { "This subject" } else { "This version" };
    let message = format!("{what} is soft-deleted. Records that use it can still be read.");
    schema
        .deleted_versions
        .contains(&schema.version)
        .then(|| states::banner("neutral", icon::TRASH, message))
        .into_any()
}

fn facts(cluster: &str, schema: &SchemaVersion) -> AnyView {
    let kind = ("Type", labels::schema_type(schema.schema_type.into()).into_any());
    if is_uploaded() {
        return layout::facts([kind]);
    }
    layout::facts([
        kind,
        ("Schema ID", text::or_unknown(schema.id.map(text::code))),
        ("Compatibility", text::or_unknown(schema.compatibility.as_ref().map(labels::explained))),
        ("Topic", links::topic(cluster, schema.topic.as_deref())),
        ("References", text::or_none((!schema.references.is_empty()).then(|| references(cluster, schema)))),
    ])
}

fn references(cluster: &str, schema: &SchemaVersion) -> AnyView {
    let references = schema.references.iter().map(|reference| {
        let label = format!("{}, version {}", format::name(&reference.subject), reference.version);
        let link = links::version(cluster, &reference.subject, reference.version, label);
        view! { <li>{text::code(format::name(&reference.name))}<span class="dim">" from "</span>{link}</li> }
    });
    view! { <ul class="schema-references">{references.collect_view()}</ul> }.into_any()
}

fn schema_text(schema: &SchemaVersion) -> AnyView {
    let copied = laid_out(schema);
    let content = view! {
        <pre class="payload whole" tabindex="0" role="group" aria-label="The schema">
            {laid_out(schema)}
        </pre>
    };
    layout::section("Schema", text::copy_button("schema", move || copied.clone()), content.into_any())
}

/// The registry keeps JSON on one line, so it is indented here.
pub(super) fn laid_out(schema: &SchemaVersion) -> String {
    let text = if json::is_json(&schema.text) {
        json::indent(&schema.text).map(|(_, piece)| piece).collect()
    } else {
        schema.text.clone()
    };
    format!("{}\n", text.trim_end())
}
