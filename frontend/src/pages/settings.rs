//! The settings of a topic, a broker or a group.

use leptos::prelude::*;
use weir_client::Call;
use weir_client::brokers::{
    list_broker_settings, preview_all_brokers_config_change, preview_broker_config_change,
};
use weir_client::groups::{list_group_settings, preview_group_config_change};
use weir_model::changes::Change;
use weir_model::changes::topics::ConfigChange;
use weir_model::settings::{Setting, SettingFilter, SettingSource};
use weir_model::{Open, Page};

use crate::components::form::{Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{actions, badge, controls, dialog, icon, states, text};
use crate::pages::ClusterName;
use crate::pages::forms::FormTarget;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, format};

pub fn view(
    call: Call<Page<Setting>>,
    watch: Watch,
    last_column: fn() -> Option<Column<Setting>>,
) -> AnyView {
    let list = List {
        label: "Settings",
        what: "the settings",
        call,
        watch,
        search: Some("Filter by name"),
        filters: &["changed"],
        sort: "source",
        key: |setting: &Setting| setting.name.clone(),
        empty: (icon::CHECKLIST, "No settings", "The broker reported no settings."),
    };
    list.view(controls::toggle("changed", "Only non-default settings"), move || {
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

pub fn origin(source: Open<SettingSource>) -> AnyView {
    let Open::Known(source) = source else { return badge::tag(format::word(source.as_str())) };
    match source {
        SettingSource::Topic => badge::tag("This topic"),
        SettingSource::Group => badge::tag("This group"),
        SettingSource::Broker => badge::tag("Broker"),
        SettingSource::ClusterDefault => badge::tag("All brokers"),
        SettingSource::BrokerFile => badge::tag("Broker's config file"),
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

/// What the form changes a setting of. A topic's settings are staged on its own page instead.
#[derive(Clone)]
pub enum Resource {
    Broker(i32),
    Group(String),
}

impl Resource {
    pub fn of(target: &FormTarget) -> Self {
        match target.name.as_ref().and_then(|id| id.parse().ok()) {
            Some(id) => Self::Broker(id),
            None => Self::Group(target.group.clone().unwrap_or_default()),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Broker(id) => ClusterPage::Broker(*id).title(),
            Self::Group(name) => ClusterPage::Group(name.clone()).title(),
        }
    }

    fn list(&self, cluster: &str) -> Call<Page<Setting>> {
        match self {
            Self::Broker(id) => list_broker_settings(cluster, *id, &SettingFilter::default()),
            Self::Group(name) => list_group_settings(cluster, name, &SettingFilter::default()),
        }
    }

    fn preview(&self, cluster: &str, change: &ConfigChange, for_all_brokers: bool) -> Call<Change> {
        match self {
            Self::Broker(_) if for_all_brokers => preview_all_brokers_config_change(cluster, change),
            Self::Broker(id) => preview_broker_config_change(cluster, *id, change),
            Self::Group(name) => preview_group_config_change(cluster, name, change),
        }
    }
}

pub fn form(cluster: ClusterName, resource: Resource) -> AnyView {
    let form = Form::new();
    let name = Field::new("Setting", "");
    let value = Field::new("New value", "").sent_as("set");
    let applies_to = Field::new("Apply to", "own");
    let known = Remote::fixed(Watch::Nothing, api::with_max_limit(resource.list(&cluster.read_value())));
    let is_broker = matches!(resource, Resource::Broker(_));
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
            now.map(|now| view! { <p class="cluster">"Current value: "{now}</p> }).into_any()
        });
        let fields = (
            name.choice(open.into_iter().map(|name| (name.clone(), name))),
            now,
            value.input(
                "You can use units, such as 7d. Leave this empty to remove the value that was set \
                 at run time.",
            ),
            is_broker.then(|| applies_to.choice([("own", "This broker"), ("all", "All brokers")])),
        );
        let resource = resource.clone();
        form.view(fields.into_any(), "Preview", move || {
            let name = name.filled()?;
            let value = value.text();
            let change = if value.is_empty() {
                ConfigChange { set: None, remove: Some(vec![name]) }
            } else {
                let value = format::exact_setting(&name, &value);
                ConfigChange { set: Some([(name, value)].into()), remove: None }
            };
            actions::submit(form, resource.preview(&cluster.read_value(), &change, applies_to.is("all")));
            Ok(())
        })
    })
}
