//! A copy, a dump and a restore of a whole topic, each beside kcat doing the same.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;
use weir_benches::orders::{self, LARGE_QUEUES, PARTITIONS};
use weir_benches::{Memory, Timings, outcome, table};
use weir_tests::{Kafka, Weir, eventually, output_of};

const RECORDS: usize = 1_000_000;
const RUNS: usize = 5;
const TARGET_MIB: f64 = 256.0;
/// The promises of Weir's own writes, and settings under which kcat writes as fast as it can.
const FAST_WRITES: &str = "-X enable.idempotence=true -X linger.ms=20 -X batch.num.messages=100000 -X queue.buffering.max.messages=1000000";

fn shell(script: &str) {
    output_of(Command::new("bash").args(["-o", "pipefail", "-c", script]));
}

fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// Times the writing of `count` records to a new topic, and deletes that afterwards.
fn writing(kafka: &Kafka, count: usize, write: impl FnOnce(&str)) -> Duration {
    let topic = format!("copy-{}", fastrand::u64(..));
    kafka.create_topic(&topic, PARTITIONS, json!({"file.delete.delay.ms": "0"}));
    shell("sync");
    let took = time(|| write(&topic));
    assert_eq!(kafka.watermarks(&topic, "end").iter().sum::<i64>(), count as i64);
    kafka.witness.ask("delete_topic", json!({"topic": topic}));
    eventually(|| kafka.has_topic(&topic), |is_there| !is_there);
    took
}

fn dumping(file: &Path, dump: impl FnOnce()) -> Duration {
    let _ = std::fs::remove_file(file);
    shell("sync");
    time(dump)
}

/// The two take turns. The first turn warms the broker, and is not counted.
fn compare(what: &str, target: f64, mut kcat: impl FnMut() -> Duration, mut weir: impl FnMut() -> Duration) {
    let (of_kcat, of_weir): (Vec<_>, Vec<_>) =
        (0..=RUNS).map(|_| (kcat(), weir())).collect::<Vec<_>>().into_iter().skip(1).unzip();
    let [kcat, weir] = [of_kcat, of_weir].map(|runs| Timings::from_iter(runs).percentile(50) / 1000.0);
    println!(
        "| {what} | {kcat:.2} | {weir:.2} | {:.2} | {target}: {} |",
        weir / kcat,
        outcome(weir <= kcat * target)
    );
}

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised", "--set", "file.delete.delay.ms=0"]);
    let bytes = orders::seed(&kafka, "none", RECORDS);
    let start = || Weir::start(&["--bootstrap", &kafka.bootstrap, "--live-deadline", "20s"]).sampled();
    let weir = start();
    let folder = tempfile::tempdir().unwrap();
    let [by_kcat, by_weir] = ["kcat.txt", "weir.jsonl"].map(|name| folder.path().join(name));
    let read = format!("kcat -q -b {} -C -e -t none -K '|' {LARGE_QUEUES}", kafka.bootstrap);
    let write = |topic: &str| format!("kcat -q -b {} -P -t {topic} -K '|' {FAST_WRITES}", kafka.bootstrap);
    let copy = |weir: &Weir, from: &str, to: &str| {
        drop(output_of(&mut weir.cli(&format!("records copy {from} --to {to} --yes"))))
    };

    let title = format!(
        "{RECORDS} records of {} bytes in {PARTITIONS} partitions, the median of {RUNS}",
        bytes / RECORDS
    );
    table(&title, &["", "kcat, s", "Weir, s", "Times as long", "Target"]);
    compare(
        "A copy, with Weir's preview",
        1.0,
        || writing(&kafka, RECORDS, |to| shell(&format!("{read} | {}", write(to)))),
        || writing(&kafka, RECORDS, |to| copy(&weir, "none", to)),
    );
    compare(
        "A dump, until it is on disk",
        1.5,
        || dumping(&by_kcat, || shell(&format!("{read} >{0} && sync {0}", by_kcat.display()))),
        || dumping(&by_weir, || drop(output_of(weir.cli("records dump none").arg(&by_weir)))),
    );
    compare(
        "A restore, with Weir's check of the file",
        1.5,
        || writing(&kafka, RECORDS, |to| shell(&format!("{} -l {}", write(to), by_kcat.display()))),
        || {
            writing(&kafka, RECORDS, |to| {
                drop(output_of(weir.cli("records restore --yes").arg(&by_weir).arg(to)))
            })
        },
    );
    drop((weir, folder));

    kafka.create_topic("tenfold", PARTITIONS, json!({}));
    (0..10).for_each(|_| shell(&format!("{read} | {}", write("tenfold"))));
    table("A copy on a new Weir, one run", &["Records", "Seconds", "Peak MiB", "Target"]);
    for (from, count) in [("none", RECORDS), ("tenfold", 10 * RECORDS)] {
        let weir = start();
        let seconds = writing(&kafka, count, |to| copy(&weir, from, to)).as_secs_f64();
        let peak = Memory::of(&weir).peak;
        println!("| {count} | {seconds:.1} | {peak:.0} | {TARGET_MIB}: {} |", outcome(peak < TARGET_MIB));
    }
}
