//! Where a group's commit stands on each partition of one topic, and for how long it has.

use std::collections::HashMap;

use super::rebalances::Turnover;
use super::{Backlog, Look, Place, Readers, Timing};
use crate::by_partition::ByPartition;
use crate::groups::Standing;

/// Clients work through what they fetched of one partition before the next, and librdkafka holds this many
/// records at most. A member that has read more of another partition has had this one's in hand.
const LONGEST_TURN: i64 = 100_000;

#[derive(Default)]
pub(super) struct Marks(ByPartition<Mark>);

pub(super) struct Mark {
    committed: i64,
    /// 0 until it is known.
    start: i64,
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

/// What a group's members are doing, over all of its topics.
#[derive(Default)]
pub(crate) struct Activity {
    /// Those that have just committed. They go by their place in the group, and None stands for clients that assign
    /// partitions themselves.
    members: HashMap<Option<usize>, Workload>,
    /// Since when a commit has stood through the members' coming and going.
    pub(super) crashing_since: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Workload {
    /// It has read all that a partition had at the sample before.
    CaughtUp,
    /// It has read so many offsets of a partition, and old records still wait there.
    Busy(i64),
}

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
    /// Offsets that were deleted before the group read them.
    pub lost: Option<i64>,
    /// A commit is below the start, which it was not at the sample before. Starts are read after commits, so this
    /// is also how it looks when an application commits and then deletes what it has read, as Kafka Streams does.
    pub may_have_lost: bool,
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

    /// Whether its member's work on another partition explains it. `patience` is how long a commit may stand.
    fn awaits_its_turn(&mut self, workload: Workload, look: &Look, timing: Timing, patience: i64) -> bool {
        let Workload::Busy(read_elsewhere) = workload else {
            // Its member had time for it, so no later work excuses it.
            if look.at - self.unexplained_since >= patience {
                self.passed_over = i64::MAX;
            }
            return false;
        };
        self.passed_over = self.passed_over.saturating_add(read_elsewhere);
        if self.passed_over > LONGEST_TURN {
            return false;
        }
        // Members that crash on a record get a little further with the other partitions each time.
        if look.membership.changed_at.is_some_and(|at| look.at - at < timing.patience() / 2) {
            return !self.turnover_during(look).is_crash_loop();
        }
        self.turnover = look.membership.turnover;
        true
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

    /// Nobody can commit during a rebalance. But members that are killed make each one last for their session's timeout.
    pub fn excuse_rebalance(&mut self, look: &Look) {
        let waits = self.0.values_mut().filter_map(|mark| mark.wait.as_mut());
        waits
            .filter(|wait| !wait.turnover_during(look).is_crash_loop())
            .for_each(|wait| wait.unexplained_since = look.at);
    }

    pub fn survey<'a>(&self, look: &Look<'a>, timing: Timing, activity: &mut Activity) -> Vec<&'a Standing> {
        let mut crashed_on = Vec::new();
        for place in look.places.iter().filter(|place| place.hold.is_none()) {
            let Some((mark, committed)) = self.0.get(place.standing.partition).zip(place.standing.committed)
            else {
                continue;
            };
            if committed <= mark.committed {
                let is_stuck = committed == mark.committed
                    && place.has_records_waiting()
                    && look.readers != Readers::Elsewhere;
                if let Some(wait) =
                    mark.wait.filter(|wait| is_stuck && wait.turnover_during(look).is_crash_loop())
                {
                    let since = activity.crashing_since.get_or_insert(wait.unexplained_since);
                    *since = wait.unexplained_since.min(*since);
                    crashed_on.push(place.standing);
                }
                continue;
            }
            let workload = match place.backlog {
                _ if committed >= mark.end => Workload::CaughtUp,
                Backlog::None => Workload::CaughtUp,
                Backlog::Since(written) if look.at.saturating_sub(written) < timing.patience() / 2 => {
                    continue;
                }
                _ => Workload::Busy(committed - mark.committed),
            };
            let known = activity.members.entry(member_of(place)).or_insert(workload);
            *known = workload.max(*known);
        }
        crashed_on
    }

    /// `stood_since` is what history says of commits that Weir sees for the first time.
    pub fn note(
        &mut self,
        look: &Look,
        activity: &Activity,
        is_first: bool,
        stood_since: Option<i64>,
        timing: Timing,
        patience: i64,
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
                start: 0,
                end,
                lag_at_commit: (0, lag),
                wait: None,
            });
            movement.produced = movement.produced.saturating_add((end - mark.end).max(0));
            movement.consumed = movement.consumed.saturating_add((committed - mark.committed).max(0));
            movement.went_back = movement.went_back.saturating_add((mark.committed - committed).max(0));

            // One lost offset can be a marker.
            match standing.lost().filter(|lost| *lost > 1) {
                Some(lost) if mark.start - committed > 1 => {
                    movement.lost = Some(lost.saturating_add(movement.lost.unwrap_or(0)))
                }
                Some(_) => movement.may_have_lost = true,
                None => {}
            }

            let has_moved = committed != mark.committed;
            let awaits_its_turn = !has_moved
                && (mark.wait.as_mut().zip(activity.members.get(&member_of(place))))
                    .is_some_and(|(wait, workload)| wait.awaits_its_turn(*workload, look, timing, patience));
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
            (mark.committed, mark.start, mark.end) = (committed, standing.start.unwrap_or(mark.start), end);
        }
        self.0.shrink_to_fit();
        movement
    }
}
