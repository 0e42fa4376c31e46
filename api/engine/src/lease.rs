//! Lets one of the instances that share a database do a piece of background work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::database::Database;
use crate::{ms_from_now, now_ms};

/// How long after its holder's death another instance takes over.
const TERM: Duration = Duration::from_secs(6);
const ASK_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Lease {
    name: String,
    owner: Arc<str>,
    database: Database,
    asked_at: Option<Instant>,
    is_held: bool,
    /// The database did not say whose it is, when it was last asked.
    pub is_in_doubt: bool,
}

impl Lease {
    pub fn new(name: String, owner: Arc<str>, database: Database) -> Self {
        Self { name, owner, database, asked_at: None, is_held: false, is_in_doubt: false }
    }

    /// Takes or renews it when that is due. A holder that stalls may overlap with the next, so the work
    /// must guard its own writes.
    pub async fn is_held(&mut self) -> bool {
        if self.asked_at.is_none_or(|at| at.elapsed() >= ASK_EVERY) {
            self.asked_at = Some(Instant::now());
            let (name, owner) = (self.name.clone(), self.owner.clone());
            let asking = self
                .database
                .run(move |store| Ok(store.hold_lease(&name, &owner, now_ms(), ms_from_now(TERM))));
            let answer = asking.await.ok().and_then(Result::ok);
            let is_held = answer == Some(true);
            self.is_in_doubt = answer.is_none();
            if is_held && !self.is_held {
                tracing::info!(lease = self.name, "this instance has taken a lease");
            }
            self.is_held = is_held;
        }
        self.is_held
    }
}
