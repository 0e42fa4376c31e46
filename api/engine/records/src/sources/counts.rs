//! Counts a source's rows with the code that counts a topic's records, so that both give the same answers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use tokio::time::Instant;
use weir_base::access::ResourceNames;
use weir_base::opaque::CursorLayout;
use weir_base::time::millis;
use weir_base::wording::{counted, grouped, moment};
use weir_base::{Caller, Result, Scope};
use weir_formats::decoding::masks_of;
use weir_formats::matching::MatchResult;
use weir_model::access::Permission;
use weir_model::counts::{CountEvent, CountPage, CountPaging, CountQuery};
use weir_model::search::ScanProgress;
use weir_model::sources::RowFilter;
use weir_model::{Figure, Notice};
use weir_questions::counting::{Picker, Picks, Question, bucket_for, plausible_times};
use weir_store::sources::{Found, Key, Paging, Predicate, Row, Selection};

use super::conditions::Sieve;
use super::or_empty;
use super::rows::{OpenSource, ROWS_PER_READ, RowRequest, record_of, reserve_memory_for_rows};
use super::service::SourceService;
use crate::counting::{Count, CountCursor, CountInput, InputReport, PAGE_TIME_LIMIT};
use crate::cursors::decode_cursor;
use crate::feed::Feed;
use crate::responses::{STREAM_TIME_LIMIT, time_limit};
use crate::scanning::spawn_abortable;

const TIME_SLICE: Duration = Duration::from_millis(50);

#[derive(Debug, Clone)]
pub struct RowCountRequest {
    pub rows: RowRequest,
    pub filter: RowFilter,
    pub query: CountQuery,
    pub paging: CountPaging,
    pub max_seconds: Option<i64>,
}

/// The rows that had landed by a time, in order of their timestamps, up to one of them.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct RowsRead {
    landed_by: i64,
    /// It is `None` if all of them were read.
    last: Option<Key>,
}

struct RowInput {
    source: Arc<OpenSource>,
    selection: Selection,
    sieve: Sieve,
    picker: Arc<Picker>,
    /// The next rows are read while the last ones are counted.
    reading: Option<BoxFuture<'static, Result<Found>>>,
    /// The rows that have been read, and not yet counted.
    rows: VecDeque<Row>,
    stop_after: Option<Key>,
    reached: Key,
    began: Instant,
    progress: ScanProgress,
    /// Why the stored fields that the filter tests can't be trusted, if they can't.
    doubt: Option<Notice>,
    /// The count of rows that could not be judged, and why the first could not.
    unjudged: Option<(i64, String)>,
}

impl SourceService {
    pub async fn count_rows(&self, scope: &Scope, request: RowCountRequest) -> Result<CountPage> {
        let time = time_limit(request.max_seconds, PAGE_TIME_LIMIT)?;
        self.instance.tasks.read(self.open_count(scope, request).await?.page(time)).await
    }

    pub async fn stream_row_counts(
        &self,
        scope: &Scope,
        request: RowCountRequest,
    ) -> Result<Feed<CountEvent>> {
        let time = time_limit(request.max_seconds, STREAM_TIME_LIMIT)?;
        let count = self.open_count(scope, request).await?;
        Ok(Feed::start(&self.instance.tasks, move |output| count.stream(time, output)))
    }

    pub async fn export_row_counts(
        &self,
        caller: &Caller,
        request: RowCountRequest,
    ) -> Result<Feed<Vec<u8>>> {
        let time = time_limit(request.max_seconds, STREAM_TIME_LIMIT)?;
        let topic = self.topic_of(&caller.scope, &request.rows)?;
        caller
            .scope
            .require_on(Permission::RecordExport, &ResourceNames::of(None, std::slice::from_ref(&topic)))?;
        let what = format!("the source {}", request.rows.source);
        self.open_count(&caller.scope, request).await?.export(&caller.actor, &topic, &what, time).await
    }

    async fn open_count(&self, scope: &Scope, request: RowCountRequest) -> Result<Count<RowInput>> {
        let RowCountRequest { rows, filter, query, paging, .. } = request;
        let mut question = Question::parse(&query)?;
        let limits = self.counts.clone();
        let asked = format!("{:?} {:?} {filter:?} {query:?}", rows.generation, rows.presentation);
        let opening = async move |source: OpenSource| {
            let cluster = source.cluster.clone();
            let table = &source.source_table.table;
            question.check_masks(&source.decoder)?;
            let (mut selection, sieve) = source.selection_and_sieve(&filter)?;
            let resumed: Option<CountCursor<RowsRead>> =
                decode_cursor(&cluster.instance.database, CursorLayout::Counts, paging.cursor.as_deref())
                    .await?;
            let landed_by = match &resumed {
                Some(cursor) => cursor.part.landed_by,
                None => or_empty(table.last_landed_at().await)?,
            };
            selection.landed = *selection.landed.start()..=landed_by.min(*selection.landed.end());
            if question.needs_bucket() {
                question.bucket_ms = match resumed.as_ref().and_then(|cursor| cursor.bucket_ms) {
                    Some(width) => Some(width.max(1)),
                    None => Some(bucket_for(source.time_span(&selection).await?.unwrap_or_default())),
                };
            }
            let parts = selection.predicate.as_ref().map(Predicate::parts_decoded).unwrap_or_default();
            let unjudged = source.unjudged(&source.checkpoint().await?, &selection, parts).await?;
            let total = or_empty(table.count(Selection { predicate: None, ..selection.clone() }).await)?;
            let masks = source.decoder.has_masks().then(|| masks_of(&cluster, &source.source.topic));
            let asked = format!("{} {asked} {masks:?}", source.source.id);
            let picker = Arc::new(Picker::new(question));
            let mut input = RowInput {
                source: Arc::new(source),
                selection,
                sieve,
                picker: picker.clone(),
                reading: None,
                rows: VecDeque::new(),
                stop_after: resumed.as_ref().and_then(|cursor| cursor.part.last),
                reached: (i64::MIN, 0, 0, 0),
                began: Instant::now(),
                progress: no_progress_yet(total),
                doubt: unjudged.map(|unjudged| Notice::new("rows_unjudged", unjudged.why)),
                unjudged: None,
            };
            input.reading = Some(input.read_after(None));
            Count::new(cluster, &limits, picker, input, &asked, paging.limit, resumed).await
        };
        self.with_source(scope, rows, opening).await
    }
}

fn no_progress_yet(rows: i64) -> ScanProgress {
    ScanProgress {
        records: 0,
        bytes: 0,
        offsets_done: 0,
        offsets_total: rows,
        matches: 0,
        unevaluable: Figure::exact(0),
        incomplete: false,
        elapsed_ms: 0,
        remaining_ms: None,
    }
}

impl OpenSource {
    pub(super) async fn time_span(&self, selection: &Selection) -> Result<Option<(i64, i64)>> {
        let (earliest, latest) = plausible_times().into_inner();
        let times = earliest.max(*selection.times.start())..=latest.min(*selection.times.end());
        Ok(or_empty(self.source_table.table.time_span(Selection { times, ..selection.clone() }).await)?)
    }
}

impl RowInput {
    /// Nothing is read until the future is first polled.
    fn read_after(&self, after: Option<Key>) -> BoxFuture<'static, Result<Found>> {
        let source = self.source.clone();
        let selection = self.selection.clone();
        let reading = async move {
            let _share = reserve_memory_for_rows(&source.checkpoint().await?, ROWS_PER_READ).await?;
            let paging = Paging { by_offset: false, descending: false, after, limit: ROWS_PER_READ };
            Ok(or_empty(source.source_table.table.page(selection, paging).await)?)
        };
        reading.boxed()
    }

    /// It takes only a run of the rows, since one with long lists can be in very many groups.
    fn pick(&mut self) -> Picks {
        let began = Instant::now();
        let mut picks = Picks::default();
        while !picks.is_full()
            && began.elapsed() < TIME_SLICE
            && let Some(row) = self.rows.pop_front()
        {
            self.reached = row.sort_key();
            let record = record_of(&row);
            let picked = match self.sieve.judge(row.partition, &record.view()) {
                MatchResult::Match => {
                    self.picker.pick(&self.source.decoder, row.partition, &record.view(), &mut picks)
                }
                MatchResult::Unjudged(cause) => Err(cause),
                _ => Ok(()),
            };
            if let Err(cause) = picked {
                let example = || format!("offset {} of partition {}, {cause}", row.offset, row.partition);
                self.unjudged.get_or_insert_with(|| (0, example())).0 += 1;
            }
            self.progress.records += 1;
            self.progress.bytes += row.size() as i64;
        }
        self.progress.matches += picks.records();
        picks
    }

    fn is_all_read(&self) -> bool {
        self.reading.is_none() && self.rows.is_empty()
    }
}

impl CountInput for RowInput {
    type Part = RowsRead;

    async fn next(&mut self) -> Result<Option<Picks>> {
        if self.rows.is_empty() {
            let Some(reading) = &mut self.reading else { return Ok(None) };
            let Found { rows, resume_after } = reading.await?;
            let is_wanted = |key: Key| self.stop_after.is_none_or(|last| key <= last);
            self.rows = rows.into_iter().take_while(|row| is_wanted(row.sort_key())).collect();
            let next = resume_after.filter(|next| is_wanted(*next));
            self.reading = next.map(|next| spawn_abortable(self.read_after(Some(next))));
            self.reached = next.filter(|_| self.rows.is_empty()).unwrap_or(self.reached);
        }
        Ok(Some(block_in_place(|| self.pick())))
    }

    fn part(&self) -> RowsRead {
        RowsRead {
            landed_by: *self.selection.landed.end(),
            last: (!self.is_all_read()).then_some(self.reached),
        }
    }

    fn report(&self) -> InputReport {
        let is_all_read = self.is_all_read();
        let partly = (!is_all_read).then(|| {
            let message = match self.reached.0 {
                i64::MIN => "These counts cover none of the rows.".to_owned(),
                time => format!("These counts cover only the rows with timestamps up to {}.", moment(time)),
            };
            Notice::new("partly_counted", message)
        });
        let unjudged = self.unjudged.as_ref().map(|(rows, example)| {
            let rows = counted(grouped(*rows), "row");
            Notice::new(
                "rows_unjudged",
                format!("{rows} could not be checked, and may be missing from the counts. At {example}."),
            )
        });
        let doubts = Vec::from_iter(self.doubt.clone().into_iter().chain(unjudged));
        let total = self.progress.offsets_total;
        InputReport {
            scan: ScanProgress {
                // The store does not say how many rows its filter has passed over.
                offsets_done: if is_all_read { total } else { self.progress.records.min(total) },
                incomplete: !doubts.is_empty() || (is_all_read && self.sieve.fits_no_row()),
                bytes: self.source.decoder.reported_bytes(self.progress.bytes),
                elapsed_ms: millis(self.began.elapsed()),
                ..self.progress.clone()
            },
            is_all_read,
            notices: partly.into_iter().chain(doubts).chain(self.sieve.notice()).collect(),
            covered: Vec::new(),
        }
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }
}
