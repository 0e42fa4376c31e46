//! A source's rows as one caller may see them. Nothing here asks Kafka.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_model::access::Permission;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, Record, RecordPart};
use weir_model::search::RecordPage;
use weir_model::sources::{RowFilter, RowPaging};
use weir_model::{Notice, Page, Time};
use weir_protocol::memory::Share;
use weir_protocol::{Header, Outgoing};
use weir_store::sources::{Key, PAGE_BYTES, Paging, Predicate, Row, Selection};

use super::ledger::Ledger;
use super::{Definition, Shelf, Standing, or_empty};
use crate::clusters::Cluster;
use crate::decoding::{Lens, PREVIEW, WHOLE};
use crate::opaque::{self, Layout};
use crate::paging::Filling;
use crate::records::{Held, TIMES_ITS_SIZE, first_stamp_from, room_for};
use crate::{Engine, Error, Result, Scope};

const ROOM_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Default)]
pub struct RowRequest {
    pub cluster: String,
    pub source: String,
    pub generation: Option<i32>,
    pub presentation: Presentation,
}

/// A source that a caller may read.
pub(crate) struct Opened {
    pub source: Definition,
    pub(super) shelf: Arc<Shelf>,
    pub lens: Lens,
    pub(super) generation: Option<i32>,
    pub(super) standing: Standing,
    /// The digest that the ledger has, once the source has noticed the latest settings.
    pub(super) decoding: String,
}

impl Opened {
    /// It must run on the engine's runtime.
    pub fn new(cluster: &Arc<Cluster>, scope: &Scope, request: &RowRequest) -> Result<Self> {
        let source = cluster.keeper.latest().source(cluster, scope, &request.source)?.clone();
        source.allows(scope, Permission::RecordRead)?;
        if request.presentation.uncommitted == Some(true) {
            return Err(Error::invalid("uncommitted: a source has only committed records."));
        }
        let what = format!("the source {}", source.name);
        let lens = block_in_place(|| Lens::new(cluster, scope, &source.topic, &request.presentation, &what))?;
        let standing = cluster.keeper.latest().standing_of(&source);
        let conventions = standing.conventions.unwrap_or_default();
        Ok(Self {
            shelf: cluster.shelves.of(&source)?,
            lens: lens.knowing(conventions),
            decoding: cluster.digest_of_decoding(&source.topic, conventions),
            generation: request.generation,
            source,
            standing,
        })
    }

    /// The one that an offset means.
    pub async fn generation(&self) -> Result<i32> {
        match self.generation {
            Some(generation) => Ok(generation),
            None => Ok(self.ledger().await?.generation),
        }
    }

    pub(super) async fn ledger(&self) -> Result<Ledger> {
        Ok(or_empty(Ledger::of(&self.shelf.table).await)?)
    }

    async fn page(&self, filter: &RowFilter, asked: &RowPaging) -> Result<RecordPage> {
        let (mut selection, mut page) = (self.selection(filter)?, Filling::new(asked.limit)?);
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
                selection.times = raised(&selection.times, first_stamp_from(time))
            }
            (BrowseFrom::Earliest | BrowseFrom::Latest, None, None) => {}
            _ => {
                return Err(Error::invalid(
                    "from: offset goes with an offset of 0 or more, time with a time, and the others with \
                     neither.",
                ));
            }
        }
        let by_offset = from == BrowseFrom::Offset || filter.partition.is_some() && from != BrowseFrom::Time;
        let fingerprint =
            opaque::digest(&format!("{} {:?} {filter:?} {from:?}", self.source.id, self.generation));
        let fingerprint = fingerprint.first_chunk::<8>().copied();
        // The first page fixes the last landing time, so rows that land later neither shift nor join the list.
        let (landed_by, after) = match &asked.cursor {
            None => (or_empty(self.shelf.table.last_landed_at().await)?, None),
            Some(cursor) => match opaque::decode::<(Option<[u8; 8]>, i64, Key)>(Layout::Rows, cursor)? {
                (given, landed_by, after) if given == fingerprint => (landed_by, Some(after)),
                _ => return Err(opaque::invalid_cursor("it is for another source or filter")),
            },
        };
        selection.landed = *selection.landed.start()..=landed_by.min(*selection.landed.end());
        let paging = Paging { by_offset, descending: from == BrowseFrom::Latest, after, limit: page.room() };
        let ledger = self.ledger().await?;
        let _share = room_for_rows(&ledger, paging.limit).await?;
        let parts = selection.predicate.as_ref().map(Predicate::parts_decoded).unwrap_or_default();
        let unjudged = self.unjudged(&ledger, &selection, parts).await?;
        let found = or_empty(self.shelf.table.page(selection.clone(), paging).await)?;
        let doubt = match unjudged {
            Some(unjudged) => Some(Notice::new("rows_unjudged", unjudged.why)),
            None if found.rows.is_empty() && after.is_none() => self.mismatch(filter, &selection).await?,
            None => None,
        };
        let preview =
            |row: &Row| labelled(row, self.lens.present(row.partition, &record_of(row).view(), &PREVIEW));
        let shown = block_in_place(|| found.rows.iter().take_while(|row| page.offer(preview(row))).count());
        let resume_after = if shown < found.rows.len() {
            found.rows[..shown].last().map(Row::sort_key)
        } else {
            found.resume_after
        };
        let cursor = resume_after
            .map(|after| opaque::encode(Layout::Rows, &(fingerprint, landed_by, after)))
            .transpose()?;
        let Page { items, next_cursor, total, sampled_at, mut notices } = page.finish(cursor);
        notices.extend(doubt);
        Ok(RecordPage { items, next_cursor, total, sampled_at, notices, scan: None })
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
            self.shelf
                .table
                .page(selection, Paging { by_offset: true, descending: false, after: None, limit })
                .await,
        )?
        .rows)
    }

    /// With memory for an answer of up to `times` its size.
    async fn row(&self, partition: i32, offset: i64, times: usize) -> Result<(Row, Share)> {
        let ledger = self.ledger().await?;
        let mut share = room_for(ledger.largest_row.saturating_mul(times.max(3)), ROOM_PATIENCE).await?;
        let found = self
            .rows_at(self.generation.unwrap_or(ledger.generation), partition, offset..=offset)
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

    /// Those that are there, up to a little past `most_bytes`.
    pub async fn originals(
        &self,
        places: &[(i32, i64)],
        most_bytes: usize,
    ) -> Result<BTreeMap<(i32, i64), Outgoing>> {
        let (generation, mut wanted) =
            (self.generation().await?, BTreeSet::from_iter(places.iter().copied()));
        let (mut found, mut bytes) = (BTreeMap::new(), 0);
        while let Some((partition, first)) = wanted.pop_first().filter(|_| bytes <= most_bytes) {
            let last = wanted
                .range(..(partition, first.saturating_add(200)))
                .next_back()
                .map_or(first, |(_, offset)| *offset);
            for row in self.rows_at(generation, partition, first..=last).await? {
                if row.offset == first || wanted.remove(&(partition, row.offset)) {
                    bytes += row.size();
                    found.insert((partition, row.offset), outgoing(&row));
                }
            }
        }
        Ok(found)
    }
}

/// As the store gives them, and once more as records.
pub(super) async fn room_for_rows(ledger: &Ledger, count: usize) -> Result<Share> {
    room_for(3 * ledger.largest_row.saturating_mul(count).min(PAGE_BYTES + ledger.largest_row), ROOM_PATIENCE)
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

impl Engine {
    pub(super) async fn with_source<T: Send + 'static, F: Future<Output = Result<T>> + Send>(
        &self,
        scope: &Scope,
        request: RowRequest,
        read: impl FnOnce(Opened) -> F + Send + 'static,
    ) -> Result<T> {
        let (cluster, scope, turn) =
            (self.cluster(scope, &request.cluster)?, scope.clone(), self.turns.record_reads.turn().await?);
        let reading = async move {
            let _turn = turn;
            read(Opened::new(&cluster, &scope, &request)?).await
        };
        self.tasks.read(reading).await
    }

    pub async fn list_rows(
        &self,
        scope: &Scope,
        request: RowRequest,
        filter: RowFilter,
        paging: RowPaging,
    ) -> Result<RecordPage> {
        self.with_source(scope, request, move |opened| async move { opened.page(&filter, &paging).await })
            .await
    }

    pub async fn find_row(
        &self,
        scope: &Scope,
        request: RowRequest,
        (partition, offset): (i32, i64),
    ) -> Result<Held<Record>> {
        let read = move |opened: Opened| async move {
            let (row, share) = opened.row(partition, offset, TIMES_ITS_SIZE).await?;
            let shown = block_in_place(|| opened.lens.present(partition, &record_of(&row).view(), &WHOLE));
            Ok(Held { answer: labelled(&row, shown), share })
        };
        self.with_source(scope, request, read).await
    }

    pub async fn download_row(
        &self,
        scope: &Scope,
        request: RowRequest,
        (partition, offset): (i32, i64),
        part: RecordPart,
    ) -> Result<Held<Bytes>> {
        let read = move |opened: Opened| async move {
            let (row, share) = opened.row(partition, offset, 1).await?;
            Ok(Held { answer: opened.lens.download(record_of(&row), part)?, share })
        };
        self.with_source(scope, request, read).await
    }
}
