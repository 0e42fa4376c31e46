//! What is remembered of one group on one topic.

use std::collections::VecDeque;

use super::{Assessment, Backlog, Look, Rates, Readers, Timing, rules, time_lag};
use crate::by_partition::ByPartition;
use crate::groups::{Gap, Lag};
use crate::history::MINUTE;
use crate::monitoring::{Meter, Trend};

const POINTS_A_WINDOW: i64 = 15;
const WINDOWS_KEPT: i64 = 3;

/// A minute of stored history.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Recalled {
    pub at: i64,
    pub lag: i64,
    pub time_lag: Option<i64>,
    pub committed: i64,
    pub end: i64,
}

#[derive(Default)]
pub(crate) struct Track {
    recalled: Vec<Recalled>,
    pub(super) watched_since: Option<i64>,
    pub(super) marks: ByPartition<Mark>,
    /// Oldest first. The last is the latest whole look, and the others are spaced out.
    pub(super) points: VecDeque<Point>,
    produced: Meter,
    consumed: Meter,
    trend: Trend,
    /// The last times that commits moved on, latest first.
    pub(super) moves: [Option<Move>; 2],
    /// When members came to a topic that had none. If they come and go while a commit stands, the first time counts.
    pub(super) joined_at: Option<i64>,
    /// When the last of its members left, if none has come since.
    pub(super) deserted_at: Option<i64>,
    had_members: Option<bool>,
    /// When, and by how many offsets.
    pub(super) rewound: Option<(i64, i64)>,
    /// When it began to fall behind, and the rates before.
    pub(super) falling: Option<(i64, Option<Rates>)>,
    /// When the oldest unread record was written, as last worked out, while no commit has moved.
    pub(super) oldest_unread_at: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub at: i64,
    pub had_members: bool,
    /// How long records had waited for it.
    pub waited: i64,
}

pub(super) struct Mark {
    committed: i64,
    end: i64,
    /// Since when records have waited behind this commit.
    pub waiting_since: Option<i64>,
    /// It has been waiting since before Weir first looked.
    pub predates_watch: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub at: i64,
    pub lag: i64,
    pub produced: i64,
    pub consumed: i64,
}

impl Track {
    /// `recalled` is oldest first.
    pub fn recalling(recalled: &[Recalled]) -> Self {
        let mut trend = Trend::default();
        recalled.iter().for_each(|minute| trend.note(minute.at, Some(minute.lag)));
        Self { recalled: recalled.to_vec(), trend, ..Self::default() }
    }

    pub fn advance(&mut self, look: &Look, timing: Timing) -> Assessment {
        let standings = || look.places.iter().map(|place| place.standing);
        let is_whole = standings().all(|standing| !matches!(standing.lag, Lag::Unknown(Gap::Unread(_))));
        let committing = || {
            standings().filter_map(|standing| Some((standing.value()?, standing.committed?, standing.end?)))
        };
        let lag = committing().map(|(lag, ..)| lag).reduce(i64::saturating_add);
        let offsets = committing()
            .map(|(_, committed, end)| (committed, end))
            .reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)));
        // With no commit and nothing to read, it is as caught up as it can be.
        let lag = lag.or(standings().all(|standing| standing.value() == Some(0)).then_some(0));
        let offsets = offsets.filter(|_| is_whole);

        let stood_since = offsets
            .filter(|_| self.watched_since.is_none())
            .and_then(|offsets| self.recall(offsets, look.at));
        self.note_partitions(look, stood_since);
        self.note_readers(look);
        self.watched_since = self.watched_since.or(lag.map(|_| look.at));
        self.produced.note(look.at, offsets.is_some());
        self.consumed.note(look.at, offsets.is_some());
        self.trend.note(look.at, lag.filter(|_| is_whole));
        if let Some(lag) = lag.filter(|_| offsets.is_some()) {
            self.note_point(
                Point { at: look.at, lag, produced: self.produced.total, consumed: self.consumed.total },
                timing,
            );
        }

        let (time_lag, is_time_lag_a_floor) = time_lag::of(self, look, timing);
        let (findings, is_settled) = rules::judge(self, look, lag, timing);
        Assessment {
            findings,
            is_settled,
            watched_since: self.watched_since,
            lag,
            is_whole,
            is_lag_exact: standings()
                .all(|standing| matches!(standing.lag, Lag::Exact(_) | Lag::NothingToRead)),
            time_lag,
            is_time_lag_a_floor,
            offsets,
            has_backlog: look.places.iter().any(|place| place.backlog != Backlog::None),
            time_to_loss: Err("the topic could not be read"),
            rates: self.rates_between(look.at - timing.patience(), look.at).filter(|_| is_whole),
            produced: self.produced,
            consumed: self.consumed,
            trend: self.trend,
        }
    }

    /// Goes on from stored history. Gives since when the commits have stood, if they have.
    fn recall(&mut self, (committed, end): (i64, i64), at: i64) -> Option<i64> {
        let mut recalled = std::mem::take(&mut self.recalled);
        recalled.retain(|minute| minute.at < at);
        let forwards = recalled.iter().rev().scan((committed, end), |later, minute| {
            let (later_committed, later_end) = std::mem::replace(later, (minute.committed, minute.end));
            (minute.committed <= later_committed && minute.end <= later_end).then_some(minute)
        });
        for minute in forwards {
            self.points.push_front(Point {
                at: minute.at,
                lag: minute.lag,
                produced: minute.end - end,
                consumed: minute.committed - committed,
            });
        }
        let standing =
            recalled.iter().rev().take_while(|minute| minute.committed == committed && minute.lag > 0);
        self.oldest_unread_at = standing.clone().find_map(|minute| Some(minute.at - minute.time_lag?));
        standing.last().map(|minute| minute.at + MINUTE)
    }

    fn note_partitions(&mut self, look: &Look, stood_since: Option<i64>) {
        let (is_first, mut waited, mut went_back) = (self.watched_since.is_none(), None, 0i64);
        for place in &look.places {
            let standing = place.standing;
            let Some((committed, end)) = standing.committed.zip(standing.end) else {
                // Its offsets have been deleted.
                if standing.committed_known && standing.committed.is_none() {
                    self.marks.remove(standing.partition);
                }
                continue;
            };
            let mark = self.marks.get_or(standing.partition, || Mark {
                committed,
                end,
                waiting_since: None,
                predates_watch: is_first,
            });
            self.produced.add(end - mark.end);
            self.consumed.add(committed - mark.committed);
            waited = waited.max(
                (committed > mark.committed).then(|| mark.waiting_since.map_or(0, |since| look.at - since)),
            );
            went_back = went_back.saturating_add((mark.committed - committed).max(0));
            let waiting_since = match (place.backlog, stood_since) {
                (Backlog::None, _) if standing.lost() <= Some(1) => None,
                (Backlog::Since(written), Some(stood_since)) => Some(stood_since.max(written).min(look.at)),
                _ => mark.waiting_since.filter(|_| committed == mark.committed).or(Some(look.at)),
            };
            let predates_watch =
                mark.predates_watch && committed == mark.committed && waiting_since.is_some();
            *mark = Mark { committed, end, waiting_since, predates_watch };
        }
        self.marks.shrink_to_fit();
        if let Some(waited) = waited {
            self.moves = [
                Some(Move { at: look.at, had_members: look.readers == Readers::Members, waited }),
                self.moves[0],
            ];
        }
        if went_back > 0 {
            self.rewound = Some((look.at, went_back));
        }
        if waited.is_some() || went_back > 0 {
            self.oldest_unread_at = None;
        }
    }

    fn note_readers(&mut self, look: &Look) {
        if look.readers == Readers::Unknown {
            return;
        }
        let has_members = look.readers == Readers::Members;
        match (self.had_members.replace(has_members), has_members) {
            (Some(true), false) => self.deserted_at = Some(look.at),
            (Some(false), true) => {
                self.deserted_at = None;
                self.joined_at = self
                    .joined_at
                    .filter(|joined| !self.has_moved_since(*joined) || self.has_waited_since(*joined))
                    .or(Some(look.at));
            }
            _ => {}
        }
    }

    /// On some partition, whatever the others did.
    pub(super) fn has_waited_since(&self, at: i64) -> bool {
        self.marks.values().any(|mark| mark.waiting_since.is_some_and(|since| since <= at))
    }

    pub(super) fn has_moved_since(&self, at: i64) -> bool {
        self.moves[0].is_some_and(|last| last.at >= at)
    }

    fn note_point(&mut self, point: Point, timing: Timing) {
        let before_last = self.points.len().checked_sub(2).map(|index| self.points[index].at);
        self.points.pop_back_if(|last| {
            last.at >= point.at
                || before_last.is_some_and(|before| last.at - before < timing.window / POINTS_A_WINDOW)
        });
        // Left to double, it would end with a third to spare, for every group on every topic.
        self.points.reserve_exact(1);
        self.points.push_back(point);
        while self.points.pop_front_if(|first| point.at - first.at > WINDOWS_KEPT * timing.window).is_some() {
        }
    }

    /// From the last point at or before `from`, or else the first, to the last at or before `to`.
    pub(super) fn rates_between(&self, from: i64, to: i64) -> Option<Rates> {
        let last_by = |at: i64| self.points.iter().rfind(|point| point.at <= at);
        let (first, last) = (last_by(from).or(self.points.front())?, last_by(to)?);
        let rate = |of: fn(&Point) -> i64| {
            (of(last) - of(first)) as f64 * MINUTE as f64 / (last.at - first.at) as f64
        };
        (last.at > first.at)
            .then(|| Rates { produced: rate(|point| point.produced), consumed: rate(|point| point.consumed) })
    }
}
