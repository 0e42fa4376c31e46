//! A look at a topic's latest records.

use weir_protocol::{Budget, TopicMetadata};

use super::bounds;
use crate::clusters::Cluster;
use crate::reading::{self, Account, Range, Reader, Visitor};

const MOST_PARTITIONS: usize = 10;
const OFFSETS_A_PARTITION: i64 = 20;

pub(super) async fn visit_latest(
    cluster: &Cluster,
    topic: &TopicMetadata,
    most_bytes: usize,
    visitor: &mut impl Visitor,
    budget: &Budget,
) -> Account {
    let logs = bounds::read(&cluster.client, topic.keys().collect(), &budget.half()).await;
    let filled = logs.into_iter().filter_map(|(partition, log)| {
        let log = log.ok()?;
        Range::new(partition, log.start.max(log.stable - OFFSETS_A_PARTITION), log.stable)
    });
    reading::read_all(
        cluster,
        topic,
        filled.take(MOST_PARTITIONS).map(Reader::of).collect(),
        most_bytes,
        visitor,
        budget,
    )
    .await
}
