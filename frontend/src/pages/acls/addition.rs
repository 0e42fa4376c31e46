//! Staging new entries: one by hand, or all that a kind of client needs.

use leptos::prelude::*;
use weir_model::acls::{
    Acl, AclOperation, AclPattern, AclPermission, AclResourceType, CLUSTER_RESOURCE, WILDCARD,
};

use super::client_access::{CLIENTS, ClientAccess, ResourceFields};
use super::{Staged, known_types};
use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::{keyed, staging};
use crate::pages::forms;

/// The fields that choose a type of resource and an operation on it.
#[derive(Clone, Copy)]
pub struct OperationFields {
    resource_type: Field,
    operation: Field,
}

impl OperationFields {
    pub fn new() -> Self {
        Self { resource_type: Field::new("Resource", "topic"), operation: Field::new("Operation", "read") }
    }

    pub fn resource_type(self) -> AclResourceType {
        AclResourceType::parse(&self.resource_type.text()).unwrap_or(AclResourceType::Topic)
    }

    pub fn operation(self) -> AclOperation {
        AclOperation::parse(&self.operation.text()).unwrap_or(AclOperation::Unknown)
    }

    /// `besides` are offered with the operations that the resource has.
    pub fn view(self, besides: &'static [AclOperation]) -> AnyView {
        let operations = keyed(
            move || Some(self.resource_type()),
            move |kind| {
                self.operation
                    .word_choice(kind.operations().iter().chain(besides).map(|operation| operation.as_str()))
            },
        );
        form::row([self.resource_type.word_choice(known_types()), operations])
    }
}

/// The names to suggest for a resource of this type.
pub fn names_of(kind: AclResourceType) -> Option<NameKind> {
    match kind {
        AclResourceType::Topic => Some(NameKind::Topic),
        AclResourceType::Group => Some(NameKind::Group),
        _ => None,
    }
}

/// A bare name is a user's.
pub fn principal(field: Field) -> Checked<String> {
    field.filled().map(|typed| if typed.contains(':') { typed } else { format!("User:{typed}") })
}

pub fn view() -> AnyView {
    let preset = Field::new("Add ACLs for", "consumer");
    let who = Field::new("Principal", "");
    let host = Field::new("Host", WILDCARD);
    let access = ClientAccess::new();
    let any = ResourceFields::new("Name", "Pattern type");
    let permission = Field::new("Permission", "allow");
    let operation_fields = OperationFields::new();
    let by_hand = move || {
        let name = keyed(
            move || Some(operation_fields.resource_type()).filter(|kind| *kind != AclResourceType::Cluster),
            move |kind| any.view(names_of(kind)),
        );
        (permission.word_choice(["allow", "deny"]), operation_fields.view(&[AclOperation::All]), name)
            .into_any()
    };
    let details =
        keyed(move || Some(preset.text()), move |preset| access.view(&preset).unwrap_or_else(by_hand));
    let fields = (
        preset.choice(CLIENTS.into_iter().chain([("one", "A single custom ACL")])),
        form::row([
            who.suggesting(Suggest::One(NameKind::Principal), "Such as User:billing"),
            host.input("An IP address, or * for any"),
        ]),
        details,
    );
    Form::new().view(fields.into_any(), "Stage", move || {
        let principal = principal(who)?;
        let host = host.filled()?;
        let entries = if preset.is("one") {
            let kind = operation_fields.resource_type();
            let (resource_name, pattern) = if kind == AclResourceType::Cluster {
                (CLUSTER_RESOURCE.to_owned(), AclPattern::Literal)
            } else {
                any.read()?
            };
            let permission = if permission.is("deny") { AclPermission::Deny } else { AclPermission::Allow };
            let operation = operation_fields.operation();
            vec![Acl { principal, host, permission, operation, resource_type: kind, resource_name, pattern }]
        } else {
            access.acls(&preset.text(), &principal, &host)?
        };
        staging::update(|staged: &mut Staged| {
            staged.add.retain(|added| !entries.contains(added));
            staged.remove.retain(|removed| !entries.contains(removed));
            staged.add.extend(entries);
        });
        forms::close();
        Ok(())
    })
}
