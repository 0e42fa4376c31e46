//! Searches of several topics.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use weir_tests::{Http, Weir};

use super::schemas::{Registry, order, weir_with};
use super::{
    CLUSTER, NOON, consumed, events, filter, heavy_topic, lasting_topic, limit_bytes, text_of, topic_of,
    try_to_produce,
};
use crate::pipelines::exits;
use crate::{CARD, KAFKA, array, assert_mentions, assert_omits, each, said, text, without_durations};

/// A topic, a partition and an offset.
type Place = (String, i64, i64);

fn place(topic: &str, record: &Value) -> Place {
    (topic.to_owned(), record["partition"].as_i64().unwrap(), record["offset"].as_i64().unwrap())
}

fn places(records: &[Value]) -> Vec<Place> {
    records.iter().map(|record| place(text(&record["topic"]), record)).collect()
}

/// What the witness reads of these topics that has this text, oldest first.
fn in_order_of_time(topics: &[String], wanted: &str) -> Vec<Place> {
    let matching = |topic: &String| {
        let records = consumed(topic).into_iter().filter(|record| text_of(&record["value"]).contains(wanted));
        Vec::from_iter(records.map(|record| (record["timestamp"].as_i64(), place(topic, &record))))
    };
    BTreeSet::from_iter(topics.iter().flat_map(matching)).into_iter().map(|(_, place)| place).collect()
}

fn filled_topics(stem: &str, count: usize, records: i64, mut time_of: impl FnMut(i64) -> i64) -> Vec<String> {
    let fill = |index: usize| {
        let topic = format!("{stem}.{index}");
        lasting_topic(&topic, 2);
        let record = |n: i64| json!({"partition": n % 2, "timestamp": NOON + time_of(n), "value": format!("order-{}.", n % 7)});
        KAFKA.produce(&topic, (0..records).map(record).collect());
        topic
    };
    (0..count).map(fill).collect()
}

#[test]
fn matches_are_in_order_of_time_through_every_page_and_file_however_they_are_stamped() {
    let mut random = fastrand::Rng::with_seed(22);
    let topics = filled_topics("line-shuffled", 5, 210, |_| random.i64(0..500) * 1000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let expected = in_order_of_time(&topics, "order-3.");
    let query = "topics=line-shuffled.*&contains=order-3.";
    for limit in [7, 500] {
        let pages = weir.pages(&format!("/record-search?{query}&limit={limit}"));
        let records = Vec::from_iter(pages.iter().flat_map(|page| array(&page["items"])).cloned());
        assert_eq!((records.len(), places(&records)), (150, expected.clone()));
        let time = |record: &Value| {
            text(&record["timestamp"]).parse::<weir_model::Time>().unwrap().timestamp_millis()
        };
        assert!(records[0]["since_previous_ms"].is_null());
        assert!(
            records.windows(2).all(|pair| pair[1]["since_previous_ms"] == time(&pair[1]) - time(&pair[0]))
        );
        assert_eq!(pages.last().unwrap()["topics"], json!({"matching": 5, "whole": 5, "unfinished": []}));
    }
    let file = weir.get(&format!("/record-search-export?{query}")).text();
    let lines = Vec::from_iter(file.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(places(&lines), expected);
    let csv = weir.get(&format!("/record-search-export?{query}&format=csv&limit=2")).text();
    assert_mentions(&csv, &["\u{feff}\"topic\",\"partition\"", &format!("\r\n\"{}\",", expected[1].0)]);
    assert_eq!(csv.lines().count(), 3);
    assert_mentions(weir.json("/audit"), &["Export records of line-shuffled.0, line-shuffled.1"]);
    let other = topics.iter().find(|topic| **topic != expected[0].0).unwrap();
    assert_mentions(
        try_to_produce(&weir, other, json!([lines[0]])).problem(400, "invalid_request"),
        &["is from"],
    );

    let window =
        weir.items(&format!("/record-search?{query}&since=2024-03-10T12:02:00Z&until=2024-03-10T12:04:00Z"));
    let in_window = lines
        .iter()
        .filter(|line| (120_000..240_000).contains(&(line["timestamp_ms"].as_i64().unwrap() - NOON)));
    assert_eq!(places(&window), places(&Vec::from_iter(in_window.cloned())));

    let printed = exits(0, weir.cli("search line-shuffled.0 line-shuffled.*1 --contains order-3.")).0;
    let named = Vec::from_iter(printed.lines().map(|line| line.split('\t').nth(1).unwrap().to_owned()));
    assert_eq!(
        named,
        Vec::from_iter(in_order_of_time(&topics[..2], "order-3.").into_iter().map(|(topic, ..)| topic))
    );
    assert_eq!(try_to_produce(&weir, &expected[0].0, json!([lines[0]])).status, 200);
}

#[test]
fn a_page_of_a_dense_search_reads_little_and_each_record_comes_once() {
    // The first record of each partition is stamped a year ahead.
    let topics = filled_topics("line-dense", 2, 60_000, |n| if n < 2 { 365 * 86_400_000 } else { n });
    let weir = Weir::watching(&KAFKA.bootstrap);
    let first = weir.json("/record-search?topics=line-dense.*&limit=20");
    assert_eq!(places(array(&first["items"])), in_order_of_time(&topics, "order")[..20]);
    assert!(first["scan"]["records"].as_i64().unwrap() < 100_000, "{}", first["scan"]);

    let until = "until=2024-03-10T12:00:00.100Z&contains=order-3.&limit=500";
    let before = weir.json(&format!("/record-search?topics=line-dense.*&{until}"));
    assert_eq!(places(array(&before["items"])), in_order_of_time(&topics, "order-3.")[..28]);

    let file = std::io::read_to_string(
        weir.admin.stream(&format!("{CLUSTER}/record-search-export?topics=line-dense.*")),
    )
    .unwrap();
    let lines = Vec::from_iter(file.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!((lines.len(), BTreeSet::from_iter(places(&lines)).len()), (120_000, 120_000));
    assert!(
        lines.iter().filter(|line| line["offset"] != 0).map(|line| line["timestamp_ms"].as_i64()).is_sorted()
    );
}

#[test]
fn each_topic_is_read_in_its_own_format() {
    let registry = Registry::start();
    registry.avro_topic("line-format.avro");
    registry.produce(
        "line-format.avro",
        None,
        json!([order(4711, "Ada", "1.00"), order(4712, "Bo", "2.00")]),
    );
    topic_of("line-format.json", [r#"{"id": 4712}"#, r#"{"id": 4711}"#]);
    topic_of("line-format.other", [r#"{"name": "x"}"#]);
    let weir = registry.weir();
    for query in ["contains=4711".into(), filter("value.id == 4711")] {
        let page = weir.json(&format!("/record-search?topics=line-format.*&fields=value.id&{query}"));
        assert_eq!(
            each(array(&page["items"]), "topic"),
            json!(["line-format.avro", "line-format.json"]),
            "{query}"
        );
        assert_eq!(
            [&page["items"][0]["fields"]["value.id"], &page["scan"]["incomplete"]],
            [&json!("4711"), &json!(false)]
        );
    }
    let misspelt = format!("topics=line-format.*&{}", filter("value.di == 4711"));
    assert_eq!(weir.json(&format!("/record-search?{misspelt}"))["scan"]["incomplete"], true);
    weir.get(&format!("/record-search-export?{misspelt}")).problem(400, "invalid_filter");
    weir.get("/record-search?topics=line-format.*&filter=value.id%3D1").problem(400, "invalid_filter");
    assert_mentions(
        weir.get("/record-search?topics=a%7Cb").problem(400, "invalid_request"),
        &["never match"],
    );
    assert_mentions(weir.get("/record-search").problem(400, "invalid_request"), &["topics"]);
    exits(1, weir.cli("search line-formats-typo* --contains 4711"));
    let (printed, remarked) =
        exits(1, weir.cli("search line-format.json line-format.jsno --contains 471 -n 2"));
    assert_eq!((printed.lines().count(), remarked.matches("line-format.jsno").count()), (2, 1));
    weir.get("/record-search-export?topics=line-format.json,line-format.jsno")
        .problem(404, "topic_not_found");
    let pages =
        weir.pages(&format!("/record-search?topics=line-format.*,none*&limit=1&{}", filter("value.id > 0")));
    assert!(
        pages
            .iter()
            .all(|page| page["scan"]["incomplete"] == false
                && page["notices"][0]["code"] == "topics_unmatched")
    );
}

#[test]
fn each_topic_keeps_its_rights_and_masks_and_hidden_ones_are_never_named() {
    for name in ["open", "masked", "listed", "hidden"] {
        let topic = format!("line-rights.{name}");
        KAFKA.create_topic(&topic, 1, json!({}));
        KAFKA.produce(
            &topic,
            json!([{"key": "4711", "value": json!({"order": "o-1", "card": CARD}).to_string()}]),
        );
    }
    let weir = weir_with(
        json!({"records": {"masks": [{"topics": "line-rights.masked", "fields": ["key", "value.card"]}]}}),
    );
    let rights = [
        ("record:read", "line-rights.open"),
        ("record:read", "line-rights.masked"),
        ("record:export", "line-rights.open"),
        ("destination:read", "line-rights.listed"),
    ];
    let reader = weir.user_with("follower", &rights);
    let search = |who: &Http, query: &str| who.get(&format!("{CLUSTER}/record-search?{query}")).json();
    let topics_of = |query: &str| {
        each(array(&search(&reader, &format!("topics=line-rights.*&{query}"))["items"]), "topic")
    };

    let page = search(&reader, "topics=line-rights.*&contains=o-1");
    assert_eq!(each(array(&page["items"]), "topic"), json!(["line-rights.open", "line-rights.masked"]));
    assert_omits(&page["items"][1], &[CARD]);
    assert_omits(&page, &["rights.hidden"]);
    assert_eq!([&page["topics"]["matching"], &page["topics"]["whole"]], [3, 2]);
    assert_mentions(said(&page["notices"], "topics_not_searched"), &["line-rights.listed", "permission"]);
    assert_eq!(page["scan"]["incomplete"], true);
    for guess in [format!("contains={CARD}"), "key=4711".into(), filter(&format!("value.card == '{CARD}'"))] {
        assert_eq!(topics_of(&guess), json!(["line-rights.open"]), "{guess}");
    }
    let by_key = search(&reader, "topics=line-rights.masked&key=4711");
    assert_mentions(
        said(&by_key["notices"], "topics_not_searched"),
        &["line-rights.masked", "record:unmask"],
    );

    let [hidden, absent] = ["hidden", "absent"].map(|name| {
        let page = search(&reader, &format!("topics=line-rights.{name}"));
        without_durations(&page.to_string()).replace(name, "")
    });
    assert_eq!(hidden, absent);
    let admins = search(&weir.admin, "topics=line-rights.*&limit=1")["next_cursor"].clone();
    let borrowed = search(&reader, &format!("topics=line-rights.*&cursor={}", text(&admins)));
    assert_eq!(each(array(&borrowed["items"]), "topic"), json!(["line-rights.masked"]));

    let export = |topics: &str| reader.get(&format!("{CLUSTER}/record-search-export?topics={topics}"));
    assert_eq!(export("line-rights.open").text().lines().count(), 1);
    assert_mentions(export("line-rights.*").problem(403, "forbidden"), &["line-rights.listed"]);
    assert_mentions(weir.json("/audit"), &["line-rights.masked without its masks"]);
}

#[test]
fn a_topic_behind_an_open_transaction_is_named_as_partly_searched() {
    topic_of("line-held.a", ["one"]);
    topic_of("line-held.b", ["one"]);
    let open = json!({"topic": "line-held.b", "records": [{"value": "one"}], "transactional_id": "line-held", "end": "open"});
    KAFKA.witness.ask("produce", open);
    let page = Weir::watching(&KAFKA.bootstrap).json("/record-search?topics=line-held.*&contains=one");
    KAFKA.witness.ask("end_transaction", json!({"transactional_id": "line-held", "end": "abort"}));
    assert_eq!((array(&page["items"]).len(), &page["scan"]["incomplete"]), (2, &json!(true)));
    assert_mentions(
        said(&page["notices"], "topics_partly_searched"),
        &["line-held.b", "open transaction", "offset 1"],
    );
}

#[test]
fn a_search_shows_progress_names_what_its_time_left_out_and_goes_on() {
    let topics = Vec::from_iter((0..4).map(|index| format!("line-slow.{index}")));
    topics.iter().for_each(|topic| heavy_topic(topic, 1500));
    let weir = Weir::watching(&KAFKA.bootstrap);
    limit_bytes(&weir, Some(1_000_000));
    let query = "topics=line-slow.*&contains=00&within=key&limit=500";
    let lines = Vec::from_iter(events(&weir, &format!("/record-search-stream?{query}&max_seconds=3")));
    let [progress @ .., records, end] = &lines[..] else { panic!("{lines:?}") };
    let provisional = progress.iter().rfind(|line| line["provisional"].is_array()).unwrap();
    assert!(
        places(array(&provisional["provisional"]))
            .iter()
            .all(|it| places(array(&records["records"])).contains(it))
    );
    assert_ne!(said(&end["notices"], "budget_reached"), "");
    let last = array(&end["topics"]["unfinished"]).last().unwrap();
    assert_eq!(last, &json!({"topic": "line-slow.3", "partly": false, "reason": null}));

    limit_bytes(&weir, None);
    let rest = weir.json(&format!("/record-search?{query}&cursor={}", text(&end["next_cursor"])));
    let all = [places(array(&records["records"])), places(array(&rest["items"]))].concat();
    assert_eq!(
        (all.len(), BTreeSet::from_iter(all).len(), &rest["next_cursor"]),
        (8 * 23, 8 * 23, &Value::Null)
    );
    weir.get(&format!("/record-search?topics=line-slow.*&cursor={}", text(&end["next_cursor"])))
        .problem(400, "invalid_cursor");
}

#[test]
fn a_stream_ends_once_its_reader_loses_a_topic_altogether() {
    heavy_topic("line-lost", 6000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    limit_bytes(&weir, Some(70_000));
    let routes = [
        "/record-search-stream?topics=line-lost&key=x",
        "/topics/line-lost/record-count-stream",
        "/topics/line-lost/record-tail",
    ];
    let reader = weir.user_with("leaver", &[("record:read", "line-*")]);
    let streams = routes.map(|route| reader.stream(&format!("{CLUSTER}{route}")));
    let grant =
        json!({"role": "record-read", "clusters": ["default"], "topics": ["line-other"], "groups": []});
    weir.administer("PUT", "/api/v1/teams/leaver", json!({"members": ["leaver"], "grants": [grant]}));
    for stream in streams {
        let last: Value =
            serde_json::from_str(std::io::read_to_string(stream).unwrap().lines().last().unwrap()).unwrap();
        assert_eq!(last["error"]["code"], "forbidden", "{last}");
    }
}

#[test]
fn a_value_is_followed_however_a_json_writer_has_escaped_it() {
    let spellings = [
        r#"Müller/\"😀\""#,
        r#"M\u00fcller/\"\ud83d\ude00\""#,
        r#"M\u00FCller/\"\uD83D\uDE00\""#,
        r#"M\u00fcller\/\"\ud83d\ude00\""#,
    ];
    topic_of(
        "line_escaped",
        spellings.iter().chain(&["Muller"]).map(|name| format!(r#"{{"name": "{name}"}}"#)),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(weir.post("/sources", json!({"name": "line_escaped", "topic": "line_escaped"})).status, 201);
    weir_tests::eventually(|| weir.json("/sources/line_escaped"), |source| source["rows"] == 5);
    for list in [
        "/record-search?topics=line_escaped&",
        "/topics/line_escaped/records?",
        "/sources/line_escaped/records?",
    ] {
        let found = weir.items(&format!("{list}contains={}", super::escaped("Müller/\"😀\"")));
        assert_eq!(each(&found, "offset"), json!([0, 1, 2, 3]), "{list}");
    }
}
