//! Registering a cluster, and a cluster's own connection and policy.

mod connect;
mod fields;
mod login_fields;
mod mask;
mod policy;
pub mod records;
mod service_fields;
mod tester;
mod upload;

use leptos::prelude::*;
use weir_client::connections::{find_connection, put_connection, register_cluster, remove_cluster};
use weir_model::connections::{ClusterRegistration, Connection, RegisteredConnection};

use self::fields::Fields;
use self::tester::ConnectionTester;
use super::ClusterName;
use crate::components::form::{Field, Form};
use crate::components::live_form::LiveForm;
use crate::components::{editing, icon, layout, states, text};
use crate::location;
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, GlobalPage, Route};

pub fn registration() -> AnyView {
    let form = Form::new();
    let name = Field::new("Name", "");
    let fields = Fields::new(Connection::default());
    let tester = ConnectionTester::new();
    let request = move || Ok(ClusterRegistration { name: name.filled()?, connection: Some(fields.read()?) });
    let inputs = (
        name.input(
            "The name appears in the app and in API paths. Use letters, digits, dots, hyphens and \
             underscores.",
        ),
        fields.view(),
        tester.button(request),
    );
    let editor = form.view(inputs.into_any(), "Add the cluster", move || {
        let request = request()?;
        let href = ClusterPage::Overview.href(&request.name);
        form.send(register_cluster(&request), move |_| {
            editing::saved("The cluster is added.".into());
            location::go(&href);
        });
        Ok(())
    });
    layout::page(
        GlobalPage::NewCluster.title().into(),
        "Secrets are stored encrypted, and never shown again.",
        side_by_side(editor, tester),
    )
}

fn side_by_side(editor: AnyView, tester: ConnectionTester) -> AnyView {
    view! {
        <div class="columns">
            <div class="card padded">{editor}</div>
            {tester.view()}
        </div>
    }
    .into_any()
}

pub fn view(cluster: ClusterName) -> AnyView {
    let stored = Remote::fixed(Watch::Edits, find_connection(&cluster.read_value()));
    let loaded = states::loaded(stored, "the connection", move || {
        let live_form = LiveForm::new(stored.part(|stored| stored.version.clone()));
        let tester = ConnectionTester::new();
        let editor = live_form.view(move || match stored.data.get_untracked().as_deref().cloned() {
            Some(RegisteredConnection { connection, from_configuration: false, version, .. }) => {
                editor(cluster, connection, version, tester, move |saved| {
                    stored.replace(saved);
                    // The fields start afresh, without the secrets that were typed.
                    live_form.refill();
                })
            }
            fixed => fixed.map(|fixed| summary(cluster, fixed.connection, tester)).into_any(),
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
                (states::notices(stored.part(|stored| stored.notices.clone())), side_by_side(editor, tester))
                    .into_any(),
            )}
            {connect::view(cluster)}
        }
        .into_any()
    });
    layout::page(
        ClusterPage::Connection.title(),
        "What Weir may change in this cluster, how it shows records, and how it connects.",
        loaded,
    )
}

fn editor(
    cluster: ClusterName,
    connection: Connection,
    version: String,
    tester: ConnectionTester,
    saved: impl Fn(RegisteredConnection) + Copy + 'static,
) -> AnyView {
    let form = Form::new();
    let fields = Fields::new(connection);
    let test = tester.button(move || {
        Ok(ClusterRegistration { name: cluster.get_value(), connection: Some(fields.read()?) })
    });
    form.view((fields.view(), test).into_any(), "Save the connection", move || {
        let call = put_connection(&cluster.read_value(), &fields.read()?).if_match(&version);
        form.send(call, move |stored| {
            editing::saved("The connection is saved.".into());
            saved(stored);
        });
        Ok(())
    })
}

fn summary(
    cluster: ClusterName,
    Connection { bootstrap, tls, sasl, schema_registry, .. }: Connection,
    tester: ConnectionTester,
) -> AnyView {
    let login = sasl.map(|sasl| {
        let name = sasl.aws.and_then(|aws| aws.role_arn).or(sasl.username).map(|name| format!(" as {name}"));
        format!("{}{}", sasl.mechanism.map_or("", |mechanism| mechanism.as_str()), name.unwrap_or_default())
    });
    let facts = [
        ("Brokers", text::code(bootstrap.unwrap_or_default().join(", "))),
        ("TLS", if tls.is_some() { "On" } else { "Off" }.into_any()),
        (
            "Client certificate",
            text::or_none(tls.and_then(|tls| tls.keystore?.stored).map(IntoAny::into_any)),
        ),
        ("Authentication", text::or_none(login.map(IntoAny::into_any))),
        ("Schema registry", text::or_none(schema_registry.map(|registry| text::code(registry.url)))),
    ];
    view! {
        <div class="stack">
            {layout::facts(facts)}
            <p class="dim">"This connection is defined in weir.yaml or by a command-line flag, and can be \
                changed only there."</p>
            {tester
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
        let name = cluster.get_value();
        let consequence = "Nothing changes in Kafka, and the audit log is kept. Weir deletes the secrets \
            that it stored for this cluster, and the cluster's waiting changes will never run.";
        let version = version.clone();
        editing::confirm(format!("Remove the cluster {name}"), consequence, move |form| {
            form.send(remove_cluster(&name).if_match(&version), |()| {
                location::go(&Route::AllClusters.href());
                request_animation_frame(|| editing::saved("The cluster is removed.".into()));
            });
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
