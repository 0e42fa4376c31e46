use serde_json::json;
use weir_tests::{Kafka, Weir};

use super::{CHECKOUT, exits, shell};
use crate::{ZOOKEEPER_KAFKA, assert_mentions};

/// It samples only when a gate asks it to.
fn idle_weir(kafka: &Kafka) -> Weir {
    Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1h"]).sampled()
}

#[test]
fn only_what_is_read_after_the_call_and_known_passes_a_gate() {
    // Other tests hide topics on the shared cluster.
    let kafka = Kafka::start(Kafka::NEWEST, &["--authorizer"]);
    kafka.filled_topic("gated", 1, 5);
    kafka.commit("gated", &[("gated", 0, 5)]);
    let weir = idle_weir(&kafka);
    let gate = |query: &str| weir.get(&format!("/groups/gated/gate?timeout_seconds=0&{query}"));
    let shut =
        |query: &str, words: &[&str]| assert_mentions(gate(query).problem(409, "gate_not_passed"), words);
    kafka.produce("gated", json!([{"timestamp": 1_700_000_000_000i64}, {}]));
    shut("lag_under=2", &["lag is 2"]);
    shut("time_lag_under_ms=3600000", &["oldest unread record"]);
    assert_eq!(gate("lag_under=3&empty=true").status, 200);

    kafka.witness.ask("add_partitions", json!({"topic": "gated", "count": 2}));
    kafka.fill("gated", 1);
    shut("lag_under=100", &["waive partitions_left_out"]);
    assert_eq!(
        gate("lag_under=100&waive=partitions_left_out").json()["waived"][0]["code"],
        "partitions_left_out"
    );
    gate("lag_under=1&waive=lag").problem(400, "invalid_request");

    kafka.join("gated", "gated", "gated");
    shut("empty=true", &["1 member"]);
    shut("min_members=2", &["of the 2"]);
    assert_mentions(
        exits(6, weir.cli("groups wait gated --members 1 --timeout 2s")).1,
        &["committed offsets have not moved"],
    );
    kafka.leave("gated");
    assert!(gate("empty=true&for_seconds=2").json()["waited_ms"].as_i64() >= Some(2000));
    exits(4, weir.cli("groups wait gated-typo --empty --timeout 1s"));

    kafka.filled_topic("veiled", 1, 5);
    kafka.commit("gated", &[("gated", 0, 8), ("gated", 1, 1), ("veiled", 0, 0)]);
    kafka.witness.ask("deny", json!({"resource_type": "topic", "name": "veiled", "operation": "all"}));
    let unaware = idle_weir(&kafka);
    for gate in ["/groups/gated/gate?lag_under=1&", "/gate?", "/brokers/1/gate?"] {
        let refusal = unaware.get(&format!("{gate}timeout_seconds=0")).problem(409, "gate_not_passed");
        assert_mentions(refusal, &["hide", "partitions_left_out"]);
    }
}

#[test]
fn an_unknown_quorum_must_be_waived_and_a_silent_cluster_never_passes() {
    let weir = idle_weir(&ZOOKEEPER_KAFKA);
    assert_mentions(
        exits(6, weir.cli("clusters wait --timeout 0s")).1,
        &["ZooKeeper", "waive quorum_unknown"],
    );
    exits(0, weir.cli("clusters wait --waive quorum_unknown"));
    exits(
        6,
        Weir::start(&["--bootstrap", "127.0.0.1:1"]).cli("clusters wait --timeout 1s --waive quorum_unknown"),
    );
}

#[test]
fn the_pipeline_guide_runs_as_it_is_written() {
    // Its first line needs a healthy cluster, which other tests do not leave a shared one.
    let kafka = Kafka::start(Kafka::NEWEST, &[]);
    kafka.filled_topic("guided", 2, 20);
    let weir = idle_weir(&kafka);
    let read = tempfile::NamedTempFile::new().unwrap();
    let guide = std::fs::read_to_string(format!("{CHECKOUT}/docs/pipelines.md")).unwrap();
    let lines = guide.split("```").nth(1).unwrap().trim_start_matches("sh");
    let kcat = format!("kcat -q -b {}", kafka.bootstrap);
    let own = format!(
        "GROUP=guided
        deploy() {{
            {kcat} -u -G guided -X auto.offset.reset=earliest -X auto.commit.interval.ms=200 -f '%o\\n' \
         guided >{read} 2>&1 &
            consumer=$!
            (for _ in 1 2 3 4 5 6 7 8; do echo more | {kcat} -P -t guided; sleep 1; done) >/dev/null &
        }}
        stop_consumers() {{ kill $consumer; }}
        trap stop_consumers EXIT
        deploy
        weir groups wait guided --lag-under 1 --timeout 1m",
        read = read.path().display()
    );
    assert_mentions(shell(&weir, &format!("{own}\n{lines}")), &["read again", "is applied", "Passed"]);
    assert!(std::fs::read_to_string(read).unwrap().lines().filter(|offset| *offset == "0").count() == 2);
}
