//! How long records usually wait for a group's next commit. That tells a group that commits seldom from a stuck one.

use std::cmp::Reverse;

use super::Timing;
use crate::history::HOUR;

#[derive(Default)]
pub(super) struct Cadence {
    commits_seen: u32,
    /// The two longest recent waits that a commit ended, longest first.
    longest: [Option<Wait>; 2],
}

#[derive(Clone, Copy)]
struct Wait {
    length: i64,
    ended_at: i64,
}

impl Cadence {
    pub fn note(&mut self, waited: i64, at: i64) {
        if waited > HOUR {
            return;
        }
        self.commits_seen = self.commits_seen.saturating_add(1);
        let is_recent = |wait: &Wait| at - wait.ended_at <= HOUR.max(3 * wait.length);
        let [first, second] = self.longest.map(|wait| wait.filter(is_recent));
        let mut waits = [Some(Wait { length: waited, ended_at: at }), first, second];
        waits.sort_by_key(|wait| Reverse(wait.map(|wait| wait.length)));
        self.longest = [waits[0], waits[1]];
    }

    /// One long wait among many short ones was a hiccup, so it takes two to count.
    pub fn usual(&self) -> i64 {
        let [longest, second] = self.longest;
        second.filter(|_| self.commits_seen > 2).or(longest).map_or(0, |wait| wait.length)
    }

    /// How long its commits may stand. The first commit that Weir sees ends only a part of an interval.
    pub fn patience(&self, timing: Timing) -> i64 {
        let least = if self.commits_seen == 1 { timing.first_patience() } else { timing.patience() };
        least.max(2 * self.usual())
    }

    /// A stall comes with an offer to skip records, so a group that has not been seen to commit gets longer.
    pub fn patience_for_stall(&self, timing: Timing) -> i64 {
        if self.commits_seen == 0 { timing.first_patience() } else { self.patience(timing) }
    }
}
