//! A topic that is deleted and made again under its name is another topic.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use super::{held, quiet_weir, reset_to};
use crate::{KAFKA, each, exact, text};

#[test]
fn nothing_of_the_old_topic_is_taken_for_the_new_one() {
    let name = "recreated";
    KAFKA.filled_topic(name, 2, 10);
    KAFKA.commit(name, &[(name, 0, 4), (name, 1, 4)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let listed = |list: &str| weir.json(&format!("/{list}?search={name}"))["items"][0].take();
    let old_id = listed("topics")["id"].take();
    let cursors = ["limit=3", "limit=1&filter=offset%3E2"].map(|query| {
        let cursor = weir.json(&format!("/topics/{name}/records?{query}"))["next_cursor"].take();
        format!("/topics/{name}/records?{query}&cursor={}", text(&cursor))
    });
    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 2}]}});
    let previews = [
        reset_to(&weir, name, "earliest"),
        weir.preview("/topics/recreated/truncations", cut),
        weir.preview("/topics/recreated/config-changes", json!({"set": {"retention.ms": "86400000"}})),
        weir.preview("/topics/recreated/partition-additions", json!({"partition_count": 3})),
        weir.preview("/topics/recreated/deletions", json!({})),
    ];
    let tail = weir.admin.stream("/api/v1/clusters/default/topics/recreated/record-tail");

    // The same shape, offsets and commits, so that only its id gives it away.
    KAFKA.witness.ask("delete_topic", json!({"topic": name}));
    KAFKA.filled_topic(name, 2, 10);
    KAFKA.commit(name, &[(name, 0, 4), (name, 1, 4)]);

    for change in &previews {
        weir.try_to_apply(change).problem(409, "stale");
        assert_eq!(each(&weir.audit_of(change), "outcome"), json!(["stale"]));
    }
    assert_eq!([KAFKA.committed(name), KAFKA.watermarks(name, "start")], [[4, 4], [0, 0]]);
    for path in cursors {
        weir.get(&path).problem(400, "invalid_cursor");
    }
    let last: Value =
        serde_json::from_str(std::io::read_to_string(tail).unwrap().lines().last().unwrap()).unwrap();
    assert_eq!(last["type"], "error", "{last}");

    KAFKA.fill(name, 1);
    eventually(|| listed("topics"), |topic| topic["id"].is_string() && topic["id"] != old_id);
    eventually(|| listed("groups"), |group| group["lag"] == exact(14));
    assert_eq!(weir.items("/topics/recreated/records").len(), 22);
}

#[test]
fn an_export_goes_on_without_a_topic_that_is_deleted_while_it_reads() {
    const DESCRIBE_CONFIGS: i16 = 32;
    let kafka = Kafka::start(Kafka::NEWEST, &["--proxy"]);
    for topic in ["kept", "leaving"] {
        kafka.filled_topic(topic, 1, 1);
    }
    kafka.commit("reader", &[("kept", 0, 1)]);
    let weir = quiet_weir(&kafka, &[], &[]);

    let export = held(&kafka, &weir, DESCRIBE_CONFIGS, |client| client.get("/api/v1/clusters/default/state"));
    kafka.witness.ask("delete_topic", json!({"topic": "leaving"}));
    kafka.cluster.ask("release", json!({}));
    let export = export.join().unwrap();
    assert_eq!(export.status, 200, "{export:?}");
    assert_eq!(export.json()["topics"][0]["name"], "kept");
}
