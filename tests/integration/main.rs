//! Weir's binary against real Kafka and PostgreSQL, checked by clients that owe it nothing.
//!
//! Tests share the servers below, so each uses names of its own, and starts a Weir of its own.

mod access;
#[macro_use]
mod agreement;
mod browsing;
mod changes;
mod company;
mod connect;
mod connections;
mod faults;
mod group_types;
mod lag;
mod lists;
mod monitoring;
mod moving;
mod operating;
mod payloads;
mod pipelines;
mod reaching;
mod records;
mod registry;
mod serving;
mod settings;
mod sources;
mod store;
mod teams;
mod timeline;

use std::path::Path;
use std::sync::LazyLock;

use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use serde_json::{Value, json};
use weir_tests::{Kafka, Rig};

static KAFKA: LazyLock<Kafka> = LazyLock::new(|| {
    Kafka::start(Kafka::NEWEST, &["--authorizer", "--odd-listeners", "--set", "log.retention.hours=100"])
});
static SECURED: LazyLock<Kafka> =
    LazyLock::new(|| Kafka::start(Kafka::NEWEST, &["--secured", "--authorizer"]));
static ZOOKEEPER_KAFKA: LazyLock<Kafka> = LazyLock::new(|| Kafka::start("3.9.1", &["--zookeeper"]));
static POSTGRES: LazyLock<Rig> = LazyLock::new(|| Rig::start(&["postgres"]));

fn new_postgres_database() -> String {
    POSTGRES.ask("create_database", json!({}))["url"].as_str().unwrap().to_owned()
}

/// It waits for a lock, because a running Weir may be writing just now.
fn open_sqlite(file: impl AsRef<Path>) -> SqliteConnection {
    let mut database = SqliteConnection::establish(file.as_ref().to_str().unwrap()).unwrap();
    database.batch_execute("PRAGMA busy_timeout = 30000").unwrap();
    database
}

/// One field of each item.
fn each<'a>(items: impl IntoIterator<Item = &'a Value>, field: &str) -> Value {
    items.into_iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
fn array(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// The messages of the notices, or health reasons, that have this code.
fn said(notices: &Value, code: &str) -> String {
    array(notices)
        .iter()
        .filter(|notice| notice["code"] == code)
        .map(|notice| notice["message"].as_str().unwrap())
        .collect()
}

fn exact(value: i64) -> Value {
    json!({"value": value, "quality": "exact", "reason": null})
}

#[track_caller]
fn assert_mentions(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    assert!(words.iter().all(|word| text.contains(word)), "expected {words:?} in: {text}");
}

#[track_caller]
fn assert_omits(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    assert!(!words.iter().any(|word| text.contains(word)), "expected none of {words:?} in: {text}");
}

/// A secret to look for in answers. A shorter number would also turn up by chance, as in a timestamp.
const CARD: &str = "4111111111111111";

/// How long a scan took differs between two answers that are otherwise the same.
fn without_durations(answer: &str) -> String {
    regex::Regex::new(r#""elapsed_ms":\d+"#).unwrap().replace_all(answer, "").into_owned()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}
