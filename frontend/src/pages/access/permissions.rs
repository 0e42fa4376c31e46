//! The page that explains each permission, and the boxes that choose among them.

use std::collections::BTreeSet;

use leptos::prelude::*;
use weir_model::access::Permission;

use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::text;
use crate::session;

pub fn view() -> AnyView {
    let meaning = |permission: &Permission| {
        let included: Vec<_> = permission.includes().iter().map(|included| included.title()).collect();
        let included =
            (!included.is_empty()).then(|| text::dim(format!("Includes {}.", included.join(", "))));
        view! { <div class="two-lines">{permission.description()}{included}</div> }
    };
    let columns = vec![
        Column::new("Permission", |permission: &Permission| permission.title()),
        Column::new("Allows", meaning).class("prose"),
        Column::new("Code", |permission: &Permission| text::code(permission.as_str()))
            .hint("Its name in the API, the CLI and weir.yaml"),
        Column::new("Granted to you", held).class("prose"),
    ];
    table(
        "Permissions",
        Memo::new(|_| Permission::ALL.to_vec()),
        |permission| permission.as_str().into(),
        columns,
        Sorted::No,
        || ().into_any(),
    )
}

fn held(permission: &Permission) -> AnyView {
    let entitlements = session::current().map(|session| session.entitlements).unwrap_or_default();
    let given = entitlements.iter().filter(|given| {
        given.permissions.contains(permission) && (!given.clusters.is_empty() || permission.is_about_weir())
    });
    let places: BTreeSet<_> = given.map(|given| super::describe_entitlement(given, &[*permission])).collect();
    match places.is_empty() {
        true => text::dim("No"),
        false if permission.is_about_weir() || places.contains("everywhere") => {
            badge::badge(Tone::Good, "Yes")
        }
        false => view! {
            <div class="two-lines">
                {badge::badge(Tone::Info, "Partly")}{places.into_iter().map(text::dim).collect_view()}
            </div>
        }
        .into_any(),
    }
}

/// What a chosen permission includes shows as chosen too.
pub fn boxes(chosen: RwSignal<Vec<Permission>>, offered: impl Iterator<Item = Permission>) -> AnyView {
    let boxes = offered.map(|permission| {
        let is_included = move || chosen.read().iter().any(|other| other.includes().contains(&permission));
        let toggle = move |event| {
            chosen.write().retain(|other| *other != permission);
            chosen.write().extend(event_target_checked(&event).then_some(permission));
        };
        view! {
            <label class="toggle described">
                <input
                    type="checkbox"
                    prop:checked=move || is_included() || chosen.read().contains(&permission)
                    disabled=is_included
                    on:change=toggle
                />
                <span title=permission.as_str()>{permission.title()}</span>
                <span class="dim">{permission.description()}</span>
            </label>
        }
    });
    view! {
        <div class="boxes tall" role="group" aria-label="Permissions">
            {boxes.collect_view()}
        </div>
    }
    .into_any()
}
