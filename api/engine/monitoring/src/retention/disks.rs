//! Forecasts the size of each log directory. Every replica grows at its measured rate until retention stops
//! it.

use std::time::Duration;

use weir_base::Scope;
use weir_base::time::{duration_of_ms, millis, time_at};
use weir_base::wording::{counted, roughly, sentence};
use weir_cluster::samples::{FORECAST_HORIZON, RetentionConfig, Sample, TopicSnapshot};
use weir_model::Figure;
use weir_model::retention::DiskForecast;
use weir_protocol::{BrokerId, Error, LogDir};

use super::replayable::NOT_MEASURED;
use crate::snapshots::MonitoringSnapshot;

pub(crate) struct Disk<'a> {
    pub broker: BrokerId,
    pub dir: Result<&'a LogDir, &'a Error>,
    used: i64,
    projected: i64,
    /// The time until the directory is full, if that is within a year.
    pub full_in: Option<Duration>,
    /// The longest that any of its topics has been measured for.
    pub measured_for: Duration,
    /// The number of replicas whose rate or limits are not known. They count at their current size.
    unknown: usize,
}

/// Counts only the topics in the scope. `what_if` replaces the limits of one topic.
pub(crate) fn disks<'a>(
    sample: &'a Sample,
    monitoring: &MonitoringSnapshot,
    scope: &Scope,
    what_if: Option<(&str, RetentionConfig)>,
) -> Vec<Disk<'a>> {
    let dirs = sample.brokers.iter().flat_map(|broker| {
        let dirs = broker.log_dirs.iter().flatten().map(|dir| dir.error.as_ref().map_or(Ok(dir), Err));
        dirs.chain(broker.log_dirs.as_ref().err().map(Err)).map(|dir| (broker.id, dir))
    });
    let disks = dirs.map(|(broker, dir)| {
        let mut disk = Disk {
            broker,
            dir,
            used: 0,
            projected: 0,
            full_in: None,
            measured_for: Duration::ZERO,
            unknown: 0,
        };
        let mut growths = Vec::new();
        let by_topic = dir.iter().flat_map(|dir| dir.replicas.chunk_by(|a, b| a.key.topic == b.key.topic));
        for replicas in by_topic.filter(|replicas| scope.topics.contains(&replicas[0].key.topic)) {
            let topic = sample.topics.get(&replicas[0].key.topic);
            let limits = what_if
                .filter(|(name, _)| **name == *replicas[0].key.topic)
                .map(|(_, limits)| limits)
                .or(topic.and_then(|topic| topic.policy.limits));
            let topic_stats = topic
                .and_then(|topic| monitoring.stats_of(topic))
                .filter(|topic_stats| topic_stats.is_measured());
            disk.measured_for = disk
                .measured_for
                .max(topic_stats.map_or(Duration::ZERO, |topic_stats| topic_stats.measured_over));
            for replica in replicas {
                let partition_stats =
                    topic_stats.and_then(|topic_stats| topic_stats.partition_stats(replica.key.partition));
                let rate = partition_stats.map(|partition_stats| partition_stats.bytes_per_ms);
                let steady_state = limits.zip(partition_stats).map(|(limits, partition_stats)| {
                    partition_stats.projected_size(limits, replica.bytes, monitoring.at)
                });
                disk.unknown += usize::from(steady_state.is_none());
                disk.used = disk.used.saturating_add(replica.bytes);
                disk.projected = disk.projected.saturating_add(steady_state.unwrap_or(replica.bytes));
                growths.extend(
                    rate.zip(steady_state)
                        .filter(|(rate, _)| *rate > 0.0)
                        .map(|(rate, steady_state)| (rate, (steady_state - replica.bytes).max(0) as f64)),
                );
            }
        }
        let free =
            dir.ok().and_then(|dir| dir.usable_bytes).filter(|free| disk.projected - disk.used >= *free);
        Disk { full_in: free.and_then(|free| time_to_fill(growths, free as f64)), ..disk }
    });
    disks.collect()
}

/// Each growth is a replica's rate in bytes per millisecond, and the number of bytes that it may still add.
pub(super) fn time_to_fill(mut growths: Vec<(f64, f64)>, free: f64) -> Option<Duration> {
    growths.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let mut rate = growths.iter().map(|(rate, _)| rate).sum::<f64>();
    let mut left = free;
    for (own_rate, room) in growths {
        if left <= rate * (room / own_rate) {
            return Some(duration_of_ms((left / rate) as i64)).filter(|time| *time <= FORECAST_HORIZON);
        }
        rate -= own_rate;
        left -= room;
    }
    None
}

impl Disk<'_> {
    pub fn holds(&self, topic: &TopicSnapshot) -> bool {
        match self.dir {
            Ok(dir) => dir.replicas.iter().any(|replica| replica.key.topic == topic.metadata.name),
            Err(_) => topic.count(|partition| partition.replicas.contains(&self.broker)) > 0,
        }
    }

    /// How full the volume is, in percent.
    pub fn used_percent(&self) -> Option<i64> {
        let dir = self.dir.ok()?;
        let total = i128::from(dir.total_bytes?);
        let free = i128::from(dir.usable_bytes?);
        ((total - free) * 100).checked_div(total).map(|percent| percent as i64)
    }

    pub(super) fn present(&self, at: i64, scope: &Scope) -> DiskForecast {
        let known =
            |figure: Figure| self.dir.map_or_else(|cause| Figure::unavailable(sentence(cause)), |_| figure);
        let unknown = (self.unknown > 0).then(|| {
            format!(
                "The forecast assumes no growth for {} whose write rate or settings are not known.",
                counted(self.unknown, "replica")
            )
        });
        let projection = |value: i64| match self.measured_for {
            measured if measured.is_zero() && self.unknown > 0 => Figure::unavailable(NOT_MEASURED),
            measured => {
                let explanation = format!(
                    "This is based on the throughput measured over up to {}. Kafka deletes whole segments, \
                     and size limits apply to each partition.",
                    roughly(measured)
                );
                Figure::estimate(value, explanation).doubted(unknown.as_deref()).doubted(
                    (!scope.topics.is_all()).then_some("Only the topics that you may see are counted."),
                )
            }
        };
        let free = self.dir.ok().and_then(|dir| dir.usable_bytes);
        let no_volume = Figure::unavailable("Brokers report disk capacity only in Kafka 3.3 and later.");
        DiskForecast {
            broker: self.broker,
            path: self.dir.ok().map(|dir| dir.path.clone()),
            used: known(Figure::exact(self.used)),
            free: known(free.map_or(no_volume.clone(), Figure::exact)),
            projected: known(projection(self.projected)),
            headroom: known(
                free.map_or(no_volume, |free| projection(free.saturating_sub(self.projected - self.used))),
            ),
            full_at: self.full_in.map(|full_in| time_at(at + millis(full_in))),
        }
    }
}
