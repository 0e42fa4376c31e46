//! A topic as it was read, and the steps that read it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use weir_protocol::{
    BrokerId, Budget, Client, Error, LogDir, Moving, Outcomes, PartitionMetadata, Position, Result,
    TakeOutcome, TopicMetadata, TopicPartition,
};

use crate::retention::Limits;
use crate::sampling::Sample;
use crate::settings::has_policy;

/// Each topic asked about: read, or unknown, or denied.
pub(crate) type Topics = Outcomes<Arc<str>, TopicSnapshot>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TopicSnapshot {
    pub metadata: Arc<TopicMetadata>,
    /// One for each of the metadata's partitions, in the same order.
    pub logs: Vec<Log>,
    pub policy: Policy,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Log {
    pub start: Result<i64>,
    pub end: Result<i64>,
    /// Whether the end moved since the sample before.
    pub advancing: Option<bool>,
    /// Summed over the replicas whose size is known.
    pub bytes: i64,
    pub replicas_sized: usize,
    /// Where the part of the log that `bytes` measures starts, if tiered storage may have the rest.
    pub local_start: Option<i64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Policy {
    pub cleanup: Option<String>,
    pub min_in_sync: Option<usize>,
    pub tiered: bool,
    pub elects_unclean: bool,
    /// None when the settings could not be read.
    pub limits: Option<Limits>,
}

pub(crate) fn is_offline(partition: &PartitionMetadata) -> bool {
    partition.leader.is_none()
}

/// A replica that is being added is not missed.
pub(crate) fn is_under_replicated(partition: &PartitionMetadata) -> bool {
    !is_offline(partition) && partition.in_sync.len() + partition.adding.len() < partition.replicas.len()
}

impl Policy {
    pub fn compacts(&self) -> bool {
        self.cleanup.as_ref().is_some_and(|policy| has_policy(policy, "compact"))
    }
}

impl Log {
    pub fn new(start: Result<i64>, end: Result<i64>) -> Self {
        Self { start, end, advancing: None, bytes: 0, replicas_sized: 0, local_start: None }
    }

    /// The mean size of a replica.
    pub fn replica_bytes(&self) -> Option<i64> {
        self.bytes.checked_div(self.replicas_sized as i64)
    }

    /// The mean size of an offset. None while the brokers' disks hold none.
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
    pub fn partitions(&self) -> impl Iterator<Item = (&PartitionMetadata, &Log)> {
        self.metadata.partitions.iter().zip(&self.logs)
    }

    pub fn log(&self, partition: i32) -> Option<&Log> {
        self.logs.get(self.index_of(partition)?)
    }

    pub fn count(&self, test: impl Fn(&PartitionMetadata) -> bool) -> usize {
        self.metadata.partitions.iter().filter(|partition| test(partition)).count()
    }

    /// Only a lost replica counts: a minimum above the replica count is a setting to mend, not an outage.
    pub fn is_below_min_in_sync(&self, partition: &PartitionMetadata) -> bool {
        is_under_replicated(partition)
            && self.policy.min_in_sync.is_some_and(|least| partition.in_sync.len() < least)
    }

    /// Completes a live reading with what only passes know: sizes, and whether the ends are advancing.
    pub fn take_sizes_from(&mut self, sample: &Sample) {
        let sampled = sample.same_topic(&self.metadata).into_iter().flat_map(|topic| &topic.logs);
        for (log, sampled) in self.logs.iter_mut().zip(sampled) {
            (log.bytes, log.replicas_sized) = (sampled.bytes, sampled.replicas_sized);
            log.advancing = log
                .has_advanced_from(sampled)
                .and_then(|since| if since { Some(true) } else { sampled.advancing });
        }
    }

    /// Marks the replicas that are still being filled. A move can end between reading the metadata and asking for
    /// the moves, so the sample's marks count too.
    pub fn mark_additions(&mut self, moving: &BTreeMap<TopicPartition, Moving>, sample: Option<&Sample>) {
        if self.count(is_under_replicated) == 0 {
            return;
        }
        let earlier = sample.and_then(|sample| sample.same_topic(&self.metadata));
        let TopicMetadata { name, partitions, .. } = Arc::make_mut(&mut self.metadata);
        for partition in partitions {
            let listed = moving.get(&TopicPartition { topic: name.clone(), partition: partition.partition });
            let before = earlier.and_then(|topic| topic.metadata.partition(partition.partition));
            let marks = [listed.map(|moving| &moving.adding), before.map(|before| &before.adding)];
            let is_filling = |id: &BrokerId| {
                !partition.in_sync.contains(id) && marks.iter().flatten().any(|adding| adding.contains(id))
            };
            partition.adding = partition.replicas.iter().copied().filter(is_filling).collect();
        }
    }

    pub fn unreadable(&self, cause: &Error) -> Self {
        let logs = vec![Log::new(Err(cause.clone()), Err(cause.clone())); self.logs.len()];
        Self { metadata: self.metadata.clone(), logs, policy: self.policy.clone() }
    }

    fn index_of(&self, partition: i32) -> Option<usize> {
        self.metadata.partitions.binary_search_by_key(&partition, |known| known.partition).ok()
    }
}

impl Sample {
    /// The sample's reading of this very topic, and not of an earlier one with its name.
    pub fn same_topic(&self, topic: &TopicMetadata) -> Option<&TopicSnapshot> {
        self.topics.get(&topic.name).filter(|sampled| sampled.metadata.id == topic.id)
    }
}

pub(crate) async fn look_up(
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

/// Reads where every partition starts and ends: two requests a leader.
pub(crate) async fn read_logs(
    client: &Client,
    topics: Outcomes<Arc<str>, Arc<TopicMetadata>>,
    budget: &Budget,
) -> Topics {
    let found = Vec::from_iter(topics.values().flatten().map(Arc::as_ref));
    let (starts, ends) = tokio::join!(
        client.offsets_of_topics(&found, Position::Start, budget),
        client.offsets_of_topics(&found, Position::End, budget)
    );
    let mut bounds = starts.into_iter().zip(ends);
    let mut snapshot = |metadata: &Arc<TopicMetadata>| {
        let (starts, ends) = bounds.next().unwrap_or_default();
        let logs = starts.into_iter().zip(ends).map(|(start, end)| Log::new(start, end));
        TopicSnapshot { logs: logs.collect(), metadata: metadata.clone(), policy: Policy::default() }
    };
    topics
        .iter()
        .map(|(name, metadata)| (name.clone(), metadata.as_ref().map(&mut snapshot).map_err(Clone::clone)))
        .collect()
}

/// The running moves, if any of these topics has a replica behind: one that is being added would pass for a lost one.
pub(crate) async fn read_moves(
    client: &Client,
    topics: &[Arc<TopicMetadata>],
    budget: &Budget,
) -> BTreeMap<TopicPartition, Moving> {
    if !topics.iter().flat_map(|topic| &topic.partitions).any(is_under_replicated) {
        return BTreeMap::new();
    }
    client.reassignments(&budget.aside()).await.unwrap_or_default()
}

/// The start and the end of each of these partitions.
pub(crate) async fn read_bounds(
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
        // Read at the same time, a start can have overtaken its end.
        (key, start.and_then(|start| Ok((start, end?.max(start)))))
    });
    bounds.collect()
}

pub(crate) async fn read_policies(
    client: &Client,
    topics: Vec<Arc<str>>,
    budget: &Budget,
) -> HashMap<Arc<str>, Policy> {
    let keys = [&Limits::SETTINGS[..], &["min.insync.replicas", "unclean.leader.election.enable"]].concat();
    let configs = client.topic_configs(topics, Some(&keys), budget).await;
    let policies = configs.into_iter().filter_map(|(name, entries)| {
        let (entries, mut limits) = (entries.ok()?, Limits::default());
        let value = |key: &str| entries.iter().find(|entry| entry.name == key)?.value.as_deref();
        let is_sound = Limits::SETTINGS
            .into_iter()
            .all(|key| value(key).is_none_or(|value| limits.set(key, value).is_some()));
        let policy = Policy {
            cleanup: value("cleanup.policy").map(str::to_owned),
            min_in_sync: value("min.insync.replicas").and_then(|least| least.parse().ok()),
            tiered: limits.is_tiered,
            elects_unclean: value("unclean.leader.election.enable") == Some("true"),
            limits: is_sound.then_some(limits),
        };
        Some((name, policy))
    });
    policies.collect()
}

/// The bytes of each partition's largest replica.
pub(crate) fn largest_replicas(log_dirs: &Outcomes<BrokerId, Vec<LogDir>>) -> BTreeMap<TopicPartition, i64> {
    let mut sizes = BTreeMap::new();
    for replica in log_dirs.values().flatten().flatten().flat_map(|dir| &dir.replicas) {
        let largest: &mut i64 = sizes.entry(replica.key.clone()).or_default();
        *largest = replica.bytes.max(*largest);
    }
    sizes
}

/// Notes where the local logs start, of the topics that are tiered or whose settings could not be read.
pub(crate) async fn read_local_starts(
    client: &Client,
    topics: &mut Topics,
    policies: &HashMap<Arc<str>, Policy>,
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

/// Joins what a pass has read about its topics.
pub(crate) fn complete(
    topics: Topics,
    mut policies: HashMap<Arc<str>, Policy>,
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
