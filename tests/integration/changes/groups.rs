//! Removing members, and deleting offsets and groups.

use std::process::Stdio;

use serde_json::{Value, json};
use weir_tests::{Kafka, eventually};

use super::{
    assert_blocked, assert_notes, assert_stale, commit, earliest, preview_of, preview_reset, reading_group,
    rows, start_weir,
};
use crate::{KAFKA, array, assert_mentions, each};

in_both_modes!(a_stopped_static_member_blocks_until_it_is_removed, offsets_and_then_the_group_are_deleted);

fn member_ids(kafka: &Kafka, group: &str) -> Value {
    each(array(&kafka.witness.ask("describe_group", json!({"group": group}))["members"]), "id")
}

fn remove_stopped_static_member(kafka: &Kafka, name: &str, protocol: &str) {
    reading_group(kafka, name, &[4, 4]);
    let weir = start_weir(kafka);
    kafka.witness.ask(
        "join",
        json!({"name": name, "group": name, "topics": [name], "protocol": protocol, "instance_id": "pod-0"}),
    );
    kafka.leave(name);
    let reset = preview_reset(&weir, name, earliest());
    assert_mentions(weir.try_to_apply(&reset).problem(409, "blocked"), &["static member pod-0"]);

    let removal = weir.preview(&format!("/groups/{name}/member-removals"), json!({"instance_id": "pod-0"}));
    assert_eq!(json!([preview_of(&removal)["member"]["id"]]), member_ids(kafka, name));
    weir.apply(&removal);
    assert_eq!(member_ids(kafka, name), json!([]));
    weir.apply(&weir.preview_again(&reset));
    assert_eq!(kafka.committed(name), [0, 0]);
}

fn a_stopped_static_member_blocks_until_it_is_removed(kafka: &Kafka) {
    remove_stopped_static_member(kafka, "member-static", "classic");
}

#[test]
fn a_static_member_on_the_consumer_protocol_is_removed() {
    remove_stopped_static_member(&KAFKA, "member-modern", "consumer");
}

#[test]
fn a_running_member_is_removed_and_rejoins() {
    let name = "member-running";
    reading_group(&KAFKA, name, &[4, 4]);
    KAFKA.join(name, name, name);
    let weir = start_weir(&KAFKA);
    let id = member_ids(&KAFKA, name)[0].take();
    let [removal, late] =
        [(); 2].map(|()| weir.preview("/groups/member-running/member-removals", json!({"member_id": id})));
    assert_notes(&removal, "group_rebalances", &["at once"]);
    assert_notes(&removal, "client_rejoins", &["rejoin"]);
    assert_eq!(removal["confirmation"], "Remove 1 member, which holds 2 partitions");

    weir.apply(&removal);
    let rejoined = eventually(|| member_ids(&KAFKA, name), |ids| ids[0].is_string());
    assert!(!array(&rejoined).contains(&id));
    assert_stale(&weir, &late, &["no member"]);
    assert_mentions(
        weir.act_on(&removal, "undos", json!({})).problem(422, "not_supported"),
        &["client itself"],
    );
    KAFKA.leave(name);
}

#[test]
fn a_rebalancing_group_is_blocked() {
    let name = "member-rebalancing";
    reading_group(&KAFKA, name, &[10, 10]);
    let weir = start_weir(&KAFKA);
    let options = ["-X", "session.timeout.ms=200000", "-X", "client.id=dead-reader", "-G", name, name];
    // The second member waits for the first, which is dead.
    for state in ["stable", "preparing_rebalance"] {
        let mut member = KAFKA.kcat(&options).stdout(Stdio::null()).spawn().unwrap();
        eventually(|| weir.json("/groups/member-rebalancing"), |group| group["state"] == state);
        member.kill().and_then(|()| member.wait()).unwrap();
    }
    assert_blocked(&weir, &preview_reset(&weir, name, earliest()), "group_rebalancing", &["dead-reader"]);
    assert_eq!(KAFKA.committed(name), [10, 10]);
}

fn offsets_and_then_the_group_are_deleted(kafka: &Kafka) {
    let name = "deleted-group";
    let retired = "deleted-group-retired";
    reading_group(kafka, name, &[3, 4]);
    kafka.filled_topic(retired, 1, 10);
    kafka.commit(name, &[(retired, 0, 9)]);
    kafka.join(name, name, name);
    let weir = start_weir(kafka);
    let of_topic = |topic| weir.preview("/groups/deleted-group/offset-deletions", json!({"topic": topic}));
    let of_group = || weir.preview("/groups/deleted-group/deletions", json!({}));
    for blocked in [of_topic(name), of_group()] {
        assert_blocked(&weir, &blocked, "group_has_members", &["deleted-group on 127.0.0.1"]);
    }
    let unused = of_topic(retired);
    assert_eq!(rows(&preview_of(&unused)["offsets"], &["topic", "committed"]), json!([[retired, 9]]));
    weir.apply(&unused);
    assert_eq!(kafka.committed(name), [3, 4]);

    kafka.leave(name);
    let deletion = of_group();
    commit(kafka, name, &[5]);
    assert_stale(&weir, &deletion, &["deleted-group-0 was 3 and is now 5"]);
    let deletion = weir.apply(&weir.preview_again(&deletion));
    assert_eq!(deletion["confirmation"], "Delete the group, with offsets on 2 partitions");
    assert!(!kafka.has_group(name) && weir.items("/groups?search=deleted-group").is_empty());
    weir.get("/groups/deleted-group").problem(404, "group_not_found");

    for (undone, expected) in [(&deletion, &[5, 4][..]), (&unused, &[5, 4, 9])] {
        weir.apply(&weir.preview_undo(undone));
        assert_eq!(kafka.committed(name), expected);
    }
}
