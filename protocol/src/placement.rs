//! Where replicas and leaders are: reassignments, elections, and brokers that have left.

use kafka_protocol::messages::alter_partition_reassignments_request::{
    ReassignablePartition, ReassignableTopic,
};
use kafka_protocol::messages::elect_leaders_request::TopicPartitions;
use kafka_protocol::messages::{
    AlterPartitionReassignmentsRequest, ElectLeadersRequest, ListPartitionReassignmentsRequest,
    UnregisterBrokerRequest,
};

use std::collections::BTreeMap;

use crate::routing::unless_rerouted;
use crate::wire::topic_name;
use crate::{BrokerId, Budget, Client, Error, ErrorCode, Outcomes, Result, TopicPartition};

const CONTROLLER_TIMEOUT_MS: i32 = 30_000;
const ELECTION_NOT_NEEDED: ErrorCode = ErrorCode(84);

/// A partition that is being reassigned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Moving {
    /// The old and the new together.
    pub replicas: Vec<BrokerId>,
    pub adding: Vec<BrokerId>,
    pub removing: Vec<BrokerId>,
}

impl Moving {
    pub fn origin(&self) -> Vec<BrokerId> {
        self.replicas.iter().copied().filter(|id| !self.adding.contains(id)).collect()
    }

    pub fn target(&self) -> Vec<BrokerId> {
        self.replicas.iter().copied().filter(|id| !self.removing.contains(id)).collect()
    }
}

impl Client {
    pub async fn reassignments(&self, budget: &Budget) -> Result<BTreeMap<TopicPartition, Moving>> {
        let request = |_| {
            ListPartitionReassignmentsRequest::default()
                .with_timeout_ms(CONTROLLER_TIMEOUT_MS)
                .with_topics(None)
        };
        self.ask_controller(budget, request, |response| {
            Error::check(response.error_code, response.error_message.as_deref())?;
            let ids = |ids: &[kafka_protocol::messages::BrokerId]| ids.iter().map(|id| id.0).collect();
            let mut all = BTreeMap::new();
            for topic in &response.topics {
                for it in &topic.partitions {
                    let moving = Moving {
                        replicas: ids(&it.replicas),
                        adding: ids(&it.adding_replicas),
                        removing: ids(&it.removing_replicas),
                    };
                    all.insert(TopicPartition::new(&topic.name, it.partition_index), moving);
                }
            }
            Ok(all)
        })
        .await
    }

    /// Starts moving each partition to these replicas, or without any cancels its move.
    pub async fn reassign(
        &self,
        targets: &[(TopicPartition, Option<&[BrokerId]>)],
        budget: &Budget,
    ) -> Result<Outcomes<TopicPartition, ()>> {
        let request = |_| {
            let topics = targets.chunk_by(|a, b| a.0.topic == b.0.topic).map(|of_topic| {
                let partitions = of_topic.iter().map(|(key, replicas)| {
                    let replicas = replicas.map(|ids| ids.iter().map(|id| (*id).into()).collect());
                    ReassignablePartition::default()
                        .with_partition_index(key.partition)
                        .with_replicas(replicas)
                });
                ReassignableTopic::default()
                    .with_name(topic_name(&of_topic[0].0.topic))
                    .with_partitions(partitions.collect())
            });
            AlterPartitionReassignmentsRequest::default()
                .with_timeout_ms(CONTROLLER_TIMEOUT_MS)
                .with_topics(topics.collect())
        };
        self.ask_controller(&budget.for_writes(), request, |response| {
            Error::check(response.error_code, response.error_message.as_deref())?;
            let answers = response.responses.iter().flat_map(|topic| {
                topic.partitions.iter().map(|it| {
                    (
                        TopicPartition::new(&topic.name, it.partition_index),
                        Error::check(it.error_code, it.error_message.as_deref()),
                    )
                })
            });
            Ok(answers.collect())
        })
        .await
    }

    /// `keys` are in order of their topics.
    pub async fn elect_preferred_leaders(
        &self,
        keys: &[TopicPartition],
        budget: &Budget,
    ) -> Result<Outcomes<TopicPartition, ()>> {
        let request = |_| {
            let topics = keys.chunk_by(|a, b| a.topic == b.topic).map(|keys| {
                TopicPartitions::default()
                    .with_topic(topic_name(&keys[0].topic))
                    .with_partitions(keys.iter().map(|key| key.partition).collect())
            });
            ElectLeadersRequest::default()
                .with_timeout_ms(CONTROLLER_TIMEOUT_MS)
                .with_topic_partitions(Some(topics.collect()))
        };
        self.ask_controller(&budget.for_writes(), request, |response| {
            Error::check(response.error_code, None)?;
            let answers = response.replica_election_results.iter().flat_map(|topic| {
                topic.partition_result.iter().map(|it| {
                    let code = if it.error_code == ELECTION_NOT_NEEDED.0 { 0 } else { it.error_code };
                    (
                        TopicPartition::new(&topic.topic, it.partition_id),
                        Error::check(code, it.error_message.as_deref()),
                    )
                })
            });
            unless_rerouted(answers.collect())
        })
        .await
    }

    /// Only KRaft keeps a broker registered after it has gone.
    pub async fn unregister_broker(&self, id: BrokerId, budget: &Budget) -> Result<()> {
        let request = |_| UnregisterBrokerRequest::default().with_broker_id(id.into());
        self.ask_controller(&budget.for_writes(), request, |response| {
            Error::check(response.error_code, response.error_message.as_deref())
        })
        .await
    }
}
