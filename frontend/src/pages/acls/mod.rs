//! Access control entries, with staging for changes to them.

pub mod addition;
pub mod client_access;
mod question;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use weir_client::acls::{list_acls, preview_acl_change};
use weir_model::Open;
use weir_model::acls::{
    Acl, AclChange, AclFilter, AclOperation, AclPattern, AclPermission, AclResourceType, OpenAcl,
};
use weir_model::changes::ChangeKind;

use super::ClusterName;
use super::forms::{FormKind, FormTarget};
use crate::components::actions::Action;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, dialog, icon, layout, staging, text, when};
use crate::remote::Watch;
use crate::route::ClusterPage;
use crate::{format, location, session};

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Staged {
    add: Vec<Acl>,
    remove: Vec<Acl>,
}

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "ACLs",
        what: "the ACLs",
        call: list_acls(&cluster.read_value(), &AclFilter::default()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by principal or name"),
        filters: &[
            "principal",
            "host",
            "permission",
            "operation",
            "resource_type",
            "resource_name",
            "pattern",
        ],
        sort: "name",
        key: OpenAcl::to_string,
        empty: (
            icon::LOCK,
            "No ACLs",
            "The cluster has an authorizer but no ACLs. Only super users have access, unless the brokers set \
             allow.everyone.if.no.acl.found.",
        ),
    };
    let list = list
        .view(filters(), || columns().into_iter().chain([Column::unlabelled("Change", removal)]).collect());
    let buttons = move || {
        [
            Action::link("Check access", icon::SEARCH, location::changed(&[("dialog", "question")])),
            Action::form("Add ACLs", ChangeKind::AclChange, FormTarget::default().href(FormKind::AddAcls))
                .with_icon(icon::PLUS),
        ]
        .map(Action::button)
    };
    let question = when(
        || location::param("dialog").is_some_and(|which| which == "question"),
        move || dialog::titled("small", "Check a principal's access".into(), close, question::view(cluster)),
    );
    let beside = view! { <div class="page-actions">{buttons}</div> };
    let about = "ACLs control what each principal may do in Kafka. A DENY overrides any ALLOW, and super \
        users bypass all ACLs.";
    layout::page_with(
        ClusterPage::Acls.title(),
        about,
        beside.into_any(),
        (list, tray(cluster), question).into_any(),
    )
}

fn close() {
    location::replace(&location::changed(&[("dialog", "")]));
}

fn known_types() -> impl Iterator<Item = &'static str> {
    AclResourceType::ALL.iter().filter(|kind| **kind != AclResourceType::Unknown).map(|kind| kind.as_str())
}

fn filters() -> AnyView {
    let operations = AclOperation::ALL.iter().filter(|operation| **operation != AclOperation::Unknown);
    view! {
        {controls::filter(
            "permission",
            "Permission",
            AclPermission::ALL.iter().map(|word| word.as_str()).collect(),
        )}
        {controls::filter("operation", "Operation", operations.map(|word| word.as_str()).collect())}
        {controls::filter("resource_type", "Resource", known_types().collect())}
        {controls::filter("pattern", "Pattern", AclPattern::ALL.iter().map(|word| word.as_str()).collect())}
        {controls::active_filters(&["principal", "resource_name", "host"])}
    }
    .into_any()
}

pub fn columns() -> Vec<Column<OpenAcl>> {
    let permission = |acl: &OpenAcl| match acl.permission {
        Open::Known(AclPermission::Allow) => badge::badge(Tone::Good, "Allow"),
        Open::Known(AclPermission::Deny) => badge::badge(Tone::Bad, "Deny"),
        Open::Other(word) => badge::badge(Tone::Neutral, format::word(word)),
    };
    vec![
        Column::new("Principal", |acl: &OpenAcl| filter_link("principal", &acl.principal)).sort("name"),
        Column::new("Permission", permission).sort("permission"),
        Column::new("Operation", |acl: &OpenAcl| format::word(acl.operation.as_str())).sort("operation"),
        Column::new("Resource", |acl: &OpenAcl| format::word(acl.resource_type.as_str()))
            .sort("resource_type"),
        Column::new("Name", |acl: &OpenAcl| filter_link("resource_name", &acl.resource_name))
            .sort("resource_name"),
        Column::new("Pattern", |acl: &OpenAcl| badge::tag(format::word(acl.pattern.as_str())))
            .sort("pattern"),
        Column::new("Host", |acl: &OpenAcl| filter_link("host", &acl.host)).sort("host"),
    ]
}

/// In the list, a value is a link to the entries that have it.
fn filter_link(param: &str, value: &str) -> AnyView {
    if !matches!(location::route(), crate::route::Route::Cluster(_, ClusterPage::Acls)) {
        return text::name(value);
    }
    let href = location::refiltered(&[(param, value)]);
    view! {
        <a class="name narrowing" href=href title=format!("Show only ACLs with {value}")>
            {format::name(value)}
        </a>
    }
    .into_any()
}

fn removal(acl: &OpenAcl) -> AnyView {
    if let Some(reason) = session::change_refusal(ChangeKind::AclChange, None, None) {
        return controls::disabled("Remove".into(), reason);
    }
    // A request can name only the words that this version knows.
    let Some(entry) = acl.known() else { return ().into_any() };
    let is_staged = staging::read::<Staged>().remove.contains(&entry);
    let toggle = move |_| {
        staging::update(|staged: &mut Staged| {
            staged.add.retain(|added| *added != entry);
            staged.remove.retain(|removed| *removed != entry);
            staged.remove.extend((!is_staged).then(|| entry.clone()));
        });
    };
    let verb = if is_staged { "Keep" } else { "Remove" };
    view! {
        <button
            class="link row-action"
            class:struck=is_staged
            aria-label=format!("{verb} {acl}")
            on:click=toggle
        >
            {verb}
        </button>
    }
    .into_any()
}

fn tray(cluster: ClusterName) -> AnyView {
    let edits = Memo::new(|_| {
        let Staged { add, remove } = staging::read();
        add.iter()
            .map(|acl| format!("Add {acl}"))
            .chain(remove.iter().map(|acl| format!("Remove {acl}")))
            .collect()
    });
    let unstage = |index: usize| {
        staging::update(|staged: &mut Staged| match index.checked_sub(staged.add.len()) {
            Some(index) => drop(staged.remove.remove(index)),
            None => drop(staged.add.remove(index)),
        });
    };
    staging::tray(edits, unstage, move || {
        let Staged { add, remove } = staging::read();
        let change = AclChange { add: Some(add), remove: Some(remove) };
        preview_acl_change(&cluster.read_value(), &change)
    })
}
