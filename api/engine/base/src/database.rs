//! Async access to the store, and the format of stored JSON.

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use weir_store::Store;

use crate::tasks::Tasks;
use crate::time::now_ms;
use crate::{Error, Result};

/// Lists do not wait for a database that is in trouble. No change can be made then either.
pub const LIST_QUERY_TIMEOUT: Duration = Duration::from_millis(250);
/// Above PostgreSQL's own limit on a statement, so it is met only when the server is frozen or out of reach.
const QUERY_TIMEOUT: Duration = Duration::from_secs(12);
/// Each query takes a blocking thread, and a stalled database must not use them all up.
const MAX_CONCURRENT_QUERIES: usize = 16;
const PRUNE_INTERVAL: Duration = Duration::from_mins(10);

#[derive(Clone)]
pub struct Database {
    pub tasks: Tasks,
    pub store: Store,
    query_permits: Arc<Semaphore>,
}

impl Database {
    pub fn new(tasks: Tasks, store: Store) -> Self {
        Self { tasks, store, query_permits: Arc::new(Semaphore::new(MAX_CONCURRENT_QUERIES)) }
    }

    /// A write that times out may still be made.
    pub async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Store) -> weir_store::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        let answer = async {
            let permit = self.query_permits.clone().acquire_owned().await;
            self.tasks.block(move || (query(&store), permit).0).await
        };
        Ok(tokio::time::timeout(QUERY_TIMEOUT, answer)
            .await
            .unwrap_or(Ok(Err(weir_store::Error::Silent)))??)
    }

    pub async fn run_pruning(self) {
        loop {
            // A failure is logged, and the next round makes up for it.
            let _ = self.run(|store| store.prune(now_ms())).await;
            tokio::time::sleep(PRUNE_INTERVAL).await;
        }
    }
}

/// Stored JSON names its format. Fields may be added with a default; anything else needs a new one.
#[derive(Serialize, Deserialize)]
enum Versioned<T> {
    #[serde(rename = "v1")]
    First(T),
}

pub fn to_stored(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(&Versioned::First(value)).map_err(Error::internal)
}

pub fn from_stored<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map(|Versioned::First(value)| value).map_err(Error::internal)
}
