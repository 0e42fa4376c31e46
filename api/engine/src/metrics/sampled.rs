//! Kafka's figures as metrics, from the sample: kafka_exporter's names, and Weir's own. What is unknown is left out.

use std::sync::Arc;

use weir_model::clusters::HealthStatus;
use weir_model::status::GroupStatus;

use crate::alerts::ChannelStates;
use crate::clusters::Cluster;
use crate::groups::{Gap, GroupSnapshot, Lag};
use crate::monitoring::Outlook;
use crate::sampling::Sample;
use crate::topics::TopicSnapshot;
use crate::{Scope, now_ms, status};

/// Families that have the same labels, each a name with its help. The prometheus crate would build and escape
/// the labels anew for each of tens of thousands of lines.
struct Table<const N: usize> {
    families: [(&'static str, &'static str); N],
    labels: String,
    rows: Vec<(std::ops::Range<usize>, [Option<f64>; N])>,
}

impl<const N: usize> Table<N> {
    fn new(families: [(&'static str, &'static str); N]) -> Self {
        Self { families, labels: String::new(), rows: Vec::new() }
    }

    fn add(&mut self, labels: &[(&str, &str)], values: [Option<f64>; N]) {
        let start = self.labels.len();
        for (index, (name, value)) in labels.iter().enumerate() {
            self.labels.extend([if index == 0 { "" } else { "," }, name, "=\""]);
            match value.bytes().any(|byte| matches!(byte, b'\\' | b'"' | b'\n')) {
                true => self
                    .labels
                    .push_str(&value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")),
                false => self.labels.push_str(value),
            }
            self.labels.push('"');
        }
        self.rows.push((start..self.labels.len(), values));
    }

    fn write(self, text: &mut String) -> std::fmt::Result {
        use std::fmt::Write;
        for (column, (name, help)) in self.families.into_iter().enumerate() {
            let known = self
                .rows
                .iter()
                .filter_map(|(labels, values)| Some((&self.labels[labels.clone()], values[column]?)));
            for (index, (labels, value)) in known.enumerate() {
                if index == 0 {
                    writeln!(text, "# HELP {name} {help}\n# TYPE {name} gauge")?;
                }
                text.extend([name, "{", labels, "} "]);
                // Writing an integer takes a fraction of the time.
                if value == value as i64 as f64 {
                    writeln!(text, "{}", value as i64)?
                } else {
                    writeln!(text, "{value}")?
                }
            }
        }
        Ok(())
    }
}

fn number(value: impl TryInto<i64>) -> Option<f64> {
    value.try_into().ok().map(|value| value as f64)
}

fn seconds(ms: i64) -> f64 {
    ms as f64 / 1000.0
}

pub(super) struct Tables {
    clusters: Table<3>,
    health: Table<1>,
    evaluations: Table<2>,
    channels: Table<2>,
    sources: Table<1>,
    brokers: Table<1>,
    reached: Table<1>,
    disks: Table<2>,
    topics: Table<3>,
    partitions: Table<7>,
    groups: Table<1>,
    statuses: Table<1>,
    subscriptions: Table<4>,
    standings: Table<2>,
}

impl Tables {
    pub fn new() -> Self {
        Self {
            clusters: Table::new([
                ("kafka_brokers", "Brokers that answer."),
                ("weir_cluster_up", "1 if the last sampling pass read the cluster."),
                ("weir_sample_age_seconds", "Since the cluster was last read."),
            ]),
            health: Table::new([(
                "weir_cluster_health",
                "1 for the cluster's health, and 0 for the other statuses.",
            )]),
            evaluations: Table::new([
                (
                    "weir_alert_evaluation_up",
                    "1 unless something keeps the cluster's alert rules from being evaluated.",
                ),
                (
                    "weir_alert_evaluation_age_seconds",
                    "The age of the last sample that they were evaluated on.",
                ),
            ]),
            channels: Table::new([
                ("weir_alert_channel_up", "0 if the last call to the channel failed."),
                ("weir_alert_notifications_waiting", "Notifications that the channel has not taken yet."),
            ]),
            sources: Table::new([(
                "weir_source_lost_offsets",
                "Offsets that were gone, or unreadable, before the source had landed them.",
            )]),
            brokers: Table::new([("kafka_broker_info", "1 for each broker that answers.")]),
            reached: Table::new([("weir_broker_up", "1 if the broker answers.")]),
            disks: Table::new([
                ("weir_log_dir_free_bytes", "What is free on a log directory's volume."),
                ("weir_log_dir_capacity_bytes", "The size of that volume."),
            ]),
            topics: Table::new([
                ("kafka_topic_partitions", "The topic's partitions."),
                ("weir_topic_size_bytes", "The size of all of its replicas."),
                (
                    "weir_topic_open_transaction_seconds",
                    "How long the oldest open transaction has held its readers back.",
                ),
            ]),
            partitions: Table::new([
                ("kafka_topic_partition_current_offset", "The high watermark."),
                ("kafka_topic_partition_oldest_offset", "The start of the log."),
                ("kafka_topic_partition_leader", "The leader's id."),
                ("kafka_topic_partition_replicas", "The replicas."),
                ("kafka_topic_partition_in_sync_replica", "The replicas that are in sync."),
                ("kafka_topic_partition_leader_is_preferred", "1 if the first replica leads."),
                ("kafka_topic_partition_under_replicated_partition", "1 if a replica is out of sync."),
            ]),
            groups: Table::new([("kafka_consumergroup_members", "The group's members.")]),
            statuses: Table::new([("weir_consumergroup_status", "1 for the group's status.")]),
            subscriptions: Table::new([
                ("kafka_consumergroup_current_offset_sum", "The sum of the group's commits on the topic."),
                ("kafka_consumergroup_lag_sum", "The sum of its lag there."),
                ("weir_consumergroup_time_lag_seconds", "The age of its oldest unread record there."),
                (
                    "weir_consumergroup_time_to_loss_seconds",
                    "Until retention may delete records that it has not read.",
                ),
            ]),
            standings: Table::new([
                ("kafka_consumergroup_current_offset", "The group's commit."),
                ("kafka_consumergroup_lag", "The end minus the commit."),
            ]),
        }
    }

    pub fn add(&mut self, cluster: &Arc<Cluster>, scope: &Scope) {
        let (name, sample, outlook) =
            (("cluster", cluster.name.as_str()), cluster.latest_sample(), cluster.latest_outlook());
        let current = sample.as_deref().filter(|sample| sample.outage.is_none());
        let answering =
            current.map(|sample| sample.brokers.iter().filter(|broker| broker.probe.is_ok()).count());
        let age =
            sample.as_ref().map(|sample| seconds((now_ms() - sample.taken_at.timestamp_millis()).max(0)));
        self.clusters.add(&[name], [answering.and_then(number), number(current.is_some()), age]);
        let health =
            sample.as_ref().map_or(HealthStatus::Unknown, |sample| cluster.health(sample, scope).status);
        for status in HealthStatus::ALL {
            self.health.add(&[name, ("status", status.as_str())], [number(*status == health)]);
        }
        let evaluated = cluster.evaluation.lock().at.map(|at| seconds((now_ms() - at).max(0)));
        self.evaluations.add(&[name], [number(cluster.evaluation_fault().is_none()), evaluated]);
        let directory = cluster.keeper.latest();
        for source in directory.sources_of(cluster).filter(|source| scope.topics.contains(&source.topic)) {
            let lost = directory.source_standings.get(&source.id).and_then(|standing| number(standing.lost));
            self.sources.add(&[name, ("source", &source.name), ("topic", &source.topic)], [lost]);
        }
        let Some(sample) = current else { return };
        self.add_brokers(name, sample);
        sample.visible_topics(scope).for_each(|topic| self.add_topic(name, topic, sample, &outlook));
        sample.visible_groups(scope).for_each(|group| self.add_group(name, group, &outlook, scope));
    }

    pub fn add_channels(&mut self, channels: &ChannelStates) {
        for (name, state) in channels.iter() {
            self.channels.add(&[("channel", name)], [number(state.failure.is_none()), number(state.waiting)]);
        }
    }

    fn add_brokers(&mut self, cluster: (&str, &str), sample: &Sample) {
        for broker in &sample.brokers {
            let id = broker.id.to_string();
            self.reached.add(&[cluster, ("id", &id)], [number(broker.probe.is_ok())]);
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
        outlook: &Outlook,
    ) {
        let (name, size) = (("topic", &*topic.metadata.name), sample.size_of(topic.partitions()));
        let held = outlook
            .flow_of(topic)
            .and_then(|flow| flow.oldest_hold())
            .map(|(_, hold)| seconds(outlook.at - hold.since));
        self.topics.add(
            &[cluster, name],
            [number(topic.logs.len()), size.value.filter(|_| size.reason.is_none()).and_then(number), held],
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

    fn add_group(&mut self, cluster: (&str, &str), group: &GroupSnapshot, outlook: &Outlook, scope: &Scope) {
        let name = ("consumergroup", &*group.listing.name);
        self.groups.add(
            &[cluster, name],
            [group.description.as_ref().ok().and_then(|description| number(description.members.len()))],
        );
        if let Some((_, worst)) = status::worst(outlook.of_group(name.1, scope)) {
            self.statuses.add(&[cluster, name, ("status", GroupStatus::as_str(worst.status()))], [Some(1.0)]);
        }
        for lag in group.topics.iter().filter(|lag| scope.topics.contains(&lag.topic) && !lag.is_gone()) {
            let (topic, mut sums) = (("topic", &*lag.topic), [None::<f64>; 2]);
            for standing in &lag.partitions {
                let values = [standing.committed, standing.committed.and(standing.value())]
                    .map(|value| number(value?));
                sums = [0, 1].map(|which| values[which].into_iter().chain(sums[which]).reduce(|a, b| a + b));
                self.standings
                    .add(&[cluster, name, ("partition", &standing.partition.to_string()), topic], values);
            }
            let is_whole =
                lag.partitions.iter().all(|standing| !matches!(standing.lag, Lag::Unknown(Gap::Unread(_))));
            let assessment =
                outlook.of_subscription(name.1, topic.1).filter(|assessment| assessment.is_whole);
            let time_lag = assessment
                .filter(|assessment| !assessment.is_time_lag_a_floor)
                .and_then(|assessment| assessment.time_lag.value);
            let time_to_loss = assessment.and_then(|assessment| assessment.time_to_loss.ok()?);
            let values = [sums[0], sums[1], time_lag.map(seconds), time_to_loss.map(seconds)];
            self.subscriptions.add(&[cluster, name, topic], values.map(|value| value.filter(|_| is_whole)));
        }
    }

    pub fn write(self, text: &mut String) -> std::fmt::Result {
        self.clusters.write(text)?;
        [self.health, self.brokers, self.reached, self.groups, self.statuses, self.sources]
            .into_iter()
            .try_for_each(|table| table.write(text))?;
        [self.evaluations, self.channels, self.disks, self.standings]
            .into_iter()
            .try_for_each(|table| table.write(text))?;
        self.topics.write(text)?;
        self.partitions.write(text)?;
        self.subscriptions.write(text)
    }
}
