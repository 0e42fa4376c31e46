//! One principal: its credentials, quotas and ACLs.

use leptos::prelude::*;
use weir_client::acls::preview_acl_change;
use weir_client::principals::{find_principal, preview_credential_change};
use weir_model::acls::{Acl, AclChange, AclPermission, OpenAcl};
use weir_model::changes::ChangeKind;
use weir_model::principals::{CredentialChange, PrincipalDetail};

use super::{mechanisms, quotas};
use crate::components::actions::{self, Action};
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, layout, states};
use crate::pages::ClusterName;
use crate::pages::forms::{FormKind, FormTarget};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let page = ClusterPage::Principal(name.clone());
    let user = name.strip_prefix("User:").map(str::to_owned);
    let detail = Remote::fixed(Watch::Nothing, find_principal(&cluster.read_value(), &name));
    let has_credentials =
        detail.part(|detail| detail.credentials.as_ref().is_some_and(|all| !all.is_empty()));
    // Taking a DENY away would give access, and an entry for everyone is not this principal's alone.
    let grants = detail.part(|detail| {
        let is_its_own = |acl: &Acl| acl.principal == detail.name && acl.permission == AclPermission::Allow;
        Vec::from_iter(detail.acls.iter().flatten().filter_map(OpenAcl::known).filter(is_its_own))
    });
    let offered = Memo::new(move |_| {
        let target = FormTarget { name: user.clone(), ..FormTarget::default() };
        let kind = ChangeKind::CredentialChange;
        let deletion = CredentialChange {
            user: user.clone().unwrap_or_default(),
            mechanism: None,
            password: None,
            delete: Some(true),
        };
        let deletion = preview_credential_change(&cluster.read_value(), &deletion);
        let actions = [
            Action::form("Set a password", kind, target.href(FormKind::Password)),
            Action::form("Change a quota", ChangeKind::QuotaChange, target.href(FormKind::Quota)),
            Action::preview("Delete the credentials", kind, deletion)
                .with_icon(icon::TRASH)
                .unless((!has_credentials.get()).then_some("This principal has no SCRAM credentials.")),
        ];
        let grants = grants.get();
        let call =
            preview_acl_change(&cluster.read_value(), &AclChange { add: None, remove: Some(grants.clone()) });
        let removal = Action::preview("Remove its ALLOW ACLs", ChangeKind::AclChange, call)
            .with_icon(icon::TRASH)
            .unless(grants.is_empty().then_some("No ALLOW ACL names this principal."));
        let of_users = actions.map(|action| {
            action.unless(
                user.is_none().then_some("Only principals of the type User have credentials and quotas."),
            )
        });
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
        let columns = vec![Column::new("ACL", |acl: &OpenAcl| acl.to_string()).class("prose")];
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
    (layout::heading(page.title(), actions::of_page(name, offered)), loaded).into_any()
}
