//! From what a request asks for to the offsets that it covers.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::block_in_place;
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, BrowseQuery};
use weir_model::search::{Criteria, Extent};
use weir_protocol::{Budget, Isolation, TopicMetadata, partition_of_key};

use super::cursor::{Browse, Range, open_cursor};
use super::start::{Start, unread_notices};
use super::{first_stamp_from, unreadable};
use crate::clusters::Cluster;
use crate::decoding::Lens;
use crate::matching::Matcher;
use crate::wording::named;
use crate::{Error, Result, Scope, opaque, topics};

/// A search would rather wait for a schema than count its records as unevaluable.
const REGISTRY_PATIENCE: Duration = Duration::from_secs(8);

#[derive(Debug, Clone, Default)]
pub struct RecordRequest {
    pub cluster: String,
    pub topic: String,
    pub browse: BrowseQuery,
    pub criteria: Criteria,
    pub extent: Extent,
    pub presentation: Presentation,
}

pub(super) struct Setting {
    pub topic: Arc<TopicMetadata>,
    pub browse: Browse,
    pub matcher: Matcher,
    pub notices: Vec<Notice>,
}

impl RecordRequest {
    /// Otherwise it is a browse, which keeps an exact order of time across partitions.
    pub(super) fn is_search(&self) -> bool {
        self.criteria != Criteria::default()
            || self.extent.since.or(self.extent.until).is_some()
            || self.presentation.uncommitted == Some(true)
    }

    pub(super) fn time_limit(&self, usual: Duration) -> Result<Duration> {
        match self.extent.max_seconds {
            None => Ok(usual),
            Some(seconds @ 1..=600) => Ok(Duration::from_secs(seconds as u64)),
            Some(_) => Err(Error::invalid("max_seconds: it must be from 1 to 600.")),
        }
    }

    pub(super) fn matcher(&self, cluster: &Cluster, scope: &Scope) -> Result<Matcher> {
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
            (current == Some(true) && self.criteria.key.is_none(), "current: it goes with key."),
            (
                current == Some(true) && self.browse.from.is_some_and(|from| from != BrowseFrom::Latest),
                "current: it reads from the latest.",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
            return Err(Error::invalid(fault));
        }
        let times = since
            .or(until)
            .map(|_| since.map_or(i64::MIN, first_stamp_from)..until.map_or(i64::MAX, first_stamp_from));
        let what = format!("{} of {}", if self.is_search() { "a search" } else { "the records" }, self.topic);
        block_in_place(|| {
            let mut lens = Lens::new(cluster, scope, &self.topic, &self.presentation, &what)?;
            if self.criteria.filter.is_some() || self.criteria.contains.is_some() {
                lens.patience = REGISTRY_PATIENCE;
            }
            Matcher::new(lens, &self.criteria, times)
        })
    }

    pub(super) async fn settle(&self, cluster: &Cluster, scope: &Scope, budget: &Budget) -> Result<Setting> {
        let from = self.browse.from.or((self.extent.current == Some(true)).then_some(BrowseFrom::Latest));
        let query = BrowseQuery { from, ..self.browse.clone() };
        let start = Start::of(&query)?;
        let resumed = match &query.cursor {
            Some(cursor) => Some(
                open_cursor(&cluster.database, cursor).await?.agreeing_with(&query, self.fingerprint())?,
            ),
            None => None,
        };
        let topic = topics::read_metadata(&cluster.client, scope, &self.topic, budget)
            .await?
            .map_err(|cause| unreadable(&self.topic, &cause))?;
        let (matcher, mut notices) = (self.matcher(cluster, scope)?, Vec::new());
        let browse = match resumed {
            Some(browse) => browse.checked_against(cluster, &topic, &mut notices)?,
            None => {
                let mut browse = start
                    .locate(cluster, &topic, self.is_uncommitted(), &budget.half(), &mut notices)
                    .await?;
                browse.criteria = self.fingerprint();
                self.narrow(&mut browse, &matcher, cluster, &topic, &mut notices).await;
                browse
            }
        };
        notices.extend(browse.held_notice().filter(|_| !self.is_uncommitted()));
        Ok(Setting { topic, browse, matcher, notices })
    }

    fn is_uncommitted(&self) -> bool {
        self.presentation.uncommitted == Some(true)
    }

    /// A cursor that went on with other criteria would give records that the search does not want.
    fn fingerprint(&self) -> [u8; 4] {
        let (Criteria { contains, within, key, filter, .. }, Extent { since, until, current, .. }) =
            (&self.criteria, &self.extent);
        let asked = (
            contains,
            within.map(|within| within.as_str()),
            key,
            filter,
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

    /// The partitions to which Java's producer sends the key, if only those are to be read.
    pub(super) fn key_partitions(&self, matcher: &Matcher, topic: &TopicMetadata) -> Option<Vec<i32>> {
        let forms = matcher.keys.as_ref().filter(|_| self.criteria.key_partition == Some(true))?;
        let partitions: std::collections::BTreeSet<_> =
            forms.iter().map(|key| partition_of_key(key, topic.partitions.len())).collect();
        Some(partitions.into_iter().collect())
    }

    async fn narrow(
        &self,
        browse: &mut Browse,
        matcher: &Matcher,
        cluster: &Cluster,
        topic: &TopicMetadata,
        notices: &mut Vec<Notice>,
    ) {
        if let Some(partitions) = self.key_partitions(matcher, topic) {
            browse.ranges.retain(|range| partitions.contains(&range.partition));
            let message = format!(
                "Only {} was read, as Java's producer would choose. Other clients, and records from before \
                 partitions were added, may have the key elsewhere.",
                named("partition", &partitions)
            );
            notices.push(Notice::new("key_partition", message));
        }
        let (budget, keys) = (
            Budget::new(cluster.live_deadline),
            browse.ranges.iter().map(|range| topic.key(range.partition)).collect::<Vec<_>>(),
        );
        let look_up = async |time: Option<weir_model::Time>| match time {
            Some(time) => {
                cluster
                    .client
                    .offsets_at_time(keys.clone(), first_stamp_from(time), Isolation::Uncommitted, &budget)
                    .await
            }
            None => Default::default(),
        };
        let (mut since, mut until) = tokio::join!(look_up(self.extent.since), look_up(self.extent.until));
        let (mut unread, &Extent { min_offset, max_offset, .. }) = (Vec::new(), &self.extent);
        let narrowed = browse.ranges.iter().filter_map(|&Range { partition, low, high }| {
            let key = topic.key(partition);
            let found = since
                .remove(&key)
                .transpose()
                .and_then(|since| Ok((since, until.remove(&key).transpose()?.flatten())));
            let (since, until) = found.map_err(|cause| unread.push((partition, cause))).ok()?;
            let low = low.max(since.map_or(0, |found| found.unwrap_or(high))).max(min_offset.unwrap_or(0));
            Range::new(
                partition,
                low,
                high.min(until.unwrap_or(high)).min(max_offset.map_or(high, |max| max.saturating_add(1))),
            )
        });
        browse.ranges = narrowed.collect();
        browse.unread.extend(unread.iter().map(|(partition, _)| *partition));
        notices.extend(unread_notices(unread));
    }
}
