//! Each topic over time: how fast it is written, how old its oldest records are, and what holds its readers back.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use weir_protocol::{BrokerId, Budget, Client, Position, TopicPartition};

use super::{Meter, Trend};
use crate::history::{DAY, MINUTE, Recollection};
use crate::sampling::Sample;
use crate::status::Timing;
use crate::topics::{Log, TopicSnapshot};
use crate::transactions;
use crate::wording::roughly;

#[derive(Default)]
pub(super) struct Flows {
    pub topics: HashMap<Arc<str>, Flow>,
    pub traffic: BTreeMap<BrokerId, Meter>,
}

#[derive(Clone, Default)]
pub(crate) struct Flow {
    pub id: Option<[u8; 16]>,
    pub offsets: Meter,
    /// Offsets times the mean size of one, since a log's size also falls.
    pub bytes: Meter,
    pub trend: Trend,
    /// One for each partition, by its number.
    pub parts: Vec<Part>,
    /// How long the partitions' means have been taken over.
    pub measured_ms: i64,
    at: Option<i64>,
}

#[derive(Clone, Default)]
pub(crate) struct Part {
    end: Option<i64>,
    /// As last seen. None until the brokers' disks have held some of its records at a sample.
    pub bytes_per_offset: Option<f64>,
    /// Offsets that were written before that. They count once their size is known.
    unsized_offsets: i64,
    /// The mean of up to a day.
    pub bytes_per_ms: f64,
    /// The log's start, and the time of the first record from there.
    pub oldest: Option<(i64, Option<i64>)>,
    /// The end when the last stable offset was read. Only a write can open a transaction.
    pub checked_at_end: Option<i64>,
    pub hold: Option<Box<Hold>>,
}

/// An open transaction, which `read_committed` consumers can't pass.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Hold {
    pub offset: i64,
    pub since: i64,
    /// It was there when Weir first looked, so it may be much older.
    pub predates_watch: bool,
    pub holder: Option<Arc<Holder>>,
    asked_at: Option<i64>,
}

/// A transaction that its coordinator knows.
#[derive(Debug, PartialEq)]
pub(crate) struct Holder {
    pub id: Arc<str>,
    pub topics: Vec<String>,
}

impl Hold {
    pub fn new(offset: i64, since: i64, predates_watch: bool) -> Self {
        Self { offset, since, predates_watch, holder: None, asked_at: None }
    }

    pub fn age_in_words(&self, at: i64) -> String {
        format!("{}{}", if self.predates_watch { "at least " } else { "" }, roughly(at - self.since))
    }

    pub fn has_lasted(&self, at: i64, timing: Timing) -> bool {
        at - self.since >= timing.patience()
    }
}

impl Part {
    /// How old its first record is.
    pub fn age(&self, at: i64) -> Option<i64> {
        Some(at.saturating_sub(self.oldest?.1?))
    }
}

impl Flow {
    pub fn part(&self, partition: i32) -> Option<&Part> {
        self.parts.get(usize::try_from(partition).ok()?)
    }

    /// Whether `bytes_per_ms` counts all that has been written.
    pub fn is_measured(&self) -> bool {
        self.measured_ms > 0 && self.is_sized()
    }

    fn is_sized(&self) -> bool {
        self.parts.iter().all(|part| part.unsized_offsets == 0)
    }

    pub fn hold(&self, partition: i32) -> Option<&Hold> {
        self.part(partition)?.hold.as_deref()
    }

    /// The one that has stood for longest, with its partition.
    pub fn oldest_hold(&self) -> Option<(i32, &Hold)> {
        (0..)
            .zip(&self.parts)
            .filter_map(|(partition, part)| Some((partition, part.hold.as_deref()?)))
            .min_by_key(|(_, hold)| hold.since)
    }

    fn recalling(topic: &TopicSnapshot, recalled: &Recollection) -> Self {
        let (trend, (bytes_per_ms, measured_ms)) = recalled.of_topic(&topic.metadata);
        // History has the topic's mean only. Its partitions share that as they share its size.
        let size: i64 = topic.logs.iter().map(|log| log.bytes + 1).sum();
        let part = |log: &Log| Part {
            bytes_per_ms: bytes_per_ms * (log.bytes + 1) as f64 / size as f64,
            ..Part::default()
        };
        Self {
            id: topic.metadata.id,
            trend,
            measured_ms,
            parts: topic.logs.iter().map(part).collect(),
            ..Self::default()
        }
    }

    pub fn advance(&mut self, topic: &TopicSnapshot, at: i64, traffic: &mut BTreeMap<BrokerId, Meter>) {
        let passed = self.at.replace(at).map_or(0, |before| (at - before).max(0));
        self.parts.resize_with(topic.logs.len(), Part::default);
        let is_whole = topic.logs.iter().all(|log| log.end.is_ok());
        let is_measured = passed > 0
            && topic.logs.iter().zip(&self.parts).any(|(log, part)| log.end.is_ok() && part.end.is_some());
        self.measured_ms = (self.measured_ms + if is_measured { passed } else { 0 }).min(DAY);
        for ((partition, log), part) in topic.partitions().zip(&mut self.parts) {
            let end = log.end.clone().ok();
            part.bytes_per_offset = log.bytes_per_offset(topic.policy.tiered).or(part.bytes_per_offset);
            let Some((before, end)) = std::mem::replace(&mut part.end, end).zip(end) else { continue };
            part.unsized_offsets = part.unsized_offsets.saturating_add((end - before).max(0));
            let bytes = part
                .bytes_per_offset
                .map_or(0.0, |size| size * std::mem::take(&mut part.unsized_offsets) as f64);
            self.offsets.add(end - before);
            self.bytes.add(bytes as i64);
            partition
                .leader
                .into_iter()
                .for_each(|leader| traffic.entry(leader).or_default().add(bytes as i64));
            if is_measured {
                part.bytes_per_ms +=
                    (bytes - part.bytes_per_ms * passed as f64) / self.measured_ms.max(passed) as f64;
            }
        }
        self.offsets.note(at, is_whole);
        self.bytes
            .note(at, is_whole && self.is_sized() && topic.logs.iter().all(|log| log.replicas_sized > 0));
        self.trend.note(at, self.offsets.last_minute().or(self.offsets.rate()));
    }
}

impl Flows {
    pub fn advance(&mut self, sample: &Sample, at: i64, recalled: &Recollection) {
        let mut before = std::mem::take(&mut self.topics);
        for (name, topic) in &sample.topics {
            let known = before.remove(name).filter(|flow| flow.id == topic.metadata.id);
            let mut flow = known.unwrap_or_else(|| Flow::recalling(topic, recalled));
            flow.advance(topic, at, &mut self.traffic);
            self.topics.insert(name.clone(), flow);
        }
        self.traffic.retain(|id, _| sample.broker(*id).is_ok());
        for broker in &sample.brokers {
            self.traffic.entry(broker.id).or_default().note(at, broker.log_dirs.is_ok());
        }
    }

    /// Asks only about the partitions that have moved, or are held.
    pub async fn read_logs(
        &mut self,
        client: &Client,
        sample: &Sample,
        at: i64,
        timing: Timing,
        budget: &Budget,
    ) {
        let (mut unchecked, mut undated) = (Vec::new(), Vec::new());
        for (name, flow) in &mut self.topics {
            let Some(topic) = sample.topics.get(name) else { continue };
            for ((key, log), part) in topic.metadata.keys().zip(&topic.logs).zip(&mut flow.parts) {
                let (Ok(start), Ok(end)) = (log.start.clone(), log.end.clone()) else { continue };
                part.oldest.take_if(|(known, _)| *known != start);
                undated.extend(
                    (start < end && part.oldest.is_none() && !topic.metadata.internal).then(|| key.clone()),
                );
                unchecked.extend((part.hold.is_some() || part.checked_at_end != Some(end)).then_some(key));
            }
        }
        let aside = budget.aside();
        let (stable, times) = tokio::join!(
            client.offsets(unchecked, Position::LastStable, budget),
            client.first_timestamps(undated, &aside)
        );
        for (key, time) in times {
            let start =
                sample.topics.get(&key.topic).and_then(|topic| topic.log(key.partition)?.start.clone().ok());
            self.part(&key).into_iter().for_each(|part| part.oldest = start.zip(time.clone().ok()));
        }
        for (key, stable) in stable {
            let Some((part, stable)) = self.part(&key).zip(stable.ok()) else { continue };
            let is_first = std::mem::replace(&mut part.checked_at_end, part.end).is_none();
            let standing = part.hold.take().filter(|hold| hold.offset == stable);
            part.hold = (Some(stable) < part.end)
                .then(|| standing.unwrap_or_else(|| Hold::new(stable, at, is_first).into()));
        }
        self.name_holders(client, at, timing, &budget.aside()).await;
    }

    async fn name_holders(&mut self, client: &Client, at: i64, timing: Timing, budget: &Budget) {
        let mut nameless = Vec::new();
        for (topic, flow) in &mut self.topics {
            for (partition, hold) in (0..)
                .zip(&mut flow.parts)
                .filter_map(|(partition, part)| Some((partition, part.hold.as_mut()?)))
            {
                if hold.has_lasted(at, timing)
                    && hold.holder.is_none()
                    && hold.asked_at.is_none_or(|asked| at - asked > MINUTE)
                {
                    hold.asked_at = Some(at);
                    nameless.push(TopicPartition { topic: topic.clone(), partition });
                }
            }
        }
        for (key, holder) in transactions::holders(client, nameless, budget).await {
            self.part(&key)
                .and_then(|part| part.hold.as_mut())
                .into_iter()
                .for_each(|hold| hold.holder = Some(holder.clone()));
        }
    }

    fn part(&mut self, key: &TopicPartition) -> Option<&mut Part> {
        self.topics.get_mut(&key.topic)?.parts.get_mut(usize::try_from(key.partition).ok()?)
    }
}
