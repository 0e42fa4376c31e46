//! Changes to a topic, other than to its settings.

mod counting;
mod creation;
mod deletion;
mod partition_addition;
mod truncation;

use std::sync::Arc;

use weir_base::{Error, Result};
use weir_changes::Context;
use weir_cluster::samples::look_up_topics;
use weir_protocol::TopicMetadata;

pub(crate) use self::creation::CreateTopic;
pub(crate) use self::deletion::DeleteTopic;
pub(crate) use self::partition_addition::AddPartitions;
pub(crate) use self::truncation::Truncate;

const MAX_PARTITIONS: i32 = 10_000;

/// Reads a topic to verify a change. A topic that does not exist is `None` rather than an error.
async fn read_topic_if_exists(
    context: &Context,
    name: &str,
) -> weir_protocol::Result<Option<Arc<TopicMetadata>>> {
    match look_up_topics(context.client(), [name.into()].into(), &context.budget).await.remove(name) {
        Some(Err(cause)) if cause.is_unknown_topic() => Ok(None),
        found => found.unwrap_or(Err(weir_protocol::Error::LeftOut)).map(Some),
    }
}

fn require_partition_count(count: i32) -> Result<()> {
    let outside = || Error::invalid(format!("partition_count: it must be from 1 to {MAX_PARTITIONS}."));
    (1..=MAX_PARTITIONS).contains(&count).then_some(()).ok_or_else(outside)
}
