//! The settings of a topic, a broker or a group.

use leptos::prelude::*;
use serde_json::json;
use weir_model::Page;
use weir_model::settings::{Setting, SettingSource};

use crate::components::form::{Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{actions, states};
use crate::components::{badge, controls, dialog, icon, text};
use crate::format;
use crate::remote::Remote;
use crate::remote::Watch;

pub fn view(path: String, watch: Watch, last_column: fn() -> Option<Column<Setting>>) -> AnyView {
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
    list.view(controls::toggle("changed", "Only those not at their default"), move || {
        let columns = [
            Column::new("Setting", name).sort("name"),
            Column::new("Value", |setting: &Setting| {
                in_force(&setting.name, setting.value.as_deref(), setting.sensitive)
            }),
            Column::new("Source", source).sort("source"),
            Column::new("Default", |setting: &Setting| {
                text::or_none(setting.default.as_deref().map(|default| written(&setting.name, default)))
            }),
        ];
        columns.into_iter().chain(last_column()).collect()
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

pub fn in_force(name: &str, value: Option<&str>, is_sensitive: bool) -> AnyView {
    if is_sensitive {
        return view! { <span class="cluster dim">{icon::LOCK.view()}"Sensitive"</span> }.into_any();
    }
    value.map_or_else(|| text::dim("Not set"), |value| written(name, value))
}

/// The exact value, and beside it a duration or a size in units that people think in.
pub fn written(name: &str, value: &str) -> AnyView {
    let in_units = match value.parse() {
        Ok(i64::MAX) => Some("no limit".to_owned()),
        Ok(-1) if name.starts_with("retention.") => Some("no limit".to_owned()),
        Ok(ms @ 1000..) if name.ends_with(".ms") => Some(format::duration(ms)),
        Ok(bytes @ 1024..) if name.ends_with(".bytes") => Some(format::size_text(bytes)),
        _ => None,
    };
    view! {
        <span class="cluster setting">
            {text::identifier(value)}" "{in_units.map(|in_units| text::dim(format!("({in_units})")))}
        </span>
    }
    .into_any()
}

pub fn origin(source: SettingSource) -> AnyView {
    match source {
        SettingSource::Topic => badge::tag("This topic"),
        SettingSource::Group => badge::tag("This group"),
        SettingSource::Broker => badge::tag("Broker"),
        SettingSource::ClusterDefault => badge::tag("All brokers"),
        SettingSource::BrokerFile => badge::tag("Broker's file"),
        SettingSource::Default => text::dim("Kafka's default"),
        SettingSource::Unknown => text::or_unknown(None),
    }
}

fn source(setting: &Setting) -> AnyView {
    let source = origin(setting.source);
    view! {
        <span class="cluster setting">{source}" "{setting.read_only.then(|| text::dim("· read-only"))}</span>
    }
    .into_any()
}

/// For a broker or a group. `path` is its own, and `of_all` is where a change for all of its kind goes.
pub fn form(path: String, of_all: Option<String>) -> AnyView {
    let (form, name, value, reach) =
        (Form::new(), Field::new("Setting", ""), Field::new("New value", ""), Field::new("For", "own"));
    let listed = format!("{path}/config?limit=500");
    let known = Remote::<Page<Setting>>::new(Watch::Nothing, move || listed.clone());
    states::loaded(known, "the settings", move || {
        let open = untrack(|| {
            known
                .part(|page| {
                    Vec::from_iter(
                        page.items
                            .iter()
                            .filter(|it| !it.read_only && !it.sensitive)
                            .map(|it| it.name.clone()),
                    )
                })
                .get()
        });
        let now = known.show(move |page| {
            let setting = page.items.iter().find(|it| name.is(&it.name));
            let now = setting.map(|it| (in_force(&it.name, it.value.as_deref(), false), origin(it.source)));
            now.map(|now| view! { <p class="cluster">"Now "{now}</p> }).into_any()
        });
        let fields = (
            name.choice(open.into_iter().map(|name| (name.clone(), name))),
            now,
            value.input("Units work, as in 7d. Leave it empty to remove the value that was set at run time."),
            of_all.is_some().then(|| reach.choice([("own", "This broker"), ("all", "All brokers")])),
        );
        let (own, of_all) = (format!("{path}/config-changes"), of_all.clone());
        form.view(fields.into_any(), "Preview", move || {
            let (name, value) = (name.filled()?, value.text());
            let request = if value.is_empty() {
                json!({"remove": [name]})
            } else {
                json!({"set": {&name: format::exact_setting(&name, &value)}})
            };
            actions::submit(
                form,
                of_all.clone().filter(|_| reach.is("all")).unwrap_or_else(|| own.clone()),
                request,
            );
            Ok(())
        })
    })
}
