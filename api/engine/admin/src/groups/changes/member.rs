//! The operation that removes one member from a group.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, quoted};
use weir_base::{Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_model::changes::groups::MemberPreview;
use weir_model::changes::{ChangeKind, Preview};
use weir_protocol::{ErrorCode, GroupKind, GroupMember, OptionalApi, TakeOutcome, TopicPartition};

use super::super::present::present_member;
use super::live_group::{LiveGroup, describe_member};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RemoveMember {
    group: String,
    is_classic: bool,
    member_id: String,
    instance_id: Option<String>,
    client_id: String,
    host: String,
    assignment: Option<Vec<(String, i32)>>,
    remaining_members: usize,
}

pub(super) enum MemberSelector<'a> {
    ById(&'a str),
    ByInstance(&'a str),
}

impl RemoveMember {
    pub(super) async fn plan(context: &Context, name: &str, selector: MemberSelector<'_>) -> Result<Plan> {
        let group = LiveGroup::read(context, name).await?;
        let member = group.members.iter().find(|member| match selector {
            MemberSelector::ById(id) => member.id == id,
            MemberSelector::ByInstance(id) => member.instance_id.as_deref() == Some(id),
        });
        let member = member.ok_or_else(|| {
            let (field, id) = match selector {
                MemberSelector::ById(id) => ("member_id", id),
                MemberSelector::ByInstance(id) => ("instance_id", id),
            };
            Error::not_found("member_not_found", format!("{field}: the group has no member {}.", quoted(id)))
        })?;

        let mut findings = Findings::default();
        if !matches!(group.kind, GroupKind::Classic | GroupKind::Consumer) {
            findings.block(
                "not_supported",
                "Kafka can't remove a member from a share or streams group. Stop the member's client \
                 instead.",
            );
        }
        findings.note("group_rebalances", "The group rebalances at once, and may pause while it does.");
        let message = "If the member's client is still running, it will rejoin by itself within seconds. \
             The removal lasts only if the client has stopped.";
        findings.note("client_rejoins", message);
        let is_visible = |key: &&TopicPartition| context.scope.topics.contains(&key.topic);
        let assignment = member.assignment.as_ref().map(|keys| keys.iter().filter(is_visible));
        findings.mentions.absorb(ResourceNames::of(
            None,
            &assignment.clone().into_iter().flatten().map(|key| key.topic.to_string()).collect::<Vec<_>>(),
        ));
        let operation = Self {
            group: name.to_owned(),
            is_classic: group.kind == GroupKind::Classic,
            member_id: member.id.clone(),
            instance_id: member.instance_id.clone(),
            client_id: member.client_id.clone(),
            host: member.host.clone(),
            assignment: assignment
                .map(|keys| keys.map(|key| (key.topic.to_string(), key.partition)).collect()),
            remaining_members: group.members.len() - 1,
        };
        Ok(Plan::new(operation, findings))
    }

    fn member(&self) -> GroupMember {
        let keys = |held: &Vec<(String, i32)>| {
            held.iter().map(|(topic, number)| TopicPartition::new(topic, *number)).collect()
        };
        GroupMember {
            id: self.member_id.clone(),
            instance_id: self.instance_id.clone(),
            client_id: self.client_id.clone(),
            host: self.host.clone(),
            assignment: self.assignment.as_ref().map(keys),
        }
    }
}

impl Operation for RemoveMember {
    const TAG: &str = "remove_member";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::MemberRemoval
    }

    fn about(&self) -> ChangeDescription<'_> {
        let held = counted(self.assignment.as_ref().map_or(0, Vec::len), "partition");
        ChangeDescription {
            summary: format!("Remove {} from {}", describe_member(&self.member()), self.group),
            resource: Resource::Group(&self.group),
            topics: Vec::new(),
            confirmation: Some(format!("Remove 1 member, which holds {held}")),
        }
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::LeaveGroup]
    }

    fn destination(&self) -> Destination {
        Destination::GroupLogs
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new(format!("member {}", self.member_id), Some("present"), None)]
    }

    /// All that matters is that the member is still there, and planning checks that.
    fn facts(&self, _: Replan) -> Facts {
        Facts::new()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let preview = MemberPreview {
            member: present_member(&self.member(), scope),
            remaining_members: self.remaining_members as i32,
        };
        Preview { member_removal: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let selector = match &self.instance_id {
            Some(id) if stage == Replan::Again => MemberSelector::ByInstance(id),
            _ => MemberSelector::ById(&self.member_id),
        };
        Self::plan(context, &self.group, selector).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let instance = self.instance_id.as_deref();
        vec![
            context
                .client()
                .remove_member(&self.group, &self.member_id, instance, &context.budget)
                .await
                .into(),
        ]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let kind = if self.is_classic { GroupKind::Classic } else { GroupKind::Consumer };
        let mut described =
            context.client().describe_groups(kind, vec![self.group.as_str().into()], &context.budget).await;
        vec![match described.take_outcome(self.group.as_str()) {
            Err(cause) if cause.is(ErrorCode::GROUP_NOT_FOUND) => Ok(Observed::Made),
            group => group.map(|group| {
                Observed::made_if(group.members.iter().all(|member| member.id != self.member_id))
            }),
        }]
    }
}
