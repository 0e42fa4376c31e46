//! The cluster as a reassignment finds it, and what a set of moves would do to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use weir_model::placement::BrokerShare;
use weir_protocol::{BrokerId, LogDir, Moving, Outcomes, TopicMetadata, TopicPartition};

use super::planner::{self, Goal, Host, NoRoom, Placed};
use super::reassignment::Move;
use crate::changes::{Context, Findings};
use crate::topics::{Policy, largest_replicas};
use crate::wording::{counted, listed, listed_up_to, size};
use crate::{Error, Result};

pub(super) struct Layout {
    pub hosts: Vec<Host>,
    pub topics: BTreeMap<Arc<str>, Arc<TopicMetadata>>,
    moving: BTreeMap<TopicPartition, Moving>,
    /// Of each partition's largest replica.
    sizes: BTreeMap<TopicPartition, i64>,
    free: BTreeMap<BrokerId, i64>,
    log_dirs: Outcomes<BrokerId, Vec<LogDir>>,
}

const CORDONED: &str = "cordoned.log.dirs";
/// Whoever must act on a list needs all of it.
const MOST_TOPICS_NAMED: usize = 200;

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
        let mut hosts =
            BTreeMap::from_iter(sample.brokers.iter().map(|it| {
                (it.id, Host { id: it.id, rack: it.rack.clone(), is_up: false, is_cordoned: false })
            }));
        for broker in metadata.brokers {
            let is_up = log_dirs
                .get(&broker.id)
                .is_some_and(|dirs| dirs.as_ref().err().is_none_or(weir_protocol::Error::is_denied));
            hosts.insert(broker.id, Host { id: broker.id, rack: broker.rack, is_up, is_cordoned: false });
        }
        let asking = hosts.values_mut().filter(|host| host.is_up).map(async |host| {
            let settings = client.broker_config(host.id, Some(&[CORDONED]), budget).await.unwrap_or_default();
            let cordoned =
                settings.into_iter().find(|entry| entry.name == CORDONED).and_then(|entry| entry.value);
            let dirs = log_dirs.get(&host.id).and_then(|dirs| dirs.as_deref().ok()).unwrap_or_default();
            host.is_cordoned = cordons_all(&cordoned.unwrap_or_default(), dirs);
        });
        join_all(asking).await;
        let sizes = largest_replicas(&log_dirs);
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
            log_dirs,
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
        let planned = planner::plan(&self.hosts, &placed, goal).map_err(|NoRoom(indexes)| {
            let topics = BTreeSet::from_iter(indexes.iter().map(|index| &keys[*index].0.topic));
            format!(
                "Too few brokers are left, up and not cordoned, to hold the replicas of {}: {}. Add a broker first.",
                counted(topics.len(), "topic"),
                listed_up_to(MOST_TOPICS_NAMED, topics)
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

    /// Whether Kafka chooses the directory after all. The error is a clause.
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

    pub fn judge(
        &self,
        moves: &[Move],
        shares: &BTreeMap<BrokerId, Share>,
        policies: &HashMap<Arc<str>, Policy>,
        findings: &mut Findings,
    ) {
        let of_moves = |test: &dyn Fn(&Move) -> bool| {
            Some(listed(moves.iter().filter(|it| test(it)).map(Move::key))).filter(|names| !names.is_empty())
        };
        let targets = BTreeSet::from_iter(moves.iter().flat_map(Move::adding));
        for (id, share) in shares.iter().filter(|(id, _)| targets.contains(id)) {
            match self.free.get(id) {
                _ if self.host(*id).is_none_or(|host| !host.is_up) => {
                    findings.block("broker_down", format!("Broker {id} would get replicas, and it is down."))
                }
                _ if self.host(*id).is_some_and(|host| host.is_cordoned) => findings.block(
                    "broker_cordoned",
                    format!(
                        "Broker {id} would get replicas, and its {CORDONED} says that it is to take none."
                    ),
                ),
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
        let least = |it: &Move| policies.get(&*it.topic).and_then(|policy| policy.min_in_sync).unwrap_or(1);
        let shrinks_to = |it: &Move, count: usize| it.to.len() < it.from.len() && it.to.len() == count;
        if let Some(names) = of_moves(&|it| shrinks_to(it, least(it)) && it.to.len() > 1) {
            let message = format!(
                "There would be only as many replicas as min.insync.replicas for {names}. One broker down, even \
                 for a restart, then stops writes with acks=all."
            );
            findings.note("min_in_sync_tolerates_no_failure", message);
        }
        if let Some(names) = of_moves(&|it| shrinks_to(it, 1) && least(it) == 1) {
            let message = format!(
                "There would be one replica of {names}. A restart of its broker then stops reads and writes, and \
                 a lost disk loses the records."
            );
            findings.note("one_replica", message);
        }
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

fn cordons_all(setting: &str, dirs: &[LogDir]) -> bool {
    let cordoned = Vec::from_iter(setting.split(',').map(|path| path.trim().trim_end_matches('/')));
    cordoned.contains(&"*")
        || (!dirs.is_empty() && dirs.iter().all(|dir| cordoned.contains(&dir.path.trim_end_matches('/'))))
}

/// Directories on one volume each report all of it.
fn free_bytes(dirs: &[LogDir]) -> Option<i64> {
    let volumes = BTreeSet::from_iter(dirs.iter().filter_map(|dir| dir.total_bytes.zip(dir.usable_bytes)));
    volumes.into_iter().map(|(_, free)| free).reduce(i64::saturating_add)
}
