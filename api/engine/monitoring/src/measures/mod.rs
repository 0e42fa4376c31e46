//! The alert measures of Kafka's groups, partitions and brokers, as pure functions of a monitoring snapshot.

mod built_in;
mod cluster;
mod groups;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use weir_alerts::{
    AlertDescription, AlertSubject, MeasureSource, MeasuredLevel, Measurement, Readings, RuleSelection,
};
use weir_base::links::Links;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{TopicSnapshot, is_offline, is_under_replicated};
use weir_model::alerts::{AlertRuleDefinition, Measure};

use self::built_in::built_in_rules;
use crate::circumstances::circumstances_for_alert;
use crate::snapshots::{MonitoringSnapshot, MonitoringState, latest_monitoring};
use crate::status::Timing;

pub struct KafkaMeasures;

impl MeasureSource for KafkaMeasures {
    fn measures(&self) -> &'static [Measure] {
        use Measure::*;
        &[
            Lag,
            TimeLag,
            Status,
            RetentionRisk,
            OpenTransaction,
            UnderReplicated,
            Unwritable,
            DiskUsed,
            DiskTimeLeft,
            UnreachableBrokers,
            ClusterUnreachable,
            UnreadableGroups,
        ]
    }

    fn built_in_rules(&self) -> Vec<(&'static str, AlertRuleDefinition)> {
        built_in_rules()
    }

    fn read(&self, cluster: &Arc<Cluster>, _at: i64) -> Box<dyn Readings> {
        Box::new(KafkaReadings {
            cluster: cluster.clone(),
            monitoring: latest_monitoring(cluster),
            why_not_sampled: cluster.why_not_sampled(),
        })
    }
}

struct KafkaReadings {
    cluster: Arc<Cluster>,
    monitoring: Arc<MonitoringSnapshot>,
    why_not_sampled: String,
}

impl Readings for KafkaReadings {
    fn measure<'a>(
        &'a self,
        rule: &'a AlertRuleDefinition,
        selection: &RuleSelection,
    ) -> Option<Vec<Measurement<'a>>> {
        let input = RuleInput {
            monitoring: &self.monitoring,
            links: Links(&self.cluster.name),
            timing: MonitoringState::of(&self.cluster).timing,
            why_not_sampled: &self.why_not_sampled,
        };
        input.measure(rule, selection)
    }

    fn may_have_missed(&self, subject: &AlertSubject) -> bool {
        let may_lack_groups =
            self.monitoring.sample.as_ref().is_some_and(|sample| sample.groups_incomplete.is_some());
        may_lack_groups && matches!(subject, AlertSubject::Group(_))
    }

    fn circumstances<'a>(
        &'a self,
        group: &'a str,
        topic: &'a str,
        started_at: i64,
    ) -> BoxFuture<'a, Option<Vec<String>>> {
        Box::pin(circumstances_for_alert(&self.cluster, &self.monitoring, group, topic, started_at))
    }
}

#[derive(Clone, Copy)]
pub(super) struct RuleInput<'a> {
    pub monitoring: &'a MonitoringSnapshot,
    pub links: Links<'a>,
    pub timing: Timing,
    /// Why the cluster has never been read.
    pub why_not_sampled: &'a str,
}

impl<'a> RuleInput<'a> {
    /// Returns None if the cluster does not answer, so that no subject can be measured.
    fn measure(
        self,
        rule: &'a AlertRuleDefinition,
        selection: &RuleSelection,
    ) -> Option<Vec<Measurement<'a>>> {
        if rule.measure == Measure::ClusterUnreachable {
            return Some(vec![self.reachability()]);
        }
        let sample = self.monitoring.sample.as_deref().filter(|sample| sample.outage.is_none())?;
        let topics = || sample.topics.values().filter(|topic| selection.has_topic(&topic.metadata.name));
        let groups = || self.groups(sample, selection);
        Some(match rule.measure {
            Measure::OpenTransaction => topics().map(|topic| self.open_transaction(topic)).collect(),
            Measure::UnderReplicated => {
                vec![self.partitions(topics(), "under-replicated", |_, partition| {
                    is_under_replicated(partition) || is_offline(partition)
                })]
            }
            Measure::Unwritable => {
                let measurement =
                    self.partitions(topics(), "offline or below min.insync.replicas", |topic, partition| {
                        is_offline(partition) || topic.is_below_min_in_sync(partition)
                    });
                let is_unsure = |topic: &TopicSnapshot| {
                    topic.policy.min_in_sync.is_none() && topic.count(is_under_replicated) > 0
                };
                vec![Measurement { is_complete: !topics().any(is_unsure), ..measurement }]
            }
            Measure::DiskUsed | Measure::DiskTimeLeft => self.disks(sample, rule.measure),
            Measure::UnreachableBrokers => vec![self.brokers(sample)],
            Measure::UnreadableGroups => vec![self.unreadable(groups())],
            Measure::Lag | Measure::TimeLag | Measure::Status | Measure::RetentionRisk => {
                groups().map(|(name, topics, is_read)| self.group(rule, name, topics, is_read)).collect()
            }
            // The other measures belong to other subjects.
            _ => return None,
        })
    }

    fn of_cluster(self, count: usize, describe: impl Fn() -> AlertDescription + 'a) -> Measurement<'a> {
        Measurement::new(AlertSubject::Cluster, MeasuredLevel::Value(count as i64), true, describe)
    }
}
