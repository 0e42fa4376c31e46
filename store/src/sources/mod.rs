//! A source's rows, on SQLite or ClickHouse. Unlike the rest of this crate it does not block, and dropping a
//! query stops it.

mod backup;
mod clickhouse;
mod fields;
pub mod fuzzing;
mod predicate;
mod row;
mod sqlite;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

pub use backup::{HOST_FILE, drop_packed_sources, pack_sources, unpack_sources};
pub use clickhouse::{ClickHouse, ClickHouseAccess};
pub use fields::{Leaf, is_indexed};
pub use predicate::{Part, Predicate, Test};
pub use row::{AWAITING, Key, Row};

/// How long any query may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(20);
/// A page stops short once its rows have this much.
pub const PAGE_BYTES: usize = 4 << 20;
const VALUES_PER_FACET: usize = 10;
const MAX_FACET_VALUE_BYTES: usize = 200;
const IS_AWAITING: &str = "(decoded_key = '' OR decoded_value = '')";

pub type Result<T> = std::result::Result<T, Fault>;

/// Each message is a phrase to put inside a sentence.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the disk is full")]
    Full,
    #[error("the query took more than {} s", TIME_LIMIT.as_secs())]
    TimedOut,
    /// It has not been created yet.
    #[error("its table does not exist")]
    Absent,
    #[error(
        "the ClickHouse node that answered does not have its table. Either that was dropped, or the address leads \
         to several nodes that do not share their tables"
    )]
    Gone,
    #[error("{0}")]
    Failed(String),
}

pub enum Table {
    Sqlite(sqlite::Table),
    ClickHouse(Box<clickhouse::Table>),
}

/// Which rows a query is about.
#[derive(Debug, Clone)]
pub struct Selection {
    pub generation: Option<i32>,
    pub partition: Option<i32>,
    pub offsets: RangeInclusive<i64>,
    pub times: RangeInclusive<i64>,
    pub landed: RangeInclusive<i64>,
    /// Keeps the rows whose key, or whose value, awaits its schema. With neither it keeps all.
    pub awaiting: [bool; 2],
    pub predicate: Option<Predicate>,
}

#[derive(Debug, Clone, Copy)]
pub struct Paging {
    /// Otherwise by the broker's time.
    pub by_offset: bool,
    pub descending: bool,
    pub after: Option<Key>,
    pub limit: usize,
}

#[derive(Debug, Default)]
pub struct Found {
    pub rows: Vec<Row>,
    /// Set if there may be more. The page may be short, or empty, all the same.
    pub resume_after: Option<Key>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    pub rows: i64,
    /// Of keys, values and headers.
    pub record_bytes: i64,
    pub stored_bytes: i64,
}

/// `count` equal spans of the broker's time.
#[derive(Debug, Clone, Copy)]
pub struct Buckets {
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    pub matches: i64,
    pub histogram: Vec<i64>,
    /// For each path, its commonest values, commonest first.
    pub facets: Vec<Vec<(Leaf, i64)>>,
    /// The share of the rows that it was scaled up from. None if it is exact.
    pub sampled: Option<f64>,
}

impl Selection {
    pub fn everything() -> Self {
        let all = i64::MIN..=i64::MAX;
        Self {
            generation: None,
            partition: None,
            offsets: all.clone(),
            times: all.clone(),
            landed: all,
            awaiting: [false; 2],
            predicate: None,
        }
    }

    /// As SQL for both stores. It has nothing in it from outside but numbers.
    fn ranges(&self) -> String {
        let only =
            |number: Option<i32>| number.map_or(i64::MIN..=i64::MAX, |number| number.into()..=number.into());
        let ranges = [
            ("generation", only(self.generation)),
            ("partition", only(self.partition)),
            ("offset", self.offsets.clone()),
            ("timestamp", self.times.clone()),
        ];
        let bounds = ranges.iter().flat_map(|(column, range)| {
            let low = (*range.start() > i64::MIN).then(|| format!(" AND `{column}` >= {}", range.start()));
            low.into_iter()
                .chain((*range.end() < i64::MAX).then(|| format!(" AND `{column}` <= {}", range.end())))
        });
        let awaiting = match self.awaiting {
            [false, false] => String::new(),
            [true, true] => format!(" AND {IS_AWAITING}"),
            [is_key, _] => {
                format!(" AND {IS_AWAITING} AND length(decoded_{}) = 0", if is_key { "key" } else { "value" })
            }
        };
        ["1".to_owned()].into_iter().chain(bounds).chain([awaiting]).collect()
    }
}

impl Paging {
    /// What follows WHERE: the selection's ranges from the cursor on, and then the order.
    fn clauses(&self, selection: &Selection) -> (String, String) {
        let columns =
            &["`timestamp`", "`offset`", "`partition`", "`generation`"][usize::from(self.by_offset)..];
        let (direction, beyond) = if self.descending { (" DESC", "<") } else { ("", ">") };
        let order = Vec::from_iter(columns.iter().map(|column| format!("{column}{direction}"))).join(", ");
        let Some((timestamp, offset, partition, generation)) = self.after else {
            return (selection.ranges(), order);
        };
        // An index is entered by one bound on its first column, so the cursor has to be that bound.
        let mut rest = Selection { predicate: None, ..selection.clone() };
        let (range, at) =
            if self.by_offset { (&mut rest.offsets, offset) } else { (&mut rest.times, timestamp) };
        *range = if self.descending {
            *range.start()..=at.min(*range.end())
        } else {
            at.max(*range.start())..=*range.end()
        };
        let values = [timestamp, offset, partition.into(), generation.into()].map(|value| value.to_string());
        let values = values[usize::from(self.by_offset)..].join(", ");
        (format!("{} AND ({}) {beyond} ({values})", rest.ranges(), columns.join(", ")), order)
    }
}

impl Buckets {
    fn of(self, timestamp: i64) -> Option<usize> {
        usize::try_from(timestamp.checked_sub(self.start)?.div_euclid(self.step))
            .ok()
            .filter(|index| *index < self.count)
    }
}

macro_rules! on_either {
    ($table:ident.$($call:tt)*) => {
        match $table {
            Table::Sqlite(table) => table.$($call)*.await,
            Table::ClickHouse(table) => table.$($call)*.await,
        }
    };
}

impl Table {
    /// `name` must match `[a-z0-9_]+`. Writing pauses while the disk has less than `spare_bytes` free.
    pub fn on_sqlite(file: PathBuf, name: &str, spare_bytes: u64) -> Self {
        Self::Sqlite(sqlite::Table::new(file, name, spare_bytes))
    }

    /// `id` tells it from a table of the same name that is someone else's.
    /// With the `uuid` that [`Self::create`] gave, only that very table is used, and it is never created again.
    pub fn on_clickhouse(server: ClickHouse, name: &str, id: &str, uuid: Option<uuid::Uuid>) -> Self {
        Self::ClickHouse(clickhouse::Table::new(server, name, id, uuid).into())
    }

    /// Does nothing if it exists. Gives ClickHouse's id for the table.
    pub async fn create(&self) -> Result<Option<uuid::Uuid>> {
        match self {
            Self::Sqlite(table) => table.create().await.map(|()| None),
            Self::ClickHouse(table) => table.create().await.map(Some),
        }
    }

    pub async fn destroy(&self) -> Result<()> {
        on_either!(self.destroy())
    }

    /// Makes the rows durable, all or none, and then the checkpoint. A row that is there already is never
    /// read twice. `landed_at` must rise from each row to the next, over all calls.
    pub async fn append(&self, rows: Vec<Row>, checkpoint: Vec<u8>) -> Result<()> {
        on_either!(self.append(rows, checkpoint))
    }

    /// Replaces what these rows decode to. Queries may see either until [`Self::settle`].
    pub async fn rewrite(&self, rows: Vec<Row>) -> Result<()> {
        on_either!(self.rewrite(rows))
    }

    pub async fn settle(&self) -> Result<()> {
        match self {
            Self::Sqlite(_) => Ok(()),
            Self::ClickHouse(table) => table.settle().await,
        }
    }

    pub async fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        on_either!(self.checkpoint())
    }

    /// Each partition's last offset, where the rows can be ahead of the checkpoint.
    pub async fn last_offsets(&self, generation: i32) -> Result<Vec<(i32, i64)>> {
        match self {
            Self::Sqlite(_) => Ok(Vec::new()),
            Self::ClickHouse(table) => table.last_offsets(generation).await,
        }
    }

    /// 0 if there are no rows.
    pub async fn last_landed_at(&self) -> Result<i64> {
        on_either!(self.last_landed_at())
    }

    pub async fn totals(&self) -> Result<Totals> {
        on_either!(self.totals())
    }

    pub async fn page(&self, selection: Selection, paging: Paging) -> Result<Found> {
        on_either!(self.page(selection, paging))
    }

    /// The rows in the selection's ranges.
    pub async fn count(&self, selection: Selection) -> Result<i64> {
        on_either!(self.count(selection))
    }

    /// The least and the greatest timestamp in the selection's ranges.
    pub async fn time_span(&self, selection: Selection) -> Result<Option<(i64, i64)>> {
        on_either!(self.time_span(selection))
    }

    pub async fn tally(
        &self,
        selection: Selection,
        paths: Vec<Vec<String>>,
        buckets: Buckets,
    ) -> Result<Tally> {
        on_either!(self.tally(selection, paths, buckets))
    }

    /// How many rows [`Self::prune`] would delete in all.
    pub async fn count_beyond(&self, landed_before: i64, max_bytes: i64) -> Result<i64> {
        on_either!(self.count_beyond(landed_before, max_bytes))
    }

    /// Deletes the rows that landed before a time, and the first to land of those beyond a sum of record bytes.
    /// It is false if there is more to delete.
    pub async fn prune(&self, landed_before: i64, max_bytes: i64) -> Result<bool> {
        on_either!(self.prune(landed_before, max_bytes))
    }
}
