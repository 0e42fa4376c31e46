//! The KRaft quorum, as its leader sees it.

use kafka_protocol::messages::DescribeQuorumRequest;
use kafka_protocol::messages::describe_quorum_request::{PartitionData, TopicData};
use kafka_protocol::messages::describe_quorum_response::ReplicaState;

use crate::wire::topic_name;
use crate::{BrokerId, Budget, Client, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QuorumInfo {
    pub leader: Option<BrokerId>,
    pub epoch: i32,
    pub high_watermark: i64,
    pub voters: Vec<QuorumReplica>,
    pub observers: Vec<QuorumReplica>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QuorumReplica {
    pub id: BrokerId,
    pub log_end: Option<i64>,
    /// By the leader's clock. None if it has not fetched from this leader, or before Kafka 3.3.
    pub last_fetch_ms: Option<i64>,
}

impl Client {
    /// Unsupported in ZooKeeper mode, and by many managed services. Without a majority the broker stays silent until the deadline.
    pub async fn quorum(&self, budget: &Budget) -> Result<QuorumInfo> {
        let log = TopicData::default()
            .with_topic_name(topic_name("__cluster_metadata"))
            .with_partitions(vec![PartitionData::default()]);
        let response =
            self.ask_any(budget, |_| DescribeQuorumRequest::default().with_topics(vec![log.clone()])).await?;
        Error::check(response.error_code, response.error_message.as_deref())?;
        let log = response.topics.first().and_then(|topic| topic.partitions.first()).ok_or(Error::LeftOut)?;
        Error::check(log.error_code, log.error_message.as_deref())?;
        let read = |replica: &ReplicaState| QuorumReplica {
            id: replica.replica_id.0,
            log_end: Some(replica.log_end_offset).filter(|offset| *offset >= 0),
            last_fetch_ms: Some(replica.last_fetch_timestamp).filter(|time| *time >= 0),
        };
        Ok(QuorumInfo {
            leader: Some(log.leader_id.0).filter(|id| *id >= 0),
            epoch: log.leader_epoch,
            high_watermark: log.high_watermark,
            voters: log.current_voters.iter().map(read).collect(),
            observers: log.observers.iter().map(read).collect(),
        })
    }
}
