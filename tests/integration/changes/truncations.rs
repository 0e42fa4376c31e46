//! Deleting the start of a log.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir};

use super::{
    assert_blocked, assert_notes, commit, earliest, preview_of, preview_reset, private_kafka, reading_group,
    rows, start_weir, steps,
};
use crate::KAFKA;

in_both_modes!(a_truncation_names_every_group_that_loses_records);

/// `offsets` are those of partition 0 and onward.
#[track_caller]
fn preview(weir: &Weir, topic: &str, offsets: &[i64]) -> Value {
    let offsets =
        (0..).zip(offsets).map(|(partition, offset)| json!({"partition": partition, "offset": offset}));
    weir.preview(
        &format!("/topics/{topic}/truncations"),
        json!({"before": {"type": "offsets", "offsets": Value::from_iter(offsets)}}),
    )
}

fn a_truncation_names_every_group_that_loses_records(kafka: &Kafka) {
    let name = "cut-losers";
    reading_group(kafka, name, &[5, 2, 0]);
    kafka.truncate(name, 0, 1);
    let weir = start_weir(kafka);
    // The sample has neither of these.
    kafka.commit("cut-ahead", &[(name, 0, 6), (name, 1, 9)]);
    kafka.commit("cut-behind", &[(name, 0, 0)]);

    let change = preview(&weir, name, &[6, 4]);
    assert_eq!(
        rows(&preview_of(&change)["groups"], &["group", "unread"]),
        json!([["cut-behind", 9], [name, 3]])
    );
    assert_eq!(change["confirmation"], "Delete 9 records from 2 partitions");
    assert_eq!(kafka.watermarks(name, "start"), [1, 0, 0]);
    weir.apply(&change);
    assert_eq!(kafka.watermarks(name, "start"), [6, 4, 0]);
    assert_eq!(
        steps(&weir.audit_of(&change)[0]),
        json!([
            ["log start of cut-losers-0", "1", "6", "applied"],
            ["log start of cut-losers-1", "0", "4", "applied"]
        ])
    );
    weir.act_on(&change, "undos", json!({})).problem(422, "not_supported");
}

#[test]
fn a_group_with_the_empty_name_is_among_the_losers() {
    let kafka = private_kafka();
    let name = "cut-nameless";
    kafka.filled_topic(name, 1, 10);
    kafka.commit("", &[(name, 0, 2)]);
    let weir = start_weir(&kafka);
    let change = preview(&weir, name, &[5]);
    assert_eq!(rows(&preview_of(&change)["groups"], &["group", "unread"]), json!([["", 3]]));
    weir.apply(&change);
    weir.apply(&preview_reset(&weir, "~", earliest()));
    assert_eq!(kafka.committed(""), [5]);
}

#[test]
fn a_cut_by_time_spares_what_arrives_after_its_preview() {
    let name = "cut-time";
    KAFKA.create_topic(name, 2, json!({"retention.ms": "-1"}));
    // Seconds from 2020-01-01T00:00:00Z.
    let record = |(partition, at): (i32, i64)| {
        let timestamp = 1_577_836_800_000 + at * 1000;
        json!({"partition": partition, "timestamp": timestamp})
    };
    KAFKA.produce(name, [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1)].map(record).into());
    let weir = start_weir(&KAFKA);
    let before = |time| {
        weir.preview("/topics/cut-time/truncations", json!({"before": {"type": "time", "time": time}}))
    };
    // To Kafka, -1 ms means the end.
    assert_eq!(preview_of(&before("1969-12-31T23:59:59.999Z"))["deleted"], 0);

    let change = before("2020-01-01T00:00:03Z");
    assert_eq!(
        rows(&preview_of(&change)["partitions"], &["start", "then", "end", "deleted"]),
        json!([[0, 3, 4, 3], [0, 2, 2, 2]])
    );
    assert_notes(&change, "partitions_emptied", &["cut-time-1"]);
    KAFKA.produce(name, json!([record((1, 2))]));
    weir.apply(&change);
    assert_eq!([KAFKA.watermarks(name, "start"), KAFKA.watermarks(name, "end")], [[3, 2], [4, 3]]);
}

#[test]
fn what_kafka_would_refuse_is_blocked_with_the_reason() {
    for (name, policy) in [("cut-compact", "compact"), ("cut-both", "compact,delete")] {
        KAFKA.create_topic(name, 1, json!({"cleanup.policy": policy}));
        KAFKA.fill(name, 10);
    }
    let weir = start_weir(&KAFKA);
    assert_blocked(&weir, &preview(&weir, "cut-compact", &[3]), "compact_only", &["cleanup.policy"]);
    assert_blocked(&weir, &preview(&weir, "cut-both", &[11]), "out_of_range", &["cut-both-0", "ends at 10"]);
    let internal = preview(&weir, "__consumer_offsets", &[0]);
    assert_eq!(internal["blockers"][0]["code"], "internal_topic");
    weir.apply(&preview(&weir, "cut-both", &[3]));
    assert_eq!(["cut-compact", "cut-both"].map(|name| KAFKA.watermarks(name, "start")), [[0], [3]]);
}

#[test]
fn a_topic_without_a_cleanup_policy_can_be_truncated() {
    KAFKA.create_topic("cut-unkept", 1, json!({"cleanup.policy": ""}));
    KAFKA.fill("cut-unkept", 10);
    let weir = start_weir(&KAFKA);
    weir.apply(&preview(&weir, "cut-unkept", &[3]));
    assert_eq!(KAFKA.watermarks("cut-unkept", "start"), [3]);
}

#[test]
fn a_group_that_would_lose_more_makes_it_stale() {
    let name = "cut-stale";
    reading_group(&KAFKA, name, &[3]);
    let weir = start_weir(&KAFKA);
    let change = preview(&weir, name, &[6]);
    commit(&KAFKA, name, &[1]);
    let refusal = weir.try_to_apply(&change).problem(409, "stale");
    assert!(refusal.contains("1 group would now lose more") && !refusal.contains(name), "{refusal}");
    assert_eq!(KAFKA.watermarks(name, "start"), [0]);
    commit(&KAFKA, name, &[4]);
    weir.apply(&change);
    assert_eq!(KAFKA.watermarks(name, "start"), [6]);
}
