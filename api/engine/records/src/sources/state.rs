//! The part of a source's checkpoint that Weir's database keeps. Every instance can read it, and it outlasts
//! the source's table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_cluster::clusters::Cluster;
use weir_formats::decoding::Conventions;
use weir_store::sources::Fault;

use super::as_fault;
use super::checkpoint::Checkpoint;
use super::definitions::SourceDefinition;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredSourceState {
    pub(super) generation: i32,
    pub(super) topic_id: Option<[u8; 16]>,
    pub(super) beginning: BTreeMap<i32, i64>,
    pub(super) taken_over_at: Option<i64>,
    /// How many offsets have been lost.
    pub lost: i64,
    /// The times of the last losses.
    pub losses: Vec<i64>,
    /// The message of the newest loss.
    pub last_loss: String,
    pub(super) conventions: Option<Conventions>,
    /// The rows that landed until this time have been decoded again since the decoding settings changed.
    pub(super) redecoded_until: i64,
    /// No row that landed until this time awaits its schema.
    pub(super) resolved_until: i64,
}

impl StoredDefinition for StoredSourceState {
    const KIND: &str = "source-standing";
}

impl StoredSourceState {
    pub(super) fn with_checkpoint(&self, checkpoint: &Checkpoint) -> Self {
        Self {
            generation: checkpoint.generation,
            topic_id: checkpoint.topic_id,
            beginning: checkpoint.beginning.clone(),
            taken_over_at: checkpoint.taken_over_at,
            lost: checkpoint.lost,
            losses: checkpoint.losses().map(|(at, _)| at).collect(),
            last_loss: checkpoint.losses().last().map(|(_, message)| message.clone()).unwrap_or_default(),
            ..self.clone()
        }
    }
}

pub(crate) fn sources_of<'a>(
    definitions: &'a Definitions,
    cluster: &'a Cluster,
) -> impl Iterator<Item = &'a SourceDefinition> {
    definitions
        .all::<SourceDefinition>()
        .values()
        .filter(|source| source.cluster_id == cluster.id && !source.is_deleted)
}

pub(crate) fn state_of(definitions: &Definitions, source: &SourceDefinition) -> StoredSourceState {
    definitions.all::<StoredSourceState>().get(&source.id).cloned().unwrap_or_default()
}

/// It writes only if the state changes, and never for a source that has been deleted.
pub(super) async fn update(
    cluster: &Cluster,
    source: &SourceDefinition,
    change: impl Fn(StoredSourceState) -> StoredSourceState,
) -> Result<(), Fault> {
    let changed = |definitions: &Definitions| {
        let before = state_of(definitions, source);
        let after = change(state_of(definitions, source));
        (before != after && definitions.all::<SourceDefinition>().contains_key(&source.id)).then_some(after)
    };
    if changed(&cluster.instance.definition_cache.latest()).is_some() {
        let edit = |definitions: &Definitions| {
            let edit = changed(definitions).map(|after| StoredSourceState::edit(&source.id, Some(&after)));
            Ok(DefinitionUpdate::unaudited(Vec::from_iter(edit.transpose()?)))
        };
        cluster.instance.definition_cache.update_definitions(None, edit).await.map_err(as_fault)?;
        cluster.instance.definition_cache.current().await.map_err(as_fault)?;
    }
    Ok(())
}
