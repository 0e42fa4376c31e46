//! Connectors on a real Connect worker, whose own REST API is the witness.

mod changes;
mod debezium;
mod faults;
mod reading;
mod rights;
mod secrets;

use serde_json::{Value, json};
use weir_tests::{Connect, Weir, eventually};

use crate::{KAFKA, array, each};

fn worker() -> &'static Connect {
    Connect::shared(&KAFKA)
}

fn start_weir() -> Weir {
    with_connect(Weir::watching(&KAFKA.bootstrap), &worker().url)
}

#[track_caller]
fn with_connect(weir: Weir, url: &str) -> Weir {
    add_connect(&weir, "main", url);
    weir
}

#[track_caller]
fn add_connect(weir: &Weir, name: &str, url: &str) {
    let answer = weir.put(&format!("/connect/{name}"), json!({"url": url}));
    assert_eq!(answer.status, 200, "{answer:?}");
}

/// `rest` follows the connector's name.
fn path_of(name: &str, rest: &str) -> String {
    format!("/connect/main/connectors/{}{rest}", weir_tests::path_segment(name))
}

/// The connector's row in the list, once it is as expected.
#[track_caller]
fn listed(weir: &Weir, name: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
    let row = || {
        weir.items("/connectors?connect=main").into_iter().find(|row| row["name"] == name).unwrap_or_default()
    };
    eventually(row, is_ready)
}

fn with_settings(mut config: Value, settings: Value) -> Value {
    config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    config
}

#[track_caller]
fn blockers(change: &Value) -> Value {
    each(array(&change["blockers"]), "code")
}

#[track_caller]
fn set_state(weir: &Weir, name: &str, to: &str) -> Value {
    weir.apply(&weir.preview(&path_of(name, "/state-changes"), json!({"to": to})))
}

fn produce_lines(topic: &str, lines: &[&str]) {
    KAFKA.produce(topic, lines.iter().map(|line| json!({"value": line})).collect());
}
