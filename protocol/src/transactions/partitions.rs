//! Transactions as partition leaders see them.

use kafka_protocol::messages::describe_producers_request::TopicRequest;
use kafka_protocol::messages::describe_producers_response::PartitionResponse;
use kafka_protocol::messages::write_txn_markers_request::{WritableTxnMarker, WritableTxnMarkerTopic};
use kafka_protocol::messages::{DescribeProducersRequest, WriteTxnMarkersRequest};

use crate::topics::by_topic;
use crate::wire::topic_name;
use crate::{Budget, Client, Error, Outcomes, Result, TakeOutcome, TopicPartition};

const PARTITIONS_PER_REQUEST: usize = 500;

/// A transaction that a producer has begun on a partition, and no marker has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OpenWrite {
    pub producer_id: i64,
    pub producer_epoch: i16,
    /// -1 until a coordinator has written a marker for this producer here.
    pub coordinator_epoch: i32,
    pub first_offset: i64,
    /// The producer's own stamp on its last record.
    pub last_timestamp_ms: Option<i64>,
}

impl Client {
    pub async fn open_writes(
        &self,
        partitions: Vec<TopicPartition>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Vec<OpenWrite>> {
        self.describe_producers(partitions, read, budget).await
    }

    /// The ids of the idempotent and transactional producers that each leader remembers, by default for a day.
    pub async fn producer_ids(
        &self,
        partitions: Vec<TopicPartition>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, Vec<i64>> {
        let ids = |answer: &PartitionResponse| {
            Error::check(answer.error_code, answer.error_message.as_deref())?;
            Ok(answer.active_producers.iter().map(|producer| producer.producer_id.0).collect())
        };
        self.describe_producers(partitions, ids, budget).await
    }

    async fn describe_producers<T: Send>(
        &self,
        partitions: Vec<TopicPartition>,
        read: fn(&PartitionResponse) -> Result<T>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, T> {
        self.scatter(partitions, budget, |node, keys| async move {
            let mut outcomes = Outcomes::new();
            for keys in keys.chunks(PARTITIONS_PER_REQUEST) {
                let topics = by_topic(keys).into_iter().map(|(name, keys)| {
                    TopicRequest::default()
                        .with_name(topic_name(name))
                        .with_partition_indexes(keys.iter().map(|key| key.partition).collect())
                });
                let request = DescribeProducersRequest::default().with_topics(topics.collect());
                for topic in node.call(budget, |_| request).await?.topics {
                    let keyed = |answer: &PartitionResponse| {
                        (TopicPartition::new(&topic.name, answer.partition_index), read(answer))
                    };
                    outcomes.extend(topic.partitions.iter().map(keyed));
                }
            }
            Ok(outcomes)
        })
        .await
    }

    /// Writes an abort marker behind the coordinator's back. The broker accepts it whether or not the
    /// transaction is hanging, or even open.
    pub async fn write_abort_marker(
        &self,
        key: &TopicPartition,
        open: OpenWrite,
        budget: &Budget,
    ) -> Result<()> {
        let budget = &budget.for_writes();
        let topic = WritableTxnMarkerTopic::default().with_name(topic_name(&key.topic));
        let marker = &WritableTxnMarker::default()
            .with_producer_id(open.producer_id.into())
            .with_producer_epoch(open.producer_epoch)
            .with_transaction_result(false)
            // A higher epoch would fence the real coordinator's markers.
            .with_coordinator_epoch(open.coordinator_epoch.max(0))
            .with_topics(vec![topic.with_partition_indexes(vec![key.partition])]);
        let written = self.scatter(vec![key.clone()], budget, |node, _| async move {
            let request = |_| WriteTxnMarkersRequest::default().with_markers(vec![marker.clone()]);
            let response = node.call(budget, request).await?;
            Ok(checked_partitions!(response.markers.first().ok_or(Error::LeftOut)?.topics))
        });
        written.await.take_outcome(key)
    }
}

fn read(answer: &PartitionResponse) -> Result<Vec<OpenWrite>> {
    Error::check(answer.error_code, answer.error_message.as_deref())?;
    let open = answer.active_producers.iter().filter(|producer| producer.current_txn_start_offset >= 0);
    let open = open.map(|producer| OpenWrite {
        producer_id: producer.producer_id.0,
        producer_epoch: producer.producer_epoch as i16,
        coordinator_epoch: producer.coordinator_epoch,
        first_offset: producer.current_txn_start_offset,
        last_timestamp_ms: Some(producer.last_timestamp).filter(|at| *at >= 0),
    });
    Ok(open.collect())
}
