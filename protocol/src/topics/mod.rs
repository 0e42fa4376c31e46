//! Metadata: topics, their partitions, and who leads them.

mod changes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use changes::NewTopic;
use kafka_protocol::messages::MetadataRequest;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::messages::metadata_response::MetadataResponseTopic;
use uuid::Uuid;

use crate::routing::Routed;
use crate::wire::topic_name;
use crate::{Address, BrokerId, BrokerInfo, Budget, Client, Error, ErrorCode, Outcomes, Result};

/// Kafka does not flag it as internal, though all tiered records are lost without it.
const TIERED_STORAGE_INDEX: &str = "__remote_log_metadata";

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TopicPartition {
    pub topic: Arc<str>,
    pub partition: i32,
}

#[derive(Debug, Clone)]
pub struct Metadata {
    pub cluster_id: Option<String>,
    /// The real one in ZooKeeper mode. KRaft names any live broker.
    pub controller: Option<BrokerId>,
    /// Live brokers only: Kafka leaves out those it has fenced.
    pub brokers: Vec<BrokerInfo>,
    pub topics: Outcomes<Arc<str>, Arc<TopicMetadata>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TopicMetadata {
    pub name: Arc<str>,
    /// Brokers before Kafka 2.8 give topics no id.
    pub id: Option<[u8; 16]>,
    pub internal: bool,
    /// In order of their numbers.
    pub partitions: Vec<PartitionMetadata>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PartitionMetadata {
    pub partition: i32,
    pub leader: Option<BrokerId>,
    pub replicas: Vec<BrokerId>,
    pub in_sync: Vec<BrokerId>,
    /// Those that a reassignment is still filling. Metadata does not tell, so it starts empty.
    pub adding: Vec<BrokerId>,
}

impl TopicPartition {
    pub fn new(topic: &str, partition: i32) -> Self {
        Self { topic: topic.into(), partition }
    }
}

/// Kafka's way of writing a partition: `orders-3`.
impl std::fmt::Display for TopicPartition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.topic, self.partition)
    }
}

impl TopicMetadata {
    pub fn partition(&self, number: i32) -> Option<&PartitionMetadata> {
        let found = self.partitions.binary_search_by_key(&number, |partition| partition.partition);
        self.partitions.get(found.ok()?)
    }

    pub fn key(&self, partition: i32) -> TopicPartition {
        TopicPartition { topic: self.name.clone(), partition }
    }

    pub fn keys(&self) -> impl Iterator<Item = TopicPartition> {
        self.partitions.iter().map(|partition| self.key(partition.partition))
    }
}

impl Client {
    /// Every topic that this client may see.
    pub async fn metadata(&self, budget: &Budget) -> Result<Metadata> {
        self.read_metadata(None, budget).await
    }

    /// The named topics, each found, unknown or denied. None is created.
    pub async fn metadata_of(&self, topics: &[Arc<str>], budget: &Budget) -> Result<Metadata> {
        self.read_metadata(Some(topics), budget).await
    }

    async fn read_metadata(&self, names: Option<&[Arc<str>]>, budget: &Budget) -> Result<Metadata> {
        let wanted = |name: &Arc<str>| MetadataRequestTopic::default().with_name(Some(topic_name(name)));
        let request = |_| {
            MetadataRequest::default()
                .with_topics(names.map(|names| names.iter().map(wanted).collect()))
                .with_allow_auto_topic_creation(false)
        };
        let response = self.ask_any(budget, request).await?;
        Error::check(response.error_code, None)?;
        let brokers = response.brokers.iter().map(|broker| BrokerInfo {
            id: broker.node_id.0,
            address: Address::advertised(&broker.host, broker.port),
            rack: broker.rack.as_ref().map(ToString::to_string),
        });
        let mut metadata = Metadata {
            cluster_id: response.cluster_id.as_ref().map(ToString::to_string),
            controller: Some(response.controller_id.0).filter(|id| *id >= 0),
            brokers: brokers.collect(),
            topics: response.topics.iter().filter_map(read_topic).collect(),
        };
        self.remember(&mut metadata, names.is_none());
        Ok(metadata)
    }

    /// A topic that has not changed keeps its one copy.
    fn remember(&self, metadata: &mut Metadata, is_everything: bool) {
        self.learn_brokers(&metadata.brokers);
        let mut known = self.topics.write();
        if is_everything {
            known.retain(|name, _| metadata.topics.contains_key(name));
        }
        for (name, topic) in &mut metadata.topics {
            match (topic, known.get(name)) {
                (Ok(topic), Some(same)) if topic == same => *topic = same.clone(),
                (Ok(topic), _) => drop(known.insert(name.clone(), topic.clone())),
                (Err(_), _) => drop(known.remove(name)),
            }
        }
    }
}

fn read_topic(topic: &MetadataResponseTopic) -> Option<(Arc<str>, Result<Arc<TopicMetadata>>)> {
    let name: Arc<str> = topic.name.as_ref()?.as_str().into();
    let ids = |brokers: &[kafka_protocol::messages::BrokerId]| brokers.iter().map(|id| id.0).collect();
    let read = Error::check(topic.error_code, None).map(|()| {
        let mut partitions: Vec<_> = (topic.partitions.iter())
            .map(|partition| PartitionMetadata {
                adding: Vec::new(),
                partition: partition.partition_index,
                leader: Some(partition.leader_id.0).filter(|id| *id >= 0),
                replicas: ids(&partition.replica_nodes),
                in_sync: ids(&partition.isr_nodes),
            })
            .collect();
        partitions.sort_unstable_by_key(|partition| partition.partition);
        let id = Some(topic.topic_id).filter(|id| !id.is_nil()).map(Uuid::into_bytes);
        let internal = topic.is_internal || *name == *TIERED_STORAGE_INDEX;
        Arc::new(TopicMetadata { name: name.clone(), id, internal, partitions })
    });
    Some((name, read))
}

impl Routed for TopicPartition {
    async fn locate(client: &Client, keys: &[Self], refresh: bool, budget: &Budget) -> Vec<Result<BrokerId>> {
        let doubtful: BTreeSet<_> = {
            let known = client.topics.read();
            keys.iter().map(|key| &key.topic).filter(|topic| refresh || !known.contains_key(*topic)).collect()
        };
        let doubtful: Vec<_> = doubtful.into_iter().cloned().collect();
        let fresh =
            if doubtful.is_empty() { None } else { Some(client.metadata_of(&doubtful, budget).await) };
        let known = client.topics.read();
        let leader = |key: &Self| match (known.get(&key.topic), &fresh) {
            (Some(topic), _) => {
                topic.partition(key.partition).ok_or(ErrorCode::UNKNOWN_TOPIC)?.leader.ok_or(Error::NoLeader)
            }
            (None, Some(Err(error))) => Err(error.clone()),
            (None, Some(Ok(fresh))) if let Some(Err(error)) = fresh.topics.get(&key.topic) => {
                Err(error.clone())
            }
            (None, _) => Err(ErrorCode::UNKNOWN_TOPIC.into()),
        };
        keys.iter().map(leader).collect()
    }
}

/// Groups partitions under their topics, as requests list them.
pub(crate) fn by_topic(keys: &[TopicPartition]) -> BTreeMap<&Arc<str>, Vec<&TopicPartition>> {
    let mut topics: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for key in keys {
        topics.entry(&key.topic).or_default().push(key);
    }
    topics
}
