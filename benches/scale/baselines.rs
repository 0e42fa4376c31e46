//! Other tools' answers to the same questions.

use weir_benches::{Timings, table};
use weir_tests::{Kafka, Weir, output_of};

use crate::kadm::Program;

pub fn measure(kafka: &Kafka, weir: &Weir, kadm: &Program) {
    table("Each a process from start to end", &["Command", "Median ms of 3"]);
    let report = |name: &str, times: Timings| println!("| `{name}` | {:.0} |", times.percentile(50));
    report("weir groups list", Timings::of(1, 3, || output_of(&mut weir.cli("groups list"))));
    report("kadm", Timings::of(1, 3, || kadm.with_client(&kafka.bootstrap, |ask| ask().lag)));
    for line in [
        "consumer-groups --describe --all-groups",
        "consumer-groups --describe --group bench-wide",
        "consumer-groups --reset-offsets --dry-run --to-earliest --all-topics --group bench-wide",
        "topics --describe",
        "acls --list",
    ] {
        let words = Vec::from_iter(line.split(' '));
        report(&format!("kafka-{line}"), Timings::of(0, 3, || kafka.tool(words[0], &words[1..])));
    }
    for line in ["-L", "-C -t bench-000 -p 3 -o 100 -c 50 -X fetch.wait.max.ms=10"] {
        let words = Vec::from_iter(line.split(' '));
        report(&format!("kcat {line}"), Timings::of(1, 3, || output_of(&mut kafka.kcat(&words))));
    }
}
