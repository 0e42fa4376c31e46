//! Groups of every protocol: listing, describing, and their offsets.

pub(crate) mod assignment;
mod changes;
mod coordinator;
mod describe;
mod offsets;
mod share_offsets;
mod streams;

use std::sync::Arc;

use kafka_protocol::messages::ListGroupsRequest;
pub(crate) use share_offsets::DescribeShareOffsets;
pub(crate) use streams::DescribeStreamsGroups;

use crate::{BrokerId, Budget, Client, Error, Outcomes, Result, TopicPartition};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum GroupKind {
    Classic,
    Consumer,
    Share,
    Streams,
    /// A type newer than this client.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupListing {
    pub name: Arc<str>,
    pub kind: GroupKind,
    /// `consumer`, `connect`, and so on; empty for a group that only commits.
    pub protocol_type: String,
    /// Kafka's word, such as `Stable`; empty before Kafka 2.6.
    pub state: String,
    pub coordinator: BrokerId,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupDescription {
    pub state: String,
    pub assignor: Option<String>,
    pub members: Vec<GroupMember>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupMember {
    pub id: String,
    pub instance_id: Option<String>,
    pub client_id: String,
    pub host: String,
    /// None when the member's assignment is not a consumer's, or can't be read.
    pub assignment: Option<Vec<TopicPartition>>,
}

/// A committed offset, or a share group's start offset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupOffset {
    pub key: TopicPartition,
    pub offset: Result<Option<i64>>,
    /// Only share groups have a lag that the broker works out, from Kafka 4.2.
    pub lag: Option<i64>,
    pub attached: Attached,
}

/// What a consumer has committed beside an offset.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Attached {
    pub metadata: Box<str>,
    /// Of the record before the offset.
    pub leader_epoch: Option<i32>,
}

impl Client {
    /// Each live broker's groups. This also teaches the client their coordinators.
    pub async fn list_groups(&self, budget: &Budget) -> Outcomes<BrokerId, Vec<GroupListing>> {
        let listed: Outcomes<_, Vec<_>> = self
            .on_each(budget, |node| async move {
                let response = node.call(budget, |_| ListGroupsRequest::default()).await?;
                Error::check(response.error_code, None)?;
                let listings = response.groups.iter().map(|group| GroupListing {
                    name: group.group_id.as_str().into(),
                    kind: kind(&group.group_type),
                    protocol_type: group.protocol_type.to_string(),
                    state: group.group_state.to_string(),
                    coordinator: node.peer.id.unwrap_or(-1),
                });
                Ok(listings.collect())
            })
            .await;
        let mut coordinators = self.coordinators.write();
        coordinators.retain(|_, broker| matches!(listed.get(broker), Some(Err(_))));
        coordinators
            .extend(listed.values().flatten().flatten().map(|group| (group.name.clone(), group.coordinator)));
        listed
    }
}

fn kind(written: &str) -> GroupKind {
    match written.to_ascii_lowercase().as_str() {
        "" | "classic" => GroupKind::Classic,
        "consumer" => GroupKind::Consumer,
        "share" => GroupKind::Share,
        "streams" => GroupKind::Streams,
        _ => GroupKind::Unknown,
    }
}
