//! Records when each API token was last used, without making a request wait for the database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use weir_base::Instance;
use weir_base::time::now_ms;

use crate::tokens::Token;

const WRITE_INTERVAL: Duration = Duration::from_mins(1);

/// When this instance last wrote each token's use.
#[derive(Default)]
pub(crate) struct TokenUses(Mutex<HashMap<String, Instant>>);

impl TokenUses {
    pub fn record(&self, instance: &Arc<Instance>, token: &Token) {
        let mut written = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if written.get(&token.id).is_some_and(|at| at.elapsed() < WRITE_INTERVAL) {
            return;
        }
        written.retain(|_, at| at.elapsed() < WRITE_INTERVAL);
        written.insert(token.id.clone(), Instant::now());
        let (instance, token) = (instance.clone(), token.clone());
        tokio::spawn(async move {
            let writing = async {
                let (id, definition) = (token.id.clone(), token.used_at(now_ms())?);
                instance.database.run(move |store| store.replace_token_definition(&id, &definition)).await
            };
            if let Err(error) = writing.await {
                tracing::warn!(%error, "the use of a token could not be recorded");
            }
        });
    }
}
