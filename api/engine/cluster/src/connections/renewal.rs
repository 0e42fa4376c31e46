//! Keeps a token or a key that runs out, and replaces it in good time. Errors are sentence fragments.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// For what does not say how long it lasts.
const DEFAULT_LIFETIME: Duration = Duration::from_mins(5);
const MAX_LIFETIME: Duration = Duration::from_hours(24);
/// Without this, every connection in a sampling pass would call an issuer that is down.
pub(super) const FAILURE_BACKOFF: Duration = Duration::from_secs(1);

pub(super) trait Issuer: Send + Sync + 'static {
    type Issued: Clone + Send + 'static;

    /// Also gives how long it lasts, if that is known.
    fn issue(&self) -> impl Future<Output = Result<(Self::Issued, Option<Duration>), String>> + Send;
}

pub(super) struct Renewing<I: Issuer> {
    pub issuer: I,
    cached: Mutex<Option<Cached<I::Issued>>>,
    /// It is locked while the issuer is being asked, and holds the last failure.
    fetching: tokio::sync::Mutex<Option<(Instant, String)>>,
}

#[derive(Clone)]
struct Cached<T> {
    issued: T,
    issued_at: Instant,
    renew_at: Instant,
    /// This is a little before it expires, so that a login with it outlasts the request that follows.
    usable_until: Instant,
}

impl<I: Issuer> Renewing<I> {
    pub fn new(issuer: I) -> Self {
        Self { issuer, cached: Mutex::default(), fetching: Default::default() }
    }

    /// Renewal runs in its own task, so it continues past the deadline of the call that started it.
    pub async fn current(self: Arc<Self>) -> Result<I::Issued, String> {
        let now = Instant::now();
        let cached = self.cached.lock().clone();
        if let Some(cached) = cached.as_ref().filter(|cached| now < cached.renew_at) {
            return Ok(cached.issued.clone());
        }
        let renewal = tokio::spawn(self.renew());
        match cached.filter(|cached| now < cached.usable_until) {
            Some(cached) => Ok(cached.issued),
            None => renewal.await.map_err(|error| error.to_string())?,
        }
    }

    pub fn latest(&self) -> Option<I::Issued> {
        self.cached.lock().as_ref().map(|cached| cached.issued.clone())
    }

    /// `is_refused` is also given its age.
    pub fn forget_if(&self, is_refused: impl FnOnce(&I::Issued, Duration) -> bool) {
        self.cached.lock().take_if(|cached| is_refused(&cached.issued, cached.issued_at.elapsed()));
    }

    async fn renew(self: Arc<Self>) -> Result<I::Issued, String> {
        let mut failure = self.fetching.lock().await;
        if let Some(cached) = self.cached.lock().clone().filter(|cached| Instant::now() < cached.renew_at) {
            return Ok(cached.issued);
        }
        if let Some((_, cause)) = failure.as_ref().filter(|(at, _)| at.elapsed() < FAILURE_BACKOFF) {
            return Err(cause.clone());
        }
        let requested_at = Instant::now();
        let (issued, lifetime) = self
            .issuer
            .issue()
            .await
            .inspect_err(|cause| *failure = Some((Instant::now(), cause.clone())))?;
        let lifetime = lifetime.unwrap_or(DEFAULT_LIFETIME).min(MAX_LIFETIME);
        *self.cached.lock() = Some(Cached {
            issued: issued.clone(),
            issued_at: requested_at,
            renew_at: requested_at + lifetime / 2,
            usable_until: requested_at + lifetime / 5 * 4,
        });
        Ok(issued)
    }
}
