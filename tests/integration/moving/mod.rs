//! Moving records: republications of any size, dead letters, skips with a copy, and files.

mod clusters;
mod dead_letters;
mod files;
mod jobs;
mod listed;
mod skips;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use weir_tests::Weir;

use crate::records::{consumed, text_of};
use crate::{KAFKA, array, each};

fn blockers(change: &Value) -> Value {
    each(array(&change["blockers"]), "code")
}

#[track_caller]
fn preview(weir: &Weir, from: &str, request: Value) -> Value {
    weir.preview(&format!("/topics/{from}/republications"), request)
}

fn values(topic: &str) -> Vec<String> {
    consumed(topic).iter().map(|record| text_of(&record["value"])).collect()
}

/// What a copy must keep of each record, in the order of partitions and offsets.
fn contents(topic: &str) -> Vec<Value> {
    let content =
        |record: &Value| json!([record["partition"], record["key"], record["value"], record["headers"]]);
    consumed(topic).iter().map(content).collect()
}

/// Each key's partitions, with its values in the order in which they were read.
fn by_key(topic: &str) -> BTreeMap<String, (BTreeSet<i64>, Vec<String>)> {
    let mut keys = BTreeMap::<_, (BTreeSet<_>, Vec<_>)>::new();
    for record in consumed(topic) {
        let (partitions, values) = keys.entry(text_of(&record["key"])).or_default();
        partitions.insert(record["partition"].as_i64().unwrap());
        values.push(text_of(&record["value"]));
    }
    keys
}

/// A new topic, to which kcat has written five records for each of 40 keys with this partitioner of librdkafka's.
fn written_by_kcat(topic: &str, partitions: u32, partitioner: &str) {
    KAFKA.create_topic(topic, partitions, json!({}));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter((0..200).map(|index| format!("key-{}:{index}\n", index % 40))))
        .unwrap();
    let setting = format!("partitioner={partitioner}");
    weir_tests::output_of(KAFKA.kcat(&["-P", "-t", topic, "-K", ":", "-X", &setting, "-l"]).arg(file.path()));
}
