//! What is remembered of one group on one topic.

use std::collections::VecDeque;

use super::absences::{Absences, Return};
use super::cadence::Cadence;
use super::growth::{Growth, LagAtCommit};
use super::marks::{Activity, Marks, Movement};
use super::{Assessment, Backlog, Look, Rates, Readers, Timing, rules, time_lag};
use crate::groups::{Gap, Lag, Standing};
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
    pub(super) marks: Marks,
    /// Oldest first. The last is the latest whole look, and the others are spaced out.
    pub(super) points: VecDeque<Point>,
    produced: Meter,
    consumed: Meter,
    trend: Trend,
    pub(super) cadence: Cadence,
    pub(super) growth: Growth,
    /// A look since the last commit was not whole, so Weir may have missed others.
    has_gap: bool,
    /// The last times that commits moved on, latest first.
    pub(super) moves: [Option<Move>; 2],
    /// When members came to a topic that had none. If they come and go while a commit stands, the first time counts.
    pub(super) joined_at: Option<i64>,
    pub(super) absences: Absences,
    /// The partition that it was stalled on at the last look.
    pub(super) stalled_on: Option<i32>,
    pub(super) is_stalled_on_an_odd_record: bool,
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

    /// What members do on one topic can explain another, so this goes over all of them before any advances. Gives
    /// the partitions whose commits have stood through a crash loop.
    pub fn survey<'a>(&self, look: &Look<'a>, timing: Timing, activity: &mut Activity) -> Vec<&'a Standing> {
        self.marks.survey(look, timing, activity)
    }

    pub fn advance(&mut self, look: &Look, activity: &Activity, timing: Timing) -> Assessment {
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

        let is_first = self.watched_since.is_none();
        let stood_since =
            offsets.filter(|_| is_first).and_then(|offsets| self.recall(offsets, look.at, timing));
        let movement =
            self.marks.note(look, activity, is_first, stood_since, timing, self.cadence.patience(timing));
        self.note_movement(&movement, look, is_whole, timing);
        self.note_readers(look, timing);
        self.note_excuses(look, timing);
        self.watched_since = self.watched_since.or(lag.map(|_| look.at));
        self.produced.note(look.at, offsets.is_some());
        self.consumed.note(look.at, offsets.is_some());
        self.trend.note(look.at, lag.filter(|_| is_whole));
        if let Some(lag) = lag.filter(|_| offsets.is_some()) {
            self.note_point(
                Point { at: look.at, lag, produced: self.produced.total, consumed: self.consumed.total },
                timing,
            );
            self.note_growth(&movement, look.at, lag, timing);
        }

        let (time_lag, is_time_lag_a_floor) = time_lag::of(self, look, timing);
        let (findings, is_settled) = rules::judge(self, look, activity, lag, timing);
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
            lost: movement.lost,
            may_have_lost: movement.may_have_lost,
            time_to_loss: Err("the topic could not be read"),
            rates: self.rates_between(look.at - self.cadence.patience(timing), look.at).filter(|_| is_whole),
            produced: self.produced,
            consumed: self.consumed,
            trend: self.trend,
        }
    }

    /// Goes on from stored history. Gives since when the commits have stood, if they have.
    fn recall(&mut self, (committed, end): (i64, i64), at: i64, timing: Timing) -> Option<i64> {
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
        self.replay_commits(timing);
        let standing =
            recalled.iter().rev().take_while(|minute| minute.committed == committed && minute.lag > 0);
        self.oldest_unread_at = standing.clone().find_map(|minute| Some(minute.at - minute.time_lag?));
        standing.last().map(|minute| minute.at + MINUTE)
    }

    /// Learns how often it commits, and whether its lag grows, from the points that history gave.
    fn replay_commits(&mut self, timing: Timing) {
        let mut waiting_since = None;
        for (before, after) in self.points.iter().zip(self.points.iter().skip(1)) {
            let is_unbroken = before.lag > 0 && after.at - before.at <= MINUTE;
            waiting_since = waiting_since.or(Some(before.at)).filter(|_| is_unbroken);
            if after.consumed == before.consumed {
                continue;
            }
            if let Some(since) = waiting_since.take() {
                self.cadence.note(after.at - since, after.at, timing);
            }
            let least = (after.lag - (after.produced - before.produced)).max(0);
            let lag = LagAtCommit { at: after.at, least, most: after.lag, produced: after.produced };
            self.growth.note(
                lag,
                self.is_gaining(after.at, after.lag, timing),
                timing,
                self.cadence.patience(timing),
            );
        }
    }

    fn note_movement(&mut self, movement: &Movement, look: &Look, is_whole: bool, timing: Timing) {
        self.produced.add(movement.produced);
        self.consumed.add(movement.consumed);
        self.has_gap |= !is_whole;
        if let Some(waited) = movement.waited {
            let had_members = look.readers == Readers::Members;
            self.moves = [Some(Move { at: look.at, had_members }), self.moves[0]];
            if movement.was_disturbed && waited > 2 * self.cadence.usual() {
                self.growth.excuse_absence();
            }
            if !std::mem::take(&mut self.has_gap) && !movement.was_disturbed {
                self.cadence.note(waited, look.at, timing);
            }
        }
        if movement.went_back > 0 {
            self.rewound = Some((look.at, movement.went_back));
            self.growth = Growth::default();
        }
        if movement.consumed > 0 || movement.went_back > 0 {
            self.oldest_unread_at = None;
        }
    }

    fn note_readers(&mut self, look: &Look, timing: Timing) {
        if look.readers == Readers::Unknown {
            return;
        }
        let Some(how) = self.absences.note(look.readers == Readers::Members, look.at, timing) else { return };
        let goes_on = |joined: &i64| {
            how == Return::Restart && (!self.has_moved_since(*joined) || self.has_waited_since(*joined))
        };
        self.joined_at = self.joined_at.filter(goes_on).or(Some(look.at));
        if how == Return::FreshStart {
            self.marks.forgive(look);
        }
    }

    fn note_excuses(&mut self, look: &Look, timing: Timing) {
        // Once the record that crashed its members is skipped, the other partitions stood only because of it. A commit
        // that the members moved themselves shows no more than that the record was elsewhere.
        let was_deserted = self.absences.deserted_at.is_some_and(|left| left < look.at);
        let has_moved = |partition| self.marks.wait_on(partition).is_none_or(|wait| wait.since == look.at);
        if self.stalled_on.is_some_and(has_moved) && (was_deserted || self.is_stalled_on_an_odd_record) {
            self.marks.forgive(look);
            self.stalled_on = None;
        }
        let is_in_long_rebalance =
            look.membership.rebalancing_since.is_some_and(|since| look.at - since >= timing.patience());
        if is_in_long_rebalance && self.stalled_on.is_none() {
            self.marks.excuse_rebalance(look);
        }
    }

    fn note_growth(&mut self, movement: &Movement, at: i64, lag: i64, timing: Timing) {
        let (least, most) = self.marks.lag_at_commits();
        let now = LagAtCommit { at, least, most, produced: self.produced.total };
        match movement.waited {
            Some(_) => {
                self.growth.note(now, self.is_gaining(at, lag, timing), timing, self.cadence.patience(timing))
            }
            None => self.growth.begin(now),
        }
    }

    fn is_gaining(&self, at: i64, lag: i64, timing: Timing) -> bool {
        let mut window = self.points.iter().filter(|point| (at - timing.window..at).contains(&point.at));
        window.all(|earlier| lag < earlier.lag)
    }

    /// On some partition, whatever the others did.
    fn has_waited_since(&self, at: i64) -> bool {
        self.marks.waits().any(|wait| wait.unexplained_since <= at)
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

    fn last_point_by(&self, at: i64) -> Option<&Point> {
        self.points.iter().rfind(|point| point.at <= at)
    }

    /// From the last point at or before `from`, or else the first, to the last at or before `to`.
    pub(super) fn rates_between(&self, from: i64, to: i64) -> Option<Rates> {
        let (first, last) = (self.last_point_by(from).or(self.points.front())?, self.last_point_by(to)?);
        let rate = |of: fn(&Point) -> i64| {
            (of(last) - of(first)) as f64 * MINUTE as f64 / (last.at - first.at) as f64
        };
        (last.at > first.at)
            .then(|| Rates { produced: rate(|point| point.produced), consumed: rate(|point| point.consumed) })
    }
}
