//! The cursor of a browse, which holds the offsets that are left. The first page fixes the end offsets, so
//! paging ends however busy the topic is.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::opaque::{self, invalid_cursor};
use weir_base::wording::{listed, named};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::Range;
use weir_model::Notice;
use weir_model::records::{BrowseFrom, BrowseQuery};
use weir_protocol::{OpenWrite, TopicMetadata};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Browse {
    /// Ties the cursor to one topic of one cluster.
    subject: [u8; 8],
    topic_id: Option<[u8; 16]>,
    /// A digest of what is searched for.
    pub criteria: [u8; 4],
    /// `None` means all partitions.
    pub partition: Option<i32>,
    pub newest_first: bool,
    /// The offsets not yet returned.
    pub ranges: Vec<Range>,
    /// The offsets where a match is unlikely, which are searched once `ranges` is done.
    pub later: Vec<Range>,
    /// Offsets that open transactions held back when the browse began.
    pub held: Vec<Range>,
    /// Partitions whose bounds could not be read when it began.
    pub unread: Vec<i32>,
}

impl Browse {
    pub fn new(cluster: &Cluster, topic: &TopicMetadata, partition: Option<i32>, newest_first: bool) -> Self {
        let subject = opaque::digest(&format!("{} {}", cluster.id, topic.name))
            .first_chunk()
            .copied()
            .unwrap_or_default();
        Self {
            subject,
            topic_id: topic.id,
            criteria: [0; 4],
            partition,
            newest_first,
            ranges: vec![],
            later: vec![],
            held: vec![],
            unread: vec![],
        }
    }

    /// Returns `None` if nothing is left to read.
    pub fn continued(self, ranges: Vec<Range>, later: Vec<Range>) -> Option<Self> {
        let (ranges, later) = if ranges.is_empty() { (later, ranges) } else { (ranges, later) };
        (!ranges.is_empty()).then_some(Self { ranges, later, ..self })
    }

    /// A request may repeat the browse's parameters or leave them out, but not change them.
    pub fn agreeing_with(self, query: &BrowseQuery, criteria: [u8; 4]) -> Result<Self> {
        if criteria != self.criteria {
            return Err(invalid_cursor("it was made for another search; send it with the same criteria"));
        }
        let same_partition = query.partition.is_none() || query.partition == self.partition;
        let same_direction = query.from.is_none_or(|from| (from == BrowseFrom::Latest) == self.newest_first);
        if same_partition && same_direction {
            Ok(self)
        } else {
            Err(invalid_cursor("it was made for another partition or direction"))
        }
    }

    /// Anyone can make up a cursor, so nothing in it is trusted.
    pub fn checked_against(
        self,
        cluster: &Cluster,
        topic: &TopicMetadata,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let expected = Self::new(cluster, topic, self.partition, self.newest_first);
        let is_valid = |range: &Range| {
            topic.partition(range.partition).is_some()
                && 0 <= range.low
                && range.low < range.high
                && range.high < i64::MAX
        };
        if self.subject != expected.subject {
            return Err(invalid_cursor("it belongs to another topic"));
        }
        if self.topic_id != expected.topic_id {
            return Err(invalid_cursor("the topic has been deleted and created again"));
        }
        let are_valid = |ranges: &Vec<Range>| {
            ranges.iter().all(is_valid) && ranges.is_sorted_by(|a, b| a.partition < b.partition)
        };
        if ![&self.ranges, &self.later, &self.held].into_iter().all(are_valid) {
            return Err(invalid_cursor("it does not match this topic's partitions"));
        }
        if !self.unread.is_empty() {
            let message = format!(
                "These results do not include {}, which could not be read when the first page was \
                 requested.",
                named("partition", &self.unread)
            );
            notices.push(Notice::new("partitions_unread", message));
        }
        Ok(self)
    }

    /// For each partition that open transactions hold back, returns the first held offset and the open
    /// writes. Brokers before 3.0 do not report the writes.
    pub async fn open_writes(
        &self,
        cluster: &Cluster,
        topic: &TopicMetadata,
    ) -> HashMap<i32, (i64, Vec<OpenWrite>)> {
        let keys = self.held.iter().map(|held| topic.key(held.partition)).collect();
        let mut open = cluster.client.open_writes(keys, &cluster.live_budget()).await;
        let mut writes =
            |partition| open.remove(&topic.key(partition)).and_then(Result::ok).unwrap_or_default();
        self.held.iter().map(|held| (held.partition, (held.low, writes(held.partition)))).collect()
    }

    pub fn held_notice(&self) -> Option<Notice> {
        let place = |held: &Range| {
            format!("offset {} on partition {} (the log ends at {})", held.low, held.partition, held.high)
        };
        let places = Some(listed(self.held.iter().map(place))).filter(|places| !places.is_empty())?;
        let message = format!(
            "An open transaction starts at {places}. Records from there on stay hidden until it is \
             committed or aborted."
        );
        Some(Notice::new("open_transaction", message))
    }
}
