//! Paging gives every committed record exactly once, and ends.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use crate::payloads::as_witness_sees;
use crate::{KAFKA, array, assert_mentions, each, said};

/// Browses in both directions, and compares each partition with what a `read_committed` consumer sees.
fn assert_browses_like_a_consumer(weir: &Weir, topic: &str, limits: &[u32]) {
    let partition = |record: &Value| record["partition"].as_i64();
    let mut expected = array(&KAFKA.witness.ask("consume", json!({"topic": topic}))).to_vec();
    expected.sort_by_key(partition);
    assert!(!expected.is_empty());
    for (from, limit) in limits.iter().flat_map(|limit| [("earliest", limit), ("latest", limit)]) {
        let mut records: Vec<_> = weir
            .items(&format!("/topics/{topic}/records?from={from}&limit={limit}"))
            .iter()
            .map(as_witness_sees)
            .collect();
        if from == "latest" {
            records.reverse();
        }
        records.sort_by_key(partition);
        assert_eq!(each(&records, "offset"), each(&expected, "offset"), "from={from}&limit={limit}");
        assert!(records == expected, "from={from}&limit={limit}");
    }
}

fn transact(topic: &str, id: &str, end: &str, records: impl IntoIterator<Item = Value>) {
    KAFKA.witness.ask(
        "produce",
        json!({"topic": topic, "transactional_id": id, "end": end, "records": Value::from_iter(records)}),
    );
}

#[test]
fn through_interleaved_transactions() {
    let topic = "browse-transactions";
    let mut random = fastrand::Rng::with_seed(7);
    KAFKA.create_topic(topic, 3, json!({}));
    for round in 0..8 {
        let mut some = |label: &str| {
            Vec::from_iter(
                (0..random.u32(1..25))
                    .map(|_| json!({"partition": random.u32(0..3), "value": format!("{label} {round}")})),
            )
        };
        transact(topic, "browse-slow", "open", some("slow"));
        KAFKA.produce(topic, some("plain").into());
        transact(topic, "browse-quick", if round % 3 == 0 { "commit" } else { "abort" }, some("quick"));
        KAFKA.witness.ask("end_transaction", json!({"transactional_id": "browse-slow", "end": if round % 2 == 0 { "commit" } else { "abort" }}));
    }
    transact(topic, "browse-quick", "abort", vec![json!({"value": "a long aborted tail"}); 3000]);
    assert_browses_like_a_consumer(&Weir::watching(&KAFKA.bootstrap), topic, &[1, 7, 500]);
}

#[test]
fn through_compaction_gaps() {
    let topic = "browse-compacted";
    KAFKA.create_topic(
        topic,
        1,
        json!({"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}),
    );
    let key = |index: u32| {
        if index.is_multiple_of(997) { format!("kept-{index}") } else { format!("key-{}", index % 5) }
    };
    KAFKA.produce(
        topic,
        (0..8000).map(|index| json!({"key": key(index), "value": index.to_string()})).collect(),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    let mut rolls = 0;
    let roll_and_count = || {
        rolls += 1;
        KAFKA.produce(topic, json!([{"key": format!("roll-{rolls}"), "value": ""}]));
        array(&weir.json("/topics/browse-compacted/records?limit=500")["items"])
            .iter()
            .filter(|record| record["offset"].as_i64() < Some(8000))
            .count()
    };
    eventually(roll_and_count, |left| *left == 14);
    assert_browses_like_a_consumer(&weir, topic, &[1, 4, 500]);

    assert_eq!(weir.json("/topics/browse-compacted/records?offset=1&limit=1")["items"][0]["offset"], 997);
    assert_mentions(
        weir.get("/topics/browse-compacted/partitions/0/records/1").problem(404, "record_not_found"),
        &["compaction"],
    );
}

#[test]
fn over_more_partitions_than_a_cursor_can_hold_and_on_another_instance() {
    KAFKA.filled_topic("browse-wide", 400, 2);
    let database = crate::new_postgres_database();
    let [one, other] = [(); 2].map(|()| {
        Weir::start(&["--bootstrap", &KAFKA.bootstrap, "--database-url", &database, "--live-deadline", "20s"])
    });
    assert_browses_like_a_consumer(&one, "browse-wide", &[90]);
    let next = format!(
        "/topics/browse-wide/records?cursor={}",
        one.json("/topics/browse-wide/records")["next_cursor"].as_str().unwrap()
    );
    assert_eq!(other.json(&next)["items"], one.json(&next)["items"]);
}

#[test]
fn when_batches_are_larger_than_a_fetch() {
    KAFKA.create_topic("browse-heavy", 3, json!({}));
    for _ in 0..4 {
        KAFKA.produce(
            "browse-heavy",
            (0..9).map(|index| json!({"partition": index % 3, "value": "x".repeat(700_000)})).collect(),
        );
    }
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (from, offsets) in [("earliest", Vec::from_iter(0..12)), ("latest", Vec::from_iter((0..12).rev()))] {
        let records = weir.items(&format!("/topics/browse-heavy/records?from={from}&limit=10"));
        for partition in 0..3 {
            assert_eq!(
                each(records.iter().filter(|record| record["partition"] == partition), "offset"),
                json!(offsets),
                "{from}"
            );
        }
    }
}

#[test]
fn small_batches_that_inflate_a_lot_keep_their_order() {
    KAFKA.create_topic("browse-inflating", 12, json!({}));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{}\n", "x".repeat(400_000)).repeat(30)).unwrap();
    for partition in 0..12 {
        let arguments = ["-P", "-t", "browse-inflating", "-z", "zstd", "-p", &partition.to_string(), "-l"];
        weir_tests::output_of(KAFKA.kcat(&arguments).arg(file.path()));
    }
    let weir = Weir::watching(&KAFKA.bootstrap);
    let newest = weir.json("/topics/browse-inflating/records?from=latest");
    assert_eq!([&newest["items"][0]["partition"], &newest["items"][0]["offset"]], [11, 29]);
    assert_eq!(newest["notices"], json!([]));
    assert_eq!(weir.items("/topics/browse-inflating/records?from=latest&limit=500").len(), 360);
}

#[test]
fn an_open_transaction_blocks_the_view_and_says_where() {
    let topic = "browse-open";
    KAFKA.filled_topic(topic, 1, 3);
    transact(topic, topic, "open", [json!({"value": "undecided"})]);
    KAFKA.fill(topic, 2);
    let weir = Weir::watching(&KAFKA.bootstrap);
    for page in weir.pages("/topics/browse-open/records?limit=2") {
        assert_mentions(
            said(&page["notices"], "open_transaction"),
            &["offset 3 on partition 0", "ends at 6"],
        );
    }
    let offsets = || each(&weir.items("/topics/browse-open/records"), "offset");
    let absent = |offset| {
        weir.get(&format!("/topics/browse-open/partitions/0/records/{offset}"))
            .problem(404, "record_not_found")
    };
    assert_eq!(offsets(), json!([0, 1, 2]));
    assert_mentions(absent(4), &["open transaction"]);

    KAFKA.witness.ask("end_transaction", json!({"transactional_id": topic, "end": "abort"}));
    eventually(offsets, |offsets| *offsets == json!([0, 1, 2, 4, 5]));
    assert_mentions(absent(3), &["aborted"]);
    assert_mentions(absent(6), &["marker"]);
    assert_mentions(absent(7), &["ends at 7"]);
}

#[test]
fn from_an_offset_or_a_time() {
    KAFKA.create_topic("browse-from", 2, json!({"retention.ms": "-1"}));
    // One a second from 2023-11-14T22:13:20Z, on the two partitions in turn.
    KAFKA.produce("browse-from", (0..20i64).map(|index| json!({"partition": index % 2, "value": index.to_string(), "timestamp": 1_700_000_000_000 + index * 1000})).collect());
    KAFKA.truncate("browse-from", 0, 2);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let browse = |query: &str| {
        let page = weir.json(&format!("/topics/browse-from/records?limit=3&{query}"));
        (
            array(&page["items"])
                .iter()
                .map(|record| record["value"]["data"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" "),
            page["notices"].clone(),
        )
    };
    assert_eq!(browse("from=latest"), ("19 18 17".into(), json!([])));
    assert_eq!(browse("partition=1&from=offset&offset=4&time="), ("9 11 13".into(), json!([])));
    for time in ["2023-11-14T22:13:30Z", "2023-11-14T23:13:30%2B01:00", "2023-11-14T23:13:29.0001+01:00"] {
        assert_eq!(browse(&format!("from=time&time={time}")), ("10 11 12".into(), json!([])), "{time}");
    }
    for (query, values, code, words) in [
        ("partition=0&offset=1", "4 6 8", "start_removed", "starts at 2 on partition 0"),
        ("time=1960-01-01T00:00:00Z", "1 3 4", "start_removed", "starts at 2 on partition 0"),
        ("partition=1&offset=500", "", "offset_past_end", "ends at 10 on partition 1"),
        ("time=2030-01-01T00:00:00Z", "", "time_past_end", "ends at 10"),
    ] {
        let (found, notices) = browse(query);
        assert_eq!(found, values, "{query}");
        assert_mentions(said(&notices, code), &[words]);
    }
    let oldest = weir.pages("/topics/browse-from/records?from=latest&limit=7").pop().unwrap();
    assert_mentions(said(&oldest["notices"], "start_removed"), &["starts at 2 on partition 0"]);
}

#[test]
fn a_cursor_keeps_its_ends_and_notices_what_happens_to_the_log() {
    let topic = "browse-moving";
    KAFKA.filled_topic(topic, 1, 10);
    KAFKA.filled_topic("browse-other", 1, 10);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let cursor = |from| {
        weir.json(&format!("/topics/{topic}/records?limit=2&from={from}"))["next_cursor"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let forwards = cursor("earliest");
    let backwards = cursor("latest");
    KAFKA.fill(topic, 5);
    KAFKA.truncate(topic, 0, 6);

    for (cursor, offsets, removed) in
        [(&forwards, json!([6, 7, 8, 9]), "2 to 5"), (&backwards, json!([7, 6]), "0 to 5")]
    {
        let page = weir.json(&format!("/topics/{topic}/records?cursor={cursor}"));
        assert_eq!((each(array(&page["items"]), "offset"), &page["next_cursor"]), (offsets, &Value::Null));
        assert_mentions(said(&page["notices"], "start_removed"), &[removed]);
    }
    let refusal = |topic| {
        weir.get(&format!("/topics/{topic}/records?cursor={forwards}")).problem(400, "invalid_cursor")
    };
    assert_mentions(refusal("browse-other"), &["another topic"]);
    weir.get(&format!("/topics/{topic}/records?from=latest&cursor={forwards}"))
        .problem(400, "invalid_cursor");
    KAFKA.witness.ask("delete_topic", json!({"topic": topic}));
    KAFKA.filled_topic(topic, 1, 10);
    assert_mentions(refusal(topic), &["created again"]);
}
