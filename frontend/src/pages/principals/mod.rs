//! The list of principals, which are Kafka's own users.

pub mod detail;
pub mod forms;
pub mod quotas;
pub mod service_account;

use leptos::prelude::*;
use weir_client::principals::list_principals;
use weir_model::Open;
use weir_model::changes::ChangeKind;
use weir_model::principals::{Principal, ScramMechanism};

use super::ClusterName;
use super::forms::{FormKind, FormTarget};
use crate::components::actions::{self, Action};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, icon, layout, text};
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Principals",
        what: "the principals",
        call: list_principals(&cluster.read_value()),
        watch: Watch::Edits,
        search: Some("Filter by name"),
        filters: &[],
        sort: "name",
        key: |it: &Principal| it.name.clone(),
        empty: (
            icon::PERSON,
            "No principals",
            "No principal is named in a SCRAM credential, a quota or an ACL.",
        ),
    };
    let list = list.view(().into_any(), move || {
        vec![
            Column::new("Principal", move |it: &Principal| {
                text::link(&cluster.read_value(), ClusterPage::Principal(it.name.clone()))
            })
            .sort("name"),
            Column::new("SCRAM credentials", |it: &Principal| mechanisms(it.credentials.as_deref())),
            Column::new("Quotas", |it: &Principal| text::count(it.quota_count)).numeric().sort("quota_count"),
            Column::new("ACLs", |it: &Principal| text::count(it.acl_count)).numeric().sort("acl_count"),
        ]
    });
    let create = Memo::new(|_| {
        vec![
            Action::form(
                "Create a service account",
                ChangeKind::CredentialChange,
                FormTarget::default().href(FormKind::ServiceAccount),
            )
            .with_icon(icon::PLUS),
            Action::form(
                "Create a SCRAM user",
                ChangeKind::CredentialChange,
                FormTarget::default().href(FormKind::Password),
            ),
        ]
    });
    layout::page_with(
        ClusterPage::Principals.title(),
        "Every principal that is named in a SCRAM credential, a quota or an ACL.",
        actions::of_page("principals".into(), create),
        list,
    )
}

fn mechanisms(known: Option<&[Open<ScramMechanism>]>) -> AnyView {
    text::or_unknown(known.map(|all| {
        let tags = all.iter().map(|it| badge::tag(it.as_str())).collect_view();
        text::or_none((!all.is_empty()).then(|| view! { <span class="cluster">{tags}</span> }.into_any()))
    }))
}
