//! What can be read of a partition.

use std::collections::BTreeMap;

use weir_protocol::{Budget, Client, Outcomes, Position, TakeOutcome, TopicMetadata, TopicPartition};

use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    pub start: i64,
    /// Committed reads stop here.
    pub stable: i64,
    pub end: i64,
}

/// The partitions meant by `only`: that one, or else all.
pub(super) fn partitions(topic: &TopicMetadata, only: Option<i32>) -> Result<Vec<TopicPartition>> {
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

pub(super) async fn read(
    client: &Client,
    keys: Vec<TopicPartition>,
    budget: &Budget,
) -> BTreeMap<i32, weir_protocol::Result<Bounds>> {
    let first_step = budget.step(budget.remaining().mul_f32(0.8));
    let (mut starts, mut ends) = tokio::join!(
        client.offsets(keys.clone(), Position::Start, &first_step),
        client.offsets(keys.clone(), Position::End, &first_step)
    );
    // After the ends: read before them, it would look like an open transaction on any busy topic.
    let readable = keys.iter().filter(|key| matches!(ends.get(key), Some(Ok(_)))).cloned().collect();
    let mut stables = client.offsets(readable, Position::LastStable, budget).await;
    let mut bounds = |key: &TopicPartition| {
        let take = |read: &mut Outcomes<_, i64>| read.take_outcome(key);
        let (end, start) = (take(&mut ends)?, take(&mut starts)?);
        Ok(Bounds { start, stable: take(&mut stables)?.min(end), end })
    };
    keys.iter().map(|key| (key.partition, bounds(key))).collect()
}
