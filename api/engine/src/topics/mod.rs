//! The list of topics, from the sample.

mod changes;
mod detail;
mod snapshot;

use std::collections::HashMap;

use foldhash::fast::RandomState;
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Topic, TopicFilter};
use weir_model::{Figure, ListQuery, Page};

use crate::monitoring::{Outlook, Trend};
use crate::paging::{self, Listed, SortValue};
use crate::sampling::Sample;
use crate::wording::{counted, explained};
use crate::{Engine, Result, Scope, opaque, sources};

pub(crate) use changes::{
    AddPartitions, CreateTopic, DeleteTopic, TopicIdentity, Truncate, block_if_internal, read_topic,
    replication_factor, require_partition,
};
pub(crate) use detail::{could_exist, not_found, read_metadata, unreadable};
pub(crate) use snapshot::{
    Log, Policy, TopicSnapshot, Topics, complete, is_offline, is_under_replicated, largest_replicas, look_up,
    read_bounds, read_local_starts, read_logs, read_moves, read_policies,
};

const UPPER_BOUND: &str = "An upper bound, not a count: compaction gaps, transaction markers and aborted \
                           records take up offsets too.";

impl Engine {
    pub async fn list_topics(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &TopicFilter,
        sourced: &SourcedFilter,
        query: &ListQuery,
    ) -> Result<Page<Topic>> {
        let cluster = self.cluster(scope, cluster)?;
        let (sample, outlook) = (cluster.sample().await?, cluster.outlook().await);
        let mut groups =
            HashMap::<&str, usize, _>::with_capacity_and_hasher(sample.topics.len(), RandomState::default());
        for lag in sample.visible_groups(scope).flat_map(|group| &group.topics) {
            *groups.entry(&lag.topic).or_default() += 1;
        }
        let sources = sources::names_by_topic(&cluster, scope);
        let rows = (sample.visible_topics(scope))
            .filter(|topic| !topic.metadata.internal || filter.internal == Some(true))
            .filter(|topic| {
                sourced.has_source.is_none_or(|wanted| wanted == sources.contains_key(&*topic.metadata.name))
            })
            .map(|topic| Row {
                topic,
                sample: &sample,
                outlook: &outlook,
                groups: groups.get(&*topic.metadata.name).copied().unwrap_or(0),
            });
        Ok(sample.stamp(paging::page(rows, query, |row| row.present(&sources))?))
    }
}

struct Row<'a> {
    topic: &'a TopicSnapshot,
    sample: &'a Sample,
    outlook: &'a Outlook,
    groups: usize,
}

impl Row<'_> {
    fn present(&self, sources: &HashMap<String, Vec<String>>) -> Topic {
        let (topic, metadata) = (self.topic, &self.topic.metadata);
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
                Figure::unavailable("It takes two samples with every partition in them."),
                Figure::exact,
            ),
            sources: sources.get(&*metadata.name).cloned().unwrap_or_default(),
            rate_trend: Trend::sum(self.outlook.flow_of(topic).map(|flow| &flow.trend).into_iter()),
        }
    }

    fn rate(&self) -> Option<i64> {
        self.outlook.flow_of(self.topic)?.offsets.rate()
    }

    fn offset_span(&self) -> Figure {
        let (mut span, mut unread) = (0i64, Vec::new());
        for (partition, log) in self.topic.partitions() {
            match (&log.start, &log.end) {
                (Ok(start), Ok(end)) => span = span.saturating_add((end - start).max(0)),
                (_, Err(cause)) | (Err(cause), _) => unread.push((partition.partition, cause)),
            }
        }
        match span {
            // Without a partition it would be no bound at all.
            _ if !unread.is_empty() => Figure::unavailable(format!(
                "It lacks {} ({}).",
                counted(unread.len(), "partition"),
                explained(unread)
            )),
            0 => Figure::exact(0),
            _ => Figure::estimate(span, UPPER_BOUND),
        }
    }
}

impl Listed for Row<'_> {
    const FIELDS: &'static [&'static str] = &[
        "partition_count",
        "replication_factor",
        "cleanup_policy",
        "size",
        "offset_span",
        "group_count",
        "produced_per_minute",
        "under_replicated_partitions",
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
            "group_count" => SortValue::number(self.groups),
            "produced_per_minute" => SortValue::number(self.rate()?),
            _ => SortValue::number(self.topic.count(is_under_replicated)),
        }
    }
}
