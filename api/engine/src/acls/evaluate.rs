//! What Kafka's standard authorizer decides, as pure functions. Super users are beyond its sight.

use std::collections::HashMap;

use weir_model::acls::{Acl, AclOperation, AclPattern, AclPermission, AclResourceType, WILDCARD};

use super::hosts::Hosts;

pub(super) const EVERYONE: &str = "User:*";

/// Entries, found by the resources that they cover.
pub(super) struct Rules<'a>(HashMap<(AclResourceType, AclPattern, &'a str), Vec<&'a Acl>>, Hosts);

/// The entries that cover one resource, for any principal.
pub(super) struct Covering<'a>(pub Vec<&'a Acl>, Hosts);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Decision<'a> {
    Allowed(&'a Acl),
    /// With the ALLOW that it overrides, if there is one.
    Denied(&'a Acl, Option<&'a Acl>),
    NotAllowed,
    NoAcls,
}

impl<'a> Rules<'a> {
    pub fn new(entries: impl IntoIterator<Item = &'a Acl>, hosts: Hosts) -> Self {
        let mut by_resource: HashMap<_, Vec<_>> = HashMap::new();
        for entry in entries {
            by_resource
                .entry((entry.resource_type, entry.pattern, entry.resource_name.as_str()))
                .or_default()
                .push(entry);
        }
        Self(by_resource, hosts)
    }

    /// For a prefix or the wildcard, those that cover every name that it stands for.
    pub fn covering(&self, kind: AclResourceType, name: &'a str, pattern: AclPattern) -> Covering<'a> {
        let is_wildcard = pattern == AclPattern::Literal && name == WILDCARD;
        let exact = (pattern == AclPattern::Literal && !is_wildcard).then_some((AclPattern::Literal, name));
        let prefixes =
            name.char_indices().rev().map(|(at, last)| (AclPattern::Prefixed, &name[..at + last.len_utf8()]));
        let patterns = exact
            .into_iter()
            .chain(prefixes.filter(|_| !is_wildcard))
            .chain([(AclPattern::Literal, WILDCARD)]);
        Covering(
            patterns
                .filter_map(|(pattern, name)| self.0.get(&(kind, pattern, name)))
                .flatten()
                .copied()
                .collect(),
            self.1,
        )
    }
}

impl<'a> Covering<'a> {
    /// `host` is an address, a range, or the wildcard for one that no entry names.
    pub fn decide(&self, principal: &str, host: &str, operation: AclOperation) -> Decision<'a> {
        let first = |permission| {
            self.0.iter().copied().find(|entry| {
                entry.permission == permission
                    && covers_operation(entry, operation)
                    && is_for(entry, principal)
                    && self.1.covers(&entry.host, host)
            })
        };
        match (first(AclPermission::Deny), first(AclPermission::Allow)) {
            (Some(deny), allow) => Decision::Denied(deny, allow),
            (None, Some(allow)) => Decision::Allowed(allow),
            (None, None) if self.0.is_empty() => Decision::NoAcls,
            (None, None) => Decision::NotAllowed,
        }
    }

    pub fn allowed(&self, principal: &str, host: &str, kind: AclResourceType) -> Vec<AclOperation> {
        let is_allowed = |operation: &AclOperation| {
            matches!(self.decide(principal, host, *operation), Decision::Allowed(_))
        };
        kind.operations().iter().copied().filter(is_allowed).collect()
    }
}

pub(super) fn is_for(entry: &Acl, principal: &str) -> bool {
    entry.principal == principal || entry.principal == EVERYONE
}

/// Only an ALLOW implies anything.
fn covers_operation(entry: &Acl, wanted: AclOperation) -> bool {
    use AclOperation::*;
    let implied = match entry.operation {
        Read | Write | Delete | Alter => Describe,
        AlterConfigs => DescribeConfigs,
        other => other,
    };
    entry.operation == All
        || entry.operation == wanted
        || (entry.permission == AclPermission::Allow && implied == wanted)
}
