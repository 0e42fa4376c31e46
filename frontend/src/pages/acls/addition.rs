//! Staging new entries: one by hand, or all that a kind of client needs.

use leptos::prelude::*;
use weir_model::acls::{
    Acl, AclOperation, AclPattern, AclPermission, AclResourceType, CLUSTER_RESOURCE, WILDCARD,
};

use super::{Staged, known_types};
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{keyed, staging, when};

const PRESETS: [(&str, &str); 4] = [
    ("consumer", "A consumer"),
    ("producer", "A producer"),
    ("transactional", "A transactional producer"),
    ("one", "A single custom ACL"),
];

/// What a client needs. Creating topics is left out on purpose.
fn needs(preset: &str) -> &'static [(AclResourceType, AclOperation)] {
    use AclOperation::*;
    use AclResourceType::*;
    match preset {
        "consumer" => &[(Topic, Read), (Topic, Describe), (Group, Read)],
        "producer" => &[(Topic, Write), (Topic, Describe)],
        "transactional" => {
            &[(Topic, Write), (Topic, Describe), (TransactionalId, Write), (TransactionalId, Describe)]
        }
        _ => &[],
    }
}

/// A resource's name, and how it matches.
#[derive(Clone, Copy)]
struct ResourceFields {
    name: Field,
    pattern: Field,
}

impl ResourceFields {
    fn new(name: &'static str, pattern: &'static str) -> Self {
        Self { name: Field::new(name, ""), pattern: Field::new(pattern, "") }
    }

    fn view(self) -> AnyView {
        form::row([
            self.name.input(""),
            self.pattern
                .choice([("literal", "Literal (exact name, or * for all)"), ("prefixed", "Prefixed")]),
        ])
    }

    fn read(self) -> Checked<(String, AclPattern)> {
        Ok((self.name.filled()?, AclPattern::parse(&self.pattern.text()).unwrap_or(AclPattern::Literal)))
    }
}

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

/// A bare name is a user's.
pub fn principal(field: Field) -> Checked<String> {
    field.filled().map(|typed| if typed.contains(':') { typed } else { format!("User:{typed}") })
}

pub fn view() -> AnyView {
    let preset = Field::new("Add ACLs for", "consumer");
    let who = Field::new("Principal", "");
    let host = Field::new("Host", WILDCARD);
    let topic = ResourceFields::new("Topic", "Topic pattern type");
    let group = ResourceFields::new("Group", "Group pattern type");
    let id = ResourceFields::new("Transactional id", "Transactional id pattern type");
    let any = ResourceFields::new("Name", "Pattern type");
    let permission = Field::new("Permission", "allow");
    let operation_fields = OperationFields::new();
    let details = keyed(
        move || Some(preset.text()),
        move |preset| match preset.as_str() {
            "consumer" => (topic.view(), group.view()).into_any(),
            "producer" => topic.view(),
            "transactional" => (topic.view(), id.view()).into_any(),
            _ => (
                permission.word_choice(["allow", "deny"]),
                operation_fields.view(&[AclOperation::All]),
                when(
                    move || operation_fields.resource_type() != AclResourceType::Cluster,
                    move || any.view(),
                ),
            )
                .into_any(),
        },
    );
    let fields = (
        preset.choice(PRESETS),
        form::row([who.input("Such as User:billing"), host.input("An IP address, or * for any")]),
        details,
    );
    Form::new().view(fields.into_any(), "Stage", move || {
        let principal = principal(who)?;
        let host = host.filled()?;
        let entry = |permission, resource_type, operation, (resource_name, pattern)| Acl {
            principal: principal.clone(),
            host: host.clone(),
            permission,
            operation,
            resource_type,
            resource_name,
            pattern,
        };
        let entries = if preset.is("one") {
            let kind = operation_fields.resource_type();
            let named = if kind == AclResourceType::Cluster {
                (CLUSTER_RESOURCE.to_owned(), AclPattern::Literal)
            } else {
                any.read()?
            };
            let permission = if permission.is("deny") { AclPermission::Deny } else { AclPermission::Allow };
            vec![entry(permission, kind, operation_fields.operation(), named)]
        } else {
            let entries = needs(&preset.text()).iter().map(|&(kind, operation)| {
                let named = match kind {
                    AclResourceType::Topic => topic,
                    AclResourceType::Group => group,
                    _ => id,
                };
                Ok(entry(AclPermission::Allow, kind, operation, named.read()?))
            });
            entries.collect::<Checked<_>>()?
        };
        staging::update(|staged: &mut Staged| {
            staged.add.retain(|added| !entries.contains(added));
            staged.remove.retain(|removed| !entries.contains(removed));
            staged.add.extend(entries);
        });
        super::close();
        Ok(())
    })
}
