//! Works out the time lag, which is the age of the oldest unread record. It comes from the record's
//! timestamp, or else from when the log end offset passed the commit.

use std::time::Duration;

use weir_base::time::{between, millis};
use weir_base::wording::{counted, sentence};
use weir_cluster::samples::Lag;
use weir_model::Figure;

use super::tracker::SubscriptionTracker;
use super::{Backlog, Observation, Timing};

/// Clocks differ by this much without anything being wrong.
const MAX_CLOCK_SKEW: Duration = Duration::from_mins(1);

/// Returns the time lag, and whether it is only a lower bound.
pub(super) fn compute(
    tracker: &mut SubscriptionTracker,
    observation: &Observation,
    timing: Timing,
) -> (Figure, bool) {
    let backlogs = || observation.partitions.iter().map(|observed| observed.backlog);
    let oldest = backlogs()
        .filter_map(|backlog| if let Backlog::Since(written) = backlog { Some(written) } else { None })
        .min();
    let why_age_unknown =
        backlogs().find_map(|backlog| if let Backlog::AgeUnknown(why) = backlog { Some(why) } else { None });
    let unknown_lags = Vec::from_iter(observation.partitions.iter().filter_map(|observed| {
        if let Lag::Unknown(cause) = &observed.partition_lag.lag { Some(cause) } else { None }
    }));
    let has_commits = observation.partitions.iter().any(|observed| {
        observed.partition_lag.committed.is_some() && observed.partition_lag.value().is_some()
    });
    if let Some(cause) = unknown_lags.first().filter(|_| !has_commits) {
        return (Figure::unavailable(sentence(cause)), true);
    }
    let age_ms = |written: i64| millis(between(written, observation.at));
    let (figure, is_lower_bound) = match why_age_unknown {
        None => {
            tracker.oldest_unread_at = oldest;
            let is_ahead = oldest > Some(observation.at + millis(MAX_CLOCK_SKEW));
            (
                Figure::exact(oldest.map_or(0, age_ms)).doubted(
                    is_ahead.then_some("The timestamp of the oldest unread record is in the future."),
                ),
                false,
            )
        }
        Some(why) => match (estimate(tracker, observation, timing), oldest) {
            (Some((written, is_lower_bound)), _) => {
                let how = if is_lower_bound {
                    "The time lag is at least this long, judging by what Weir has seen since it began \
                     monitoring"
                } else {
                    "This is estimated from when the end of the log passed the committed offset"
                };
                (
                    Figure::estimate(
                        age_ms(written.min(oldest.unwrap_or(written))),
                        format!("{how}: {why}."),
                    ),
                    is_lower_bound,
                )
            }
            (None, Some(oldest)) => (
                Figure::estimate(
                    age_ms(oldest),
                    format!("This covers only some of the partitions, because {why}."),
                ),
                true,
            ),
            (None, None) => (
                Figure::unavailable(format!("There is too little history for an estimate, and {why}.")),
                true,
            ),
        },
    };
    let lacking = unknown_lags
        .first()
        .map(|cause| format!("This leaves out {}: {cause}.", counted(unknown_lags.len(), "partition")));
    (figure.doubted(lacking.as_deref()), is_lower_bound)
}

/// Estimates when the oldest unread record was written, and says whether it may have been much earlier.
fn estimate(
    tracker: &mut SubscriptionTracker,
    observation: &Observation,
    timing: Timing,
) -> Option<(i64, bool)> {
    // Sums over the topic can't show one stuck partition among many, so each partition's wait is checked.
    let waiting = observation.partitions.iter().filter(|observed| {
        matches!(observed.backlog, Backlog::AgeUnknown(_)) && observed.partition_lag.value() > Some(1)
    });
    let Some(waiting_since) = waiting
        .filter_map(|observed| Some(tracker.commits.wait_on(observed.partition_lag.partition)?.since))
        .min()
    else {
        return Some((observation.at, false));
    };
    if let Some(written) = tracker.oldest_unread_at {
        return Some((written.min(waiting_since), false));
    }
    let first = *tracker.points.front()?;
    let last = *tracker.points.back()?;
    let position = last.produced - last.lag;
    let (earlier, later) = match tracker.points.iter().position(|point| point.produced > position) {
        Some(index @ 1..) => (tracker.points[index - 1], tracker.points[index]),
        _ if last.produced > first.produced => (first, last),
        _ => {
            return (between(waiting_since, observation.at) >= timing.window)
                .then_some((waiting_since.min(first.at), true));
        }
    };
    let share = (position - earlier.produced) as f64 / (later.produced - earlier.produced) as f64;
    let written =
        earlier.at.saturating_add(((later.at - earlier.at) as f64 * share) as i64).min(waiting_since);
    // A time before the first point assumes a constant rate, so it is not cached.
    tracker.oldest_unread_at = (share >= 0.0).then_some(written);
    Some((written, false))
}
