//! The operation that deletes a group, or its offsets for one topic.

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::wording::{counted, listed, quoted};
use weir_base::{Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, TopicIdentity,
};
use weir_cluster::samples::{listing_of, look_up_topics};
use weir_model::changes::groups::{DeletedOffset, GroupPreview};
use weir_model::changes::{ChangeKind, Preview};
use weir_protocol::{GroupKind, OptionalApi, TopicPartition};

use super::live_group::{LiveGroup, describe_member, idle_blockers, read_commits};
use super::rules::PartitionMove;
use super::undo::restore;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeleteOffsets {
    group: String,
    /// It is `None` if the whole group is deleted.
    topic: Option<String>,
    is_share: bool,
    topics: Vec<TopicIdentity>,
    commits: Vec<PartitionMove>,
}

impl DeleteOffsets {
    pub(super) async fn plan(context: &Context, name: &str, topic: Option<&str>) -> Result<Plan> {
        let mut group = LiveGroup::read(context, name).await?;
        let mut findings = Findings::default();
        let is_share = group.kind == GroupKind::Share;
        let is_visible = |key: &TopicPartition| context.scope.topics.contains(&key.topic);
        if topic.is_none() && !group.commits.keys().all(is_visible) {
            findings.block("forbidden", "The group also has offsets on topics that you may not change.");
        }
        group.commits.retain(|key, _| is_visible(key) && topic.is_none_or(|topic| *key.topic == *topic));
        if let Some(topic) = topic.filter(|_| group.commits.is_empty()) {
            return Err(Error::invalid(format!("topic: the group has no offsets on {}.", quoted(topic))));
        }
        match topic {
            // Kafka lets a live group drop the offsets of a topic that it no longer reads.
            Some(topic) if !is_share && !group.state.is_rebalancing() && !group.members.is_empty() => {
                let reads = |keys: &Vec<TopicPartition>| keys.iter().any(|key| *key.topic == *topic);
                let readers =
                    group.members.iter().filter(|member| member.assignment.as_ref().is_none_or(reads));
                let readers = listed(readers.map(describe_member));
                if !readers.is_empty() {
                    findings.block(
                        "group_has_members",
                        format!("Members of the group are reading {topic}: {readers}."),
                    );
                }
            }
            _ => group.block_unless_idle(context, &mut findings).await?,
        }
        if !findings.blockers.is_empty() && findings.lasting_blockers().next().is_none() {
            let message = "This change can be scheduled to run once the group is empty. The audit log will \
                 record the group's offsets at that time.";
            findings.note("can_be_scheduled", message);
        }
        let message = "A consumer that starts later will have no committed offsets to resume from. Its \
             auto.offset.reset then decides where it starts, and by default it skips to the end.";
        findings.note("position_lost", message);

        let names = group.commits.keys().map(|key| key.topic.clone()).collect();
        let mut topics = Vec::new();
        let mut unread = Vec::new();
        for (name, found) in look_up_topics(context.client(), names, &context.budget).await {
            match found {
                Ok(found) => topics.push(TopicIdentity::of(&found)),
                Err(cause) if cause.is_unknown_topic() && topic.is_none() => {}
                Err(cause) => unread.push((name, cause)),
            }
        }
        findings.block_unread("Some of the group's topics", unread);
        topics.sort_by(|a, b| a.name.cmp(&b.name));
        let commits = Vec::from_iter(group.commits.iter().map(|(key, offset)| PartitionMove {
            attached: group.commit_metadata.get(key).cloned(),
            ..PartitionMove::new(key, Some(*offset), None, None)
        }));
        let operation =
            Self { group: name.to_owned(), topic: topic.map(str::to_owned), is_share, topics, commits };
        Ok(Plan::new(operation, findings))
    }

    /// Deleting the whole group has one extra step, for the group itself, before the steps for its commits.
    fn group_steps(&self) -> usize {
        usize::from(self.topic.is_none())
    }
}

impl Operation for DeleteOffsets {
    const TAG: &str = "delete_offsets";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        if self.topic.is_some() { ChangeKind::OffsetDeletion } else { ChangeKind::GroupDeletion }
    }

    fn about(&self) -> ChangeDescription<'_> {
        let group = &self.group;
        let partitions = counted(self.commits.len(), "partition");
        let (summary, confirmation) = match &self.topic {
            Some(topic) => (
                format!("Delete the offsets of {group} on {topic}"),
                format!("Delete offsets on {partitions}"),
            ),
            None => (
                format!("Delete the group {group}"),
                format!("Delete the group, with offsets on {partitions}"),
            ),
        };
        let mut topics: Vec<_> = self.commits.iter().map(|commit| commit.topic.clone()).collect();
        topics.dedup();
        ChangeDescription {
            summary,
            resource: Resource::Group(group),
            topics,
            confirmation: Some(confirmation),
        }
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![match self.topic {
            None => OptionalApi::DeleteGroups,
            Some(_) if self.is_share => OptionalApi::DeleteShareGroupOffsets,
            Some(_) => OptionalApi::OffsetDelete,
        }]
    }

    fn destination(&self) -> Destination {
        Destination::GroupLogs
    }

    fn steps(&self) -> Vec<Step> {
        let own = vec![Step::new(format!("group {}", self.group), Some("present"), None); self.group_steps()];
        own.into_iter()
            .chain(self.commits.iter().map(|commit| Step::new(commit.key(), commit.now, None)))
            .collect()
    }

    fn facts(&self, stage: Replan) -> Facts {
        let commits =
            self.commits.iter().filter(|_| stage == Replan::Now).filter_map(PartitionMove::commit_fact);
        self.topics.iter().flat_map(TopicIdentity::facts).chain(commits).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let offsets = self.commits.iter().filter_map(|commit| {
            Some(DeletedOffset {
                topic: commit.topic.clone(),
                partition: commit.partition,
                committed: commit.now?,
            })
        });
        let preview = Some(GroupPreview { offsets: offsets.collect() });
        match self.topic {
            Some(_) => Preview { offset_deletion: preview, ..Preview::default() },
            None => Preview { group_deletion: preview, ..Preview::default() },
        }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.group, self.topic.as_deref()).await
    }

    async fn awaited_blockers(&self, context: &Context, earlier: &Findings) -> Result<Findings> {
        idle_blockers(context, &self.group, earlier).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let client = context.client();
        let budget = &context.budget;
        let all_at_once = match &self.topic {
            None => client.delete_group(&self.group, budget).await,
            Some(topic) if self.is_share => client.delete_share_offsets(&self.group, topic, budget).await,
            Some(_) => {
                let keys = || self.commits.iter().map(PartitionMove::key);
                return Sent::each(
                    keys(),
                    client.delete_offsets(&self.group, keys().collect(), budget).await,
                );
            }
        };
        vec![all_at_once.into(); self.group_steps() + self.commits.len()]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        if self.topic.is_none() {
            let listing = listing_of(context.client(), &self.group, &context.budget).await;
            return vec![listing.map(|listing| Observed::made_if(listing.is_none())); 1 + self.commits.len()];
        }
        let commits = read_commits(context, &self.group, self.is_share).await;
        self.commits.iter().map(|commit| commit.observed_in(&commits)).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let commits =
            self.commits.iter().zip(made.iter().skip(self.group_steps())).filter(|(_, made)| **made);
        let earlier = commits.map(|(commit, _)| (commit.key(), commit)).collect();
        restore(context, &self.group, self.is_share, &self.topics, earlier).await
    }
}
