//! The users, and the forms that add and edit one.

use leptos::prelude::*;
use weir_client::access::{create_user, delete_user, list_teams, list_users, update_user};
use weir_model::Secret;
use weir_model::access::{SignInMethod, User, UserInput, UserUpdate};

use crate::components::badge::{self, Tone};
use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{editing, icon, text};
use crate::remote::{Remote, Watch};
use crate::{api, clock};

pub fn view() -> AnyView {
    let list = List {
        label: "Users",
        what: "the users",
        call: list_users(),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |user: &User| user.name.clone(),
        empty: (icon::GROUPS, "No users", ""),
    };
    list.view(editing::add_button("Add a user", || editing::open("small", "Add a user".into(), creation)), || {
        let name = |user: &User| view! {
            <span class="cluster">
                {text::name(&user.name)}{user.disabled.then(|| badge::badge(Tone::Neutral, "Disabled"))}
            </span>
        };
        let method = |user: &User| match user.sign_in {
            SignInMethod::Password => "With a password".into_any(),
            SignInMethod::SingleSignOn => "By single sign-on".into_any(),
            SignInMethod::Directory => "Through the directory".into_any(),
            SignInMethod::None => text::dim("API tokens only"),
        };
        vec![
            Column::new("User", name).sort("name"),
            Column::new("Sign-in method", method).minor(),
            Column::new("Teams", |user: &User| super::tags(user.teams.clone())).class("prose"),
            Column::new("Identity provider groups", provider_groups).class("prose").minor(),
            Column::unlabelled("Actions", buttons),
        ]
    })
}

fn provider_groups(user: &User) -> AnyView {
    let has_lapsed = !user.provider_groups.is_empty()
        && user.provider_groups_until.is_some_and(|until| until < clock::now());
    let lapse = has_lapsed
        .then(|| text::dim("These groups have expired. They apply again after the user's next sign-in."));
    view! { <div class="two-lines">{super::tags(user.provider_groups.clone())}{lapse}</div> }.into_any()
}

fn buttons(user: &User) -> AnyView {
    let name = &user.name;
    let is_disabled = user.disabled;
    let on_press = |open: fn(User)| {
        let user = user.clone();
        move || open(user.clone())
    };
    let buttons = [
        matches!(user.sign_in, SignInMethod::Password | SignInMethod::None)
            .then(|| editing::button("Set password", &format!("of {name}"), on_press(set_password))),
        Some(if is_disabled {
            editing::button("Enable", name, on_press(enable))
        } else {
            editing::button("Disable", name, on_press(disable))
        }),
        Some(editing::button("Delete", name, on_press(delete))),
    ];
    editing::row_buttons(buttons.into_iter().flatten())
}

fn set_password(user: User) {
    editing::open("small", format!("Set the password of {}", user.name), move || password_form(user.clone()));
}

fn enable(user: User) {
    let consequence = "The user can sign in again, and their API tokens work again.";
    confirm_disabled(format!("Enable {}", user.name), consequence, &user, false);
}

fn disable(user: User) {
    let consequence = "The user is signed out and their API tokens stop working immediately.";
    confirm_disabled(format!("Disable {}", user.name), consequence, &user, true);
}

fn confirm_disabled(title: String, consequence: &'static str, user: &User, disabled: bool) {
    let update = UserUpdate { password: None, disabled: Some(disabled) };
    let call = update_user(&user.name, &update).if_match(&user.version);
    editing::confirm(title, consequence, move |form| editing::save(form, call.clone(), "The user is saved."));
}

fn delete(user: User) {
    let consequence = "The user's API tokens are deleted too. A single sign-on user is created again at \
        their next sign-in, so disable such a user instead.";
    let call = delete_user(&user.name).if_match(&user.version);
    editing::confirm_deletion(format!("Delete {}", user.name), consequence, call, "The user is deleted.");
}

fn password_form(user: User) -> AnyView {
    let form = Form::new();
    let password = Field::new("New password", "").sent_as("password");
    form.view(
        password
            .password("new-password", "Use at least 12 characters. The user will be signed out everywhere."),
        "Save",
        move || {
            let update = UserUpdate { password: Some(Secret(password.value.get())), disabled: None };
            let call = update_user(&user.name, &update).if_match(&user.version);
            editing::save(form, call, "The password is set.");
            Ok(())
        },
    )
}

fn creation() -> AnyView {
    let form = Form::new();
    let name = Field::new("Name", "");
    let password = Field::new("Password", "");
    let chosen = RwSignal::default();
    let teams = Remote::fixed(Watch::Nothing, api::with_max_limit(list_teams()));
    let fields = (
        name.input(""),
        password.password(
            "new-password",
            "Use at least 12 characters. Leave it empty for a service account, which can only use API \
             tokens.",
        ),
        teams.show(move |page| {
            let open = page.items.iter().filter(|team| !team.from_configuration);
            form::boxes("Teams", chosen, open.map(|team| team.name.clone()))
        }),
    );
    form.view(fields.into_any(), "Add the user", move || {
        let user = UserInput {
            name: name.filled()?,
            password: password.secret(),
            teams: Some(chosen.get().into_iter().collect()),
        };
        editing::save(form, create_user(&user), "The user is added.");
        Ok(())
    })
}
