use weir_model::retention::RetentionLimit;

use super::*;
use crate::history::{DAY, HOUR};
use crate::monitoring::Flow;
use crate::sampling::fixtures::{flow, topic};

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
    assert_eq!(WEEK.settled_size(0, 10.0), 10 * 7 * DAY + GIB);
    assert_eq!(Limits { bytes: Some(GIB), ..WEEK }.settled_size(0, 10.0), 2 * GIB);
    assert_eq!(
        Limits { is_tiered: true, local_ms: Some(HOUR), ..WEEK }.settled_size(0, 10.0),
        10 * HOUR + GIB
    );
    assert_eq!(Limits { ms: None, ..WEEK }.settled_size(5, 10.0), 5 + 10 * 365 * DAY);
    assert_eq!(Limits { ms: None, ..WEEK }.settled_size(5, 0.0), 5);
    assert_eq!(WEEK.settled_size(5 * GIB, 0.0), 0);
}

#[test]
fn a_disk_fills_by_those_replicas_that_are_still_growing() {
    let growths = || vec![(1.0, 1000.0), (9.0, 90.0)];
    assert_eq!(
        [50.0, 500.0, 1091.0].map(|free| disks::time_to_fill(growths(), free)),
        [Some(5), Some(410), None]
    );
}
