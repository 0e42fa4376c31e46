//! Picks Weir's figures out of a scrape. The JMX exporter without rules, the exporter with the usual rules, and
//! Strimzi's reporter each have their own names for them.

use std::collections::{BTreeMap, HashMap};

use prometheus_parse::{Labels, Scrape, Value};
use weir_model::broker_metrics::{RequestPhase, RequestType};

const REQUESTS: &str = "kafka_network_requestmetrics_";
const SOCKETS: &str = "kafka_network_socketserver_";
const TOPICS: &str = "kafka_server_brokertopicmetrics_";
const HANDLERS: &str = "kafka_server_kafkarequesthandlerpool_";
const REPLICAS: &str = "kafka_server_replicamanager_";
const GC: &str = "jvm_gc_collection_seconds_sum";
const START: &str = "process_start_time_seconds";
const FAMILIES: [&str; 7] = [REQUESTS, SOCKETS, TOPICS, HANDLERS, REPLICAS, GC, START];

/// A total since the broker started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Counter {
    BytesIn,
    BytesOut,
    HandlerIdleNanos,
    GcMicros,
    IsrShrinks,
    IsrExpands,
    Requests(RequestType),
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Reading {
    pub started_at: Option<i64>,
    pub counters: BTreeMap<Counter, i64>,
    /// Each topic's bytes in and out.
    pub topics: HashMap<String, [i64; 2]>,
    pub network_idle: Option<f64>,
    /// The median, the 99th and the 99.9th percentile, in milliseconds.
    pub latencies: BTreeMap<(RequestType, RequestPhase), [Option<i64>; 3]>,
}

/// The error is a sentence fragment.
pub(super) fn read(text: &str) -> Result<Reading, String> {
    // Most of a scrape is of no use here, and without the comments each line is parsed as one value.
    let is_wanted = |line: &&str| {
        FAMILIES.iter().any(|it| line.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it)))
    };
    let scrape = Scrape::parse(text.lines().filter(is_wanted).map(|line| Ok(line.to_owned())))
        .map_err(|error| error.to_string())?;
    let mut reading = Reading::default();
    let mut of_broker_role = None;
    for sample in scrape.samples {
        let Value::Untyped(value @ 0.0..=f64::MAX) = sample.value else { continue };
        let metric = sample.metric.to_ascii_lowercase();
        let Some((family, rest)) = FAMILIES.iter().find_map(|it| Some((*it, metric.strip_prefix(it)?)))
        else {
            continue;
        };
        // Without rules, the bean's name is a label and its attribute ends the metric's name.
        let name = sample
            .labels
            .get("name")
            .map_or(rest.to_owned(), |bean| format!("{}_{rest}", bean.to_ascii_lowercase()));
        match (family, counter_name(&name)) {
            (HANDLERS, Some("brokerrequesthandleravgidlepercent")) => of_broker_role = Some(value as i64),
            (family, counter) => reading.take(family, &name, counter, &sample.labels, value),
        }
    }
    // On a node that is a controller too, the plain figure covers the handlers of both roles.
    reading.counters.extend(of_broker_role.map(|nanos| (Counter::HandlerIdleNanos, nanos)));
    let has_kafka =
        !reading.latencies.is_empty() || reading.counters.keys().any(|counter| *counter != Counter::GcMicros);
    if has_kafka {
        Ok(reading)
    } else {
        Err("its response has no Kafka broker metrics under any name that Weir recognises".into())
    }
}

/// A counter's name without the endings that the namings give it.
fn counter_name(name: &str) -> Option<&str> {
    let name = ["_count_total", "_total", "_count"].iter().find_map(|ending| name.strip_suffix(ending))?;
    Some(name.trim_end_matches("persec"))
}

impl Reading {
    fn take(&mut self, family: &str, name: &str, counter: Option<&str>, labels: &Labels, value: f64) {
        let mut count = |counter| _ = self.counters.insert(counter, value as i64);
        match (family, counter, labels.get("topic")) {
            (TOPICS, Some("bytesin"), None) => count(Counter::BytesIn),
            (TOPICS, Some("bytesout"), None) => count(Counter::BytesOut),
            (TOPICS, Some(way @ ("bytesin" | "bytesout")), Some(topic)) => {
                self.topics.entry(topic.to_owned()).or_default()[usize::from(way == "bytesout")] =
                    value as i64;
            }
            (HANDLERS, Some("requesthandleravgidlepercent"), _) => count(Counter::HandlerIdleNanos),
            (REPLICAS, Some("isrshrinks"), _) => count(Counter::IsrShrinks),
            (REPLICAS, Some("isrexpands"), _) => count(Counter::IsrExpands),
            (REQUESTS, Some("totaltimems"), _) => {
                request_of(labels).into_iter().for_each(|it| count(Counter::Requests(it)))
            }
            (REQUESTS, None, _) => _ = self.take_latency(name, labels, value),
            (SOCKETS, ..)
                if name.trim_end_matches("_value").replace('_', "") == "networkprocessoravgidlepercent" =>
            {
                self.network_idle = Some(value.min(1.0));
            }
            // The cycles of ZGC and Shenandoah run beside the broker, and do not stop it.
            (GC, ..) if !labels.get("gc").is_some_and(|collector| collector.ends_with("Cycles")) => {
                let total = self.counters.entry(Counter::GcMicros).or_default();
                *total = total.saturating_add((value * 1e6) as i64);
            }
            (START, ..) => self.started_at = Some(value as i64),
            _ => {}
        }
    }

    fn take_latency(&mut self, name: &str, labels: &Labels, value: f64) -> Option<()> {
        let (phase, attribute) = name.split_once("timems")?;
        let phase = RequestPhase::ALL.iter().find(|known| known.as_str().replace('_', "") == phase)?;
        let index = match (attribute, labels.get("quantile")) {
            ("_50thpercentile", _) | ("", Some("0.5" | "0.50")) => 0,
            ("_99thpercentile", _) | ("", Some("0.99")) => 1,
            ("_999thpercentile", _) | ("", Some("0.999")) => 2,
            _ => return None,
        };
        self.latencies.entry((request_of(labels)?, *phase)).or_default()[index] = Some(value.round() as i64);
        Some(())
    }
}

fn request_of(labels: &Labels) -> Option<RequestType> {
    let written = labels.get("request")?;
    RequestType::ALL
        .iter()
        .copied()
        .find(|known| known.as_str().replace('_', "").eq_ignore_ascii_case(written))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_namings_read_alike() {
        let without_rules = r#"
kafka_network_RequestMetrics_50thPercentile{name="TotalTimeMs",request="FetchConsumer"} 2.0
kafka_network_RequestMetrics_99thPercentile{name="TotalTimeMs",request="FetchConsumer"} 66.0
kafka_network_RequestMetrics_999thPercentile{name="TotalTimeMs",request="FetchConsumer"} 70.0
kafka_network_RequestMetrics_Count{name="TotalTimeMs",request="FetchConsumer"} 3.0
kafka_network_SocketServer_Value{name="NetworkProcessorAvgIdlePercent"} 0.5
kafka_server_BrokerTopicMetrics_Count{name="BytesInPerSec"} 10.0
kafka_server_BrokerTopicMetrics_Count{name="BytesInPerSec",topic="a.b"} 10.0
kafka_server_BrokerTopicMetrics_Count{name="ReplicationBytesInPerSec"} 99.0
kafka_server_KafkaRequestHandlerPool_Count{name="RequestHandlerAvgIdlePercent"} 3.4E9
kafka_server_ReplicaManager_Count{name="IsrShrinksPerSec"} 1.0"#;
        let usual_rules = r#"
kafka_network_requestmetrics_totaltimems{quantile="0.50",request="FetchConsumer",} 2.0
kafka_network_requestmetrics_totaltimems{quantile="0.99",request="FetchConsumer",} 66.0
kafka_network_requestmetrics_totaltimems{quantile="0.999",request="FetchConsumer",} 70.0
kafka_network_requestmetrics_totaltimems_count_total{request="FetchConsumer"} 3.0
kafka_network_socketserver_networkprocessoravgidle_percent 0.5
kafka_server_brokertopicmetrics_bytesin_total 10.0
kafka_server_brokertopicmetrics_bytesin_total{topic="a.b"} 10.0
kafka_server_kafkarequesthandlerpool_requesthandleravgidle_percent 0.1
kafka_server_kafkarequesthandlerpool_requesthandleravgidlepercent_count_total 3.4E9
kafka_server_replicamanager_isrshrinks_total 1.0"#;
        let reporter = r#"
# TYPE kafka_network_requestmetrics_totaltimems summary
kafka_network_requestmetrics_totaltimems{request="FetchConsumer",quantile="0.5"} 2.0
kafka_network_requestmetrics_totaltimems{request="FetchConsumer",quantile="0.99"} 66.0
kafka_network_requestmetrics_totaltimems{request="FetchConsumer",quantile="0.999"} 70.0
kafka_network_requestmetrics_totaltimems{request="Produce",quantile="0.99"} NaN
kafka_network_requestmetrics_totaltimems_count{request="FetchConsumer"} 3
kafka_network_requestmetrics_totaltimems_sum{request="FetchConsumer"} 70.0
kafka_network_socketserver_networkprocessoravgidlepercent 0.5
kafka_server_brokertopicmetrics_bytesinpersec_total 10.0
kafka_server_brokertopicmetrics_bytesinpersec_total{topic="a.b"} 10.0
kafka_server_kafkarequesthandlerpool_requesthandleravgidlepercent_total 3.4E9
kafka_server_replicamanager_isrshrinkspersec_total 1.0"#;
        let fetch = RequestType::FetchConsumer;
        let counters = [
            (Counter::BytesIn, 10),
            (Counter::HandlerIdleNanos, 3_400_000_000),
            (Counter::IsrShrinks, 1),
            (Counter::Requests(fetch), 3),
        ];
        let expected = Reading {
            started_at: None,
            counters: counters.into(),
            topics: [("a.b".into(), [10, 0])].into(),
            network_idle: Some(0.5),
            latencies: [((fetch, RequestPhase::Total), [Some(2), Some(66), Some(70)])].into(),
        };
        for text in [without_rules, usual_rules, reporter] {
            assert_eq!(read(text).as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn another_programs_answer_is_refused() {
        for text in [
            "<html>Hello</html>",
            "jvm_gc_collection_seconds_sum{gc=\"G1\"} 1.0",
            "kafka_server_replicamanager_é{ 1",
            "",
        ] {
            assert!(read(text).unwrap_err().contains("no Kafka broker metrics"));
        }
    }
}
