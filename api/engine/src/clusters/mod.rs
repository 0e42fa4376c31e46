//! The clusters that Weir watches.

mod estate;
mod health;
mod listing;
mod policy;
mod registry;
mod running;
mod search;

pub(crate) use listing::Listing;
pub(crate) use running::Estate;

use crate::alerts::Evaluation;
use crate::connections::Route;
use crate::connections::Sealer;
use crate::decoding::Liftings;
use crate::directory::Keeper;
use crate::monitoring::Outlook;
use crate::records::KnownHabits;
use crate::scanning::Throttle;
use crate::schemas::{Codec, Registry};
use crate::sources::Shelves;
use crate::status::Timing;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use weir_model::connections::Policy;
use weir_model::decoding::RecordSettings;
use weir_protocol::Security;

use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};
use weir_model::clusters::{Health, SamplingPass};
use weir_protocol::{Address, Budget, Client, TopicMetadata};

use crate::database::Database;
use crate::groups::CommitWatch;
use crate::sampling::Sample;
use crate::signals::Difference;
use crate::wording::{listed, quoted};
use crate::{Engine, Error, ErrorKind, Result, Scope};

/// A cluster from weir.yaml or from the flags.
pub struct ClusterOptions {
    pub name: String,
    pub route: Route,
    pub policy: Policy,
    pub records: RecordSettings,
}

pub(crate) struct Cluster {
    /// Weir's own id, which stored rows and cursors refer to.
    pub id: String,
    pub name: String,
    pub bootstrap: Vec<Address>,
    pub client: Client,
    pub sample_interval: Duration,
    pub live_deadline: Duration,
    /// None until the first pass ends; an error until one succeeds.
    pub sampled: watch::Sender<Option<weir_protocol::Result<Arc<Sample>>>>,
    pub outlook: watch::Sender<Arc<Outlook>>,
    pub timing: Timing,
    pub evaluation: Mutex<Evaluation>,
    /// Asks for the next sample before it is due.
    pub hurry: tokio::sync::Notify,
    /// Newest first.
    pub passes: Mutex<VecDeque<SamplingPass>>,
    /// Held while a sample is brought up to date and published.
    pub publishing: tokio::sync::Mutex<()>,
    pub commits: CommitWatch,
    /// What the configuration fixes of its policy.
    fixed: Policy,
    pub fixed_records: RecordSettings,
    pub registry: Option<Arc<Registry>>,
    /// Compiled schemas by name, each with the generation of the directory that it came from.
    pub uploaded: Mutex<HashMap<String, (i64, Arc<Codec>)>>,
    pub throttle: Throttle,
    pub liftings: Liftings,
    pub habits: KnownHabits,
    pub keeper: Arc<Keeper>,
    pub sealer: Arc<Sealer>,
    pub shelves: Arc<Shelves>,
    pub database: Database,
    pub instance: Arc<str>,
    pub signals: broadcast::Sender<Arc<Difference>>,
}

impl Cluster {
    fn new(
        listing: &Listing,
        bootstrap: Vec<Address>,
        security: Security,
        registry: Option<Registry>,
        estate: &Estate,
    ) -> Self {
        let configured = estate.configured(&listing.name);
        Self {
            id: listing.id.clone(),
            name: listing.name.clone(),
            client: Client::new(&bootstrap, security, estate.metrics.broker_observer(&listing.name)),
            bootstrap,
            sample_interval: estate.sample_interval,
            live_deadline: estate.live_deadline,
            fixed: configured.map(|configured| configured.policy.clone()).unwrap_or_default(),
            fixed_records: configured.map(|configured| configured.records.clone()).unwrap_or_default(),
            registry: registry.map(Arc::new),
            uploaded: Mutex::default(),
            throttle: Throttle::default(),
            liftings: Liftings::default(),
            habits: KnownHabits::default(),
            keeper: estate.keeper.clone(),
            sealer: estate.sealer.clone(),
            shelves: estate.shelves.clone(),
            sampled: watch::Sender::new(None),
            passes: Mutex::default(),
            outlook: watch::Sender::new(Outlook::empty().clone()),
            timing: estate.timing,
            evaluation: Mutex::new(Evaluation::new()),
            hurry: Default::default(),
            publishing: Default::default(),
            commits: CommitWatch::new(),
            database: estate.database.clone(),
            instance: estate.instance.clone(),
            signals: estate.signals.clone(),
        }
    }

    pub fn live_budget(&self) -> Budget {
        Budget::new(self.live_deadline)
    }

    pub fn health(&self, sample: &Sample, scope: &Scope) -> Health {
        health::assess(sample, scope, self.impostor(sample.kafka_id.as_deref()))
    }

    /// As far as the sample knows.
    pub fn is_compacted(&self, topic: &TopicMetadata) -> bool {
        self.latest_sample()
            .is_some_and(|sample| sample.same_topic(topic).is_some_and(|topic| topic.policy.compacts()))
    }

    pub fn latest_sample(&self) -> Option<Arc<Sample>> {
        self.sampled.borrow().clone()?.ok()
    }

    /// The latest sample, with every change in it. Just after a start, it waits a moment for the first.
    pub async fn sample(self: &Arc<Self>) -> Result<Arc<Sample>> {
        let mut sampled = self.sampled.subscribe();
        let _ = tokio::time::timeout(self.live_deadline, sampled.wait_for(Option::is_some)).await;
        self.catch_up().await;
        self.latest_sample()
            .ok_or_else(|| Error::new(ErrorKind::Unavailable, "not_sampled", self.why_not_sampled()))
    }

    pub fn why_not_sampled(&self) -> String {
        match &*self.sampled.borrow() {
            Some(Err(cause)) => {
                format!("Weir has not been able to read this cluster: {cause}. It keeps trying.")
            }
            _ => {
                format!("Weir is reading this cluster for the first time, from {}.", listed(&self.bootstrap))
            }
        }
    }
}

impl Engine {
    pub(crate) fn cluster(&self, scope: &Scope, name: &str) -> Result<Arc<Cluster>> {
        self.estate.cluster(name).filter(|_| scope.sees_cluster(name)).ok_or_else(|| not_found(name))
    }

    pub(crate) async fn sample(&self, scope: &Scope, cluster: &str) -> Result<Arc<Sample>> {
        self.cluster(scope, cluster)?.sample().await
    }

    /// Each with its sample brought up to date.
    async fn visible_clusters(&self, scope: &Scope) -> Vec<Arc<Cluster>> {
        let mut clusters = self.estate.clusters();
        clusters.retain(|cluster| scope.sees_cluster(&cluster.name));
        futures_util::future::join_all(clusters.iter().map(Cluster::catch_up)).await;
        clusters
    }
}

pub(crate) fn not_found(name: &str) -> Error {
    let detail =
        format!("There is no cluster {}. Check the name against the list of clusters.", quoted(name));
    Error::not_found("cluster_not_found", detail)
}
