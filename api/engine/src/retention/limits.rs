//! What a topic's settings let one partition hold.

use crate::history::DAY;
use crate::monitoring::{Flow, Part};
use crate::status::{Assessment, Backlog, Look, Place};
use crate::topics::TopicSnapshot;

/// How far ahead a log without a limit is projected.
pub(super) const HORIZON: i64 = 365 * DAY;

/// None is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Limits {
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

impl Limits {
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

    /// None if the value can't be one of this setting's.
    pub fn set(&mut self, name: &str, value: &str) -> Option<()> {
        let has = |policy| crate::settings::has_policy(value, policy);
        let limit = || value.trim().parse::<i64>().ok().map(|limit| Some(limit).filter(|limit| *limit >= 0));
        match name {
            "cleanup.policy" => (self.deletes, self.compacts) = (has("delete"), has("compact")),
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

    /// Those that are in force.
    pub fn time_and_size(self) -> (Option<i64>, Option<i64>) {
        if self.deletes { (self.ms, self.bytes) } else { (None, None) }
    }

    /// The most that a replica of this size comes to hold on disk.
    pub fn projected_size(self, size: i64, part: &Part, at: i64) -> i64 {
        self.settled_size(size, part.bytes_per_ms, part.age(at))
    }

    /// `age` is that of its oldest record.
    pub(super) fn settled_size(self, size: i64, bytes_per_ms: f64, age: Option<i64>) -> i64 {
        let written_in = |ms: i64| (bytes_per_ms * ms as f64) as i64;
        let (ms, bytes) = self.time_and_size();
        let (ms, bytes) =
            if self.is_tiered { (self.local_ms.or(ms), self.local_bytes.or(bytes)) } else { (ms, bytes) };
        // Only whole segments expire, and only closed ones are compacted.
        let segment =
            self.segment_bytes.into_iter().chain(self.segment_ms.map(written_in)).min().unwrap_or(0);
        // A quiet spell does not show that a topic is done with, so it is given room for what it now holds of that
        // time. A tiered topic's oldest record is not on these disks, and says nothing of them.
        let held_of = |ms: i64| match age.filter(|age| *age > ms && !self.is_tiered) {
            Some(age) => (size as f64 * ms as f64 / age as f64) as i64,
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
            .min(size.saturating_add(written_in(HORIZON)))
    }
}

/// Until retention may delete an unread record. None if it will not.
pub(crate) fn time_to_loss(
    look: &Look,
    assessment: &Assessment,
    topic: &TopicSnapshot,
    flow: &Flow,
) -> Result<Option<i64>, &'static str> {
    if assessment.lost.is_some() {
        return Ok(Some(0));
    }
    if assessment.may_have_lost {
        return Err(
            "its commit has just been seen below the start of the log, which the next sample must confirm",
        );
    }
    if !assessment.has_backlog {
        return if assessment.is_whole { Ok(None) } else { Err("some partitions could not be read") };
    }
    let (ms, bytes) = topic.policy.limits.ok_or("the topic's settings could not be read")?.time_and_size();
    let age = assessment.time_lag.value.filter(|_| !assessment.is_time_lag_a_floor);
    let by_time = ms
        .map(|ms| age.map(|age| ms - age).ok_or("the age of its oldest unread record is not known"))
        .transpose()?;
    let by_size = |bytes: i64, Place { standing, .. }: &Place| {
        let Some((part, lag)) = flow.part(standing.partition).zip(standing.value()) else { return Ok(None) };
        let room = bytes as f64
            - lag as f64 * part.bytes_per_offset.ok_or("the size of its records is not known")?;
        Ok((room <= 0.0 || part.bytes_per_ms > 0.0)
            .then(|| (room / part.bytes_per_ms.max(f64::MIN_POSITIVE)) as i64))
    };
    let waiting = look.places.iter().filter(|place| place.backlog != Backlog::None);
    let by_size =
        waiting.filter_map(|place| by_size(bytes?, place).transpose()).collect::<Result<Vec<_>, &str>>()?;
    Ok(by_size.into_iter().chain(by_time).min().map(|soonest| soonest.max(0)))
}
