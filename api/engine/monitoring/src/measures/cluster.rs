//! Measures of partitions, disks and brokers.

use weir_alerts::{AlertDescription, AlertSubject, MeasuredLevel, Measurement, topic_names};
use weir_base::Scope;
use weir_base::access::ResourceNames;
use weir_base::time::{duration_of_seconds, millis, whole_seconds};
use weir_base::wording::{counted, listed, moment, roughly, sentence};
use weir_cluster::samples::{Sample, TopicSnapshot};
use weir_model::alerts::Measure;
use weir_protocol::PartitionMetadata;

use super::RuleInput;
use crate::retention::{self, Disk};
use crate::risks::MIN_MEASURED_TIME;

impl<'a> RuleInput<'a> {
    pub(super) fn open_transaction(self, topic: &'a TopicSnapshot) -> Measurement<'a> {
        let name = &*topic.metadata.name;
        let at = self.monitoring.at;
        let topic_stats = self.monitoring.stats_of(topic);
        let oldest = topic_stats.and_then(|topic_stats| topic_stats.oldest_open_transaction());
        let lasting = oldest.filter(|(_, transaction)| transaction.is_past_grace_period(at, self.timing));
        let is_checked = topic_stats.is_some_and(|topic_stats| {
            topic.logs.iter().zip(&topic_stats.partitions).all(|(log, partition_stats)| {
                log.end.is_ok() && partition_stats.checked_at_end == log.end.clone().ok()
            })
        });
        let describe = move || {
            let (title, detail) = match lasting {
                Some((partition, transaction)) => (
                    format!("An open transaction is blocking consumers of {name}"),
                    format!(
                        "The transaction has been open on partition {partition} for {}, from offset {}.",
                        transaction.describe_age(at),
                        transaction.offset
                    ),
                ),
                None => (
                    format!("No transaction is blocking consumers of {name}"),
                    "The transaction that was blocking them has ended.".into(),
                ),
            };
            AlertDescription {
                title,
                detail,
                topic: Some(name.to_owned()),
                affected_names: topic_names(&[name]),
                link: self.links.topic(name, "/promises"),
            }
        };
        let level =
            lasting.map_or(MeasuredLevel::Clear, |(_, transaction)| MeasuredLevel::Since(transaction.since));
        let is_complete =
            is_checked && oldest.is_none_or(|(_, transaction)| !transaction.predates_monitoring);
        Measurement::new(AlertSubject::Topic(name.to_owned()), level, is_complete, describe)
    }

    /// There is one alert for all topics, since one broker's failure affects them all.
    pub(super) fn partitions(
        self,
        topics: impl Iterator<Item = &'a TopicSnapshot>,
        condition: &'a str,
        test: fn(&TopicSnapshot, &PartitionMetadata) -> bool,
    ) -> Measurement<'a> {
        let counts =
            topics.map(|topic| (&*topic.metadata.name, topic.count(|partition| test(topic, partition))));
        let (names, counts): (Vec<_>, Vec<_>) = counts.filter(|(_, count)| *count > 0).unzip();
        let count = counts.into_iter().sum();
        self.of_cluster(count, move || AlertDescription {
            title: match count {
                0 => format!("No partition is {condition}"),
                1 => format!("1 partition is {condition}"),
                _ => format!("{} are {condition}", counted(count, "partition")),
            },
            detail: if count == 0 {
                "This is true of every topic that the rule covers.".into()
            } else {
                format!("This affects {}.", listed(&names))
            },
            affected_names: topic_names(&names),
            link: self.links.to("/promises"),
            topic: None,
        })
    }

    pub(super) fn disks(self, sample: &'a Sample, measure: Measure) -> Vec<Measurement<'a>> {
        let at = self.monitoring.at;
        let disks = retention::disks(sample, self.monitoring, &Scope::everything(), None);
        // Without any topic's limits no log is projected to grow, which is no reason for an all-clear.
        let has_limits =
            sample.topics.is_empty() || sample.topics.values().any(|topic| topic.policy.limits.is_some());
        let measurements = disks.chunk_by(|a, b| a.broker == b.broker).map(|disks| {
            let is_measured =
                |disk: &&Disk| measure == Measure::DiskUsed || disk.measured_for >= MIN_MEASURED_TIME;
            let each = || {
                disks
                    .iter()
                    .filter(is_measured)
                    .filter_map(|disk| Some((disk.used_percent()?, disk.full_in, &disk.dir.ok()?.path)))
            };
            let worst = match measure {
                Measure::DiskUsed => each().map(|(percent, _, path)| (percent, path)).max(),
                _ => each().filter_map(|(_, full_in, path)| Some((whole_seconds(full_in?), path))).min(),
            };
            let broker = disks[0].broker;
            let describe = move || {
                let description =
                    AlertDescription { link: self.links.to("/capacity"), ..AlertDescription::default() };
                let Some((value, path)) = worst else {
                    let title = format!("No disk of broker {broker} is filling up");
                    return AlertDescription {
                        title,
                        detail: "At the measured throughput, no disk will be full within a year.".into(),
                        ..description
                    };
                };
                if measure == Measure::DiskUsed {
                    let title = format!("A disk of broker {broker} is {value}% full");
                    return AlertDescription {
                        title,
                        detail: format!("The disk holds the log directory {path}."),
                        ..description
                    };
                }
                let full_in = duration_of_seconds(value);
                let left = roughly(full_in);
                let day = moment(at + millis(full_in));
                AlertDescription {
                    title: format!("A disk of broker {broker} will be full in about {left}"),
                    detail: format!(
                        "At the measured throughput, {path} will be full on {day:.10}, before retention \
                         limits the growth of its logs."
                    ),
                    affected_names: ResourceNames::everything(),
                    ..description
                }
            };
            let level = worst.map_or(MeasuredLevel::Clear, |(value, _)| MeasuredLevel::Value(value));
            let is_complete = each().count() == disks.len() && (measure == Measure::DiskUsed || has_limits);
            Measurement::new(AlertSubject::Broker(broker), level, is_complete, describe)
        });
        measurements.collect()
    }

    pub(super) fn brokers(self, sample: &'a Sample) -> Measurement<'a> {
        let causes = Vec::from_iter(sample.brokers.iter().filter_map(|broker| broker.probe.as_ref().err()));
        self.of_cluster(causes.len(), move || AlertDescription {
            title: match causes.len() {
                0 => "Every broker answers".into(),
                1 => "1 broker does not answer".into(),
                count => format!("{count} brokers do not answer"),
            },
            detail: match causes.len() {
                0 => format!("Weir reaches {}.", counted(sample.brokers.len(), "broker")),
                _ => sentence(listed(&causes)),
            },
            link: self.links.to("/brokers"),
            ..AlertDescription::default()
        })
    }

    pub(super) fn reachability(self) -> Measurement<'a> {
        let cause = self
            .monitoring
            .sample
            .as_ref()
            .map_or(Some(self.why_not_sampled.to_owned()), |sample| sample.outage.as_ref().map(sentence));
        self.of_cluster(usize::from(cause.is_some()), move || {
            let (state, detail) = match &cause {
                Some(cause) => (
                    "does not answer",
                    format!("{cause} No other alert can fire or recover until the cluster answers again."),
                ),
                None => ("answers", "The cluster's other alerts can fire and recover again.".into()),
            };
            AlertDescription {
                title: format!("The cluster {} {state}", self.links.0),
                detail,
                link: self.links.to(""),
                ..AlertDescription::default()
            }
        })
    }
}
