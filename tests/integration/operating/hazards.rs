//! Changes that Kafka accepts, and that do harm on a cluster of several brokers.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually, output_of};

use crate::{array, assert_mentions, each, said, text};

fn create(kafka: &Kafka, name: &str, replicas: &[i64], min_in_sync: i64) {
    let config = json!({"min.insync.replicas": min_in_sync.to_string()});
    kafka.witness.ask(
        "create_topics",
        json!({"topics": [{"name": name, "assignment": [replicas], "config": config}]}),
    );
}

fn leader(kafka: &Kafka, topic: &str) -> Value {
    kafka.witness.ask("describe_topic", json!({"topic": topic}))[0]["leader"].take()
}

#[test]
fn previews_and_outcomes_are_true_of_brokers_that_are_cordoned_frozen_or_down() {
    // A frozen follower must stay in sync until the write has reached its leader, also on a busy machine.
    let options = [
        "--nodes",
        "3",
        "--set",
        "broker.session.timeout.ms=18000",
        "--set",
        "offsets.topic.num.partitions=3",
    ];
    let kafka = Kafka::start(Kafka::NEWEST, &options);
    let weir =
        Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1s", "--live-deadline", "5s"])
            .sampled();
    let stays = weir.json("/quorum")["leader_id"].as_i64().unwrap();
    let fails = stays % 3 + 1;
    too_few_replicas_are_warned_of(&kafka, &weir);
    kafkas_rollback_file_is_read(&kafka, &weir);
    a_write_behind_a_frozen_follower_is_waited_for(&kafka, &weir, [stays, fails]);
    a_job_outlives_its_targets_leader(&kafka, &weir, [fails, stays], || {
        an_offline_partition_is_not_stranded(&kafka, &weir, fails)
    });
    // Last, since the controller hears of a lifted cordon only some time after the broker.
    a_cordoned_broker_gets_no_replica(&kafka, &weir);
}

fn too_few_replicas_are_warned_of(kafka: &Kafka, weir: &Weir) {
    ["wide-a", "wide-b"].into_iter().for_each(|name| create(kafka, name, &[1, 2, 3], 2));
    let drain = weir.preview("/reassignments", json!({"drain": [3]}));
    assert_mentions(&drain["blockers"], &["wide-a", "wide-b", "Add a broker"]);
    let fewer = weir.preview("/reassignments", json!({"replication_factor": 2, "topics": ["wide-a"]}));
    assert_mentions(
        said(&fewer["notices"], "min_in_sync_tolerates_no_failure"),
        &["wide-a-0", "stops writes"],
    );
}

fn kafkas_rollback_file_is_read(kafka: &Kafka, weir: &Weir) {
    create(kafka, "rolled", &[1], 1);
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    let moved = json!({"version": 1, "partitions": [{"topic": "rolled", "partition": 0, "replicas": [2]}]});
    std::fs::write(path, moved.to_string()).unwrap();
    let printed = kafka.tool("reassign-partitions", &["--execute", "--reassignment-json-file", path]);
    let rollback = printed.lines().find(|line| line.starts_with('{')).unwrap();
    assert_mentions(rollback, &["\"log_dirs\":[\"/"]);
    std::fs::write(path, rollback).unwrap();
    eventually(
        || (leader(kafka, "rolled"), weir.json("/reassignments")["partition_count"].take()),
        |found| *found == (json!(2), json!(0)),
    );
    output_of(&mut weir.cli(&format!("reassignments import {path} --yes --wait 1m")));
    eventually(|| leader(kafka, "rolled"), |leader| *leader == 1);
}

fn a_cordoned_broker_gets_no_replica(kafka: &Kafka, weir: &Weir) {
    let cordon = "--alter --entity-type brokers --entity-name 2 --add-config cordoned.log.dirs=*";
    kafka.tool("configs", &Vec::from_iter(cordon.split(' ')));
    let by_hand = json!({"partitions": [{"topic": "rolled", "partition": 0, "replicas": [2]}]});
    eventually(
        || weir.preview("/reassignments", by_hand.clone())["blockers"].take(),
        |blockers| !said(blockers, "broker_cordoned").is_empty(),
    );
    let wider = weir.preview("/reassignments", json!({"replication_factor": 2, "topics": ["rolled"]}));
    let replicas = text(&wider["steps"][0]["after"]);
    assert!(replicas.contains('3') && !replicas.contains('2'), "{replicas}");
}

fn a_write_behind_a_frozen_follower_is_waited_for(kafka: &Kafka, weir: &Weir, [leader, follower]: [i64; 2]) {
    create(kafka, "letters", &[leader], 1);
    create(kafka, "retries", &[leader, follower], 2);
    kafka.fill("letters", 1);
    let preview = || {
        weir.preview(
            "/topics/letters/republications",
            json!({"to": "retries", "records": [{"partition": 0, "offset": 0}]}),
        )
    };
    // The first write of all waits for the controller to hand out producer ids.
    assert_eq!(weir.post("/topics/letters/records", json!({"records": [{}]})).status, 200);
    let change = preview();
    kafka.on_node("freeze", follower);
    weir.try_to_apply(&change);
    eventually(|| weir.reread(&change)["status"].to_string(), |status| status.contains("has not replicated"));
    eventually(
        || weir.json("/topics/retries")["partitions"][0]["in_sync"].take(),
        |in_sync| *in_sync == json!([leader]),
    );
    let refused = weir.post("/topics/retries/records", json!({"records": [{}]}));
    assert!(
        refused.text().contains("too few replicas") && !refused.text().contains("may have been"),
        "{refused:?}"
    );

    kafka.on_node("start", follower);
    assert_eq!(weir.ending_of(&change)["state"], "applied");
    assert_eq!(kafka.watermarks("retries", "end"), [1]);
    assert_eq!(each(array(&preview()["blockers"]), "code"), json!(["already_published"]));
}

fn a_job_outlives_its_targets_leader(
    kafka: &Kafka,
    weir: &Weir,
    replicas: [i64; 2],
    kill_leader: impl FnOnce(),
) {
    create(kafka, "flowing", &replicas[1..], 1);
    create(kafka, "flowed", &replicas, 1);
    kafka.fill("flowing", 5000);
    let change =
        weir.preview("/topics/flowing/republications", json!({"to": "flowed", "records_per_second": 20}));
    weir.try_to_apply(&change);
    eventually(|| kafka.watermarks("flowed", "end")[0], |end| *end > 0);
    kill_leader();
    weir.act_on(&change, "throttle", json!({}));
    assert_eq!(weir.ending_of(&change)["state"], "applied");
    let [originals, copies] = ["flowing", "flowed"]
        .map(|topic| each(array(&kafka.witness.ask("consume", json!({"topic": topic}))), "value"));
    assert!(copies == originals);
}

fn an_offline_partition_is_not_stranded(kafka: &Kafka, weir: &Weir, broker: i64) {
    create(kafka, "lonely", &[broker], 2);
    let lower = |path| weir.preview(path, json!({"set": {"min.insync.replicas": "1"}}));
    let earlier = lower("/topics/lonely/config-changes");
    kafka.on_node("kill", broker);
    eventually(|| weir.json("/topics/lonely")["offline_partitions"]["value"].take(), |offline| *offline == 1);
    for path in ["/topics/lonely/config-changes", "/broker-config-changes"] {
        assert_mentions(said(&lower(path)["blockers"], "partitions_offline"), &["lonely-0", "stay offline"]);
    }
    assert_eq!(weir.try_to_apply(&earlier).status, 409);
    assert_mentions(
        said(&lower("/topics/retries/config-changes")["notices"], "below_min_in_sync"),
        &["retries-0"],
    );
    kafka.on_node("start", broker);
    eventually(|| leader(kafka, "lonely"), |leader| *leader == broker);
}

#[test]
fn in_zookeeper_mode_leaders_are_elected_whichever_broker_is_asked() {
    let options = [
        "--zookeeper",
        "--nodes",
        "2",
        "--set",
        "auto.leader.rebalance.enable=false",
        "--set",
        "offsets.topic.num.partitions=1",
    ];
    let kafka = Kafka::start("3.9.1", &options);
    for (index, address) in kafka.bootstrap.split(',').enumerate() {
        let topic = &format!("elected-{index}");
        create(&kafka, topic, &[1, 2], 1);
        let weir =
            Weir::start(&["--bootstrap", address, "--sample-interval", "1h", "--live-deadline", "20s"])
                .sampled();
        let reordering = weir.preview(
            "/reassignments",
            json!({"partitions": [{"topic": topic, "partition": 0, "replicas": [2, 1]}]}),
        );
        weir.apply(&reordering);
        weir.apply(&weir.preview("/leader-elections", json!({"topic": topic})));
        eventually(|| leader(&kafka, topic), |leader| *leader == 2);
    }
}
