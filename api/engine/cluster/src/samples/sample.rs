//! The state of a cluster as one sampling pass read it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::Scope;
use weir_base::wording::{counted, listed, sentence};
use weir_model::{Figure, Notice, Page, Time};
use weir_protocol::{BrokerId, Error, PartitionMetadata};

use super::brokers::BrokerSnapshot;
use super::groups::GroupSnapshot;
use super::quorum::QuorumSnapshot;
use super::topics::{PartitionLog, TopicOutcomes, TopicSnapshot};

const OUTDATED: &str = "This is the last value that Weir read, because the cluster is not answering.";

#[derive(Clone)]
pub struct Sample {
    pub taken_at: Time,
    /// Nothing in it was read before this.
    pub began: Instant,
    /// It shows every change up to this revision of the cluster.
    pub revision: i64,
    pub read_time: Duration,
    /// The time from the start of the pass until every group's lag was known.
    pub lag_time: Duration,
    pub kafka_id: Option<String>,
    /// They are sorted by id.
    pub brokers: Vec<BrokerSnapshot>,
    pub quorum: QuorumSnapshot,
    /// The last known voters, kept for when the quorum does not answer.
    pub voters: Vec<BrokerId>,
    pub topics: BTreeMap<Arc<str>, TopicSnapshot>,
    pub groups: BTreeMap<Arc<str>, Arc<GroupSnapshot>>,
    /// Why some groups may not be listed.
    pub groups_incomplete: Option<String>,
    /// Why Kafka's ACLs may hide some topics from Weir.
    pub topics_hidden: Option<&'static str>,
    /// Why the passes since this sample have read nothing.
    pub outage: Option<Error>,
    pub overrun: Option<Notice>,
}

impl Sample {
    /// The sample to serve during an outage. It keeps the names, but presents no figure as current.
    pub fn outdated(&self, cause: &Error) -> Self {
        let topics = self.topics.iter().map(|(name, topic)| (name.clone(), topic.unreadable(cause)));
        let topics: BTreeMap<_, _> = topics.collect();
        let known: TopicOutcomes =
            topics.iter().map(|(name, topic)| (name.clone(), Ok(topic.clone()))).collect();
        Self {
            brokers: self.brokers.iter().map(|broker| broker.unreachable(cause)).collect(),
            quorum: QuorumSnapshot::Failed(cause.clone()),
            groups: self
                .groups
                .iter()
                .map(|(name, group)| (name.clone(), Arc::new(group.unreadable(cause, &known))))
                .collect(),
            topics,
            kafka_id: self.kafka_id.clone(),
            voters: self.voters.clone(),
            groups_incomplete: None,
            outage: Some(cause.clone()),
            overrun: None,
            ..*self
        }
    }

    pub fn visible_topic(&self, scope: &Scope, name: &str) -> Option<&TopicSnapshot> {
        self.topics.get(name).filter(|_| scope.topics.contains(name))
    }

    pub fn visible_group(&self, scope: &Scope, name: &str) -> Option<&GroupSnapshot> {
        self.groups.get(name).map(Arc::as_ref).filter(|_| scope.groups.contains(name))
    }

    pub fn visible_topics(&self, scope: &Scope) -> impl Iterator<Item = &TopicSnapshot> {
        self.topics.values().filter(|topic| scope.topics.contains(&topic.metadata.name))
    }

    pub fn visible_groups(&self, scope: &Scope) -> impl Iterator<Item = &GroupSnapshot> {
        self.groups.values().map(Arc::as_ref).filter(|group| scope.groups.contains(&group.listing.name))
    }

    /// A count of things that seldom change, and so still mean something in an outage.
    pub fn count(&self, count: usize) -> Figure {
        Figure::exact(count as i64).doubted(self.outage.as_ref().map(|_| OUTDATED))
    }

    pub fn count_of_groups(&self, count: usize) -> Figure {
        self.count(count).doubted(self.groups_incomplete.as_deref())
    }

    /// A count that an outage is likely to have changed.
    pub fn current_count(&self, count: usize) -> Figure {
        self.outage.as_ref().map_or(Figure::exact(count as i64), |cause| Figure::unavailable(sentence(cause)))
    }

    /// The bytes of every replica of these partitions.
    pub fn size_of<'a>(
        &self,
        partitions: impl Iterator<Item = (&'a PartitionMetadata, &'a PartitionLog)>,
    ) -> Figure {
        let mut bytes = 0i64;
        let mut sized = 0;
        let mut missing = 0;
        let mut replica_brokers = BTreeSet::<BrokerId>::new();
        for (partition, log) in partitions {
            bytes = bytes.saturating_add(log.bytes);
            sized += log.replicas_sized;
            if log.replicas_sized < partition.replicas.len() {
                missing += partition.replicas.len() - log.replicas_sized;
                replica_brokers.extend(&partition.replicas);
            }
        }
        if missing == 0 {
            return Figure::exact(bytes);
        }
        let affected = self.brokers.iter().filter(|broker| replica_brokers.contains(&broker.id));
        let causes: BTreeSet<_> =
            affected.filter_map(|broker| broker.log_dirs.as_ref().err()).map(Error::to_string).collect();
        let cause =
            if causes.is_empty() { "the brokers did not report them".to_owned() } else { listed(causes) };
        match sized {
            0 => Figure::unavailable(format!("No replica's size could be read: {cause}.")),
            _ => Figure::estimate(
                bytes,
                format!("This figure leaves out {}: {cause}.", counted(missing, "replica")),
            ),
        }
    }

    /// The notices for any response that is served from this sample.
    pub fn notices(&self) -> Vec<Notice> {
        if let Some(cause) = &self.outage {
            let message = format!(
                "The cluster does not answer: {cause}. This is what Weir last read. Weir keeps trying."
            );
            return vec![Notice::new("cluster_unreachable", message)];
        }
        self.broker_notices().chain(self.overrun.clone()).collect()
    }

    /// A notice for each unreachable broker, unless the whole cluster is unreachable.
    pub fn broker_notices(&self) -> impl Iterator<Item = Notice> {
        let brokers = self.brokers.iter().filter(|_| self.outage.is_none());
        brokers
            .filter_map(|broker| broker.probe.as_ref().err())
            .map(|cause| Notice::new("broker_unreachable", sentence(cause)))
    }

    /// Marks a page as served from this sample.
    pub fn stamp<T>(&self, mut page: Page<T>) -> Page<T> {
        page.notices.extend(self.notices());
        Page { sampled_at: Some(self.taken_at), ..page }
    }

    /// Like `stamp`, for a list that is built from the groups. If some may be missing, the total is unknown.
    pub fn stamp_groups<T>(&self, page: Page<T>) -> Page<T> {
        let mut page = self.stamp(page);
        if let Some(why) = &self.groups_incomplete {
            page.notices.push(Notice::new("groups_incomplete", why));
            page.total = None;
        }
        page
    }

    /// Says that a page which is normally read live comes from this sample.
    pub fn fallback_notice(cause: &Error) -> Notice {
        Notice::new(
            "from_sample",
            format!("This comes from the latest sample, because the live read failed: {cause}."),
        )
    }
}
