//! Searches several topics at once, and gives their matches as one timeline.
//!
//! Each topic is read by the scan that searches a single one, with its own decoder. A page is the earliest matches
//! that those scans find, and its cursor holds the offsets that are left.

mod earliest;
mod export;
mod locating;
mod plan;
mod round;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use tokio::time::Instant;
use weir_base::limits::Permit;
use weir_base::opaque::{self, CursorLayout, invalid_cursor};
use weir_base::paging::PageBuilder;
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_formats::decoding::{RecordDecoder, checked_fields};
use weir_formats::matching::Matcher;
use weir_model::decoding::Presentation;
use weir_model::records::Record;
use weir_model::search::{Criteria, Extent, RecordPage, StreamEvent, StreamEventType, TimelineQuery};
use weir_model::{Notice, Time};

use self::earliest::Earliest;
use self::plan::Plan;
use self::round::{Render, Round, RoundStats};
use super::RecordService;
use super::request::RecordRequest;
use super::search::{PAGE_TIME_LIMIT, STREAM_TRANSACTION_WAIT};
use crate::cursors::{decode_cursor, encode_cursor};
use crate::exports::EXPORT_TRANSACTION_WAIT;
use crate::feed::{Feed, FeedSender};
use crate::responses::{
    STALL_TIMEOUT, STREAM_TIME_LIMIT, WithMemory, present_hit, reserve_memory, time_limit,
};
use crate::scanning::{Hit, ScanFilter};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
/// The rest of a page's megabyte is for the topics that it names.
const PAGE_BYTES: usize = 640 << 10;
/// For whole records, in a stream or a file.
const WHOLE_PAGE_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, Default)]
pub struct TimelineRequest {
    pub cluster: String,
    pub query: TimelineQuery,
    pub criteria: Criteria,
    pub max_seconds: Option<i64>,
    pub is_whole: bool,
}

/// A search whose topics and offsets are fixed, and which has read no record yet.
pub struct Timeline {
    cluster: Arc<Cluster>,
    scope: Scope,
    request: TimelineRequest,
    threads: Arc<Semaphore>,
    plan: Plan,
    /// Each is built when its topic is first read, since that may have to be audited.
    filters: HashMap<Arc<str>, Arc<ScanFilter>>,
    notices: Vec<Notice>,
    stats: RoundStats,
    _permit: Permit,
}

impl TimelineRequest {
    fn on(&self, topic: &str) -> RecordRequest {
        let TimelineQuery { since, until, fields, .. } = self.query.clone();
        RecordRequest {
            cluster: self.cluster.clone(),
            topic: topic.to_owned(),
            criteria: self.criteria.clone(),
            extent: Extent { since, until, ..Extent::default() },
            presentation: Presentation { fields, ..Presentation::default() },
            is_whole: self.is_whole,
            ..RecordRequest::default()
        }
    }

    /// Refuses what would be wrong on any topic. It blocks.
    fn check(&self) -> Result<()> {
        time_limit(self.max_seconds, Duration::ZERO)?;
        checked_fields("fields", self.query.fields.as_deref().unwrap_or_default())?;
        if self.query.since.zip(self.query.until).is_some_and(|(since, until)| since >= until) {
            return Err(Error::invalid("until: it must be after since."));
        }
        if self.criteria.key_partition == Some(true) {
            return Err(Error::invalid("key_partition: it can only be used when you search a single topic."));
        }
        Matcher::new(RecordDecoder::standalone(&[], None), &self.criteria, None).map(drop)
    }
}

impl RecordService {
    pub async fn open_timeline(&self, scope: &Scope, request: TimelineRequest) -> Result<Timeline> {
        self.open_timeline_waiting(scope, request, STREAM_TRANSACTION_WAIT).await
    }

    pub async fn open_timeline_for_export(
        &self,
        scope: &Scope,
        request: TimelineRequest,
    ) -> Result<Timeline> {
        self.open_timeline_waiting(
            scope,
            TimelineRequest { is_whole: true, ..request },
            EXPORT_TRANSACTION_WAIT,
        )
        .await
    }

    async fn open_timeline_waiting(
        &self,
        scope: &Scope,
        request: TimelineRequest,
        transaction_wait: Duration,
    ) -> Result<Timeline> {
        let cluster = self.clusters.find(scope, &request.cluster)?;
        let scope = scope.clone();
        let threads = self.scan_threads.clone();
        let scans = self.scans.clone();
        let opening = async move {
            block_in_place(|| request.check())?;
            let permit = scans.acquire().await?;
            let asked = format!("{} {} {:?}", cluster.id, request.query.topics, request.on("").fingerprint());
            let asked = opaque::digest(&asked).first_chunk().copied().unwrap_or_default();
            let cursor = request.query.cursor.as_deref();
            let plan = match decode_cursor::<Plan>(&cluster.instance.database, CursorLayout::Timeline, cursor)
                .await?
            {
                Some(plan) if plan.asked != asked => {
                    return Err(invalid_cursor(
                        "it was made for another search; send it with the same topics and criteria",
                    ));
                }
                Some(plan) => locating::resume(plan, &cluster, &scope).await?,
                None => Plan {
                    asked,
                    ..locating::begin(&request.query, &cluster, &scope, transaction_wait).await?
                },
            };
            let stats = RoundStats::new(plan.offsets_left());
            Ok(Timeline {
                cluster,
                scope,
                request,
                threads,
                plan,
                filters: HashMap::new(),
                notices: Vec::new(),
                stats,
                _permit: permit,
            })
        };
        self.instance.tasks.read(opening).await
    }
}

/// Shows a match as the API does.
struct AsRecord {
    is_whole: bool,
}

impl Render for AsRecord {
    type Item = Record;

    async fn render(&self, topic: &str, decoder: &RecordDecoder, hit: &Hit) -> Result<(Record, usize)> {
        let record = Record {
            topic: Some(topic.to_owned()),
            ..present_hit(hit, decoder, self.is_whole).await?.answer
        };
        let bytes = serde_json::to_vec(&record).map_err(Error::internal)?.len();
        Ok((record, bytes))
    }
}

impl Timeline {
    /// The topics that it may read records of.
    pub fn topics(&self) -> Vec<String> {
        self.plan
            .topics
            .iter()
            .filter(|topic| topic.has_offsets_left())
            .map(|topic| topic.name.to_string())
            .collect()
    }

    fn round_of_records(&mut self) -> Result<Round<AsRecord>> {
        let page = PageBuilder::<Record>::new(self.request.query.limit)?;
        let is_whole = self.request.is_whole;
        let earliest = Earliest::new(page.room(), if is_whole { WHOLE_PAGE_BYTES } else { PAGE_BYTES });
        self.notices.extend(page.notices);
        Ok(Round::new(AsRecord { is_whole }, earliest, &self.plan))
    }

    pub async fn page(mut self) -> Result<RecordPage> {
        let deadline = Instant::now() + time_limit(self.request.max_seconds, PAGE_TIME_LIMIT)?;
        let mut round = self.round_of_records()?;
        let tasks = self.cluster.instance.tasks.clone();
        let searching = async move {
            let has_ended = round.advance(&mut self, deadline).await?;
            let (items, end) = self.end(round, has_ended).await?;
            let StreamEvent { next_cursor, notices, scan, topics, .. } = end;
            Ok(RecordPage { items, next_cursor, total: None, sampled_at: None, notices, scan, topics })
        };
        tasks.read(searching).await
    }

    pub fn stream(mut self) -> Result<Feed<WithMemory<StreamEvent>>> {
        let deadline = Instant::now() + time_limit(self.request.max_seconds, STREAM_TIME_LIMIT)?;
        let round = self.round_of_records()?;
        let tasks = self.cluster.instance.tasks.clone();
        Ok(Feed::start(&tasks, move |output| self.send_events(round, deadline, output)))
    }

    async fn send_events(
        mut self,
        mut round: Round<AsRecord>,
        deadline: Instant,
        output: FeedSender<WithMemory<StreamEvent>>,
    ) -> Result<()> {
        let has_ended = loop {
            let has_ended =
                round.advance(&mut self, deadline.min(Instant::now() + PROGRESS_INTERVAL)).await?;
            if has_ended || Instant::now() >= deadline {
                break has_ended;
            }
            let provisional = (round.earliest.take_has_changed() && !self.request.is_whole)
                .then(|| with_gaps(round.earliest.items().cloned().collect(), self.plan.last_time));
            let progress = StreamEvent {
                scan: Some(round.progress(&self)),
                topics: Some(self.plan.searched()),
                notices: self.plan.remarks.clone(),
                provisional,
                ..StreamEvent::new(StreamEventType::Progress)
            };
            output.send(progress.into()).await?;
        };
        let share = reserve_memory(2 * round.earliest.bytes(), STALL_TIMEOUT).await?;
        let (records, end) = self.end(round, has_ended).await?;
        output
            .send(WithMemory {
                answer: StreamEvent { records, ..StreamEvent::new(StreamEventType::Records) },
                share,
            })
            .await?;
        output.send(end.into()).await
    }

    async fn end(
        mut self,
        mut round: Round<AsRecord>,
        has_ended: bool,
    ) -> Result<(Vec<Record>, StreamEvent)> {
        round.stop(&mut self);
        let scan = round.progress(&self);
        self.require_progress()?;
        let records = with_gaps(round.deliver(&mut self.plan), self.plan.last_time);
        self.plan.last_time =
            records.iter().rev().find_map(|record| record.timestamp).or(self.plan.last_time);
        let has_more = self.plan.offsets_left() > 0;
        let out_of_time = (has_more && !has_ended).then(|| {
            let message = "The search reached its time limit. Continue it to search the remaining records, \
                           which may include earlier ones.";
            Notice::new("budget_reached", message)
        });
        let out_of_order =
            records.iter().any(|record| record.since_previous_ms.is_some_and(i64::is_negative)).then(|| {
                Notice::new(
                    "order_approximate",
                    "Some of these records have earlier timestamps than records that were listed before \
                     them.",
                )
            });
        let notices = [self.notices, self.plan.notices(), self.stats.notices(&self.plan)].concat();
        let next_cursor = match has_more {
            true => Some(
                encode_cursor(&self.cluster.instance.database, CursorLayout::Timeline, &self.plan).await?,
            ),
            false => None,
        };
        let end = StreamEvent {
            scan: Some(scan),
            topics: Some(self.plan.searched()),
            notices: notices.into_iter().chain(out_of_time).chain(out_of_order).collect(),
            next_cursor,
            ..StreamEvent::new(StreamEventType::End)
        };
        Ok((records, end))
    }
}

fn with_gaps(mut records: Vec<Record>, mut previous: Option<Time>) -> Vec<Record> {
    for record in &mut records {
        record.since_previous_ms =
            record.timestamp.zip(previous).map(|(own, previous)| (own - previous).num_milliseconds());
        previous = record.timestamp.or(previous);
    }
    records
}
