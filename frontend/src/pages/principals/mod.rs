//! Kafka's own users: their credentials, quotas and ACLs.

pub mod forms;
pub mod quotas;

use leptos::prelude::*;
use serde_json::json;
use weir_model::acls::{Acl, AclPermission};
use weir_model::changes::ChangeKind;
use weir_model::principals::{Principal, PrincipalDetail, ScramMechanism};

use super::ClusterName;
use super::forms::{Kind, Subject};
use crate::components::actions::{self, Action};
use crate::components::list::List;
use crate::components::table::{Column, Sorted, table};
use crate::components::{badge, icon, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::{self, Place};

pub fn list(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Principals",
        what: "the principals",
        path: Place::Principals.path(&cluster.read_value()),
        watch: Watch::Nothing,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |it: &Principal| it.name.clone(),
        empty: (icon::PERSON, "No principals", "No credential, quota or ACL names one."),
    };
    let count = |count: Option<i64>| text::or_unknown(count.map(IntoAny::into_any));
    let list = list.view(().into_any(), move || {
        vec![
            Column::new("Principal", move |it: &Principal| {
                text::link(&cluster.read_value(), Place::Principal(it.name.clone()))
            })
            .sort("name"),
            Column::new("SCRAM credentials", |it: &Principal| mechanisms(it.credentials.as_deref())),
            Column::new("Quotas", move |it: &Principal| count(it.quota_count)).numeric().sort("quota_count"),
            Column::new("ACLs", move |it: &Principal| count(it.acl_count)).numeric().sort("acl_count"),
        ]
    });
    let create = Memo::new(|_| {
        vec![Action::form(
            "Create a SCRAM user",
            ChangeKind::CredentialChange,
            Subject::default().href(Kind::Password),
        )]
    });
    layout::page_with(
        Place::Principals.title(),
        "Everyone whom a credential, a quota or an ACL names.",
        actions::of_page("principals".into(), create),
        list,
    )
}

fn mechanisms(known: Option<&[ScramMechanism]>) -> AnyView {
    text::or_unknown(known.map(|all| {
        let tags = all.iter().map(|it| badge::tag(it.as_str())).collect_view();
        text::or_none((!all.is_empty()).then(|| view! { <span class="cluster">{tags}</span> }.into_any()))
    }))
}

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let (place, user) = (Place::Principal(name.clone()), name.strip_prefix("User:").map(str::to_owned));
    let path = place.path(&cluster.read_value());
    let detail = Remote::<PrincipalDetail>::new(Watch::Nothing, move || path.clone());
    let has_credentials =
        detail.part(|detail| detail.credentials.as_ref().is_some_and(|all| !all.is_empty()));
    // Taking a DENY away would give access, and an entry for everyone is not this principal's alone.
    let grants = detail.part(|detail| {
        let is_its_own = |acl: &&Acl| acl.principal == detail.name && acl.permission == AclPermission::Allow;
        Vec::from_iter(detail.acls.iter().flatten().filter(is_its_own).cloned())
    });
    let offered = Memo::new(move |_| {
        let (subject, kind) =
            (Subject { name: user.clone(), ..Subject::default() }, ChangeKind::CredentialChange);
        let deletion = route::under(&cluster.read_value(), "credential-changes");
        let actions = [
            Action::form("Set a password", kind, subject.href(Kind::Password)),
            Action::form("Change a quota", ChangeKind::QuotaChange, subject.href(Kind::Quota)),
            Action::preview("Delete the credentials", kind, deletion, json!({"user": user, "delete": true}))
                .with_icon(icon::TRASH)
                .unless((!has_credentials.get()).then_some("It has none.")),
        ];
        let (path, grants) = (route::under(&cluster.read_value(), "acl-changes"), grants.get());
        let removal =
            Action::preview("Take away its access", ChangeKind::AclChange, path, json!({"remove": grants}))
                .with_icon(icon::TRASH)
                .unless(grants.is_empty().then_some("No entry allows it anything by name."));
        let of_users = actions
            .map(|action| action.unless(user.is_none().then_some("Only a User has credentials and quotas.")));
        of_users.into_iter().chain([removal]).collect()
    });
    let loaded = states::loaded(detail, "the principal", move || {
        let none = move |what: &'static str, is_read: fn(&PrincipalDetail) -> bool| {
            move || {
                detail.show(move |detail| {
                    states::empty(icon::INFO, if is_read(detail) { what } else { "Unavailable" }, "")
                })
            }
        };
        let quotas = table(
            "Quotas",
            detail.part(|it| it.quotas.clone().unwrap_or_default()),
            |it| it.entity.to_string(),
            quotas::columns(),
            Sorted::No,
            none("No quota", |it| it.quotas.is_some()),
        );
        let columns = vec![Column::new("Entry", |acl: &Acl| acl.to_string()).class("prose")];
        let acls = table(
            "ACLs",
            detail.part(|it| it.acls.clone().unwrap_or_default()),
            ToString::to_string,
            columns,
            Sorted::No,
            none("No ACL", |it| it.acls.is_some()),
        );
        view! {
            {states::notices(detail.part(|detail| detail.notices.clone()))}
            {detail.show(|detail| layout::facts([("SCRAM credentials", mechanisms(detail.credentials.as_deref()))]))}
            {layout::section("Quotas", ().into_any(), quotas)}
            {layout::section("ACLs", ().into_any(), acls)}
        }.into_any()
    });
    (layout::heading(place.title(), actions::of_page(name, offered)), loaded).into_any()
}
