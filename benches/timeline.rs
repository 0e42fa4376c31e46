//! What the timeline costs the sampling on the reference cluster, and how long it takes to read after a storm.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use weir_benches::clusters::Size;
use weir_benches::{Memory, Timings, outcome, table};
use weir_store::{Location, Store};
use weir_tests::{Kafka, Weir, eventually};

const TURNS: usize = 4;
const PASSES_PER_TURN: usize = 30;
const WARM_UP_PASSES: usize = 5;
const MAX_COST: f64 = 1.1;
const BENCH: &str = "the benchmark";

fn start(kafka: &Kafka, dir: &Path) -> Weir {
    Weir::start(&[
        "--bootstrap",
        &kafka.bootstrap,
        "--sample-interval",
        "1s",
        "--data-dir",
        dir.to_str().unwrap(),
    ])
    .sampled()
}

fn time_passes(weir: &Weir) -> Vec<Duration> {
    let read = || {
        std::thread::sleep(Duration::from_secs(5));
        weir.items("/sampling-passes?limit=120")
    };
    let passes = eventually(read, |passes| passes.len() >= WARM_UP_PASSES + PASSES_PER_TURN);
    let times = passes.iter().map(|pass| Duration::from_millis(pass["duration_ms"].as_u64().unwrap()));
    times.take(PASSES_PER_TURN).collect()
}

/// The baseline is the same Weir while this program holds the timeline's lease. They take turns on warm brokers.
fn cost_of_watching(kafka: &Kafka, dir: &Path) {
    let mut first = start(kafka, dir);
    // This warms the brokers, and writes the first baseline.
    time_passes(&first);
    let log = first.log();
    let lease =
        log.lines().filter_map(|line| line.parse::<Value>().ok()?["lease"].as_str().map(str::to_owned));
    let lease = lease.into_iter().find(|name| name.starts_with("timeline")).unwrap();
    first.terminate();
    let store = Store::open(&Location::Sqlite(dir.join("weir.db"))).unwrap();

    let (mut passes, mut heap, mut watching) = ([Vec::new(), Vec::new()], [0.0f64; 2], [0.0; 2]);
    for is_watching in (0..TURNS).flat_map(|_| [false, true]) {
        match is_watching {
            true => store.release_leases(BENCH).unwrap(),
            false => assert!(store.hold_lease(&lease, BENCH, 0, i64::MAX).unwrap()),
        }
        let mut weir = start(kafka, dir);
        passes[usize::from(is_watching)].extend(time_passes(&weir));
        heap[usize::from(is_watching)] += Memory::of(&weir).heap / TURNS as f64;
        let [seconds, count] = ["sum", "count"]
            .map(|part| weir.metric::<f64>(&format!("weir_timeline_round_duration_seconds_{part}"), ""));
        assert_eq!(count > 0.0, is_watching);
        watching = [watching[0] + seconds, watching[1] + count];
        weir.terminate();
    }
    let passes = passes.map(Timings::from_iter);
    table("A sampling pass", &["", "Median ms", "95th percentile ms", "Heap MiB"]);
    for (index, name) in ["Without the timeline", "With it"].into_iter().enumerate() {
        println!(
            "| {name} | {:.0} | {:.0} | {:.0} |",
            passes[index].percentile(50),
            passes[index].percentile(95),
            heap[index]
        );
    }
    let cost = passes[1].percentile(50) / passes[0].percentile(50);
    println!(
        "\nA pass takes {cost:.2} times as long ({MAX_COST}: {}). The round after it takes {:.0} ms on average.",
        outcome(cost <= MAX_COST),
        watching[0] / watching[1] * 1000.0
    );
}

fn reading_after_a_storm(kafka: &Kafka, dir: &Path) {
    let weir = start(kafka, dir);
    let group = weir.json("/groups?limit=1")["items"][0]["name"].take();
    let group = format!("/groups/{}", group.as_str().unwrap());
    kafka.on_node("kill", 3);
    eventually(|| weir.items("/timeline?kind=isr_shrank"), |entries| !entries.is_empty());
    kafka.on_node("start", 3);
    eventually(|| weir.items("/timeline?kind=isr_expanded"), |entries| !entries.is_empty());
    eventually(|| weir.json("")["health"]["status"].take(), |status| status == "healthy");
    let entries = weir.items("/timeline");
    let events: i64 = entries.iter().filter_map(|entry| entry["count"].as_i64()).sum();
    println!(
        "\nAfter a broker's restart, the cluster's timeline has {events} events in {} entries.",
        entries.len()
    );

    table("Reading", &["Request", "Median ms", "95th percentile ms"]);
    for path in ["/groups", "/timeline", "/brokers/3/timeline", &format!("{group}/timeline"), "/history"] {
        let times = Timings::of(10, 100, || assert_eq!(weir.get(path).status, 200));
        println!("| {path} | {:.1} | {:.1} |", times.percentile(50), times.percentile(95));
    }
}

fn main() {
    let kafka = Size::ALL[0].build();
    let dir = tempfile::tempdir().unwrap();
    cost_of_watching(&kafka, dir.path());
    reading_after_a_storm(&kafka, dir.path());
}
