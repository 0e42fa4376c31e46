//! Keeps the timeline's reads cheap for the brokers, and its rows few.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use weir_base::time::{between, millis};
use weir_protocol::{Error, ErrorCode, Result};

/// A read is followed by a pause this many times as long as it took.
const PAUSE_FACTOR: u32 = 200;
const MAX_PAUSE: Duration = Duration::from_mins(1);
/// A broker logs every request that it denies.
pub(super) const PAUSE_AFTER_REFUSAL: Duration = Duration::from_mins(10);
const BURST: i64 = 20;
const REFILL_INTERVAL: Duration = Duration::from_mins(2);

/// When a read is next due.
#[derive(Default)]
pub(super) struct Pace(Option<Instant>);

impl Pace {
    /// Returns None if the read is not due, or fails.
    pub async fn read<T>(&mut self, read: impl Future<Output = Result<T>>) -> Option<T> {
        let started = Instant::now();
        if self.0.is_some_and(|due| started < due) {
            return None;
        }
        let answer = read.await;
        let pause = match &answer {
            Err(cause) if is_refusal(cause) => PAUSE_AFTER_REFUSAL,
            Err(_) => Duration::ZERO,
            Ok(_) => (started.elapsed() * PAUSE_FACTOR).min(MAX_PAUSE),
        };
        self.0 = Some(started + pause);
        answer.ok()
    }
}

pub(super) fn is_refusal(cause: &Error) -> bool {
    cause.is_denied() || cause.is_unsupported() || cause.is(ErrorCode::SECURITY_DISABLED)
}

/// Limits how often one name gets an event. While a name has to wait, its baseline stays, so the next event tells the
/// sum of what it has missed.
#[derive(Default)]
pub(super) struct Allowances(HashMap<String, Allowance>);

struct Allowance {
    /// When the whole burst is available again.
    full_at: i64,
    waiting_since: Option<i64>,
}

impl Allowances {
    /// Returns the time since which the name has differed, or None if it has to wait.
    pub fn take(&mut self, name: &str, since: i64, now: i64) -> Option<i64> {
        let allowance =
            self.0.entry(name.to_owned()).or_insert(Allowance { full_at: now, waiting_since: None });
        if between(now, allowance.full_at) >= REFILL_INTERVAL * BURST as u32 {
            allowance.waiting_since.get_or_insert(since);
            return None;
        }
        allowance.full_at = allowance.full_at.max(now) + millis(REFILL_INTERVAL);
        Some(allowance.waiting_since.take().unwrap_or(since))
    }

    pub fn forget_the_calm(&mut self, now: i64) {
        self.0.retain(|_, allowance| allowance.full_at > now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restless_name_waits_and_is_then_told_from_when_it_first_had_to() {
        let mut allowances = Allowances::default();
        let taken = (0..100).filter_map(|second| allowances.take("g", second * 1000 - 1, second * 1000));
        assert_eq!(taken.count(), 21);
        assert_eq!(allowances.take("other", 98_000, 99_000), Some(98_000));
        assert_eq!(allowances.take("g", 299_000, 300_000), Some(20_999));
    }
}
