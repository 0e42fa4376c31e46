//! Changes that reach several brokers, and what is refused while one is down.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use super::{assert_blocked, commit, earliest, latest, preview_of, preview_reset};
use crate::{array, assert_mentions, said};

#[test]
fn a_change_needs_every_broker_that_it_rests_on() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--nodes", "3"]);
    let name = "spread";
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--live-deadline", "5s"]).sampled();
    let creation =
        weir.apply(&weir.preview("/topic-creations", json!({"name": "safe", "partition_count": 1})));
    assert_eq!((&preview_of(&creation)["replication_factor"], &creation["notices"]), (&json!(3), &json!([])));
    eventually(|| kafka.has_topic("safe"), |is_known| *is_known);
    assert_eq!(array(&kafka.witness.ask("describe_topic", json!({"topic": "safe"}))[0]["replicas"]).len(), 3);

    let topic = json!({"name": name, "partitions": 3, "assignment": [[1], [2], [3]]});
    kafka.witness.ask("create_topics", json!({"topics": [topic]}));
    kafka.fill(name, 10);
    commit(&kafka, name, &[5, 5, 5]);
    let cut = |offset: i64| {
        let offsets =
            [0, 1, 2].map(|partition| json!({"partition": partition, "offset": offset + partition}));
        weir.preview("/topics/spread/truncations", json!({"before": {"type": "offsets", "offsets": offsets}}))
    };
    weir.apply(&cut(1));
    weir.apply(&preview_reset(&weir, name, earliest()));
    assert_eq!([kafka.watermarks(name, "start"), kafka.committed(name)], [[1, 2, 3]; 2]);

    let previewed = [preview_reset(&weir, name, latest()), cut(6)];
    let victim = weir.json("/quorum")["leader_id"].as_i64().unwrap() % 3 + 1;
    let lost = format!("spread-{}", victim - 1);
    kafka.on_node("kill", victim);
    eventually(
        || weir.get("/topics/spread").json(),
        |topic| said(&topic["notices"], "partitions_unread").contains("no leader"),
    );
    eventually(
        || weir.get("/groups/spread").json(),
        |group| group["partitions"][0]["committed"] == 1 && group["sampled_at"].is_null(),
    );
    for change in &previewed {
        assert_mentions(
            weir.try_to_apply(change).problem(503, "kafka_unavailable"),
            &["Nothing was changed", &lost],
        );
    }
    assert_blocked(&weir, &preview_reset(&weir, name, latest()), "unreadable", &[&lost]);
    let search = weir.json("/hanging-transactions");
    assert_eq!(search["total"], Value::Null);
    assert_mentions(said(&search["notices"], "search_incomplete"), &[&lost]);
    assert_eq!(kafka.committed(name), [1, 2, 3]);
}
