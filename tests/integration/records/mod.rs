//! Searching, following, decoding, writing and exporting records.

mod apicurio;
mod counts;
mod exports;
mod formats;
mod masks;
mod producing;
mod profiles;
mod real_schemas;
mod registries;
mod scans;
pub(crate) mod schemas;
mod search;
mod tails;
mod timelines;
mod wholeness;
mod witnesses;

use std::io::{BufRead, BufReader, Seek, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use weir_tests::{Answer, Weir, output_of};

use crate::{KAFKA, array};

pub(crate) const CLUSTER: &str = "/api/v1/clusters/default";

/// A partition and an offset.
type Place = (i64, i64);

fn escaped(text: &str) -> String {
    text.bytes()
        .map(
            |byte| {
                if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("%{byte:02X}") }
            },
        )
        .collect()
}

pub(crate) fn filter(expression: &str) -> String {
    format!("filter={}", escaped(expression))
}

fn places<'a>(records: impl IntoIterator<Item = &'a Value>) -> Vec<Place> {
    let place = |record: &Value| (record["partition"].as_i64().unwrap(), record["offset"].as_i64().unwrap());
    records.into_iter().map(place).collect()
}

/// Every page of a search, by partition, and within one as it was given.
#[track_caller]
fn found(weir: &Weir, topic: &str, query: &str) -> Vec<Place> {
    let mut found = places(&weir.items(&format!("/topics/{topic}/records?{query}")));
    found.sort_by_key(|(partition, _)| *partition);
    found
}

/// The lines of a stream, as they come. Dropping it closes the connection.
fn events(weir: &Weir, path: &str) -> impl Iterator<Item = Value> + use<> {
    let lines = BufReader::new(weir.admin.stream(&format!("{CLUSTER}{path}"))).lines();
    lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

pub(crate) fn consumed(topic: &str) -> Vec<Value> {
    array(&KAFKA.witness.ask("consume", json!({"topic": topic}))).to_vec()
}

/// A key or value as the witness gives it.
pub(crate) fn text_of(bytes: &Value) -> String {
    String::from_utf8(BASE64_STANDARD.decode(bytes.as_str().unwrap()).unwrap()).unwrap()
}

/// A new topic of one partition with these values.
fn topic_of(name: &str, values: impl IntoIterator<Item = impl Into<Value>>) {
    KAFKA.create_topic(name, 1, json!({}));
    KAFKA.produce(name, values.into_iter().map(|value| json!({"value": value.into()})).collect());
}

/// Null, empty, binary and repeated parts, and JSON that would change if it were parsed and printed.
pub(crate) fn awkward_records() -> Value {
    json!([
        {"key": "gone", "value": null, "timestamp": 1_700_000_000_003i64},
        {"key": null, "value": "", "timestamp": 1_700_000_000_001i64},
        {"key": "", "value": "{ \"id\":12345678901234567890123,\n\"price\":1.10 }", "headers": [["b", "1"], ["a", null], ["b", ""], ["b", {"base64": "/w=="}]]},
        {"key": {"base64": "AP8="}, "value": {"base64": "iVBORw0K"}},
        {"key": "long", "value": "é".repeat(20_000)},
    ])
}

/// A new topic to which Java's producer has written each key once.
pub(crate) fn written_by_java(topic: &str, partitions: u32, keys: &[String]) {
    KAFKA.create_topic(topic, partitions, json!({}));
    let mut input = tempfile::tempfile().unwrap();
    keys.iter().for_each(|key| writeln!(input, "{key}\tby Java").unwrap());
    input.rewind().unwrap();
    let arguments = ["--topic", topic, "--property", "parse.key=true"];
    output_of(KAFKA.tool_command("console-producer", &arguments).stdin(input));
}

#[track_caller]
fn produce(weir: &Weir, topic: &str, records: Value) -> Vec<Value> {
    let answer = try_to_produce(weir, topic, records);
    assert_eq!(answer.status, 200, "{answer:?}");
    array(&answer.json()["records"]).to_vec()
}

fn try_to_produce(weir: &Weir, topic: &str, records: Value) -> Answer {
    weir.post(&format!("/topics/{topic}/records"), json!({"records": records}))
}

const RECORD_BYTES: i64 = 1000;

/// Each of its two partitions has `count` records.
fn heavy_topic(name: &str, count: i64) {
    KAFKA.create_topic(name, 2, json!({}));
    KAFKA.witness.ask("fill", json!({"topics": [name], "count": count, "size": RECORD_BYTES}));
}

fn limit_bytes(weir: &Weir, per_second: Option<i64>) {
    weir.administer(
        "PUT",
        &format!("{CLUSTER}/record-settings"),
        json!({"max_bytes_per_second": per_second}),
    );
}

/// 10 March 2024.
pub(crate) const NOON: i64 = 1_710_072_000_000;

/// A new topic whose records retention leaves alone, however they are stamped.
pub(crate) fn lasting_topic(name: &str, partitions: u32) {
    KAFKA.create_topic(name, partitions, json!({"retention.ms": "-1"}));
}
