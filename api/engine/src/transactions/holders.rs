//! Whose transaction holds a partition's readers back.

use std::sync::Arc;

use weir_protocol::{Budget, Client, TopicPartition};

use super::coordinators;
use crate::monitoring::Holder;

/// For those partitions where a coordinator says so. The rest may be hanging, which only a search can tell.
pub(crate) async fn holders(
    client: &Client,
    partitions: Vec<TopicPartition>,
    budget: &Budget,
) -> Vec<(TopicPartition, Arc<Holder>)> {
    let writes = client.open_writes(partitions, &budget.half()).await.into_iter();
    let first = writes.filter_map(|(key, writes)| {
        Some((key, writes.ok()?.iter().min_by_key(|write| write.first_offset)?.producer_id))
    });
    let (keys, producers): (Vec<_>, Vec<_>) = first.unzip();
    if producers.is_empty() {
        return Vec::new();
    }
    let (known, _) = coordinators::read(client, &producers, budget).await;
    let holders = keys.into_iter().zip(producers).filter_map(|(key, producer)| {
        let known = known.iter().find(|known| {
            known.description.producer_id == producer && known.description.partitions.contains(&key)
        })?;
        let topics = known.description.partitions.iter().map(|key| key.topic.to_string()).collect();
        Some((key, Arc::new(Holder { id: known.id.clone(), topics })))
    });
    holders.collect()
}
