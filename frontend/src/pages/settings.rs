//! The settings of a topic or a broker.

use leptos::prelude::*;
use weir_model::settings::{Setting, SettingSource};

use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, controls, dialog, icon, text};
use crate::format;
use crate::remote::Watch;

pub fn view(path: String, watch: Watch) -> AnyView {
    let list = List {
        label: "Settings",
        what: "the settings",
        path,
        watch,
        search: Some("Filter by name"),
        filters: &["changed"],
        sort: "source",
        key: |setting: &Setting| setting.name.clone(),
        empty: (icon::CHECKLIST, "No settings", "The broker reported none."),
    };
    list.view(controls::toggle("changed", "Only those not at their default"), || {
        vec![
            Column::new("Setting", name).sort("name"),
            Column::new("Value", value),
            Column::new("Source", source).sort("source"),
            Column::new("Default", |setting: &Setting| {
                text::or_none(setting.default.as_deref().map(|default| written(&setting.name, default)))
            }),
        ]
    })
}

fn name(setting: &Setting) -> AnyView {
    let shown = setting.clone();
    let describe = move |_| {
        let Setting { name, value, description, .. } = shown.clone();
        let description = description.unwrap_or_else(|| "The broker gives no description.".into());
        dialog::open(move || {
            let body = view! {
                <p>{description.clone()}</p>
                {value.clone().map(|value| view! { <pre class="payload">{value}</pre> })}
            };
            dialog::titled("small", name.clone(), dialog::close, body.into_any())
        });
    };
    view! {
        <button class="link name" aria-haspopup="dialog" on:click=describe>
            {setting.name.clone()}
        </button>
    }
    .into_any()
}

fn value(setting: &Setting) -> AnyView {
    if setting.sensitive {
        return view! { <span class="cluster dim">{icon::LOCK.view()}"Sensitive"</span> }.into_any();
    }
    setting.value.as_deref().map_or_else(|| text::dim("Not set"), |value| written(&setting.name, value))
}

/// The exact value, and beside it a duration or a size in units that people think in.
fn written(name: &str, value: &str) -> AnyView {
    let in_units = match value.parse() {
        Ok(i64::MAX) => Some("no limit".to_owned()),
        Ok(ms @ 1000..) if name.ends_with(".ms") => Some(format::duration(ms)),
        Ok(bytes @ 1024..) if name.ends_with(".bytes") => Some(format::size_text(bytes)),
        _ => None,
    };
    view! {
        <span class="cluster">
            {text::identifier(value)}" "{in_units.map(|in_units| text::dim(format!("({in_units})")))}
        </span>
    }
    .into_any()
}

fn source(setting: &Setting) -> AnyView {
    let source = match setting.source {
        SettingSource::Topic => badge::tag("This topic"),
        SettingSource::Broker => badge::tag("Broker"),
        SettingSource::ClusterDefault => badge::tag("All brokers"),
        SettingSource::BrokerFile => badge::tag("Broker's file"),
        SettingSource::Default => text::dim("Kafka's default"),
        SettingSource::Unknown => text::or_unknown(None),
    };
    view! { <span class="cluster">{source}" "{setting.read_only.then(|| text::dim("· read-only"))}</span> }
        .into_any()
}
