//! The Connect clusters of each Kafka cluster. Each is polled by a task of its own, so a slow one delays no other.

mod connect_cluster;
mod passwords;
mod poll;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use weir_base::tasks::AbortOnDrop;
use weir_base::wording::quoted;
use weir_base::{Error, Result};
use weir_cluster::clusters::Cluster;

pub use self::connect_cluster::{ConnectCluster, LiveConnector, connector_not_found};
pub use self::poll::{Poll, PolledConnector};
use crate::registration::ConnectRegistry;

pub struct ConnectClusters {
    registry: Arc<ConnectRegistry>,
    running: Mutex<Running>,
}

#[derive(Default)]
struct Running {
    /// The generation of the definitions that these were last compared with.
    generation: Option<i64>,
    by_name: BTreeMap<String, (Arc<ConnectCluster>, AbortOnDrop)>,
}

impl ConnectClusters {
    pub fn new(registry: &Arc<ConnectRegistry>) -> Self {
        Self { registry: registry.clone(), running: Mutex::default() }
    }

    /// Those that are being polled, in order of name.
    pub fn running(cluster: &Cluster) -> Vec<Arc<ConnectCluster>> {
        cluster.state::<Self>().running.lock().by_name.values().map(|(connect, _)| connect.clone()).collect()
    }

    /// The same, after starting and stopping pollers to match the latest definitions.
    pub fn current(cluster: &Arc<Cluster>) -> Vec<Arc<ConnectCluster>> {
        cluster.state::<Self>().reconcile(cluster);
        Self::running(cluster)
    }

    pub fn find(cluster: &Arc<Cluster>, name: &str) -> Result<Arc<ConnectCluster>> {
        Self::current(cluster).into_iter().find(|connect| connect.name == name).ok_or_else(|| {
            let detail = format!(
                "There is no Connect cluster {} here. Check its name against the list.",
                quoted(name)
            );
            Error::not_found("connect_not_found", detail)
        })
    }

    fn reconcile(&self, cluster: &Arc<Cluster>) {
        let mut running = self.running.lock();
        let definitions = cluster.instance.definition_cache.latest();
        if running.generation.replace(definitions.generation) == Some(definitions.generation) {
            return;
        }
        let mut before = std::mem::take(&mut running.by_name);
        for target in self.registry.targets(cluster, &definitions) {
            let unchanged =
                before.remove(&target.name).filter(|(connect, _)| connect.version == target.version);
            let started = unchanged.unwrap_or_else(|| {
                let connect = Arc::new(ConnectCluster::new(&target, cluster));
                let poller =
                    cluster.instance.tasks.0.spawn(connect.clone().run_poller(cluster.sample_interval));
                (connect, AbortOnDrop(poller.abort_handle()))
            });
            running.by_name.insert(target.name, started);
        }
    }
}
