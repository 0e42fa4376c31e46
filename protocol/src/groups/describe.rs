//! A group's state and members. Each type of group has its own request.

use std::sync::Arc;

use kafka_protocol::messages::{
    ConsumerGroupDescribeRequest, DescribeGroupsRequest, GroupId, ShareGroupDescribeRequest,
};

use super::assignment::{self, partitions_of};
use super::coordinator::GroupKey;
use super::{DescribeStreamsGroups, GroupDescription, GroupKind, GroupMember};
use crate::net::Node;
use crate::wire::text;
use crate::{Budget, Client, Error, ErrorCode, Outcomes, Result};

pub(super) type Descriptions = Outcomes<GroupKey, GroupDescription>;

impl Client {
    /// A group that is gone, or is no longer of this `kind`, gets `GROUP_NOT_FOUND`.
    pub async fn describe_groups(
        &self,
        kind: GroupKind,
        groups: Vec<Arc<str>>,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, GroupDescription> {
        self.ask_coordinators(groups, budget, |node, keys| async move {
            let ids = keys.iter().map(|key| GroupId(text(&key.0))).collect();
            match kind {
                GroupKind::Classic => classic(&node, ids, budget).await,
                GroupKind::Consumer => consumer(&node, ids, budget).await,
                GroupKind::Share => share(&node, ids, budget).await,
                GroupKind::Streams => Ok(node.call(budget, |_| DescribeStreamsGroups(ids)).await?.groups),
                GroupKind::Unknown => Err(ErrorCode::UNSUPPORTED_VERSION.into()),
            }
        })
        .await
    }
}

/// Brokers say that a group is absent either with an error or by calling it dead.
pub(super) fn described(
    code: i16,
    message: Option<&str>,
    state: &str,
    assignor: &str,
    members: Vec<GroupMember>,
) -> Result<GroupDescription> {
    Error::check(code, message)?;
    if state == "Dead" {
        return Err(ErrorCode::GROUP_NOT_FOUND.into());
    }
    let assignor = Some(assignor.to_owned()).filter(|name| !name.is_empty());
    Ok(GroupDescription { state: state.to_owned(), assignor, members })
}

/// The replies for consumer and share groups are distinct types with the same fields.
macro_rules! read_server_assigned {
    ($response:expr, |$member:ident| $instance_id:expr) => {
        $response.groups.iter().map(|group| {
            let members = group.members.iter().map(|$member| {
                let topics = $member.assignment.topic_partitions.iter();
                GroupMember {
                    id: $member.member_id.to_string(),
                    instance_id: $instance_id,
                    client_id: $member.client_id.to_string(),
                    host: $member.client_host.to_string(),
                    assignment: Some(
                        topics
                            .flat_map(|topic| partitions_of(&topic.topic_name, &topic.partitions))
                            .collect(),
                    ),
                }
            });
            let code = group.error_code;
            let message = group.error_message.as_deref();
            let description =
                described(code, message, &group.group_state, &group.assignor_name, members.collect());
            (GroupKey::of(&group.group_id), description)
        })
    };
}

async fn consumer(node: &Node, ids: Vec<GroupId>, budget: &Budget) -> Result<Descriptions> {
    let response = node.call(budget, |_| ConsumerGroupDescribeRequest::default().with_group_ids(ids)).await?;
    Ok(read_server_assigned!(response, |member| member.instance_id.as_deref().map(str::to_owned)).collect())
}

async fn share(node: &Node, ids: Vec<GroupId>, budget: &Budget) -> Result<Descriptions> {
    let response = node.call(budget, |_| ShareGroupDescribeRequest::default().with_group_ids(ids)).await?;
    Ok(read_server_assigned!(response, |member| None).collect())
}

async fn classic(node: &Node, ids: Vec<GroupId>, budget: &Budget) -> Result<Descriptions> {
    let response = node.call(budget, |_| DescribeGroupsRequest::default().with_groups(ids)).await?;
    let groups = response.groups.iter().map(|group| {
        let has_consumers = group.protocol_type.as_str() == "consumer";
        let members = group.members.iter().map(|member| GroupMember {
            id: member.member_id.to_string(),
            instance_id: member.group_instance_id.as_deref().map(str::to_owned),
            client_id: member.client_id.to_string(),
            host: member.client_host.to_string(),
            assignment: has_consumers.then(|| assignment::parse(member.member_assignment.clone())).flatten(),
        });
        let code = group.error_code;
        let message = group.error_message.as_deref();
        let description =
            described(code, message, &group.group_state, &group.protocol_data, members.collect());
        (GroupKey::of(&group.group_id), description)
    });
    Ok(groups.collect())
}
