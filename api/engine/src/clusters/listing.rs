//! A cluster as the store lists it, and the policy on changes to it.

use crate::decoding::StoredSettings;
use serde::{Deserialize, Serialize};
use weir_model::changes::{ChangeKind, Effect};
use weir_model::connections::Policy;
use weir_store::{ClusterRow, Edit, new_id};

use super::Cluster;
use crate::Result;
use crate::connections::Sealed;
use crate::database::{from_stored, to_stored};
use crate::directory::{Amendment, Directory};

/// No cluster's name has it, so a removed one's row gives its name up by gaining this and its id.
const REMOVED: char = '#';

#[derive(Clone)]
pub(crate) struct Listing {
    pub id: String,
    pub name: String,
    /// None unless it was registered through the API.
    pub connection: Option<Sealed>,
    pub policy: StoredPolicy,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredPolicy {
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

impl Listing {
    pub fn new(name: &str) -> Self {
        Self { id: new_id(), name: name.to_owned(), connection: None, policy: StoredPolicy::default() }
    }

    pub fn from_row(ClusterRow { id, name, connection, policy }: ClusterRow) -> Result<Self> {
        let policy = policy.as_deref().map(from_stored).transpose()?.unwrap_or_default();
        Ok(Self { id, name, connection: connection.as_deref().map(from_stored).transpose()?, policy })
    }

    pub fn put(&self) -> Result<Edit> {
        let (connection, policy) =
            (self.connection.as_ref().map(to_stored).transpose()?, Some(to_stored(&self.policy)?));
        Ok(Edit::PutCluster(ClusterRow { id: self.id.clone(), name: self.name.clone(), connection, policy }))
    }

    /// The row stays, since the audit refers to it.
    pub fn removed(&self) -> Self {
        Self { name: format!("{}{REMOVED}{}", self.name, self.id), connection: None, ..self.clone() }
    }

    /// Also of one that has been removed.
    pub fn last_name(&self) -> &str {
        self.name.split(REMOVED).next().unwrap_or_default()
    }
}

impl Directory {
    pub(crate) fn listing_named(&self, name: &str) -> Option<&Listing> {
        self.clusters.values().find(|listing| listing.name == name)
    }
}

impl Cluster {
    /// What is stored, and on top of that what the configuration fixes.
    pub fn policy(&self) -> Policy {
        self.policy_in(&self.keeper.latest())
    }

    pub(super) fn policy_in(&self, directory: &Directory) -> Policy {
        let stored =
            directory.clusters.get(&self.id).map(|listing| listing.policy.clone()).unwrap_or_default();
        let is_gated = |kind: &ChangeKind| {
            self.fixed.approval_required.contains(kind)
                || stored.approval_required.iter().any(|word| word == kind.as_str())
        };
        let is_held = |effect: &Effect| {
            self.fixed.approval_required_for.contains(effect) || stored.approval_required_for.contains(effect)
        };
        let policy = Policy {
            approval_required_for: Effect::ALL.iter().copied().filter(is_held).collect(),
            read_only: self.fixed.read_only || stored.is_read_only,
            approval_required: ChangeKind::ALL.iter().copied().filter(is_gated).collect(),
            kafka_id: stored.known_as.map(|(id, _)| id),
            version: String::new(),
        };
        Policy { version: super::policy::contents(&policy).version(), ..policy }
    }

    pub fn addresses(&self) -> Vec<String> {
        self.bootstrap.iter().map(ToString::to_string).collect()
    }

    /// Remembers the first id that answers at an address. Another id counts only at another address.
    pub async fn remember_identity(&self, kafka_id: &str) -> Result<()> {
        let addresses = self.addresses();
        let updated = |directory: &Directory| {
            let mut listing = directory.clusters.get(&self.id)?.clone();
            let is_news =
                listing.policy.known_as.as_ref().is_none_or(|(known, at)| match known == kafka_id {
                    true => addresses.iter().any(|address| !at.contains(address)),
                    false => addresses.iter().all(|address| !at.contains(address)),
                });
            let (_, earlier) =
                listing.policy.known_as.take().filter(|(known, _)| known == kafka_id).unwrap_or_default();
            let all: std::collections::BTreeSet<_> = earlier.into_iter().chain(addresses.clone()).collect();
            listing.policy.known_as = Some((kafka_id.to_owned(), all.into_iter().collect()));
            is_news.then_some(listing)
        };
        if updated(&self.keeper.latest()).is_none() {
            return Ok(());
        }
        self.keeper
            .amend(None, |directory| {
                Ok(Amendment::unaudited(updated(directory).iter().map(Listing::put).collect::<Result<_>>()?))
            })
            .await
    }

    /// In words, if the cluster that answers is not the one that Weir knows here.
    pub fn impostor(&self, answering: Option<&str>) -> Option<String> {
        let (known, answering) =
            self.policy().kafka_id.zip(answering).filter(|(known, answering)| known != answering)?;
        Some(format!(
            "Another cluster answers at this address: its id is {answering}, and was {known}. Weir changes \
             nothing in it until an administrator accepts the new id."
        ))
    }
}
