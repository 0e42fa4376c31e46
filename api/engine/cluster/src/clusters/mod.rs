//! A cluster that this instance watches, and the set of them.

mod catch_up;
mod record_settings;
mod service;
mod stored;

use std::any::{Any, TypeId};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use weir_base::wording::listed;
use weir_base::{Error, ErrorKind, Instance, Result, Scope};
use weir_model::clusters::{Health, SamplingPass};
use weir_model::connections::Policy;
use weir_model::decoding::RecordSettings;
use weir_protocol::{Address, Budget, Client, TopicMetadata};

pub use self::record_settings::StoredSettings;
pub use self::service::{ClusterOptions, Clusters};
pub(crate) use self::stored::{StoredCluster, StoredPolicy, policy_contents};
pub use self::stored::{StoredClusters, add_definitions};
use crate::connections::ServiceConnection;
use crate::samples::{Sample, assess_health};

pub struct Cluster {
    /// Weir's own id, which stored rows and cursors refer to.
    pub id: String,
    pub name: String,
    pub instance: Arc<Instance>,
    pub bootstrap: Vec<Address>,
    pub client: Client,
    pub schema_registry: Option<ServiceConnection>,
    pub sample_interval: Duration,
    pub live_deadline: Duration,
    /// It is None until the first pass ends, and an error until one succeeds.
    pub sampled: watch::Sender<Option<weir_protocol::Result<Arc<Sample>>>>,
    /// Asks for the next sample before it is due.
    pub sample_requested: tokio::sync::Notify,
    /// The newest comes first.
    pub(crate) passes: Mutex<VecDeque<SamplingPass>>,
    /// Held while a sample is brought up to date and published.
    publishing: tokio::sync::Mutex<()>,
    /// The part of its policy that weir.yaml sets.
    pub(crate) configured_policy: Policy,
    pub configured_records: RecordSettings,
    /// What subjects keep about this cluster, each under a type of its own.
    state: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
}

impl Cluster {
    pub(crate) fn new(
        stored: &StoredCluster,
        bootstrap: Vec<Address>,
        client: Client,
        schema_registry: Option<ServiceConnection>,
        clusters: &Clusters,
    ) -> Self {
        let configured = clusters.configured(&stored.name);
        Self {
            id: stored.id.clone(),
            name: stored.name.clone(),
            instance: clusters.instance.clone(),
            bootstrap,
            client,
            schema_registry,
            sample_interval: clusters.sample_interval,
            live_deadline: clusters.live_deadline,
            sampled: watch::Sender::new(None),
            sample_requested: Default::default(),
            passes: Mutex::default(),
            publishing: Default::default(),
            configured_policy: configured.map(|configured| configured.policy.clone()).unwrap_or_default(),
            configured_records: configured.map(|configured| configured.records.clone()).unwrap_or_default(),
            state: HashMap::new(),
        }
    }

    /// The state lasts until the cluster is removed or its connection is changed.
    pub fn add_state<T: Any + Send + Sync>(&mut self, state: T) {
        self.state.insert(TypeId::of::<T>(), Box::new(state));
    }

    /// Asking for state that no subject has added is a bug, and panics.
    pub fn state<T: Any>(&self) -> &T {
        let state = self.state.get(&TypeId::of::<T>()).and_then(|state| state.downcast_ref());
        state.expect("a subject adds its state before a cluster starts")
    }

    pub fn live_budget(&self) -> Budget {
        Budget::new(self.live_deadline)
    }

    pub fn health(&self, sample: &Sample, scope: &Scope) -> Health {
        assess_health(sample, scope, self.cluster_id_mismatch(sample.kafka_id.as_deref()))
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
