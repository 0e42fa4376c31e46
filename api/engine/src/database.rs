//! The store, for callers that must not block.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use weir_store::Store;

use crate::tasks::Tasks;
use crate::{Error, Result, now_ms};

/// Lists do not wait for a database that is in trouble. No change can be made then either.
pub(crate) const PATIENCE: Duration = Duration::from_millis(250);
const PRUNE_EVERY: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct Database {
    pub tasks: Tasks,
    pub store: Store,
}

impl Database {
    pub async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Store) -> weir_store::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        Ok(self.tasks.block(move || query(&store)).await??)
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
