//! Changing a topic's settings.

use serde_json::{Value, json};
use weir_model::Time;
use weir_tests::{Kafka, Weir};

use super::{assert_blocked, assert_notes, assert_stale, preview_of, rows, start_weir, steps};
use crate::{KAFKA, array, assert_mentions, each};

in_both_modes!(overrides_are_set_removed_and_put_back);

fn overrides(kafka: &Kafka, topic: &str) -> Value {
    kafka.witness.ask("topic_overrides", json!({"topic": topic}))
}

#[track_caller]
fn preview(weir: &Weir, topic: &str, request: Value) -> Value {
    weir.preview(&format!("/topics/{topic}/config-changes"), request)
}

fn overrides_are_set_removed_and_put_back(kafka: &Kafka) {
    let name = "config-edited";
    let original = json!({"compression.type": "lz4", "retention.bytes": "5000000", "segment.ms": "600000"});
    kafka.create_topic(name, 1, original.clone());
    let weir = start_weir(kafka);
    let set = json!({"compression.type": "zstd", "min.cleanable.dirty.ratio": "0.30"});
    let change = preview(&weir, name, json!({"set": set, "remove": ["segment.ms"]}));
    assert_eq!(
        rows(
            &preview_of(&change)["settings"],
            &["name", "before", "before_source", "after", "after_source", "accepted"]
        ),
        json!([
            ["compression.type", "lz4", "topic", "zstd", "topic", true],
            ["min.cleanable.dirty.ratio", "0.5", "default", "0.30", "topic", true],
            ["segment.ms", "600000", "topic", "604800000", "default", true],
        ])
    );
    assert_eq!((overrides(kafka, name), &change["confirmation"]), (original.clone(), &Value::Null));

    weir.apply(&change);
    assert_eq!(
        overrides(kafka, name),
        json!({"compression.type": "zstd", "min.cleanable.dirty.ratio": "0.3", "retention.bytes": "5000000"})
    );
    assert_eq!(steps(&weir.audit_of(&change)[0])[2], json!(["segment.ms", "600000", null, "applied"]));
    weir.apply(&weir.preview_undo(&change));
    assert_eq!(overrides(kafka, name), original);
}

#[test]
fn a_removed_override_falls_back_to_the_brokers_file() {
    let name = "config-fallback";
    KAFKA.create_topic(name, 1, json!({"retention.ms": "-1"}));
    let weir = start_weir(&KAFKA);
    let change = preview(&weir, name, json!({"remove": ["retention.ms"]}));
    assert_eq!(
        rows(&preview_of(&change)["settings"], &["after", "after_source"]),
        json!([["360000000", "broker_file"]])
    );
    assert_notes(&change, "deletes_records", &["retention.ms"]);
    weir.apply(&change);
    assert_eq!(overrides(&KAFKA, name), json!({}));
    assert_notes(&weir.preview_undo(&change), "not_restorable", &["do not come back"]);
}

#[test]
fn one_rejected_value_blocks_them_all() {
    let name = "config-rejected";
    KAFKA.create_topic(name, 1, json!({}));
    let weir = start_weir(&KAFKA);
    let change = preview(&weir, name, json!({"set": {"compression.type": "zstd", "retention.ms": "soon"}}));
    let settings = &preview_of(&change)["settings"];
    assert_eq!(each(array(settings), "accepted"), json!([true, false]));
    assert_mentions(&settings[1]["objection"], &["soon"]);
    assert_blocked(&weir, &change, "rejected", &["retention.ms"]);
    for (request, named) in [
        (json!({"set": {"retention.msec": "1"}}), "retention.msec"),
        (json!({"remove": ["retention.msec"]}), "retention.msec"),
        (
            json!({"set": {"min.compaction.lag.ms": "9000", "max.compaction.lag.ms": "1000"}}),
            "compaction.lag.ms",
        ),
    ] {
        assert_blocked(&weir, &preview(&weir, name, request), "rejected", &[named]);
    }
    assert_eq!(overrides(&KAFKA, name), json!({}));
}

#[test]
fn what_deletes_records_or_stops_writes_is_warned_of() {
    let deleting = "config-deleting";
    let compacted = "config-compacted";
    KAFKA.create_topic(deleting, 1, json!({}));
    KAFKA.create_topic(compacted, 1, json!({"cleanup.policy": "compact"}));
    let weir = start_weir(&KAFKA);
    for (topic, set, warnings, needs_holding) in [
        (deleting, json!({"retention.ms": "3600000"}), json!(["deletes_records"]), true),
        (deleting, json!({"retention.ms": "9999999999"}), json!([]), false),
        (compacted, json!({"cleanup.policy": "delete"}), json!(["deletes_records"]), true),
        (deleting, json!({"min.insync.replicas": "2"}), json!(["stops_writes"]), false),
    ] {
        let change = preview(&weir, topic, json!({"set": set}));
        assert_eq!(
            (each(array(&change["notices"]), "code"), &change["blockers"]),
            (warnings, &json!([])),
            "{set}"
        );
        assert_eq!(change["confirmation"].is_string(), needs_holding, "{set}");
    }
}

#[test]
fn a_shorter_retention_names_the_groups_that_a_truncation_to_that_time_names() {
    let name = "config-losers";
    let hour = 3_600_000;
    KAFKA.create_topic(name, 1, json!({}));
    let now = Time::from(std::time::SystemTime::now());
    let stamps = [[now.timestamp_millis() - 3 * hour; 6], [now.timestamp_millis(); 6]].concat();
    KAFKA.produce(name, stamps.iter().map(|stamp| json!({"timestamp": stamp})).collect());
    KAFKA.commit("config-behind", &[(name, 0, 2)]);
    KAFKA.commit("config-ahead", &[(name, 0, 6)]);
    let weir = start_weir(&KAFKA);
    let before = json!({"type": "time", "time": Time::from_timestamp_millis(now.timestamp_millis() - hour)});
    let truncation = weir.preview("/topics/config-losers/truncations", json!({"before": before}));
    let shorter = preview(&weir, name, json!({"set": {"retention.ms": hour.to_string()}}));
    for change in [&truncation, &shorter] {
        assert_eq!(preview_of(change)["deleted"], 6);
        assert_eq!(rows(&preview_of(change)["groups"], &["group", "unread"]), json!([["config-behind", 4]]));
        assert_notes(change, "unread_records_lost", &[]);
    }
    let for_all =
        weir.preview("/broker-config-changes", json!({"set": {"log.retention.ms": hour.to_string()}}));
    assert!(
        array(&rows(&preview_of(&for_all)["groups"], &["group", "unread"]))
            .contains(&json!(["config-behind", 4]))
    );

    KAFKA.commit("config-latecomer", &[(name, 0, 0)]);
    assert_stale(&weir, &shorter, &["1 group began to read"]);
}

#[test]
fn a_shorter_retention_for_all_brokers_is_stale_once_another_group_would_lose_records() {
    // Were the change applied, it would delete the old records of every test on a shared broker.
    let kafka = weir_tests::Kafka::start(weir_tests::Kafka::NEWEST, &[]);
    let three_hours_ago = Time::from(std::time::SystemTime::now()).timestamp_millis() - 3 * 3_600_000;
    kafka.create_topic("orders", 1, json!({}));
    kafka.produce("orders", json!([{"timestamp": three_hours_ago}, {"timestamp": three_hours_ago}]));
    let weir = start_weir(&kafka);
    let shorter = weir.preview("/broker-config-changes", json!({"set": {"log.retention.ms": "3600000"}}));
    kafka.commit("latecomer", &[("orders", 0, 0)]);
    assert_stale(&weir, &shorter, &["1 group began to read"]);
}

#[test]
fn an_undo_names_what_has_moved_since_and_the_change_says_that_it_was_undone() {
    let name = "config-undone";
    KAFKA.create_topic(name, 1, json!({"segment.ms": "600000"}));
    let weir = start_weir(&KAFKA);
    let change = weir.apply(&preview(&weir, name, json!({"set": {"segment.ms": "700000"}})));
    assert_eq!(weir.preview_undo(&change)["notices"], json!([]));
    KAFKA.witness.ask("set_topic_config", json!({"topic": name, "config": {"segment.ms": "800000"}}));
    let undo = weir.preview_again(&weir.preview_undo(&change));
    assert_notes(&undo, "changed_since", &["segment.ms", "left 700000", "now has 800000"]);
    assert_eq!(undo["confirmation"], "Overwrite 1 later value");
    weir.apply(&undo);
    let undone = weir.reread(&change);
    assert_eq!(undone["undone_by"], undo["id"]);
    assert_notes(&undone, "undone", &["admin undid this change"]);
    assert_notes(&weir.preview_undo(&change), "undone_before", &[]);
    let redo = weir.apply(&weir.preview_undo(&undo));
    assert_eq!(
        [&weir.reread(&change)["undone_by"], &weir.reread(&undo)["undone_by"]],
        [&Value::Null, &redo["id"]]
    );
}

#[test]
fn only_a_change_to_the_same_setting_makes_it_stale() {
    let name = "config-stale";
    KAFKA.create_topic(name, 1, json!({"segment.ms": "600000"}));
    let weir = start_weir(&KAFKA);
    let [stale, unaffected] = [json!({"segment.ms": "700000"}), json!({"compression.type": "lz4"})]
        .map(|set| preview(&weir, name, json!({"set": set})));
    KAFKA.witness.ask("set_topic_config", json!({"topic": name, "config": {"segment.ms": "800000"}}));
    assert_stale(&weir, &stale, &["segment.ms was 600000", "now 800000"]);
    weir.apply(&unaffected);
    assert_eq!(overrides(&KAFKA, name), json!({"compression.type": "lz4", "segment.ms": "800000"}));
}

#[test]
fn a_setting_that_would_delete_kafkas_own_records_is_blocked() {
    super::reading_group(&KAFKA, "config-internal", &[1]);
    let weir = start_weir(&KAFKA);
    let change = preview(&weir, "__consumer_offsets", json!({"set": {"cleanup.policy": "delete"}}));
    assert_eq!(each(array(&change["blockers"]), "code"), json!(["internal_topic"]));
    let sooner = preview(&weir, "__consumer_offsets", json!({"set": {"min.cleanable.dirty.ratio": "0.1"}}));
    assert_eq!(sooner["blockers"], json!([]));
}
