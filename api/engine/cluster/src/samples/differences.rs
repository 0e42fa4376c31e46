//! Finds what differs between two samples, so that open pages can be told.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use weir_base::access::NameKind;
use weir_base::signals::Invalidation;

use super::sample::Sample;

pub(crate) fn differences_between(
    cluster: &str,
    before: Option<&Sample>,
    after: Option<&Sample>,
) -> Invalidation {
    let cluster = cluster.to_owned();
    let sampled_at = after.map(|sample| sample.taken_at);
    let (Some(before), Some(after)) = (before, after) else {
        return Invalidation { cluster, sampled_at, everything: true, ..Invalidation::default() };
    };
    let groups = changed_keys(&before.groups, &after.groups);
    let mut topics = changed_keys(&before.topics, &after.topics);
    // A topic's page lists its consumers.
    let changed = groups.iter().flat_map(|name| [before.groups.get(name), after.groups.get(name)]).flatten();
    topics.extend(changed.flat_map(|group| &group.topics).map(|lag| lag.topic.clone()));
    let reachability =
        |sample: &Sample| sample.brokers.iter().map(|broker| (broker.id, broker.probe.is_ok())).collect();
    let reachable_before: Vec<_> = reachability(before);
    let reachable_after: Vec<_> = reachability(after);
    Invalidation {
        cluster,
        sampled_at,
        everything: reachable_before != reachable_after,
        names: [(NameKind::Group, groups), (NameKind::Topic, topics)].into(),
        is_about_definitions: false,
    }
}

fn changed_keys<T: PartialEq>(
    before: &BTreeMap<Arc<str>, T>,
    after: &BTreeMap<Arc<str>, T>,
) -> BTreeSet<Arc<str>> {
    let changed = after.iter().filter(|(name, value)| before.get(*name) != Some(value)).map(|(name, _)| name);
    changed.chain(before.keys().filter(|name| !after.contains_key(*name))).cloned().collect()
}
