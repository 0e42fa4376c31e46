//! Whatever breaks: no hang, no crash, no wrong figure shown as exact, no change made twice or without its
//! audit entry, and recovery without a restart.

mod brokers;
mod crowds;
mod database;
mod frames;
mod moves;
mod recreation;

use std::thread::JoinHandle;

use serde_json::{Value, json};
use weir_tests::{Answer, Http, Kafka, Weir, eventually};

/// Samples once, and has also finished the reads that follow a sample, so it sends only what a test asks for.
fn quiet_weir(kafka: &Kafka, wrapper: &[&str], options: &[&str]) -> Weir {
    let always = ["--bootstrap", kafka.proxied(), "--sample-interval", "1h", "--live-deadline", "80s"];
    let weir = Weir::start_under(wrapper, &[&always, options].concat(), &[]).sampled();
    eventually(|| weir.json("/groups"), |groups| groups["items"][0]["status"].is_string());
    weir
}

/// Makes a call, and returns once the proxy holds its first request with this key.
fn held(
    kafka: &Kafka,
    weir: &Weir,
    api_key: i16,
    call: impl FnOnce(Http) -> Answer + Send + 'static,
) -> JoinHandle<Answer> {
    kafka.cluster.ask("intercept", json!({"api_key": api_key, "at": "hold"}));
    let client = weir.admin.clone();
    let calling = std::thread::spawn(move || call(client));
    kafka.cluster.ask("await_intercept", json!({}));
    calling
}

fn held_apply(kafka: &Kafka, weir: &Weir, api_key: i16, change: &Value) -> JoinHandle<Answer> {
    let path = format!("/api/v1/clusters/default/changes/{}/apply", crate::text(&change["id"]));
    held(kafka, weir, api_key, move |client| client.post(&path, &json!({})))
}

fn reset_to(weir: &Weir, group: &str, end: &str) -> Value {
    weir.preview(&format!("/groups/{group}/offset-resets"), json!({"to": {"type": end}}))
}
