//! The operation that moves a group's offsets: a reset, a skip or a purge.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::wording::{counted, listed, quoted};
use weir_base::{Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, TopicIdentity,
};
use weir_cluster::capabilities;
use weir_cluster::reading::Range;
use weir_cluster::samples::{TopicPolicy, read_bounds, read_policies};
use weir_model::capabilities::CapabilityName;
use weir_model::changes::groups::OffsetsPreview;
use weir_model::changes::{ChangeKind, Preview};
use weir_protocol::{GroupKind, Isolation, OptionalApi, TakeOutcome, TopicPartition};

use super::commit_metadata::CommitMetadata;
use super::commit_watch::CommitWatch;
use super::live_group::{LiveGroup, idle_blockers, read_commits};
use super::rules::{self, PartitionMove, PartitionPosition, ResetRule};
use super::selection::{Selected, Selection};
use super::skip::{self, MAX_LISTED_RECORDS};
use super::undo::restore;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MoveOffsets {
    intent: Intent,
    topics: Vec<TopicIdentity>,
    whole_topics: Vec<String>,
    moves: Vec<PartitionMove>,
    skipped_offsets: Option<Vec<i64>>,
    #[serde(default)]
    is_compacted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Intent {
    pub purpose: Purpose,
    pub group: String,
    pub presence: Presence,
    /// This decides the type of a group that is created. For an existing group, it is the type that was
    /// found.
    pub is_share: bool,
    pub rule: ResetRule,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    Reset,
    Skip,
    Purge,
    Undo,
}

/// Whether the group has to exist. A commit creates one that does not.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Presence {
    Existing,
    New,
    Either,
}

pub(super) type Offsets = HashMap<TopicPartition, i64>;

impl Intent {
    /// `given` has the offsets for [`Rule::Given`].
    pub async fn plan(self, context: &Context, selection: Selection, given: Offsets) -> Result<Plan> {
        let (operation, findings) = self.build_operation(context, selection, given).await?;
        Ok(Plan::new(operation, findings))
    }

    pub async fn build_operation(
        mut self,
        context: &Context,
        selection: Selection,
        mut given: Offsets,
    ) -> Result<(MoveOffsets, Findings)> {
        let mut findings = Findings::default();
        let group = self.read_group(context, &mut findings).await?;
        let mut default_topics = group.topics();
        if let ResetRule::Group(source) = &self.rule {
            let source = LiveGroup::read_if_any(context, source).await?;
            let source = source.ok_or_else(|| Error::invalid("to.group: there is no such group."))?;
            if default_topics.is_empty() {
                default_topics = source.topics();
            }
            findings.mentions.groups.push(source.name.to_string());
            given = source.commits.into_iter().collect();
        }
        let selected = selection.resolve(context, &group, default_topics, &mut findings).await?;

        findings.mentions.topics.extend(selected.topics.keys().map(ToString::to_string));
        let names = selected.topics.keys().cloned().collect();
        let (positions, policies) = tokio::join!(
            read_positions(context, &self.rule, &group, &selected, given),
            read_policies(context.client(), names, &context.budget),
        );
        let mut moves = rules::compute_moves(&self.rule, positions, &mut findings);
        moves.iter_mut().for_each(|step| step.attached = group.commit_metadata.get(&step.key()).cloned());
        let loses_stream_time = |step: &PartitionMove| {
            step.then < step.now && step.attached.as_ref().is_some_and(CommitMetadata::has_stream_time)
        };
        if self.purpose != Purpose::Undo && moves.iter().any(loses_stream_time) {
            let message = "Kafka Streams stores its stream time with these committed offsets. Weir clears \
                 the stream time wherever an offset moves back, so that records are not dropped as late.";
            findings.note("stream_time_cleared", message);
        }
        let moved: BTreeSet<&str> = moves.iter().map(|step| step.topic.as_str()).collect();
        if moves.is_empty() {
            findings.block(
                "nothing_to_do",
                if matches!(self.rule, ResetRule::Group(_)) {
                    "The other group has no offsets on the selected partitions."
                } else {
                    "No partition is selected. Name the topics to set offsets on."
                },
            );
        }
        let compacted =
            listed(moved.iter().filter(|name| policies.get(**name).is_some_and(TopicPolicy::compacts)));
        if !compacted.is_empty() {
            let message = format!(
                "Compaction is on for {compacted}. Only the latest record of each key is sure to exist, so \
                 the number of records skipped or read again may be lower than the number of offsets."
            );
            findings.note("compacted", message);
        }
        let reads = group.topics();
        let new = listed(moved.iter().filter(|name| !reads.is_empty() && !reads.contains(**name)));
        if !new.is_empty() {
            findings.note(
                "new_topic",
                format!(
                    "The group does not currently read {new}. This change gives it committed offsets there."
                ),
            );
        }
        let skipped_offsets = match (&self.rule, &moves[..], selected.topics.values().next()) {
            (ResetRule::Past(offset), [step], Some(topic)) => {
                skip::check(context, topic, step, *offset, &mut findings).await
            }
            _ => None,
        };
        if !findings.blockers.is_empty() && findings.lasting_blockers().next().is_none() {
            findings.note("can_be_scheduled", self.rule.scheduling_notice());
        }
        let topics =
            moved.iter().filter_map(|name| selected.topics.get(*name)).map(|topic| TopicIdentity::of(topic));
        let whole_topics = selected.whole_topics.iter().map(ToString::to_string).collect();
        Ok((
            MoveOffsets {
                intent: self,
                topics: topics.collect(),
                whole_topics,
                moves,
                skipped_offsets,
                is_compacted: !compacted.is_empty(),
            },
            findings,
        ))
    }

    async fn read_group(&mut self, context: &Context, findings: &mut Findings) -> Result<LiveGroup> {
        let found = match self.presence {
            Presence::Existing => Some(LiveGroup::read(context, &self.group).await?),
            Presence::New | Presence::Either => LiveGroup::read_if_any(context, &self.group).await?,
        };
        let name = quoted(&self.group);
        let Some(group) = found else {
            findings.note("group_created", format!("This creates the group {name}."));
            return Ok(LiveGroup::not_yet_created(
                &self.group,
                if self.is_share { GroupKind::Share } else { GroupKind::Classic },
            ));
        };
        if self.presence == Presence::New {
            findings.block(
                "group_exists",
                format!("The group {name} already exists. Reset its offsets instead of creating it."),
            );
        }
        self.is_share = group.kind == GroupKind::Share;
        if self.is_share {
            let sample = context.cluster.sample().await?;
            if let Some(reason) = capabilities::lacking(CapabilityName::ShareGroupOffsets, &sample) {
                findings.block("not_supported", reason);
            }
            let message = "A share group forgets which records it has acknowledged beyond the new start \
                 offset. The counts here are based on its start offset, so they treat such records as \
                 unread.";
            findings.note("share_group", message);
        }
        group.block_unless_idle(context, findings).await?;
        if group.expires_as_a_whole && group.members.is_empty() {
            let message = "Kafka deletes this group's offsets once it has had no members for \
                 offsets.retention.minutes, which is 7 days by default. This change does not restart that \
                 period.";
            findings.note("offsets_expire", message);
        }
        if findings.blockers.is_empty()
            && !self.is_share
            && context.cluster.state::<CommitWatch>().started_recently()
        {
            let message = "Weir has monitored this cluster for under five minutes. It may not yet have \
                 noticed a consumer that never joins its group, such as Flink, and such a consumer would \
                 overwrite this change.";
            findings.note("commits_unwatched", message);
        }
        Ok(group)
    }
}

async fn read_positions(
    context: &Context,
    rule: &ResetRule,
    group: &LiveGroup,
    selected: &Selected,
    given: Offsets,
) -> Vec<PartitionPosition> {
    let client = context.client();
    let budget = &context.budget;
    let keys: Vec<_> = selected.partitions.keys().cloned().collect();
    let mut logs = read_bounds(client, &keys, budget).await;
    // The lookup includes records behind an open transaction, or the reset would skip them without warning.
    let mut at_time = match rule {
        ResetRule::TimeMs(time) => client.offsets_at_time(keys, *time, Isolation::Uncommitted, budget).await,
        _ => HashMap::new(),
    };
    let positions = selected.partitions.iter().map(|(key, is_named)| {
        let found = at_time.remove(key).unwrap_or_else(|| Ok(given.get(key).copied()));
        let log = logs.take_outcome(key);
        PartitionPosition {
            key: key.clone(),
            now: group.commits.get(key).copied(),
            log: log.and_then(|log| found.clone().map(|_| log)),
            found: found.ok().flatten(),
            is_named: *is_named,
        }
    });
    positions.collect()
}

impl MoveOffsets {
    pub(super) fn nothing(intent: Intent) -> Self {
        Self {
            intent,
            topics: Vec::new(),
            whole_topics: Vec::new(),
            moves: Vec::new(),
            skipped_offsets: None,
            is_compacted: false,
        }
    }

    /// For a skip: the offsets that the group will not read.
    pub fn skipped_range(&self) -> Option<Range> {
        let [step] = &self.moves[..] else { return None };
        let (start, _) = step.log?;
        Range::new(step.partition, step.now.unwrap_or(start).max(start), step.then?)
    }

    pub fn wrote(&self, key: &TopicPartition, offset: i64) -> bool {
        self.moves.iter().any(|step| {
            step.then == Some(offset) && step.partition == key.partition && *step.topic == *key.topic
        })
    }

    pub(super) fn restore_commit_metadata(
        &mut self,
        earlier: impl Fn(&TopicPartition) -> Option<CommitMetadata>,
    ) {
        self.moves.iter_mut().for_each(|step| step.restored = earlier(&step.key()));
    }

    fn targets(&self) -> Offsets {
        self.moves.iter().filter_map(|step| Some((step.key(), step.then?))).collect()
    }
}

impl Operation for MoveOffsets {
    const TAG: &str = "move_offsets";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        match self.intent.purpose {
            Purpose::Reset | Purpose::Undo => ChangeKind::OffsetReset,
            Purpose::Skip => ChangeKind::RecordSkip,
            Purpose::Purge => ChangeKind::Purge,
        }
    }

    fn about(&self) -> ChangeDescription<'_> {
        let Intent { purpose, group, presence, rule, .. } = &self.intent;
        let topics: Vec<_> = self.topics.iter().map(|topic| topic.name.clone()).collect();
        let rule = rule.describe();
        let partitions = counted(self.moves.len(), "partition");
        let on = if topics.is_empty() { String::new() } else { format!(" on {}", listed(&topics)) };
        // Without a commit, the whole log before the new offset may be unread.
        let at_most = |step: &PartitionMove| {
            let ((start, end), then) = step.log.zip(step.then)?;
            step.present().skipped.or(Some(then.min(end).max(start) - start))
        };
        let skipped: i64 = self.moves.iter().filter_map(at_most).sum();
        let (summary, confirmation) = match purpose {
            Purpose::Reset if *presence == Presence::New => (
                format!("Create the group {group}{on}, with offsets set {rule}"),
                format!("Set {partitions}"),
            ),
            Purpose::Reset => (format!("Reset {group}{on} {rule}"), format!("Reset {partitions}")),
            Purpose::Undo => (format!("Restore the offsets of {group}{on}"), format!("Reset {partitions}")),
            Purpose::Purge => (
                format!("Purge the records that {group} has not read{on}"),
                format!(
                    "Purge {}{} on {partitions}",
                    if self.is_compacted { "up to " } else { "" },
                    counted(skipped, "record")
                ),
            ),
            Purpose::Skip => {
                let listed_all =
                    self.skipped_offsets.as_ref().filter(|offsets| offsets.len() < MAX_LISTED_RECORDS);
                let records = listed_all.map_or(skipped, |offsets| offsets.len() as i64);
                let partition = listed(self.moves.iter().map(PartitionMove::key));
                (
                    format!("Skip {group} {rule} on {partition}"),
                    format!("Skip {}", counted(records, "record")),
                )
            }
        };
        ChangeDescription {
            summary,
            resource: Resource::Group(group),
            topics,
            confirmation: Some(confirmation),
        }
    }

    fn requests(&self) -> Vec<OptionalApi> {
        Vec::from_iter((!self.intent.is_share).then_some(OptionalApi::OffsetCommit))
    }

    fn destination(&self) -> Destination {
        Destination::GroupLogs
    }

    fn steps(&self) -> Vec<Step> {
        self.moves.iter().map(|step| Step::new(step.key(), step.now, step.then)).collect()
    }

    fn facts(&self, stage: Replan) -> Facts {
        let commits =
            self.moves.iter().filter(|_| stage == Replan::Now).filter_map(PartitionMove::commit_fact);
        let kind = (
            "the group's type".to_owned(),
            if self.intent.is_share { "share" } else { "not share" }.to_owned(),
        );
        self.topics.iter().flat_map(TopicIdentity::facts).chain(commits).chain([kind]).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let partitions: Vec<_> = self.moves.iter().map(PartitionMove::present).collect();
        let preview = Some(OffsetsPreview {
            skipped: partitions.iter().filter_map(|step| step.skipped).sum(),
            read_again: partitions.iter().filter_map(|step| step.read_again).sum(),
            skipped_offsets: self.skipped_offsets.clone(),
            partitions,
        });
        match self.intent.purpose {
            Purpose::Reset | Purpose::Undo => Preview { offset_reset: preview, ..Preview::default() },
            Purpose::Skip => Preview { record_skip: preview, ..Preview::default() },
            Purpose::Purge => Preview { purge: preview, ..Preview::default() },
        }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let mut selection = Selection::of_partitions("partitions", self.moves.iter().map(PartitionMove::key));
        let mut intent = self.intent.clone();
        match stage {
            Replan::Now if !matches!(intent.rule, ResetRule::Past(_)) => intent.rule = ResetRule::Given,
            Replan::Again => {
                selection.topics = self.whole_topics.iter().map(|name| Arc::from(&**name)).collect();
                selection.partitions.retain(|key| !selection.topics.contains(&key.topic));
            }
            _ => {}
        }
        let (mut operation, mut findings) =
            intent.build_operation(context, selection, self.targets()).await?;
        if let (Replan::Scheduled, ResetRule::Past(_), [planned], [current]) =
            (stage, &self.intent.rule, &self.moves[..], &operation.moves[..])
            && current.now < planned.now
        {
            findings.block(
                "commit_moved_back",
                format!(
                    "The committed offset on {} has moved back, so more records would be skipped than the \
                     preview listed.",
                    current.key()
                ),
            );
        }
        let restored: HashMap<_, _> = self.moves.iter().map(|step| (step.key(), &step.restored)).collect();
        operation.restore_commit_metadata(|key| (*restored.get(key)?).clone());
        operation.intent.rule = self.intent.rule.clone();
        operation.whole_topics = self.whole_topics.clone();
        Ok(Plan::new(operation, findings))
    }

    async fn awaited_blockers(&self, context: &Context, earlier: &Findings) -> Result<Findings> {
        idle_blockers(context, &self.intent.group, earlier).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let client = context.client();
        let group = &self.intent.group;
        let targets = self.targets();
        let attached =
            self.moves.iter().filter_map(|step| Some((step.key(), step.metadata_to_commit()?))).collect();
        let answers = match self.intent.is_share {
            true => client.alter_share_offsets(group, &targets, &context.budget).await,
            false => client.commit_offsets(group, &targets, &attached, &context.budget).await,
        };
        Sent::each(self.moves.iter().map(PartitionMove::key), answers)
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let commits = read_commits(context, &self.intent.group, self.intent.is_share).await;
        self.moves.iter().map(|step| step.observed_in(&commits)).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let earlier =
            self.moves.iter().zip(made).filter(|(_, made)| **made).map(|(step, _)| (step.key(), step));
        restore(context, &self.intent.group, self.intent.is_share, &self.topics, earlier.collect()).await
    }
}
