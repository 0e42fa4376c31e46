//! Finds every group that consumes given topics, for changes that delete records. Kafka has no index from a
//! topic to its groups, and the sample may lack a new group, so all groups are fetched.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::Scope;
use weir_base::wording::counted;
use weir_changes::{Context, Findings, UNREADABLE};
use weir_cluster::acl_codes::operation_code;
use weir_cluster::samples::{FetchedGroup, list_groups_now, read_groups};
use weir_model::acls::AclOperation;
use weir_model::changes::topics::GroupLoss;
use weir_protocol::{Error, TopicPartition};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ConsumingGroup {
    pub group: String,
    /// How many of the offsets to be deleted the group has not read.
    pub unread: i64,
    member_count: Option<usize>,
}

#[derive(Default)]
pub(crate) struct ConsumingGroups {
    groups: Vec<(ConsumingGroup, GroupPositions)>,
    denied: usize,
    /// Without DESCRIBE on the cluster, Kafka lists only the groups that Weir may describe.
    is_cluster_denied: bool,
    /// Why some groups, or Weir's rights to them, can never be read from these brokers.
    unsupported: Option<Error>,
    failure: Option<Error>,
}

struct GroupPositions {
    /// The topics on which the group has a commit or an assignment.
    topics: BTreeSet<Arc<str>>,
    commits: BTreeMap<TopicPartition, i64>,
}

/// The offsets that a change deletes.
pub(crate) type OffsetsToDelete = BTreeMap<TopicPartition, Range<i64>>;

pub(crate) async fn consuming_groups_of(
    context: &Context,
    is_wanted: impl Fn(&str) -> bool,
) -> ConsumingGroups {
    let client = context.client();
    let budget = &context.budget;
    let mut found = ConsumingGroups::default();
    let ((listings, incomplete), rights) =
        tokio::join!(list_groups_now(client, budget), client.rights_on_cluster(budget));
    found.unsupported = rights.as_ref().err().filter(|cause| cause.is_unsupported()).cloned();
    found.is_cluster_denied =
        rights.is_ok_and(|rights| !rights.allows(operation_code(AclOperation::Describe)));
    found.failure = incomplete;
    for fetched in read_groups(client, listings.into_values().collect(), budget).await {
        if fetched.is_gone() {
            continue;
        }
        let FetchedGroup { listing, description, offsets } = &fetched;
        match [offsets.as_ref().err(), description.as_ref().err().filter(|_| !fetched.is_not_found())]
            .into_iter()
            .flatten()
            .next()
        {
            Some(cause) if cause.is_denied() => found.denied += 1,
            Some(cause) if cause.is_unsupported() => found.unsupported = Some(cause.clone()),
            Some(cause) => found.failure = Some(cause.clone()),
            None => {}
        }
        let on_topic = offsets.iter().flatten().filter(|offset| is_wanted(&offset.key.topic));
        let commits: BTreeMap<_, _> =
            on_topic.filter_map(|offset| Some((offset.key.clone(), offset.offset.clone().ok()??))).collect();
        let members = description.as_ref().ok().map(|description| &description.members);
        let assigned = members.into_iter().flatten().flat_map(|member| member.assignment.iter().flatten());
        let keys = commits.keys().chain(assigned.filter(|key| is_wanted(&key.topic)));
        let topics = BTreeSet::from_iter(keys.map(|key| key.topic.clone()));
        if !topics.is_empty() {
            let group = ConsumingGroup {
                group: listing.name.to_string(),
                unread: 0,
                member_count: members.map(Vec::len),
            };
            found.groups.push((group, GroupPositions { topics, commits }));
        }
    }
    found
}

/// The groups that will read what is written to each of these topics.
pub async fn readers_by_topic(
    context: &Context,
    topics: &[&str],
    findings: &mut Findings,
) -> BTreeMap<String, Vec<String>> {
    let found = consuming_groups_of(context, |topic| topics.contains(&topic)).await;
    if found.failure.is_some() || found.unsupported.is_some() || found.denied > 0 || found.is_cluster_denied {
        findings.note(
            "groups_incomplete",
            "Weir can't see every consumer group, so more groups may read these records than are listed.",
        );
    }
    let mut readers = BTreeMap::<_, Vec<_>>::new();
    for (ConsumingGroup { group, .. }, positions) in found.groups {
        positions
            .topics
            .iter()
            .for_each(|topic| readers.entry(topic.to_string()).or_default().push(group.clone()));
    }
    readers.values_mut().for_each(|groups| groups.sort());
    readers
}

impl ConsumingGroups {
    /// Returns each group with how much of `to_delete` it has not read. Those that lose most come first.
    pub fn count_unread(self, to_delete: &OffsetsToDelete, findings: &mut Findings) -> Vec<ConsumingGroup> {
        if let Some(cause) = self.failure {
            findings.block(
                UNREADABLE,
                format!(
                    "Not every consumer group could be read, so Weir can't say which groups lose \
                     records: {cause}."
                ),
            );
        }
        if self.denied > 0 {
            let message = format!(
                "Kafka's ACLs hide all or part of {} from Weir, so more groups may lose records.",
                counted(self.denied, "group")
            );
            findings.note("groups_incomplete", message);
        } else if self.is_cluster_denied {
            let message = "Without DESCRIBE on the cluster, Weir can't tell whether Kafka's ACLs hide \
                 groups from it. More groups may lose records than are listed.";
            findings.note("groups_incomplete", message);
        } else if let Some(cause) = self.unsupported {
            let message = format!(
                "Weir can't tell whether it sees every consumer group, so more groups may lose \
                     records: {cause}."
            );
            findings.note("groups_incomplete", message);
        }
        let groups = self.groups.into_iter().map(|(group, GroupPositions { topics, commits })| {
            let partitions = topics.into_iter().flat_map(|topic| {
                let key = |partition| TopicPartition { topic: topic.clone(), partition };
                to_delete.range(key(0)..=key(i32::MAX))
            });
            let unread = partitions.map(|(key, offsets)| {
                (offsets.end - commits.get(key).map_or(offsets.start, |commit| offsets.start.max(*commit)))
                    .max(0)
            });
            ConsumingGroup { unread: unread.sum(), ..group }
        });
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|group| std::cmp::Reverse(group.unread));
        groups
    }
}

impl ConsumingGroup {
    /// Warns if any of them loses records.
    pub fn note_losses(groups: &[Self], findings: &mut Findings) {
        if groups.iter().any(|group| group.unread > 0) {
            let message = "Some consumer groups will lose records that they have not read. Their \
                 auto.offset.reset then decides where they resume, and by default it skips to the end.";
            findings.note("unread_records_lost", message);
        }
    }

    pub fn present(groups: &[Self], scope: &Scope) -> Vec<GroupLoss> {
        let visible = groups.iter().filter(|group| scope.groups.contains(&group.group));
        let loss = |group: &Self| GroupLoss {
            group: group.group.clone(),
            unread: group.unread,
            member_count: group.member_count.map(|count| count as i32),
        };
        visible.map(loss).collect()
    }

    /// `what` completes "2 groups …". The groups are not named, since a later viewer may not be allowed to
    /// see them.
    pub fn block_if_any<'a>(groups: impl Iterator<Item = &'a Self>, what: &str, findings: &mut Findings) {
        if let count @ 1.. = groups.count() {
            findings.block("readers_changed", format!("{} {what}.", counted(count, "group")));
        }
    }
}
