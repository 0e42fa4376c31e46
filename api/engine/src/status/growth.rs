//! Whether a lag grows. Between two commits every lag does, so it is compared only from commit to commit.

use super::Timing;

/// The part of what is produced that must pile up for a lag to be growing.
const LEAST_SHORTFALL: f64 = 0.05;

/// The lag just after a commit. That was made between two samples, so the lag is known to lie between two bounds.
#[derive(Debug, Clone, Copy)]
pub(super) struct LagAtCommit {
    pub at: i64,
    pub least: i64,
    pub most: i64,
    /// The offsets written so far.
    pub produced: i64,
}

#[derive(Default)]
pub(super) struct Growth(Option<Course>);

struct Course {
    /// The lowest of late, or where the rise began.
    floor: LagAtCommit,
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
pub(super) enum Tendency {
    Steady,
    /// Its commits leave records behind, and too few have been seen to compare.
    Unproven,
    /// One burst would look the same.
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
        self.least > earlier.most
            && (self.most - earlier.most) as f64 > (self.produced - earlier.produced) as f64 * LEAST_SHORTFALL
    }
}

/// How long a rise holds without a new peak. `patience` is how long the group's commits may stand.
fn hold(timing: Timing, patience: i64) -> i64 {
    timing.window.max(patience) * 3 / 2
}

impl Growth {
    /// Before any commit, the present lag is a bound on the lag at the last one.
    pub fn begin(&mut self, now: LagAtCommit) {
        self.0.get_or_insert(Course { floor: now, latest: now, commits: 0, rise: None });
    }

    /// What piled up while members were away says nothing of their pace, so it does not begin a rise.
    pub fn excuse_absence(&mut self) {
        self.0.take_if(|course| !course.rise.is_some_and(|rise| rise.is_sustained));
    }

    /// `is_gaining` if the lag is lower than at any time in the last window.
    pub fn note(&mut self, now: LagAtCommit, is_gaining: bool, timing: Timing, patience: i64) {
        let hold = hold(timing, patience);
        let Some(course) = self.0.as_mut().filter(|course| now.at - course.latest.at <= hold) else {
            self.0 = Some(Course { floor: now, latest: now, commits: 1, rise: None });
            return;
        };
        let (floor, before) = (course.floor, std::mem::replace(&mut course.latest, now));
        course.commits = course.commits.saturating_add(1);
        match course.rise {
            Some(Rise { since, peak, .. }) if now.exceeds(peak) => {
                course.rise =
                    Some(Rise { since, peak: now, is_sustained: now.at - since >= timing.window / 3 });
            }
            Some(Rise { peak, .. }) => {
                let is_back =
                    now.most <= floor.most || now.least == 0 && now.most <= floor.most.midpoint(peak.most);
                if is_back || is_gaining && now.most < peak.least || now.at - peak.at > hold {
                    (course.rise, course.floor) = (None, now);
                }
            }
            None if now.exceeds(floor) => {
                course.rise = Some(Rise { since: before.at, peak: now, is_sustained: false })
            }
            None if now.least == 0 => course.floor = LagAtCommit { most: now.most.min(floor.most), ..now },
            None if now.most <= floor.most || now.at - floor.at > hold => course.floor = now,
            None => {}
        }
    }

    pub fn tendency(&self, at: i64, timing: Timing, patience: i64) -> Tendency {
        let Some(Course { floor, latest, commits, rise }) = self.0 else { return Tendency::Steady };
        let by = latest.most - floor.most;
        match rise.filter(|_| at - latest.at <= hold(timing, patience)) {
            Some(Rise { since, is_sustained: true, .. }) => Tendency::Growing { by, since },
            Some(Rise { since, peak, .. }) if latest.most > floor.most.midpoint(peak.most) => {
                Tendency::Risen { by, since }
            }
            // It is half worked off, and is remembered in case the next burst comes before the rest is.
            Some(_) => Tendency::Steady,
            None if latest.least > 0 && (commits < 2 || commits < 4 && by > 0) => Tendency::Unproven,
            None => Tendency::Steady,
        }
    }
}
