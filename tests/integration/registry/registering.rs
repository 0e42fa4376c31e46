//! Registering versions and setting levels.

use serde_json::{Value, json};
use weir_tests::{SchemaRegistry, Weir};

use super::{
    avro, blockers, check, counts, field, order_needing_country, order_with, path_of, produce, record,
    start_weir,
};
use crate::{KAFKA, array, assert_mentions, each, said};

#[test]
fn a_version_is_registered_only_as_it_was_previewed() {
    let registry = SchemaRegistry::start(&[]);
    let (topic, subject) = ("registry-orders", "registry-orders-value");
    KAFKA.create_topic(topic, 1, json!({}));
    registry.register(subject, "AVRO", &order_with(&[]), &[]);
    produce(&registry, topic, None, json!([{"id": 1}, {"id": 2}]));
    KAFKA.commit("registry-billing", &[(topic, 0, 1)]);
    let weir = start_weir(&registry);
    let path = path_of(subject, "/registrations");
    let register = |schema: &str| weir.preview(&path, avro(schema));

    let sentence = "`country` is new and has no default, so old records can't be read.";
    let breaking = register(&order_needing_country());
    let shown = &breaking["preview"]["schema_registration"];
    assert_mentions(said(&breaking["blockers"], "incompatible"), &["registry says", "backward", sentence]);
    assert_mentions(&shown["registry_messages"], &["READER_FIELD_MISSING_DEFAULT_VALUE"]);
    assert_eq!(each(array(&shown["differences"]), "message"), json!([sentence]));
    assert_eq!(
        json!([counts(shown), shown["topic"], shown["groups"]]),
        json!([[0, 2, 0], topic, ["registry-billing"]])
    );
    weir.try_to_apply(&breaking).problem(409, "blocked");
    assert_mentions(said(&register("{")["blockers"], "invalid_schema"), &["not valid Avro"]);
    assert_eq!(blockers(&register(&format!("\u{feff}{}\r\n", order_with(&[])))), json!(["nothing_to_do"]));
    assert_mentions(weir.post(&path, avro(" ")).problem(400, "invalid_request"), &["empty"]);

    let overtaken = register(&order_with(&["note"]));
    let relaxed = register(&order_with(&["gift"]));
    registry.set_level(Some(subject), "NONE");
    assert_mentions(
        weir.try_to_apply(&relaxed).problem(409, "stale"),
        &["level was backward and is now none"],
    );
    registry.set_level(Some(subject), "BACKWARD");
    registry.register(subject, "AVRO", &order_with(&["country"]), &[]);
    assert_mentions(weir.try_to_apply(&overtaken).problem(409, "stale"), &["latest version was 1"]);
    assert_eq!(registry.versions(subject), [1, 2]);

    // Version 2 always has a country, and version 1 never has.
    assert_eq!(check(&weir, subject, avro(&order_needing_country()))["verdict"], "compatible");
    registry.set_level(Some(subject), "BACKWARD_TRANSITIVE");
    let transitive = check(&weir, subject, avro(&order_needing_country()));
    assert_eq!(json!([transitive["verdict"], transitive["compared_version"]]), json!(["incompatible", 1]));

    let again = weir.preview_again(&overtaken);
    registry.requests();
    let applied = weir.apply(&again);
    assert_eq!(applied["as_applied"], Value::Null, "the records are not tried again");
    assert_eq!(registry.requests()["writes"]["POST /subjects/registry%2Dorders%2Dvalue/versions"], 1);
    assert_mentions(&registry.version(subject, 3)["schema"], &["note"]);
    assert_eq!(weir.audit_of(&applied)[0]["outcome"], "applied");
    let compared = weir.json(&path_of(subject, "/differences"));
    assert_eq!(
        json!([compared["from"], compared["to"], each(array(&compared["differences"]), "kind")]),
        json!([2, 3, ["added", "removed"]])
    );

    registry.set_mode(None, "READONLY");
    assert_mentions(said(&register(&order_with(&["tip"]))["blockers"], "registry_mode"), &["READONLY"]);
    registry.set_mode(None, "READWRITE");
    let unchecked = register(&order_with(&["tip"]));
    registry.fail(Some("error"));
    weir.post(&path, avro(&order_with(&["tip"]))).problem(503, "registry_unavailable");
    weir.try_to_apply(&unchecked).problem(503, "registry_unavailable");
    assert_eq!(registry.versions(subject), [1, 2, 3]);
}

#[test]
fn references_and_levels_work_under_any_name() {
    let registry = SchemaRegistry::start(&[]);
    let weir = start_weir(&registry);
    let (customer, subject) = (":.test:shop/customer é?", ":.test:registry-visits-value");
    let first = avro(&record("Customer", &[field("name", "string")]));
    weir.apply(&weir.preview(&path_of(customer, "/registrations"), first.clone()));
    assert_eq!(registry.versions(customer), [1]);
    let visit = |version: i64| {
        let mut body = avro(&record("Visit", &[field("by", "Customer")]));
        body["references"] = json!([{"name": "Customer", "subject": "shop/customer é?", "version": version}]);
        weir.preview(&path_of(subject, "/registrations"), body)
    };
    assert_mentions(said(&visit(2)["blockers"], "invalid_schema"), &["version 2", "does not have"]);
    weir.apply(&visit(1));
    assert_eq!(registry.version(subject, 1)["references"][0]["name"], "Customer");
    assert_mentions(
        weir.post("/subjects/a%0Ab/registrations", first).problem(400, "invalid_request"),
        &["control"],
    );

    let path = path_of(subject, "/compatibility-changes");
    assert_eq!(blockers(&weir.preview(&path, json!({"inherit": true}))), json!(["nothing_to_do"]));
    weir.post(&path, json!({"level": "full", "inherit": true})).problem(400, "invalid_request");
    let weaker = weir.preview(&path, json!({"level": "forward"}));
    assert_mentions(said(&weaker["notices"], "weaker_level"), &["can't read old records"]);
    assert_mentions(said(&weaker["notices"], "versions_not_judged_again"), &["already registered"]);
    assert_eq!(
        weaker["preview"]["compatibility_change"]["before"],
        json!({"level": "backward", "inherited": true})
    );
    let overtaken = weir.preview(&path, json!({"level": "full"}));
    weir.apply(&weaker);
    assert_eq!(registry.level(Some(subject)).as_deref(), Some("FORWARD"));
    weir.try_to_apply(&overtaken).problem(409, "stale");
    weir.apply(&weir.preview_undo(&weaker));
    assert_eq!(registry.level(Some(subject)), None);

    // The registry makes the change, and its answer is lost.
    let global = weir.preview("/schema-registry/compatibility-changes", json!({"level": "full_transitive"}));
    registry.fail(Some("cut"));
    weir.apply(&global);
    registry.fail(None);
    assert_eq!(weir.json("/schema-registry"), json!({"compatibility": "full_transitive"}));
    weir.apply(&weir.preview_undo(&global));
    assert_eq!(registry.level(None).as_deref(), Some("BACKWARD"));
}

#[test]
fn a_change_is_not_applied_to_a_registry_that_has_taken_the_place_of_the_previewed_one() {
    let subject = "replaced-value";
    let [previewed, other] = [(); 2].map(|()| SchemaRegistry::start(&[]));
    for registry in [&previewed, &other] {
        registry.register(subject, "AVRO", &order_with(&[]), &[]);
    }
    let weir = Weir::start(&["--live-deadline", "20s"]);
    let connection = |url: &str| json!({"bootstrap": [KAFKA.bootstrap], "schema_registry": {"url": url}});
    let cluster = json!({"name": "default", "connection": connection(&previewed.url)});
    weir.administer("POST", "/api/v1/clusters", cluster);
    let weir = weir.sampled();
    let changes = [
        weir.preview(&path_of(subject, "/registrations"), avro(&order_with(&["note"]))),
        weir.preview(&path_of(subject, "/compatibility-changes"), json!({"level": "none"})),
        weir.preview(&path_of(subject, "/deletions"), json!({})),
    ];

    weir.administer("PUT", "/api/v1/clusters/default/connection", connection(&other.url));
    let weir = weir.sampled();
    for change in &changes {
        assert_mentions(weir.try_to_apply(change).problem(409, "stale"), &["the registry's URL"]);
    }
    assert_eq!((other.versions(subject), other.level(Some(subject))), (vec![1], None));
}
