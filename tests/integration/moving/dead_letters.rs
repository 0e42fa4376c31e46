//! Dead letters: recognising and counting them, and sending them back.

use serde_json::{Value, json};
use weir_tests::{Connect, Weir, eventually, output_of};

use super::{blockers, contents, preview};
use crate::records::schemas::{binary, escaped};
use crate::{KAFKA, array, assert_mentions, each, text};

#[test]
fn a_real_connectors_dead_letters_are_counted_by_root_cause_and_go_back_without_its_headers() {
    let (topic, letters) = ("letters-prices", "letters-prices-dlq");
    KAFKA.create_topic(topic, 3, json!({}));
    let record = |partition: i32, value: &str| json!({"partition": partition, "value": value, "headers": [["trace", "t-1"]]});
    KAFKA.produce(
        topic,
        json!([record(2, "{}"), record(2, "twelve"), record(1, "thirteen"), record(0, "{\"cut\": ")]),
    );
    let originals = contents(topic);
    let worker = Connect::shared(&KAFKA);
    worker.create(topic, &worker.dead_letter_sink(topic, "letters-prices.out", letters));
    eventually(
        || KAFKA.has_topic(letters) && KAFKA.watermarks(letters, "end").iter().sum::<i64>() == 3,
        |are_there| *are_there,
    );
    worker.stop(topic);
    worker.wait_until_stopped(topic);
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(weir.json(&format!("/topics/{topic}/dead-letters"))["recognised"], false);
    let counts = weir.json(&format!("/topics/{letters}/dead-letters"));
    let groups = array(&counts["items"]);
    assert_eq!([each(groups, "origin"), each(groups, "count")], [json!([topic, topic]), json!([2, 1])]);
    let cause = text(&groups[0]["cause"]);
    assert!(cause.starts_with("JsonParseException: Unrecognized token …"), "{cause}");
    let latest = &groups[1]["latest"];
    assert_eq!(
        json!([latest["writer"], latest["consumer"], latest["partition"], latest["offset"]]),
        json!(["kafka_connect", topic, 0, 0])
    );
    assert_eq!(
        weir.items(&format!("/topics/{letters}/records?origin={topic}&cause={}", escaped(cause))).len(),
        2
    );

    let request = json!({"to": topic, "origin": topic, "cause": cause, "remove_error_headers": true});
    weir.apply(&preview(&weir, letters, request.clone()));
    assert_eq!(blockers(&preview(&weir, letters, request)), json!(["already_published"]));
    assert_mentions(
        output_of(&mut weir.cli(&format!("records dead-letters {letters}"))),
        &["JsonParseException", topic],
    );
    output_of(&mut weir.cli(&format!("records send-back {letters} --origin {topic} --yes")));
    let [cut, thirteen, good, twelve] = <[Value; 4]>::try_from(originals).unwrap();
    assert_eq!(json!(contents(topic)), json!([cut, cut, thirteen, thirteen, good, twelve, twelve]));
    worker.delete(topic);
}

#[test]
fn the_dead_letters_of_a_real_spring_listener_and_a_real_streams_app_go_back_to_their_partitions() {
    let (topic, letters) = ("letters-stock", "letters-stock.DLT");
    KAFKA.create_topic(topic, 4, json!({}));
    KAFKA.create_topic(letters, 1, json!({}));
    // As a byte, Spring's number for this offset is the digit 0.
    KAFKA.produce(topic, (0..49).map(|index| json!({"partition": 3, "value": format!("SKU-{index}"), "headers": [["trace", "t-1"]]})).collect());
    KAFKA.truncate(topic, 3, 48);
    let original = contents(topic).remove(0);
    for (count, start) in [(1, "start_spring_listener"), (2, "start_streams_app")] {
        let name = format!("{topic}-{count}");
        KAFKA
            .witness
            .ask(start, json!({"name": name, "group": name, "topic": topic, "dead_letters": letters}));
        eventually(|| KAFKA.watermarks(letters, "end"), |ends| *ends == [count]);
        KAFKA.leave(&name);
    }
    KAFKA.produce(letters, json!([{"value": "plain"}]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let read = each(&weir.items(&format!("/topics/{letters}/records")), "dead_letter");
    let expected = |writer: &str, consumer: Option<&str>| {
        json!({
            "writer": writer, "topic": topic, "partition": 3, "offset": 48, "consumer": consumer,
            "cause": "java.lang.IllegalStateException: no stock of SKU-48",
        })
    };
    assert_eq!(
        read,
        json!([expected("spring_kafka", Some("letters-stock-1")), expected("kafka_streams", None), null])
    );
    let counts = weir.json(&format!("/topics/{letters}/dead-letters"));
    assert_eq!(
        json!([counts["items"][0]["cause"], counts["items"][0]["count"], counts["others"]]),
        json!(["IllegalStateException: no stock of …", 2, 1])
    );
    weir.apply(&preview(&weir, letters, json!({"to": topic, "origin": topic, "remove_error_headers": true})));
    assert_eq!(json!(contents(topic)), json!([original, original, original]));
}

/// A real listener can't be brought to such an offset.
#[test]
fn springs_binary_offset_is_read_beyond_32_bits() {
    let letters = "letters-far.DLT";
    KAFKA.create_topic(letters, 1, json!({}));
    let headers = json!([
        ["kafka_dlt-original-topic", "letters-far"],
        ["kafka_dlt-original-offset", binary(5_000_000_000i64.to_be_bytes())],
    ]);
    KAFKA.produce(letters, json!([{"value": "spring", "headers": headers}]));
    let records = Weir::watching(&KAFKA.bootstrap).items(&format!("/topics/{letters}/records"));
    assert_eq!(records[0]["dead_letter"]["offset"], 5_000_000_000i64);
}
