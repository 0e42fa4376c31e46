//! Counts a group's rebalances. Brokers give no count, so one that ends between two samples shows only by
//! what it has changed.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Timing;
use crate::groups::GroupSnapshot;

const TOO_MANY: usize = 3;

#[derive(Default)]
pub(crate) struct Rebalances {
    pub total: i64,
    recent: VecDeque<i64>,
    /// A digest of the members and their assignments, when it was last at rest.
    membership: Option<u64>,
    under_way_since: Option<i64>,
    watched_since: Option<i64>,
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

impl Rebalances {
    pub fn observe(&mut self, group: &GroupSnapshot, at: i64, timing: Timing) -> Churn {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let of_members = group.members().iter().map(|member| {
            let assigned = member.assignment.iter().flatten().map(|key| hasher.hash_one((&member.id, key)));
            assigned.fold(hasher.hash_one(&member.id), u64::wrapping_add)
        });
        let membership = of_members.fold(0, u64::wrapping_add);
        self.note(group.description.is_ok().then_some((membership, group.state.is_rebalancing())), at, timing)
    }

    /// `seen` is the membership, which is 0 for none, and whether a rebalance is under way.
    pub(super) fn note(&mut self, seen: Option<(u64, bool)>, at: i64, timing: Timing) -> Churn {
        if let Some((membership, is_under_way)) = seen {
            let was_under_way = self.under_way_since.is_some();
            let has_changed = !is_under_way
                && self.membership.replace(membership).is_some_and(|before| before != membership);
            self.under_way_since = is_under_way.then(|| self.under_way_since.unwrap_or(at));
            // The last member's leaving is a stop.
            if !was_under_way && (is_under_way || has_changed && membership != 0) {
                self.total += 1;
                self.recent.push_back(at);
            }
        }
        while self.recent.pop_front_if(|began| at - *began > 2 * timing.window).is_some() {}
        let is_new = at - *self.watched_since.get_or_insert(at) < 2 * timing.window;
        match (self.under_way_since, self.recent.front(), self.recent.back()) {
            (_, Some(first), Some(last)) if self.recent.len() >= TOO_MANY && at - last < timing.window => {
                Churn::Restless { times: self.recent.len(), since: *first }
            }
            (Some(since), ..) if at - since >= timing.patience() => Churn::Restless { times: 1, since },
            (_, Some(_), _) if is_new => Churn::Unsure,
            _ => Churn::Calm,
        }
    }
}
