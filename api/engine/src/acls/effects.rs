//! Who gains and loses what when entries change, as pure functions.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::acls::{
    AccessChange, Acl, AclOperation, AclPattern, AclPermission, AclResourceType, CLUSTER_RESOURCE, WILDCARD,
    host_in_words, resource_in_words,
};

use super::evaluate::{Decision, EVERYONE, Rules, is_for};
use super::hosts::Hosts;
use crate::changes::Findings;
use crate::wording::listed;

type Resource<'a> = (AclResourceType, &'a str, AclPattern);

pub(super) struct Comparison<'a> {
    /// Those before and those added.
    entries: Vec<&'a Acl>,
    staged: Vec<&'a Acl>,
    before: Rules<'a>,
    after: Rules<'a>,
}

fn resource(entry: &Acl) -> Resource<'_> {
    (entry.resource_type, &entry.resource_name, entry.pattern)
}

/// Whether some name is covered by both.
pub(super) fn overlap(a: &Acl, b: &Acl) -> bool {
    let includes = |wide: &Acl, narrow: &Acl| match wide.pattern {
        AclPattern::Literal => wide.resource_name == WILDCARD || resource(wide) == resource(narrow),
        AclPattern::Prefixed => narrow.resource_name.starts_with(&wide.resource_name),
    };
    a.resource_type == b.resource_type && (includes(a, b) || includes(b, a))
}

impl<'a> Comparison<'a> {
    pub fn new(current: &'a [Acl], add: &'a [Acl], remove: &'a [Acl], hosts: Hosts) -> Self {
        let removed: BTreeSet<_> = remove.iter().collect();
        Self {
            entries: current.iter().chain(add).collect(),
            staged: add.iter().chain(remove).collect(),
            before: Rules::new(current, hosts),
            after: Rules::new(current.iter().filter(|entry| !removed.contains(entry)).chain(add), hosts),
        }
    }

    /// The entries on which the outcome for the affected principals depends.
    pub fn relevant(&self) -> impl Iterator<Item = &'a Acl> {
        self.entries.iter().copied().filter(|entry| {
            let shares_principal =
                |staged: &Acl| is_for(staged, &entry.principal) || is_for(entry, &staged.principal);
            self.staged.iter().any(|staged| overlap(staged, entry) && shares_principal(staged))
        })
    }

    /// Each affected principal's access to everything that its entries name, with what changes first.
    pub fn access(&self) -> Vec<AccessChange> {
        let named: BTreeSet<&str> = self.staged.iter().map(|entry| entry.principal.as_str()).collect();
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

    /// From any host, and from each particular one for which it differs.
    fn access_to(&self, principal: &str, (kind, name, pattern): Resource<'a>) -> Vec<AccessChange> {
        let [mut before, mut after] =
            [&self.before, &self.after].map(|rules| rules.covering(kind, name, pattern));
        [&mut before, &mut after]
            .into_iter()
            .for_each(|covering| covering.0.retain(|entry| is_for(entry, principal)));
        let row = |host: &str| AccessChange {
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

    /// Says whether someone whom no entry names may lose access.
    pub fn note_first_and_last(&self, findings: &mut Findings) -> bool {
        let (mut first, mut last) = (Vec::new(), Vec::new());
        for (kind, name, pattern) in self.staged.iter().map(|entry| resource(entry)).collect::<BTreeSet<_>>()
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

    /// Only on the resources that the change is about, since others may be hidden from whoever reads it.
    pub fn note_overrides(&self, access: &[AccessChange], findings: &mut Findings) {
        let mut overridden = BTreeSet::new();
        // An ALLOW that a DENY cancels outright gives no access, and so has no row.
        let staged = self.staged.iter().map(|entry| (&entry.principal, &entry.host, resource(entry)));
        let relevant = self.relevant().map(|entry| (&entry.principal, &entry.host, resource(entry)));
        let rows = access
            .iter()
            .filter(|row| row.before != row.after)
            .map(|row| (&row.principal, &row.host, (row.resource_type, &*row.resource_name, row.pattern)));
        for (principal, host, (kind, name, pattern)) in
            staged.chain(relevant).chain(rows).collect::<BTreeSet<_>>()
        {
            let covering = self.after.covering(kind, name, pattern);
            for operation in kind.operations() {
                if let Decision::Denied(deny, Some(allow)) = covering.decide(principal, host, *operation) {
                    overridden.insert(format!("{deny} overrides {allow}"));
                }
            }
        }
        if !overridden.is_empty() {
            findings.note("deny_overrides_allow", format!("A DENY always wins: {}.", listed(overridden)));
        }
    }

    /// Weir can't know the address that the brokers see it at, so it tries each that an entry names.
    pub fn note_lockout(&self, own: &str, findings: &mut Findings) {
        let cluster = (AclResourceType::Cluster, CLUSTER_RESOURCE, AclPattern::Literal);
        let touched =
            self.entries.iter().filter(|entry| self.staged.iter().any(|staged| overlap(staged, entry)));
        let (mut of_acls, mut of_others) = (Vec::new(), Vec::new());
        for (kind, name, pattern) in
            touched.map(|entry| resource(entry)).chain([cluster]).collect::<BTreeSet<_>>()
        {
            let [before, after] =
                [&self.before, &self.after].map(|rules| rules.covering(kind, name, pattern));
            let named = before
                .0
                .iter()
                .chain(&after.0)
                .filter(|entry| is_for(entry, own))
                .map(|entry| entry.host.as_str());
            let hosts: BTreeSet<_> = named.chain([WILDCARD]).collect();
            let is_lost = |operation: AclOperation, counts_open: bool| {
                hosts.iter().any(|host| {
                    let had = match before.decide(own, host, operation) {
                        Decision::Allowed(_) => true,
                        Decision::NoAcls if after.0.is_empty() => false,
                        Decision::NoAcls => {
                            counts_open
                                || after.0.iter().any(|entry| {
                                    entry.permission == AclPermission::Deny && is_for(entry, own)
                                })
                        }
                        _ => false,
                    };
                    had && !matches!(after.decide(own, host, operation), Decision::Allowed(_))
                })
            };
            if (kind, name, pattern) == cluster {
                of_acls.extend(
                    [AclOperation::Alter, AclOperation::Describe]
                        .into_iter()
                        .filter(|needed| is_lost(*needed, true)),
                );
            } else if kind.operations().iter().any(|operation| is_lost(*operation, false)) {
                of_others.push(resource_in_words(kind, name, pattern));
            }
        }
        let unless = format!("Unless {own} is a super user");
        if !of_acls.is_empty() {
            let lost = listed(of_acls.iter().map(|operation| operation.as_str().to_uppercase()));
            let message = format!(
                "Weir would lock itself out. {unless}, it loses {lost} on the cluster, and could not undo \
                 this."
            );
            findings.note("locks_weir_out", message);
        }
        if !of_others.is_empty() {
            findings
                .note("limits_weir", format!("{unless}, Weir itself loses access to {}.", listed(of_others)));
        }
    }
}

/// "User:app loses READ on topic orders", for each operation in `from` and not in `to`.
pub(super) fn in_words<'a>(
    row: &'a AccessChange,
    verb: &'a str,
    from: &'a [AclOperation],
    to: &'a [AclOperation],
) -> impl Iterator<Item = String> {
    let (resource, host) =
        (resource_in_words(row.resource_type, &row.resource_name, row.pattern), host_in_words(&row.host));
    let missing = from.iter().filter(|operation| !to.contains(operation));
    missing.map(move |operation| {
        format!("{} {verb} {} on {resource}{host}", row.principal, operation.as_str().to_uppercase())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is "allow User:app read topic orders", with `*` after a prefix and perhaps a host at the end.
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
        let (current, add, remove) = (entries(current), entries(add), entries(remove));
        let (comparison, mut findings) =
            (Comparison::new(&current, &add, &remove, Hosts { has_ranges: true }), Findings::default());
        let access = comparison.access();
        comparison.note_first_and_last(&mut findings);
        comparison.note_overrides(&access, &mut findings);
        comparison.note_lockout("User:weir", &mut findings);
        let words = access.iter().flat_map(|row| {
            in_words(row, "loses", &row.before, &row.after).chain(in_words(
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
