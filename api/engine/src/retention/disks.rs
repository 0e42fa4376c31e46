//! Where each log directory is heading: every replica grows at its measured rate until its limits stop it.

use weir_model::Figure;
use weir_model::retention::DiskForecast;
use weir_protocol::{BrokerId, Error, LogDir};

use super::Limits;
use super::limits::HORIZON;
use super::reach::NOT_MEASURED;
use crate::monitoring::Outlook;
use crate::sampling::Sample;
use crate::topics::TopicSnapshot;
use crate::wording::{counted, roughly, sentence};
use crate::{Scope, time_at};

pub(crate) struct Disk<'a> {
    pub broker: BrokerId,
    pub dir: Result<&'a LogDir, &'a Error>,
    used: i64,
    projected: i64,
    /// None unless that is within a year.
    pub full_in: Option<i64>,
    /// The longest that any of its topics has been measured for.
    pub measured_ms: i64,
    /// Replicas whose rate or limits are not known. They count as they are.
    unknown: usize,
}

/// Over the topics that the scope has. `supposing` gives one of them other limits.
pub(crate) fn disks<'a>(
    sample: &'a Sample,
    outlook: &Outlook,
    scope: &Scope,
    supposing: Option<(&str, Limits)>,
) -> Vec<Disk<'a>> {
    let dirs = sample.brokers.iter().flat_map(|broker| {
        let dirs = broker.log_dirs.iter().flatten().map(|dir| dir.error.as_ref().map_or(Ok(dir), Err));
        dirs.chain(broker.log_dirs.as_ref().err().map(Err)).map(|dir| (broker.id, dir))
    });
    let disks = dirs.map(|(broker, dir)| {
        let (mut disk, mut growths) = (
            Disk { broker, dir, used: 0, projected: 0, full_in: None, measured_ms: 0, unknown: 0 },
            Vec::new(),
        );
        let by_topic = dir.iter().flat_map(|dir| dir.replicas.chunk_by(|a, b| a.key.topic == b.key.topic));
        for replicas in by_topic.filter(|replicas| scope.topics.contains(&replicas[0].key.topic)) {
            let topic = sample.topics.get(&replicas[0].key.topic);
            let limits = supposing
                .filter(|(name, _)| **name == *replicas[0].key.topic)
                .map(|(_, limits)| limits)
                .or(topic.and_then(|topic| topic.policy.limits));
            let flow = topic.and_then(|topic| outlook.flow_of(topic)).filter(|flow| flow.is_measured());
            disk.measured_ms = disk.measured_ms.max(flow.map_or(0, |flow| flow.measured_ms));
            for replica in replicas {
                let part = flow.and_then(|flow| flow.part(replica.key.partition));
                let rate = part.map(|part| part.bytes_per_ms);
                let settled = limits
                    .zip(part)
                    .map(|(limits, part)| limits.projected_size(replica.bytes, part, outlook.at));
                disk.unknown += usize::from(settled.is_none());
                disk.used = disk.used.saturating_add(replica.bytes);
                disk.projected = disk.projected.saturating_add(settled.unwrap_or(replica.bytes));
                growths.extend(
                    rate.zip(settled)
                        .filter(|(rate, _)| *rate > 0.0)
                        .map(|(rate, settled)| (rate, (settled - replica.bytes).max(0) as f64)),
                );
            }
        }
        let free =
            dir.ok().and_then(|dir| dir.usable_bytes).filter(|free| disk.projected - disk.used >= *free);
        Disk { full_in: free.and_then(|free| time_to_fill(growths, free as f64)), ..disk }
    });
    disks.collect()
}

/// Each growth is a rate, and how much more it may add.
pub(super) fn time_to_fill(mut growths: Vec<(f64, f64)>, free: f64) -> Option<i64> {
    growths.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (mut rate, mut left) = (growths.iter().map(|(rate, _)| rate).sum::<f64>(), free);
    for (own_rate, room) in growths {
        if left <= rate * (room / own_rate) {
            return Some((left / rate) as i64).filter(|time| *time <= HORIZON);
        }
        (rate, left) = (rate - own_rate, left - room);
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

    /// Of the volume, in percent.
    pub fn fullness(&self) -> Option<i64> {
        let dir = self.dir.ok()?;
        let (total, free) = (i128::from(dir.total_bytes?), i128::from(dir.usable_bytes?));
        ((total - free) * 100).checked_div(total).map(|percent| percent as i64)
    }

    pub(super) fn present(&self, at: i64, scope: &Scope) -> DiskForecast {
        let known =
            |figure: Figure| self.dir.map_or_else(|cause| Figure::unavailable(sentence(cause)), |_| figure);
        let unknown = (self.unknown > 0).then(|| {
            format!(
                "It counts {} as they are, for want of a rate or of settings.",
                counted(self.unknown, "replica")
            )
        });
        let projection = |value: i64| match self.measured_ms {
            0 if self.unknown > 0 => Figure::unavailable(NOT_MEASURED),
            measured => {
                let how = format!(
                    "From the throughput of up to {}. Whole segments expire, and size limits are for each \
                     partition.",
                    roughly(measured)
                );
                Figure::estimate(value, how).doubted(unknown.as_deref()).doubted(
                    (!scope.topics.is_all()).then_some("It counts only the topics that you may see."),
                )
            }
        };
        let (free, no_volume) = (
            self.dir.ok().and_then(|dir| dir.usable_bytes),
            Figure::unavailable("Brokers report their volumes from Kafka 3.3."),
        );
        DiskForecast {
            broker: self.broker,
            path: self.dir.ok().map(|dir| dir.path.clone()),
            used: known(Figure::exact(self.used)),
            free: known(free.map_or(no_volume.clone(), Figure::exact)),
            projected: known(projection(self.projected)),
            headroom: known(
                free.map_or(no_volume, |free| projection(free.saturating_sub(self.projected - self.used))),
            ),
            full_at: self.full_in.map(|full_in| time_at(at + full_in)),
        }
    }
}
