//! Where a partition's log starts and ends, and which offset a time falls on.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use kafka_protocol::messages::ListOffsetsRequest;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::list_offsets_response::ListOffsetsPartitionResponse;

use crate::net::Node;
use crate::topics::by_topic;
use crate::wire::topic_name;
use crate::{BrokerId, Budget, Client, Error, Outcomes, Result, TopicMetadata, TopicPartition};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Start,
    /// The first offset on the leader's own disk. Tiered storage has the earlier ones.
    LocalStart,
    /// The high watermark.
    End,
    /// The first offset that an open transaction holds back, or else the end.
    LastStable,
    /// The end of the leader's own log, with what has not been replicated yet.
    LogEnd,
}

/// How far into a log a lookup sees.
#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    Committed,
    Replicated,
    Appended,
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

/// A partition, by its index and its topic's among those that were asked about.
struct Place {
    topic: usize,
    partition: usize,
}

impl Position {
    /// The ListOffsets timestamp for this position, and which records count.
    fn as_asked(self) -> (i64, Visibility) {
        match self {
            Self::Start => (-2, Visibility::Replicated),
            Self::LocalStart => (-4, Visibility::Replicated),
            Self::End => (-1, Visibility::Replicated),
            Self::LastStable => (-1, Visibility::Committed),
            Self::LogEnd => (-1, Visibility::Appended),
        }
    }
}

impl Found {
    fn read(answer: &ListOffsetsPartitionResponse) -> Result<Option<Self>> {
        Error::check(answer.error_code, None)?;
        Ok((answer.offset >= 0).then_some(Self { offset: answer.offset, timestamp: answer.timestamp }))
    }
}

fn offset_in(found: Result<Option<Found>>) -> Result<i64> {
    Ok(found?.ok_or(Error::LeftOut)?.offset)
}

impl Client {
    pub async fn offsets(
        &self,
        partitions: Vec<TopicPartition>,
        position: Position,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, i64> {
        let (timestamp, sight) = position.as_asked();
        let found = self.list_offsets(partitions, timestamp, sight, budget).await;
        found.into_iter().map(|(key, found)| (key, offset_in(found))).collect()
    }

    /// Likewise for whole topics, in the order of their partitions. At tens of thousands of partitions, routing each
    /// by its name would take longer than the brokers do, so only those that fail go that way.
    pub async fn offsets_of_topics(
        &self,
        topics: &[&TopicMetadata],
        position: Position,
        budget: &Budget,
    ) -> Vec<Vec<Result<i64>>> {
        let mut shares: BTreeMap<BrokerId, Vec<Place>> = BTreeMap::new();
        for (topic, metadata) in topics.iter().enumerate() {
            for (partition, led) in metadata.partitions.iter().enumerate() {
                led.leader
                    .into_iter()
                    .for_each(|leader| shares.entry(leader).or_default().push(Place { topic, partition }));
            }
        }
        let asked =
            shares.iter().map(|(leader, share)| self.offsets_on(*leader, topics, share, position, budget));
        let answers = join_all(asked).await;
        let mut offsets =
            Vec::from_iter(topics.iter().map(|topic| vec![Err(Error::NoLeader); topic.partitions.len()]));
        for (place, offset) in shares.values().flatten().zip(answers.into_iter().flatten()) {
            offsets[place.topic][place.partition] = offset;
        }
        offsets
    }

    /// One outcome for each place of `share`, which is in order.
    async fn offsets_on(
        &self,
        leader: BrokerId,
        topics: &[&TopicMetadata],
        share: &[Place],
        position: Position,
        budget: &Budget,
    ) -> Vec<Result<i64>> {
        let number = |place: &Place| topics[place.topic].partitions[place.partition].partition;
        let runs = || share.chunk_by(|a, b| a.topic == b.topic).map(|run| (&*topics[run[0].topic].name, run));
        let (timestamp, sight) = position.as_asked();
        let wanted = runs().map(|(name, run)| (name, run.iter().map(number)));
        let request = request(wanted, timestamp, sight, budget);
        let answer = async { self.node(leader)?.call(budget, |_| request).await }.await;

        let mut offsets = vec![Err(answer.as_ref().err().cloned().unwrap_or(Error::LeftOut)); share.len()];
        let firsts = runs()
            .scan(0, |next, (name, run)| Some((name, (std::mem::replace(next, *next + run.len()), run))));
        let firsts: HashMap<_, _> = firsts.collect();
        for topic in answer.into_iter().flat_map(|response| response.topics) {
            let Some((first, run)) = firsts.get(topic.name.as_str()) else { continue };
            for answer in &topic.partitions {
                if let Ok(index) = run.binary_search_by_key(&answer.partition_index, number) {
                    offsets[first + index] = offset_in(Found::read(answer));
                }
            }
        }

        let key = |place: &Place| topics[place.topic].key(number(place));
        let may_pass =
            |offset: &Result<i64>| offset.as_ref().is_err_and(|error| budget.allows_retry(error, 1));
        let failed =
            share.iter().zip(&offsets).filter(|(_, offset)| may_pass(offset)).map(|(place, _)| key(place));
        let retry = |node, keys| ask(node, keys, timestamp, sight, budget);
        let mut retried = self.scatter_again(failed.collect(), budget, retry).await;
        if !retried.is_empty() {
            for (place, offset) in share.iter().zip(&mut offsets) {
                retried.remove(&key(place)).into_iter().for_each(|found| *offset = offset_in(found));
            }
        }
        offsets
    }

    /// The first offset whose timestamp is at or after `time_ms`, if there is one.
    pub async fn offsets_at_time(
        &self,
        partitions: Vec<TopicPartition>,
        time_ms: i64,
        isolation: Isolation,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<i64>> {
        let sight =
            if isolation == Isolation::Committed { Visibility::Committed } else { Visibility::Replicated };
        // Negative times are the protocol's names for the start and the end.
        let found = self.list_offsets(partitions, time_ms.max(0), sight, budget).await;
        found.into_iter().map(|(key, found)| (key, found.map(|found| Some(found?.offset)))).collect()
    }

    /// The timestamp of each partition's first record that has one. It needs no permission to read records.
    pub async fn first_timestamps(
        &self,
        partitions: Vec<TopicPartition>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<i64>> {
        let found = self.list_offsets(partitions, 0, Visibility::Replicated, budget).await;
        found.into_iter().map(|(key, found)| (key, found.map(|found| Some(found?.timestamp)))).collect()
    }

    /// The greatest timestamp of each partition's records. Brokers before Kafka 3.0 refuse the question.
    pub async fn greatest_timestamps(
        &self,
        partitions: Vec<TopicPartition>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<i64>> {
        const MAX_TIMESTAMP: i64 = -3;
        const FIRST_VERSION: i16 = 7;
        let found = self.scatter(partitions, budget, |node, keys| async move {
            if node.version::<ListOffsetsRequest>(budget).await? < FIRST_VERSION {
                return Err(Error::Unsupported {
                    peer: node.peer.clone(),
                    api: "ListOffsets for the newest record",
                });
            }
            ask(node, keys, MAX_TIMESTAMP, Visibility::Replicated, budget).await
        });
        found.await.into_iter().map(|(key, found)| (key, found.map(|found| Some(found?.timestamp)))).collect()
    }

    async fn list_offsets(
        &self,
        partitions: Vec<TopicPartition>,
        timestamp: i64,
        sight: Visibility,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Option<Found>> {
        self.scatter(partitions, budget, |node, keys| ask(node, keys, timestamp, sight, budget)).await
    }
}

async fn ask(
    node: Arc<Node>,
    keys: Vec<TopicPartition>,
    timestamp: i64,
    sight: Visibility,
    budget: &Budget,
) -> Result<Outcomes<TopicPartition, Option<Found>>> {
    let topics =
        by_topic(&keys).into_iter().map(|(name, keys)| (&**name, keys.into_iter().map(|key| key.partition)));
    let request = request(topics, timestamp, sight, budget);
    let response = node.call(budget, |_| request).await?;
    let mut outcomes = Outcomes::with_capacity(keys.len());
    for topic in &response.topics {
        let name: Arc<str> = topic.name.as_str().into();
        outcomes.extend(topic.partitions.iter().map(|found| {
            (TopicPartition { topic: name.clone(), partition: found.partition_index }, Found::read(found))
        }));
    }
    Ok(outcomes)
}

fn request<'a>(
    topics: impl Iterator<Item = (&'a str, impl Iterator<Item = i32>)>,
    timestamp: i64,
    sight: Visibility,
    budget: &Budget,
) -> ListOffsetsRequest {
    let partition =
        |number| ListOffsetsPartition::default().with_partition_index(number).with_timestamp(timestamp);
    let topics = topics.map(|(name, numbers)| {
        ListOffsetsTopic::default()
            .with_name(topic_name(name))
            .with_partitions(numbers.map(partition).collect())
    });
    ListOffsetsRequest::default()
        // -1 is a consumer. -2 is Kafka's id for debugging, for which it ignores the high watermark.
        .with_replica_id(if sight == Visibility::Appended { -2 } else { -1 }.into())
        .with_isolation_level((sight == Visibility::Committed).into())
        .with_timeout_ms(budget.remaining().as_millis().try_into().unwrap_or(i32::MAX))
        .with_topics(topics.collect())
}
