//! Reads a small sample of a topic's latest records.

use weir_protocol::{Budget, TopicMetadata};

use super::chunk::Visitor;
use super::reader::PartitionReader;
use super::{Range, ReadReport, bounds, read_all};
use crate::clusters::Cluster;

const MAX_PARTITIONS: usize = 10;
const OFFSETS_PER_PARTITION: i64 = 20;

pub async fn visit_latest(
    cluster: &Cluster,
    topic: &TopicMetadata,
    max_bytes: usize,
    visitor: &mut impl Visitor,
    budget: &Budget,
) -> ReadReport {
    let logs = bounds::read_partition_bounds(&cluster.client, topic.keys().collect(), &budget.half()).await;
    let filled = logs.into_iter().filter_map(|(partition, log)| {
        let log = log.ok()?;
        Range::new(partition, log.start.max(log.stable - OFFSETS_PER_PARTITION), log.stable)
    });
    read_all(
        cluster,
        topic,
        filled.take(MAX_PARTITIONS).map(PartitionReader::of).collect(),
        max_bytes,
        visitor,
        budget,
    )
    .await
}
