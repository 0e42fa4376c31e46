//! Decides whether a group's lag is growing. Every lag grows between two commits, so it is compared only from
//! one commit to the next.

use std::time::Duration;

use weir_base::time::between;

use super::Timing;

/// The lag counts as growing only if it gains more than this fraction of the offsets produced.
const MIN_GROWTH_FRACTION: f64 = 0.05;

/// The lag just after a commit. The commit happened between two samples, so only bounds are known.
#[derive(Debug, Clone, Copy)]
pub(super) struct LagAtCommit {
    pub at: i64,
    pub lower: i64,
    pub upper: i64,
    /// The offsets written so far.
    pub produced: i64,
}

#[derive(Default)]
pub(super) struct LagGrowth(Option<GrowthState>);

struct GrowthState {
    /// The lowest recent lag, or the lag at which the rise began.
    baseline: LagAtCommit,
    latest: LagAtCommit,
    commits: u32,
    rise: Option<Rise>,
}

#[derive(Clone, Copy)]
struct Rise {
    since: i64,
    peak: LagAtCommit,
    is_sustained: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LagTendency {
    Steady,
    /// The commits leave records unread, but too few commits have been seen to compare them.
    Unproven,
    /// The lag has risen, but a single burst of records would look the same.
    Risen {
        by: i64,
        since: i64,
    },
    Growing {
        by: i64,
        since: i64,
    },
}

impl LagAtCommit {
    fn exceeds(self, earlier: Self) -> bool {
        self.lower > earlier.upper
            && (self.upper - earlier.upper) as f64
                > (self.produced - earlier.produced) as f64 * MIN_GROWTH_FRACTION
    }
}

/// How long a rise lasts without a new peak. `commit_timeout` is how long commits may stay unchanged.
fn rise_lifetime(timing: Timing, commit_timeout: Duration) -> Duration {
    timing.window.max(commit_timeout) * 3 / 2
}

impl LagGrowth {
    /// Until a commit is seen, the current lag is an upper bound on the lag at the last one.
    pub fn begin(&mut self, now: LagAtCommit) {
        self.0.get_or_insert(GrowthState { baseline: now, latest: now, commits: 0, rise: None });
    }

    /// Lag that built up while members were away says nothing about their speed, so it does not start a rise.
    pub fn reset_after_absence(&mut self) {
        self.0.take_if(|state| !state.rise.is_some_and(|rise| rise.is_sustained));
    }

    /// `is_catching_up` means that the lag is lower than at any time in the last window.
    pub fn record(
        &mut self,
        now: LagAtCommit,
        is_catching_up: bool,
        timing: Timing,
        commit_timeout: Duration,
    ) {
        let lifetime = rise_lifetime(timing, commit_timeout);
        let Some(state) = self.0.as_mut().filter(|state| between(state.latest.at, now.at) <= lifetime) else {
            self.0 = Some(GrowthState { baseline: now, latest: now, commits: 1, rise: None });
            return;
        };
        let baseline = state.baseline;
        let before = std::mem::replace(&mut state.latest, now);
        state.commits = state.commits.saturating_add(1);
        match state.rise {
            Some(Rise { since, peak, .. }) if now.exceeds(peak) => {
                state.rise = Some(Rise {
                    since,
                    peak: now,
                    is_sustained: between(since, now.at) >= timing.window / 3,
                });
            }
            Some(Rise { peak, .. }) => {
                let is_back = now.upper <= baseline.upper
                    || now.lower == 0 && now.upper <= baseline.upper.midpoint(peak.upper);
                if is_back || is_catching_up && now.upper < peak.lower || between(peak.at, now.at) > lifetime
                {
                    state.rise = None;
                    state.baseline = now;
                }
            }
            None if now.exceeds(baseline) => {
                state.rise = Some(Rise { since: before.at, peak: now, is_sustained: false })
            }
            None if now.lower == 0 => {
                state.baseline = LagAtCommit { upper: now.upper.min(baseline.upper), ..now }
            }
            None if now.upper <= baseline.upper || between(baseline.at, now.at) > lifetime => {
                state.baseline = now
            }
            None => {}
        }
    }

    pub fn tendency(&self, at: i64, timing: Timing, commit_timeout: Duration) -> LagTendency {
        let Some(GrowthState { baseline, latest, commits, rise }) = self.0 else {
            return LagTendency::Steady;
        };
        let by = latest.upper - baseline.upper;
        match rise.filter(|_| between(latest.at, at) <= rise_lifetime(timing, commit_timeout)) {
            Some(Rise { since, is_sustained: true, .. }) => LagTendency::Growing { by, since },
            Some(Rise { since, peak, .. }) if latest.upper > baseline.upper.midpoint(peak.upper) => {
                LagTendency::Risen { by, since }
            }
            // Half of the rise has been consumed. It is kept in case another burst comes before the rest is.
            Some(_) => LagTendency::Steady,
            None if latest.lower > 0 && (commits < 2 || commits < 4 && by > 0) => LagTendency::Unproven,
            None => LagTendency::Steady,
        }
    }
}
