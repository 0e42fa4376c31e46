//! A cluster as the store lists it, and the policy on changes to it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::database::{from_stored, to_stored};
use weir_base::definitions::{DefinitionKinds, DefinitionSet, DefinitionUpdate, Definitions};
use weir_base::versions::VersionedContents;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::connections::Policy;
use weir_store::{ClusterRow, Edit, new_id};

use super::Cluster;
use super::record_settings::StoredSettings;
use crate::connections::SealedConnection;

/// No cluster name contains this. A removed cluster gets it and its id appended, which frees the name.
const REMOVED: char = '#';

#[derive(Clone)]
pub struct StoredCluster {
    pub id: String,
    pub name: String,
    /// None unless it was registered through the API.
    pub connection: Option<SealedConnection>,
    pub policy: StoredPolicy,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredPolicy {
    pub is_read_only: bool,
    /// Kinds of change.
    pub approval_required: Vec<String>,
    #[serde(default)]
    pub approval_required_for: Vec<Effect>,
    /// Kafka's id for the cluster, and the addresses at which it answered.
    pub known_as: Option<(String, Vec<String>)>,
    #[serde(default)]
    pub records: StoredSettings,
}

impl StoredCluster {
    pub fn new(name: &str) -> Self {
        Self { id: new_id(), name: name.to_owned(), connection: None, policy: StoredPolicy::default() }
    }

    pub fn from_row(ClusterRow { id, name, connection, policy }: ClusterRow) -> Result<Self> {
        let policy = policy.as_deref().map(from_stored).transpose()?.unwrap_or_default();
        Ok(Self { id, name, connection: connection.as_deref().map(from_stored).transpose()?, policy })
    }

    pub fn put(&self) -> Result<Edit> {
        let connection = self.connection.as_ref().map(to_stored).transpose()?;
        let policy = Some(to_stored(&self.policy)?);
        Ok(Edit::PutCluster(ClusterRow { id: self.id.clone(), name: self.name.clone(), connection, policy }))
    }

    /// The row stays, since the audit refers to it.
    pub fn removed(&self) -> Self {
        Self { name: format!("{}{REMOVED}{}", self.name, self.id), connection: None, ..self.clone() }
    }

    /// The cluster's name or, if it has been removed, the name that it had.
    pub fn last_name(&self) -> &str {
        self.name.split(REMOVED).next().unwrap_or_default()
    }
}

/// Every cluster that the store lists, the removed ones too.
pub struct StoredClusters(HashMap<String, StoredCluster>);

pub fn add_definitions(kinds: &mut DefinitionKinds) {
    kinds.add_set::<StoredClusters>();
}

impl DefinitionSet for StoredClusters {
    fn decode(rows: &mut weir_store::DefinitionRows) -> Result<Self> {
        let rows = std::mem::take(&mut rows.clusters).into_iter();
        rows.map(|row| Ok((row.id.clone(), StoredCluster::from_row(row)?))).collect::<Result<_>>().map(Self)
    }
}

impl StoredClusters {
    pub fn get(&self, id: &str) -> Option<&StoredCluster> {
        self.0.get(id)
    }

    /// Whether the cluster is listed, and has not been removed.
    pub fn is_present(&self, id: &str) -> bool {
        self.get(id).is_some_and(|stored| !stored.name.contains(REMOVED))
    }

    pub fn named(&self, name: &str) -> Option<&StoredCluster> {
        self.values().find(|stored| stored.name == name)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &StoredCluster> {
        self.0.values()
    }
}

impl Cluster {
    /// What is stored, and on top of that what the configuration fixes.
    pub fn policy(&self) -> Policy {
        self.policy_in(&self.instance.definition_cache.latest())
    }

    pub(crate) fn policy_in(&self, definitions: &Definitions) -> Policy {
        let stored = definitions
            .set::<StoredClusters>()
            .get(&self.id)
            .map(|stored_cluster| stored_cluster.policy.clone())
            .unwrap_or_default();
        let is_gated = |kind: &ChangeKind| {
            self.configured_policy.approval_required.contains(&(*kind).into())
                || stored.approval_required.iter().any(|word| word == kind.as_str())
        };
        let is_held = |effect: &Effect| {
            self.configured_policy.approval_required_for.contains(&(*effect).into())
                || stored.approval_required_for.contains(effect)
        };
        let policy = Policy {
            approval_required_for: Effect::ALL.iter().copied().filter(is_held).map(Into::into).collect(),
            read_only: self.configured_policy.read_only || stored.is_read_only,
            approval_required: ChangeKind::ALL.iter().copied().filter(is_gated).map(Into::into).collect(),
            kafka_id: stored.known_as.map(|(id, _)| id),
            version: String::new(),
        };
        Policy { version: policy_contents(&policy).version(), ..policy }
    }

    pub fn addresses(&self) -> Vec<String> {
        self.bootstrap.iter().map(ToString::to_string).collect()
    }

    /// Remembers the first id that answers at an address. Another id counts only at another address.
    pub async fn remember_cluster_id(&self, kafka_id: &str) -> Result<()> {
        let addresses = self.addresses();
        let updated = |definitions: &Definitions| {
            let mut stored_cluster = definitions.set::<StoredClusters>().get(&self.id)?.clone();
            let has_changed =
                stored_cluster.policy.known_as.as_ref().is_none_or(|(known, at)| match known == kafka_id {
                    true => addresses.iter().any(|address| !at.contains(address)),
                    false => addresses.iter().all(|address| !at.contains(address)),
                });
            let (_, earlier) = stored_cluster
                .policy
                .known_as
                .take()
                .filter(|(known, _)| known == kafka_id)
                .unwrap_or_default();
            let all: std::collections::BTreeSet<_> = earlier.into_iter().chain(addresses.clone()).collect();
            stored_cluster.policy.known_as = Some((kafka_id.to_owned(), all.into_iter().collect()));
            has_changed.then_some(stored_cluster)
        };
        if updated(&self.instance.definition_cache.latest()).is_none() {
            return Ok(());
        }
        self.instance
            .definition_cache
            .update_definitions(None, |definitions| {
                Ok(DefinitionUpdate::unaudited(
                    updated(definitions).iter().map(StoredCluster::put).collect::<Result<_>>()?,
                ))
            })
            .await
    }

    /// Returns a message if the cluster that answers has another id than the one that Weir remembers.
    pub fn cluster_id_mismatch(&self, answering: Option<&str>) -> Option<String> {
        let (known, answering) =
            self.policy().kafka_id.zip(answering).filter(|(known, answering)| known != answering)?;
        Some(format!(
            "Another cluster now answers at this address: its id is {answering}, and was {known}. Weir \
             will not change anything in it until an administrator accepts the new id."
        ))
    }
}

/// What a policy's version is computed from. It leaves out Kafka's id, which Weir records by itself.
pub(crate) fn policy_contents(policy: &Policy) -> VersionedContents {
    let effects = policy.approval_required_for.iter().map(|effect| effect.as_str());
    let held = effects.chain(policy.approval_required.iter().map(|kind| kind.as_str()));
    let read_only = if policy.read_only { "on" } else { "off" };
    VersionedContents::of([
        ("read-only", read_only),
        ("what needs an approval", &Vec::from_iter(held).join(", ")),
    ])
}
