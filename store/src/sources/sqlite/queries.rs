//! SQL picks rows by their numbers and ranges. Predicates and facets are worked out here, on the rows as they pass.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OptionalExtension};

use crate::sources::row::View;
use crate::sources::{
    Buckets, Found, Key, Leaf, MAX_FACET_VALUE_BYTES, PAGE_BYTES, Paging, Result, Row, Selection, Tally,
    VALUES_PER_FACET,
};

const COLUMNS: &str = "timestamp, `offset`, `partition`, generation, `key`, value, decoded_key, \
                       decoded_value, headers, _replay_landed_at";
/// After this a page answers with what it has, and a cursor.
const PAGE_TIME_BUDGET: Duration = Duration::from_secs(5);
/// After this a tally is scaled up from what it has seen.
const TALLY_TIME_BUDGET: Duration = Duration::from_millis(600);
const ROWS_PER_STRIPE: i64 = 128;
/// A range of time or offsets with no more rows than this is tallied whole.
const FEW_ROWS: i64 = 50_000;
const MAX_DISTINCT_VALUES: usize = 100_000;

fn view<'a>(row: &'a rusqlite::Row) -> rusqlite::Result<View<'a>> {
    Ok(View {
        bytes: [row.get_ref(4)?.as_blob_or_null()?, row.get_ref(5)?.as_blob_or_null()?],
        decoded: [row.get_ref(6)?.as_str_or_null()?, row.get_ref(7)?.as_str_or_null()?],
        packed_headers: row.get_ref(8)?.as_blob()?,
    })
}

fn is_wanted(selection: &Selection, row: View) -> bool {
    selection.predicate.as_ref().is_none_or(|predicate| predicate.truth(row) == Some(true))
}

/// The numbers of the rows that landed within the selection's range, by bisection.
fn landed_ids(connection: &Connection, name: &str, selection: &Selection) -> Result<Range<i64>> {
    let sql = format!(
        "SELECT coalesce((SELECT min(id) FROM {name}), 0), coalesce((SELECT max(id) + 1 FROM {name}), 0)"
    );
    let all: (i64, i64) = connection.query_row(&sql, [], |row| row.try_into())?;
    let mut landing = connection
        .prepare(&format!("SELECT _replay_landed_at FROM {name} WHERE id >= ? ORDER BY id LIMIT 1"))?;
    let mut first_after = |time: i64| -> Result<i64> {
        let (mut low, mut high) = all;
        while low < high {
            let middle = low.midpoint(high);
            if landing.query_row([middle], |row| row.get::<_, i64>(0))? > time {
                high = middle
            } else {
                low = middle + 1
            }
        }
        Ok(low)
    };
    Ok(first_after(selection.landed.start().saturating_sub(1))?..first_after(*selection.landed.end())?)
}

fn by_index(name: &str, selection: &Selection, by_offset: bool, ids: &Range<i64>) -> String {
    let index = match by_offset {
        _ if selection.awaiting.contains(&true) => "awaiting",
        true => "by_offset",
        false => "by_time",
    };
    format!("{name} INDEXED BY {index} WHERE id >= {} AND id < {}", ids.start, ids.end)
}

pub(super) fn page(
    connection: &Connection,
    name: &str,
    selection: &Selection,
    paging: Paging,
) -> Result<Found> {
    let began = Instant::now();
    let (ranges, order) = paging.clauses(selection);
    let source = by_index(name, selection, paging.by_offset, &landed_ids(connection, name, selection)?);
    let mut statement =
        connection.prepare(&format!("SELECT {COLUMNS} FROM {source} AND {ranges} ORDER BY {order}"))?;
    let mut rows = statement.query([])?;
    let mut found = Vec::<Row>::new();
    let mut bytes = 0;
    let mut passed = None;
    while let Some(row) = rows.next()? {
        let key: Key = row.try_into()?;
        let view = view(row)?;
        let is_full = found.len() >= paging.limit || bytes > PAGE_BYTES;
        if passed.is_some() && (is_full || began.elapsed() > PAGE_TIME_BUDGET) {
            return Ok(Found { rows: found, resume_after: passed });
        }
        passed = Some(key);
        if is_wanted(selection, view) {
            let (timestamp, offset, partition, generation) = key;
            let [key, value] = view.bytes.map(|bytes| bytes.map(Vec::from));
            let [decoded_key, decoded_value] = view.decoded.map(|json| json.map(String::from));
            let packed_headers = view.packed_headers.into();
            let row = Row {
                generation,
                partition,
                offset,
                timestamp,
                landed_at: row.get(9)?,
                key,
                value,
                packed_headers,
                decoded_key,
                decoded_value,
            };
            bytes += row.size_in_memory();
            found.push(row);
        }
    }
    Ok(Found { rows: found, resume_after: None })
}

pub(super) fn count(connection: &Connection, name: &str, selection: &Selection) -> Result<i64> {
    let source = by_index(name, selection, false, &landed_ids(connection, name, selection)?);
    Ok(connection.query_row(
        &format!("SELECT count(*) FROM {source} AND {}", selection.ranges()),
        [],
        |row| row.get(0),
    )?)
}

pub(super) fn time_span(
    connection: &Connection,
    name: &str,
    selection: &Selection,
) -> Result<Option<(i64, i64)>> {
    let source = by_index(name, selection, false, &landed_ids(connection, name, selection)?);
    let end = |direction: &str| {
        let sql = format!(
            "SELECT timestamp FROM {source} AND {} ORDER BY timestamp {direction} LIMIT 1",
            selection.ranges()
        );
        connection.query_row(&sql, [], |row| row.get(0)).optional()
    };
    Ok(end("ASC")?.zip(end("DESC")?))
}

pub(super) fn tally(
    connection: &Connection,
    name: &str,
    selection: &Selection,
    paths: &[Vec<String>],
    buckets: Buckets,
) -> Result<Tally> {
    let began = Instant::now();
    let ids = landed_ids(connection, name, selection)?;
    let ranges = selection.ranges();
    let mut counts = Counts {
        matches: 0,
        histogram: vec![0; buckets.count],
        values: vec![HashMap::new(); paths.len()],
        is_cut: false,
    };
    let mut take = |mut rows: rusqlite::Rows| -> Result<()> {
        while let Some(row) = rows.next()? {
            let view = view(row)?;
            if is_wanted(selection, view) {
                counts.add(view, buckets.of(row.get(0)?), paths);
            }
        }
        Ok(())
    };
    let indexed = by_index(name, selection, selection.times == (i64::MIN..=i64::MAX), &ids);
    let few = format!(
        "SELECT count(*) <= {FEW_ROWS} FROM (SELECT 1 FROM {indexed} AND {ranges} LIMIT {FEW_ROWS} + 1)"
    );
    if ids.end - ids.start > FEW_ROWS && connection.query_row(&few, [], |row| row.get(0))? {
        take(connection.prepare(&format!("SELECT {COLUMNS} FROM {indexed} AND {ranges}"))?.query([])?)?;
        return Ok(counts.scaled(1.0));
    }
    let mut stripe = connection.prepare(&format!(
        "SELECT {COLUMNS} FROM {name} NOT INDEXED WHERE id >= ? AND id < ? AND {ranges}"
    ))?;
    let total = (ids.end - ids.start).max(0);
    let mut seen = 0;
    for first in spread(total.unsigned_abs().div_ceil(ROWS_PER_STRIPE as u64))
        .map(|number| ids.start + number as i64 * ROWS_PER_STRIPE)
    {
        let end = (first + ROWS_PER_STRIPE).min(ids.end);
        take(stripe.query([first, end])?)?;
        seen += end - first;
        if began.elapsed() > TALLY_TIME_BUDGET && total > FEW_ROWS {
            break;
        }
    }
    Ok(counts.scaled(if seen == total { 1.0 } else { seen as f64 / total as f64 }))
}

/// Each number below `count` once, in an order of which every beginning is spread evenly.
fn spread(count: u64) -> impl Iterator<Item = u64> {
    let bits = count.next_power_of_two().ilog2();
    (0..1u64 << bits)
        .map(move |index| index.reverse_bits().unbounded_shr(64 - bits))
        .filter(move |number| *number < count)
}

struct Counts {
    matches: i64,
    histogram: Vec<i64>,
    values: Vec<HashMap<Leaf, i64>>,
    /// Some field had too many values to count them all.
    is_cut: bool,
}

impl Counts {
    fn add(&mut self, row: View, bucket: Option<usize>, paths: &[Vec<String>]) {
        self.matches += 1;
        bucket.into_iter().for_each(|bucket| self.histogram[bucket] += 1);
        for (path, values) in paths.iter().zip(&mut self.values) {
            let Some(value) = row.field(path).filter(|field| field.written().len() <= MAX_FACET_VALUE_BYTES)
            else {
                continue;
            };
            let value = value.owned();
            match values.len() < MAX_DISTINCT_VALUES || values.contains_key(&value) {
                true => *values.entry(value).or_default() += 1,
                false => self.is_cut = true,
            }
        }
    }

    fn scaled(self, share: f64) -> Tally {
        let scale = |count: i64| (count as f64 / share).round() as i64;
        let facets = self.values.into_iter().map(|values| {
            // A value that a sample has once is most likely there once, and not as often as scaling would say.
            let mut values = Vec::from_iter(
                values
                    .into_iter()
                    .map(|(value, count)| (Reverse(if count == 1 { 1 } else { scale(count) }), value)),
            );
            values.sort_unstable();
            values.into_iter().take(VALUES_PER_FACET).map(|(Reverse(count), value)| (value, count)).collect()
        });
        Tally {
            matches: scale(self.matches),
            histogram: self.histogram.into_iter().map(scale).collect(),
            facets: facets.collect(),
            sampled: (share < 1.0 || self.is_cut).then_some(share),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn stripes_are_each_visited_once_and_far_apart() {
        assert_eq!(Vec::from_iter(super::spread(6)), [0, 4, 2, 1, 5, 3]);
        assert_eq!([0, 1].map(|count| super::spread(count).count()), [0, 1]);
    }
}
