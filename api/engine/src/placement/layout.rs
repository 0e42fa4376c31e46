//! The cluster as a reassignment finds it, and what a set of moves would do to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_model::placement::BrokerShare;
use weir_protocol::{BrokerId, LogDir, Moving, TopicMetadata, TopicPartition};

use super::planner::{self, Goal, Host, NoRoom, Placed};
use super::reassignment::Move;
use crate::changes::{Context, Findings};
use crate::sampling::Sample;
use crate::wording::{counted, listed, size};
use crate::{Error, Result};

pub(super) struct Layout {
    pub hosts: Vec<Host>,
    pub topics: BTreeMap<Arc<str>, Arc<TopicMetadata>>,
    moving: BTreeMap<TopicPartition, Moving>,
    /// Of each partition's largest replica.
    sizes: BTreeMap<TopicPartition, i64>,
    free: BTreeMap<BrokerId, i64>,
    sample: Arc<Sample>,
}

/// A broker's replicas, leaders and bytes, each before and after.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Share {
    rack: Option<String>,
    before: [i64; 3],
    after: [i64; 3],
    pub incoming: i64,
    pub outgoing: i64,
}

impl Share {
    pub fn present(&self, broker: BrokerId) -> BrokerShare {
        let ([replicas_before, leaders_before, bytes_before], [replicas_after, leaders_after, bytes_after]) =
            (self.before, self.after);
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

impl Layout {
    pub async fn read(context: &Context) -> Result<Self> {
        let (client, budget) = (context.client(), &context.budget);
        let metadata =
            client.metadata(budget).await.map_err(|cause| Error::from_kafka("The topics", &cause))?;
        let (moving, log_dirs, sample) =
            tokio::join!(client.reassignments(budget), client.log_dirs(budget), context.cluster.sample());
        let sample = sample?;
        let mut hosts = BTreeMap::from_iter(
            sample.brokers.iter().map(|it| (it.id, Host { id: it.id, rack: it.rack.clone(), is_up: false })),
        );
        for broker in metadata.brokers {
            let is_up = log_dirs
                .get(&broker.id)
                .is_some_and(|dirs| dirs.as_ref().err().is_none_or(weir_protocol::Error::is_denied));
            hosts.insert(broker.id, Host { id: broker.id, rack: broker.rack, is_up });
        }
        let mut sizes = BTreeMap::new();
        for replica in log_dirs.values().flatten().flatten().flat_map(|dir| &dir.replicas) {
            let largest: &mut i64 = sizes.entry(replica.key.clone()).or_default();
            *largest = replica.bytes.max(*largest);
        }
        let topics = metadata
            .topics
            .into_iter()
            .map(|(name, topic)| Ok((name, topic.map_err(|cause| Error::from_kafka("A topic", &cause))?)));
        Ok(Self {
            hosts: hosts.into_values().collect(),
            topics: topics.collect::<Result<_>>()?,
            moving: moving.map_err(|cause| Error::from_kafka("The reassignments", &cause))?,
            free: log_dirs
                .iter()
                .filter_map(|(id, dirs)| Some((*id, free_bytes(dirs.as_ref().ok()?)?)))
                .collect(),
            sizes,
            sample,
        })
    }

    pub fn host(&self, id: BrokerId) -> Option<&Host> {
        self.hosts.iter().find(|host| host.id == id)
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

    /// The error is a blocker.
    pub fn moves_towards(&self, goal: &Goal, topics: Option<&[String]>) -> Result<Vec<Move>, String> {
        let keys = Vec::from_iter(self.partitions());
        let placed = Vec::from_iter(keys.iter().map(|(key, replicas)| Placed {
            replicas: replicas.to_vec(),
            bytes: self.size(key),
            may_move: topics.is_none_or(|topics| topics.iter().any(|name| *name == *key.topic)),
        }));
        let planned = planner::plan(&self.hosts, &placed, goal).map_err(|NoRoom(index)| {
            format!(
                "Too few brokers are up to hold the replicas of {}. Add a broker, or lower its replication \
                 factor.",
                keys[index].0
            )
        })?;
        Ok(keys
            .iter()
            .zip(planned)
            .filter(|((_, from), to)| from != to)
            .filter_map(|((key, _), to)| self.move_of(key, to))
            .collect())
    }

    pub fn shares(&self, moves: &[Move]) -> BTreeMap<BrokerId, Share> {
        let mut shares = BTreeMap::from_iter(
            self.hosts.iter().map(|host| (host.id, Share { rack: host.rack.clone(), ..Share::default() })),
        );
        let targets = BTreeMap::from_iter(moves.iter().map(|it| (it.key(), &it.to[..])));
        for (key, from) in self.partitions() {
            let (to, bytes) = (targets.get(&key).copied().unwrap_or(from), self.size(&key));
            let leader =
                self.topics[&key.topic].partition(key.partition).and_then(|partition| partition.leader);
            for (replicas, is_after) in [(from, false), (to, true)] {
                for (slot, id) in replicas.iter().enumerate() {
                    let share = shares.entry(*id).or_default();
                    let [count, leaders, total] = if is_after { &mut share.after } else { &mut share.before };
                    (*count, *leaders, *total) =
                        (*count + 1, *leaders + i64::from(slot == 0), total.saturating_add(bytes));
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

    pub fn judge(&self, moves: &[Move], shares: &BTreeMap<BrokerId, Share>, findings: &mut Findings) {
        let of_moves = |test: &dyn Fn(&Move) -> bool| {
            Some(listed(moves.iter().filter(|it| test(it)).map(Move::key))).filter(|names| !names.is_empty())
        };
        let targets = BTreeSet::from_iter(moves.iter().flat_map(Move::adding));
        for (id, share) in shares.iter().filter(|(id, _)| targets.contains(id)) {
            match self.free.get(id) {
                _ if self.host(*id).is_none_or(|host| !host.is_up) => {
                    findings.block("broker_down", format!("Broker {id} would get replicas, and it is down."))
                }
                Some(free) if share.incoming > *free => findings.block(
                    "no_disk",
                    format!("Broker {id} would get {}, and has {} free.", size(share.incoming), size(*free)),
                ),
                None => findings.note("disk_unknown", format!("The free space of broker {id} is not known.")),
                _ => {}
            }
        }
        if let Some(names) = of_moves(&|it| self.moving.contains_key(&it.key())) {
            findings.block("already_moving", format!("Another reassignment is moving {names}."));
        }
        let metadata =
            |it: &Move| self.topics.get(&*it.topic).and_then(|topic| topic.partition(it.partition));
        if let Some(names) = of_moves(&|it| metadata(it).is_some_and(crate::topics::is_offline)) {
            findings.block("offline", format!("There is no leader to copy from for {names}."));
        }
        let least = |it: &Move| {
            self.sample.topics.get(&*it.topic).and_then(|topic| topic.policy.min_in_sync).unwrap_or(1)
        };
        if let Some(names) = of_moves(&|it| it.to.len() < it.from.len() && it.to.len() < least(it)) {
            findings.block(
                "below_min_in_sync",
                format!(
                    "There would be fewer replicas than min.insync.replicas for {names}. Lower that first."
                ),
            );
        }
        let behind = |it: &Move| {
            metadata(it).map_or(0, |now| {
                it.to.iter().filter(|id| it.from.contains(id) && !now.in_sync.contains(id)).count()
            })
        };
        let in_sync = |it: &Move| metadata(it).map_or(0, |now| now.in_sync.len());
        if let Some(names) =
            of_moves(&|it| behind(it) > 0 && it.to.len() - behind(it) < least(it).min(in_sync(it)))
        {
            findings.block(
                "too_few_in_sync",
                format!("Too few replicas that are in sync would be left for {names}."),
            );
        } else if let Some(names) = of_moves(&|it| behind(it) > 0) {
            findings.note(
                "replica_behind",
                format!(
                    "A replica that stays is not in sync for {names}. Kafka may wait for it before it ends \
                     the move."
                ),
            );
        }
        let racks = |ids: &[BrokerId]| {
            BTreeSet::from_iter(ids.iter().filter_map(|id| self.host(*id)?.rack.as_ref())).len()
        };
        if let Some(names) = of_moves(&|it| racks(&it.to) < racks(&it.from).min(it.to.len())) {
            findings.note("fewer_racks", format!("There would be replicas in fewer racks for {names}."));
        }
        let without_size = moves.iter().filter(|it| !self.sizes.contains_key(&it.key())).count();
        if without_size > 0 {
            findings.note(
                "sizes_unknown",
                format!(
                    "The bytes and the time leave out {} of unknown size.",
                    counted(without_size, "partition")
                ),
            );
        }
    }
}

/// Directories on one volume each report all of it.
fn free_bytes(dirs: &[LogDir]) -> Option<i64> {
    let volumes = BTreeSet::from_iter(dirs.iter().filter_map(|dir| dir.total_bytes.zip(dir.usable_bytes)));
    volumes.into_iter().map(|(_, free)| free).reduce(i64::saturating_add)
}
