//! Formats without a schema. One is chosen only on evidence.

use serde_json::{Value, json};
use weir_tests::eventually;

use super::schemas::{Registry, binary, decoded, found, framed, weir_with};
use super::{filter, topic_of};
use crate::{KAFKA, assert_mentions, each};

fn keyed(topic: &str, keys: impl IntoIterator<Item = Vec<u8>>) {
    KAFKA.create_topic(topic, 1, json!({}));
    KAFKA.produce(topic, keys.into_iter().map(|key| json!({"key": binary(key), "value": "v"})).collect());
}

#[test]
fn a_length_alone_chooses_no_format() {
    let topic = "formats-odd";
    let values = [
        binary(b"N\xfcrnberg"),
        binary(b"Frankfurt H\xf6chst"),
        binary(21.5f64.to_be_bytes()),
        json!("[INFO] started"),
        binary(b"\x81\xa5count\x01"),
        json!("\u{feff}{\"city\":\"Bern\"}"),
        framed(999_999, b"\x04hi"),
    ];
    topic_of(topic, values);
    let weir = Registry::start().weir();
    let shown = decoded(&weir, topic, "value", "");
    assert_eq!(each(&shown, "format"), json!([null, null, null, null, "msgpack", "json", "registry"]));
    assert_eq!(each(&shown[4..6], "json"), json!([r#"{"count":1}"#, r#"{"city":"Bern"}"#]));
    let offered =
        weir.json(&format!("/topics/{topic}/partitions/0/records/2"))["value"]["possible_readings"].take();
    assert_mentions(offered, &[r#""double""#, "21.5", r#""integer""#, "4626744929681408000"]);
    assert_eq!(decoded(&weir, topic, "value", "value_format=double")[2]["json"], "21.5");
}

#[test]
fn the_topics_other_keys_show_what_one_is() {
    let registry = Registry::start();
    registry.register("formats-longs-key", "AVRO", r#""int""#, &[]);
    let uuids = [0xf81d4fae_7dec_11d0_a765_00a0c91e6bf6u128, 0x0b9e6c1e_3a52_4c58_9f0e_6f1f1d1f7a10];
    keyed("formats-longs", [7, 20_000_000, 20_000_001].map(|key: i64| key.to_be_bytes().into()));
    keyed("formats-floats", [21.5, -0.1].map(|key: f32| key.to_be_bytes().into()));
    keyed("formats-uuids", uuids.map(|key| key.to_be_bytes().into()));
    keyed("formats-towns", [b"N\xfcrnberg", b"W\xfcrzburg", b"Augsburg"].map(Vec::from));
    let weir = registry.weir();
    let keys = |topic| each(&decoded(&weir, topic, "key", ""), "json");
    assert_eq!(keys("formats-longs"), json!(["7", "20000000", "20000001"]));
    assert_eq!(found(&weir, "formats-longs", "filter", "key == 20000000"), json!([1]));
    assert_eq!(keys("formats-floats"), json!(["21.5", "-0.1"]));
    assert_eq!(keys("formats-uuids")[0], r#""f81d4fae-7dec-11d0-a765-00a0c91e6bf6""#);
    assert_eq!(keys("formats-towns"), json!([null, null, null]));
}

#[test]
fn windowed_keys_read_as_kafka_streams_reads_them() {
    const START: i64 = 1_767_225_600_000;
    let key = |name: &str, times: &[i64]| {
        name.bytes().chain(times.iter().flat_map(|time| time.to_be_bytes())).collect()
    };
    keyed("formats-windows", [key("Lund", &[START]), key("Leeds", &[START + 60_000])]);
    keyed("formats-sessions", [key("Lund", &[START + 5000, START]), key("Leeds", &[START, START])]);
    let properties = [
        "print.key=true",
        "key.deserializer=org.apache.kafka.streams.kstream.SessionWindowedDeserializer",
        "key.deserializer.windowed.inner.deserializer.class=org.apache.kafka.common.serialization.Serdes$StringSerde",
    ];
    let mut arguments =
        vec!["--topic", "formats-sessions", "--partition", "0", "--offset", "0", "--max-messages", "1"];
    arguments.extend(properties.into_iter().flat_map(|property| ["--formatter-property", property]));
    assert_mentions(KAFKA.tool("console-consumer", &arguments), &["[Lund@1767225600000/1767225605000]"]);

    let weir = weir_with(json!({}));
    let first = |topic| {
        serde_json::from_str::<Value>(crate::text(&decoded(&weir, topic, "key", "")[0]["json"])).unwrap()
    };
    assert_eq!(first("formats-windows"), json!({"key": "Lund", "window_start": "2026-01-01T00:00:00Z"}));
    assert_eq!(
        first("formats-sessions"),
        json!({"key": "Lund", "window_start": "2026-01-01T00:00:00Z", "window_end": "2026-01-01T00:00:05Z"})
    );
    assert_eq!(found(&weir, "formats-windows", "filter", r#"key.key == "Leeds""#), json!([1]));
}

#[test]
fn kafkas_own_records_of_commits_and_members_are_read() {
    let name = "formats-commits";
    KAFKA.filled_topic(name, 1, 9);
    KAFKA.commit(name, &[(name, 0, 7)]);
    KAFKA.join(name, name, name);
    let weir = weir_with(json!({}));
    let search = |condition: &str| {
        let condition = filter(&format!(r#"key.group == "{name}" && {condition}"#));
        eventually(
            || weir.items(&format!("/topics/__consumer_offsets/records?{condition}")),
            |found| !found.is_empty(),
        )
        .remove(0)
    };
    assert_mentions(&search("value.offset == 7")["key"]["decoded"]["json"], &["topic", name, "partition"]);
    assert_mentions(
        &search("size(value.members) == 1")["value"]["decoded"]["json"],
        &["client_host", "consumer"],
    );
    KAFKA.leave(name);
}
