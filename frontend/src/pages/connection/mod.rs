//! Registering a cluster, and a cluster's own connection and policy.

mod fields;
mod mask;
mod policy;
mod records;
mod trial;
mod upload;

use gloo_net::http::Method;
use leptos::prelude::*;
use serde::de::IgnoredAny;
use weir_model::connections::{ClusterRegistration, Connection, RegisteredConnection};

use self::fields::Fields;
use self::trial::Trial;
use super::ClusterName;
use crate::api::Basis;
use crate::components::following::Following;
use crate::components::form::{Field, Form};
use crate::components::{editing, icon, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::{Area, Place, Route};
use crate::{api, location};

pub fn registration() -> AnyView {
    let (form, name, fields, trial) =
        (Form::new(), Field::new("Name", ""), Fields::new(Connection::default()), Trial::new());
    let request = move || Ok(ClusterRegistration { name: name.filled()?, connection: Some(fields.read()) });
    let inputs = (
        name.input("For the app and the API's paths: letters, digits, dots, hyphens and underscores."),
        fields.view(),
        trial.button(request),
    );
    let editor = form.view(inputs.into_any(), "Add the cluster", move || {
        let request = request()?;
        let href = Place::Overview.href(&request.name);
        form.send(async move { api::post::<IgnoredAny>("/clusters", &request).await }, move |_| {
            editing::saved("The cluster is added.".into());
            location::go(&href);
        });
        Ok(())
    });
    layout::page(
        Area::NewCluster.title().into(),
        "Secrets are stored encrypted, and never shown again.",
        side_by_side(editor, trial),
    )
}

fn side_by_side(editor: AnyView, trial: Trial) -> AnyView {
    view! {
        <div class="columns">
            <div class="card padded">{editor}</div>
            {trial.view()}
        </div>
    }
    .into_any()
}

pub fn view(cluster: ClusterName) -> AnyView {
    let path = move || Place::Connection.path(&cluster.read_value());
    let stored = Remote::<RegisteredConnection>::new(Watch::Edits, path);
    let loaded = states::loaded(stored, "the connection", move || {
        let (following, trial) = (Following::new(stored.part(|stored| stored.version.clone())), Trial::new());
        let editor = following.view(move || match stored.data.get_untracked().as_deref().cloned() {
            Some(RegisteredConnection { connection, from_configuration: false, version, .. }) => {
                editor(cluster, connection, version, trial, move |saved| {
                    stored.replace(saved);
                    // The fields start afresh, without the secrets that were typed.
                    following.refill();
                })
            }
            fixed => fixed.map(|fixed| summary(cluster, fixed.connection, trial)).into_any(),
        });
        let removal = stored.show(move |stored| {
            (!stored.from_configuration).then(|| removal(cluster, stored.version.clone())).into_any()
        });
        view! {
            {policy::view(cluster)}
            {records::view(cluster)}
            {layout::section(
                "Connection",
                removal,
                (states::notices(stored.part(|stored| stored.notices.clone())), side_by_side(editor, trial))
                    .into_any(),
            )}
        }
        .into_any()
    });
    layout::page(
        Place::Connection.title(),
        "What Weir may change in this cluster, and how it gets there.",
        loaded,
    )
}

fn editor(
    cluster: ClusterName,
    connection: Connection,
    version: String,
    trial: Trial,
    saved: impl Fn(RegisteredConnection) + Copy + 'static,
) -> AnyView {
    let (form, fields) = (Form::new(), Fields::new(connection));
    let test = trial.button(move || {
        Ok(ClusterRegistration { name: cluster.get_value(), connection: Some(fields.read()) })
    });
    form.view((fields.view(), test).into_any(), "Save the connection", move || {
        let (path, connection) = (Place::Connection.path(&cluster.read_value()), fields.read());
        let basis = Basis::Version(version.clone());
        form.send(async move { api::call(Method::PUT, &path, basis, &connection).await }, move |stored| {
            editing::saved("The connection is saved.".into());
            saved(stored);
        });
        Ok(())
    })
}

fn summary(
    cluster: ClusterName,
    Connection { bootstrap, tls, sasl, schema_registry, .. }: Connection,
    trial: Trial,
) -> AnyView {
    let login = sasl.map(|sasl| {
        format!(
            "{} as {}",
            sasl.mechanism.map_or("", |mechanism| mechanism.as_str()),
            sasl.username.unwrap_or_default()
        )
    });
    let facts = [
        ("Brokers", text::code(bootstrap.unwrap_or_default().join(", "))),
        ("TLS", if tls.is_some() { "On" } else { "Off" }.into_any()),
        ("Own certificate", text::or_none(tls.and_then(|tls| tls.keystore?.stored).map(IntoAny::into_any))),
        ("Login", text::or_none(login.map(IntoAny::into_any))),
        ("Schema registry", text::or_none(schema_registry.map(|registry| text::code(registry.url)))),
    ];
    view! {
        <div class="stack">
            {layout::facts(facts)}
            <p class="dim">"It comes from weir.yaml or a flag, and can be changed only there."</p>
            {trial
                .button(move || Ok(ClusterRegistration {
                    name: cluster.get_value(),
                    connection: None,
                }))}
        </div>
    }
    .into_any()
}

fn removal(cluster: ClusterName, version: String) -> AnyView {
    let remove = move |_| {
        let (name, consequence) = (
            cluster.get_value(),
            "Kafka is not touched, and the audit stays. Its stored secrets are deleted, and its waiting \
             changes never run.",
        );
        let version = version.clone();
        editing::confirm(format!("Remove the cluster {name}"), consequence, move |form| {
            let (path, basis) = (Place::Overview.path(&name), Basis::Version(version.clone()));
            form.send(
                async move { api::call::<IgnoredAny>(Method::DELETE, &path, basis, &()).await },
                |_| {
                    location::go(&Route::Estate.href());
                    request_animation_frame(|| editing::saved("The cluster is removed.".into()));
                },
            );
        });
    };
    view! {
        <button aria-haspopup="dialog" on:click=remove>
            {icon::TRASH.view()}
            "Remove the cluster"
        </button>
    }
    .into_any()
}
