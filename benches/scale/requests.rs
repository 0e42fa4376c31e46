//! Lists, pages and previews through the HTTP API.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use weir_benches::clusters::Size;
use weir_benches::{Timings, outcome, table, verdict};
use weir_tests::{Http, Weir};

const CLUSTER: &str = "/api/v1/clusters/default";
const RUNS: usize = 300;
const CLIENTS: usize = 50;
const LIST_TARGET_MS: f64 = 10.0;
const LISTS: [&str; 7] = [
    "/groups",
    "/groups?sort=-lag&state=empty&search=group-1",
    "/groups?sort=-lag&limit=500",
    "/subscriptions?sort=-lag",
    "/topics",
    "/topics?sort=-size&limit=500",
    "/brokers",
];
const PAGES: [&str; 14] = [
    "",
    "/attention",
    "/groups/bench-wide",
    "/groups/bench-wide/lag",
    "/topics/bench-000",
    "/topics/bench-000/config",
    "/topics/bench-000/consumers",
    "/acls",
    "/transactions",
    "/brokers/1",
    "/brokers/1/replicas",
    "/topics/bench-000/records?from=earliest",
    "/topics/bench-000/records?from=latest",
    "/topics/bench-000/records?partition=3&offset=100",
];

pub fn measure(size: Size, weir: &Weir) {
    table("Requests", &["Request", "Median ms", "95th percentile ms", "Target"]);
    let floor = Timings::of(RUNS, RUNS, || weir.anonymous.get("/healthz"));
    println!("| `/healthz`, HTTP alone | {:.2} | {:.2} | |", floor.percentile(50), floor.percentile(95));
    assert_eq!(weir.json("/acls")["total"], 10_000);
    for (paths, target_ms) in [(&LISTS[..], LIST_TARGET_MS), (&PAGES, size.page_target_ms)] {
        for path in paths {
            let page = weir.json(path);
            assert!(page["notices"].as_array().is_none_or(Vec::is_empty), "{path}: {}", page["notices"]);
            assert!(!path.contains("/records") || page["items"].as_array().unwrap().len() == 50);
            report(
                &format!("GET {path}"),
                &Timings::of(RUNS / 3, RUNS, || assert_eq!(weir.get(path).status, 200)),
                target_ms,
            );
        }
    }
    report("The lists in turn, only during passes", &during_passes(weir), LIST_TARGET_MS);
    previews(weir, size.page_target_ms);
}

fn during_passes(weir: &Weir) -> Timings {
    let mut requests = Vec::new();
    let began = Instant::now();
    for path in LISTS.iter().cycle().take_while(|_| began.elapsed() < Duration::from_secs(30)) {
        let at = chrono::Utc::now();
        let started = Instant::now();
        assert_eq!(weir.get(path).status, 200);
        requests.push((at, started.elapsed()));
        std::thread::sleep(Duration::from_millis(2));
    }
    let spans = Vec::from_iter(weir.items("/sampling-passes").iter().map(|pass| {
        let start: chrono::DateTime<chrono::Utc> = pass["started_at"].as_str().unwrap().parse().unwrap();
        start..start + Duration::from_millis(pass["duration_ms"].as_u64().unwrap())
    }));
    requests
        .into_iter()
        .filter(|(at, _)| spans.iter().any(|span| span.contains(at)))
        .map(|(_, took)| took)
        .collect()
}

fn previews(weir: &Weir, reset_target_ms: f64) {
    let at = |time: &str| json!({"type": "time", "time": time});
    let requests: [(&str, Value); 8] = [
        ("/groups/bench-wide/offset-resets", json!({"to": {"type": "earliest"}})),
        ("/groups/bench-wide/offset-resets", json!({"to": at("2020-01-01T00:00:00Z")})),
        ("/groups/bench-wide/purges", json!({"topic": "bench-000"})),
        ("/groups/bench-wide/deletions", json!({})),
        ("/topics/bench-000/config-changes", json!({"set": {"retention.ms": "86400000"}})),
        ("/topics/bench-000/truncations", json!({"before": at("2100-01-01T00:00:00Z")})),
        ("/topics/bench-000/deletions", json!({})),
        ("/topic-creations", json!({"name": "bench-new", "partition_count": 12})),
    ];
    for (path, body) in requests {
        let preview = || weir.post(path, body.clone());
        assert_eq!(preview().json()["blockers"], json!([]), "{path}");
        let times = Timings::of(RUNS / 10, RUNS / 3, || assert_eq!(preview().status, 201));
        report(
            &format!("POST {path} {body}"),
            &times,
            if path.ends_with("resets") { reset_target_ms } else { 100.0 },
        );
    }
}

/// The token's patterns match every name one by one, so its lists are as long as the administrator's.
pub fn scoped_lists(weir: &Weir) {
    let grant = json!({"role": "viewer", "clusters": ["default"], "topics": ["pay.*", "bench-*"], "groups": ["pay-*", "bench-*"]});
    let admin = weir.admin.with("Content-Type", "application/json");
    assert_eq!(admin.send("PUT", "/api/v1/teams/bench", &json!({"grants": [grant]}).to_string()).status, 200);
    assert_eq!(admin.post("/api/v1/users", &json!({"name": "pipeline", "teams": ["bench"]})).status, 201);
    let wanted = json!({"name": "bench", "owner": "pipeline", "permissions": ["subscription:read"], "topics": ["*-*"], "groups": ["*-*"]});
    let token = admin.post("/api/v1/tokens", &wanted).json();
    let scoped =
        weir.anonymous.with("Authorization", &format!("Bearer {}", token["secret"].as_str().unwrap()));

    table(
        "A scoped token",
        &["Request", "Administrator's median ms", "Token's median ms", "Ratio", "Target"],
    );
    for path in LISTS.map(|path| format!("{CLUSTER}{path}")) {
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
            outcome(token <= 2.0 * admin)
        );
    }
}

/// `weir` must not be due for another pass.
pub fn many_clients(weir: &Weir) {
    let asked_of_kafka = || weir.metric::<u64>("weir_broker_requests_total", "");
    // The first statuses end the reading that follows a pass.
    weir_tests::eventually(|| weir.json("/groups"), |groups| groups["items"][0]["status"].is_string());
    let before = asked_of_kafka();
    let began = Instant::now();
    std::thread::scope(|scope| {
        for _ in 0..CLIENTS {
            scope.spawn(|| {
                LISTS.iter().cycle().take(70).for_each(|path| assert_eq!(weir.get(path).status, 200))
            });
        }
    });
    let rate = (CLIENTS * 70) as f64 / began.elapsed().as_secs_f64();
    let added = asked_of_kafka() - before;
    println!(
        "\n{CLIENTS} clients got {rate:.0} lists a second, and added {added} requests to Kafka (0: {}).",
        outcome(added == 0)
    );
}

fn report(request: &str, times: &Timings, target_ms: f64) {
    let median = times.percentile(50);
    let slow = times.percentile(95);
    println!("| `{request}` | {median:.2} | {slow:.2} | {} |", verdict(slow, target_ms));
}
