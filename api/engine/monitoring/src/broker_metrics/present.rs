//! One broker's metrics, as one caller sees them.

use std::cmp::Reverse;
use std::sync::Arc;

use weir_base::time::time_at;
use weir_base::wording::sentence;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Clusters;
use weir_model::broker_metrics::{
    BrokerMetrics, PhaseLatency, RequestLatency, RequestPhase, RequestType, TopicTraffic,
};
use weir_model::{Figure, Notice};
use weir_protocol::BrokerId;

use super::load::{BrokerLoad, ByteRates};
use super::names::Counter;
use super::scraping::ScrapedBrokers;

const TOPICS_LISTED: usize = 10;
const NOT_CONFIGURED: &str = "Kafka's protocol gives no latencies, byte rates or idle times. To see them, run the JMX \
    exporter or Strimzi's reporter on each broker, and add broker_metrics: {url: \"http://{host}:9404/metrics\"} to the \
    cluster in weir.yaml.";
const OF_ALL_TOPICS: &str =
    "This is a total over all topics, so it is shown only to users who may see every topic.";

pub struct BrokerMetricService {
    clusters: Arc<Clusters>,
}

impl BrokerMetricService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { clusters: clusters.clone() }
    }

    pub async fn find_broker_metrics(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
    ) -> Result<BrokerMetrics> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        let round_trip_us = match (&sample.broker(id)?.probe, cluster.client.round_trip(id)) {
            (Err(cause), _) => Figure::unavailable(sentence(cause)),
            (Ok(_), None) => Figure::unavailable("Weir has not timed a request to this broker yet."),
            (Ok(_), Some(time)) => Figure::exact(time.as_micros() as i64),
        };
        let scraped = ScrapedBrokers::of(&cluster);
        let is_configured = scraped.endpoints.is_some();
        let load = match scraped.latest.read().get(&id).map(|latest| latest.current()) {
            Some(Ok(load)) => Ok(load.clone()),
            Some(Err(cause)) => {
                Err(Notice::new("metrics_unread", format!("The broker's metrics can't be read: {cause}.")))
            }
            None if is_configured => {
                Err(Notice::new("metrics_unread", "Weir has not read the broker's metrics yet."))
            }
            None => Err(Notice::new("metrics_not_configured", NOT_CONFIGURED)),
        };
        let figure = |counter: Option<Counter>, value: &dyn Fn(&BrokerLoad) -> Option<i64>| match &load {
            Err(notice) => Figure::unavailable(&notice.message),
            Ok(load) => match value(load) {
                Some(value) => Figure::exact(value),
                None if counter.is_some_and(|counter| load.has(counter)) => {
                    Figure::unavailable("Weir needs two scrapes of the broker's metrics to calculate a rate.")
                }
                None => Figure::unavailable("The broker's endpoint does not have this metric."),
            },
        };
        let rate = |counter| figure(Some(counter), &|load| load.rate(counter));
        let bytes =
            |counter| if scope.topics.is_all() { rate(counter) } else { Figure::unavailable(OF_ALL_TOPICS) };
        Ok(BrokerMetrics {
            round_trip_us,
            is_configured,
            scraped_at: load.as_ref().ok().map(|load| time_at(load.at)),
            bytes_in_per_minute: bytes(Counter::BytesIn),
            bytes_out_per_minute: bytes(Counter::BytesOut),
            handler_idle_per_mille: figure(
                Some(Counter::HandlerIdleNanos),
                &BrokerLoad::handler_idle_per_mille,
            ),
            network_idle_per_mille: figure(None, &BrokerLoad::network_idle_per_mille),
            gc_per_mille: figure(Some(Counter::GcMicros), &BrokerLoad::gc_per_mille),
            isr_shrinks_per_minute: rate(Counter::IsrShrinks),
            isr_expands_per_minute: rate(Counter::IsrExpands),
            requests: load.as_deref().map(requests).unwrap_or_default(),
            topics: load.as_deref().map(|load| busiest_topics(load, scope)).unwrap_or_default(),
            notices: Vec::from_iter(load.err()),
        })
    }
}

fn requests(load: &BrokerLoad) -> Vec<RequestLatency> {
    let each = RequestType::ALL.iter().map(|&request| {
        let phases = RequestPhase::ALL.iter().map(|&phase| {
            let [median_ms, p99_ms, p999_ms] = load.latency(request, phase);
            PhaseLatency { phase, median_ms, p99_ms, p999_ms }
        });
        RequestLatency { request, per_minute: load.requests_per_minute(request), phases: phases.collect() }
    });
    each.filter(|it| it.phases.iter().any(|phase| phase.median_ms.or(phase.p99_ms).is_some())).collect()
}

fn busiest_topics(load: &BrokerLoad, scope: &Scope) -> Vec<TopicTraffic> {
    let visible = load.topic_names().filter(|name| scope.topics.contains(name));
    let mut topics = Vec::from_iter(
        visible
            .filter_map(|name| Some((name, load.of_topic(name).filter(|it| *it != ByteRates::default())?))),
    );
    topics.sort_unstable_by_key(|(name, rates)| {
        (Reverse(rates.bytes_in.saturating_add(rates.bytes_out)), *name)
    });
    let traffic = |(name, rates): (&str, ByteRates)| TopicTraffic {
        topic: name.to_owned(),
        bytes_in_per_minute: rates.bytes_in,
        bytes_out_per_minute: rates.bytes_out,
    };
    topics.into_iter().take(TOPICS_LISTED).map(traffic).collect()
}
