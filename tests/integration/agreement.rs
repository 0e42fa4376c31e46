//! Weir's figures equal those of Kafka's own tools and of librdkafka, in KRaft and in ZooKeeper mode.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually, output_of};

use crate::payloads::as_witness_sees;
use crate::{KAFKA, ZOOKEEPER_KAFKA, array, assert_mentions, each, exact, said};

macro_rules! in_both_modes {
    ($($test:ident),*) => {
        mod kraft { $(#[test] fn $test() { super::$test(&crate::KAFKA) })* }
        mod zookeeper { $(#[test] fn $test() { super::$test(&crate::ZOOKEEPER_KAFKA) })* }
    };
}

in_both_modes!(lag_and_members, partitions_and_sizes, records_in_every_codec);

/// The rows of a tool's table that are about `group`, as words.
pub fn rows_of(table: &str, group: &str) -> Vec<Vec<String>> {
    let rows = table.lines().map(|line| line.split_whitespace().map(String::from).collect::<Vec<_>>());
    let mut rows: Vec<_> = rows.filter(|row| row.first().is_some_and(|first| first == group)).collect();
    rows.sort();
    rows
}

fn lag_and_members(kafka: &Kafka) {
    let group = "agree-readers";
    let topics = ["agree-a", "agree-b"];
    kafka.filled_topic("agree-a", 3, 40);
    kafka.filled_topic("agree-b", 1, 7);
    kafka.commit(group, &[("agree-a", 0, 0), ("agree-a", 1, 25), ("agree-a", 2, 40), ("agree-b", 0, 3)]);
    for (name, instance_id) in [("agree-1", Some("static-1")), ("agree-2", None)] {
        kafka.witness.ask("join", json!({"name": name, "group": group, "topics": topics, "client_id": name, "instance_id": instance_id}));
    }
    let weir = Weir::watching(&kafka.bootstrap);
    let detail = eventually(
        || weir.json("/groups/agree-readers"),
        |detail| detail["state"] == "stable" && detail["member_count"] == 2,
    );

    let ours = array(&detail["partitions"]).iter().map(|row| {
        let owner = &row["owners"][0];
        let word = |value: &Value| value.to_string().replace('"', "");
        let host = json!(format!("/{}", word(&owner["host"])));
        [
            &json!(group),
            &row["topic"],
            &row["partition"],
            &row["committed"],
            &row["end"],
            &row["lag"]["value"],
            &owner["member_id"],
            &host,
            &owner["client_id"],
        ]
        .map(word)
    });
    assert_eq!(
        rows_of(&kafka.tool("consumer-groups", &["--describe", "--group", group]), group),
        ours.collect::<Vec<_>>()
    );
    assert_eq!(detail["lag"], exact(59));

    let witnessed = kafka.witness.ask("describe_group", json!({"group": group}));
    for theirs in array(&witnessed["members"]) {
        let ours = array(&detail["members"]).iter().find(|member| member["id"] == theirs["id"]).unwrap();
        assert_eq!(
            (&ours["client_id"], &ours["instance_id"]),
            (&theirs["client_id"], &theirs["instance_id"])
        );
        let held = array(&ours["assignment"]).iter().flat_map(|held| {
            array(&held["partitions"])
                .iter()
                .map(|partition| json!({"topic": held["topic"], "partition": partition}))
        });
        assert_eq!(Value::from_iter(held), theirs["assignment"]);
    }

    let listed =
        eventually(|| weir.items("/groups?search=agree-readers"), |groups| groups[0]["member_count"] == 2);
    assert_eq!((&listed[0]["lag"], &listed[0]["type"]), (&exact(59), &json!("classic")));
    assert_eq!(each(&weir.items("/subscriptions?search=agree-readers"), "lag"), json!([exact(55), exact(4)]));
    let consumers = weir.items("/topics/agree-a/consumers");
    assert_eq!(
        (each(&consumers, "committed"), each(&consumers, "owners")),
        (json!([0, 25, 40]), each(&array(&detail["partitions"])[..3], "owners"))
    );
}

fn partitions_and_sizes(kafka: &Kafka) {
    let topic = "agree-shape";
    kafka.filled_topic(topic, 2, 30);
    kafka.truncate(topic, 1, 12);
    kafka.witness.ask(
        "produce",
        json!({"topic": topic, "records": [{"value": "held"}], "transactional_id": topic, "end": "open"}),
    );
    let weir = Weir::watching(&kafka.bootstrap);
    let detail = eventually(
        || weir.json("/topics/agree-shape"),
        |detail| detail["partitions"][0]["advancing"] == false,
    );
    let partitions = array(&detail["partitions"]);

    for (op, fields) in [
        ("watermarks", ["start", "end", "last_stable"]),
        ("describe_topic", ["leader", "replicas", "in_sync"]),
    ] {
        let witnessed = kafka.witness.ask(op, json!({"topic": topic}));
        assert_eq!(
            fields.map(|field| each(partitions, field)),
            fields.map(|field| each(array(&witnessed), field))
        );
    }
    assert_eq!(
        (each(partitions, "last_stable"), each(partitions, "expired")),
        (json!([30, 30]), json!([false, true]))
    );
    assert_eq!(
        (&detail["offset_span"]["value"], &detail["offset_span"]["quality"]),
        (&json!(49), &json!("estimate"))
    );
    assert_mentions(&detail["offset_span"]["reason"], &["upper bound"]);
    assert_mentions(
        kafka.tool("topics", &["--describe", "--topic", topic]),
        &[detail["id"].as_str().unwrap()],
    );

    let report = kafka.tool("log-dirs", &["--describe", "--topic-list", topic]);
    let report: Value = serde_json::from_str(report.lines().last().unwrap()).unwrap();
    let size = array(&report["brokers"][0]["logDirs"][0]["partitions"])
        .iter()
        .map(|replica| replica["size"].as_i64().unwrap())
        .sum();
    let listed = &weir.items("/topics?search=agree-shape")[0];
    assert_eq!(
        (&listed["size"], &listed["cleanup_policy"], &listed["partition_count"]),
        (&exact(size), &json!("delete"), &json!(2))
    );

    eventually(
        || (kafka.produce(topic, json!([{"partition": 1}])), weir.json("/topics/agree-shape")).1,
        |detail| each(array(&detail["partitions"]), "advancing") == json!([false, true]),
    );
}

fn records_in_every_codec(kafka: &Kafka) {
    let topic = "agree-codecs";
    kafka.create_topic(topic, 1, json!({}));
    for codec in ["none", "gzip", "snappy", "lz4", "zstd"] {
        let values = || (0..30).map(|index| format!("{codec} {index} {}", "compressible ".repeat(120)));
        let records =
            values().map(|value| json!({"key": codec, "value": value, "headers": [["by", "librdkafka"]]}));
        kafka
            .witness
            .ask("produce", json!({"topic": topic, "codec": codec, "records": Value::from_iter(records)}));
    }
    // The Java client frames snappy and lz4 in its own way.
    for codec in ["snappy", "lz4"] {
        let arguments = ["--topic", topic, "--compression-codec", codec, "--batch-size", "200000"];
        let mut java = kafka
            .tool_command("console-producer", &arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        java.stdin
            .take()
            .unwrap()
            .write_all(format!("{}\n", "from Java ".repeat(200)).repeat(40).as_bytes())
            .unwrap();
        assert!(java.wait().unwrap().success());
    }
    let records = Weir::watching(&kafka.bootstrap).items("/topics/agree-codecs/records?limit=37");
    assert_eq!(records.len(), 230);
    assert_eq!(
        Value::from_iter(records.iter().map(as_witness_sees)),
        kafka.witness.ask("consume", json!({"topic": topic}))
    );
    let lines: String = records
        .iter()
        .map(|record| format!("{} {}\n", record["offset"], record["value"]["data"].as_str().unwrap()))
        .collect();
    assert_eq!(lines, output_of(&mut kafka.kcat(&["-C", "-e", "-t", topic, "-f", "%o %s\n"])));
}

#[test]
fn the_quorum_is_the_one_that_kafkas_tool_describes() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    let quorum = weir.json("/quorum");
    let status = KAFKA.tool("metadata-quorum", &["describe", "--status"]);
    let reported = |field: &str| rows_of(&status, field)[0][1].clone();
    assert_eq!(
        [&quorum["leader_id"], &quorum["leader_epoch"]].map(Value::to_string),
        ["LeaderId:", "LeaderEpoch:"].map(reported)
    );
    assert_eq!(
        (&quorum["status"], &quorum["majority"], &quorum["voters"][0]["lag"]),
        (&json!("healthy"), &json!(1), &exact(0))
    );
    assert_eq!(weir.json("")["kafka_id"], reported("ClusterId:"));

    let broker = &weir.items("/brokers")[0];
    assert_eq!(format!("{}:{}", broker["host"].as_str().unwrap(), broker["port"]), KAFKA.bootstrap);
    assert_eq!(
        (&broker["rack"], &broker["reachable"], &broker["disk_used"]["quality"]),
        (&json!("rack-a"), &json!(true), &json!("exact"))
    );
}

#[test]
fn in_zookeeper_mode_the_quorum_is_unknown_and_so_is_health() {
    let weir = Weir::watching(&ZOOKEEPER_KAFKA.bootstrap);
    let quorum = weir.json("/quorum");
    assert_eq!((&quorum["status"], &quorum["leader_id"]), (&json!("unknown"), &Value::Null));
    let health = eventually(|| weir.json("")["health"].take(), |health| health["status"] == "unknown");
    assert_mentions(said(&health["reasons"], "quorum_unknown"), &["ZooKeeper"]);

    let capability = &weir.items("/capabilities?search=quorum")[0];
    assert_eq!(capability["available"], false);
    assert_mentions(&capability["reason"], &["broker 1", "KRaft"]);
}
