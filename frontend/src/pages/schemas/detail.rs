//! One subject's schema, and how two of its versions differ.

use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};
use weir_client::schemas::find_schema;
use weir_model::decoding::{SchemaType, SchemaVersion, VersionQuery};

use crate::components::{controls, keyed, layout, states, text};
use crate::format::{self, json};
use crate::location;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let call = StoredValue::new(find_schema(&cluster.read_value(), &name, &VersionQuery::default()));
    let page = ClusterPage::Schema(name);
    let shown = Remote::new(Watch::Nothing, move || {
        call.get_value().params(&location::params(&["version", "uploaded"]))
    });
    let loaded = states::loaded(shown, "the schema", move || {
        let versions = shown.part(|schema| {
            schema
                .versions
                .iter()
                .rev()
                .map(|version| (version.to_string(), version.to_string()))
                .collect::<Vec<_>>()
        });
        let version = shown.part(|schema| schema.version.to_string());
        let is_versioned = shown.part(|schema| schema.versions.len() > 1);
        let others = Signal::derive(move || {
            [(String::new(), "Nothing".to_owned())].into_iter().chain(versions.get()).collect()
        });
        let choose = |param| move |version: String| location::go(&location::changed(&[(param, &version)]));
        let content = keyed(
            || Some(location::param("compare")),
            move |other| match other {
                None => shown.show(|schema| {
                    view! {
                        <pre class="payload whole" tabindex="0" role="group" aria-label="The schema">
                            {laid_out(schema)}
                        </pre>
                    }
                    .into_any()
                }),
                Some(other) => {
                    let other = Remote::fixed(Watch::Nothing, call.get_value().param("version", &other));
                    states::loaded(other, "the other version", move || {
                        shown.show(move |after| {
                            other.data.get().map(|before| difference(&before, after)).into_any()
                        })
                    })
                }
            },
        );
        view! {
            <div class="toolbar" hidden=move || !is_versioned.get()>
                {controls::select("Version", versions.into(), move || version.get(), choose("version"))}
                {controls::select(
                    "Compare with",
                    others,
                    || location::param("compare").unwrap_or_default(),
                    choose("compare"),
                )}
            </div>
            {shown.show(move |schema| facts(cluster, schema))}
            {content}
        }
        .into_any()
    });
    (layout::heading(page.title(), ().into_any()), loaded).into_any()
}

fn facts(cluster: ClusterName, schema: &SchemaVersion) -> AnyView {
    let language = match schema.schema_type {
        SchemaType::Avro => "Avro",
        SchemaType::Protobuf => "Protobuf",
        SchemaType::JsonSchema => "JSON Schema",
    };
    let references = schema.references.iter().map(|reference| {
        let href = format!(
            "{}?version={}",
            ClusterPage::Schema(reference.subject.clone()).href(&cluster.read_value()),
            reference.version
        );
        view! {
            <a href=href>{format::name(&reference.name)}</a>
            " "
        }
    });
    layout::facts([
        ("Language", language.into_any()),
        ("Id", text::or_none(schema.id.map(text::code))),
        (
            "References",
            text::or_none((!schema.references.is_empty()).then(|| references.collect_view().into_any())),
        ),
    ])
}

fn laid_out(schema: &SchemaVersion) -> String {
    let text = if json::is_json(&schema.text) {
        json::indent(&schema.text).map(|(_, piece)| piece).collect()
    } else {
        schema.text.clone()
    };
    format!("{}\n", text.trim_end())
}

fn difference(before: &SchemaVersion, after: &SchemaVersion) -> AnyView {
    let label = format!("From version {} to {}", before.version, after.version);
    let old = laid_out(before);
    let new = laid_out(after);
    let line = |tag, line: &str| match tag {
        ChangeTag::Equal => format!("  {line}").into_any(),
        ChangeTag::Delete => view! { <del>{format!("- {line}")}</del> }.into_any(),
        ChangeTag::Insert => view! { <ins>{format!("+ {line}")}</ins> }.into_any(),
    };
    let lines: Vec<_> = TextDiff::from_lines(&old, &new)
        .iter_all_changes()
        .map(|change| line(change.tag(), change.value()))
        .collect();
    view! {
        <pre class="payload whole" tabindex="0" role="group" aria-label=label>
            {lines}
        </pre>
    }
    .into_any()
}
