//! Combines a group's members and commits with the log offsets of the topics that it consumes.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_base::by_partition::ByPartition;
use weir_model::Figure;
use weir_model::groups::GroupState;
use weir_protocol::{Error, GroupDescription, GroupKind, GroupListing, GroupMember, GroupOffset, Result};

use super::group_requests::FetchedGroup;
use super::lag::{LagSource, PartitionLag, PartitionOffsets, TopicLag};
use super::topics::TopicOutcomes;

#[derive(Debug, PartialEq)]
pub struct GroupSnapshot {
    pub listing: GroupListing,
    pub state: GroupState,
    pub description: Result<GroupDescription>,
    pub offsets_failure: Option<Error>,
    /// Sorted by topic name.
    pub topics: Vec<TopicLag>,
    /// The topics that the previous snapshot had and this one lacks. They are kept because an ACL can reach
    /// the coordinator before it reaches the other brokers.
    dropped_topics: Vec<TopicLag>,
}

/// The group's own data for one partition: its committed offset and the members assigned to it.
#[derive(Default)]
struct PartitionEntry<'a> {
    offset: Option<&'a GroupOffset>,
    owners: Vec<usize>,
}

/// The group's data for each of its topics. Every known partition of a topic has an entry from the start.
struct TopicEntries<'a> {
    by_topic: BTreeMap<&'a Arc<str>, ByPartition<PartitionEntry<'a>>>,
    topics: &'a TopicOutcomes,
}

impl<'a> TopicEntries<'a> {
    fn on(&mut self, name: &'a Arc<str>) -> &mut ByPartition<PartitionEntry<'a>> {
        self.by_topic.entry(name).or_insert_with(|| {
            let known = self.topics.get(name).and_then(|topic| topic.as_ref().ok());
            let partitions = known.map_or(&[][..], |topic| &topic.metadata.partitions);
            partitions.iter().map(|partition| (partition.partition, PartitionEntry::default())).collect()
        })
    }
}

impl GroupSnapshot {
    pub fn assemble(fetched: FetchedGroup, earlier: Option<&Self>, topics: &TopicOutcomes) -> Self {
        let lags = collect_entries(&fetched, earlier, topics)
            .by_topic
            .into_iter()
            .map(|(name, entries)| on_topic(&fetched, name, entries, topics));
        let topics: Vec<_> = lags.collect();
        let had = earlier.into_iter().flat_map(|earlier| &earlier.topics);
        let dropped_topics =
            had.filter(|had| topics.binary_search_by(|has| has.topic.cmp(&had.topic)).is_err());
        let dropped_topics = dropped_topics.cloned().collect();
        let FetchedGroup { listing, description, offsets } = fetched;
        let state =
            parse_state(description.as_ref().map_or(&listing.state, |description| &description.state));
        Self { listing, state, description, offsets_failure: offsets.err(), topics, dropped_topics }
    }

    /// The snapshot for when the coordinator can't be asked. It keeps the same topics, but has no figures.
    pub fn unreadable(&self, cause: &Error, topics: &TopicOutcomes) -> Self {
        let listing = self.remembered_listing();
        Self::assemble(
            FetchedGroup { listing, description: Err(cause.clone()), offsets: Err(cause.clone()) },
            Some(self),
            topics,
        )
    }

    /// The listing to use when no broker lists the group. The name and type still hold, but the state does
    /// not.
    pub fn remembered_listing(&self) -> GroupListing {
        GroupListing { state: String::new(), ..self.listing.clone() }
    }

    pub fn on(&self, topic: &str) -> Option<&TopicLag> {
        self.topics.get(self.topics.binary_search_by(|lag| (*lag.topic).cmp(topic)).ok()?)
    }

    /// The group's current topics, and those of the previous snapshot.
    pub(super) fn recent_topics(&self) -> impl Iterator<Item = &TopicLag> {
        self.topics.iter().chain(&self.dropped_topics)
    }

    /// The lag over some of its topics.
    pub fn lag_over<'a>(&self, topics: impl Iterator<Item = &'a TopicLag> + Clone) -> Figure {
        match &self.offsets_failure {
            Some(cause) => Figure::unavailable(format!("The group's offsets could not be read: {cause}.")),
            None => super::lag::sum_of_lag(topics),
        }
    }

    pub fn members(&self) -> &[GroupMember] {
        self.description.as_ref().map_or(&[], |description| &description.members)
    }
}

fn collect_entries<'a>(
    fetched: &'a FetchedGroup,
    earlier: Option<&'a GroupSnapshot>,
    topics: &'a TopicOutcomes,
) -> TopicEntries<'a> {
    let mut entries = TopicEntries { by_topic: BTreeMap::new(), topics };
    for run in fetched.offsets_by_topic() {
        let partitions = entries.on(&run[0].key.topic);
        run.iter().for_each(|offset| {
            partitions.get_or(offset.key.partition, PartitionEntry::default).offset = Some(offset)
        });
    }
    let members = fetched.description.iter().flat_map(|description| &description.members);
    for (index, member) in members.enumerate() {
        for key in member.assignment.iter().flatten() {
            entries.on(&key.topic).get_or(key.partition, PartitionEntry::default).owners.push(index);
        }
    }
    // Kafka silently omits a denied topic's offsets, so only the earlier snapshot shows that they are
    // missing.
    for lag in earlier.into_iter().flat_map(GroupSnapshot::recent_topics) {
        let may_be_denied = match topics.get(&lag.topic) {
            Some(Ok(topic)) => topic.logs.iter().any(|log| log.end.as_ref().is_err_and(Error::is_denied)),
            Some(Err(cause)) => !cause.is_unknown_topic(),
            None => false,
        };
        if may_be_denied || fetched.offsets.is_err() {
            let partitions = entries.on(&lag.topic);
            lag.partitions.iter().for_each(|partition_lag| {
                _ = partitions.get_or(partition_lag.partition, PartitionEntry::default)
            });
        }
    }
    entries
}

fn on_topic(
    fetched: &FetchedGroup,
    name: &Arc<str>,
    entries: ByPartition<PartitionEntry>,
    topics: &TopicOutcomes,
) -> TopicLag {
    static LEFT_OUT: Result<i64> = Err(Error::LeftOut);
    let topic = topics.get(name).map_or(Err(&Error::LeftOut), Result::as_ref);

    let partition_lags =
        entries.into_entries().into_iter().map(|(partition, PartitionEntry { offset, owners })| {
            let offsets = PartitionOffsets {
                committed: match &fetched.offsets {
                    Ok(_) => offset.map_or(Ok(None), |offset| offset.offset.clone()),
                    Err(cause) => Err(cause.clone()),
                },
                log: topic.map(|topic| {
                    topic.log(partition).map_or((&LEFT_OUT, &LEFT_OUT), |log| (&log.start, &log.end))
                }),
                lag_source: match fetched.listing.kind {
                    GroupKind::Share => LagSource::Broker(offset.and_then(|offset| offset.lag)),
                    _ => LagSource::Offsets,
                },
            };
            PartitionLag { owners, ..PartitionLag::of(partition, offsets) }
        });
    TopicLag::new(name.clone(), partition_lags.collect())
}

/// Reads Kafka's `PreparingRebalance` as well as Weir's `preparing_rebalance`.
pub fn parse_state(written: &str) -> GroupState {
    let letters = |word: &str| word.replace('_', "").to_ascii_lowercase();
    let written = letters(written);
    GroupState::ALL
        .iter()
        .copied()
        .find(|state| letters(state.as_str()) == written)
        .unwrap_or(GroupState::Unknown)
}
