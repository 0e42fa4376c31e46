//! What writes to a topic and what reads it, and what is unused.

use serde_json::{Value, json};
use weir_tests::eventually;

use super::{WATCHED, acl, add_acls, watch};
use crate::pipelines::exits;
use crate::{array, assert_mentions, assert_omits, each, said};

fn names(side: &Value) -> Vec<String> {
    array(side)
        .iter()
        .map(|it| format!("{} {}", crate::text(&it["type"]), crate::text(&it["name"])))
        .collect()
}

#[test]
fn a_topics_flow_and_the_previews_that_delete_its_records_name_the_same_users() {
    let kafka = &*WATCHED;
    kafka.create_topic("flowing", 2, json!({}));
    let record = json!([{"partition": 1, "value": "{}"}]);
    kafka.witness.ask(
        "produce",
        json!({"topic": "flowing", "records": record, "transactional_id": "flowing-gateway"}),
    );
    kafka.commit("flowing-app", &[("flowing", 1, 0)]);
    let acls = [
        ("writer", "allow", "write"),
        ("reader", "allow", "read"),
        ("barred", "allow", "read"),
        ("barred", "deny", "all"),
    ];
    add_acls(
        kafka,
        "flowing",
        &acls.map(|(user, permission, operation)| {
            acl(&format!("User:{user}"), permission, operation, "flowing")
        }),
    );
    let weir = watch(kafka, &[]);
    assert_eq!(weir.post("/sources", json!({"name": "flowing_rows", "topic": "flowing"})).status, 201);

    let flow =
        eventually(|| weir.json("/topics/flowing/flow"), |flow| flow["readers"][0]["status"] == "stopped");
    let writers =
        ["transactional_producer flowing-gateway", "principal User:ANONYMOUS", "principal User:writer"];
    let readers = ["source flowing_rows", "principal User:ANONYMOUS", "principal User:reader"];
    assert_eq!(names(&flow["writers"]), writers);
    assert_eq!(names(&flow["readers"])[0], "group flowing-app");
    assert!(names(&flow["readers"]).ends_with(&readers.map(String::from)), "{flow}");
    assert_mentions(&flow["writers"][2]["evidence"], &["ALLOW User:writer WRITE on topic flowing"]);
    assert_eq!(flow["notices"], json!([]));
    assert_mentions(
        exits(0, weir.cli("topics flow flowing")).0,
        &["flowing-gateway", "flowing-app", "stopped"],
    );

    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 1, "offset": 1}]}});
    for (path, body, kind) in [("deletions", json!({}), "topic_deletion"), ("truncations", cut, "truncation")]
    {
        let change = weir.preview(&format!("/topics/flowing/{path}"), body);
        assert_eq!(names(&change["preview"][kind]["flow"]["writers"]), writers);
        assert_eq!(names(&change["preview"][kind]["flow"]["readers"]), readers);
        assert_eq!(
            said(&change["notices"], "topic_has_writers"),
            "The topic is written to by 1 transactional producer."
        );
    }

    let stranger = weir.user_with("stranger", &[("destination:read", "flowing")]);
    let seen = stranger.get("/api/v1/clusters/default/topics/flowing/flow").json();
    assert_eq!([&seen["writers"], &seen["readers"]], [&json!([]); 2]);
    assert_eq!(each(array(&seen["notices"]), "code"), json!(["flow_hidden"]));
}

#[test]
fn only_what_weir_knows_to_be_unused_is_listed_as_that() {
    let kafka = &*WATCHED;
    for topic in ["idle-old", "idle-replayed", "idle-read"] {
        kafka.create_topic(topic, 1, json!({"retention.ms": "-1"}));
        kafka.produce(
            topic,
            json!([{"value": "a", "timestamp": 1_600_000_000_000i64}, {"value": "b", "timestamp": 1}]),
        );
    }
    kafka.create_topic("idle-empty", 1, json!({}));
    ["idle-app", "idle-busy", "idle-joined"]
        .iter()
        .for_each(|group| kafka.commit(group, &[("idle-read", 0, 0)]));
    kafka.join("idle-member", "idle-joined", "idle-read");
    let weir = watch(kafka, &[]);
    let last_write = |topic: &str| weir.json(&format!("/topics/{topic}"))["last_write"].take();
    let unused = |list: &str, time: &str| {
        each(&weir.items(&format!("/{list}?search=idle-&unused_for={time}")), "name")
    };

    let old = eventually(|| last_write("idle-old"), |last| !last["at"].is_null());
    assert_eq!([&old["at"], &old["quality"]], ["2020-09-13T12:26:40Z", "estimate"]);
    assert!(last_write("idle-empty")["at"].is_null() && last_write("idle-empty")["none_since"].is_string());
    assert_eq!(unused("topics", "7d"), json!(["idle-old", "idle-replayed"]));
    assert_eq!(unused("groups", "7d"), json!([]));
    assert_mentions(
        said(&weir.json("/groups?unused_for=7d")["notices"], "watched_too_briefly"),
        &["leaves out"],
    );

    // A write counts when it happens, whatever its timestamp says.
    kafka.produce("idle-replayed", json!([{"value": "c", "timestamp": 2}]));
    eventually(|| last_write("idle-replayed"), |last| last["at"].as_str() > Some("2025"));
    assert_eq!(unused("topics", "7d"), json!(["idle-old"]));

    let mut offset = 0;
    let while_one_commits = || {
        offset += 1;
        kafka.commit("idle-busy", &[("idle-read", 0, offset)]);
        unused("groups", "5s")
    };
    eventually(while_one_commits, |names| *names == json!(["idle-app"]));
    assert!(weir.json("/groups/idle-busy")["last_commit"]["at"].is_string());
    let (printed, _) = exits(0, weir.cli("topics list --search idle- --unused-for 1d"));
    assert_mentions(&printed, &["idle-old", "~2020-09-13T12:26:40Z"]);
    assert_omits(printed, &["idle-read"]);
    assert_mentions(
        weir.get("/topics?unused_for=long").problem(400, "invalid_request"),
        &["unused_for", "7d"],
    );
    kafka.leave("idle-member");
}
