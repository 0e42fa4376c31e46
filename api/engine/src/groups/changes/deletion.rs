//! Deleting a group, or its offsets for one topic.

use serde::{Deserialize, Serialize};
use weir_model::changes::groups::{DeletedOffset, GroupPreview};
use weir_model::changes::{ChangeKind, Preview};
use weir_protocol::{GroupKind, TopicPartition};

use super::live_group::{LiveGroup, in_words, read_commits};
use super::rules::Move;
use super::undo::restore;
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::topics::{self, TopicIdentity};
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result, Scope, groups};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeleteOffsets {
    group: String,
    /// None for the whole group.
    topic: Option<String>,
    is_share: bool,
    topics: Vec<TopicIdentity>,
    commits: Vec<Move>,
}

impl DeleteOffsets {
    pub(super) async fn plan(context: &Context, name: &str, topic: Option<&str>) -> Result<Plan> {
        let (mut group, mut findings) = (LiveGroup::read(context, name).await?, Findings::default());
        let is_share = group.kind == GroupKind::Share;
        let is_visible = |key: &TopicPartition| context.scope.topics.contains(&key.topic);
        if topic.is_none() && !group.commits.keys().all(is_visible) {
            findings.block("forbidden", "The group also has offsets on topics that are not yours to change.");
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
                let readers = listed(readers.map(in_words));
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
            let message = "This can be scheduled to run once the group is empty. The audit will hold its \
                           offsets as they are then.";
            findings.note("can_be_scheduled", message);
        }
        let message = "A consumer that starts later has no offsets to go on from. Its auto.offset.reset \
                       then decides, and by default skips to the end.";
        findings.note("position_lost", message);

        let names = group.commits.keys().map(|key| key.topic.clone()).collect();
        let (mut topics, mut unread) = (Vec::new(), Vec::new());
        for (name, found) in topics::look_up(context.client(), names, &context.budget).await {
            match found {
                Ok(found) => topics.push(TopicIdentity::of(&found)),
                Err(cause) if cause.is_unknown_topic() && topic.is_none() => {}
                Err(cause) => unread.push((name, cause)),
            }
        }
        findings.block_unread("Some of the group's topics", unread);
        topics.sort_by(|a, b| a.name.cmp(&b.name));
        let commits = Vec::from_iter(group.commits.iter().map(|(key, offset)| Move {
            attached: group.attachments.get(key).cloned(),
            ..Move::new(key, Some(*offset), None, None)
        }));
        let work =
            Self { group: name.to_owned(), topic: topic.map(str::to_owned), is_share, topics, commits };
        Ok(Plan::new(work, findings))
    }

    /// The whole group has one more step, for itself, ahead of its commits.
    fn own_steps(&self) -> usize {
        usize::from(self.topic.is_none())
    }
}

impl Kind for DeleteOffsets {
    fn kind(&self) -> ChangeKind {
        if self.topic.is_some() { ChangeKind::OffsetDeletion } else { ChangeKind::GroupDeletion }
    }

    fn about(&self) -> About<'_> {
        let (group, partitions) = (&self.group, counted(self.commits.len(), "partition"));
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
        About { summary, resource: Resource::Group(group), topics, confirmation: Some(confirmation) }
    }

    fn steps(&self) -> Vec<Step> {
        let own = vec![Step::new(format!("group {}", self.group), Some("present"), None); self.own_steps()];
        own.into_iter()
            .chain(self.commits.iter().map(|commit| Step::new(commit.key(), commit.now, None)))
            .collect()
    }

    fn facts(&self, stage: Replan) -> Facts {
        let commits = self.commits.iter().filter(|_| stage == Replan::Now).filter_map(Move::commit_fact);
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

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let (client, budget) = (context.client(), &context.budget);
        let all_at_once = match &self.topic {
            None => client.delete_group(&self.group, budget).await,
            Some(topic) if self.is_share => client.delete_share_offsets(&self.group, topic, budget).await,
            Some(_) => {
                let keys = || self.commits.iter().map(Move::key);
                return Sent::each(
                    keys(),
                    client.delete_offsets(&self.group, keys().collect(), budget).await,
                );
            }
        };
        vec![all_at_once.into(); self.own_steps() + self.commits.len()]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        if self.topic.is_none() {
            let listing = groups::listing_of(context.client(), &self.group, &context.budget).await;
            return vec![listing.map(|listing| Observed::made_if(listing.is_none())); 1 + self.commits.len()];
        }
        let commits = read_commits(context, &self.group, self.is_share).await;
        self.commits.iter().map(|commit| commit.observed_in(&commits)).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let commits = self.commits.iter().zip(made.iter().skip(self.own_steps())).filter(|(_, made)| **made);
        let earlier = commits.map(|(commit, _)| (commit.key(), commit)).collect();
        restore(context, &self.group, self.is_share, &self.topics, earlier).await
    }
}
