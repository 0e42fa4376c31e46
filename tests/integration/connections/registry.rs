//! Registering, editing and removing clusters, and what one cluster's trouble means for the rest.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use super::*;
use crate::{KAFKA, assert_mentions, each, said};

#[test]
fn a_cluster_is_registered_edited_and_removed() {
    let weir = Weir::start(&BRISK);
    register(&weir, "default", &json!({"bootstrap": [KAFKA.bootstrap]}));
    wait_until_reached(&weir, "default");
    let first_id = weir.json("")["kafka_id"].take();
    try_to_register(&weir, "default", &over_tls("ssl")).problem(409, "name_taken");
    try_to_register(&weir, "a/b", &over_tls("ssl")).problem(400, "invalid_request");
    try_to_register(&weir, "empty", &json!({})).problem(400, "invalid_request");

    // At another address, another cluster is what the administrator meant.
    save(&weir, &login_of("weir", "sasl_ssl", "PLAIN"));
    let moved = eventually(
        || weir.json(""),
        |now| now["kafka_id"].is_string() && now["kafka_id"] == now["policy"]["kafka_id"],
    );
    assert_ne!(moved["kafka_id"], first_id);
    assert_eq!(moved["bootstrap"], json!([listener("sasl_ssl")]));

    assert_eq!(weir.admin.send("DELETE", "/api/v1/clusters/default", "").status, 204);
    weir.get("/topics").problem(404, "cluster_not_found");
    try_to_test(&weir, &Value::Null).problem(404, "cluster_not_found");
    assert_eq!(weir.admin.get("/api/v1/clusters").json()["items"], json!([]));
    let audit = weir.admin.get("/api/v1/audit").text();
    assert_mentions(audit, &["Register the cluster", "Change the connection of", "Remove the cluster"]);

    let without_password = with(login_of("weir", "sasl_ssl", "PLAIN"), "/sasl/password", Value::Null);
    assert_mentions(
        try_to_register(&weir, "default", &without_password).problem(400, "invalid_request"),
        &["needed"],
    );
    register(&weir, "default", &over_tls("ssl"));
    wait_until_reached(&weir, "default");
}

#[test]
fn a_bad_cluster_holds_up_no_other() {
    // It accepts connections and never answers, as a frozen broker does.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let frozen = json!([silent.local_addr().unwrap().to_string()]);
    let weir = Weir::start(&BRISK);
    register(&weir, "frozen", &json!({"bootstrap": frozen}));
    register(&weir, "frozen-tls", &with(over_tls("ssl"), "/bootstrap", frozen));
    register(&weir, "refused", &login("sasl_ssl", "SCRAM-SHA-512", "weir", "wrong"));
    register(&weir, "default", &login_of("weir", "sasl_ssl", "SCRAM-SHA-512"));
    wait_until_reached(&weir, "default");
    wait_for_complaint(&weir, "refused", &["invalid credentials"]);

    // Waiting for the frozen ones would take the live deadline of 20 seconds.
    for path in ["/api/v1/clusters", "/api/v1/search?search=a", "/api/v1/clusters/default/topics", "/metrics"]
    {
        let began = Instant::now();
        let answer = weir.admin.get(path);
        assert!(answer.status == 200 && began.elapsed() < Duration::from_secs(5), "{path}: {answer:?}");
    }
    wait_for_complaint(&weir, "frozen", &["did not answer"]);
    assert!(weir.items("/sampling-passes").len() > 3);
}

#[test]
fn another_cluster_at_the_same_address_is_not_changed_until_it_is_accepted() {
    let kafka = Kafka::start("3.3.2", &[]);
    let creation =
        |weir: &Weir| weir.preview("/topic-creations", json!({"name": "new", "partition_count": 1}));
    let weir = Weir::watching(&kafka.bootstrap);
    let unaware = Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1h"]).sampled();
    let [old_id, _] = [&weir, &unaware]
        .map(|weir| eventually(|| weir.json("")["policy"]["kafka_id"].take(), Value::is_string));
    let earlier = creation(&unaware);

    kafka.cluster.ask("replace", json!({}));
    wait_for_complaint(&weir, "default", &["cluster_id_changed", old_id.as_str().unwrap()]);
    assert_mentions(unaware.try_to_apply(&earlier).problem(409, "stale"), &["Another cluster"]);
    let blocked = creation(&weir);
    assert_eq!(each(array(&blocked["blockers"]), "code"), json!(["cluster_id_changed"]));
    weir.try_to_apply(&blocked).problem(409, "blocked");
    let test = tested(&weir, &Value::Null);
    assert_mentions(said(&test["notices"], "cluster_id_changed"), &[old_id.as_str().unwrap()]);
    assert!(weir.items("/topics?search=new").is_empty());

    send(&weir, "PATCH", "/policy", &json!({"kafka_id": "a guess"})).problem(400, "invalid_request");
    let accepted = send(&weir, "PATCH", "/policy", &json!({"kafka_id": test["kafka_id"]}));
    assert_eq!(accepted.json()["kafka_id"], test["kafka_id"]);
    weir.apply(&creation(&weir));
    assert_mentions(kafka.tool("topics", &["--list"]), &["new"]);
}
