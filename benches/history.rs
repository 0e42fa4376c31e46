//! Scrapes, charts and the size of history on the reference cluster, with 30 days simulated.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use base64::prelude::*;
use serde_json::Value;
use weir_benches::{Timings, outcome, table, verdict};
use weir_monitoring::series::{HistoryPoint, SeriesKey, append};
use weir_store::{Location, Store};
use weir_tests::{Kafka, Weir, eventually, output_of, rig};

const MINUTE: i64 = 60_000;
const DAY: i64 = 1440 * MINUTE;
const DAYS: i64 = 30;

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let dir = tempfile::tempdir().unwrap();
    output_of(&mut rig(&["seed-reference", "--bootstrap", &kafka.bootstrap]));
    let start = || {
        Weir::start(&["--bootstrap", &kafka.bootstrap, "--data-dir", dir.path().to_str().unwrap()]).sampled()
    };
    let weir = start();
    let file = dir.path().join("weir.db");
    let topics = weir.items("/topics?limit=500");
    let subscriptions = weir.items("/subscriptions?limit=500");
    drop(weir);
    let began = Instant::now();
    simulate(&Store::open(&Location::Sqlite(file.clone())).unwrap(), &topics, &subscriptions);
    let megabytes = std::fs::metadata(&file).unwrap().len() / 1_000_000;
    table("History", &["Groups on topics", "Topics", "Days", "Simulated in", "MB", "Target"]);
    println!(
        "| {} | {} | {DAYS} | {:.0?} | {megabytes} | 500 MB: {} |",
        subscriptions.len(),
        topics.len(),
        began.elapsed(),
        outcome(megabytes < 500)
    );

    let weir = start();
    let scrape = eventually(
        || weir.admin.get("/metrics").text(),
        |text| text.contains("weir_consumergroup_time_lag_seconds"),
    );
    table(
        &format!("Requests; a scrape has {} lines", scrape.lines().count()),
        &["Request", "Median ms", "95th percentile ms", "Target"],
    );
    let charts = [
        "/groups/bench-wide/history?range=30d",
        "/groups/bench-group-001/history?range=30d",
        "/topics/bench-000/history?range=30d",
    ];
    assert!(charts.iter().all(|path| {
        weir.json(path)["series"][0]["values"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|value| value.is_i64())
            .count()
            >= 360
    }));
    let charts = charts.map(|path| (format!("/api/v1/clusters/default{path}"), Some(50.0)));
    for (path, target) in
        [("/healthz".into(), None), ("/metrics".into(), Some(20.0))].into_iter().chain(charts)
    {
        let times = Timings::of(50, 300, || assert_eq!(weir.admin.get(&path).status, 200));
        let median = times.percentile(50);
        let slow = times.percentile(95);
        println!(
            "| `{path}` | {median:.1} | {slow:.1} | {} |",
            target.map(|target| verdict(slow, target)).unwrap_or_default()
        );
    }
}

/// Every minute of every series is busy and has large offsets, which take the most bytes. It prunes once a day.
fn simulate(store: &Store, topics: &[Value], subscriptions: &[Value]) {
    let cluster = store.definitions().unwrap().clusters.remove(0).id;
    let text = |row: &Value, field: &str| row[field].as_str().unwrap().to_owned();
    let id_of = |name: &str| {
        BASE64_URL_SAFE_NO_PAD
            .decode(text(topics.iter().find(|topic| topic["name"] == name)?, "id"))
            .ok()?
            .try_into()
            .ok()
    };
    let of_topics = topics
        .iter()
        .map(|row| text(row, "name"))
        .map(|name| (SeriesKey::topic(&cluster, &name, id_of(&name)), 3));
    let of_groups = subscriptions.iter().map(|row| {
        (
            SeriesKey::subscription(
                &cluster,
                &text(row, "group"),
                &text(row, "topic"),
                id_of(&text(row, "topic")),
            ),
            6,
        )
    });
    let keys = Vec::from_iter(of_topics.chain(of_groups));
    let mut random = fastrand::Rng::with_seed(7);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    for day in (now - DAYS * DAY..now).step_by(DAY as usize) {
        for keys in keys.chunks(50) {
            let minutes = keys
                .iter()
                .flat_map(|key| (day..day + DAY).step_by(MINUTE as usize).map(move |at| (key, at)));
            let points = minutes.map(|((key, width), at)| {
                let values = [
                    random.i64(0..1 << 30),
                    random.i64(0..1 << 24),
                    at / 10,
                    at / 10 + 999,
                    random.i64(0..1 << 22),
                    random.i64(0..1 << 22),
                ];
                HistoryPoint {
                    key: key.clone(),
                    at,
                    values: values.into_iter().take(*width).map(Some).collect(),
                }
            });
            append(store, &Vec::from_iter(points)).unwrap();
        }
        store.prune(day + DAY).unwrap();
    }
}
