//! A group joined with the logs that it reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_model::groups::GroupState;
use weir_protocol::{Error, GroupDescription, GroupKind, GroupListing, GroupMember, GroupOffset, Result};

use super::lag::{CountedBy, Observed, Standing, TopicLag};
use super::reading::GroupReading;
use crate::by_partition::ByPartition;
use crate::topics::Topics;

#[derive(Debug, PartialEq)]
pub(crate) struct GroupSnapshot {
    pub listing: GroupListing,
    pub state: GroupState,
    pub description: Result<GroupDescription>,
    pub offsets_failure: Option<Error>,
    /// In order of name.
    pub topics: Vec<TopicLag>,
    /// Those that it had a reading ago. An ACL can reach its coordinator before it reaches the other brokers.
    departed: Vec<TopicLag>,
}

/// What a group itself says about one partition.
#[derive(Default)]
struct Claim<'a> {
    offset: Option<&'a GroupOffset>,
    owners: Vec<usize>,
}

/// What it says about each of its topics. Every partition that a topic is known to have is there from the start.
struct Claims<'a> {
    by_topic: BTreeMap<&'a Arc<str>, ByPartition<Claim<'a>>>,
    topics: &'a Topics,
}

impl<'a> Claims<'a> {
    fn on(&mut self, name: &'a Arc<str>) -> &mut ByPartition<Claim<'a>> {
        self.by_topic.entry(name).or_insert_with(|| {
            let known = self.topics.get(name).and_then(|topic| topic.as_ref().ok());
            let partitions = known.map_or(&[][..], |topic| &topic.metadata.partitions);
            partitions.iter().map(|partition| (partition.partition, Claim::default())).collect()
        })
    }
}

impl GroupSnapshot {
    pub fn assemble(reading: GroupReading, earlier: Option<&Self>, topics: &Topics) -> Self {
        let lags = claims(&reading, earlier, topics)
            .by_topic
            .into_iter()
            .map(|(name, claims)| on_topic(&reading, name, claims, topics));
        let topics: Vec<_> = lags.collect();
        let had = earlier.into_iter().flat_map(|earlier| &earlier.topics);
        let departed = had.filter(|had| topics.binary_search_by(|has| has.topic.cmp(&had.topic)).is_err());
        let departed = departed.cloned().collect();
        let GroupReading { listing, description, offsets } = reading;
        let state =
            parse_state(description.as_ref().map_or(&listing.state, |description| &description.state));
        Self { listing, state, description, offsets_failure: offsets.err(), topics, departed }
    }

    /// The group when its coordinator can't be asked: still there, on the same topics, with no figures.
    pub fn unreadable(&self, cause: &Error, topics: &Topics) -> Self {
        let listing = self.remembered_listing();
        Self::assemble(
            GroupReading { listing, description: Err(cause.clone()), offsets: Err(cause.clone()) },
            Some(self),
            topics,
        )
    }

    /// Its name and type still hold when nobody lists it. Its state does not.
    pub fn remembered_listing(&self) -> GroupListing {
        GroupListing { state: String::new(), ..self.listing.clone() }
    }

    pub fn on(&self, topic: &str) -> Option<&TopicLag> {
        self.topics.get(self.topics.binary_search_by(|lag| (*lag.topic).cmp(topic)).ok()?)
    }

    /// Every topic that it has, or has just had.
    pub(super) fn recent_topics(&self) -> impl Iterator<Item = &TopicLag> {
        self.topics.iter().chain(&self.departed)
    }

    pub fn members(&self) -> &[GroupMember] {
        self.description.as_ref().map_or(&[], |description| &description.members)
    }
}

fn claims<'a>(
    reading: &'a GroupReading,
    earlier: Option<&'a GroupSnapshot>,
    topics: &'a Topics,
) -> Claims<'a> {
    let mut claims = Claims { by_topic: BTreeMap::new(), topics };
    for run in reading.offsets_by_topic() {
        let partitions = claims.on(&run[0].key.topic);
        run.iter()
            .for_each(|offset| partitions.get_or(offset.key.partition, Claim::default).offset = Some(offset));
    }
    let members = reading.description.iter().flat_map(|description| &description.members);
    for (index, member) in members.enumerate() {
        for key in member.assignment.iter().flatten() {
            claims.on(&key.topic).get_or(key.partition, Claim::default).owners.push(index);
        }
    }
    // Kafka drops a denied topic's offsets without a word, so only memory shows that the sum lacks it.
    for lag in earlier.into_iter().flat_map(GroupSnapshot::recent_topics) {
        let may_be_denied = match topics.get(&lag.topic) {
            Some(Ok(topic)) => topic.logs.iter().any(|log| log.end.as_ref().is_err_and(Error::is_denied)),
            Some(Err(cause)) => !cause.is_unknown_topic(),
            None => false,
        };
        if may_be_denied || reading.offsets.is_err() {
            let partitions = claims.on(&lag.topic);
            lag.partitions
                .iter()
                .for_each(|standing| _ = partitions.get_or(standing.partition, Claim::default));
        }
    }
    claims
}

fn on_topic(
    reading: &GroupReading,
    name: &Arc<str>,
    claims: ByPartition<Claim>,
    topics: &Topics,
) -> TopicLag {
    static LEFT_OUT: Result<i64> = Err(Error::LeftOut);
    let topic = topics.get(name).map_or(Err(&Error::LeftOut), Result::as_ref);

    let standings = claims.into_entries().into_iter().map(|(partition, Claim { offset, owners })| {
        let observed = Observed {
            committed: match &reading.offsets {
                Ok(_) => offset.map_or(Ok(None), |offset| offset.offset.clone()),
                Err(cause) => Err(cause.clone()),
            },
            log: topic.map(|topic| {
                topic.log(partition).map_or((&LEFT_OUT, &LEFT_OUT), |log| (&log.start, &log.end))
            }),
            counted_by: match reading.listing.kind {
                GroupKind::Share => CountedBy::Broker(offset.and_then(|offset| offset.lag)),
                _ => CountedBy::Offsets,
            },
        };
        Standing { owners, ..Standing::of(partition, observed) }
    });
    TopicLag::new(name.clone(), standings.collect())
}

/// Reads Kafka's `PreparingRebalance` as well as Weir's `preparing_rebalance`.
pub(crate) fn parse_state(written: &str) -> GroupState {
    let letters = |word: &str| word.replace('_', "").to_ascii_lowercase();
    let written = letters(written);
    GroupState::ALL
        .iter()
        .copied()
        .find(|state| letters(state.as_str()) == written)
        .unwrap_or(GroupState::Unknown)
}
