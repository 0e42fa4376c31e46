//! Lets one of the instances that share a database do a piece of background work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Instance;
use crate::database::Database;
use crate::time::{ms_from_now, now_ms};

/// How long after its holder's death another instance takes over.
const LEASE_DURATION: Duration = Duration::from_secs(6);
const RENEW_INTERVAL: Duration = Duration::from_secs(2);

pub struct Lease {
    name: String,
    owner: Arc<str>,
    database: Database,
    asked_at: Option<Instant>,
    is_held: bool,
    /// It is set if the last attempt to take or renew the lease got no answer from the database.
    pub is_in_doubt: bool,
}

impl Lease {
    pub fn new(name: String, instance: &Instance) -> Self {
        let owner = instance.id.clone();
        let database = instance.database.clone();
        Self { name, owner, database, asked_at: None, is_held: false, is_in_doubt: false }
    }

    /// Takes or renews it when that is due. A holder that stalls may overlap with the next, so the work
    /// must guard its own writes.
    pub async fn is_held(&mut self) -> bool {
        if self.asked_at.is_none_or(|at| at.elapsed() >= RENEW_INTERVAL) {
            self.asked_at = Some(Instant::now());
            let name = self.name.clone();
            let owner = self.owner.clone();
            let asking = self
                .database
                .run(move |store| Ok(store.hold_lease(&name, &owner, now_ms(), ms_from_now(LEASE_DURATION))));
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
