//! What is left of a search of several topics. It is also the search's cursor.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::wording::{by_cause, named, prefix};
use weir_model::search::{SearchedTopics, UnfinishedTopic};
use weir_model::{Notice, Time};
use weir_protocol::TopicMetadata;

use super::earliest::Place;

const MAX_UNFINISHED: usize = 500;
const MAX_REASON_BYTES: usize = 300;
const MAX_NOTICES: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Plan {
    /// A digest of the cluster, the patterns and the criteria.
    pub asked: [u8; 8],
    pub matching: u32,
    /// They are in order of name. Those that have been searched whole are left out of later pages.
    pub topics: Vec<TopicPlan>,
    /// The timestamp of the last record that was given.
    pub last_time: Option<Time>,
    /// What was noticed about the topics at the start. Every page says it.
    pub remarks: Vec<Notice>,
    /// A topic that was asked for by its name is not there. It may be misspelt.
    pub lacks_named_topic: bool,
    /// Whether there has been a topic on which the criteria could be evaluated, and one on which they could not.
    pub has_fitted: bool,
    pub has_not_fitted: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct TopicPlan {
    pub name: String,
    pub id: Option<[u8; 16]>,
    /// They are in order of their numbers.
    pub partitions: Vec<PartitionPlan>,
    pub is_begun: bool,
    /// Why records of it are missed for good, as sentences.
    pub missed: Option<String>,
    #[serde(skip)]
    pub metadata: Option<Arc<TopicMetadata>>,
    /// It could not be read the last time, so the others are tried first.
    pub has_failed: bool,
    /// The timestamp of its earliest match that had no room. The topics are read in this order, so that few matches
    /// are kept only to be dropped again.
    pub next_time: Option<i64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct PartitionPlan {
    pub partition: i32,
    /// The next offset to read. Between pages, no match before it is still to be given.
    pub low: i64,
    pub high: i64,
    /// Its records have been stamped at or after `until` for a while, so the rest is read last.
    pub is_deferred: bool,
    /// The offsets from `low` on that have been given already, in order. Timestamps need not rise.
    pub given: Vec<i64>,
    /// The first and the last match that has been found, and has no room on this page.
    #[serde(skip)]
    pub passed_over: Option<(i64, i64)>,
    /// How many offsets in a row have been too late for this page.
    #[serde(skip)]
    pub late_offsets: i64,
}

impl Plan {
    pub fn pass_over(&mut self, place: Place) {
        let topic = &mut self.topics[place.topic];
        topic.next_time = Some(topic.next_time.map_or(place.time, |time| time.min(place.time)));
        let passed_over = &mut topic.partitions[place.partition].passed_over;
        let (first, last) = passed_over.unwrap_or((place.offset, place.offset));
        *passed_over = Some((first.min(place.offset), last.max(place.offset)));
    }

    /// The indexes of the topics, with the one to read first at the end.
    pub fn reading_order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.topics.len());
        order.sort_by_key(|index| {
            Reverse((self.topics[*index].has_failed, self.topics[*index].next_time, *index))
        });
        order
    }

    /// As with a misspelt field, whose finding nothing must not be mistaken for a result.
    pub fn fits_no_topic(&self) -> bool {
        self.has_not_fitted && !self.has_fitted
    }

    pub fn partitions(&self) -> impl Iterator<Item = &PartitionPlan> {
        self.topics.iter().flat_map(|topic| &topic.partitions)
    }

    pub fn offsets_left(&self) -> i64 {
        self.partitions().fold(0, |sum, partition| sum.saturating_add(partition.high - partition.low))
    }

    /// Without any topic, "no match" would be no answer.
    pub fn is_incomplete(&self) -> bool {
        self.matching == 0 || self.lacks_named_topic || self.topics.iter().any(|topic| topic.missed.is_some())
    }

    /// Ends a page: each partition goes back to the first match that was not given.
    pub fn settle(&mut self) {
        for topic in &mut self.topics {
            topic.partitions.iter_mut().for_each(PartitionPlan::settle);
            topic.partitions.retain(|partition| partition.low < partition.high);
        }
        self.topics.retain(|topic| topic.has_offsets_left() || topic.missed.is_some());
    }

    pub fn searched(&self) -> SearchedTopics {
        let mut unfinished =
            Vec::from_iter(self.topics.iter().filter(|it| it.has_offsets_left() || it.missed.is_some()));
        unfinished.sort_by_key(|topic| (topic.missed.is_none(), &topic.name));
        let present = |topic: &&TopicPlan| UnfinishedTopic {
            topic: topic.name.clone(),
            partly: topic.is_begun,
            reason: topic.missed.clone(),
        };
        SearchedTopics {
            matching: self.matching.into(),
            whole: i64::from(self.matching) - unfinished.len() as i64,
            unfinished: unfinished.iter().take(MAX_UNFINISHED).map(present).collect(),
        }
    }

    pub fn notices(&self) -> Vec<Notice> {
        let missed = self.topics.iter().filter_map(|topic| {
            Some((&topic.name, (topic.is_begun || topic.has_offsets_left(), topic.missed.as_ref()?)))
        });
        let notices = by_cause(missed).into_iter().take(MAX_NOTICES).map(|((is_partly, reason), topics)| {
            let (code, verb) = if is_partly {
                ("topics_partly_searched", "only partly")
            } else {
                ("topics_not_searched", "not")
            };
            let tense = if topics.len() == 1 { "was" } else { "were" };
            Notice::new(code, format!("The {} {tense} {verb} searched. {reason}", named("topic", &topics)))
        });
        self.remarks.iter().cloned().chain(notices).collect()
    }
}

impl TopicPlan {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn has_offsets_left(&self) -> bool {
        self.partitions
            .iter()
            .any(|partition| partition.low < partition.high || partition.passed_over.is_some())
    }

    /// The first reason is kept.
    pub fn miss(&mut self, reason: &str) {
        self.missed.get_or_insert_with(|| prefix(reason, MAX_REASON_BYTES).to_owned());
    }

    pub fn give_up(&mut self, reason: &str) {
        self.miss(reason);
        self.partitions.clear();
    }
}

impl PartitionPlan {
    fn settle(&mut self) {
        if let Some((first, last)) = self.passed_over.take() {
            self.high = if self.low < self.high { self.high } else { last + 1 };
            self.low = first;
            self.is_deferred = false;
        }
        self.late_offsets = 0;
        self.given.retain(|offset| (self.low..self.high).contains(offset));
        self.given.sort_unstable();
    }
}
