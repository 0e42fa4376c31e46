//! Hand-made samples, for testing rules without a broker.

use std::sync::Arc;

use weir_protocol::{BrokerId, PartitionMetadata, QuorumInfo, QuorumReplica, TopicMetadata, Versions};

use super::brokers::BrokerSnapshot;
use super::quorum::QuorumSnapshot;
use super::sample::Sample;
use super::topics::{PartitionLog, TopicPolicy, TopicSnapshot};

/// One partition with offsets 10 to 100, on brokers 1 to 3, of which two must be in sync.
pub fn topic(name: &str, leader: Option<BrokerId>, in_sync: &[BrokerId]) -> TopicSnapshot {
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
        logs: vec![PartitionLog::new(Ok(10), Ok(100))],
        policy: TopicPolicy { min_in_sync: Some(2), ..TopicPolicy::default() },
    }
}

/// Three reachable brokers that form a healthy quorum.
pub fn sample(topics: impl IntoIterator<Item = TopicSnapshot>) -> Sample {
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
        quorum: QuorumSnapshot::Read(QuorumInfo {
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
