//! A cluster's limit on the bytes a second that scans fetch.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// Holds the time at which all the bytes admitted so far are within the rate.
#[derive(Default)]
pub(crate) struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    /// Waits until `bytes` may be fetched. They are charged only then, so a cancelled scan is charged
    /// nothing.
    pub(crate) async fn admit(&self, bytes: usize, rate: Option<i64>) {
        while let Some(retry_at) = rate.and_then(|rate| self.try_charge(cost(bytes, rate))) {
            tokio::time::sleep_until(retry_at).await;
        }
    }

    /// Charges the cost, or returns when to try again if it is too early.
    fn try_charge(&self, cost: Duration) -> Option<Instant> {
        let mut free_at = self.0.lock();
        let now = Instant::now();
        let retry_at = free_at.filter(|at| *at > now);
        *free_at = retry_at.or(Some(now + cost));
        retry_at
    }

    /// Corrects the charge. A broker sends less than was asked at the end of a log, and more for a large
    /// batch.
    pub(crate) fn adjust(&self, charged: usize, sent: usize, rate: Option<i64>) {
        if let (Some(rate), Some(free_at)) = (rate, self.0.lock().as_mut()) {
            *free_at = (*free_at + cost(sent, rate)).checked_sub(cost(charged, rate)).unwrap_or(*free_at);
        }
    }
}

fn cost(bytes: usize, rate: i64) -> Duration {
    Duration::from_secs_f64(bytes as f64 / rate.max(1) as f64)
}
