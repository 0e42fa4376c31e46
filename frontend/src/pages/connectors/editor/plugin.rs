//! The first fields of the form: the Connect cluster, the connector's name and its plugin.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::connect::list_connector_plugins;
use weir_display::connectors::{CLASS, NAME, short_class};
use weir_model::connect::ConnectorPlugin;

use super::{Editor, setting};
use crate::api;
use crate::components::{controls, form};
use crate::pages::connectors::ConnectClusters;
use crate::remote::{Remote, Watch};

pub fn connect_cluster(Editor { draft, validation, .. }: Editor, connects: ConnectClusters) -> AnyView {
    let options = connects.part(|page| {
        Vec::from_iter(page.items.iter().map(|connect| {
            let remark = if connect.reachable == Some(false) { " (unreachable)" } else { "" };
            (connect.name.clone(), format!("{}{remark}", connect.name))
        }))
    });
    let choose = move |name: String| {
        draft.connect.set(name);
        validation.start_again();
    };
    let select = controls::select("Connect cluster", options.into(), move || draft.connect.get(), choose);
    view! { <div class="toolbar">{select}</div> }.into_any()
}

pub fn name_and_plugin(editor: Editor) -> AnyView {
    view! { <div class="card padded">{form::row([name(editor), plugin(editor)])}</div> }.into_any()
}

fn name(Editor { draft, validation, .. }: Editor) -> AnyView {
    let (id, errors_id) = (controls::new_id(), controls::new_id());
    let errors = setting::errors_of(validation, NAME.to_owned());
    let is_fixed = !draft.is_new();
    view! {
        <div class="field">
            <label for=id.clone()>"Name"</label>
            <input
                id=id.clone()
                type="text"
                autocomplete="off"
                spellcheck="false"
                readonly=is_fixed
                aria-describedby=errors_id.clone()
                aria-invalid=move || (!errors.read().is_empty()).to_string()
                prop:value=move || draft.value(NAME).unwrap_or_default()
                on:input=move |event| draft.set(NAME, event_target_value(&event))
                on:change=move |_| validation.check()
            />
            {setting::error_list(errors_id.clone(), errors)}
            <small>"A connector can't be renamed."</small>
        </div>
    }
    .into_any()
}

fn plugin(Editor { draft, validation, .. }: Editor) -> AnyView {
    let plugins = Remote::new(Watch::Edits, move || {
        api::with_max_limit(list_connector_plugins(&draft.cluster.get_value(), &draft.connect.get()))
    });
    let installed = plugins.part(|page| page.items.clone());
    let class = Memo::new(move |_| draft.value(CLASS).unwrap_or_default());
    let options = Memo::new(move |_| options(&installed.read(), &class.read()));
    let option = move |(value, label): (String, String)| {
        view! {
            <option value=value.clone() prop:selected=move || *class.read() == value>
                {label}
            </option>
        }
    };
    let choose = move |event| {
        draft.set(CLASS, event_target_value(&event));
        validation.start_again();
    };
    let hint = move || match plugins.status.problem.get() {
        Some(problem) => view! {
            {format!("Could not load the plugins. {} ", problem.detail)}
            <button type="button" class="link" on:click=move |_| plugins.status.reload()>
                "Try again"
            </button>
        }
        .into_any(),
        None if class.read().is_empty() => {
            "The list shows the plugins that are installed on the Connect cluster.".into_any()
        }
        None => class.get().into_any(),
    };
    let (id, errors_id) = (controls::new_id(), controls::new_id());
    let errors = setting::errors_of(validation, CLASS.to_owned());
    view! {
        <div class="field">
            <label for=id.clone()>"Plugin"</label>
            <select
                id=id.clone()
                aria-describedby=errors_id.clone()
                aria-invalid=move || (!errors.read().is_empty()).to_string()
                on:change=choose
            >
                <For each=move || options.get() key=Clone::clone children=option />
            </select>
            {setting::error_list(errors_id.clone(), errors)}
            <small>{hint}</small>
        </div>
    }
    .into_any()
}

/// Classes with their labels. The chosen one is among them even if it is an alias, or is not installed.
fn options(installed: &[ConnectorPlugin], chosen: &str) -> Vec<(String, String)> {
    let label = |plugin: &ConnectorPlugin| {
        let short = short_class(&plugin.class);
        let is_ambiguous =
            installed.iter().any(|other| other.class != plugin.class && short_class(&other.class) == short);
        format!("{} ({})", if is_ambiguous { plugin.class.as_str() } else { short }, plugin.kind.as_str())
    };
    let mut by_class =
        BTreeMap::from_iter(installed.iter().map(|plugin| (plugin.class.clone(), label(plugin))));
    let unlisted = if chosen.is_empty() { "Choose a plugin" } else { chosen };
    by_class.entry(chosen.to_owned()).or_insert_with(|| unlisted.to_owned());
    let mut options = Vec::from_iter(by_class);
    options.sort_by_key(|(class, label)| (!class.is_empty(), label.clone()));
    options
}
