//! The risk checks for one topic, as pure functions.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use weir_base::Scope;
use weir_base::links::Links;
use weir_base::time::{duration_of_ms, millis};
use weir_base::wording::{counted, length_of_time, named, roughly, sentence};
use weir_cluster::samples::{Sample, TopicSnapshot, is_offline, is_under_replicated, replication_factor};
use weir_model::changes::topics::ConfigChange;
use weir_model::promises::Severity::{self, Critical, Info, Warning};
use weir_model::promises::{BrokenPromise, Mend};
use weir_model::retention::RetentionLimit;
use weir_model::sizes::size_text;
use weir_protocol::{BrokerId, PartitionMetadata};

use crate::retention;
use crate::snapshots::TopicStats;
use crate::status::Timing;

/// How far above an even share a broker must be to count as skewed.
const SKEW_FACTOR: f64 = 1.5;
const MIN_SKEWED_BYTES: f64 = (256 << 20) as f64;

pub(super) struct TopicChecks<'a> {
    pub topic: &'a TopicSnapshot,
    pub sample: &'a Sample,
    pub topic_stats: Option<&'a TopicStats>,
    pub window: Option<Duration>,
    pub scope: &'a Scope,
    pub links: Links<'a>,
    pub at: i64,
    pub timing: Timing,
}

impl TopicChecks<'_> {
    pub fn run(&self) -> Vec<BrokenPromise> {
        let checks = [
            Self::offline,
            Self::below_min_in_sync,
            Self::under_replicated,
            Self::min_in_sync_setting,
            Self::one_replica,
            Self::unclean_election,
            Self::one_rack,
            Self::leader_skew,
            Self::disk_skew,
            Self::open_transaction,
            Self::replay_window,
        ];
        checks.into_iter().filter_map(|check| check(self)).collect()
    }

    fn risk(&self, code: &str, severity: Severity, finding: String, consequence: &str) -> BrokenPromise {
        let topic = &self.topic.metadata.name;
        BrokenPromise {
            code: code.into(),
            severity,
            topic: Some(topic.to_string()),
            broker: None,
            finding,
            consequence: consequence.into(),
            mend: None,
            link: self.links.topic(topic, "/promises"),
        }
    }

    /// Returns a sentence such as "Partitions 1 and 2 are under-replicated", or None if no partition matches.
    fn partitions_that(&self, are: &str, test: impl Fn(&PartitionMetadata) -> bool) -> Option<String> {
        let numbers = Vec::from_iter(
            self.topic
                .metadata
                .partitions
                .iter()
                .filter(|partition| test(partition))
                .map(|partition| partition.partition),
        );
        let verb = if numbers.len() == 1 { "is" } else { "are" };
        (!numbers.is_empty()).then(|| sentence(format!("{} {verb} {are}", named("partition", &numbers))))
    }

    fn offline(&self) -> Option<BrokenPromise> {
        let finding = self.partitions_that("without a leader", is_offline)?;
        Some(self.risk(
            "offline_partitions",
            Critical,
            finding,
            "A partition without a leader can't be written to or read until a replica that was in sync \
             comes back.",
        ))
    }

    fn below_min_in_sync(&self) -> Option<BrokenPromise> {
        let finding = self.partitions_that("below min.insync.replicas", |partition| {
            self.topic.is_below_min_in_sync(partition)
        })?;
        Some(self.risk(
            "below_min_in_sync",
            Critical,
            finding,
            "Kafka refuses writes with acks=all to such a partition until a replica catches up.",
        ))
    }

    fn under_replicated(&self) -> Option<BrokenPromise> {
        let finding = self.partitions_that("under-replicated", |partition| {
            is_under_replicated(partition) && !self.topic.is_below_min_in_sync(partition)
        })?;
        Some(self.risk(
            "under_replicated_partitions",
            Warning,
            finding,
            "Fewer replicas are in sync than there should be, so the next failure can stop writes or lose \
             records.",
        ))
    }

    fn min_in_sync_setting(&self) -> Option<BrokenPromise> {
        let min_in_sync = self.topic.policy.min_in_sync?;
        let replicas = replication_factor(&self.topic.metadata);
        let finding = format!("min.insync.replicas is {min_in_sync}, with {}.", counted(replicas, "replica"));
        let (code, consequence, better) = match min_in_sync {
            1 if replicas == 1 => return None,
            1 => (
                "min_in_sync_protects_nothing",
                "A write with acks=all can be acknowledged by the leader alone, and is lost if that leader \
                 fails.",
                2,
            ),
            _ if min_in_sync >= replicas => (
                "min_in_sync_tolerates_no_failure",
                "If one broker is down, even for a restart, writes with acks=all stop.",
                replicas.saturating_sub(1),
            ),
            _ => return None,
        };
        // With two replicas, fixing one of these risks causes the other. While a partition is offline, the
        // change could keep it offline.
        let fix = (replicas >= 3 && self.topic.count(is_offline) == 0)
            .then(|| config_fix("min.insync.replicas", better.to_string()));
        Some(BrokenPromise {
            mend: fix,
            ..self.risk(code, if replicas == 2 { Info } else { Warning }, finding, consequence)
        })
    }

    fn one_replica(&self) -> Option<BrokenPromise> {
        let severity = if self.sample.brokers.len() == 1 { Info } else { Warning };
        (replication_factor(&self.topic.metadata) == 1).then(|| {
            self.risk(
                "one_replica",
                severity,
                "The topic has only one replica.".into(),
                "A partition is offline whenever its broker is down, and its records are lost if that \
                 broker's disk fails.",
            )
        })
    }

    fn unclean_election(&self) -> Option<BrokenPromise> {
        self.topic.policy.allows_unclean_election.then(|| {
            let consequence =
                "A replica that is out of sync may become the leader, which discards acknowledged records.";
            let risk =
                self.risk("unclean_election", Warning, "Unclean leader election is on.".into(), consequence);
            BrokenPromise { mend: Some(config_fix("unclean.leader.election.enable", "false".into())), ..risk }
        })
    }

    fn one_rack(&self) -> Option<BrokenPromise> {
        let racks = BTreeMap::from_iter(
            self.sample.brokers.iter().filter_map(|broker| Some((broker.id, broker.rack.as_deref()?))),
        );
        let is_together = |partition: &PartitionMetadata| {
            let own = partition.replicas.iter().map(|id| racks.get(id)).collect::<Option<BTreeSet<_>>>();
            partition.replicas.len() > 1 && own.is_some_and(|own| own.len() == 1)
        };
        (BTreeSet::from_iter(racks.values()).len() > 1).then_some(())?;
        let finding = self.partitions_that("replicated within a single rack", is_together)?;
        Some(self.risk(
            "one_rack",
            Warning,
            finding,
            "If that rack fails, every replica is lost, although the cluster has other racks.",
        ))
    }

    /// Returns the broker with the largest amount, that amount, and an even share among the brokers that hold
    /// the topic.
    fn heaviest(
        &self,
        amount: impl Fn(usize, &PartitionMetadata, BrokerId) -> i64,
    ) -> Option<(BrokerId, i64, f64)> {
        let mut amounts = BTreeMap::<_, i64>::new();
        for (index, partition) in self.topic.metadata.partitions.iter().enumerate() {
            partition
                .replicas
                .iter()
                .for_each(|id| *amounts.entry(*id).or_default() += amount(index, partition, *id));
        }
        let even = amounts.values().sum::<i64>() as f64 / amounts.len() as f64;
        amounts.into_iter().max_by_key(|(_, amount)| *amount).map(|(id, amount)| (id, amount, even))
    }

    fn leader_skew(&self) -> Option<BrokenPromise> {
        let (broker, led, even) =
            self.heaviest(|_, partition, id| i64::from(partition.leader == Some(id)))?;
        // While a replica is missing, that explains the skew, and is already reported.
        let is_fully_replicated =
            self.topic.count(|partition| is_offline(partition) || is_under_replicated(partition)) == 0;
        (is_fully_replicated && led as f64 > even.ceil() * SKEW_FACTOR && led as f64 >= even.ceil() + 2.0)
            .then(|| {
                let finding = format!(
                    "Broker {broker} leads {led} of the topic's {}.",
                    counted(self.topic.logs.len(), "partition")
                );
                BrokenPromise {
                    broker: Some(broker),
                    ..self.risk(
                        "leader_skew",
                        Info,
                        finding,
                        "That broker handles more than its share of the topic's writes and reads.",
                    )
                }
            })
    }

    fn disk_skew(&self) -> Option<BrokenPromise> {
        let sizes = self.topic.logs.iter().map(|log| log.replica_bytes()).collect::<Option<Vec<_>>>()?;
        let (broker, bytes, even) = self.heaviest(|index, _, _| sizes[index])?;
        (bytes as f64 > even * SKEW_FACTOR && bytes as f64 - even >= MIN_SKEWED_BYTES).then(|| {
            let finding = format!(
                "Broker {broker} holds {} of the topic's data, while an even share would be {}.",
                size_text(bytes),
                size_text(even as i64)
            );
            let consequence =
                "That broker's disk fills first. A hot key or an uneven assignment is the usual cause.";
            BrokenPromise { broker: Some(broker), ..self.risk("disk_skew", Info, finding, consequence) }
        })
    }

    fn open_transaction(&self) -> Option<BrokenPromise> {
        let (partition, transaction) = self
            .topic_stats?
            .oldest_open_transaction()
            .filter(|(_, transaction)| transaction.is_past_grace_period(self.at, self.timing))?;
        let finding = format!(
            "A transaction has been open on partition {partition} for {}, from offset {}.",
            transaction.describe_age(self.at),
            transaction.offset
        );
        let id = transaction.info.as_ref().and_then(|info| info.id_visible_to(self.scope));
        let fix = id.map(|id| Mend {
            summary: format!("Abort the transaction of {id}"),
            config_change: None,
            transactional_id: Some(id.into()),
        });
        let risk = self.risk(
            "transaction_holds_readers",
            Warning,
            finding,
            "Until the transaction ends, read_committed consumers can't read that partition past that \
             offset, including records from other producers.",
        );
        Some(BrokenPromise { mend: fix, link: self.links.transaction(id), ..risk })
    }

    fn replay_window(&self) -> Option<BrokenPromise> {
        let window = self.window?;
        let limits = self.topic.policy.limits;
        let (cause, fix) = match retention::insufficient_limit(limits, self.topic_stats, window)? {
            RetentionLimit::Compaction => {
                ("compaction keeps only the latest record of each key".to_owned(), None)
            }
            RetentionLimit::Size => {
                let retained = retention::effective_limit(limits, self.topic_stats).1?;
                let bytes = limits?.bytes?;
                // The suggestion has 20% to spare, and is rounded up to whole mebibytes.
                let enough = ((bytes as f64 * millis(window) as f64 / millis(retained).max(1) as f64 * 1.2)
                    as i64
                    >> 20)
                    .saturating_add(1)
                    .saturating_mul(1 << 20);
                (
                    format!(
                        "at the measured throughput retention.bytes keeps only about {}",
                        roughly(retained)
                    ),
                    Some(config_fix("retention.bytes", enough.to_string())),
                )
            }
            _ => (
                format!("retention.ms keeps only {}", length_of_time(duration_of_ms(limits?.ms?))),
                Some(config_fix("retention.ms", millis(window).to_string())),
            ),
        };
        let finding = format!("The required replay window is {}, but {cause}.", length_of_time(window));
        let risk = self.risk(
            "replay_window_short",
            Warning,
            finding,
            "A replay over the whole window would miss records, without an error.",
        );
        Some(BrokenPromise {
            mend: fix,
            link: self.links.topic(&self.topic.metadata.name, "/retention"),
            ..risk
        })
    }
}

fn config_fix(name: &str, value: String) -> Mend {
    let summary = format!("Set {name} to {value}");
    Mend {
        summary,
        config_change: Some(ConfigChange { set: Some([(name.to_owned(), value)].into()), remove: None }),
        transactional_id: None,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use weir_cluster::samples::PartitionLog;
    use weir_cluster::samples::fixtures::{sample, topic};

    use super::*;

    /// Each partition is given as its replicas, with the leader first, and its size.
    fn found(partitions: &[(&[BrokerId], i64)], min_in_sync: usize, racks: [&str; 3]) -> Vec<String> {
        let mut topic = topic("orders", Some(1), &[]);
        let placed = (0..).zip(partitions).map(|(partition, (ids, _))| PartitionMetadata {
            adding: Vec::new(),
            partition,
            leader: Some(ids[0]),
            replicas: ids.to_vec(),
            in_sync: ids.to_vec(),
        });
        Arc::make_mut(&mut topic.metadata).partitions = placed.collect();
        topic.logs = partitions
            .iter()
            .map(|(_, bytes)| PartitionLog {
                bytes: *bytes,
                replicas_sized: 1,
                ..PartitionLog::new(Ok(0), Ok(9))
            })
            .collect();
        topic.policy.min_in_sync = Some(min_in_sync);
        let mut sample = sample([]);
        sample.brokers.iter_mut().zip(racks).for_each(|(broker, rack)| broker.rack = Some(rack.into()));
        let checks = TopicChecks {
            topic: &topic,
            sample: &sample,
            topic_stats: None,
            window: None,
            scope: &Scope::everything(),
            links: Links("c"),
            at: 0,
            timing: Timing { window: Duration::from_millis(1) },
        };
        let described = |risk: BrokenPromise| {
            format!("{}{}", risk.code, risk.mend.map(|fix| format!(": {}", fix.summary)).unwrap_or_default())
        };
        checks.run().into_iter().map(described).collect()
    }

    const APART: [&str; 3] = ["a", "b", "c"];

    #[test]
    fn a_fix_for_min_in_sync_is_offered_only_where_a_better_value_exists() {
        let three = [(&[1, 2, 3][..], 1)];
        let two = [(&[1, 2][..], 1)];
        assert_eq!(found(&three, 2, APART), [""; 0]);
        assert_eq!(found(&three, 1, APART), ["min_in_sync_protects_nothing: Set min.insync.replicas to 2"]);
        assert_eq!(
            found(&three, 3, APART),
            ["min_in_sync_tolerates_no_failure: Set min.insync.replicas to 2"]
        );
        assert_eq!(found(&two, 2, APART), ["min_in_sync_tolerates_no_failure"]);
        assert_eq!(found(&[(&[1], 1)], 1, APART), ["one_replica"]);
    }

    #[test]
    fn racks_and_skew_are_named_only_where_it_could_be_otherwise() {
        assert!(found(&[(&[1, 2], 1)], 2, ["a", "a", "b"]).contains(&"one_rack".into()));
        assert!(!found(&[(&[1, 2], 1)], 2, ["a"; 3]).contains(&"one_rack".into()));
        assert_eq!(found(&[(&[1, 2, 3][..], 1); 6], 2, APART), ["leader_skew"]);
        assert_eq!(found(&[(&[1, 2, 3][..], 1); 2], 2, APART), [""; 0]);
        assert_eq!(found(&[(&[1], 1 << 31), (&[2], 9), (&[3], 9)], 1, APART), ["one_replica", "disk_skew"]);
        assert_eq!(found(&[(&[1], 1 << 20), (&[2], 9), (&[3], 9)], 1, APART), ["one_replica"]);
    }
}
