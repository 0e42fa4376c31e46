//! The service of connectors.

use std::sync::Arc;
use std::time::Duration;

use weir_base::limits::ConcurrencyLimit;
use weir_base::{Result, Scope};
use weir_changes::Changes;
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::supervision::{ClusterSubject, Task};

use crate::polling::{ConnectCluster, ConnectClusters};
use crate::registration::ConnectRegistry;

/// How soon a Connect cluster that another instance has added is polled here.
const RECONCILE_INTERVAL: Duration = Duration::from_secs(1);

pub struct ConnectorService {
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) gates: ConcurrencyLimit,
    registry: Arc<ConnectRegistry>,
}

impl ConnectorService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>, registry: &Arc<ConnectRegistry>) -> Self {
        Self {
            clusters: clusters.clone(),
            changes: changes.clone(),
            gates: ConcurrencyLimit::new(200, "waits for connectors", Duration::ZERO),
            registry: registry.clone(),
        }
    }

    /// Runs a read of one Connect cluster on the engine's runtime.
    pub(crate) async fn read<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        read: impl FnOnce(Arc<Cluster>, Arc<ConnectCluster>, Scope) -> F,
    ) -> Result<T> {
        let cluster = self.clusters.find(scope, cluster)?;
        let connect = ConnectClusters::find(&cluster, connect)?;
        let _permit = connect.live_reads.acquire().await?;
        self.clusters.instance.tasks.read(read(cluster, connect.clone(), scope.clone())).await
    }
}

impl ClusterSubject for ConnectorService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(ConnectClusters::new(&self.registry));
    }

    fn tasks(&self, cluster: &Arc<Cluster>) -> Vec<Task> {
        let cluster = cluster.clone();
        vec![Box::pin(async move {
            loop {
                ConnectClusters::current(&cluster);
                tokio::time::sleep(RECONCILE_INTERVAL).await;
            }
        })]
    }
}
