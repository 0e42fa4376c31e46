//! The service of formats and masks, and what it keeps about each cluster.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use weir_base::Instance;
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::supervision::ClusterSubject;

use super::producer_profile::ProducerProfileCache;
use super::unmasking::RecentUnmaskings;
use crate::schemas::{Codec, Registry};

pub(crate) struct FormatState {
    pub registry: Option<Arc<Registry>>,
    /// Compiled schemas by name, each with the generation of the definitions that it came from.
    pub uploaded: Mutex<HashMap<String, (i64, Arc<Codec>)>>,
    pub unmaskings: RecentUnmaskings,
    pub producer_profiles: ProducerProfileCache,
}

impl FormatState {
    pub fn of(cluster: &Cluster) -> &Self {
        cluster.state()
    }
}

/// None if the cluster has no schema registry.
pub fn schema_registry(cluster: &Cluster) -> Option<Arc<Registry>> {
    FormatState::of(cluster).registry.clone()
}

impl ClusterSubject for FormatService {
    fn add_state(&self, cluster: &mut Cluster) {
        let registry = cluster.schema_registry.clone().map(|connection| Arc::new(Registry::new(connection)));
        cluster.add_state(FormatState {
            registry,
            uploaded: Mutex::default(),
            unmaskings: RecentUnmaskings::default(),
            producer_profiles: ProducerProfileCache::default(),
        });
    }
}

/// Reads and edits clusters' formats, masks and uploaded schemas.
pub struct FormatService {
    pub(super) instance: Arc<Instance>,
    pub(super) clusters: Arc<Clusters>,
}

impl FormatService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone() }
    }
}
