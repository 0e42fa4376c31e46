//! Writes history and evaluates alerts, on the one instance that holds the cluster's lease.

use std::sync::Arc;
use std::time::Duration;

use crate::alerts::Evaluator;
use crate::clusters::{Cluster, Estate};
use crate::history::Recorder;
use crate::lease::Lease;

const LOOK_EVERY: Duration = Duration::from_secs(1);

pub(crate) async fn keep_books(cluster: Arc<Cluster>, estate: Arc<Estate>) {
    let mut lease = Lease::new(
        format!("monitoring of {}", cluster.id),
        cluster.instance.clone(),
        cluster.database.clone(),
    );
    let (mut outlooks, mut recorder, mut evaluator) =
        (cluster.outlook.subscribe(), Recorder::default(), Evaluator::default());
    loop {
        let _ = tokio::time::timeout(LOOK_EVERY, outlooks.changed()).await;
        let outlook = outlooks.borrow_and_update().clone();
        if outlook.at == 0 {
            continue;
        }
        let minute = recorder.next_minute(&cluster, &outlook);
        let is_held = lease.is_held().await;
        // The store logs its failures. Alerts are tried again in a moment, and history gets a gap.
        let evaluated_at = match is_held {
            true => evaluator.evaluate(&cluster, &estate, &outlook).await.ok(),
            false if lease.is_in_doubt => None,
            false => evaluated_elsewhere(&cluster).await,
        };
        cluster.evaluation.lock().note(evaluated_at);
        if let Some(minute) = minute.filter(|_| is_held) {
            let _ = cluster.database.run(move |store| crate::history::append(store, &minute)).await;
        }
    }
}

async fn evaluated_elsewhere(cluster: &Cluster) -> Option<i64> {
    let id = cluster.id.clone();
    let stored = cluster.database.run(move |store| Ok(store.alerts_evaluated_at(&id))).await;
    Some(stored.ok()?.ok()?.unwrap_or(0))
}
