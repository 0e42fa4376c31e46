//! Runs a count, and gives it as a page or as a stream.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout_at};
use weir_base::Result;
use weir_base::limits::{ConcurrencyLimit, Permit};
use weir_base::opaque::{self, CursorLayout, invalid_cursor};
use weir_base::paging::PageBuilder;
use weir_cluster::clusters::Cluster;
use weir_model::Notice;
use weir_model::counts::{CountEvent, CountPage, CoveredOffsets};
use weir_model::search::{ScanProgress, StreamEventType};
use weir_questions::counting::{Picker, Picks, Ranking, Tally};

use super::pages::{CountCursor, CountResult, KeptCounts};
use crate::cursors::encode_cursor;
use crate::feed::FeedSender;

pub(crate) const PAGE_TIME_LIMIT: Duration = Duration::from_secs(30);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(300);

/// The matching records of a topic or of a source.
pub(crate) trait CountInput: Send + 'static {
    /// It lets a later request read the same records again.
    type Part: Serialize + Send + Sync;

    /// Returns `None` at the end. It must be safe to cancel.
    fn next(&mut self) -> impl Future<Output = Result<Option<Picks>>> + Send;

    /// What has been read so far.
    fn part(&self) -> Self::Part;

    fn report(&self) -> InputReport;

    /// Fails if what has been read is no answer at all.
    fn check(&self) -> Result<()>;
}

pub(crate) struct InputReport {
    pub scan: ScanProgress,
    pub is_all_read: bool,
    pub notices: Vec<Notice>,
    pub covered: Vec<CoveredOffsets>,
}

pub(crate) struct Count<I: CountInput> {
    pub(super) input: I,
    pub(super) tally: Tally,
    pub(super) cluster: Arc<Cluster>,
    kept: KeptCounts,
    asked: [u8; 16],
    limit: Option<i64>,
    /// Set for a later page, whose input is the records that the first page counted.
    pub(super) resumed: Option<CountCursor<I::Part>>,
    /// The result that the cursor is for, if this instance still has it. Nothing is then counted.
    kept_result: Option<Arc<CountResult>>,
    _permit: Option<Permit>,
}

/// What all counts and profiles share, of topics and of sources. Each holds many values, so few may run at once.
#[derive(Clone)]
pub struct CountLimits {
    running: ConcurrencyLimit,
    pub(crate) profiles: ConcurrencyLimit,
    kept: KeptCounts,
}

impl Default for CountLimits {
    fn default() -> Self {
        Self {
            running: ConcurrencyLimit::new(4, "counts", Duration::from_secs(2)),
            profiles: ConcurrencyLimit::new(4, "profiles", Duration::from_secs(5)),
            kept: KeptCounts::default(),
        }
    }
}

impl InputReport {
    pub(super) fn is_complete(&self) -> bool {
        self.is_all_read && !self.scan.incomplete
    }
}

impl<I: CountInput> Count<I> {
    /// `asked` describes all that decides the result, including the caller's masks.
    pub async fn new(
        cluster: Arc<Cluster>,
        limits: &CountLimits,
        picker: Arc<Picker>,
        input: I,
        asked: &str,
        limit: Option<i64>,
        resumed: Option<CountCursor<I::Part>>,
    ) -> Result<Self> {
        PageBuilder::<()>::new(limit)?;
        let asked = opaque::digest(asked).first_chunk().copied().unwrap_or_default();
        if resumed.as_ref().is_some_and(|cursor| cursor.asked != asked) {
            return Err(invalid_cursor(
                "it was made for a different count, or while different masks applied",
            ));
        }
        let kept_result = resumed.as_ref().and_then(|cursor| limits.kept.find(cursor));
        let permit = if kept_result.is_some() { None } else { Some(limits.running.acquire().await?) };
        Ok(Self {
            input,
            tally: Tally::new(picker),
            cluster,
            kept: limits.kept.clone(),
            asked,
            limit,
            resumed,
            kept_result,
            _permit: permit,
        })
    }

    /// Returns whether the input has ended.
    pub(super) async fn advance(&mut self, until: Instant) -> Result<bool> {
        while Instant::now() < until {
            let Ok(picks) = timeout_at(until, self.input.next()).await else { break };
            match picks? {
                Some(picks) => block_in_place(|| self.tally.add(picks)),
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    pub(super) fn result(&mut self, groups: usize) -> CountResult {
        CountResult {
            ranking: block_in_place(|| Ranking::of(&mut self.tally, groups)),
            report: self.input.report(),
        }
    }

    pub async fn page(mut self, time: Duration) -> Result<CountPage> {
        if let Some(result) = self.kept_result.take() {
            return self.page_at_cursor(result).await;
        }
        self.advance(Instant::now() + time).await?;
        self.finish().await
    }

    pub async fn stream(mut self, time: Duration, output: FeedSender<CountEvent>) -> Result<()> {
        let event =
            |kind: StreamEventType, page| CountEvent { kind: kind.into(), counts: Some(page), error: None };
        if let Some(result) = self.kept_result.take() {
            return output.send(event(StreamEventType::End, self.page_at_cursor(result).await?)).await;
        }
        let deadline = Instant::now() + time;
        let room = PageBuilder::<()>::new(self.limit)?.room();
        let mut interval = PROGRESS_INTERVAL;
        while !self.advance(deadline.min(Instant::now() + interval)).await? && Instant::now() < deadline {
            let began = Instant::now();
            let page = self.result(room).page(0, self.limit)?;
            // Ranking many groups must not take most of the time.
            interval = PROGRESS_INTERVAL.max(began.elapsed() * 5);
            output.send(event(StreamEventType::Progress, page)).await?;
        }
        output.send(event(StreamEventType::End, self.finish().await?)).await
    }

    async fn finish(mut self) -> Result<CountPage> {
        self.input.check()?;
        let mut result = self.result(usize::MAX);
        let outcome = result.outcome();
        match &self.resumed {
            Some(cursor) if cursor.outcome != outcome => {
                return Err(invalid_cursor(
                    "its counts are no longer cached, and counting again gave different results",
                ));
            }
            Some(cursor) if !cursor.was_complete => {
                result.report.is_all_read = false;
                result.report.notices.push(Notice::new(
                    "partly_counted",
                    "These counts cover only part of the records. The first page of results says which \
                     part.",
                ));
            }
            Some(_) => {}
            None => {
                self.resumed = Some(CountCursor {
                    part: self.input.part(),
                    bucket_ms: result.ranking.bucket_ms(),
                    result: uuid::Uuid::now_v7(),
                    asked: self.asked,
                    outcome,
                    position: 0,
                    was_complete: result.report.is_complete(),
                })
            }
        }
        self.page_at_cursor(Arc::new(result)).await
    }

    /// The page that the cursor points to. The result is kept if there is another.
    async fn page_at_cursor(self, result: Arc<CountResult>) -> Result<CountPage> {
        let Self { resumed, kept, cluster, limit, .. } = self;
        let mut page = result.page(resumed.as_ref().map_or(0, |cursor| cursor.position), limit)?;
        let next = resumed.map(|cursor| CountCursor {
            position: cursor.position.saturating_add(page.items.len()),
            ..cursor
        });
        if let Some(next) = next.filter(|next| next.position < result.ranking.total) {
            if kept.find(&next).is_none() {
                kept.keep(&next, result);
            }
            page.next_cursor =
                Some(encode_cursor(&cluster.instance.database, CursorLayout::Counts, &next).await?);
        }
        Ok(page)
    }
}
