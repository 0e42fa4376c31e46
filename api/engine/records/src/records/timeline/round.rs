//! Scans the topics of a plan, a few at a time, for the earliest matches that are left.
//!
//! While there is room for every match, every offset is read, and the order is exact however the records are stamped.
//! Once there is not, a partition is left for a later page when it has gone on for a while with only later timestamps.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::select_all;
use tokio::time::{Instant, timeout_at};
use weir_base::time::millis;
use weir_base::wording::{by_cause, listed};
use weir_base::{ErrorKind, Result};
use weir_cluster::reading::Range;
use weir_formats::decoding::RecordDecoder;
use weir_model::search::ScanProgress;
use weir_model::{Figure, Notice};

use super::Timeline;
use super::earliest::{Earliest, Place};
use super::plan::Plan;
use crate::exports::messages_of;
use crate::records::no_progress;
use crate::scanning::{ChunkHits, Hit, SCAN_BYTES, Scan, ScanFilter};

/// How many topics are scanned at once. One's first small fetches overlap with another's filtering.
const LANES: usize = 3;
/// Over all partitions: how far past a page's end they are read, and how many given offsets a cursor remembers.
const LOOK_AHEAD_OFFSETS: usize = 20_000;
const MIN_LOOK_AHEAD_OFFSETS: usize = 50;
const MAX_FAILURE_NOTICES: usize = 5;

/// Turns a match into what is kept of it, and gives the size of that.
pub(super) trait Render: Send + Sync + 'static {
    type Item: Send + Sync;

    fn render(
        &self,
        topic: &str,
        decoder: &RecordDecoder,
        hit: &Hit,
    ) -> impl Future<Output = Result<(Self::Item, usize)>> + Send;
}

pub(super) struct Round<R: Render> {
    render: R,
    pub earliest: Earliest<R::Item>,
    /// Each scan with the index of its topic.
    lanes: Vec<(usize, Scan)>,
    next_topic: usize,
    is_past_until: bool,
    look_ahead: Option<usize>,
}

/// What the scans that have ended add up to.
pub(super) struct RoundStats {
    began: Instant,
    offsets: i64,
    records: i64,
    bytes: i64,
    unevaluable: Figure,
    /// Each topic with one of its partitions that could not be read, and is still in the plan.
    pub failures: Vec<(String, i32, weir_protocol::Error)>,
    /// The topics where the criteria could be evaluated on no record, and whether there is any other.
    unfit: BTreeSet<String>,
    has_fitted: bool,
}

impl<R: Render> Round<R> {
    pub fn new(render: R, earliest: Earliest<R::Item>) -> Self {
        Self { render, earliest, lanes: Vec::new(), next_topic: 0, is_past_until: false, look_ahead: None }
    }

    /// Returns whether every scan has ended.
    pub async fn advance(&mut self, timeline: &mut Timeline, until: Instant) -> Result<bool> {
        loop {
            while self.lanes.len() < LANES && self.next_topic < timeline.plan.topics.len() {
                self.start_next_topic(timeline)?;
            }
            if self.lanes.is_empty() {
                return Ok(true);
            } else if Instant::now() >= until {
                return Ok(false);
            }
            // The first lane is asked first, so they take turns at that.
            self.lanes.rotate_left(1);
            let any = select_all(self.lanes.iter_mut().map(|(_, scan)| scan.next().boxed()));
            let Ok((chunk, lane)) = timeout_at(until, any.map(|(chunk, lane, _)| (chunk, lane))).await else {
                return Ok(false);
            };
            match chunk? {
                Some(chunk) => self.take(timeline, lane, chunk).await?,
                None => {
                    let (topic, scan) = self.lanes.remove(lane);
                    timeline.note_end_of(topic, &scan);
                }
            }
        }
    }

    /// Starts on the offsets behind `until`, if there are any and the page has room. Call it once all scans have ended.
    pub fn go_past_until(&mut self, timeline: &Timeline) -> bool {
        let has_unlikely = timeline.plan.partitions().any(|it| it.low.max(it.unlikely_from) < it.high);
        let goes_on = !self.is_past_until && self.earliest.bound.is_none() && has_unlikely;
        if goes_on {
            self.is_past_until = true;
            self.next_topic = 0;
        }
        goes_on
    }

    fn start_next_topic(&mut self, timeline: &mut Timeline) -> Result<()> {
        let index = self.next_topic;
        self.next_topic += 1;
        let Timeline { cluster, scope, request, threads, plan, filters, .. } = timeline;
        let topic = &mut plan.topics[index];
        let ranges = Vec::from_iter(topic.partitions.iter().filter_map(|it| {
            Range::new(
                it.partition,
                it.low,
                if self.is_past_until { it.high } else { it.high.min(it.unlikely_from) },
            )
        }));
        let Some(metadata) = topic.metadata.clone().filter(|_| !ranges.is_empty()) else { return Ok(()) };
        let filter = match filters.get(&metadata.name) {
            Some(filter) => filter.clone(),
            None => match request.on(&topic.name).matcher(cluster, scope) {
                Ok(matcher) => Arc::new(ScanFilter::new(matcher, false, None)),
                // Its masks or its format rule the search out, as with a key that is masked.
                Err(error) if matches!(error.kind, ErrorKind::Forbidden | ErrorKind::Invalid) => {
                    topic.give_up(&error.detail);
                    return Ok(());
                }
                Err(error) => return Err(error),
            },
        };
        filters.insert(metadata.name.clone(), filter.clone());
        let scan =
            Scan::new(cluster.clone(), metadata, filter, [&ranges, &[]], threads.clone(), SCAN_BYTES / LANES);
        self.lanes.push((index, scan));
        Ok(())
    }

    async fn take(&mut self, timeline: &mut Timeline, lane: usize, mut chunk: ChunkHits) -> Result<()> {
        let plan = &mut timeline.plan;
        let look_ahead = *self.look_ahead.get_or_insert_with(|| {
            (LOOK_AHEAD_OFFSETS / plan.partitions().count()).max(MIN_LOOK_AHEAD_OFFSETS)
        });
        let (topic, scan) = &mut self.lanes[lane];
        let topic = *topic;
        let name = plan.topics[topic].name.clone();
        let found = plan.topics[topic].partitions.binary_search_by_key(&chunk.partition(), |it| it.partition);
        let (Ok(partition), Some(filter), Some(before)) =
            (found, timeline.filters.get(name.as_str()), scan.remaining_of(chunk.partition()))
        else {
            return Ok(());
        };
        let mut has_kept = false;
        while let Some(hit) = scan.take(&mut chunk) {
            let offset = hit.record.offset;
            let planned = &mut plan.topics[topic].partitions[partition];
            if planned.given.binary_search(&offset).is_ok() {
                continue;
            }
            // A record that is stamped far ahead of its neighbours would hold its partition back for ever.
            let is_overdue =
                planned.given.len().checked_sub(look_ahead).is_some_and(|at| offset < planned.given[at]);
            let time = hit.record.timestamp.filter(|_| !is_overdue).unwrap_or(i64::MIN);
            let place = Place { time, topic, partition, offset };
            if !self.earliest.wants(place) {
                planned.pass_over(offset);
                continue;
            }
            has_kept = true;
            let (item, bytes) = self.render.render(&name, &filter.matcher.decoder, &hit).await?;
            for dropped in self.earliest.insert(place, item, bytes) {
                plan.topics[dropped.topic].partitions[dropped.partition].pass_over(dropped.offset);
            }
        }
        plan.topics[topic].is_begun = true;
        let planned = &mut plan.topics[topic].partitions[partition];
        planned.low = scan.remaining_of(chunk.partition()).map_or(before.high, |left| left.low);
        let reached = chunk.reached_time().map(|time| Place { time, topic, partition, offset: planned.low });
        let is_late = reached.map_or(planned.passed_over.is_some(), |reached| !self.earliest.wants(reached));
        planned.late_offsets =
            if is_late && !has_kept { planned.late_offsets + planned.low - before.low } else { 0 };
        if planned.late_offsets >= look_ahead as i64 {
            scan.finish(chunk.partition());
        }
        Ok(())
    }

    pub fn stop(&mut self, timeline: &mut Timeline) {
        self.lanes.drain(..).for_each(|(topic, scan)| timeline.note_end_of(topic, &scan));
    }

    pub fn progress(&self, Timeline { plan, stats, .. }: &Timeline) -> ScanProgress {
        let running = Vec::from_iter(self.lanes.iter().map(|(_, scan)| scan.progress()));
        let left = plan.offsets_left();
        let done = stats.offsets - left;
        let elapsed_ms = millis(stats.began.elapsed());
        ScanProgress {
            records: stats.records + running.iter().map(|scan| scan.records).sum::<i64>(),
            bytes: stats.bytes + running.iter().map(|scan| scan.bytes).sum::<i64>(),
            offsets_done: done,
            offsets_total: stats.offsets,
            matches: self.earliest.len() as i64,
            unevaluable: running
                .iter()
                .fold(stats.unevaluable.clone(), |sum, scan| plus(sum, &scan.unevaluable)),
            incomplete: plan.is_incomplete() || (left == 0 && stats.fits_no_topic()),
            elapsed_ms,
            remaining_ms: (done > 0).then(|| (elapsed_ms as f64 * left as f64 / done as f64) as i64),
        }
    }

    /// Gives the matches in order, and leaves the plan with what follows them. The scans must have been stopped.
    pub fn deliver(self, plan: &mut Plan) -> Vec<R::Item> {
        let items = Vec::from_iter(self.earliest.into_kept().map(|(place, item)| {
            plan.topics[place.topic].partitions[place.partition].given.push(place.offset);
            item
        }));
        plan.settle();
        items
    }
}

fn plus(sum: Figure, more: &Figure) -> Figure {
    let value = sum.value.zip(more.value).map(|(sum, more)| sum + more);
    Figure { value, ..if sum.reason.is_some() { sum } else { more.clone() } }
}

impl Timeline {
    fn note_end_of(&mut self, topic: usize, scan: &Scan) {
        let Self { plan, stats, .. } = self;
        let topic = &mut plan.topics[topic];
        let progress = scan.progress();
        stats.records += progress.records;
        stats.bytes += progress.bytes;
        stats.unevaluable = plus(stats.unevaluable.clone(), &progress.unevaluable);
        if scan.has_evaluated_none() {
            stats.unfit.insert(topic.name.clone());
        } else {
            stats.has_fitted |= progress.records > 0;
        }
        if scan.is_incomplete() {
            topic.miss(&messages_of(&scan.notices()));
        }
        match scan.failures().into_iter().next() {
            // The partitions stay in the plan, since matches that were found before refer to them.
            Some((_, cause)) if cause.is_denied() || cause.is_unknown_topic() => {
                topic.miss(&format!("Its records could not be read: {cause}."));
                topic.partitions.iter_mut().for_each(|partition| partition.high = partition.low);
            }
            Some((partition, cause)) => {
                topic.has_failed = true;
                stats.failures.push((topic.name.clone(), partition, cause));
            }
            None => {}
        }
    }
}

impl RoundStats {
    pub fn new(offsets: i64) -> Self {
        Self {
            began: Instant::now(),
            offsets,
            records: 0,
            bytes: 0,
            unevaluable: Figure::exact(0),
            failures: Vec::new(),
            unfit: BTreeSet::new(),
            has_fitted: false,
        }
    }

    pub fn require_progress(&self) -> Result<()> {
        let failures =
            Vec::from_iter(self.failures.iter().map(|(_, partition, cause)| (*partition, cause.clone())));
        if self.bytes == 0 && !failures.is_empty() { Err(no_progress(failures)) } else { Ok(()) }
    }

    pub fn fits_no_topic(&self) -> bool {
        !self.has_fitted && !self.unfit.is_empty()
    }

    pub fn notices(&self) -> Vec<Notice> {
        let failures = by_cause(self.failures.iter().map(|(topic, _, cause)| (topic, cause)));
        let unread = failures.into_iter().take(MAX_FAILURE_NOTICES).map(|(cause, topics)| {
            let topics = listed(BTreeSet::from_iter(topics));
            Notice::new(
                "partitions_unread",
                format!("Records of {topics} are missing from this page: {cause}."),
            )
        });
        let code = if self.has_fitted { "filter_unfit" } else { "filter_unevaluable" };
        let unfit = (!self.unfit.is_empty()).then(|| {
            let topics = listed(&self.unfit);
            Notice::new(
                code,
                format!(
                    "The search could be evaluated on no record of {topics}, as when a field is missing."
                ),
            )
        });
        unread.chain(unfit).collect()
    }
}
