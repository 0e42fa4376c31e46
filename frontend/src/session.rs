//! Who is signed in.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_model::Problem;
use weir_model::access::{Permission, Session};

use crate::api;
use crate::components::toast;

/// None until Weir has been asked.
pub static SESSION: LazyLock<ArcRwSignal<Option<Result<Session, Problem>>>> =
    LazyLock::new(ArcRwSignal::default);

pub fn check() {
    spawn_local(async {
        let answer = api::get("/auth/session", None).await;
        // A moment without Weir must not close the page that is open.
        if answer.is_ok() || untrack(user).is_none() {
            SESSION.set(Some(answer));
        }
    });
}

pub fn user() -> Option<String> {
    SESSION.read().as_ref()?.as_ref().ok()?.user.clone()
}

/// What to tell someone who does not have this permission.
pub fn lacks(permission: Permission) -> Option<String> {
    let has_it = matches!(&*SESSION.read(), Some(Ok(session)) if session.permissions.contains(&permission));
    (!has_it).then(|| format!("This needs the permission {}.", permission.as_str()))
}

pub fn csrf_token() -> String {
    SESSION.with_untracked(|session| session.as_ref()?.as_ref().ok()?.csrf_token.clone()).unwrap_or_default()
}

pub fn sign_out() {
    spawn_local(async {
        if let Err(problem) = api::post::<()>("/auth/sign-out", &()).await {
            toast::show(format!("You are still signed in. {}", problem.detail));
        }
        check();
    });
}
