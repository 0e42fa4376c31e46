//! One task a cluster reads it, pass after pass, and publishes each reading as an immutable sample.

mod catch_up;
#[cfg(test)]
pub(crate) mod fixtures;
mod pass;
mod sample;

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{SubsecRound, Utc};
pub(crate) use sample::Sample;

use weir_model::clusters::SamplingPass;
use weir_model::{ListQuery, Notice, Page};
use weir_protocol::Budget;

use crate::clusters::Cluster;
use crate::metrics::Metrics;
use crate::paging::{self, Listed, SortValue};
use crate::signals::Difference;
use crate::wording::sentence;
use crate::{Engine, Result, Scope};

const PASSES_KEPT: usize = 120;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// While Kafka is down, a long interval must not delay noticing that it is back.
const RETRY_AFTER_FAILURE: Duration = Duration::from_secs(2);

pub(crate) async fn keep_sampling(cluster: Arc<Cluster>, metrics: Arc<Metrics>) {
    let interval = cluster.sample_interval;
    loop {
        let (started, before) = (Instant::now(), cluster.latest_sample());
        // In a task of its own, so that a fault in one pass does not end the sampling.
        let succeeded = match tokio::spawn(sample_once(cluster.clone())).await {
            Ok(pass) => {
                metrics.observe_pass(&cluster.name, &pass);
                log_pass(&cluster, pass)
            }
            Err(fault) => {
                tracing::error!(cluster = cluster.name, %fault, "a sampling pass failed");
                false
            }
        };
        let changed =
            Difference::between(&cluster.name, before.as_deref(), cluster.latest_sample().as_deref());
        drop((before, cluster.signals.send(Arc::new(changed))));
        let pause = if succeeded { interval } else { interval.min(RETRY_AFTER_FAILURE) };
        // However many ask, sampling takes at most a third of the brokers' time.
        let soonest = started + SHORTEST_PAUSE.max(started.elapsed() * 3);
        let asked = async {
            cluster.hurry.notified().await;
            tokio::time::sleep_until(soonest.into()).await;
        };
        let _ = tokio::time::timeout_at((started + pause).into(), asked).await;
    }
}

async fn sample_once(cluster: Arc<Cluster>) -> SamplingPass {
    let (started_at, started) = (Utc::now().trunc_subsecs(3), Instant::now());
    let (previous, budget) = (cluster.latest_sample(), Budget::new(pass::LONGEST_STEP));
    // Before Kafka is read: a change that ends during the pass may or may not be in it.
    let revision = cluster.stored_revision().await.or(previous.as_ref().map(|previous| previous.revision));
    let read = pass::read(&cluster.client, previous.as_deref(), &budget).await;
    let took = started.elapsed();
    let pass = SamplingPass {
        started_at,
        duration_ms: took.as_millis() as i64,
        lag_ms: read.as_ref().ok().map(|sample| sample.lag_time.as_millis() as i64),
        requests: budget.requests().into(),
        overran: took > cluster.sample_interval,
        error: read.as_ref().err().map(sentence),
    };
    let overrun = pass.overran.then(|| overrun_notice(took, cluster.sample_interval));
    match (read, previous) {
        (Ok(mut sample), _) => {
            crate::brokers::drop_forgotten(&cluster, &mut sample);
            cluster.commits.observe_sample(&sample, started);
            if let Some(id) = &sample.kafka_id {
                // If the database is in trouble, the next pass tries again.
                let _ = tokio::time::timeout(Duration::from_secs(1), cluster.remember_identity(id)).await;
            }
            cluster.publish(Sample { overrun, revision: revision.unwrap_or_default(), ..sample }).await;
        }
        (Err(cause), Some(previous)) => cluster.publish(previous.outdated(&cause)).await,
        (Err(cause), None) => drop(cluster.sampled.send_replace(Some(Err(cause)))),
    }
    pass
}

fn overrun_notice(took: Duration, interval: Duration) -> Notice {
    let (took, interval) = (took.as_millis(), humantime::format_duration(interval));
    let message = format!(
        "The last sampling pass took {took}ms, longer than the interval of {interval}, so samples come late."
    );
    Notice::new("sample_overran", message)
}

/// Keeps the pass, logs what is new about it, and says whether it succeeded.
fn log_pass(cluster: &Cluster, pass: SamplingPass) -> bool {
    let mut passes = cluster.passes.lock();
    let (name, before) = (&cluster.name, passes.front());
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

impl Listed for SamplingPass {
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

impl Engine {
    pub fn list_sampling_passes(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<SamplingPass>> {
        let passes = self.cluster(scope, cluster)?.passes.lock().clone();
        paging::page(passes, query, Clone::clone)
    }
}
