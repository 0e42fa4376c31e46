//! Counts, held to a plain count of what an independent consumer reads.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use weir_display::filters::having;
use weir_model::counts::CountPage;
use weir_tests::Weir;

use super::schemas::{Registry, order, weir_with};
use super::{
    CLUSTER, NOON, consumed, escaped, events, filter, heavy_topic, lasting_topic, limit_bytes, text_of,
    topic_of,
};
use crate::pipelines::exits;
use crate::{CARD, KAFKA, array, assert_mentions, assert_omits, each, said};

const PATHS: [&str; 9] = [
    "value.status",
    "value.id",
    "value.tags",
    "value.card.brand",
    "value.items.sku",
    "headers.source",
    "key",
    "partition",
    "timestamp",
];

type Values = Vec<Option<String>>;

fn random_record(random: &mut fastrand::Rng) -> Value {
    let mut one_of = |choices: &[Value]| choices[random.usize(..choices.len())].clone();
    let absent = json!("(absent)");
    let mut value = json!({
        "status": one_of(&[json!("paid"), json!("päid \"x\""), json!(""), json!("7"), json!(7), json!(null), json!(true), absent.clone()]),
        "id": one_of(&[json!(i64::MAX), json!(i64::MAX - 1), json!(u64::MAX), json!(-3), absent.clone()]),
        "tags": one_of(&[json!([]), json!(["a"]), json!(["a", "b", "a"]), json!("a"), json!(null), absent.clone()]),
        "card": one_of(&[json!({"brand": "visa"}), json!({"brand": null}), json!({}), json!(null), json!("cash"), absent.clone()]),
        "items": one_of(&[json!([]), json!([{"sku": 1, "size": "S"}, {"sku": 2, "size": "L"}]), json!([{"sku": 1, "size": "L"}, {}]), absent.clone()]),
        "cents": one_of(&[json!(1), json!(250), json!(-70), json!(9_007_199_254_740_993i64), json!(null), absent.clone()]),
    });
    value.as_object_mut().unwrap().retain(|_, field| *field != absent);
    let value = json!(value.to_string());
    json!({
        "value": one_of(&[value.clone(), value.clone(), value.clone(), value, json!(null), json!("plain text"), json!("{\"status\": \"paid\", oops}")]),
        "key": one_of(&[json!("k1"), json!("k2"), json!(""), json!(null)]),
        "headers": one_of(&[json!([]), json!([["source", "web"]]), json!([["source", "web"], ["source", "ios"]]), json!([["source", null]])]),
        "partition": random.u8(..3),
        "timestamp": NOON + random.i64(0..300_000),
    })
}

fn found_at(value: &Value, steps: &[&str]) -> Vec<Option<String>> {
    match (value, steps) {
        (Value::Array(items), _) if items.is_empty() => vec![None],
        (Value::Array(items), _) => items.iter().flat_map(|item| found_at(item, steps)).collect(),
        (value, []) => vec![Some(value.to_string())],
        (value, [name, rest @ ..]) => value.get(name).map_or(vec![None], |field| found_at(field, rest)),
    }
}

fn values_of(record: &Value, path: &str) -> BTreeSet<Option<String>> {
    let text = |bytes: &Value| if bytes.is_null() { Value::Null } else { text_of(bytes).into() };
    let value =
        text(&record["value"]).as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let one = match Vec::from_iter(path.split('.')).as_slice() {
        ["value", steps @ ..] => return found_at(&value, steps).into_iter().collect(),
        ["headers", name] => {
            array(&record["headers"]).iter().rfind(|header| header[0] == *name).map(|header| text(&header[1]))
        }
        ["key"] => Some(text(&record["key"])),
        ["partition"] => Some(record["partition"].clone()),
        _ => Some(
            format!("2024-03-10T12:0{}:00Z", (record["timestamp"].as_i64().unwrap() - NOON) / 60_000).into(),
        ),
    };
    [one.map(|value| value.to_string())].into()
}

/// Each group with the `cents` of each of its records.
fn plain_count<'a>(
    records: impl Iterator<Item = &'a Value>,
    by: &[&str],
) -> BTreeMap<Values, Vec<Option<i128>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for record in records {
        let cents = values_of(record, "value.cents").pop_first().flatten().and_then(|json| json.parse().ok());
        let combinations = by.iter().fold(vec![Values::new()], |before, path| {
            let values = values_of(record, path);
            before
                .iter()
                .flat_map(|start| values.iter().map(|last| [start.clone(), vec![last.clone()]].concat()))
                .collect()
        });
        combinations.into_iter().for_each(|values| groups.entry(values).or_default().push(cents));
    }
    groups
}

fn plain_measures(cents: &[Option<i128>]) -> Vec<Option<String>> {
    let mut numbers = Vec::from_iter(cents.iter().flatten().copied());
    numbers.sort_unstable();
    let p90 = numbers.get((numbers.len() * 9).div_ceil(10).max(1) - 1).copied();
    let sum = numbers.iter().copied().reduce(|a, b| a + b);
    let distinct = BTreeSet::from_iter(&numbers).len() as i128;
    [sum, numbers.first().copied(), numbers.last().copied(), p90, Some(distinct)]
        .map(|it| Some(it?.to_string()))
        .into()
}

fn pages_of(weir: &Weir, path: &str) -> Vec<CountPage> {
    weir.pages(path).into_iter().map(|page| serde_json::from_value(page).unwrap()).collect()
}

fn random_topic(topic: &str, random: &mut fastrand::Rng) -> Vec<Value> {
    lasting_topic(topic, 3);
    for (codec, end) in [("lz4", "commit"), ("none", "abort"), ("zstd", "commit")] {
        let records = Value::from_iter((0..200).map(|_| random_record(random)));
        KAFKA.witness.ask("produce", json!({"topic": topic, "records": records, "codec": codec, "transactional_id": topic, "end": end}));
    }
    consumed(topic)
}

#[test]
fn random_questions_to_a_topic_and_its_source_agree_with_a_plain_count() {
    let mut random =
        fastrand::Rng::with_seed(std::env::var("WEIR_TEST_SEED").map_or(22, |seed| seed.parse().unwrap()));
    let topic = "counts_random";
    let records = random_topic(topic, &mut random);
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(weir.post("/sources", json!({"name": topic, "topic": topic})).status, 201);
    weir_tests::eventually(|| weir.json(&format!("/sources/{topic}")), |source| source["rows"] == 400);
    let measures =
        "sum(value.cents),min(value.cents),max(value.cents),p90(value.cents),distinct(value.cents)";
    type Keeps = fn(&Value) -> bool;
    let criteria: [(String, Keeps); 5] = [
        (String::new(), |_| true),
        ("key=k1".into(), |record| values_of(record, "key").contains(&Some("\"k1\"".into()))),
        ("partition=1&min_offset=20".into(), |record| {
            record["partition"] == 1 && record["offset"].as_i64() >= Some(20)
        }),
        ("since=2024-03-10T12:01:30Z".into(), |record| record["timestamp"].as_i64() >= Some(NOON + 90_000)),
        (filter("value.items.exists(item, item.sku == 2)"), |record| {
            values_of(record, "value.items.sku").contains(&Some("2".into()))
        }),
    ];
    for _ in 0..40 {
        let mut by = PATHS.to_vec();
        random.shuffle(&mut by);
        by.truncate(random.usize(..=3));
        let (query, keeps) = &criteria[random.usize(..criteria.len())];
        let expected = plain_count(records.iter().filter(|record| keeps(record)), &by);
        let expected = BTreeMap::from_iter(
            expected
                .into_iter()
                .map(|(values, cents)| (values, (cents.len() as i64, plain_measures(&cents)))),
        );
        let bucket = if by.contains(&"timestamp") { "1m" } else { "" };
        for list in ["topics", "sources"] {
            let path = format!(
                "/{list}/{topic}/record-counts?by={}&measures={measures}&bucket={bucket}&limit=30&{query}",
                by.join(",")
            );
            let pages = pages_of(&weir, &path);
            let groups = Vec::from_iter(pages.iter().flat_map(|page| &page.items));
            assert!(
                pages.iter().all(|page| page.complete && page.total == Some(expected.len() as i64)),
                "{path}"
            );
            assert!(
                groups.is_sorted_by_key(|group| -group.count) && groups.len() == expected.len(),
                "{path}"
            );
            let counted = groups.iter().map(|group| {
                (
                    group.values.clone(),
                    (group.count, Vec::from_iter(group.measures.iter().map(|it| it.value.clone()))),
                )
            });
            assert_eq!(BTreeMap::from_iter(counted), expected, "{path}");
        }
    }

    // The filter that a click on a value gives must select just the records that were counted under it.
    for path in PATHS[..7].iter().chain(&["value.items.sku,value.items.size,key"]) {
        let page = pages_of(&weir, &format!("/topics/{topic}/record-counts?by={path}")).remove(0);
        for group in &page.items {
            let condition =
                having(&Vec::from_iter(page.by.iter().zip(group.values.iter().map(Option::as_deref))))
                    .unwrap();
            for list in ["topics", "sources"] {
                let found = weir.items(&format!("/{list}/{topic}/records?limit=500&{}", filter(&condition)));
                assert_eq!(found.len() as i64, group.count, "{list}: {condition}");
            }
        }
    }
}

#[test]
fn avro_decimals_are_summed_exactly_and_a_missing_schema_leaves_the_count_incomplete() {
    let topic = "counts-avro";
    let registry = Registry::start();
    registry.avro_topic(topic);
    let orders = [
        order(1, "Ada", "1234567890123456789012.34"),
        order(2, "Ada", "0.01"),
        order(i64::MAX, "Bo", "0.10"),
    ];
    registry.produce(topic, None, json!(orders));
    let weir = registry.weir();
    let path = format!(
        "/topics/{topic}/record-counts?by=value.customer.name&measures=sum(value.total),max(value.id)"
    );
    let page = weir.json(&path);
    assert_eq!(each(array(&page["items"]), "values"), json!([["\"Ada\""], ["\"Bo\""]]));
    let measures =
        Vec::from_iter(array(&page["items"]).iter().map(|group| each(array(&group["measures"]), "value")));
    assert_eq!(measures, [json!(["1234567890123456789012.35", "2"]), json!(["0.10", i64::MAX.to_string()])]);

    KAFKA.produce(topic, json!([{"value": super::schemas::framed(999, b"x")}]));
    let page = weir.json(&path);
    assert_eq!([&page["matches"], &page["complete"]], [&json!(3), &json!(false)]);
    assert_mentions(said(&page["notices"], "filter_unevaluable"), &["1 record", "schema of the value"]);
    weir.get(&path.replace("counts?", "count-export?")).problem(503, "kafka_unavailable");
}

#[test]
fn counts_fill_in_and_one_that_ends_early_says_just_what_it_covers() {
    heavy_topic("counts-early", 6000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    limit_bytes(&weir, Some(1_000_000));
    let lines = Vec::from_iter(events(
        &weir,
        "/topics/counts-early/record-count-stream?by=partition&max_seconds=3&limit=1",
    ));
    let (end, before) = lines.split_last().unwrap();
    assert!(
        before.len() > 1
            && before.iter().all(|line| line["type"] == "progress" && line["counts"]["complete"] == false)
    );
    assert!(lines.iter().map(|line| line["counts"]["matches"].as_i64()).is_sorted());
    let first: CountPage = serde_json::from_value(end["counts"].clone()).unwrap();
    assert!(end["type"] == "end" && !first.complete && first.matches > 0, "{end}");
    assert_mentions(said(&end["counts"]["notices"], "partly_counted"), &["cover only", "on partition"]);
    let covered = BTreeMap::from_iter(
        first.covered.iter().map(|it| (it.partition.to_string(), it.last - it.first + 1)),
    );
    assert_eq!(covered[first.items[0].values[0].as_ref().unwrap()], first.items[0].count);
    assert_eq!(covered.values().sum::<i64>(), first.matches);
    let export = weir
        .admin
        .stream(&format!("{CLUSTER}/topics/counts-early/record-count-export?by=partition&max_seconds=2"));
    assert!(std::io::read_to_string(export).is_err());
}

#[test]
fn later_pages_are_of_the_same_records_even_on_an_instance_that_has_not_kept_them() {
    let topic = "counts-paged";
    topic_of(topic, (0..30).map(|n| json!({"n": n % 10}).to_string()));
    let database = crate::new_postgres_database();
    let start = || {
        Weir::start_with(
            &["--bootstrap", &KAFKA.bootstrap, "--database-url", &database],
            &[("WEIR_SECRET_KEY", &"k".repeat(44))],
        )
        .sampled()
    };
    let (first, second) = (start(), start());
    let path = format!("/topics/{topic}/record-counts?by=value.n&sort=-value.n&limit=4");
    let cursor = first.json(&path)["next_cursor"].as_str().unwrap().to_owned();
    KAFKA.produce(topic, json!([{"value": r#"{"n": 5}"#}]));
    for weir in [&first, &second] {
        let page = weir.json(&format!("{path}&cursor={cursor}"));
        assert_eq!(each(array(&page["items"]), "values"), json!([["5"], ["4"], ["3"], ["2"]]));
        assert_eq!(each(array(&page["items"]), "count"), json!([3, 3, 3, 3]));
    }
    first
        .get(&format!("/topics/{topic}/record-counts?by=value.other&cursor={cursor}"))
        .problem(400, "invalid_cursor");
    KAFKA.truncate(topic, 0, 7);
    assert_mentions(
        start().get(&format!("{path}&cursor={cursor}")).problem(400, "invalid_cursor"),
        &["counting again"],
    );
}

#[test]
fn past_the_limit_of_groups_the_heaviest_are_given_with_the_rest_as_other() {
    let topic = "counts-many";
    KAFKA.filled_topic(topic, 1, 100_000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let path = format!("/topics/{topic}/record-counts?by=key");
    let exact = weir.json(&path);
    assert_eq!([&exact["total"], &exact["other"]], [&json!(100_000), &Value::Null]);
    KAFKA.produce(topic, (0..500).map(|_| json!({"key": "hot", "value": "x"})).collect());
    let pages = pages_of(&weir, &format!("{path}&limit=500"));
    let other = pages[0].other.as_ref().unwrap();
    let hot = &pages[0].items[0];
    assert_eq!(hot.values[0].as_deref(), Some("\"hot\""));
    assert!((hot.count..=hot.count + hot.error).contains(&500) && hot.error <= 1, "{hot:?}");
    assert_eq!(
        other.count + pages.iter().flat_map(|page| &page.items).map(|group| group.count).sum::<i64>(),
        100_500
    );
    assert_eq!(pages[0].notices[0].code, "too_many_groups");
    let file = weir.get(&path.replace("counts?", "count-export?")).text();
    // The export counts again, and a sketch may come out a little differently each time.
    let rows = Vec::from_iter(file.lines().skip(1).map(|line| Vec::from_iter(line.split("\",\""))));
    assert_eq!(rows.iter().map(|row| row[1].parse::<i64>().unwrap()).sum::<i64>(), 100_500);
    assert!(rows[0][0] == "\"hot" && ["499", "500"].contains(&rows[0][1]), "{:?}", rows[0]);
    assert_mentions(rows[rows.len() - 1][2], &["all other groups"]);
}

#[test]
fn a_masked_field_is_neither_grouped_nor_summed_nor_confirmed() {
    let topic = "counts-masked";
    KAFKA.create_topic(topic, 1, json!({}));
    let card: i64 = CARD.parse().unwrap();
    let value = json!({"card": {"number": card}, "lines": [{"secret": card}], "shop": "north"}).to_string();
    KAFKA.produce(
        topic,
        json!([{"key": CARD, "value": value, "headers": [["Auth", CARD]]}, {"value": format!("{{\"card\": {CARD}")}]),
    );
    let fields = ["key", "value.card.number", "value.lines.0.secret", "headers.auth"];
    let weir = weir_with(json!({"records": {"masks": [{"topics": topic, "fields": fields}]}}));
    let reader = weir.user_with("counter", &[("record:read", topic), ("record:export", topic)]);
    let ask = |route: &str, query: &str| reader.get(&format!("{CLUSTER}/topics/{topic}/{route}?{query}"));
    let quoted = format!("by={}", escaped(r#"value["card.number"]"#));
    for route in ["record-counts", "record-count-stream", "record-count-export"] {
        for query in [
            "by=key",
            "by=value",
            "by=value.card",
            "by=value.Card.Number",
            "by=headers.Auth",
            &quoted,
            &format!("key={CARD}"),
        ] {
            ask(route, query).problem(403, "masked");
        }
        for function in ["sum", "max", "p50", "distinct"] {
            ask(route, &format!("measures={function}(value.card.number)")).problem(403, "masked");
        }
    }
    let through_a_list =
        ask("record-counts", "by=value.lines.secret,value.shop&measures=sum(value.lines.secret)");
    assert_eq!(through_a_list.status, 200, "{through_a_list:?}");
    assert_omits(through_a_list.text(), &[CARD]);
    for guess in [
        filter(&format!("value.card.number == {CARD}")),
        filter("value.card.number != 0 && value.card.number > 0"),
        format!("contains={CARD}"),
    ] {
        assert_eq!(ask("record-counts", &format!("by=value.shop&{guess}")).json()["matches"], 0, "{guess}");
    }
    assert_eq!(ask("record-counts", "max_offset=0").json()["scan"]["bytes"], 0);
    let unmasked = weir
        .json(&format!("/topics/{topic}/record-counts?by=value.card.number&limit=1&sort=value.card.number"));
    assert_eq!(unmasked["items"][0]["values"], json!([CARD]));
    assert_mentions(weir.json("/audit"), &["record_unmasking"]);
    let cursor =
        weir.json(&format!("/topics/{topic}/record-counts?by=value.lines.secret&limit=1"))["next_cursor"]
            .clone();
    ask("record-counts", &format!("by=value.lines.secret&cursor={}", cursor.as_str().unwrap()))
        .problem(400, "invalid_cursor");
}

#[test]
fn a_question_that_cannot_be_answered_is_refused_with_its_cause() {
    topic_of("counts-refused", [r#"{"a": "x"}"#]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let ask = |query: &str| weir.get(&format!("/topics/counts-refused/record-counts?{query}"));
    for (query, words) in [
        ("by=status", "start it with key, value or headers"),
        ("by=key,partition,timestamp,value.a", "at most 3"),
        ("by=key,key", "twice"),
        ("by=value.items%5B0%5D", "every item of a list"),
        ("measures=avg(value.a)", "sum, min, max, mean"),
        ("measures=p101(value.a)", "not a measure"),
        ("bucket=1m", "by=timestamp"),
        ("by=timestamp&bucket=5", "with its unit"),
        ("by=key&sort=value.a", "entry of by"),
        ("key=a&current=true", "every record"),
        ("limit=0", "1 or more"),
    ] {
        assert_mentions(ask(query).problem(400, "invalid_request"), &[words]);
    }
    let page = ask("by=value.b&measures=sum(value.a)").json();
    assert_mentions(said(&page["notices"], "field_absent"), &["value.b"]);
    assert_mentions(said(&page["notices"], "not_numbers"), &["value.a", "1 value"]);
    assert_eq!(ask(&filter("value.misspelt == 1")).json()["complete"], false);
}

#[test]
fn counts_over_time_have_a_chart_of_every_group() {
    let settings = json!({"retention.ms": "-1", "message.timestamp.after.max.ms": i64::MAX.to_string()});
    KAFKA.create_topic("counts-chart", 2, settings);
    let record = |n: i64| json!({"partition": n % 2, "timestamp": NOON + n * 30_000, "value": json!({"shop": n % 8}).to_string()});
    let in_microseconds = json!({"timestamp": NOON * 1000, "value": "{}"});
    KAFKA.produce("counts-chart", (0..80).map(record).chain([in_microseconds]).collect());
    let weir = Weir::watching(&KAFKA.bootstrap);
    let page =
        pages_of(&weir, "/topics/counts-chart/record-counts?by=value.shop,timestamp&limit=500").remove(0);
    let chart = page.chart.unwrap();
    assert_eq!((page.bucket_ms, chart.start.timestamp_millis()), (Some(60_000), NOON));
    let totals = Vec::from_iter(
        chart.series.iter().map(|series| (series.counts.len(), series.counts.iter().sum::<i64>())),
    );
    assert_eq!(totals, [vec![(40, 10); 6], vec![(40, 20)]].concat());
    assert_eq!((&chart.series[1].values, &chart.series[6].values), (&Some(vec![Some("1".into())]), &None));
}

#[test]
fn the_command_line_prints_a_table_json_and_a_file_that_is_safe_in_a_spreadsheet() {
    let values = [json!("=SUM(A1)"), json!("=SUM(A1)"), json!(null), json!(""), json!("7")];
    let records = values.iter().map(|shop| json!({"shop": shop, "total": -1.5}).to_string());
    topic_of("counts-cli", records.chain(["{}".to_owned()]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let run = |code, flags: &str| {
        exits(code, weir.cli(&format!("count counts-cli --by value.shop -m sum(value.total) {flags}"))).0
    };
    let table = run(0, "");
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert_eq!(rows[..3], ["value.shop COUNT sum(value.total)", "\"=SUM(A1)\" 2 -3.0", "(absent) 1 -"]);
    assert_eq!(array(&serde_json::from_str::<Value>(&run(0, "-n 2 -o json")).unwrap()["items"]).len(), 2);
    assert_eq!(
        Vec::from_iter(run(0, "--csv").lines()),
        [
            "\u{feff}\"value.shop\",\"count\",\"sum(value.total)\",\"note\"",
            r#""'=SUM(A1)","2","-3.0","""#,
            r#""","1","","value.shop absent""#,
            r#""","1","-1.5","""#,
            r#""7","1","-1.5","value.shop text""#,
            r#""","1","-1.5","value.shop null""#,
        ]
    );
    assert_mentions(weir.json("/audit"), &["Export counts of counts-cli"]);
    run(1, "--filter value.misspelt==1");
}

#[test]
fn a_source_whose_lists_multiply_stops_at_its_time_and_says_so() {
    let topic = "counts_multiplied";
    let list = Vec::from_iter(0..300);
    topic_of(topic, (0..1000).map(|_| json!({"a": list, "b": list}).to_string()));
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(weir.post("/sources", json!({"name": topic, "topic": topic})).status, 201);
    weir_tests::eventually(|| weir.json(&format!("/sources/{topic}")), |source| source["rows"] == 1000);
    let page = weir.json(&format!("/sources/{topic}/record-counts?by=value.a,value.b&max_seconds=1"));
    assert!(page["complete"] == false && page["matches"].as_i64() < Some(1000), "{}", page["matches"]);
    assert_mentions(said(&page["notices"], "partly_counted"), &["These counts cover", "rows"]);
}

#[test]
fn a_fifth_count_is_refused_while_kept_pages_and_profiles_are_still_given() {
    heavy_topic("counts-crowd", 6000);
    topic_of("counts-crowd-small", ["a", "b"]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let path = "/topics/counts-crowd-small/record-counts?by=value&limit=1";
    let cursor = weir.json(path)["next_cursor"].as_str().unwrap().to_owned();
    limit_bytes(&weir, Some(100_000));
    let running = [(); 4].map(|()| events(&weir, "/topics/counts-crowd/record-count-stream"));
    weir.get(path).problem(429, "busy");
    assert_eq!(weir.json(&format!("{path}&cursor={cursor}"))["items"][0]["values"], json!(["\"b\""]));
    assert_ne!(weir.get("/topics/counts-crowd-small/profile").status, 429);
    drop(running);
}
