//! The registry's subjects and the uploaded schemas, and how two versions differ.

use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};
use weir_model::decoding::{SchemaType, SchemaVersion, Subject};

use super::ClusterName;
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, icon, keyed, layout, states, text};
use crate::format::{self, json};
use crate::location;
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Schemas",
        what: "the schemas",
        path: Place::Schemas.path(&cluster.read_value()),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |subject: &Subject| format!("{} {}", subject.uploaded, subject.name),
        empty: (icon::CODE, "No schemas", "The registry has no subjects, and none has been uploaded."),
    };
    let link = move |subject: &Subject| {
        let href = Place::Schema(subject.name.clone()).href(&cluster.read_value());
        view! {
            <a
                class="row-link"
                href=location::with_query(&href, &[("uploaded", if subject.uploaded { "true" } else { "" })])
            >
                {text::name(&subject.name)}
            </a>
        }
    };
    let columns = move || {
        vec![
            Column::new("Subject", link).sort("name"),
            Column::new(
                "From",
                |subject: &Subject| if subject.uploaded { "Uploaded" } else { "The registry" },
            ),
        ]
    };
    layout::page(Place::Schemas.title(), "What records are decoded by.", list.view(().into_any(), columns))
}

pub fn subject(cluster: ClusterName, name: String) -> AnyView {
    let place = Place::Schema(name);
    let path = StoredValue::new(place.path(&cluster.read_value()));
    let shown = Remote::<SchemaVersion>::new(Watch::Nothing, move || {
        location::with_query(&path.read_value(), &location::params(&["version", "uploaded"]))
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
        let (version, is_versioned) =
            (shown.part(|schema| schema.version.to_string()), shown.part(|schema| schema.versions.len() > 1));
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
                    let other = Remote::<SchemaVersion>::new(Watch::Nothing, move || {
                        location::with_query(&path.read_value(), &[("version", &other)])
                    });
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
    (layout::heading(place.title(), ().into_any()), loaded).into_any()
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
            Place::Schema(reference.subject.clone()).href(&cluster.read_value()),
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
    let (label, old, new) =
        (format!("From version {} to {}", before.version, after.version), laid_out(before), laid_out(after));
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
