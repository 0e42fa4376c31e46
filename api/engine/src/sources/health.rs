//! What a source holds, and how it keeps up. Kafka's figures come from the sample, so no broker is waited for.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use weir_model::alerts::Origin;
use weir_model::sources::{Boundary, Incident, Source, SourcePartition, SourceStart, SourceState};
use weir_model::{Figure, ListQuery, Notice, Page};
use weir_store::sources::{Fault, Paging, Row, Selection, Table, Totals};

use super::definitions::Start;
use super::ledger::Ledger;
use super::{Definition, Shelf, or_empty, unavailable};
use crate::clusters::Cluster;
use crate::decoding::writable_time;
use crate::paging::{self, Listed, SortValue};
use crate::sampling::Sample;
use crate::wording::sentence;
use crate::{Engine, Result, Scope, now_ms, time_at};

const FULL: &str =
    "The disk is full, or nearly. It goes on by itself once there is room: free some, or keep less.";
/// A summary is good for this many times as long as it took, so a large table is not counted for every visitor.
const REUSE: u32 = 5;

#[derive(Clone, Default)]
pub(super) struct Summary {
    ledger: Ledger,
    totals: Totals,
    ends: [Option<Boundary>; 2],
}

/// The last summary, and until when it is good.
pub(super) type Memory = tokio::sync::Mutex<Option<(Instant, Summary)>>;

async fn summarise(table: &Table) -> Result<Summary, Fault> {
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
    // The ledger first, so that it claims no row which the totals lack.
    let ledger = Ledger::of(table).await?;
    let (totals, oldest, newest) = tokio::try_join!(table.totals(), end(false), end(true))?;
    Ok(Summary { ledger, totals, ends: [oldest, newest] })
}

impl Shelf {
    /// It goes on if its caller stops waiting, for the next caller to use.
    async fn summary(self: Arc<Self>) -> Result<Summary, Fault> {
        let mut memory = self.summary.lock().await;
        if let Some((_, summary)) = memory.as_ref().filter(|(until, _)| Instant::now() < *until) {
            return Ok(summary.clone());
        }
        let (began, summary) = (Instant::now(), or_empty(summarise(&self.table).await)?);
        *memory =
            Some((Instant::now() + (began.elapsed() * REUSE).min(Duration::from_secs(60)), summary.clone()));
        Ok(summary)
    }
}

async fn describe(cluster: Arc<Cluster>, source: Definition) -> Source {
    let (shelves, shelf) = (&cluster.shelves, cluster.shelves.of(&source));
    let summary = match shelf.clone() {
        Ok(shelf) => match tokio::time::timeout(cluster.live_deadline, tokio::spawn(shelf.summary())).await {
            Ok(Ok(summary)) => summary.map_err(Into::into),
            _ => Err(unavailable("it has not answered yet")),
        },
        Err(refusal) => Err(refusal),
    };
    let (ledger, why) = (
        summary.as_ref().ok().map(|summary| &summary.ledger),
        summary.as_ref().err().map(|error| error.detail.clone()),
    );
    let stored = |of: fn(&Summary) -> Option<i64>| match &summary {
        Ok(summary) => of(summary).map_or(Figure::unavailable("No row has landed yet."), Figure::exact),
        Err(error) => Figure::unavailable(&error.detail),
    };
    let (state, message) = match shelf.as_ref().ok().and_then(|shelf| shelf.fault.lock().clone()) {
        _ if shelves.is_elsewhere(&source) => (SourceState::Elsewhere, why.clone()),
        _ if source.is_paused => (SourceState::Paused, why.clone()),
        Some(Fault::Full) => (SourceState::Paused, Some(FULL.into())),
        fault => {
            match fault.map(|fault| unavailable(fault).detail).or(why).or_else(|| ledger?.trouble.clone()) {
                Some(message) => (SourceState::Waiting, Some(message)),
                None => (SourceState::Landing, None),
            }
        }
    };
    let can_be_taken_over =
        state == SourceState::Elsewhere || message == Some(unavailable(Fault::Gone).detail);
    let (sample, group) = (cluster.latest_sample(), shelves.group_of(&source));
    let partitions = partitions(sample.as_deref(), &group, &source.topic, ledger);
    let unread = sample
        .as_ref()
        .map_or_else(|| cluster.why_not_sampled(), |_| "The sample does not have its topic.".into());
    let uncommitted =
        shelf.ok().and_then(|shelf| shelf.commit_failure.lock().clone()).filter(|_| !source.is_paused);
    let uncommitted = uncommitted.map(|cause| {
        Notice::new("not_committed", format!("It lands, but can't commit to its group: {cause}."))
    });
    let incidents = ledger.iter().flat_map(|ledger| ledger.incidents.iter().rev());
    let (start, start_time) = match source.start {
        Start::Earliest => (SourceStart::Earliest, None),
        Start::Latest => (SourceStart::Latest, None),
        Start::Time(time) => (SourceStart::Time, Some(time_at(time))),
    };
    let [oldest, newest] = summary.as_ref().map(|summary| summary.ends.clone()).unwrap_or_default();
    Source {
        cluster: cluster.name.clone(),
        backend: source.backend(),
        version: source.contents().version(),
        origin: if shelves.configured(&source.name).is_some() {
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
        last_arrival_ms: stored(|Summary { ledger, .. }| {
            (ledger.landed_at > 0).then(|| (now_ms() - ledger.landed_at / 1000).max(0))
        }),
        rows_last_minute: stored(|summary| Some(summary.ledger.rows_last_minute(now_ms()))),
        kafka_lag: total_lag(&partitions).unwrap_or_else(|| Figure::unavailable(unread)),
        generation: ledger.map(|ledger| ledger.generation).filter(|generation| *generation > 0),
        lost: ledger.map(|ledger| ledger.lost),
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
    ledger: Option<&Ledger>,
) -> Vec<SourcePartition> {
    let (snapshot, standings) = (
        sample.and_then(|sample| sample.topics.get(topic)),
        sample.and_then(|sample| sample.groups.get(group)?.on(topic)),
    );
    let listed = snapshot.into_iter().flat_map(|topic| topic.metadata.keys()).map(|key| key.partition);
    let numbers = BTreeSet::from_iter(
        listed.chain(ledger.into_iter().flat_map(|ledger| ledger.positions.keys().copied())),
    );
    let each = numbers.into_iter().map(|partition| {
        let standing = standings.and_then(|lag| {
            lag.partitions
                .get(lag.partitions.binary_search_by_key(&partition, |standing| standing.partition).ok()?)
        });
        let (committed, log) = (
            standing.and_then(|standing| standing.committed),
            snapshot.and_then(|topic| topic.log(partition)),
        );
        let end = standing.and_then(|standing| standing.end).or_else(|| log?.end.clone().ok());
        let kafka_lag = match (committed, end, log.map(|log| &log.end)) {
            (Some(committed), Some(end), _) if committed <= end => Figure::exact(end - committed),
            (Some(_), Some(_), _) => Figure::unavailable("Its commit is beyond the end of the log."),
            (_, None, Some(Err(cause))) => Figure::unavailable(sentence(cause)),
            (_, None, _) => Figure::unavailable("The sample does not have this partition."),
            (None, Some(end), _) if log.is_some_and(|log| log.start == Ok(end)) => Figure::exact(0),
            (None, ..) => Figure::unavailable("Its group has no commit that Weir can read."),
        };
        SourcePartition {
            partition,
            landed: ledger.and_then(|ledger| ledger.positions.get(&partition).copied()),
            committed,
            end,
            kafka_lag,
        }
    });
    each.collect()
}

/// A sum that lacks a partition would pass for a small lag, so it is no figure at all.
fn total_lag(partitions: &[SourcePartition]) -> Option<Figure> {
    match partitions.iter().find_map(|row| Some((row.partition, row.kafka_lag.reason.as_ref()?))) {
        Some((partition, why)) => Some(Figure::unavailable(format!("On partition {partition}: {why}"))),
        None => partitions
            .iter()
            .filter_map(|row| row.kafka_lag.value)
            .reduce(i64::saturating_add)
            .map(Figure::exact),
    }
}

impl Engine {
    /// Of one cluster, or of all.
    pub async fn list_sources(
        &self,
        scope: &Scope,
        cluster: Option<&str>,
        query: &ListQuery,
    ) -> Result<Page<Source>> {
        let clusters = cluster.map_or_else(
            || Ok(self.estate.clusters()),
            |name| self.cluster(scope, name).map(|cluster| vec![cluster]),
        )?;
        let (directory, mut describing) = (self.estate.keeper.latest(), Vec::new());
        for cluster in clusters {
            let scope = scope.on(&cluster.name);
            let seen = directory.sources.values().filter(|source| source.is_seen_by(&cluster, &scope));
            describing.extend(seen.map(|source| describe(cluster.clone(), source.clone())));
        }
        let sources = self.tasks.read(async { Ok(join_all(describing).await) }).await?;
        let sampled_at = sources.iter().filter_map(|source| source.sampled_at).min();
        let page = paging::page(sources, query, |source| Source {
            partitions: Vec::new(),
            incidents: Vec::new(),
            ..source.clone()
        })?;
        Ok(Page { sampled_at, ..page })
    }

    pub async fn find_source(&self, scope: &Scope, cluster: &str, name: &str) -> Result<Source> {
        let cluster = self.cluster(scope, cluster)?;
        let source = cluster.keeper.latest().source(&cluster, scope, name)?.clone();
        self.tasks.read(async { Ok(describe(cluster, source).await) }).await
    }
}

impl Listed for Source {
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
