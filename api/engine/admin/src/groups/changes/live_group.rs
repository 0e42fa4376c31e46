//! Reads a group live for a change. Unlike a page, a change fails if any part of the group can't be read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use weir_base::wording::{counted, listed, quoted};
use weir_base::{Error, ErrorKind, Result};
use weir_changes::{COMMITS_MOVING, Context, Findings, Resource};
use weir_cluster::samples::parse_state;
use weir_model::groups::GroupState;
use weir_protocol::{GroupKind, GroupMember, Outcomes, TakeOutcome, TopicPartition};

use super::super::live::read_named;
use super::super::present::host;
use super::commit_metadata::CommitMetadata;
use super::commit_watch::{CommitWatch, WINDOW};
use super::moving::MoveOffsets;

pub(super) struct LiveGroup {
    pub name: Arc<str>,
    pub kind: GroupKind,
    pub state: GroupState,
    pub members: Vec<GroupMember>,
    pub commits: BTreeMap<TopicPartition, i64>,
    pub commit_metadata: BTreeMap<TopicPartition, CommitMetadata>,
    /// If set, Kafka counts the offsets' retention from when the last member left, and not from each commit.
    pub expires_as_a_whole: bool,
}

impl LiveGroup {
    pub async fn read(context: &Context, name: &str) -> Result<Self> {
        let sample = context.cluster.sample().await?;
        let asked_at = Instant::now();
        let reading = read_named(context.client(), &context.scope, &sample, name, &context.budget).await?;
        let unreadable = |cause| Error::from_kafka(&format!("The group {}", quoted(name)), &cause);
        let description = reading.description.map_err(unreadable)?;
        let mut commits = BTreeMap::new();
        let mut commit_metadata = BTreeMap::new();
        for offset in reading.offsets.map_err(unreadable)? {
            commit_metadata.extend(CommitMetadata::of(&offset.attached).map(|it| (offset.key.clone(), it)));
            commits.extend(offset.offset.map_err(unreadable)?.map(|at| (offset.key, at)));
        }
        let expires_as_a_whole =
            reading.listing.kind == GroupKind::Classic && !reading.listing.protocol_type.is_empty();
        let name = reading.listing.name;
        let kind = reading.listing.kind;
        let members = description.members;
        if kind != GroupKind::Share {
            let unexplained = members.is_empty().then(|| commits.clone().into_iter().collect());
            context.cluster.state::<CommitWatch>().observe(&name, unexplained, asked_at, Instant::now());
        }
        Ok(Self {
            name,
            kind,
            state: parse_state(&description.state),
            members,
            commits,
            commit_metadata,
            expires_as_a_whole,
        })
    }

    pub async fn read_if_any(context: &Context, name: &str) -> Result<Option<Self>> {
        match Self::read(context, name).await {
            Err(error) if error.kind == ErrorKind::NotFound && context.scope.groups.contains(name) => {
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    /// An empty group, standing in for one that its first commit will create.
    pub fn not_yet_created(name: &str, kind: GroupKind) -> Self {
        Self {
            name: name.into(),
            kind,
            state: GroupState::Empty,
            members: Vec::new(),
            commits: BTreeMap::new(),
            commit_metadata: BTreeMap::new(),
            expires_as_a_whole: false,
        }
    }

    /// The topics on which it has commits or assignments.
    pub fn topics(&self) -> BTreeSet<Arc<str>> {
        let assigned = self.members.iter().flat_map(|member| member.assignment.iter().flatten());
        self.commits.keys().chain(assigned).map(|key| key.topic.clone()).collect()
    }

    /// Blocks the change while anything is consuming, since Kafka would refuse it or a consumer overwrite it.
    pub async fn block_unless_idle(&self, context: &Context, findings: &mut Findings) -> Result<()> {
        let members = format!(
            "{}: {}",
            counted(self.members.len(), "member"),
            listed(self.members.iter().map(describe_member))
        );
        match (self.state.is_rebalancing(), self.members.is_empty()) {
            (true, true) => findings.block("group_rebalancing", "The group is rebalancing."),
            (true, false) => {
                findings.block("group_rebalancing", format!("The group is rebalancing, with {members}."))
            }
            (false, false) => findings.block("group_has_members", format!("The group has {members}.")),
            (false, true) if self.has_standalone_consumer(context).await? => findings.block(
                COMMITS_MOVING,
                format!(
                    "The group has no members, but its committed offsets have moved more than once in the \
                     last {} minutes. A consumer that assigns partitions itself, such as Flink, is using \
                     this group id and would overwrite the change.",
                    WINDOW.as_secs() / 60
                ),
            ),
            (false, true) => {}
        }
        Ok(())
    }

    async fn has_standalone_consumer(&self, context: &Context) -> Result<bool> {
        let mut moves = context.cluster.state::<CommitWatch>().recent_moves(&self.name, Instant::now());
        if moves.len() >= 2 {
            let own = context.recently_sent(Resource::Group(&self.name)).await?;
            let is_own = |(key, offset): &(TopicPartition, i64)| {
                own.iter().any(|operation| {
                    operation.downcast::<MoveOffsets>().is_some_and(|moved| moved.wrote(key, *offset))
                })
            };
            moves.retain(|moved| !moved.iter().all(is_own));
        }
        Ok(moves.len() >= 2)
    }
}

/// Describes a member, as in "billing-1 on 10.0.0.7".
pub(super) fn describe_member(member: &GroupMember) -> String {
    let instance = member.instance_id.as_ref().map(|id| format!(" (static member {id})"));
    format!("{} on {}{}", member.client_id, host(member), instance.unwrap_or_default())
}

/// `earlier` has the findings of the last check, perhaps by another instance. A deleted group counts as idle.
pub(crate) async fn idle_blockers(context: &Context, name: &str, earlier: &Findings) -> Result<Findings> {
    let mut findings = Findings::default();
    if let Some(group) = LiveGroup::read_if_any(context, name).await? {
        group.block_unless_idle(context, &mut findings).await?;
        // An instance that has just started has not seen the moves, and can't know that they have stopped.
        if findings.blockers.is_empty() && context.cluster.state::<CommitWatch>().started_recently() {
            findings
                .blockers
                .extend(earlier.blockers.iter().filter(|blocker| blocker.code == COMMITS_MOVING).cloned());
        }
    }
    Ok(findings)
}

/// Reads the commits back to verify a change. A partition without a commit is left out.
pub(super) async fn read_commits(
    context: &Context,
    group: &str,
    is_share: bool,
) -> weir_protocol::Result<Outcomes<TopicPartition, Option<i64>>> {
    let client = context.client();
    let names = vec![group.into()];
    let budget = &context.budget;
    let mut read = if is_share {
        client.share_offsets(names, budget).await
    } else {
        client.committed_offsets(names, budget).await
    };
    match read.take_outcome(group) {
        Err(cause) if cause.is(weir_protocol::ErrorCode::GROUP_NOT_FOUND) => Ok(Outcomes::new()),
        offsets => Ok(offsets?.into_iter().map(|offset| (offset.key, offset.offset)).collect()),
    }
}
