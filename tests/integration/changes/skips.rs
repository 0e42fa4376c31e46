//! Skipping a poison record, and purging.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{
    assert_blocked, assert_notes, assert_stale, commit, outcomes, preview_of, reading_group, start_weir,
    start_weir_with, steps,
};
use crate::{KAFKA, assert_mentions, new_postgres_database};

fn preview_skip(weir: &Weir, name: &str, offset: i64) -> Value {
    weir.preview(
        &format!("/groups/{name}/record-skips"),
        json!({"topic": name, "partition": 0, "offset": offset}),
    )
}

#[test]
fn a_skip_lists_every_record_that_goes_with_it() {
    let name = "skip-batch";
    KAFKA.create_topic(name, 1, json!({}));
    // Offsets 3, 6 and 10 are markers, and 4 and 5 are aborted.
    for (count, end) in [(3, "commit"), (2, "abort"), (3, "commit")] {
        let records = vec![json!({"value": end}); count];
        KAFKA
            .witness
            .ask("produce", json!({"topic": name, "records": records, "transactional_id": name, "end": end}));
    }
    commit(&KAFKA, name, &[1]);
    let weir = start_weir(&KAFKA);
    assert_notes(&preview_skip(&weir, name, 4), "no_record", &["Offset 4"]);
    assert_blocked(&weir, &preview_skip(&weir, name, 11), "out_of_range", &["skip-batch-0"]);

    let skip = preview_skip(&weir, name, 8);
    assert_eq!(
        (&preview_of(&skip)["skipped_offsets"], &skip["confirmation"]),
        (&json!([1, 2, 7, 8]), &json!("Skip 4 records"))
    );
    assert_notes(&skip, "others_skipped", &["3 earlier records"]);
    weir.apply(&skip);
    assert_eq!(KAFKA.committed(name), [9]);
    assert_blocked(
        &weir,
        &preview_skip(&weir, name, 8),
        "already_passed",
        &["offset 8", "committed offset is 9"],
    );

    let next = preview_skip(&weir, name, 9);
    commit(&KAFKA, name, &[11]);
    assert_stale(&weir, &next, &["passed offset 9"]);
    assert_eq!(KAFKA.committed(name), [11]);
}

/// Schedules a skip of offset 5, which finds the commit at `left_at` when the member has stopped.
fn skip_after_the_group_moves(name: &str, left_at: i64) -> (Weir, Value) {
    reading_group(&KAFKA, name, &[2]);
    KAFKA.join(name, name, name);
    let database = new_postgres_database();
    let start = || start_weir_with(&KAFKA.bootstrap, &["--database-url", &database]);
    let weir = start();
    let skip = preview_skip(&weir, name, 5);
    assert_notes(&skip, "can_be_scheduled", &["still skips past offset 5"]);
    weir.schedule(&skip);
    // The witness can commit only for an empty group, and Weir must not see it empty before that.
    drop(weir);
    KAFKA.leave(name);
    commit(&KAFKA, name, &[left_at]);
    let weir = start();
    let ended = weir.ending_of(&skip);
    (weir, ended)
}

#[test]
fn a_scheduled_skip_stays_pinned_to_its_offset() {
    let (weir, ended) = skip_after_the_group_moves("skip-pinned", 4);
    assert_eq!(steps(&weir.audit_of(&ended)[0]), json!([["skip-pinned-0", "4", "6", "applied"]]));
    assert_eq!(preview_of(&ended)["skipped_offsets"], json!([2, 3, 4, 5]));
    assert_eq!(ended["as_applied"]["record_skip"]["skipped_offsets"], json!([4, 5]));
    assert_eq!(KAFKA.committed("skip-pinned"), [6]);
}

#[test]
fn a_scheduled_skip_is_refused_once_the_group_has_passed_it() {
    let (weir, ended) = skip_after_the_group_moves("skip-passed", 8);
    assert_eq!((&ended["state"], outcomes(&weir, &ended)), (&json!("failed"), json!(["stale", "scheduled"])));
    assert_mentions(&ended["status"], &["passed offset 5"]);
    assert_eq!(KAFKA.committed("skip-passed"), [8]);
}

#[test]
fn a_purge_moves_one_group_and_keeps_the_records() {
    let name = "purge-one";
    let other = "purge-one-b";
    reading_group(&KAFKA, name, &[3, 9]);
    KAFKA.filled_topic(other, 1, 10);
    KAFKA.commit(name, &[(other, 0, 1)]);
    KAFKA.commit("purge-bystander", &[(name, 0, 2)]);
    let weir = start_weir(&KAFKA);
    KAFKA.join(name, name, name);
    let blocked = weir.preview("/groups/purge-one/purges", json!({"topic": name}));
    assert_blocked(&weir, &blocked, "group_has_members", &["purge-one on 127.0.0.1"]);
    KAFKA.leave(name);

    let purge = weir.preview_again(&blocked);
    assert_eq!([&purge["kind"], &purge["confirmation"]], ["purge", "Purge 8 records on 2 partitions"]);
    weir.apply(&purge);
    assert_eq!([KAFKA.committed(name), KAFKA.committed("purge-bystander")], [vec![10, 10, 1], vec![2]]);
    assert_eq!(KAFKA.watermarks(name, "start"), [0, 0]);
    weir.apply(&weir.preview_undo(&purge));
    assert_eq!(KAFKA.committed(name), [3, 9, 1]);
}

#[test]
fn a_scheduled_skip_is_refused_if_the_commit_has_moved_back() {
    let (_, ended) = skip_after_the_group_moves("skip-back", 1);
    assert_eq!((&ended["state"], KAFKA.committed("skip-back")), (&json!("failed"), vec![1]));
    assert_mentions(&ended["status"], &["skip-back-0 has moved back"]);
}

#[test]
fn a_purge_counts_partitions_without_a_commit() {
    let name = "purge-uncommitted";
    KAFKA.filled_topic(name, 2, 10);
    commit(&KAFKA, name, &[7]);
    let purge = start_weir(&KAFKA).preview("/groups/purge-uncommitted/purges", json!({"topic": name}));
    assert_eq!(purge["confirmation"], "Purge 13 records on 2 partitions");
}
