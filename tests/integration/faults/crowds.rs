//! More callers than Weir takes at once, while the broker answers none of them.

use std::sync::mpsc;

use serde_json::json;
use weir_tests::Kafka;

use super::quiet_weir;

#[test]
fn previews_and_productions_past_their_limits_are_refused_and_the_rest_go_through() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--proxy"]);
    kafka.filled_topic("events", 1, 10);
    kafka.commit("reader", &[("events", 0, 3)]);
    let weir = quiet_weir(&kafka, &[], &[]);

    for (path, body, at_once, success) in [
        ("groups/reader/offset-resets", json!({"to": {"type": "earliest"}}), 32, 201),
        ("topics/events/records", json!({"records": [{"value": {"data": "one more"}}]}), 16, 200),
    ] {
        let path = format!("/api/v1/clusters/default/{path}");
        let (sender, answers) = mpsc::channel();
        kafka.on_node("freeze", 1);
        let refused = std::thread::scope(|scope| {
            for _ in 0..=at_once {
                scope.spawn(|| sender.send(weir.admin.post(&path, &body)).unwrap());
            }
            let first = answers.recv().unwrap();
            kafka.on_node("thaw", 1);
            first
        });
        assert!(refused.problem(429, "busy").contains(&format!("already has {at_once} ")), "{refused:?}");
        assert_eq!(Vec::from_iter(answers.try_iter().map(|answer| answer.status)), vec![success; at_once]);
    }
    assert_eq!(kafka.watermarks("events", "end"), [26]);
}
