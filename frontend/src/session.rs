//! Who is signed in.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::auth;
use weir_model::Problem;
use weir_model::access::{Permission, Session, matches_any};
use weir_model::changes::ChangeKind;

use crate::components::toast;
use crate::{api, location};

/// Only the pattern that matches every name matches this one.
const ANY_NAME: Option<&str> = Some("\0");

/// None until Weir has been asked.
pub static SESSION: LazyLock<ArcRwSignal<Option<Result<Session, Problem>>>> =
    LazyLock::new(ArcRwSignal::default);

/// The names of the clusters that refuse every change.
pub static READ_ONLY: LazyLock<ArcRwSignal<Vec<String>>> = LazyLock::new(ArcRwSignal::default);

/// The cluster that the side bar shows, even on a page that belongs to none.
pub static CHOSEN_CLUSTER: LazyLock<ArcRwSignal<Option<String>>> = LazyLock::new(ArcRwSignal::default);

pub fn check() {
    spawn_local(async {
        let answer = api::send(auth::find_session()).await;
        // A short outage of Weir must not close the page that is open.
        if (answer.is_ok() || untrack(user).is_none()) && SESSION.read_untracked().as_ref() != Some(&answer) {
            SESSION.set(Some(answer));
        }
    });
}

pub fn user() -> Option<String> {
    SESSION.read().as_ref()?.as_ref().ok()?.user.clone()
}

pub fn current() -> Option<Session> {
    SESSION.get()?.ok()
}

/// What to tell someone who does not have this permission in the current cluster.
pub fn permission_refusal(permission: Permission) -> Option<String> {
    permission_refusal_on(permission, location::route().cluster().as_deref(), None, None)
}

pub fn permission_refusal_on(
    permission: Permission,
    cluster: Option<&str>,
    group: Option<&str>,
    topic: Option<&str>,
) -> Option<String> {
    let session = SESSION.read();
    let given = || {
        session
            .iter()
            .flatten()
            .flat_map(|session| &session.entitlements)
            .filter(|given| given.gives(permission, cluster))
    };
    let scope = match (group, topic) {
        _ if given().next().is_none() => String::new(),
        (Some(group), _) if !given().any(|given| matches_any(&given.groups, group)) => {
            " on this group".into()
        }
        (_, Some(topic)) if !given().any(|given| matches_any(&given.topics, topic)) => {
            " on this topic".into()
        }
        (Some(group), Some(topic))
            if !given()
                .any(|given| matches_any(&given.groups, group) && matches_any(&given.topics, topic)) =>
        {
            " on this group and this topic in one grant".into()
        }
        _ => return None,
    };
    Some(needs(permission, &scope))
}

/// What to tell someone who does not have this permission on a connector of the current cluster.
pub fn connector_permission_refusal(permission: Permission, name: &str) -> Option<String> {
    let cluster = location::route().cluster();
    let is_given = SESSION
        .read()
        .iter()
        .flatten()
        .flat_map(|session| &session.entitlements)
        .any(|given| given.gives(permission, cluster.as_deref()) && matches_any(&given.connectors, name));
    permission_refusal(permission).or_else(|| (!is_given).then(|| needs(permission, " on this connector")))
}

/// `place` says where it is needed, and begins with a space.
pub fn needs(permission: Permission, place: &str) -> String {
    format!("This needs the permission \"{}\"{place}.", permission.title())
}

pub fn may_on_connector(permission: Permission, name: &str) -> bool {
    connector_permission_refusal(permission, name).is_none()
}

/// Whether some topics or groups of the current cluster may be hidden from the user.
pub fn has_hidden_names() -> bool {
    let lacks_all = |permission, group, topic| {
        location::route()
            .cluster()
            .is_some_and(|cluster| permission_refusal_on(permission, Some(&cluster), group, topic).is_some())
    };
    lacks_all(Permission::DestinationRead, None, ANY_NAME)
        || lacks_all(Permission::SubscriptionRead, ANY_NAME, None)
}

/// Why a change of this kind can't be made in the current cluster.
pub fn change_refusal(kind: ChangeKind, group: Option<&str>, topic: Option<&str>) -> Option<String> {
    change_refusal_in(&location::route().cluster()?, kind, group, topic)
}

pub fn change_refusal_in(
    cluster: &str,
    kind: ChangeKind,
    group: Option<&str>,
    topic: Option<&str>,
) -> Option<String> {
    let permission = kind.permission();
    let lacks_some_names = kind.concerns_whole_cluster()
        && permission_refusal_on(permission, Some(cluster), ANY_NAME, ANY_NAME).is_some();
    let is_read_only = READ_ONLY.read().iter().any(|name| name == cluster);
    permission_refusal_on(permission, Some(cluster), group, topic)
        .or(lacks_some_names.then(|| needs(permission, " on every topic and group")))
        .or(is_read_only.then(|| "This cluster is read-only in Weir.".into()))
}

pub fn csrf_token() -> String {
    SESSION.with_untracked(|session| session.as_ref()?.as_ref().ok()?.csrf_token.clone()).unwrap_or_default()
}

pub fn sign_out() {
    spawn_local(async {
        if let Err(problem) = api::send(auth::sign_out()).await {
            toast::show(format!("You are still signed in. {}", problem.detail));
        }
        check();
    });
}
