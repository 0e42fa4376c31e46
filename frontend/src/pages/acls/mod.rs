//! Access control entries, with staging for changes to them.

mod addition;
mod question;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use weir_model::acls::{Acl, AclChange, AclOperation, AclPattern, AclPermission, AclResourceType};
use weir_model::changes::ChangeKind;

use super::ClusterName;
use crate::components::actions::{self, Action};
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, dialog, icon, keyed, layout, staging, text};
use crate::remote::Watch;
use crate::route::{self, Place};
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
        path: Place::Acls.path(&cluster.read_value()),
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
        key: Acl::to_string,
        empty: (
            icon::LOCK,
            "No ACLs",
            "The cluster has an authorizer, and no entries. Only super users pass, unless the brokers allow \
             everyone where there are none.",
        ),
    };
    let list = list
        .view(filters(), || columns().into_iter().chain([Column::unlabelled("Change", removal)]).collect());
    let open = |dialog| location::changed(&[("dialog", dialog)]);
    let buttons = move || {
        [
            Action::link("Can this principal…?", icon::SEARCH, open("question")),
            Action::form("Add entries", ChangeKind::AclChange, open("addition")).with_icon(icon::PLUS),
        ]
        .map(Action::button)
    };
    let dialogs = keyed(
        || location::param("dialog"),
        move |which| match which.as_str() {
            "question" => {
                dialog::titled("small", "Can this principal do this?".into(), close, question::view(cluster))
            }
            _ => dialog::titled("small", "Add entries".into(), close, addition::view()),
        },
    );
    let beside = view! { <div class="page-actions">{buttons}</div> };
    let about = "Who may do what in Kafka. A DENY wins over any ALLOW, and a super user passes both.";
    layout::page_with(
        Place::Acls.title(),
        about,
        beside.into_any(),
        (list, tray(cluster), dialogs).into_any(),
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
        {controls::narrowed_by(&["principal", "resource_name", "host"])}
    }
    .into_any()
}

pub fn columns() -> Vec<Column<Acl>> {
    let permission = |acl: &Acl| match acl.permission {
        AclPermission::Allow => badge::badge(Tone::Good, "Allow"),
        AclPermission::Deny => badge::badge(Tone::Bad, "Deny"),
    };
    vec![
        Column::new("Principal", |acl: &Acl| narrowing("principal", &acl.principal)).sort("name"),
        Column::new("Permission", permission).sort("permission"),
        Column::new("Operation", |acl: &Acl| format::word(acl.operation.as_str())).sort("operation"),
        Column::new("Resource", |acl: &Acl| format::word(acl.resource_type.as_str())).sort("resource_type"),
        Column::new("Name", |acl: &Acl| narrowing("resource_name", &acl.resource_name)).sort("resource_name"),
        Column::new("Pattern", |acl: &Acl| badge::tag(format::word(acl.pattern.as_str()))).sort("pattern"),
        Column::new("Host", |acl: &Acl| narrowing("host", &acl.host)).sort("host"),
    ]
}

/// In the list, a value is a link to the entries that have it.
fn narrowing(param: &str, value: &str) -> AnyView {
    if !matches!(location::route(), crate::route::Route::In(_, Place::Acls)) {
        return text::name(value);
    }
    let href = location::refiltered(&[(param, value)]);
    view! {
        <a class="name narrowing" href=href title=format!("Only entries with {value}")>
            {format::name(value)}
        </a>
    }
    .into_any()
}

fn removal(acl: &Acl) -> AnyView {
    if let Some(reason) = session::bars(ChangeKind::AclChange, None, None) {
        return controls::disabled("Remove".into(), reason);
    }
    let (is_staged, entry) = (staging::read::<Staged>().remove.contains(acl), acl.clone());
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
    staging::tray(edits, unstage, move |form| {
        let Staged { add, remove } = staging::read();
        let path = route::under(&cluster.read_value(), "acl-changes");
        actions::submit(form, path, AclChange { add: Some(add), remove: Some(remove) });
    })
}
