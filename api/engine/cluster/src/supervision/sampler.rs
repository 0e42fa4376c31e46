//! One task per cluster reads it in repeated passes, and publishes each result as an immutable sample.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{SubsecRound, Utc};
use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::millis;
use weir_base::wording::sentence;
use weir_base::{Result, Scope};
use weir_model::clusters::SamplingPass;
use weir_model::{ListQuery, Notice, Page};
use weir_protocol::Budget;

use super::Subjects;
use super::metrics::KafkaMetrics;
use crate::clusters::{Cluster, Clusters};
use crate::samples::{self, MAX_STEP_TIMEOUT, Sample, differences_between};

const PASSES_KEPT: usize = 120;
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const STORE_CLUSTER_ID_TIMEOUT: Duration = Duration::from_secs(1);
/// While Kafka is down, a long interval must not delay noticing that it is back.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) async fn run_sampler(cluster: Arc<Cluster>, metrics: KafkaMetrics, subjects: Subjects) {
    let interval = cluster.sample_interval;
    loop {
        let started = Instant::now();
        let before = cluster.latest_sample();
        // Each pass runs in its own task, so that a panic in one does not stop the sampling.
        let succeeded = match tokio::spawn(sample_once(cluster.clone(), subjects.clone())).await {
            Ok(pass) => {
                metrics.observe_pass(&cluster.name, &pass);
                record_pass(&cluster, pass)
            }
            Err(error) => {
                tracing::error!(cluster = cluster.name, fault = %error, "a sampling pass failed");
                false
            }
        };
        let changed =
            differences_between(&cluster.name, before.as_deref(), cluster.latest_sample().as_deref());
        cluster.instance.signals.send(changed);
        // Free the old sample now, rather than after the wait.
        drop(before);
        let pause = if succeeded { interval } else { interval.min(RETRY_INTERVAL) };
        // However often an early pass is requested, sampling takes at most a third of the brokers' time.
        let earliest = started + MIN_INTERVAL.max(started.elapsed() * 3);
        let early_pass_requested = async {
            cluster.sample_requested.notified().await;
            tokio::time::sleep_until(earliest.into()).await;
        };
        let _ = tokio::time::timeout_at((started + pause).into(), early_pass_requested).await;
    }
}

async fn sample_once(cluster: Arc<Cluster>, subjects: Subjects) -> SamplingPass {
    let started_at = Utc::now().trunc_subsecs(3);
    let started = Instant::now();
    let previous = cluster.latest_sample();
    let budget = Budget::new(MAX_STEP_TIMEOUT);
    // The revision is read before Kafka, since the pass may miss a change that finishes while it runs.
    let revision = cluster.stored_revision().await.or(previous.as_ref().map(|previous| previous.revision));
    let read = samples::read_sample(&cluster.client, previous.as_deref(), &budget).await;
    let took = started.elapsed();
    let pass = SamplingPass {
        started_at,
        duration_ms: millis(took),
        lag_ms: read.as_ref().ok().map(|sample| millis(sample.lag_time)),
        requests: budget.requests().into(),
        overran: took > cluster.sample_interval,
        error: read.as_ref().err().map(sentence),
    };
    let overrun = pass.overran.then(|| overrun_notice(took, cluster.sample_interval));
    match (read, previous) {
        (Ok(mut sample), _) => {
            subjects.iter().for_each(|subject| subject.on_sample(&cluster, &mut sample, started));
            if let Some(id) = &sample.kafka_id {
                // If the database is slow or down, the next pass tries again.
                let _ = tokio::time::timeout(STORE_CLUSTER_ID_TIMEOUT, cluster.remember_cluster_id(id)).await;
            }
            cluster.publish(Sample { overrun, revision: revision.unwrap_or_default(), ..sample }).await;
        }
        (Err(cause), Some(previous)) => cluster.publish(previous.outdated(&cause)).await,
        (Err(cause), None) => drop(cluster.sampled.send_replace(Some(Err(cause)))),
    }
    pass
}

fn overrun_notice(took: Duration, interval: Duration) -> Notice {
    let took = took.as_millis();
    let interval = humantime::format_duration(interval);
    let message = format!(
        "The last sample took {took}ms, longer than the interval of {interval}, so samples are late."
    );
    Notice::new("sample_overran", message)
}

/// Adds the pass to the history, logs how it differs from the last one, and returns whether it succeeded.
fn record_pass(cluster: &Cluster, pass: SamplingPass) -> bool {
    let mut passes = cluster.passes.lock();
    let name = &cluster.name;
    let before = passes.front();
    match (&pass.error, before.map(|before| &before.error)) {
        (now, Some(before)) if now == before => {}
        (Some(error), _) => tracing::warn!(cluster = name, error, "the cluster can't be read"),
        (None, _) => {
            tracing::info!(cluster = name, duration_ms = pass.duration_ms, "the cluster is being sampled")
        }
    }
    if pass.overran && !before.is_some_and(|before| before.overran) {
        tracing::warn!(
            cluster = name,
            duration_ms = pass.duration_ms,
            "a sampling pass overran its interval"
        );
    }
    let succeeded = pass.error.is_none();
    passes.truncate(PASSES_KEPT - 1);
    passes.push_front(pass);
    succeeded
}

impl Listed<Clusters> for SamplingPass {
    const FIELDS: &[&str] = &["started_at", "duration_ms", "requests"];
    const DEFAULT_SORT: &str = "-started_at";

    fn identity(&self) -> (&str, &str, i32) {
        ("", "", (self.started_at.timestamp_millis() % i64::from(i32::MAX)) as i32)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "duration_ms" => self.duration_ms,
            "requests" => self.requests,
            _ => self.started_at.timestamp_micros(),
        })
    }
}

impl Clusters {
    pub fn list_sampling_passes(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<SamplingPass>> {
        let passes = self.find(scope, cluster)?.passes.lock().clone();
        paging::page(passes, query, Clone::clone)
    }
}
