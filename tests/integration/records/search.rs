//! What a search finds.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{Place, consumed, escaped, filter, found, places, text_of, topic_of, written_by_java};
use crate::payloads::as_witness_sees;
use crate::{KAFKA, array, assert_mentions, each, exact, said};

/// For a topic of one partition.
#[track_caller]
fn assert_finds(weir: &Weir, topic: &str, query: &str, offsets: &[i64]) {
    assert_eq!(
        Vec::from_iter(found(weir, topic, query).iter().map(|(_, offset)| *offset)),
        offsets,
        "{query}"
    );
}

#[test]
fn text_is_found_in_the_part_asked_for_and_a_key_only_whole() {
    let topic = "search-text";
    KAFKA.create_topic(topic, 1, json!({}));
    KAFKA.produce(
        topic,
        json!([
            {"key": "order-4711", "value": "plain"},
            {"key": "other", "value": "about 4711, größer"},
            {"value": "plain", "headers": [["trace", "t4711"]]},
            {"value": null, "headers": [["x-4711", null]]},
            {"key": "47", "value": "11"},
            {"key": "order-47110", "value": {"base64": "/zQ3MTH/"}},
            {"key": {"base64": "AAAAAAAAEmc="}, "value": "a long as its key"},
        ]),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (query, offsets) in [
        ("contains=4711", &[0, 1, 2, 3, 5][..]),
        ("contains=4711&from=latest", &[5, 3, 2, 1, 0]),
        ("contains=4711&within=key", &[0, 5]),
        ("contains=4711&within=value", &[1, 5]),
        ("contains=4711&within=headers", &[2, 3]),
        (&format!("contains={}", escaped(", größer")), &[1]),
        ("contains=PLAIN", &[]),
        ("key=order-4711", &[0]),
        ("key=order-4711&contains=about", &[]),
        ("key=4711&key_format=integer", &[6]),
    ] {
        assert_finds(&weir, topic, query, offsets);
    }
    assert_eq!(
        as_witness_sees(&weir.items("/topics/search-text/records?contains=t4711")[0]),
        consumed(topic)[2]
    );
    for query in [
        "within=key",
        "key_partition=true",
        "current=true",
        "contains=a&max_seconds=0",
        "min_offset=2&max_offset=1",
    ] {
        assert_eq!(weir.get(&format!("/topics/{topic}/records?{query}")).status, 400, "{query}");
    }
}

#[test]
fn a_key_is_looked_for_and_written_where_javas_producer_puts_it() {
    let keys = Vec::from_iter((0..24).map(|number| format!("k{}{number}", "x".repeat(number % 9))));
    written_by_java("search-java", 7, &keys);
    KAFKA.create_topic("search-java-twin", 7, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let records = consumed("search-java");
    assert_eq!(records.len(), keys.len());
    let ends = KAFKA.watermarks("search-java", "end");
    for record in &records {
        let page = weir
            .json(&format!("/topics/search-java/records?key={}&key_partition=true", text_of(&record["key"])));
        assert_eq!(places(array(&page["items"])), places([record]));
        assert_eq!(page["scan"]["offsets_total"], ends[places([record])[0].0 as usize]);
        assert_mentions(
            said(&page["notices"], "key_partition"),
            &[&format!("partition {}", record["partition"])],
        );
    }
    super::produce(&weir, "search-java-twin", keys.iter().map(|key| json!({"key": {"data": key}})).collect());
    let twins = consumed("search-java-twin");
    assert_eq!((places(&twins), each(&twins, "key")), (places(&records), each(&records, "key")));
}

#[test]
fn a_keys_current_value_is_its_newest_or_its_tombstone() {
    let topic = "search-current";
    KAFKA.create_topic(
        topic,
        1,
        json!({"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}),
    );
    KAFKA.produce(
        topic,
        (0..3000)
            .map(|index| json!({"key": format!("k{}", index % 3), "value": index.to_string()}))
            .collect(),
    );
    KAFKA.produce(topic, json!([{"key": "k1", "value": null}]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let check = || {
        let current = |key: &str| {
            let records = weir.items(&format!("/topics/{topic}/records?key={key}&current=true"));
            Value::from_iter(records.iter().map(|record| json!([record["offset"], record["value"]["data"]])))
        };
        assert_eq!(
            ["k0", "k1", "k9"].map(current),
            [json!([[2997, "2997"]]), json!([[3000, null]]), json!([])]
        );
    };
    check();
    let roll_and_look = || {
        KAFKA.produce(topic, json!([{"key": "roll", "value": ""}]));
        consumed(topic)[0]["offset"].clone()
    };
    eventually(roll_and_look, |first| first == 2997);
    check();
    assert_finds(&weir, topic, "key=k0", &[2997]);
}

#[test]
fn a_filter_sees_every_part_and_counts_what_it_cannot_judge() {
    let topic = "search-filter";
    KAFKA.create_topic(topic, 1, json!({"retention.ms": "-1"}));
    KAFKA.produce(topic, json!([
        {"key": "a", "value": r#"{"payment":{"reference":"R-1"},"total":10,"tags":["x","y"]}"#, "headers": [["source", "web"]], "timestamp": 1_700_000_000_000i64},
        {"key": "b", "value": r#"{"payment":{"reference":"R-2"},"total":10.5,"tags":[]}"#},
        {"key": "c", "value": r#"{"total":9007199254740993}"#},
        {"key": "d", "value": r#"{"total":9007199254740992}"#},
        {"key": "e", "value": r#"{"total":18446744073709551615}"#},
        {"key": "f", "value": "not JSON"},
        {"key": "g", "value": null},
    ]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (expression, offsets) in [
        (r#"value.payment.reference == "R-2""#, &[1][..]),
        (r#"value.payment.reference != "R-2""#, &[0]),
        (r#"value.payment.reference.matches("^R-[0-9]$")"#, &[0, 1]),
        ("value.total > 10 && value.total < 11", &[1]),
        ("value.total == 10.0", &[0]),
        ("value.total == 9007199254740993", &[2]),
        ("value.total > 9007199254740992", &[2, 4]),
        ("value.total + 0 == 9007199254740992", &[3]),
        ("value.total == 18446744073709551615u", &[4]),
        ("value.total == 18446744073709551614u", &[]),
        (r#"value.tags.exists(tag, tag == "y")"#, &[0]),
        ("has(value.payment)", &[0, 1]),
        (r#"headers.source == "web""#, &[0]),
        (r#"key in ["b", "g"]"#, &[1, 6]),
        (r#"value == "not JSON""#, &[5]),
        ("value == null", &[6]),
        ("partition == 0 && offset >= 5", &[5, 6]),
        (r#"timestamp < timestamp("2024-01-01T00:00:00Z")"#, &[0]),
    ] {
        assert_finds(&weir, topic, &filter(expression), offsets);
    }
    let page =
        weir.json(&format!("/topics/{topic}/records?{}", filter(r#"value.payment.reference == "R-2""#)));
    assert_eq!(
        [&page["scan"]["records"], &page["scan"]["matches"], &page["scan"]["unevaluable"]],
        [&json!(7), &json!(1), &exact(5)]
    );
    assert_mentions(said(&page["notices"], "filter_unevaluable"), &["5 records", "offset 2"]);

    let fields = each(
        &weir.items(&format!(
            "/topics/{topic}/records?max_offset=2&fields=value.payment.reference,value.total"
        )),
        "fields",
    );
    assert_eq!(
        fields,
        json!([
            {"value.payment.reference": "\"R-1\"", "value.total": "10"},
            {"value.payment.reference": "\"R-2\"", "value.total": "10.5"},
            {"value.total": "9007199254740993"},
        ])
    );
}

#[test]
fn a_mistake_in_a_filter_is_named_with_its_place() {
    topic_of("search-mistakes", ["{}"]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (expression, words) in [
        ("value.total = 3", &["column 13", "=="][..]),
        ("value.total > 3 &&", &["column 19"]),
        ("offset > 1 &&\n  )", &["line 2, column 3"]),
        ("offset > 1 && status == 3", &["column 15", "value.status"]),
        ("key.shout()", &["column", "shout"]),
        (r#"key.matches("(")"#, &["column", "pattern"]),
        ("value.a.map(x, x) == []", &["map"]),
        ("value.a.all(x, x.all(y, y.all(z, z > 1)))", &["two levels deep"]),
        (&format!("{}true{}", "(".repeat(200), ")".repeat(200)), &["filter"]),
        (&format!("key == '{}'", "a".repeat(2000)), &["2,000 bytes"]),
    ] {
        for route in ["records", "record-stream", "record-tail", "record-export"] {
            let answer = weir.get(&format!("/topics/search-mistakes/{route}?{}", filter(expression)));
            assert_mentions(answer.problem(400, "invalid_filter"), words);
        }
    }
}

#[test]
fn a_filter_that_costs_too_much_on_a_record_passes_over_it() {
    let list = |count: i32| json!({"list": Vec::from_iter(0..count)}).to_string();
    topic_of("search-costly", [list(30_000), list(3)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let page = weir.json(&format!(
        "/topics/search-costly/records?{}",
        filter("value.list.all(a, value.list.all(b, a + b >= 0))")
    ));
    assert_eq!(
        (each(array(&page["items"]), "offset"), &page["scan"]["unevaluable"]),
        (json!([1]), &exact(1))
    );
}

#[test]
fn a_string_is_found_however_json_escapes_it() {
    let topic = "search-escapes";
    let plain = |count| (0..count).map(|number| format!(r#"{{"reference":"other {number}"}}"#));
    topic_of(topic, plain(11_000));
    let spellings = [
        r#"{"reference":"R/é1"}"#,
        r#"{"reference":"R\/é1"}"#,
        r#"{"reference":"R/\u00E91"}"#,
        r#"{"\u0072eference":"\u0052\u002f\u00e9\u0031"}"#,
    ];
    for spelling in spellings {
        KAFKA.produce(topic, json!([{"value": spelling}, {"value": r#"{"reference":"no","note":"no"}"#}]));
    }
    KAFKA.produce(topic, plain(11_000).map(|value| json!({"value": value})).collect());
    let weir = Weir::watching(&KAFKA.bootstrap);
    let query = filter(r#"value.reference == "R/é1""#);
    assert_finds(&weir, topic, &query, &[11_000, 11_002, 11_004, 11_006]);
    assert_finds(&weir, topic, &format!("{query}&from=latest"), &[11_006, 11_004, 11_002, 11_000]);
}

#[test]
fn paging_gives_each_match_once_in_every_codec_and_both_directions() {
    let topic = "search-codecs";
    let mut random = fastrand::Rng::with_seed(6);
    KAFKA.create_topic(topic, 4, json!({}));
    for codec in ["none", "gzip", "snappy", "lz4", "zstd"] {
        for end in ["commit", "abort"] {
            let records = (0..1200).map(|number| {
                let value = json!({"kind": if random.u32(0..60) == 0 { "rare" } else { "usual" }, "number": number, "padding": "x".repeat(200)});
                json!({"partition": random.u32(0..3), "value": value.to_string()})
            });
            let records = Value::from_iter(records);
            KAFKA.witness.ask("produce", json!({"topic": topic, "records": records, "codec": codec, "transactional_id": topic, "end": end}));
        }
    }
    let weir = Weir::watching(&KAFKA.bootstrap);
    let all = consumed(topic);
    let having = |text: &str| places(all.iter().filter(|record| text_of(&record["value"]).contains(text)));
    for (query, limit, mut expected) in [
        ("contains=rare".to_owned(), 13, having("rare")),
        (filter(r#"value.kind == "rare""#), 40, having("rare")),
        ("contains=usual".to_owned(), 500, having("usual")),
    ] {
        assert!(expected.len() > limit);
        assert!(found(&weir, topic, &format!("{query}&limit={limit}")) == expected, "{query}");
        expected.sort_by_key(|&(partition, offset)| (partition, -offset));
        assert!(
            found(&weir, topic, &format!("{query}&limit={limit}&from=latest")) == expected,
            "{query}, from the latest"
        );
    }
    let cursor = weir.json("/topics/search-codecs/records?contains=rare&limit=1")["next_cursor"].clone();
    let changed =
        weir.get(&format!("/topics/{topic}/records?contains=usual&cursor={}", cursor.as_str().unwrap()));
    assert_eq!(changed.status, 400, "{changed:?}");
}

#[test]
fn a_search_keeps_to_its_offsets_and_times() {
    let topic = "search-ranges";
    KAFKA.create_topic(topic, 2, json!({"retention.ms": "-1"}));
    let record = |index: i64| json!({"partition": index % 2, "value": "match", "timestamp": 1_577_836_800_000 + index / 2 * 1000});
    KAFKA.produce(topic, (0..20).map(record).collect());
    let weir = Weir::watching(&KAFKA.bootstrap);
    let on_both = |offsets: &[i64]| {
        Vec::<Place>::from_iter(
            [0, 1].into_iter().flat_map(|partition| offsets.iter().map(move |offset| (partition, *offset))),
        )
    };
    for (query, expected) in [
        ("min_offset=3&max_offset=5", on_both(&[3, 4, 5])),
        ("min_offset=3&max_offset=5&from=latest&limit=2", on_both(&[5, 4, 3])),
        ("min_offset=10", vec![]),
        ("partition=1&offset=8", vec![(1, 8), (1, 9)]),
        ("since=2020-01-01T00:00:02Z&until=2020-01-01T00:00:04Z", on_both(&[2, 3])),
        ("since=2020-01-01T00:00:07.001Z&from=latest", on_both(&[9, 8])),
        ("until=2020-01-01T00:00:05Z&min_offset=4", on_both(&[4])),
        ("since=2021-01-01T00:00:00Z", vec![]),
    ] {
        assert_eq!(found(&weir, topic, &format!("contains=match&{query}")), expected, "{query}");
        assert_eq!(found(&weir, topic, query), expected, "{query}, without text");
    }
}

#[test]
fn aborted_and_open_transactions_are_shown_only_on_request_and_labelled() {
    let topic = "search-uncommitted";
    let transact = |id: &str, end: &str| {
        KAFKA.witness.ask("produce", json!({"topic": topic, "records": [{"value": format!("is {end}")}], "transactional_id": id, "end": end}));
    };
    KAFKA.create_topic(topic, 1, json!({}));
    transact("search-done", "commit");
    transact("search-done", "abort");
    transact("search-open", "open");
    KAFKA.produce(topic, json!([{"value": "is behind"}]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let labels = |query: &str| {
        let records = weir.items(&format!("/topics/{topic}/records?{query}"));
        Vec::from_iter(records.iter().map(|record| json!([record["value"]["data"], record["visibility"]])))
    };
    let mut all = [
        json!(["is commit", null]),
        json!(["is abort", "aborted"]),
        json!(["is open", "open"]),
        json!(["is behind", "held"]),
    ];
    assert_eq!(labels("contains=is"), all[..1]);
    assert_eq!(labels("uncommitted=true"), all);
    assert_eq!(labels("uncommitted=true&contains=is&limit=1"), all);
    all.reverse();
    assert_eq!(labels("uncommitted=true&from=latest"), all);
    let opened = |offset| {
        weir.json(&format!("/topics/{topic}/partitions/0/records/{offset}?uncommitted=true"))["visibility"]
            .clone()
    };
    assert_eq!([2, 4, 5].map(opened), ["aborted", "open", "held"]);
    KAFKA.witness.ask("end_transaction", json!({"transactional_id": "search-open", "end": "commit"}));
    assert_eq!(found(&weir, topic, "contains=is"), places(&consumed(topic)));
}
