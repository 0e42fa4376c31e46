use leptos::prelude::*;
use weir_model::Time;
use weir_model::access::{EVERY_NAME, NewToken, Permission, Token};

use super::{Names, pattern_fields, permissions};
use crate::api::Basis;
use crate::components::badge::{self, Tone};
use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{editing, icon, states, text};
use crate::remote::Watch;
use crate::{api, live, session};

const LIFETIMES: [(&str, &str); 5] =
    [("90", "90 days"), ("1", "1 day"), ("7", "7 days"), ("30", "30 days"), ("365", "1 year")];

pub fn view() -> AnyView {
    let list = List {
        label: "API tokens",
        what: "the tokens",
        path: "/tokens".into(),
        watch: Watch::Edits,
        search: Some("Filter by name or owner"),
        filters: &[],
        sort: "name",
        key: |token: &Token| token.id.clone(),
        empty: (
            icon::CODE,
            "No tokens",
            "Give each script or pipeline a token of its own, with only what it needs.",
        ),
    };
    list.view(
        editing::add_button("Add a token", || editing::open("wide", "Add a token".into(), creation)),
        || {
            let scope = |Token { scope, .. }: &Token| {
                let permissions = super::tags(scope.permissions.iter().map(|permission| permission.as_str()));
                view! {
                    <div class="two-lines">
                        {permissions}{text::dim(super::reach(&scope.clusters, &scope.topics, &scope.groups))}
                    </div>
                }
            };
            let expiry = |token: &Token| {
                if token.expires_at <= from_now(0) {
                    badge::badge(Tone::Neutral, "Expired")
                } else {
                    text::time(token.expires_at)
                }
            };
            let revoke = |token: &Token| {
                let (title, path) =
                    (format!("Revoke the token {}", token.name), format!("/tokens/{}", token.id));
                editing::button("Revoke", &token.name, move || {
                    editing::confirm_deletion(
                        title.clone(),
                        "It stops working at once.",
                        path.clone(),
                        Basis::Unversioned,
                        "The token is revoked.",
                    )
                })
            };
            vec![
                Column::new("Token", |token: &Token| text::name(&token.name)).sort("name"),
                Column::new("Owner", |token: &Token| token.owner.clone()).sort("owner").minor(),
                Column::new("Scope", scope).class("prose"),
                Column::new("Expires", expiry).sort("expires_at").minor(),
                Column::unlabelled("Actions", revoke),
            ]
        },
    )
}

fn from_now(days: i64) -> Time {
    Time::from_timestamp(js_sys::Date::now() as i64 / 1000 + days * 86_400, 0).unwrap_or_default()
}

fn creation() -> AnyView {
    let every = [EVERY_NAME.to_owned()];
    let (form, name, days, patterns) = (
        Form::new(),
        Field::new("Name", ""),
        Field::new("Expires in", ""),
        pattern_fields(&every, &every, &every),
    );
    let session = untrack(session::current).unwrap_or_default();
    let (owner, chosen, secret) = (
        Field::new("Owner", session.user.unwrap_or_default()),
        RwSignal::new(Vec::new()),
        RwSignal::new(None::<String>),
    );
    let may_choose_owner = session.permissions.contains(&Permission::Administer);
    let fields = view! {
        {form::row(
            [Some(name.input("")), may_choose_owner.then(|| owner.input("")), Some(days.choice(LIFETIMES))]
                .into_iter()
                .flatten(),
        )}
        {permissions::boxes(
            chosen,
            session.permissions.into_iter().filter(|permission| *permission != Permission::AccountManage),
        )}
        {form::row(patterns.map(|names| names.field.input("")))}
        <p class="dim">"Patterns have commas between them, and * stands for any text."</p>
    };
    let asking = form.view(fields.into_any(), "Add the token", move || {
        let [clusters, topics, groups] = patterns.map(Names::read).map(Some);
        let expires_at = Some(from_now(days.number()?));
        let token = NewToken {
            name: name.filled()?,
            owner: Some(owner.filled()?),
            permissions: chosen.get(),
            clusters,
            topics,
            groups,
            expires_at,
        };
        form.send(async move { api::post::<Token>("/tokens", &token).await }, move |token| {
            secret.set(token.secret.map(|secret| secret.0));
            live::refresh_all();
        });
        Ok(())
    });
    let shown = move || {
        secret.get().map(|secret| {
            view! {
                {states::banner(
                    "good",
                    icon::CHECK,
                    "Copy it now. Weir keeps only a digest, and can't show it again.".into(),
                )}
                <p class="cluster secret">
                    <code>{secret.clone()}</code>
                    {text::copy_button("token", move || secret.clone())}
                </p>
            }
        })
    };
    view! {
        <div hidden=move || secret.read().is_some()>{asking}</div>
        {shown}
    }
    .into_any()
}
