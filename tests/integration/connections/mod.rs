//! Secured clusters, the registry of clusters, and old brokers.

mod connect_clusters;
mod files;
mod least_acls;
mod logins;
mod old_brokers;
mod principals;
mod registry;
mod registry_logins;
mod secrets;
mod trials;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use weir_tests::{Answer, Weir, eventually};

use crate::{SECURED, array};

const BRISK: [&str; 4] = ["--sample-interval", "300ms", "--live-deadline", "20s"];

/// Something that the rig tells of its secured broker, as in `listeners/mtls`.
#[track_caller]
fn secured(path: &str) -> &'static str {
    SECURED.cluster.ready.pointer(&format!("/secured/{path}")).and_then(Value::as_str).expect(path)
}

fn listener(name: &str) -> &'static str {
    secured(&format!("listeners/{name}"))
}

fn path_of(file: &str) -> &'static str {
    secured(&format!("files/{file}"))
}

fn text_of(file: &str) -> String {
    std::fs::read_to_string(path_of(file)).unwrap()
}

fn uploaded(file: &str) -> Value {
    json!({"base64": BASE64_STANDARD.encode(std::fs::read(path_of(file)).unwrap())})
}

fn over_tls(listener_name: &str) -> Value {
    json!({"bootstrap": [listener(listener_name)], "tls": {"truststore": {"file": path_of("ca_pem")}}})
}

fn login(listener_name: &str, mechanism: &str, name: &str, password: &str) -> Value {
    let token_url = (mechanism == "OAUTHBEARER").then(|| secured("token_url"));
    let sasl =
        json!({"mechanism": mechanism, "username": name, "password": password, "token_url": token_url});
    let connection = with(over_tls(listener_name), "/sasl", sasl);
    if listener_name == "sasl_plaintext" { with(connection, "/tls", Value::Null) } else { connection }
}

fn login_of(role: &str, listener_name: &str, mechanism: &str) -> Value {
    let [name, password] = ["name", "password"].map(|part| secured(&format!("users/{role}/{part}")));
    login(listener_name, mechanism, name, password)
}

fn with(mut object: Value, path: &str, value: impl Into<Value>) -> Value {
    *path.split('/').skip(1).fold(&mut object, |within, field| &mut within[field]) = value.into();
    object
}

fn set_scram_user(name: &str, password: &str) {
    SECURED.cluster.ask("set_scram_user", json!({"name": name, "password": password}));
}

/// Each entry is written as "read topic orders".
fn allow(user: &str, entries: &[String]) {
    let acls = entries.iter().map(|entry| {
        let words: Vec<_> = entry.split(' ').collect();
        json!({
            "principal": format!("User:{user}"), "host": "*", "permission": "allow", "pattern": "literal",
            "operation": words[0], "resource_type": words[1], "resource_name": words[2],
        })
    });
    SECURED.witness.ask("create_acls", json!({"acls": Value::from_iter(acls)}));
}

fn try_to_register(weir: &Weir, name: &str, connection: &Value) -> Answer {
    weir.admin.post("/api/v1/clusters", &json!({"name": name, "connection": connection}))
}

#[track_caller]
fn register(weir: &Weir, name: &str, connection: &Value) -> Value {
    let answer = try_to_register(weir, name, connection);
    assert_eq!(answer.status, 201, "{answer:?}");
    answer.json()
}

/// `path` is under the cluster `default`.
fn send(weir: &Weir, method: &str, path: &str, body: &Value) -> Answer {
    let client = weir.admin.with("Content-Type", "application/json");
    client.send(method, &format!("/api/v1/clusters/default{path}"), &body.to_string())
}

#[track_caller]
fn save(weir: &Weir, connection: &Value) -> Value {
    let answer = send(weir, "PUT", "/connection", connection);
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json()
}

/// Tests it under the name `default`. With null, it tests the connection in use.
fn try_to_test(weir: &Weir, connection: &Value) -> Answer {
    weir.admin.post("/api/v1/connection-tests", &json!({"name": "default", "connection": connection}))
}

#[track_caller]
fn tested(weir: &Weir, connection: &Value) -> Value {
    let answer = try_to_test(weir, connection);
    assert_eq!(answer.status, 200, "{connection}: {answer:?}");
    answer.json()
}

#[track_caller]
fn assert_connects_as(weir: &Weir, connection: &Value, principal: &str) {
    let test = tested(weir, connection);
    let outcome = (&test["passed"], &test["principal"]);
    assert_eq!(outcome, (&json!(true), &json!(principal)), "{connection}: {}", test["steps"]);
}

fn features(test: &Value, allowed: &str) -> Vec<String> {
    let matching = array(&test["features"]).iter().filter(|feature| feature["allowed"] == allowed);
    matching.map(|feature| feature["feature"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn wait_until_reached(weir: &Weir, cluster: &str) {
    eventually(
        || weir.admin.get(&format!("/api/v1/clusters/{cluster}")).json(),
        |cluster| {
            cluster["reachable_broker_count"]["value"] == 1
                && !cluster["health"].to_string().contains("cluster_unreachable")
        },
    );
}

#[track_caller]
fn wait_for_complaint(weir: &Weir, cluster: &str, words: &[&str]) {
    eventually(
        || weir.admin.get(&format!("/api/v1/clusters/{cluster}")).json()["health"].to_string(),
        |health| words.iter().all(|word| health.contains(word)),
    );
}
