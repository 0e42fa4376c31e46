//! The service of subjects. Each of the other modules adds its own methods.

use std::sync::Arc;
use std::time::Duration;

use weir_base::Instance;
use weir_base::limits::ConcurrencyLimit;
use weir_changes::Changes;
use weir_cluster::clusters::Clusters;

/// Lists subjects, shows and compares their schemas, checks new ones, and previews changes to them.
pub struct SubjectService {
    pub(crate) instance: Arc<Instance>,
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) changes: Arc<Changes>,
    /// A check, a comparison and a page of states each send many requests to the registry.
    pub(crate) long_reads: ConcurrencyLimit,
}

impl SubjectService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self {
            instance: clusters.instance.clone(),
            clusters: clusters.clone(),
            changes: changes.clone(),
            long_reads: ConcurrencyLimit::new(
                16,
                "checks and comparisons of schemas",
                Duration::from_secs(2),
            ),
        }
    }
}
