//! Every cluster at a glance, and what needs attention in each.

mod clusters;
mod concerns;

use std::sync::Arc;

use weir_alerts::Alerts;
use weir_cluster::clusters::Clusters;

/// Sums clusters up for the front pages.
pub struct OverviewService {
    clusters: Arc<Clusters>,
    alerts: Arc<Alerts>,
}

impl OverviewService {
    pub fn new(clusters: &Arc<Clusters>, alerts: &Arc<Alerts>) -> Self {
        Self { clusters: clusters.clone(), alerts: alerts.clone() }
    }
}
