//! Bad input gets a 4xx that names the field, and changes nothing.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{acl, earliest, preview_reset, reading_group, start_weir};
use crate::{KAFKA, assert_mentions, each};

/// Each case is a body, and what its refusal must name.
#[track_caller]
fn assert_invalid(weir: &Weir, path: &str, cases: &[(Value, &str)]) {
    for (body, field) in cases {
        let answer = weir.post(path, body.clone());
        assert_eq!(answer.status, 400, "{:.300}: {answer:?}", body.to_string());
        assert_mentions(answer.problem(400, "invalid_request"), &[field]);
    }
}

#[test]
fn about_a_group() {
    let name = "bad-group";
    let too_long = "x".repeat(40_000);
    reading_group(&KAFKA, name, &[4]);
    let weir = start_weir(&KAFKA);
    let at = |partition: i64, offset: i64| json!({"topic": name, "partition": partition, "offset": offset});
    let to = |target: Value| json!({"to": target});
    let scoped = |field: &str, value: Value| json!({"to": earliest(), field: value});
    let resets = [
        (json!({}), "`to`"),
        (json!([]), "JSON object"),
        (to(json!("earliest")), "to:"),
        (to(json!({"type": "oldest"})), "to.type"),
        (to(json!({"type": "earliest", "offset": 3})), "to.offset"),
        (to(json!({"type": "offset"})), "to.offset"),
        (to(json!({"type": "offset", "offset": -1})), "to.offset"),
        (to(json!({"type": "offset", "offset": "3"})), "to.offset"),
        (to(json!({"type": "offset", "offset": u64::MAX})), "to.offset"),
        (to(json!({"type": "shift", "by": 1.5})), "to.by"),
        (to(json!({"type": "time", "time": "2026-01-31T10:00:00"})), "to.time"),
        (to(json!({"type": "group", "group": name})), "to.group"),
        (to(json!({"type": "group", "group": "bad-nobody"})), "to.group"),
        (to(json!({"type": "group", "group": too_long})), "to.group"),
        (to(json!({"type": "offsets", "offsets": []})), "to.offsets"),
        (to(json!({"type": "offsets", "offsets": [at(0, 1), at(0, 2)]})), "to.offsets[1]"),
        (to(json!({"type": "offsets", "offsets": [at(1, 1)]})), "to.offsets"),
        (scoped("topic", json!(name)), "`topic`"),
        (scoped("topics", json!([])), "topics"),
        (scoped("topics", json!(["bad-nothing"])), "topics"),
        (scoped("topics", json!(["", "a\0b", too_long])), "topics"),
        (scoped("partitions", json!([{"topic": name, "partition": -1}])), "partitions"),
        (scoped("host", json!("10.0.0.7")), "host"),
        (scoped("member_id", json!("nobody")), "member_id"),
        (scoped("create", json!(true)), "topics"),
    ];
    assert_invalid(&weir, "/groups/bad-group/offset-resets", &resets);
    assert_invalid(
        &weir,
        "/groups/bad-group/record-skips",
        &[(at(0, -1), "offset"), (at(1, 5), "partition"), (at(1 << 40, 5), "partition")],
    );
    for path in ["/groups/bad-group/purges", "/groups/bad-group/offset-deletions"] {
        assert_invalid(&weir, path, &[(json!({}), "`topic`"), (json!({"topic": "bad-nothing"}), "topic:")]);
    }
    assert_invalid(&weir, "/groups/bad-group/deletions", &[(json!({"topic": name}), "`topic`")]);
    assert_invalid(&weir, "/groups/bad-group/member-removals", &[(json!({}), "member_id")]);
    let absent = weir.post("/groups/bad-group/member-removals", json!({"instance_id": "pod-9"}));
    assert_mentions(absent.problem(404, "member_not_found"), &["instance_id"]);

    assert!(weir.items("/changes").is_empty());
    assert_eq!(KAFKA.committed(name), [4]);
    assert!(!KAFKA.has_topic("bad-nothing") && !KAFKA.has_group("bad-nobody"));
}

#[test]
fn about_a_topic() {
    let name = "bad-topic";
    KAFKA.filled_topic(name, 1, 10);
    let weir = start_weir(&KAFKA);
    let cut = |partition: i32, offset: i64| {
        let offsets = json!([{"partition": partition, "offset": offset}]);
        json!({"before": {"type": "offsets", "offsets": offsets}})
    };
    let cuts = [
        (json!({}), "`before`"),
        (json!({"before": {"type": "time"}}), "before.time"),
        (json!({"before": {"type": "offsets", "offsets": []}}), "before.offsets"),
        // To Kafka, -1 means every record.
        (cut(0, -1), "before.offsets[0].offset"),
        (cut(1, 3), "before.offsets"),
    ];
    assert_invalid(&weir, "/topics/bad-topic/truncations", &cuts);
    let settings = [
        (json!({}), "set"),
        (json!({"set": {"retention.ms": 1000}}), "set.retention.ms"),
        (json!({"set": {"retention.ms": null}}), "set.retention.ms"),
        (json!({"set": {"": "1"}}), "set"),
        (json!({"set": {"retention.ms": "١٠٠٠"}}), "retention.ms"),
        (json!({"set": {"retention.ms": "9".repeat(40_000)}}), "set"),
        (json!({"set": {"retention.ms": "1"}, "remove": ["retention.ms"]}), "remove"),
    ];
    assert_invalid(&weir, "/topics/bad-topic/config-changes", &settings);
    let counts = [0, -1, 1_000_000].map(|count| (json!({"partition_count": count}), "partition_count"));
    assert_invalid(&weir, "/topics/bad-topic/partition-additions", &counts);
    let names = ["", "..", "bad name", "bäd", &"x".repeat(250)]
        .map(|name| (json!({"name": name, "partition_count": 1}), "name:"));
    assert_invalid(&weir, "/topic-creations", &names);
    let replicas = [0, -1, 65_537].map(|count| {
        (json!({"name": "bad-new", "partition_count": 1, "replication_factor": count}), "replication_factor")
    });
    assert_invalid(&weir, "/topic-creations", &replicas);
    for (path, body) in [
        ("truncations", cut(0, 1)),
        ("config-changes", json!({"remove": ["segment.ms"]})),
        ("deletions", json!({})),
    ] {
        weir.post(&format!("/topics/bad-absent/{path}"), body).problem(404, "topic_not_found");
    }

    assert!(weir.items("/changes").is_empty());
    assert_eq!(KAFKA.watermarks(name, "start"), [0]);
    assert!(!KAFKA.has_topic("bad-absent") && !KAFKA.has_topic("bad-new"));
}

#[test]
fn about_acls_and_transactions() {
    KAFKA.create_topic("bad-acl", 1, json!({}));
    let weir = start_weir(&KAFKA);
    let with = |list: &str, field: &str, value: Value| {
        let mut entry = acl("allow User:app read topic bad-acl");
        entry[field] = value;
        json!({list: [entry]})
    };
    let entries = [
        (json!({}), "add"),
        (with("add", "principal", json!("app")), "add[0].principal"),
        (with("add", "principal", json!("User:bill*")), "add[0].principal"),
        (with("add", "host", json!("kafka.example")), "add[0].host"),
        (with("add", "operation", json!("cluster_action")), "add[0].operation"),
        (with("add", "resource_name", json!("bad-*")), "add[0].resource_name"),
        // To Kafka, these would match many entries.
        (with("remove", "operation", json!("any")), "remove[0].operation"),
        (with("remove", "pattern", json!("match")), "remove[0].pattern"),
        (with("remove", "principal", Value::Null), "remove[0].principal"),
        (with("remove", "resource_name", json!("")), "remove[0].resource_name"),
    ];
    assert_invalid(&weir, "/acl-changes", &entries);
    let abort = |topic: &str, at: i32, id: i64| json!({"topic": topic, "partition": at, "producer_id": id});
    assert_invalid(
        &weir,
        "/hanging-transaction-aborts",
        &[(abort("bad-acl", 0, -1), "producer_id"), (abort("bad-acl", 1, 1), "partition")],
    );
    let absent = weir.post("/hanging-transaction-aborts", abort("bad-none", 0, 1));
    assert_mentions(absent.problem(404, "topic_not_found"), &["topic:"]);
    let absent = weir.post("/transaction-aborts", json!({"transactional_id": "bad-none"}));
    assert_mentions(absent.problem(404, "transaction_not_found"), &["transactional_id"]);

    assert!(weir.items("/changes").is_empty());
    assert!(!KAFKA.witness.ask("acls", json!({})).to_string().contains("bad-"));
}

#[test]
fn to_an_apply_or_a_list() {
    let name = "bad-apply";
    reading_group(&KAFKA, name, &[4]);
    let weir = start_weir(&KAFKA);
    let path = |change: Value| format!("/changes/{}/apply", change["id"].as_str().unwrap());
    let applies = [
        (json!({"when": "later"}), "when"),
        (json!({"force": true}), "`force`"),
        (json!({"wait_seconds": 60}), "wait_seconds"),
        (json!({"when": "empty", "wait_seconds": 0}), "wait_seconds"),
        (json!({"reason": "x".repeat(1001)}), "reason"),
    ];
    assert_invalid(&weir, &path(preview_reset(&weir, name, earliest())), &applies);
    let deletion = weir.preview("/topics/bad-apply/deletions", json!({}));
    assert_invalid(&weir, &path(deletion), &[(json!({"when": "empty"}), "when")]);
    weir.post("/changes/nothing/apply", json!({})).problem(404, "change_not_found");
    weir.get("/audit/nothing").problem(404, "audit_entry_not_found");
    assert_eq!(
        (each(&weir.items("/changes"), "state"), KAFKA.committed(name)),
        (json!(["previewed", "previewed"]), vec![4])
    );

    for (path, field) in [
        ("/changes?state=done", "state"),
        ("/changes?kind=reset", "kind"),
        ("/changes?sort=name", "sort"),
        ("/audit?since=yesterday", "since"),
        ("/audit?outcome=fine", "outcome"),
        ("/audit-export?format=xml", "format"),
        ("/acls?permission=maybe", "permission"),
        ("/acl-decision?operation=read&resource_type=topic&resource_name=a", "principal"),
        ("/acl-decision?principal=User:a&operation=read&resource_type=topic", "resource_name"),
        ("/transactions?state=hanging", "state"),
    ] {
        assert_mentions(weir.get(path).problem(400, "invalid_request"), &[field]);
    }
    weir.get("/audit?cursor=nonsense").problem(400, "invalid_cursor");
}
