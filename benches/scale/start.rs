//! How soon Weir serves, and what a browser has to download.

use std::time::Instant;

use weir_benches::{Timings, outcome, table, verdict};
use weir_tests::{Kafka, Weir};

const APP_FILES: [&str; 6] = ["boot.js", "icon.svg", "theme.js", "weir.css", "weir.js", "weir_bg.wasm"];

pub fn measure(kafka: &Kafka) {
    let start = || Weir::start(&["--bootstrap", &kafka.bootstrap]);
    let (serving, listing): (Timings, Timings) = {
        let runs = (0..5).map(|_| {
            let began = Instant::now();
            let weir = start();
            assert_eq!(weir.anonymous.get("/readyz").status, 200);
            let serving = began.elapsed();
            weir.sampled().json("/groups");
            (serving, began.elapsed())
        });
        let (serving, listing): (Vec<_>, Vec<_>) = runs.unzip();
        (serving.into_iter().collect(), listing.into_iter().collect())
    };
    table("From the start of the process, on a new database", &["Until", "Slowest ms of 5", "Target"]);
    println!("| It serves | {:.0} | {} |", serving.percentile(100), verdict(serving.percentile(100), 500.0));
    println!("| It lists the groups | {:.0} | |", listing.percentile(100));

    let weir = start();
    let page = weir.anonymous.get("/").text();
    let hash = page.split("assets/").nth(1).and_then(|rest| rest.split('/').next()).unwrap();
    let browser = weir.anonymous.with("Accept-Encoding", "gzip");
    let files = APP_FILES.map(|name| browser.get(&format!("/assets/{hash}/{name}")));
    assert!(files.iter().all(|file| file.header("cache-control").contains("immutable")));
    let mib =
        (page.len() + files.iter().map(|file| file.body.len()).sum::<usize>()) as f64 / f64::from(1 << 20);
    println!("\nThe app's download is {mib:.2} MiB (1.5: {}).", outcome(mib < 1.5));
}
