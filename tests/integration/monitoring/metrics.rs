//! `/metrics`, as promtool and a real Prometheus read it.

use std::process::Command;

use serde_json::json;
use weir_tests::{Http, Rig, TOKEN, eventually};

use super::{start_weir, turns};
use crate::{KAFKA, array};

#[test]
fn prometheus_scrapes_the_exporters_series_and_nothing_that_is_unknown() {
    KAFKA.filled_topic("scraped", 3, 10);
    KAFKA.commit("scraped \"odd\"\\\n", &[("scraped", 0, 4)]);
    KAFKA.commit("scraped", &[("scraped", 0, 4), ("scraped", 1, 9)]);
    let weir = start_weir(&[]);
    turns(&weir, "scraped", "stopped");

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, weir.admin.get("/metrics").body).unwrap();
    let checked =
        Command::new("promtool").args(["check", "metrics"]).stdin(file.reopen().unwrap()).output().unwrap();
    // Its only remarks are on two names that kafka_exporter's dashboards need.
    let remarks = String::from_utf8(checked.stderr).unwrap();
    let about = Vec::from_iter(remarks.lines().map(|remark| remark.split(' ').next().unwrap()));
    assert_eq!(about, ["kafka_consumergroup_current_offset_sum", "kafka_consumergroup_lag_sum"], "{remarks}");

    let target = weir.admin.url.trim_start_matches("http://");
    let prometheus = Rig::start(&["prometheus", "--target", target, "--token", TOKEN]);
    let api = Http::new(prometheus.ready["url"].as_str().unwrap())
        .with("Content-Type", "application/x-www-form-urlencoded");
    let values = |query: &str| {
        let answer = api.send("POST", "/api/v1/query", &format!("query=sort({query})")).json();
        Vec::from_iter(array(&answer["data"]["result"]).iter().map(|series| series["value"][1].clone()))
    };
    eventually(|| values("kafka_brokers"), |brokers| brokers == &["1"]);
    let group = r#"{cluster="default",consumergroup="scraped"}"#;
    let topic = r#"{cluster="default",topic="scraped"}"#;
    for (query, expected) in [
        (format!("kafka_consumergroup_lag{group}"), json!(["1", "6"])),
        (format!("kafka_consumergroup_current_offset{group}"), json!(["4", "9"])),
        (format!("kafka_consumergroup_current_offset_sum{group}"), json!(["13"])),
        (format!("kafka_consumergroup_members{group}"), json!(["0"])),
        (format!("kafka_consumergroup_lag_sum{topic}"), json!(["6", "7"])),
        (format!("kafka_topic_partitions{topic}"), json!(["3"])),
        (format!("kafka_topic_partition_current_offset{topic}"), json!(["10", "10", "10"])),
        (format!("sum(kafka_topic_partition_oldest_offset{topic})"), json!(["0"])),
        (format!("sum(kafka_topic_partition_leader{topic})"), json!(["3"])),
        (format!("sum(kafka_topic_partition_replicas{topic})"), json!(["3"])),
        (format!("sum(kafka_topic_partition_in_sync_replica{topic})"), json!(["3"])),
        (format!("sum(kafka_topic_partition_leader_is_preferred{topic})"), json!(["3"])),
        (format!("sum(kafka_topic_partition_under_replicated_partition{topic})"), json!(["0"])),
        (format!("count(weir_consumergroup_time_lag_seconds{group} > 0)"), json!(["1"])),
        (r#"weir_consumergroup_status{consumergroup="scraped",status="stopped"}"#.into(), json!(["1"])),
        (format!(r#"kafka_broker_info{{id="1",address="{}"}}"#, KAFKA.bootstrap), json!(["1"])),
    ] {
        assert_eq!(json!(values(&query)), expected, "{query}");
    }
}

#[test]
fn a_cluster_that_does_not_answer_has_no_figures() {
    let weir = weir_tests::Weir::start(&["--bootstrap", "127.0.0.1:1"]);
    let text = weir.admin.get("/metrics").text();
    assert!(text.contains("weir_cluster_up{cluster=\"default\"} 0") && !text.contains("\nkafka_"), "{text}");
}
