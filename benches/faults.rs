//! How soon every page answers with one of three brokers frozen or killed, beside the same pages with none.

use std::time::{Duration, Instant};

use serde_json::json;
use weir_benches::{Timings, table, verdict};
use weir_tests::{Kafka, Weir, eventually};

/// Long enough to span the time before Kafka fences the broker, and after.
const WATCH_FOR: Duration = Duration::from_secs(20);
const GROUPS: usize = 6;

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--nodes", "3", "--optimised"]);
    let topics = json!([{"name": "spread", "partitions": 3, "assignment": [[1], [2], [3]]}, {"name": "safe", "partitions": 6, "replicas": 3}]);
    kafka.witness.ask("create_topics", json!({"topics": topics}));
    kafka.witness.ask("fill", json!({"topics": ["spread", "safe"], "count": 100}));
    (0..GROUPS).for_each(|number| {
        kafka.commit(
            &format!("g{number}"),
            &[("spread", 0, 4), ("spread", 1, 4), ("spread", 2, 4), ("safe", 0, 4)],
        )
    });
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "5s"]).sampled();

    let mut faults = vec![("None", watch(&weir, WATCH_FOR / 4))];
    for (name, fault) in [("Frozen", "freeze"), ("Killed", "kill")] {
        eventually(|| weir.json(""), |cluster| cluster["health"]["status"] == "healthy");
        // The quorum's leader is the worst broker to lose.
        let victim = weir.json("/quorum")["leader_id"].as_i64().unwrap();
        kafka.on_node(fault, victim);
        faults.push((name, watch(&weir, WATCH_FOR)));
        kafka.on_node("start", victim);
    }
    table(
        "Every page, asked again and again",
        &["Fault", "Requests", "Median ms", "Slowest ms", "Slowest page", "Target"],
    );
    for (name, mut answers) in faults {
        answers.sort();
        let times: Timings = answers.iter().map(|(took, _)| *took).collect();
        let median = times.percentile(50);
        let slowest = times.percentile(100);
        let page = &answers.last().unwrap().1;
        println!(
            "| {name} | {} | {median:.1} | {slowest:.0} | `{page}` | {} |",
            answers.len(),
            verdict(slowest, 2000.0)
        );
    }
}

fn pages() -> Vec<String> {
    let lists = [
        "",
        "/groups",
        "/subscriptions",
        "/topics",
        "/brokers",
        "/quorum",
        "/capabilities",
        "/groups/absent",
    ]
    .map(String::from);
    let of_topics = ["spread", "safe"].map(|topic| {
        [
            "",
            "/config",
            "/consumers",
            "/records",
            "/records?from=latest",
            "/records?time=2020-01-01T00:00:00Z",
        ]
        .map(|tail| format!("/topics/{topic}{tail}"))
    });
    let of_brokers = [1, 2, 3].map(|id| {
        [format!("/brokers/{id}/config"), format!("/topics/spread/partitions/{}/records/5", id - 1)]
    });
    let of_groups = (0..GROUPS).map(|number| format!("/groups/g{number}"));
    lists.into_iter().chain(of_topics.concat()).chain(of_brokers.concat()).chain(of_groups).collect()
}

/// Asks for each page from a thread of its own, as that many open tabs would.
fn watch(weir: &Weir, how_long: Duration) -> Vec<(Duration, String)> {
    let until = Instant::now() + how_long;
    let keep_asking = move |page: String| {
        let mut answers = Vec::new();
        while Instant::now() < until {
            let started = Instant::now();
            let answer = weir.get(&page);
            assert!(matches!(answer.status, 200 | 404 | 503), "{page}: {answer:?}");
            answers.push((started.elapsed(), page.clone()));
            std::thread::sleep(Duration::from_millis(500));
        }
        answers
    };
    std::thread::scope(|scope| {
        let tabs: Vec<_> = pages().into_iter().map(|page| scope.spawn(move || keep_asking(page))).collect();
        tabs.into_iter().flat_map(|tab| tab.join().unwrap()).collect()
    })
}
