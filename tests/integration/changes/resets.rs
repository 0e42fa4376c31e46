//! Resets: every target and scope, and the way back.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use super::{
    assert_blocked, assert_notes, commit, earliest, latest, preview_of, preview_reset, reading_group, rows,
    start_weir, steps,
};
use crate::agreement::rows_of;
use crate::{KAFKA, array, assert_mentions, each, exact};

in_both_modes!(every_target_is_previewed_and_then_written);

fn moves(change: &Value) -> Value {
    rows(&preview_of(change)["partitions"], &["now", "then", "skipped", "read_again"])
}

fn every_target_is_previewed_and_then_written(kafka: &Kafka) {
    let name = "reset-targets";
    reading_group(kafka, name, &[4, 7]);
    kafka.truncate(name, 1, 2);
    kafka.commit("reset-model", &[(name, 0, 9), (name, 1, 3)]);
    let weir = start_weir(kafka);
    let given =
        json!([{"topic": name, "partition": 0, "offset": 1}, {"topic": name, "partition": 1, "offset": 10}]);
    let mut committed = [4, 7];
    for (to, expected) in [
        (earliest(), [[4, 0, 0, 4], [7, 2, 0, 5]]),
        (latest(), [[0, 10, 10, 0], [2, 10, 8, 0]]),
        (json!({"type": "offset", "offset": 6}), [[10, 6, 0, 4], [10, 6, 0, 4]]),
        (json!({"type": "shift", "by": -4}), [[6, 2, 0, 4], [6, 2, 0, 4]]),
        (json!({"type": "group", "group": "reset-model"}), [[2, 9, 7, 0], [2, 3, 1, 0]]),
        (json!({"type": "offsets", "offsets": given}), [[9, 1, 0, 8], [3, 10, 7, 0]]),
    ] {
        let change = preview_reset(&weir, name, to);
        assert_eq!(
            (moves(&change), &change["confirmation"]),
            (json!(expected), &json!("Reset 2 partitions"))
        );
        assert_eq!(
            [&preview_of(&change)["skipped"], &preview_of(&change)["read_again"]],
            [2, 3].map(|column| expected[0][column] + expected[1][column])
        );
        assert_eq!(kafka.committed(name), committed, "a preview changes nothing");
        weir.apply(&change);
        committed = expected.map(|row| row[1]);
        assert_eq!(kafka.committed(name), committed);
    }
}

#[test]
fn a_scope_leaves_the_other_partitions_alone() {
    let name = "reset-scopes";
    let other = "reset-scopes-b";
    reading_group(&KAFKA, name, &[5, 5]);
    KAFKA.filled_topic(other, 2, 10);
    KAFKA.commit(name, &[(other, 0, 5)]);
    let weir = start_weir(&KAFKA);
    let path = "/groups/reset-scopes/offset-resets";
    let to = |offset: i64| json!({"type": "offset", "offset": offset});

    let shift = preview_reset(&weir, name, json!({"type": "shift", "by": 1}));
    assert_notes(&shift, "left_out", &["reset-scopes-b-1"]);
    weir.apply(&shift);
    assert_eq!(KAFKA.committed(name), [6, 6, 6]);
    for (request, expected) in [
        (json!({"to": to(1), "topics": [other]}), [6, 6, 1, 1]),
        (json!({"to": to(2), "partitions": [{"topic": name, "partition": 1}]}), [6, 2, 1, 1]),
        (
            json!({"to": to(3), "topics": [other], "partitions": [{"topic": name, "partition": 0}]}),
            [3, 2, 3, 3],
        ),
        (json!({"to": to(4)}), [4, 4, 4, 4]),
    ] {
        weir.apply(&weir.preview(path, request));
        assert_eq!(KAFKA.committed(name), expected);
    }
}

#[test]
fn what_a_host_or_member_holds_is_fixed_at_the_preview() {
    let name = "reset-holders";
    let unheld = "reset-holders-b";
    reading_group(&KAFKA, name, &[5, 5]);
    KAFKA.filled_topic(unheld, 1, 10);
    KAFKA.commit(name, &[(unheld, 0, 5)]);
    let members = ["reset-holder-1", "reset-holder-2"];
    members.iter().for_each(|member| KAFKA.join(member, name, name));
    let weir = start_weir(&KAFKA);
    let path = "/groups/reset-holders/offset-resets";

    let of_host = weir.preview(path, json!({"to": earliest(), "host": "127.0.0.1"}));
    assert_eq!(each(array(&of_host["steps"]), "target"), json!(["reset-holders-0", "reset-holders-1"]));
    let described = KAFKA.witness.ask("describe_group", json!({"group": name}));
    let member = array(&described["members"]).iter().find(|member| member["assignment"][0]["partition"] == 1);
    let of_member = weir.preview(path, json!({"to": earliest(), "member_id": member.unwrap()["id"]}));
    assert_blocked(&weir, &of_member, "group_has_members", &members);
    weir.schedule(&of_member);
    members.iter().for_each(|member| KAFKA.leave(member));
    assert_eq!(weir.ending_of(&of_member)["state"], "applied");
    assert_eq!(KAFKA.committed(name), [5, 0, 5]);
}

#[test]
fn a_member_that_holds_nothing_never_stands_for_the_whole_group() {
    let name = "reset-idle";
    reading_group(&KAFKA, name, &[5]);
    let members = ["reset-idle-1", "reset-idle-2"];
    members.iter().for_each(|member| KAFKA.join(member, name, name));
    let described = KAFKA.witness.ask("describe_group", json!({"group": name}));
    let idle = array(&described["members"]).iter().find(|member| member["assignment"] == json!([])).unwrap();
    let weir = start_weir(&KAFKA);
    let change =
        weir.preview("/groups/reset-idle/offset-resets", json!({"to": earliest(), "member_id": idle["id"]}));
    members.iter().for_each(|member| KAFKA.leave(member));
    assert_blocked(&weir, &weir.preview_again(&change), "nothing_to_do", &[]);
}

#[test]
fn an_offset_out_of_range_is_refused_and_never_clamped() {
    let name = "reset-range";
    reading_group(&KAFKA, name, &[5, 8]);
    KAFKA.truncate(name, 0, 3);
    let weir = start_weir(&KAFKA);
    for (to, named) in [
        (json!({"type": "offset", "offset": 2}), "offset 2 on reset-range-0"),
        (json!({"type": "offset", "offset": 11}), "offset 11 on reset-range-1"),
        (json!({"type": "shift", "by": 3}), "offset 11 on reset-range-1"),
        (json!({"type": "shift", "by": -6}), "offset -1 on reset-range-0"),
        (json!({"type": "shift", "by": i64::MAX}), "reset-range-0"),
        (json!({"type": "shift", "by": i64::MIN}), "reset-range-0"),
    ] {
        let change = preview_reset(&weir, name, to);
        assert_blocked(&weir, &change, "out_of_range", &[named]);
        assert_eq!(change["can_schedule"], false);
        weir.act_on(&change, "apply", json!({"when": "empty"})).problem(409, "blocked");
    }
    assert_eq!(KAFKA.committed(name), [5, 8]);
}

#[test]
fn a_time_outside_the_log_goes_to_its_edge_and_says_so() {
    let name = "reset-time";
    KAFKA.create_topic(name, 1, json!({"cleanup.policy": "compact"}));
    // One a second, from 2020-01-01T00:00:00Z.
    KAFKA.produce(
        name,
        (0..5)
            .map(|at| json!({"key": at.to_string(), "timestamp": 1_577_836_800_000_i64 + at * 1000}))
            .collect(),
    );
    commit(&KAFKA, name, &[1]);
    let weir = start_weir(&KAFKA);
    for (time, offset, notices) in [
        ("2020-01-01T02:00:02+02:00", 2, json!(["compacted"])),
        ("2020-01-01T00:00:02.0001Z", 3, json!(["compacted"])),
        ("2020-01-01T00:00:05Z", 5, json!(["time_after_end", "compacted"])),
        // To Kafka, -1 ms means the end.
        ("1969-12-31T23:59:59.999Z", 0, json!(["time_before_start", "compacted"])),
    ] {
        let change = preview_reset(&weir, name, json!({"type": "time", "time": time}));
        let about_the_time = array(&change["notices"]).iter().filter(|it| it["code"] != "commits_unwatched");
        assert_eq!(each(about_the_time, "code"), notices, "{time}");
        assert_notes(&change, "commits_unwatched", &["under five minutes"]);
        weir.apply(&change);
        assert_eq!(KAFKA.committed(name), [offset], "{time}");
    }
}

#[test]
fn a_group_is_created_only_on_purpose() {
    let name = "reset-created";
    KAFKA.filled_topic(name, 2, 10);
    let weir = start_weir(&KAFKA);
    let path = "/groups/reset-created/offset-resets";
    let mut request = json!({"to": latest(), "topics": [name]});
    weir.post(path, request.clone()).problem(404, "group_not_found");
    weir.post("/groups/reset-created/purges", json!({"topic": name})).problem(404, "group_not_found");
    weir.upload("/groups/reset-created/offset-imports", "reset-created,0,1").problem(404, "group_not_found");

    request["create"] = true.into();
    let creation = weir.preview(path, request.clone());
    assert_notes(&creation, "group_created", &[name]);
    assert_eq!(moves(&creation), json!([[null, 10, null, null], [null, 10, null, null]]));
    assert!(!KAFKA.has_group(name));
    weir.apply(&creation);
    assert_eq!(KAFKA.committed(name), [10, 10]);
    assert_eq!(each(&weir.items("/groups?search=reset-created"), "name"), json!([name]));
    assert_blocked(&weir, &weir.preview(path, request), "group_exists", &[name]);
    assert_blocked(&weir, &weir.preview_undo(&creation), "nothing_to_do", &[]);
}

#[test]
fn an_undo_goes_back_and_names_what_it_cannot_restore() {
    let name = "reset-undo";
    reading_group(&KAFKA, name, &[2, 6]);
    KAFKA.witness.ask("add_partitions", json!({"topic": name, "count": 3}));
    let weir = start_weir(&KAFKA);
    let reset = preview_reset(&weir, name, latest());
    weir.act_on(&reset, "undos", json!({})).problem(409, "wrong_state");
    weir.apply(&reset);
    KAFKA.truncate(name, 0, 3);

    let undo = weir.preview_undo(&reset);
    assert_eq!((&undo["undoes"], steps(&undo)), (&reset["id"], json!([["reset-undo-1", "10", "6", null]])));
    assert_notes(
        &undo,
        "not_restorable",
        &["reset-undo-0: the record at", "reset-undo-2: there was no committed offset"],
    );
    assert_eq!(KAFKA.committed(name), [10, 10, 0]);
    weir.apply(&undo);
    assert_eq!(KAFKA.committed(name), [10, 6, 0]);
}

#[test]
fn a_partition_that_kafka_refuses_makes_the_reset_partial() {
    let name = "reset-partial";
    let denied = "reset-partial-denied";
    reading_group(&KAFKA, name, &[4]);
    KAFKA.filled_topic(denied, 1, 10);
    KAFKA.commit(name, &[(denied, 0, 7)]);
    KAFKA.witness.ask("deny", json!({"resource_type": "topic", "name": denied, "operation": "read"}));
    let weir = start_weir(&KAFKA);
    let change = preview_reset(&weir, name, earliest());
    weir.try_to_apply(&change);

    let ended = weir.ending_of(&change);
    let entry = weir.audit_of(&change).remove(0);
    assert_eq!([&ended["state"], &entry["outcome"]], ["partial"; 2]);
    assert_eq!(
        steps(&entry),
        json!([["reset-partial-0", "4", "0", "applied"], ["reset-partial-denied-0", "7", "0", "failed"]])
    );
    assert_mentions(&ended["steps"][1]["detail"], &["TOPIC_AUTHORIZATION_FAILED"]);
    assert_eq!(KAFKA.committed(name), [0, 7]);
    weir.apply(&weir.preview_undo(&change));
    assert_eq!(KAFKA.committed(name), [4, 7]);
}

/// Stops the group's one member once it has read everything.
fn drain_and_stop(weir: &Weir, name: &str) {
    let read = || weir.json(&format!("/groups/{name}"));
    eventually(read, |group| group["lag"] == exact(0));
    assert_blocked(weir, &preview_reset(weir, name, earliest()), "group_has_members", &["1 member"]);
    let removal = json!({"member_id": read()["members"][0]["id"]});
    assert_blocked(
        weir,
        &weir.preview(&format!("/groups/{name}/member-removals"), removal),
        "not_supported",
        &[],
    );
    KAFKA.leave(name);
    eventually(read, |group| group["state"] == "empty");
}

#[test]
fn a_share_group_is_reset_and_deleted() {
    let name = "reset-share";
    KAFKA.filled_topic(name, 1, 10);
    KAFKA.witness.ask("start_share_consumer", json!({"name": name, "group": name, "topic": name}));
    let weir = start_weir(&KAFKA);
    drain_and_stop(&weir, name);

    // Kafka may not have moved the start offset past what has been acknowledged.
    weir.apply(&preview_reset(&weir, name, latest()));
    let change = preview_reset(&weir, name, json!({"type": "shift", "by": -7}));
    assert_notes(&change, "share_group", &["counts"]);
    assert_eq!(moves(&change), json!([[10, 3, 0, 7]]));
    weir.apply(&change);
    assert_eq!(
        rows_of(&KAFKA.tool("share-groups", &["--describe", "--group", name]), name),
        [[name, name, "0", "3", "7"]]
    );

    let deletion = weir.apply(&weir.preview("/groups/reset-share/offset-deletions", json!({"topic": name})));
    let assert_restored = |deletion: &Value| {
        weir.apply(&weir.preview_undo(deletion));
        let group = weir.json("/groups/reset-share");
        assert_eq!((&group["type"], &group["partitions"][0]["committed"]), (&json!("share"), &json!(3)));
    };
    assert_restored(&deletion);
    let deletion = weir.apply(&weir.preview("/groups/reset-share/deletions", json!({})));
    assert!(!KAFKA.has_group(name));
    assert_restored(&deletion);
}

#[test]
fn a_streams_group_is_reset() {
    let name = "reset-streams";
    KAFKA.filled_topic(name, 1, 10);
    KAFKA.witness.ask("start_streams_app", json!({"name": name, "group": name, "topic": name}));
    let weir = start_weir(&KAFKA);
    drain_and_stop(&weir, name);
    weir.apply(&preview_reset(&weir, name, json!({"type": "offset", "offset": 4})));
    assert_eq!(KAFKA.committed(name), [4]);
    assert_eq!(weir.json("/groups/reset-streams")["type"], "streams");
}
