//! How much of each kind of costly work may be under way at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Result};

/// Whoever holds it is counted.
pub(crate) type Turn = OwnedSemaphorePermit;

pub(crate) struct Turns {
    /// Each hash takes 19 MiB.
    pub password_checks: Queue,
    /// These bound the small things that each reader holds. The large ones are counted in `weir_protocol::memory`.
    pub record_reads: Queue,
    pub scans: Queue,
    pub productions: Queue,
    pub tails: Queue,
    pub signals: Queue,
    pub gates: Queue,
    /// One may read every group of a cluster afresh.
    pub previews: Queue,
}

impl Turns {
    pub fn new() -> Self {
        Self {
            password_checks: Queue::new(2, "password checks", Duration::from_secs(3)),
            record_reads: Queue::new(16, "reads of records", Duration::from_millis(400)),
            scans: Queue::new(8, "searches and exports", Duration::from_secs(2)),
            productions: Queue::new(16, "requests to produce", Duration::from_secs(2)),
            tails: Queue::new(32, "live tails", Duration::ZERO),
            signals: Queue::new(500, "streams of signals", Duration::ZERO),
            gates: Queue::new(200, "waits at gates", Duration::ZERO),
            previews: Queue::new(32, "previews", Duration::from_secs(2)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Queue {
    free: Arc<Semaphore>,
    at_once: usize,
    work: &'static str,
    patience: Duration,
}

impl Queue {
    fn new(at_once: usize, work: &'static str, patience: Duration) -> Self {
        Self { free: Arc::new(Semaphore::new(at_once)), at_once, work, patience }
    }

    pub async fn turn(&self) -> Result<Turn> {
        let Self { free, at_once, work, patience } = self;
        // A task that has used up its time slice must not lose a free turn to the clock.
        let acquiring = tokio::task::coop::unconstrained(free.clone().acquire_owned());
        tokio::time::timeout(*patience, acquiring).await.ok().and_then(Result::ok).ok_or_else(|| {
            Error::busy(format!("Weir already has {at_once} {work} under way. Try again in a moment."))
        })
    }
}
