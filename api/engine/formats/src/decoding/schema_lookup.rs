//! Looks up schemas in the registry for one decoder, and backs off if it is slow or lacks many of the ids.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use weir_base::tasks::wait_for;

use crate::schemas::{Codec, Registry, SchemaError, SchemaId};

/// Without a limit, bytes that only look like the registry's wire format would cause a request for every
/// record.
const MAX_UNKNOWN_IDS: u32 = 20;
/// Failures are forgotten after this time, because a live tail runs long enough for the registry to recover
/// and for new schemas to appear.
const BACKOFF: Duration = Duration::from_secs(10);

pub(crate) const MAX_CACHED_CODECS: usize = 64;

pub(super) struct SchemaLookup {
    /// The subject of this part's schemas: `<topic>-key` or `<topic>-value`.
    subject: String,
    /// The first codecs that were found. A scan reads them for every record, without a lock.
    cached: [OnceLock<(SchemaId, Arc<Codec>)>; MAX_CACHED_CODECS],
    failures: Mutex<LookupFailures>,
}

#[derive(Default)]
struct LookupFailures {
    last_at: Option<Instant>,
    unknown_ids: u32,
    is_slow: bool,
}

impl SchemaLookup {
    pub fn new(subject: String) -> Self {
        Self { subject, cached: [const { OnceLock::new() }; _], failures: Mutex::default() }
    }

    /// Returns the codec with its index in this cache.
    #[inline]
    pub fn cached(&self, id: SchemaId) -> Option<(usize, &Arc<Codec>)> {
        let mut found = self.cached.iter().map_while(OnceLock::get).enumerate();
        found.find(|(_, (known, _))| *known == id).map(|(index, (_, codec))| (index, codec))
    }

    /// Blocks for at most `timeout`.
    pub fn codec(
        &self,
        registry: &Arc<Registry>,
        id: SchemaId,
        timeout: Duration,
    ) -> Result<Arc<Codec>, SchemaError> {
        if let Some((_, codec)) = self.cached(id) {
            return Ok(codec.clone());
        }
        let codec =
            registry.cached(id, &self.subject).unwrap_or_else(|| self.fetch(registry, id, timeout))?;
        self.cached.iter().find(|slot| slot.get_or_init(|| (id, codec.clone())).0 == id);
        Ok(codec)
    }

    fn fetch(
        &self,
        registry: &Arc<Registry>,
        id: SchemaId,
        timeout: Duration,
    ) -> Result<Arc<Codec>, SchemaError> {
        let slow = || SchemaError::Unavailable("has not given this schema yet".into());
        {
            let mut failures = self.failures.lock();
            if failures.last_at.is_some_and(|at| at.elapsed() > BACKOFF) {
                *failures = LookupFailures::default();
            } else if failures.is_slow {
                return Err(slow());
            } else if failures.unknown_ids >= MAX_UNKNOWN_IDS {
                return Err(SchemaError::Skipped(id));
            }
        }
        // The fetch continues after a timeout, so that the next request finds the schema cached.
        let answer = wait_for(timeout, registry.clone().codec(id, self.subject.clone()));
        if !matches!(answer, Some(Ok(_))) {
            let mut failures = self.failures.lock();
            failures.last_at = Some(Instant::now());
            failures.is_slow |= answer.is_none();
            failures.unknown_ids +=
                u32::from(matches!(answer, Some(Err(SchemaError::NotFound(_) | SchemaError::Unusable(_)))));
        }
        answer.unwrap_or_else(|| Err(slow()))
    }
}
