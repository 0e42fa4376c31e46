//! Writing new records.

use serde_json::json;
use weir_tests::Weir;

use super::{CLUSTER, consumed, places, produce, try_to_produce};
use crate::{KAFKA, assert_mentions, each};

#[test]
fn records_arrive_as_given_and_the_audit_has_no_payload() {
    let topic = "produce-kinds";
    KAFKA.create_topic(topic, 2, json!({"retention.ms": "-1"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let headers = json!([{"key": "h", "value": {"data": "private"}}, {"key": "n"}, {"key": "h", "value": {"data": "/w==", "encoding": "base64"}}]);
    let written = produce(
        &weir,
        topic,
        json!([
            {"partition": 1, "key": {"data": "private"}, "value": null},
            {"partition": 0, "value": {"data": "private"}, "headers": headers, "timestamp_ms": 1_700_000_000_000i64},
            {"partition": 1, "key": {"data": "AP8=", "encoding": "base64"}, "value": {"data": ""}},
        ]),
    );
    assert_eq!(places(&written), [(1, 0), (0, 0), (1, 1)]);
    let records = consumed(topic);
    let private = "cHJpdmF0ZQ==";
    assert_eq!(
        (each(&records, "key"), each(&records, "value")),
        (json!([null, private, "AP8="]), json!([private, null, ""]))
    );
    assert_eq!(records[0]["headers"], json!([["h", private], ["n", null], ["h", "/w=="]]));
    assert_eq!(records[0]["timestamp"], 1_700_000_000_000i64);

    let entries = weir.items("/audit");
    assert_eq!(
        (each(&entries, "action"), each(&entries, "outcome")),
        (json!(["record_production"]), json!(["applied"]))
    );
    let entry = weir.json(&format!("/audit/{}", entries[0]["id"].as_str().unwrap())).to_string();
    assert_mentions(&entry, &["3 records", "produce-kinds-1"]);
    assert!(![entry, weir.log()].iter().any(|text| text.contains("private") || text.contains(private)));
}

#[test]
fn what_is_refused_writes_nothing_and_creates_no_topic() {
    let topic = "produce-refused";
    KAFKA.create_topic(topic, 1, json!({"cleanup.policy": "compact", "max.message.bytes": "1000"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let good = json!({"key": {"data": "k"}, "value": {"data": "v"}});
    try_to_produce(&weir, "produce-absent", json!([good])).problem(404, "topic_not_found");
    assert!(!KAFKA.has_topic("produce-absent"));
    for (bad, field) in [
        (json!({"partition": 1}), "records[1].partition"),
        (json!({"value": {"data": "*", "encoding": "base64"}}), "records[1].value"),
        (json!({"timestamp_ms": -2}), "records[1].timestamp_ms"),
        (json!({"masked": true}), "records[1].masked"),
    ] {
        let answer = try_to_produce(&weir, topic, json!([good, bad]));
        assert_eq!(answer.status, 400, "{answer:?}");
        assert_mentions(answer.text(), &[field]);
    }
    assert_eq!(try_to_produce(&weir, topic, json!([])).status, 400);
    try_to_produce(&weir, topic, json!([good, {"value": {"data": "no key"}}])).problem(422, "rejected");
    try_to_produce(&weir, topic, json!([{"key": {"data": "x".repeat(2000)}}])).problem(422, "rejected");

    let reader = weir.user_with("reader", &[("record:read", topic)]);
    let refusal = reader.post(&format!("{CLUSTER}/topics/{topic}/records"), &json!({"records": [good]}));
    assert_mentions(refusal.problem(403, "forbidden"), &["record:produce"]);
    weir.administer("PATCH", &format!("{CLUSTER}/policy"), json!({"read_only": true}));
    assert_mentions(try_to_produce(&weir, topic, json!([good])).problem(409, "blocked"), &["read-only"]);
    assert_eq!(KAFKA.watermarks(topic, "end"), [0]);
}
