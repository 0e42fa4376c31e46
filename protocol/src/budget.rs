//! The time that an operation may take, and what it has learnt about brokers on the way.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::error::Retry;
use crate::{BrokerId, Error, ErrorCode};

const FEW_ATTEMPTS: u32 = 3;
/// How long a question for any broker waits for one before it also goes to the next.
const FIRST_HEDGE_DELAY: Duration = Duration::from_millis(150);
pub(crate) const MAX_HEDGE_DELAY: Duration = Duration::from_millis(1200);
const FIRST_BACKOFF: Duration = Duration::from_millis(20);
const MAX_BACKOFF: Duration = Duration::from_millis(500);

/// A deadline for one step of an operation.
///
/// The steps of an operation share a memory: a broker that timed out in one is not waited for in
/// the next, so a frozen broker costs one step's time and not every step's.
#[derive(Debug, Clone)]
pub struct Budget {
    deadline: Instant,
    written_off: Arc<Mutex<HashMap<BrokerId, Error>>>,
    requests: Arc<AtomicU32>,
    is_for_writes: bool,
    first_hedge: Duration,
}

impl Budget {
    pub fn new(time: Duration) -> Self {
        Self {
            deadline: Instant::now() + time,
            written_off: Arc::default(),
            requests: Arc::default(),
            is_for_writes: false,
            first_hedge: FIRST_HEDGE_DELAY,
        }
    }

    /// A step of the same operation that ends `time` from now.
    pub fn step(&self, time: Duration) -> Self {
        Self { deadline: Instant::now() + time, ..self.clone() }
    }

    /// A step that leaves half of the remaining time for what follows.
    pub fn half(&self) -> Self {
        self.step(self.remaining() / 2)
    }

    /// The same deadline, for optional work whose timeouts must not count against a broker.
    pub fn aside(&self) -> Self {
        Self { written_off: Arc::new(Mutex::new(self.written_off.lock().clone())), ..self.clone() }
    }

    /// The same deadline, for a question so costly that a second broker should not soon be asked it too.
    pub fn unhurried(&self) -> Self {
        Self { first_hedge: MAX_HEDGE_DELAY, ..self.clone() }
    }

    pub(crate) fn first_hedge(&self) -> Duration {
        self.first_hedge
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Requests sent under this budget and its steps.
    pub fn requests(&self) -> u32 {
        self.requests.load(Ordering::Relaxed)
    }

    /// Makes every later call to `broker` in this operation fail at once with `error`.
    pub fn write_off(&self, broker: BrokerId, error: Error) {
        self.written_off.lock().insert(broker, error);
    }

    /// The same deadline, for requests that must not be repeated once a broker may have acted on them.
    pub(crate) fn for_writes(&self) -> Self {
        Self { is_for_writes: true, ..self.clone() }
    }

    /// How long a broker may work on a request, so that its answer still arrives in time.
    pub(crate) fn broker_timeout_ms(&self) -> i32 {
        self.remaining().mul_f32(0.8).as_millis().try_into().unwrap_or(i32::MAX)
    }

    pub(crate) fn written_off(&self, broker: BrokerId) -> Option<Error> {
        self.written_off.lock().get(&broker).cloned()
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.deadline
    }

    pub(crate) fn count_request(&self) {
        self.requests.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether a call that failed on its `attempt`th try, counting from 1, is worth another.
    pub(crate) fn allows_retry(&self, error: &Error, attempt: u32) -> bool {
        let may_help = match error.retry() {
            Retry::Never => false,
            _ if self.is_for_writes && error.is_unanswered() => false,
            // The first commit on a cluster waits for the offsets topic to be made.
            _ if self.is_for_writes && error.is(ErrorCode::COORDINATOR_NOT_AVAILABLE) => true,
            Retry::AFewTimes => attempt < FEW_ATTEMPTS,
            Retry::UntilDeadline => true,
        };
        // A retry with no time to finish would replace the real cause with a timeout.
        may_help && self.remaining() > backoff(attempt) * 2 + FIRST_BACKOFF
    }

    /// What to report when a retry has failed too.
    pub(crate) fn outcome_of_retry(&self, later: Error, earlier: Option<Error>) -> Error {
        earlier.filter(|_| self.is_for_writes).into_iter().fold(later, Error::after)
    }

    pub(crate) async fn back_off(&self, attempt: u32) {
        tokio::time::sleep(backoff(attempt).mul_f64(0.5 + fastrand::f64() / 2.0)).await;
    }
}

fn backoff(attempt: u32) -> Duration {
    (FIRST_BACKOFF * (1 << attempt.min(8))).min(MAX_BACKOFF)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retried_write_that_finds_its_own_result_stays_in_doubt() {
        let writes = Budget::new(Duration::ZERO).for_writes();
        let moved = Error::from(ErrorCode::NOT_CONTROLLER);
        let outcome = |later: ErrorCode| writes.outcome_of_retry(later.into(), Some(moved.clone()));
        assert!(outcome(ErrorCode(36)).may_have_been_made(), "the topic exists");
        assert!(outcome(ErrorCode::TOPIC_DENIED).is_final_refusal());
    }

    #[test]
    fn a_retry_that_reaches_no_log_does_not_prove_that_the_first_try_wrote_nothing() {
        let writes = Budget::new(Duration::ZERO).for_writes();
        let not_leader = Error::from(ErrorCode(6));
        for later in [Error::NoLeader, Error::BrokerDown(1), ErrorCode::NOT_ENOUGH_REPLICAS.into()] {
            assert!(!later.may_have_been_made(), "{later}");
            assert!(writes.outcome_of_retry(later, Some(not_leader.clone())).may_have_been_made());
        }
    }
}
