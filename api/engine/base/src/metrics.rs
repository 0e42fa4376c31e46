//! The registry of Prometheus counters and histograms, and a quick writer of gauges. Metrics' names and labels are part
//! of Weir's public interface.

use crate::time::millis;
use prometheus::proto::MetricFamily;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry};
use std::time::Duration;

use crate::{Error, Result};

const BUCKETS_SECONDS: [f64; 10] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 1.0, 2.5, 10.0];

/// A series with the label `cluster` is shown only to those who may read that cluster's metrics.
#[derive(Default)]
pub struct Metrics(Registry);

impl Metrics {
    pub fn counter(&self, name: &str, help: &str, labels: &[&str]) -> Result<IntCounterVec> {
        let counter = IntCounterVec::new(Opts::new(name, help), labels).map_err(Error::internal)?;
        self.0.register(Box::new(counter.clone())).map_err(Error::internal)?;
        Ok(counter)
    }

    pub fn histogram(&self, name: &str, help: &str, labels: &[&str]) -> Result<HistogramVec> {
        let options = HistogramOpts::new(name, help).buckets(BUCKETS_SECONDS.into());
        let histogram = HistogramVec::new(options, labels).map_err(Error::internal)?;
        self.0.register(Box::new(histogram.clone())).map_err(Error::internal)?;
        Ok(histogram)
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.0.gather()
    }
}

/// Metric families that share their labels, each given as a name and a help text. The prometheus crate would
/// build and escape the labels again for each of tens of thousands of lines.
pub struct GaugeTable<const N: usize> {
    families: [(&'static str, &'static str); N],
    labels: String,
    rows: Vec<(std::ops::Range<usize>, [Option<f64>; N])>,
}

impl<const N: usize> GaugeTable<N> {
    pub fn new(families: [(&'static str, &'static str); N]) -> Self {
        Self { families, labels: String::new(), rows: Vec::new() }
    }

    pub fn add(&mut self, labels: &[(&str, &str)], values: [Option<f64>; N]) {
        let start = self.labels.len();
        for (index, (name, value)) in labels.iter().enumerate() {
            self.labels.extend([if index == 0 { "" } else { "," }, name, "=\""]);
            match value.bytes().any(|byte| matches!(byte, b'\\' | b'"' | b'\n')) {
                true => self
                    .labels
                    .push_str(&value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")),
                false => self.labels.push_str(value),
            }
            self.labels.push('"');
        }
        self.rows.push((start..self.labels.len(), values));
    }

    pub fn write(self, text: &mut String) -> std::fmt::Result {
        use std::fmt::Write;
        for (column, (name, help)) in self.families.into_iter().enumerate() {
            let known = self
                .rows
                .iter()
                .filter_map(|(labels, values)| Some((&self.labels[labels.clone()], values[column]?)));
            for (index, (labels, value)) in known.enumerate() {
                if index == 0 {
                    writeln!(text, "# HELP {name} {help}\n# TYPE {name} gauge")?;
                }
                text.extend([name, "{", labels, "} "]);
                // Writing an integer takes a fraction of the time.
                if value == value as i64 as f64 {
                    writeln!(text, "{}", value as i64)?
                } else {
                    writeln!(text, "{value}")?
                }
            }
        }
        Ok(())
    }
}

pub fn number(value: impl TryInto<i64>) -> Option<f64> {
    value.try_into().ok().map(|value| value as f64)
}

/// A gauge's value for a length of time, to the millisecond. `as_secs_f64` would give 1.1179999999999999 for 1.118.
pub fn seconds(duration: Duration) -> f64 {
    millis(duration) as f64 / 1000.0
}
