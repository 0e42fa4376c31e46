//! Scans the topics of a plan, a few at a time, for the earliest matches that are left.
//!
//! While there is room for every match, every offset is read, and the order is exact however the records are stamped.
//! Once there is not, a partition is left for a later page when it has gone on for a while with only later timestamps.
//! One that goes on like that past `until` is put off until the others are done.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::select_all;
use tokio::time::{Instant, timeout_at};
use weir_base::time::{millis, timestamp_at_or_after};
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
    /// The indexes of the topics that have not been started, the next one last.
    waiting: Vec<usize>,
    is_reading_deferred: bool,
    look_ahead: usize,
}

/// What the scans that have ended add up to.
pub(super) struct RoundStats {
    began: Instant,
    offsets: i64,
    records: i64,
    bytes: i64,
    unevaluable: Figure,
    /// The topics that could not be read, and are still in the plan.
    pub failures: Vec<(String, weir_protocol::Error)>,
    /// The topics where the criteria could be evaluated on no record.
    unfit: BTreeSet<String>,
}

impl<R: Render> Round<R> {
    pub fn new(render: R, earliest: Earliest<R::Item>, plan: &Plan) -> Self {
        let look_ahead = (LOOK_AHEAD_OFFSETS / plan.partitions().count().max(1)).max(MIN_LOOK_AHEAD_OFFSETS);
        Self {
            render,
            earliest,
            lanes: Vec::new(),
            waiting: plan.reading_order(),
            is_reading_deferred: false,
            look_ahead,
        }
    }

    /// Returns whether every scan has ended.
    pub async fn advance(&mut self, timeline: &mut Timeline, until: Instant) -> Result<bool> {
        loop {
            while self.lanes.len() < LANES
                && let Some(topic) = self.waiting.pop()
            {
                self.start(topic, timeline)?;
            }
            if self.lanes.is_empty() {
                if self.is_reading_deferred || self.earliest.bound.is_some() {
                    return Ok(true);
                }
                self.is_reading_deferred = true;
                self.waiting = timeline.plan.reading_order();
                continue;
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

    fn start(&mut self, index: usize, timeline: &mut Timeline) -> Result<()> {
        let Timeline { cluster, scope, request, threads, plan, filters, .. } = timeline;
        let topic = &mut plan.topics[index];
        let due = topic.partitions.iter().filter(|it| it.is_deferred == self.is_reading_deferred);
        let ranges = Vec::from_iter(due.filter_map(|it| Range::new(it.partition, it.low, it.high)));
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
        topic.next_time.take_if(|_| !self.is_reading_deferred);
        self.lanes.push((index, scan));
        Ok(())
    }

    async fn take(&mut self, timeline: &mut Timeline, lane: usize, mut chunk: ChunkHits) -> Result<()> {
        let plan = &mut timeline.plan;
        let look_ahead = self.look_ahead;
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
            let planned = &plan.topics[topic].partitions[partition];
            if planned.given.binary_search(&offset).is_ok() {
                continue;
            }
            // A record that is stamped far ahead of its neighbours would hold its partition back for ever.
            let is_overdue =
                planned.given.len().checked_sub(look_ahead).is_some_and(|at| offset < planned.given[at]);
            let time = hit.record.timestamp.filter(|_| !is_overdue).unwrap_or(i64::MIN);
            let place = Place { time, topic, partition, offset };
            if !self.earliest.wants(place) {
                plan.pass_over(place);
                continue;
            }
            has_kept = true;
            let (item, bytes) = self.render.render(&name, &filter.matcher.decoder, &hit).await?;
            self.earliest.insert(place, item, bytes).into_iter().for_each(|dropped| plan.pass_over(dropped));
        }
        plan.topics[topic].is_begun = true;
        let planned = &mut plan.topics[topic].partitions[partition];
        planned.low = scan.remaining_of(chunk.partition()).map_or(before.high, |left| left.low);
        let reached = chunk.reached_time().map(|time| Place { time, topic, partition, offset: planned.low });
        let is_late = reached.map_or(planned.passed_over.is_some(), |reached| !self.earliest.wants(reached));
        let until =
            timeline.request.query.until.map(timestamp_at_or_after).filter(|_| !self.is_reading_deferred);
        let is_past_until = reached.zip(until).is_some_and(|(reached, until)| reached.time >= until);
        let is_of_no_use = (is_late || is_past_until) && !has_kept;
        planned.late_offsets = if is_of_no_use { planned.late_offsets + planned.low - before.low } else { 0 };
        if planned.late_offsets >= look_ahead as i64 {
            planned.is_deferred |= is_past_until;
            planned.late_offsets = 0;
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
            incomplete: plan.is_incomplete() || (left == 0 && plan.fits_no_topic()),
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
    /// A page that got nowhere is an error, unless there are topics that the next can try first.
    pub(super) fn require_progress(&self) -> Result<()> {
        let has_moved = self.plan.offsets_left() < self.stats.offsets;
        let has_untried = self.plan.topics.iter().any(|topic| topic.has_offsets_left() && !topic.has_failed);
        match has_moved || has_untried || self.stats.failures.is_empty() {
            true => Ok(()),
            false => Err(no_progress("topic", self.stats.failures.clone())),
        }
    }

    fn note_end_of(&mut self, topic: usize, scan: &Scan) {
        let Self { plan, stats, request, .. } = self;
        let topic = &mut plan.topics[topic];
        let progress = scan.progress();
        stats.records += progress.records;
        stats.bytes += progress.bytes;
        stats.unevaluable = plus(stats.unevaluable.clone(), &progress.unevaluable);
        if scan.has_evaluated_none() {
            stats.unfit.insert(topic.name.clone());
            plan.has_not_fitted = true;
        } else {
            // Records that were passed over for their time say nothing about a filter.
            let is_untried = request.criteria.filter.is_some() && scan.is_untried();
            plan.has_fitted |= progress.records > 0 && !is_untried;
        }
        topic.has_failed = !scan.failures().is_empty();
        if scan.is_incomplete() {
            topic.miss(&messages_of(&scan.notices()));
        }
        match scan.failures().into_iter().next() {
            // The partitions stay in the plan, since matches that were found before refer to them.
            Some((_, cause)) if cause.is_denied() || cause.is_unknown_topic() => {
                topic.miss(&format!("The records could not be read: {cause}."));
                topic.partitions.iter_mut().for_each(|partition| partition.high = partition.low);
            }
            Some((_, cause)) => stats.failures.push((topic.name.clone(), cause)),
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
        }
    }

    pub fn notices(&self, plan: &Plan) -> Vec<Notice> {
        let failures = by_cause(self.failures.iter().map(|(topic, cause)| (topic, cause)));
        let unread = failures.into_iter().take(MAX_FAILURE_NOTICES).map(|(cause, topics)| {
            let topics = listed(BTreeSet::from_iter(topics));
            Notice::new(
                "partitions_unread",
                format!("Records of {topics} are missing from this page: {cause}."),
            )
        });
        let code = if plan.has_fitted { "filter_unfit" } else { "filter_unevaluable" };
        let unfit = (!self.unfit.is_empty()).then(|| {
            let topics = listed(&self.unfit);
            Notice::new(
                code,
                format!(
                    "The search could not be evaluated on any record of {topics}. This happens when a field \
                     is missing, for example."
                ),
            )
        });
        unread.chain(unfit).collect()
    }
}
