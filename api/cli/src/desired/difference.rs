//! Works out the changes that lead from the real state to the desired one. It sends nothing.

use std::collections::{BTreeMap, BTreeSet};

use weir_client::{Call, acls, principals, topics};
use weir_model::access::matches_any;
use weir_model::acls::{AclChange, OpenAcl};
use weir_model::changes::topics::{ConfigChange, PartitionAddition, TopicCreation};
use weir_model::changes::{Change, NoFields};
use weir_model::principals::QuotaChange;
use weir_model::settings::is_same_value;
use weir_model::state::{State, TopicState};

use super::connectors::ReferencedSettings;
use super::file::{Desired, Topic, principal_of};
use crate::exit::{Exit, Failure, Result};

#[derive(Default)]
pub struct Difference {
    /// In an order in which none makes a later one stale.
    pub requests: Vec<Request>,
    /// They come after all other changes.
    pub deletions: Vec<Request>,
    /// What can be previewed only after some of the requests have been applied.
    pub later: Vec<String>,
    /// The deletions that can be previewed only after others have been applied.
    pub later_deletions: Vec<String>,
    /// What no change can bring about.
    pub impossible: Vec<String>,
    /// What only `--prune` would delete.
    pub not_pruned: Vec<String>,
    pub notes: Vec<String>,
    pub referenced_settings: Vec<ReferencedSettings>,
}

pub struct Request {
    pub summary: String,
    pub preview: Call<Change>,
    /// Only the server knows whether there is a difference, as for a secret.
    pub may_change_nothing: bool,
    /// For each secret that is kept because its variable is not set, the setting and that variable.
    pub unset_variables: BTreeMap<String, String>,
}

impl Request {
    pub fn new(summary: String, preview: Call<Change>) -> Self {
        Self { summary, preview, may_change_nothing: false, unset_variables: BTreeMap::new() }
    }
}

impl Difference {
    /// It covers topics, ACLs and quotas.
    pub fn between(cluster: &str, desired: &Desired, state: &State, prunes: bool) -> Self {
        let mut difference = Self::default();
        let real = BTreeMap::from_iter(state.topics.iter().map(|topic| (&topic.name, topic)));
        for (name, wanted) in &desired.topics {
            if let Some(real) = real.get(name) {
                let prunes = prunes && matches_any(&desired.scope.topics, name);
                difference.of_topic(cluster, wanted, real, prunes);
            } else {
                let creation = TopicCreation {
                    name: name.clone(),
                    partition_count: wanted.partitions,
                    replication_factor: wanted.replicas,
                    settings: Some(wanted.settings.clone()),
                };
                let preview = topics::preview_topic_creation(cluster, &creation);
                difference.add(format!("Create the topic {name}"), preview);
            }
        }
        difference.of_acls(cluster, desired, state, prunes);
        difference.of_quotas(cluster, desired, state, prunes);
        for name in real
            .into_keys()
            .filter(|name| matches_any(&desired.scope.topics, name) && !desired.topics.contains_key(*name))
        {
            if prunes {
                let preview = topics::preview_topic_deletion(cluster, name, &NoFields {});
                difference.delete(format!("Delete the topic {name}"), preview);
            } else {
                difference.not_pruned.push(format!("the topic {name}"));
            }
        }
        difference
    }

    /// A section that is absent or not permitted blocks a plan that needs it. Any other failure is passed on.
    pub fn unreadable(section: &str, failure: Failure, is_needed: bool) -> Result<Self> {
        if !matches!(failure.exit, Exit::Denied | Exit::NotFound) {
            return Err(failure);
        }
        let line = format!(
            "The {section} can't be read: {}. To plan the rest, add --without {section}.",
            failure.message
        );
        let mut difference = Self::default();
        let list = if is_needed { &mut difference.impossible } else { &mut difference.notes };
        list.push(line);
        Ok(difference)
    }

    /// Adds a section that builds on this one, and so is created after it and deleted before it.
    pub fn append(&mut self, next: Self) {
        self.requests.extend(next.requests);
        let earlier = std::mem::replace(&mut self.deletions, next.deletions);
        self.deletions.extend(earlier);
        self.later.extend(next.later);
        self.later_deletions.extend(next.later_deletions);
        self.impossible.extend(next.impossible);
        self.not_pruned.extend(next.not_pruned);
        self.notes.extend(next.notes);
        self.referenced_settings.extend(next.referenced_settings);
    }

    /// Puts the deletions at the end of the requests, or of what is left for later if there is any such thing.
    pub fn put_deletions_last(&mut self) {
        if self.later.is_empty() {
            self.requests.append(&mut self.deletions);
        }
        self.later.extend(self.deletions.drain(..).map(|deletion| deletion.summary));
        self.later.append(&mut self.later_deletions);
    }

    pub fn add(&mut self, summary: String, preview: Call<Change>) {
        self.requests.push(Request::new(summary, preview));
    }

    pub fn delete(&mut self, summary: String, preview: Call<Change>) {
        self.deletions.push(Request::new(summary, preview));
    }

    fn of_topic(
        &mut self,
        cluster: &str,
        wanted: &Topic,
        TopicState { name, partitions, replicas, settings }: &TopicState,
        prunes: bool,
    ) {
        let set = BTreeMap::from_iter(
            wanted
                .settings
                .iter()
                .filter(|(key, value)| !settings.get(*key).is_some_and(|real| is_same_value(real, value)))
                .map(|(key, value)| (key.clone(), value.clone())),
        );
        let left_out =
            settings.keys().filter(|key| wanted.has_settings && !wanted.settings.contains_key(*key));
        let mut remove = Vec::from_iter(left_out.cloned());
        if !prunes {
            self.not_pruned.extend(remove.drain(..).map(|key| format!("{key} of {name}")));
        }
        if !set.is_empty() || !remove.is_empty() {
            let edits = set
                .iter()
                .map(|(key, value)| format!("set {key} to {value}"))
                .chain(remove.iter().map(|key| format!("remove {key}")));
            let summary = format!("On {name}, {}", Vec::from_iter(edits).join(", "));
            let change = ConfigChange { set: Some(set), remove: Some(remove) };
            self.add(summary, topics::preview_config_change(cluster, name, &change));
        }
        if wanted.partitions > *partitions {
            let summary = format!("Increase {name} from {partitions} partitions to {}", wanted.partitions);
            let addition = PartitionAddition { partition_count: wanted.partitions };
            self.add(summary, topics::preview_partition_addition(cluster, name, &addition));
        } else if wanted.partitions < *partitions {
            self.impossible.push(format!(
                "{name} has {partitions} partitions, and Kafka can't reduce that to {}.",
                wanted.partitions
            ));
        }
        if let Some(wanted) = wanted.replicas.filter(|wanted| wanted != replicas) {
            self.impossible.push(format!(
                "{name} has a replication factor of {replicas}, not {wanted}. Change it with weir \
                 reassignments replicas."
            ));
        }
    }

    fn of_quotas(&mut self, cluster: &str, desired: &Desired, state: &State, prunes: bool) {
        let Some(real) = &state.quotas else {
            let is_needed = !desired.quotas.is_empty() || prunes && !desired.scope.principals.is_empty();
            return self.impossible.extend(is_needed.then(|| {
                "The quotas can't be read: permission to read them is missing, or the brokers do not \
                 support them."
                    .into()
            }));
        };
        let real = BTreeMap::from_iter(real.iter().map(|quota| (&quota.entity, &quota.limits)));
        let none = BTreeMap::new();
        let is_in_scope =
            |entity| principal_of(entity).is_some_and(|name| matches_any(&desired.scope.principals, &name));
        let in_scope = real.keys().copied().filter(|entity| is_in_scope(entity));
        for entity in BTreeSet::from_iter(desired.quotas.keys().chain(in_scope)) {
            let Some(wanted) = desired.quotas.get(entity).or(prunes.then_some(&none)) else {
                self.not_pruned.push(format!("the quota of {entity}"));
                continue;
            };
            let real = real.get(entity).copied().unwrap_or(&none);
            let differing = wanted.iter().filter(|(key, value)| real.get(*key) != Some(value));
            let set = BTreeMap::from_iter(differing.map(|(key, value)| (key.clone(), *value)));
            let mut remove = Vec::from_iter(real.keys().filter(|key| !wanted.contains_key(*key)).cloned());
            if !(prunes && is_in_scope(entity)) {
                self.not_pruned.extend(remove.drain(..).map(|key| format!("{key} of the quota of {entity}")));
            }
            if !set.is_empty() || !remove.is_empty() {
                let change = QuotaChange { entity: entity.clone(), set: Some(set), remove: Some(remove) };
                let preview = principals::preview_quota_change(cluster, &change);
                self.add(format!("Change the quota of {entity}"), preview);
            }
        }
    }

    fn of_acls(&mut self, cluster: &str, desired: &Desired, state: &State, prunes: bool) {
        let Some(real) = state.acls.as_ref().map(BTreeSet::<&OpenAcl>::from_iter) else {
            let is_needed = !desired.acls.is_empty() || prunes && !desired.scope.principals.is_empty();
            return self.impossible.extend(is_needed.then(|| {
                "The ACLs can't be read: the cluster has no authorizer, permission to read them is \
                 missing, or the brokers do not support them."
                    .into()
            }));
        };
        let known = BTreeSet::from_iter(real.iter().copied().filter_map(OpenAcl::known));
        let add = Vec::from_iter(desired.acls.difference(&known).cloned());
        let mut remove = Vec::new();
        for entry in real.into_iter().filter(|acl| matches_any(&desired.scope.principals, &acl.principal)) {
            match entry.known() {
                Some(acl) if desired.acls.contains(&acl) => {}
                _ if !prunes => self.not_pruned.push(entry.to_string()),
                Some(acl) => remove.push(acl),
                None => self.impossible.push(format!(
                    "{entry} can't be removed, because this CLI does not know part of that ACL. Upgrade \
                     the CLI to the server's version."
                )),
            }
        }
        if !add.is_empty() || !remove.is_empty() {
            let edits = add
                .iter()
                .map(|acl| format!("add {acl}"))
                .chain(remove.iter().map(|acl| format!("remove {acl}")));
            let summary = format!("In the ACLs, {}", Vec::from_iter(edits).join(", "));
            let change = AclChange { add: Some(add), remove: Some(remove) };
            self.add(summary, acls::preview_acl_change(cluster, &change));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(name: &str) -> Difference {
        let preview = || topics::preview_topic_deletion("eu", name, &NoFields {});
        let mut difference = Difference::default();
        difference.add(format!("create {name}"), preview());
        difference.delete(format!("delete {name}"), preview());
        difference
    }

    #[test]
    fn nothing_is_deleted_until_everything_else_is_there() {
        let ordered = |later: &[&str]| {
            let mut all = section("topic");
            all.append(section("connector"));
            all.later.extend(later.iter().map(|line| (*line).to_owned()));
            all.put_deletions_last();
            let now = Vec::from_iter(all.requests.into_iter().map(|request| request.summary));
            format!("{}; {}", now.join(", "), all.later.join(", "))
        };
        assert_eq!(ordered(&[]), "create topic, create connector, delete connector, delete topic; ");
        assert_eq!(
            ordered(&["register"]),
            "create topic, create connector; register, delete connector, delete topic"
        );
    }
}
