//! The forms that set a compatibility level, and that delete a version or a subject.

use leptos::prelude::*;
use weir_client::Call;
use weir_client::schemas::{
    find_registry, find_schema, preview_compatibility_change, preview_global_compatibility_change,
    preview_schema_deletion,
};
use weir_model::changes::Change;
use weir_model::schemas::{
    CompatibilityChange, CompatibilityLevel, SchemaDeletion, SchemaVersion, VersionQuery,
};

use super::labels;
use crate::components::form::{Field, Form};
use crate::components::{actions, controls, states};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::{format, location};

const INHERIT: &str = "inherit";
const SOFT: &str = "soft";
const PERMANENT: &str = "permanent";

/// One of a form's radio buttons.
struct Choice {
    value: &'static str,
    label: String,
    meaning: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Deleted {
    Version,
    Subject,
}

/// Without a subject, it sets the registry's global level.
pub fn compatibility(cluster: ClusterName, subject: Option<String>) -> AnyView {
    let Some(subject) = subject else { return global_compatibility(cluster) };
    with_schema(cluster, &subject, move |schema| {
        let inherit = Choice {
            value: INHERIT,
            label: "Use the global level".into(),
            meaning: "The subject has no level of its own, and uses the registry's global level.",
        };
        let current = match &schema.compatibility {
            Some(held) if held.inherited => INHERIT,
            Some(held) => held.level.as_str(),
            None => "",
        };
        let subject = schema.subject.clone();
        level_form(current, Some(inherit), move |change| {
            preview_compatibility_change(&cluster.read_value(), &subject, change)
        })
    })
}

fn global_compatibility(cluster: ClusterName) -> AnyView {
    let registry = Remote::fixed(Watch::Nothing, find_registry(&cluster.read_value()));
    states::loaded(registry, "the global level", move || {
        let current = registry.data.get_untracked().map_or("", |registry| registry.compatibility.as_str());
        let form = level_form(current, None, move |change| {
            preview_global_compatibility_change(&cluster.read_value(), change)
        });
        view! {
            <p>"The global level applies to every subject that has no level of its own."</p>
            {form}
        }
        .into_any()
    })
}

fn level_form(
    current: &str,
    inherit: Option<Choice>,
    preview: impl Fn(&CompatibilityChange) -> Call<Change> + 'static,
) -> AnyView {
    let form = Form::new();
    let level = Field::new("Compatibility level", current);
    let levels = CompatibilityLevel::ALL.iter().map(|&level| Choice {
        value: level.as_str(),
        label: labels::level(level.into()),
        meaning: labels::meaning(level.into()).unwrap_or_default(),
    });
    let choices = inherit.into_iter().chain(levels).map(|choice| match choice.value == current {
        true => Choice { label: format!("{} (current)", choice.label), ..choice },
        false => choice,
    });
    form.view(radio_buttons("Compatibility level", level, choices.collect()), "Preview", move || {
        let change = match CompatibilityLevel::parse(&level.text()) {
            Some(chosen) => CompatibilityChange { level: Some(chosen), inherit: None },
            None if level.is(INHERIT) => CompatibilityChange { level: None, inherit: Some(true) },
            None => return Err("Choose a compatibility level.".into()),
        };
        actions::submit(form, preview(&change));
        Ok(())
    })
}

/// It deletes the version that the page shows.
pub fn version_deletion(cluster: ClusterName, subject: &str) -> AnyView {
    deletion(cluster, subject, Deleted::Version)
}

pub fn subject_deletion(cluster: ClusterName, subject: &str) -> AnyView {
    deletion(cluster, subject, Deleted::Subject)
}

fn deletion(cluster: ClusterName, subject: &str, deleted: Deleted) -> AnyView {
    with_schema(cluster, subject, move |schema| {
        let version = (deleted == Deleted::Version).then_some(schema.version);
        let is_softly_deleted =
            version.map_or(schema.versions.is_empty(), |version| schema.deleted_versions.contains(&version));
        let version_count = (schema.versions.len() + schema.deleted_versions.len()) as i64;
        let lead = match (version, is_softly_deleted) {
            (Some(version), true) => format!("Version {version} is already soft-deleted."),
            (Some(version), false) => format!("This deletes version {version}."),
            (None, true) => "The subject is already soft-deleted.".to_owned(),
            (None, false) => {
                format!("This deletes the subject with its {}.", format::counted(version_count, "version"))
            }
        };
        let soft = Choice {
            value: SOFT,
            label: "Soft delete".into(),
            meaning: "The registry hides it but keeps the schema, so records that use it can still be read.",
        };
        let permanent = Choice {
            value: PERMANENT,
            label: "Permanent delete".into(),
            meaning: "Records that use the schema can never be read again. Weir blocks the deletion if it \
                 finds such records.",
        };
        let choices = if is_softly_deleted { vec![permanent] } else { vec![soft, permanent] };
        let form = Form::new();
        let manner = Field::new("How to delete it", if is_softly_deleted { PERMANENT } else { SOFT });
        let fields = view! {
            <p>{lead}" The preview looks for retained records that use it."</p>
            {radio_buttons("How to delete it", manner, choices)}
        };
        let subject = schema.subject.clone();
        form.view(fields.into_any(), "Preview", move || {
            let deletion = SchemaDeletion { version, permanent: Some(manner.is(PERMANENT)) };
            actions::submit(form, preview_schema_deletion(&cluster.read_value(), &subject, &deletion));
            Ok(())
        })
    })
}

/// Builds the form once the version that the address names has been read.
fn with_schema(
    cluster: ClusterName,
    subject: &str,
    form: impl Fn(&SchemaVersion) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let call = find_schema(&cluster.read_value(), subject, &VersionQuery::default());
    let schema = Remote::fixed(Watch::Nothing, call.params(&untrack(|| location::params(&["version"]))));
    states::loaded(schema, "the subject", move || {
        schema.data.get_untracked().map(|schema| form(&schema)).into_any()
    })
}

fn radio_buttons(title: &'static str, chosen: Field, choices: Vec<Choice>) -> AnyView {
    let group = controls::new_id();
    let buttons = choices.into_iter().map(|Choice { value, label, meaning }| {
        let (id, hint) = (controls::new_id(), controls::new_id());
        view! {
            <div class="choice">
                <input
                    type="radio"
                    name=group.clone()
                    id=id.clone()
                    aria-describedby=hint.clone()
                    prop:checked=move || chosen.is(value)
                    on:change=move |_| chosen.value.set(value.to_owned())
                />
                <label for=id>{label}</label>
                <small id=hint>{meaning}</small>
            </div>
        }
    });
    view! {
        <div class="schema-choices" role="radiogroup" aria-label=title>
            {buttons.collect_view()}
        </div>
    }
    .into_any()
}
