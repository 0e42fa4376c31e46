//! Where a partition's log starts and ends, and which offset a time falls on.

use std::sync::Arc;

use kafka_protocol::messages::ListOffsetsRequest;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};

use crate::net::Node;
use crate::topics::by_topic;
use crate::wire::topic_name;
use crate::{Budget, Client, Error, Outcomes, Result, TopicPartition};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Start,
    /// The high watermark.
    End,
    /// The first offset that an open transaction holds back, or else the end.
    LastStable,
}

/// Whether a lookup sees the records that an open transaction holds back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    Committed,
    Uncommitted,
}

struct Found {
    offset: i64,
    timestamp: i64,
}

impl Client {
    pub async fn offsets(
        &self,
        partitions: Vec<TopicPartition>,
        position: Position,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, i64> {
        let timestamp = if position == Position::Start { -2 } else { -1 };
        let found = self.list_offsets(partitions, timestamp, position == Position::LastStable, budget).await;
        found
            .into_iter()
            .map(|(key, offset)| (key, offset.and_then(|found| Ok(found.ok_or(Error::LeftOut)?.offset))))
            .collect()
    }

    /// The first offset whose timestamp is at or after `time_ms`, if there is one.
    pub async fn offsets_at_time(
        &self,
        partitions: Vec<TopicPartition>,
        time_ms: i64,
        isolation: Isolation,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<i64>> {
        // Negative times are the protocol's names for the start and the end.
        let found =
            self.list_offsets(partitions, time_ms.max(0), isolation == Isolation::Committed, budget).await;
        found.into_iter().map(|(key, found)| (key, found.map(|found| Some(found?.offset)))).collect()
    }

    /// The timestamp of each partition's first record that has one. It needs no permission to read records.
    pub async fn first_timestamps(
        &self,
        partitions: Vec<TopicPartition>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<i64>> {
        let found = self.list_offsets(partitions, 0, false, budget).await;
        found.into_iter().map(|(key, found)| (key, found.map(|found| Some(found?.timestamp)))).collect()
    }

    async fn list_offsets(
        &self,
        partitions: Vec<TopicPartition>,
        timestamp: i64,
        committed_only: bool,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<Found>> {
        self.scatter(partitions, budget, |node, keys| ask(node, keys, timestamp, committed_only, budget))
            .await
    }
}

async fn ask(
    node: Arc<Node>,
    keys: Vec<TopicPartition>,
    timestamp: i64,
    committed_only: bool,
    budget: &Budget,
) -> Result<Outcomes<TopicPartition, Option<Found>>> {
    let partition = |key: &TopicPartition| {
        ListOffsetsPartition::default().with_partition_index(key.partition).with_timestamp(timestamp)
    };
    let topics = by_topic(&keys).into_iter().map(|(name, keys)| {
        ListOffsetsTopic::default()
            .with_name(topic_name(name))
            .with_partitions(keys.into_iter().map(partition).collect())
    });
    let request = ListOffsetsRequest::default()
        // Any other replica id makes the broker ignore isolation and answer with its log end.
        .with_replica_id((-1).into())
        .with_isolation_level(committed_only.into())
        .with_timeout_ms(budget.remaining().as_millis().try_into().unwrap_or(i32::MAX))
        .with_topics(topics.collect());
    let response = node.call(budget, |_| request).await?;
    let mut outcomes = Outcomes::with_capacity(keys.len());
    for topic in &response.topics {
        let name: Arc<str> = topic.name.as_str().into();
        outcomes.extend(topic.partitions.iter().map(|found| {
            let offset = Error::check(found.error_code, None).map(|()| {
                (found.offset >= 0).then_some(Found { offset: found.offset, timestamp: found.timestamp })
            });
            (TopicPartition { topic: name.clone(), partition: found.partition_index }, offset)
        }));
    }
    Ok(outcomes)
}
