//! The pools of connections to one address.
//!
//! A call takes a connection out of its pool and puts it back only after a whole answer. So a call
//! that is cancelled, or times out, closes its connection and can't leave half a frame for the next.

use std::sync::Arc;
use std::time::Duration;

use kafka_protocol::messages::ApiVersionsRequest;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::connection::{Connection, versions_request};
use super::{Dialer, Versions};
use crate::wire::{Api, Lane};
use crate::{Budget, CallObserver, Error, Fault, Peer, Result};

/// Under the broker's ten minutes, and under the idle limits of common load balancers.
const MAX_IDLE: Duration = Duration::from_secs(200);
const MAX_THROTTLE: Duration = Duration::from_secs(60);

pub(crate) struct Node {
    pub peer: Arc<Peer>,
    dialer: Arc<Dialer>,
    observer: CallObserver,
    control: Pool,
    fetch: Pool,
    slow: Pool,
    round_trip: Mutex<Option<Duration>>,
}

struct Pool {
    slots: Semaphore,
    idle: Mutex<Vec<(Connection, Instant)>>,
    /// Another connection would get round the broker's throttle, so the whole pool waits it out.
    throttled_until: Mutex<Instant>,
}

impl Node {
    pub fn new(peer: Peer, dialer: Arc<Dialer>, observer: CallObserver) -> Self {
        Self {
            peer: Arc::new(peer),
            dialer,
            observer,
            control: Pool::new(8),
            fetch: Pool::new(8),
            slow: Pool::new(4),
            round_trip: Mutex::default(),
        }
    }

    /// Sends the request that `build` makes for the version agreed on the connection. No retries.
    pub async fn call<A: Api>(&self, budget: &Budget, build: impl FnOnce(i16) -> A) -> Result<A::Response> {
        if let Some(error) = self.peer.id.and_then(|id| budget.written_off(id)) {
            return Err(error);
        }
        budget.count_request();
        let started = Instant::now();
        let answer = self.exchange(budget.deadline(), build).await;
        (self.observer)(A::NAME, answer.as_ref().err(), started.elapsed());
        if let (Err(error), Some(id)) = (&answer, self.peer.id) {
            tracing::debug!(api = A::NAME, %error, "broker call failed");
            if error.is_timeout() {
                budget.write_off(id, error.clone());
            }
        }
        answer
    }

    /// What the broker offers now, which also shows that it answers.
    pub async fn probe(&self, budget: &Budget) -> Result<Versions> {
        self.call(budget, |_| versions_request()).await.map(|offer| Versions::offered(&offer))
    }

    /// How long the last probe took that was answered, without the time to connect.
    pub fn round_trip(&self) -> Option<Duration> {
        *self.round_trip.lock()
    }

    /// The version at which `A` would be sent, for requests whose batching depends on it.
    pub async fn version<A: Api>(&self, budget: &Budget) -> Result<i16> {
        let known = self.control.idle.lock().last().map(|(connection, _)| connection.versions().best::<A>());
        match known {
            Some(version) => version,
            None => self.probe(budget).await?.best::<A>(),
        }
        .ok_or_else(|| self.unsupported::<A>())
    }

    async fn exchange<A: Api>(&self, deadline: Instant, build: impl FnOnce(i16) -> A) -> Result<A::Response> {
        let fail = |fault| Error::link(&self.peer, fault);
        let pool = match A::LANE {
            Lane::Control => &self.control,
            Lane::Fetch => &self.fetch,
            Lane::Slow => &self.slow,
        };
        pool.wait_out_throttle(deadline).await.map_err(fail)?;
        let _slot = timeout_at(deadline, pool.slots.acquire()).await.map_err(|_| fail(Fault::Timeout))?;
        let mut connection = match pool.take() {
            Some(connection) => connection,
            None => self.dialer.open(&self.peer.address, deadline).await.map_err(fail)?,
        };
        let Some(version) = connection.versions().best::<A>() else {
            pool.put(connection);
            return Err(self.unsupported::<A>());
        };
        let time = deadline.saturating_duration_since(Instant::now());
        let sent = Instant::now();
        let answer = timeout_at(deadline, connection.call_within(build(version), version, time)).await;
        let response = answer.unwrap_or(Err(Fault::Timeout)).map_err(fail)?;
        if A::NAME == ApiVersionsRequest::NAME {
            *self.round_trip.lock() = Some(sent.elapsed());
        }
        if let Ok(throttle_ms @ 1..) = u64::try_from(A::throttle_ms(&response)) {
            *pool.throttled_until.lock() =
                Instant::now() + Duration::from_millis(throttle_ms).min(MAX_THROTTLE);
        }
        pool.put(connection);
        Ok(response)
    }

    fn unsupported<A: Api>(&self) -> Error {
        Error::Unsupported { peer: self.peer.clone(), api: A::NAME }
    }
}

impl Pool {
    fn new(size: usize) -> Self {
        Self {
            slots: Semaphore::new(size),
            idle: Mutex::default(),
            throttled_until: Mutex::new(Instant::now()),
        }
    }

    fn take(&self) -> Option<Connection> {
        let mut idle = self.idle.lock();
        idle.retain(|(connection, since)| since.elapsed() < MAX_IDLE && connection.is_usable());
        idle.pop().map(|(connection, _)| connection)
    }

    fn put(&self, connection: Connection) {
        self.idle.lock().push((connection, Instant::now()));
    }

    async fn wait_out_throttle(&self, deadline: Instant) -> Result<(), Fault> {
        let until = *self.throttled_until.lock();
        if until <= Instant::now() {
            return Ok(());
        }
        if until >= deadline {
            return Err(Fault::Throttled);
        }
        sleep_until(until).await;
        Ok(())
    }
}
