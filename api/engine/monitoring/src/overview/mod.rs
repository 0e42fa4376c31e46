//! Every cluster at a glance, and what needs attention in each.

mod clusters;
mod concerns;

use std::sync::Arc;

use weir_alerts::Alerts;
use weir_base::Scope;
use weir_cluster::clusters::{Cluster, Clusters};
use weir_model::promises::Concern;

/// Sums clusters up for the front pages.
pub struct OverviewService {
    clusters: Arc<Clusters>,
    alerts: Arc<Alerts>,
    further_concerns: FindConcerns,
}

/// What needs attention in a subject that this crate does not know. It must not wait for anything.
pub type FindConcerns = fn(&Cluster, &Scope) -> Vec<Concern>;

impl OverviewService {
    pub fn new(clusters: &Arc<Clusters>, alerts: &Arc<Alerts>, further_concerns: FindConcerns) -> Self {
        Self { clusters: clusters.clone(), alerts: alerts.clone(), further_concerns }
    }
}
