//! A cluster's limit on the bytes a second that scans fetch.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// When everything that has been admitted so far is paid for.
#[derive(Default)]
pub(crate) struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    /// Waits for a turn to fetch `bytes`. It books them only then, so a scan that is stopped owes nothing.
    pub(super) async fn admit(&self, bytes: usize, rate: Option<i64>) {
        while let Some(turn) = rate.and_then(|rate| self.book(cost(bytes, rate))) {
            tokio::time::sleep_until(turn).await;
        }
    }

    /// Gives when to try again, if it is too early.
    fn book(&self, cost: Duration) -> Option<Instant> {
        let (mut paid_at, now) = (self.0.lock(), Instant::now());
        let turn = paid_at.filter(|at| *at > now);
        *paid_at = turn.or(Some(now + cost));
        turn
    }

    /// A broker sends less at the end of a log, and more for a large batch.
    pub(super) fn settle(&self, booked: usize, sent: usize, rate: Option<i64>) {
        if let (Some(rate), Some(paid_at)) = (rate, self.0.lock().as_mut()) {
            *paid_at = (*paid_at + cost(sent, rate)).checked_sub(cost(booked, rate)).unwrap_or(*paid_at);
        }
    }
}

fn cost(bytes: usize, rate: i64) -> Duration {
    Duration::from_secs_f64(bytes as f64 / rate.max(1) as f64)
}
