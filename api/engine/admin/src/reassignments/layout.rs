//! Reads the cluster's current placement of replicas, and checks what a set of moves would do to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use weir_base::wording::{counted, listed, listed_up_to};
use weir_base::{Error, Result};
use weir_changes::{Context, Findings};
use weir_cluster::samples::{TopicPolicy, is_offline, largest_replicas};
use weir_model::placement::BrokerShare;
use weir_model::sizes::size_text;
use weir_protocol::{BrokerId, LogDir, Moving, Outcomes, TopicMetadata, TopicPartition};

use super::planner::{self, BrokerState, Goal, PartitionPlacement, TooFewBrokers};
use super::reassignment::Move;

pub(super) struct ClusterLayout {
    pub brokers: Vec<BrokerState>,
    pub topics: BTreeMap<Arc<str>, Arc<TopicMetadata>>,
    moving: BTreeMap<TopicPartition, Moving>,
    /// The size of each partition's largest replica.
    sizes: BTreeMap<TopicPartition, i64>,
    free: BTreeMap<BrokerId, i64>,
    log_dirs: Outcomes<BrokerId, Vec<LogDir>>,
}

const CORDONED: &str = "cordoned.log.dirs";
/// This is high because the user needs the whole list in order to act on it.
const MAX_TOPICS_LISTED: usize = 200;

/// What a reassignment does to one broker. `before` and `after` hold its replicas, leaders and bytes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredBrokerShare {
    rack: Option<String>,
    before: [i64; 3],
    after: [i64; 3],
    pub incoming: i64,
    pub outgoing: i64,
    /// No size at all could be read, so its bytes mean nothing.
    #[serde(default)]
    pub has_no_sizes: bool,
}

impl StoredBrokerShare {
    pub fn present(&self, broker: BrokerId) -> BrokerShare {
        let [replicas_before, leaders_before, bytes_before] = self.before;
        let [replicas_after, leaders_after, bytes_after] = self.after;
        BrokerShare {
            broker,
            rack: self.rack.clone(),
            replicas_before,
            replicas_after,
            leaders_before,
            leaders_after,
            bytes_before,
            bytes_after,
        }
    }
}

impl ClusterLayout {
    pub async fn read(context: &Context) -> Result<Self> {
        let client = context.client();
        let budget = &context.budget;
        let metadata =
            client.metadata(budget).await.map_err(|cause| Error::from_kafka("The topics", &cause))?;
        let (moving, log_dirs, sample) =
            tokio::join!(client.reassignments(budget), client.log_dirs(budget), context.cluster.sample());
        let sample = sample?;
        let mut brokers = BTreeMap::from_iter(sample.brokers.iter().map(|it| {
            (it.id, BrokerState { id: it.id, rack: it.rack.clone(), is_up: false, is_cordoned: false })
        }));
        for broker in metadata.brokers {
            let is_up = log_dirs.get(&broker.id).is_some_and(|dirs| {
                dirs.as_ref().err().is_none_or(|cause| cause.is_denied() || cause.is_unsupported())
            });
            brokers.insert(
                broker.id,
                BrokerState { id: broker.id, rack: broker.rack, is_up, is_cordoned: false },
            );
        }
        let cordon_checks = brokers.values_mut().filter(|broker| broker.is_up).map(async |broker| {
            let settings =
                client.broker_config(broker.id, Some(&[CORDONED]), budget).await.unwrap_or_default();
            let cordoned =
                settings.into_iter().find(|entry| entry.name == CORDONED).and_then(|entry| entry.value);
            let dirs = log_dirs.get(&broker.id).and_then(|dirs| dirs.as_deref().ok()).unwrap_or_default();
            broker.is_cordoned = cordons_all(&cordoned.unwrap_or_default(), dirs);
        });
        join_all(cordon_checks).await;
        let sizes = largest_replicas(&log_dirs);
        let topics = metadata
            .topics
            .into_iter()
            .map(|(name, topic)| Ok((name, topic.map_err(|cause| Error::from_kafka("A topic", &cause))?)));
        Ok(Self {
            brokers: brokers.into_values().collect(),
            topics: topics.collect::<Result<_>>()?,
            moving: moving.map_err(|cause| Error::from_kafka("The reassignments", &cause))?,
            free: log_dirs
                .iter()
                .filter_map(|(id, dirs)| Some((*id, free_bytes(dirs.as_ref().ok()?)?)))
                .collect(),
            sizes,
            log_dirs,
        })
    }

    pub fn broker(&self, id: BrokerId) -> Option<&BrokerState> {
        self.brokers.iter().find(|broker| broker.id == id)
    }

    fn partitions(&self) -> impl Iterator<Item = (TopicPartition, &[BrokerId])> {
        self.topics.values().flat_map(|topic| {
            topic.keys().zip(topic.partitions.iter().map(|partition| &partition.replicas[..]))
        })
    }

    fn size(&self, key: &TopicPartition) -> i64 {
        self.sizes.get(key).copied().unwrap_or_default()
    }

    pub fn move_of(&self, key: &TopicPartition, to: Vec<BrokerId>) -> Option<Move> {
        let from = self.topics.get(&key.topic)?.partition(key.partition)?.replicas.clone();
        Some(Move { topic: key.topic.to_string(), partition: key.partition, from, to, bytes: self.size(key) })
    }

    /// Plans the moves that reach `goal`. The error is a sentence that explains why the change is blocked.
    pub fn moves_towards(&self, goal: &Goal, topics: Option<&[String]>) -> Result<Vec<Move>, String> {
        let keys = Vec::from_iter(self.partitions());
        let placements = Vec::from_iter(keys.iter().map(|(key, replicas)| PartitionPlacement {
            replicas: replicas.to_vec(),
            bytes: self.size(key),
            may_move: topics.is_none_or(|topics| topics.iter().any(|name| *name == *key.topic)),
        }));
        let planned = planner::plan(&self.brokers, &placements, goal).map_err(|TooFewBrokers(indexes)| {
            let topics = BTreeSet::from_iter(indexes.iter().map(|index| &keys[*index].0.topic));
            format!(
                "Too few running, uncordoned brokers are left to hold the replicas of {}: {}. Add a broker \
                 first.",
                counted(topics.len(), "topic"),
                listed_up_to(MAX_TOPICS_LISTED, topics)
            )
        })?;
        Ok(keys
            .iter()
            .zip(planned)
            .filter(|((_, from), to)| from != to)
            .filter_map(|((key, _), to)| self.move_of(key, to))
            .collect())
    }

    pub fn shares(&self, moves: &[Move]) -> BTreeMap<BrokerId, StoredBrokerShare> {
        let mut shares = BTreeMap::from_iter(self.brokers.iter().map(|broker| {
            (
                broker.id,
                StoredBrokerShare {
                    rack: broker.rack.clone(),
                    has_no_sizes: self.sizes.is_empty(),
                    ..StoredBrokerShare::default()
                },
            )
        }));
        let targets = BTreeMap::from_iter(moves.iter().map(|it| (it.key(), &it.to[..])));
        for (key, from) in self.partitions() {
            let to = targets.get(&key).copied().unwrap_or(from);
            let bytes = self.size(&key);
            let leader =
                self.topics[&key.topic].partition(key.partition).and_then(|partition| partition.leader);
            for (replicas, is_after) in [(from, false), (to, true)] {
                for (slot, id) in replicas.iter().enumerate() {
                    let share = shares.entry(*id).or_default();
                    let [count, leaders, total] = if is_after { &mut share.after } else { &mut share.before };
                    *count += 1;
                    *leaders += i64::from(slot == 0);
                    *total = total.saturating_add(bytes);
                    if !from.contains(id) {
                        share.incoming = share.incoming.saturating_add(bytes);
                        let sender = shares.entry(leader.unwrap_or(*id)).or_default();
                        sender.outgoing = sender.outgoing.saturating_add(bytes);
                    }
                }
            }
        }
        shares
    }

    /// Checks an entry of `log_dirs`. It returns true if the broker will choose the directory regardless of
    /// `wanted`. The error is a lower-case phrase for the caller to put in a sentence.
    pub fn check_log_dir(
        &self,
        key: &TopicPartition,
        broker: BrokerId,
        wanted: &str,
    ) -> Result<bool, String> {
        let Some(Ok(dirs)) = self.log_dirs.get(&broker).filter(|_| wanted != "any") else {
            return Ok(wanted != "any");
        };
        let is_wanted = |dir: &&LogDir| dir.path.trim_end_matches('/') == wanted.trim_end_matches('/');
        match dirs
            .iter()
            .find(|dir| dir.replicas.iter().any(|replica| replica.key == *key && !replica.is_future))
        {
            _ if !dirs.iter().any(|dir| is_wanted(&dir)) => Err(format!(
                "log_dirs names {wanted:?}, and broker {broker} has only {}",
                listed(dirs.iter().map(|dir| &dir.path))
            )),
            Some(now) if !is_wanted(&now) => Err(format!(
                "its replica on broker {broker} is in {}, and Weir does not move replicas between directories. \
                 Write \"any\" in log_dirs to leave it there",
                now.path
            )),
            now => Ok(now.is_none() && dirs.len() > 1),
        }
    }

    pub fn check_moves(
        &self,
        moves: &[Move],
        shares: &BTreeMap<BrokerId, StoredBrokerShare>,
        policies: &HashMap<Arc<str>, TopicPolicy>,
        findings: &mut Findings,
    ) {
        let partitions_where = |test: &dyn Fn(&Move) -> bool| {
            Some(listed(moves.iter().filter(|it| test(it)).map(Move::key))).filter(|names| !names.is_empty())
        };
        let targets = BTreeSet::from_iter(moves.iter().flat_map(Move::adding));
        for (id, share) in shares.iter().filter(|(id, _)| targets.contains(id)) {
            match self.free.get(id) {
                _ if self.broker(*id).is_none_or(|broker| !broker.is_up) => {
                    findings.block("broker_down", format!("Broker {id} would get replicas, but it is down."))
                }
                _ if self.broker(*id).is_some_and(|broker| broker.is_cordoned) => findings.block(
                    "broker_cordoned",
                    format!(
                        "Broker {id} would get replicas, but its {CORDONED} setting says that it must not \
                         take any."
                    ),
                ),
                Some(free) if share.incoming > *free => findings.block(
                    "no_disk",
                    format!(
                        "Broker {id} would get {}, but has {} free.",
                        size_text(share.incoming),
                        size_text(*free)
                    ),
                ),
                None => findings.note("disk_unknown", format!("The free space of broker {id} is not known.")),
                _ => {}
            }
        }
        if let Some(names) = partitions_where(&|it| self.moving.contains_key(&it.key())) {
            findings.block("already_moving", format!("Another reassignment is moving {names}."));
        }
        let metadata =
            |it: &Move| self.topics.get(&*it.topic).and_then(|topic| topic.partition(it.partition));
        if let Some(names) = partitions_where(&|it| metadata(it).is_some_and(is_offline)) {
            findings.block("offline", format!("There is no leader to copy from for {names}."));
        }
        let min_isr = |it: &Move| policies.get(&*it.topic).and_then(|policy| policy.min_in_sync).unwrap_or(1);
        let shrinks_to = |it: &Move, count: usize| it.to.len() < it.from.len() && it.to.len() == count;
        if let Some(names) = partitions_where(&|it| shrinks_to(it, min_isr(it)) && it.to.len() > 1) {
            let message = format!(
                "There would be only as many replicas as min.insync.replicas for {names}. One broker down, even \
                 for a restart, then stops writes with acks=all."
            );
            findings.note("min_in_sync_tolerates_no_failure", message);
        }
        if let Some(names) = partitions_where(&|it| shrinks_to(it, 1) && min_isr(it) == 1) {
            let message = format!(
                "There would be one replica of {names}. A restart of its broker then stops reads and writes, and \
                 a lost disk loses the records."
            );
            findings.note("one_replica", message);
        }
        if let Some(names) = partitions_where(&|it| it.to.len() < it.from.len() && it.to.len() < min_isr(it))
        {
            findings.block(
                "below_min_in_sync",
                format!(
                    "There would be fewer replicas than min.insync.replicas for {names}. Lower \
                     min.insync.replicas first."
                ),
            );
        }
        let out_of_sync = |it: &Move| {
            metadata(it).map_or(0, |now| {
                it.to.iter().filter(|id| it.from.contains(id) && !now.in_sync.contains(id)).count()
            })
        };
        let in_sync = |it: &Move| metadata(it).map_or(0, |now| now.in_sync.len());
        if let Some(names) = partitions_where(&|it| {
            out_of_sync(it) > 0 && it.to.len() - out_of_sync(it) < min_isr(it).min(in_sync(it))
        }) {
            findings.block("too_few_in_sync", format!("Too few in-sync replicas would be left for {names}."));
        } else if let Some(names) = partitions_where(&|it| out_of_sync(it) > 0) {
            findings.note(
                "replica_behind",
                format!(
                    "A replica that is not being moved is out of sync for {names}. Kafka may wait for it to \
                     catch up before finishing the move."
                ),
            );
        }
        let racks = |ids: &[BrokerId]| {
            BTreeSet::from_iter(ids.iter().filter_map(|id| self.broker(*id)?.rack.as_ref())).len()
        };
        if let Some(names) = partitions_where(&|it| racks(&it.to) < racks(&it.from).min(it.to.len())) {
            findings
                .note("fewer_racks", format!("The replicas of {names} would be spread over fewer racks."));
        }
        let without_size = moves.iter().filter(|it| !self.sizes.contains_key(&it.key())).count();
        if without_size > 0 {
            findings.note(
                "sizes_unknown",
                format!(
                    "The estimates of size and time leave out {} of unknown size.",
                    counted(without_size, "partition")
                ),
            );
        }
    }
}

fn cordons_all(setting: &str, dirs: &[LogDir]) -> bool {
    let cordoned = Vec::from_iter(setting.split(',').map(|path| path.trim().trim_end_matches('/')));
    cordoned.contains(&"*")
        || (!dirs.is_empty() && dirs.iter().all(|dir| cordoned.contains(&dir.path.trim_end_matches('/'))))
}

/// Directories that share a volume each report the whole volume, so equal figures are counted once.
fn free_bytes(dirs: &[LogDir]) -> Option<i64> {
    let volumes = BTreeSet::from_iter(dirs.iter().filter_map(|dir| dir.total_bytes.zip(dir.usable_bytes)));
    volumes.into_iter().map(|(_, free)| free).reduce(i64::saturating_add)
}
