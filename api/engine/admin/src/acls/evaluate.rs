//! Pure functions that reproduce the decisions of Kafka's standard authorizer. They ignore super users.

use std::collections::HashMap;

use weir_model::acls::{Acl, AclOperation, AclPattern, AclPermission, AclResourceType, WILDCARD};

use super::hosts::HostMatcher;

pub(super) const EVERYONE: &str = "User:*";

/// ACL entries, indexed by their resource pattern.
pub(super) struct AclIndex<'a>(HashMap<(AclResourceType, AclPattern, &'a str), Vec<&'a Acl>>, HostMatcher);

/// The entries that cover one resource, for any principal.
pub(super) struct CoveringAcls<'a>(pub Vec<&'a Acl>, HostMatcher);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum AclDecision<'a> {
    Allowed(&'a Acl),
    /// It holds the DENY, and the ALLOW that this overrides if there is one.
    Denied(&'a Acl, Option<&'a Acl>),
    NotAllowed,
    NoAcls,
}

impl<'a> AclIndex<'a> {
    pub fn new(entries: impl IntoIterator<Item = &'a Acl>, hosts: HostMatcher) -> Self {
        let mut by_resource: HashMap<_, Vec<_>> = HashMap::new();
        for entry in entries {
            by_resource
                .entry((entry.resource_type, entry.pattern, entry.resource_name.as_str()))
                .or_default()
                .push(entry);
        }
        Self(by_resource, hosts)
    }

    /// Finds the entries that cover a resource. For a prefix or the wildcard, an entry must cover every name
    /// that it stands for.
    pub fn covering(&self, kind: AclResourceType, name: &'a str, pattern: AclPattern) -> CoveringAcls<'a> {
        let is_wildcard = pattern == AclPattern::Literal && name == WILDCARD;
        let exact = (pattern == AclPattern::Literal && !is_wildcard).then_some((AclPattern::Literal, name));
        let prefixes =
            name.char_indices().rev().map(|(at, last)| (AclPattern::Prefixed, &name[..at + last.len_utf8()]));
        let patterns = exact
            .into_iter()
            .chain(prefixes.filter(|_| !is_wildcard))
            .chain([(AclPattern::Literal, WILDCARD)]);
        CoveringAcls(
            patterns
                .filter_map(|(pattern, name)| self.0.get(&(kind, pattern, name)))
                .flatten()
                .copied()
                .collect(),
            self.1,
        )
    }
}

impl<'a> CoveringAcls<'a> {
    /// `host` is an address or a range. The wildcard stands for a host that no entry names.
    pub fn decide(&self, principal: &str, host: &str, operation: AclOperation) -> AclDecision<'a> {
        let first = |permission| {
            self.0.iter().copied().find(|entry| {
                entry.permission == permission
                    && covers_operation(entry, operation)
                    && applies_to(entry, principal)
                    && self.1.covers(&entry.host, host)
            })
        };
        match (first(AclPermission::Deny), first(AclPermission::Allow)) {
            (Some(deny), allow) => AclDecision::Denied(deny, allow),
            (None, Some(allow)) => AclDecision::Allowed(allow),
            (None, None) if self.0.is_empty() => AclDecision::NoAcls,
            (None, None) => AclDecision::NotAllowed,
        }
    }

    pub fn allowed(&self, principal: &str, host: &str, kind: AclResourceType) -> Vec<AclOperation> {
        let is_allowed = |operation: &AclOperation| {
            matches!(self.decide(principal, host, *operation), AclDecision::Allowed(_))
        };
        kind.operations().iter().copied().filter(is_allowed).collect()
    }
}

pub(super) fn applies_to(entry: &Acl, principal: &str) -> bool {
    entry.principal == principal || entry.principal == EVERYONE
}

/// An ALLOW implies other operations, as READ implies DESCRIBE. A DENY does not.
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
