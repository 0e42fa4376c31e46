//! Leaders and coordinators that move between Weir's choosing a broker and its request arriving there.

use std::io::Write;
use std::thread::JoinHandle;

use serde_json::{Value, json};
use weir_tests::api_keys::{DELETE_RECORDS, FETCH, OFFSET_COMMIT};
use weir_tests::{Answer, Kafka, eventually};

use super::{held, held_apply, quiet_weir, reset_to};
use crate::{array, each};

/// Gives each partition of the topic to the broker after its leader, then lets the held request through.
fn move_and_release(kafka: &Kafka, topic: &str, call: JoinHandle<Answer>) -> Value {
    let leaders = || each(array(&kafka.witness.ask("describe_topic", json!({"topic": topic}))), "leader");
    let next = Vec::from_iter(array(&leaders()).iter().map(|leader| leader.as_i64().unwrap() % 3 + 1));
    let moves = (0..)
        .zip(&next)
        .map(|(partition, id)| json!({"topic": topic, "partition": partition, "replicas": [id]}));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{}", json!({"version": 1, "partitions": Value::from_iter(moves)})).unwrap();
    kafka.tool(
        "reassign-partitions",
        &["--execute", "--reassignment-json-file", file.path().to_str().unwrap()],
    );
    eventually(leaders, |leaders| *leaders == json!(next));

    kafka.cluster.ask("release", json!({}));
    let answer = call.join().unwrap();
    assert!([200, 202].contains(&answer.status), "{answer:?}");
    answer.json()
}

#[test]
fn a_browse_a_search_and_an_apply_follow_the_move() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--nodes", "3", "--proxy"]);
    kafka.filled_topic("moving", 3, 10);
    kafka.commit("mover", &[("moving", 0, 4), ("moving", 1, 4), ("moving", 2, 4)]);
    let weir = quiet_weir(&kafka, &[], &[]);

    for (query, offsets) in [("limit=30", 0..10), ("filter=offset%3E6&max_seconds=80", 7..10)] {
        let path = format!("/api/v1/clusters/default/topics/moving/records?{query}");
        let page =
            move_and_release(&kafka, "moving", held(&kafka, &weir, FETCH, move |client| client.get(&path)));
        let place =
            |record: &Value| [&record["partition"], &record["offset"]].map(|number| number.as_i64().unwrap());
        let mut places = Vec::from_iter(array(&page["items"]).iter().map(place));
        places.sort_unstable();
        let all = (0..3).flat_map(|partition| offsets.clone().map(move |offset| [partition, offset]));
        assert_eq!((places, &page["notices"]), (all.collect(), &json!([])), "{query}");
    }

    let assert_applied_once = |change: &Value| {
        assert_eq!(weir.ending_of(change)["state"], "applied");
        assert_eq!(each(&weir.audit_of(change), "outcome"), json!(["applied"]));
    };
    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 2}]}});
    let truncation = weir.preview("/topics/moving/truncations", cut);
    move_and_release(&kafka, "moving", held_apply(&kafka, &weir, DELETE_RECORDS, &truncation));
    assert_applied_once(&truncation);
    assert_eq!(kafka.watermarks("moving", "start"), [2, 0, 0]);

    let reset = reset_to(&weir, "mover", "latest");
    let commits = kafka.arrived(OFFSET_COMMIT);
    move_and_release(&kafka, "__consumer_offsets", held_apply(&kafka, &weir, OFFSET_COMMIT, &reset));
    assert_applied_once(&reset);
    // librdkafka can crash when a coordinator that it has asked before has moved.
    let described = kafka.tool("consumer-groups", &["--describe", "--group", "mover"]);
    let committed =
        described.lines().filter(|line| line.starts_with("mover")).map(|line| line.split_whitespace().nth(3));
    assert_eq!(Vec::from_iter(committed), [Some("10"); 3], "{described}");
    assert!(kafka.arrived(OFFSET_COMMIT) > commits + 1, "the old coordinator refused the first");
}
