//! Tests the statuses that simulated groups go through.

use std::time::Duration;

use weir_base::time::millis;
use weir_model::Quality;
use weir_model::status::GroupStatus::*;

use super::timeline::{STEP, Timeline, join_runs};
use super::*;

#[test]
fn a_steady_group_keeps_up_and_then_catches_up() {
    let mut timeline = Timeline::healthy();
    assert_eq!(timeline.statuses, [KeepingUp]);
    assert_eq!((&timeline.last().time_lag, timeline.last().is_conclusive), (&Figure::exact(1500), true));
    assert_eq!(timeline.last().rates, Some(Rates { produced: 800.0, consumed: 800.0 }));
    assert_eq!(timeline.run(2000, 0, [100; 2]), [CaughtUp]);
    assert_eq!(timeline.last().time_lag, Figure::exact(0));
}

#[test]
fn a_quiet_topic_raises_no_alarm_with_or_without_members_or_markers() {
    for (consumers, may_read_records) in
        [(Consumers::Members, true), (Consumers::NoMembers, true), (Consumers::Members, false)]
    {
        let mut timeline = Timeline { consumers, may_read_records, ends_in_marker: true, ..Timeline::new() };
        timeline.run(1, 5, [4; 2]);
        assert_eq!(timeline.run(500, 0, [0; 2]), [CaughtUp]);
        assert_eq!(timeline.last().time_lag.value, Some(0));
        timeline.assert_evidence_has(&["marker"]);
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
    assert_eq!(faster.run(80, 200, [100; 2]), [KeepingUp, Unknown, FallingBehind]);
    faster.assert_evidence_has(&["Producers sped up", "to 1,600 records per minute", "group reads 800"]);
    assert_eq!(faster.run(60, 100, [200; 2]), [FallingBehind, KeepingUp]);

    let mut slower = Timeline::healthy();
    assert_eq!(slower.run(80, 100, [40; 2]), [KeepingUp, Unknown, FallingBehind]);
    slower.assert_evidence_has(&["Consumers slowed", "to 320 records per minute"]);

    let mut always = Timeline::new();
    always.run(80, 100, [60; 2]);
    always.assert_evidence_has(&["either rate"]);
}

#[test]
fn lag_that_saws_between_commits_is_not_falling_behind() {
    for every in [2, 4, 7, 9] {
        let mut timeline = Timeline::healthy();
        let consumed = [100 * every as i64; 2];
        let while_learning = timeline.commit_every(every, 2, 100, consumed);
        assert!(while_learning.iter().all(|status| *status <= Unknown), "every {every}: {while_learning:?}");
        assert_eq!(timeline.commit_every(every, 30, 100, consumed), [KeepingUp], "every {every}");
    }
}

#[test]
fn a_slow_consumer_falls_behind_for_good_whatever_its_commit_interval_and_its_phase() {
    for (start, intervals) in [
        (Timeline::sampled_often as fn() -> Timeline, &[1, 2, 6, 7, 12, 15][..]),
        (Timeline::new, &[1, 2, 4, 8]),
    ] {
        for (every, first) in intervals.iter().flat_map(|every| (1..=*every).map(|first| (*every, first))) {
            let mut timeline = start();
            let consumed = [every as i64; 2];
            let statuses = join_runs([
                timeline.commit_every(first, 1, 60, consumed),
                timeline.commit_every(every, 120 / every, 60, consumed),
            ]);
            assert_eq!(statuses, [Unknown, FallingBehind], "every {every} steps, first after {first}");
        }
    }
}

#[test]
fn a_group_that_commits_once_a_window_and_keeps_up_is_never_in_trouble() {
    let mut timeline = Timeline::sampled_often();
    let while_learning = timeline.commit_every(12, 2, 60, [720; 2]);
    assert!(while_learning.iter().all(|status| *status <= Unknown), "{while_learning:?}");
    assert_eq!(timeline.commit_every(12, 20, 60, [720; 2]), [KeepingUp, CaughtUp].repeat(20));
}

#[test]
fn a_producer_of_batches_outruns_a_consumer_that_gains_between_them() {
    let mut timeline = Timeline::healthy();
    let batches = (0..20).flat_map(|_| [timeline.run(1, 2000, [100; 2]), timeline.run(11, 0, [100; 2])]);
    assert_eq!(join_runs(batches), [KeepingUp, Unknown, KeepingUp, Unknown, FallingBehind]);
}

#[test]
fn one_burst_is_not_falling_behind() {
    let mut timeline = Timeline::healthy();
    let statuses = join_runs([timeline.run(1, 5000, [100; 2]), timeline.run(40, 100, [200; 2])]);
    assert_eq!(statuses, [KeepingUp, Unknown, KeepingUp]);
}

#[test]
fn a_slow_member_that_works_through_one_partition_at_a_time_is_not_stalled_on_the_other() {
    let mut timeline = Timeline::sampled_often();
    let limits = [[1, 0], [0, 1], [1, 0]].map(|consumed| timeline.run(100, 30, consumed));
    assert_eq!(join_runs(limits), [Unknown, FallingBehind]);
    assert_eq!(timeline.run(12, 30, [0; 2]), [FallingBehind, Stalled]);
    timeline.assert_evidence_has(&["orders-0", "1 more partition"]);
}

#[test]
fn a_fast_member_with_a_backlog_has_no_excuse_for_a_partition_that_does_not_move() {
    let mut timeline = Timeline::new();
    timeline.run(20, 20_000, [10_000; 2]);
    assert_eq!(timeline.run(25, 10_000, [10_000, 0]).last(), Some(&Stalled));
    timeline.assert_evidence_has(&["orders-1"]);
}

#[test]
fn one_stuck_partition_among_moving_ones_is_named() {
    let mut timeline = Timeline::healthy();
    assert_eq!(timeline.run(9, 100, [100, 0]), [KeepingUp, Unknown]);
    assert_eq!(timeline.run(1, 100, [100, 0]), [Stalled]);
    timeline.assert_evidence_has(&["orders-1", "at 4090", "2.5 minutes"]);
    assert_eq!(timeline.last().time_lag, Figure::exact(10 * millis(STEP) + 1500));
    assert_eq!(timeline.run(1, 100, [100, 5000]), [KeepingUp]);
}

#[test]
fn a_consumer_that_keeps_crashing_on_a_record_is_stalled_there_and_never_rebalancing() {
    // This holds whether or not a sample finds the member away, and whether or not its other partition moves.
    for (away, consumed, stuck) in
        [(0, [300, 0], "orders-1"), (1, [300, 0], "orders-1"), (2, [0, 0], "orders-0")]
    {
        let mut timeline = Timeline::healthy();
        let at_first = join_runs((0..5).map(|_| timeline.crash(away, 3 - away, consumed)));
        assert!(!at_first.contains(&Rebalancing) && at_first.ends_with(&[Stalled]), "{at_first:?}");
        assert_eq!(at_first.iter().filter(|status| **status == Stalled).count(), 1);
        assert_eq!(join_runs((0..20).map(|_| timeline.crash(away, 3 - away, consumed))), [Stalled]);
        timeline.assert_evidence_has(&[stuck, "at 4090", "restarted 25 times"]);
        timeline.consumers = Consumers::NoMembers;
        assert_eq!(timeline.run(40, 100, [0; 2]), [Stalled, Stopped]);
    }
}

#[test]
fn a_crash_loop_on_one_topic_is_neither_rebalancing_nor_a_stop_on_another() {
    let mut timeline = Timeline::healthy();
    (0..2).for_each(|_| drop(timeline.crash(1, 1, [190, 0])));
    timeline.statuses_on_other.clear();
    (0..30).for_each(|_| drop(timeline.crash(1, 1, [190, 0])));
    assert_eq!(timeline.last().status(), Stalled);
    assert!(
        timeline.statuses_on_other.iter().all(|status| *status <= FallingBehind),
        "{:?}",
        timeline.statuses_on_other
    );
}

#[test]
fn a_burst_on_another_partition_does_not_excuse_a_stall() {
    let mut timeline = Timeline { may_read_records: false, ..Timeline::healthy() };
    timeline.run(20, 100, [100, 0]);
    assert_eq!(join_runs([timeline.run(1, 5000, [100, 0]), timeline.run(40, 100, [200, 0])]), [Stalled]);
}

#[test]
fn outages_do_not_teach_weir_to_wait_for_the_next() {
    let mut timeline = Timeline::healthy();
    for _ in 0..3 {
        assert_eq!(timeline.run(10, 100, [0; 2]), [KeepingUp, Unknown, Stalled]);
        timeline.run(70, 100, [0; 2]);
        timeline.run(1, 100, [8100, 0]);
        timeline.run(1, 100, [100, 8200]);
        timeline.run(20, 100, [100; 2]);
    }
}

#[test]
fn a_start_that_passes_the_commit_between_two_reads_is_no_loss() {
    let mut timeline = Timeline::healthy();
    let mut lost_below = |ahead: i64, consumed| {
        timeline.start = timeline.committed[0] + ahead;
        timeline.run(1, 100, [consumed; 2]);
        timeline.last().lost
    };
    assert_eq!([lost_below(105, 100), lost_below(105, 100), lost_below(50, 0)], [None, None, Some(100)]);
}

#[test]
fn a_restart_remembers_that_a_group_commits_seldom() {
    let mut timeline = Timeline::healthy();
    let mut history = Vec::new();
    for _ in 0..4 {
        history.extend([timeline.run_for_history(3, [0; 2]), timeline.run_for_history(1, [10; 2])].concat());
    }
    history.extend(timeline.run_for_history(3, [0; 2]));
    timeline.restart(&history);
    assert_eq!(timeline.run(3, 100, [0; 2]), [FallingBehind]);
}

#[test]
fn a_consumer_that_is_killed_and_waits_out_each_session_timeout_is_stalled() {
    let mut timeline = Timeline::sampled_often();
    let mut kill = || {
        timeline.is_rebalancing = true;
        let rebalancing = timeline.run(9, 100, [0; 2]);
        timeline.is_rebalancing = false;
        join_runs([rebalancing, timeline.crash(0, 2, [0; 2])])
    };
    (0..3).for_each(|_| drop(kill()));
    assert_eq!(join_runs((0..10).map(|_| kill())), [Stalled]);
}

#[test]
fn a_stall_goes_on_when_crashing_members_get_further_on_the_partition_that_was_named() {
    let mut timeline = Timeline::healthy();
    (0..8).for_each(|_| drop(timeline.crash(1, 2, [0; 2])));
    timeline.assert_evidence_has(&["orders-0"]);
    assert_eq!(join_runs([timeline.crash(1, 1, [50, 0]), timeline.crash(1, 2, [0; 2])]), [Stalled]);
    timeline.assert_evidence_has(&["orders-1"]);
}

#[test]
fn a_stall_holds_while_restarts_back_off_to_five_minutes() {
    let mut timeline = Timeline::healthy();
    timeline.run(12, 100, [100, 0]);
    assert_eq!(join_runs([1, 2, 3, 6, 11, 20, 20].map(|away| timeline.crash(away, 1, [5000, 0]))), [Stalled]);
}

#[test]
fn a_stall_holds_while_samples_miss_a_member_that_is_up_only_briefly() {
    // The absences are in samples. Each of the long ones hides restarts.
    let slow_samples = || Timeline { step: Duration::from_secs(15), ..Timeline::sampled_often() };
    for (start, absences) in
        [(slow_samples as fn() -> Timeline, [1, 1, 9, 1, 4, 1]), (Timeline::healthy, [8, 1, 15, 1, 2, 28])]
    {
        let mut timeline = start();
        (0..8).for_each(|_| drop(timeline.crash(1, 2, [0; 2])));
        assert_eq!(
            join_runs(absences.map(|away| timeline.crash(away, 1, [0; 2]))),
            [Stalled],
            "{absences:?}"
        );
        timeline.consumers = Consumers::NoMembers;
        assert_eq!(timeline.run(41, 100, [0; 2]), [Stalled, Stopped]);
    }
}

#[test]
fn a_group_keeps_rebalancing_through_absences_of_uneven_length() {
    let mut timeline = Timeline::healthy();
    (0..3).for_each(|_| drop(timeline.crash(3, 2, [300; 2])));
    assert_eq!(join_runs([1, 4, 1, 5].map(|away| timeline.crash(away, 2, [400; 2]))), [Rebalancing]);
}

#[test]
fn after_a_skip_the_partitions_that_were_stuck_with_the_poisoned_one_are_not_blamed() {
    let mut timeline = Timeline::healthy();
    (0..8).for_each(|_| drop(timeline.crash(1, 2, [0; 2])));
    timeline.consumers = Consumers::NoMembers;
    assert_eq!(timeline.run(1, 100, [0; 2]), [Stalled]);
    assert_eq!(join_runs([timeline.run(1, 100, [4, 0]), timeline.run(2, 100, [0; 2])]), [Unknown, Stopped]);
    let statuses = join_runs([timeline.crash(0, 2, [0; 2]), timeline.run(20, 100, [300; 2])]);
    assert_eq!(statuses, [Unknown, KeepingUp, CaughtUp]);
}

#[test]
fn a_rebalance_that_does_not_end_is_why_the_commits_do_not_move() {
    let mut timeline = Timeline { is_rebalancing: true, ..Timeline::healthy() };
    assert_eq!(timeline.run(40, 100, [0; 2]), [KeepingUp, Unknown, Rebalancing]);
    timeline.assert_evidence_has(&["A rebalance"]);
    timeline.is_rebalancing = false;
    assert_eq!(timeline.run(2, 100, [0; 2]), [KeepingUp]);
}

#[test]
fn a_group_at_an_open_transaction_is_held_and_never_stalled() {
    let mut timeline = Timeline::healthy();
    timeline.transaction = Some(OpenTransaction::new(4090, timeline.at + millis(STEP), false));
    let statuses = timeline.run(40, 100, [100, 0]);
    assert!(statuses.last() == Some(&HeldByTransaction) && !statuses.contains(&Stalled), "{statuses:?}");
    timeline.assert_evidence_has(&["orders-1", "offset 4090"]);
}

#[test]
fn a_group_stops_when_its_members_leave_and_one_reset_does_not_revive_it() {
    let mut timeline = Timeline::healthy();
    timeline.consumers = Consumers::NoMembers;
    assert_eq!(timeline.run(30, 100, [0; 2]), [Stopped]);
    assert_eq!(timeline.run(1, 100, [500; 2]), [Stopped]);
    assert_eq!(timeline.run(1, 100, [-700; 2]), [Rewound]);
    assert!(timeline.last().findings.iter().any(|(finding, _)| finding.status() == Stopped));
    timeline.assert_evidence_has(&["1,400 offsets"]);
    assert_eq!(timeline.run(30, 100, [0; 2]), [Rewound, Stopped]);
    timeline.consumers = Consumers::Members;
    timeline.member = 2;
    assert_eq!(timeline.run(2, 100, [9000; 2]), [CaughtUp]);
}

#[test]
fn a_consumer_that_returns_is_given_time_to_commit() {
    let mut timeline = Timeline::healthy();
    timeline.consumers = Consumers::NoMembers;
    timeline.run(60, 100, [0; 2]);
    timeline.consumers = Consumers::Members;
    assert_eq!(timeline.run(2, 100, [0; 2]), [Unknown]);
    assert_eq!(timeline.run(10, 100, [0; 2]), [Unknown, Stalled]);
}

#[test]
fn a_group_without_members_whose_commits_move_is_alive_even_at_long_checkpoints() {
    let mut steady = Timeline { consumers: Consumers::NoMembers, ..Timeline::new() };
    steady.run(1, 100, [90; 2]);
    assert_eq!(steady.run(60, 100, [100; 2]), [KeepingUp]);
    assert_eq!(steady.run(20, 100, [0; 2]), [KeepingUp, Unknown, Stopped]);

    let mut checkpointing = Timeline { consumers: Consumers::NoMembers, ..Timeline::new() };
    checkpointing.run(1, 100, [90; 2]);
    for round in 0..6 {
        let statuses = [checkpointing.run(39, 100, [0; 2]), checkpointing.run(1, 100, [4000; 2])].concat();
        assert!(round < 2 || statuses == [KeepingUp; 2], "{round}: {statuses:?}");
    }
}

#[test]
fn three_rebalances_are_a_status_and_one_is_not() {
    let mut timeline = Timeline::healthy();
    for expected in [KeepingUp, KeepingUp, Rebalancing] {
        timeline.member += 1;
        assert_eq!(timeline.run(4, 100, [100; 2]), [expected]);
    }
    timeline.assert_evidence_has(&["3 times"]);
    assert_eq!(timeline.run(30, 100, [100; 2]), [Rebalancing, KeepingUp]);
}

#[test]
fn a_group_that_restarts_and_gets_on_keeps_rebalancing_until_its_last_member_has_left() {
    let mut timeline = Timeline::healthy();
    (0..3).for_each(|_| drop(timeline.crash(1, 2, [150; 2])));
    assert_eq!(join_runs((0..10).map(|_| timeline.crash(1, 2, [150; 2]))), [Rebalancing]);
    timeline.consumers = Consumers::NoMembers;
    assert_eq!(timeline.run(3, 100, [0; 2]), [Rebalancing, Stopped]);
}

#[test]
fn falling_behind_outlives_a_restart() {
    let mut timeline = Timeline::healthy();
    let history = timeline.run_for_history(20, [10; 2]);
    timeline.restart(&history);
    assert_eq!(timeline.run(20, 100, [10; 2]), [FallingBehind]);
}

#[test]
fn an_outage_is_unknown_and_a_stall_goes_on_after_it() {
    let mut timeline = Timeline::healthy();
    timeline.run(20, 100, [0; 2]);
    timeline.is_down = true;
    assert_eq!(timeline.run(8, 100, [0; 2]), [Unknown]);
    assert_eq!(
        (timeline.last().time_lag.quality, timeline.last().is_conclusive),
        (Quality::Unavailable.into(), false)
    );
    timeline.is_down = false;
    assert_eq!(timeline.run(1, 100, [0; 2]), [Stalled]);
}

#[test]
fn after_a_restart_a_stall_is_known_from_history_or_else_not_called_fine() {
    let mut timeline = Timeline::healthy();
    let history = timeline.run_for_history(8, [0; 2]);
    timeline.restart(&history);
    assert_eq!(timeline.run(1, 100, [0; 2]), [Stalled]);
    timeline.restart(&[]);
    assert_eq!(timeline.run(11, 100, [0; 2]), [Unknown, Stalled]);
    assert_eq!(timeline.last().time_lag, Figure::exact(44 * millis(STEP) + 1500));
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
    assert!((figure.value.unwrap() - (400 * millis(STEP) + 1500)).abs() < millis(STEP), "{figure:?}");
}
