//! Validates a request for records, and works out which offsets it covers.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::block_in_place;
use weir_base::opaque::CursorLayout;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::named;
use weir_base::{Error, Result, Scope, opaque};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{Range, offsets_in};
use weir_cluster::samples::read_topic_metadata;
use weir_formats::decoding::{RecordDecoder, partitioner_name, producer_profile};
use weir_formats::matching::Matcher;
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, BrowseQuery};
use weir_model::search::{Criteria, Extent};
use weir_protocol::{Budget, Isolation, Position, TopicMetadata};

use super::cursor::Browse;
use super::start::BrowseStart;
use super::unreadable;
use crate::cursors::decode_cursor;
use crate::responses::time_limit;
use crate::scanning::unread_notices;

/// A search would rather wait for a schema than count its records as unevaluable.
pub(super) const REGISTRY_TIMEOUT: Duration = Duration::from_secs(8);
/// If more offsets than this follow the first timestamp at or after `until`, they are searched last.
const MAX_UNDEFERRED_OFFSETS: i64 = 50_000;
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Default)]
pub struct RecordRequest {
    pub cluster: String,
    pub topic: String,
    pub browse: BrowseQuery,
    pub criteria: Criteria,
    pub extent: Extent,
    pub presentation: Presentation,
    /// A stream sets this to get whole records, where a list has them shortened.
    pub is_whole: bool,
}

pub(super) struct ResolvedRequest {
    pub topic: Arc<TopicMetadata>,
    pub browse: Browse,
    pub matcher: Matcher,
    pub notices: Vec<Notice>,
}

impl RecordRequest {
    /// A request that is no search is a browse, which keeps an exact order of time across partitions.
    pub(super) fn is_search(&self) -> bool {
        self.criteria != Criteria::default()
            || self.extent.since.or(self.extent.until).is_some()
            || self.presentation.uncommitted == Some(true)
    }

    pub(super) fn time_limit(&self, default: Duration) -> Result<Duration> {
        time_limit(self.extent.max_seconds, default)
    }

    pub(crate) fn matcher(&self, cluster: &Arc<Cluster>, scope: &Scope) -> Result<Matcher> {
        self.time_limit(Duration::ZERO)?;
        let Extent { min_offset, max_offset, since, until, current, .. } = self.extent;
        let faults = [
            (
                min_offset.into_iter().chain(max_offset).any(|offset| offset < 0),
                "min_offset and max_offset: each must be 0 or more.",
            ),
            (
                min_offset.zip(max_offset).is_some_and(|(min, max)| min > max),
                "max_offset: it is below min_offset.",
            ),
            (since.zip(until).is_some_and(|(since, until)| since >= until), "until: it must be after since."),
            (
                current == Some(true) && self.criteria.key.is_none(),
                "current: it can only be used together with key.",
            ),
            (
                current == Some(true) && self.browse.from.is_some_and(|from| from != BrowseFrom::Latest),
                "current: it can only be used with from=latest.",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
            return Err(Error::invalid(fault));
        }
        let times = since.or(until).map(|_| {
            since.map_or(i64::MIN, timestamp_at_or_after)..until.map_or(i64::MAX, timestamp_at_or_after)
        });
        let what = format!("{} of {}", if self.is_search() { "a search" } else { "the records" }, self.topic);
        block_in_place(|| {
            let mut decoder = RecordDecoder::new(cluster, scope, &self.topic, &self.presentation, &what)?;
            if self.is_whole || self.criteria != Criteria::default() {
                decoder.registry_timeout = REGISTRY_TIMEOUT;
            }
            Matcher::new(decoder, &self.criteria, times)
        })
    }

    /// `transaction_wait` is how long to wait for transactions that are open now to end.
    pub(super) async fn resolve(
        &self,
        cluster: &Arc<Cluster>,
        scope: &Scope,
        transaction_wait: Duration,
        budget: &Budget,
    ) -> Result<ResolvedRequest> {
        let cursor = self.browse.cursor.as_deref();
        let resumed = decode_cursor(&cluster.instance.database, CursorLayout::Browse, cursor).await?;
        self.resolve_from(resumed, cluster, scope, transaction_wait, budget).await
    }

    /// All the offsets that it covers, with the notices about them.
    pub(crate) async fn offsets(
        &self,
        cluster: &Arc<Cluster>,
        scope: &Scope,
        transaction_wait: Duration,
        budget: &Budget,
    ) -> Result<(Vec<Range>, Vec<Notice>)> {
        let ResolvedRequest { browse, notices, .. } =
            self.resolve(cluster, scope, transaction_wait, budget).await?;
        Ok(([browse.ranges, browse.later].concat(), notices))
    }

    /// `resumed` has the offsets to read, if an earlier request has fixed them.
    pub(super) async fn resolve_from(
        &self,
        resumed: Option<Browse>,
        cluster: &Arc<Cluster>,
        scope: &Scope,
        transaction_wait: Duration,
        budget: &Budget,
    ) -> Result<ResolvedRequest> {
        let from = self.browse.from.or((self.extent.current == Some(true)).then_some(BrowseFrom::Latest));
        let query = BrowseQuery { from, ..self.browse.clone() };
        let start = BrowseStart::of(&query)?;
        let resumed = resumed.map(|browse| browse.agreeing_with(&query, self.fingerprint())).transpose()?;
        let topic = read_topic_metadata(&cluster.client, scope, &self.topic, budget)
            .await?
            .map_err(|cause| unreadable(&self.topic, &cause))?;
        let matcher = self.matcher(cluster, scope)?;
        let mut notices = Vec::new();
        let browse = match resumed {
            Some(browse) => browse.checked_against(cluster, &topic, &mut notices)?,
            None => {
                let mut browse = start
                    .locate(cluster, &topic, self.is_uncommitted(), &budget.half(), &mut notices)
                    .await?;
                browse.criteria = self.fingerprint();
                self.limit_to_offsets(
                    &mut browse,
                    self.key_partitions(&matcher, cluster, &topic, &mut notices).await,
                );
                let has_waited =
                    !self.is_uncommitted() && !browse.held.is_empty() && !transaction_wait.is_zero();
                if has_waited {
                    self.await_transactions(&mut browse, cluster, &topic, transaction_wait).await;
                }
                self.limit_to_times(&mut browse, has_waited, cluster, &topic, &mut notices).await;
                browse
            }
        };
        notices.extend(browse.held_notice().filter(|_| !self.is_uncommitted()));
        Ok(ResolvedRequest { topic, browse, matcher, notices })
    }

    /// Whether some of the requested offsets are unreadable, or held back by a transaction.
    pub(super) fn begins_incomplete(&self, browse: &Browse) -> bool {
        !browse.unread.is_empty() || !(browse.held.is_empty() || self.is_uncommitted())
    }

    pub(super) fn is_uncommitted(&self) -> bool {
        self.presentation.uncommitted == Some(true)
    }

    /// A digest of the criteria. A cursor that was continued with other criteria would give the wrong
    /// records.
    pub(super) fn fingerprint(&self) -> [u8; 4] {
        let Criteria { contains, within, key, filter, origin, cause, .. } = &self.criteria;
        let Extent { since, until, current, .. } = &self.extent;
        let asked = (
            contains,
            within.map(|within| within.as_str()),
            key,
            (filter, origin, cause),
            since,
            until,
            *current == Some(true),
            self.is_uncommitted(),
        );
        opaque::digest(&serde_json::to_string(&asked).unwrap_or_default())
            .first_chunk()
            .copied()
            .unwrap_or_default()
    }

    /// The partitions to which the topic's producers send the key, if only those are to be read.
    pub(super) async fn key_partitions(
        &self,
        matcher: &Matcher,
        cluster: &Arc<Cluster>,
        topic: &TopicMetadata,
        notices: &mut Vec<Notice>,
    ) -> Option<Vec<i32>> {
        let encodings =
            &matcher.key.as_ref().filter(|_| self.criteria.key_partition == Some(true))?.encodings;
        let profile = producer_profile(cluster, topic, &cluster.live_budget()).await;
        if encodings.is_empty() || (profile.has_encoded_keys && self.presentation.key_format.is_none()) {
            let message = "Every partition was read, because Weir can't work out the partition of an \
                           encoded key from its decoded text.";
            notices.push(Notice::new("key_partition", message));
            return None;
        }
        let partitions =
            encodings.iter().map(|key| profile.partitioner.partition_of(key, topic.partitions.len()));
        let partitions = Vec::from_iter(std::collections::BTreeSet::from_iter(partitions));
        let message = format!(
            "Only {} was read, because that is where {} would put this key. Records from other clients, or \
             from before partitions were added, may have the key on another partition.",
            named("partition", &partitions),
            partitioner_name(profile.partitioner)
        );
        notices.push(Notice::new("key_partition", message));
        Some(partitions)
    }

    fn limit_to_offsets(&self, browse: &mut Browse, partitions: Option<Vec<i32>>) {
        let min_offset = self.extent.min_offset.unwrap_or(0);
        let end = self.extent.max_offset.map_or(i64::MAX, |max| max.saturating_add(1));
        let is_wanted =
            |partition: &i32| partitions.as_ref().is_none_or(|partitions| partitions.contains(partition));
        let narrowed = |range: &Range| {
            Range::new(range.partition, range.low.max(min_offset), range.high.min(end))
                .filter(|_| is_wanted(&range.partition))
        };
        browse.ranges = browse.ranges.iter().filter_map(narrowed).collect();
        browse.held.retain(|held| narrowed(held).is_some());
        browse.unread.retain(is_wanted);
    }

    /// Waits for open transactions. On a transactional topic one is nearly always open, and soon ends.
    async fn await_transactions(
        &self,
        browse: &mut Browse,
        cluster: &Cluster,
        topic: &TopicMetadata,
        transaction_wait: Duration,
    ) {
        let waiting = Budget::new(transaction_wait);
        let end = self.extent.max_offset.map_or(i64::MAX, |max| max.saturating_add(1));
        let min_offset = self.extent.min_offset.max(self.browse.offset).unwrap_or(0);
        while !browse.held.is_empty() && !waiting.remaining().is_zero() {
            tokio::time::sleep(POLL_INTERVAL).await;
            let keys = browse.held.iter().map(|held| topic.key(held.partition)).collect();
            let stable = cluster.client.offsets(keys, Position::LastStable, &cluster.live_budget()).await;
            let is_free = |held: &mut Range| matches!(stable.get(&topic.key(held.partition)), Some(Ok(stable)) if *stable >= held.high.min(end));
            for freed in browse.held.extract_if(.., is_free) {
                match browse.ranges.binary_search_by_key(&freed.partition, |range| range.partition) {
                    Ok(index) => browse.ranges[index].high = freed.high.min(end),
                    Err(index) => {
                        let range =
                            Range::new(freed.partition, freed.low.max(min_offset), freed.high.min(end));
                        browse.ranges.splice(index..index, range);
                    }
                }
            }
        }
    }

    /// No record before the first timestamp at or after `since` can match. After the first at or after
    /// `until` few do, but any may: timestamps need not rise, and a transaction's marker has the broker's
    /// time.
    async fn limit_to_times(
        &self,
        browse: &mut Browse,
        has_waited: bool,
        cluster: &Cluster,
        topic: &TopicMetadata,
        notices: &mut Vec<Notice>,
    ) {
        let budget = cluster.live_budget();
        let keys = Vec::from_iter(browse.ranges.iter().map(|range| topic.key(range.partition)));
        let look_up = async |time: Option<weir_model::Time>| match time {
            Some(time) => {
                cluster
                    .client
                    .offsets_at_time(
                        keys.clone(),
                        timestamp_at_or_after(time),
                        Isolation::Uncommitted,
                        &budget,
                    )
                    .await
            }
            None => Default::default(),
        };
        let (mut since, mut until) = tokio::join!(
            look_up(self.extent.since.max(self.browse.time.filter(|_| has_waited))),
            look_up(self.extent.until)
        );
        let mut whole = Vec::new();
        let mut likely = Vec::new();
        let mut later = Vec::new();
        let mut unread = Vec::new();
        for &Range { partition, low, high } in &browse.ranges {
            let key = topic.key(partition);
            let Ok(since) = since.remove(&key).transpose().map_err(|cause| unread.push((partition, cause)))
            else {
                continue;
            };
            let low = low.max(since.map_or(0, |found| found.unwrap_or(high))).min(high);
            let cut = until.remove(&key).and_then(Result::ok).flatten().unwrap_or(high).clamp(low, high);
            whole.extend(Range::new(partition, low, high));
            likely.extend(Range::new(partition, low, cut));
            later.extend(Range::new(partition, cut, high));
        }
        // A key's current record is its last in the log, so that needs the log's own order.
        let is_split = offsets_in(&later) > MAX_UNDEFERRED_OFFSETS
            && !likely.is_empty()
            && self.extent.current != Some(true);
        (browse.ranges, browse.later) = if is_split { (likely, later) } else { (whole, Vec::new()) };
        browse.unread.extend(unread.iter().map(|(partition, _)| *partition));
        notices.extend(unread_notices(unread));
    }
}
