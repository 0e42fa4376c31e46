//! A file or a search is whole, or it says so.

use std::io::Read;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually, output_of};

use super::schemas::{Registry, order};
use super::{CLUSTER, consumed, filter, found, produce, topic_of, try_to_produce};
use crate::pipelines::exits;
use crate::{KAFKA, array, assert_mentions, each, said};

#[test]
fn without_its_registry_an_export_fails_and_so_does_the_command() {
    let registry = Registry::start();
    let topic = "whole-registry";
    registry.avro_topic(topic);
    registry.produce(topic, None, json!([order(7, "Ada", "1.00")]));
    registry.0.ask("fail", json!({"how": "error"}));
    let weir = registry.weir();
    for query in [filter("value.id > 0"), "contains=2026".into()] {
        let refusal = weir.get(&format!("/topics/{topic}/record-export?{query}"));
        assert_mentions(refusal.problem(503, "kafka_unavailable"), &["would be incomplete", "registry"]);
    }
    assert_eq!(weir.get(&format!("/topics/{topic}/record-export")).text().lines().count(), 1);
    let (printed, remarked) = exits(1, weir.cli(&format!("search {topic} --filter value.id>0")));
    assert_eq!(printed, "");
    assert_mentions(remarked, &["incomplete", "registry"]);
}

#[test]
fn an_export_whose_filter_fits_no_record_is_the_callers_mistake() {
    topic_of("whole-misspelt", [r#"{"total": 1}"#.to_owned()]);
    let path = format!("/topics/whole-misspelt/record-export?{}", filter("value.totl > 0"));
    assert_mentions(Weir::watching(&KAFKA.bootstrap).get(&path).problem(400, "invalid_filter"), &["totl"]);
}

#[test]
fn the_command_prints_json_whole() {
    topic_of("whole-printed", ["é".repeat(200_000)]);
    let (printed, _) = exits(0, Weir::watching(&KAFKA.bootstrap).cli("search whole-printed -o json"));
    assert!(serde_json::from_str::<Value>(&printed).unwrap()["value"]["data"] == "é".repeat(200_000));
}

#[test]
fn an_export_that_retention_overtakes_breaks_off() {
    let topic = "whole-overtaken";
    KAFKA.create_topic(topic, 1, json!({}));
    KAFKA.witness.ask("fill", json!({"topics": [topic], "count": 8000, "size": 10_000}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let mut file = weir.admin.stream(&format!("{CLUSTER}/topics/{topic}/record-export"));
    file.read_exact(&mut [0; 1000]).unwrap();
    KAFKA.truncate(topic, 0, 7990);
    assert!(file.read_to_end(&mut Vec::new()).is_err());
    eventually(|| each(&weir.items("/audit"), "outcome"), |outcomes| outcomes[0] == "failed");
}

#[test]
fn an_export_does_not_end_at_an_open_transaction() {
    let topic = "whole-held";
    KAFKA.filled_topic(topic, 1, 3);
    KAFKA.witness.ask(
        "produce",
        json!({"topic": topic, "records": [{"value": "open"}], "transactional_id": topic, "end": "open"}),
    );
    KAFKA.fill(topic, 2);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let export = |query: &str| weir.get(&format!("/topics/{topic}/record-export?{query}"));
    assert_mentions(export("").problem(503, "kafka_unavailable"), &["would be incomplete", "transaction"]);
    exits(1, weir.cli(&format!("search {topic}")));
    assert_eq!(export("max_offset=2").text().lines().count(), 3);
    KAFKA.witness.ask("end_transaction", json!({"transactional_id": topic, "end": "commit"}));
    assert_eq!(export("").text().lines().count(), 6);
}

#[test]
fn all_of_a_tiered_topic_is_exported() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--tiered"]);
    let topic = "tiered";
    let mib = (1 << 20).to_string();
    let config = json!({"remote.storage.enable": "true", "segment.bytes": mib, "local.retention.bytes": mib, "file.delete.delay.ms": "100"});
    kafka.create_topic(topic, 4, config);
    kafka.witness.ask("fill", json!({"topics": [topic], "count": 5000, "size": 1000}));
    let weir =
        Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1s", "--live-deadline", "20s"])
            .sampled();
    eventually(
        || weir.json("/topics/tiered/retention")["size"]["value"].as_i64(),
        |size| size.is_some_and(|size| size < 10 << 20),
    );
    for from in ["earliest", "latest"] {
        let file = weir.admin.stream(&format!("{CLUSTER}/topics/{topic}/record-export?from={from}"));
        assert_eq!(std::io::read_to_string(file).unwrap().lines().count(), 20_000, "{from}");
    }
}

#[test]
fn until_hides_nothing_behind_a_late_stamp_or_a_marker() {
    let topic = "whole-until";
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    KAFKA.create_topic(topic, 1, json!({"retention.ms": "-1"}));
    let stamped = |ms: i64| json!({"value": "v", "timestamp": ms});
    KAFKA.produce(topic, json!([stamped(1_700_000_000_000), stamped(now), stamped(1_700_000_000_001)]));
    KAFKA.witness.ask(
        "produce",
        json!({"topic": topic, "records": [stamped(1_700_000_000_002)], "transactional_id": topic}),
    );
    KAFKA.fill(topic, 60_000);
    KAFKA.produce(topic, json!([stamped(1_700_000_000_003)]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    for from in ["earliest", "latest"] {
        let mut found = found(&weir, topic, &format!("from={from}&until=2024-01-01T00:00:00Z"));
        found.sort_unstable();
        assert_eq!(found, [0, 2, 3, 60_005].map(|offset| (0, offset)), "{from}");
    }
    assert_eq!(
        weir.get(&format!("/topics/{topic}/record-export?until=2024-01-01T00:00:00Z")).text().lines().count(),
        4
    );
}

#[test]
fn many_records_for_one_partition_go_in_batches_that_the_topic_takes() {
    let topic = "whole-batches";
    KAFKA.create_topic(topic, 1, json!({"max.message.bytes": "300000"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let mut random = fastrand::Rng::with_seed(8);
    let values =
        Vec::from_iter((0..1000).map(|_| String::from_iter((0..2000).map(|_| random.alphanumeric()))));
    let written =
        produce(&weir, topic, values.iter().map(|value| json!({"value": {"data": value}})).collect());
    assert_eq!(each(&written, "offset"), Value::from_iter(0..1000));
    assert!(consumed(topic).iter().map(|record| super::text_of(&record["value"])).eq(values));
    let in_seconds =
        try_to_produce(&weir, topic, json!([{"value": {"data": "v"}, "timestamp_ms": 1_769_853_600}]));
    assert_mentions(in_seconds.problem(400, "invalid_request"), &["seconds"]);
}

#[test]
fn keys_stay_where_librdkafka_puts_them() {
    let topic = "whole-librdkafka";
    let file = tempfile::NamedTempFile::new().unwrap();
    KAFKA.create_topic(topic, 6, json!({}));
    std::fs::write(&file, String::from_iter((0..20).map(|key| format!("key-{key}:v\n")))).unwrap();
    output_of(KAFKA.kcat(&["-P", "-t", topic, "-K:", "-l"]).arg(file.path()));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let originals = consumed(topic);
    assert_eq!(weir.post("/sources", json!({"name": "librdkafka", "topic": topic})).status, 201);
    eventually(|| weir.json("/sources/librdkafka")["rows"].take(), |rows| rows == 20);
    let places = Value::from_iter(
        originals.iter().map(|record| json!({"partition": record["partition"], "offset": record["offset"]})),
    );
    weir.apply(&weir.preview("/sources/librdkafka/republications", json!({"to": topic, "records": places})));
    produce(
        &weir,
        topic,
        (0..20).map(|key| json!({"key": {"data": format!("key-{key}")}, "value": null})).collect(),
    );
    let all = consumed(topic);
    let homes = std::collections::BTreeSet::from_iter(
        all.iter().map(|record| (record["key"].to_string(), record["partition"].as_i64())),
    );
    assert_eq!((all.len(), homes.len()), (60, 20));
    let page = weir.json(&format!("/topics/{topic}/records?key=key-7&key_partition=true"));
    assert_eq!(array(&page["items"]).len(), 3, "{}", said(&page["notices"], "key_partition"));
}

#[test]
fn readers_that_stall_give_up_their_places() {
    let topic = "whole-stalled";
    KAFKA.create_topic(topic, 1, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let path = format!("{CLUSTER}/topics/{topic}/record-tail?whole=true");
    let patient = weir.admin.with_patience(None);
    let stalled = Vec::from_iter((0..32).map(|_| patient.stream(&path)));
    // Its turn comes before the look at the partition, which the topic lacks.
    let is_refused = || weir.admin.get(&format!("{path}&partition=9")).status == 429;
    assert!(is_refused());
    eventually(
        || KAFKA.witness.ask("fill", json!({"topics": [topic], "count": 20, "size": 50_000})),
        |_| !is_refused(),
    );
    drop(stalled);
}

#[test]
fn streams_of_signals_are_capped() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    let is_open = |mut stream: Box<dyn Read>| {
        let mut first = [0];
        stream.read_exact(&mut first).unwrap();
        (first != *b"{").then_some(stream)
    };
    let open = || is_open(Box::new(weir.admin.stream("/api/v1/signals")));
    let mut streams = Vec::from_iter(std::iter::from_fn(open).take(600));
    assert_eq!(streams.len(), 500);
    weir.admin.get("/api/v1/signals").problem(429, "busy");
    streams.clear();
    eventually(|| open().is_some(), |has_room| *has_room);
}
