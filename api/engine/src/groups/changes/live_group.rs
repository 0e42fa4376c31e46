//! A group as a change needs it: read whole just now, or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use weir_model::groups::GroupState;
use weir_protocol::{GroupKind, GroupMember, Outcomes, TakeOutcome, TopicPartition};

use super::attachment::Attachment;
use super::commit_watch::WINDOW;
use crate::changes::{COMMITS_MOVING, Context, Findings, Resource, Work};
use crate::groups::live::read_named;
use crate::groups::present::host;
use crate::groups::snapshot::parse_state;
use crate::wording::{counted, listed, quoted};
use crate::{Error, ErrorKind, Result};

pub(super) struct LiveGroup {
    pub name: Arc<str>,
    pub kind: GroupKind,
    pub state: GroupState,
    pub members: Vec<GroupMember>,
    pub commits: BTreeMap<TopicPartition, i64>,
    pub attachments: BTreeMap<TopicPartition, Attachment>,
    /// Kafka then counts the age of its offsets from when its last member left, and not from their commit.
    pub expires_as_a_whole: bool,
}

impl LiveGroup {
    pub async fn read(context: &Context, name: &str) -> Result<Self> {
        let (sample, asked_at) = (context.cluster.sample().await?, Instant::now());
        let reading = read_named(context.client(), &context.scope, &sample, name, &context.budget).await?;
        let unreadable = |cause| Error::from_kafka(&format!("The group {}", quoted(name)), &cause);
        let (description, mut commits) = (reading.description.map_err(unreadable)?, BTreeMap::new());
        let mut attachments = BTreeMap::new();
        for offset in reading.offsets.map_err(unreadable)? {
            attachments.extend(Attachment::of(&offset.attached).map(|it| (offset.key.clone(), it)));
            commits.extend(offset.offset.map_err(unreadable)?.map(|at| (offset.key, at)));
        }
        let expires_as_a_whole =
            reading.listing.kind == GroupKind::Classic && !reading.listing.protocol_type.is_empty();
        let (name, kind, members) = (reading.listing.name, reading.listing.kind, description.members);
        if kind != GroupKind::Share {
            let unexplained = members.is_empty().then(|| commits.clone().into_iter().collect());
            context.cluster.commits.observe(&name, unexplained, asked_at, Instant::now());
        }
        Ok(Self {
            name,
            kind,
            state: parse_state(&description.state),
            members,
            commits,
            attachments,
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

    /// What a group is before its first commit.
    pub fn unborn(name: &str, kind: GroupKind) -> Self {
        Self {
            name: name.into(),
            kind,
            state: GroupState::Empty,
            members: Vec::new(),
            commits: BTreeMap::new(),
            attachments: BTreeMap::new(),
            expires_as_a_whole: false,
        }
    }

    /// The topics on which it has commits or assignments.
    pub fn topics(&self) -> BTreeSet<Arc<str>> {
        let assigned = self.members.iter().flat_map(|member| member.assignment.iter().flatten());
        self.commits.keys().chain(assigned).map(|key| key.topic.clone()).collect()
    }

    /// Blocks a change that something still consuming would refuse, or overwrite.
    pub async fn block_unless_idle(&self, context: &Context, findings: &mut Findings) -> Result<()> {
        let members = format!(
            "{}: {}",
            counted(self.members.len(), "member"),
            listed(self.members.iter().map(in_words))
        );
        match (self.state.is_rebalancing(), self.members.is_empty()) {
            (true, true) => findings.block("group_rebalancing", "The group is rebalancing."),
            (true, false) => {
                findings.block("group_rebalancing", format!("The group is rebalancing, with {members}."))
            }
            (false, false) => findings.block("group_has_members", format!("The group has {members}.")),
            (false, true) if self.has_unseen_consumer(context).await? => findings.block(
                COMMITS_MOVING,
                format!(
                    "The group has no members, yet its commits keep moving: more than once in the last {} \
                     minutes. Something that assigns partitions itself, such as Flink, is reading under its \
                     name and would overwrite the change.",
                    WINDOW.as_secs() / 60
                ),
            ),
            (false, true) => {}
        }
        Ok(())
    }

    async fn has_unseen_consumer(&self, context: &Context) -> Result<bool> {
        let mut moves = context.cluster.commits.recent_moves(&self.name, Instant::now());
        if moves.len() >= 2 {
            let own = context.recently_sent(Resource::Group(&self.name)).await?;
            let is_own = |(key, offset): &(TopicPartition, i64)| {
                own.iter().any(|work| matches!(work, Work::MoveOffsets(work) if work.wrote(key, *offset)))
            };
            moves.retain(|moved| !moved.iter().all(is_own));
        }
        Ok(moves.len() >= 2)
    }
}

/// "billing-1 on 10.0.0.7".
pub(super) fn in_words(member: &GroupMember) -> String {
    let instance = member.instance_id.as_ref().map(|id| format!(" (static member {id})"));
    format!("{} on {}{}", member.client_id, host(member), instance.unwrap_or_default())
}

/// `earlier` is what was last found, perhaps by another instance. A group that is gone is idle.
pub(crate) async fn why_not_idle(context: &Context, name: &str, earlier: &Findings) -> Result<Findings> {
    let mut findings = Findings::default();
    if let Some(group) = LiveGroup::read_if_any(context, name).await? {
        group.block_unless_idle(context, &mut findings).await?;
        // An instance that has just started has not seen the moves, and can't know that they have stopped.
        if findings.blockers.is_empty() && context.cluster.commits.is_young() {
            findings
                .blockers
                .extend(earlier.blockers.iter().filter(|blocker| blocker.code == COMMITS_MOVING).cloned());
        }
    }
    Ok(findings)
}

/// For reading back. A partition without a commit is left out.
pub(super) async fn read_commits(
    context: &Context,
    group: &str,
    is_share: bool,
) -> weir_protocol::Result<Outcomes<TopicPartition, Option<i64>>> {
    let (client, names, budget) = (context.client(), vec![group.into()], &context.budget);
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
