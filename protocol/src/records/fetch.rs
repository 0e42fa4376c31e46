//! Reads records without joining a group or opening a fetch session.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use kafka_protocol::messages::FetchRequest;
use kafka_protocol::messages::fetch_request::{FetchPartition, FetchTopic};
use kafka_protocol::messages::fetch_response::PartitionData;
use uuid::Uuid;

use super::committed::AbortedTransaction;
use super::{EpochEnd, Fetched};
use crate::net::Node;
use crate::wire::{Within, topic_name};
use crate::{Budget, Client, Error, Outcomes, Result, TopicMetadata, TopicPartition};

/// What one broker is asked to send at most. Its first batch comes whole, whatever its size.
const BYTES_PER_BROKER: i32 = 16 << 20;
/// The limit for all brokers together, since their responses are held until the last has arrived.
const BYTES_IN_ALL: i32 = 48 << 20;
/// Only a read from remote storage waits, since no minimum size is set. Kafka 3.6 and 3.7 allow it this long.
const MAX_WAIT_MS: i32 = 2000;
const FIRST_VERSION_WITH_LAST_EPOCH: i16 = 12;
const FIRST_VERSION_WITH_TOPIC_IDS: i16 = 13;

#[derive(Debug, Clone, Copy)]
pub struct FetchFrom {
    pub offset: i64,
    pub max_bytes: i32,
    /// Reads past open transactions, and is not told of aborted ones. It must be the same throughout a fetch.
    pub uncommitted: bool,
    /// The leader epoch of what comes before `offset`. From Kafka 2.7 on, a broker says if its log differs.
    pub last_epoch: Option<i32>,
}

impl Client {
    /// One fetch from each leader, answered at once. A topic created again under the same name has
    /// another id, and fails on brokers that fetch by id.
    pub async fn fetch(
        &self,
        topic: &TopicMetadata,
        wanted: &HashMap<i32, FetchFrom>,
        budget: &Budget,
    ) -> Outcomes<i32, Fetched> {
        let keys = wanted.keys().map(|partition| topic.key(*partition)).collect();
        let leaders =
            BTreeSet::from_iter(wanted.keys().filter_map(|number| topic.partition(*number)?.leader));
        let max_bytes = (BYTES_IN_ALL / leaders.len().max(1) as i32).min(BYTES_PER_BROKER);
        let fetched =
            self.scatter(keys, budget, |node, keys| ask(node, keys, topic, wanted, max_bytes, budget)).await;
        fetched.into_iter().map(|(key, outcome)| (key.partition, outcome)).collect()
    }
}

async fn ask(
    node: Arc<Node>,
    keys: Vec<TopicPartition>,
    topic: &TopicMetadata,
    wanted: &HashMap<i32, FetchFrom>,
    max_bytes: i32,
    budget: &Budget,
) -> Result<Outcomes<TopicPartition, Fetched>> {
    let request = |version| {
        let partitions = keys.iter().filter_map(|key| {
            let from = wanted.get(&key.partition)?;
            let last_epoch = from.last_epoch.filter(|_| version >= FIRST_VERSION_WITH_LAST_EPOCH);
            let partition =
                FetchPartition::default().with_partition(key.partition).with_fetch_offset(from.offset);
            Some(
                partition
                    .with_partition_max_bytes(from.max_bytes)
                    .with_last_fetched_epoch(last_epoch.unwrap_or(-1)),
            )
        });
        let unnamed = FetchTopic::default().with_partitions(partitions.collect());
        let named = if version >= FIRST_VERSION_WITH_TOPIC_IDS {
            unnamed.with_topic_id(Uuid::from_bytes(topic.id.unwrap_or_default()))
        } else {
            unnamed.with_topic(topic_name(&topic.name))
        };
        FetchRequest::default()
            .with_max_bytes(max_bytes)
            .with_max_wait_ms(budget.broker_timeout_ms().min(MAX_WAIT_MS))
            .with_isolation_level(wanted.values().any(|from| !from.uncommitted).into())
            .with_topics(vec![named])
    };
    // Brokers that still speak an old protocol among themselves offer the newer versions, but give no ids.
    let response = match topic.id {
        Some(_) => node.call(budget, request).await?,
        None => node.call(budget, |version| Within::<_, 4, 12>(request(version))).await?,
    };
    Error::check(response.error_code, None)?;

    let mut outcomes = Outcomes::new();
    if response.throttle_time_ms > 0 {
        let nothing = Fetched { crowded_out: true, last_stable: -1, ..Fetched::of_log(Default::default()) };
        outcomes.extend(keys.into_iter().map(|key| (key, Ok(nothing.clone()))));
    }
    let mut room_taken = response.throttle_time_ms > 0;
    for answer in response.responses.into_iter().flat_map(|topic| topic.partitions) {
        let key = topic.key(answer.partition_index);
        let fetched = read(answer, room_taken);
        room_taken |= fetched.as_ref().is_ok_and(|fetched| fetched.bytes() > 0);
        outcomes.insert(key, fetched);
    }
    Ok(outcomes)
}

fn read(answer: PartitionData, room_taken: bool) -> Result<Fetched> {
    Error::check(answer.error_code, None)?;
    let log = answer.records.unwrap_or_default();
    let aborted = answer.aborted_transactions.into_iter().flatten().map(|transaction| AbortedTransaction {
        producer_id: transaction.producer_id.0,
        first_offset: transaction.first_offset,
    });
    Ok(Fetched {
        crowded_out: room_taken && log.is_empty(),
        last_stable: answer.last_stable_offset,
        log_start: answer.log_start_offset,
        diverging: Some(answer.diverging_epoch)
            .filter(|diverging| diverging.end_offset >= 0)
            .map(|diverging| EpochEnd { epoch: diverging.epoch, end_offset: diverging.end_offset }),
        log,
        aborted: aborted.collect(),
    })
}
