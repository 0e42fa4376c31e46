//! A topic's retention settings, and how large they let a partition grow.

use std::time::Duration;

use weir_base::time::millis;

/// How far ahead a log without a limit is projected.
pub const FORECAST_HORIZON: Duration = Duration::from_hours(365 * 24);

/// The values are Kafka's own, except that None stands for no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RetentionConfig {
    pub deletes: bool,
    pub compacts: bool,
    pub ms: Option<i64>,
    pub bytes: Option<i64>,
    pub segment_ms: Option<i64>,
    pub segment_bytes: Option<i64>,
    pub is_tiered: bool,
    /// What a tiered topic keeps on the brokers' own disks, if that is less.
    pub local_ms: Option<i64>,
    pub local_bytes: Option<i64>,
}

impl RetentionConfig {
    pub const SETTINGS: [&str; 8] = [
        "cleanup.policy",
        "retention.ms",
        "retention.bytes",
        "segment.ms",
        "segment.bytes",
        "remote.storage.enable",
        "local.retention.ms",
        "local.retention.bytes",
    ];

    /// Returns None if the value is not valid for this setting.
    pub fn set(&mut self, name: &str, value: &str) -> Option<()> {
        let has = |policy| has_policy(value, policy);
        let limit = || value.trim().parse::<i64>().ok().map(|limit| Some(limit).filter(|limit| *limit >= 0));
        match name {
            "cleanup.policy" => {
                self.deletes = has("delete");
                self.compacts = has("compact");
            }
            "retention.ms" => self.ms = limit()?,
            "retention.bytes" => self.bytes = limit()?,
            "segment.ms" => self.segment_ms = limit()?,
            "segment.bytes" => self.segment_bytes = limit()?,
            "remote.storage.enable" => self.is_tiered = value.trim().eq_ignore_ascii_case("true"),
            "local.retention.ms" => self.local_ms = limit()?,
            "local.retention.bytes" => self.local_bytes = limit()?,
            _ => {}
        }
        Some(())
    }

    /// The retention.ms and retention.bytes in force. Neither applies unless cleanup.policy includes delete.
    pub fn time_and_size(self) -> (Option<i64>, Option<i64>) {
        if self.deletes { (self.ms, self.bytes) } else { (None, None) }
    }

    /// `age_ms` is the age of the replica's oldest record.
    pub fn steady_state_size(self, size: i64, bytes_per_ms: f64, age_ms: Option<i64>) -> i64 {
        let written_in = |ms: i64| (bytes_per_ms * ms as f64) as i64;
        let (ms, bytes) = self.time_and_size();
        let (ms, bytes) =
            if self.is_tiered { (self.local_ms.or(ms), self.local_bytes.or(bytes)) } else { (ms, bytes) };
        // Only whole segments expire, and only closed ones are compacted.
        let segment =
            self.segment_bytes.into_iter().chain(self.segment_ms.map(written_in)).min().unwrap_or(0);
        // A quiet period does not mean that a topic is no longer used, so it keeps room for the records that
        // it now holds from the retention period. A tiered topic's oldest record is not on the brokers'
        // disks, so its age says nothing about them.
        let held_of = |ms: i64| match age_ms.filter(|age_ms| *age_ms > ms && !self.is_tiered) {
            Some(age_ms) => (size as f64 * ms as f64 / age_ms as f64) as i64,
            None => size,
        };
        let by_time = |ms: i64| match bytes_per_ms > 0.0 && self.is_tiered {
            true => written_in(ms),
            false => written_in(ms).max(held_of(ms) - segment),
        };
        let kept = [ms.map(by_time), bytes.map(|bytes| bytes.max(0)), self.compacts.then_some(size)]
            .into_iter()
            .flatten()
            .min();
        kept.map_or(i64::MAX, |kept| kept.saturating_add(segment))
            .min(size.saturating_add(written_in(millis(FORECAST_HORIZON))))
    }
}

/// Whether a `cleanup.policy` lists `delete`, or `compact`.
pub fn has_policy(policy: &str, wanted: &str) -> bool {
    policy.split(',').any(|part| part.trim() == wanted)
}
