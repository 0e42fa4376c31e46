//! Fetches the timestamp of each group's oldest unread record, within a byte budget, and caches it until the
//! commit moves.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use weir_base::time::{between, millis};
use weir_cluster::reading::{Choice, FetchedChunk, VisitedRecord, Visitor};
use weir_cluster::samples::{PartitionLag, Sample};
use weir_protocol::{
    Batch, Budget, Client, Error, FetchFrom, Fetched, Outcomes, Span, TopicMetadata, TopicPartition,
};

use super::TopicKey;
use super::topic_stats::{ClusterStats, TopicStats};
use crate::status::{Backlog, OpenTransaction};

const BUDGET_BYTES_PER_SECOND: i64 = 1 << 20;
/// The most unused budget that can accumulate. The first round starts with this much.
const MAX_BUDGET_BYTES: i64 = 32 << 20;
/// A broker sends a batch whole or not at all, so the size to ask for is learnt for each partition.
const INITIAL_FETCH_BYTES: i32 = 4 << 10;
const MAX_PARTITION_FETCH_BYTES: i32 = 1 << 20;
const MAX_FETCH_BYTES: i32 = 2 << 20;
const MAX_CONCURRENT_FETCHES: usize = 3;
const MAX_ATTEMPTS: usize = 8;
/// The broker logs every denied request, so a denied topic is not fetched again for this long.
const DENIED_BACKOFF: Duration = Duration::from_mins(10);
/// A longer pause between two rounds refills the budget no further.
const MAX_REFILL_TIME: Duration = Duration::from_mins(10);

#[derive(Default)]
pub(super) struct RecordTimes {
    known: HashMap<TopicKey, CachedPositions>,
    /// The fetch size of each partition that needs more than `INITIAL_FETCH_BYTES`.
    batch_bytes: HashMap<TopicPartition, i32>,
    /// The time until which each denied topic is not fetched.
    denied: HashMap<Arc<str>, i64>,
    /// The bytes used of the budget. The number falls as time passes.
    spent_bytes: i64,
    at: i64,
}

/// Keyed by partition and offset. The flag says whether some group is still at that offset.
type CachedPositions = HashMap<(i32, i64), (NextEntry, bool)>;

/// Where a group would read next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ReadPosition {
    key: TopicPartition,
    topic_id: Option<[u8; 16]>,
    offset: i64,
}

/// What the log holds at a read position, or first after it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum NextEntry {
    Record(Option<i64>),
    /// A record of a transaction that was open at this offset.
    InOpenTransaction(i64, Option<i64>),
    /// Only markers, aborted records and gaps, up to this offset.
    NoRecordsUntil(i64),
}

struct Lookup {
    position: ReadPosition,
    end: i64,
    /// The partition's rank by lag within its group and topic. When the budget is short, every group still
    /// gets its worst partition fetched.
    rank: (usize, Reverse<i64>),
}

struct FetchRequest {
    topic: Arc<TopicMetadata>,
    is_compacted: bool,
    /// By partition.
    from: HashMap<i32, FetchFrom>,
    positions: Vec<(ReadPosition, i64)>,
}

impl ReadPosition {
    fn of(
        topic: &Arc<str>,
        topic_stats: Option<&TopicStats>,
        partition_lag: &PartitionLag,
    ) -> Option<(Self, i64)> {
        let offset = partition_lag.committed?.max(partition_lag.start?);
        let end = partition_lag.end?;
        let position = Self {
            key: TopicPartition { topic: topic.clone(), partition: partition_lag.partition },
            topic_id: topic_stats?.id,
            offset,
        };
        (offset < end && partition_lag.value() > Some(0)).then_some((position, end))
    }

    fn topic(&self) -> TopicKey {
        (self.key.topic.clone(), self.topic_id)
    }

    fn partition_and_offset(&self) -> (i32, i64) {
        (self.key.partition, self.offset)
    }
}

impl RecordTimes {
    /// Returns the backlog, and whether the next record to read is the first one of `transaction`.
    pub fn backlog(
        &self,
        topic: &Arc<str>,
        topic_stats: Option<&TopicStats>,
        partition_lag: &PartitionLag,
        transaction: Option<&OpenTransaction>,
    ) -> (Backlog, bool) {
        let Some((position, end)) = ReadPosition::of(topic, topic_stats, partition_lag) else {
            let is_unsure =
                partition_lag.value() > Some(0) && (partition_lag.start.is_none() || topic_stats.is_none());
            return (
                if is_unsure {
                    Backlog::AgeUnknown("the log start offset could not be read")
                } else {
                    Backlog::None
                },
                false,
            );
        };
        let backlog_since = |time: Option<i64>| {
            time.map_or(Backlog::AgeUnknown("the oldest unread record has no timestamp"), Backlog::Since)
        };
        let transaction_start = transaction.map(|transaction| transaction.offset);
        match self.cached_at(&position) {
            Some(NextEntry::Record(time)) => (backlog_since(*time), false),
            Some(NextEntry::InOpenTransaction(offset, time)) if transaction_start == Some(*offset) => {
                (backlog_since(*time), true)
            }
            Some(NextEntry::NoRecordsUntil(offset)) if *offset >= end => (Backlog::None, false),
            _ => {
                let why = match self.denied.contains_key(topic) {
                    true => "Kafka's ACLs do not let Weir read the records",
                    false => {
                        "Weir has not been able to read the oldest unread record within its sampling budget"
                    }
                };
                // The one offset between the commit and the transaction may be the previous one's marker.
                (
                    Backlog::AgeUnknown(why),
                    transaction_start.is_some_and(|transaction_start| {
                        (0..=1).contains(&(transaction_start - position.offset))
                    }),
                )
            }
        }
    }

    pub async fn read(
        &mut self,
        client: &Client,
        sample: &Sample,
        cluster_stats: &ClusterStats,
        at: i64,
        budget: &Budget,
    ) {
        let elapsed = between(std::mem::replace(&mut self.at, at), at).min(MAX_REFILL_TIME);
        let refill = (elapsed.as_secs_f64() * BUDGET_BYTES_PER_SECOND as f64) as i64;
        self.spent_bytes = (self.spent_bytes - refill).max(0);
        self.denied.retain(|_, until| *until > at);
        let mut lookups = self.plan_lookups(sample, cluster_stats);
        for _ in 0..MAX_ATTEMPTS {
            let requests = self.requests(&lookups, sample, cluster_stats);
            if requests.is_empty() || budget.remaining().is_zero() {
                break;
            }
            let mut answers = futures_util::stream::iter(requests)
                .map(|request| fetch(client, request, budget))
                .buffer_unordered(MAX_CONCURRENT_FETCHES);
            let mut failed = HashSet::new();
            while let Some(results) = answers.next().await {
                for (position, result) in results {
                    failed.extend((!self.store_result(&position, result, at)).then_some(position));
                }
            }
            lookups.retain(|lookup| !failed.contains(&lookup.position));
        }
    }

    fn cached_at(&self, position: &ReadPosition) -> Option<&NextEntry> {
        self.known.get(&position.topic())?.get(&position.partition_and_offset()).map(|(known, _)| known)
    }

    /// Lists the positions to fetch, most urgent first, and evicts those that no group is at any more.
    fn plan_lookups(&mut self, sample: &Sample, cluster_stats: &ClusterStats) -> Vec<Lookup> {
        let mut lookups = Vec::new();
        self.known.values_mut().flat_map(HashMap::values_mut).for_each(|(_, is_in_use)| *is_in_use = false);
        for lag in sample.groups.values().flat_map(|group| &group.topics) {
            let topic_stats = cluster_stats.topics.get(&lag.topic);
            let mut positions = Vec::from_iter(
                lag.partitions
                    .iter()
                    .filter_map(|partition_lag| ReadPosition::of(&lag.topic, topic_stats, partition_lag)),
            );
            positions.sort_by_key(|(position, end)| position.offset - end);
            for (index, (position, end)) in positions.into_iter().enumerate() {
                let entry = self
                    .known
                    .get_mut(&position.topic())
                    .and_then(|positions| positions.get_mut(&position.partition_and_offset()));
                let known = entry.map(|(known, is_in_use)| {
                    *is_in_use = true;
                    *known
                });
                if !matches!(known, Some(NextEntry::Record(_))) {
                    lookups.push(Lookup { rank: (index, Reverse(end - position.offset)), position, end });
                }
            }
        }
        lookups.sort_unstable_by(|a, b| a.position.cmp(&b.position).then(a.rank.cmp(&b.rank)));
        lookups.dedup_by(|a, b| a.position == b.position);
        lookups.sort_unstable_by_key(|lookup| lookup.rank);
        self.known.retain(|_, positions| {
            positions.retain(|_, (_, is_in_use)| *is_in_use);
            !positions.is_empty()
        });
        self.batch_bytes.retain(|key, _| sample.topics.contains_key(&key.topic));
        lookups
    }

    fn requests(
        &self,
        lookups: &[Lookup],
        sample: &Sample,
        cluster_stats: &ClusterStats,
    ) -> Vec<FetchRequest> {
        let mut requests = Vec::<FetchRequest>::new();
        let mut room = MAX_BUDGET_BYTES - self.spent_bytes;
        let mut by_topic: HashMap<(&str, bool), Vec<usize>> = HashMap::new();
        for Lookup { position, end, .. } in
            lookups.iter().filter(|lookup| !self.denied.contains_key(&lookup.position.key.topic))
        {
            let TopicPartition { topic: name, partition } = &position.key;
            let transaction_start = cluster_stats
                .topics
                .get(name)
                .and_then(|topic_stats| topic_stats.open_transaction(*partition))
                .map(|transaction| transaction.offset);
            let offset = match self.cached_at(position) {
                None => position.offset,
                Some(NextEntry::NoRecordsUntil(offset)) if offset < end => *offset,
                Some(NextEntry::InOpenTransaction(offset, _)) if transaction_start != Some(*offset) => {
                    *offset
                }
                Some(_) => continue,
            };
            let max_bytes = self.batch_bytes.get(&position.key).copied().unwrap_or(INITIAL_FETCH_BYTES);
            let from = FetchFrom {
                offset,
                max_bytes,
                uncommitted: transaction_start.is_some_and(|transaction_start| offset >= transaction_start),
                last_epoch: None,
            };
            room -= i64::from(max_bytes);
            let Some(topic) = sample.topics.get(name).filter(|_| room >= 0) else { break };
            let has_room = |request: &FetchRequest| {
                !request.from.contains_key(partition)
                    && request.from.values().map(|from| from.max_bytes).sum::<i32>() < MAX_FETCH_BYTES
            };
            let open = by_topic.entry((name, from.uncommitted)).or_default();
            let index = open.iter().copied().find(|index| has_room(&requests[*index])).unwrap_or_else(|| {
                open.push(requests.len());
                requests.push(FetchRequest {
                    topic: topic.metadata.clone(),
                    is_compacted: topic.policy.compacts(),
                    from: HashMap::new(),
                    positions: Vec::new(),
                });
                requests.len() - 1
            });
            requests[index].from.insert(*partition, from);
            requests[index].positions.push((position.clone(), *end));
        }
        requests
    }

    /// Returns false if there is no point in retrying in this round.
    fn store_result(
        &mut self,
        position: &ReadPosition,
        result: Result<LookupResult, Error>,
        at: i64,
    ) -> bool {
        let LookupResult { known, bytes, batch_bytes } = match result {
            Ok(result) => result,
            Err(cause) => {
                self.denied.extend(
                    cause.is_denied().then(|| (position.key.topic.clone(), at + millis(DENIED_BACKOFF))),
                );
                return false;
            }
        };
        self.spent_bytes += bytes as i64;
        self.known
            .entry(position.topic())
            .or_default()
            .extend(known.map(|known| (position.partition_and_offset(), (known, true))));
        let asked = self.batch_bytes.remove(&position.key).unwrap_or(INITIAL_FETCH_BYTES);
        let size = batch_bytes
            .map_or(asked * 8, |bytes| bytes.min(MAX_PARTITION_FETCH_BYTES as usize) as i32 / 4 * 5)
            .min(MAX_PARTITION_FETCH_BYTES);
        self.batch_bytes.extend((size > INITIAL_FETCH_BYTES).then(|| (position.key.clone(), size)));
        true
    }
}

struct LookupResult {
    known: Option<NextEntry>,
    bytes: usize,
    /// The size of the batch that held the record. It is `None` if more has to be fetched.
    batch_bytes: Option<usize>,
}

async fn fetch(
    client: &Client,
    request: FetchRequest,
    budget: &Budget,
) -> Vec<(ReadPosition, Result<LookupResult, Error>)> {
    if budget.remaining().is_zero() {
        return Vec::new();
    }
    let mut answers: Outcomes<i32, Fetched> = client.fetch(&request.topic, &request.from, budget).await;
    let mut results = Vec::new();
    for (position, end) in request.positions {
        let partition = position.key.partition;
        let result = match request.from.get(&partition).zip(answers.remove(&partition)) {
            Some((from, Ok(fetched))) => {
                first_record(partition, &fetched, *from, end, request.is_compacted).await
            }
            Some((_, Err(cause))) => Err(cause),
            None => continue,
        };
        results.push((position, result));
    }
    results
}

/// Stops at the first record.
#[derive(Default)]
struct FirstRecord {
    batch_bytes: Option<usize>,
    time: Option<Option<i64>>,
}

impl Visitor for FirstRecord {
    fn choose(&mut self, span: &Span, _: &Batch, _: bool) -> Choice {
        self.batch_bytes = Some(span.bytes);
        Choice::if_committed(span)
    }

    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        self.time = Some(found.record.timestamp);
        ControlFlow::Break(())
    }
}

async fn first_record(
    partition: i32,
    fetched: &Fetched,
    from: FetchFrom,
    end: i64,
    is_compacted: bool,
) -> Result<LookupResult, Error> {
    let bytes = fetched.bytes();
    let spans = Vec::from_iter(fetched.spans());
    let mut first = FirstRecord::default();
    let reached = spans.last().map_or(from.offset, |span| span.next_offset.max(from.offset));
    let mut batches = FetchedChunk::new(partition, from.offset..reached, spans, false);
    while !batches.is_visited() {
        // A batch that can't be decoded still counts as unread records.
        let is_broken = !batches.visit_here(&mut first).await.gaps.is_empty();
        if let Some(time) = if is_broken { Some(None) } else { first.time } {
            let is_open = from.uncommitted && from.offset <= fetched.last_stable;
            let known = if is_open {
                NextEntry::InOpenTransaction(from.offset, time)
            } else {
                NextEntry::Record(time)
            };
            return Ok(LookupResult {
                known: Some(known),
                bytes,
                batch_bytes: first.batch_bytes.or(Some(bytes)),
            });
        }
    }
    let known = match reached > from.offset {
        true => Some(NextEntry::NoRecordsUntil(reached)),
        false if bytes > 0 || fetched.crowded_out => None,
        false if !is_compacted || fetched.last_stable <= from.offset => return Err(Error::LeftOut),
        // Compaction has emptied the tail of the log.
        false => Some(NextEntry::NoRecordsUntil(end.min(fetched.last_stable))),
    };
    Ok(LookupResult { known, bytes, batch_bytes: (reached >= end.min(fetched.last_stable)).then_some(0) })
}
