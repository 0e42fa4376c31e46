//! Tracks each topic over time: its write rate, the age of its oldest records, and its open transactions.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use weir_base::time::{between, millis};
use weir_cluster::samples::{PartitionLog, RetentionConfig, Sample, TopicSnapshot};
use weir_protocol::{BrokerId, Budget, Client, Position, TopicPartition};

use super::recent_history::RecentHistory;
use crate::broker_metrics::{BrokerLoads, ByteRates};
use crate::rates::{Meter, Trend};
use crate::status::{OpenTransaction, Timing, find_blocking_transactions};

/// The mean write rates cover at most this period.
const MAX_MEASURED: Duration = Duration::from_hours(24);
/// How often Weir asks the coordinators about an open transaction that it has not identified yet.
const TRANSACTION_LOOKUP_INTERVAL: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(super) struct ClusterStats {
    pub topics: HashMap<Arc<str>, TopicStats>,
    pub traffic: BTreeMap<BrokerId, Meter>,
}
const RECENT_HALF_LIFE: Duration = Duration::from_mins(10);

#[derive(Clone, Default)]
pub struct TopicStats {
    pub id: Option<[u8; 16]>,
    pub offsets: Meter,
    /// What the brokers have counted, or else offsets written times their mean size. The log's size can't be used,
    /// because it also falls.
    pub bytes: Meter,
    /// Set while the metrics of all of its leaders can be read.
    pub counted: Option<ByteRates>,
    pub trend: Trend,
    /// Indexed by partition number.
    pub partitions: Vec<PartitionStats>,
    /// The period that the partitions' mean rates cover.
    pub measured_over: Duration,
    at: Option<i64>,
}

#[derive(Clone, Default)]
pub struct PartitionStats {
    end: Option<i64>,
    /// The last known value. It is `None` until a sample has found some of the partition's records on the
    /// brokers' disks.
    pub bytes_per_offset: Option<f64>,
    /// Offsets written while `bytes_per_offset` was unknown. They are counted once it is known.
    unsized_offsets: i64,
    /// The offsets written lately. Each counts half as much for every `RECENT_HALF_LIFE` since.
    pub recent_offsets: f64,
    /// The mean write rate over at most a day.
    pub bytes_per_ms: f64,
    /// The log start offset, and the timestamp of the first record from there.
    pub oldest: Option<(i64, Option<i64>)>,
    /// The log end offset when the last stable offset was read. Only a write can open a transaction.
    pub checked_at_end: Option<i64>,
    pub open_transaction: Option<Box<OpenTransaction>>,
}

impl PartitionStats {
    /// The size on disk that a replica of this size is expected to reach.
    pub fn projected_size(&self, retention: RetentionConfig, size: i64, at: i64) -> i64 {
        retention.steady_state_size(size, self.bytes_per_ms, self.age_ms(at))
    }

    /// The age of the partition's first record. It is negative if the record's timestamp is in the future.
    pub fn age_ms(&self, at: i64) -> Option<i64> {
        Some(at.saturating_sub(self.oldest?.1?))
    }
}

impl TopicStats {
    pub fn partition_stats(&self, partition: i32) -> Option<&PartitionStats> {
        self.partitions.get(usize::try_from(partition).ok()?)
    }

    /// Whether `bytes_per_ms` counts all that has been written.
    pub fn is_measured(&self) -> bool {
        !self.measured_over.is_zero() && self.is_sized()
    }

    fn is_sized(&self) -> bool {
        self.partitions.iter().all(|stats| stats.unsized_offsets == 0)
    }

    pub fn open_transaction(&self, partition: i32) -> Option<&OpenTransaction> {
        self.partition_stats(partition)?.open_transaction.as_deref()
    }

    /// The transaction that has been open for longest, with its partition.
    pub fn oldest_open_transaction(&self) -> Option<(i32, &OpenTransaction)> {
        (0..)
            .zip(&self.partitions)
            .filter_map(|(partition, stats)| Some((partition, stats.open_transaction.as_deref()?)))
            .min_by_key(|(_, transaction)| transaction.since)
    }

    fn from_history(topic: &TopicSnapshot, history: &RecentHistory) -> Self {
        let (trend, (bytes_per_ms, measured_over)) = history.of_topic(&topic.metadata);
        // History has only the topic's mean rate, so it is divided among the partitions by their sizes.
        let size: i64 = topic.logs.iter().map(|log| log.bytes + 1).sum();
        let stats = |log: &PartitionLog| PartitionStats {
            bytes_per_ms: bytes_per_ms * (log.bytes + 1) as f64 / size as f64,
            ..PartitionStats::default()
        };
        Self {
            id: topic.metadata.id,
            trend,
            measured_over,
            partitions: topic.logs.iter().map(stats).collect(),
            ..Self::default()
        }
    }

    pub fn advance(&mut self, topic: &TopicSnapshot, at: i64, traffic: &mut BTreeMap<BrokerId, Meter>) {
        let elapsed = self.at.replace(at).map_or(Duration::ZERO, |before| between(before, at));
        self.partitions.resize_with(topic.logs.len(), PartitionStats::default);
        let is_complete = topic.logs.iter().all(|log| log.end.is_ok());
        let is_measured = !elapsed.is_zero()
            && topic
                .logs
                .iter()
                .zip(&self.partitions)
                .any(|(log, stats)| log.end.is_ok() && stats.end.is_some());
        let newly_measured = if is_measured { elapsed } else { Duration::ZERO };
        self.measured_over = self.measured_over.saturating_add(newly_measured).min(MAX_MEASURED);
        let decay = 0.5f64.powf(elapsed.div_duration_f64(RECENT_HALF_LIFE));
        let written = Vec::from_iter(topic.logs.iter().zip(&mut self.partitions).map(|(log, stats)| {
            let end = log.end.clone().ok();
            stats.bytes_per_offset = log.bytes_per_offset(topic.policy.tiered).or(stats.bytes_per_offset);
            let (before, end) = std::mem::replace(&mut stats.end, end).zip(end)?;
            stats.recent_offsets = stats.recent_offsets * decay + (end - before).max(0) as f64;
            Some((end - before).max(0))
        }));
        // Brokers count bytes by topic, so they are divided among the partitions by their recent writes.
        let recent_offsets: f64 = self.partitions.iter().map(|stats| stats.recent_offsets).sum();
        let counted_per_offset = (self.counted.filter(|_| recent_offsets > 0.0)).map(|rates| {
            rates.bytes_in as f64 * elapsed.div_duration_f64(Duration::from_mins(1)) / recent_offsets
        });
        for ((partition, stats), written) in
            topic.metadata.partitions.iter().zip(&mut self.partitions).zip(written)
        {
            let Some(written) = written else { continue };
            stats.unsized_offsets = stats.unsized_offsets.saturating_add(written);
            let bytes = match (counted_per_offset, stats.bytes_per_offset) {
                (Some(share), _) => {
                    stats.unsized_offsets = 0;
                    share * stats.recent_offsets
                }
                (None, Some(size)) => size * std::mem::take(&mut stats.unsized_offsets) as f64,
                (None, None) => 0.0,
            };
            self.offsets.add(written);
            self.bytes.add(bytes as i64);
            partition
                .leader
                .into_iter()
                .for_each(|leader| traffic.entry(leader).or_default().add(bytes as i64));
            if is_measured {
                stats.bytes_per_ms += (bytes - stats.bytes_per_ms * millis(elapsed) as f64)
                    / millis(self.measured_over.max(elapsed)) as f64;
            }
        }
        self.offsets.record(at, is_complete);
        self.bytes.record(
            at,
            is_complete && self.is_sized() && topic.logs.iter().all(|log| log.replicas_sized > 0),
        );
        self.trend.record(at, self.offsets.last_minute().or(self.offsets.rate()));
    }
}

impl ClusterStats {
    pub fn advance(&mut self, sample: &Sample, at: i64, history: &RecentHistory, loads: &BrokerLoads) {
        let mut before = std::mem::take(&mut self.topics);
        for (name, topic) in &sample.topics {
            let known = before.remove(name).filter(|topic_stats| topic_stats.id == topic.metadata.id);
            let mut topic_stats = known.unwrap_or_else(|| TopicStats::from_history(topic, history));
            topic_stats.counted = loads.of_topic(topic);
            topic_stats.advance(topic, at, &mut self.traffic);
            self.topics.insert(name.clone(), topic_stats);
        }
        self.traffic.retain(|id, _| sample.broker(*id).is_ok());
        for broker in &sample.brokers {
            self.traffic.entry(broker.id).or_default().record(at, broker.log_dirs.is_ok());
        }
    }

    /// Reads last stable offsets and first timestamps, but only for partitions that have changed or have an
    /// open transaction.
    pub async fn read_logs(
        &mut self,
        client: &Client,
        sample: &Sample,
        at: i64,
        timing: Timing,
        budget: &Budget,
    ) {
        let mut unchecked = Vec::new();
        let mut without_timestamp = Vec::new();
        for (name, topic_stats) in &mut self.topics {
            let Some(topic) = sample.topics.get(name) else { continue };
            for ((key, log), stats) in topic.metadata.keys().zip(&topic.logs).zip(&mut topic_stats.partitions)
            {
                let (Ok(start), Ok(end)) = (log.start.clone(), log.end.clone()) else { continue };
                stats.oldest.take_if(|(known, _)| *known != start);
                without_timestamp.extend(
                    (start < end && stats.oldest.is_none() && !topic.metadata.internal).then(|| key.clone()),
                );
                unchecked.extend(
                    (stats.open_transaction.is_some() || stats.checked_at_end != Some(end)).then_some(key),
                );
            }
        }
        let aside = budget.aside();
        let (stable, times) = tokio::join!(
            client.offsets(unchecked, Position::LastStable, budget),
            client.first_timestamps(without_timestamp, &aside)
        );
        for (key, time) in times {
            let start =
                sample.topics.get(&key.topic).and_then(|topic| topic.log(key.partition)?.start.clone().ok());
            self.partition_mut(&key)
                .into_iter()
                .for_each(|stats| stats.oldest = start.zip(time.clone().ok()));
        }
        for (key, stable) in stable {
            let Some((stats, stable)) = self.partition_mut(&key).zip(stable.ok()) else { continue };
            let is_first = std::mem::replace(&mut stats.checked_at_end, stats.end).is_none();
            let still_open = stats.open_transaction.take().filter(|transaction| transaction.offset == stable);
            stats.open_transaction = (Some(stable) < stats.end)
                .then(|| still_open.unwrap_or_else(|| OpenTransaction::new(stable, at, is_first).into()));
        }
        self.identify_transactions(client, at, timing, &budget.aside()).await;
    }

    async fn identify_transactions(&mut self, client: &Client, at: i64, timing: Timing, budget: &Budget) {
        let mut unidentified = Vec::new();
        for (topic, topic_stats) in &mut self.topics {
            for (partition, transaction) in (0..)
                .zip(&mut topic_stats.partitions)
                .filter_map(|(partition, stats)| Some((partition, stats.open_transaction.as_mut()?)))
            {
                if transaction.is_past_grace_period(at, timing)
                    && transaction.info.is_none()
                    && transaction
                        .asked_at
                        .is_none_or(|asked| between(asked, at) > TRANSACTION_LOOKUP_INTERVAL)
                {
                    transaction.asked_at = Some(at);
                    unidentified.push(TopicPartition { topic: topic.clone(), partition });
                }
            }
        }
        for (key, info) in find_blocking_transactions(client, unidentified, budget).await {
            self.partition_mut(&key)
                .and_then(|stats| stats.open_transaction.as_mut())
                .into_iter()
                .for_each(|transaction| transaction.info = Some(info.clone()));
        }
    }

    fn partition_mut(&mut self, key: &TopicPartition) -> Option<&mut PartitionStats> {
        self.topics.get_mut(&key.topic)?.partitions.get_mut(usize::try_from(key.partition).ok()?)
    }
}
