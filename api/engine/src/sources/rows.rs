//! A source's rows as one caller may see them. Nothing here asks Kafka.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_model::access::Permission;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, Record, RecordPart};
use weir_model::search::{RecordPage, SearchIn};
use weir_model::sources::{RowFilter, RowPaging};
use weir_model::{Page, Time};
use weir_protocol::{Header, Outgoing};
use weir_store::sources::{Key, Paging, Part, Predicate, Row, Selection};

use super::ledger::Ledger;
use super::{Definition, Shelf, or_empty};
use crate::clusters::Cluster;
use crate::decoding::{Lens, WHOLE, masked};
use crate::opaque::{self, Layout};
use crate::paging::Filling;
use crate::records::first_stamp_from;
use crate::{Engine, Error, Result, Scope, matching};

const LONGEST_TEXT: usize = 4096;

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
    generation: Option<i32>,
}

impl Opened {
    /// It must run on the engine's runtime.
    pub fn new(cluster: &Cluster, scope: &Scope, request: &RowRequest) -> Result<Self> {
        let source = cluster.keeper.latest().source(cluster, scope, &request.source)?.clone();
        source.allows(scope, Permission::RecordRead)?;
        if request.presentation.uncommitted == Some(true) {
            return Err(Error::invalid("uncommitted: a source has only committed records."));
        }
        let what = format!("the source {}", source.name);
        let lens = block_in_place(|| Lens::new(cluster, scope, &source.topic, &request.presentation, &what))?;
        Ok(Self { shelf: cluster.shelves.of(&source)?, source, lens, generation: request.generation })
    }

    /// The one that an offset means.
    pub async fn generation(&self) -> Result<i32> {
        match self.generation {
            Some(generation) => Ok(generation),
            None => Ok(or_empty(Ledger::of(&self.shelf.table).await)?.generation),
        }
    }

    pub(super) fn selection(&self, filter: &RowFilter) -> Result<Selection> {
        let RowFilter { partition, min_offset, max_offset, since, until, landed_since, landed_until, .. } =
            *filter;
        let is_empty =
            |from: Option<Time>, to: Option<Time>| from.zip(to).is_some_and(|(from, to)| from >= to);
        let faults = [
            (
                [partition.map(i64::from), min_offset, max_offset]
                    .into_iter()
                    .flatten()
                    .any(|number| number < 0),
                "partition, min_offset and max_offset: each must be 0 or more.",
            ),
            (
                min_offset.zip(max_offset).is_some_and(|(min, max)| min > max),
                "max_offset: it is below min_offset.",
            ),
            (is_empty(since, until), "until: it must be after since."),
            (is_empty(landed_since, landed_until), "landed_until: it must be after landed_since."),
            (filter.within.is_some() && filter.contains.is_none(), "within: it goes with contains."),
            (
                filter.contains.iter().chain(&filter.key).any(|text| text.len() > LONGEST_TEXT),
                "contains and key: each may have 4096 bytes at most.",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
            return Err(Error::invalid(fault));
        }
        let span = |from: Option<Time>, to: Option<Time>, unit: fn(Time) -> i64| {
            from.map_or(i64::MIN, unit)..=to.map_or(i64::MAX, |to| unit(to) - 1)
        };
        Ok(Selection {
            generation: self.generation,
            partition,
            offsets: min_offset.unwrap_or(i64::MIN)..=max_offset.unwrap_or(i64::MAX),
            times: span(since, until, first_stamp_from),
            landed: span(landed_since, landed_until, |time| time.timestamp_micros()),
            predicate: self.predicate(filter)?,
        })
    }

    /// The store has the rows unmasked, so whatever could show a masked part by matching it is refused.
    fn predicate(&self, filter: &RowFilter) -> Result<Option<Predicate>> {
        let mut all = Vec::new();
        if let Some(text) = filter.contains.as_ref().filter(|text| !text.is_empty()) {
            let parts = [
                (SearchIn::Key, Part::Key, self.lens.masks(RecordPart::Key)),
                (SearchIn::Value, Part::Value, self.lens.masks(RecordPart::Value)),
                (SearchIn::Headers, Part::Headers, self.lens.masks_headers()),
            ];
            let searched =
                parts.into_iter().filter(|(within, ..)| filter.within.is_none_or(|only| only == *within));
            let each = searched.map(|(_, part, is_masked)| {
                if is_masked {
                    Err(masked("A source can't be searched for text there"))
                } else {
                    Ok(Predicate::Holds(part, text.clone().into()))
                }
            });
            all.push(Predicate::Any(each.collect::<Result<_>>()?));
        }
        if let Some(key) = &filter.key {
            all.push(Predicate::Any(self.lens.key_bytes(key)?.into_iter().map(Predicate::KeyIs).collect()));
        }
        if let Some(source) = filter.filter.as_ref().filter(|source| !source.trim().is_empty()) {
            all.push(block_in_place(|| matching::predicate_of(source, &self.lens))?);
        }
        Ok((!all.is_empty()).then_some(Predicate::All(all)))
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
        let found = or_empty(self.shelf.table.page(selection, paging).await)?;
        let shown = found
            .rows
            .iter()
            .take_while(|row| page.offer(labelled(row, self.lens.preview(row.partition, &record_of(row)))))
            .count();
        let resume_after = if shown < found.rows.len() {
            found.rows[..shown].last().map(Row::sort_key)
        } else {
            found.resume_after
        };
        let cursor = resume_after
            .map(|after| opaque::encode(Layout::Rows, &(fingerprint, landed_by, after)))
            .transpose()?;
        let Page { items, next_cursor, total, sampled_at, notices } = page.finish(cursor);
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

    async fn row(&self, partition: i32, offset: i64) -> Result<Row> {
        let found = self.rows_at(self.generation().await?, partition, offset..=offset).await?.pop();
        found.ok_or_else(|| {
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

fn outgoing(row: &Row) -> Outgoing {
    let headers = row.headers().map(|(name, value)| Header {
        key: Bytes::copy_from_slice(name),
        value: value.map(Bytes::copy_from_slice),
    });
    let [key, value] = [&row.key, &row.value].map(|bytes| bytes.as_deref().map(Bytes::copy_from_slice));
    Outgoing { timestamp: row.timestamp, key, value, headers: headers.collect() }
}

fn record_of(row: &Row) -> weir_protocol::Record {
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
    ) -> Result<Record> {
        let read = move |opened: Opened| async move {
            let row = opened.row(partition, offset).await?;
            Ok(labelled(
                &row,
                block_in_place(|| opened.lens.present(partition, &record_of(&row).view(), &WHOLE)),
            ))
        };
        self.with_source(scope, request, read).await
    }

    pub async fn download_row(
        &self,
        scope: &Scope,
        request: RowRequest,
        (partition, offset): (i32, i64),
        part: RecordPart,
    ) -> Result<Bytes> {
        let read = move |opened: Opened| async move {
            opened.lens.download(record_of(&opened.row(partition, offset).await?), part)
        };
        self.with_source(scope, request, read).await
    }
}
