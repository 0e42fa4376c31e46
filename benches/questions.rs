//! Counts of the search benchmark's two million orders, and a search of them spread over 50 topics.
//!
//! `WEIR_BENCH_RECORDS` sets another count, which 50 must divide.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};
use weir_benches::orders::{AVRO_SCHEMA, LARGE_QUEUES, NEEDLE, Order, PARTITIONS, encoded, fill, orders};
use weir_benches::{Memory, Timings, outcome, table};
use weir_tests::{Kafka, Rig, Weir, output_of};

const CODECS: [&str; 2] = ["none", "lz4"];
const TOPICS: usize = 50;
const ROUNDS: usize = 7;

/// Each status with its count of orders, and the sum of their totals.
type Sums = BTreeMap<String, (i64, i64)>;

fn main() {
    let count = std::env::var("WEIR_BENCH_RECORDS").map_or(2_000_000, |count| count.parse().unwrap());
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let registry = Rig::start(&["registry"]);
    assert_eq!(
        registry.ask("register", json!({"subject": "orders", "kind": "AVRO", "schema": AVRO_SCHEMA})),
        1
    );
    for codec in CODECS {
        fill(&kafka, &format!("json-{codec}"), codec, encoded(count, Order::as_json));
        fill(&kafka, &format!("avro-{codec}"), codec, encoded(count, Order::as_avro));
        let mut values = encoded(count, Order::as_json);
        for index in 0..TOPICS {
            fill(&kafka, &format!("spread-{codec}.{index}"), codec, values.by_ref().take(count / TOPICS));
        }
    }
    let mut expected = Sums::new();
    for order in orders(count) {
        let (orders, total) = expected.entry(json!(order.status).to_string()).or_default();
        (*orders, *total) = (*orders + 1, *total + i64::from(order.total));
    }
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("weir.yaml");
    let cluster = json!({"name": "default", "bootstrap": kafka.bootstrap, "schema_registry": {"url": registry.ready["url"]}});
    std::fs::write(&config, json!({"clusters": [cluster]}).to_string()).unwrap();
    let start = || Weir::start(&["--config", config.to_str().unwrap()]).sampled();

    let weir = start();
    let title = format!("Seconds to count {count} records by one field, with a sum");
    table(
        &title,
        &[
            "Topic",
            "Text search",
            "Count",
            "Within 3 times of the search",
            "`kcat \\| jq \\| sort \\| uniq -c`",
            "10 times as fast",
        ],
    );
    for codec in CODECS {
        // Debian's kcat can't decode Avro, so both formats are held to its time on JSON.
        let pipeline = Timings::of(0, 1, || through_kcat(&kafka, &format!("json-{codec}"), &expected))
            .percentile(50)
            / 1000.0;
        for topic in [format!("json-{codec}"), format!("avro-{codec}")] {
            let [text, counting] =
                in_turns([&|| search(&weir, &format!("/topics/{topic}/record-stream?"), count), &|| {
                    assert_eq!(count_by_status(&weir, &topic), expected)
                }]);
            let (slower, faster) = (counting / text, pipeline / counting);
            println!(
                "| {topic} | {text:.2} | {counting:.2} | {slower:.2}: {} | {pipeline:.1} | {faster:.1}: {} |",
                outcome(slower <= 3.0),
                outcome(faster >= 10.0)
            );
        }
    }

    let title = format!("Seconds to search them for text, with {PARTITIONS} partitions in each topic");
    table(&title, &["Codec", "One topic", &format!("{TOPICS} topics"), "Within 1.5 times"]);
    for codec in CODECS {
        let [one, spread] =
            in_turns([&|| search(&weir, &format!("/topics/json-{codec}/record-stream?"), count), &|| {
                search(&weir, &format!("/record-search-stream?topics=spread-{codec}.*&"), count)
            }]);
        println!(
            "| {codec} | {one:.2} | {spread:.2} | {:.2}: {} |",
            spread / one,
            outcome(spread / one <= 1.5)
        );
    }

    drop(weir);
    table(
        &format!("A count of {count} distinct keys, on a new Weir"),
        &["Question", "Seconds", "Peak MiB", "Under 256 MiB"],
    );
    for question in [
        "",
        "by=key",
        "by=key&measures=sum(value.total),p95(value.total),distinct(value.customer.id)",
        "measures=distinct(key)",
    ] {
        let weir = start();
        let began = Instant::now();
        let page = weir.json(&format!("/topics/json-lz4/record-counts?{question}"));
        assert!(page["complete"] == true && page["matches"] == count, "{page}");
        let peak = Memory::of(&weir).peak;
        let name =
            if question.is_empty() { "One group, as the baseline".into() } else { format!("`{question}`") };
        println!("| {name} | {:.2} | {peak:.0} | {} |", began.elapsed().as_secs_f64(), outcome(peak < 256.0));
    }
}

/// Median seconds. They take turns, so that a slow spell of the machine falls on both. The first round warms up.
fn in_turns(contenders: [&dyn Fn(); 2]) -> [f64; 2] {
    let time = |run: &dyn Fn()| {
        let began = Instant::now();
        run();
        began.elapsed()
    };
    let rounds = Vec::from_iter((0..=ROUNDS).map(|_| contenders.map(time)));
    [0, 1]
        .map(|which| Timings::from_iter(rounds[1..].iter().map(|round| round[which])).percentile(50) / 1000.0)
}

fn last_line(stream: &str) -> Value {
    let end: Value = serde_json::from_str(stream.lines().last().unwrap()).unwrap();
    assert_eq!(end["type"], "end", "{end}");
    end
}

fn search(weir: &Weir, route: &str, count: usize) {
    let end = last_line(&weir.get(&format!("{route}contains={NEEDLE}")).text());
    assert_eq!([&end["scan"]["records"], &end["scan"]["matches"]], [count, 1]);
}

fn count_by_status(weir: &Weir, topic: &str) -> Sums {
    let stream =
        weir.get(&format!("/topics/{topic}/record-count-stream?by=value.status&measures=sum(value.total)"));
    let end = last_line(&stream.text());
    let groups = end["counts"]["items"].as_array().unwrap().iter().map(|group| {
        let sum = group["measures"][0]["value"].as_str().unwrap().parse().unwrap();
        (group["values"][0].as_str().unwrap().to_owned(), (group["count"].as_i64().unwrap(), sum))
    });
    groups.collect()
}

/// It only counts, and has no sum to work out.
fn through_kcat(kafka: &Kafka, topic: &str, expected: &Sums) {
    let pipeline = format!(
        "kcat -q -b {} -C -e -t {topic} {LARGE_QUEUES} | jq .status | LC_ALL=C sort | uniq -c",
        kafka.bootstrap
    );
    let printed = output_of(Command::new("sh").args(["-c", &pipeline]));
    assert!(
        printed
            .lines()
            .map(str::trim)
            .eq(expected.iter().map(|(status, (count, _))| format!("{count} {status}"))),
        "{printed}"
    );
}
