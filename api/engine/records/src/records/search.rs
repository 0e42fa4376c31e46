//! Runs a search, and returns its matches as one page or as a stream.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use weir_base::limits::Permit;
use weir_base::opaque::CursorLayout;
use weir_base::paging::PageBuilder;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::Notice;
use weir_model::records::Record;
use weir_model::search::{RecordPage, ScanProgress, StreamEvent, StreamEventType};

use super::cursor::Browse;
use super::request::{RecordRequest, ResolvedRequest};
use super::{RecordService, no_progress, refuse_if_denied};
use crate::cursors::encode_cursor;
use crate::feed::{Feed, FeedSender};
use crate::responses::{LARGE_RECORD_BYTES, STREAM_TIME_LIMIT, WithMemory, present_hit};
use crate::scanning::{Appetite, ChunkHits, Hit, SCAN_BYTES, Scan, ScanFilter};

pub(super) const PAGE_TIME_LIMIT: Duration = Duration::from_secs(10);
/// How long a stream waits for transactions that are open when it begins.
pub(super) const STREAM_TRANSACTION_WAIT: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// How long the first matches wait for those of other partitions, so that they can be ordered by time.
const GATHER_TIME: Duration = Duration::from_millis(400);
const MAX_GATHERED_CHUNKS: usize = 64;

pub(super) struct Search {
    pub scan: Scan,
    pub filter: Arc<ScanFilter>,
    pub browse: Browse,
    pub topic: Arc<str>,
    pub notices: Vec<Notice>,
    cluster: Arc<Cluster>,
    /// Only the newest match of each partition is wanted.
    pub is_for_current: bool,
    is_whole: bool,
    is_resumed: bool,
    /// Some of the requested offsets were unreadable, or held back by a transaction, when it began.
    pub began_incomplete: bool,
    found: Vec<ChunkHits>,
    gather_until: Instant,
    _permit: Permit,
}

/// Why a search gives no record just now.
pub(super) enum IdleReason {
    OutOfTime,
    /// It has searched the ranges where matches are likely, and continues with the rest.
    LikelyRangesDone,
    Ended,
}

impl RecordService {
    /// The search must run on the engine's runtime. `transaction_wait` is how long open transactions get to
    /// end.
    pub(super) async fn open_search(
        &self,
        scope: &Scope,
        request: RecordRequest,
        transaction_wait: Duration,
        appetite: Appetite,
    ) -> Result<Search> {
        let cluster = self.clusters.find(scope, &request.cluster)?;
        let scope = scope.clone();
        let threads = self.scan_threads.clone();
        let scans = self.scans.clone();
        let opening = async move {
            let is_for_current = request.extent.current == Some(true);
            let ResolvedRequest { topic, browse, matcher, notices } =
                request.resolve(&cluster, &scope, transaction_wait, &cluster.live_budget()).await?;
            let permit = scans.acquire().await?;
            let uncommitted = if request.is_uncommitted() {
                Some(browse.open_writes(&cluster, &topic).await)
            } else {
                None
            };
            let filter =
                Arc::new(ScanFilter::new(matcher, browse.newest_first, uncommitted).with_appetite(appetite));
            let name = topic.name.clone();
            let scan = Scan::new(
                cluster.clone(),
                topic,
                filter.clone(),
                [&browse.ranges, &browse.later],
                threads,
                SCAN_BYTES,
            );
            Ok(Search {
                began_incomplete: request.begins_incomplete(&browse),
                is_whole: request.is_whole,
                is_resumed: request.browse.cursor.is_some(),
                scan,
                filter,
                browse,
                topic: name,
                notices,
                cluster,
                is_for_current,
                found: Vec::new(),
                gather_until: Instant::now() + GATHER_TIME,
                _permit: permit,
            })
        };
        self.instance.tasks.read(opening).await
    }

    pub(super) async fn search_page(&self, scope: &Scope, request: RecordRequest) -> Result<RecordPage> {
        let mut page = PageBuilder::new(request.browse.limit)?;
        let time = request.time_limit(PAGE_TIME_LIMIT)?;
        let mut search = self.open_search(scope, request, Duration::ZERO, Appetite::APage).await?;
        let searching = async move {
            let deadline = Instant::now() + time;
            let idle_reason = search.fill(&mut page, deadline).await?.answer;
            let end = search.end(idle_reason).await?;
            let page = page.finish(end.next_cursor);
            Ok(RecordPage {
                items: page.items,
                next_cursor: page.next_cursor,
                total: None,
                sampled_at: None,
                notices: [page.notices, end.notices].concat(),
                scan: end.scan,
                topics: None,
            })
        };
        self.instance.tasks.read(searching).await
    }

    pub async fn stream_search(
        &self,
        scope: &Scope,
        request: RecordRequest,
    ) -> Result<Feed<WithMemory<StreamEvent>>> {
        let first = PageBuilder::<Record>::new(request.browse.limit)?;
        let time = request.time_limit(STREAM_TIME_LIMIT)?;
        let search = self.open_search(scope, request, STREAM_TRANSACTION_WAIT, Appetite::APage).await?;
        Ok(Feed::start(&self.instance.tasks, move |output| {
            search.stream(first.room(), Instant::now() + time, output)
        }))
    }
}

impl Search {
    /// Returns the next match, which stays the next until [`Self::accept`] is called.
    pub async fn peek(&mut self, deadline: Instant) -> Result<Result<&Hit, IdleReason>> {
        loop {
            self.drop_exhausted();
            let is_gathering = !self.scan.has_started_all()
                && self.found.len() < MAX_GATHERED_CHUNKS
                && Instant::now() < self.gather_until;
            if !self.found.is_empty() && !is_gathering {
                break;
            }
            match timeout_at(
                if self.found.is_empty() { deadline } else { self.gather_until },
                self.scan.next(),
            )
            .await
            {
                Ok(Ok(Some(hits))) => self.found.push(hits),
                Ok(Err(error)) => return Err(error),
                _ if !self.found.is_empty() => break,
                Ok(Ok(None)) => {
                    return Ok(Err(if self.scan.start_later_ranges() {
                        IdleReason::LikelyRangesDone
                    } else {
                        IdleReason::Ended
                    }));
                }
                Err(_) => return Ok(Err(IdleReason::OutOfTime)),
            }
            if self.found.iter().all(|hits| hits.peek().is_none()) && Instant::now() >= deadline {
                self.drop_exhausted();
                return Ok(Err(IdleReason::OutOfTime));
            }
        }
        Ok(self.nearest().and_then(|index| self.found[index].peek()).ok_or(IdleReason::Ended))
    }

    pub fn accept(&mut self) -> Option<Hit> {
        let index = self.nearest()?;
        let hit = self.scan.take(&mut self.found[index])?;
        if self.is_for_current {
            self.scan.finish(hit.record.partition);
            self.found.retain(|hits| hits.partition() != hit.record.partition);
        }
        self.drop_exhausted();
        Some(hit)
    }

    /// Whether no earlier chunk of the same partition is waiting.
    fn is_first(&self, index: usize) -> bool {
        self.found[..index].iter().all(|earlier| earlier.partition() != self.found[index].partition())
    }

    fn nearest(&self) -> Option<usize> {
        let firsts = (0..self.found.len()).filter(|index| self.is_first(*index));
        let time = |index: &usize| self.found[*index].peek().and_then(|hit| hit.record.timestamp);
        if self.filter.newest_first { firsts.max_by_key(time) } else { firsts.min_by_key(time) }
    }

    fn drop_exhausted(&mut self) {
        while let Some(index) =
            (0..self.found.len()).find(|index| self.found[*index].peek().is_none() && self.is_first(*index))
        {
            self.scan.take(&mut self.found.remove(index));
        }
    }

    /// Gives `None` as the reason if it stopped because the page was full.
    async fn fill(
        &mut self,
        page: &mut PageBuilder<Record>,
        deadline: Instant,
    ) -> Result<WithMemory<Option<IdleReason>>> {
        let filter = self.filter.clone();
        let is_whole = self.is_whole;
        while page.room() > 0 {
            let hit = match self.peek(deadline).await? {
                Ok(hit) => hit,
                Err(IdleReason::LikelyRangesDone) if page.is_empty() => continue,
                Err(idle_reason) => return Ok(Some(idle_reason).into()),
            };
            let is_large = is_whole && hit.record.size >= LARGE_RECORD_BYTES;
            if is_large && !page.is_empty() {
                break;
            }
            let WithMemory { answer, share } = present_hit(hit, &filter.matcher.decoder, is_whole).await?;
            if !page.offer(answer) {
                break;
            }
            self.accept();
            if is_large {
                return Ok(WithMemory { answer: None, share });
            } else if Instant::now() > deadline + GATHER_TIME {
                return Ok(Some(IdleReason::OutOfTime).into());
            }
        }
        Ok(None.into())
    }

    async fn stream(
        mut self,
        mut room: usize,
        deadline: Instant,
        output: FeedSender<WithMemory<StreamEvent>>,
    ) -> Result<()> {
        let idle_reason = loop {
            let send = output.reserve().await?;
            let mut found = PageBuilder::new(Some(room as i64))?;
            let WithMemory { answer: idle_reason, share } =
                self.fill(&mut found, deadline.min(Instant::now() + PROGRESS_INTERVAL)).await?;
            let records = found.finish(None).items;
            room -= records.len();
            let kind = if records.is_empty() { StreamEventType::Progress } else { StreamEventType::Records };
            send(WithMemory {
                answer: StreamEvent { records, scan: Some(self.progress()), ..StreamEvent::new(kind) },
                share,
            });
            if room == 0 || matches!(idle_reason, Some(IdleReason::Ended)) || Instant::now() >= deadline {
                break idle_reason;
            }
        };
        output.send(self.end(idle_reason).await?.into()).await
    }

    fn progress(&self) -> ScanProgress {
        let progress = self.scan.progress();
        // Only a search that has seen all of its records can tell that its filter applies to none.
        let is_all_seen = !self.is_resumed && progress.offsets_done == progress.offsets_total;
        let incomplete =
            progress.incomplete || self.began_incomplete || (is_all_seen && self.scan.has_evaluated_none());
        ScanProgress { incomplete, ..progress }
    }

    async fn end(self, idle_reason: Option<IdleReason>) -> Result<StreamEvent> {
        let progress = self.progress();
        let Self { scan, browse, mut notices, cluster, _permit: permit, .. } = self;
        let rest = scan.remaining();
        let later = scan.later();
        let failures = scan.failures();
        notices.extend(scan.notices());
        drop((scan, permit));
        refuse_if_denied(&self.topic, &failures)?;
        if !failures.is_empty() && rest == browse.ranges {
            return Err(no_progress("partition", failures));
        }
        let next_cursor = match browse.continued(rest, later) {
            Some(rest) => Some(encode_cursor(&cluster.instance.database, CursorLayout::Browse, &rest).await?),
            None => None,
        };
        if matches!(idle_reason, Some(IdleReason::OutOfTime)) && next_cursor.is_some() {
            notices.push(Notice::new(
                "budget_reached",
                "The search reached its time limit. Continue it to search the remaining records.",
            ));
        }
        Ok(StreamEvent {
            scan: Some(progress),
            notices,
            next_cursor,
            ..StreamEvent::new(StreamEventType::End)
        })
    }
}
