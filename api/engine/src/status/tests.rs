//! Scripted timelines, sampled every 15 s and judged over five minutes.

use weir_model::Quality;
use weir_model::status::GroupStatus::{self, *};
use weir_protocol::Error;

use super::*;
use crate::groups::{CountedBy, Observed};
use crate::history::MINUTE;

const STEP: i64 = 15_000;
const TIMING: Timing = Timing { window: 5 * MINUTE };

/// Two partitions that are written and read at the given offsets a step.
struct Timeline {
    at: i64,
    track: Track,
    rebalances: Rebalances,
    /// When each offset was written.
    written: [Vec<i64>; 2],
    committed: [i64; 2],
    readers: Readers,
    membership: u64,
    hold: Option<Hold>,
    ends_in_marker: bool,
    may_read_records: bool,
    is_down: bool,
    seen: Vec<GroupStatus>,
    last: Option<Assessment>,
}

impl Timeline {
    fn new() -> Self {
        Self {
            at: 1000 * MINUTE,
            track: Track::default(),
            rebalances: Rebalances::default(),
            written: Default::default(),
            committed: [0; 2],
            readers: Readers::Members,
            membership: 1,
            hold: None,
            ends_in_marker: false,
            may_read_records: true,
            is_down: false,
            seen: Vec::new(),
            last: None,
        }
    }

    /// Ten minutes of keeping up.
    fn healthy() -> Self {
        let mut timeline = Self::new();
        timeline.run(1, 100, [90; 2]);
        timeline.run(40, 100, [100; 2]);
        timeline
    }

    /// Gives the statuses that it went through.
    fn run(&mut self, steps: usize, produced: i64, consumed: [i64; 2]) -> Vec<GroupStatus> {
        self.seen.clear();
        for _ in 0..steps {
            for (partition, consumed) in consumed.into_iter().enumerate() {
                self.written[partition].extend((0..produced).map(|nth| self.at + STEP * nth / produced));
                self.committed[partition] =
                    (self.committed[partition] + consumed).min(self.written[partition].len() as i64);
            }
            self.at += STEP;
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
                log: Ok((&Ok(0), &end)),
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
            hold: self.hold.as_ref().filter(|_| standing.partition == 1),
        });
        let churn = self.rebalances.note(Some((self.membership, false)), self.at, TIMING);
        let assessment = self
            .track
            .advance(&Look { at: self.at, readers: self.readers, churn, places: places.collect() }, TIMING);
        self.seen.push(assessment.status());
        self.last = Some(assessment);
    }

    fn last(&self) -> &Assessment {
        self.last.as_ref().unwrap()
    }

    #[track_caller]
    fn says(&self, words: &[&str]) {
        let evidence = self.last().evidence(&self.last().findings[0], "orders", self.at);
        assert!(words.iter().all(|word| evidence.contains(word)), "{evidence}");
    }

    fn restart(&mut self, recalled: &[Recalled]) {
        (self.track, self.rebalances) = (Track::recalling(recalled), Rebalances::default());
    }
}

#[test]
fn a_steady_group_keeps_up_and_then_catches_up() {
    let mut timeline = Timeline::healthy();
    assert_eq!(timeline.seen, [KeepingUp]);
    assert_eq!((&timeline.last().time_lag, timeline.last().is_settled), (&Figure::exact(1500), true));
    assert_eq!(timeline.last().rates, Some(Rates { produced: 800.0, consumed: 800.0 }));
    assert_eq!(timeline.run(2000, 0, [100; 2]), [CaughtUp]);
    assert_eq!(timeline.last().time_lag, Figure::exact(0));
}

#[test]
fn a_quiet_topic_raises_no_alarm_with_or_without_members_or_markers() {
    for (readers, may_read_records) in
        [(Readers::Members, true), (Readers::Nobody, true), (Readers::Members, false)]
    {
        let mut timeline = Timeline { readers, may_read_records, ends_in_marker: true, ..Timeline::new() };
        timeline.run(1, 5, [4; 2]);
        assert_eq!(timeline.run(500, 0, [0; 2]), [CaughtUp]);
        assert_eq!(timeline.last().time_lag.value, Some(0));
        timeline.says(&["marker"]);
    }
}

#[test]
fn a_record_after_a_quiet_day_is_no_stall() {
    let mut timeline = Timeline::healthy();
    timeline.run(6000, 0, [100; 2]);
    assert_eq!(timeline.run(3, 1, [0; 2]), [KeepingUp]);
    assert_eq!(timeline.run(1, 0, [3; 2]), [CaughtUp]);
}

#[test]
fn falling_behind_says_who_changed_pace() {
    let mut faster = Timeline::healthy();
    assert_eq!(faster.run(80, 200, [100; 2]), [KeepingUp, FallingBehind]);
    faster.says(&["Producers sped up", "to 1,600 a minute", "it reads 800"]);
    assert_eq!(faster.run(60, 100, [200; 2]), [FallingBehind, KeepingUp]);

    let mut slower = Timeline::healthy();
    assert_eq!(slower.run(80, 100, [40; 2]), [KeepingUp, FallingBehind]);
    slower.says(&["Consumers slowed", "to 320 a minute"]);

    let mut always = Timeline::new();
    always.run(80, 100, [60; 2]);
    always.says(&["neither pace"]);
}

#[test]
fn lag_that_saws_between_commits_is_not_falling_behind() {
    for every in [2, 4, 7, 9] {
        let mut timeline = Timeline::healthy();
        for _ in 0..30 {
            assert_eq!(timeline.run(every - 1, 100, [0; 2]), [KeepingUp], "every {every}");
            assert_eq!(timeline.run(1, 100, [100 * every as i64; 2]), [KeepingUp], "every {every}");
        }
    }
}

#[test]
fn one_stuck_partition_among_moving_ones_is_named() {
    let mut timeline = Timeline::healthy();
    assert_eq!(timeline.run(9, 100, [100, 0]), [KeepingUp]);
    assert_eq!(timeline.run(1, 100, [100, 0]), [Stalled]);
    timeline.says(&["orders-1", "at 4090", "2.5 minutes"]);
    assert_eq!(timeline.last().time_lag, Figure::exact(10 * STEP + 1500));
    assert_eq!(timeline.run(1, 100, [100, 5000]), [KeepingUp]);
}

#[test]
fn a_consumer_that_keeps_crashing_on_one_partition_stays_stalled() {
    let mut timeline = Timeline::healthy();
    let mut crash_and_return = || {
        timeline.readers = Readers::Nobody;
        let away = timeline.run(2, 100, [0; 2]);
        timeline.readers = Readers::Members;
        [away, timeline.run(2, 100, [200, 0])]
    };
    (0..5).for_each(|_| drop(crash_and_return()));
    assert_eq!([crash_and_return(), crash_and_return()].concat(), [[Stalled]; 4]);
    timeline.says(&["orders-1"]);
    timeline.readers = Readers::Nobody;
    assert_eq!(timeline.run(20, 100, [0; 2]), [Stalled, Stopped]);
}

#[test]
fn a_group_at_an_open_transaction_is_held_and_never_stalled() {
    let mut timeline = Timeline::healthy();
    timeline.hold = Some(Hold::new(4090, timeline.at + STEP, false));
    let seen = timeline.run(40, 100, [100, 0]);
    assert!(seen.last() == Some(&HeldByTransaction) && !seen.contains(&Stalled), "{seen:?}");
    timeline.says(&["orders-1", "offset 4090"]);
}

#[test]
fn a_group_stops_when_its_members_leave_and_one_reset_does_not_revive_it() {
    let mut timeline = Timeline::healthy();
    (timeline.readers, timeline.membership) = (Readers::Nobody, 0);
    assert_eq!(timeline.run(30, 100, [0; 2]), [Stopped]);
    assert_eq!(timeline.run(1, 100, [500; 2]), [Stopped]);
    assert_eq!(timeline.run(1, 100, [-700; 2]), [Rewound]);
    assert!(timeline.last().findings.iter().any(|(finding, _)| finding.status() == Stopped));
    timeline.says(&["1,400 offsets"]);
    assert_eq!(timeline.run(30, 100, [0; 2]), [Rewound, Stopped]);
    (timeline.readers, timeline.membership) = (Readers::Members, 2);
    assert_eq!(timeline.run(2, 100, [9000; 2]), [CaughtUp]);
}

#[test]
fn a_consumer_that_returns_is_given_time_to_commit() {
    let mut timeline = Timeline::healthy();
    timeline.readers = Readers::Nobody;
    timeline.run(60, 100, [0; 2]);
    timeline.readers = Readers::Members;
    assert_eq!(timeline.run(2, 100, [0; 2]), [Unknown]);
    assert_eq!(timeline.run(10, 100, [0; 2]), [Unknown, Stalled]);
}

#[test]
fn a_group_without_members_whose_commits_move_is_alive_even_at_long_checkpoints() {
    let mut steady = Timeline { readers: Readers::Nobody, ..Timeline::new() };
    steady.run(1, 100, [90; 2]);
    assert_eq!(steady.run(60, 100, [100; 2]), [KeepingUp]);
    assert_eq!(steady.run(20, 100, [0; 2]), [KeepingUp, Stopped]);

    let mut checkpointing = Timeline { readers: Readers::Nobody, ..Timeline::new() };
    checkpointing.run(1, 100, [90; 2]);
    for round in 0..6 {
        let seen = [checkpointing.run(39, 100, [0; 2]), checkpointing.run(1, 100, [4000; 2])].concat();
        assert!(round < 2 || seen == [KeepingUp; 2], "{round}: {seen:?}");
    }
}

#[test]
fn three_rebalances_are_a_status_and_one_is_not() {
    let mut timeline = Timeline::healthy();
    for expected in [KeepingUp, KeepingUp, Rebalancing] {
        timeline.membership += 1;
        assert_eq!(timeline.run(4, 100, [100; 2]), [expected]);
    }
    timeline.says(&["3 times"]);
    assert_eq!(timeline.run(30, 100, [100; 2]), [Rebalancing, KeepingUp]);

    let mut endless = Rebalances::default();
    let seen = Vec::from_iter((0..12).map(|step| endless.note(Some((1, true)), step * STEP, TIMING)));
    assert_eq!(
        (seen[9], seen[10], endless.total),
        (Churn::Unsure, Churn::Restless { times: 1, since: 0 }, 1)
    );
}

#[test]
fn an_outage_is_unknown_and_a_stall_goes_on_after_it() {
    let mut timeline = Timeline::healthy();
    timeline.run(20, 100, [0; 2]);
    timeline.is_down = true;
    assert_eq!(timeline.run(8, 100, [0; 2]), [Unknown]);
    assert_eq!((timeline.last().time_lag.quality, timeline.last().is_settled), (Quality::Unavailable, false));
    timeline.is_down = false;
    assert_eq!(timeline.run(1, 100, [0; 2]), [Stalled]);
}

#[test]
fn after_a_restart_a_stall_is_known_from_history_or_else_not_called_fine() {
    let mut timeline = Timeline::healthy();
    let recalled = Vec::from_iter((0..8).map(|_| {
        timeline.run(4, 100, [0; 2]);
        let (last, at) = (timeline.last(), timeline.at);
        let (committed, end) = last.offsets.unwrap();
        Recalled { at, lag: last.lag.unwrap(), time_lag: last.time_lag.value, committed, end }
    }));
    timeline.restart(&recalled);
    assert_eq!(timeline.run(1, 100, [0; 2]), [Stalled]);
    timeline.restart(&[]);
    assert_eq!(timeline.run(11, 100, [0; 2]), [Unknown, Stalled]);
    assert_eq!(timeline.last().time_lag, Figure::exact(44 * STEP + 1500));
}

#[test]
fn without_the_records_the_time_lag_is_estimated_from_history() {
    let mut timeline = Timeline { may_read_records: false, ..Timeline::new() };
    timeline.run(1, 100, [90; 2]);
    assert_eq!(timeline.last().time_lag.quality, Quality::Unavailable);
    timeline.run(40, 100, [100; 2]);
    timeline.run(400, 100, [0; 2]);
    let figure = &timeline.last().time_lag;
    assert_eq!(figure.quality, Quality::Estimate);
    assert!((figure.value.unwrap() - (400 * STEP + 1500)).abs() < STEP, "{figure:?}");
}
