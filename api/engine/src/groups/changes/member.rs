//! Removing one member from a group.

use crate::access::Reach;
use serde::{Deserialize, Serialize};
use weir_model::changes::groups::MemberPreview;
use weir_model::changes::{ChangeKind, Preview};
use weir_protocol::{ErrorCode, GroupKind, GroupMember, TakeOutcome, TopicPartition};

use super::live_group::{LiveGroup, in_words};
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::groups::present::present_member;
use crate::wording::{counted, quoted};
use crate::{Error, Result, Scope};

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

pub(super) enum Named<'a> {
    ById(&'a str),
    ByInstance(&'a str),
}

impl RemoveMember {
    pub(super) async fn plan(context: &Context, name: &str, named: Named<'_>) -> Result<Plan> {
        let group = LiveGroup::read(context, name).await?;
        let member = group.members.iter().find(|member| match named {
            Named::ById(id) => member.id == id,
            Named::ByInstance(id) => member.instance_id.as_deref() == Some(id),
        });
        let member = member.ok_or_else(|| {
            let (field, id) = match named {
                Named::ById(id) => ("member_id", id),
                Named::ByInstance(id) => ("instance_id", id),
            };
            Error::not_found("member_not_found", format!("{field}: the group has no member {}.", quoted(id)))
        })?;

        let mut findings = Findings::default();
        if !matches!(group.kind, GroupKind::Classic | GroupKind::Consumer) {
            findings.block(
                "not_supported",
                "Kafka can't remove a member from a share or streams group. Stop its client.",
            );
        }
        findings.note("group_rebalances", "The group rebalances at once, and may pause while it does.");
        let message = "If its client is still running, it will rejoin by itself within seconds. Removal \
                       lasts only for one that has stopped.";
        findings.note("client_rejoins", message);
        let is_visible = |key: &&TopicPartition| context.scope.topics.contains(&key.topic);
        let assignment = member.assignment.as_ref().map(|keys| keys.iter().filter(is_visible));
        findings.mentions.absorb(Reach::of(
            None,
            &assignment.clone().into_iter().flatten().map(|key| key.topic.to_string()).collect::<Vec<_>>(),
        ));
        let work = Self {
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
        Ok(Plan::new(work, findings))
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

impl Kind for RemoveMember {
    fn kind(&self) -> ChangeKind {
        ChangeKind::MemberRemoval
    }

    fn about(&self) -> About<'_> {
        let held = counted(self.assignment.as_ref().map_or(0, Vec::len), "partition");
        About {
            summary: format!("Remove {} from {}", in_words(&self.member()), self.group),
            resource: Resource::Group(&self.group),
            topics: Vec::new(),
            confirmation: Some(format!("Remove 1 member, which holds {held}")),
        }
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new(format!("member {}", self.member_id), Some("present"), None)]
    }

    /// That the member is still there is all that matters, and planning checks that.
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
        let named = match &self.instance_id {
            Some(id) if stage == Replan::Again => Named::ByInstance(id),
            _ => Named::ById(&self.member_id),
        };
        Self::plan(context, &self.group, named).await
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
