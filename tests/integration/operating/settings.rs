use serde_json::json;
use weir_tests::{Kafka, Weir, eventually};

use crate::{KAFKA, assert_mentions};

#[test]
fn a_broker_all_brokers_and_a_group_are_configured_and_put_back() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (path, entity, name, value) in [
        ("/brokers/1/config-changes", "brokers --entity-name 1", "log.cleaner.backoff.ms", "16000"),
        ("/broker-config-changes", "brokers --entity-default", "log.cleaner.io.buffer.size", "600000"),
        (
            "/groups/configured/config-changes",
            "groups --entity-name configured",
            "consumer.session.timeout.ms",
            "50000",
        ),
    ] {
        let witnessed = || {
            KAFKA.tool("configs", &Vec::from_iter(format!("--describe --entity-type {entity}").split(' ')))
        };
        let change = weir.apply(&weir.preview(path, json!({"set": {name: value}})));
        assert_mentions(witnessed(), &[&format!("{name}={value}")]);
        assert_mentions(&weir.preview(path, json!({"set": {name: "soon"}}))["blockers"], &["rejected"]);
        assert_mentions(
            weir.post(path, json!({"set": {"no.such": "1"}})).problem(400, "invalid_request"),
            &["no.such"],
        );
        weir.apply(&weir.preview_undo(&change));
        eventually(witnessed, |described| !described.contains(name));
    }
    assert!(
        weir.items("/groups/configured/config")
            .iter()
            .any(|setting| setting["name"] == "consumer.session.timeout.ms")
    );
    assert_mentions(
        &weir.preview("/brokers/1/config-changes", json!({"set": {"node.id": "7"}}))["blockers"],
        &["rejected"],
    );
    let refusal = weir
        .post("/brokers/1/config-changes", json!({"set": {"listener.name.x.ssl.key.password": "hunter2"}}))
        .problem(400, "invalid_request");
    assert!(refusal.contains("secret") && !refusal.contains("hunter2"), "{refusal}");
}

#[test]
fn a_retention_in_hours_is_compared_as_milliseconds_also_beneath_an_override() {
    let kafka = Kafka::start(Kafka::NEWEST, &[]);
    let weir = Weir::watching(&kafka.bootstrap);
    let judged = |path, request| {
        let change = weir.preview(path, request);
        let row = &change["preview"]["broker_config_change"]["settings"][0];
        json!([row["before"], row["after"], change["effects"][0] == "deletes_records"])
    };
    let all = "/broker-config-changes";
    let one = "/brokers/1/config-changes";
    let week = "604800000";
    let set = |ms: &str| json!({"set": {"log.retention.ms": ms}});
    let removal = json!({"remove": ["log.retention.ms"]});
    assert_eq!(judged(all, set("999999999")), json!([week, "999999999", false]));
    weir.apply(&weir.preview(one, set("2592000000")));
    assert_eq!(judged(all, set("1000")), json!([week, "1000", true]));
    assert_eq!(judged(one, removal.clone()), json!(["2592000000", week, true]));
    weir.apply(&weir.preview(all, set("1000")));
    assert_eq!(judged(all, removal), json!(["1000", week, false]));
}
