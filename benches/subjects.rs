//! The list of 10,000 subjects, beside asking the registry for the same.

use std::time::Instant;

use serde_json::json;
use tempfile::TempDir;
use weir_benches::{Memory, Timings, table, verdict};
use weir_tests::{Kafka, SchemaRegistry, Weir};

const SUBJECTS: u32 = 10_000;
const VERSIONS: u32 = 3;
const PAGE: usize = 50;
const TARGET_MS: f64 = 50.0;

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let registry = SchemaRegistry::start(&[]);
    registry.fill(SUBJECTS, VERSIONS);
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("weir.yaml");
    let cluster =
        json!({"name": "default", "bootstrap": kafka.bootstrap, "schema_registry": {"url": registry.url}});
    std::fs::write(&file, json!({"clusters": [cluster]}).to_string()).unwrap();
    let weir = Weir::start(&["--config", file.to_str().unwrap()]).sampled();

    table(
        &format!("{SUBJECTS} subjects with {VERSIONS} versions each"),
        &["Request", "Median ms", "95th percentile ms", "Pages with every detail", "Target"],
    );
    ask_the_registry(&registry);
    let started = Instant::now();
    assert_eq!(weir.json("/subjects")["total"], SUBJECTS);
    println!(
        "| The first request after a start, once | {:.1} | | | |",
        started.elapsed().as_secs_f64() * 1000.0
    );

    // Each of these finds ten subjects. The first time, Weir has not read their details.
    let search = |first: usize, query: &str| {
        Vec::from_iter(
            (first..first + 100).map(|number| format!("/subjects?search=topic-{number:04}{query}")),
        )
    };
    measure(&weir, "The first page", &vec!["/subjects".to_owned(); 1000]);
    measure(&weir, "Searches, cold", &search(100, ""));
    measure(&weir, "The same searches, warm", &search(100, ""));
    measure(&weir, "Searches with `details=true`, cold", &search(300, "&details=true"));
    let mut pages = vec!["/subjects?sort=-name".to_owned()];
    for page in weir.pages("/subjects?sort=-name&details=false").iter().take(39) {
        pages.push(format!("/subjects?sort=-name&cursor={}", page["next_cursor"].as_str().unwrap()));
    }
    measure(&weir, "Paging through 40 pages, cold", &pages);
    for page in &pages {
        weir.json(&format!("{page}&details=true"));
    }
    measure(&weir, "The same pages, warm", &pages);
    let middle = weir.pages("/subjects?details=false").into_iter().skip(80).take(40);
    let detailed =
        middle.map(|page| format!("/subjects?details=true&cursor={}", page["next_cursor"].as_str().unwrap()));
    measure(&weir, "Paging through 40 pages with `details=true`, cold", &Vec::from_iter(detailed));
    println!("\nWeir's peak memory was {:.0} MiB.", Memory::of(&weir).peak);
}

/// What a console without a cache does for a page: the names, and three requests for each subject on it.
fn ask_the_registry(registry: &SchemaRegistry) {
    let names = || registry.api.get("/subjects").json();
    let page = || {
        for name in names().as_array().unwrap().iter().take(PAGE).map(|name| name.as_str().unwrap()) {
            registry.versions(name);
            registry.version(name, VERSIONS.into());
            registry.level(Some(name));
        }
    };
    for (what, times) in [
        ("The registry's own list, of names only", Timings::of(5, 100, names)),
        ("The registry's own list, and each subject of one page in turn", Timings::of(2, 20, page)),
    ] {
        println!("| {what} | {:.1} | {:.1} | | |", times.percentile(50), times.percentile(95));
    }
}

/// A quick answer can lack details, so the table also says how many did not.
fn measure(weir: &Weir, what: &str, paths: &[String]) {
    let mut paths_left = paths.iter();
    let mut answers = Vec::new();
    let times = Timings::of(0, paths.len(), || answers.push(weir.get(paths_left.next().unwrap())));
    assert!(answers.iter().all(|answer| answer.status == 200));
    let whole = answers.iter().filter(|answer| answer.json()["notices"] == json!([])).count();
    let slow = times.percentile(95);
    println!(
        "| {what} | {:.1} | {slow:.1} | {whole} of {} | {} |",
        times.percentile(50),
        paths.len(),
        verdict(slow, TARGET_MS)
    );
}
