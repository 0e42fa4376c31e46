//! The store, for callers that must not block.

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use weir_store::Store;

use crate::tasks::Tasks;
use crate::{Error, Result, now_ms};

/// Lists do not wait for a database that is in trouble. No change can be made then either.
pub(crate) const PATIENCE: Duration = Duration::from_millis(250);
/// Above PostgreSQL's own limit on a statement, so it is met only when the server is frozen or out of reach.
const LONGEST_QUERY: Duration = Duration::from_secs(12);
/// Each takes a blocking thread, which a database in trouble must leave some of.
const QUERIES_AT_ONCE: usize = 16;
const PRUNE_EVERY: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct Database {
    pub tasks: Tasks,
    pub store: Store,
    turns: Arc<Semaphore>,
}

impl Database {
    pub fn new(tasks: Tasks, store: Store) -> Self {
        Self { tasks, store, turns: Arc::new(Semaphore::new(QUERIES_AT_ONCE)) }
    }

    /// A write that times out may still be made.
    pub async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Store) -> weir_store::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        let answer = async {
            let turn = self.turns.clone().acquire_owned().await;
            self.tasks.block(move || (query(&store), turn).0).await
        };
        Ok(tokio::time::timeout(LONGEST_QUERY, answer)
            .await
            .unwrap_or(Ok(Err(weir_store::Error::Silent)))??)
    }

    pub async fn keep_pruning(self) {
        loop {
            // A failure is logged, and the next round makes up for it.
            let _ = self.run(|store| store.prune(now_ms())).await;
            tokio::time::sleep(PRUNE_EVERY).await;
        }
    }
}

/// Stored JSON names its format. Fields may be added with a default; anything else needs a new one.
#[derive(Serialize, Deserialize)]
enum Versioned<T> {
    #[serde(rename = "v1")]
    First(T),
}

pub(crate) fn to_stored(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(&Versioned::First(value)).map_err(Error::internal)
}

pub(crate) fn from_stored<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map(|Versioned::First(value)| value).map_err(Error::internal)
}
