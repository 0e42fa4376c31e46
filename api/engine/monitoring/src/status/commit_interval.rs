//! Learns how long records usually wait for a group's next commit. This distinguishes a group that seldom
//! commits from one that is stuck.

use std::cmp::Reverse;
use std::time::Duration;

use weir_base::time::{between, millis};

use super::Timing;

/// After this many much faster commits in a row, a long wait counts as an incident and not as the interval.
const FAST_COMMITS_TO_FORGET: u32 = 10;
/// A longer wait is never taken for a commit interval.
const MAX_INTERVAL: Duration = Duration::from_hours(1);
/// A wait is remembered for this long, or for three times its length if that is more.
const MIN_WAIT_RETENTION: Duration = Duration::from_hours(1);

#[derive(Default)]
pub(super) struct CommitInterval {
    commits_seen: u32,
    /// The two longest recent waits that a commit ended, longest first. They do not overlap.
    longest: [Option<EndedWait>; 2],
}

#[derive(Clone, Copy)]
struct EndedWait {
    length: Duration,
    ended_at: i64,
    /// How many commits in a row have since taken under a quarter of `length`.
    fast_commits_since: u32,
}

impl CommitInterval {
    pub fn record(&mut self, waited: Duration, at: i64, timing: Timing) {
        if waited > MAX_INTERVAL {
            return;
        }
        self.commits_seen = self.commits_seen.saturating_add(1);
        let new = EndedWait { length: waited, ended_at: at, fast_commits_since: 0 };
        // Members that resume one by one end several waits, which are one incident.
        let overlaps = |wait: &EndedWait| at - millis(waited) < wait.ended_at;
        let is_part_of_a_longer =
            self.longest.iter().flatten().any(|wait| overlaps(wait) && wait.length >= waited);
        let [first, second] = self.longest.map(|wait| {
            let mut wait = wait.filter(|wait| is_part_of_a_longer || !overlaps(wait))?;
            wait.fast_commits_since =
                if 4 * waited < wait.length { wait.fast_commits_since.saturating_add(1) } else { 0 };
            let age = between(wait.ended_at, at);
            let was_an_incident = wait.fast_commits_since >= FAST_COMMITS_TO_FORGET
                && age >= timing.window.min(2 * wait.length);
            (!was_an_incident && age <= MIN_WAIT_RETENTION.max(3 * wait.length)).then_some(wait)
        });
        let mut waits = [(!is_part_of_a_longer).then_some(new), first, second];
        waits.sort_by_key(|wait| Reverse(wait.map(|wait| wait.length)));
        self.longest = [waits[0], waits[1]];
    }

    /// A single long wait among many short ones is an outlier, so this uses the second longest.
    pub fn usual(&self) -> Duration {
        let [longest, second] = self.longest;
        second.filter(|_| self.commits_seen > 2).or(longest).map_or(Duration::ZERO, |wait| wait.length)
    }

    /// How long the group's commits may stay unchanged. The first commit that Weir sees ends only part of an
    /// interval, so the initial grace period still applies after it.
    pub fn timeout(&self, timing: Timing) -> Duration {
        let minimum =
            if self.commits_seen == 1 { timing.initial_grace_period() } else { timing.grace_period() };
        minimum.max(2 * self.usual())
    }

    /// Reporting a stall offers to skip records, so a group that Weir has not yet seen commit gets longer.
    pub fn stall_timeout(&self, timing: Timing) -> Duration {
        if self.commits_seen == 0 { timing.initial_grace_period() } else { self.timeout(timing) }
    }
}
