//! Operating a schema registry, whose own REST API is the witness.

mod apicurio;
mod deleting;
mod listing;
mod registering;
mod rights;
mod trials;

use serde_json::{Value, json};
use weir_tests::{SchemaRegistry, Weir, path_segment};

use crate::records::schemas::weir_with;
use crate::{KAFKA, array, each};

/// It samples Kafka only when it starts, so a test makes its topics and groups first.
fn start_weir(registry: &SchemaRegistry) -> Weir {
    weir_with(json!({"schema_registry": {"url": registry.url}}))
}

/// `rest` follows the subject's name.
fn path_of(subject: &str, rest: &str) -> String {
    format!("/subjects/{}{rest}", path_segment(subject))
}

fn record(name: &str, fields: &[Value]) -> String {
    json!({"type": "record", "name": name, "fields": fields}).to_string()
}

fn field(name: &str, avro_type: &str) -> Value {
    json!({"name": name, "type": avro_type})
}

/// An order with an `id`, and with these text fields, each of which has a default.
fn order_with(optional: &[&str]) -> String {
    let optional = optional.iter().map(|name| json!({"name": name, "type": "string", "default": ""}));
    record("Order", &Vec::from_iter([field("id", "long")].into_iter().chain(optional)))
}

/// An order that no record of `order_with(&[])` fits.
fn order_needing_country() -> String {
    record("Order", &[field("id", "long"), field("country", "string")])
}

fn avro(schema: &str) -> Value {
    json!({"type": "avro", "schema": schema})
}

/// With Confluent's serializer, in the latest version of the topic's subject.
fn produce(registry: &SchemaRegistry, topic: &str, message: Option<&str>, values: Value) {
    let fields = json!({"registry": registry.api.url, "topic": topic, "message": message, "values": values});
    KAFKA.witness.ask("produce_with_schema", fields);
}

#[track_caller]
fn check(weir: &Weir, subject: &str, body: Value) -> Value {
    let answer = weir.post(&path_of(subject, "/checks"), body);
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json()
}

#[track_caller]
fn blockers(change: &Value) -> Value {
    each(array(&change["blockers"]), "code")
}

/// How many records were readable, unreadable and not judged.
fn counts(check: &Value) -> Value {
    json!(["readable", "unreadable", "not_judged"].map(|count| &check["trial"][count]))
}
