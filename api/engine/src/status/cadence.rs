//! How long records usually wait for a group's next commit. That tells a group that commits seldom from a stuck one.

use std::cmp::Reverse;

use super::Timing;
use crate::history::HOUR;

/// After so many commits in a row that came far sooner, a long wait was an incident and no habit.
const PROMPT_COMMITS: u32 = 10;

#[derive(Default)]
pub(super) struct Cadence {
    commits_seen: u32,
    /// The two longest recent waits that a commit ended, longest first. They do not overlap.
    longest: [Option<Wait>; 2],
}

#[derive(Clone, Copy)]
struct Wait {
    length: i64,
    ended_at: i64,
    /// Commits in a row that have since come in under a quarter of its length.
    prompt_since: u32,
}

impl Cadence {
    pub fn note(&mut self, waited: i64, at: i64, timing: Timing) {
        if waited > HOUR {
            return;
        }
        self.commits_seen = self.commits_seen.saturating_add(1);
        let new = Wait { length: waited, ended_at: at, prompt_since: 0 };
        // Members that resume one by one end several waits, which are one incident.
        let overlaps = |wait: &Wait| at - waited < wait.ended_at;
        let is_part_of_a_longer =
            self.longest.iter().flatten().any(|wait| overlaps(wait) && wait.length >= waited);
        let [first, second] = self.longest.map(|wait| {
            let mut wait = wait.filter(|wait| is_part_of_a_longer || !overlaps(wait))?;
            wait.prompt_since =
                if 4 * waited < wait.length { wait.prompt_since.saturating_add(1) } else { 0 };
            let age = at - wait.ended_at;
            let was_an_incident =
                wait.prompt_since >= PROMPT_COMMITS && age >= timing.window.min(2 * wait.length);
            (!was_an_incident && age <= HOUR.max(3 * wait.length)).then_some(wait)
        });
        let mut waits = [(!is_part_of_a_longer).then_some(new), first, second];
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
