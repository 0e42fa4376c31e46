//! The list of 1,000 connectors on a real worker, beside the worker's own list.

use serde_json::json;
use weir_benches::{Memory, Timings, table, verdict};
use weir_tests::{Connect, Kafka, Weir, eventually};

const CONNECTORS: usize = 1000;
/// Each running sink has a consumer and several threads, so the rest are created as stopped.
const RUNNING: usize = 20;
const TARGET_MS: f64 = 50.0;

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let worker = Connect::start(&kafka, &[]);
    let name_of = |index: usize| format!("sink-{index:04}");
    for index in 0..CONNECTORS {
        let name = name_of(index);
        if index < RUNNING {
            worker.create_failing_sink(&kafka, &name, &name);
            continue;
        }
        let mut config = worker.file_sink(&name, &name);
        config["connection.password"] = "made-up".into();
        let body = json!({"name": name, "config": config, "initial_state": "STOPPED"});
        eventually(|| worker.api.post("/connectors", &body), |answer| answer.status == 201);
    }
    worker.wait_until_stopped(&name_of(CONNECTORS - 1));

    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap]).sampled();
    assert_eq!(weir.put("/connect/main", json!({"url": worker.url})).status, 200);
    eventually(|| weir.json("/connectors")["total"].take(), |total| *total == CONNECTORS);

    table(
        &format!("{CONNECTORS} connectors, of which {RUNNING} have a failed task"),
        &["Request", "Median ms", "95th percentile ms", "Target"],
    );
    let own = "/connectors?expand=status&expand=info";
    let times = Timings::of(20, 100, || assert_eq!(worker.api.get(own).status, 200));
    println!("| The worker's own `{own}` | {:.1} | {:.1} | |", times.percentile(50), times.percentile(95));
    for path in [
        "/connectors",
        "/connectors?sort=-lag",
        "/connectors?search=sink-09",
        "/connectors?topic=sink-0500",
        "/connectors?limit=500",
    ] {
        let times = Timings::of(50, 1000, || assert_eq!(weir.get(path).status, 200));
        let slow = times.percentile(95);
        println!("| `{path}` | {:.1} | {slow:.1} | {} |", times.percentile(50), verdict(slow, TARGET_MS));
    }
    println!("\nWeir's peak memory was {:.0} MiB.", Memory::of(&weir).peak);
}
