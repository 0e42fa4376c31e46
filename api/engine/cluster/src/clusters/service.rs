//! Finds the clusters that a caller may see.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use weir_base::access::cluster_not_found;
use weir_base::{Instance, Result, Scope};
use weir_model::connections::Policy;
use weir_model::decoding::RecordSettings;

use super::Cluster;
use crate::connections::ConnectionConfig;
use crate::samples::Sample;

/// A cluster from weir.yaml or from the flags.
pub struct ClusterOptions {
    pub name: String,
    pub connection: ConnectionConfig,
    pub policy: Policy,
    pub records: RecordSettings,
}

pub struct Clusters {
    pub instance: Arc<Instance>,
    pub(crate) sample_interval: Duration,
    pub(crate) live_deadline: Duration,
    /// A name here wins over a registered one.
    pub(crate) configured: Vec<ClusterOptions>,
    /// By name. The supervisor keeps it up to date.
    pub(crate) running: RwLock<BTreeMap<String, Arc<Cluster>>>,
}

impl Clusters {
    pub fn new(
        instance: &Arc<Instance>,
        configured: Vec<ClusterOptions>,
        sample_interval: Duration,
        live_deadline: Duration,
    ) -> Self {
        Self {
            instance: instance.clone(),
            sample_interval,
            live_deadline,
            configured,
            running: RwLock::default(),
        }
    }

    /// A cluster that is hidden from the caller is not found.
    pub fn find(&self, scope: &Scope, name: &str) -> Result<Arc<Cluster>> {
        self.named(name).filter(|_| scope.sees_cluster(name)).ok_or_else(|| cluster_not_found(name))
    }

    pub async fn sample(&self, scope: &Scope, cluster: &str) -> Result<Arc<Sample>> {
        self.find(scope, cluster)?.sample().await
    }

    /// Each comes with its sample brought up to date.
    pub async fn visible(&self, scope: &Scope) -> Vec<Arc<Cluster>> {
        let mut clusters = self.all();
        clusters.retain(|cluster| scope.sees_cluster(&cluster.name));
        futures_util::future::join_all(clusters.iter().map(Cluster::catch_up)).await;
        clusters
    }

    /// Returns every cluster, without checking any rights.
    pub fn all(&self) -> Vec<Arc<Cluster>> {
        self.running.read().values().cloned().collect()
    }

    pub(crate) fn named(&self, name: &str) -> Option<Arc<Cluster>> {
        self.running.read().get(name).cloned()
    }

    pub(crate) fn configured(&self, name: &str) -> Option<&ClusterOptions> {
        self.configured.iter().find(|configured| configured.name == name)
    }
}
