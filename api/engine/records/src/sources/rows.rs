//! Reads a source's rows as one caller may see them. Nothing here sends a request to Kafka.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_base::opaque::{self, CursorLayout};
use weir_base::paging::PageBuilder;
use weir_base::time::timestamp_at_or_after;
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::Range;
use weir_formats::decoding::{PREVIEW, RecordDecoder, WHOLE, digest_of_decoding};
use weir_formats::matching::MatchResult;
use weir_model::access::Permission;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, Record, RecordPart};
use weir_model::search::{Extent, RecordPage};
use weir_model::sources::{RowFilter, RowPaging};
use weir_model::{Notice, Page, Time};
use weir_protocol::memory::Share;
use weir_protocol::{Header, Outgoing};
use weir_store::sources::{Found, Key, PAGE_BYTES, Paging, Predicate, Row, Selection};

use super::checkpoint::Checkpoint;
use super::conditions::Sieve;
use super::definitions::{SourceDefinition, visible_source};
use super::service::SourceService;
use super::state::{StoredSourceState, state_of};
use super::{SourceTable, SourceTables, or_empty};
use crate::responses::{RESPONSE_MEMORY_FACTOR, WithMemory, reserve_memory};

/// How many rows are asked of the store at once, when Weir itself goes through them.
pub(super) const ROWS_PER_READ: usize = 20_000;
const ROWS_PER_COPY: usize = 2000;
/// After this, a page that has to be sieved answers with what it has, and a cursor.
const SIEVING_TIME: Duration = Duration::from_secs(5);
const MEMORY_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Default)]
pub struct RowRequest {
    pub cluster: String,
    pub source: String,
    pub generation: Option<i32>,
    pub presentation: Presentation,
}

/// A source that a caller may read.
pub(crate) struct OpenSource {
    pub source: SourceDefinition,
    pub(super) cluster: Arc<Cluster>,
    pub(super) scope: Scope,
    presentation: Presentation,
    pub(super) source_table: Arc<SourceTable>,
    pub decoder: RecordDecoder,
    pub(super) generation: Option<i32>,
    pub(super) state: StoredSourceState,
    /// The digest of the current decoding settings. The checkpoint has the same once the source has noticed
    /// them.
    pub(super) decoding: String,
}

impl OpenSource {
    /// It must run on the engine's runtime.
    pub fn new(cluster: &Arc<Cluster>, scope: &Scope, request: &RowRequest) -> Result<Self> {
        let source =
            visible_source(&cluster.instance.definition_cache.latest(), cluster, scope, &request.source)?
                .clone();
        source.allows(scope, Permission::RecordRead)?;
        if request.presentation.uncommitted == Some(true) {
            return Err(Error::invalid("uncommitted: a source has only committed records."));
        }
        let decoder = block_in_place(|| decoder_for(cluster, scope, &source, &request.presentation))?;
        let state = state_of(&cluster.instance.definition_cache.latest(), &source);
        let conventions = state.conventions.unwrap_or_default();
        Ok(Self {
            source_table: SourceTables::of_cluster(cluster).of(&source)?,
            decoder: decoder.with_conventions(conventions),
            decoding: digest_of_decoding(cluster, &source.topic, conventions),
            generation: request.generation,
            cluster: cluster.clone(),
            scope: scope.clone(),
            presentation: request.presentation.clone(),
            source,
            state,
        })
    }

    /// One like its own. It blocks.
    pub fn new_decoder(&self) -> Result<RecordDecoder> {
        let decoder = decoder_for(&self.cluster, &self.scope, &self.source, &self.presentation)?;
        Ok(decoder.with_conventions(self.state.conventions.unwrap_or_default()))
    }

    /// Returns the generation that offsets refer to: the one requested, or else the latest.
    pub async fn generation(&self) -> Result<i32> {
        match self.generation {
            Some(generation) => Ok(generation),
            None => Ok(self.checkpoint().await?.generation),
        }
    }

    pub(super) async fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(or_empty(Checkpoint::of(&self.source_table.table).await)?)
    }

    async fn page(&self, filter: &RowFilter, asked: &RowPaging) -> Result<RecordPage> {
        let (mut selection, mut sieve) = self.selection_and_sieve(filter)?;
        let mut page = PageBuilder::new(asked.limit)?;
        let from = asked
            .from
            .or(asked.offset.map(|_| BrowseFrom::Offset))
            .or(asked.time.map(|_| BrowseFrom::Time))
            .unwrap_or(BrowseFrom::Earliest);
        let raised = |range: &std::ops::RangeInclusive<i64>, low: i64| low.max(*range.start())..=*range.end();
        match (from, asked.offset, asked.time) {
            (BrowseFrom::Offset, Some(offset @ 0..), None) => {
                selection.offsets = raised(&selection.offsets, offset)
            }
            (BrowseFrom::Time, None, Some(time)) => {
                selection.times = raised(&selection.times, timestamp_at_or_after(time))
            }
            (BrowseFrom::Earliest | BrowseFrom::Latest, None, None) => {}
            _ => {
                return Err(Error::invalid(
                    "from: use from=offset with an offset of 0 or more, and from=time with a time. Its \
                     other values take neither.",
                ));
            }
        }
        let by_offset = from == BrowseFrom::Offset || filter.partition.is_some() && from != BrowseFrom::Time;
        let fingerprint =
            opaque::digest(&format!("{} {:?} {filter:?} {from:?}", self.source.id, self.generation));
        let fingerprint = fingerprint.first_chunk::<8>().copied();
        // The first page fixes the last landing time, so later rows neither shift nor join the list.
        let (landed_by, after) = match &asked.cursor {
            None => (or_empty(self.source_table.table.last_landed_at().await)?, None),
            Some(cursor) => {
                match opaque::decode::<(Option<[u8; 8]>, i64, Key)>(CursorLayout::Rows, cursor)? {
                    (given, landed_by, after) if given == fingerprint => (landed_by, Some(after)),
                    _ => return Err(opaque::invalid_cursor("it is for another source or filter")),
                }
            }
        };
        selection.landed = *selection.landed.start()..=landed_by.min(*selection.landed.end());
        let paging = Paging {
            by_offset,
            descending: from == BrowseFrom::Latest,
            after,
            limit: if sieve.is_needed() { ROWS_PER_READ } else { page.room() },
        };
        let checkpoint = self.checkpoint().await?;
        let _share = reserve_memory_for_rows(&checkpoint, paging.limit).await?;
        let parts = selection.predicate.as_ref().map(Predicate::parts_decoded).unwrap_or_default();
        let unjudged = self.unjudged(&checkpoint, &selection, parts).await?;
        let found = self.matching_rows(&selection, paging, &mut sieve, page.room()).await?;
        let doubt = match unjudged {
            Some(unjudged) => Some(Notice::new("rows_unjudged", unjudged.why)),
            None if sieve.is_needed() => sieve.notice(),
            None if found.rows.is_empty() && after.is_none() => {
                self.explain_no_match(filter, &selection).await?
            }
            None => None,
        };
        let preview =
            |row: &Row| labelled(row, self.decoder.present(row.partition, &record_of(row).view(), &PREVIEW));
        let shown = block_in_place(|| found.rows.iter().take_while(|row| page.offer(preview(row))).count());
        let resume_after = if shown < found.rows.len() {
            found.rows[..shown].last().map(Row::sort_key)
        } else {
            found.resume_after
        };
        let cursor = resume_after
            .map(|after| opaque::encode(CursorLayout::Rows, &(fingerprint, landed_by, after)))
            .transpose()?;
        let Page { items, next_cursor, total, sampled_at, mut notices } = page.finish(cursor);
        notices.extend(doubt);
        Ok(RecordPage { items, next_cursor, total, sampled_at, notices, scan: None, topics: None })
    }

    /// Gives up to `room` rows.
    async fn matching_rows(
        &self,
        selection: &Selection,
        mut paging: Paging,
        sieve: &mut Sieve,
        room: usize,
    ) -> Result<Found> {
        let began = Instant::now();
        loop {
            let mut found = or_empty(self.source_table.table.page(selection.clone(), paging).await)?;
            if !sieve.is_needed() {
                return Ok(found);
            }
            let is_match =
                |row: &Row| sieve.judge(row.partition, &record_of(row).view()) == MatchResult::Match;
            found.rows = block_in_place(|| found.rows.into_iter().filter(is_match).take(room + 1).collect());
            if found.rows.len() > room {
                found.rows.truncate(room);
                found.resume_after = found.rows.last().map(Row::sort_key);
            }
            paging.after = found.resume_after;
            if !found.rows.is_empty() || paging.after.is_none() || began.elapsed() > SIEVING_TIME {
                return Ok(found);
            }
        }
    }

    async fn rows_at(
        &self,
        generation: i32,
        partition: i32,
        offsets: std::ops::RangeInclusive<i64>,
    ) -> Result<Vec<Row>> {
        let limit = offsets.clone().count();
        let selection = Selection {
            generation: Some(generation),
            partition: Some(partition),
            offsets,
            ..Selection::everything()
        };
        Ok(or_empty(
            self.source_table
                .table
                .page(selection, Paging { by_offset: true, descending: false, after: None, limit })
                .await,
        )?
        .rows)
    }

    /// It also reserves memory for a response of up to `times` the row's size.
    async fn row(&self, partition: i32, offset: i64, times: usize) -> Result<(Row, Share)> {
        let checkpoint = self.checkpoint().await?;
        let mut share =
            reserve_memory(checkpoint.largest_row.saturating_mul(times.max(3)), MEMORY_TIMEOUT).await?;
        let found = self
            .rows_at(self.generation.unwrap_or(checkpoint.generation), partition, offset..=offset)
            .await?
            .pop();
        share.shrink_to(found.as_ref().map_or(0, Row::size) * times);
        found.map(|row| (row, share)).ok_or_else(|| {
            Error::not_found(
                "record_not_found",
                format!("The source has no row for offset {offset} of partition {partition}."),
            )
        })
    }

    /// That of the topic that it lands now, as far as it has seen.
    pub async fn partition_count(&self) -> Result<i32> {
        Ok(self.checkpoint().await?.positions.keys().next_back().map_or(0, |last| last + 1))
    }

    /// For each partition, the offsets within the extent that may have rows.
    pub async fn ranges(&self, generation: i32, only: Option<i32>, extent: &Extent) -> Result<Vec<Range>> {
        let checkpoint = self.checkpoint().await?;
        let mut ends = checkpoint.positions;
        if generation != checkpoint.generation {
            // Only its rows tell which partitions an earlier generation had.
            ends.clear();
            let selection =
                Selection { generation: Some(generation), partition: only, ..Selection::everything() };
            let mut paging = Paging { by_offset: true, descending: false, after: None, limit: ROWS_PER_COPY };
            loop {
                let found = or_empty(self.source_table.table.page(selection.clone(), paging).await)?;
                ends.extend(found.rows.iter().map(|row| (row.partition, row.offset + 1)));
                paging.after = found.resume_after;
                if paging.after.is_none() {
                    break;
                }
            }
        }
        let beginning =
            |partition| checkpoint.beginning.get(&partition).filter(|_| generation == checkpoint.generation);
        let ranges = ends.into_iter().filter(|(partition, _)| only.is_none_or(|only| only == *partition));
        let ranges = ranges.filter_map(|(partition, end)| {
            let low = beginning(partition).copied().max(extent.min_offset).unwrap_or(0);
            Range::new(partition, low, extent.max_offset.map_or(end, |max| end.min(max.saturating_add(1))))
        });
        Ok(ranges.collect())
    }

    /// Returns the first records of the range, and the offset up to which those are all.
    pub async fn records_in(
        &self,
        generation: i32,
        range: Range,
    ) -> Result<(Vec<weir_protocol::Record>, i64)> {
        let selection = Selection {
            generation: Some(generation),
            partition: Some(range.partition),
            offsets: range.low..=range.high - 1,
            ..Selection::everything()
        };
        let mut paging = Paging { by_offset: true, descending: false, after: None, limit: ROWS_PER_COPY };
        loop {
            let found = or_empty(self.source_table.table.page(selection.clone(), paging).await)?;
            paging.after = found.resume_after;
            match found.rows.last() {
                Some(last) => return Ok((found.rows.iter().map(record_of).collect(), last.offset + 1)),
                None if paging.after.is_none() => return Ok((Vec::new(), range.high)),
                None => {}
            }
        }
    }
}

fn decoder_for(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    source: &SourceDefinition,
    presentation: &Presentation,
) -> Result<RecordDecoder> {
    RecordDecoder::new(cluster, scope, &source.topic, presentation, &format!("the source {}", source.name))
}

/// Reserves memory for the rows as the store gives them, and once more as records.
pub(super) async fn reserve_memory_for_rows(checkpoint: &Checkpoint, count: usize) -> Result<Share> {
    reserve_memory(
        3 * checkpoint.largest_row.saturating_mul(count).min(PAGE_BYTES + checkpoint.largest_row),
        MEMORY_TIMEOUT,
    )
    .await
}

fn outgoing(row: &Row) -> Outgoing {
    let headers = row.headers().map(|(name, value)| Header {
        key: Bytes::copy_from_slice(name),
        value: value.map(Bytes::copy_from_slice),
    });
    let [key, value] = [&row.key, &row.value].map(|bytes| bytes.as_deref().map(Bytes::copy_from_slice));
    Outgoing { timestamp: row.timestamp, key, value, headers: headers.collect() }
}

pub(super) fn record_of(row: &Row) -> weir_protocol::Record {
    weir_protocol::Record::at(row.offset, outgoing(row))
}

fn labelled(row: &Row, record: Record) -> Record {
    Record {
        generation: Some(row.generation),
        landed_at: Time::from_timestamp_micros(row.landed_at),
        ..record
    }
}

impl SourceService {
    pub(super) async fn with_source<T: Send + 'static, F: Future<Output = Result<T>> + Send>(
        &self,
        scope: &Scope,
        request: RowRequest,
        read: impl FnOnce(OpenSource) -> F + Send + 'static,
    ) -> Result<T> {
        let cluster = self.clusters.find(scope, &request.cluster)?;
        let scope = scope.clone();
        let permit = self.record_reads.acquire().await?;
        let reading = async move {
            let _permit = permit;
            read(OpenSource::new(&cluster, &scope, &request)?).await
        };
        self.instance.tasks.read(reading).await
    }

    pub fn topic_of(&self, scope: &Scope, request: &RowRequest) -> Result<String> {
        let cluster = self.clusters.find(scope, &request.cluster)?;
        Ok(visible_source(&self.instance.definition_cache.latest(), &cluster, scope, &request.source)?
            .topic
            .clone())
    }

    pub async fn list_rows(
        &self,
        scope: &Scope,
        request: RowRequest,
        filter: RowFilter,
        paging: RowPaging,
    ) -> Result<RecordPage> {
        self.with_source(scope, request, move |open_source| async move {
            open_source.page(&filter, &paging).await
        })
        .await
    }

    pub async fn find_row(
        &self,
        scope: &Scope,
        request: RowRequest,
        (partition, offset): (i32, i64),
    ) -> Result<WithMemory<Record>> {
        let read = move |open_source: OpenSource| async move {
            let (row, share) = open_source.row(partition, offset, RESPONSE_MEMORY_FACTOR).await?;
            let shown =
                block_in_place(|| open_source.decoder.present(partition, &record_of(&row).view(), &WHOLE));
            Ok(WithMemory { answer: labelled(&row, shown), share })
        };
        self.with_source(scope, request, read).await
    }

    pub async fn download_row(
        &self,
        scope: &Scope,
        request: RowRequest,
        (partition, offset): (i32, i64),
        part: RecordPart,
    ) -> Result<WithMemory<Bytes>> {
        let read = move |open_source: OpenSource| async move {
            let (row, share) = open_source.row(partition, offset, 1).await?;
            Ok(WithMemory { answer: open_source.decoder.download(record_of(&row), part)?, share })
        };
        self.with_source(scope, request, read).await
    }
}
