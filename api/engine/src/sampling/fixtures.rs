//! Hand-made samples, for testing rules without a broker.

use std::sync::Arc;

use weir_protocol::{BrokerId, PartitionMetadata, QuorumInfo, QuorumReplica, TopicMetadata, Versions};

use super::Sample;
use crate::brokers::{BrokerSnapshot, quorum};
use crate::monitoring::Flow;
use crate::topics::{Log, Policy, TopicSnapshot};

/// One partition with offsets 10 to 100, on brokers 1 to 3, of which two must be in sync.
pub(crate) fn topic(name: &str, leader: Option<BrokerId>, in_sync: &[BrokerId]) -> TopicSnapshot {
    let partition = PartitionMetadata {
        partition: 0,
        leader,
        adding: Vec::new(),
        replicas: vec![1, 2, 3],
        in_sync: in_sync.to_vec(),
    };
    TopicSnapshot {
        metadata: Arc::new(TopicMetadata {
            name: name.into(),
            id: None,
            internal: false,
            partitions: vec![partition],
        }),
        logs: vec![Log::new(Ok(10), Ok(100))],
        policy: Policy { min_in_sync: Some(2), ..Policy::default() },
    }
}

/// Three brokers that answer, and are a sound quorum.
pub(crate) fn sample(topics: impl IntoIterator<Item = TopicSnapshot>) -> Sample {
    let broker = |id| BrokerSnapshot {
        id,
        address: None,
        rack: None,
        probe: Ok(Versions::default()),
        log_dirs: Ok(vec![]),
    };
    let voters =
        (1..=3).map(|id| QuorumReplica { id, log_end: Some(9), last_fetch_ms: Some(60_000) }).collect();
    Sample {
        topics_hidden: None,
        taken_at: Default::default(),
        began: std::time::Instant::now(),
        revision: 0,
        lag_time: Default::default(),
        read_time: Default::default(),
        kafka_id: None,
        brokers: (1..=3).map(broker).collect(),
        quorum: quorum::Reading::Read(QuorumInfo {
            leader: Some(1),
            epoch: 1,
            high_watermark: 9,
            voters,
            observers: vec![],
        }),
        voters: vec![1, 2, 3],
        topics: topics.into_iter().map(|topic| (topic.metadata.name.clone(), topic)).collect(),
        groups: Default::default(),
        groups_incomplete: None,
        outage: None,
        overrun: None,
    }
}

/// An hour of its first partition, with offsets of this size.
pub(crate) fn flow(topic: &TopicSnapshot, offset_bytes: i64, offsets_an_hour: i64) -> Flow {
    let (mut flow, mut topic) = (Flow::default(), topic.clone());
    for (at, end) in [(0, 100), (3_600_000, 100 + offsets_an_hour)] {
        topic.logs[0] =
            Log { bytes: (end - 10) * offset_bytes, replicas_sized: 1, ..Log::new(Ok(10), Ok(end)) };
        flow.advance(&topic, at, &mut Default::default());
    }
    flow
}
