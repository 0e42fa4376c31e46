//! Each feature works for an account that has exactly the ACLs in its row of docs/kafka-acls.md.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{allow, login, register, set_scram_user};
use crate::{SECURED, array, assert_mentions, each, exact, said};

const TABLE: &str = include_str!("../../../docs/kafka-acls.md");

/// Gives a Weir whose account has the feature's ACLs, on resources of the account's own name.
fn weir_for(feature: &str, name: &str) -> Weir {
    let row = TABLE.lines().find(|line| line.starts_with(&format!("| {feature} |"))).expect(feature);
    let entries = row.split('`').skip(1).step_by(2).map(|entry| {
        let words: Vec<_> = entry.split(' ').collect();
        let target = words.get(2).unwrap_or(if words[0] == "cluster" { &"kafka-cluster" } else { &name });
        format!("{} {} {target}", words[1].to_lowercase(), words[0])
    });
    set_scram_user(name, "pw");
    allow(name, &Vec::from_iter(entries));
    let weir = Weir::start(&["--sample-interval", "1h", "--live-deadline", "20s"]);
    register(&weir, "default", &login("sasl_plaintext", "SCRAM-SHA-256", name, "pw"));
    weir.sampled()
}

/// A topic of ten records, and a group that has read four.
fn fixture(name: &str) -> &str {
    SECURED.filled_topic(name, 1, 10);
    SECURED.commit(name, &[(name, 0, 4)]);
    name
}

#[track_caller]
fn change(weir: &Weir, path: &str, request: Value) {
    weir.apply(&weir.preview(path, request));
}

fn open_transaction(name: &str) {
    SECURED
        .witness
        .ask("produce", json!({"topic": name, "records": [{}], "transactional_id": name, "end": "open"}));
}

#[test]
fn seeing_topics_and_no_more() {
    let weir = weir_for("See brokers, topics and their offsets", fixture("least-topics"));
    assert_eq!(each(&weir.items("/brokers"), "reachable"), json!([true]));
    let topics = weir.items("/topics");
    assert_eq!(each(&topics, "name"), json!(["least-topics"]));
    assert_eq!(weir.json("/topics/least-topics")["partitions"][0]["end"], 10);

    assert_eq!(topics[0]["size"]["quality"], "unavailable");
    assert_mentions(&topics[0]["size"]["reason"], &["ACLs deny"]);
    assert_mentions(said(&weir.json("")["health"]["reasons"], "quorum_unknown"), &["ACLs deny"]);
    assert_eq!(weir.json("/groups")["items"], json!([]));
    weir.get("/groups/least-topics").problem(404, "group_not_found");
    for path in ["/topics/least-topics/config", "/acls", "/brokers/1/config"] {
        assert_mentions(weir.get(path).problem(403, "kafka_denied"), &["ACLs deny"]);
    }
    assert_mentions(weir.get("/topics/least-topics/records").text(), &["ACLs deny"]);
}

#[test]
fn seeing_groups() {
    let weir = weir_for("See groups and lag", fixture("least-groups"));
    assert_eq!(each(&weir.items("/groups"), "lag"), json!([exact(6)]));
    assert_eq!(weir.json("/groups/least-groups")["lag"], exact(6));

    let reset = weir.preview("/groups/least-groups/offset-resets", json!({"to": {"type": "latest"}}));
    let refused = weir.try_to_apply(&reset).json();
    assert_eq!(refused["state"], "failed", "{refused}");
    assert_mentions(refused, &["ACLs deny"]);
    assert_eq!(SECURED.committed("least-groups"), [4]);
}

#[test]
fn seeing_settings() {
    let weir = weir_for("See topics' settings", fixture("least-settings"));
    assert_eq!(weir.items("/topics/least-settings/config?search=cleanup.policy")[0]["value"], "delete");
    let weir = weir_for("See brokers' settings", "least-brokers");
    assert_eq!(weir.items("/brokers/1/config?search=broker.rack")[0]["value"], "rack-a");
}

#[test]
fn seeing_the_cluster() {
    let weir = weir_for("See sizes on disk, the quorum and ACLs", "least-cluster");
    assert_eq!(weir.items("/brokers")[0]["disk_used"]["quality"], "exact");
    assert_eq!(weir.json("/quorum")["leader_id"], 1);
    assert_eq!(each(&weir.items("/acls?search=least-cluster"), "operation"), json!(["describe"]));
}

#[test]
fn browsing() {
    let weir = weir_for("Browse, search and export records", fixture("least-browse"));
    assert_eq!(each(&weir.items("/topics/least-browse/records"), "offset"), Value::from_iter(0..10));
    assert_eq!(each(&weir.items("/topics/least-browse/records?filter=offset==7"), "offset"), json!([7]));
    assert_eq!(weir.get("/topics/least-browse/record-export").text().lines().count(), 10);
    assert_eq!(weir.json("/topics/least-browse/record-counts")["matches"], 10);
    assert_eq!(weir.items("/record-search?topics=least-brow*").len(), 10);
}

#[test]
fn producing() {
    let name = fixture("least-produce");
    let weir = weir_for("Produce records", name);
    weir.post("/topics/least-produce/records", json!({"records": [{"value": {"data": "new"}}]}));
    assert_eq!(SECURED.watermarks(name, "end"), [11]);
}

#[test]
fn publishing_again() {
    let source = fixture("least-originals");
    let target = fixture("least-copies");
    let weir = weir_for("Publish records again", target);
    allow(target, &[format!("read topic {source}")]);
    let request = json!({"to": target, "records": [{"partition": 0, "offset": 3}]});
    change(&weir, "/topics/least-originals/republications", request);
    assert_eq!(SECURED.watermarks(target, "end"), [11]);
}

#[test]
fn resetting() {
    let name = fixture("least-reset");
    let weir = weir_for("Reset offsets, skip a record, purge", name);
    change(&weir, "/groups/least-reset/record-skips", json!({"topic": name, "partition": 0, "offset": 4}));
    assert_eq!(SECURED.committed(name), [5]);
    change(&weir, "/groups/least-reset/offset-resets", json!({"to": {"type": "earliest"}}));
    assert_eq!(SECURED.committed(name), [0]);
    change(&weir, "/groups/least-reset/purges", json!({"topic": name}));
    assert_eq!(SECURED.committed(name), [10]);
}

#[test]
fn removing_a_member() {
    let name = fixture("least-member");
    SECURED.witness.ask("join", json!({"name": name, "group": name, "topics": [name], "instance_id": "pod"}));
    SECURED.leave(name);
    change(
        &weir_for("Remove a member", name),
        "/groups/least-member/member-removals",
        json!({"instance_id": "pod"}),
    );
    assert_eq!(SECURED.witness.ask("describe_group", json!({"group": name}))["members"], json!([]));
}

#[test]
fn deleting_groups_and_offsets() {
    let name = fixture("least-gone");
    change(&weir_for("Delete a group", name), "/groups/least-gone/deletions", json!({}));
    assert!(!SECURED.has_group(name));
    let name = fixture("least-offsets");
    change(
        &weir_for("Delete a group's offsets", name),
        "/groups/least-offsets/offset-deletions",
        json!({"topic": name}),
    );
    assert!(SECURED.committed(name).is_empty());
}

#[test]
fn changing_settings() {
    let name = fixture("least-config");
    let set = json!({"retention.ms": "7200000"});
    change(
        &weir_for("Change a topic's settings", name),
        "/topics/least-config/config-changes",
        json!({"set": set}),
    );
    assert_eq!(SECURED.witness.ask("topic_overrides", json!({"topic": name})), set);
}

#[test]
fn creating_and_growing_topics() {
    let name = "least-new";
    change(
        &weir_for("Create a topic", name),
        "/topic-creations",
        json!({"name": name, "partition_count": 2}),
    );
    assert_eq!(SECURED.watermarks(name, "end"), [0, 0]);
    let name = fixture("least-grow");
    change(
        &weir_for("Add partitions", name),
        "/topics/least-grow/partition-additions",
        json!({"partition_count": 2}),
    );
    assert_eq!(SECURED.watermarks(name, "end"), [10, 0]);
}

#[test]
fn truncating_and_deleting_topics() {
    let name = fixture("least-cut");
    let weir = weir_for("Truncate a topic", name);
    let before = json!({"type": "offsets", "offsets": [{"partition": 0, "offset": 3}]});
    change(&weir, "/topics/least-cut/truncations", json!({"before": before}));
    assert_eq!(SECURED.watermarks(name, "start"), [3]);
    let name = fixture("least-drop");
    change(&weir_for("Delete a topic", name), "/topics/least-drop/deletions", json!({}));
    assert!(!SECURED.has_topic(name));
}

#[test]
fn changing_acls() {
    let acl = json!({
        "principal": "User:least-granted", "host": "*", "permission": "allow", "operation": "read",
        "resource_type": "topic", "resource_name": "least-granted", "pattern": "literal",
    });
    change(&weir_for("Change ACLs", "least-acls"), "/acl-changes", json!({"add": [acl]}));
    assert!(array(&SECURED.witness.ask("acls", json!({}))).contains(&acl));
}

#[test]
fn seeing_and_aborting_transactions() {
    let name = fixture("least-txn");
    open_transaction(name);
    let page = weir_for("See transactions", name).json("/transactions");
    assert!(!page["notices"].to_string().contains("TOPIC_AUTHORIZATION_FAILED"), "{page}");
    let listed = array(&page["items"]);
    assert_eq!(
        (each(listed, "state"), &listed[0]["partitions"][0]["topic"]),
        (json!(["ongoing"]), &json!(name))
    );

    let name = fixture("least-abort");
    open_transaction(name);
    change(&weir_for("Abort a transaction", name), "/transaction-aborts", json!({"transactional_id": name}));
    assert_eq!(
        SECURED.witness.ask("transaction_state", json!({"transactional_id": name}))["state"],
        "CompleteAbort"
    );
}

#[test]
fn finding_and_aborting_hanging_transactions() {
    let hang = |name| {
        let request =
            json!({"topic": fixture(name), "partition": 0, "transactional_id": name, "backdate_minutes": 30});
        SECURED.witness.ask("hang_transaction", request)["producer_id"].take()
    };
    let producer_id = hang("least-hung");
    let found = weir_for("Find hanging transactions", "least-hung").json("/hanging-transactions");
    assert_eq!(each(array(&found["items"]), "producer_id"), json!([producer_id]), "{found}");

    let name = "least-freed";
    let request = json!({"topic": name, "partition": 0, "producer_id": hang(name)});
    change(&weir_for("Abort a hanging transaction", name), "/hanging-transaction-aborts", request);
    assert_eq!(SECURED.watermarks(name, "last_stable"), [12]);
}
