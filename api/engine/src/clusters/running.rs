//! Keeps the clusters that this instance watches in step with its configuration and the store.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::broadcast;

use super::{Cluster, ClusterOptions, Listing};
use crate::access::Actor;
use crate::alerts::ChannelStates;
use crate::connections::{Sealed, Sealer};
use crate::database::Database;
use crate::directory::{Amendment, Directory, Keeper};
use crate::metrics::Metrics;
use crate::signals::Difference;
use crate::sources::Shelves;
use crate::status::Timing;
use crate::tasks::AbortOnDrop;
use crate::web::Web;
use crate::{AlertOptions, monitoring};
use crate::{Result, changes, sampling};

const LOOK_EVERY: Duration = Duration::from_secs(1);

pub(crate) struct Estate {
    pub database: Database,
    pub keeper: Arc<Keeper>,
    pub sealer: Arc<Sealer>,
    /// Tells this process from others that share its database.
    pub instance: Arc<str>,
    pub metrics: Arc<Metrics>,
    pub signals: broadcast::Sender<Arc<Difference>>,
    pub sample_interval: Duration,
    pub live_deadline: Duration,
    /// A name here wins over a registered one.
    pub configured: Vec<ClusterOptions>,
    pub watched: RwLock<Watched>,
    pub timing: Timing,
    pub alerts: AlertOptions,
    /// At most a second old, while the database answers.
    pub channels: RwLock<ChannelStates>,
    pub shelves: Arc<Shelves>,
    pub public_url: String,
    /// For notifications. It is made when the first is sent.
    pub web: OnceLock<Result<Web, String>>,
}

#[derive(Default)]
pub(crate) struct Watched {
    generation: Option<i64>,
    clusters: BTreeMap<String, Running>,
}

/// Dropping it ends the cluster's sampling. A change that is being applied goes on.
struct Running {
    cluster: Arc<Cluster>,
    registered: Option<Sealed>,
    _tasks: [AbortOnDrop; 4],
}

impl Estate {
    /// Gives each configured cluster its id, and starts watching.
    pub async fn start(self: &Arc<Self>) -> Result<()> {
        let listing = |directory: &Directory| {
            let unlisted = self
                .configured
                .iter()
                .filter(|configured| directory.listing_named(&configured.name).is_none());
            Ok(Amendment::unaudited(
                unlisted.map(|configured| Listing::new(&configured.name).put()).collect::<Result<_>>()?,
            ))
        };
        self.amend(None, listing).await?;
        let estate = self.clone();
        self.database.tasks.0.spawn(async move {
            loop {
                tokio::time::sleep(LOOK_EVERY).await;
                // /readyz reports a database that is down.
                let _ = estate.directory().await;
            }
        });
        Ok(())
    }

    /// As the store has it now, with its clusters running.
    pub async fn directory(self: &Arc<Self>) -> Result<Arc<Directory>> {
        let directory = self.keeper.current().await?;
        if self.watched.read().generation != Some(directory.generation) {
            self.reconcile();
        }
        Ok(directory)
    }

    /// Gives the directory afterwards.
    pub async fn amend(
        self: &Arc<Self>,
        actor: Option<&Actor>,
        plan: impl Fn(&Directory) -> Result<Amendment>,
    ) -> Result<Arc<Directory>> {
        self.keeper.amend(actor, plan).await?;
        self.directory().await
    }

    pub fn cluster(&self, name: &str) -> Option<Arc<Cluster>> {
        self.watched.read().clusters.get(name).map(|running| running.cluster.clone())
    }

    pub fn clusters(&self) -> Vec<Arc<Cluster>> {
        self.watched.read().clusters.values().map(|running| running.cluster.clone()).collect()
    }

    pub fn web(&self) -> Result<&Web, String> {
        self.web.get_or_init(|| Web::new(&[])).as_ref().map_err(Clone::clone)
    }

    pub fn configured(&self, name: &str) -> Option<&ClusterOptions> {
        self.configured.iter().find(|configured| configured.name == name)
    }

    fn reconcile(self: &Arc<Self>) {
        let mut watched = self.watched.write();
        let (directory, mut before) = (self.keeper.latest(), std::mem::take(&mut watched.clusters));
        for listing in directory.clusters.values() {
            let registered = listing.connection.as_ref().filter(|_| self.configured(&listing.name).is_none());
            let kept = before.remove(&listing.name).filter(|running| {
                running.cluster.id == listing.id && running.registered.as_ref() == registered
            });
            watched.clusters.extend(
                kept.or_else(|| self.run(listing, registered)).map(|running| (listing.name.clone(), running)),
            );
        }
        watched.generation = Some(directory.generation);
        let _ = self.signals.send(Arc::new(Difference::of_definitions()));
        for name in before.into_keys() {
            let _ = self.signals.send(Arc::new(Difference::between(&name, None, None)));
        }
    }

    fn run(self: &Arc<Self>, listing: &Listing, registered: Option<&Sealed>) -> Option<Running> {
        let (route, opened) = match (self.configured(&listing.name), registered) {
            (Some(configured), _) => (&configured.route, Ok(configured.route.clone())),
            (None, Some(sealed)) => (&sealed.route, self.sealer.open(&listing.id, sealed)),
            (None, None) => return None,
        };
        let usable = opened.and_then(|route| Ok((route.security()?, route.registry()?)));
        let (security, registry) = usable.unwrap_or_else(|cause| {
            (weir_protocol::Security { unusable: Some(cause), ..Default::default() }, None)
        });
        let cluster = Arc::new(Cluster::new(listing, route.addresses(), security, registry, self));
        let runtime = &self.database.tasks.0;
        let sampling = runtime.spawn(sampling::keep_sampling(cluster.clone(), self.metrics.clone()));
        let sweeping = runtime.spawn(changes::keep_sweeping(cluster.clone()));
        let monitoring = runtime.spawn(monitoring::keep_monitoring(cluster.clone()));
        let keeping = runtime.spawn(monitoring::keep_books(cluster.clone(), self.clone()));
        Some(Running {
            cluster,
            registered: registered.cloned(),
            _tasks: [sampling, sweeping, monitoring, keeping].map(|task| AbortOnDrop(task.abort_handle())),
        })
    }
}
