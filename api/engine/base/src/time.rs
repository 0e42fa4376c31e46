//! A moment is a count of milliseconds since the epoch, as Kafka and the store have it. A length of time is a
//! `Duration`, and these functions are the only bridge between the two.

use std::time::Duration;

use chrono::Datelike;
use weir_model::Time;

pub fn now_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

pub fn time_at(ms: i64) -> Time {
    Time::from_timestamp_millis(ms).unwrap_or_default()
}

pub fn ms_from_now(later: Duration) -> i64 {
    now_ms().saturating_add(millis(later))
}

/// For adding to a moment, and for fields of the API and of stored data whose names end in `_ms`.
pub const fn millis(duration: Duration) -> i64 {
    if duration.as_millis() > i64::MAX as u128 { i64::MAX } else { duration.as_millis() as i64 }
}

/// A negative number gives zero.
pub const fn duration_of_ms(ms: i64) -> Duration {
    Duration::from_millis(if ms < 0 { 0 } else { ms as u64 })
}

/// It is zero if the moments are the other way round, as they can be when they come from different clocks.
pub const fn between(earlier_ms: i64, later_ms: i64) -> Duration {
    duration_of_ms(later_ms.saturating_sub(earlier_ms))
}

/// Returns None unless the year has the four digits that RFC 3339 allows. Producers that set timestamps in
/// microseconds go far beyond that.
pub fn writable_time(ms: i64) -> Option<Time> {
    Time::from_timestamp_millis(ms).filter(|time| (1..=9999).contains(&time.year()))
}

/// Records' timestamps are whole milliseconds, so a finer time is rounded up.
pub fn timestamp_at_or_after(time: weir_model::Time) -> i64 {
    time.timestamp_millis() + i64::from(!time.timestamp_subsec_nanos().is_multiple_of(1_000_000))
}

/// For fields of the API that count whole seconds.
pub fn whole_seconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_secs()).unwrap_or(i64::MAX)
}

/// A negative number gives zero.
pub fn duration_of_seconds(seconds: i64) -> Duration {
    Duration::from_secs(u64::try_from(seconds).unwrap_or(0))
}
