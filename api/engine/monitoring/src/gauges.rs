//! Gauges built from the latest sample, under kafka_exporter's names and Weir's own. Unknown values are
//! left out.

use std::sync::Arc;
use weir_base::metrics::seconds;
use weir_base::time::duration_of_ms;

use weir_base::Scope;
use weir_base::metrics::{GaugeTable, number};
use weir_base::time::{between, now_ms};
use weir_cluster::clusters::Cluster;
use weir_cluster::exporter::GaugeSource;
use weir_cluster::samples::{GroupSnapshot, Lag, Sample, TopicSnapshot, UnknownLag};
use weir_model::clusters::HealthStatus;
use weir_model::status::GroupStatus;

use crate::diagnosis;
use crate::snapshots::{MonitoringSnapshot, latest_monitoring};

pub struct KafkaGauges;

impl GaugeSource for KafkaGauges {
    fn write_gauges(&self, clusters: &[(Arc<Cluster>, Scope)], text: &mut String) -> std::fmt::Result {
        let mut tables = GaugeTables::new();
        clusters.iter().for_each(|(cluster, scope)| tables.add(cluster, scope));
        tables.write(text)
    }
}

struct GaugeTables {
    clusters: GaugeTable<3>,
    health: GaugeTable<1>,
    brokers: GaugeTable<1>,
    brokers_up: GaugeTable<1>,
    disks: GaugeTable<2>,
    topics: GaugeTable<3>,
    partitions: GaugeTable<7>,
    groups: GaugeTable<1>,
    statuses: GaugeTable<1>,
    subscriptions: GaugeTable<4>,
    partition_lags: GaugeTable<2>,
}

impl GaugeTables {
    pub fn new() -> Self {
        Self {
            clusters: GaugeTable::new([
                ("kafka_brokers", "The number of brokers that answer."),
                ("weir_cluster_up", "1 if the last sampling pass read the cluster."),
                ("weir_sample_age_seconds", "Seconds since Weir last read the cluster."),
            ]),
            health: GaugeTable::new([(
                "weir_cluster_health",
                "1 for the cluster's current health status, and 0 for the other statuses.",
            )]),
            brokers: GaugeTable::new([("kafka_broker_info", "1 for each broker that answers.")]),
            brokers_up: GaugeTable::new([("weir_broker_up", "1 if the broker answers.")]),
            disks: GaugeTable::new([
                ("weir_log_dir_free_bytes", "Free bytes on the log directory's volume."),
                ("weir_log_dir_capacity_bytes", "The size of the log directory's volume, in bytes."),
            ]),
            topics: GaugeTable::new([
                ("kafka_topic_partitions", "The number of partitions in the topic."),
                ("weir_topic_size_bytes", "The size of all the topic's replicas, in bytes."),
                (
                    "weir_topic_open_transaction_seconds",
                    "Seconds for which the oldest open transaction has blocked read_committed consumers.",
                ),
            ]),
            partitions: GaugeTable::new([
                ("kafka_topic_partition_current_offset", "The high watermark."),
                ("kafka_topic_partition_oldest_offset", "The log start offset."),
                ("kafka_topic_partition_leader", "The broker id of the partition's leader."),
                ("kafka_topic_partition_replicas", "The number of replicas."),
                ("kafka_topic_partition_in_sync_replica", "The number of in-sync replicas."),
                ("kafka_topic_partition_leader_is_preferred", "1 if the preferred replica is the leader."),
                ("kafka_topic_partition_under_replicated_partition", "1 if a replica is out of sync."),
            ]),
            groups: GaugeTable::new([("kafka_consumergroup_members", "The number of members in the group.")]),
            statuses: GaugeTable::new([("weir_consumergroup_status", "1 for the group's current status.")]),
            subscriptions: GaugeTable::new([
                (
                    "kafka_consumergroup_current_offset_sum",
                    "The sum of the group's committed offsets on the topic.",
                ),
                ("kafka_consumergroup_lag_sum", "The sum of the group's lag on the topic."),
                (
                    "weir_consumergroup_time_lag_seconds",
                    "The age of the group's oldest unread record on the topic, in seconds.",
                ),
                (
                    "weir_consumergroup_time_to_loss_seconds",
                    "Seconds until retention may delete records that the group has not read.",
                ),
            ]),
            partition_lags: GaugeTable::new([
                ("kafka_consumergroup_current_offset", "The group's committed offset."),
                ("kafka_consumergroup_lag", "The end offset minus the group's committed offset."),
            ]),
        }
    }

    pub fn add(&mut self, cluster: &Arc<Cluster>, scope: &Scope) {
        let name = ("cluster", cluster.name.as_str());
        let sample = cluster.latest_sample();
        let monitoring = latest_monitoring(cluster);
        let current = sample.as_deref().filter(|sample| sample.outage.is_none());
        let answering =
            current.map(|sample| sample.brokers.iter().filter(|broker| broker.probe.is_ok()).count());
        let age =
            sample.as_ref().map(|sample| seconds(between(sample.taken_at.timestamp_millis(), now_ms())));
        self.clusters.add(&[name], [answering.and_then(number), number(current.is_some()), age]);
        let health = sample
            .as_ref()
            .map_or(HealthStatus::Unknown.into(), |sample| cluster.health(sample, scope).status);
        for status in HealthStatus::ALL {
            self.health.add(&[name, ("status", status.as_str())], [number(health == *status)]);
        }
        let Some(sample) = current else { return };
        self.add_brokers(name, sample);
        sample.visible_topics(scope).for_each(|topic| self.add_topic(name, topic, sample, &monitoring));
        sample.visible_groups(scope).for_each(|group| self.add_group(name, group, &monitoring, scope));
    }

    fn add_brokers(&mut self, cluster: (&str, &str), sample: &Sample) {
        for broker in &sample.brokers {
            let id = broker.id.to_string();
            self.brokers_up.add(&[cluster, ("id", &id)], [number(broker.probe.is_ok())]);
            if let Some(address) = broker.address.as_ref().filter(|_| broker.probe.is_ok()) {
                self.brokers.add(&[("address", &address.to_string()), cluster, ("id", &id)], [Some(1.0)]);
            }
            for dir in broker.log_dirs.iter().flatten().filter(|dir| dir.error.is_none()) {
                self.disks.add(
                    &[cluster, ("id", &id), ("path", &dir.path)],
                    [dir.usable_bytes, dir.total_bytes].map(|bytes| number(bytes?)),
                );
            }
        }
    }

    fn add_topic(
        &mut self,
        cluster: (&str, &str),
        topic: &TopicSnapshot,
        sample: &Sample,
        monitoring: &MonitoringSnapshot,
    ) {
        let name = ("topic", &*topic.metadata.name);
        let size = sample.size_of(topic.partitions());
        let open_transaction_age = monitoring
            .stats_of(topic)
            .and_then(|topic_stats| topic_stats.oldest_open_transaction())
            .map(|(_, transaction)| seconds(between(transaction.since, monitoring.at)));
        self.topics.add(
            &[cluster, name],
            [
                number(topic.logs.len()),
                size.value.filter(|_| size.reason.is_none()).and_then(number),
                open_transaction_age,
            ],
        );
        for (partition, log) in topic.partitions() {
            let values = [
                log.end.as_ref().ok().and_then(|end| number(*end)),
                log.start.as_ref().ok().and_then(|start| number(*start)),
                partition.leader.and_then(number),
                number(partition.replicas.len()),
                number(partition.in_sync.len()),
                number(partition.leader.is_some() && partition.leader.as_ref() == partition.replicas.first()),
                number(partition.in_sync.len() + partition.adding.len() < partition.replicas.len()),
            ];
            self.partitions.add(&[cluster, ("partition", &partition.partition.to_string()), name], values);
        }
    }

    fn add_group(
        &mut self,
        cluster: (&str, &str),
        group: &GroupSnapshot,
        monitoring: &MonitoringSnapshot,
        scope: &Scope,
    ) {
        let name = ("consumergroup", &*group.listing.name);
        self.groups.add(
            &[cluster, name],
            [group.description.as_ref().ok().and_then(|description| number(description.members.len()))],
        );
        if let Some((_, worst)) = diagnosis::worst(monitoring.of_group(name.1, scope)) {
            self.statuses.add(&[cluster, name, ("status", GroupStatus::as_str(worst.status()))], [Some(1.0)]);
        }
        for lag in group.topics.iter().filter(|lag| scope.topics.contains(&lag.topic) && !lag.is_gone()) {
            let topic = ("topic", &*lag.topic);
            let mut sums = [None::<f64>; 2];
            for partition in &lag.partitions {
                let values = [partition.committed, partition.committed.and(partition.value())]
                    .map(|value| number(value?));
                sums =
                    [0, 1].map(|column| values[column].into_iter().chain(sums[column]).reduce(|a, b| a + b));
                self.partition_lags
                    .add(&[cluster, name, ("partition", &partition.partition.to_string()), topic], values);
            }
            let is_complete = lag
                .partitions
                .iter()
                .all(|partition| !matches!(partition.lag, Lag::Unknown(UnknownLag::ReadFailed(_))));
            let assessment =
                monitoring.of_subscription(name.1, topic.1).filter(|assessment| assessment.is_complete);
            let time_lag = assessment
                .filter(|assessment| !assessment.is_time_lag_lower_bound)
                .and_then(|assessment| assessment.time_lag.value);
            let time_to_loss = assessment.and_then(|assessment| assessment.time_to_loss.ok()?);
            let values =
                [sums[0], sums[1], time_lag.map(duration_of_ms).map(seconds), time_to_loss.map(seconds)];
            self.subscriptions
                .add(&[cluster, name, topic], values.map(|value| value.filter(|_| is_complete)));
        }
    }

    pub fn write(self, text: &mut String) -> std::fmt::Result {
        self.clusters.write(text)?;
        [self.health, self.brokers, self.brokers_up, self.groups, self.statuses]
            .into_iter()
            .try_for_each(|table| table.write(text))?;
        [self.disks, self.partition_lags].into_iter().try_for_each(|table| table.write(text))?;
        self.topics.write(text)?;
        self.partitions.write(text)?;
        self.subscriptions.write(text)
    }
}
