//! A group whose life a test scripts. Unless told otherwise, it is sampled every 15 s and judged over five minutes.

use weir_model::status::GroupStatus;
use weir_protocol::Error;

use super::rebalances::Seen;
use super::*;
use crate::groups::{CountedBy, Observed};
use crate::history::MINUTE;

pub const STEP: i64 = 15_000;
const TIMING: Timing = Timing { window: 5 * MINUTE };

/// Two partitions that are written and read at the given offsets a step.
pub(super) struct Timeline {
    pub at: i64,
    pub step: i64,
    pub timing: Timing,
    pub track: Track,
    /// A second topic of the group, which fares as partition 0 does.
    pub other_topic: Track,
    pub seen_on_other: Vec<GroupStatus>,
    pub start: i64,
    pub rebalances: Rebalances,
    /// When each offset was written.
    pub written: [Vec<i64>; 2],
    pub committed: [i64; 2],
    pub readers: Readers,
    /// The id of its one member, while it has any.
    pub member: u64,
    pub is_rebalancing: bool,
    pub hold: Option<Hold>,
    pub ends_in_marker: bool,
    pub may_read_records: bool,
    pub is_down: bool,
    pub seen: Vec<GroupStatus>,
    pub last: Option<Assessment>,
}

impl Timeline {
    pub fn new() -> Self {
        Self {
            at: 1000 * MINUTE,
            step: STEP,
            timing: TIMING,
            track: Track::default(),
            other_topic: Track::default(),
            seen_on_other: Vec::new(),
            start: 0,
            rebalances: Rebalances::default(),
            written: Default::default(),
            committed: [0; 2],
            readers: Readers::Members,
            member: 1,
            is_rebalancing: false,
            hold: None,
            ends_in_marker: false,
            may_read_records: true,
            is_down: false,
            seen: Vec::new(),
            last: None,
        }
    }

    /// Ten minutes of keeping up.
    pub fn healthy() -> Self {
        let mut timeline = Self::new();
        timeline.run(1, 100, [90; 2]);
        timeline.run(40, 100, [100; 2]);
        timeline
    }

    /// As the demo is watched: every 5 s, over one minute.
    pub fn closely_watched() -> Self {
        Self { step: 5000, timing: Timing { window: MINUTE }, ..Self::new() }
    }

    /// Its member is away for so many steps, and a new one then stays for so many.
    pub fn crash(&mut self, away: usize, up: usize, consumed: [i64; 2]) -> Vec<GroupStatus> {
        self.readers = Readers::Nobody;
        let while_away = self.run(away, 100, [0; 2]);
        (self.readers, self.member) = (Readers::Members, self.member + 1);
        stretches([while_away, self.run(up, 100, consumed)])
    }

    /// Commits once in so many steps.
    pub fn commit_every(
        &mut self,
        steps: usize,
        times: usize,
        produced: i64,
        consumed: [i64; 2],
    ) -> Vec<GroupStatus> {
        stretches(
            (0..times).flat_map(|_| [self.run(steps - 1, produced, [0; 2]), self.run(1, produced, consumed)]),
        )
    }

    /// Gives the statuses that it went through.
    pub fn run(&mut self, steps: usize, produced: i64, consumed: [i64; 2]) -> Vec<GroupStatus> {
        self.seen.clear();
        for _ in 0..steps {
            for (partition, consumed) in consumed.into_iter().enumerate() {
                self.written[partition].extend((0..produced).map(|nth| self.at + self.step * nth / produced));
                self.committed[partition] =
                    (self.committed[partition] + consumed).min(self.written[partition].len() as i64);
            }
            self.at += self.step;
            self.look();
        }
        self.seen.dedup();
        self.seen.clone()
    }

    fn look(&mut self) {
        let standings = [0, 1].map(|partition| {
            let end =
                if self.is_down { Err(Error::NoLeader) } else { Ok(self.written[partition].len() as i64) };
            let observed = Observed {
                committed: Ok(Some(self.committed[partition])),
                log: Ok((&Ok(self.start), &end)),
                counted_by: CountedBy::Offsets,
            };
            Standing::of(partition as i32, observed)
        });
        let places = standings.iter().zip(&self.written).map(|(standing, written)| Place {
            standing,
            backlog: match standing.value() {
                None | Some(0) => Backlog::None,
                Some(_) if !self.may_read_records => Backlog::Undated("it may not read"),
                Some(1) if self.ends_in_marker => Backlog::None,
                Some(lag) => Backlog::Since(written[written.len() - lag as usize]),
            },
            oddity: None,
            hold: self.hold.as_ref().filter(|_| standing.partition == 1),
        });
        let seen = Seen {
            members: Vec::from_iter((self.readers == Readers::Members).then_some(self.member)),
            assignments: if self.readers == Readers::Members { self.member } else { 0 },
            is_rebalancing: self.is_rebalancing,
        };
        let membership = self.rebalances.note(Some(seen), self.at, self.timing);
        let look = |places| Look { at: self.at, readers: self.readers, membership, places };
        let (look, other) = (look(places.clone().collect()), look(places.take(1).collect()));
        let (looks, mut activity) = ([look, other], Activity::default());
        let mut tracks = [&mut self.track, &mut self.other_topic];
        tracks
            .iter()
            .zip(&looks)
            .for_each(|(track, look)| drop(track.survey(look, self.timing, &mut activity)));
        let [assessment, other] =
            [0, 1].map(|index| tracks[index].advance(&looks[index], &activity, self.timing));
        self.rebalances.discount_by(&assessment);
        self.seen.push(assessment.status());
        self.seen_on_other.push(other.status());
        self.last = Some(assessment);
    }

    pub fn last(&self) -> &Assessment {
        self.last.as_ref().unwrap()
    }

    #[track_caller]
    pub fn says(&self, words: &[&str]) {
        let evidence = self.last().evidence(&self.last().findings[0], "orders", self.at);
        assert!(words.iter().all(|word| evidence.contains(word)), "{evidence}");
    }

    /// Runs for so many minutes, and gives what history would keep of them.
    pub fn record(&mut self, minutes: usize, consumed: [i64; 2]) -> Vec<Recalled> {
        Vec::from_iter((0..minutes).map(|_| {
            self.run(4, 100, consumed);
            let (last, at) = (self.last(), self.at);
            let (committed, end) = last.offsets.unwrap();
            Recalled { at, lag: last.lag.unwrap(), time_lag: last.time_lag.value, committed, end }
        }))
    }

    pub fn restart(&mut self, recalled: &[Recalled]) {
        self.track = Track::recalling(recalled);
        (self.other_topic, self.rebalances) = Default::default();
    }
}

pub fn stretches(runs: impl IntoIterator<Item = Vec<GroupStatus>>) -> Vec<GroupStatus> {
    let mut seen = Vec::from_iter(runs.into_iter().flatten());
    seen.dedup();
    seen
}
