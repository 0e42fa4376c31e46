//! A search: as one page, or as a stream of what it finds on the way.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use weir_model::Notice;
use weir_model::records::Record;
use weir_model::search::{RecordPage, StreamEvent, StreamEventType};

use super::cursor::{Browse, seal_cursor};
use super::feed::{Feed, Outlet};
use super::request::{RecordRequest, Setting};
use crate::clusters::Cluster;
use crate::paging::Filling;
use crate::scanning::{Find, Hit, SCAN_BYTES, Scan, Sieve};
use crate::turns::Turn;
use crate::wording::explained;
use crate::{Engine, Error, ErrorKind, Result, Scope};

const PAGE_TIME: Duration = Duration::from_secs(10);
const STREAM_TIME: Duration = Duration::from_secs(300);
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
    found: Vec<Find>,
    gather_until: Instant,
    _turn: Turn,
}

/// Why a search gives no record just now.
pub(super) enum Lull {
    OutOfTime,
    Ended,
}

impl Engine {
    /// The result runs on the engine's runtime.
    pub(super) async fn open_search(&self, scope: &Scope, request: RecordRequest) -> Result<Search> {
        let (cluster, scope, threads) =
            (self.cluster(scope, &request.cluster)?, scope.clone(), self.scan_threads.clone());
        let scans = self.turns.scans.clone();
        let opening = async move {
            let is_for_current = request.extent.current == Some(true);
            let Setting { topic, browse, matcher, notices } =
                request.settle(&cluster, &scope, &cluster.live_budget()).await?;
            let turn = scans.turn().await?;
            let uncommitted = if request.presentation.uncommitted == Some(true) {
                Some(browse.open_writes(&cluster, &topic).await)
            } else {
                None
            };
            let sieve = Arc::new(Sieve::new(matcher, browse.newest_first, uncommitted));
            let name = topic.name.clone();
            let scan = Scan::new(cluster.clone(), topic, sieve.clone(), &browse.ranges, threads, SCAN_BYTES);
            Ok(Search {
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
        let mut search = self.open_search(scope, request).await?;
        let searching = async move {
            let deadline = Instant::now() + time;
            let lull = search.fill(&mut page, deadline).await?;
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

    pub async fn stream_search(&self, scope: &Scope, request: RecordRequest) -> Result<Feed<StreamEvent>> {
        let (first, time) = (Filling::<Record>::new(request.browse.limit)?, request.time_limit(STREAM_TIME)?);
        let search = self.open_search(scope, request).await?;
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
                Ok(Ok(None)) => return Ok(Err(Lull::Ended)),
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
            self.scan.finish(hit.partition);
            self.found.retain(|find| find.partition() != hit.partition);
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
    async fn fill(&mut self, page: &mut Filling<Record>, deadline: Instant) -> Result<Option<Lull>> {
        let sieve = self.sieve.clone();
        while page.room() > 0 {
            let hit = match self.peek(deadline).await? {
                Ok(hit) => hit,
                Err(lull) => return Ok(Some(lull)),
            };
            if !page.offer(present(&sieve, hit)) {
                break;
            }
            self.accept();
        }
        Ok(None)
    }

    async fn stream(mut self, mut room: usize, deadline: Instant, outlet: Outlet<StreamEvent>) -> Result<()> {
        let lull = loop {
            let mut found = Filling::new(Some(room as i64))?;
            let lull = self.fill(&mut found, deadline.min(Instant::now() + PROGRESS_EVERY)).await?;
            let records = found.finish(None).items;
            room -= records.len();
            let kind = if records.is_empty() { StreamEventType::Progress } else { StreamEventType::Records };
            outlet
                .send(StreamEvent { records, scan: Some(self.scan.progress()), ..StreamEvent::new(kind) })
                .await?;
            if room == 0 || matches!(lull, Some(Lull::Ended)) || Instant::now() >= deadline {
                break lull;
            }
        };
        outlet.send(self.end(lull).await?).await
    }

    /// A search that gets nowhere is an error, so that it never seems to have ended.
    async fn end(self, lull: Option<Lull>) -> Result<StreamEvent> {
        let Self { scan, browse, mut notices, cluster, _turn: turn, .. } = self;
        let (rest, failures, progress) = (scan.rest(), scan.failures(), scan.progress());
        notices.extend(scan.notices());
        drop((scan, turn));
        super::refuse_if_denied(&self.topic, &failures)?;
        if !failures.is_empty() && rest == browse.ranges {
            let detail = format!(
                "The records could not be read (partition {}). Ask for the same page again.",
                explained(failures)
            );
            return Err(Error::new(ErrorKind::Unavailable, "kafka_unavailable", detail));
        }
        if matches!(lull, Some(Lull::OutOfTime)) && !rest.is_empty() {
            notices.push(Notice::new(
                "budget_reached",
                "The search reached its limit of time. Its cursor goes on from there.",
            ));
        }
        let next_cursor = if rest.is_empty() {
            None
        } else {
            Some(seal_cursor(&cluster.database, &browse.continued(rest)).await?)
        };
        Ok(StreamEvent {
            scan: Some(progress),
            notices,
            next_cursor,
            ..StreamEvent::new(StreamEventType::End)
        })
    }
}

pub(super) fn present(sieve: &Sieve, hit: &Hit) -> Record {
    Record { visibility: hit.visibility, ..sieve.matcher.lens.preview(hit.partition, &hit.record) }
}
