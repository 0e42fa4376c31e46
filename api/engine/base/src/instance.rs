//! What all the services of one running Weir share.

use std::sync::Arc;

use weir_store::Store;

use crate::access::{Actor, NameKind};
use crate::database::Database;
use crate::definitions::{DefinitionCache, DefinitionKinds, DefinitionUpdate, Definitions};
use crate::metrics::Metrics;
use crate::sealing::{KeySource, Sealer};
use crate::signals::SignalBus;
use crate::tasks::Tasks;
use crate::{Result, Scope};

/// Answers questions about people's rights, for the parts of the engine that do not know how those are stored.
pub trait Authority: Send + Sync {
    /// What the actor may do now. It is None if their user or their token is gone, disabled or expired.
    fn scope_of(&self, definitions: &Definitions, actor: &Actor) -> Option<Scope>;

    /// The team that may change this group, topic or connector.
    fn owner_of(
        &self,
        definitions: &Definitions,
        cluster: &str,
        kind: NameKind,
        name: &str,
    ) -> Option<String>;
}

pub struct Instance {
    /// Tells this process from others that share its database.
    pub id: Arc<str>,
    pub tasks: Tasks,
    pub database: Database,
    pub definition_cache: DefinitionCache,
    pub sealer: Sealer,
    pub signals: SignalBus,
    pub metrics: Metrics,
    pub authority: Box<dyn Authority>,
}

impl Instance {
    pub fn new(
        tasks: Tasks,
        store: Store,
        kinds: DefinitionKinds,
        key: KeySource,
        authority: impl Authority + 'static,
    ) -> Result<Self> {
        let database = Database::new(tasks.clone(), store);
        let signals = SignalBus::default();
        Ok(Self {
            id: weir_store::new_id().into(),
            tasks,
            definition_cache: DefinitionCache::load(database.clone(), kinds, signals.clone())?,
            database,
            sealer: Sealer(key),
            signals,
            metrics: Metrics::default(),
            authority: Box::new(authority),
        })
    }

    /// The definitions as the store has them now.
    pub async fn definitions(&self) -> Result<Arc<Definitions>> {
        self.definition_cache.current().await
    }

    /// Returns the definitions as they are afterwards.
    pub async fn update_definitions(
        &self,
        actor: Option<&Actor>,
        plan: impl Fn(&Definitions) -> Result<DefinitionUpdate>,
    ) -> Result<Arc<Definitions>> {
        self.definition_cache.update_definitions(actor, plan).await?;
        self.definitions().await
    }
}
