//! The times when a topic had none of the group's members. One that crashes soon after it starts comes and goes
//! between two samples, so an absence that Weir sees can span several restarts.

use super::Timing;
use crate::history::MINUTE;

/// Twice the longest that Kubernetes waits before it restarts a container. After more, members start afresh.
const LONGEST_RESTART: i64 = 10 * MINUTE;
/// As many as half of the default window holds. Fewer miss a crashing member too easily.
const SAMPLES_TO_RULE_OUT_A_RESTART: u32 = 10;

#[derive(Default)]
pub(super) struct Absences {
    /// When the last of its members left, if none has come since.
    pub deserted_at: Option<i64>,
    /// How many samples have found none since.
    empty_samples: u32,
    /// The longest since members last stayed for a whole window.
    longest: i64,
    /// When the members that it has were first seen.
    present_since: Option<i64>,
}

#[derive(PartialEq)]
pub(super) enum Return {
    Restart,
    FreshStart,
}

impl Absences {
    /// Says so if this sample is the first to find members again.
    pub fn note(&mut self, has_members: bool, at: i64, timing: Timing) -> Option<Return> {
        if !has_members {
            if let Some(since) = self.present_since.take() {
                (self.deserted_at, self.empty_samples) = (Some(at), 0);
                self.longest = if at - since >= timing.window { 0 } else { self.longest };
            }
            self.empty_samples = self.empty_samples.saturating_add(1);
            return None;
        }
        if self.present_since.is_some() {
            return None;
        }
        self.present_since = Some(at);
        let absence = self.deserted_at.take().map_or(0, |left| at - left);
        let how = if absence <= LONGEST_RESTART { Return::Restart } else { Return::FreshStart };
        self.longest = if how == Return::Restart { self.longest.max(absence) } else { 0 };
        (self.empty_samples > 0).then_some(how)
    }

    /// Restarts back off, so an absence can be twice as long as any before it.
    pub fn is_like_the_earlier_ones(&self, at: i64) -> bool {
        self.deserted_at.is_some_and(|left| at - left < (2 * self.longest).min(LONGEST_RESTART))
    }

    /// It takes both time and samples to tell, and a slow cluster gives few samples in that time.
    pub fn is_too_short_to_tell(&self, at: i64, timing: Timing) -> bool {
        self.deserted_at.is_some_and(|left| {
            at - left < timing.patience() || self.empty_samples <= SAMPLES_TO_RULE_OUT_A_RESTART
        })
    }
}
