//! Weir on the reference cluster (208 topics, 3,079 partitions, 311 groups), beside other tools.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use weir_benches::{Timings, table, verdict};
use weir_tests::{Http, Kafka, Weir, eventually, output_of, rig};

const RUNS: usize = 1000;
const PASSES: usize = 30;
const LISTS: [&str; 8] = [
    "/groups",
    "/groups?sort=-lag&state=empty&search=group-1",
    "/groups?sort=-lag&limit=500",
    "/subscriptions?sort=-lag",
    "/topics",
    "/topics?sort=-size&limit=500",
    "/brokers",
    "/groups/bench-wide/lag",
];
const PAGES: [&str; 10] = [
    "/topics/bench-000/config",
    "/brokers/1",
    "/brokers/1/replicas",
    "/transactions",
    "/groups/bench-wide",
    "/topics/bench-000/records?from=earliest",
    "/topics/bench-000/records?from=latest",
    "/topics/bench-000/records?partition=3&offset=100",
    "/topics/bench-000",
    "/topics/bench-000/consumers",
];

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--nodes", "3", "--optimised"]);
    let passes = [31, 311].map(|groups| {
        output_of(&mut rig(&[
            "seed-reference",
            "--bootstrap",
            &kafka.bootstrap,
            "--groups",
            &groups.to_string(),
        ]));
        (groups, sampling_passes(&kafka))
    });
    table(
        "Sampling passes",
        &["Groups", "Requests, fewest", "Requests, median", "Median ms", "95th percentile ms"],
    );
    for (groups, passes) in passes {
        let mut requests: Vec<_> = passes.iter().filter_map(|pass| pass["requests"].as_u64()).collect();
        requests.sort_unstable();
        let times: Timings = passes
            .iter()
            .filter_map(|pass| pass["duration_ms"].as_u64())
            .map(Duration::from_millis)
            .collect();
        println!(
            "| {groups} | {} | {} | {:.0} | {:.0} |",
            requests[0],
            requests[PASSES / 2],
            times.percentile(50),
            times.percentile(95)
        );
    }

    // Passes run fifteen times as often as by default, so that requests meet them.
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1s"]).sampled();
    let cluster = weir.json("");
    assert_eq!(
        ["topic_count", "partition_count", "group_count"].map(|count| cluster[count]["value"].as_i64()),
        [208, 3079, 311].map(Some)
    );
    table("Requests", &["Request", "Median ms", "95th percentile ms", "Target"]);
    let floor = Timings::of(RUNS, RUNS, || weir.anonymous.get("/healthz"));
    println!(
        "| `/healthz`, the cost of HTTP alone | {:.2} | {:.2} | |",
        floor.percentile(50),
        floor.percentile(95)
    );
    LISTS.into_iter().for_each(|path| measure(&weir, path, 10.0));
    PAGES.into_iter().for_each(|path| measure(&weir, path, 50.0));
    previews(&weir);
    scoped_lists(&weir);
    println!("\nResident memory after all of that: {}", resident_memory(&weir));
    baselines(&kafka, &weir);
}

/// The last passes of a run long enough to warm the brokers.
fn sampling_passes(kafka: &Kafka) -> Vec<Value> {
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "300ms"]);
    let page = eventually(
        || weir.json(&format!("/sampling-passes?limit={PASSES}")),
        |page| page["total"].as_u64() >= Some(3 * PASSES as u64),
    );
    page["items"].as_array().unwrap().clone()
}

fn measure(weir: &Weir, path: &str, target_ms: f64) {
    let page = weir.json(path);
    assert!(
        page["notices"].as_array().unwrap().iter().all(|notice| notice["code"] == "sample_overran"),
        "{path}: {}",
        page["notices"]
    );
    assert!(!path.contains("/records") || page["items"].as_array().unwrap().len() == 50);
    let times = Timings::of(RUNS / 2, RUNS, || assert_eq!(weir.get(path).status, 200));
    report(path, &times, target_ms);
}

fn previews(weir: &Weir) {
    let requests = [
        ("/groups/bench-wide/offset-resets", json!({"to": {"type": "earliest"}})),
        ("/groups/bench-wide/offset-resets", json!({"to": {"type": "time", "time": "2020-01-01T00:00:00Z"}})),
        ("/groups/bench-wide/purges", json!({"topic": "bench-000"})),
        ("/groups/bench-wide/deletions", json!({})),
        ("/topics/bench-000/config-changes", json!({"set": {"retention.ms": "86400000"}})),
        (
            "/topics/bench-000/truncations",
            json!({"before": {"type": "time", "time": "2100-01-01T00:00:00Z"}}),
        ),
        ("/topics/bench-000/deletions", json!({})),
        ("/topic-creations", json!({"name": "bench-new", "partition_count": 12})),
    ];
    for (path, body) in requests {
        let preview = || weir.admin.post(&format!("/api/v1/clusters/default{path}"), &body);
        assert_eq!(preview().json()["blockers"], json!([]), "{path}");
        let times = Timings::of(RUNS / 10, RUNS / 5, || assert_eq!(preview().status, 201));
        report(&format!("POST {path} {body}"), &times, 100.0);
    }
}

/// The token's patterns match every name one by one, so its lists are as long as the administrator's.
fn scoped_lists(weir: &Weir) {
    let grant = json!({"role": "viewer", "clusters": ["default"], "topics": ["pay.*", "bench-*"], "groups": ["pay-*", "bench-*"]});
    let admin = weir.admin.with("Content-Type", "application/json");
    assert_eq!(admin.send("PUT", "/api/v1/teams/bench", &json!({"grants": [grant]}).to_string()).status, 200);
    assert_eq!(
        weir.admin.post("/api/v1/users", &json!({"name": "pipeline", "teams": ["bench"]})).status,
        201
    );
    let wanted = json!({"name": "bench", "owner": "pipeline", "permissions": ["subscription:read"], "topics": ["*-*"], "groups": ["*-*"]});
    let token = weir.admin.post("/api/v1/tokens", &wanted).json();
    let scoped =
        weir.anonymous.with("Authorization", &format!("Bearer {}", token["secret"].as_str().unwrap()));

    table(
        "A scoped token",
        &["Request", "Administrator's median ms", "Token's median ms", "Ratio", "Target"],
    );
    for path in LISTS.map(|path| format!("/api/v1/clusters/default{path}")) {
        assert_eq!(scoped.get(&path).json()["total"], weir.admin.get(&path).json()["total"], "{path}");
        // They take turns, so that a slow spell of the machine falls on both.
        let time = |client: &Http| {
            let began = Instant::now();
            client.get(&path);
            began.elapsed()
        };
        let rounds = Vec::from_iter((0..RUNS).map(|_| [&weir.admin, &scoped].map(time)));
        let [admin, token] =
            [0, 1].map(|which| Timings::from_iter(rounds.iter().map(|round| round[which])).percentile(50));
        println!(
            "| `{path}` | {admin:.2} | {token:.2} | {:.2} | 2: {} |",
            token / admin,
            if token <= 2.0 * admin { "met" } else { "MISSED" }
        );
    }
}

fn report(request: &str, times: &Timings, target_ms: f64) {
    let (median, slow) = (times.percentile(50), times.percentile(95));
    println!("| `{request}` | {median:.2} | {slow:.2} | {} |", verdict(slow, target_ms));
}

fn resident_memory(weir: &Weir) -> String {
    let kib = output_of(std::process::Command::new("ps").args(["-o", "rss=", "-p", &weir.pid().to_string()]));
    format!("{} MiB", kib.trim().parse::<u64>().unwrap() / 1024)
}

fn baselines(kafka: &Kafka, weir: &Weir) {
    table("Baselines, each a process from start to end", &["Command", "Median ms of 3"]);
    let time = |name: &str, mut command: std::process::Command| {
        println!("| `{name}` | {:.0} |", Timings::of(1, 3, || output_of(&mut command)).percentile(50));
    };
    time(
        "kafka-consumer-groups --describe --all-groups",
        kafka.tool_command("consumer-groups", &["--describe", "--all-groups"]),
    );
    time(
        "kafka-consumer-groups --describe --group bench-wide",
        kafka.tool_command("consumer-groups", &["--describe", "--group", "bench-wide"]),
    );
    time(
        "kafka-consumer-groups --reset-offsets --dry-run --group bench-wide",
        kafka.tool_command(
            "consumer-groups",
            &["--reset-offsets", "--dry-run", "--to-earliest", "--all-topics", "--group", "bench-wide"],
        ),
    );
    time("weir groups list", weir.cli("groups list"));
    time("kafka-topics --describe", kafka.tool_command("topics", &["--describe"]));
    time("kcat -L", kafka.kcat(&["-L"]));
    time(
        "kcat -C -t bench-000 -p 3 -o 100 -c 50",
        kafka.kcat(&[
            "-C",
            "-t",
            "bench-000",
            "-p",
            "3",
            "-o",
            "100",
            "-c",
            "50",
            "-X",
            "fetch.wait.max.ms=10",
        ]),
    );
}
