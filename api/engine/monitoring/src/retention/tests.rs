//! Tests of the forecasts of retention and of disk usage.

use std::time::Duration;

use weir_base::time::millis;
use weir_cluster::samples::fixtures::topic;
use weir_cluster::samples::{PartitionLog, RetentionConfig, TopicSnapshot};
use weir_model::retention::RetentionLimit;

use super::replayable::{effective_limit, insufficient_limit};
use super::*;
use crate::snapshots::TopicStats;

const fn hours(count: u64) -> Duration {
    Duration::from_hours(count)
}

const fn days(count: u64) -> Duration {
    hours(count * 24)
}

const GIB: i64 = 1 << 30;
const WEEK: RetentionConfig = RetentionConfig {
    deletes: true,
    compacts: false,
    ms: Some(millis(days(7))),
    bytes: None,
    segment_ms: Some(millis(days(7))),
    segment_bytes: Some(GIB),
    is_tiered: false,
    local_ms: None,
    local_bytes: None,
};

/// The partition has 90 offsets of 1,000 bytes, and gains 36,000 an hour: 10 bytes a millisecond.
fn busy() -> TopicStats {
    topic_stats(&topic("orders", Some(1), &[1]), 1000, 36_000)
}

#[test]
fn the_first_limit_reached_decides_and_is_compared_with_the_window() {
    let topic_stats = busy();
    let sized = RetentionConfig { bytes: Some(10 * millis(hours(2))), ..WEEK };
    assert_eq!(effective_limit(Some(WEEK), Some(&topic_stats)), (RetentionLimit::Time, Some(days(7))));
    assert_eq!(effective_limit(Some(sized), Some(&topic_stats)), (RetentionLimit::Size, Some(hours(2))));
    assert_eq!(effective_limit(Some(sized), None), (RetentionLimit::Unknown, None));
    assert_eq!(
        effective_limit(Some(RetentionConfig { deletes: false, ..sized }), Some(&topic_stats)),
        (RetentionLimit::None, None)
    );

    assert_eq!(insufficient_limit(Some(WEEK), Some(&topic_stats), days(7)), None);
    assert_eq!(insufficient_limit(Some(sized), Some(&topic_stats), days(1)), Some(RetentionLimit::Size));
    assert_eq!(insufficient_limit(Some(sized), None, days(8)), Some(RetentionLimit::Time));
    assert_eq!(
        insufficient_limit(Some(RetentionConfig { compacts: true, ..WEEK }), None, hours(1)),
        Some(RetentionLimit::Compaction)
    );
}

#[test]
fn a_replica_settles_one_segment_above_its_limit() {
    assert_eq!(WEEK.steady_state_size(0, 10.0, None), 10 * millis(days(7)) + GIB);
    assert_eq!(RetentionConfig { bytes: Some(GIB), ..WEEK }.steady_state_size(0, 10.0, None), 2 * GIB);
    assert_eq!(
        RetentionConfig { is_tiered: true, local_ms: Some(millis(hours(1))), ..WEEK }
            .steady_state_size(0, 10.0, None),
        10 * millis(hours(1)) + GIB
    );
    assert_eq!(
        RetentionConfig { ms: None, ..WEEK }.steady_state_size(5, 10.0, None),
        5 + 10 * millis(days(365))
    );
    assert_eq!(RetentionConfig { ms: None, ..WEEK }.steady_state_size(5, 0.0, None), 5);
}

#[test]
fn a_quiet_topic_keeps_room_for_what_its_limits_let_it_hold_now() {
    assert_eq!(
        [None, Some(millis(days(1)))].map(|age| WEEK.steady_state_size(5 * GIB, 0.0, age)),
        [5 * GIB; 2]
    );
    assert_eq!(
        RetentionConfig { ms: Some(millis(days(1))), ..WEEK }.steady_state_size(
            5 * GIB,
            0.0,
            Some(millis(days(5)))
        ),
        GIB
    );
    assert_eq!(
        RetentionConfig { bytes: Some(GIB), ..WEEK }.steady_state_size(5 * GIB, 0.0, Some(millis(days(1)))),
        GIB
    );
    let tiered = RetentionConfig { is_tiered: true, local_ms: Some(millis(hours(1))), ..WEEK };
    assert_eq!(tiered.steady_state_size(GIB, 0.0, Some(millis(days(5)))), GIB);
}

#[test]
fn a_tiered_topics_throughput_is_unknown_until_its_local_log_has_shown_a_size() {
    let mut tiered = topic("orders", Some(1), &[1]);
    tiered.policy.tiered = true;
    let mut topic_stats = TopicStats::default();
    let mut sample = |at, local_start, end| {
        let bytes = (end - local_start) * 1000;
        tiered.logs[0] = PartitionLog {
            bytes,
            replicas_sized: 1,
            local_start: Some(local_start),
            ..PartitionLog::new(Ok(0), Ok(end))
        };
        topic_stats.advance(&tiered, at, &mut Default::default());
        topic_stats.is_measured().then(|| topic_stats.partitions[0].bytes_per_ms)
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
        [Some(5), Some(410), None].map(|ms| ms.map(Duration::from_millis))
    );
}

/// One hour of writes to the topic's first partition, at `offset_bytes` bytes per offset.
pub(crate) fn topic_stats(topic: &TopicSnapshot, offset_bytes: i64, offsets_per_hour: i64) -> TopicStats {
    let mut topic_stats = TopicStats::default();
    let mut topic = topic.clone();
    for (at, end) in [(0, 100), (millis(Duration::from_hours(1)), 100 + offsets_per_hour)] {
        topic.logs[0] = PartitionLog {
            bytes: (end - 10) * offset_bytes,
            replicas_sized: 1,
            ..PartitionLog::new(Ok(10), Ok(end))
        };
        topic_stats.advance(&topic, at, &mut Default::default());
    }
    topic_stats
}
