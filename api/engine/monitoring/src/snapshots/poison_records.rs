//! Finds the partition that probably holds a poison record. A consumer that crashes on one record stops
//! committing on all of its partitions. Offsets can't show which one has the record, so Weir looks for a
//! record that differs from its neighbours.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use weir_base::time::{between, millis};
use weir_base::{ErrorKind, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{PartitionLag, Sample};
use weir_model::records::{Oddity, Suspects};
use weir_protocol::Budget;

use super::MonitoringState;

const MAX_PARTITIONS_PER_ROUND: usize = 8;
const MAX_BACKOFF: Duration = Duration::from_mins(10);

/// Compares the records after a committed offset with their neighbours. It takes the partition, that offset, and the
/// offsets that can be read. Monitoring can't decode records, so it is given this.
pub type InspectRecords = for<'a> fn(
    &'a Arc<Cluster>,
    &'a Scope,
    &'a weir_protocol::TopicMetadata,
    i32,
    i64,
    std::ops::Range<i64>,
    &'a Budget,
) -> futures_util::future::BoxFuture<'a, Result<Suspects>>;

/// A topic, a partition and a committed offset.
type Commit = (Arc<str>, i32, i64);

/// The result of inspecting the records after each commit. It is kept while members keep crashing there.
#[derive(Default)]
pub(super) struct PoisonRecords {
    queued: Vec<Commit>,
    known: HashMap<Commit, Inspection>,
}

struct Inspection {
    oddity: Option<Oddity>,
    first_at: i64,
    /// When to inspect again. It is `None` once all of the records have been compared.
    retry_at: Option<i64>,
}

fn commit_of(topic: &Arc<str>, partition_lag: &PartitionLag) -> Option<Commit> {
    Some((topic.clone(), partition_lag.partition, partition_lag.committed?))
}

impl PoisonRecords {
    /// Queues for the next round the partitions of one group whose commits have not moved during a crash
    /// loop.
    pub fn queue(&mut self, crash_loop_partitions: &[(&Arc<str>, &PartitionLag)]) {
        if crash_loop_partitions.len() > 1 {
            self.queued.extend(
                crash_loop_partitions
                    .iter()
                    .filter_map(|(topic, partition_lag)| commit_of(topic, partition_lag)),
            );
        }
    }

    pub fn oddity_at(&self, topic: &Arc<str>, partition_lag: &PartitionLag) -> Option<Oddity> {
        if self.known.is_empty() { None } else { self.known.get(&commit_of(topic, partition_lag)?)?.oddity }
    }

    pub async fn read(&mut self, cluster: &Arc<Cluster>, sample: &Sample, at: i64, budget: &Budget) {
        let mut queued = std::mem::take(&mut self.queued);
        queued.sort_unstable();
        queued.dedup();
        self.known.retain(|commit, _| queued.binary_search(commit).is_ok());
        queued.retain(|commit| self.known.get(commit).is_none_or(|known| known.is_due(at)));
        // Inspections that keep failing must not starve the others.
        queued.sort_by_key(|commit| self.known.get(commit).map(|known| known.retry_at));
        for commit in
            queued.into_iter().take(MAX_PARTITIONS_PER_ROUND).take_while(|_| !budget.remaining().is_zero())
        {
            let found = suspects_of(cluster, sample, &commit, budget).await;
            self.known.entry(commit).or_insert_with(|| Inspection::new(at)).record(found, at);
        }
    }
}

impl Inspection {
    fn new(at: i64) -> Self {
        Self { oddity: None, first_at: at, retry_at: None }
    }

    fn is_due(&self, at: i64) -> bool {
        self.retry_at.is_some_and(|retry_at| retry_at <= at)
    }

    /// An inspection that failed or was incomplete is retried, with a back-off that doubles.
    fn record(&mut self, found: Option<Result<Suspects>>, at: i64) {
        self.retry_at = Some(at + millis(between(self.first_at, at).min(MAX_BACKOFF)));
        match found {
            Some(Ok(suspects)) => {
                let likeliest = suspects.items.first().and_then(|suspect| suspect.oddity.known());
                if suspects.notices.is_empty() {
                    self.oddity = likeliest;
                    self.retry_at = None;
                } else {
                    self.oddity = likeliest.or(self.oddity);
                }
            }
            // The broker logs every denied request, so this waits for the longest back-off.
            Some(Err(refusal)) if refusal.kind == ErrorKind::Forbidden => {
                self.retry_at = Some(at + millis(MAX_BACKOFF));
            }
            Some(Err(_)) | None => {}
        }
    }
}

/// Everyone who may see the group learns which partition is suspected, so the records are read with every
/// mask applied. Returns `None` if the sample lacks the partition's offsets.
async fn suspects_of(
    cluster: &Arc<Cluster>,
    sample: &Sample,
    (name, partition, offset): &Commit,
    budget: &Budget,
) -> Option<Result<Suspects>> {
    let topic = sample.topics.get(name)?;
    let log = topic.log(*partition)?;
    let readable = log.start.clone().ok()?..log.end.clone().ok()?;
    let no_rights = Scope::new(Vec::new(), None);
    Some(
        (MonitoringState::of(cluster).inspect_records)(
            cluster,
            &no_rights,
            &topic.metadata,
            *partition,
            *offset,
            readable,
            budget,
        )
        .await,
    )
}
