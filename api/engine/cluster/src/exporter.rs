//! Writes /metrics, from the registered counters and from the gauges that subjects work out on demand.

use std::sync::Arc;
use std::time::Duration;

use prometheus::{HistogramVec, IntCounterVec, TextEncoder};
use weir_base::{Error, Result, Scope};
use weir_model::access::Permission;

use crate::clusters::{Cluster, Clusters};

/// A subject's gauges.
pub trait GaugeSource: Send + Sync {
    /// Each cluster comes with the scope by which its names must be filtered. It must not wait for anything.
    fn write_gauges(&self, clusters: &[(Arc<Cluster>, Scope)], text: &mut String) -> std::fmt::Result;
}

pub struct MetricsExporter {
    clusters: Arc<Clusters>,
    gauges: Vec<Arc<dyn GaugeSource>>,
    http_requests: IntCounterVec,
    http_seconds: HistogramVec,
}

impl MetricsExporter {
    pub fn new(clusters: &Arc<Clusters>, gauges: Vec<Arc<dyn GaugeSource>>) -> Result<Self> {
        let metrics = &clusters.instance.metrics;
        Ok(Self {
            clusters: clusters.clone(),
            gauges,
            http_requests: metrics.counter(
                "weir_http_requests_total",
                "Requests that Weir answered.",
                &["operation", "status"],
            )?,
            http_seconds: metrics.histogram(
                "weir_http_request_duration_seconds",
                "Time to answer a request.",
                &["operation"],
            )?,
        })
    }

    pub fn observe_request(&self, operation: &str, status: &str, took: Duration) {
        self.http_requests.with_label_values(&[operation, status]).inc();
        self.http_seconds.with_label_values(&[operation]).observe(took.as_secs_f64());
    }

    /// Returns the metrics that the caller may see, in Prometheus' text format.
    pub async fn metrics_text(&self, scope: &Scope) -> Result<String> {
        let instance = &self.clusters.instance;
        let mut families = instance.metrics.gather();
        families.retain_mut(|family| {
            family.mut_metric().retain(|metric| {
                let mut labels = metric.get_label().iter();
                labels.all(|label| {
                    label.name() != "cluster" || scope.has_in(Permission::MetricsRead, label.value())
                })
            });
            !family.get_metric().is_empty()
        });
        let permitted = self
            .clusters
            .all()
            .into_iter()
            .filter(|cluster| scope.has_in(Permission::MetricsRead, &cluster.name));
        let scoped = permitted.map(|cluster| {
            let scope = scope.on(&cluster.name).working_under(Permission::MetricsRead);
            (cluster, scope)
        });
        let clusters: Vec<_> = scoped.collect();
        let gauges = self.gauges.clone();
        // Writing tens of thousands of lines takes milliseconds, which is too long to block a request thread.
        let writing = instance.tasks.block(move || {
            let mut text = TextEncoder::new().encode_to_string(&families).map_err(Error::internal)?;
            gauges
                .iter()
                .try_for_each(|source| source.write_gauges(&clusters, &mut text))
                .map_err(Error::internal)?;
            Ok(text)
        });
        writing.await?
    }
}
