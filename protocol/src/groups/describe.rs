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
                GroupKind::Consumer => consumer(self, &node, ids, budget).await,
                GroupKind::Share => share(self, &node, ids, budget).await,
                GroupKind::Streams => Ok(node.call(budget, |_| DescribeStreamsGroups(ids)).await?.groups),
                GroupKind::Unknown => Err(ErrorCode::UNSUPPORTED_VERSION.into()),
            }
        })
        .await
    }

    /// Some compatible services give only the topic's id.
    fn name_of_assigned(&self, name: &str, id: &[u8; 16]) -> Option<Arc<str>> {
        if !name.is_empty() {
            return Some(name.into());
        }
        self.topics.read().values().find(|topic| topic.id == Some(*id)).map(|topic| topic.name.clone())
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
    ($client:expr, $response:expr, |$member:ident| $instance_id:expr) => {
        $response.groups.iter().map(|group| {
            let members = group.members.iter().map(|$member| {
                let topics = $member.assignment.topic_partitions.iter().map(|topic| {
                    let name = $client.name_of_assigned(&topic.topic_name, topic.topic_id.as_bytes())?;
                    Some(Vec::from_iter(partitions_of(&name, &topic.partitions)))
                });
                GroupMember {
                    id: $member.member_id.to_string(),
                    instance_id: $instance_id,
                    client_id: $member.client_id.to_string(),
                    host: $member.client_host.to_string(),
                    assignment: topics.collect::<Option<Vec<_>>>().map(|topics| topics.concat()),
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

async fn consumer(client: &Client, node: &Node, ids: Vec<GroupId>, budget: &Budget) -> Result<Descriptions> {
    let response = node.call(budget, |_| ConsumerGroupDescribeRequest::default().with_group_ids(ids)).await?;
    Ok(read_server_assigned!(client, response, |member| member.instance_id.as_deref().map(str::to_owned))
        .collect())
}

async fn share(client: &Client, node: &Node, ids: Vec<GroupId>, budget: &Budget) -> Result<Descriptions> {
    let response = node.call(budget, |_| ShareGroupDescribeRequest::default().with_group_ids(ids)).await?;
    Ok(read_server_assigned!(client, response, |member| None).collect())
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
