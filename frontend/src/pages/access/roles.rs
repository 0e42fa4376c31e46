//! The roles, and the form that edits one.

use leptos::prelude::*;
use weir_client::access::{delete_role, list_roles, put_role};
use weir_model::access::{Permission, Role, RoleDefinition};

use super::permissions;
use crate::components::form::{Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, editing, icon, text};
use crate::remote::Watch;

pub fn view() -> AnyView {
    let list = List {
        label: "Roles",
        what: "the roles",
        call: list_roles(),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |role: &Role| role.name.clone(),
        empty: (icon::LOCK, "No roles", ""),
    };
    list.view(editing::add_button("Add a role", || edit(None)), || {
        let name = |role: &Role| {
            view! {
                <div class="two-lines">{text::name(&role.name)}{role.description.clone().map(text::dim)}</div>
            }
        };
        vec![
            Column::new("Role", name).class("prose").sort("name"),
            Column::new("Permissions", |role: &Role| {
                super::tags(role.permissions.iter().map(|permission| permission.title()))
            })
            .class("prose"),
            Column::unlabelled("Actions", buttons),
        ]
    })
}

fn buttons(role: &Role) -> AnyView {
    if role.built_in {
        return badge::tag("Built in");
    }
    if role.from_configuration {
        return badge::tag("weir.yaml");
    }
    let edited = role.clone();
    let name = role.name.clone();
    let version = role.version.clone();
    let delete = move || {
        editing::confirm_deletion(
            format!("Delete the role {name}"),
            "A role can be deleted only if no team has it.",
            delete_role(&name).if_match(&version),
            "The role is deleted.",
        )
    };
    editing::row_buttons([
        editing::button("Edit", &role.name, move || edit(Some(edited.clone()))),
        editing::button("Delete", &role.name, delete),
    ])
}

fn edit(role: Option<Role>) {
    let title = role.as_ref().map_or("Add a role".into(), |role| format!("Edit the role {}", role.name));
    editing::open("wide", title, move || {
        let form = Form::new();
        let is_new = role.is_none();
        let Role { name, description, permissions, version, .. } = role.clone().unwrap_or_default();
        let name = Field::new("Name", name);
        let description = Field::new("Description", description.unwrap_or_default());
        let chosen = RwSignal::new(permissions);
        let offered = Permission::ALL.iter().copied().filter(|permission| !permission.is_about_weir());
        let fields = (
            is_new.then(|| name.input("")),
            description.input("Optional."),
            permissions::boxes(chosen, offered),
        );
        form.view(fields.into_any(), "Save", move || {
            let definition =
                RoleDefinition { description: Some(description.text()), permissions: chosen.get() };
            let call = put_role(&name.filled()?, &definition);
            editing::put(form, call, (!is_new).then_some(version.as_str()), "The role is saved.");
            Ok(())
        })
    });
}
