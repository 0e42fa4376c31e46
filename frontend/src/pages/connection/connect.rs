//! A cluster's Connect clusters: their list, and a dialog with the settings of each.

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::connect::{
    find_connect_cluster, list_connect_clusters, put_connect_cluster, remove_connect_cluster,
};
use weir_model::connect::{ConnectCluster, RegisteredConnect};
use weir_model::connections::ConnectSettings;

use super::service_fields::ServiceFields;
use crate::api;
use crate::components::badge::{self, Tone};
use crate::components::form::{Field, Form};
use crate::components::table::{Column, Sorted, table};
use crate::components::{editing, figure, icon, layout, states, text, toast};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};

pub fn view(cluster: ClusterName) -> AnyView {
    let call = api::with_max_limit(list_connect_clusters(&cluster.read_value()));
    let page = Remote::fixed(Watch::Cluster(cluster.get_value()), call);
    let loaded = states::loaded(page, "the Connect clusters", move || {
        let settings = move |connect: &ConnectCluster| {
            let name = connect.name.clone();
            editing::button("Settings", &format!("of {name}"), move || {
                spawn_local(load_and_open(cluster.get_value(), name.clone()))
            })
        };
        let columns = vec![
            Column::new("Connect cluster", |connect: &ConnectCluster| text::name(&connect.name)),
            Column::new("State", state).class("prose"),
            Column::new("Version", |connect: &ConnectCluster| {
                text::or_unknown(connect.worker_version.as_ref().map(text::code))
            })
            .minor(),
            Column::new("Connectors", |connect: &ConnectCluster| {
                figure::count(&connect.connector_count, "The number of connectors")
            })
            .numeric()
            .minor(),
            Column::unlabelled("Actions", settings),
        ];
        let nothing = || {
            states::empty(icon::CLUSTERS, "No Connect clusters", "Add one to see and operate its connectors.")
        };
        let rows = page.part(|page| page.items.clone());
        table("Connect clusters", rows, |connect| connect.name.clone(), columns, Sorted::No, nothing)
    });
    let add = editing::add_button("Add a Connect cluster", move || open(cluster.get_value(), None));
    layout::section("Kafka Connect", add, loaded)
}

fn state(connect: &ConnectCluster) -> AnyView {
    let badge = match connect.reachable {
        Some(true) => badge::badge(Tone::Good, "Reachable"),
        Some(false) => badge::badge(Tone::Bad, "Unreachable"),
        None => badge::badge(Tone::Neutral, "Not polled yet"),
    };
    view! {
        <div class="two-lines">
            <span class="cluster">{badge}</span>
            {connect.error.clone().map(text::dim)}
        </div>
    }
    .into_any()
}

async fn load_and_open(cluster: String, name: String) {
    match api::send(find_connect_cluster(&cluster, &name)).await {
        Ok(known) => open(cluster, Some(known)),
        Err(problem) => toast::show(problem.detail),
    }
}

fn open(cluster: String, known: Option<RegisteredConnect>) {
    let title = match &known {
        Some(known) => format!("The Connect cluster {}", known.name),
        None => "Add a Connect cluster".to_owned(),
    };
    editing::open("small", title, move || {
        let notices = known.iter().flat_map(|known| &known.notices);
        let notices = notices.map(|notice| states::banner("warning", icon::ALERT, notice.message.clone()));
        let notices: Vec<_> = notices.collect();
        let content = match &known {
            Some(known) if known.from_configuration => summary(known.connection.clone()),
            _ => editor(cluster.clone(), known.as_ref()),
        };
        (notices, content).into_any()
    });
}

fn editor(cluster: String, known: Option<&RegisteredConnect>) -> AnyView {
    let form = Form::new();
    let settings = known.map(|known| known.connection.clone()).unwrap_or_default();
    let version = known.map(|known| known.version.clone());
    let name = Field::new("Name", known.map(|known| known.name.clone()).unwrap_or_default());
    let url = Field::new("URL", settings.url.clone());
    let fields = ServiceFields::of_connect(settings.into());
    let removal = known.map(|known| removal(&cluster, known));
    let inputs = (
        known.is_none().then(|| name.input("Letters, digits, dots, hyphens and underscores.")),
        url.input("The REST API of any of its workers, such as https://connect.example.org:8083."),
        fields.view(),
    );
    let editor = form.view(inputs.into_any(), "Save", move || {
        let name = name.filled()?;
        let settings = ConnectSettings::from(fields.read(url.filled()?)?);
        let call = put_connect_cluster(&cluster, &name, &settings);
        let call = match &version {
            Some(version) => call.if_match(version),
            None => call.if_absent(),
        };
        let cluster = cluster.clone();
        form.send(call, move |saved: RegisteredConnect| {
            editing::saved("The Connect cluster is saved.".into());
            // Only this answer says whether it could be reached, so its notices stay on the screen.
            if !saved.notices.is_empty() {
                open(cluster, Some(saved));
            }
        });
        Ok(())
    });
    (editor, removal).into_any()
}

fn removal(cluster: &str, known: &RegisteredConnect) -> AnyView {
    let title = format!("Remove the Connect cluster {}", known.name);
    let call = remove_connect_cluster(cluster, &known.name).if_match(&known.version);
    let remove = move |_| {
        let consequence = "The Connect cluster's workers and connectors keep running, and the audit log is \
            kept. Weir deletes the secrets that it stored for this Connect cluster.";
        editing::confirm_deletion(
            title.clone(),
            consequence,
            call.clone(),
            "The Connect cluster is removed.",
        );
    };
    view! {
        <div class="toolbar">
            <button aria-haspopup="dialog" on:click=remove>
                {icon::TRASH.view()}
                "Remove from Weir"
            </button>
        </div>
    }
    .into_any()
}

fn summary(ConnectSettings { url, username, token_url, keystore, .. }: ConnectSettings) -> AnyView {
    let facts = [
        ("URL", text::code(url)),
        ("User or client id", text::or_none(username.map(text::code))),
        ("Token endpoint", text::or_none(token_url.map(text::code))),
        ("Client certificate", text::or_none(keystore.and_then(|file| file.stored).map(IntoAny::into_any))),
    ];
    view! {
        {layout::facts(facts)}
        <p class="dim">"This Connect cluster is defined in weir.yaml and can be changed only there."</p>
    }
    .into_any()
}
