//! Writes records exactly once, whatever fails.
//!
//! Records are sent in rounds. Before a round is sent, its caller stores which records it has for each partition, in
//! which order. All are written under one stored producer id, with sequence numbers that follow from that order. So
//! reading the partition shows exactly how many have arrived, and a broker refuses a late or second copy of a batch.

mod arrivals;
mod lane;
mod sending;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use weir_changes::Context;
use weir_cluster::samples::look_up_topics;
use weir_protocol::{Position, Producer, TakeOutcome, TopicMetadata, TopicPartition};

pub(crate) use self::arrivals::count_arrivals;
use self::lane::{Doubt, StoredLane};
pub(crate) use self::lane::{Lane, LaneId, Place, Round};
use crate::target::Target;

/// A client has four connections to each broker for writes.
const CONCURRENT_BATCHES: usize = 4;
/// How long a request that got no answer may still take effect.
const LATE_ARRIVAL: Duration = Duration::from_secs(35);

/// Each cause is written to be part of a sentence.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Trouble {
    /// Kafka refuses this record, and would take others.
    Record(LaneId, Place, String),
    /// It may end by itself.
    Passing(String),
    Lasting(String),
}

/// What must be stored before a round is sent.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct WriteLog {
    producer: Option<(i64, i16)>,
    /// The next sequence number on each partition that has been written to.
    sequences: Vec<(LaneId, i32)>,
    lanes: Vec<StoredLane>,
}

#[derive(Default)]
pub(crate) struct Writer {
    producer: Option<Producer>,
    sequences: BTreeMap<LaneId, i32>,
    lanes: Vec<Lane>,
}

impl Writer {
    /// Its lanes lack their records until [`Self::refill`], and may have been sent.
    pub fn resume(log: WriteLog) -> Self {
        let sequences = BTreeMap::from_iter(log.sequences);
        let lanes = log.lanes.into_iter().map(|lane| Lane::resume(lane, &sequences)).collect();
        Self { producer: log.producer.map(|(id, epoch)| Producer { id, epoch }), sequences, lanes }
    }

    /// `will_send` must be true unless another log is stored before anything is sent.
    pub fn log(&self, will_send: bool) -> WriteLog {
        let mut sequences = self.sequences.clone();
        sequences.extend(self.lanes.iter().map(|lane| (lane.id, lane.sequence)));
        WriteLog {
            producer: self.producer.map(|Producer { id, epoch }| (id, epoch)),
            sequences: sequences.into_iter().collect(),
            lanes: self.lanes.iter().map(|lane| lane.stored(will_send)).collect(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.lanes.is_empty()
    }

    pub fn lacks_records(&self) -> bool {
        self.lanes.iter().any(Lane::lacks_records)
    }

    /// The records of the round that have not arrived.
    pub fn unsent(&self) -> impl Iterator<Item = Place> {
        self.lanes.iter().flat_map(|lane| lane.unsent().iter().copied())
    }

    /// Gives resumed lanes their records from a round that was read again. It returns how many are no longer there.
    pub fn refill(&mut self, mut round: Round) -> usize {
        self.lanes.iter_mut().map(|lane| lane.refill(round.lanes.remove(&lane.id))).sum()
    }

    /// Takes on the round, unless it fails. The writer must be idle.
    pub async fn begin(
        &mut self,
        context: &Context,
        targets: &[Target],
        round: &mut Round,
    ) -> Result<(), Trouble> {
        if round.lanes.is_empty() {
            return Ok(());
        }
        let budget = context.renewed().budget;
        if self.producer.is_none() {
            let refused = |cause| match trouble_of(cause) {
                Trouble::Lasting(cause) => Trouble::Lasting(format!(
                    "Weir could not get a producer id, which needs WRITE on some topic or IDEMPOTENT_WRITE: \
                     {cause}"
                )),
                passing => passing,
            };
            self.producer = Some(context.client().new_producer(&budget).await.map_err(refused)?);
        }
        let key =
            |(target, partition): &LaneId| TopicPartition::new(&targets[*target].topic.name, *partition);
        let ends = context.client().offsets(round.lanes.keys().map(key).collect(), Position::End, &budget);
        let (topics, mut ends) =
            tokio::join!(look_up(context, targets, round.lanes.keys().map(|(target, _)| *target)), ends);
        topics?;
        for (id, lane) in &mut round.lanes {
            lane.floor = ends.take_outcome(&key(id)).map_err(trouble_of)?;
            lane.sequence = self.sequences.get(id).copied().unwrap_or(0);
        }
        self.lanes = std::mem::take(&mut round.lanes).into_values().collect();
        Ok(())
    }

    /// Reads the partitions on which it is not known what has arrived.
    pub async fn settle(&mut self, context: &Context, targets: &[Target]) -> Result<(), Trouble> {
        let Some(producer) = self.producer.filter(|_| self.lanes.iter().any(|lane| lane.doubt.is_some()))
        else {
            return Ok(());
        };
        let topics = look_up(context, targets, self.lanes.iter().map(|lane| lane.id.0)).await?;
        let counting =
            Vec::from_iter(self.lanes.iter_mut().filter(|lane| lane.doubt.is_some()).map(|lane| {
                let topic = &topics[&lane.id.0];
                async move {
                    lane.is_counted = false;
                    let count =
                        count_arrivals(context, topic, lane.id.1, lane.floor, producer.id, lane.sequence)
                            .await?;
                    lane.count_as_arrived(count)
                }
            }));
        let counted: Vec<_> = stream::iter(counting).buffer_unordered(CONCURRENT_BATCHES).collect().await;
        counted.into_iter().collect()
    }

    /// Sends what has not arrived, but starts no batch after `until`. It returns what stopped any of the lanes.
    pub async fn send(&mut self, context: &Context, targets: &[Target], until: Instant) -> Vec<Trouble> {
        let mut troubles = Vec::from_iter(self.settle(context, targets).await.err());
        let Some(producer) = self.producer else { return troubles };
        let ready = self.lanes.iter_mut().filter(|lane| lane.doubt.is_none() || lane.is_counted);
        let sending = Vec::from_iter(ready.map(|lane| {
            let target = &targets[lane.id.0];
            lane.send(context, target, producer, until)
        }));
        let sent: Vec<_> = stream::iter(sending).buffer_unordered(CONCURRENT_BATCHES).collect().await;
        troubles.extend(sent.into_iter().filter_map(Result::err));
        troubles
    }

    /// Gives each record that has arrived since the last call, with its target and its size.
    pub fn take_arrivals(&mut self, mut take: impl FnMut(usize, Place, usize)) {
        for lane in &mut self.lanes {
            lane.take_arrivals(&mut take);
            self.sequences.insert(lane.id, lane.sequence);
        }
        self.lanes.retain(|lane| !lane.unsent().is_empty());
    }

    /// Leaves out the record that Kafka has refused. Arrivals must have been taken.
    pub fn pass_over(&mut self, id: LaneId) {
        self.lanes.iter_mut().filter(|lane| lane.id == id).for_each(Lane::pass_over);
        self.lanes.retain(|lane| !lane.unsent().is_empty());
    }

    /// The records that may have been written, or may yet be, each with its target.
    pub fn in_doubt(&self) -> impl Iterator<Item = (usize, Place)> {
        self.lanes.iter().flat_map(|lane| {
            let is_open = |doubt: &Doubt| !lane.is_counted || doubt.since.elapsed() < LATE_ARRIVAL;
            let count = lane.doubt.filter(is_open).map_or(0, |doubt| doubt.records);
            lane.unsent().iter().take(count).map(|place| (lane.id.0, *place))
        })
    }

    pub fn give_up(&mut self) {
        self.lanes.clear();
    }
}

/// Fails if one of these targets is no longer the topic that it was.
async fn look_up(
    context: &Context,
    targets: &[Target],
    wanted: impl Iterator<Item = usize>,
) -> Result<BTreeMap<usize, std::sync::Arc<TopicMetadata>>, Trouble> {
    let wanted = std::collections::BTreeSet::from_iter(wanted);
    let names = wanted.iter().map(|index| targets[*index].topic.name.as_str().into()).collect();
    let mut found = look_up_topics(context.client(), names, &context.renewed().budget).await;
    let checked = wanted.into_iter().map(|index| {
        let known = &targets[index].topic;
        match found.take_outcome(known.name.as_str()) {
            Ok(topic) if known.is(&topic) => Ok((index, topic)),
            Err(cause) if !cause.is_unknown_topic() => Err(trouble_of(cause)),
            _ => Err(Trouble::Lasting(format!("the topic {} has been deleted", known.name))),
        }
    });
    checked.collect()
}

fn trouble_of(cause: weir_protocol::Error) -> Trouble {
    match cause.is_final_refusal() && !cause.is(weir_protocol::ErrorCode::NOT_ENOUGH_REPLICAS) {
        true => Trouble::Lasting(cause.to_string()),
        false => Trouble::Passing(cause.to_string()),
    }
}
