//! Scrolling through a topic of 3,000 partitions in Chromium, while they are written to, beside one of 200
//! and a bare table.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use weir_benches::{Timings, table, verdict};
use weir_tests::{Kafka, TOKEN, Weir, output_of};

/// Thirty frames a second, with room for the clock's rounding.
const TARGET_MS: f64 = 34.0;
/// What the browser and the machine cost by themselves: as many cells, with no app and hardly a style.
const BARE_TABLE: &str = "data:text/html,<table style='width:100vw;line-height:35px'><script>for (let row = \
                          0; row < 3000; row++) document.write('<tr>' + `<td>${row}`.repeat(10))</script>";

fn main() {
    let kafka =
        Kafka::start(Kafka::NEWEST, &["--optimised", "--set", "log.retention.check.interval.ms=300000"]);
    kafka.filled_topic("small", 200, 1);
    kafka.filled_topic("large", 3000, 1);
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "5s"]).sampled();

    let columns = ["Rows", "First rows ms", "Median frame ms", "95th percentile", "Longest", "Target"];
    table("Scrolling, without a GPU", &columns);
    while_written_to(&kafka, "large", || scroll("3000 in a bare table", BARE_TABLE));
    for (topic, rows) in [("small", "200"), ("large", "3000")] {
        let page = format!("{}/clusters/default/topics/{topic}", weir.admin.url);
        while_written_to(&kafka, topic, || scroll(rows, &page));
    }
}

fn scroll(rows: &str, page: &str) {
    let chromium = output_of(Command::new("sh").args(["-c", "command -v chromium"]));
    let mut node = Command::new("node");
    node.args([concat!(env!("CARGO_MANIFEST_DIR"), "/scroll.mjs"), chromium.trim(), page, TOKEN]);
    let scrolled: Value = serde_json::from_str(&output_of(&mut node)).unwrap();
    let frames = scrolled["frames_ms"].as_array().unwrap().iter();
    let frames: Timings = frames.map(|ms| Duration::from_secs_f64(ms.as_f64().unwrap() / 1000.0)).collect();
    let [median, slow, longest] = [50, 95, 100].map(|rank| frames.percentile(rank));
    let drawn = scrolled["drawn_ms"].as_f64().unwrap();
    println!(
        "| {rows} | {drawn:.0} | {median:.0} | {slow:.0} | {longest:.0} | {} |",
        verdict(slow, TARGET_MS)
    );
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
