//! Records a point a minute for each series, and makes charts of them.

mod charts;
mod range;
mod recording;

use std::sync::Arc;

use weir_cluster::clusters::Clusters;

pub(crate) use self::recording::Recorder;

/// Makes charts from the stored history.
pub struct HistoryService {
    clusters: Arc<Clusters>,
}

impl HistoryService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { clusters: clusters.clone() }
    }
}
