//! Changes to a topic, apart from its settings.

mod creation;
mod deletion;
mod growth;
mod truncation;

pub(crate) use creation::CreateTopic;
pub(crate) use deletion::DeleteTopic;
pub(crate) use growth::AddPartitions;
pub(crate) use truncation::Truncate;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_protocol::TopicMetadata;

use super::{look_up, read_metadata};
use crate::changes::{Context, Findings};
use crate::{Error, Result, opaque};

const MOST_PARTITIONS: i32 = 10_000;

/// What tells a topic from another that has had its name, and from itself with more partitions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TopicIdentity {
    pub name: String,
    pub id: Option<[u8; 16]>,
    pub partition_count: i32,
}

impl TopicIdentity {
    pub fn of(topic: &TopicMetadata) -> Self {
        Self { name: topic.name.to_string(), id: topic.id, partition_count: topic.partitions.len() as i32 }
    }

    pub fn is(&self, topic: &TopicMetadata) -> bool {
        *self.name == *topic.name && self.id == topic.id
    }

    pub fn id_fact(&self) -> (String, String) {
        (format!("the topic id of {}", self.name), self.id.map(opaque::to_text).unwrap_or_default())
    }

    pub fn facts(&self) -> [(String, String); 2] {
        [self.id_fact(), (format!("the partition count of {}", self.name), self.partition_count.to_string())]
    }
}

pub(crate) async fn read_topic(context: &Context, name: &str) -> Result<Arc<TopicMetadata>> {
    let read = read_metadata(context.client(), &context.scope, name, &context.budget).await?;
    read.map_err(|cause| super::unreadable(name, &cause))
}

/// For reading back.
async fn topic_if_any(context: &Context, name: &str) -> weir_protocol::Result<Option<Arc<TopicMetadata>>> {
    match look_up(context.client(), [name.into()].into(), &context.budget).await.remove(name) {
        Some(Err(cause)) if cause.is_unknown_topic() => Ok(None),
        found => found.unwrap_or(Err(weir_protocol::Error::LeftOut)).map(Some),
    }
}

pub(crate) fn require_partition(topic: &TopicMetadata, partition: i32, field: &str) -> Result<()> {
    let (name, last) = (&topic.name, topic.partitions.len().saturating_sub(1));
    let absent = || {
        Error::invalid(format!(
            "{field}: {name} has no partition {partition}. Its partitions are 0 to {last}."
        ))
    };
    topic.partition(partition).map(drop).ok_or_else(absent)
}

fn require_partition_count(count: i32) -> Result<()> {
    let outside = || Error::invalid(format!("partition_count: it must be from 1 to {MOST_PARTITIONS}."));
    (1..=MOST_PARTITIONS).contains(&count).then_some(()).ok_or_else(outside)
}

pub(crate) fn block_if_internal(topic: &TopicMetadata, findings: &mut Findings) {
    if topic.internal {
        findings.block(
            "internal_topic",
            format!("{} is an internal topic: Kafka keeps its own state in it.", topic.name),
        );
    }
}

pub(crate) fn replication_factor(topic: &TopicMetadata) -> usize {
    topic.partitions.iter().map(|partition| partition.replicas.len()).min().unwrap_or(0)
}
