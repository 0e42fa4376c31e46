//! One part of the baseline. It is written only after it has changed.

use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_base::Result;
use weir_base::database::{from_stored, to_stored};
use weir_cluster::clusters::Cluster;
use weir_store::TimelineRound;

/// The fields of `T` can only be added to, with defaults.
pub(super) struct Part<T> {
    name: &'static str,
    /// None until Weir has first read them. There is then nothing to compare with, so there are no events.
    facts: Option<T>,
    has_changed: bool,
}

impl<T: Default + Serialize + DeserializeOwned> Part<T> {
    pub fn empty(name: &'static str) -> Self {
        Self { name, facts: None, has_changed: false }
    }

    pub async fn load(&mut self, cluster: &Cluster) -> Result<()> {
        let (id, name) = (cluster.id.clone(), self.name);
        let stored = cluster.instance.database.run(move |store| store.find_baseline(&id, name)).await?;
        self.facts = stored.map(|stored| from_stored(&stored)).transpose()?;
        Ok(())
    }

    pub fn get(&self) -> Option<&T> {
        self.facts.as_ref()
    }

    pub fn edit(&mut self) -> &mut T {
        self.has_changed = true;
        self.facts.get_or_insert_default()
    }

    /// Says whether this is the first look.
    pub fn begin(&mut self) -> bool {
        let is_first = self.facts.is_none();
        if is_first {
            self.edit();
        }
        is_first
    }

    pub fn save(&mut self, round: &mut TimelineRound) -> Result<()> {
        if let Some(facts) = self.facts.as_ref().filter(|_| self.has_changed) {
            round.baselines.push((self.name, to_stored(facts)?));
        }
        self.has_changed = false;
        Ok(())
    }
}
