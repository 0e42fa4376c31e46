//! Finds a topic or a group for a caller, and words the errors for one that is not there.

use std::sync::Arc;

use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_protocol::{BrokerId, Budget, Client, TopicMetadata};

use super::brokers::BrokerSnapshot;
use super::sample::Sample;
use super::topics::look_up_topics;

/// Kafka refuses longer names, and a request can't carry a very long one.
const MAX_NAME_LENGTH: usize = 249;

pub fn could_be_topic_name(name: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&name.len())
}

pub fn topic_not_found(name: &str) -> Error {
    Error::not_found(
        "topic_not_found",
        format!("There is no topic {}. Check the name against the list of topics.", quoted(name)),
    )
}

pub fn topic_unreadable(name: &str, cause: &weir_protocol::Error) -> Error {
    Error::from_kafka_needing("DESCRIBE (which READ and WRITE include)", &format!("The topic {name}"), cause)
}

/// The outer error is final: the topic is missing, hidden or denied. The inner error means that Kafka could
/// not be asked.
pub async fn read_topic_metadata(
    client: &Client,
    scope: &Scope,
    name: &str,
    budget: &Budget,
) -> Result<weir_protocol::Result<Arc<TopicMetadata>>> {
    if !scope.topics.contains(name) || !could_be_topic_name(name) {
        return Err(topic_not_found(name));
    }
    match look_up_topics(client, [name.into()].into(), budget)
        .await
        .remove(name)
        .ok_or_else(|| topic_not_found(name))?
    {
        Err(cause) if cause.is_unknown_topic() => Err(topic_not_found(name)),
        Err(cause) if cause.is_denied() => Err(topic_unreadable(name, &cause)),
        read => Ok(read),
    }
}

pub fn group_not_found(name: &str) -> Error {
    Error::not_found(
        "group_not_found",
        format!("There is no group {}. Check the name against the list of groups.", quoted(name)),
    )
}

/// The error for a group that is missing from the sample, which may not have a new group yet.
pub fn group_not_sampled(name: &str) -> Error {
    let absent = group_not_found(name);
    Error { detail: format!("{} A new group appears after the next sample.", absent.detail), ..absent }
}

pub fn require_partition(topic: &TopicMetadata, partition: i32, field: &str) -> Result<()> {
    let name = &topic.name;
    let last = topic.partitions.len().saturating_sub(1);
    let absent = || {
        Error::invalid(format!(
            "{field}: {name} has no partition {partition}. Its partitions are 0 to {last}."
        ))
    };
    topic.partition(partition).map(drop).ok_or_else(absent)
}

impl Sample {
    pub fn broker(&self, id: BrokerId) -> Result<&BrokerSnapshot> {
        self.brokers.iter().find(|broker| broker.id == id).ok_or_else(|| {
            Error::not_found(
                "broker_not_found",
                format!("There is no broker {id}. Check the id against the list of brokers."),
            )
        })
    }
}
