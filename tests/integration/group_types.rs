//! Groups of every protocol.

use std::process::Stdio;

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use crate::agreement::rows_of;
use crate::{KAFKA, array, assert_mentions, each, exact};

fn listed_as(weir: &Weir, filter: &str, group: &str) -> Value {
    eventually(|| weir.items(&format!("/groups?{filter}&search={group}")), |groups| groups.len() == 1)
        .remove(0)
}

fn stable(weir: &Weir, group: &str) -> Value {
    eventually(
        || weir.json(&format!("/groups/{group}")),
        |group| group["state"] == "stable" && group["members"][0]["assignment"][0].is_object(),
    )
}

#[test]
fn a_group_on_the_consumer_protocol() {
    let name = "type-consumer";
    KAFKA.filled_topic(name, 2, 9);
    KAFKA.commit(name, &[(name, 0, 2), (name, 1, 9)]);
    let weir =
        Weir::start(&["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1h", "--live-deadline", "20s"])
            .sampled();
    KAFKA.witness.ask("join", json!({"name": name, "group": name, "topics": [name], "protocol": "consumer", "instance_id": "pod-0"}));

    // The sample still has it as a classic group.
    let group = stable(&weir, name);
    let witnessed = KAFKA.witness.ask("describe_group", json!({"group": name}));
    assert_eq!((&group["type"], &group["lag"]), (&json!("consumer"), &exact(7)));
    assert_eq!(
        (&group["members"][0]["id"], &group["members"][0]["instance_id"]),
        (&witnessed["members"][0]["id"], &json!("pod-0"))
    );
    assert_eq!(group["members"][0]["assignment"], json!([{"topic": name, "partitions": [0, 1]}]));
}

#[test]
fn a_share_group_has_start_offsets_and_the_brokers_lag() {
    let name = "type-share";
    KAFKA.filled_topic(name, 1, 20);
    KAFKA.witness.ask("start_share_consumer", json!({"name": name, "group": name, "topic": name}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(stable(&weir, name)["members"][0]["assignment"], json!([{"topic": name, "partitions": [0]}]));
    eventually(|| weir.json("/groups/type-share"), |group| group["lag"] == exact(0));
    KAFKA.witness.ask("leave", json!({"name": name}));
    KAFKA.fill(name, 6);

    let partition = eventually(
        || weir.json("/groups/type-share")["partitions"][0].take(),
        |partition| partition["lag"] == exact(6),
    );
    let table = KAFKA.tool("share-groups", &["--describe", "--group", name]);
    assert_eq!(rows_of(&table, name), [[name, name, "0", &partition["committed"].to_string(), "6"]]);
    assert_eq!(listed_as(&weir, "type=share&state=empty", name)["member_count"], 0);
}

#[test]
fn a_streams_group_shows_its_tasks_as_partitions() {
    let name = "type-streams";
    KAFKA.filled_topic(name, 2, 5);
    KAFKA.witness.ask("start_streams_app", json!({"name": name, "group": name, "topic": name}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let group = stable(&weir, name);
    assert_eq!(group["members"][0]["assignment"], json!([{"topic": name, "partitions": [0, 1]}]));
    assert_mentions(
        KAFKA.tool("streams-groups", &["--describe", "--members", "--group", name]),
        &[group["members"][0]["id"].as_str().unwrap()],
    );
    eventually(|| listed_as(&weir, "type=streams", name), |group| group["lag"] == exact(0));
    KAFKA.witness.ask("leave", json!({"name": name}));
}

#[test]
fn a_connect_group_is_listed_without_a_lag() {
    let name = "type-connect";
    KAFKA.witness.ask("start_connect_worker", json!({"name": name, "group": name}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let listed = listed_as(&weir, "type=classic&state=stable", name);
    assert_eq!(
        (&listed["protocol_type"], &listed["member_count"], &listed["lag"]["value"]),
        (&json!("connect"), &json!(1), &Value::Null)
    );
    assert_mentions(&listed["lag"]["reason"], &["connect"]);
    assert_eq!(each(array(&weir.json("/groups/type-connect")["members"]), "assignment"), json!([null]));
    KAFKA.witness.ask("leave", json!({"name": name}));
}

#[test]
fn a_group_that_waits_for_a_dead_member_is_rebalancing() {
    let name = "type-rebalancing";
    KAFKA.filled_topic(name, 2, 1);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let join = || {
        KAFKA
            .kcat(&["-X", "session.timeout.ms=200000", "-G", name, name])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for state in ["state=stable", "state=rebalancing"] {
        let mut member = join();
        listed_as(&weir, state, name);
        member.kill().and_then(|()| member.wait()).unwrap();
    }
    assert_eq!(weir.json("/groups/type-rebalancing")["state"], "preparing_rebalance");
    assert!(weir.items("/groups?state=stable&search=type-rebalancing").is_empty());
}
