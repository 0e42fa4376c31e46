//! Counts and times the requests to Kafka, and the sampling passes.

use std::sync::Arc;

use prometheus::{HistogramVec, IntCounterVec};
use weir_base::Result;
use weir_base::metrics::Metrics;
use weir_base::time::duration_of_ms;
use weir_model::clusters::SamplingPass;
use weir_protocol::CallObserver;

#[derive(Clone)]
pub(super) struct KafkaMetrics {
    broker_requests: IntCounterVec,
    broker_seconds: HistogramVec,
    passes: IntCounterVec,
    pass_seconds: HistogramVec,
}

impl KafkaMetrics {
    pub fn new(metrics: &Metrics) -> Result<Self> {
        Ok(Self {
            broker_requests: metrics.counter(
                "weir_broker_requests_total",
                "Requests to Kafka.",
                &["cluster", "api", "outcome"],
            )?,
            broker_seconds: metrics.histogram(
                "weir_broker_request_duration_seconds",
                "Time of a request to Kafka.",
                &["cluster", "api"],
            )?,
            passes: metrics.counter(
                "weir_sampling_passes_total",
                "Sampling passes.",
                &["cluster", "outcome"],
            )?,
            pass_seconds: metrics.histogram(
                "weir_sampling_pass_duration_seconds",
                "Time of a sampling pass.",
                &["cluster"],
            )?,
        })
    }

    pub fn broker_observer(&self, cluster: &str) -> CallObserver {
        let metrics = self.clone();
        let cluster = cluster.to_owned();
        Arc::new(move |api, failure, took| {
            let outcome = match failure {
                None => "answered",
                Some(error) if error.is_timeout() => "timed_out",
                Some(_) => "failed",
            };
            metrics.broker_requests.with_label_values(&[&cluster, api, outcome]).inc();
            metrics.broker_seconds.with_label_values(&[&cluster, api]).observe(took.as_secs_f64());
        })
    }

    pub fn observe_pass(&self, cluster: &str, pass: &SamplingPass) {
        let outcome = match pass {
            SamplingPass { error: Some(_), .. } => "failed",
            SamplingPass { overran: true, .. } => "overran",
            _ => "completed",
        };
        self.passes.with_label_values(&[cluster, outcome]).inc();
        self.pass_seconds
            .with_label_values(&[cluster])
            .observe(duration_of_ms(pass.duration_ms).as_secs_f64());
    }
}
