//! After each sample, the instance that holds the lease compares the cluster with its baseline. It runs beside the
//! sampling, so it never delays a pass.

mod access;
mod attribution;
mod baseline;
mod brokers;
mod connectors;
mod members;
mod offsets;
mod pacing;
mod schemas;
mod settings;
mod topics;
mod watcher;

use std::sync::Arc;
use std::time::Duration;

use weir_base::lease::Lease;
use weir_base::signals::Invalidation;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::Sample;

pub use self::connectors::{ConnectPoll, PolledConnector};
use self::watcher::Watcher;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const MIN_ROUND_INTERVAL: Duration = Duration::from_millis(500);

/// What the timeline needs of subjects that it can't import.
#[derive(Clone)]
pub struct OtherSubjects {
    pub connect_polls: fn(&Cluster) -> Vec<ConnectPoll>,
    /// Weir's sources commit to groups that start with this.
    pub own_group_prefix: String,
}

pub(crate) async fn run_watching(cluster: Arc<Cluster>, round_seconds: prometheus::Histogram) {
    let mut lease = Lease::new(format!("timeline of {}", cluster.id), &cluster.instance);
    let mut samples = cluster.sampled.subscribe();
    let mut watcher = None::<Watcher>;
    loop {
        let _ = tokio::time::timeout(CHECK_INTERVAL, samples.changed()).await;
        let Some(sample) = cluster.latest_sample() else { continue };
        if !lease.is_held().await {
            watcher = None;
            continue;
        }
        if watcher.as_mut().is_some_and(|watcher| !watcher.has_use_for(&sample)) {
            continue;
        }
        let timer = round_seconds.start_timer();
        // Each round runs in its own task, so that a panic in one does not end the watching.
        let round = tokio::spawn(run_round(cluster.clone(), watcher.take(), sample));
        watcher = round.await.unwrap_or_else(|fault| {
            tracing::error!(cluster = cluster.name, %fault, "a round of the timeline failed");
            None
        });
        drop(timer);
        tokio::time::sleep(MIN_ROUND_INTERVAL).await;
    }
}

/// If the round is not written, the watcher is dropped. The next records a gap and starts from the stored baseline, so
/// it finds the same events again, but for moved offsets.
async fn run_round(cluster: Arc<Cluster>, watcher: Option<Watcher>, sample: Arc<Sample>) -> Option<Watcher> {
    let mut watcher = match watcher {
        Some(watcher) => watcher,
        None => Watcher::load(&cluster).await.ok()?,
    };
    if watcher.has_use_for(&sample) {
        let events =
            watcher.look(&cluster, sample, (cluster.state::<OtherSubjects>().connect_polls)(&cluster)).await;
        let has_events = !events.is_empty();
        watcher.write(&cluster, events).await.ok().filter(|is_written| *is_written)?;
        if has_events {
            cluster
                .instance
                .signals
                .send(Invalidation { cluster: cluster.name.clone(), ..Invalidation::default() });
        }
    }
    Some(watcher)
}
