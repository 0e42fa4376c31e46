//! A Connect cluster as weir.yaml or the store defines it.

use std::ops::Bound;

use serde::{Deserialize, Serialize};
use weir_base::definitions::{DefinitionKinds, Definitions, StoredDefinition};
use weir_cluster::clusters::Cluster;
use weir_cluster::connections::{SealedService, ServiceConfig, ServiceConnection, ServiceKind};
use weir_model::Notice;

/// A Connect cluster from weir.yaml.
pub struct ConnectOptions {
    /// The name of its Kafka cluster.
    pub cluster: String,
    pub name: String,
    pub connection: ServiceConfig,
}

impl ConnectOptions {
    /// Those from weir.yaml and those from the API count together.
    pub const MAX_PER_CLUSTER: usize = 50;

    pub fn security_notices(&self) -> Vec<Notice> {
        self.connection.security_notices(ServiceKind::Connect)
    }
}

/// A Connect cluster that was saved through the API.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredConnect {
    /// It is new with every edit, so that a poll can notice one without comparing certificates.
    pub revision: String,
    pub connection: SealedService,
}

impl StoredDefinition for StoredConnect {
    const KIND: &str = "connect_cluster";
}

pub fn add_definitions(kinds: &mut DefinitionKinds) {
    kinds.add::<StoredConnect>();
}

impl StoredConnect {
    /// The name of its definition.
    pub fn key(cluster_id: &str, name: &str) -> String {
        format!("{cluster_id}/{name}")
    }

    pub fn find<'a>(definitions: &'a Definitions, cluster_id: &str, name: &str) -> Option<&'a Self> {
        definitions.all::<Self>().get(&Self::key(cluster_id, name))
    }

    /// Those of one Kafka cluster, each with its name.
    pub fn all_in<'a>(definitions: &'a Definitions, cluster_id: &str) -> Vec<(&'a str, &'a Self)> {
        let prefix = Self::key(cluster_id, "");
        let following =
            definitions.all::<Self>().range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        following.map_while(|(key, stored)| Some((key.strip_prefix(&*prefix)?, stored))).collect()
    }
}

/// A Connect cluster to poll. Its secrets are decrypted only when it is opened.
#[derive(Clone)]
pub(crate) struct ConnectTarget {
    pub name: String,
    /// It changes whenever anything about the Connect cluster's definition does.
    pub version: String,
    settings: TargetSettings,
}

#[derive(Clone)]
enum TargetSettings {
    Configured(Box<ServiceConfig>),
    Stored(SealedService),
}

impl ConnectTarget {
    /// weir.yaml is read once, so its Connect clusters have only one version.
    pub(super) fn configured(options: &ConnectOptions) -> Self {
        let settings = TargetSettings::Configured(options.connection.clone().into());
        Self { name: options.name.clone(), version: "configured".into(), settings }
    }

    pub(super) fn stored(name: &str, stored: &StoredConnect) -> Self {
        let settings = TargetSettings::Stored(stored.connection.clone());
        Self { name: name.to_owned(), version: stored.revision.clone(), settings }
    }

    /// It sends nothing yet. The error is a sentence fragment.
    pub fn open(&self, cluster: &Cluster) -> Result<ServiceConnection, String> {
        match &self.settings {
            TargetSettings::Configured(config) => config.connection(),
            TargetSettings::Stored(sealed) => {
                sealed.open(&cluster.instance.sealer, &cluster.id, &self.name)?.connection()
            }
        }
    }
}
