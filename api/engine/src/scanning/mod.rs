//! Reads ranges of a topic as fast as its brokers send them, and gives the records that match.
//!
//! Several fetches are under way while earlier ones are sifted on a pool of threads. Their count is fixed,
//! and nothing more is fetched until the reader has taken what was found, so memory is bounded.

mod lane;
mod sift;
mod throttle;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesOrdered, FuturesUnordered};
use futures_util::{FutureExt, StreamExt};
use lane::Lane;
pub(crate) use sift::{Hit, Sieve, visibility};
use sift::{Piece, Sifted};
pub(crate) use throttle::Throttle;
use tokio::sync::Semaphore;
use weir_model::search::ScanProgress;
use weir_model::{Figure, Notice};
use weir_protocol::{Budget, ErrorCode, Fetched, Outcomes, Position, TakeOutcome, TopicMetadata};

use crate::clusters::Cluster;
use crate::records::{Range, SkipCause, Skipped, skip_notices, unread_notices};
use crate::tasks::AbortOnDrop;
use crate::wording::counted;
use crate::{Error, Result};

/// What one scan may hold of fetched bytes.
pub(crate) const SCAN_BYTES: usize = 12 << 20;
/// Small partitions share a fetch.
const MOST_IN_A_FETCH: usize = 32;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

type Answers = (Vec<Lane>, Outcomes<i32, Fetched>, Outcomes<i32, i64>);

pub(crate) struct Scan {
    cluster: Arc<Cluster>,
    topic: Arc<TopicMetadata>,
    sieve: Arc<Sieve>,
    threads: Arc<Semaphore>,
    slots: usize,
    fetch_bytes: usize,
    rate: Option<i64>,
    idle: VecDeque<Lane>,
    fetching: FuturesUnordered<BoxFuture<'static, Result<Answers>>>,
    /// In the order fetched, which keeps each partition's in its order.
    sifting: FuturesOrdered<BoxFuture<'static, Result<Sifted>>>,
    /// What the reader has not been given yet.
    rest: BTreeMap<i32, Range>,
    /// Partitions that have given nothing yet.
    unheard: BTreeSet<i32>,
    failures: BTreeMap<i32, weir_protocol::Error>,
    skipped: Vec<(i32, Skipped)>,
    tally: Tally,
}

struct Tally {
    began: Instant,
    offsets: i64,
    records: i64,
    bytes: i64,
    matches: i64,
    unevaluable: i64,
    example: Option<String>,
}

/// What was found in one stretch of a partition. Nothing counts as read until it is taken from here.
pub(crate) struct Find(Sifted);

impl Find {
    pub fn peek(&self) -> Option<&Hit> {
        self.0.hits.front()
    }

    pub fn partition(&self) -> i32 {
        self.0.partition
    }
}

impl Scan {
    /// `threads` is shared by all scans. `bytes` bounds what this one holds.
    pub fn new(
        cluster: Arc<Cluster>,
        topic: Arc<TopicMetadata>,
        sieve: Arc<Sieve>,
        ranges: &[Range],
        threads: Arc<Semaphore>,
        bytes: usize,
    ) -> Self {
        let leaders: BTreeSet<_> =
            ranges.iter().filter_map(|range| topic.partition(range.partition)?.leader).collect();
        let (slots, rate) =
            ((leaders.len() * 2).clamp(4, 12), cluster.record_settings().max_bytes_per_second);
        let fetch_bytes = (bytes / slots).min(rate.map_or(usize::MAX, |rate| rate as usize / slots));
        let is_tiered = cluster.is_tiered(&topic);
        let offsets = ranges.iter().fold(0i64, |sum, range| sum.saturating_add(range.high - range.low));
        Self {
            idle: ranges.iter().map(|range| Lane::new(*range, &sieve, is_tiered)).collect(),
            rest: ranges.iter().map(|range| (range.partition, *range)).collect(),
            unheard: ranges.iter().map(|range| range.partition).collect(),
            tally: Tally {
                began: Instant::now(),
                offsets,
                records: 0,
                bytes: 0,
                matches: 0,
                unevaluable: 0,
                example: None,
            },
            fetching: FuturesUnordered::new(),
            sifting: FuturesOrdered::new(),
            failures: BTreeMap::new(),
            skipped: Vec::new(),
            cluster,
            topic,
            sieve,
            threads,
            slots,
            fetch_bytes,
            rate,
        }
    }

    /// None once every partition is finished or has failed. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Find>> {
        loop {
            while self.fetching.len() + self.sifting.len() < self.slots && self.start_fetch() {}
            tokio::select! {
                biased;
                Some(answers) = self.fetching.next() => self.absorb(answers?),
                Some(sifted) = self.sifting.next() => {
                    let mut sifted = sifted?;
                    if let Some(unsifted) = sifted.unsifted.take() {
                        self.sifting.push_front(self.sift(unsifted));
                    }
                    self.unheard.remove(&sifted.partition);
                    if self.rest.contains_key(&sifted.partition) {
                        return Ok(Some(Find(sifted)));
                    }
                }
                else => return Ok(None),
            }
        }
    }

    /// The next hit. Once there is none, the whole stretch counts as read.
    pub fn take(&mut self, Find(sifted): &mut Find) -> Option<Hit> {
        let hit = sifted.hits.pop_front();
        let (reached, counts) = match &hit {
            Some(hit) => (hit.record.offset + i64::from(!self.sieve.newest_first), hit.counts),
            None => (sifted.reached, sifted.counts),
        };
        let (before, tally) = (std::mem::replace(&mut sifted.counted, counts), &mut self.tally);
        tally.records += counts.records - before.records;
        tally.unevaluable += counts.unevaluable - before.unevaluable;
        tally.matches += i64::from(hit.is_some());
        tally.example = tally.example.take().or(sifted.example.take());
        self.skipped.extend(
            sifted
                .skipped
                .drain(..)
                .map(|skipped| (sifted.partition, skipped))
                .take(1000usize.saturating_sub(self.skipped.len())),
        );
        if let Some(Range { partition, low, high }) = self.rest.remove(&sifted.partition) {
            let rest = if self.sieve.newest_first {
                Range::new(partition, low, high.min(reached))
            } else {
                Range::new(partition, low.max(reached), high)
            };
            self.rest.extend(rest.map(|rest| (partition, rest)));
        }
        hit
    }

    /// Reads no more of this partition.
    pub fn finish(&mut self, partition: i32) {
        self.rest.remove(&partition);
    }

    pub fn has_heard_from_all(&self) -> bool {
        self.unheard.is_empty()
    }

    pub fn rest(&self) -> Vec<Range> {
        self.rest.values().copied().collect()
    }

    pub fn failures(&self) -> Vec<(i32, weir_protocol::Error)> {
        self.failures
            .iter()
            .filter(|(partition, _)| self.rest.contains_key(partition))
            .map(|(partition, cause)| (*partition, cause.clone()))
            .collect()
    }

    pub fn has_unreadable_batches(&self) -> bool {
        self.skipped.iter().any(|(_, skipped)| matches!(skipped.cause, SkipCause::Unreadable(_)))
    }

    pub fn progress(&self) -> ScanProgress {
        let Tally { began, offsets, records, bytes, matches, unevaluable, .. } = self.tally;
        let left = self.rest.values().fold(0i64, |sum, range| sum.saturating_add(range.high - range.low));
        let (done, elapsed_ms) = (offsets - left, began.elapsed().as_millis() as i64);
        let unparsed = self.sieve.uses_hint().then_some(
            "It counts only the records that were parsed. Most were ruled out by their bytes alone.",
        );
        ScanProgress {
            records,
            bytes,
            offsets_done: done,
            offsets_total: offsets,
            matches,
            unevaluable: Figure::exact(unevaluable).doubted(unparsed),
            elapsed_ms,
            remaining_ms: (done > 0).then(|| (elapsed_ms as f64 * left as f64 / done as f64) as i64),
        }
    }

    pub fn notices(&self) -> Vec<Notice> {
        let Tally { unevaluable, example, .. } = &self.tally;
        let unevaluable = example.as_ref().filter(|_| *unevaluable > 0).map(|example| {
            let least = if self.sieve.uses_hint() { "at least " } else { "" };
            Notice::new(
                "filter_unevaluable",
                format!(
                    "The filter could not be evaluated on {least}{}, which do not match. At {example}.",
                    counted(unevaluable, "record")
                ),
            )
        });
        let skipped = skip_notices(self.skipped.iter().map(|(partition, skipped)| (*partition, skipped)));
        unread_notices(self.failures()).chain(skipped).chain(unevaluable).collect()
    }

    /// False if there is nothing to fetch just now.
    fn start_fetch(&mut self) -> bool {
        self.idle.retain(|lane| self.rest.contains_key(&lane.partition()));
        let Some(first) = self.idle.pop_front() else { return false };
        let (mut wanted, mut lanes, mut room) = (HashMap::new(), Vec::new(), self.fetch_bytes);
        let (shared, mut next) = (first.next_fetch(room).uncommitted, Some(first));
        while let Some(lane) = next {
            let from = lane.next_fetch(self.fetch_bytes);
            room = room.saturating_sub(from.max_bytes as usize);
            wanted.insert(lane.partition(), from);
            lanes.push(lane);
            let fits = |lane: &mut Lane| {
                let from = lane.next_fetch(self.fetch_bytes);
                lane.can_share() && from.max_bytes as usize <= room && from.uncommitted == shared
            };
            next = (lanes.len() < MOST_IN_A_FETCH).then(|| self.idle.pop_front_if(fits)).flatten();
        }
        let (cluster, topic, rate) = (self.cluster.clone(), self.topic.clone(), self.rate);
        self.fetching.push(detached(async move {
            let asked = wanted.values().map(|from| from.max_bytes as usize).sum();
            cluster.throttle.admit(asked, rate).await;
            let budget = Budget::new(cluster.live_deadline.max(LEAST_PATIENCE));
            let answers = cluster.client.fetch(&topic, &wanted, &budget).await;
            cluster.throttle.settle(asked, answers.values().flatten().map(Fetched::bytes).sum(), rate);
            let overtaken = answers.iter().filter(|(_, answer)| {
                answer.as_ref().is_err_and(|cause| cause.is(ErrorCode::OFFSET_OUT_OF_RANGE))
            });
            let starts = cluster
                .client
                .offsets(
                    overtaken.map(|(partition, _)| topic.key(*partition)).collect(),
                    Position::Start,
                    &budget,
                )
                .await;
            Ok((lanes, answers, starts.into_iter().map(|(key, start)| (key.partition, start)).collect()))
        }));
        true
    }

    fn absorb(&mut self, (lanes, mut answers, mut starts): Answers) {
        for mut lane in lanes {
            let (partition, answer) = (lane.partition(), answers.take_outcome(&lane.partition()));
            self.tally.bytes += answer.as_ref().map_or(0, Fetched::bytes) as i64;
            match lane.absorb(answer, starts.remove(&partition).and_then(Result::ok), self.fetch_bytes) {
                Ok(pieces) => {
                    pieces.into_iter().for_each(|piece| self.sifting.push_back(self.sift(piece)));
                    self.idle.extend((!lane.is_finished()).then_some(lane));
                }
                Err(cause) => {
                    self.unheard.remove(&partition);
                    self.failures.insert(partition, cause);
                }
            }
        }
    }

    fn sift(&self, piece: Piece) -> BoxFuture<'static, Result<Sifted>> {
        let (sieve, threads) = (self.sieve.clone(), self.threads.clone());
        detached(async move {
            let thread = threads.acquire_owned().await.map_err(Error::internal)?;
            tokio::task::spawn_blocking(move || (sieve.sift(piece), drop(thread)).0)
                .await
                .map_err(Error::internal)
        })
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        self.sieve.epoch.fetch_add(1, Ordering::Relaxed);
    }
}

/// Starts at once, and stops when the result is dropped.
fn detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> BoxFuture<'static, Result<T>> {
    let task = tokio::spawn(work);
    let stop = AbortOnDrop(task.abort_handle());
    task.map(move |ended| (ended.map_err(Error::internal).and_then(|result| result), drop(stop)).0).boxed()
}
