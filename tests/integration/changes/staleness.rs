//! What may and may not happen between a preview and its apply.

use serde_json::json;
use weir_tests::{Weir, eventually};

use super::{
    assert_blocked, assert_stale, commit, earliest, latest, outcomes, preview_reset, reading_group,
    start_weir, start_weir_with, steps,
};
use crate::{KAFKA, each};

#[test]
fn a_member_that_joins_makes_it_stale() {
    let name = "stale-joined";
    reading_group(&KAFKA, name, &[4]);
    let weir = start_weir(&KAFKA);
    let change = preview_reset(&weir, name, earliest());
    KAFKA.join("stale-latecomer", name, name);
    assert_stale(&weir, &change, &["stale-latecomer on 127.0.0.1"]);
    assert_eq!((KAFKA.committed(name), outcomes(&weir, &change)), (vec![4], json!(["stale"])));
    KAFKA.leave("stale-latecomer");
}

#[test]
fn one_moved_commit_makes_it_stale_and_blocks_no_new_preview() {
    let name = "stale-moved";
    reading_group(&KAFKA, name, &[4, 4]);
    let weir = start_weir(&KAFKA);
    let change = preview_reset(&weir, name, json!({"type": "shift", "by": 1}));
    commit(&KAFKA, name, &[4, 6]);
    assert_stale(&weir, &change, &["stale-moved-1 was 4 and is now 6"]);
    assert_eq!(KAFKA.committed(name), [4, 6]);
    weir.apply(&weir.preview_again(&change));
    assert_eq!(KAFKA.committed(name), [5, 7]);
}

#[test]
fn appended_records_leave_the_previewed_offsets_standing() {
    let name = "stale-appended";
    reading_group(&KAFKA, name, &[4]);
    let weir = start_weir(&KAFKA);
    let change = preview_reset(&weir, name, latest());
    KAFKA.fill(name, 5);
    assert_eq!(steps(&weir.apply(&change)), json!([["stale-appended-0", "4", "10", "applied"]]));
    assert_eq!(KAFKA.committed(name), [10]);
}

#[test]
fn records_deleted_under_the_target_make_it_stale() {
    let name = "stale-trimmed";
    reading_group(&KAFKA, name, &[8]);
    let weir = start_weir(&KAFKA);
    let change = preview_reset(&weir, name, earliest());
    KAFKA.truncate(name, 0, 2);
    assert_stale(&weir, &change, &["offset 0 on stale-trimmed-0"]);
    assert_eq!(KAFKA.committed(name), [8]);
}

#[test]
fn a_group_that_is_deleted_is_not_brought_back() {
    let name = "stale-gone";
    reading_group(&KAFKA, name, &[8]);
    let weir = start_weir(&KAFKA);
    let change = preview_reset(&weir, name, earliest());
    weir.apply(&weir.preview("/groups/stale-gone/deletions", json!({})));
    assert_stale(&weir, &change, &[name]);
    assert!(!KAFKA.has_group(name));
}

#[test]
fn another_partition_count_or_topic_id_makes_every_kind_stale() {
    let name = "stale-topic";
    reading_group(&KAFKA, name, &[4]);
    let weir = start_weir(&KAFKA);
    let previews = || {
        [
            ("/groups/stale-topic/offset-resets", json!({"to": earliest()})),
            ("/groups/stale-topic/offset-deletions", json!({"topic": name})),
            (
                "/topics/stale-topic/truncations",
                json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 3}]}}),
            ),
            ("/topics/stale-topic/config-changes", json!({"set": {"retention.ms": "-1"}})),
            ("/topics/stale-topic/partition-additions", json!({"partition_count": 5})),
            ("/topics/stale-topic/deletions", json!({})),
        ]
        .map(|(path, body)| weir.preview(path, body))
    };
    let changes = previews();
    KAFKA.witness.ask("add_partitions", json!({"topic": name, "count": 2}));
    changes.iter().for_each(|change| {
        assert_stale(&weir, change, &["partition count of stale-topic was 1 and is now 2"])
    });

    let changes = previews();
    KAFKA.witness.ask("delete_topic", json!({"topic": name}));
    eventually(|| KAFKA.committed(name), Vec::is_empty);
    changes.iter().for_each(|change| assert_stale(&weir, change, &[name]));
    KAFKA.filled_topic(name, 2, 10);
    commit(&KAFKA, name, &[4]);
    changes.iter().for_each(|change| assert_stale(&weir, change, &["topic id of stale-topic"]));
    assert_eq!((KAFKA.committed(name), KAFKA.watermarks(name, "start")), (vec![4], vec![0, 0]));
    assert_eq!(KAFKA.witness.ask("topic_overrides", json!({"topic": name})), json!({}));
}

#[test]
fn commits_that_keep_moving_block_a_group_without_members() {
    let name = "stale-flink";
    reading_group(&KAFKA, name, &[1]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let sampled_at = |offset: i64| {
        eventually(
            || weir.items("/groups?search=stale-flink"),
            |groups| groups[0]["lag"]["value"] == 10 - offset,
        )
    };
    for offset in [10, 0, 10] {
        weir.apply(&preview_reset(&weir, name, json!({"type": "offset", "offset": offset})));
        sampled_at(offset);
    }
    commit(&KAFKA, name, &[2]);
    sampled_at(2);
    assert_eq!(
        preview_reset(&weir, name, earliest())["blockers"],
        json!([]),
        "Weir's own changes don't count"
    );

    commit(&KAFKA, name, &[3]);
    sampled_at(3);
    let purge = weir.preview("/groups/stale-flink/purges", json!({"topic": name}));
    for change in [preview_reset(&weir, name, earliest()), purge] {
        assert_blocked(&weir, &change, "commits_moving", &["no members", "Flink"]);
    }
    assert_eq!(KAFKA.committed(name), [3]);
}

#[test]
fn a_preview_expires() {
    let name = "stale-expired";
    reading_group(&KAFKA, name, &[4]);
    let weir = start_weir_with(&KAFKA.bootstrap, &["--preview-lifetime", "1s"]);
    let change = weir.post("/groups/stale-expired/offset-resets", json!({"to": earliest()})).json();
    assert_eq!(weir.ending_of(&change)["state"], "expired");
    assert_stale(&weir, &change, &["expired"]);
    assert_eq!(KAFKA.committed(name), [4]);
    assert_eq!(each(&weir.items("/changes?state=past"), "id"), json!([change["id"]]));
    assert!(weir.items("/changes?state=pending").is_empty());
}
