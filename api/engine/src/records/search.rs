//! A search: as one page, or as a stream of what it finds on the way.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use weir_model::Notice;
use weir_model::records::Record;
use weir_model::search::{RecordPage, ScanProgress, StreamEvent, StreamEventType};

use super::answers::{self, Held, LARGE_RECORD};
use super::cursor::{Browse, seal_cursor};
use super::feed::{Feed, Outlet};
use super::request::{RecordRequest, Setting};
use crate::clusters::Cluster;
use crate::paging::Filling;
use crate::scanning::{Find, Hit, SCAN_BYTES, Scan, Sieve};
use crate::turns::Turn;
use crate::{Engine, Result, Scope};

const PAGE_TIME: Duration = Duration::from_secs(10);
const STREAM_TIME: Duration = Duration::from_secs(300);
/// For transactions that are open when a stream begins.
const STREAM_PATIENCE: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// How long the first matches wait for the other partitions', to be put in order of time with them.
const GATHERING: Duration = Duration::from_millis(400);
const MOST_GATHERED: usize = 64;

pub(super) struct Search {
    pub scan: Scan,
    pub sieve: Arc<Sieve>,
    pub browse: Browse,
    pub topic: Arc<str>,
    pub notices: Vec<Notice>,
    cluster: Arc<Cluster>,
    /// Only the newest match of each partition is wanted.
    is_for_current: bool,
    is_whole: bool,
    is_resumed: bool,
    /// It began without some of what was asked for.
    pub began_incomplete: bool,
    found: Vec<Find>,
    gather_until: Instant,
    _turn: Turn,
}

/// Why a search gives no record just now.
pub(super) enum Lull {
    OutOfTime,
    /// It has been through where matches are likely, and goes on with the rest.
    Interval,
    Ended,
}

impl Engine {
    /// The result runs on the engine's runtime. `patience` is how long open transactions get to end.
    pub(super) async fn open_search(
        &self,
        scope: &Scope,
        request: RecordRequest,
        patience: Duration,
    ) -> Result<Search> {
        let (cluster, scope, threads) =
            (self.cluster(scope, &request.cluster)?, scope.clone(), self.scan_threads.clone());
        let scans = self.turns.scans.clone();
        let opening = async move {
            let is_for_current = request.extent.current == Some(true);
            let Setting { topic, browse, matcher, notices } =
                request.settle(&cluster, &scope, patience, &cluster.live_budget()).await?;
            let turn = scans.turn().await?;
            let uncommitted = if request.is_uncommitted() {
                Some(browse.open_writes(&cluster, &topic).await)
            } else {
                None
            };
            let sieve = Arc::new(Sieve::new(matcher, browse.newest_first, uncommitted));
            let name = topic.name.clone();
            let scan = Scan::new(
                cluster.clone(),
                topic,
                sieve.clone(),
                [&browse.ranges, &browse.later],
                threads,
                SCAN_BYTES,
            );
            Ok(Search {
                began_incomplete: !browse.unread.is_empty()
                    || !(browse.held.is_empty() || request.is_uncommitted()),
                is_whole: request.is_whole,
                is_resumed: request.browse.cursor.is_some(),
                scan,
                sieve,
                browse,
                topic: name,
                notices,
                cluster,
                is_for_current,
                found: Vec::new(),
                gather_until: Instant::now() + GATHERING,
                _turn: turn,
            })
        };
        self.tasks.read(opening).await
    }

    pub(super) async fn search_page(&self, scope: &Scope, request: RecordRequest) -> Result<RecordPage> {
        let (mut page, time) = (Filling::new(request.browse.limit)?, request.time_limit(PAGE_TIME)?);
        let mut search = self.open_search(scope, request, Duration::ZERO).await?;
        let searching = async move {
            let deadline = Instant::now() + time;
            let lull = search.fill(&mut page, deadline).await?.answer;
            let end = search.end(lull).await?;
            let page = page.finish(end.next_cursor);
            Ok(RecordPage {
                items: page.items,
                next_cursor: page.next_cursor,
                total: None,
                sampled_at: None,
                notices: [page.notices, end.notices].concat(),
                scan: end.scan,
            })
        };
        self.tasks.read(searching).await
    }

    pub async fn stream_search(
        &self,
        scope: &Scope,
        request: RecordRequest,
    ) -> Result<Feed<Held<StreamEvent>>> {
        let (first, time) = (Filling::<Record>::new(request.browse.limit)?, request.time_limit(STREAM_TIME)?);
        let search = self.open_search(scope, request, STREAM_PATIENCE).await?;
        Ok(Feed::start(&self.tasks, move |outlet| search.stream(first.room(), Instant::now() + time, outlet)))
    }
}

impl Search {
    /// The next match, which stays the next until it is [`Self::accept`]ed.
    pub async fn peek(&mut self, deadline: Instant) -> Result<Result<&Hit, Lull>> {
        loop {
            self.drop_exhausted();
            let is_gathering = !self.scan.has_heard_from_all()
                && self.found.len() < MOST_GATHERED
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
                Ok(Ok(Some(find))) => self.found.push(find),
                Ok(Err(error)) => return Err(error),
                _ if !self.found.is_empty() => break,
                Ok(Ok(None)) => return Ok(Err(if self.scan.go_on() { Lull::Interval } else { Lull::Ended })),
                Err(_) => return Ok(Err(Lull::OutOfTime)),
            }
            if self.found.iter().all(|find| find.peek().is_none()) && Instant::now() >= deadline {
                self.drop_exhausted();
                return Ok(Err(Lull::OutOfTime));
            }
        }
        Ok(self.nearest().and_then(|index| self.found[index].peek()).ok_or(Lull::Ended))
    }

    pub fn accept(&mut self) -> Option<Hit> {
        let index = self.nearest()?;
        let hit = self.scan.take(&mut self.found[index])?;
        if self.is_for_current {
            self.scan.finish(hit.record.partition);
            self.found.retain(|find| find.partition() != hit.record.partition);
        }
        self.drop_exhausted();
        Some(hit)
    }

    /// Whether no earlier stretch of its partition is waiting.
    fn is_first(&self, index: usize) -> bool {
        self.found[..index].iter().all(|earlier| earlier.partition() != self.found[index].partition())
    }

    fn nearest(&self) -> Option<usize> {
        let firsts = (0..self.found.len()).filter(|index| self.is_first(*index));
        let time = |index: &usize| self.found[*index].peek().and_then(|hit| hit.record.timestamp);
        if self.sieve.newest_first { firsts.max_by_key(time) } else { firsts.min_by_key(time) }
    }

    fn drop_exhausted(&mut self) {
        while let Some(index) =
            (0..self.found.len()).find(|index| self.found[*index].peek().is_none() && self.is_first(*index))
        {
            self.scan.take(&mut self.found.remove(index));
        }
    }

    /// None if it stopped because the page was full.
    async fn fill(&mut self, page: &mut Filling<Record>, deadline: Instant) -> Result<Held<Option<Lull>>> {
        let (sieve, is_whole) = (self.sieve.clone(), self.is_whole);
        while page.room() > 0 {
            let hit = match self.peek(deadline).await? {
                Ok(hit) => hit,
                Err(Lull::Interval) if page.is_empty() => continue,
                Err(lull) => return Ok(Some(lull).into()),
            };
            let is_large = is_whole && hit.record.size >= LARGE_RECORD;
            if is_large && !page.is_empty() {
                break;
            }
            let Held { answer, share } = answers::present(hit, &sieve.matcher.lens, is_whole).await?;
            if !page.offer(answer) {
                break;
            }
            self.accept();
            if is_large {
                return Ok(Held { answer: None, share });
            } else if Instant::now() > deadline + GATHERING {
                return Ok(Some(Lull::OutOfTime).into());
            }
        }
        Ok(None.into())
    }

    async fn stream(
        mut self,
        mut room: usize,
        deadline: Instant,
        outlet: Outlet<Held<StreamEvent>>,
    ) -> Result<()> {
        let lull = loop {
            let (send, mut found) = (outlet.room().await?, Filling::new(Some(room as i64))?);
            let Held { answer: lull, share } =
                self.fill(&mut found, deadline.min(Instant::now() + PROGRESS_EVERY)).await?;
            let records = found.finish(None).items;
            room -= records.len();
            let kind = if records.is_empty() { StreamEventType::Progress } else { StreamEventType::Records };
            send(Held {
                answer: StreamEvent { records, scan: Some(self.progress()), ..StreamEvent::new(kind) },
                share,
            });
            if room == 0 || matches!(lull, Some(Lull::Ended)) || Instant::now() >= deadline {
                break lull;
            }
        };
        outlet.send(self.end(lull).await?.into()).await
    }

    fn progress(&self) -> ScanProgress {
        let progress = self.scan.progress();
        // Only a search that has seen all of its records can tell that its filter suits none.
        let is_all_seen = !self.is_resumed && progress.offsets_done == progress.offsets_total;
        let incomplete =
            progress.incomplete || self.began_incomplete || (is_all_seen && self.scan.has_evaluated_none());
        ScanProgress { incomplete, ..progress }
    }

    async fn end(self, lull: Option<Lull>) -> Result<StreamEvent> {
        let progress = self.progress();
        let Self { scan, browse, mut notices, cluster, _turn: turn, .. } = self;
        let (rest, later, failures) = (scan.rest(), scan.later(), scan.failures());
        notices.extend(scan.notices());
        drop((scan, turn));
        super::refuse_if_denied(&self.topic, &failures)?;
        if !failures.is_empty() && rest == browse.ranges {
            return Err(super::got_nowhere(failures));
        }
        let next_cursor = match browse.continued(rest, later) {
            Some(rest) => Some(seal_cursor(&cluster.database, &rest).await?),
            None => None,
        };
        if matches!(lull, Some(Lull::OutOfTime)) && next_cursor.is_some() {
            notices.push(Notice::new(
                "budget_reached",
                "The search reached its limit of time. Its cursor goes on from there.",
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
