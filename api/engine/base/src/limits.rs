//! How much of each kind of costly work may be under way at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Result};

/// Work counts against its limit for as long as this is held.
pub type Permit = OwnedSemaphorePermit;

#[derive(Clone)]
pub struct ConcurrencyLimit {
    free: Arc<Semaphore>,
    max_concurrent: usize,
    work: &'static str,
    timeout: Duration,
}

impl ConcurrencyLimit {
    /// `work` names what is counted, in the plural. A caller waits up to `timeout` for a permit.
    pub fn new(max_concurrent: usize, work: &'static str, timeout: Duration) -> Self {
        Self { free: Arc::new(Semaphore::new(max_concurrent)), max_concurrent, work, timeout }
    }

    pub async fn acquire(&self) -> Result<Permit> {
        let Self { free, max_concurrent, work, timeout } = self;
        // A task that has used up its time slice must not time out while a permit is free.
        let acquiring = tokio::task::coop::unconstrained(free.clone().acquire_owned());
        tokio::time::timeout(*timeout, acquiring).await.ok().and_then(Result::ok).ok_or_else(|| {
            Error::busy(format!("Weir already has {max_concurrent} {work} under way. Try again in a moment."))
        })
    }
}
