//! The quotas, and which of them holds for a client.

use leptos::prelude::*;
use weir_client::principals::{check_quota, list_quotas};
use weir_model::changes::ChangeKind;
use weir_model::principals::{AppliedLimit, Client, Quota, QuotaCheck};

use crate::components::actions::{self, Action};
use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, layout, states};
use crate::format;
use crate::pages::ClusterName;
use crate::pages::forms::{FormKind, FormTarget};
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Quotas",
        what: "the quotas",
        call: list_quotas(&cluster.read_value()),
        watch: Watch::Nothing,
        search: Some("Filter by user, client or address"),
        filters: &[],
        sort: "name",
        key: |it: &Quota| it.entity.to_string(),
        empty: (icon::SLIDERS, "No quotas", "No client is limited."),
    };
    let offered = Memo::new(|_| {
        vec![Action::form(
            "Change a quota",
            ChangeKind::QuotaChange,
            FormTarget::default().href(FormKind::Quota),
        )]
    });
    let content = (
        list.view(().into_any(), columns),
        layout::section("Which quota applies to a client?", ().into_any(), check(cluster)),
    );
    layout::page_with(
        ClusterPage::Quotas.title(),
        "Quotas limit users, client ids and IP addresses. Each broker enforces a quota separately.",
        actions::of_page("quotas".into(), offered),
        content.into_any(),
    )
}

pub fn columns() -> Vec<Column<Quota>> {
    let limits = |it: &Quota| {
        Vec::from_iter(it.limits.iter().map(|(key, value)| format!("{key} {}", written(key, *value))))
            .join(", ")
    };
    vec![
        Column::new("Applies to", |it: &Quota| it.entity.to_string()).class("prose"),
        Column::new("Limits", limits).class("prose"),
    ]
}

fn written(key: &str, value: f64) -> String {
    if key.ends_with("byte_rate") {
        format!("{}/s", format::size_text(value as i64))
    } else {
        value.to_string()
    }
}

fn check(cluster: ClusterName) -> AnyView {
    let form = Form::new();
    let answer = RwSignal::new(None::<QuotaCheck>);
    let asked = ["The client's user", "The client's id", "The client's IP address"]
        .map(|label| Field::new(label, ""));
    let question = form.view(form::row(asked.map(|field| field.input(""))), "Check", move || {
        let [user, client_id, ip] = asked.map(|field| field.filled().ok());
        let call = check_quota(&cluster.read_value(), &Client { user, client_id, ip });
        form.send(call, move |found| answer.set(Some(found)));
        Ok(())
    });
    let shown = move || {
        answer.get().map(|QuotaCheck { limits, notices }| {
            let is_whole = notices.is_empty();
            let columns = vec![
                Column::new("Limit", |it: &AppliedLimit| it.key.clone()),
                Column::new("Value", |it: &AppliedLimit| written(&it.key, it.value)).numeric(),
                Column::new("From the quota of", |it: &AppliedLimit| it.entity.to_string()).class("prose"),
            ];
            let limits = table(
                "Limits that apply",
                Memo::new(move |_| limits.clone()),
                |it| it.key.clone(),
                columns,
                Sorted::No,
                move || match is_whole {
                    true => states::empty(icon::CHECK, "No limit", "No quota applies to this client."),
                    false => states::empty(
                        icon::LOCK,
                        "No limit that you may see",
                        "A quota that you are not permitted to see may apply to this client.",
                    ),
                },
            );
            (states::notices(Memo::new(move |_| notices.clone())), limits)
        })
    };
    view! { <div class="narrow">{question}</div> {shown} }.into_any()
}
