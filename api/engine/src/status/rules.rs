//! Which statuses hold.

use std::cmp::Reverse;

use super::track::Track;
use super::{Backlog, Churn, Finding, Look, Place, Readers, Timing};
use crate::groups::{Gap, Lag};
use crate::history::HOUR;
use crate::wording::roughly;

/// The part of what is produced that must pile up for a group to be falling behind.
const LEAST_SHORTFALL: f64 = 0.05;

/// With whether every worse finding has been ruled out.
pub(super) fn judge(
    track: &mut Track,
    look: &Look,
    lag: Option<i64>,
    timing: Timing,
) -> (Vec<(Finding, i64)>, bool) {
    let at = look.at;
    let patience = track.patience(timing);
    let is_deserted = matches!(look.readers, Readers::Nobody | Readers::Elsewhere);
    let mut waiting = Vec::from_iter(look.places.iter().filter_map(|place| {
        let mark = track.marks.get(place.standing.partition).filter(|_| place.standing.value().is_some())?;
        // Records that retention has taken count against nobody who is still reading.
        let counts = if place.backlog == Backlog::None { is_deserted } else { !may_be_a_marker(place) };
        Some(Waiting {
            place,
            since: mark.waiting_since.filter(|_| counts)?,
            predates_watch: mark.predates_watch,
        })
    }));
    waiting.sort_by_key(|waiting| (waiting.since, Reverse(waiting.place.standing.value())));

    let mut findings = Vec::new();
    if let Churn::Restless { times, since } = look.churn {
        findings.push((Finding::Rebalancing { times }, since));
    }
    let unserved = waiting
        .first()
        .map_or(0, |first| at - first.since.max(track.moves[0].map_or(first.since, |last| last.at)));
    let is_alive = !is_deserted || track.commits_without_members(unserved, patience);
    // Members that crash on a record are away for much of the time, and the record is still the trouble.
    let is_between_crashes = track.deserted_at.is_some_and(|left| at - left < patience)
        && track.joined_at.is_some_and(|joined| track.has_waited_since(joined));
    if (is_alive || is_between_crashes) && look.readers != Readers::Unknown {
        findings.extend(held(&waiting, at, timing));
        findings.extend(
            stalled(&waiting, at, patience)
                .filter(|_| track.joined_at.is_none_or(|joined| at - joined >= patience)),
        );
    }
    if let Some((since, by)) =
        track.rewound.filter(|(since, _)| at - since < timing.window && !waiting.is_empty())
    {
        findings.push((Finding::Rewound { by }, since));
    }
    if !is_alive {
        findings.extend(stopped(track, look, &waiting, patience));
    }
    let growth = track.growth(at, timing).filter(|_| {
        is_alive && !waiting.is_empty() && track.rewound.is_none_or(|(since, _)| at - since >= timing.window)
    });
    track.falling = growth.map(|_| {
        let began = at - timing.window;
        track.falling.unwrap_or_else(|| (began, track.rates_between(began - 2 * timing.window, began)))
    });
    findings.extend(
        growth
            .zip(track.falling)
            .map(|(growth, (since, before))| (Finding::FallingBehind { growth, before }, since)),
    );

    let doubt = doubt(track, look, &waiting, lag, patience);
    let has_whole_window = track.points.front().is_some_and(|first| at - first.at >= timing.window);
    let is_settled =
        doubt.is_none() && look.churn != Churn::Unsure && (waiting.is_empty() || has_whole_window);
    if findings.is_empty() {
        let fine = if waiting.is_empty() {
            Finding::CaughtUp(look.readers)
        } else {
            Finding::KeepingUp(look.readers)
        };
        findings.push((doubt.map_or(fine, Finding::Unknown), at));
    }
    (findings, is_settled)
}

struct Waiting<'a> {
    place: &'a Place<'a>,
    since: i64,
    predates_watch: bool,
}

/// Consumers that commit each record's offset rest one behind a transaction's marker.
fn may_be_a_marker(place: &Place) -> bool {
    matches!(place.backlog, Backlog::Undated(_)) && place.standing.value() == Some(1)
}

fn held(waiting: &[Waiting], at: i64, timing: Timing) -> Option<(Finding, i64)> {
    waiting.iter().find_map(|waiting| {
        let hold = waiting.place.hold.filter(|hold| hold.has_lasted(at, timing))?;
        Some((Finding::Held { partition: waiting.place.standing.partition, hold: hold.clone() }, hold.since))
    })
}

fn stalled(waiting: &[Waiting], at: i64, patience: i64) -> Option<(Finding, i64)> {
    let mut stuck =
        waiting.iter().filter(|waiting| waiting.place.hold.is_none() && at - waiting.since >= patience);
    let Waiting { place: Place { standing, .. }, since, .. } = stuck.next()?;
    Some((
        Finding::Stalled {
            partition: standing.partition,
            committed: standing.committed?,
            others: stuck.count(),
        },
        *since,
    ))
}

fn stopped(track: &Track, look: &Look, waiting: &[Waiting], patience: i64) -> Option<(Finding, i64)> {
    let since = waiting.first()?.since;
    let since =
        track.deserted_at.map(|left| left.max(since)).or((look.at - since >= patience).then_some(since))?;
    Some((Finding::Stopped(look.readers), since))
}

/// Why the group can't be called fine, as a clause.
fn doubt(track: &Track, look: &Look, waiting: &[Waiting], lag: Option<i64>, patience: i64) -> Option<String> {
    let unread = look.places.iter().find_map(|place| match &place.standing.lag {
        Lag::Unknown(Gap::Unread(cause)) => {
            Some(format!("its lag on partition {} can't be read: {cause}", place.standing.partition))
        }
        Lag::BeyondEnd => {
            Some(format!("its commit on partition {} is beyond the end of the log", place.standing.partition))
        }
        _ => None,
    });
    let is_recent = |waiting: &Waiting| matches!(waiting.place.backlog, Backlog::Since(written) if look.at - written < patience);
    let is_suspect = |waiting: &Waiting| match waiting.place.hold {
        Some(hold) => {
            look.at - waiting.since >= patience && look.at - hold.since < patience
                || waiting.predates_watch && !is_recent(waiting)
        }
        None => waiting.predates_watch && !is_recent(waiting) && look.at - waiting.since < patience,
    };
    match track.watched_since {
        _ if unread.is_some() => unread,
        _ if lag.is_none() => Some("it has committed no offset, though there are records".into()),
        _ if look.readers == Readers::Unknown && !waiting.is_empty() => {
            Some("its members can't be read".into())
        }
        _ if !waiting.is_empty() && track.joined_at.is_some_and(|joined| !track.has_moved_since(joined)) => {
            Some("it has members again, which have not committed yet".into())
        }
        Some(since) if waiting.iter().any(is_suspect) => Some(format!(
            "records are waiting behind a commit that has not moved, but Weir has watched for only {}",
            roughly(look.at - since)
        )),
        _ => None,
    }
}

impl Track {
    /// A group that commits seldom, such as at each checkpoint, is given two of its own intervals.
    fn patience(&self, timing: Timing) -> i64 {
        let [last, second] = self.moves.map(|moved| moved.map(|moved| moved.waited));
        last.min(second).filter(|usual| *usual <= HOUR).map_or(0, |usual| 2 * usual).max(timing.patience())
    }

    /// One move can be someone's reset, so it takes two. While nothing waits for long, it has had no cause to commit.
    fn commits_without_members(&self, longest_wait: i64, patience: i64) -> bool {
        let [Some(last), Some(second)] = self.moves else { return false };
        !last.had_members
            && !second.had_members
            && longest_wait < patience
            && self.deserted_at.is_none_or(|left| left < second.at)
    }

    /// By how much the lag has grown, if it has all through the window. Lag rises and falls between commits, so each
    /// third is judged by its lowest.
    fn growth(&self, at: i64, timing: Timing) -> Option<i64> {
        let began = at - timing.window;
        self.points.front().filter(|first| first.at <= began)?;
        let lowest = |third: i64| {
            let within = began + timing.window * third / 3..=began + timing.window * (third + 1) / 3;
            self.points.iter().filter(|point| within.contains(&point.at)).min_by_key(|point| point.lag)
        };
        let (first, middle, last) = (lowest(0)?, lowest(1)?, lowest(2)?);
        let growth = last.lag - first.lag;
        // Between two commits the lag only grows.
        let has_commits = first.consumed < middle.consumed && middle.consumed < last.consumed;
        let is_growing = first.lag < middle.lag
            && middle.lag < last.lag
            && growth as f64 > (last.produced - first.produced) as f64 * LEAST_SHORTFALL;
        (has_commits && is_growing).then(|| self.points.back().map_or(growth, |now| now.lag - first.lag))
    }
}
