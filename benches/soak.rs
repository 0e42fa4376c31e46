//! Weir's memory over 20 minutes of traffic, with live pages and tails open, beside a Weir that nobody uses.

use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;
use weir_benches::clusters::Size;
use weir_benches::{Memory, outcome, table};
use weir_tests::{Kafka, Weir};

const MINUTES: u32 = 20;
const READINGS_A_MINUTE: u32 = 30;
/// Between the means of the third and the last five minutes. Trends are kept over the first fifteen.
/// It is the heap that is judged: the system may take back the program's pages, which would hide growth.
const FLAT_WITHIN: f64 = 1.05;
const DEFAULT_INTERVAL: &str = "15s";
const BUSY_TOPICS: [&str; 4] = ["bench-001", "bench-002", "bench-003", "bench-004"];
/// What each open tab reads again on every signal.
const TABS: [&[&str]; 6] = [
    &["", "/attention"],
    &["/groups?sort=-lag"],
    &["/topics?sort=-size"],
    &["/groups/bench-wide", "/groups/bench-wide/status", "/groups/bench-wide/history"],
    &["/topics/bench-001", "/topics/bench-001/records?from=latest"],
    &["/brokers", "/alerts"],
];

fn main() {
    Size::asked_for().into_iter().for_each(soak);
}

fn soak(size: Size) {
    let kafka = size.build();
    let [weir, unused] = [(); 2].map(|()| size.watch(&kafka.bootstrap, DEFAULT_INTERVAL));
    let is_over = AtomicBool::new(false);
    let pages = AtomicUsize::new(0);
    let tailed = AtomicUsize::new(0);
    let lines = |path: &str| {
        let lines = BufReader::new(weir.admin.with_patience(None).stream(path)).lines().map(Result::unwrap);
        lines.take_while(|_| !is_over.load(Ordering::Relaxed))
    };
    let minutes = std::thread::scope(|scope| {
        for paths in TABS {
            let signals = lines("/api/v1/signals");
            let weir = &weir;
            let pages = &pages;
            scope.spawn(move || {
                for _ in signals.filter(|line| line.starts_with("data:")) {
                    paths.iter().for_each(|path| assert_eq!(weir.get(path).status, 200, "{path}"));
                    pages.fetch_add(paths.len(), Ordering::Relaxed);
                }
            });
        }
        for topic in BUSY_TOPICS {
            let tail = lines(&format!("/api/v1/clusters/default/topics/{topic}/record-tail"));
            let tailed = &tailed;
            scope.spawn(move || {
                tail.for_each(|line| {
                    _ = tailed.fetch_add(line.matches("\"offset\"").count(), Ordering::Relaxed)
                })
            });
        }
        scope.spawn(|| {
            (0..)
                .take_while(|_| !is_over.load(Ordering::Relaxed))
                .for_each(|round| make_traffic(&kafka, round))
        });
        let minutes = Vec::from_iter((0..MINUTES).map(|_| watch_for_a_minute([&weir, &unused])));
        is_over.store(true, Ordering::Relaxed);
        minutes
    });

    table(
        &format!("The {} cluster: mean resident MiB", size.name),
        &["Minute", "In use", "Its heap", "Unused"],
    );
    for (minute, [resident, heap, unused]) in (1..).zip(&minutes) {
        println!("| {minute} | {resident:.1} | {heap:.1} | {unused:.1} |");
    }
    let heap =
        |minutes: &[[f64; 3]]| minutes.iter().map(|minute| minute[1]).sum::<f64>() / minutes.len() as f64;
    let before = heap(&minutes[10..15]);
    let last = heap(&minutes[15..]);
    let peak = Memory::of(&weir).peak;
    let target = size.memory_target_mib;
    println!("\n{} pages and {} tailed records.", pages.into_inner(), tailed.into_inner());
    println!("Peak: {peak:.0} MiB ({target}: {}).", outcome(peak < target));
    println!(
        "The heap goes from {before:.1} to {last:.1} MiB (flat: {}).",
        outcome(last <= before * FLAT_WITHIN)
    );
}

fn make_traffic(kafka: &Kafka, round: i64) {
    kafka.witness.ask("fill", json!({"topics": BUSY_TOPICS, "count": 5, "size": 500}));
    kafka.commit("bench-wide", &BUSY_TOPICS.map(|topic| (topic, 0, round * 4)));
    std::thread::sleep(Duration::from_secs(1));
}

fn watch_for_a_minute([weir, unused]: [&Weir; 2]) -> [f64; 3] {
    let began = Instant::now();
    let mut means = [0.0; 3];
    for reading in 1..=READINGS_A_MINUTE {
        let due = began + Duration::from_secs(60) * reading / READINGS_A_MINUTE;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let used = Memory::of(weir);
        for (mean, now) in means.iter_mut().zip([used.resident, used.heap, Memory::of(unused).resident]) {
            *mean += now / f64::from(READINGS_A_MINUTE);
        }
    }
    means
}
