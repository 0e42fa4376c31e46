//! Reports a source's size, state and lag. Kafka's figures come from the sample, so no broker is waited for.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::{now_ms, time_at, writable_time};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{LagSource, PartitionLag, PartitionOffsets, Sample};
use weir_model::alerts::Origin;
use weir_model::sources::{Boundary, Incident, Source, SourcePartition, SourceStart, SourceState};
use weir_model::{Figure, ListQuery, Notice, Page};
use weir_store::sources::{Fault, Paging, Row, Selection, Table, Totals};

use super::checkpoint::Checkpoint;
use super::definitions::{SourceDefinition, StartFrom, visible_source};
use super::service::SourceService;
use super::{SourceTable, SourceTables, or_empty};

const DISK_FULL: &str = "The disk is full or nearly full. The source resumes automatically once there is \
                         room. Free some space, or lower the source's limits.";
/// A summary is cached for this many times as long as it took, so a large table is not counted on each
/// request.
const CACHE_TIME_FACTOR: u32 = 5;
const MAX_CACHE_TIME: Duration = Duration::from_mins(1);

#[derive(Clone, Default)]
pub(super) struct TableSummary {
    checkpoint: Checkpoint,
    totals: Totals,
    ends: [Option<Boundary>; 2],
}

/// The last summary, and when it expires.
pub(super) type SummaryCache = tokio::sync::Mutex<Option<(Instant, TableSummary)>>;

async fn summarise(table: &Table) -> Result<TableSummary, Fault> {
    let end = async |descending| {
        let found = table
            .page(Selection::everything(), Paging { by_offset: false, descending, after: None, limit: 1 })
            .await?;
        let boundary = |&Row { generation, partition, offset, timestamp, .. }: &Row| Boundary {
            generation,
            partition,
            offset,
            timestamp: writable_time(timestamp).filter(|_| timestamp != -1),
        };
        Ok(found.rows.first().map(boundary))
    };
    // The checkpoint is read first, so that it claims no row which the totals lack.
    let checkpoint = Checkpoint::of(table).await?;
    let (totals, oldest, newest) = tokio::try_join!(table.totals(), end(false), end(true))?;
    Ok(TableSummary { checkpoint, totals, ends: [oldest, newest] })
}

impl SourceTable {
    /// It is spawned, so that it finishes for the next caller even if this one stops waiting.
    async fn summary(self: Arc<Self>) -> Result<TableSummary, Fault> {
        let mut cache = self.summary.lock().await;
        if let Some((_, summary)) = cache.as_ref().filter(|(until, _)| Instant::now() < *until) {
            return Ok(summary.clone());
        }
        let began = Instant::now();
        let summary = or_empty(summarise(&self.table).await)?;
        *cache = Some((
            Instant::now() + (began.elapsed() * CACHE_TIME_FACTOR).min(MAX_CACHE_TIME),
            summary.clone(),
        ));
        Ok(summary)
    }
}

async fn describe(cluster: Arc<Cluster>, source: SourceDefinition) -> Source {
    let source_tables = SourceTables::of_cluster(&cluster);
    let source_table = SourceTables::of_cluster(&cluster).of(&source);
    let summary = match source_table.clone() {
        Ok(source_table) => {
            match tokio::time::timeout(cluster.live_deadline, tokio::spawn(source_table.summary())).await {
                Ok(Ok(summary)) => summary.map_err(Into::into),
                _ => Err(Error::source_unavailable("it has not answered yet")),
            }
        }
        Err(refusal) => Err(refusal),
    };
    let checkpoint = summary.as_ref().ok().map(|summary| &summary.checkpoint);
    let why = summary.as_ref().err().map(|error| error.detail.clone());
    let stored = |of: fn(&TableSummary) -> Option<i64>| match &summary {
        Ok(summary) => {
            of(summary).map_or(Figure::unavailable("The source has not stored any rows yet."), Figure::exact)
        }
        Err(error) => Figure::unavailable(&error.detail),
    };
    let (state, message) =
        match source_table.as_ref().ok().and_then(|source_table| source_table.fault.lock().clone()) {
            _ if source_tables.is_elsewhere(&source) => (SourceState::Elsewhere, why.clone()),
            _ if source.is_paused => (SourceState::Paused, why.clone()),
            Some(Fault::Full) => (SourceState::Paused, Some(DISK_FULL.into())),
            fault => {
                match fault
                    .map(|fault| Error::source_unavailable(fault).detail)
                    .or(why)
                    .or_else(|| checkpoint?.trouble.clone())
                {
                    Some(message) => (SourceState::Waiting, Some(message)),
                    None => (SourceState::Landing, None),
                }
            }
        };
    let can_be_taken_over =
        state == SourceState::Elsewhere || message == Some(Error::source_unavailable(Fault::Gone).detail);
    let sample = cluster.latest_sample();
    let group = source_tables.group_of(&source);
    let partitions = partitions(sample.as_deref(), &group, &source.topic, checkpoint);
    let unread = sample.as_ref().map_or_else(
        || cluster.why_not_sampled(),
        |_| "The source's topic is not in Weir's latest sample of the cluster.".into(),
    );
    let uncommitted = source_table
        .ok()
        .and_then(|source_table| source_table.commit_failure.lock().clone())
        .filter(|_| !source.is_paused);
    let uncommitted = uncommitted.map(|cause| {
        Notice::new(
            "not_committed",
            format!(
                "The source is storing records, but can't commit offsets to its consumer group: {cause}."
            ),
        )
    });
    let incidents = checkpoint.iter().flat_map(|checkpoint| checkpoint.incidents.iter().rev());
    let (start, start_time) = match source.start {
        StartFrom::Earliest => (SourceStart::Earliest, None),
        StartFrom::Latest => (SourceStart::Latest, None),
        StartFrom::Time(time) => (SourceStart::Time, Some(time_at(time))),
    };
    let [oldest, newest] = summary.as_ref().map(|summary| summary.ends.clone()).unwrap_or_default();
    Source {
        cluster: cluster.name.clone(),
        backend: source.backend(),
        version: source.contents().version(),
        origin: if source_tables.configured(&source.name).is_some() {
            Origin::Configuration
        } else {
            Origin::Stored
        },
        table: format!("raw__{}", source.name),
        name: source.name,
        topic: source.topic,
        keep_ms: source.keep_ms,
        keep_bytes: source.keep_bytes,
        columns: source.columns,
        paused: source.is_paused,
        start,
        start_time,
        state,
        can_be_taken_over,
        message,
        group,
        rows: stored(|summary| Some(summary.totals.rows)).value,
        record_bytes: stored(|summary| Some(summary.totals.record_bytes)),
        storage_bytes: stored(|summary| Some(summary.totals.stored_bytes)),
        oldest,
        newest,
        last_arrival_ms: stored(|TableSummary { checkpoint, .. }| {
            (checkpoint.landed_at > 0).then(|| (now_ms() - checkpoint.landed_at / 1000).max(0))
        }),
        rows_last_minute: stored(|summary| Some(summary.checkpoint.rows_last_minute(now_ms()))),
        kafka_lag: total_lag(&partitions).unwrap_or_else(|| Figure::unavailable(unread)),
        generation: checkpoint.map(|checkpoint| checkpoint.generation).filter(|generation| *generation > 0),
        lost: checkpoint.map(|checkpoint| checkpoint.lost),
        partitions,
        incidents: incidents
            .map(|(at, code, message)| Incident {
                at: time_at(*at),
                code: code.clone(),
                message: message.clone(),
            })
            .collect(),
        sampled_at: sample.as_ref().map(|sample| sample.taken_at),
        notices: sample.iter().flat_map(|sample| sample.notices()).chain(uncommitted).collect(),
    }
}

fn partitions(
    sample: Option<&Sample>,
    group: &str,
    topic: &str,
    checkpoint: Option<&Checkpoint>,
) -> Vec<SourcePartition> {
    let snapshot = sample.and_then(|sample| sample.topics.get(topic));
    let topic_lag = sample.and_then(|sample| sample.groups.get(group)?.on(topic));
    let listed = snapshot.into_iter().flat_map(|topic| topic.metadata.keys()).map(|key| key.partition);
    let numbers = BTreeSet::from_iter(
        listed.chain(checkpoint.into_iter().flat_map(|checkpoint| checkpoint.positions.keys().copied())),
    );
    let each = numbers.into_iter().map(|partition| {
        let sampled = topic_lag.and_then(|topic| {
            topic.partitions.get(topic.partitions.binary_search_by_key(&partition, |lag| lag.partition).ok()?)
        });
        // The sample has a group's lag only for the partitions on which the group has a commit or an owner.
        let lag = sampled.cloned().or_else(|| {
            let log = snapshot?.log(partition)?;
            let observed = PartitionOffsets {
                committed: Ok(None),
                log: Ok((&log.start, &log.end)),
                lag_source: LagSource::Offsets,
            };
            Some(PartitionLag::of(partition, observed))
        });
        let landed = checkpoint.and_then(|checkpoint| checkpoint.positions.get(&partition).copied());
        describe_partition(partition, landed, lag.as_ref())
    });
    each.collect()
}

fn describe_partition(partition: i32, landed: Option<i64>, lag: Option<&PartitionLag>) -> SourcePartition {
    let kafka_lag = match lag {
        None => Figure::unavailable("This partition is not in Weir's latest sample of the cluster."),
        // The whole group may be missing from the sample, so this does not claim that nothing is committed.
        Some(lag) if lag.value().is_none() && lag.end.is_some() => {
            Figure::unavailable("The source's consumer group has no committed offset that Weir can read.")
        }
        Some(lag) => lag.figure(),
    };
    SourcePartition {
        partition,
        landed,
        committed: lag.and_then(|lag| lag.committed),
        end: lag.and_then(|lag| lag.end),
        kafka_lag,
    }
}

/// This is stricter than a group's sum. A sum that lacks a partition would pass for a small lag, so it is
/// unavailable, where a group's is an estimate.
fn total_lag(partitions: &[SourcePartition]) -> Option<Figure> {
    let reason = |row: &SourcePartition| {
        row.kafka_lag.reason.as_ref().map(|why| format!("On partition {}: {why}", row.partition))
    };
    if let Some(unknown) = partitions.iter().find(|row| row.kafka_lag.value.is_none()) {
        return reason(unknown).map(Figure::unavailable);
    }
    let total = partitions.iter().filter_map(|row| row.kafka_lag.value).reduce(i64::saturating_add)?;
    Some(Figure::exact(total).doubted(partitions.iter().find_map(reason).as_deref()))
}

impl SourceService {
    /// Lists the sources of one cluster, or of all clusters.
    pub async fn list_sources(
        &self,
        scope: &Scope,
        cluster: Option<&str>,
        query: &ListQuery,
    ) -> Result<Page<Source>> {
        let clusters = cluster.map_or_else(
            || Ok(self.clusters.all()),
            |name| self.clusters.find(scope, name).map(|cluster| vec![cluster]),
        )?;
        let definitions = self.instance.definition_cache.latest();
        let mut describing = Vec::new();
        for cluster in clusters {
            let scope = scope.on(&cluster.name);
            let seen = definitions
                .all::<SourceDefinition>()
                .values()
                .filter(|source| source.is_seen_by(&cluster, &scope));
            describing.extend(seen.map(|source| describe(cluster.clone(), source.clone())));
        }
        let sources = self.instance.tasks.read(async { Ok(join_all(describing).await) }).await?;
        let sampled_at = sources.iter().filter_map(|source| source.sampled_at).min();
        let page = paging::page(sources, query, |source| Source {
            partitions: Vec::new(),
            incidents: Vec::new(),
            ..source.clone()
        })?;
        Ok(Page { sampled_at, ..page })
    }

    pub async fn find_source(&self, scope: &Scope, cluster: &str, name: &str) -> Result<Source> {
        let cluster = self.clusters.find(scope, cluster)?;
        let source =
            visible_source(&cluster.instance.definition_cache.latest(), &cluster, scope, name)?.clone();
        self.instance.tasks.read(async { Ok(describe(cluster, source).await) }).await
    }
}

impl Listed<SourceService> for Source {
    const FIELDS: &[&str] = &["rows", "storage_bytes", "kafka_lag", "last_arrival_ms"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, &self.topic, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "rows" => self.rows?,
            "storage_bytes" => self.storage_bytes.value?,
            "kafka_lag" => self.kafka_lag.value?,
            _ => self.last_arrival_ms.value?,
        })
    }
}

#[cfg(test)]
mod tests {
    use weir_model::Quality;

    use super::*;

    fn row(partition: i32, committed: Option<i64>, end: i64) -> SourcePartition {
        let lag = PartitionLag::of(
            partition,
            PartitionOffsets {
                committed: Ok(committed),
                log: Ok((&Ok(0), &Ok(end))),
                lag_source: LagSource::Offsets,
            },
        );
        describe_partition(partition, None, Some(&lag))
    }

    #[test]
    fn a_commit_past_the_end_is_an_estimate_of_zero_as_it_is_for_a_group() {
        let past_end = row(1, Some(500), 100);
        assert_eq!(
            (past_end.kafka_lag.value, past_end.kafka_lag.quality),
            (Some(0), Quality::Estimate.into())
        );
        let total = total_lag(&[row(0, Some(40), 100), past_end]).unwrap();
        assert_eq!((total.value, total.quality), (Some(60), Quality::Estimate.into()));
        assert!(total.reason.unwrap().starts_with("On partition 1: The committed offset is beyond the end"));
    }

    #[test]
    fn a_sum_that_lacks_a_partition_is_unavailable() {
        assert_eq!(total_lag(&[row(0, Some(40), 100), row(1, None, 0)]), Some(Figure::exact(60)));
        assert_eq!(
            total_lag(&[row(0, Some(500), 100), row(1, None, 9)]),
            Some(Figure::unavailable(
                "On partition 1: The source's consumer group has no committed offset that Weir can read."
            ))
        );
    }
}
