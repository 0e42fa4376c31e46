//! Counts the records of a topic, with the scan that searches it.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use weir_base::opaque::CursorLayout;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::listed;
use weir_base::{Caller, Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{self, PartitionReader, Range, VisitedRecord};
use weir_formats::decoding::masks_of;
use weir_model::Notice;
use weir_model::counts::{CountEvent, CountPage, CountQuery, CoveredOffsets};
use weir_model::search::{Extent, ScanProgress};
use weir_protocol::TopicMetadata;
use weir_questions::counting::{Picker, Picks, Question, bucket_for, plausible_times};

use super::cursor::Browse;
use super::request::{REGISTRY_TIMEOUT, RecordRequest, ResolvedRequest};
use super::search::STREAM_TRANSACTION_WAIT;
use super::{RecordService, no_progress, refuse_if_denied};
use crate::counting::{Count, CountCursor, CountInput, InputReport, PAGE_TIME_LIMIT};
use crate::cursors::decode_cursor;
use crate::exports::EXPORT_TRANSACTION_WAIT;
use crate::feed::Feed;
use crate::responses::STREAM_TIME_LIMIT;
use crate::scanning::{SCAN_BYTES, Scan, ScanFilter};

const MAX_COVERED_RANGES: usize = 1000;
/// The ends of this many partitions are read to choose the width of a bucket of time.
const PARTITIONS_FOR_SPAN: usize = 12;
const OFFSETS_FOR_SPAN: i64 = 4;
const BYTES_FOR_SPAN: usize = 16 << 20;

struct TopicInput {
    scan: Scan,
    browse: Browse,
    topic: Arc<str>,
    notices: Vec<Notice>,
    began_incomplete: bool,
}

impl RecordService {
    pub async fn count_records(
        &self,
        scope: &Scope,
        request: RecordRequest,
        query: CountQuery,
    ) -> Result<CountPage> {
        let time = request.time_limit(PAGE_TIME_LIMIT)?;
        let count = self.open_count(scope, request, query, STREAM_TRANSACTION_WAIT).await?;
        self.instance.tasks.read(count.page(time)).await
    }

    pub async fn stream_counts(
        &self,
        scope: &Scope,
        request: RecordRequest,
        query: CountQuery,
    ) -> Result<Feed<CountEvent>> {
        let time = request.time_limit(STREAM_TIME_LIMIT)?;
        let count = self.open_count(scope, request, query, STREAM_TRANSACTION_WAIT).await?;
        Ok(Feed::start(&self.instance.tasks, move |output| count.stream(time, output)))
    }

    pub async fn export_counts(
        &self,
        caller: &Caller,
        request: RecordRequest,
        query: CountQuery,
    ) -> Result<Feed<Vec<u8>>> {
        let time = request.time_limit(STREAM_TIME_LIMIT)?;
        let topic = request.topic.clone();
        let count = self.open_count(&caller.scope, request, query, EXPORT_TRANSACTION_WAIT).await?;
        count.export(&caller.actor, &topic, &topic, time).await
    }

    async fn open_count(
        &self,
        scope: &Scope,
        request: RecordRequest,
        query: CountQuery,
        transaction_wait: Duration,
    ) -> Result<Count<TopicInput>> {
        let cluster = self.find_cluster_for(scope, &request)?;
        let mut question = Question::parse(&query)?;
        if request.extent.current == Some(true) {
            return Err(Error::invalid(
                "current: a count covers every record, so it can't be limited to the newest record of a \
                 key.",
            ));
        }
        let scope = scope.clone();
        let threads = self.scan_threads.clone();
        let limits = self.counts.clone();
        let opening = async move {
            let cursor = request.browse.cursor.as_deref();
            let resumed: Option<CountCursor<Browse>> =
                decode_cursor(&cluster.instance.database, CursorLayout::Counts, cursor).await?;
            let part = resumed.as_ref().map(|cursor| cursor.part.clone());
            let ResolvedRequest { topic, browse, mut matcher, notices } = request
                .resolve_from(part, &cluster, &scope, transaction_wait, &cluster.live_budget())
                .await?;
            question.check_masks(&matcher.decoder)?;
            matcher.decoder.registry_timeout = REGISTRY_TIMEOUT;
            if question.needs_bucket() {
                question.bucket_ms = match resumed.as_ref().and_then(|cursor| cursor.bucket_ms) {
                    Some(width) => Some(width.max(1)),
                    None => Some(bucket_for(time_span(&cluster, &topic, &browse, &request.extent).await)),
                };
            }
            let masks = matcher.decoder.has_masks().then(|| masks_of(&cluster, &topic.name));
            let asked = format!(
                "{} {} {:?} {query:?} {:?} {masks:?}",
                cluster.id,
                topic.name,
                request.fingerprint(),
                request.presentation
            );
            let uncommitted = match request.is_uncommitted() {
                true => Some(browse.open_writes(&cluster, &topic).await),
                false => None,
            };
            let picker = Arc::new(Picker::new(question));
            let filter =
                Arc::new(ScanFilter::new(matcher, browse.newest_first, uncommitted).picking(picker.clone()));
            let input = TopicInput {
                topic: topic.name.clone(),
                scan: Scan::new(
                    cluster.clone(),
                    topic,
                    filter,
                    [&browse.ranges, &browse.later],
                    threads,
                    SCAN_BYTES,
                ),
                began_incomplete: request.begins_incomplete(&browse),
                browse,
                notices,
            };
            Count::new(cluster, &limits, picker, input, &asked, request.browse.limit, resumed).await
        };
        self.instance.tasks.read(opening).await
    }
}

/// The earliest and the latest timestamp that a count is likely to meet.
async fn time_span(cluster: &Cluster, topic: &TopicMetadata, browse: &Browse, extent: &Extent) -> (i64, i64) {
    let [since, until] = [extent.since, extent.until].map(|time| time.map(timestamp_at_or_after));
    if let Some(span) = since.zip(until) {
        return span;
    }
    let mut times = Vec::new();
    let mut note = |found: &VisitedRecord| {
        times.extend(found.record.timestamp.filter(|time| plausible_times().contains(time)));
        ControlFlow::Continue(())
    };
    let budget = cluster.live_budget();
    for is_start in [true, false] {
        let ends =
            browse.ranges.iter().take(PARTITIONS_FOR_SPAN).filter_map(|&Range { partition, low, high }| {
                match is_start {
                    true => Range::new(partition, low, high.min(low.saturating_add(OFFSETS_FOR_SPAN))),
                    false => Range::new(partition, low.max(high - OFFSETS_FOR_SPAN), high),
                }
            });
        reading::read_all(
            cluster,
            topic,
            ends.map(PartitionReader::of).collect(),
            BYTES_FOR_SPAN,
            &mut note,
            &budget,
        )
        .await;
    }
    let clamped = || times.iter().map(|time| (*time).max(since.unwrap_or(0)).min(until.unwrap_or(i64::MAX)));
    clamped().min().zip(clamped().max()).unwrap_or((0, i64::MAX))
}

impl TopicInput {
    /// The part of `all` that is not among the ranges which are left to read.
    fn read_of(&self, all: &[Range], left: &[Range]) -> Vec<Range> {
        let read = |&Range { partition, low, high }: &Range| {
            let overlaps = |left: &&Range| left.low < high && low < left.high;
            let same_partition =
                left.binary_search_by_key(&partition, |left| left.partition).ok().map(|at| &left[at]);
            match same_partition.filter(overlaps) {
                None => Range::new(partition, low, high),
                Some(left) if self.browse.newest_first => Range::new(partition, left.high, high),
                Some(left) => Range::new(partition, low, left.low),
            }
        };
        all.iter().filter_map(read).collect()
    }
}

impl CountInput for TopicInput {
    type Part = Browse;

    async fn next(&mut self) -> Result<Option<Picks>> {
        loop {
            match self.scan.next().await? {
                Some(chunk) => return Ok(Some(self.scan.take_picks(chunk))),
                None if self.scan.start_later_ranges() => {}
                None => return Ok(None),
            }
        }
    }

    fn part(&self) -> Browse {
        let remaining = self.scan.remaining();
        let later = if self.scan.later().is_empty() {
            self.read_of(&self.browse.later, &remaining)
        } else {
            Vec::new()
        };
        let mut part = self.browse.clone();
        (part.ranges, part.later) = (self.read_of(&self.browse.ranges, &remaining), later);
        part
    }

    fn report(&self) -> InputReport {
        let scan = self.scan.progress();
        let is_all_read = scan.offsets_done == scan.offsets_total;
        let incomplete =
            scan.incomplete || self.began_incomplete || (is_all_read && self.scan.has_evaluated_none());
        let Browse { ranges, later, .. } = self.part();
        let covered = ranges.iter().chain(&later).filter(|_| incomplete || !is_all_read);
        let covered = Vec::from_iter(covered.map(|it| CoveredOffsets {
            partition: it.partition,
            first: it.low,
            last: it.high - 1,
        }));
        let partly = (!is_all_read).then(|| {
            let places = listed(
                covered.iter().map(|it| format!("{} to {} on partition {}", it.first, it.last, it.partition)),
            );
            let percent = scan.offsets_done.saturating_mul(100) / scan.offsets_total;
            let message = match places.is_empty() {
                true => "These counts cover none of the offsets.".to_owned(),
                false => format!("These counts cover only {percent}% of the offsets: {places}."),
            };
            Notice::new("partly_counted", message)
        });
        InputReport {
            scan: ScanProgress { incomplete, ..scan },
            is_all_read,
            notices: partly.into_iter().chain(self.notices.clone()).chain(self.scan.notices()).collect(),
            covered: covered.into_iter().take(MAX_COVERED_RANGES).collect(),
        }
    }

    fn check(&self) -> Result<()> {
        let failures = self.scan.failures();
        refuse_if_denied(&self.topic, &failures)?;
        let has_read_nothing = !failures.is_empty() && self.scan.progress().offsets_done == 0;
        if has_read_nothing { Err(no_progress("partition", failures)) } else { Ok(()) }
    }
}
