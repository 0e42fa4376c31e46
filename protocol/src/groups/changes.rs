//! Moving and deleting a group's offsets, removing a member, and deleting the group.

use std::collections::HashMap;
use std::sync::Arc;

use kafka_protocol::messages::alter_share_group_offsets_request::{
    AlterShareGroupOffsetsRequestPartition, AlterShareGroupOffsetsRequestTopic,
};
use kafka_protocol::messages::delete_share_group_offsets_request::DeleteShareGroupOffsetsRequestTopic;
use kafka_protocol::messages::leave_group_request::MemberIdentity;
use kafka_protocol::messages::offset_commit_request::{
    OffsetCommitRequestPartition, OffsetCommitRequestTopic,
};
use kafka_protocol::messages::offset_delete_request::{
    OffsetDeleteRequestPartition, OffsetDeleteRequestTopic,
};
use kafka_protocol::messages::{
    AlterShareGroupOffsetsRequest, DeleteGroupsRequest, DeleteShareGroupOffsetsRequest, GroupId,
    LeaveGroupRequest, OffsetCommitRequest, OffsetDeleteRequest,
};

use crate::net::Node;
use crate::routing::{match_up, unless_rerouted};
use crate::topics::by_topic;
use crate::wire::{text, topic_name};
use crate::{Attached, Budget, Client, Error, Outcomes, Result, TakeOutcome, TopicPartition};

type Acknowledgements = Outcomes<TopicPartition, ()>;

impl Client {
    /// Commits as no member, which only an empty group allows. It creates a group that does not exist.
    pub async fn commit_offsets(
        &self,
        group: &str,
        offsets: &HashMap<TopicPartition, i64>,
        attached: &HashMap<TopicPartition, Attached>,
        budget: &Budget,
    ) -> Acknowledgements {
        let budget = &budget.for_writes();
        let keys = Vec::from_iter(offsets.keys().cloned());
        let partition = |key: &TopicPartition| {
            let Attached { metadata, leader_epoch } = attached.get(key).cloned().unwrap_or_default();
            OffsetCommitRequestPartition::default()
                .with_partition_index(key.partition)
                .with_committed_offset(offsets[key])
                .with_committed_metadata(Some(text(&metadata)))
                .with_committed_leader_epoch(leader_epoch.unwrap_or(-1))
        };
        let topics = by_topic(&keys).into_iter().map(|(name, keys)| {
            OffsetCommitRequestTopic::default()
                .with_name(topic_name(name))
                .with_partitions(keys.into_iter().map(partition).collect())
        });
        let request = &OffsetCommitRequest::default().with_group_id(id(group)).with_topics(topics.collect());
        let answer = self.tell_coordinator(group, budget, |node| async move {
            unless_rerouted(checked_partitions!(node.call(budget, |_| request.clone()).await?.topics))
        });
        match_up(keys, answer.await).into_iter().collect()
    }

    /// Sets an empty share group's start offsets.
    pub async fn alter_share_offsets(
        &self,
        group: &str,
        offsets: &HashMap<TopicPartition, i64>,
        budget: &Budget,
    ) -> Acknowledgements {
        let budget = &budget.for_writes();
        let keys = Vec::from_iter(offsets.keys().cloned());
        let partition = |key: &TopicPartition| {
            AlterShareGroupOffsetsRequestPartition::default()
                .with_partition_index(key.partition)
                .with_start_offset(offsets[key])
        };
        let topics = by_topic(&keys).into_iter().map(|(name, keys)| {
            AlterShareGroupOffsetsRequestTopic::default()
                .with_topic_name(topic_name(name))
                .with_partitions(keys.into_iter().map(partition).collect())
        });
        let request =
            &AlterShareGroupOffsetsRequest::default().with_group_id(id(group)).with_topics(topics.collect());
        let answer = self.tell_coordinator(group, budget, |node| async move {
            let response = node.call(budget, |_| request.clone()).await?;
            Error::check(response.error_code, response.error_message.as_deref())?;
            let partitions = response.responses.iter().flat_map(|topic| {
                topic.partitions.iter().map(|answer| {
                    let key = TopicPartition::new(&topic.topic_name, answer.partition_index);
                    (key, Error::check(answer.error_code, answer.error_message.as_deref()))
                })
            });
            Ok(partitions.collect())
        });
        match_up(keys, answer.await).into_iter().collect()
    }

    pub async fn delete_offsets(
        &self,
        group: &str,
        keys: Vec<TopicPartition>,
        budget: &Budget,
    ) -> Acknowledgements {
        let budget = &budget.for_writes();
        let partition = |key: &TopicPartition| {
            OffsetDeleteRequestPartition::default().with_partition_index(key.partition)
        };
        let topics = by_topic(&keys).into_iter().map(|(name, keys)| {
            OffsetDeleteRequestTopic::default()
                .with_name(topic_name(name))
                .with_partitions(keys.into_iter().map(partition).collect())
        });
        let request = &OffsetDeleteRequest::default().with_group_id(id(group)).with_topics(topics.collect());
        let answer = self.tell_coordinator(group, budget, |node| async move {
            let response = node.call(budget, |_| request.clone()).await?;
            Error::check(response.error_code, None).map(|()| checked_partitions!(response.topics))
        });
        match_up(keys, answer.await).into_iter().collect()
    }

    pub async fn delete_share_offsets(&self, group: &str, topic: &str, budget: &Budget) -> Result<()> {
        let budget = &budget.for_writes();
        let topic = DeleteShareGroupOffsetsRequestTopic::default().with_topic_name(topic_name(topic));
        let request =
            &DeleteShareGroupOffsetsRequest::default().with_group_id(id(group)).with_topics(vec![topic]);
        self.tell_coordinator(group, budget, |node| async move {
            let response = node.call(budget, |_| request.clone()).await?;
            Error::check(response.error_code, response.error_message.as_deref())?;
            (response.responses.iter())
                .try_for_each(|topic| Error::check(topic.error_code, topic.error_message.as_deref()))
        })
        .await
    }

    /// Naming a static member's id too spares a newer process that has taken over its instance id.
    pub async fn remove_member(
        &self,
        group: &str,
        member_id: &str,
        instance_id: Option<&str>,
        budget: &Budget,
    ) -> Result<()> {
        let budget = &budget.for_writes();
        let member = MemberIdentity::default()
            .with_member_id(text(member_id))
            .with_group_instance_id(instance_id.map(text));
        let request = &LeaveGroupRequest::default().with_group_id(id(group)).with_members(vec![member]);
        self.tell_coordinator(group, budget, |node| async move {
            let response = node.call(budget, |_| request.clone()).await?;
            Error::check(response.error_code, None)?;
            Error::check(response.members.first().ok_or(Error::LeftOut)?.error_code, None)
        })
        .await
    }

    pub async fn delete_group(&self, group: &str, budget: &Budget) -> Result<()> {
        let budget = &budget.for_writes();
        self.tell_coordinator(group, budget, |node| async move {
            let request = |_| DeleteGroupsRequest::default().with_groups_names(vec![id(group)]);
            let response = node.call(budget, request).await?;
            Error::check(response.results.first().ok_or(Error::LeftOut)?.error_code, None)
        })
        .await
    }

    async fn tell_coordinator<V: Send, F: Future<Output = Result<V>> + Send>(
        &self,
        group: &str,
        budget: &Budget,
        tell: impl Fn(Arc<Node>) -> F + Sync,
    ) -> Result<V> {
        let tell = &tell;
        let told = self.ask_coordinators(vec![group.into()], budget, |node, keys| async move {
            Ok(keys.into_iter().zip([tell(node).await]).collect())
        });
        told.await.take_outcome(group)
    }
}

fn id(group: &str) -> GroupId {
    GroupId(text(group))
}
