//! Counts a group's rebalances and restarts. Brokers give no count, so what ends between two samples shows only by
//! what it has changed.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Assessment, Finding, Timing};
use crate::groups::GroupSnapshot;

const TOO_MANY: usize = 3;

#[derive(Default)]
pub(crate) struct Rebalances {
    pub total: i64,
    recent: VecDeque<i64>,
    /// A digest of the members and their assignments, when it was last at rest.
    assignments: Option<u64>,
    /// Digests of the members' ids, in order. A client that restarts gets a new one.
    members: Option<Vec<u64>>,
    membership: Membership,
    watched_since: Option<i64>,
}

/// How a group's members have come and gone.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Membership {
    pub churn: Churn,
    pub turnover: Turnover,
    /// When a member last came or went.
    pub changed_at: Option<i64>,
    pub rebalancing_since: Option<i64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Churn {
    #[default]
    Calm,
    /// Some have been seen, and Weir has not watched for long enough to say more.
    Unsure,
    /// 1 is a rebalance that does not end.
    Restless { times: usize, since: i64 },
}

/// How many samples found new members, and how many found some gone.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Turnover {
    joined: u32,
    left: u32,
}

/// A group whose members could be read.
pub(super) struct Seen {
    pub members: Vec<u64>,
    pub assignments: u64,
    pub is_rebalancing: bool,
}

impl Turnover {
    pub fn since(self, earlier: Self) -> Self {
        Self { joined: self.joined.wrapping_sub(earlier.joined), left: self.left.wrapping_sub(earlier.left) }
    }

    pub fn restarts(self) -> u32 {
        self.joined.min(self.left)
    }

    /// A member that came back has gone again.
    pub fn is_crash_loop(self) -> bool {
        self.joined >= 1 && self.left >= 2
    }
}

impl Rebalances {
    pub fn observe(&mut self, group: &GroupSnapshot, at: i64, timing: Timing) -> Membership {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let assignments = group.members().iter().map(|member| {
            let assigned = member.assignment.iter().flatten().map(|key| hasher.hash_one((&member.id, key)));
            assigned.fold(hasher.hash_one(&member.id), u64::wrapping_add)
        });
        let seen = Seen {
            members: group.members().iter().map(|member| hasher.hash_one(&member.id)).collect(),
            assignments: assignments.fold(0, u64::wrapping_add),
            is_rebalancing: group.state.is_rebalancing(),
        };
        self.note(group.description.is_ok().then_some(seen), at, timing)
    }

    pub(super) fn note(&mut self, seen: Option<Seen>, at: i64, timing: Timing) -> Membership {
        if let Some(seen) = seen {
            self.count_rebalance(&seen, at);
            self.count_turnover(seen.members, at);
        }
        while self.recent.pop_front_if(|began| at - *began > 2 * timing.window).is_some() {}
        let is_new = at - *self.watched_since.get_or_insert(at) < 2 * timing.window;
        self.membership.churn =
            match (self.membership.rebalancing_since, self.recent.front(), self.recent.back()) {
                (_, Some(first), Some(last))
                    if self.recent.len() >= TOO_MANY && at - last < timing.window =>
                {
                    Churn::Restless { times: self.recent.len(), since: *first }
                }
                (Some(since), ..) if at - since >= timing.patience() => Churn::Restless { times: 1, since },
                (_, Some(_), _) if is_new => Churn::Unsure,
                _ => Churn::Calm,
            };
        self.membership
    }

    /// Restarts that a stall explains are no trouble of their own, on another topic or once the stall is over.
    pub fn discount_by(&mut self, assessment: &Assessment) {
        if assessment
            .findings
            .iter()
            .any(|(finding, _)| matches!(finding, Finding::Stalled { restarts: 1.., .. }))
        {
            self.recent.clear();
        }
    }

    fn count_rebalance(&mut self, seen: &Seen, at: i64) {
        let under_way_since = self.membership.rebalancing_since;
        self.membership.rebalancing_since = seen.is_rebalancing.then(|| under_way_since.unwrap_or(at));
        let has_changed = !seen.is_rebalancing
            && self.assignments.replace(seen.assignments).is_some_and(|before| before != seen.assignments);
        // The last member's leaving is a stop.
        if under_way_since.is_none() && (seen.is_rebalancing || has_changed && !seen.members.is_empty()) {
            self.total += 1;
            self.recent.push_back(at);
        }
    }

    fn count_turnover(&mut self, mut members: Vec<u64>, at: i64) {
        members.sort_unstable();
        if let Some(before) = self.members.as_ref().filter(|before| **before != members) {
            let has_others =
                |these: &[u64], those: &[u64]| these.iter().any(|id| those.binary_search(id).is_err());
            let Turnover { joined, left } = &mut self.membership.turnover;
            *joined = joined.wrapping_add(has_others(&members, before).into());
            *left = left.wrapping_add(has_others(before, &members).into());
            self.membership.changed_at = Some(at);
        }
        self.members = Some(members);
    }
}
