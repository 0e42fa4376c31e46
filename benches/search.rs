//! Finding one record among two million, beside kcat and beside the least that any program must do.
//!
//! `WEIR_BENCH_RECORDS` sets another count.

use std::process::Command;
use std::sync::Arc;
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use memchr::memmem::Finder;
use serde_json::Value;
use weir_benches::orders::{LARGE_QUEUES, NEEDLE, PARTITIONS, seed};
use weir_benches::{Memory, Timings, outcome, table, verdict};

use weir_protocol::{Budget, Client, FetchFrom, MAX_BATCH_BYTES, Security, Unpacker};
use weir_tests::{Kafka, Weir, output_of};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CODECS: [&str; 3] = ["none", "lz4", "zstd"];
const ROUNDS: usize = 5;
const KCAT_RUNS: usize = 3;
const TEXT: &str = "contains=R-NEEDLE-4711";
const BY_STRING: &str = "filter=value.payment.reference==%22R-NEEDLE-4711%22";
const BY_NUMBER: &str = "filter=value.total%3E1000000";
/// No text rules a batch out, so every record is parsed.
const BY_SUM: &str = "filter=value.total%3Evalue.customer.id%2B1000000";

/// Medians, in seconds.
struct Measured {
    grep: f64,
    floor: f64,
    text: f64,
    by_string: f64,
    by_number: f64,
    by_sum: f64,
}

fn main() {
    let count = std::env::var("WEIR_BENCH_RECORDS").map_or(2_000_000, |count| count.parse().unwrap());
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let bytes = CODECS.map(|codec| seed(&kafka, codec, count))[0];
    let start = || Weir::start(&["--bootstrap", &kafka.bootstrap]).sampled();

    let weir = start();
    let measured = CODECS.map(|codec| measure(&kafka, &weir, codec, count));
    let jq = seconds(&Timings::of(0, 1, || through_kcat(&kafka, "none", "jq -c 'select(.total > 1000000)'")));
    let title =
        format!("Seconds to search {count} records of {} bytes in {PARTITIONS} partitions", bytes / count);
    table(&title, &["Search", "Uncompressed", "lz4", "zstd"]);
    let row = |name: &str, cell: &dyn Fn(&Measured) -> String| {
        println!("| {name} | {} |", measured.each_ref().map(cell).join(" | "))
    };
    row("`kcat \\| grep -F`", &|it| format!("{:.2}", it.grep));
    println!("| `kcat \\| jq` | {jq:.1} | | |");
    row("Floor: two threads that fetch, check, decompress and run memmem", &|it| format!("{:.2}", it.floor));
    row("Weir: text", &|it| format!("{:.2}", it.text));
    row("Weir: a field equal to a string", &|it| format!("{:.2}", it.by_string));
    row("Weir: a field above a number", &|it| format!("{:.2}", it.by_number));

    row("Weir: a field above a sum with another", &|it| format!("{:.2}", it.by_sum));

    table("Search targets", &["Target", "Uncompressed", "lz4", "zstd"]);
    let at_least = |ratio: f64, target| format!("{ratio:.2}: {}", outcome(ratio >= target));
    let at_most = |ratio: f64, target| format!("{ratio:.2}: {}", outcome(ratio <= target));
    row("Text at least 3 times as fast as grep", &|it| at_least(it.grep / it.text, 3.0));
    row("Text within 1.3 times of the floor", &|it| at_most(it.text / it.floor, 1.3));
    row("String within 1.5 times of text", &|it| at_most(it.by_string / it.text, 1.5));
    row("Number at least 15 times as fast as jq", &|it| at_least(jq / it.by_number, 15.0));

    row("Sum at least 15 times as fast as jq", &|it| at_least(jq / it.by_sum, 15.0));

    table("Lists during a search", &["Search", "Requests", "Median ms", "95th percentile ms", "Target"]);
    for (name, query) in [("Text", TEXT), ("Sum", BY_SUM)] {
        let (requests, times) = lists_during(&weir, query, count);
        let median = times.percentile(50);
        let slow = times.percentile(95);
        println!("| {name} | {requests} | {median:.1} | {slow:.1} | {} |", verdict(slow, 50.0));
    }

    drop(weir);
    table("Eight searches at once", &["Codec", "Seconds", "Peak MiB", "Target"]);
    for codec in CODECS {
        let weir = &start();
        let began = Instant::now();
        std::thread::scope(|scope| {
            for query in [TEXT, BY_STRING, TEXT, BY_NUMBER].repeat(2) {
                scope.spawn(move || search(weir, codec, query, count));
            }
        });
        let took = began.elapsed().as_secs_f64();
        let peak = Memory::of(weir).peak;
        println!("| {codec} | {took:.1} | {peak:.0} | 256 MiB: {} |", outcome(peak < 256.0));
    }
}

fn seconds(timings: &Timings) -> f64 {
    timings.percentile(50) / 1000.0
}

/// The contenders take turns, so that a slow spell of the machine falls on them all. The first round warms up.
fn measure(kafka: &Kafka, weir: &Weir, topic: &str, count: usize) -> Measured {
    let ends = kafka.watermarks(topic, "end");
    let time = |query: Option<&str>| {
        let began = Instant::now();
        match query {
            Some(query) => search(weir, topic, query, count),
            None => assert_eq!(floor(&kafka.bootstrap, topic, &ends), 1),
        }
        began.elapsed()
    };
    let rounds = Vec::from_iter(
        (0..=ROUNDS).map(|_| [None, Some(TEXT), Some(BY_STRING), Some(BY_NUMBER), Some(BY_SUM)].map(time)),
    );
    let [floor, text, by_string, by_number, by_sum] =
        [0, 1, 2, 3, 4].map(|which| seconds(&rounds[1..].iter().map(|round| round[which]).collect()));
    let grep =
        seconds(&Timings::of(0, KCAT_RUNS, || through_kcat(kafka, topic, &format!("grep -F {NEEDLE}"))));
    Measured { grep, floor, text, by_string, by_number, by_sum }
}

fn search(weir: &Weir, topic: &str, query: &str, count: usize) {
    let stream = weir.get(&format!("/topics/{topic}/record-stream?{query}")).text();
    let end: Value = serde_json::from_str(stream.lines().last().unwrap()).unwrap();
    assert!(end["type"] == "end" && end["next_cursor"].is_null() && stream.contains(NEEDLE), "{end}");
    assert_eq!([&end["scan"]["records"], &end["scan"]["matches"]], [count, 1]);
}

fn through_kcat(kafka: &Kafka, topic: &str, sieve: &str) {
    let pipeline = format!("kcat -q -b {} -C -e -t {topic} {LARGE_QUEUES} | {sieve}", kafka.bootstrap);
    let printed = output_of(Command::new("sh").args(["-c", &pipeline]));
    assert!(printed.lines().count() == 1 && printed.contains(NEEDLE), "{printed}");
}

/// Counts the matches with two threads, each with a connection and every second partition.
fn floor(bootstrap: &str, topic: &str, ends: &[i64]) -> usize {
    let half = async |first: usize| {
        let client =
            Client::new(&[bootstrap.parse().unwrap()], Security::default().fixed(), Arc::new(|_, _, _| {}));
        let budget = Budget::new(Duration::from_secs(120));
        let topic = client
            .metadata_of(&[topic.into()], &budget)
            .await
            .unwrap()
            .topics
            .remove(topic)
            .unwrap()
            .unwrap();
        let needle = Finder::new(NEEDLE);
        let mut unpacker = Unpacker::default();
        let mut matches = 0;
        for (partition, &end) in (0..).zip(ends).skip(first).step_by(2) {
            let mut offset = 0;
            while offset < end {
                let wanted = [(
                    partition,
                    FetchFrom { offset, max_bytes: 8 << 20, uncommitted: false, last_epoch: None },
                )]
                .into();
                for span in
                    client.fetch(&topic, &wanted, &budget).await.remove(&partition).unwrap().unwrap().spans()
                {
                    offset = span.next_offset;
                    matches += needle
                        .find_iter(unpacker.unpack(&span.batch.unwrap(), MAX_BATCH_BYTES).unwrap())
                        .count();
                }
            }
        }
        matches
    };
    let run = |first| {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(half(first))
    };
    std::thread::scope(|scope| {
        let threads = [0, 1].map(|first| scope.spawn(move || run(first)));
        threads.map(ScopedJoinHandle::join).map(Result::unwrap).iter().sum()
    })
}

fn lists_during(weir: &Weir, query: &str, count: usize) -> (usize, Timings) {
    std::thread::scope(|scope| {
        let searching = scope.spawn(|| CODECS.map(|topic| search(weir, topic, query, count)));
        let mut times = Vec::new();
        for list in ["/topics", "/groups", "/brokers"].iter().cycle() {
            let began = Instant::now();
            weir.json(list);
            times.push(began.elapsed());
            if searching.is_finished() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        (times.len(), times.into_iter().collect())
    })
}
