//! Creating, growing, truncating and deleting topics.

use std::collections::{BTreeMap, HashMap};

use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::{CreatableTopic, CreatableTopicConfig};
use kafka_protocol::messages::delete_records_request::{DeleteRecordsPartition, DeleteRecordsTopic};
use kafka_protocol::messages::delete_topics_request::DeleteTopicState;
use kafka_protocol::messages::{
    CreatePartitionsRequest, CreateTopicsRequest, DeleteRecordsRequest, DeleteTopicsRequest,
};
use uuid::Uuid;

use super::by_topic;
use crate::wire::{text, topic_name};
use crate::{Budget, Client, Error, Mode, Outcomes, Result, TopicPartition};

const FIRST_DELETION_BY_ID: i16 = 6;

pub struct NewTopic<'a> {
    pub name: &'a str,
    pub partitions: i32,
    pub replicas: i16,
    pub settings: &'a BTreeMap<String, String>,
}

impl Client {
    pub async fn create_topic(&self, topic: NewTopic<'_>, mode: Mode, budget: &Budget) -> Result<()> {
        let budget = &budget.for_writes();
        let setting = |(name, value): (&String, &String)| {
            CreatableTopicConfig::default().with_name(text(name)).with_value(Some(text(value)))
        };
        let request = |_| {
            let topic = CreatableTopic::default()
                .with_name(topic_name(topic.name))
                .with_num_partitions(topic.partitions)
                .with_replication_factor(topic.replicas)
                .with_configs(topic.settings.iter().map(setting).collect());
            CreateTopicsRequest::default()
                .with_topics(vec![topic])
                .with_timeout_ms(budget.broker_timeout_ms())
                .with_validate_only(mode == Mode::Validate)
        };
        self.ask_controller(budget, request, |response| {
            let result = response.topics.first().ok_or(Error::LeftOut)?;
            Error::check(result.error_code, result.error_message.as_deref())
        })
        .await
    }

    /// `count` is the new total.
    pub async fn add_partitions(&self, topic: &str, count: i32, mode: Mode, budget: &Budget) -> Result<()> {
        let budget = &budget.for_writes();
        let request = |_| {
            let topic = CreatePartitionsTopic::default().with_name(topic_name(topic));
            CreatePartitionsRequest::default()
                .with_topics(vec![topic.with_count(count).with_assignments(None)])
                .with_timeout_ms(budget.broker_timeout_ms())
                .with_validate_only(mode == Mode::Validate)
        };
        self.ask_controller(budget, request, |response| {
            let result = response.results.first().ok_or(Error::LeftOut)?;
            Error::check(result.error_code, result.error_message.as_deref())
        })
        .await
    }

    /// By id where the broker can, so that a topic created again under the name is spared.
    pub async fn delete_topic(&self, name: &str, id: Option<[u8; 16]>, budget: &Budget) -> Result<()> {
        let budget = &budget.for_writes();
        let request = |version| {
            let request = DeleteTopicsRequest::default().with_timeout_ms(budget.broker_timeout_ms());
            let topic = DeleteTopicState::default();
            match id {
                _ if version < FIRST_DELETION_BY_ID => request.with_topic_names(vec![topic_name(name)]),
                Some(id) => request.with_topics(vec![topic.with_topic_id(Uuid::from_bytes(id))]),
                None => request.with_topics(vec![topic.with_name(Some(topic_name(name)))]),
            }
        };
        self.ask_controller(budget, request, |response| {
            let result = response.responses.first().ok_or(Error::LeftOut)?;
            Error::check(result.error_code, result.error_message.as_deref())
        })
        .await
    }

    /// Deletes everything below each offset.
    pub async fn delete_records(
        &self,
        before: &HashMap<TopicPartition, i64>,
        budget: &Budget,
    ) -> Outcomes<TopicPartition, ()> {
        let budget = &budget.for_writes();
        let partition = |key: &TopicPartition| {
            // To the broker, -1 means "everything".
            let offset = before.get(key).copied().unwrap_or(0).max(0);
            DeleteRecordsPartition::default().with_partition_index(key.partition).with_offset(offset)
        };
        self.scatter(before.keys().cloned().collect(), budget, |node, keys| async move {
            let topics = by_topic(&keys).into_iter().map(|(name, keys)| {
                DeleteRecordsTopic::default()
                    .with_name(topic_name(name))
                    .with_partitions(keys.into_iter().map(partition).collect())
            });
            let request = DeleteRecordsRequest::default()
                .with_topics(topics.collect())
                .with_timeout_ms(budget.broker_timeout_ms());
            Ok(checked_partitions!(node.call(budget, |_| request).await?.topics))
        })
        .await
    }
}
