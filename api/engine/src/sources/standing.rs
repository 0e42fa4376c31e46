//! What Weir's database keeps of a source's ledger. Every instance can read it, and it outlasts the source's table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_store::sources::Fault;

use super::ledger::Ledger;
use super::{Definition, as_fault};
use crate::clusters::Cluster;
use crate::decoding::Conventions;
use crate::directory::{Amendment, Defined, Directory};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub(super) generation: i32,
    pub(super) topic_id: Option<[u8; 16]>,
    pub(super) beginning: BTreeMap<i32, i64>,
    pub(super) taken_over_at: Option<i64>,
    /// In offsets.
    pub lost: i64,
    /// The times of the last losses.
    pub losses: Vec<i64>,
    /// The newest, as a sentence.
    pub last_loss: String,
    pub(super) conventions: Option<Conventions>,
    /// The rows that landed until then have been decoded again, since the way of decoding them changed.
    pub(super) redecoded_until: i64,
    /// No row that landed until then awaits its schema.
    pub(super) resolved_until: i64,
}

impl Defined for Standing {
    const KIND: &str = "source-standing";
}

impl Standing {
    pub(super) fn following(&self, ledger: &Ledger) -> Self {
        Self {
            generation: ledger.generation,
            topic_id: ledger.topic_id,
            beginning: ledger.beginning.clone(),
            taken_over_at: ledger.taken_over_at,
            lost: ledger.lost,
            losses: ledger.losses().map(|(at, _)| at).collect(),
            last_loss: ledger.losses().last().map(|(_, message)| message.clone()).unwrap_or_default(),
            ..self.clone()
        }
    }
}

impl Directory {
    pub(crate) fn sources_of<'a>(&'a self, cluster: &'a Cluster) -> impl Iterator<Item = &'a Definition> {
        self.sources.values().filter(|source| source.cluster_id == cluster.id && !source.is_deleted)
    }

    pub(crate) fn standing_of(&self, source: &Definition) -> Standing {
        self.source_standings.get(&source.id).cloned().unwrap_or_default()
    }
}

/// It writes only a difference, and nothing for a source that has been deleted.
pub(super) async fn update(
    cluster: &Cluster,
    source: &Definition,
    change: impl Fn(Standing) -> Standing,
) -> Result<(), Fault> {
    let changed = |directory: &Directory| {
        let (before, after) = (directory.standing_of(source), change(directory.standing_of(source)));
        (before != after && directory.sources.contains_key(&source.id)).then_some(after)
    };
    if changed(&cluster.keeper.latest()).is_some() {
        let edit = |directory: &Directory| {
            let edit = changed(directory).map(|after| Standing::edit(&source.id, Some(&after)));
            Ok(Amendment::unaudited(Vec::from_iter(edit.transpose()?)))
        };
        cluster.keeper.amend(None, edit).await.map_err(as_fault)?;
        cluster.keeper.current().await.map_err(as_fault)?;
    }
    Ok(())
}
