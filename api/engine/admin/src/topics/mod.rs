//! Lists topics, using the latest sample.

mod changes;
mod detail;
mod flow;

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::RandomState;
use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::{counted, explained};
use weir_base::{Instance, Result, Scope, opaque};
use weir_changes::Changes;
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::samples::{Sample, TopicSnapshot, is_offline, is_under_replicated, replication_factor};
use weir_cluster::supervision::ClusterSubject;
use weir_model::flow::TopicFlow;
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Topic, TopicFilter};
use weir_model::usage::UnusedFilter;
use weir_model::{Figure, ListQuery, Page};
use weir_monitoring::rates::Trend;
use weir_monitoring::snapshots::{MonitoringSnapshot, current_monitoring};

pub(crate) use self::changes::{AddPartitions, CreateTopic, DeleteTopic, Truncate};

const UPPER_BOUND: &str = "This is an upper bound, not an exact count: compaction gaps, transaction markers \
     and aborted records take up offsets too.";

/// What other subjects know of topics, for their lists and pages.
#[derive(Clone, Copy)]
pub struct TopicAnnotations {
    /// The names of the sources that the caller may see, by topic.
    pub sources: fn(&Cluster, &Scope) -> HashMap<String, Vec<String>>,
    /// Every connector that writes to the topic or reads it, whoever may see that.
    pub connectors: fn(&Cluster, &str) -> TopicFlow,
    pub masked_fields: fn(&Cluster, &str) -> Vec<String>,
    pub may_unmask: fn(&Scope, &str) -> bool,
}

/// Reads, creates, truncates and deletes topics.
pub struct TopicService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
    annotations: TopicAnnotations,
}

impl ClusterSubject for TopicService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(self.annotations);
    }
}

impl TopicService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>, annotations: TopicAnnotations) -> Self {
        Self {
            instance: clusters.instance.clone(),
            clusters: clusters.clone(),
            changes: changes.clone(),
            annotations,
        }
    }

    pub async fn list_topics(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &TopicFilter,
        sourced: &SourcedFilter,
        unused: &UnusedFilter,
        query: &ListQuery,
    ) -> Result<Page<Topic>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        let monitoring = current_monitoring(&cluster).await;
        let mut groups =
            HashMap::<&str, usize, _>::with_capacity_and_hasher(sample.topics.len(), RandomState::default());
        for lag in sample.visible_groups(scope).flat_map(|group| &group.topics) {
            *groups.entry(&lag.topic).or_default() += 1;
        }
        let sources = (self.annotations.sources)(&cluster, scope);
        let unused = monitoring.usage.unused(unused)?;
        let rows = (sample.visible_topics(scope))
            .filter(|topic| !topic.metadata.internal || filter.internal == Some(true))
            .filter(|topic| {
                sourced.has_source.is_none_or(|wanted| wanted == sources.contains_key(&*topic.metadata.name))
            })
            .filter(|topic| unused.as_ref().is_none_or(|unused| unused.has_topic(topic)))
            .map(|topic| TopicRow {
                topic,
                sample: &sample,
                monitoring: &monitoring,
                groups: groups.get(&*topic.metadata.name).copied().unwrap_or(0),
            });
        let mut page = sample.stamp(paging::page(rows, query, |row| row.present(&sources))?);
        page.notices.extend(unused.and_then(|unused| unused.notice()));
        Ok(page)
    }
}

struct TopicRow<'a> {
    topic: &'a TopicSnapshot,
    sample: &'a Sample,
    monitoring: &'a MonitoringSnapshot,
    groups: usize,
}

impl TopicRow<'_> {
    fn present(&self, sources: &HashMap<String, Vec<String>>) -> Topic {
        let topic = self.topic;
        let metadata = &self.topic.metadata;
        Topic {
            name: metadata.name.to_string(),
            id: metadata.id.map(opaque::to_text),
            internal: metadata.internal,
            partition_count: metadata.partitions.len() as i32,
            replication_factor: replication_factor(&self.topic.metadata) as i32,
            cleanup_policy: topic.policy.cleanup.clone(),
            size: self.sample.size_of(topic.partitions()),
            offset_span: self.offset_span(),
            under_replicated_partitions: self.sample.current_count(topic.count(is_under_replicated)),
            offline_partitions: self.sample.current_count(topic.count(is_offline)),
            group_count: self.sample.count_of_groups(self.groups),
            produced_per_minute: self.rate().map_or(
                Figure::unavailable(
                    "Weir needs two samples that include every partition to calculate this rate.",
                ),
                Figure::exact,
            ),
            last_write: self.monitoring.usage.last_write(topic),
            sources: sources.get(&*metadata.name).cloned().unwrap_or_default(),
            rate_trend: Trend::sum(
                self.monitoring.stats_of(topic).map(|topic_stats| &topic_stats.trend).into_iter(),
            ),
        }
    }

    fn rate(&self) -> Option<i64> {
        self.monitoring.stats_of(self.topic)?.offsets.rate()
    }

    fn offset_span(&self) -> Figure {
        let mut span = 0i64;
        let mut unread = Vec::new();
        for (partition, log) in self.topic.partitions() {
            match (&log.start, &log.end) {
                (Ok(start), Ok(end)) => span = span.saturating_add((end - start).max(0)),
                (_, Err(cause)) | (Err(cause), _) => unread.push((partition.partition, cause)),
            }
        }
        match span {
            // A sum that leaves out a partition would not be an upper bound.
            _ if !unread.is_empty() => Figure::unavailable(format!(
                "The offsets of {} could not be read ({}).",
                counted(unread.len(), "partition"),
                explained(unread)
            )),
            0 => Figure::exact(0),
            _ => Figure::estimate(span, UPPER_BOUND),
        }
    }
}

impl Listed for TopicRow<'_> {
    const FIELDS: &'static [&'static str] = &[
        "partition_count",
        "replication_factor",
        "cleanup_policy",
        "size",
        "offset_span",
        "group_count",
        "produced_per_minute",
        "under_replicated_partitions",
        "last_write",
    ];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.topic.metadata.name, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "partition_count" => SortValue::number(self.topic.logs.len()),
            "replication_factor" => SortValue::number(replication_factor(&self.topic.metadata)),
            "cleanup_policy" => SortValue::text(self.topic.policy.cleanup.as_deref()?),
            "size" => SortValue::number(self.sample.size_of(self.topic.partitions()).value?),
            "offset_span" => SortValue::number(self.offset_span().value?),
            "last_write" => {
                SortValue::number(self.monitoring.usage.last_write(self.topic).at?.timestamp_millis())
            }
            "group_count" => SortValue::number(self.groups),
            "produced_per_minute" => SortValue::number(self.rate()?),
            _ => SortValue::number(self.topic.count(is_under_replicated)),
        }
    }
}
