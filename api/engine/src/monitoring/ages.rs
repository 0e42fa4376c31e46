//! Reads the timestamp of each group's oldest unread record, within a budget of bytes, and keeps it while the
//! commit stands.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use futures_util::StreamExt;
use weir_protocol::{
    Batch, Budget, Client, Error, FetchFrom, Fetched, Outcomes, Span, TopicMetadata, TopicPartition,
};

use super::Incarnation;
use super::flows::{Flow, Flows, Hold};
use crate::groups::Standing;
use crate::history::MINUTE;
use crate::reading::{Choice, Found, Stretch, Visitor};
use crate::sampling::Sample;
use crate::status::Backlog;

const BYTES_A_SECOND: i64 = 1 << 20;
/// What can be saved up, and what the first round starts with.
const MOST_SAVED: i64 = 32 << 20;
/// A broker sends a batch whole or not at all, so the size to ask for is learnt for each partition.
const FIRST_BYTES: i32 = 4 << 10;
const MOST_BYTES: i32 = 1 << 20;
const BYTES_A_FETCH: i32 = 2 << 20;
const FETCHES_AT_ONCE: usize = 3;
const MOST_TRIES: usize = 8;
/// Each refusal is a line in the broker's log.
const DENIAL_LASTS: i64 = 10 * MINUTE;

#[derive(Default)]
pub(super) struct Ages {
    known: HashMap<Incarnation, KnownSpots>,
    /// Where it is not `FIRST_BYTES`.
    batch_bytes: HashMap<TopicPartition, i32>,
    /// Until when each is left alone.
    denied: HashMap<Arc<str>, i64>,
    /// Of the budget. It drains as time passes.
    spent: i64,
    at: i64,
}

/// By partition and offset, with whether a group still stands there.
type KnownSpots = HashMap<(i32, i64), (Known, bool)>;

/// Where a group would read next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Spot {
    key: TopicPartition,
    topic_id: Option<[u8; 16]>,
    offset: i64,
}

/// What lies at a spot, or first after it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Known {
    Record(Option<i64>),
    /// A record of a transaction that was open at this offset.
    Open(i64, Option<i64>),
    /// Only markers, aborted records and gaps, up to this offset.
    ClearUntil(i64),
}

struct Wanted {
    spot: Spot,
    end: i64,
    /// Its place among the partitions of its group and topic, by lag. When bytes are short, every group gets its worst.
    rank: (usize, Reverse<i64>),
}

struct Request {
    topic: Arc<TopicMetadata>,
    is_compacted: bool,
    /// By partition.
    from: HashMap<i32, FetchFrom>,
    spots: Vec<(Spot, i64)>,
}

impl Spot {
    fn of(topic: &Arc<str>, flow: Option<&Flow>, standing: &Standing) -> Option<(Self, i64)> {
        let (offset, end) = (standing.committed?.max(standing.start?), standing.end?);
        let spot = Self {
            key: TopicPartition { topic: topic.clone(), partition: standing.partition },
            topic_id: flow?.id,
            offset,
        };
        (offset < end && standing.value() > Some(0)).then_some((spot, end))
    }

    fn topic(&self) -> Incarnation {
        (self.key.topic.clone(), self.topic_id)
    }

    fn place(&self) -> (i32, i64) {
        (self.key.partition, self.offset)
    }
}

impl Ages {
    /// With whether the next record to read is the one that `hold` begins with.
    pub fn backlog(
        &self,
        topic: &Arc<str>,
        flow: Option<&Flow>,
        standing: &Standing,
        hold: Option<&Hold>,
    ) -> (Backlog, bool) {
        let Some((spot, end)) = Spot::of(topic, flow, standing) else {
            let is_unsure = standing.value() > Some(0) && (standing.start.is_none() || flow.is_none());
            return (
                if is_unsure {
                    Backlog::Undated("where its log starts could not be read")
                } else {
                    Backlog::None
                },
                false,
            );
        };
        let stamped =
            |time: Option<i64>| time.map_or(Backlog::Undated("the record has no timestamp"), Backlog::Since);
        let held_at = hold.map(|hold| hold.offset);
        match self.known_at(&spot) {
            Some(Known::Record(time)) => (stamped(*time), false),
            Some(Known::Open(offset, time)) if held_at == Some(*offset) => (stamped(*time), true),
            Some(Known::ClearUntil(offset)) if *offset >= end => (Backlog::None, false),
            _ => {
                let why = match self.denied.contains_key(topic) {
                    true => "Kafka's ACLs do not let Weir read the records",
                    false => "Weir has not been able to read the record within its budget",
                };
                // The offset between them can be the last transaction's marker.
                (
                    Backlog::Undated(why),
                    held_at.is_some_and(|held_at| (0..=1).contains(&(held_at - spot.offset))),
                )
            }
        }
    }

    pub async fn read(&mut self, client: &Client, sample: &Sample, flows: &Flows, at: i64, budget: &Budget) {
        let passed = (at - std::mem::replace(&mut self.at, at)).clamp(0, 10 * MINUTE);
        self.spent = (self.spent - passed * BYTES_A_SECOND / 1000).max(0);
        self.denied.retain(|_, until| *until > at);
        let mut wanted = self.wanted(sample, flows);
        for _ in 0..MOST_TRIES {
            let requests = self.requests(&wanted, sample, flows);
            if requests.is_empty() || budget.remaining().is_zero() {
                break;
            }
            let mut answers = futures_util::stream::iter(requests)
                .map(|request| fetch(client, request, budget))
                .buffer_unordered(FETCHES_AT_ONCE);
            let mut failed = HashSet::new();
            while let Some(findings) = answers.next().await {
                for (spot, finding) in findings {
                    failed.extend((!self.absorb(&spot, finding, at)).then_some(spot));
                }
            }
            wanted.retain(|wanted| !failed.contains(&wanted.spot));
        }
    }

    fn known_at(&self, spot: &Spot) -> Option<&Known> {
        self.known.get(&spot.topic())?.get(&spot.place()).map(|(known, _)| known)
    }

    /// Most urgent first. It forgets whatever no group stands at any more.
    fn wanted(&mut self, sample: &Sample, flows: &Flows) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        self.known.values_mut().flat_map(HashMap::values_mut).for_each(|(_, is_in_use)| *is_in_use = false);
        for lag in sample.groups.values().flat_map(|group| &group.topics) {
            let flow = flows.topics.get(&lag.topic);
            let mut spots = Vec::from_iter(
                lag.partitions.iter().filter_map(|standing| Spot::of(&lag.topic, flow, standing)),
            );
            spots.sort_by_key(|(spot, end)| spot.offset - end);
            for (place, (spot, end)) in spots.into_iter().enumerate() {
                let entry = self.known.get_mut(&spot.topic()).and_then(|spots| spots.get_mut(&spot.place()));
                let known = entry.map(|(known, is_in_use)| {
                    *is_in_use = true;
                    *known
                });
                if !matches!(known, Some(Known::Record(_))) {
                    wanted.push(Wanted { rank: (place, Reverse(end - spot.offset)), spot, end });
                }
            }
        }
        wanted.sort_unstable_by(|a, b| a.spot.cmp(&b.spot).then(a.rank.cmp(&b.rank)));
        wanted.dedup_by(|a, b| a.spot == b.spot);
        wanted.sort_unstable_by_key(|wanted| wanted.rank);
        self.known.retain(|_, spots| {
            spots.retain(|_, (_, is_in_use)| *is_in_use);
            !spots.is_empty()
        });
        self.batch_bytes.retain(|key, _| sample.topics.contains_key(&key.topic));
        wanted
    }

    fn requests(&self, wanted: &[Wanted], sample: &Sample, flows: &Flows) -> Vec<Request> {
        let (mut requests, mut room) = (Vec::<Request>::new(), MOST_SAVED - self.spent);
        let mut by_topic: HashMap<(&str, bool), Vec<usize>> = HashMap::new();
        for Wanted { spot, end, .. } in
            wanted.iter().filter(|wanted| !self.denied.contains_key(&wanted.spot.key.topic))
        {
            let TopicPartition { topic: name, partition } = &spot.key;
            let held_at =
                flows.topics.get(name).and_then(|flow| flow.hold(*partition)).map(|hold| hold.offset);
            let offset = match self.known_at(spot) {
                None => spot.offset,
                Some(Known::ClearUntil(offset)) if offset < end => *offset,
                Some(Known::Open(offset, _)) if held_at != Some(*offset) => *offset,
                Some(_) => continue,
            };
            let max_bytes = self.batch_bytes.get(&spot.key).copied().unwrap_or(FIRST_BYTES);
            let from = FetchFrom {
                offset,
                max_bytes,
                uncommitted: held_at.is_some_and(|held_at| offset >= held_at),
                last_epoch: None,
            };
            room -= i64::from(max_bytes);
            let Some(topic) = sample.topics.get(name).filter(|_| room >= 0) else { break };
            let has_room = |request: &Request| {
                !request.from.contains_key(partition)
                    && request.from.values().map(|from| from.max_bytes).sum::<i32>() < BYTES_A_FETCH
            };
            let open = by_topic.entry((name, from.uncommitted)).or_default();
            let index = open.iter().copied().find(|index| has_room(&requests[*index])).unwrap_or_else(|| {
                open.push(requests.len());
                requests.push(Request {
                    topic: topic.metadata.clone(),
                    is_compacted: topic.policy.compacts(),
                    from: HashMap::new(),
                    spots: Vec::new(),
                });
                requests.len() - 1
            });
            requests[index].from.insert(*partition, from);
            requests[index].spots.push((spot.clone(), *end));
        }
        requests
    }

    /// False if it is of no use to try again in this round.
    fn absorb(&mut self, spot: &Spot, finding: Result<Finding, Error>, at: i64) -> bool {
        let Finding { known, bytes, batch_bytes } = match finding {
            Ok(finding) => finding,
            Err(cause) => {
                self.denied.extend(cause.is_denied().then(|| (spot.key.topic.clone(), at + DENIAL_LASTS)));
                return false;
            }
        };
        self.spent += bytes as i64;
        self.known.entry(spot.topic()).or_default().extend(known.map(|known| (spot.place(), (known, true))));
        let asked = self.batch_bytes.remove(&spot.key).unwrap_or(FIRST_BYTES);
        let size = batch_bytes
            .map_or(asked * 8, |bytes| bytes.min(MOST_BYTES as usize) as i32 / 4 * 5)
            .min(MOST_BYTES);
        self.batch_bytes.extend((size > FIRST_BYTES).then(|| (spot.key.clone(), size)));
        true
    }
}

struct Finding {
    known: Option<Known>,
    bytes: usize,
    /// The size of the batch that had the record. None if more has to be fetched.
    batch_bytes: Option<usize>,
}

async fn fetch(client: &Client, request: Request, budget: &Budget) -> Vec<(Spot, Result<Finding, Error>)> {
    if budget.remaining().is_zero() {
        return Vec::new();
    }
    let mut answers: Outcomes<i32, Fetched> = client.fetch(&request.topic, &request.from, budget).await;
    let mut findings = Vec::new();
    for (spot, end) in request.spots {
        let partition = spot.key.partition;
        let finding = match request.from.get(&partition).zip(answers.remove(&partition)) {
            Some((from, Ok(fetched))) => {
                first_record(partition, &fetched, *from, end, request.is_compacted).await
            }
            Some((_, Err(cause))) => Err(cause),
            None => continue,
        };
        findings.push((spot, finding));
    }
    findings
}

/// Stops at the first record.
#[derive(Default)]
struct First {
    batch_bytes: Option<usize>,
    time: Option<Option<i64>>,
}

impl Visitor for First {
    fn choose(&mut self, span: &Span, _: &Batch, _: bool) -> Choice {
        self.batch_bytes = Some(span.bytes);
        Choice::if_committed(span)
    }

    fn take(&mut self, found: &Found) -> ControlFlow<()> {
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
) -> Result<Finding, Error> {
    let (bytes, spans, mut first) = (fetched.bytes(), Vec::from_iter(fetched.spans()), First::default());
    let reached = spans.last().map_or(from.offset, |span| span.next_offset.max(from.offset));
    let mut stretch = Stretch::new(partition, from.offset..reached, spans, false);
    while !stretch.is_visited() {
        // A batch that can't be read is unread all the same.
        let is_broken = !stretch.visit_here(&mut first).await.gaps.is_empty();
        if let Some(time) = if is_broken { Some(None) } else { first.time } {
            let is_open = from.uncommitted && from.offset <= fetched.last_stable;
            let known = if is_open { Known::Open(from.offset, time) } else { Known::Record(time) };
            return Ok(Finding { known: Some(known), bytes, batch_bytes: first.batch_bytes.or(Some(bytes)) });
        }
    }
    let known = match reached > from.offset {
        true => Some(Known::ClearUntil(reached)),
        false if bytes > 0 || fetched.crowded_out => None,
        false if !is_compacted || fetched.last_stable <= from.offset => return Err(Error::LeftOut),
        // Compaction has emptied the tail of the log.
        false => Some(Known::ClearUntil(end.min(fetched.last_stable))),
    };
    Ok(Finding { known, bytes, batch_bytes: (reached >= end.min(fetched.last_stable)).then_some(0) })
}
