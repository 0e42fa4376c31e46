//! Reads partitions' start offsets, last stable offsets and end offsets.

use std::collections::BTreeMap;

use weir_base::{Error, Result};
use weir_protocol::{Budget, Client, Outcomes, Position, TakeOutcome, TopicMetadata, TopicPartition};

#[derive(Debug, Clone, Copy)]
pub struct PartitionBounds {
    pub start: i64,
    /// The last stable offset, where read_committed stops.
    pub stable: i64,
    pub end: i64,
}

/// Returns the partition `only` if it is given, and otherwise all of the topic's partitions.
pub fn selected_partitions(topic: &TopicMetadata, only: Option<i32>) -> Result<Vec<TopicPartition>> {
    match only {
        None => Ok(topic.keys().collect()),
        Some(number) if topic.partition(number).is_some() => Ok(vec![topic.key(number)]),
        Some(number) => {
            let last = topic.partitions.len().saturating_sub(1);
            Err(Error::not_found(
                "partition_not_found",
                format!("The topic has no partition {number}. Its partitions are 0 to {last}."),
            ))
        }
    }
}

pub async fn read_partition_bounds(
    client: &Client,
    keys: Vec<TopicPartition>,
    budget: &Budget,
) -> BTreeMap<i32, weir_protocol::Result<PartitionBounds>> {
    let bounds = read_bounds_across_topics(client, keys, budget).await;
    bounds.into_iter().map(|(key, bounds)| (key.partition, bounds)).collect()
}

pub async fn read_bounds_across_topics(
    client: &Client,
    keys: Vec<TopicPartition>,
    budget: &Budget,
) -> Outcomes<TopicPartition, PartitionBounds> {
    let first_step = budget.step(budget.remaining().mul_f32(0.8));
    let (mut starts, mut ends) = tokio::join!(
        client.offsets(keys.clone(), Position::Start, &first_step),
        client.offsets(keys.clone(), Position::End, &first_step)
    );
    // This is read after the ends. Read before them, it would suggest an open transaction on any busy topic.
    let readable = keys.iter().filter(|key| matches!(ends.get(key), Some(Ok(_)))).cloned().collect();
    let mut stables = client.offsets(readable, Position::LastStable, budget).await;
    let mut bounds = |key: &TopicPartition| {
        let take = |read: &mut Outcomes<_, i64>| read.take_outcome(key);
        let end = take(&mut ends)?;
        let start = take(&mut starts)?;
        Ok(PartitionBounds { start, stable: take(&mut stables)?.min(end), end })
    };
    keys.iter().map(|key| (key.clone(), bounds(key))).collect()
}
