//! Creating, growing and deleting topics.

use serde_json::json;
use weir_tests::{Kafka, eventually};

use super::{assert_blocked, assert_notes, assert_stale, preview_of, rows, start_weir};
use crate::{KAFKA, array, assert_mentions, said};

in_both_modes!(a_topic_is_created_grown_and_deleted);

fn a_topic_is_created_grown_and_deleted(kafka: &Kafka) {
    let name = "topic-life";
    let weir = start_weir(kafka);
    let settings = json!({"retention.ms": "86400000"});
    let creation =
        weir.preview("/topic-creations", json!({"name": name, "partition_count": 2, "settings": settings}));
    assert_eq!(preview_of(&creation)["replication_factor"], 1);
    assert_notes(&creation, "few_replicas", &["replication factor of 3", "1 live broker"]);
    assert!(!kafka.has_topic(name));
    weir.apply(&creation);
    assert_eq!(kafka.watermarks(name, "end"), [0, 0]);
    assert_eq!(kafka.witness.ask("topic_overrides", json!({"topic": name})), settings);
    kafka.fill(name, 10);

    let growth = weir.preview("/topics/topic-life/partition-additions", json!({"partition_count": 3}));
    assert_notes(&growth, "keys_move", &["Most keys"]);
    weir.apply(&growth);
    eventually(|| kafka.watermarks(name, "end"), |ends| *ends == [10, 10, 0]);

    kafka.commit("topic-life-reader", &[(name, 0, 10), (name, 1, 6)]);
    let deletion = weir.preview("/topics/topic-life/deletions", json!({}));
    assert_eq!(
        rows(&preview_of(&deletion)["groups"], &["group", "unread"]),
        json!([["topic-life-reader", 4]])
    );
    assert_eq!(deletion["confirmation"], "Delete 3 partitions with 20 records");
    kafka.commit("topic-life-latecomer", &[(name, 0, 0)]);
    assert_stale(&weir, &deletion, &["1 group began to read"]);
    assert!(kafka.has_topic(name));
    weir.apply(&weir.preview_again(&deletion));
    assert!(!kafka.has_topic(name));
}

#[test]
fn a_deletion_keeps_the_figures_that_were_confirmed_beside_those_it_ran_with() {
    KAFKA.filled_topic("topic-busy", 1, 30);
    let weir = start_weir(&KAFKA);
    let deletion = weir.preview("/topics/topic-busy/deletions", json!({}));
    assert_notes(&deletion, "topic_written_to", &["deleted too"]);
    KAFKA.fill("topic-busy", 500);
    let ended = weir.apply(&deletion);
    assert_eq!(
        [&preview_of(&ended)["records"], &ended["as_applied"]["topic_deletion"]["records"]],
        [30, 530]
    );
    assert_eq!(ended["confirmation"], "Delete 1 partition with 30 records");
    assert_mentions(&ended["status"], &["with 30 records", "with 530 records"]);
}

#[test]
fn a_compacted_topics_records_are_counted_and_not_its_offsets() {
    let name = "topic-compacted";
    let config = json!({"cleanup.policy": "compact,delete", "segment.ms": "100", "min.cleanable.dirty.ratio": "0", "retention.ms": "-1"});
    KAFKA.create_topic(name, 1, config);
    let record = |key: i64, at: i64| json!({"key": key.to_string(), "value": "v", "timestamp": 1_700_000_000_000 + at});
    KAFKA.produce(name, (0..1000).map(|number| record(number % 10, 0)).collect());
    KAFKA.produce(name, json!([record(10, 60_000)]));
    eventually(|| array(&KAFKA.witness.ask("consume", json!({"topic": name}))).len(), |count| *count == 11);
    let weir = start_weir(&KAFKA);
    let before = json!({"type": "offsets", "offsets": [{"partition": 0, "offset": 1000}]});
    let truncation = weir.preview("/topics/topic-compacted/truncations", json!({"before": before}));
    assert_eq!(truncation["confirmation"], "Delete 10 records from 1 partition");
    let deletion = weir.preview("/topics/topic-compacted/deletions", json!({}));
    assert_eq!(deletion["confirmation"], "Delete 1 partition with 11 records");
    assert_notes(&deletion, "compacted", &[]);
    assert_eq!(said(&deletion["notices"], "topic_written_to"), "");
}

#[test]
fn what_cannot_work_is_blocked() {
    KAFKA.create_topic("topic-tak.en", 2, json!({}));
    let weir = start_weir(&KAFKA);
    let new = "topic-never";
    let creation = "/topic-creations";
    for (path, request, code, words) in [
        (creation, json!({"name": "topic-tak.en", "partition_count": 1}), "topic_exists", "topic-tak.en"),
        (creation, json!({"name": "topic-tak_en", "partition_count": 1}), "rejected", "collides"),
        (
            creation,
            json!({"name": new, "partition_count": 1, "replication_factor": 3}),
            "too_many_replicas",
            "1 live broker",
        ),
        (
            creation,
            json!({"name": new, "partition_count": 1, "settings": {"retention.ms": "soon"}}),
            "rejected",
            "soon",
        ),
        (
            "/topics/topic-tak.en/partition-additions",
            json!({"partition_count": 2}),
            "not_more_partitions",
            "2 partitions",
        ),
        (
            "/topics/__consumer_offsets/partition-additions",
            json!({"partition_count": 60}),
            "internal_topic",
            "internal",
        ),
        ("/topics/__consumer_offsets/deletions", json!({}), "internal_topic", "internal"),
    ] {
        assert_blocked(&weir, &weir.preview(path, request), code, &[words]);
    }
    assert!(!KAFKA.has_topic(new));
    assert_eq!(KAFKA.watermarks("topic-tak.en", "end"), [0, 0]);
}

#[test]
fn a_topic_that_appears_meanwhile_makes_its_creation_stale() {
    let name = "topic-raced";
    let weir = start_weir(&KAFKA);
    let creation = weir.preview("/topic-creations", json!({"name": name, "partition_count": 2}));
    KAFKA.create_topic(name, 2, json!({}));
    assert_stale(&weir, &creation, &["already is a topic topic-raced"]);
}
