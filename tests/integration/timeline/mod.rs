//! Timelines, the brokers' own metrics, a topic's flow, and what is unused.

mod broker_metrics;
mod events;
mod flow;
mod instances;
mod trouble;

use std::sync::LazyLock;

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use crate::teams::{Caller, person};

/// Other tests' changes would fold into these tests' events, so these have a broker of their own.
static WATCHED: LazyLock<Kafka> =
    LazyLock::new(|| Kafka::start(Kafka::NEWEST, &["--authorizer", "--exporter"]));

const QUICKLY: [&str; 6] = ["--sample-interval", "500ms", "--status-window", "6s", "--live-deadline", "20s"];

/// It returns once the timeline has its baseline.
fn watch(kafka: &Kafka, options: &[&str]) -> Weir {
    has_baseline(Weir::start(&[&["--bootstrap", &kafka.bootstrap], &QUICKLY[..], options].concat()))
}

/// `cluster` has the keys of weir.yaml, besides the name and the bootstrap servers.
fn watch_with(kafka: &Kafka, mut cluster: Value) -> Weir {
    cluster["name"] = "default".into();
    cluster["bootstrap"] = json!(kafka.bootstrap);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"clusters": [cluster]}).to_string()).unwrap();
    has_baseline(Weir::start(&[&["--config", file.path().to_str().unwrap()], &QUICKLY[..]].concat()))
}

fn has_baseline(weir: Weir) -> Weir {
    event(&weir, "", "gap", "began monitoring");
    weir
}

/// Waits for an entry of the timeline of `owner`, which is a path such as `/groups/billing`.
#[track_caller]
pub(crate) fn event(weir: &Weir, owner: &str, kind: &str, words: &str) -> Value {
    // Searching for the words keeps it from being folded with the events of other tests.
    let search = weir_tests::path_segment(words);
    let found = || {
        weir.get(&format!("{owner}/timeline?kind={kind}&search={search}")).json()["items"]
            .get(0)
            .cloned()
            .unwrap_or_default()
    };
    eventually(found, |event| !event.is_null())
}

fn messages(weir: &Weir, owner: &str) -> String {
    let entries = weir.items(&format!("{owner}/timeline"));
    entries.iter().map(|entry| format!("{} {}\n", entry["message"], entry["details"])).collect()
}

fn acl(principal: &str, permission: &str, operation: &str, topic: &str) -> Value {
    json!({
        "principal": principal, "host": "*", "permission": permission, "operation": operation,
        "resource_type": "topic", "resource_name": topic, "pattern": "literal",
    })
}

/// A topic's first ACL shuts out everyone else, so the clients of the tests get one too.
fn add_acls(kafka: &Kafka, topic: &str, acls: &[Value]) {
    let acls = [&[acl("User:ANONYMOUS", "allow", "all", topic)], acls].concat();
    kafka.witness.ask("create_acls", json!({"acls": acls}));
}

pub(crate) fn set_quota(kafka: &Kafka, client: &str, limit: &str) {
    kafka.tool(
        "configs",
        &["--alter", "--entity-type", "clients", "--entity-name", client, "--add-config", limit],
    );
}

fn viewer_of(weir: &Weir, name: &str, names: &str) -> Caller {
    person(weir, name, &[json!({"role": "viewer", "clusters": ["*"], "topics": [names], "groups": [names]})])
}
