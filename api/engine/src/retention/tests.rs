use weir_model::retention::RetentionLimit;

use super::*;
use crate::history::{DAY, HOUR};
use crate::monitoring::Flow;
use crate::sampling::fixtures::{flow, topic};
use crate::topics::Log;

const GIB: i64 = 1 << 30;
const WEEK: Limits = Limits {
    deletes: true,
    compacts: false,
    ms: Some(7 * DAY),
    bytes: None,
    segment_ms: Some(7 * DAY),
    segment_bytes: Some(GIB),
    is_tiered: false,
    local_ms: None,
    local_bytes: None,
};

/// The partition has 90 offsets of 1,000 bytes, and gains 36,000 an hour: 10 bytes a millisecond.
fn busy() -> Flow {
    flow(&topic("orders", Some(1), &[1]), 1000, 36_000)
}

#[test]
fn the_first_limit_to_bind_decides_and_is_held_to_the_window() {
    let (flow, sized) = (busy(), Limits { bytes: Some(10 * 2 * HOUR), ..WEEK });
    assert_eq!(allowed(Some(WEEK), Some(&flow)), (RetentionLimit::Time, Some(7 * DAY)));
    assert_eq!(allowed(Some(sized), Some(&flow)), (RetentionLimit::Size, Some(2 * HOUR)));
    assert_eq!(allowed(Some(sized), None), (RetentionLimit::Unknown, None));
    assert_eq!(allowed(Some(Limits { deletes: false, ..sized }), Some(&flow)), (RetentionLimit::None, None));

    assert_eq!(shortfall(Some(WEEK), Some(&flow), 7 * DAY), None);
    assert_eq!(shortfall(Some(sized), Some(&flow), DAY), Some(RetentionLimit::Size));
    assert_eq!(shortfall(Some(sized), None, 8 * DAY), Some(RetentionLimit::Time));
    assert_eq!(
        shortfall(Some(Limits { compacts: true, ..WEEK }), None, HOUR),
        Some(RetentionLimit::Compaction)
    );
}

#[test]
fn a_replica_settles_one_segment_above_its_limit() {
    assert_eq!(WEEK.settled_size(0, 10.0, None), 10 * 7 * DAY + GIB);
    assert_eq!(Limits { bytes: Some(GIB), ..WEEK }.settled_size(0, 10.0, None), 2 * GIB);
    assert_eq!(
        Limits { is_tiered: true, local_ms: Some(HOUR), ..WEEK }.settled_size(0, 10.0, None),
        10 * HOUR + GIB
    );
    assert_eq!(Limits { ms: None, ..WEEK }.settled_size(5, 10.0, None), 5 + 10 * 365 * DAY);
    assert_eq!(Limits { ms: None, ..WEEK }.settled_size(5, 0.0, None), 5);
}

#[test]
fn a_quiet_topic_keeps_room_for_what_its_limits_let_it_hold_now() {
    assert_eq!([None, Some(DAY)].map(|age| WEEK.settled_size(5 * GIB, 0.0, age)), [5 * GIB; 2]);
    assert_eq!(Limits { ms: Some(DAY), ..WEEK }.settled_size(5 * GIB, 0.0, Some(5 * DAY)), GIB);
    assert_eq!(Limits { bytes: Some(GIB), ..WEEK }.settled_size(5 * GIB, 0.0, Some(DAY)), GIB);
    let tiered = Limits { is_tiered: true, local_ms: Some(HOUR), ..WEEK };
    assert_eq!(tiered.settled_size(GIB, 0.0, Some(5 * DAY)), GIB);
}

#[test]
fn a_tiered_topics_throughput_is_unknown_until_its_local_log_has_shown_a_size() {
    let mut tiered = topic("orders", Some(1), &[1]);
    tiered.policy.tiered = true;
    let mut flow = Flow::default();
    let mut sample = |at, local_start, end| {
        let bytes = (end - local_start) * 1000;
        tiered.logs[0] =
            Log { bytes, replicas_sized: 1, local_start: Some(local_start), ..Log::new(Ok(0), Ok(end)) };
        flow.advance(&tiered, at, &mut Default::default());
        flow.is_measured().then(|| flow.parts[0].bytes_per_ms)
    };
    assert_eq!(
        [sample(0, 9000, 9000), sample(1000, 9010, 9010), sample(2000, 9015, 9020)],
        [None, None, Some(10.0)]
    );
}

#[test]
fn a_disk_fills_by_those_replicas_that_are_still_growing() {
    let growths = || vec![(1.0, 1000.0), (9.0, 90.0)];
    assert_eq!(
        [50.0, 500.0, 1091.0].map(|free| disks::time_to_fill(growths(), free)),
        [Some(5), Some(410), None]
    );
}
