//! From a desired state and the real one to the requests that lead there, as a pure function.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use weir_model::access::matches_any;
use weir_model::settings::is_same_value;
use weir_model::state::{State, TopicState};

use super::file::holder;
use super::file::{Desired, Topic};
use crate::cli::topics::path;

#[derive(Default)]
pub struct Difference {
    /// In an order in which none makes a later one stale, with deletions last.
    pub requests: Vec<Request>,
    /// What no change can bring about.
    pub impossible: Vec<String>,
    /// What only `--prune` would delete.
    pub spared: Vec<String>,
}

pub struct Request {
    pub summary: String,
    pub path: String,
    pub body: Value,
}

impl Difference {
    pub fn between(desired: &Desired, state: &State, prunes: bool) -> Self {
        let (mut difference, real) =
            (Self::default(), BTreeMap::from_iter(state.topics.iter().map(|topic| (&topic.name, topic))));
        for (name, wanted) in &desired.topics {
            match real.get(name) {
                Some(real) => {
                    difference.of_topic(wanted, real, prunes && matches_any(&desired.scope.topics, name))
                }
                None => {
                    let body = json!({
                        "name": name, "partition_count": wanted.partitions,
                        "replication_factor": wanted.replicas, "settings": wanted.settings,
                    });
                    difference.add(format!("Create the topic {name}"), "~/topic-creations".into(), body);
                }
            }
        }
        difference.of_acls(desired, state, prunes);
        difference.of_quotas(desired, state, prunes);
        for name in real
            .into_keys()
            .filter(|name| matches_any(&desired.scope.topics, name) && !desired.topics.contains_key(*name))
        {
            match prunes {
                true => {
                    difference.add(format!("Delete the topic {name}"), path(name, "/deletions"), json!({}))
                }
                false => difference.spared.push(format!("the topic {name}")),
            }
        }
        difference
    }

    fn add(&mut self, summary: String, path: String, body: Value) {
        self.requests.push(Request { summary, path, body });
    }

    fn of_topic(
        &mut self,
        wanted: &Topic,
        TopicState { name, partitions, replicas, settings }: &TopicState,
        prunes: bool,
    ) {
        let set = BTreeMap::from_iter(
            wanted
                .settings
                .iter()
                .filter(|(key, value)| !settings.get(*key).is_some_and(|real| is_same_value(real, value))),
        );
        let left_out =
            settings.keys().filter(|key| wanted.has_settings && !wanted.settings.contains_key(*key));
        let mut remove = Vec::from_iter(left_out);
        if !prunes {
            self.spared.extend(remove.drain(..).map(|key| format!("{key} of {name}")));
        }
        if !set.is_empty() || !remove.is_empty() {
            let edits = set
                .iter()
                .map(|(key, value)| format!("set {key} to {value}"))
                .chain(remove.iter().map(|key| format!("remove {key}")));
            self.add(
                format!("On {name}, {}", Vec::from_iter(edits).join(", ")),
                path(name, "/config-changes"),
                json!({"set": set, "remove": remove}),
            );
        }
        if wanted.partitions > *partitions {
            let summary = format!("Take {name} from {partitions} partitions to {}", wanted.partitions);
            self.add(
                summary,
                path(name, "/partition-additions"),
                json!({"partition_count": wanted.partitions}),
            );
        } else if wanted.partitions < *partitions {
            self.impossible.push(format!(
                "{name} has {partitions} partitions, and Kafka can't take it down to {}.",
                wanted.partitions
            ));
        }
        if let Some(wanted) = wanted.replicas.filter(|wanted| wanted != replicas) {
            self.impossible.push(format!(
                "{name} has {replicas} replicas, and not {wanted}. Change that with weir reassignments \
                 replicas."
            ));
        }
    }

    fn of_quotas(&mut self, desired: &Desired, state: &State, prunes: bool) {
        let Some(real) = &state.quotas else {
            let is_needed = !desired.quotas.is_empty() || prunes && !desired.scope.principals.is_empty();
            return self
                .impossible
                .extend(is_needed.then(|| "The quotas can't be read: they are not permitted.".into()));
        };
        let (real, none) =
            (BTreeMap::from_iter(real.iter().map(|quota| (&quota.entity, &quota.limits))), BTreeMap::new());
        let is_in_scope =
            |entity| holder(entity).is_some_and(|name| matches_any(&desired.scope.principals, &name));
        let in_scope = real.keys().copied().filter(|entity| is_in_scope(entity));
        for entity in BTreeSet::from_iter(desired.quotas.keys().chain(in_scope)) {
            let Some(wanted) = desired.quotas.get(entity).or(prunes.then_some(&none)) else {
                self.spared.push(format!("the quota of {entity}"));
                continue;
            };
            let real = real.get(entity).copied().unwrap_or(&none);
            let set = BTreeMap::from_iter(wanted.iter().filter(|(key, value)| real.get(*key) != Some(value)));
            let mut remove = Vec::from_iter(real.keys().filter(|key| !wanted.contains_key(*key)));
            if !(prunes && is_in_scope(entity)) {
                self.spared.extend(remove.drain(..).map(|key| format!("{key} of the quota of {entity}")));
            }
            if !set.is_empty() || !remove.is_empty() {
                self.add(
                    format!("Change the quota of {entity}"),
                    "~/quota-changes".into(),
                    json!({"entity": entity, "set": set, "remove": remove}),
                );
            }
        }
    }

    fn of_acls(&mut self, desired: &Desired, state: &State, prunes: bool) {
        let Some(real) = state.acls.as_ref().map(BTreeSet::from_iter) else {
            let is_needed = !desired.acls.is_empty() || prunes && !desired.scope.principals.is_empty();
            return self.impossible.extend(is_needed.then(|| {
                "The ACLs can't be read: the cluster has no authorizer, or they are not permitted.".into()
            }));
        };
        let add = Vec::from_iter(desired.acls.iter().filter(|acl| !real.contains(acl)));
        let mut remove = Vec::from_iter(real.into_iter().filter(|acl| {
            matches_any(&desired.scope.principals, &acl.principal) && !desired.acls.contains(acl)
        }));
        if !prunes {
            self.spared.extend(remove.drain(..).map(ToString::to_string));
        }
        if !add.is_empty() || !remove.is_empty() {
            let edits = add
                .iter()
                .map(|acl| format!("add {acl}"))
                .chain(remove.iter().map(|acl| format!("remove {acl}")));
            self.add(
                format!("In the ACLs, {}", Vec::from_iter(edits).join(", ")),
                "~/acl-changes".into(),
                json!({"add": add, "remove": remove}),
            );
        }
    }
}
