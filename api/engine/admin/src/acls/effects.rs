//! Pure functions that work out who gains and loses which access when ACL entries change.

use std::collections::{BTreeMap, BTreeSet};

use weir_base::wording::listed;
use weir_changes::Findings;
use weir_model::acls::{
    AccessChange, Acl, AclOperation, AclPattern, AclPermission, AclResourceType, CLUSTER_RESOURCE, WILDCARD,
    host_in_words, resource_in_words,
};

use super::evaluate::{AclDecision, AclIndex, EVERYONE, applies_to};
use super::hosts::HostMatcher;

/// What a principal may do to a resource from a host, before the change and after it.
#[derive(Clone)]
pub(super) struct AccessDifference {
    pub principal: String,
    pub host: String,
    pub resource_type: AclResourceType,
    pub resource_name: String,
    pub pattern: AclPattern,
    pub before: Vec<AclOperation>,
    pub after: Vec<AclOperation>,
}

type ResourcePattern<'a> = (AclResourceType, &'a str, AclPattern);

pub(super) struct AclComparison<'a> {
    /// The existing entries and the added ones.
    entries: Vec<&'a Acl>,
    edited: Vec<&'a Acl>,
    before: AclIndex<'a>,
    after: AclIndex<'a>,
}

fn resource(entry: &Acl) -> ResourcePattern<'_> {
    (entry.resource_type, &entry.resource_name, entry.pattern)
}

/// Whether some resource name matches both entries.
pub(super) fn overlap(a: &Acl, b: &Acl) -> bool {
    let includes = |wide: &Acl, narrow: &Acl| match wide.pattern {
        AclPattern::Literal => wide.resource_name == WILDCARD || resource(wide) == resource(narrow),
        AclPattern::Prefixed => narrow.resource_name.starts_with(&wide.resource_name),
    };
    a.resource_type == b.resource_type && (includes(a, b) || includes(b, a))
}

impl<'a> AclComparison<'a> {
    pub fn new(current: &'a [Acl], add: &'a [Acl], remove: &'a [Acl], hosts: HostMatcher) -> Self {
        let removed: BTreeSet<_> = remove.iter().collect();
        Self {
            entries: current.iter().chain(add).collect(),
            edited: add.iter().chain(remove).collect(),
            before: AclIndex::new(current, hosts),
            after: AclIndex::new(current.iter().filter(|entry| !removed.contains(entry)).chain(add), hosts),
        }
    }

    /// The entries that decide the access of the affected principals.
    pub fn relevant(&self) -> impl Iterator<Item = &'a Acl> {
        self.entries.iter().copied().filter(|entry| {
            let shares_principal =
                |edited: &Acl| applies_to(edited, &entry.principal) || applies_to(entry, &edited.principal);
            self.edited.iter().any(|edited| overlap(edited, entry) && shares_principal(edited))
        })
    }

    /// Each affected principal's access to every resource that its entries name. Rows that change come first.
    pub fn access(&self) -> Vec<AccessDifference> {
        let named: BTreeSet<&str> = self.edited.iter().map(|entry| entry.principal.as_str()).collect();
        let affected: BTreeSet<&str> = self.relevant().map(|entry| entry.principal.as_str()).collect();
        let mut by_principal: BTreeMap<&str, Vec<&Acl>> = BTreeMap::new();
        for entry in self
            .entries
            .iter()
            .filter(|entry| entry.principal == EVERYONE || affected.contains(&*entry.principal))
        {
            by_principal.entry(&entry.principal).or_default().push(entry);
        }
        let mut rows = Vec::new();
        for principal in affected {
            let own = [principal, EVERYONE].into_iter().filter_map(|name| by_principal.get(name)).flatten();
            for resource in own.map(|entry| resource(entry)).collect::<BTreeSet<_>>() {
                let found = self.access_to(principal, resource).into_iter();
                rows.extend(found.filter(|row| {
                    row.before != row.after || (named.contains(principal) && !row.after.is_empty())
                }));
            }
        }
        rows.sort_by_key(|row| row.before == row.after);
        rows
    }

    /// Returns a row for any host, and one for each particular host whose access differs from that.
    fn access_to(
        &self,
        principal: &str,
        (kind, name, pattern): ResourcePattern<'a>,
    ) -> Vec<AccessDifference> {
        let [mut before, mut after] =
            [&self.before, &self.after].map(|rules| rules.covering(kind, name, pattern));
        [&mut before, &mut after]
            .into_iter()
            .for_each(|covering| covering.0.retain(|entry| applies_to(entry, principal)));
        let row = |host: &str| AccessDifference {
            principal: principal.to_owned(),
            host: host.to_owned(),
            resource_type: kind,
            resource_name: name.to_owned(),
            pattern,
            before: before.allowed(principal, host, kind),
            after: after.allowed(principal, host, kind),
        };
        let hosts: BTreeSet<&str> =
            before.0.iter().chain(&after.0).map(|entry| entry.host.as_str()).collect();
        let anywhere = row(WILDCARD);
        let particular = hosts
            .into_iter()
            .map(row)
            .filter(|row| (&row.before, &row.after) != (&anywhere.before, &anywhere.after));
        [anywhere.clone()].into_iter().chain(particular).collect()
    }

    /// Warns when a resource gets its first ACL or loses its last. It returns true if principals that no
    /// entry names may lose access.
    pub fn note_first_and_last(&self, findings: &mut Findings) -> bool {
        let mut first = Vec::new();
        let mut last = Vec::new();
        for (kind, name, pattern) in self.edited.iter().map(|entry| resource(entry)).collect::<BTreeSet<_>>()
        {
            match [&self.before, &self.after].map(|rules| rules.covering(kind, name, pattern).0.is_empty()) {
                [true, false] => first.push(resource_in_words(kind, name, pattern)),
                [false, true] => last.push(resource_in_words(kind, name, pattern)),
                _ => {}
            }
        }
        let condition = "If the brokers set allow.everyone.if.no.acl.found";
        if !first.is_empty() {
            let message = format!(
                "This is the first ACL on {}. {condition}, everyone else loses access there.",
                listed(&first)
            );
            findings.note("first_acl", message);
        }
        if !last.is_empty() {
            let message = format!(
                "This removes the last ACL on {}. {condition}, everyone gains full access there.",
                listed(last)
            );
            findings.note("last_acl", message);
        }
        !first.is_empty()
    }

    /// Warns when a DENY overrides an ALLOW. It checks only the resources that the change is about, since
    /// others may be hidden from whoever reads the preview.
    pub fn note_overrides(&self, access: &[AccessDifference], findings: &mut Findings) {
        let mut overridden = BTreeSet::new();
        // An ALLOW that a DENY cancels outright gives no access, and so has no row.
        let edited = self.edited.iter().map(|entry| (&entry.principal, &entry.host, resource(entry)));
        let relevant = self.relevant().map(|entry| (&entry.principal, &entry.host, resource(entry)));
        let rows = access
            .iter()
            .filter(|row| row.before != row.after)
            .map(|row| (&row.principal, &row.host, (row.resource_type, &*row.resource_name, row.pattern)));
        for (principal, host, (kind, name, pattern)) in
            edited.chain(relevant).chain(rows).collect::<BTreeSet<_>>()
        {
            let covering = self.after.covering(kind, name, pattern);
            for operation in kind.operations() {
                if let AclDecision::Denied(deny, Some(allow)) = covering.decide(principal, host, *operation) {
                    overridden.insert(format!("{deny} overrides {allow}"));
                }
            }
        }
        if !overridden.is_empty() {
            findings.note("deny_overrides_allow", format!("A DENY always wins: {}.", listed(overridden)));
        }
    }

    /// Warns when Weir would lose its own access. Weir can't know which address the brokers see it at, so it
    /// tries each one that an entry names.
    pub fn note_lockout(&self, own: &str, findings: &mut Findings) {
        let cluster = (AclResourceType::Cluster, CLUSTER_RESOURCE, AclPattern::Literal);
        let touched =
            self.entries.iter().filter(|entry| self.edited.iter().any(|edited| overlap(edited, entry)));
        let mut lost_on_cluster = Vec::new();
        let mut lost_resources = Vec::new();
        for (kind, name, pattern) in
            touched.map(|entry| resource(entry)).chain([cluster]).collect::<BTreeSet<_>>()
        {
            let [before, after] =
                [&self.before, &self.after].map(|rules| rules.covering(kind, name, pattern));
            let named = before
                .0
                .iter()
                .chain(&after.0)
                .filter(|entry| applies_to(entry, own))
                .map(|entry| entry.host.as_str());
            let hosts: BTreeSet<_> = named.chain([WILDCARD]).collect();
            let is_lost = |operation: AclOperation, assume_open_by_default: bool| {
                hosts.iter().any(|host| {
                    let had = match before.decide(own, host, operation) {
                        AclDecision::Allowed(_) => true,
                        AclDecision::NoAcls if after.0.is_empty() => false,
                        AclDecision::NoAcls => {
                            assume_open_by_default
                                || after.0.iter().any(|entry| {
                                    entry.permission == AclPermission::Deny && applies_to(entry, own)
                                })
                        }
                        _ => false,
                    };
                    had && !matches!(after.decide(own, host, operation), AclDecision::Allowed(_))
                })
            };
            if (kind, name, pattern) == cluster {
                lost_on_cluster.extend(
                    [AclOperation::Alter, AclOperation::Describe]
                        .into_iter()
                        .filter(|needed| is_lost(*needed, true)),
                );
            } else if kind.operations().iter().any(|operation| is_lost(*operation, false)) {
                lost_resources.push(resource_in_words(kind, name, pattern));
            }
        }
        let unless = format!("Unless {own} is a super user");
        if !lost_on_cluster.is_empty() {
            let lost = listed(lost_on_cluster.iter().map(|operation| operation.as_str().to_uppercase()));
            let message = format!(
                "Weir would lock itself out. {unless}, it loses {lost} on the cluster, and could not undo \
                 this change."
            );
            findings.note("locks_weir_out", message);
        }
        if !lost_resources.is_empty() {
            findings.note(
                "limits_weir",
                format!("{unless}, Weir itself loses access to {}.", listed(lost_resources)),
            );
        }
    }
}

/// Gives a line such as "User:app loses READ on topic orders" for each operation in `from` and not in `to`.
pub(super) fn describe_difference<'a>(
    row: &'a AccessDifference,
    verb: &'a str,
    from: &'a [AclOperation],
    to: &'a [AclOperation],
) -> impl Iterator<Item = String> {
    let resource = resource_in_words(row.resource_type, &row.resource_name, row.pattern);
    let host = host_in_words(&row.host);
    let missing = from.iter().filter(|operation| !to.contains(operation));
    missing.map(move |operation| {
        format!("{} {verb} {} on {resource}{host}", row.principal, operation.as_str().to_uppercase())
    })
}

impl From<AccessDifference> for AccessChange {
    fn from(difference: AccessDifference) -> Self {
        let AccessDifference { principal, host, resource_type, resource_name, pattern, before, after } =
            difference;
        let [before, after] =
            [before, after].map(|operations| operations.into_iter().map(Into::into).collect());
        Self {
            principal,
            host,
            resource_type: resource_type.into(),
            resource_name,
            pattern: pattern.into(),
            before,
            after,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses entries such as "allow User:app read topic orders". A prefix ends in `*`, and a host may
    /// follow.
    fn entries(written: &[&str]) -> Vec<Acl> {
        let entry = |written: &&str| {
            let words: Vec<_> = written.split(' ').collect();
            let prefix = words[4].strip_suffix('*').filter(|prefix| !prefix.is_empty());
            Acl {
                permission: AclPermission::parse(words[0]).unwrap(),
                principal: words[1].into(),
                operation: AclOperation::parse(words[2]).unwrap(),
                resource_type: AclResourceType::parse(words[3]).unwrap(),
                resource_name: prefix.unwrap_or(words[4]).into(),
                pattern: if prefix.is_some() { AclPattern::Prefixed } else { AclPattern::Literal },
                host: words.get(5).unwrap_or(&WILDCARD).to_string(),
            }
        };
        written.iter().map(entry).collect()
    }

    fn effects(current: &[&str], add: &[&str], remove: &[&str]) -> (Vec<String>, Vec<String>) {
        let current = entries(current);
        let add = entries(add);
        let remove = entries(remove);
        let comparison = AclComparison::new(&current, &add, &remove, HostMatcher { has_ranges: true });
        let mut findings = Findings::default();
        let access = comparison.access();
        comparison.note_first_and_last(&mut findings);
        comparison.note_overrides(&access, &mut findings);
        comparison.note_lockout("User:weir", &mut findings);
        let words = access.iter().flat_map(|row| {
            describe_difference(row, "loses", &row.before, &row.after).chain(describe_difference(
                row,
                "gains",
                &row.after,
                &row.before,
            ))
        });
        (words.collect(), findings.codes().1.into_iter().map(str::to_owned).collect())
    }

    #[test]
    fn a_removal_loses_only_what_nothing_else_gives() {
        let read = "allow User:app read topic orders";
        let (words, notices) = effects(&[read, "allow User:app write topic ord*"], &[], &[read]);
        assert_eq!((words, notices), (vec!["User:app loses READ on topic orders".into()], vec![]));
        assert_eq!(effects(&[read, "allow User:* all topic *"], &[], &[read]).0, [""; 0]);
        assert_eq!(effects(&[read], &[], &[read]).1, ["last_acl"]);
    }

    #[test]
    fn a_deny_for_everyone_reaches_each_principal_and_spares_what_was_implied() {
        let (words, notices) =
            effects(&["allow User:app read topic orders"], &["deny User:* read topic ord* 10.0.0.7"], &[]);
        assert_eq!(words, ["User:app loses READ on topic orders from 10.0.0.7"]);
        assert!(notices.contains(&"deny_overrides_allow".into()));
    }

    #[test]
    fn an_allow_under_a_deny_gains_nothing() {
        let (words, notices) =
            effects(&["deny User:app all topic *"], &["allow User:app read topic orders"], &[]);
        assert_eq!((words, notices), (vec![], vec!["deny_overrides_allow".into()]));
    }

    #[test]
    fn weir_warns_before_it_locks_itself_out() {
        let own = "allow User:weir alter cluster kafka-cluster";
        let other = "allow User:ops all cluster kafka-cluster";
        assert_eq!(effects(&[own, other], &[], &[own]).1, ["locks_weir_out"]);
        assert_eq!(effects(&[], &[other], &[]).1, ["first_acl", "locks_weir_out"]);
        assert_eq!(effects(&[], &[other, own], &[]).1, ["first_acl"]);
        assert_eq!(
            effects(&["allow User:weir all topic *"], &["deny User:* read topic orders"], &[]).1,
            ["deny_overrides_allow", "limits_weir"]
        );
    }
}
