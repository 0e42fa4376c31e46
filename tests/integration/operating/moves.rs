//! One cluster of three brokers goes through every kind of move, and at last loses a broker for good.

use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually, output_of};

use crate::{array, assert_mentions, each, said, text};

const SLOW: i64 = 20_000;
const QUICK: i64 = 1 << 30;

fn placement(kafka: &Kafka, topic: &str) -> Value {
    each(array(&kafka.witness.ask("describe_topic", json!({"topic": topic}))), "replicas")
}

/// Every throttle that Kafka's own tool finds.
fn throttles(kafka: &Kafka) -> Vec<String> {
    let described = ["brokers", "topics"]
        .map(|kind| kafka.tool("configs", &["--describe", "--entity-type", kind]))
        .concat();
    let mut set = Vec::from_iter(
        described
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.contains("throttled"))
            .map(str::to_owned),
    );
    set.sort();
    set
}

fn start(weir: &Weir, request: Value) -> Value {
    let change = weir.preview("/reassignments", request);
    assert_eq!(weir.try_to_apply(&change).json()["state"], "applying", "{change}");
    eventually(|| weir.json("/reassignments"), |found| found["partition_count"] != 0);
    change
}

fn finish(weir: &Weir, change: &Value) {
    assert_eq!(weir.try_to_apply(change).status / 100, 2, "{change}");
    assert_eq!(weir.ending_of(change)["state"], "applied", "{}", weir.reread(change));
}

#[test]
fn a_cluster_is_rearranged_and_a_broker_retired() {
    let kafka = Kafka::start(
        Kafka::NEWEST,
        &[
            "--nodes",
            "3",
            "--set",
            "offsets.topic.replication.factor=2",
            "--set",
            "offsets.topic.num.partitions=3",
            "--set",
            "auto.leader.rebalance.enable=false",
            "--set",
            "replica.fetch.max.bytes=65536",
        ],
    );
    let topics = json!([
        {"name": "heavy", "assignment": [[3, 1], [2, 3], [3, 2], [1, 2]], "config": {"min.insync.replicas": "2"}},
        {"name": "light", "assignment": [[1], [3]]},
    ]);
    kafka.witness.ask("create_topics", json!({"topics": topics}));
    kafka.witness.ask("fill", json!({"topics": ["heavy"], "count": 4000, "size": 1000}));
    let dir = tempfile::tempdir().unwrap();
    let run = || {
        Weir::start(&[
            "--bootstrap",
            &kafka.bootstrap,
            "--sample-interval",
            "1s",
            "--live-deadline",
            "20s",
            "--data-dir",
            dir.path().to_str().unwrap(),
        ])
        .sampled()
    };
    let weir = run();

    bad_input_names_its_entry(&weir);
    let check = weir.json("/brokers/3/stop-check");
    assert_mentions(said(&check["reasons"], "offline"), &["light-1"]);
    assert_mentions(said(&check["reasons"], "below_min_in_sync"), &["heavy-0", "heavy-1", "heavy-2"]);
    assert_mentions(
        weir.get("/brokers/3/gate?timeout_seconds=0").problem(409, "gate_not_passed"),
        &["light-1"],
    );
    assert_eq!(weir.items("/brokers/3/replicas")[0]["topic"], "heavy");
    a_file_an_election_and_an_undo(&kafka, &weir, dir.path());

    kafka.tool(
        "configs",
        &[
            "--alter",
            "--entity-type",
            "brokers",
            "--entity-name",
            "1",
            "--add-config",
            "leader.replication.throttled.rate=777777777",
        ],
    );
    kafka.witness.ask(
        "set_topic_config",
        json!({"topic": "heavy", "config": {"leader.replication.throttled.replicas": "3:1"}}),
    );
    let earlier = throttles(&kafka);
    let before = placement(&kafka, "heavy");
    assert_eq!(earlier.len(), 2);
    let unaware = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1h"]).sampled();
    let cancelled = start(
        &weir,
        json!({"replication_factor": 3, "topics": ["heavy"], "throttle_bytes_per_second": SLOW}),
    );
    // Its sample is from before the move, so the page has to ask what the new replicas are.
    let filling = eventually(
        || unaware.json("/topics/heavy"),
        |topic| array(&topic["partitions"]).iter().all(|it| array(&it["replicas"]).len() == 3),
    );
    assert_eq!(filling["under_replicated_partitions"]["value"], 0, "{filling}");
    drop(unaware);
    assert_mentions(
        &weir.preview("/reassignments", json!({"drain": [3]}))["blockers"],
        &["one reassignment at a time"],
    );
    let allow_unclean = |value: Value| {
        kafka.witness.ask(
            "set_topic_config",
            json!({"topic": "heavy", "config": {"unclean.leader.election.enable": value}}),
        );
        weir.preview("/reassignment-changes", json!({"cancel": true}))
    };
    let unclean = allow_unclean(json!("true"));
    assert_mentions(said(&unclean["notices"], "unclean_election"), &["heavy"]);
    assert_eq!(unclean["effects"][0], "deletes_records");
    weir.apply(&allow_unclean(Value::Null));
    assert_mentions(weir.ending_of(&cancelled), &["Cancelled by"]);
    let ended = weir.json(&format!("/changes/{}", text(&cancelled["id"])));
    assert_eq!(ended["state"], "cancelled");
    assert!(array(&ended["steps"]).iter().all(|step| step["outcome"] == "cancelled"), "{ended}");
    assert_eq!(throttles(&kafka), earlier);
    assert_eq!(placement(&kafka, "heavy"), before);

    let is_done = AtomicBool::new(false);
    kafka.witness.ask("start_reader", json!({"name": "reader", "topic": "heavy", "partition": 0}));
    let (weir, acknowledged) = std::thread::scope(|scope| {
        let producer = scope.spawn(|| keep_producing(&kafka, &is_done));
        let drained = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            drain_through_a_restart(&kafka, weir, run, &earlier)
        }));
        is_done.store(true, Ordering::Relaxed);
        (drained.unwrap_or_else(|fault| std::panic::resume_unwind(fault)), producer.join().unwrap())
    });
    let read = output_of(&mut kafka.kcat(&["-C", "-e", "-t", "heavy", "-p", "0", "-o", "4000"]));
    assert_eq!(
        Vec::from_iter(read.lines()),
        Vec::from_iter((0..acknowledged).map(|number| number.to_string()))
    );
    eventually(
        || kafka.witness.ask("reader_offsets", json!({"name": "reader"})),
        |seen| array(&seen["offsets"]).len() == 4000 + acknowledged,
    );

    let forgetting = eventually(
        || weir.preview("/brokers/3/removals", json!({})),
        |change| change["blockers"] == json!([]),
    );
    weir.apply(&forgetting);
    eventually(|| each(&weir.items("/brokers"), "id"), |ids| *ids == json!([1, 2]));
    assert_eq!(said(&weir.json("")["health"]["reasons"], "broker_unreachable"), "");
}

fn bad_input_names_its_entry(weir: &Weir) {
    let sound = json!({"topic": "light", "partition": 0, "replicas": [2]});
    for (entry, words) in [
        (json!({"topic": "light", "partition": 1, "replicas": [9]}), "no broker 9"),
        (json!({"topic": "light", "partition": 1, "replicas": [1, 1]}), "twice"),
        (json!({"topic": "light", "partition": 7, "replicas": [1]}), "no such partition"),
        (json!({"topic": "light", "partition": 1, "replicas": "1"}), "replicas"),
        (sound.clone(), "given twice"),
    ] {
        assert_mentions(
            weir.post("/reassignments", json!({"version": 1, "partitions": [sound, entry]}))
                .problem(400, "invalid_request"),
            &["partitions[1]", words],
        );
    }
    let blockers = |request| weir.preview("/reassignments", request)["blockers"].clone();
    assert_mentions(
        blockers(json!({"replication_factor": 4, "topics": ["light"]})),
        &["Too few running, uncordoned brokers"],
    );
    assert_mentions(
        blockers(json!({"replication_factor": 1, "topics": ["heavy"]})),
        &["min.insync.replicas"],
    );
    assert_mentions(
        &weir.preview("/brokers/3/removals", json!({}))["blockers"],
        &["Drain it first", "Stop it first"],
    );
}

fn a_file_an_election_and_an_undo(kafka: &Kafka, weir: &Weir, dir: &std::path::Path) {
    let saved = "\u{feff}{\"version\":1,\r\n\t\"partitions\":[{\"topic\":\"light\",\"partition\":0,\"replicas\":[2,1],\"log_dirs\":[\"any\",\"any\"]}]}";
    std::fs::write(dir.join("moves.json"), saved).unwrap();
    let imported: Value =
        output_of(weir.cli("reassignments import moves.json --yes --output json").current_dir(dir))
            .parse()
            .unwrap();
    assert_eq!(placement(kafka, "light"), json!([[2, 1], [3]]));
    let exported = weir.json(&format!("/assignments?change_id={}", text(&imported["id"])));
    assert_eq!(
        exported,
        json!({"version": 1, "partitions": [{"topic": "light", "partition": 0, "replicas": [2, 1]}]})
    );
    weir.apply(&weir.preview("/leader-elections", json!({"topic": "light"})));
    eventually(
        || kafka.witness.ask("describe_topic", json!({"topic": "light"})),
        |found| found[0]["leader"] == 2,
    );
    finish(weir, &weir.preview_undo(&imported));
    eventually(|| placement(kafka, "light"), |found| *found == json!([[1], [3]]));
}

/// One record at a time, and how many were acknowledged.
fn keep_producing(kafka: &Kafka, is_done: &AtomicBool) -> usize {
    let send = |number: &usize| {
        let mut kcat = kafka
            .kcat(&["-P", "-t", "heavy", "-p", "0", "-X", "enable.idempotence=true"])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        writeln!(kcat.stdin.take().unwrap(), "{number}").unwrap();
        assert!(kcat.wait().unwrap().success());
    };
    (0..).take_while(|_| !is_done.load(Ordering::Relaxed)).inspect(send).count()
}

fn drain_through_a_restart(kafka: &Kafka, weir: Weir, run: impl Fn() -> Weir, earlier: &[String]) -> Weir {
    let drain = start(&weir, json!({"drain": [3], "throttle_bytes_per_second": SLOW, "batch_size": 2}));
    assert!(
        array(&drain["steps"])
            .iter()
            .all(|step| text(&step["before"]).contains('3') && !text(&step["after"]).contains('3')),
        "{drain}"
    );
    let moving = eventually(
        || weir.json("/reassignments"),
        |found| found["partitions"][0]["topic"] == "heavy" && found["partitions"][0]["copied"].is_i64(),
    );
    assert!(
        array(&moving["partitions"]).len() <= 2 && moving["partitions"][0]["by_weir"] == true,
        "{moving}"
    );
    assert_eq!(weir.json("/topics/heavy")["under_replicated_partitions"]["value"], 0);
    assert!(throttles(kafka).contains(&format!("follower.replication.throttled.rate={SLOW}")));
    assert_eq!(weir.reread(&drain)["state"], "applying");
    drop(weir);

    let weir = run();
    weir.apply(&weir.preview("/reassignment-changes", json!({"throttle_bytes_per_second": QUICK})));
    let is_watched = |change: &Value| {
        assert_eq!(said(&weir.json("")["health"]["reasons"], "offline_partitions"), "");
        change["state"] != "applying"
    };
    assert_eq!(eventually(|| weir.reread(&drain), is_watched)["state"], "applied", "{}", weir.reread(&drain));
    assert_eq!(each(&weir.audit_of(&drain), "outcome"), json!(["applied"]));
    assert_eq!(throttles(kafka), earlier);
    output_of(&mut weir.cli("brokers wait 3 --timeout 1m"));
    kafka.on_node("kill", 3);
    eventually(|| weir.json("/brokers/3"), |broker| broker["reachable"] == false);
    assert_eq!(weir.json("/topics/heavy")["offline_partitions"]["value"], 0);
    weir
}
