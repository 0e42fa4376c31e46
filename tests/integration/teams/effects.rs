//! A policy holds a change for what it does, whichever route it comes by.

use serde_json::{Value, json};

use super::{reading_group, set_policy, start_weir};
use crate::{KAFKA, assert_mentions};

#[test]
fn every_way_to_an_effect_is_held_and_no_other() {
    let name = "effective";
    reading_group(&KAFKA, name);
    KAFKA.create_topic("effective-copy", 1, json!({}));
    let weir = start_weir(&[]);
    let setting =
        |name: &str, value: &str| ("/topics/effective/config-changes", json!({"set": {name: value}}));
    let before = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 1}]}});
    let copy = json!({"to": "effective-copy", "records": [{"partition": 0, "offset": 0}]});
    let ways = [
        (("/topics/effective/truncations", before), "deletes_records"),
        (("/topics/effective/deletions", json!({})), "deletes_records moves_offsets"),
        (setting("retention.ms", "1"), "deletes_records changes_settings"),
        (setting("retention.bytes", "1"), "deletes_records changes_settings"),
        (setting("cleanup.policy", "compact"), "deletes_records changes_settings"),
        (setting("unclean.leader.election.enable", "true"), "deletes_records changes_settings"),
        (
            ("/broker-config-changes", json!({"set": {"log.retention.ms": "1"}})),
            "deletes_records changes_settings",
        ),
        (setting("retention.ms", "-1"), "changes_settings"),
        (("/groups/effective/offset-resets", json!({"to": {"type": "earliest"}})), "moves_offsets"),
        (("/groups/effective/purges", json!({"topic": name})), "moves_offsets"),
        (
            ("/groups/effective/record-skips", json!({"topic": name, "partition": 0, "offset": 2})),
            "moves_offsets",
        ),
        (("/groups/effective/offset-deletions", json!({"topic": name})), "moves_offsets"),
        (("/groups/effective/deletions", json!({})), "moves_offsets"),
        (("/topics/effective/republications", copy), "writes_records"),
        (("/topics/effective/partition-additions", json!({"partition_count": 2})), ""),
    ];
    let previews = ways.map(|((path, body), effects)| (weir.preview(path, body), effects));
    for (effect, kind) in [
        ("deletes_records", "truncation"),
        ("moves_offsets", "offset_reset"),
        ("changes_settings", "config_change"),
        ("writes_records", "republication"),
    ] {
        for (effects, kinds) in [(json!([effect]), json!([])), (json!([]), json!([kind]))] {
            set_policy(&weir, json!({"approval_required_for": effects, "approval_required": kinds}));
            for (change, effects) in &previews {
                let is_held = weir.reread(change)["needs_approval"] == true;
                assert_eq!(is_held, effects.contains(effect), "{effect}: {}", change["summary"]);
            }
        }
    }
    let produced = weir.post("/topics/effective/records", json!({"records": [{}]}));
    assert_mentions(produced.problem(409, "blocked"), &["needs an approval"]);

    set_policy(&weir, json!({"approval_required": ["truncation", "offset_reset"]}));
    for (change, _) in [&previews[2], &previews[9]] {
        assert_eq!(weir.try_to_apply(change).json()["state"], "held");
    }
    assert_eq!(KAFKA.witness.ask("topic_overrides", json!({"topic": name})), json!({}));
    assert_eq!([KAFKA.committed(name), KAFKA.watermarks(name, "end")], [[2], [10]]);

    set_policy(&weir, json!({"approval_required_for": ["changes_anything"], "approval_required": []}));
    let held =
        Value::from_iter(previews.iter().map(|(change, _)| weir.reread(change)["needs_approval"].take()));
    assert_eq!(held, Value::from(vec![true; previews.len()]));
}

#[test]
fn a_compacted_topic_is_not_emptied_by_tombstones_or_by_hastened_compaction() {
    KAFKA.create_topic("kept-by-key", 1, json!({"cleanup.policy": "compact"}));
    KAFKA.create_topic("tombstones", 1, json!({}));
    let weir = start_weir(&[]);
    set_policy(&weir, json!({"approval_required_for": ["deletes_records"]}));
    let produce = |topic: &str, value: Value| {
        weir.post(
            &format!("/topics/{topic}/records"),
            json!({"records": [{"key": {"data": "k"}, "value": value}]}),
        )
    };
    assert_mentions(produce("kept-by-key", Value::Null).problem(409, "blocked"), &["tombstone", "approval"]);
    assert_eq!(
        [produce("kept-by-key", json!({"data": "v"})).status, produce("tombstones", Value::Null).status],
        [200; 2]
    );
    let copy = json!({"to": "kept-by-key", "records": [{"partition": 0, "offset": 0}]});
    let settings =
        ["max.compaction.lag.ms", "segment.ms", "min.cleanable.dirty.ratio"].into_iter().zip(["1", "1", "0"]);
    let ways =
        settings.map(|(name, value)| ("/topics/kept-by-key/config-changes", json!({"set": {name: value}})));
    for (path, body) in ways.chain([("/topics/tombstones/republications", copy)]) {
        assert_eq!(weir.try_to_apply(&weir.preview(path, body.clone())).json()["state"], "held", "{body}");
    }
    assert_eq!(KAFKA.watermarks("kept-by-key", "end"), [1]);
}
