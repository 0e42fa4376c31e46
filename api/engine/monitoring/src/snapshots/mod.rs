//! Derives the figures that need more than one sample. After each sample, one task per cluster works out
//! rates, time lags and statuses, and publishes them as an immutable `MonitoringSnapshot`. It runs alongside
//! the sampling, so it never delays a sampling pass.

mod poison_records;
mod recent_history;
mod record_times;
mod time_to_loss;
mod topic_stats;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use foldhash::fast::RandomState;
use weir_base::Scope;
use weir_base::signals::Invalidation;
use weir_base::time::now_ms;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{GroupSnapshot, Sample, TopicLag, TopicSnapshot};
use weir_protocol::{BrokerId, Budget};

pub(crate) use self::poison_records::InspectRecords;
use self::poison_records::PoisonRecords;
use self::recent_history::RecentHistory;
use self::record_times::RecordTimes;
use self::topic_stats::ClusterStats;
pub(crate) use self::topic_stats::TopicStats;
use crate::broker_metrics::BrokerLoads;
use crate::rates::Meter;
use crate::status::{
    Assessment, Consumers, MemberActivity, Observation, PartitionObservation, Rebalances,
    SubscriptionTracker, Timing,
};
use crate::usage::Usage;

const MIN_ROUND_INTERVAL: Duration = Duration::from_millis(500);
const READ_TIMEOUT: Duration = Duration::from_secs(2);

static EMPTY: LazyLock<Arc<MonitoringSnapshot>> = LazyLock::new(Arc::default);

#[derive(Default)]
pub struct MonitoringSnapshot {
    pub at: i64,
    /// The sample that this is derived from. It is `None` until the cluster has answered once.
    pub sample: Option<Arc<Sample>>,
    pub groups: HashMap<Arc<str>, GroupMonitoring, RandomState>,
    pub topic_stats: HashMap<Arc<str>, TopicStats>,
    /// The bytes written to the partitions that each broker leads.
    pub traffic: BTreeMap<BrokerId, Meter>,
    pub loads: BrokerLoads,
    pub usage: Usage,
}

/// What monitoring keeps with each cluster.
pub(crate) struct MonitoringState {
    pub snapshots: tokio::sync::watch::Sender<Arc<MonitoringSnapshot>>,
    pub timing: Timing,
    pub inspect_records: InspectRecords,
}

impl MonitoringState {
    pub fn of(cluster: &Cluster) -> &Self {
        cluster.state()
    }
}

pub struct GroupMonitoring {
    /// How many rebalances Weir has seen since it started.
    pub rebalances: i64,
    /// Sorted by topic name.
    pub topics: Vec<(Arc<str>, Assessment)>,
}

impl MonitoringSnapshot {
    pub fn empty() -> &'static Arc<Self> {
        &EMPTY
    }

    pub fn of_group<'a>(
        &'a self,
        group: &str,
        scope: &'a Scope,
    ) -> impl Iterator<Item = (&'a str, &'a Assessment)> + Clone + use<'a> {
        let topics = self.groups.get(group).into_iter().flat_map(|group| &group.topics);
        topics
            .filter(|(topic, _)| scope.topics.contains(topic))
            .map(|(topic, assessment)| (&**topic, assessment))
    }

    /// Matches the topic id too, so a recreated topic does not get the figures of its predecessor.
    pub fn stats_of(&self, topic: &TopicSnapshot) -> Option<&TopicStats> {
        self.topic_stats.get(&topic.metadata.name).filter(|topic_stats| topic_stats.id == topic.metadata.id)
    }

    pub fn of_subscription(&self, group: &str, topic: &str) -> Option<&Assessment> {
        let topics = &self.groups.get(group)?.topics;
        Some(&topics[topics.binary_search_by(|(name, _)| (**name).cmp(topic)).ok()?].1)
    }
}

pub fn latest_monitoring(cluster: &Cluster) -> Arc<MonitoringSnapshot> {
    MonitoringState::of(cluster).snapshots.borrow().clone()
}

/// Just after the first sample, this waits briefly for the first snapshot.
pub async fn current_monitoring(cluster: &Cluster) -> Arc<MonitoringSnapshot> {
    let mut monitoring = MonitoringState::of(cluster).snapshots.subscribe();
    let first = monitoring.wait_for(|latest| latest.sample.is_some() || cluster.latest_sample().is_none());
    let _ = tokio::time::timeout(cluster.live_deadline, first).await;
    latest_monitoring(cluster)
}

pub(crate) async fn run_monitoring(cluster: Arc<Cluster>) {
    let mut sampled = cluster.sampled.subscribe();
    let mut monitor = Some(Monitor::default());
    sampled.mark_changed();
    while sampled.changed().await.is_ok() {
        let Some(read) = sampled.borrow_and_update().clone() else { continue };
        let mut working = monitor.take().unwrap_or_default();
        let task_cluster = cluster.clone();
        // Each round runs in its own task, so that a panic in one round does not end the monitoring.
        let round = tokio::spawn(async move {
            let monitoring = match read {
                Ok(sample) => working.round(&task_cluster, sample).await,
                Err(_) => MonitoringSnapshot { at: now_ms(), ..MonitoringSnapshot::default() },
            };
            MonitoringState::of(&task_cluster).snapshots.send_replace(Arc::new(monitoring));
            task_cluster.instance.signals.send(lists_changed(&task_cluster));
            working
        });
        monitor = round
            .await
            .inspect_err(|fault| tracing::error!(cluster = cluster.name, %fault, "monitoring failed"))
            .ok();
        tokio::time::sleep(MIN_ROUND_INTERVAL).await;
    }
}

/// It names no group or topic, because only lists and statuses have changed.
fn lists_changed(cluster: &Cluster) -> Invalidation {
    let sampled_at = cluster.latest_sample().map(|sample| sample.taken_at);
    Invalidation { cluster: cluster.name.clone(), sampled_at, ..Invalidation::default() }
}

/// A topic's name and id.
type TopicKey = (Arc<str>, Option<[u8; 16]>);

#[derive(Default)]
struct Monitor {
    record_times: RecordTimes,
    poison_records: PoisonRecords,
    cluster_stats: ClusterStats,
    groups: HashMap<Arc<str>, GroupTrackers>,
    has_loaded_history: bool,
    usage: Usage,
}

#[derive(Default)]
struct GroupTrackers {
    rebalances: Rebalances,
    /// The trackers are boxed, since a map allocates room for three even when it holds one.
    trackers: HashMap<TopicKey, Box<SubscriptionTracker>>,
}

impl Monitor {
    async fn round(&mut self, cluster: &Arc<Cluster>, sample: Arc<Sample>) -> MonitoringSnapshot {
        let at = if sample.outage.is_some() { now_ms() } else { sample.taken_at.timestamp_millis() };
        let history = match std::mem::replace(&mut self.has_loaded_history, true) {
            false => RecentHistory::load(cluster, &sample, at).await,
            true => RecentHistory::default(),
        };
        let loads = BrokerLoads::of(cluster);
        self.cluster_stats.advance(&sample, at, &history, &loads);
        if sample.outage.is_none() {
            let budget = Budget::new(READ_TIMEOUT);
            for broker in &sample.brokers {
                broker.probe.as_ref().err().inspect(|cause| budget.write_off(broker.id, (*cause).clone()));
            }
            self.cluster_stats
                .read_logs(&cluster.client, &sample, at, MonitoringState::of(cluster).timing, &budget)
                .await;
            self.record_times
                .read(&cluster.client, &sample, &self.cluster_stats, at, &budget.step(READ_TIMEOUT))
                .await;
            self.poison_records.read(cluster, &sample, at, &budget.step(READ_TIMEOUT)).await;
            self.usage.observe(cluster, &sample, at, &budget.step(READ_TIMEOUT)).await;
        }
        let mut before = std::mem::take(&mut self.groups);
        let groups = sample.groups.iter().map(|(name, group)| {
            let mut tracked = before.remove(name).unwrap_or_default();
            let assessed =
                self.assess(&mut tracked, group, &sample, at, MonitoringState::of(cluster).timing, &history);
            self.groups.insert(name.clone(), tracked);
            (name.clone(), assessed)
        });
        MonitoringSnapshot {
            at,
            groups: groups.collect(),
            topic_stats: self.cluster_stats.topics.clone(),
            traffic: self.cluster_stats.traffic.clone(),
            loads,
            usage: self.usage.clone(),
            sample: Some(sample),
        }
    }

    fn assess(
        &mut self,
        tracked: &mut GroupTrackers,
        group: &GroupSnapshot,
        sample: &Sample,
        at: i64,
        timing: Timing,
        history: &RecentHistory,
    ) -> GroupMonitoring {
        let membership = tracked.rebalances.observe(group, at, timing);
        let mut before = std::mem::take(&mut tracked.trackers);
        let mut activity = MemberActivity::default();
        let mut crash_loop_partitions = Vec::new();
        let observations = Vec::from_iter(group.topics.iter().filter(|lag| !lag.is_gone()).map(|lag| {
            let topic = sample.topics.get(&lag.topic);
            let key = (lag.topic.clone(), topic.and_then(|topic| topic.metadata.id));
            let tracker = before.remove(&key).unwrap_or_else(|| {
                Box::new(SubscriptionTracker::from_history(
                    topic.map_or(&[], |topic| history.of_subscription(&group.listing.name, &topic.metadata)),
                ))
            });
            let observation = Observation {
                at,
                consumers: Consumers::of(group, lag),
                membership,
                partitions: observe_partitions(
                    lag,
                    &self.cluster_stats,
                    &self.record_times,
                    &self.poison_records,
                ),
            };
            crash_loop_partitions.extend(
                tracker
                    .collect_activity(&observation, timing, &mut activity)
                    .into_iter()
                    .map(|partition_lag| (&lag.topic, partition_lag)),
            );
            (key, topic, tracker, observation)
        }));
        let mut topics = Vec::with_capacity(observations.len());
        for (key, topic, mut tracker, observation) in observations {
            let mut assessment = tracker.advance(&observation, &activity, timing);
            if let Some((topic, topic_stats)) = topic.zip(self.cluster_stats.topics.get(&key.0)) {
                assessment.time_to_loss =
                    time_to_loss::time_to_loss(&observation, &assessment, topic, topic_stats);
            }
            tracked.rebalances.discount_stall_restarts(&assessment);
            topics.push((key.0.clone(), assessment));
            tracked.trackers.insert(key, tracker);
        }
        self.poison_records.queue(&crash_loop_partitions);
        GroupMonitoring { topics, rebalances: tracked.rebalances.total }
    }
}

fn observe_partitions<'a>(
    lag: &'a TopicLag,
    cluster_stats: &'a ClusterStats,
    record_times: &RecordTimes,
    poison_records: &PoisonRecords,
) -> Vec<PartitionObservation<'a>> {
    let topic_stats = cluster_stats.topics.get(&lag.topic);
    let partitions = lag.partitions.iter().map(|partition_lag| {
        let transaction =
            topic_stats.and_then(|topic_stats| topic_stats.open_transaction(partition_lag.partition));
        let (backlog, is_blocked) = record_times.backlog(&lag.topic, topic_stats, partition_lag, transaction);
        PartitionObservation {
            partition_lag,
            backlog,
            transaction: transaction.filter(|_| is_blocked),
            oddity: poison_records.oddity_at(&lag.topic, partition_lag),
        }
    });
    partitions.collect()
}
