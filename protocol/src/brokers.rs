//! Brokers: whether they answer, which are fenced, and what is on their disks.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kafka_protocol::messages::describe_log_dirs_response::DescribeLogDirsResult;
use kafka_protocol::messages::{DescribeClusterRequest, DescribeLogDirsRequest};

use crate::client::retrying;
use crate::net::Node;
use crate::{
    Address, BrokerId, Budget, Client, Error, ErrorCode, Outcomes, Result, TopicPartition, Versions,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BrokerInfo {
    pub id: BrokerId,
    pub address: Address,
    pub rack: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LogDir {
    pub path: String,
    /// Set when the directory is offline.
    pub error: Option<Error>,
    /// Of the whole volume. Brokers before Kafka 3.3 report neither.
    pub total_bytes: Option<i64>,
    pub usable_bytes: Option<i64>,
    pub replicas: Vec<ReplicaSize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReplicaSize {
    pub key: TopicPartition,
    pub bytes: i64,
    /// A second copy, being made to move the replica to this directory.
    pub is_future: bool,
}

impl Client {
    /// Asks every live broker what it offers.
    pub async fn probe_brokers(&self, budget: &Budget) -> Outcomes<BrokerId, Versions> {
        self.on_each(budget, |node| async move { node.probe(budget).await }).await
    }

    /// How long the broker took over the last probe that it answered.
    pub fn round_trip(&self, id: BrokerId) -> Option<Duration> {
        self.node(id).ok()?.round_trip()
    }

    /// Brokers that are registered but not live. Needs Kafka 4.0.
    pub async fn fenced_brokers(&self, budget: &Budget) -> Result<Vec<BrokerInfo>> {
        let request = |_| DescribeClusterRequest::default().with_include_fenced_brokers(true);
        let response = self.ask_any(budget, request).await?;
        Error::check(response.error_code, response.error_message.as_deref())?;
        let fenced = response.brokers.iter().filter(|broker| broker.is_fenced).map(|broker| BrokerInfo {
            id: broker.broker_id.0,
            address: Address::advertised(&broker.host, broker.port),
            rack: broker.rack.as_ref().map(ToString::to_string),
        });
        Ok(fenced.collect())
    }

    pub async fn log_dirs(&self, budget: &Budget) -> Outcomes<BrokerId, Vec<LogDir>> {
        self.on_each(budget, |node| async move {
            let response = node.call(budget, |_| DescribeLogDirsRequest::default().with_topics(None)).await?;
            Error::check(response.error_code, None)?;
            // A broker has at least one directory. Before v3, an empty list means "denied".
            if response.results.is_empty() {
                return Err(ErrorCode::CLUSTER_DENIED.into());
            }
            Ok(response.results.iter().map(read_log_dir).collect())
        })
        .await
    }

    /// Runs `ask` on every live broker at once.
    pub(crate) async fn on_each<T, F>(
        &self,
        budget: &Budget,
        ask: impl Fn(Arc<Node>) -> F,
    ) -> Outcomes<BrokerId, T>
    where
        F: Future<Output = Result<T>>,
    {
        let ask = &ask;
        let asked = self
            .broker_ids()
            .into_iter()
            .map(|id| async move { (id, retrying(budget, || async { ask(self.node(id)?).await }).await) });
        join_all(asked).await.into_iter().collect()
    }
}

fn read_log_dir(dir: &DescribeLogDirsResult) -> LogDir {
    let mut replicas = Vec::with_capacity(dir.topics.iter().map(|topic| topic.partitions.len()).sum());
    for topic in &dir.topics {
        let name: Arc<str> = topic.name.as_str().into();
        replicas.extend(topic.partitions.iter().map(|replica| ReplicaSize {
            key: TopicPartition { topic: name.clone(), partition: replica.partition_index },
            bytes: replica.partition_size.max(0),
            is_future: replica.is_future_key,
        }));
    }
    LogDir {
        path: dir.log_dir.to_string(),
        error: Error::check(dir.error_code, None).err(),
        total_bytes: Some(dir.total_bytes).filter(|bytes| *bytes >= 0),
        usable_bytes: Some(dir.usable_bytes).filter(|bytes| *bytes >= 0),
        replicas,
    }
}
