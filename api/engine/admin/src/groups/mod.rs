//! Consumer groups: their subscriptions, their lag, and changes to them.

mod changes;
mod consuming_groups;
mod lists;
mod live;
mod present;

use std::sync::Arc;
use std::time::Instant;

use weir_base::Instance;
use weir_changes::Changes;
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::samples::Sample;
use weir_cluster::supervision::ClusterSubject;

use self::changes::CommitWatch;
pub(crate) use self::changes::{DeleteOffsets, RemoveMember};
pub use self::changes::{MoveOffsets, plan_record_skip, read_offset_file};
pub use self::consuming_groups::readers_by_topic;
pub(crate) use self::consuming_groups::{ConsumingGroup, OffsetsToDelete, consuming_groups_of};

/// Reads and changes consumer groups.
pub struct GroupService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl GroupService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), changes: changes.clone() }
    }
}

impl ClusterSubject for GroupService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(CommitWatch::new());
    }

    fn on_sample(&self, cluster: &Cluster, sample: &mut Sample, started: Instant) {
        cluster.state::<CommitWatch>().observe_sample(sample, started);
    }
}
