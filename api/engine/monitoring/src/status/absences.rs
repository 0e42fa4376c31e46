//! Tracks the periods in which none of a group's members consumed a topic. A member that crashes soon after
//! it starts can come and go between two samples, so one observed absence can span several restarts.

use std::time::Duration;

use weir_base::time::between;

use super::Timing;

/// This is twice Kubernetes' longest restart back-off. Members that return later count as a fresh start.
const MAX_RESTART_TIME: Duration = Duration::from_mins(10);
/// Half of the default window holds this many samples. Fewer would miss a crashing member too easily.
const SAMPLES_TO_RULE_OUT_A_RESTART: u32 = 10;

#[derive(Default)]
pub(super) struct Absences {
    /// When the last member left, if none has joined since.
    pub empty_since: Option<i64>,
    /// How many samples have found no member since then.
    empty_samples: u32,
    /// The longest absence since members last stayed for a whole window.
    longest: Duration,
    /// When the current members were first seen.
    present_since: Option<i64>,
}

#[derive(PartialEq)]
pub(super) enum Rejoin {
    Restart,
    FreshStart,
}

impl Absences {
    /// Returns how the members came back, if this sample is the first to find them again.
    pub fn record(&mut self, has_members: bool, at: i64, timing: Timing) -> Option<Rejoin> {
        if !has_members {
            if let Some(since) = self.present_since.take() {
                self.empty_since = Some(at);
                self.empty_samples = 0;
                self.longest =
                    if between(since, at) >= timing.window { Duration::ZERO } else { self.longest };
            }
            self.empty_samples = self.empty_samples.saturating_add(1);
            return None;
        }
        if self.present_since.is_some() {
            return None;
        }
        self.present_since = Some(at);
        let absence = self.empty_since.take().map_or(Duration::ZERO, |left| between(left, at));
        let how = if absence <= MAX_RESTART_TIME { Rejoin::Restart } else { Rejoin::FreshStart };
        self.longest = if how == Rejoin::Restart { self.longest.max(absence) } else { Duration::ZERO };
        (self.empty_samples > 0).then_some(how)
    }

    /// Restarts back off, so an absence can be twice as long as any before it.
    pub fn fits_restart_backoff(&self, at: i64) -> bool {
        self.empty_since.is_some_and(|left| between(left, at) < (2 * self.longest).min(MAX_RESTART_TIME))
    }

    /// Ruling out a restart takes both time and samples, because a slow cluster gives few samples in that
    /// time.
    pub fn is_too_short_to_tell(&self, at: i64, timing: Timing) -> bool {
        self.empty_since.is_some_and(|left| {
            between(left, at) < timing.grace_period() || self.empty_samples <= SAMPLES_TO_RULE_OUT_A_RESTART
        })
    }
}
