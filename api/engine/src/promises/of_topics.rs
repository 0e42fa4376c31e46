//! The checks on one topic, as pure functions.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::changes::topics::ConfigChange;
use weir_model::promises::Severity::{self, Critical, Info, Warning};
use weir_model::promises::{BrokenPromise, Mend};
use weir_model::retention::RetentionLimit;
use weir_protocol::{BrokerId, PartitionMetadata};

use crate::links::Links;
use crate::monitoring::Flow;
use crate::sampling::Sample;
use crate::status::Timing;
use crate::topics::{TopicSnapshot, is_offline, is_under_replicated, replication_factor};
use crate::wording::{counted, length_of_time, named, roughly, sentence, size};
use crate::{Scope, retention};

/// How far above an even share a broker must be to count as skewed.
const SKEW: f64 = 1.5;
const LEAST_SKEWED_BYTES: f64 = (256 << 20) as f64;

pub(super) struct Facts<'a> {
    pub topic: &'a TopicSnapshot,
    pub sample: &'a Sample,
    pub flow: Option<&'a Flow>,
    pub window: Option<i64>,
    pub scope: &'a Scope,
    pub links: Links<'a>,
    pub at: i64,
    pub timing: Timing,
}

impl Facts<'_> {
    pub fn broken(&self) -> Vec<BrokenPromise> {
        let checks = [
            Self::offline,
            Self::below_minimum,
            Self::under_replicated,
            Self::minimum,
            Self::one_replica,
            Self::unclean_election,
            Self::one_rack,
            Self::leader_skew,
            Self::disk_skew,
            Self::held,
            Self::replay_window,
        ];
        checks.into_iter().filter_map(|check| check(self)).collect()
    }

    fn promise(&self, code: &str, severity: Severity, finding: String, consequence: &str) -> BrokenPromise {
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

    /// "Partitions 1 and 2 are …", if any are.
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
        Some(self.promise(
            "offline_partitions",
            Critical,
            finding,
            "Nothing can be written or read there until a replica that was in sync comes back.",
        ))
    }

    fn below_minimum(&self) -> Option<BrokenPromise> {
        let finding = self.partitions_that("below min.insync.replicas", |partition| {
            self.topic.is_below_min_in_sync(partition)
        })?;
        Some(self.promise(
            "below_min_in_sync",
            Critical,
            finding,
            "Writes with acks=all are refused there until a replica catches up.",
        ))
    }

    fn under_replicated(&self) -> Option<BrokenPromise> {
        let finding = self.partitions_that("under-replicated", |partition| {
            is_under_replicated(partition) && !self.topic.is_below_min_in_sync(partition)
        })?;
        Some(self.promise(
            "under_replicated_partitions",
            Warning,
            finding,
            "It has fewer copies than it should, so the next failure can stop writes or lose records.",
        ))
    }

    fn minimum(&self) -> Option<BrokenPromise> {
        let (least, replicas) = (self.topic.policy.min_in_sync?, replication_factor(&self.topic.metadata));
        let finding = format!("min.insync.replicas is {least}, with {}.", counted(replicas, "replica"));
        let (code, consequence, better) = match least {
            1 if replicas == 1 => return None,
            1 => (
                "min_in_sync_protects_nothing",
                "A write with acks=all can be acknowledged by the leader alone, and is lost with it.",
                2,
            ),
            _ if least >= replicas => (
                "min_in_sync_tolerates_no_failure",
                "One broker down, even for a restart, stops writes with acks=all.",
                replicas.saturating_sub(1),
            ),
            _ => return None,
        };
        // With two replicas, mending one of these breaks the other.
        // And while a partition is offline, the change could keep it so.
        let mend = (replicas >= 3 && self.topic.count(is_offline) == 0)
            .then(|| setting("min.insync.replicas", better.to_string()));
        Some(BrokenPromise {
            mend,
            ..self.promise(code, if replicas == 2 { Info } else { Warning }, finding, consequence)
        })
    }

    fn one_replica(&self) -> Option<BrokenPromise> {
        let severity = if self.sample.brokers.len() == 1 { Info } else { Warning };
        (replication_factor(&self.topic.metadata) == 1).then(|| {
            self.promise(
                "one_replica",
                severity,
                "It has one replica.".into(),
                "It is offline whenever its broker is, and is lost with that broker's disk.",
            )
        })
    }

    fn unclean_election(&self) -> Option<BrokenPromise> {
        self.topic.policy.elects_unclean.then(|| {
            let consequence =
                "A replica that is out of sync may become the leader, which discards acknowledged records.";
            let promise = self.promise(
                "unclean_election",
                Warning,
                "Unclean leader election is on.".into(),
                consequence,
            );
            BrokenPromise { mend: Some(setting("unclean.leader.election.enable", "false".into())), ..promise }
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
        let finding = self.partitions_that("wholly in one rack", is_together)?;
        Some(self.promise(
            "one_rack",
            Warning,
            finding,
            "The loss of that rack takes every copy, though the cluster has others.",
        ))
    }

    /// The broker with the most of something, how much that is, and an even share among the brokers that hold the topic.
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
        // While a replica is missing, that is the cause, and is named already.
        let is_whole =
            self.topic.count(|partition| is_offline(partition) || is_under_replicated(partition)) == 0;
        (is_whole && led as f64 > even.ceil() * SKEW && led as f64 >= even.ceil() + 2.0).then(|| {
            let finding = format!(
                "Broker {broker} leads {led} of its {}.",
                counted(self.topic.logs.len(), "partition")
            );
            BrokenPromise {
                broker: Some(broker),
                ..self.promise(
                    "leader_skew",
                    Info,
                    finding,
                    "That broker takes most of its writes and reads.",
                )
            }
        })
    }

    fn disk_skew(&self) -> Option<BrokenPromise> {
        let sizes = self.topic.logs.iter().map(|log| log.replica_bytes()).collect::<Option<Vec<_>>>()?;
        let (broker, bytes, even) = self.heaviest(|index, _, _| sizes[index])?;
        (bytes as f64 > even * SKEW && bytes as f64 - even >= LEAST_SKEWED_BYTES).then(|| {
            let finding = format!(
                "Broker {broker} holds {} of it, and an even share is {}.",
                size(bytes),
                size(even as i64)
            );
            let consequence =
                "That broker's disk fills first. A hot key or an uneven assignment is the usual cause.";
            BrokenPromise { broker: Some(broker), ..self.promise("disk_skew", Info, finding, consequence) }
        })
    }

    fn held(&self) -> Option<BrokenPromise> {
        let (partition, hold) =
            self.flow?.oldest_hold().filter(|(_, hold)| hold.has_lasted(self.at, self.timing))?;
        let finding = format!(
            "A transaction has been open on partition {partition} for {}, from offset {}.",
            hold.age_in_words(self.at),
            hold.offset
        );
        let id = hold.holder.as_ref().and_then(|holder| holder.id_seen_by(self.scope));
        let mend = id.map(|id| Mend {
            summary: format!("Abort the transaction of {id}"),
            config_change: None,
            transactional_id: Some(id.into()),
        });
        let promise = self.promise(
            "transaction_holds_readers",
            Warning,
            finding,
            "read_committed consumers see nothing there from that offset on, whoever wrote it.",
        );
        Some(BrokenPromise { mend, link: self.links.transaction(id), ..promise })
    }

    fn replay_window(&self) -> Option<BrokenPromise> {
        let (window, limits) = (self.window?, self.topic.policy.limits);
        let (cause, mend) = match retention::shortfall(limits, self.flow, window)? {
            RetentionLimit::Compaction => {
                ("compaction keeps only the latest record of each key".to_owned(), None)
            }
            RetentionLimit::Size => {
                let (allowed, bytes) = (retention::allowed(limits, self.flow).1?, limits?.bytes?);
                // A fifth to spare, in whole mebibytes.
                let enough = ((bytes as f64 * window as f64 / allowed.max(1) as f64 * 1.2) as i64 >> 20)
                    .saturating_add(1)
                    .saturating_mul(1 << 20);
                (
                    format!("at the measured throughput retention.bytes keeps about {}", roughly(allowed)),
                    Some(setting("retention.bytes", enough.to_string())),
                )
            }
            _ => (
                format!("retention.ms keeps {}", length_of_time(limits?.ms?)),
                Some(setting("retention.ms", window.to_string())),
            ),
        };
        let finding = format!("Its owners need to replay {}, and {cause}.", length_of_time(window));
        let promise = self.promise(
            "replay_window_short",
            Warning,
            finding,
            "A replay over the whole window would miss records, without an error.",
        );
        Some(BrokenPromise {
            mend,
            link: self.links.topic(&self.topic.metadata.name, "/retention"),
            ..promise
        })
    }
}

fn setting(name: &str, value: String) -> Mend {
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

    use super::*;
    use crate::sampling::fixtures::{sample, topic};
    use crate::topics::Log;

    /// Each partition is its replicas, the first of which leads, and its size.
    fn found(partitions: &[(&[BrokerId], i64)], least: usize, racks: [&str; 3]) -> Vec<String> {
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
            .map(|(_, bytes)| Log { bytes: *bytes, replicas_sized: 1, ..Log::new(Ok(0), Ok(9)) })
            .collect();
        topic.policy.min_in_sync = Some(least);
        let mut sample = sample([]);
        sample.brokers.iter_mut().zip(racks).for_each(|(broker, rack)| broker.rack = Some(rack.into()));
        let facts = Facts {
            topic: &topic,
            sample: &sample,
            flow: None,
            window: None,
            scope: &Scope::everything(),
            links: Links("c"),
            at: 0,
            timing: Timing { window: 1 },
        };
        let described = |promise: BrokenPromise| {
            format!(
                "{}{}",
                promise.code,
                promise.mend.map(|mend| format!(": {}", mend.summary)).unwrap_or_default()
            )
        };
        facts.broken().into_iter().map(described).collect()
    }

    const APART: [&str; 3] = ["a", "b", "c"];

    #[test]
    fn a_minimum_is_mended_only_where_a_better_one_exists() {
        let (three, two) = ([(&[1, 2, 3][..], 1)], [(&[1, 2][..], 1)]);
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
