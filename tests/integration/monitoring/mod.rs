//! Statuses, history, promises, alerts and metrics.

mod alerts;
mod channels;
mod diagnosis;
mod metrics;
mod promises;
mod silences;
mod status;

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use weir_tests::{Answer, Call, Http, Receiver, Weir, eventually};

use crate::KAFKA;

const SECRET: &str = "a-secret-for-signing-0123456789abcdef";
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

fn put(weir: &Weir, path: &str, body: Value) -> Answer {
    weir.admin.with("Content-Type", "application/json").send(
        "PUT",
        &format!("/api/v1{path}"),
        &body.to_string(),
    )
}

#[track_caller]
fn define(weir: &Weir, path: &str, body: Value) {
    let answer = put(weir, path, body);
    assert_eq!(answer.status, 200, "{answer:?}");
}

fn webhook(receiver: &Receiver) -> Value {
    json!({"type": "webhook", "url": receiver.url, "secret": SECRET})
}

/// Other tests' groups can set the built-in rules off.
fn about(receiver: &Receiver, rule: &str) -> Vec<Call> {
    receiver.calls().into_iter().filter(|call| call.json()["alert"]["rule"] == rule).collect()
}

#[track_caller]
fn is_told(receiver: &Receiver, rule: &str, kinds: &[&str]) -> Vec<Call> {
    let taken = || Vec::from_iter(about(receiver, rule).into_iter().filter(|call| call.status == 200));
    let calls = eventually(taken, |calls| calls.len() >= kinds.len());
    assert_eq!(Vec::from_iter(calls.iter().map(|call| call.json()["type"].take())), kinds);
    calls
}

/// Someone with this role on the topics and groups that match.
fn member(weir: &Weir, role: &str, names: &str) -> Http {
    let grant = json!({"role": role, "clusters": ["*"], "topics": [names], "groups": [names]});
    crate::teams::person(weir, role, &[grant]).0
}
