//! What every change to a topic needs to know of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::{Result, opaque};
use weir_cluster::samples::{read_topic_metadata, topic_unreadable};
use weir_protocol::TopicMetadata;

use crate::context::Context;
use crate::findings::Findings;

/// Tells a topic apart from an earlier one of the same name, and detects that partitions were added.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TopicIdentity {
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

pub async fn read_topic(context: &Context, name: &str) -> Result<Arc<TopicMetadata>> {
    let read = read_topic_metadata(context.client(), &context.scope, name, &context.budget).await?;
    read.map_err(|cause| topic_unreadable(name, &cause))
}

pub fn block_if_internal(topic: &TopicMetadata, findings: &mut Findings) {
    if topic.internal {
        findings.block(
            "internal_topic",
            format!("{} is an internal topic: Kafka keeps its own state in it.", topic.name),
        );
    }
}
