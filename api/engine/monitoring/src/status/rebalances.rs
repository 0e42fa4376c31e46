//! Counts a group's rebalances and restarts. Brokers report no such count, so a rebalance that starts and
//! ends between two samples shows only as a change of members or assignments.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use weir_base::time::between;
use weir_cluster::samples::GroupSnapshot;

use super::{Assessment, Finding, Timing};

const EXCESSIVE_REBALANCES: usize = 3;

#[derive(Default)]
pub(crate) struct Rebalances {
    pub total: i64,
    recent: VecDeque<i64>,
    /// A hash of the members and their assignments, from the last sample outside a rebalance.
    assignments: Option<u64>,
    /// Sorted hashes of the member ids. A client that restarts gets a new id.
    members: Option<Vec<u64>>,
    membership: Membership,
    monitored_since: Option<i64>,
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
    Stable,
    /// There have been rebalances, but Weir has not monitored the group for long enough to say more.
    Undetermined,
    /// `times` is 1 for a single rebalance that does not end.
    Excessive { times: usize, since: i64 },
}

/// How many samples found new members, and how many found some gone.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Turnover {
    joined: u32,
    left: u32,
}

/// What one sample shows of a group whose members could be read.
pub(super) struct MemberDigest {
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
        let digest = MemberDigest {
            members: group.members().iter().map(|member| hasher.hash_one(&member.id)).collect(),
            assignments: assignments.fold(0, u64::wrapping_add),
            is_rebalancing: group.state.is_rebalancing(),
        };
        self.record(group.description.is_ok().then_some(digest), at, timing)
    }

    pub(super) fn record(&mut self, digest: Option<MemberDigest>, at: i64, timing: Timing) -> Membership {
        if let Some(digest) = digest {
            self.count_rebalance(&digest, at);
            self.count_turnover(digest.members, at);
        }
        while self.recent.pop_front_if(|began| between(*began, at) > 2 * timing.window).is_some() {}
        let is_new = between(*self.monitored_since.get_or_insert(at), at) < 2 * timing.window;
        self.membership.churn =
            match (self.membership.rebalancing_since, self.recent.front(), self.recent.back()) {
                (_, Some(first), Some(last))
                    if self.recent.len() >= EXCESSIVE_REBALANCES && between(*last, at) < timing.window =>
                {
                    Churn::Excessive { times: self.recent.len(), since: *first }
                }
                (Some(since), ..) if between(since, at) >= timing.grace_period() => {
                    Churn::Excessive { times: 1, since }
                }
                (_, Some(_), _) if is_new => Churn::Undetermined,
                _ => Churn::Stable,
            };
        self.membership
    }

    /// Restarts that a stall explains are not reported separately, either on another topic or after the
    /// stall.
    pub fn discount_stall_restarts(&mut self, assessment: &Assessment) {
        if assessment
            .findings
            .iter()
            .any(|(finding, _)| matches!(finding, Finding::Stalled { restarts: 1.., .. }))
        {
            self.recent.clear();
        }
    }

    fn count_rebalance(&mut self, digest: &MemberDigest, at: i64) {
        let under_way_since = self.membership.rebalancing_since;
        self.membership.rebalancing_since = digest.is_rebalancing.then(|| under_way_since.unwrap_or(at));
        let has_changed = !digest.is_rebalancing
            && self
                .assignments
                .replace(digest.assignments)
                .is_some_and(|before| before != digest.assignments);
        // When the last member leaves, the group has stopped. That does not count as a rebalance.
        if under_way_since.is_none() && (digest.is_rebalancing || has_changed && !digest.members.is_empty()) {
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
