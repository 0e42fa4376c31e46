//! Following the end of a topic.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{CLUSTER, events, filter, places};
use crate::{KAFKA, array, said};

/// The values up to and with `last`.
fn values_until(tail: impl Iterator<Item = Value>, last: &str) -> Vec<String> {
    let mut values = Vec::new();
    for line in tail {
        values.extend(
            array(&line["records"]).iter().map(|record| record["value"]["data"].as_str().unwrap().to_owned()),
        );
        if values.last().is_some_and(|value| value == last) {
            break;
        }
    }
    values
}

#[test]
fn a_tail_gives_what_is_new_committed_and_wanted() {
    let topic = "tail-filters";
    let [old, small, large, last] = [500, 1, 200, 300].map(|total| json!({"total": total}).to_string());
    KAFKA.create_topic(topic, 2, json!({}));
    KAFKA.produce(topic, json!([{"key": "a", "value": old}]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let [all, filtered, keyed, other] = ["", &filter("value.total > 100"), "key=a", "partition=1"]
        .map(|query| events(&weir, &format!("/topics/{topic}/record-tail?{query}")));
    KAFKA.witness.ask("produce", json!({"topic": topic, "records": [{"key": "a", "value": old}], "transactional_id": topic, "end": "abort"}));
    KAFKA.produce(
        topic,
        json!([{"key": "a", "value": small}, {"key": "b", "value": large}, {"key": "a", "value": last}]),
    );
    assert_eq!(values_until(all, &last), [&*small, &large, &last]);
    assert_eq!(values_until(filtered, &last), [&*large, &last]);
    assert_eq!(values_until(keyed, &last), [&*small, &last]);
    KAFKA.produce(topic, json!([{"partition": 1, "value": "elsewhere"}]));
    assert_eq!(values_until(other, "elsewhere"), ["elsewhere"]);
}

#[test]
fn a_tail_takes_in_new_partitions_and_ends_with_its_topic() {
    let topic = "tail-growing";
    KAFKA.create_topic(topic, 1, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let mut tail = events(&weir, "/topics/tail-growing/record-tail");
    weir.apply(&weir.preview("/topics/tail-growing/partition-additions", json!({"partition_count": 2})));
    KAFKA.produce(topic, json!([{"partition": 1, "value": "first"}]));
    assert_eq!(values_until(&mut tail, "first"), ["first"]);
    weir.apply(&weir.preview("/topics/tail-growing/deletions", json!({})));
    let last = tail.last().unwrap();
    assert_eq!([&last["type"], &last["error"]["code"]], ["error", "topic_not_found"]);
}

#[test]
fn a_stalled_reader_is_told_exactly_what_was_skipped() {
    const COUNT: i64 = 10_000;
    KAFKA.create_topic("tail-stalled", 1, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let stalled = events(&weir, "/topics/tail-stalled/record-tail");
    KAFKA.witness.ask("fill", json!({"topics": ["tail-stalled"], "count": COUNT, "size": 4000}));
    // Another tail's heartbeats show that Weir's patience has run out.
    events(&weir, "/topics/tail-stalled/record-tail").nth(4).unwrap();

    let mut accounted = Vec::new();
    let mut skipped = 0;
    for line in stalled {
        accounted.extend(places(array(&line["records"])).iter().map(|(_, offset)| *offset));
        if let Some((_, stretch)) = said(&line["notices"], "records_skipped").split_once(": ") {
            let numbers = Vec::from_iter(stretch.split(' ').filter_map(|word| word.parse::<i64>().ok()));
            accounted.extend(numbers[0]..=numbers[1]);
            skipped += numbers[1] - numbers[0] + 1;
        }
        if accounted.last() == Some(&(COUNT - 1)) {
            break;
        }
    }
    assert!(skipped > 0 && accounted == Vec::from_iter(0..COUNT), "{skipped} skipped of {}", accounted.len());
}

#[test]
fn a_tail_ends_when_its_reader_loses_the_permission() {
    let topic = "tail-revoked";
    KAFKA.create_topic(topic, 1, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let reader = weir.user_with("leaver", &[("record:read", topic)]);
    let tail = reader.stream(&format!("{CLUSTER}/topics/{topic}/record-tail"));
    weir.administer("PUT", "/api/v1/teams/leaver", json!({"grants": []}));
    let last: Value =
        serde_json::from_str(std::io::read_to_string(tail).unwrap().lines().last().unwrap()).unwrap();
    assert!([403, 404].contains(&last["error"]["status"].as_i64().unwrap()), "{last}");
}
