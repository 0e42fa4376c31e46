//! The clusters that Weir watches.

mod estate;
mod health;
mod search;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};
use weir_model::clusters::SamplingPass;
use weir_protocol::{Address, Budget, Client};

use crate::database::Database;
use crate::groups::CommitWatch;
use crate::sampling::Sample;
use crate::signals::Difference;
use crate::wording::{listed, quoted};
use crate::{Engine, Error, ErrorKind, Options, Result, Scope};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClusterOptions {
    pub name: String,
    pub bootstrap: Vec<Address>,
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
    /// Newest first.
    pub passes: Mutex<VecDeque<SamplingPass>>,
    /// Held while a sample is brought up to date and published.
    pub publishing: tokio::sync::Mutex<()>,
    pub commits: CommitWatch,
    pub database: Database,
    pub instance: Arc<str>,
    pub signals: broadcast::Sender<Arc<Difference>>,
}

impl Cluster {
    pub fn new(id: String, cluster: &ClusterOptions, options: &Options, engine: &Engine) -> Self {
        Self {
            id,
            name: cluster.name.clone(),
            bootstrap: cluster.bootstrap.clone(),
            client: Client::new(&cluster.bootstrap, engine.metrics.broker_observer(&cluster.name)),
            sample_interval: options.sample_interval,
            live_deadline: options.live_deadline,
            sampled: watch::Sender::new(None),
            passes: Mutex::default(),
            publishing: Default::default(),
            commits: CommitWatch::new(),
            database: engine.database.clone(),
            instance: engine.instance.clone(),
            signals: engine.signals.clone(),
        }
    }

    pub fn live_budget(&self) -> Budget {
        Budget::new(self.live_deadline)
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

    fn why_not_sampled(&self) -> String {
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
        self.clusters.get(name).filter(|_| scope.clusters.contains(name)).cloned().ok_or_else(|| {
            let detail =
                format!("There is no cluster {}. Check the name against the list of clusters.", quoted(name));
            Error::not_found("cluster_not_found", detail)
        })
    }

    pub(crate) async fn sample(&self, scope: &Scope, cluster: &str) -> Result<Arc<Sample>> {
        self.cluster(scope, cluster)?.sample().await
    }

    async fn catch_up(&self, scope: &Scope) {
        futures_util::future::join_all(self.visible_clusters(scope).map(Cluster::catch_up)).await;
    }

    fn visible_clusters(&self, scope: &Scope) -> impl Iterator<Item = &Arc<Cluster>> {
        self.clusters.values().filter(|cluster| scope.clusters.contains(&cluster.name))
    }
}
