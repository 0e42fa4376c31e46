//! Statuses, history, promises, alerts and metrics.

mod alerts;
mod metrics;
mod promises;
mod status;

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;
use weir_tests::{Weir, eventually};

use crate::KAFKA;

const HOUR: i64 = 3_600_000;

/// A commit that stands for three seconds is a stall.
fn start_weir(options: &[&str]) -> Weir {
    let always = [
        "--bootstrap",
        &KAFKA.bootstrap,
        "--sample-interval",
        "1s",
        "--status-window",
        "6s",
        "--live-deadline",
        "20s",
    ];
    Weir::start(&[&always, options].concat()).sampled()
}

#[track_caller]
fn turns(weir: &Weir, group: &str, status: &str) -> Value {
    eventually(|| weir.get(&format!("/groups/{group}/status")).json(), |report| report["status"] == status)
}

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}
