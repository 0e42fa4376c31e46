//! Weir's peak memory under readers of very large records, beside what it takes when idle.

use std::io::Read;
use std::time::Instant;

use serde_json::json;
use weir_benches::{Memory, outcome, table};
use weir_tests::{Kafka, Weir, output_of};

const TOPICS: &str = "/api/v1/clusters/default/topics";
const TARGET_MIB: f64 = 512.0;

fn fill(kafka: &Kafka, topic: &str, partitions: u32, codec: &str, bytes: usize) {
    kafka.create_topic(topic, partitions, json!({}));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "x".repeat(bytes)).unwrap();
    for partition in (0..partitions).map(|partition| partition.to_string()) {
        let arguments =
            ["-P", "-t", topic, "-p", &partition, "-z", codec, "-X", "message.max.bytes=100000000"];
        output_of(kafka.kcat(&arguments).arg(file.path()));
    }
}

fn export(weir: &Weir, topic: &str, partitions: u64) -> String {
    let mut file = weir.admin.with_patience(None).stream(&format!("{TOPICS}/{topic}/record-export"));
    let bytes = std::io::copy(&mut file, &mut std::io::sink()).unwrap();
    assert!(bytes > partitions * (60 << 20));
    format!("{} MiB, whole", bytes >> 20)
}

fn browse(weir: &Weir) -> String {
    let pages = std::thread::scope(|scope| {
        [(); 16]
            .map(|()| scope.spawn(|| weir.get("/topics/six/records?from=latest")))
            .map(|browse| browse.join().unwrap())
    });
    let answered = Vec::from_iter(
        pages
            .iter()
            .filter(|page| page.status == 200)
            .map(|page| page.json()["items"].as_array().unwrap().len()),
    );
    assert!(!answered.is_empty() && pages.iter().all(|page| [200, 429].contains(&page.status)), "{pages:?}");
    format!("{} of them answered, with {} records in all", answered.len(), answered.iter().sum::<usize>())
}

fn leave_unread(weir: &Weir) -> String {
    let caller = weir.admin.with_patience(None);
    let path = format!("{TOPICS}/five/partitions/0/records/0/value");
    let begin = || {
        let mut download = caller.stream(&path);
        let mut first = [0];
        download.read_exact(&mut first).unwrap();
        (first == *b"x").then_some(download)
    };
    let held: Vec<_> = std::thread::scope(|scope| {
        let callers = [(); 10].map(|()| scope.spawn(|| Vec::from_iter((0..20).filter_map(|_| begin()))));
        callers.into_iter().flat_map(|caller| caller.join().unwrap()).collect()
    });
    assert!(!held.is_empty());
    format!("{} began, and the rest were refused", held.len())
}

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    fill(&kafka, "six", 6, "zstd", 60 << 20);
    fill(&kafka, "sixty", 60, "zstd", 60 << 20);
    fill(&kafka, "five", 1, "none", 5_000_000);
    table(
        "With one record of 60 MiB on each partition",
        &["Readers", "They got", "Seconds", "Idle MiB", "Peak MiB", "Target"],
    );
    let measure = |name: &str, read: &dyn Fn(&Weir) -> String| {
        let weir = Weir::start(&["--bootstrap", &kafka.bootstrap]).sampled();
        let idle = Memory::of(&weir).peak;
        let began = Instant::now();
        let got = read(&weir);
        let peak = Memory::of(&weir).peak;
        println!(
            "| {name} | {got} | {:.1} | {idle:.0} | {peak:.0} | {TARGET_MIB} MiB: {} |",
            began.elapsed().as_secs_f64(),
            outcome(peak < TARGET_MIB)
        );
    };
    measure("An export of 6 partitions", &|weir| export(weir, "six", 6));
    measure("An export of 60 partitions", &|weir| export(weir, "sixty", 60));
    measure("16 browses of 6 partitions at once", &browse);
    measure("200 downloads of 5 MB that are not read", &leave_unread);
}
