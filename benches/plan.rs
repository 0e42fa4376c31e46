//! `weir plan` over 2,000 topics, beside kafka-topics describing them.

use serde_json::json;
use weir_benches::{Timings, table, verdict};
use weir_tests::{Kafka, Weir, output_of};

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised", "--set", "log.index.size.max.bytes=4096"]);
    let topics = (0..2000).map(|number| json!({"name": format!("many-{number}"), "partitions": 1, "replicas": 1, "config": {"retention.ms": "86400000"}}));
    Vec::from_iter(topics)
        .chunks(256)
        .for_each(|topics| drop(kafka.witness.ask("create_topics", json!({"topics": topics}))));
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap]).sampled();
    let file = tempfile::NamedTempFile::new().unwrap();
    let exported = output_of(&mut weir.cli("export"));
    assert_eq!(exported.matches("- name:").count(), 2000);
    table("A plan over 2,000 topics", &["Command", "Median ms of 5", "Target"]);
    for (name, differing, exit) in [("weir plan, no drift", 0, 0), ("weir plan, 50 topics differ", 50, 8)] {
        std::fs::write(&file, exported.replacen("86400000", "2d", differing)).unwrap();
        let plan =
            || assert_eq!(weir.cli("plan").arg(file.path()).output().unwrap().status.code(), Some(exit));
        let median = Timings::of(1, 5, plan).percentile(50);
        println!("| `{name}` | {median:.0} | {} |", verdict(median, 2000.0));
    }
    let described = Timings::of(0, 1, || kafka.tool("topics", &["--describe"]));
    println!("| `kafka-topics --describe`, once | {:.0} | |", described.percentile(50));
}
