//! The oldest brokers that Weir supports: 2.8 with ZooKeeper, and 3.3 with KRaft.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use super::{features, tested};
use crate::payloads::as_witness_sees;
use crate::{array, assert_mentions, each, exact};

#[test]
fn kafka_2_8() {
    let kafka = Kafka::start("2.8.2", &["--zookeeper"]);
    let weir = daily_work_agrees_with_the_witness(&kafka);
    assert_lacks(
        &weir,
        &[("quorum", "KRaft"), ("transactions", "Kafka 3.0"), ("disk_capacity", "Kafka 3.3")],
    );
    for path in ["/transactions", "/hanging-transactions"] {
        assert_mentions(weir.get(path).problem(422, "not_supported"), &["Kafka 3.0"]);
    }
    let test = tested(&weir, &Value::Null);
    assert_mentions(features(&test, "none").join(";"), &["See every transaction", "Abort hanging"]);
    assert_mentions(&test["features"], &["Kafka 3.0"]);
}

#[test]
fn kafka_3_3() {
    let kafka = Kafka::start("3.3.2", &[]);
    let weir = daily_work_agrees_with_the_witness(&kafka);
    assert_lacks(&weir, &[]);
    assert_eq!(weir.json("/quorum")["leader_id"], 1);
    assert_eq!(
        [weir.json("/transactions"), weir.json("/hanging-transactions")].map(|page| page["total"].clone()),
        [0, 0]
    );
}

#[track_caller]
fn assert_lacks(weir: &Weir, also: &[(&str, &str)]) {
    let newer = [
        ("consumer_protocol_groups", "Kafka 4.0"),
        ("fenced_brokers", "Kafka 4.0"),
        ("share_groups", "Kafka 4.1"),
        ("share_group_offsets", "Kafka 4.1"),
        ("share_group_lag", "Kafka 4.2"),
        ("streams_groups", "Kafka 4.2"),
    ];
    for capability in weir.items("/capabilities") {
        let reason = capability["reason"].as_str().unwrap_or_default();
        match newer.iter().chain(also).find(|(name, _)| capability["name"] == *name) {
            Some((_, needed)) => {
                assert!(capability["available"] == false && reason.contains(needed), "{capability}")
            }
            None => assert!(!reason.contains("Not offered"), "{capability}"),
        }
    }
}

fn daily_work_agrees_with_the_witness(kafka: &Kafka) -> Weir {
    let name = "old";
    kafka.create_topic(name, 2, json!({"segment.ms": "600000"}));
    kafka.fill(name, 10);
    kafka.commit(name, &[(name, 0, 4), (name, 1, 9)]);
    kafka.join(name, name, name);
    let weir = Weir::watching(&kafka.bootstrap);

    let groups = eventually(|| weir.items("/groups?search=old"), |groups| groups[0]["member_count"] == 1);
    assert_eq!((&groups[0]["lag"], &groups[0]["type"]), (&exact(7), &json!("classic")));
    let topic = weir.items("/topics?search=old").remove(0);
    assert_eq!((&topic["partition_count"], &topic["size"]["quality"]), (&json!(2), &json!("exact")));
    assert_eq!(each(&weir.items("/brokers"), "reachable"), json!([true]));
    let group = weir.json("/groups/old");
    let witnessed = kafka.witness.ask("describe_group", json!({"group": name}));
    assert_eq!(each(array(&group["members"]), "id"), each(array(&witnessed["members"]), "id"));
    assert_eq!(each(array(&group["partitions"]), "committed"), json!([4, 9]));
    let mut records = weir.items("/topics/old/records?limit=7");
    records.sort_by_key(|record| record["partition"].as_i64());
    let consumed = kafka.witness.ask("consume", json!({"topic": name}));
    assert_eq!(Value::from_iter(records.iter().map(as_witness_sees)), consumed);
    let setting = weir.items("/topics/old/config?search=segment.ms").remove(0);
    assert_eq!((&setting["value"], &setting["source"]), (&json!("600000"), &json!("topic")));
    assert_eq!(weir.items("/brokers/1/config?search=broker.rack")[0]["value"], "rack-a");

    kafka.leave(name);
    weir.apply(&weir.preview("/groups/old/offset-resets", json!({"to": {"type": "shift", "by": -2}})));
    assert_eq!(kafka.committed(name), [2, 7]);
    let settings = json!({"set": {"retention.ms": "7200000"}, "remove": ["segment.ms"]});
    weir.apply(&weir.preview("/topics/old/config-changes", settings));
    assert_eq!(
        kafka.witness.ask("topic_overrides", json!({"topic": name})),
        json!({"retention.ms": "7200000"})
    );
    let before = json!({"type": "offsets", "offsets": [{"partition": 1, "offset": 5}]});
    weir.apply(&weir.preview("/topics/old/truncations", json!({"before": before})));
    assert_eq!(kafka.watermarks(name, "start"), [0, 5]);
    assert_eq!(each(array(&weir.json("/topics/old")["partitions"]), "start"), json!([0, 5]));
    weir.apply(&weir.preview("/topic-creations", json!({"name": "made", "partition_count": 1})));
    weir.apply(&weir.preview("/topics/made/partition-additions", json!({"partition_count": 2})));
    assert_eq!(kafka.watermarks("made", "end"), [0, 0]);
    weir.apply(&weir.preview("/topics/made/deletions", json!({})));

    let test = tested(&weir, &Value::Null);
    assert_eq!((&test["passed"], &test["kafka_id"]), (&json!(true), &weir.json("")["kafka_id"]));
    assert_mentions(
        features(&test, "all").join(";"),
        &["Browse records", "Reset offsets", "See brokers' settings"],
    );
    weir
}
