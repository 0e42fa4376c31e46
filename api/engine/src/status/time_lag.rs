//! The age of the oldest unread record: from its timestamp, or else from when the log's end passed the commit.

use weir_model::Figure;

use super::track::Track;
use super::{Backlog, Look, Timing};
use crate::groups::Lag;
use crate::wording::{counted, sentence};

/// Clocks differ by this much without anything being wrong.
const CLOCK_SKEW: i64 = 60_000;

/// With whether it may be far more.
pub(super) fn of(track: &mut Track, look: &Look, timing: Timing) -> (Figure, bool) {
    let backlogs = || look.places.iter().map(|place| place.backlog);
    let oldest = backlogs()
        .filter_map(|backlog| if let Backlog::Since(written) = backlog { Some(written) } else { None })
        .min();
    let undated =
        backlogs().find_map(|backlog| if let Backlog::Undated(why) = backlog { Some(why) } else { None });
    let gaps = Vec::from_iter(
        look.places
            .iter()
            .filter_map(|place| if let Lag::Unknown(gap) = &place.standing.lag { Some(gap) } else { None }),
    );
    let has_commits = look
        .places
        .iter()
        .any(|place| place.standing.committed.is_some() && place.standing.value().is_some());
    if let Some(gap) = gaps.first().filter(|_| !has_commits) {
        return (Figure::unavailable(sentence(gap)), true);
    }
    let age = |written: i64| look.at.saturating_sub(written).max(0);
    let (figure, is_floor) = match undated {
        None => {
            track.oldest_unread_at = oldest;
            let is_ahead = oldest > Some(look.at + CLOCK_SKEW);
            (
                Figure::exact(oldest.map_or(0, age))
                    .doubted(is_ahead.then_some("The record's timestamp is in the future.")),
                false,
            )
        }
        Some(why) => match (estimate(track, look, timing), oldest) {
            (Some((written, is_floor)), _) => {
                let how = if is_floor {
                    "At least this, as far as Weir has watched"
                } else {
                    "From when the end of the log passed the commit"
                };
                (
                    Figure::estimate(age(written.min(oldest.unwrap_or(written))), format!("{how}: {why}.")),
                    is_floor,
                )
            }
            (None, Some(oldest)) => {
                (Figure::estimate(age(oldest), format!("From only some of the partitions: {why}.")), true)
            }
            (None, None) => (
                Figure::unavailable(format!("There is too little history for an estimate, and {why}.")),
                true,
            ),
        },
    };
    let lacking = gaps.first().map(|gap| format!("Leaves out {}: {gap}.", counted(gaps.len(), "partition")));
    (figure.doubted(lacking.as_deref()), is_floor)
}

/// When the oldest unread record was written, and whether that may be much earlier.
fn estimate(track: &mut Track, look: &Look, timing: Timing) -> Option<(i64, bool)> {
    // The sums can't show one partition that is stuck among many.
    let waiting = look
        .places
        .iter()
        .filter(|place| matches!(place.backlog, Backlog::Undated(_)) && place.standing.value() > Some(1));
    let Some(waiting_since) =
        waiting.filter_map(|place| Some(track.marks.wait_on(place.standing.partition)?.since)).min()
    else {
        return Some((look.at, false));
    };
    if let Some(written) = track.oldest_unread_at {
        return Some((written.min(waiting_since), false));
    }
    let (first, last) = (*track.points.front()?, *track.points.back()?);
    let position = last.produced - last.lag;
    let (earlier, later) = match track.points.iter().position(|point| point.produced > position) {
        Some(index @ 1..) => (track.points[index - 1], track.points[index]),
        _ if last.produced > first.produced => (first, last),
        _ => {
            return (look.at - waiting_since >= timing.window).then_some((waiting_since.min(first.at), true));
        }
    };
    let share = (position - earlier.produced) as f64 / (later.produced - earlier.produced) as f64;
    let written =
        earlier.at.saturating_add(((later.at - earlier.at) as f64 * share) as i64).min(waiting_since);
    // Beyond the points it supposes that the rate has always been the same, so it is worked out afresh each time.
    track.oldest_unread_at = (share >= 0.0).then_some(written);
    Some((written, false))
}
