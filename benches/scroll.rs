//! Scrolling through a topic of 3,000 partitions in Chromium, beside one of 200, while they are written to.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use weir_benches::{Timings, table, verdict};
use weir_tests::{Kafka, TOKEN, Weir, output_of};

/// Thirty frames a second, with room for the clock's rounding.
const TARGET_MS: f64 = 34.0;

fn main() {
    let kafka =
        Kafka::start(Kafka::NEWEST, &["--optimised", "--set", "log.retention.check.interval.ms=300000"]);
    kafka.filled_topic("small", 200, 1);
    kafka.filled_topic("large", 3000, 1);
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "5s"]).sampled();
    let chromium = output_of(Command::new("sh").args(["-c", "command -v chromium"]));

    let columns = ["Partitions", "First rows ms", "Median frame ms", "95th percentile", "Longest", "Target"];
    table("Scrolling, without a GPU", &columns);
    for (topic, partitions) in [("small", 200), ("large", 3000)] {
        let mut node = Command::new("node");
        node.args([concat!(env!("CARGO_MANIFEST_DIR"), "/scroll.mjs"), chromium.trim()]);
        node.args([&format!("{}/clusters/default/topics/{topic}", weir.admin.url), TOKEN]);
        let scrolled: Value =
            serde_json::from_str(&while_written_to(&kafka, topic, || output_of(&mut node))).unwrap();
        let frames = scrolled["frames_ms"].as_array().unwrap().iter();
        let frames: Timings =
            frames.map(|ms| Duration::from_secs_f64(ms.as_f64().unwrap() / 1000.0)).collect();
        let ([median, slow, longest], drawn) =
            ([50, 95, 100].map(|rank| frames.percentile(rank)), scrolled["drawn_ms"].as_f64().unwrap());
        println!(
            "| {partitions} | {drawn:.0} | {median:.0} | {slow:.0} | {longest:.0} | {} |",
            verdict(slow, TARGET_MS)
        );
    }
}

/// So that the page is read again and redrawn after each sample.
fn while_written_to<T: Send>(kafka: &Kafka, topic: &str, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let working = scope.spawn(work);
        while !working.is_finished() {
            kafka.produce(
                topic,
                Value::from_iter((0..100).map(|partition| json!({"partition": partition, "value": "x"}))),
            );
            std::thread::sleep(Duration::from_secs(2));
        }
        working.join().unwrap()
    })
}
