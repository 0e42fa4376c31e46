use gloo_net::http::Method;
use leptos::prelude::*;
use weir_model::access::{NewUser, SignInMethod, Team, User, UserUpdate};
use weir_model::names::to_segment;
use weir_model::{Page, Secret};

use crate::api::Basis;
use crate::components::badge::{self, Tone};
use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{editing, icon, text};
use crate::remote::{Remote, Watch};

pub fn view() -> AnyView {
    let list = List {
        label: "Users",
        what: "the users",
        path: "/users".into(),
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
            SignInMethod::None => text::dim("Only owns tokens"),
        };
        vec![
            Column::new("User", name).sort("name"),
            Column::new("Signs in", method).minor(),
            Column::new("Teams", |user: &User| super::tags(user.teams.clone())).class("prose"),
            Column::new("Provider's groups", provider_groups).class("prose").minor(),
            Column::unlabelled("Actions", buttons),
        ]
    })
}

fn provider_groups(user: &User) -> AnyView {
    let has_lapsed = !user.provider_groups.is_empty()
        && user
            .provider_groups_until
            .is_some_and(|until| (until.timestamp_millis() as f64) < js_sys::Date::now());
    let lapse = has_lapsed.then(|| text::dim("They count again after the next sign-in."));
    view! { <div class="two-lines">{super::tags(user.provider_groups.clone())}{lapse}</div> }.into_any()
}

fn buttons(user: &User) -> AnyView {
    let (name, is_disabled) = (&user.name, user.disabled);
    let target = |act: fn(String, (String, Basis))| {
        let (name, path) = (name.clone(), format!("/users/{}", to_segment(name)));
        let basis = Basis::Version(user.version.clone());
        move || act(name.clone(), (path.clone(), basis.clone()))
    };
    let password = target(|name, stored| {
        editing::open("small", format!("Set the password of {name}"), move || password_form(stored.clone()))
    });
    let enable = target(|name, stored| {
        switch(
            format!("Enable {name}"),
            "They can sign in again, and their tokens work again.",
            stored,
            false,
        )
    });
    let disable = target(|name, stored| {
        switch(
            format!("Disable {name}"),
            "Their sessions end and their tokens stop working, at once.",
            stored,
            true,
        )
    });
    let consequence = "Their tokens go with them. One who uses single sign-on comes back at their next \
                       sign-in, so disable them instead.";
    let (title, path) = (format!("Delete {name}"), format!("/users/{}", to_segment(name)));
    let basis = Basis::Version(user.version.clone());
    let buttons = [
        (user.sign_in != SignInMethod::SingleSignOn)
            .then(|| editing::button("Set password", &format!("of {name}"), password)),
        Some(if is_disabled {
            editing::button("Enable", name, enable)
        } else {
            editing::button("Disable", name, disable)
        }),
        Some(editing::button("Delete", name, move || {
            editing::confirm_deletion(
                title.clone(),
                consequence,
                path.clone(),
                basis.clone(),
                "The user is deleted.",
            )
        })),
    ];
    editing::row_buttons(buttons.into_iter().flatten())
}

fn switch(title: String, consequence: &'static str, (path, basis): (String, Basis), disabled: bool) {
    editing::confirm(title, consequence, move |form| {
        editing::save(
            form,
            Method::PATCH,
            path.clone(),
            basis.clone(),
            UserUpdate { password: None, disabled: Some(disabled) },
            "The user is saved.",
        );
    });
}

fn password_form((path, basis): (String, Basis)) -> AnyView {
    let (form, password) = (Form::new(), Field::new("New password", ""));
    form.view(
        password.password("new-password", "12 characters or more. Their sessions end."),
        "Save",
        move || {
            let update = UserUpdate { password: Some(Secret(password.value.get())), disabled: None };
            editing::save(form, Method::PATCH, path.clone(), basis.clone(), update, "The password is set.");
            Ok(())
        },
    )
}

fn creation() -> AnyView {
    let (form, name, password, chosen) =
        (Form::new(), Field::new("Name", ""), Field::new("Password", ""), RwSignal::default());
    let teams = Remote::<Page<Team>>::new(Watch::Nothing, || "/teams?limit=500".into());
    let fields = (
        name.input(""),
        password.password(
            "new-password",
            "12 characters or more. Leave it empty for a pipeline's account, which only owns tokens.",
        ),
        teams.show(move |page| form::boxes("Teams", chosen, page.items.iter().map(|team| team.name.clone()))),
    );
    form.view(fields.into_any(), "Add the user", move || {
        let user = NewUser {
            name: name.filled()?,
            password: password.secret(),
            teams: Some(chosen.get().into_iter().collect()),
        };
        editing::save(form, Method::POST, "/users".into(), Basis::Unversioned, user, "The user is added.");
        Ok(())
    })
}
