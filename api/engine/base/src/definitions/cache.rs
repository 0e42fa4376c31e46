//! This instance's copy of the definitions, and the one way to edit them.
//!
//! Each request first asks the store whether the copy is current. So a revocation holds at once, on every
//! instance.

use crate::{Error, ErrorKind};
use std::sync::Arc;

use parking_lot::RwLock;
use weir_model::audit::AuditOutcome;
use weir_store::{Edit, Edited, Store};

use super::{DefinitionKinds, Definitions};
use crate::Result;
use crate::access::Actor;
use crate::audit::AuditEvent;
use crate::database::Database;
use crate::signals::{Invalidation, SignalBus};

/// Edits, with what the audit says of them.
pub struct DefinitionUpdate {
    edits: Vec<Edit>,
    event: Option<AuditEvent>,
}

impl DefinitionUpdate {
    pub fn new(edits: Vec<Edit>, event: AuditEvent) -> Self {
        Self { edits, event: Some(event) }
    }

    /// For what Weir notes by itself. With no edits, nothing is written.
    pub fn unaudited(edits: Vec<Edit>) -> Self {
        Self { edits, event: None }
    }
}

pub struct DefinitionCache {
    database: Database,
    kinds: Arc<DefinitionKinds>,
    signals: SignalBus,
    copy: RwLock<Arc<Definitions>>,
}

impl DefinitionCache {
    pub fn load(database: Database, kinds: DefinitionKinds, signals: SignalBus) -> Result<Self> {
        let copy = RwLock::new(Arc::new(kinds.decode(database.store.definitions()?)?));
        Ok(Self { database, kinds: Arc::new(kinds), signals, copy })
    }

    /// It is at most a second old, while the database answers.
    pub fn latest(&self) -> Arc<Definitions> {
        self.copy.read().clone()
    }

    pub async fn current(&self) -> Result<Arc<Definitions>> {
        let known = self.latest();
        let generation = known.generation;
        let read = move |store: &Store| {
            (store.definitions_generation()? != generation).then(|| store.definitions()).transpose()
        };
        let Some(rows) = self.database.run(read).await? else { return Ok(known) };
        let fresh = Arc::new(self.kinds.decode(rows)?);
        let mut copy = self.copy.write();
        // A slow read must not replace a later one. A restored backup does replace the copy that it was read
        // after.
        if fresh.generation > copy.generation || Arc::ptr_eq(&copy, &known) {
            *copy = fresh.clone();
            self.signals.send(Invalidation::of_definitions());
        }
        Ok(fresh)
    }

    /// Makes the edits that `plan` works out, and plans again if someone else's edit comes first.
    pub async fn update_definitions(
        &self,
        actor: Option<&Actor>,
        plan: impl Fn(&Definitions) -> Result<DefinitionUpdate>,
    ) -> Result<()> {
        loop {
            let before = self.current().await?;
            let DefinitionUpdate { edits, event } = plan(&before)?;
            if edits.is_empty() {
                return Ok(());
            }
            let entry = event
                .zip(actor)
                .map(|(event, actor)| event.into_row(actor, AuditOutcome::Applied))
                .transpose()?;
            let kinds = self.kinds.clone();
            let editing = self.database.run(move |store| {
                let verdict = std::cell::Cell::new(Ok(()));
                let is_allowed = |after| {
                    let checked = kinds.check_edit(&before, after);
                    let is_allowed = checked.is_ok();
                    verdict.set(checked);
                    is_allowed
                };
                let edited = store.edit_definitions(before.generation, &edits, entry.as_ref(), is_allowed)?;
                Ok((edited, verdict.into_inner()))
            });
            match editing.await? {
                (Edited::Overtaken, _) => {}
                (Edited::Done, _) => return Ok(()),
                (Edited::Refused, Err(refusal)) => return Err(refusal),
                // The store refuses by itself to spend a setup link that is not there.
                (Edited::Refused, Ok(())) => {
                    return Err(Error::new(
                        ErrorKind::Conflict,
                        "stale",
                        "Nothing was saved, because something that this edit depends on no longer exists.",
                    ));
                }
            }
        }
    }
}
