//! Each subject's type, versions and level, as they were last read. They take three requests, so they are read only
//! for the subjects on a page that somebody asks for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use weir_formats::schemas::SchemaError;
use weir_model::decoding::SchemaType;
use weir_model::schemas::CompatibilityLevel;

use super::ReadTime;
use crate::client::{MAX_CONCURRENT_READS, RegistryClient, SubjectClient};

/// After this they are read again behind an answer.
const FRESH_FOR: Duration = Duration::from_secs(5);
/// After this a request waits for them, as if they had never been read.
const MAX_AGE: Duration = Duration::from_mins(1);
/// A read that has not begun by then is dropped, so that no work piles up for pages that have been left.
const MAX_QUEUE_TIME: Duration = Duration::from_secs(5);
const MAX_QUEUED: usize = 2000;
const MAX_CACHED: usize = 50_000;

pub(super) struct DetailCache {
    entries: Mutex<Entries>,
    turns: Semaphore,
    /// Tells the waiting requests that a read has ended.
    ended: watch::Sender<()>,
}

#[derive(Default)]
struct Entries {
    details: HashMap<String, Details>,
    queued: HashSet<String>,
}

/// What could not be read is None, and `failure` says why.
#[derive(Clone)]
pub(super) struct Details {
    pub version_count: Option<i32>,
    pub latest: Option<(i32, SchemaType)>,
    pub level: Option<LevelSource>,
    pub failure: Option<SchemaError>,
    pub read: ReadTime,
}

#[derive(Clone, Copy)]
pub(super) enum LevelSource {
    Own(CompatibilityLevel),
    Context(CompatibilityLevel),
    Global,
}

impl Default for DetailCache {
    fn default() -> Self {
        Self {
            entries: Mutex::default(),
            turns: Semaphore::new(MAX_CONCURRENT_READS),
            ended: watch::Sender::new(()),
        }
    }
}

impl Details {
    /// Whether a request should wait for newer ones.
    fn is_outdated(&self, asked: ReadTime) -> bool {
        let is_poor = self.failure.is_some() || self.read.began.elapsed() > MAX_AGE;
        self.read.revision < asked.revision || (is_poor && self.read.began < asked.began)
    }
}

impl DetailCache {
    /// Those from before one of Weir's own changes are left out.
    pub fn cached(&self, subject: &str, revision: i64) -> Option<Details> {
        self.entries.lock().details.get(subject).filter(|details| details.read.revision >= revision).cloned()
    }

    /// Whether one of Weir's own changes has come since any of these were read.
    pub fn predates(&self, subjects: &[String], revision: i64) -> bool {
        let entries = self.entries.lock();
        subjects
            .iter()
            .filter_map(|name| entries.details.get(name))
            .any(|details| details.read.revision < revision)
    }

    /// Starts the reads that these subjects need, and waits up to `wait` for those that have nothing good to show.
    pub async fn refresh(
        self: Arc<Self>,
        client: &RegistryClient,
        subjects: &[String],
        asked: ReadTime,
        wait: Duration,
    ) {
        let mut ended = self.ended.subscribe();
        let waiting =
            async { while self.start_reads(client, subjects, asked) && ended.changed().await.is_ok() {} };
        let _ = timeout(wait, waiting).await;
    }

    /// Returns whether any of them is worth waiting for.
    fn start_reads(self: &Arc<Self>, client: &RegistryClient, subjects: &[String], asked: ReadTime) -> bool {
        let mut entries = self.entries.lock();
        let mut is_awaited = false;
        for name in subjects {
            let known = entries.details.get(name);
            let is_lacking = known.is_none_or(|details| details.is_outdated(asked));
            let is_old =
                known.is_some_and(|details| asked.began.duration_since(details.read.began) > FRESH_FOR);
            is_awaited |= is_lacking;
            if (is_lacking || is_old) && entries.queued.len() < MAX_QUEUED && !entries.queued.contains(name) {
                entries.queued.insert(name.clone());
                tokio::spawn(self.clone().read_in_turn(client.clone(), name.clone(), asked.revision));
            }
        }
        is_awaited
    }

    async fn read_in_turn(self: Arc<Self>, client: RegistryClient, name: String, revision: i64) {
        let details = match timeout(MAX_QUEUE_TIME, self.turns.acquire()).await {
            Ok(Ok(_turn)) => Some(read_details(&client, &name, ReadTime::now(revision)).await),
            _ => None,
        };
        let mut entries = self.entries.lock();
        entries.queued.remove(&name);
        if entries.details.len() >= MAX_CACHED {
            entries.details.clear();
        }
        entries.details.extend(details.map(|details| (name, details)));
        drop(entries);
        self.ended.send_replace(());
    }
}

async fn read_details(client: &RegistryClient, name: &str, read: ReadTime) -> Details {
    let subject = match client.subject(name) {
        Ok(subject) => subject,
        Err(error) => {
            return Details { version_count: None, latest: None, level: None, failure: Some(error), read };
        }
    };
    let (versions, latest, level) =
        tokio::join!(subject.live_versions(), subject.latest(), level_source(&subject));
    Details {
        failure: versions.as_ref().err().or(latest.as_ref().err()).or(level.as_ref().err()).cloned(),
        version_count: versions.ok().map(|versions| versions.len() as i32).filter(|count| *count > 0),
        latest: latest.ok().map(|latest| (latest.number, latest.kind)),
        level: level.ok(),
        read,
    }
}

async fn level_source(subject: &SubjectClient) -> Result<LevelSource, SchemaError> {
    if let Some(own) = subject.own_level().await? {
        return Ok(LevelSource::Own(own));
    }
    Ok(subject.context_level().await?.map_or(LevelSource::Global, LevelSource::Context))
}
