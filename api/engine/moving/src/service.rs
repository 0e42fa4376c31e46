//! The service whose methods the other modules add.

use std::sync::Arc;
use std::time::Duration;

use weir_base::Instance;
use weir_base::limits::ConcurrencyLimit;
use weir_changes::Changes;
use weir_cluster::clusters::Clusters;

use crate::turns::Turns;

pub struct MovingService {
    pub(crate) instance: Arc<Instance>,
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) changes: Arc<Changes>,
    /// Each of these may read a whole topic.
    pub(crate) scans: ConcurrencyLimit,
    pub(crate) parts: ConcurrencyLimit,
    pub(crate) turns: Turns,
}

impl MovingService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self {
            instance: clusters.instance.clone(),
            clusters: clusters.clone(),
            changes: changes.clone(),
            scans: ConcurrencyLimit::new(
                6,
                "previews of republications and counts of dead letters",
                Duration::from_secs(5),
            ),
            parts: ConcurrencyLimit::new(4, "parts of restores", Duration::from_secs(5)),
            turns: Turns::default(),
        }
    }
}
