//! The ACLs that a kind of client needs, and the fields that name its topic, group and transactional id.

use leptos::prelude::*;
use weir_model::acls::{Acl, AclOperation, AclPattern, AclPermission, AclResourceType};

use crate::components::form::{self, Checked, Field, Suggest};
use crate::components::names::NameKind;

/// Each kind of client, with its label.
pub const CLIENTS: [(&str, &str); 3] =
    [("consumer", "A consumer"), ("producer", "A producer"), ("transactional", "A transactional producer")];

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
pub struct ResourceFields {
    name: Field,
    pattern: Field,
}

impl ResourceFields {
    pub fn new(name: &'static str, pattern: &'static str) -> Self {
        Self { name: Field::new(name, ""), pattern: Field::new(pattern, "") }
    }

    pub fn view(self, suggest: Option<NameKind>) -> AnyView {
        form::row([
            suggest.map_or_else(|| self.name.input(""), |kind| self.name.suggesting(Suggest::One(kind), "")),
            self.pattern
                .choice([("literal", "Literal (exact name, or * for all)"), ("prefixed", "Prefixed")]),
        ])
    }

    pub fn read(self) -> Checked<(String, AclPattern)> {
        Ok((self.name.filled()?, AclPattern::parse(&self.pattern.text()).unwrap_or(AclPattern::Literal)))
    }
}

#[derive(Clone, Copy)]
pub struct ClientAccess {
    topic: ResourceFields,
    group: ResourceFields,
    transactional_id: ResourceFields,
}

impl ClientAccess {
    pub fn new() -> Self {
        Self {
            topic: ResourceFields::new("Topic", "Topic pattern type"),
            group: ResourceFields::new("Group", "Group pattern type"),
            transactional_id: ResourceFields::new("Transactional id", "Transactional id pattern type"),
        }
    }

    /// The fields that this kind of client needs. None if `client` is not one of [`CLIENTS`].
    pub fn view(self, client: &str) -> Option<AnyView> {
        let besides_topic = match client {
            "consumer" => self.group.view(Some(NameKind::Group)),
            "producer" => ().into_any(),
            "transactional" => self.transactional_id.view(None),
            _ => return None,
        };
        Some((self.topic.view(Some(NameKind::Topic)), besides_topic).into_any())
    }

    pub fn acls(self, client: &str, principal: &str, host: &str) -> Checked<Vec<Acl>> {
        let acl = |&(resource_type, operation): &(AclResourceType, AclOperation)| {
            let fields = match resource_type {
                AclResourceType::Topic => self.topic,
                AclResourceType::Group => self.group,
                _ => self.transactional_id,
            };
            let (resource_name, pattern) = fields.read()?;
            let (principal, host) = (principal.to_owned(), host.to_owned());
            Ok(Acl {
                principal,
                host,
                permission: AclPermission::Allow,
                operation,
                resource_type,
                resource_name,
                pattern,
            })
        };
        needs(client).iter().map(acl).collect()
    }
}
