//! Every kind of change, made through the API and read back by the witness.

mod acl_decisions;
mod acls;
mod attachments;
mod audit;
mod bad_input;
mod groups;
mod instances;
mod interrupted_copies;
mod interruptions;
mod offset_files;
mod resets;
mod schedules;
mod settings;
mod several_brokers;
mod skips;
mod staleness;
mod tiers;
mod topics;
mod transactions;
mod truncations;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir};

use crate::{array, assert_mentions, each, said};

/// Who Kafka takes Weir and the witness for.
const ANONYMOUS: &str = "User:ANONYMOUS";

/// A broker for one test at a time: for its proxy, and for ACLs that reach beyond a test's own names. It
/// leaves transactions open past their timeout.
fn private_kafka() -> MutexGuard<'static, Kafka> {
    static KAFKA: LazyLock<Mutex<Kafka>> = LazyLock::new(|| {
        let patient = "transaction.abort.timed.out.transaction.cleanup.interval.ms=3600000";
        Mutex::new(Kafka::start(Kafka::NEWEST, &["--authorizer", "--proxy", "--set", patient]))
    });
    KAFKA.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Samples only once, so whatever its lists show of a change is the change's doing.
fn start_weir(kafka: &Kafka) -> Weir {
    start_weir_with(&kafka.bootstrap, &[])
}

fn start_weir_with(bootstrap: &str, options: &[&str]) -> Weir {
    let always = ["--bootstrap", bootstrap, "--sample-interval", "1h", "--live-deadline", "20s"];
    Weir::start(&[&always, options].concat()).sampled()
}

/// A topic with ten records in each partition, and a group of the same name with these commits on it.
fn reading_group(kafka: &Kafka, name: &str, commits: &[i64]) {
    kafka.filled_topic(name, commits.len() as u32, 10);
    commit(kafka, name, commits);
}

/// Commits for the group on the topic of its name, from partition 0 on.
fn commit(kafka: &Kafka, name: &str, commits: &[i64]) {
    kafka.commit(name, &Vec::from_iter((0..).zip(commits).map(|(partition, at)| (name, partition, *at))));
}

#[track_caller]
fn preview_reset(weir: &Weir, group: &str, to: Value) -> Value {
    weir.preview(&format!("/groups/{group}/offset-resets"), json!({"to": to}))
}

fn earliest() -> Value {
    json!({"type": "earliest"})
}

fn latest() -> Value {
    json!({"type": "latest"})
}

/// The part of the preview that is named after the change's kind.
fn preview_of(change: &Value) -> &Value {
    &change["preview"][change["kind"].as_str().unwrap()]
}

/// These fields of each item, as a row.
#[track_caller]
fn rows(items: &Value, fields: &[&str]) -> Value {
    array(items).iter().map(|item| Value::from_iter(fields.iter().map(|field| item[field].clone()))).collect()
}

#[track_caller]
fn steps(change_or_entry: &Value) -> Value {
    rows(&change_or_entry["steps"], &["target", "before", "after", "outcome"])
}

fn outcomes(weir: &Weir, change: &Value) -> Value {
    each(&weir.audit_of(change), "outcome")
}

#[track_caller]
fn assert_notes(change: &Value, code: &str, words: &[&str]) {
    let message = said(&change["notices"], code);
    assert!(!message.is_empty(), "no notice {code} in {}", change["notices"]);
    assert_mentions(message, words);
}

/// It has this blocker, and applying it is refused in the same words.
#[track_caller]
fn assert_blocked(weir: &Weir, change: &Value, code: &str, words: &[&str]) {
    assert_eq!(each(array(&change["blockers"]), "code"), json!([code]), "{}", change["blockers"]);
    assert_mentions(said(&change["blockers"], code), words);
    assert_mentions(weir.try_to_apply(change).problem(409, "blocked"), words);
}

#[track_caller]
fn assert_stale(weir: &Weir, change: &Value, words: &[&str]) {
    assert_mentions(weir.try_to_apply(change).problem(409, "stale"), words);
}

/// From "allow User:app read topic orders", with `*` after a prefix and perhaps a host at the end.
fn acl(written: &str) -> Value {
    let words: Vec<_> = written.split(' ').collect();
    let prefix = words[4].strip_suffix('*').filter(|prefix| !prefix.is_empty());
    json!({
        "permission": words[0],
        "principal": words[1],
        "operation": words[2],
        "resource_type": words[3],
        "resource_name": prefix.unwrap_or(words[4]),
        "pattern": if prefix.is_some() { "prefixed" } else { "literal" },
        "host": words.get(5).unwrap_or(&"*"),
    })
}

/// Entries that are deleted again however the test ends.
struct PassingAcls<'a>(&'a Kafka, Value);

impl<'a> PassingAcls<'a> {
    fn create(kafka: &'a Kafka, entries: &[Value]) -> Self {
        kafka.witness.ask("create_acls", json!({"acls": entries}));
        Self(kafka, entries.into())
    }
}

impl Drop for PassingAcls<'_> {
    fn drop(&mut self) {
        self.0.witness.ask("delete_acls", json!({"acls": self.1}));
    }
}
