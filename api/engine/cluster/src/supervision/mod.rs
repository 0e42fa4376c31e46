//! Starts and stops clusters, with every subject's state and tasks, as the configuration and the store list them.

mod metrics;
mod sampler;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use weir_base::Result;
use weir_base::definitions::{DefinitionUpdate, Definitions};
use weir_base::rotation::Rotating;
use weir_base::signals::Invalidation;
use weir_base::tasks::AbortOnDrop;
use weir_protocol::{Client, Security};
use weir_store::Edit;

use self::metrics::KafkaMetrics;
use self::sampler::run_sampler;
use crate::clusters::{Cluster, Clusters, StoredCluster, StoredClusters};
use crate::connections::{ConnectionConfig, FromFiles, SealedConnection};
use crate::samples::Sample;

const REFRESH_INTERVAL: Duration = Duration::from_secs(1);

pub type Task = BoxFuture<'static, ()>;

/// What a subject does for each cluster that Weir watches.
pub trait ClusterSubject: Send + Sync {
    /// Called once, before anything else can reach the cluster.
    fn add_state(&self, _cluster: &mut Cluster) {}

    /// Pollers and other loops. Each runs beside the sampler and apart from it, until the cluster stops.
    fn tasks(&self, _cluster: &Arc<Cluster>) -> Vec<Task> {
        Vec::new()
    }

    /// Sees each new sample before it is published. It must not wait for anything.
    fn on_sample(&self, _cluster: &Cluster, _sample: &mut Sample, _started: Instant) {}

    /// Refuses the removal of a cluster that the subject still needs.
    fn check_removal(&self, _definitions: &Definitions, _cluster_id: &str) -> Result<()> {
        Ok(())
    }

    /// Deletes the subject's definitions that belong to a cluster, in the transaction that removes the cluster.
    fn edits_on_removal(&self, _definitions: &Definitions, _cluster_id: &str) -> Result<Vec<Edit>> {
        Ok(Vec::new())
    }
}

pub(crate) type Subjects = Arc<[Arc<dyn ClusterSubject>]>;

pub struct ClusterSupervisor {
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) subjects: Subjects,
    metrics: KafkaMetrics,
    supervised: Mutex<Supervised>,
}

#[derive(Default)]
struct Supervised {
    /// The generation of the definitions that the clusters were last compared with.
    generation: Option<i64>,
    clusters: BTreeMap<String, RunningCluster>,
}

/// Dropping it ends the cluster's tasks. A change that is being applied goes on.
struct RunningCluster {
    cluster: Arc<Cluster>,
    registered: Option<SealedConnection>,
    _tasks: Vec<AbortOnDrop>,
}

impl ClusterSupervisor {
    /// Gives each configured cluster its id, and starts every cluster.
    pub async fn start(
        clusters: &Arc<Clusters>,
        subjects: Vec<Arc<dyn ClusterSubject>>,
    ) -> Result<Arc<Self>> {
        let supervisor = Arc::new(Self {
            clusters: clusters.clone(),
            subjects: subjects.into(),
            metrics: KafkaMetrics::new(&clusters.instance.metrics)?,
            supervised: Mutex::default(),
        });
        let store_new_clusters = |definitions: &Definitions| {
            let stored = definitions.set::<StoredClusters>();
            let new =
                clusters.configured.iter().filter(|configured| stored.named(&configured.name).is_none());
            let edits = new.map(|configured| StoredCluster::new(&configured.name).put());
            Ok(DefinitionUpdate::unaudited(edits.collect::<Result<_>>()?))
        };
        clusters.instance.update_definitions(None, store_new_clusters).await?;
        supervisor.reconcile();
        clusters.instance.tasks.0.spawn(supervisor.clone().follow_definitions());
        Ok(supervisor)
    }

    async fn follow_definitions(self: Arc<Self>) {
        loop {
            tokio::time::sleep(REFRESH_INTERVAL).await;
            // /readyz reports a database that is down.
            let _ = self.clusters.instance.definitions().await;
            self.reconcile();
        }
    }

    /// Brings the running clusters into line with the latest definitions. It costs little if those have not changed.
    pub fn reconcile(&self) {
        let instance = &self.clusters.instance;
        let mut supervised = self.supervised.lock();
        let definitions = instance.definition_cache.latest();
        if supervised.generation.replace(definitions.generation) == Some(definitions.generation) {
            return;
        }
        let mut before = std::mem::take(&mut supervised.clusters);
        for stored in definitions.set::<StoredClusters>().values() {
            let registered =
                stored.connection.as_ref().filter(|_| self.clusters.configured(&stored.name).is_none());
            let unchanged = before.remove(&stored.name).filter(|running| {
                running.cluster.id == stored.id && running.registered.as_ref() == registered
            });
            if let Some(running) = unchanged.or_else(|| self.run(stored, registered)) {
                supervised.clusters.insert(stored.name.clone(), running);
            }
        }
        let running =
            supervised.clusters.iter().map(|(name, running)| (name.clone(), running.cluster.clone()));
        *self.clusters.running.write() = running.collect();
        for name in before.into_keys() {
            instance.signals.send(Invalidation::of_everything_in(&name));
        }
    }

    fn run(&self, stored: &StoredCluster, registered: Option<&SealedConnection>) -> Option<RunningCluster> {
        let instance = &self.clusters.instance;
        let (config, opened) = match (self.clusters.configured(&stored.name), registered) {
            (Some(configured), _) => (&configured.connection, Ok(configured.connection.clone())),
            (None, Some(sealed)) => (&sealed.config, sealed.open(&instance.sealer, &stored.id)),
            (None, None) => return None,
        };
        let usable =
            opened.and_then(|config| Ok((config.rotating(ConnectionConfig::security)?, config.registry()?)));
        let (security, registry) = usable.unwrap_or_else(|cause| {
            (Rotating::fixed(Security { unusable: Some(cause), ..Default::default() }), None)
        });
        let security = Arc::new(move || security.current());
        let bootstrap = config.addresses();
        let client = Client::new(&bootstrap, security, self.metrics.broker_observer(&stored.name));
        let mut cluster = Cluster::new(stored, bootstrap, client, registry, &self.clusters);
        self.subjects.iter().for_each(|subject| subject.add_state(&mut cluster));
        let cluster = Arc::new(cluster);

        let sampler: Task =
            Box::pin(run_sampler(cluster.clone(), self.metrics.clone(), self.subjects.clone()));
        let tasks =
            [sampler].into_iter().chain(self.subjects.iter().flat_map(|subject| subject.tasks(&cluster)));
        let tasks = tasks.map(|task| AbortOnDrop(instance.tasks.0.spawn(task).abort_handle())).collect();
        Some(RunningCluster { cluster, registered: registered.cloned(), _tasks: tasks })
    }
}
