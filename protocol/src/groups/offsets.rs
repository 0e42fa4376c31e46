//! Committed offsets.

use std::sync::Arc;

use futures_util::future::join_all;
use kafka_protocol::messages::offset_fetch_request::OffsetFetchRequestGroup;
use kafka_protocol::messages::{GroupId, OffsetFetchRequest};

use super::coordinator::GroupKey;
use super::{Attached, DescribeShareOffsets, GroupOffset};
use crate::net::Node;
use crate::wire::text;
use crate::{Budget, Client, Error, Outcomes, Result, TopicPartition};

const FIRST_BATCHED_VERSION: i16 = 8;

impl Client {
    /// Each group's commits. Kafka silently leaves out topics that this client may not describe.
    pub async fn committed_offsets(
        &self,
        groups: Vec<Arc<str>>,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, Vec<GroupOffset>> {
        self.ask_coordinators(groups, budget, |node, keys| async move {
            if node.version::<OffsetFetchRequest>(budget).await? >= FIRST_BATCHED_VERSION {
                return fetch_batched(&node, &keys, budget).await;
            }
            let each = join_all(keys.iter().map(|key| fetch_one(&node, key, budget))).await;
            Ok(keys.into_iter().zip(each).collect())
        })
        .await
    }

    /// Each share group's start offsets, with its lag where the broker has it.
    pub async fn share_offsets(
        &self,
        groups: Vec<Arc<str>>,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, Vec<GroupOffset>> {
        self.ask_coordinators(groups, budget, |node, keys| async move {
            Ok(node.call(budget, |_| DescribeShareOffsets(keys)).await?.groups)
        })
        .await
    }
}

/// The batched and the single reply are distinct types with the same fields.
macro_rules! read_offsets {
    ($group:expr) => {
        Error::check($group.error_code, None).map(|()| {
            let mut offsets =
                Vec::with_capacity($group.topics.iter().map(|topic| topic.partitions.len()).sum());
            for topic in &$group.topics {
                let name: Arc<str> = topic.name.as_str().into();
                offsets.extend(topic.partitions.iter().map(|found| {
                    GroupOffset {
                        key: TopicPartition { topic: name.clone(), partition: found.partition_index },
                        offset: Error::check(found.error_code, None)
                            .map(|()| Some(found.committed_offset).filter(|at| *at >= 0)),
                        lag: None,
                        attached: Attached {
                            metadata: found.metadata.as_deref().unwrap_or_default().into(),
                            leader_epoch: Some(found.committed_leader_epoch).filter(|epoch| *epoch >= 0),
                        },
                    }
                }));
            }
            offsets
        })
    };
}

async fn fetch_batched(
    node: &Node,
    keys: &[GroupKey],
    budget: &Budget,
) -> Result<Outcomes<GroupKey, Vec<GroupOffset>>> {
    let group = |key: &GroupKey| {
        OffsetFetchRequestGroup::default().with_group_id(GroupId(text(&key.0))).with_topics(None)
    };
    let request = OffsetFetchRequest::default().with_groups(keys.iter().map(group).collect());
    let response = node.call(budget, |_| request).await?;
    Ok(response
        .groups
        .into_iter()
        .map(|group| (GroupKey::of(&group.group_id), read_offsets!(group)))
        .collect())
}

async fn fetch_one(node: &Node, key: &GroupKey, budget: &Budget) -> Result<Vec<GroupOffset>> {
    let request = OffsetFetchRequest::default().with_group_id(GroupId(text(&key.0))).with_topics(None);
    let response = node.call(budget, |_| request).await?;
    read_offsets!(response)
}
