//! Metrics, of Weir itself and of Kafka. Their names and labels are part of Weir's public interface.

mod sampled;

use std::sync::Arc;
use std::time::Duration;
use weir_model::access::Permission;

use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder};
use weir_model::clusters::SamplingPass;
use weir_protocol::CallObserver;

use crate::{Engine, Error, Result, Scope};

const SECONDS: [f64; 10] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 1.0, 2.5, 10.0];

pub(crate) struct Metrics {
    registry: Registry,
    http_requests: IntCounterVec,
    http_seconds: HistogramVec,
    broker_requests: IntCounterVec,
    broker_seconds: HistogramVec,
    passes: IntCounterVec,
    pass_seconds: HistogramVec,
    deliveries: IntCounterVec,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let registry = Registry::new();
        let counter = |name: &str, help: &str, labels: &[&str]| {
            let counter = IntCounterVec::new(Opts::new(name, help), labels)?;
            registry.register(Box::new(counter.clone())).map(|()| counter)
        };
        let histogram = |name: &str, help: &str, labels: &[&str]| {
            let histogram =
                HistogramVec::new(HistogramOpts::new(name, help).buckets(SECONDS.into()), labels)?;
            registry.register(Box::new(histogram.clone())).map(|()| histogram)
        };
        Ok(Self {
            http_requests: counter(
                "weir_http_requests_total",
                "Requests that Weir answered.",
                &["operation", "status"],
            )?,
            http_seconds: histogram(
                "weir_http_request_duration_seconds",
                "Time to answer a request.",
                &["operation"],
            )?,
            broker_requests: counter(
                "weir_broker_requests_total",
                "Requests to Kafka.",
                &["cluster", "api", "outcome"],
            )?,
            broker_seconds: histogram(
                "weir_broker_request_duration_seconds",
                "Time of a request to Kafka.",
                &["cluster", "api"],
            )?,
            passes: counter("weir_sampling_passes_total", "Sampling passes.", &["cluster", "outcome"])?,
            pass_seconds: histogram(
                "weir_sampling_pass_duration_seconds",
                "Time of a sampling pass.",
                &["cluster"],
            )?,
            deliveries: counter(
                "weir_alert_deliveries_total",
                "Calls to alert channels.",
                &["channel", "outcome"],
            )?,
            registry,
        })
    }

    pub fn broker_observer(self: &Arc<Self>, cluster: &str) -> CallObserver {
        let (metrics, cluster) = (self.clone(), cluster.to_owned());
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

    pub fn observe_delivery(&self, channel: &str, outcome: &str) {
        self.deliveries.with_label_values(&[channel, outcome]).inc();
    }

    pub fn observe_pass(&self, cluster: &str, pass: &SamplingPass) {
        let outcome = match pass {
            SamplingPass { error: Some(_), .. } => "failed",
            SamplingPass { overran: true, .. } => "overran",
            _ => "completed",
        };
        self.passes.with_label_values(&[cluster, outcome]).inc();
        self.pass_seconds.with_label_values(&[cluster]).observe(pass.duration_ms as f64 / 1000.0);
    }
}

impl Engine {
    pub fn observe_request(&self, operation: &str, status: &str, took: Duration) {
        self.estate.metrics.http_requests.with_label_values(&[operation, status]).inc();
        self.estate.metrics.http_seconds.with_label_values(&[operation]).observe(took.as_secs_f64());
    }

    /// In Prometheus' text format.
    pub async fn metrics_text(&self, scope: &Scope) -> Result<String> {
        let mut families = self.estate.metrics.registry.gather();
        families.retain_mut(|family| {
            family.mut_metric().retain(|metric| {
                let mut labels = metric.get_label().iter();
                labels.all(|label| {
                    label.name() != "cluster" || scope.has_in(Permission::MetricsRead, label.value())
                })
            });
            !family.get_metric().is_empty()
        });
        let mut clusters = self.estate.clusters();
        clusters.retain(|cluster| scope.has_in(Permission::MetricsRead, &cluster.name));
        let (scope, channels) = (scope.clone(), self.estate.channels.read().clone());
        // Tens of thousands of lines take milliseconds, which a thread that answers requests does not have.
        let writing = self.tasks.block(move || {
            let (mut tables, mut text) = (
                sampled::Tables::new(),
                TextEncoder::new().encode_to_string(&families).map_err(Error::internal)?,
            );
            for cluster in &clusters {
                tables.add(cluster, &scope.on(&cluster.name).working_under(Permission::MetricsRead));
            }
            tables.add_channels(&channels);
            tables.write(&mut text).map(|()| text).map_err(Error::internal)
        });
        writing.await?
    }
}
