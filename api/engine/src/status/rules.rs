//! Which statuses hold.

use std::cmp::Reverse;

use super::growth::Tendency;
use super::marks::{Activity, Wait};
use super::track::Track;
use super::{Backlog, Churn, Finding, Look, Place, Readers, Timing};
use crate::groups::{Gap, Lag};
use crate::wording::{grouped, roughly};

/// A partition with records behind its commit.
struct Waiting<'a> {
    place: &'a Place<'a>,
    wait: Wait,
}

struct Case<'a> {
    track: &'a Track,
    look: &'a Look<'a>,
    timing: Timing,
    /// The likeliest to be stuck comes first.
    waiting: Vec<Waiting<'a>>,
    /// How long this group's commits may stand.
    patience: i64,
    tendency: Tendency,
    /// Since when a commit has stood through restarts, on any of the group's topics.
    crashing_since: Option<i64>,
}

/// With whether every worse finding has been ruled out.
pub(super) fn judge(
    track: &mut Track,
    look: &Look,
    activity: &Activity,
    lag: Option<i64>,
    timing: Timing,
) -> (Vec<(Finding, i64)>, bool) {
    let case = Case::new(track, look, activity, timing);
    let is_alive = case.has_readers() || case.is_between_restarts();
    let is_judged = is_alive && look.readers != Readers::Unknown;
    let stall = case.stalled().filter(|_| is_judged);
    let falling = case.falling().filter(|_| is_alive);
    let findings = [
        case.held().filter(|_| is_judged),
        stall.clone(),
        case.rebalancing().filter(|_| is_alive),
        case.rewound(),
        case.stopped().filter(|_| !is_alive),
        falling.clone(),
    ];
    let mut findings = Vec::from_iter(findings.into_iter().flatten());

    let doubt = case.unreadable(lag).or_else(|| case.unproven());
    let has_whole_window = track.points.front().is_some_and(|first| look.at - first.at >= timing.window);
    let is_settled = doubt.is_none()
        && look.membership.churn != Churn::Unsure
        && (case.waiting.is_empty() || has_whole_window);
    if findings.is_empty() {
        let fine = if case.waiting.is_empty() {
            Finding::CaughtUp(look.readers)
        } else {
            Finding::KeepingUp(look.readers)
        };
        findings.push((doubt.map_or(fine, Finding::Unknown), look.at));
    }

    track.is_stalled_on_an_odd_record = matches!(stall, Some((Finding::Stalled { oddity: Some(_), .. }, _)));
    track.stalled_on = match stall {
        Some((Finding::Stalled { partition, .. }, _)) => Some(partition),
        _ => track.stalled_on.filter(|_| lag.is_none() || look.readers == Readers::Unknown),
    };
    track.falling = match falling {
        Some((Finding::FallingBehind { before, .. }, since)) => Some((since, before)),
        _ => None,
    };
    (findings, is_settled)
}

fn is_deserted(look: &Look) -> bool {
    matches!(look.readers, Readers::Nobody | Readers::Elsewhere)
}

impl<'a> Case<'a> {
    fn new(track: &'a Track, look: &'a Look<'a>, activity: &Activity, timing: Timing) -> Self {
        let mut waiting = Vec::from_iter(look.places.iter().filter_map(|place| {
            let wait =
                track.marks.wait_on(place.standing.partition).filter(|_| place.standing.value().is_some())?;
            // Records that retention has taken count against nobody who is still reading.
            let counts =
                if place.backlog == Backlog::None { is_deserted(look) } else { place.has_records_waiting() };
            counts.then_some(Waiting { place, wait })
        }));
        // Of those that stopped together, it is the one with an odd record, or the one that was being read, or else the
        // one with the oldest record.
        waiting.sort_by_key(|Waiting { place, wait }| {
            let written = if let Backlog::Since(written) = place.backlog { written } else { i64::MAX };
            let is_named_already = track.stalled_on == Some(place.standing.partition);
            (
                Reverse(place.oddity.map(Reverse)),
                !is_named_already,
                wait.unexplained_since,
                Reverse(wait.since),
                written,
                Reverse(place.standing.value()),
            )
        });
        let patience = track.cadence.patience(timing);
        Self {
            track,
            look,
            timing,
            waiting,
            patience,
            crashing_since: activity.crashing_since,
            tendency: track.growth.tendency(look.at, timing, patience),
        }
    }

    fn waiting_since(&self) -> Option<i64> {
        self.waiting.iter().map(|waiting| waiting.wait.since).min()
    }

    /// Those that no open transaction holds.
    fn free(&self) -> impl Iterator<Item = &Waiting<'a>> {
        self.waiting.iter().filter(|waiting| waiting.place.hold.is_none())
    }

    /// Those whose commit has stood through the members' coming and going.
    fn crashed_on(&self) -> impl Iterator<Item = &Waiting<'a>> {
        self.free().filter(|waiting| waiting.wait.turnover_during(self.look).is_crash_loop())
    }

    /// Members, or clients that commit without being any. One move can be someone's reset, so it takes two. While
    /// nothing waits for long, they have had no cause to commit.
    fn has_readers(&self) -> bool {
        let commits_without_members = || {
            let [Some(last), Some(second)] = self.track.moves else { return false };
            !last.had_members
                && !second.had_members
                && self.waiting_since().is_none_or(|since| self.look.at - since.max(last.at) < self.patience)
                && self.track.absences.deserted_at.is_none_or(|left| left < second.at)
        };
        !is_deserted(self.look) || commits_without_members()
    }

    /// Members that crash are away for much of the time.
    fn is_between_restarts(&self) -> bool {
        let (absences, at) = (&self.track.absences, self.look.at);
        let is_too_short_to_tell = absences.is_too_short_to_tell(at, self.timing);
        let is_like_the_earlier_ones = absences.is_like_the_earlier_ones(at);
        match self.look.membership.churn {
            _ if self.crashing_since.is_some() => is_too_short_to_tell || is_like_the_earlier_ones,
            _ if self.track.stalled_on.is_some() => is_too_short_to_tell,
            Churn::Restless { .. } => is_like_the_earlier_ones,
            _ => false,
        }
    }

    fn held(&self) -> Option<(Finding, i64)> {
        let held = self
            .waiting
            .iter()
            .filter_map(|Waiting { place, .. }| Some((place.standing.partition, place.hold?)));
        let (partition, hold) = held
            .filter(|(_, hold)| hold.has_lasted(self.look.at, self.timing))
            .min_by_key(|(_, hold)| hold.since)?;
        Some((Finding::Held { partition, hold: hold.clone() }, hold.since))
    }

    fn stalled(&self) -> Option<(Finding, i64)> {
        let (track, look) = (self.track, self.look);
        let mut stuck = self.free().filter(|Waiting { place, wait }| {
            // Members that have just come are given time to commit.
            let stood = look.at - wait.unexplained_since.max(track.joined_at.unwrap_or(i64::MIN));
            if track.stalled_on == Some(place.standing.partition) {
                look.at - wait.unexplained_since >= self.timing.patience()
            } else if wait.turnover_during(look).is_crash_loop() {
                stood >= self.patience
            } else {
                stood >= track.cadence.patience_for_stall(self.timing)
                    && look.membership.rebalancing_since.is_none()
            }
        });
        let Waiting { place: Place { standing, oddity, .. }, wait } = stuck.next()?;
        let finding = Finding::Stalled {
            partition: standing.partition,
            committed: standing.committed?,
            others: stuck.count(),
            restarts: wait.turnover_during(look).restarts(),
            has_readers: self.has_readers(),
            oddity: *oddity,
        };
        Some((finding, wait.unexplained_since))
    }

    /// Restarts on a commit that stands are the symptom of a stall, and are not named in its place meanwhile.
    fn rebalancing(&self) -> Option<(Finding, i64)> {
        let Churn::Restless { times, since } = self.look.membership.churn else { return None };
        let is_symptom = self.crashing_since.is_some_and(|crashing| crashing <= since);
        (!is_symptom).then_some((Finding::Rebalancing { times }, since))
    }

    fn rewound(&self) -> Option<(Finding, i64)> {
        let (since, by) = self.track.rewound?;
        (self.look.at - since < self.timing.window && !self.waiting.is_empty())
            .then_some((Finding::Rewound { by }, since))
    }

    fn stopped(&self) -> Option<(Finding, i64)> {
        let since = self.waiting_since()?;
        let since = (self.track.absences.deserted_at.map(|left| left.max(since)))
            .or((self.look.at - since >= self.patience).then_some(since))?;
        Some((Finding::Stopped(self.look.readers), since))
    }

    fn falling(&self) -> Option<(Finding, i64)> {
        let Tendency::Growing { by, since } = self.tendency else { return None };
        // A few seconds do not show a pace.
        let rates_before = || {
            self.track.points.front().filter(|first| since - first.at >= self.timing.window / 3)?;
            self.track.rates_between(since - 2 * self.timing.window, since)
        };
        let before = self
            .track
            .falling
            .filter(|(known, _)| *known == since)
            .map_or_else(rates_before, |(_, before)| before);
        (!self.waiting.is_empty()).then_some((Finding::FallingBehind { growth: by, before }, since))
    }

    /// What could not be read of it, as a clause.
    fn unreadable(&self, lag: Option<i64>) -> Option<String> {
        let unread = self.look.places.iter().find_map(|Place { standing, .. }| match &standing.lag {
            Lag::Unknown(Gap::Unread(cause)) => {
                Some(format!("its lag on partition {} can't be read: {cause}", standing.partition))
            }
            Lag::BeyondEnd => {
                Some(format!("its commit on partition {} is beyond the end of the log", standing.partition))
            }
            _ => None,
        });
        match self.look.readers {
            _ if unread.is_some() => unread,
            _ if lag.is_none() => Some("it has committed no offset, though there are records".into()),
            Readers::Unknown if !self.waiting.is_empty() => Some("its members can't be read".into()),
            _ => None,
        }
    }

    /// Why its commits do not show that it keeps up, as a clause.
    fn unproven(&self) -> Option<String> {
        let (track, at) = (self.track, self.look.at);
        self.waiting.first()?;
        if let Some(Waiting { place, wait }) = self.crashed_on().next() {
            return Some(format!(
                "its members keep restarting, and its commit on partition {} has stood for {}",
                place.standing.partition,
                roughly(at - wait.since)
            ));
        }
        if track.joined_at.is_some_and(|joined| !track.has_moved_since(joined)) {
            return Some("it has members again, which have not committed yet".into());
        }
        let is_overdue = |Waiting { place, wait }: &&Waiting| match place.hold {
            Some(hold) => {
                let is_recent = matches!(place.backlog, Backlog::Since(written) if at.saturating_sub(written) < self.patience);
                at - wait.since >= self.patience && at - hold.since < self.patience
                    || wait.predates_watch && !is_recent
            }
            None => wait.predates_watch || at - wait.unexplained_since > 2 * track.cadence.usual(),
        };
        match (self.tendency, self.waiting.iter().find(is_overdue)) {
            (Tendency::Risen { by, since }, _) => Some(format!(
                "its lag has grown by {} in {}. It is too early to tell a burst from falling behind",
                grouped(by),
                roughly(at - since)
            )),
            (_, Some(Waiting { place, wait })) if wait.predates_watch => Some(format!(
                "records are waiting on partition {}, and Weir has not seen a commit there yet",
                place.standing.partition
            )),
            (_, Some(Waiting { place, wait })) => Some(format!(
                "its commit on partition {} has stood for {} with records waiting. It is too early to call that a stall",
                place.standing.partition,
                roughly(at - wait.since)
            )),
            (Tendency::Unproven, _) => {
                Some("Weir has not seen enough of its commits to tell whether its lag grows".into())
            }
            _ => None,
        }
    }
}
