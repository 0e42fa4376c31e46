//! How points are stored: a row holds a run of them, so a chart reads few rows and a point takes few bytes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use weir_store::{ChunkRow, Store};

use super::{DAY, HOUR, MINUTE, Roll, Subject};

/// A chunk's first byte. Another layout takes another number.
const FORMAT: u8 = 1;
/// Keeps each transaction short, so that a change never waits long for SQLite's lock.
const SUBJECTS_A_WRITE: usize = 500;

#[derive(Clone, Copy)]
pub(super) struct Tier {
    pub step: i64,
    /// What a chunk spans: a whole number of the next tier's steps.
    span: i64,
    kept: i64,
}

pub(super) const TIERS: [Tier; 3] = [
    Tier { step: MINUTE, span: HOUR, kept: DAY },
    Tier { step: 15 * MINUTE, span: 16 * HOUR, kept: 7 * DAY },
    Tier { step: 2 * HOUR, span: 5 * DAY, kept: 30 * DAY },
];

pub(super) type Values = Vec<Option<i64>>;
/// By when each step begins.
pub(super) type Points = BTreeMap<i64, Values>;

/// One minute of one series.
pub struct Point {
    pub subject: Subject,
    pub at: i64,
    pub values: Vec<Option<i64>>,
}

impl Tier {
    pub fn start_of(self, at: i64) -> i64 {
        at - at.rem_euclid(self.step)
    }

    fn chunk_of(self, subject: &Subject, at: i64) -> (String, i64) {
        let number = at.div_euclid(self.span);
        (format!("{}/{}/{number}", subject.key, self.step / MINUTE), number * self.span)
    }

    fn decode(self, bytes: &[u8], start: i64) -> impl Iterator<Item = (i64, Values)> + use<> {
        let points: Option<Vec<(u8, Values)>> =
            bytes.strip_prefix(&[FORMAT]).and_then(|bytes| postcard::from_bytes(bytes).ok());
        points.into_iter().flatten().map(move |(slot, values)| (start + i64::from(slot) * self.step, values))
    }

    fn encode(self, points: &Points, start: i64) -> Vec<u8> {
        let points =
            Vec::from_iter(points.iter().map(|(at, values)| (((at - start) / self.step) as u8, values)));
        postcard::to_stdvec(&(FORMAT, points)).unwrap_or_default()
    }
}

/// Each subject's points, in the order of the subjects.
pub(super) fn read(
    store: &Store,
    subjects: &[Subject],
    tier: Tier,
    times: Range<i64>,
) -> weir_store::Result<Vec<Points>> {
    let starts = || {
        (times.start.div_euclid(tier.span)..=times.end.div_euclid(tier.span)).map(|number| number * tier.span)
    };
    let chunks = subjects.iter().enumerate().flat_map(|(index, subject)| {
        starts().map(move |start| (tier.chunk_of(subject, start).0, (index, start)))
    });
    let (chunks, mut found) = (HashMap::<_, _>::from_iter(chunks), vec![Points::new(); subjects.len()]);
    for row in store.find_chunks(&Vec::from_iter(chunks.keys().cloned()))? {
        if let Some((index, start)) = chunks.get(&row.chunk) {
            found[*index].extend(tier.decode(&row.points, *start).filter(|(at, _)| times.contains(at)));
        }
    }
    Ok(found)
}

/// Adds the points, and works out again the coarser ones that they are part of. A minute that has a point keeps it.
pub fn append(store: &Store, points: &[Point]) -> weir_store::Result<()> {
    let mut by_subject: HashMap<&Subject, Vec<&Point>> = HashMap::new();
    points.iter().for_each(|point| by_subject.entry(&point.subject).or_default().push(point));
    for subjects in Vec::from_iter(by_subject).chunks(SUBJECTS_A_WRITE) {
        let mut chunks = Chunks::default();
        subjects.iter().for_each(|(subject, points)| chunks.name(subject, points));
        chunks.load(store)?;
        subjects.iter().for_each(|(subject, points)| chunks.add(subject, points));
        store.put_chunks(&chunks.into_rows())?;
    }
    Ok(())
}

/// By name, each with its tier and its start.
#[derive(Default)]
struct Chunks(HashMap<String, (Tier, i64, Points)>);

impl Chunks {
    fn points(&mut self, subject: &Subject, tier: Tier, at: i64) -> &mut Points {
        let (name, start) = tier.chunk_of(subject, at);
        &mut self.0.entry(name).or_insert((tier, start, Points::new())).2
    }

    fn name(&mut self, subject: &Subject, points: &[&Point]) {
        for same_hour in points.chunk_by(|a, b| a.at / HOUR == b.at / HOUR) {
            TIERS.into_iter().for_each(|tier| _ = self.points(subject, tier, same_hour[0].at));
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

    fn add(&mut self, subject: &Subject, points: &[&Point]) {
        for together in points.chunk_by(|a, b| TIERS[1].start_of(a.at) == TIERS[1].start_of(b.at)) {
            let (at, minutes) = (together[0].at, self.points(subject, TIERS[0], together[0].at));
            together.iter().for_each(|point| {
                _ = minutes.entry(TIERS[0].start_of(point.at)).or_insert_with(|| point.values.clone())
            });
            for (finer, coarser) in TIERS.into_iter().zip(&TIERS[1..]) {
                let start = coarser.start_of(at);
                let within = self
                    .points(subject, finer, at)
                    .range(start..start + coarser.step)
                    .map(|(_, values)| values);
                let rolled = subject.columns.iter().enumerate().map(|(column, (_, roll))| {
                    roll.up(within.clone().filter_map(|values| *values.get(column)?))
                });
                let rolled = rolled.collect();
                self.points(subject, *coarser, at).insert(start, rolled);
            }
        }
    }

    fn into_rows(self) -> Vec<ChunkRow> {
        let rows = self.0.into_iter().map(|(chunk, (tier, start, points))| ChunkRow {
            chunk,
            keep_until: start + tier.span + tier.kept,
            points: tier.encode(&points, start),
        });
        let mut rows = Vec::from_iter(rows);
        // Two instances that overlap then take their locks in the same order.
        rows.sort_unstable_by(|a, b| a.chunk.cmp(&b.chunk));
        rows
    }
}

impl Roll {
    fn up(self, values: impl Iterator<Item = i64>) -> Option<i64> {
        match self {
            Self::Highest => values.max(),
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
