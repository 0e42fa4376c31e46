//! Reads ranges of a topic as fast as its brokers send them, and gives the records that match.
//!
//! Several fetches are under way while earlier ones are sifted on a pool of threads. Their count is fixed,
//! and nothing more is fetched until the reader has taken what was found, so memory is bounded.

mod sift;
mod tally;
mod throttle;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesOrdered, FuturesUnordered};
use futures_util::{FutureExt, StreamExt};
use sift::Sifted;
pub(crate) use sift::{Hit, Sieve, visibility};
use tally::Tally;
pub(crate) use throttle::Throttle;
use tokio::sync::Semaphore;
use weir_model::Notice;
use weir_model::search::ScanProgress;
use weir_protocol::{Budget, TopicMetadata};

use crate::clusters::Cluster;
use crate::reading::{self, Epochs, Pace, Range, Reader, Round, Stretch, offsets_in};
use crate::records::unread_notices;
use crate::tasks::AbortOnDrop;
use crate::{Error, Result};

/// What one scan asks for of fetched bytes.
pub(crate) const SCAN_BYTES: usize = 12 << 20;
/// Small partitions share a fetch.
const MOST_IN_A_FETCH: usize = 32;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

type Fetch = BoxFuture<'static, Result<(Vec<Reader>, Round)>>;

pub(crate) struct Scan {
    cluster: Arc<Cluster>,
    topic: Arc<TopicMetadata>,
    sieve: Arc<Sieve>,
    threads: Arc<Semaphore>,
    slots: usize,
    fetch_bytes: usize,
    rate: Option<i64>,
    idle: VecDeque<Reader>,
    fetching: FuturesUnordered<Fetch>,
    /// In the order fetched, which keeps each partition's in its order.
    sifting: FuturesOrdered<BoxFuture<'static, Result<Sifted>>>,
    /// What the reader has not been given yet.
    rest: BTreeMap<i32, Range>,
    /// What it reads once it is told to go on.
    later: Vec<Range>,
    /// Partitions that have given nothing yet.
    unheard: BTreeSet<i32>,
    failures: BTreeMap<i32, weir_protocol::Error>,
    /// By partition, for a scan that goes on from this one.
    pub epochs: HashMap<i32, Epochs>,
    tally: Tally,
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
    /// `threads` is shared by all scans. `bytes` bounds what this one holds. It reads the later ranges only after
    /// [`Self::go_on`].
    pub fn new(
        cluster: Arc<Cluster>,
        topic: Arc<TopicMetadata>,
        sieve: Arc<Sieve>,
        [first, later]: [&[Range]; 2],
        threads: Arc<Semaphore>,
        bytes: usize,
    ) -> Self {
        let leaders: BTreeSet<_> =
            first.iter().chain(later).filter_map(|range| topic.partition(range.partition)?.leader).collect();
        let (slots, rate) =
            ((leaders.len() * 2).clamp(4, 12), cluster.record_settings().max_bytes_per_second);
        let fetch_bytes = (bytes / slots).min(rate.map_or(usize::MAX, |rate| rate as usize / slots));
        let mut scan = Self {
            idle: VecDeque::new(),
            rest: BTreeMap::new(),
            later: later.to_vec(),
            unheard: BTreeSet::new(),
            tally: Tally::new(offsets_in(first.iter().chain(later))),
            fetching: FuturesUnordered::new(),
            sifting: FuturesOrdered::new(),
            failures: BTreeMap::new(),
            epochs: HashMap::new(),
            cluster,
            topic,
            sieve,
            threads,
            slots,
            fetch_bytes,
            rate,
        };
        scan.begin(first);
        scan
    }

    /// With the epochs of what has been read before its ranges.
    pub fn after(mut self, epochs: HashMap<i32, Epochs>) -> Self {
        for reader in &mut self.idle {
            reader.epochs = epochs.get(&reader.partition()).cloned().unwrap_or_default();
        }
        self.epochs = epochs;
        self
    }

    fn begin(&mut self, ranges: &[Range]) {
        let pace = Pace { usual_bytes: self.fetch_bytes, most_bytes: self.fetch_bytes, ..Pace::FEW };
        for range in ranges {
            let reader = Reader::new(*range, self.sieve.newest_first, pace);
            self.idle.push_back(reader.uncommitted_from(self.sieve.held_from(range.partition)));
            self.rest.insert(range.partition, *range);
            self.unheard.insert(range.partition);
        }
    }

    /// Starts on the later ranges, if there are any and the first have been read.
    pub fn go_on(&mut self) -> bool {
        let later = if self.rest.is_empty() { std::mem::take(&mut self.later) } else { Vec::new() };
        self.begin(&later);
        !later.is_empty()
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
        self.tally.add(sifted, counts);
        self.tally.matches += i64::from(hit.is_some());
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

    pub fn later(&self) -> Vec<Range> {
        self.later.clone()
    }

    pub fn failures(&self) -> Vec<(i32, weir_protocol::Error)> {
        self.failures
            .iter()
            .filter(|(partition, _)| self.rest.contains_key(partition))
            .map(|(partition, cause)| (*partition, cause.clone()))
            .collect()
    }

    /// Something that may match has been missed, or could not be judged.
    pub fn is_incomplete(&self) -> bool {
        self.tally.is_incomplete()
    }

    pub fn has_evaluated_none(&self) -> bool {
        self.tally.has_evaluated_none(&self.sieve)
    }

    pub fn progress(&self) -> ScanProgress {
        self.tally.progress(&self.sieve, offsets_in(self.rest.values().chain(&self.later)))
    }

    pub fn notices(&self) -> Vec<Notice> {
        unread_notices(self.failures()).chain(self.tally.notices(&self.sieve)).collect()
    }

    /// False if there is nothing to fetch just now.
    fn start_fetch(&mut self) -> bool {
        self.idle.retain(|reader| self.rest.contains_key(&reader.partition()));
        let Some(first) = self.idle.pop_front() else { return false };
        let (mut readers, mut asked) = (Vec::new(), 0);
        let (shared, mut next) = (first.next_fetch().uncommitted, Some(first));
        while let Some(reader) = next {
            asked += reader.next_fetch().max_bytes as usize;
            readers.push(reader);
            let fits = |reader: &mut Reader| {
                let from = reader.next_fetch();
                reader.can_share()
                    && asked + from.max_bytes as usize <= self.fetch_bytes
                    && from.uncommitted == shared
            };
            next = (readers.len() < MOST_IN_A_FETCH).then(|| self.idle.pop_front_if(fits)).flatten();
        }
        let (cluster, topic, rate) = (self.cluster.clone(), self.topic.clone(), self.rate);
        self.fetching.push(detached(async move {
            cluster.throttle.admit(asked, rate).await;
            let budget = Budget::new(cluster.live_deadline.max(LEAST_PATIENCE));
            let round = reading::fetch(&cluster, &topic, &mut Vec::from_iter(&mut readers), &budget).await;
            cluster.throttle.settle(asked, round.bytes, rate);
            Ok((readers, round))
        }));
        true
    }

    fn absorb(&mut self, (readers, round): (Vec<Reader>, Round)) {
        self.tally.bytes += round.bytes as i64;
        round.stretches.into_iter().for_each(|stretch| self.sifting.push_back(self.sift(stretch)));
        for reader in readers {
            self.epochs.insert(reader.partition(), reader.epochs.clone());
            if let Some(cause) = &reader.failure {
                self.unheard.remove(&reader.partition());
                self.failures.insert(reader.partition(), cause.clone());
            }
            self.idle.extend(Some(reader).filter(Reader::has_more));
        }
    }

    fn sift(&self, stretch: Stretch) -> BoxFuture<'static, Result<Sifted>> {
        let (sieve, threads) = (self.sieve.clone(), self.threads.clone());
        detached(async move {
            let thread = threads.acquire_owned().await.map_err(Error::internal)?;
            let mut workspace = stretch.workspace().await;
            tokio::task::spawn_blocking(move || (sieve.sift(stretch, &mut workspace), drop(thread)).0)
                .await
                .map_err(Error::internal)
        })
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        self.sieve.round.fetch_add(1, Ordering::Relaxed);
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
