//! Records arrive as they were written.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use weir_tests::Weir;

use crate::{KAFKA, array, assert_mentions, each, said};

/// A record in the form of the witness's `consume`.
pub fn as_witness_sees(record: &Value) -> Value {
    let bytes = |payload: &Value| match payload["encoding"].as_str() {
        Some("utf8") => json!(BASE64_STANDARD.encode(payload["data"].as_str().unwrap())),
        _ => payload["data"].clone(),
    };
    let time: weir_model::Time = record["timestamp"].as_str().unwrap().parse().unwrap();
    let headers =
        array(&record["headers"]).iter().map(|header| json!([header["key"], bytes(&header["value"])]));
    json!({
        "partition": record["partition"], "offset": record["offset"], "timestamp": time.timestamp_millis(),
        "key": bytes(&record["key"]), "value": bytes(&record["value"]), "headers": Value::from_iter(headers),
    })
}

#[test]
fn null_empty_binary_and_repeated_headers_stay_what_they_are() {
    let digits = r#"{ "id":12345678901234567890123, "price":1.10 }"#;
    KAFKA.create_topic("payload-kinds", 1, json!({}));
    KAFKA.produce("payload-kinds", json!([
        {"key": "gone", "value": null},
        {"key": null, "value": ""},
        {"key": "", "value": digits, "headers": [["b", "1"], ["a", null], ["b", ""], ["b", {"base64": "/w=="}]]},
        {"key": {"base64": "AP8="}, "value": {"base64": "iVBORw0K"}},
    ]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let records = weir.items("/topics/payload-kinds/records");
    assert_eq!(
        Value::from_iter(records.iter().map(as_witness_sees)),
        KAFKA.witness.ask("consume", json!({"topic": "payload-kinds"}))
    );
    let payload = |encoding, data: &str, size| json!({"encoding": encoding, "data": data, "size": size, "truncated": false});
    assert_eq!(
        each(&records, "value"),
        json!([null, payload("utf8", "", 0), payload("utf8", digits, 46), payload("base64", "iVBORw0K", 6)])
    );
    assert_eq!(weir.json("/topics/payload-kinds/partitions/0/records/2"), records[2]);
    assert_eq!(weir.get("/topics/payload-kinds/partitions/0/records/3/key").body, [0, 255]);
    weir.get("/topics/payload-kinds/partitions/0/records/0/value").problem(404, "payload_null");
}

#[test]
fn a_large_record_is_previewed_opened_whole_and_downloaded() {
    const WHOLE: usize = 16 << 20;
    let mut noise = vec![0; WHOLE + 1];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    KAFKA.create_topic("payload-large", 1, json!({}));
    KAFKA.produce(
        "payload-large",
        json!([{"value": "é".repeat(WHOLE / 2)}, {"value": {"base64": BASE64_STANDARD.encode(&noise)}}]),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    let shape = |record: &Value| {
        json!([
            record["value"]["size"],
            record["value"]["truncated"],
            record["value"]["data"].as_str().unwrap().len()
        ])
    };

    assert_eq!(
        Value::from_iter(weir.items("/topics/payload-large/records").iter().map(shape)),
        json!([[WHOLE, true, 4096], [WHOLE + 1, true, 5464]])
    );
    assert_eq!(
        shape(&weir.json("/topics/payload-large/partitions/0/records/0")),
        json!([WHOLE, false, WHOLE])
    );
    assert_eq!(weir.json("/topics/payload-large/partitions/0/records/1")["value"]["truncated"], true);
    let download = weir.get("/topics/payload-large/partitions/0/records/1/value");
    assert!(download.body == noise);
    assert_mentions(download.header("content-disposition"), &["attachment", "payload-large-0-1-value.bin"]);
}

#[test]
fn pages_stay_small_whatever_the_records_hold() {
    let escaped = "\u{1}".repeat(5000);
    KAFKA.create_topic("payload-escaped", 1, json!({}));
    KAFKA.produce(
        "payload-escaped",
        vec![json!({"key": escaped, "value": escaped, "headers": vec![[&escaped, &escaped]; 60]}); 6].into(),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    let records = weir.items("/topics/payload-escaped/records");
    assert_eq!(
        (each(&records, "offset"), &records[0]["header_count"], array(&records[0]["headers"]).len()),
        (json!([0, 1, 2, 3, 4, 5]), &json!(60), 50)
    );
    assert_eq!(weir.json("/topics/payload-escaped/partitions/0/records/0")["headers"][59]["key"], escaped);
}

#[test]
fn a_batch_that_inflates_too_far_is_named_and_passed_over() {
    KAFKA.filled_topic("payload-bomb", 1, 2);
    let bomb = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&bomb, vec![0; 65 << 20]).unwrap();
    let arguments = [
        "-P",
        "-t",
        "payload-bomb",
        "-z",
        "zstd",
        "-X",
        "message.max.bytes=100000000",
        bomb.path().to_str().unwrap(),
    ];
    weir_tests::output_of(&mut KAFKA.kcat(&arguments));
    KAFKA.fill("payload-bomb", 1);
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(each(&weir.items("/topics/payload-bomb/records"), "offset"), json!([0, 1, 3]));
    assert_eq!(each(&weir.items("/topics/payload-bomb/records?from=latest"), "offset"), json!([3, 1, 0]));
    assert_mentions(
        said(&weir.json("/topics/payload-bomb/records")["notices"], "batch_unreadable"),
        &["2 to 2", "64 MiB"],
    );
    weir.get("/topics/payload-bomb/partitions/0/records/2").problem(422, "batch_unreadable");
}

#[test]
fn times_are_the_brokers_when_it_stamps_them_and_null_when_absurd() {
    KAFKA.create_topic("payload-stamped", 1, json!({"message.timestamp.type": "LogAppendTime"}));
    KAFKA.create_topic("payload-absurd", 1, json!({"message.timestamp.after.max.ms": i64::MAX.to_string()}));
    KAFKA.produce("payload-stamped", json!([{"timestamp": 1000}]));
    KAFKA.produce("payload-absurd", json!([{"timestamp": 1_700_000_000_000_000i64}]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let stamped = as_witness_sees(&weir.items("/topics/payload-stamped/records")[0]);
    assert_eq!(stamped, KAFKA.witness.ask("consume", json!({"topic": "payload-stamped"}))[0]);
    assert_ne!(stamped["timestamp"], 1000);
    assert_eq!(each(&weir.items("/topics/payload-absurd/records"), "timestamp"), json!([null]));
}

#[test]
fn what_kafka_cannot_do_is_refused_with_the_listed_reason() {
    KAFKA.filled_topic("payload-refused", 1, 1);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let capabilities = weir.items("/capabilities");
    for (name, method, tail) in [
        ("move_record", "POST", "partitions/0/records/0/move"),
        ("copy_record", "POST", "partitions/0/records/0/copy"),
        ("retry_record", "POST", "partitions/0/records/0/retry"),
        ("delete_record", "DELETE", "partitions/0/records/0"),
        ("broker_selector", "GET", "records?selector=priority%3E3"),
    ] {
        let listed = capabilities.iter().find(|capability| capability["name"] == name).unwrap();
        let refusal =
            weir.admin.send(method, &format!("/api/v1/clusters/default/topics/payload-refused/{tail}"), "");
        assert_eq!(
            (&listed["available"], &listed["reason"]),
            (&json!(false), &json!(refusal.problem(422, "not_supported")))
        );
    }
    assert_eq!(
        capabilities.iter().filter(|capability| capability["available"] == true).count(),
        capabilities.len() - 5
    );
}
