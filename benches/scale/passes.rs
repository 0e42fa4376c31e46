//! Sampling passes: beside kadm, and when the brokers are far away.

use std::time::Duration;

use serde_json::{Value, json};
use weir_benches::clusters::Size;
use weir_benches::{Timings, outcome, table};
use weir_tests::{Kafka, Weir, eventually};

use crate::kadm::Program;

const ROUND_TRIP_MS: u64 = 50;

/// They take turns on warm brokers, so that a slow spell of the machine falls on both. Gives a pass's median.
pub fn beside_kadm(size: Size, kafka: &Kafka, kadm: &Program) -> f64 {
    let (warm_up, rounds, interval) = if size.times == 1 { (200, 30, "1s") } else { (30, 15, "4s") };
    let (passes, kadms): (Vec<_>, Vec<_>) = kadm.with_client(&kafka.bootstrap, |ask| {
        let lag = (0..warm_up).map(|_| ask().lag).last();
        let weir = size.watch(&kafka.bootstrap, interval);
        let lags = weir.items("/groups?limit=500").into_iter().map(|group| group["lag"]["value"].as_i64());
        assert_eq!(lags.sum::<Option<i64>>(), lag, "they agree on the lag");
        (0..rounds + 10).map(|_| (next_pass(&weir), ask().took)).skip(10).unzip()
    });
    let lag = times(&passes, "lag_ms");
    let whole = times(&passes, "duration_ms");
    let kadm = Timings::from_iter(kadms);

    table("The lag of all groups", &["", "Median ms", "95th percentile ms"]);
    for (name, times) in
        [("kadm, already connected", &kadm), ("A pass, up to the lag", &lag), ("A whole pass", &whole)]
    {
        println!("| {name} | {:.0} | {:.0} |", times.percentile(50), times.percentile(95));
    }
    let ratio = kadm.percentile(50) / lag.percentile(50);
    let requests = passes.iter().filter_map(|pass| pass["requests"].as_u64()).max().unwrap();
    println!(
        "\nWeir is {ratio:.2} times as fast (1.5: {}). A pass sends up to {requests} requests.",
        outcome(ratio >= 1.5)
    );
    whole.percentile(50)
}

pub fn with_slow_brokers(size: Size, kafka: &Kafka) {
    let weir = size.watch(kafka.proxied(), if size.times == 1 { "1500ms" } else { "4s" });
    let [near, far] = [0, ROUND_TRIP_MS].map(|milliseconds| {
        kafka.cluster.ask("delay", json!({"milliseconds": milliseconds}));
        times(&Vec::from_iter((0..9).map(|_| next_pass(&weir)).skip(2)), "duration_ms").percentile(50)
    });
    let round_trips = (far - near) / ROUND_TRIP_MS as f64;
    println!(
        "\nThrough a proxy a pass takes {near:.0} ms, and {far:.0} ms with {ROUND_TRIP_MS} ms added to each \
         reply: {round_trips:.1} round trips."
    );
}

/// Returns once Weir is idle again, so that the reads that follow a pass do not slow kadm.
fn next_pass(weir: &Weir) -> Value {
    let latest = || weir.json("/sampling-passes?limit=1")["items"][0].take();
    let before = latest();
    let pass = eventually(latest, |pass| *pass != before);
    assert!(pass["error"].is_null(), "{pass}");
    let mut ticks = None;
    eventually(
        || {
            std::thread::sleep(Duration::from_millis(100));
            let now = Some(processor_ticks(weir));
            std::mem::replace(&mut ticks, now) == now
        },
        |is_idle| *is_idle,
    );
    pass
}

fn processor_ticks(weir: &Weir) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", weir.pid())).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

fn times(passes: &[Value], field: &str) -> Timings {
    passes.iter().map(|pass| Duration::from_millis(pass[field].as_u64().unwrap())).collect()
}
