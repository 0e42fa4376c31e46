//! A connector's configuration, as it is shown on its page and in a change.

use leptos::prelude::*;
use weir_display::connectors::{self, Settings};
use weir_model::decoding::MASK;

use super::actions;
use super::detail::Detail;
use crate::components::{icon, text};
use crate::format;
use crate::pages::ClusterName;

pub(super) fn tab(cluster: ClusterName, detail: Detail) -> AnyView {
    let edit = detail.part(move |detail| Some(actions::edit(&cluster.read_value(), &detail.summary)));
    let edit = move || edit.get().map(|edit| edit.button());
    view(detail.part(|detail| detail.config.clone()), edit.into_any())
}

/// `beside` follows the button that copies it.
pub fn view(config: Memo<Settings>, beside: AnyView) -> AnyView {
    let has_secrets = move || config.read().values().any(|value| value.contains(MASK));
    let setting = |(name, value): (String, String)| {
        let value = if value.is_empty() { text::dim("Empty") } else { text::code(value) };
        view! {
            <div>
                <dt>{format::name(&name)}</dt>
                <dd>{value}</dd>
            </div>
        }
    };
    let copy = move |_| text::copy("configuration", connectors::to_json(&config.get_untracked()));
    view! {
        <div class="toolbar">
            <span class="dim" hidden=move || !has_secrets()>
                {format!("{MASK} stands for a secret, which Weir never shows or copies.")}
            </span>
            <div class="page-actions">
                <button on:click=copy>{icon::COPY.view()}"Copy as JSON"</button>
                {beside}
            </div>
        </div>
        <div class="card" role="group" aria-label="Settings">
            <dl class="headers connector-config">{move || config.get().into_iter().map(setting).collect_view()}</dl>
        </div>
    }
    .into_any()
}
