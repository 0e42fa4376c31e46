//! Runs the monitoring of each cluster. Only the instance that holds its lease writes history and evaluates alerts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use weir_alerts::{Alerts, ClusterReadings, Evaluator, evaluation_status};
use weir_base::lease::Lease;
use weir_cluster::clusters::Cluster;
use weir_cluster::supervision::{ClusterSubject, Task};

use crate::broker_metrics::{MetricEndpoints, ScrapedBrokers, run_scraping};
use crate::history::Recorder;
use crate::series;
use crate::snapshots::{InspectRecords, MonitoringSnapshot, MonitoringState, run_monitoring};
use crate::status::Timing;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub struct MonitoringService {
    alerts: Arc<Alerts>,
    /// The period over which a group's trend is evaluated.
    status_window: Duration,
    inspect_records: InspectRecords,
    /// By the cluster's name.
    metric_endpoints: HashMap<String, MetricEndpoints>,
}

impl MonitoringService {
    pub fn new(
        alerts: &Arc<Alerts>,
        status_window: Duration,
        metric_endpoints: HashMap<String, MetricEndpoints>,
        inspect_records: InspectRecords,
    ) -> Self {
        Self { alerts: alerts.clone(), status_window, inspect_records, metric_endpoints }
    }
}

impl ClusterSubject for MonitoringService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(MonitoringState {
            snapshots: tokio::sync::watch::Sender::new(MonitoringSnapshot::empty().clone()),
            timing: Timing::new(self.status_window, cluster.sample_interval),
            inspect_records: self.inspect_records,
        });
        cluster.add_state(ScrapedBrokers::new(self.metric_endpoints.get(&cluster.name).cloned()));
    }

    fn tasks(&self, cluster: &Arc<Cluster>) -> Vec<Task> {
        vec![
            Box::pin(run_monitoring(cluster.clone())),
            Box::pin(run_scraping(cluster.clone())),
            Box::pin(record_history_and_alerts(cluster.clone(), self.alerts.clone())),
        ]
    }
}

async fn record_history_and_alerts(cluster: Arc<Cluster>, alerts: Arc<Alerts>) {
    let mut lease = Lease::new(format!("monitoring of {}", cluster.id), &cluster.instance);
    let mut snapshots = MonitoringState::of(&cluster).snapshots.subscribe();
    let mut recorder = Recorder::default();
    let mut evaluator = Evaluator::default();
    loop {
        let _ = tokio::time::timeout(CHECK_INTERVAL, snapshots.changed()).await;
        if snapshots.borrow().at == 0 {
            continue;
        }
        let is_held = lease.is_held().await;
        // Nothing is awaited between this and the readings, so both are of the same snapshot.
        let monitoring = snapshots.borrow_and_update().clone();
        let readings = is_held.then(|| ClusterReadings::take(&alerts, &cluster, monitoring.at));
        let minute = recorder.next_minute(&cluster, &monitoring);
        // The store logs its failures. Alerts are tried again in a moment, and history gets a gap.
        let evaluated_at = match readings {
            Some(readings) => evaluator.evaluate(&cluster, &alerts, &readings).await.ok(),
            None if lease.is_in_doubt => None,
            None => evaluated_elsewhere(&cluster).await,
        };
        evaluation_status(&cluster).record(evaluated_at);
        if let Some(minute) = minute.filter(|_| is_held) {
            let _ = cluster.instance.database.run(move |store| series::append(store, &minute)).await;
            let _ = monitoring.usage.save(&cluster).await;
        }
    }
}

async fn evaluated_elsewhere(cluster: &Cluster) -> Option<i64> {
    let id = cluster.id.clone();
    let stored = cluster.instance.database.run(move |store| Ok(store.alerts_evaluated_at(&id))).await;
    Some(stored.ok()?.ok()?.unwrap_or(0))
}
