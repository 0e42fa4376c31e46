//! Where a group's commit stands on each partition of one topic, and for how long it has.

use std::collections::HashMap;

use super::rebalances::Turnover;
use super::{Backlog, Look, Place, Timing};
use crate::by_partition::ByPartition;

/// Clients work through what they fetched of one partition before the next, and librdkafka holds this many
/// records at most. A member that has read more of another partition has had this one's in hand.
const LONGEST_TURN: i64 = 100_000;

#[derive(Default)]
pub(super) struct Marks(ByPartition<Mark>);

pub(super) struct Mark {
    committed: i64,
    end: i64,
    /// The least and the most that the lag was just after the last commit.
    lag_at_commit: (i64, i64),
    pub wait: Option<Wait>,
}

/// Records wait behind a commit that stands.
#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub since: i64,
    /// Since when nothing has explained it: not a transaction, a long rebalance, or its member's work elsewhere.
    pub unexplained_since: i64,
    /// It began before Weir first looked.
    pub predates_watch: bool,
    /// The group's, when it began.
    pub turnover: Turnover,
    /// Offsets that its member has read of other partitions meanwhile.
    passed_over: i64,
}

/// The members that have just committed and still have old records to read, each with how far it got. They go by
/// their place in the group, and None stands for clients that assign partitions themselves.
#[derive(Default)]
pub(crate) struct BusyMembers(HashMap<Option<usize>, i64>);

/// What has changed since the look before.
#[derive(Default)]
pub(super) struct Movement {
    pub produced: i64,
    pub consumed: i64,
    pub went_back: i64,
    /// Set if the group has committed: for how long records had waited for that.
    pub waited: Option<i64>,
    /// Members came or went during that wait, so it says nothing of how often they commit.
    pub was_disturbed: bool,
}

fn member_of(place: &Place) -> Option<usize> {
    place.standing.owners.first().copied()
}

impl Wait {
    fn new(since: i64, look: &Look, predates_watch: bool) -> Self {
        let turnover = look.membership.turnover;
        Self { since, unexplained_since: since, predates_watch, turnover, passed_over: 0 }
    }

    pub fn turnover_during(&self, look: &Look) -> Turnover {
        look.membership.turnover.since(self.turnover)
    }

    /// Members that crash on a record get a little further with the other partitions each time.
    fn awaits_its_turn(&mut self, read_elsewhere: i64, look: &Look, timing: Timing) -> bool {
        let has_just_restarted =
            look.membership.changed_at.is_some_and(|at| look.at - at < timing.patience() / 2);
        self.passed_over = self.passed_over.saturating_add(read_elsewhere);
        self.passed_over <= LONGEST_TURN
            && !(has_just_restarted && self.turnover_during(look).is_crash_loop())
    }
}

impl Marks {
    pub fn wait_on(&self, partition: i32) -> Option<Wait> {
        self.0.get(partition)?.wait
    }

    pub fn waits(&self) -> impl Iterator<Item = Wait> {
        self.0.values().filter_map(|mark| mark.wait)
    }

    /// The least and the most, over all partitions.
    pub fn lag_at_commits(&self) -> (i64, i64) {
        let bounds = self.0.values().map(|mark| mark.lag_at_commit);
        bounds.fold((0, 0), |sum, (least, most)| (sum.0.saturating_add(least), sum.1.saturating_add(most)))
    }

    /// Gives every partition its patience anew.
    pub fn forgive(&mut self, look: &Look) {
        for wait in self.0.values_mut().filter_map(|mark| mark.wait.as_mut()) {
            (wait.unexplained_since, wait.turnover) = (look.at, look.membership.turnover);
        }
    }

    pub fn find_busy(&self, look: &Look, timing: Timing, busy: &mut BusyMembers) {
        for place in &look.places {
            let Some((mark, committed)) = self.0.get(place.standing.partition).zip(place.standing.committed)
            else {
                continue;
            };
            let has_old_records = match place.backlog {
                Backlog::None => false,
                Backlog::Since(written) => look.at.saturating_sub(written) >= timing.patience() / 2,
                Backlog::Undated(_) => true,
            };
            if has_old_records && place.hold.is_none() && mark.committed < committed && committed < mark.end {
                let read = busy.0.entry(member_of(place)).or_default();
                *read = (committed - mark.committed).max(*read);
            }
        }
    }

    /// `stood_since` is what history says of commits that Weir sees for the first time.
    pub fn note(
        &mut self,
        look: &Look,
        busy: &BusyMembers,
        is_first: bool,
        stood_since: Option<i64>,
        timing: Timing,
    ) -> Movement {
        let mut movement = Movement::default();
        for place in &look.places {
            let standing = place.standing;
            let Some((committed, end)) = standing.committed.zip(standing.end) else {
                // Its offsets have been deleted.
                if standing.committed_known && standing.committed.is_none() {
                    self.0.remove(standing.partition);
                }
                continue;
            };
            let lag = (end - committed).max(0);
            let mark = self.0.get_or(standing.partition, || Mark {
                committed,
                end,
                lag_at_commit: (0, lag),
                wait: None,
            });
            movement.produced = movement.produced.saturating_add((end - mark.end).max(0));
            movement.consumed = movement.consumed.saturating_add((committed - mark.committed).max(0));
            movement.went_back = movement.went_back.saturating_add((mark.committed - committed).max(0));

            let has_moved = committed != mark.committed;
            let awaits_its_turn = !has_moved
                && (mark.wait.as_mut().zip(busy.0.get(&member_of(place))))
                    .is_some_and(|(wait, read)| wait.awaits_its_turn(*read, look, timing));
            if has_moved || awaits_its_turn {
                let is_clear = place.backlog == Backlog::None || place.hold.is_some();
                mark.lag_at_commit = (if is_clear { 0 } else { (mark.end - committed).clamp(0, lag) }, lag);
            }
            if committed > mark.committed || awaits_its_turn {
                let waited = mark.wait.map_or(0, |wait| look.at - wait.unexplained_since);
                movement.waited = movement.waited.max(Some(waited));
                movement.was_disturbed |= look.membership.changed_at.is_some_and(|at| look.at - at <= waited);
            }

            let standing_wait = mark.wait.filter(|_| !has_moved);
            mark.wait = match (place.backlog, stood_since) {
                (Backlog::None, _) if standing.lost() <= Some(1) => None,
                (Backlog::Since(written), Some(stood_since)) => {
                    Some(Wait::new(stood_since.max(written).min(look.at), look, true))
                }
                _ => standing_wait.or(Some(Wait::new(look.at, look, is_first))),
            };
            if let Some(wait) = mark.wait.as_mut().filter(|_| awaits_its_turn || place.hold.is_some()) {
                wait.unexplained_since = look.at;
                wait.predates_watch &= !awaits_its_turn;
            }
            (mark.committed, mark.end) = (committed, end);
        }
        self.0.shrink_to_fit();
        movement
    }
}
