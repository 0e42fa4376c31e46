//! The snapshot of a topic, and the functions that read its parts from Kafka.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use weir_protocol::{
    BrokerId, Budget, Client, Error, LogDir, Moving, Outcomes, PartitionMetadata, Position, Result,
    TakeOutcome, TopicMetadata, TopicPartition,
};

use super::retention::{RetentionConfig, has_policy};
use super::sample::Sample;

/// The outcome for each topic that was requested: a snapshot, or an error such as unknown or denied.
pub type TopicOutcomes = Outcomes<Arc<str>, TopicSnapshot>;

#[derive(Debug, Clone, PartialEq)]
pub struct TopicSnapshot {
    pub metadata: Arc<TopicMetadata>,
    /// There is one for each partition in the metadata, in the same order.
    pub logs: Vec<PartitionLog>,
    pub policy: TopicPolicy,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PartitionLog {
    pub start: Result<i64>,
    pub end: Result<i64>,
    /// Whether the end offset has moved since the previous sample.
    pub advancing: Option<bool>,
    /// The total over the replicas whose size is known.
    pub bytes: i64,
    pub replicas_sized: usize,
    /// The first offset on the brokers' own disks, which is all that `bytes` measures. It is set if tiered
    /// storage may hold earlier offsets.
    pub local_start: Option<i64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TopicPolicy {
    pub cleanup: Option<String>,
    pub min_in_sync: Option<usize>,
    pub tiered: bool,
    pub allows_unclean_election: bool,
    /// This is `None` if the settings could not be read.
    pub limits: Option<RetentionConfig>,
}

pub fn is_offline(partition: &PartitionMetadata) -> bool {
    partition.leader.is_none()
}

/// A replica that a reassignment is still adding does not count as missing.
pub fn is_under_replicated(partition: &PartitionMetadata) -> bool {
    !is_offline(partition) && partition.in_sync.len() + partition.adding.len() < partition.replicas.len()
}

impl TopicPolicy {
    pub fn compacts(&self) -> bool {
        self.cleanup.as_ref().is_some_and(|policy| has_policy(policy, "compact"))
    }
}

impl PartitionLog {
    pub fn new(start: Result<i64>, end: Result<i64>) -> Self {
        Self { start, end, advancing: None, bytes: 0, replicas_sized: 0, local_start: None }
    }

    /// The mean size of a replica.
    pub fn replica_bytes(&self) -> Option<i64> {
        self.bytes.checked_div(self.replicas_sized as i64)
    }

    /// The mean size of an offset, or `None` while the brokers' disks hold no records.
    pub fn bytes_per_offset(&self, is_tiered: bool) -> Option<f64> {
        let start = self.local_start.or(self.start.clone().ok().filter(|_| !is_tiered))?;
        let offsets = self.end.as_ref().ok()? - start;
        (offsets > 0).then_some(self.replica_bytes().filter(|bytes| *bytes > 0)? as f64 / offsets as f64)
    }

    pub fn has_advanced_from(&self, earlier: &Self) -> Option<bool> {
        Some(self.end.as_ref().ok()? > earlier.end.as_ref().ok()?)
    }
}

impl TopicSnapshot {
    pub fn partitions(&self) -> impl Iterator<Item = (&PartitionMetadata, &PartitionLog)> {
        self.metadata.partitions.iter().zip(&self.logs)
    }

    pub fn log(&self, partition: i32) -> Option<&PartitionLog> {
        self.logs.get(self.index_of(partition)?)
    }

    pub fn count(&self, test: impl Fn(&PartitionMetadata) -> bool) -> usize {
        self.metadata.partitions.iter().filter(|partition| test(partition)).count()
    }

    /// Only a lost replica counts. A minimum above the replica count is a misconfiguration, not an outage.
    pub fn is_below_min_in_sync(&self, partition: &PartitionMetadata) -> bool {
        is_under_replicated(partition)
            && self.policy.min_in_sync.is_some_and(|min_isr| partition.in_sync.len() < min_isr)
    }

    /// Fills in what only the sampler knows: the sizes, and whether the end offsets are advancing.
    pub fn fill_from_sample(&mut self, sample: &Sample) {
        let sampled = sample.same_topic(&self.metadata).into_iter().flat_map(|topic| &topic.logs);
        for (log, sampled) in self.logs.iter_mut().zip(sampled) {
            log.bytes = sampled.bytes;
            log.replicas_sized = sampled.replicas_sized;
            log.advancing = log
                .has_advanced_from(sampled)
                .and_then(|since| if since { Some(true) } else { sampled.advancing });
        }
    }

    /// Marks the new replicas that are still catching up. A reassignment can end between reading the metadata
    /// and listing the reassignments, so the replicas marked in the sample count too.
    pub fn mark_adding_replicas(
        &mut self,
        moving: &BTreeMap<TopicPartition, Moving>,
        sample: Option<&Sample>,
    ) {
        if self.count(is_under_replicated) == 0 {
            return;
        }
        let earlier = sample.and_then(|sample| sample.same_topic(&self.metadata));
        let TopicMetadata { name, partitions, .. } = Arc::make_mut(&mut self.metadata);
        for partition in partitions {
            let listed = moving.get(&TopicPartition { topic: name.clone(), partition: partition.partition });
            let before = earlier.and_then(|topic| topic.metadata.partition(partition.partition));
            let marks = [listed.map(|moving| &moving.adding), before.map(|before| &before.adding)];
            let is_catching_up = |id: &BrokerId| {
                !partition.in_sync.contains(id) && marks.iter().flatten().any(|adding| adding.contains(id))
            };
            partition.adding = partition.replicas.iter().copied().filter(is_catching_up).collect();
        }
    }

    pub fn unreadable(&self, cause: &Error) -> Self {
        let logs = vec![PartitionLog::new(Err(cause.clone()), Err(cause.clone())); self.logs.len()];
        Self { metadata: self.metadata.clone(), logs, policy: self.policy.clone() }
    }

    fn index_of(&self, partition: i32) -> Option<usize> {
        self.metadata.partitions.binary_search_by_key(&partition, |known| known.partition).ok()
    }
}

impl Sample {
    /// Finds this topic in the sample, but not an earlier topic of the same name.
    pub fn same_topic(&self, topic: &TopicMetadata) -> Option<&TopicSnapshot> {
        self.topics.get(&topic.name).filter(|sampled| sampled.metadata.id == topic.id)
    }
}

pub async fn look_up_topics(
    client: &Client,
    names: BTreeSet<Arc<str>>,
    budget: &Budget,
) -> Outcomes<Arc<str>, Arc<TopicMetadata>> {
    let names = Vec::from_iter(names);
    if names.is_empty() {
        return Outcomes::new();
    }
    match client.metadata_of(&names, budget).await {
        Ok(metadata) => metadata.topics,
        Err(cause) => names.into_iter().map(|name| (name, Err(cause.clone()))).collect(),
    }
}

/// Reads the start and end offsets of every partition, with two requests to each leader.
pub async fn read_logs(
    client: &Client,
    topics: Outcomes<Arc<str>, Arc<TopicMetadata>>,
    budget: &Budget,
) -> TopicOutcomes {
    let found = Vec::from_iter(topics.values().flatten().map(Arc::as_ref));
    let (starts, ends) = tokio::join!(
        client.offsets_of_topics(&found, Position::Start, budget),
        client.offsets_of_topics(&found, Position::End, budget)
    );
    let mut bounds = starts.into_iter().zip(ends);
    let mut snapshot = |metadata: &Arc<TopicMetadata>| {
        let (starts, ends) = bounds.next().unwrap_or_default();
        let logs = starts.into_iter().zip(ends).map(|(start, end)| PartitionLog::new(start, end));
        TopicSnapshot { logs: logs.collect(), metadata: metadata.clone(), policy: TopicPolicy::default() }
    };
    topics
        .iter()
        .map(|(name, metadata)| (name.clone(), metadata.as_ref().map(&mut snapshot).map_err(Clone::clone)))
        .collect()
}

/// Lists the running reassignments, but only if one of these topics looks under-replicated. Without them, a
/// replica that is being added would look like a lost one.
pub async fn read_reassignments(
    client: &Client,
    topics: &[Arc<TopicMetadata>],
    budget: &Budget,
) -> BTreeMap<TopicPartition, Moving> {
    if !topics.iter().flat_map(|topic| &topic.partitions).any(is_under_replicated) {
        return BTreeMap::new();
    }
    client.reassignments(&budget.aside()).await.unwrap_or_default()
}

/// Reads the start and end offsets of these partitions.
pub async fn read_bounds(
    client: &Client,
    keys: &[TopicPartition],
    budget: &Budget,
) -> Outcomes<TopicPartition, (i64, i64)> {
    let (starts, mut ends) = tokio::join!(
        client.offsets(keys.to_vec(), Position::Start, budget),
        client.offsets(keys.to_vec(), Position::End, budget)
    );
    let bounds = starts.into_iter().map(|(key, start)| {
        let end = ends.take_outcome(&key);
        // The two are read concurrently, so the start can be past the end.
        (key, start.and_then(|start| Ok((start, end?.max(start)))))
    });
    bounds.collect()
}

pub async fn read_policies(
    client: &Client,
    topics: Vec<Arc<str>>,
    budget: &Budget,
) -> HashMap<Arc<str>, TopicPolicy> {
    let keys =
        [&RetentionConfig::SETTINGS[..], &["min.insync.replicas", "unclean.leader.election.enable"]].concat();
    let configs = client.topic_configs(topics, Some(&keys), budget).await;
    let policies = configs.into_iter().filter_map(|(name, entries)| {
        let entries = entries.ok()?;
        let mut limits = RetentionConfig::default();
        let value = |key: &str| entries.iter().find(|entry| entry.name == key)?.value.as_deref();
        let is_valid = RetentionConfig::SETTINGS
            .into_iter()
            .all(|key| value(key).is_none_or(|value| limits.set(key, value).is_some()));
        let policy = TopicPolicy {
            cleanup: value("cleanup.policy").map(str::to_owned),
            min_in_sync: value("min.insync.replicas").and_then(|min_isr| min_isr.parse().ok()),
            tiered: limits.is_tiered,
            allows_unclean_election: value("unclean.leader.election.enable") == Some("true"),
            limits: is_valid.then_some(limits),
        };
        Some((name, policy))
    });
    policies.collect()
}

/// The size in bytes of each partition's largest replica.
pub fn largest_replicas(log_dirs: &Outcomes<BrokerId, Vec<LogDir>>) -> BTreeMap<TopicPartition, i64> {
    let mut sizes = BTreeMap::new();
    for replica in log_dirs.values().flatten().flatten().flat_map(|dir| &dir.replicas) {
        let largest: &mut i64 = sizes.entry(replica.key.clone()).or_default();
        *largest = replica.bytes.max(*largest);
    }
    sizes
}

/// Fills in the local log start offsets of topics that are tiered, or whose settings could not be read.
pub(crate) async fn read_local_starts(
    client: &Client,
    topics: &mut TopicOutcomes,
    policies: &HashMap<Arc<str>, TopicPolicy>,
    budget: &Budget,
) {
    let may_be_tiered =
        |topic: &&mut TopicSnapshot| policies.get(&topic.metadata.name).is_none_or(|policy| policy.tiered);
    let topics = Vec::from_iter(topics.values_mut().flatten().filter(may_be_tiered));
    let metadata = Vec::from_iter(topics.iter().map(|topic| &*topic.metadata));
    let starts = client.offsets_of_topics(&metadata, Position::LocalStart, budget).await;
    for (topic, starts) in topics.into_iter().zip(starts) {
        topic.logs.iter_mut().zip(starts).for_each(|(log, start)| log.local_start = start.ok());
    }
}

/// Combines the offsets, settings and sizes that a sampling pass has read.
pub(crate) fn assemble_snapshots(
    topics: TopicOutcomes,
    mut policies: HashMap<Arc<str>, TopicPolicy>,
    log_dirs: &Outcomes<BrokerId, Vec<LogDir>>,
    previous: Option<&Sample>,
) -> BTreeMap<Arc<str>, TopicSnapshot> {
    let mut topics: BTreeMap<_, _> =
        topics.into_iter().filter_map(|(name, topic)| Some((name, topic.ok()?))).collect();
    for (name, topic) in &mut topics {
        topic.policy = policies.remove(name).unwrap_or_default();
        let earlier = previous.and_then(|previous| previous.same_topic(&topic.metadata));
        for (log, earlier) in topic.logs.iter_mut().zip(earlier.into_iter().flat_map(|earlier| &earlier.logs))
        {
            log.advancing = log.has_advanced_from(earlier);
        }
    }
    let dirs = log_dirs.values().flatten().flatten();
    for replicas in dirs.flat_map(|dir| dir.replicas.chunk_by(|a, b| Arc::ptr_eq(&a.key.topic, &b.key.topic)))
    {
        let Some(topic) = topics.get_mut(&replicas[0].key.topic) else { continue };
        for replica in replicas.iter().filter(|replica| !replica.is_future) {
            if let Some(log) =
                topic.index_of(replica.key.partition).and_then(|index| topic.logs.get_mut(index))
            {
                log.bytes = log.bytes.saturating_add(replica.bytes);
                log.replicas_sized += 1;
            }
        }
    }
    topics
}

pub fn replication_factor(topic: &TopicMetadata) -> usize {
    topic.partitions.iter().map(|partition| partition.replicas.len()).min().unwrap_or(0)
}
