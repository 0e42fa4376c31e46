//! The brokers' own metrics, from the real JMX exporter and Strimzi's real reporter.

use std::net::TcpListener;

use serde_json::{Value, json};
use weir_tests::{Http, Kafka, Weir, eventually};

use super::{WATCHED, event, viewer_of, watch, watch_with};
use crate::pipelines::exits;
use crate::{array, assert_mentions, assert_omits, each, said, text};

/// Each record of the writer takes a little over 1,000 bytes, and each batch 61 more.
const WRITTEN_A_MINUTE: std::ops::Range<i64> = 50 * 60 * 700..50 * 60 * 1500;

fn scrape(kafka: &Kafka, endpoint: &str) -> Weir {
    let url = text(&kafka.cluster.ready[endpoint]).replace("127.0.0.1", "{host}");
    watch_with(kafka, json!({"broker_metrics": {"url": url}}))
}

fn start_traffic(kafka: &Kafka, topic: &str) {
    kafka.create_topic(topic, 1, json!({}));
    kafka.witness.ask(
        "start_writer",
        json!({"name": "writer", "topic": topic, "records_per_second": 50, "padding": 1000}),
    );
    kafka.witness.ask("start_worker", json!({"name": "worker", "group": topic, "topic": topic}));
}

#[track_caller]
fn assert_measures_everything(weir: &Weir, topic: &str) -> Value {
    let has_traffic = |metrics: &Value| {
        let own = array(&metrics["topics"]).iter().find(|it| it["topic"] == topic);
        let is_as_written =
            |field: &str| own.is_some_and(|it| WRITTEN_A_MINUTE.contains(&it[field].as_i64().unwrap()));
        is_as_written("bytes_in_per_minute")
            && is_as_written("bytes_out_per_minute")
            && array(&metrics["requests"]).len() >= 3
    };
    let metrics = eventually(|| weir.json("/brokers/1/metrics"), has_traffic);
    for (name, figure) in
        metrics.as_object().unwrap().iter().filter(|(_, figure)| figure.get("quality").is_some())
    {
        assert_eq!(figure["quality"], "exact", "{name}: {figure}");
    }
    assert!((1..=1000).contains(&metrics["handler_idle_per_mille"]["value"].as_i64().unwrap()), "{metrics}");
    assert_eq!(each(&array(&metrics["requests"])[..2], "request"), json!(["produce", "fetch_consumer"]));
    for phase in array(&metrics["requests"][0]["phases"]) {
        assert!(
            phase["median_ms"].is_i64() && phase["median_ms"].as_i64() <= phase["p99_ms"].as_i64(),
            "{phase}"
        );
    }
    metrics
}

#[test]
fn the_jmx_exporter_is_read_with_and_without_rules_and_its_bytes_replace_the_estimates() {
    let kafka = &*WATCHED;
    start_traffic(kafka, "metered.events");
    kafka.cluster.ask("configure_exporter", json!({"with_rules": false, "every_bean": false}));
    let exporter = Http::new(text(&kafka.cluster.ready["exporter"]));
    assert_mentions(exporter.get("").text(), &["kafka_server_BrokerTopicMetrics_Count"]);
    assert_measures_everything(&scrape(kafka, "exporter"), "metered.events");

    kafka.cluster.ask("configure_exporter", json!({"with_rules": true, "every_bean": false}));
    let named = ["kafka_server_brokertopicmetrics_bytesin_total", "requesthandleravgidlepercent_count_total"];
    assert_mentions(exporter.get("").text(), &named);
    let weir = scrape(kafka, "exporter");
    assert_measures_everything(&weir, "metered.events");
    assert_mentions(
        exits(0, weir.cli("brokers metrics 1")).0,
        &["Request handlers idle", "fetch_consumer", "request_queue"],
    );
    let rate = || weir.json("/topics/metered.events/retention")["bytes_per_minute"].take();
    eventually(rate, |rate| {
        rate["reason"].as_str().is_some_and(|it| it.contains("brokers' byte counts"))
            && rate["value"].as_i64().is_some_and(|it| WRITTEN_A_MINUTE.contains(&it))
    });

    weir.administer("PUT", "/api/v1/alert-rules/flooded", json!({"measure": "bytes_in", "warning": 1000}));
    event(&weir, "/brokers/1", "alert_fired", "Broker 1 receives");
    let limited = viewer_of(&weir, "limited", "other*");
    assert_eq!(limited.json("~/brokers/1/metrics")["bytes_in_per_minute"]["quality"], "unavailable");
    assert_omits(limited.json("~/brokers/1/metrics"), &["metered"]);
    assert_omits(limited.json("~/alerts"), &["receives"]);
    ["writer", "worker"].iter().for_each(|name| kafka.leave(name));
}

#[test]
fn strimzis_reporter_is_read_into_history_and_a_restart_gives_no_spike() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--reporter"]);
    start_traffic(&kafka, "reported.events");
    let weir = scrape(&kafka, "reporter");
    assert_measures_everything(&weir, "reported.events");

    kafka.on_node("kill", 1);
    eventually(
        || said(&weir.json("/brokers/1/metrics")["notices"], "metrics_unread"),
        |it| it.contains("did not answer"),
    );
    kafka.on_node("start", 1);
    let rate = || {
        let rate = weir.json("/brokers/1/metrics")["bytes_in_per_minute"]["value"].as_i64();
        assert!(rate.is_none_or(|rate| rate >= 0));
        rate
    };
    eventually(rate, |rate| *rate > Some(0));
    event(&weir, "/brokers/1", "gap", "could not read the cluster");

    let has = |history: &Value, name: &str| array(&history["series"]).iter().any(|it| it["name"] == name);
    let history = eventually(
        || weir.json("/brokers/1/history?request=fetch_consumer"),
        |it| has(it, "bytes_per_minute"),
    );
    for name in [
        "round_trip_us",
        "handler_idle_per_mille",
        "network_idle_per_mille",
        "gc_per_mille",
        "request_ms",
        "isr_shrinks_per_minute",
    ] {
        assert!(has(&history, name), "{name}: {history}");
    }
    for path in ["/topics/reported.events/history", "/history"] {
        assert!(has(&weir.json(path), "bytes_out_per_minute"), "{path}");
    }
}

#[test]
fn an_endpoint_that_hangs_delays_nothing_and_without_one_a_broker_has_its_round_trip() {
    let kafka = &*WATCHED;
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let weir = watch_with(
        kafka,
        json!({"broker_metrics": {"url": format!("http://{}/metrics", silent.local_addr().unwrap())}}),
    );
    let _unanswered = silent.accept().unwrap();
    kafka.create_topic("undelayed", 1, json!({}));
    event(&weir, "", "topic_created", "undelayed");
    // Its time has not run out yet, so the sample and the timeline have not waited for it.
    assert_mentions(
        said(&weir.json("/brokers/1/metrics")["notices"], "metrics_unread"),
        &["not read the broker's metrics yet"],
    );

    let weir = watch(kafka, &[]);
    let metrics = weir.json("/brokers/1/metrics");
    assert!(
        metrics["round_trip_us"]["value"].as_i64() > Some(0)
            && metrics["bytes_in_per_minute"]["value"].is_null(),
        "{metrics}"
    );
    assert_mentions(said(&metrics["notices"], "metrics_not_configured"), &["broker_metrics", "JMX exporter"]);
    let has_a_point = |history: &Value| array(&history["series"][0]["values"]).iter().any(Value::is_i64);
    let history = eventually(|| weir.json("/brokers/1/history"), has_a_point);
    assert_eq!(each(array(&history["series"]), "name"), json!(["round_trip_us"]));
}
