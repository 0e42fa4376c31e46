//! The names of a registry's subjects, as they were last read. They are read only when somebody asks for them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use weir_formats::schemas::SchemaError;
use weir_model::schemas::CompatibilityLevel;

use super::ReadTime;
use crate::client::RegistryClient;

/// Up to this many, a request waits for the names to be read again, so that a new subject shows at once.
const MAX_SMALL_REGISTRY: usize = 1000;
const BRIEF_WAIT: Duration = Duration::from_secs(1);
/// For when there is nothing true to answer with.
const FULL_WAIT: Duration = Duration::from_secs(10);
/// The names of a large registry are read again behind an answer, after at least this long.
const MIN_PAUSE: Duration = Duration::from_secs(2);
const MAX_AGE: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(super) struct NameCache {
    known: Mutex<KnownNames>,
    /// Held while they are read, so that requests which come meanwhile share the next read.
    reading: tokio::sync::Mutex<()>,
}

#[derive(Clone, Default)]
pub(super) struct KnownNames {
    pub names: Option<Arc<Names>>,
    attempt: Option<Attempt>,
}

pub(super) struct Names {
    pub subjects: BTreeSet<String>,
    pub is_cut: bool,
    pub global_level: Result<CompatibilityLevel, SchemaError>,
    pub read: ReadTime,
}

#[derive(Clone)]
struct Attempt {
    read: ReadTime,
    took: Duration,
    failure: Option<SchemaError>,
}

impl KnownNames {
    /// Why the last attempt to read them failed.
    pub fn failure(&self) -> Option<&SchemaError> {
        self.attempt.as_ref()?.failure.as_ref()
    }

    /// How long a request waits for them to be read again. `revision` rises with each of Weir's own changes.
    fn wait(&self, revision: i64) -> Option<Duration> {
        let (Some(names), Some(attempt)) = (&self.names, &self.attempt) else { return Some(FULL_WAIT) };
        if attempt.read.revision < revision {
            return Some(FULL_WAIT);
        }
        let is_worth_waiting =
            names.subjects.len() <= MAX_SMALL_REGISTRY || names.read.began.elapsed() > MAX_AGE;
        (is_worth_waiting && attempt.took < BRIEF_WAIT).then_some(BRIEF_WAIT)
    }

    /// A slow registry spends at most a fifth of its time on this list.
    fn is_due(&self) -> bool {
        self.attempt.as_ref().is_none_or(|attempt| {
            let pause = if attempt.failure.is_some() { MIN_PAUSE } else { MIN_PAUSE.max(attempt.took * 4) };
            attempt.read.began.elapsed() > attempt.took + pause
        })
    }
}

impl NameCache {
    /// `of_deleted` must be the same in every call to one cache.
    pub async fn names(
        self: Arc<Self>,
        client: RegistryClient,
        of_deleted: bool,
        asked: ReadTime,
    ) -> KnownNames {
        let known = self.known.lock().clone();
        let wait = known.wait(asked.revision);
        let is_idle = self.reading.try_lock().is_ok();
        if wait.is_some() || (is_idle && known.is_due()) {
            let reading = tokio::spawn(self.clone().read_again(client, of_deleted, asked));
            if let Some(wait) = wait {
                let _ = tokio::time::timeout(wait, reading).await;
            }
        }
        self.known.lock().clone()
    }

    async fn read_again(self: Arc<Self>, client: RegistryClient, of_deleted: bool, asked: ReadTime) {
        let _reading = self.reading.lock().await;
        let last = self.known.lock().attempt.as_ref().map(|attempt| attempt.read);
        if last.is_some_and(|last| last.began >= asked.began && last.revision >= asked.revision) {
            return;
        }
        let read = ReadTime::now(asked.revision);
        let names = read_names(&client, of_deleted, read).await;
        let took = Instant::now().duration_since(read.began);
        let mut known = self.known.lock();
        known.attempt = Some(Attempt { read, took, failure: names.as_ref().err().cloned() });
        if let Ok(names) = names {
            known.names = Some(Arc::new(names));
        }
    }
}

async fn read_names(client: &RegistryClient, of_deleted: bool, read: ReadTime) -> Result<Names, SchemaError> {
    let (listed, global_level) = tokio::join!(client.subject_names(of_deleted), client.global_level());
    let mut listed = listed?;
    // Apicurio does not know `deletedOnly`.
    if of_deleted {
        let live = client.subject_names(false).await?;
        listed.names.retain(|name| !live.names.contains(name));
    }
    Ok(Names { subjects: listed.names, is_cut: listed.is_cut, global_level, read })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(count: usize, took: Duration) -> KnownNames {
        let read = ReadTime::now(7);
        let subjects = (0..count).map(|number| number.to_string()).collect();
        let names = Names { subjects, is_cut: false, global_level: Ok(CompatibilityLevel::None), read };
        KnownNames { names: Some(Arc::new(names)), attempt: Some(Attempt { read, took, failure: None }) }
    }

    #[test]
    fn a_request_waits_for_a_small_and_quick_registry_and_after_a_change() {
        assert_eq!(KnownNames::default().wait(0), Some(FULL_WAIT));
        assert_eq!(known(10, Duration::ZERO).wait(7), Some(BRIEF_WAIT));
        assert_eq!(known(10, BRIEF_WAIT).wait(7), None);
        let large = known(MAX_SMALL_REGISTRY + 1, Duration::ZERO);
        assert_eq!((large.wait(7), large.wait(8)), (None, Some(FULL_WAIT)));
    }
}
