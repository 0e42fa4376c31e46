//! Reads ranges of a topic as fast as its brokers send them, and gives the records that match.
//!
//! Several fetches are in flight while earlier ones are filtered on a pool of threads. Their count is fixed,
//! and nothing more is fetched until the caller has taken the hits, so memory is bounded.

mod filter;
mod stats;
mod throttle;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesOrdered, FuturesUnordered};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::Semaphore;
use weir_base::tasks::AbortOnDrop;
use weir_base::{Error, Result};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{
    self, FetchRound, FetchSizes, FetchedChunk, LeaderEpochs, PartitionReader, Range, offsets_in,
};
use weir_formats::decoding::scan_rate_limit;
use weir_model::Notice;
use weir_model::search::ScanProgress;
use weir_protocol::{Budget, TopicMetadata};
use weir_questions::counting::Picks;

use self::filter::FilteredChunk;
pub(crate) use self::filter::{Appetite, Hit, ScanFilter, visibility};
use self::stats::ScanStats;
pub(crate) use self::stats::unread_notices;
pub(crate) use self::throttle::Throttle;

/// The fetched bytes that one scan may have in memory.
pub(crate) const SCAN_BYTES: usize = 12 << 20;
/// Small partitions share a fetch.
const MAX_PARTITIONS_PER_FETCH: usize = 32;
const MIN_FETCH_TIMEOUT: Duration = Duration::from_secs(5);

type Fetch = BoxFuture<'static, Result<(Vec<PartitionReader>, FetchRound)>>;

pub(crate) struct Scan {
    cluster: Arc<Cluster>,
    topic: Arc<TopicMetadata>,
    filter: Arc<ScanFilter>,
    threads: Arc<Semaphore>,
    slots: usize,
    fetch_bytes: usize,
    rate: Option<i64>,
    idle: VecDeque<PartitionReader>,
    fetching: FuturesUnordered<Fetch>,
    /// These are in the order fetched, which keeps each partition's chunks in order.
    filtering: FuturesOrdered<BoxFuture<'static, Result<FilteredChunk>>>,
    /// The offsets that the caller has not been given yet.
    remaining: BTreeMap<i32, Range>,
    /// The ranges to read after [`Self::start_later_ranges`].
    later: Vec<Range>,
    /// The partitions for which no chunk has been filtered yet.
    not_started: BTreeSet<i32>,
    failures: BTreeMap<i32, weir_protocol::Error>,
    /// The leader epochs by partition, for a scan that continues this one.
    pub epochs: HashMap<i32, LeaderEpochs>,
    stats: ScanStats,
}

/// The hits in one chunk of a partition. Nothing counts as read until it is taken with [`Scan::take`].
pub(crate) struct ChunkHits(FilteredChunk);

impl ChunkHits {
    pub fn peek(&self) -> Option<&Hit> {
        self.0.hits.front()
    }

    pub fn partition(&self) -> i32 {
        self.0.partition
    }

    /// How far in time its partition has been read, as far as its batches' headers tell.
    pub fn reached_time(&self) -> Option<i64> {
        self.0.reached_time
    }
}

impl Scan {
    /// `threads` is shared by all scans. `bytes` limits what this one holds in memory. It reads the later
    /// ranges only after [`Self::start_later_ranges`].
    pub fn new(
        cluster: Arc<Cluster>,
        topic: Arc<TopicMetadata>,
        filter: Arc<ScanFilter>,
        [first, later]: [&[Range]; 2],
        threads: Arc<Semaphore>,
        bytes: usize,
    ) -> Self {
        let leaders: BTreeSet<_> =
            first.iter().chain(later).filter_map(|range| topic.partition(range.partition)?.leader).collect();
        let slots = (leaders.len() * 2).clamp(4, 12);
        let rate = scan_rate_limit(&cluster);
        let fetch_bytes = (bytes / slots).min(rate.map_or(usize::MAX, |rate| rate as usize / slots));
        let mut scan = Self {
            idle: VecDeque::new(),
            remaining: BTreeMap::new(),
            later: later.to_vec(),
            not_started: BTreeSet::new(),
            stats: ScanStats::new(offsets_in(first.iter().chain(later))),
            fetching: FuturesUnordered::new(),
            filtering: FuturesOrdered::new(),
            failures: BTreeMap::new(),
            epochs: HashMap::new(),
            cluster,
            topic,
            filter,
            threads,
            slots,
            fetch_bytes,
            rate,
        };
        scan.begin(first);
        scan
    }

    /// Sets the leader epochs of the records that were read before this scan's ranges.
    pub fn with_epochs(mut self, epochs: HashMap<i32, LeaderEpochs>) -> Self {
        for reader in &mut self.idle {
            reader.epochs = epochs.get(&reader.partition()).cloned().unwrap_or_default();
        }
        self.epochs = epochs;
        self
    }

    fn begin(&mut self, ranges: &[Range]) {
        let sizes =
            FetchSizes { target_bytes: self.fetch_bytes, max_bytes: self.fetch_bytes, ..FetchSizes::SMALL };
        for range in ranges {
            let reader = PartitionReader::new(*range, self.filter.newest_first, sizes);
            self.idle.push_back(reader.uncommitted_from(self.filter.held_from(range.partition)));
            self.remaining.insert(range.partition, *range);
            self.not_started.insert(range.partition);
        }
    }

    /// Starts on the later ranges, if there are any and the first have been read.
    pub fn start_later_ranges(&mut self) -> bool {
        let later = if self.remaining.is_empty() { std::mem::take(&mut self.later) } else { Vec::new() };
        self.begin(&later);
        !later.is_empty()
    }

    /// Returns `None` once every partition is finished or has failed. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<ChunkHits>> {
        loop {
            while self.fetching.len() + self.filtering.len() < self.slots && self.start_fetch() {}
            tokio::select! {
                biased;
                Some(answers) = self.fetching.next() => self.handle_fetch(answers?),
                Some(filtered) = self.filtering.next() => {
                    let mut filtered = filtered?;
                    self.not_started.remove(&filtered.partition);
                    if self.remaining.contains_key(&filtered.partition) {
                        if let Some(unfiltered) = filtered.unfiltered.take() {
                            self.filtering.push_front(self.filter_chunk(unfiltered));
                        }
                        return Ok(Some(ChunkHits(filtered)));
                    }
                }
                else => return Ok(None),
            }
        }
    }

    /// Takes the next hit. Once there is none, the whole chunk counts as read.
    pub fn take(&mut self, ChunkHits(filtered): &mut ChunkHits) -> Option<Hit> {
        let hit = filtered.hits.pop_front();
        let (reached, counts) = match &hit {
            Some(hit) => (hit.record.offset + i64::from(!self.filter.newest_first), hit.counts),
            None => (filtered.reached, filtered.counts),
        };
        self.stats.add(filtered, counts);
        self.stats.matches += i64::from(hit.is_some());
        if let Some(Range { partition, low, high }) = self.remaining.remove(&filtered.partition) {
            let remaining = if self.filter.newest_first {
                Range::new(partition, low, high.min(reached))
            } else {
                Range::new(partition, low.max(reached), high)
            };
            self.remaining.extend(remaining.map(|remaining| (partition, remaining)));
        }
        hit
    }

    /// Takes a whole chunk of a count.
    pub fn take_picks(&mut self, mut chunk: ChunkHits) -> Picks {
        self.take(&mut chunk);
        self.stats.matches += chunk.0.picks.records();
        chunk.0.picks
    }

    /// Reads no more of this partition.
    pub fn finish(&mut self, partition: i32) {
        self.remaining.remove(&partition);
    }

    pub fn has_started_all(&self) -> bool {
        self.not_started.is_empty()
    }

    pub fn remaining(&self) -> Vec<Range> {
        self.remaining.values().copied().collect()
    }

    pub fn remaining_of(&self, partition: i32) -> Option<Range> {
        self.remaining.get(&partition).copied()
    }

    pub fn later(&self) -> Vec<Range> {
        self.later.clone()
    }

    pub fn failures(&self) -> Vec<(i32, weir_protocol::Error)> {
        self.failures
            .iter()
            .filter(|(partition, _)| self.remaining.contains_key(partition))
            .map(|(partition, cause)| (*partition, cause.clone()))
            .collect()
    }

    /// Whether a record that may match was missed, or could not be checked against the filter.
    pub fn is_incomplete(&self) -> bool {
        self.stats.is_incomplete()
    }

    pub fn has_evaluated_none(&self) -> bool {
        self.stats.has_evaluated_none(&self.filter)
    }

    /// Whether its filter has given no answer for any record so far.
    pub fn is_untried(&self) -> bool {
        self.filter.matcher.is_unevaluable_so_far()
    }

    pub fn progress(&self) -> ScanProgress {
        self.stats.progress(&self.filter, offsets_in(self.remaining.values().chain(&self.later)))
    }

    pub fn notices(&self) -> Vec<Notice> {
        unread_notices(self.failures()).chain(self.stats.notices(&self.filter)).collect()
    }

    /// Returns false if there is nothing to fetch just now.
    fn start_fetch(&mut self) -> bool {
        self.idle.retain(|reader| self.remaining.contains_key(&reader.partition()));
        let Some(first) = self.idle.pop_front() else { return false };
        let mut readers = Vec::new();
        let mut asked = 0;
        let shared = first.next_fetch().uncommitted;
        let mut next = Some(first);
        while let Some(reader) = next {
            asked += reader.next_fetch().max_bytes as usize;
            readers.push(reader);
            let fits = |reader: &mut PartitionReader| {
                let from = reader.next_fetch();
                reader.can_share()
                    && asked + from.max_bytes as usize <= self.fetch_bytes
                    && from.uncommitted == shared
            };
            next = (readers.len() < MAX_PARTITIONS_PER_FETCH).then(|| self.idle.pop_front_if(fits)).flatten();
        }
        let cluster = self.cluster.clone();
        let topic = self.topic.clone();
        let rate = self.rate;
        self.fetching.push(spawn_abortable(async move {
            cluster.state::<Throttle>().admit(asked, rate).await;
            let budget = Budget::new(cluster.live_deadline.max(MIN_FETCH_TIMEOUT));
            let round = reading::fetch(&cluster, &topic, &mut Vec::from_iter(&mut readers), &budget).await;
            cluster.state::<Throttle>().adjust(asked, round.bytes, rate);
            Ok((readers, round))
        }));
        true
    }

    fn handle_fetch(&mut self, (readers, round): (Vec<PartitionReader>, FetchRound)) {
        self.stats.bytes += round.bytes as i64;
        round.chunks.into_iter().for_each(|chunk| self.filtering.push_back(self.filter_chunk(chunk)));
        for reader in readers {
            self.epochs.insert(reader.partition(), reader.epochs.clone());
            if let Some(cause) = &reader.failure {
                self.not_started.remove(&reader.partition());
                self.failures.insert(reader.partition(), cause.clone());
            }
            self.idle.extend(Some(reader).filter(PartitionReader::has_more));
        }
    }

    fn filter_chunk(&self, chunk: FetchedChunk) -> BoxFuture<'static, Result<FilteredChunk>> {
        let filter = self.filter.clone();
        let threads = self.threads.clone();
        spawn_abortable(async move {
            let thread = threads.acquire_owned().await.map_err(Error::internal)?;
            let mut buffer = chunk.acquire_buffer().await;
            tokio::task::spawn_blocking(move || (filter.filter_chunk(chunk, &mut buffer), drop(thread)).0)
                .await
                .map_err(Error::internal)
        })
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        self.filter.generation.fetch_add(1, Ordering::Relaxed);
    }
}

/// Starts the work at once, and aborts it when the returned future is dropped.
pub(crate) fn spawn_abortable<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> BoxFuture<'static, Result<T>> {
    let task = tokio::spawn(work);
    let stop = AbortOnDrop(task.abort_handle());
    task.map(move |ended| (ended.map_err(Error::internal).and_then(|result| result), drop(stop)).0).boxed()
}
