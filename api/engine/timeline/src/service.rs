//! The service of timelines.

use std::sync::Arc;

use weir_base::{Result, Scope};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::supervision::{ClusterSubject, Task};
use weir_model::timeline::{EventFilter, TimelineEvent};
use weir_model::{ListQuery, Page};

use crate::access::AccessCache;
use crate::reading::{self, Focus};
use crate::watching::{OtherSubjects, run_watching};

pub struct TimelineService {
    clusters: Arc<Clusters>,
    others: OtherSubjects,
    round_seconds: prometheus::HistogramVec,
}

impl TimelineService {
    pub fn new(clusters: &Arc<Clusters>, others: OtherSubjects) -> Result<Self> {
        let round_seconds = clusters.instance.metrics.histogram(
            "weir_timeline_round_duration_seconds",
            "Time of a look for what has changed, which follows a sampling pass.",
            &["cluster"],
        )?;
        Ok(Self { clusters: clusters.clone(), others, round_seconds })
    }

    pub async fn list_events(
        &self,
        scope: &Scope,
        cluster: &str,
        focus: Focus<'_>,
        filter: &EventFilter,
        query: &ListQuery,
    ) -> Result<Page<TimelineEvent>> {
        reading::page(&self.clusters.find(scope, cluster)?, scope, focus, filter, query).await
    }
}

impl ClusterSubject for TimelineService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(AccessCache::default());
        cluster.add_state(self.others.clone());
    }

    fn tasks(&self, cluster: &Arc<Cluster>) -> Vec<Task> {
        let round_seconds = self.round_seconds.with_label_values(&[&cluster.name]);
        vec![Box::pin(run_watching(cluster.clone(), round_seconds))]
    }
}
