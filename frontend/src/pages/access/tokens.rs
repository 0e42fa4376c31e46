//! The API tokens, and the form that adds one.

use std::time::Duration;

use chrono::SubsecRound;
use leptos::prelude::*;
use weir_client::access::{create_token, list_tokens, revoke_token};
use weir_model::access::{EVERY_NAME, Permission, Token, TokenInput};

use super::{Names, pattern_fields, permissions};
use crate::components::badge::{self, Tone};
use crate::components::form::{self, Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{editing, icon, states, text};
use crate::remote::Watch;
use crate::{clock, live, session};

const LIFETIMES: [(&str, &str); 5] =
    [("90", "90 days"), ("1", "1 day"), ("7", "7 days"), ("30", "30 days"), ("365", "1 year")];

pub fn view() -> AnyView {
    let list = List {
        label: "API tokens",
        what: "the tokens",
        call: list_tokens(),
        watch: Watch::Edits,
        search: Some("Filter by name or owner"),
        filters: &[],
        sort: "name",
        key: |token: &Token| token.id.clone(),
        empty: (
            icon::CODE,
            "No tokens",
            "Give each script or pipeline its own token, with only the permissions that it needs.",
        ),
    };
    list.view(
        editing::add_button("Add a token", || editing::open("wide", "Add a token".into(), creation)),
        || {
            let scope = |Token { scope, .. }: &Token| {
                let permissions = super::tags(scope.permissions.iter().map(|permission| permission.title()));
                view! {
                    <div class="two-lines">
                        {permissions}{text::dim(super::describe_entitlement(scope, &scope.permissions))}
                    </div>
                }
            };
            let expiry = |token: &Token| {
                if token.expires_at <= clock::now() {
                    badge::badge(Tone::Neutral, "Expired")
                } else {
                    text::time(token.expires_at)
                }
            };
            let revoke = |token: &Token| {
                let title = format!("Revoke the token {}", token.name);
                let call = revoke_token(&token.id);
                editing::button("Revoke", &token.name, move || {
                    editing::confirm_deletion(
                        title.clone(),
                        "The token stops working immediately.",
                        call.clone(),
                        "The token is revoked.",
                    )
                })
            };
            vec![
                Column::new("Token", |token: &Token| text::name(&token.name)).sort("name"),
                Column::new("Owner", owner).sort("owner"),
                Column::new("Scope", scope).class("prose"),
                Column::new("Created", |token: &Token| text::age(token.created_at))
                    .sort("created_at")
                    .minor(),
                Column::new("Last used", last_use).sort("last_used_at"),
                Column::new("Expires", expiry).sort("expires_at").minor(),
                Column::unlabelled("Actions", revoke),
            ]
        },
    )
}

fn owner(token: &Token) -> AnyView {
    let disabled = token.owner_disabled.then(|| {
        view! { <span title="The token does not work while its owner is disabled.">{badge::badge(Tone::Warning, "Owner disabled")}</span> }
    });
    view! { <div class="two-lines">{text::name(&token.owner)}{disabled}</div> }.into_any()
}

fn last_use(token: &Token) -> AnyView {
    match token.last_used_at {
        Some(time) => text::age(time),
        None if token.last_use_known => text::dim("Never"),
        None => text::dim("Not since the upgrade"),
    }
}

fn creation() -> AnyView {
    let every = [EVERY_NAME.to_owned()];
    let form = Form::new();
    let name = Field::new("Name", "");
    let days = Field::new("Expires in", "").sent_as("expires_at");
    let patterns = pattern_fields(&every, &every, &every, &every);
    let session = untrack(session::current).unwrap_or_default();
    let owner = Field::new("Owner", session.user.unwrap_or_default());
    let chosen = RwSignal::new(Vec::new());
    let secret = RwSignal::new(None::<String>);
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
        {form::row(patterns.map(Names::pattern_input))}
        <p class="dim">"Separate patterns with commas. * matches any text."</p>
    };
    let asking = form.view(fields.into_any(), "Add the token", move || {
        let [clusters, topics, groups, connectors] = patterns.map(Names::read).map(Some);
        let expires_at =
            Some(clock::now().trunc_subsecs(0) + Duration::from_hours(24) * days.number::<u32>()?);
        let token = TokenInput {
            name: name.filled()?,
            owner: Some(owner.filled()?),
            permissions: chosen.get(),
            clusters,
            topics,
            groups,
            connectors,
            expires_at,
        };
        form.send(create_token(&token), move |token| {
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
                    "Copy the token now. Weir stores only its hash and can't show it again.".into(),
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
