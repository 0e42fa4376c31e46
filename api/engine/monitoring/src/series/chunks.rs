//! Stores points in chunks. A row holds consecutive points, so a chart reads few rows and a point takes few
//! bytes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::time::Duration;

use weir_base::time::millis;
use weir_store::{ChunkRow, Store};

use super::{Aggregation, SeriesKey};

/// A chunk's first byte. A new layout needs a new number.
const FORMAT: u8 = 1;
/// Keeps each transaction short, so that a change never waits long for SQLite's lock.
const SERIES_PER_WRITE: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Tier {
    pub step: Duration,
    /// The time that a chunk spans. It must be a whole number of the next tier's steps.
    span: Duration,
    retention: Duration,
}

pub(crate) const TIERS: [Tier; 3] = [
    Tier { step: Duration::from_mins(1), span: Duration::from_hours(1), retention: Duration::from_hours(24) },
    Tier {
        step: Duration::from_mins(15),
        span: Duration::from_hours(16),
        retention: Duration::from_hours(7 * 24),
    },
    Tier {
        step: Duration::from_hours(2),
        span: Duration::from_hours(5 * 24),
        retention: Duration::from_hours(30 * 24),
    },
];

pub(super) type Values = Vec<Option<i64>>;
/// Points by the start of their step.
pub(crate) type Points = BTreeMap<i64, Values>;

/// One minute of one series.
pub struct HistoryPoint {
    pub key: SeriesKey,
    pub at: i64,
    pub values: Vec<Option<i64>>,
}

impl Tier {
    pub fn start_of(self, at: i64) -> i64 {
        at - at.rem_euclid(millis(self.step))
    }

    fn chunk_of(self, key: &SeriesKey, at: i64) -> (String, i64) {
        let step_minutes = self.step.as_secs() / 60;
        let number = at.div_euclid(millis(self.span));
        (format!("{}/{step_minutes}/{number}", key.id), number * millis(self.span))
    }

    fn decode(self, bytes: &[u8], start: i64) -> impl Iterator<Item = (i64, Values)> + use<> {
        let points: Option<Vec<(u8, Values)>> =
            bytes.strip_prefix(&[FORMAT]).and_then(|bytes| postcard::from_bytes(bytes).ok());
        points
            .into_iter()
            .flatten()
            .map(move |(slot, values)| (start + i64::from(slot) * millis(self.step), values))
    }

    fn encode(self, points: &Points, start: i64) -> Vec<u8> {
        let points = Vec::from_iter(
            points.iter().map(|(at, values)| (((at - start) / millis(self.step)) as u8, values)),
        );
        postcard::to_stdvec(&(FORMAT, points)).unwrap_or_default()
    }
}

/// Returns the points of each series, in the order of `keys`.
pub(crate) fn read(
    store: &Store,
    keys: &[SeriesKey],
    tier: Tier,
    times: Range<i64>,
) -> weir_store::Result<Vec<Points>> {
    let starts = || {
        (times.start.div_euclid(millis(tier.span))..=times.end.div_euclid(millis(tier.span)))
            .map(|number| number * millis(tier.span))
    };
    let chunks = keys
        .iter()
        .enumerate()
        .flat_map(|(index, key)| starts().map(move |start| (tier.chunk_of(key, start).0, (index, start))));
    let chunks = HashMap::<_, _>::from_iter(chunks);
    let mut found = vec![Points::new(); keys.len()];
    for row in store.find_chunks(&Vec::from_iter(chunks.keys().cloned()))? {
        if let Some((index, start)) = chunks.get(&row.chunk) {
            found[*index].extend(tier.decode(&row.points, *start).filter(|(at, _)| times.contains(at)));
        }
    }
    Ok(found)
}

/// Adds the points, and recomputes the coarser points that contain them. A minute that already has a point
/// keeps it.
pub fn append(store: &Store, points: &[HistoryPoint]) -> weir_store::Result<()> {
    let mut by_key: HashMap<&SeriesKey, Vec<&HistoryPoint>> = HashMap::new();
    points.iter().for_each(|point| by_key.entry(&point.key).or_default().push(point));
    for keys in Vec::from_iter(by_key).chunks(SERIES_PER_WRITE) {
        let mut chunks = Chunks::default();
        keys.iter().for_each(|(key, points)| chunks.prepare(key, points));
        chunks.load(store)?;
        keys.iter().for_each(|(key, points)| chunks.add(key, points));
        store.put_chunks(&chunks.into_rows())?;
    }
    Ok(())
}

/// The chunks of one write by name, each with its tier and its start time.
#[derive(Default)]
struct Chunks(HashMap<String, (Tier, i64, Points)>);

impl Chunks {
    fn points(&mut self, key: &SeriesKey, tier: Tier, at: i64) -> &mut Points {
        let (name, start) = tier.chunk_of(key, at);
        &mut self.0.entry(name).or_insert((tier, start, Points::new())).2
    }

    fn prepare(&mut self, key: &SeriesKey, points: &[&HistoryPoint]) {
        let span_ms = millis(TIERS[0].span);
        for same_chunk in points.chunk_by(|a, b| a.at / span_ms == b.at / span_ms) {
            TIERS.into_iter().for_each(|tier| _ = self.points(key, tier, same_chunk[0].at));
        }
    }

    fn load(&mut self, store: &Store) -> weir_store::Result<()> {
        for row in store.find_chunks(&Vec::from_iter(self.0.keys().cloned()))? {
            self.0
                .entry(row.chunk)
                .and_modify(|(tier, start, points)| points.extend(tier.decode(&row.points, *start)));
        }
        Ok(())
    }

    fn add(&mut self, key: &SeriesKey, points: &[&HistoryPoint]) {
        for together in points.chunk_by(|a, b| TIERS[1].start_of(a.at) == TIERS[1].start_of(b.at)) {
            let at = together[0].at;
            let minutes = self.points(key, TIERS[0], together[0].at);
            together.iter().for_each(|point| {
                _ = minutes.entry(TIERS[0].start_of(point.at)).or_insert_with(|| point.values.clone())
            });
            for (finer, coarser) in TIERS.into_iter().zip(&TIERS[1..]) {
                let start = coarser.start_of(at);
                let within = self
                    .points(key, finer, at)
                    .range(start..start + millis(coarser.step))
                    .map(|(_, values)| values);
                let aggregated = key.columns.iter().enumerate().map(|(column, (_, aggregation))| {
                    aggregation.apply(within.clone().filter_map(|values| *values.get(column)?))
                });
                let aggregated = aggregated.collect();
                self.points(key, *coarser, at).insert(start, aggregated);
            }
        }
    }

    fn into_rows(self) -> Vec<ChunkRow> {
        let rows = self.0.into_iter().map(|(chunk, (tier, start, points))| ChunkRow {
            chunk,
            keep_until: start + millis(tier.span + tier.retention),
            points: tier.encode(&points, start),
        });
        let mut rows = Vec::from_iter(rows);
        // Sorted, so that two instances that write at the same time take their row locks in the same order.
        rows.sort_unstable_by(|a, b| a.chunk.cmp(&b.chunk));
        rows
    }
}

impl Aggregation {
    fn apply(self, values: impl Iterator<Item = i64>) -> Option<i64> {
        match self {
            Self::Max => values.max(),
            Self::Last => values.last(),
            Self::Sum => values.reduce(i64::saturating_add),
            Self::Mean => {
                let (sum, count) =
                    values.fold((0, 0), |(sum, count), value| (sum + i128::from(value), count + 1));
                (count > 0).then(|| ((sum + count / 2) / count) as i64)
            }
        }
    }
}
