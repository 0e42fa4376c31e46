//! A topic's settings, with staging for changes to them.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::topics::{list_topic_settings, preview_config_change};
use weir_model::changes::ChangeKind;
use weir_model::changes::topics::ConfigChange;
use weir_model::settings::{Setting, SettingFilter, SettingSource};

use crate::components::form::{Field, Form};
use crate::components::table::Column;
use crate::components::{badge, controls, dialog, staging, text};
use crate::pages::{ClusterName, settings};
use crate::remote::Watch;
use crate::route::{ClusterPage, Route};
use crate::{format, session};

/// Each setting's new value, or none to remove its override.
type Staged = BTreeMap<String, Option<String>>;

pub fn view(cluster: ClusterName, topic: String, watch: Watch) -> AnyView {
    let list_settings = list_topic_settings(&cluster.read_value(), &topic, &SettingFilter::default());
    let topic = StoredValue::new(topic);
    let edits = Memo::new(|_| {
        let words = |(name, value): (String, Option<String>)| match value {
            Some(value) => format!("Set {name} to {}", format::name(&value)),
            None => format!("Remove the override of {name}"),
        };
        staging::read::<Staged>().into_iter().map(words).collect()
    });
    let unstage = |index| {
        staging::update(|staged: &mut Staged| {
            drop(staged.keys().nth(index).cloned().map(|name| staged.remove(&name)))
        })
    };
    let review = move || {
        let staged: Staged = staging::read();
        let remove =
            staged.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name.clone()).collect();
        let set = staged.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let change = ConfigChange { set: Some(set), remove: Some(remove) };
        preview_config_change(&cluster.read_value(), &topic.read_value(), &change)
    };
    view! {
        {settings::view(
            list_settings,
            watch,
            || Some(Column::unlabelled("Change", edit_button)),
        )}
        {staging::tray(edits, unstage, review)}
    }
    .into_any()
}

fn edit_button(setting: &Setting) -> AnyView {
    let topic = if let Route::Cluster(_, ClusterPage::Topic(topic, _)) = crate::location::route() {
        Some(topic)
    } else {
        None
    };
    let fixed = match setting {
        Setting { sensitive: true, .. } => {
            Some("This setting is sensitive, and Weir does not read or change sensitive values.".to_owned())
        }
        Setting { read_only: true, .. } => Some("This setting is read-only.".to_owned()),
        _ => session::change_refusal(ChangeKind::ConfigChange, None, topic.as_deref()),
    };
    if let Some(reason) = fixed {
        return controls::disabled("Edit".into(), reason);
    }
    let label = format!("Edit {}", setting.name);
    let setting = setting.clone();
    let mark = staging::read::<Staged>()
        .contains_key(&setting.name)
        .then(|| badge::badge(badge::Tone::Warning, "Staged"));
    let open = move |_| {
        let setting = setting.clone();
        dialog::open(move || {
            dialog::titled("small", format!("Edit {}", setting.name), dialog::close, editor(setting.clone()))
        });
    };
    view! {
        <span class="cluster-end">
            {mark}<button class="link row-action" aria-haspopup="dialog" aria-label=label on:click=open>
                "Edit"
            </button>
        </span>
    }
    .into_any()
}

fn editor(Setting { name, value, source, description, .. }: Setting) -> AnyView {
    let name = StoredValue::new(name);
    let staged = untrack(staging::read::<Staged>).remove(&*name.read_value()).flatten();
    let field = Field::new("New value", staged.or(value).unwrap_or_default());
    let exact = move || format::exact_setting(&name.read_value(), &field.text());
    let stage = move |value: Option<String>| {
        staging::update(|staged: &mut Staged| drop(staged.insert(name.get_value(), value)));
        dialog::close();
    };
    let hint = match name.read_value().rsplit('.').next() {
        Some("ms") => "Milliseconds, or a length of time such as 36h or 7d.",
        Some("bytes") => "Bytes, or a size such as 512 MiB.",
        _ => "",
    };
    let remove = (source == SettingSource::Topic).then(|| {
        view! {
            <button type="button" on:click=move |_| stage(None)>
                "Remove this topic's override"
            </button>
        }
    });
    let fields = view! {
        {field.input(hint)}
        <p class="cluster">
            {text::dim("Will be set to")}{move || settings::written(&name.read_value(), &exact())}
        </p>
        {description.map(|description| view! { <p class="dim">{description}</p> })}
        {remove}
    };
    Form::new().view(fields.into_any(), "Stage", move || {
        stage(Some(exact()));
        Ok(())
    })
}
