//! What teams may do to subjects, and what a trial may tell them.

use serde_json::{Value, json};
use weir_tests::{Answer, Http, SchemaRegistry};

use super::{avro, counts, field, order_with, path_of, produce, record, start_weir};
use crate::records::schemas::set;
use crate::{KAFKA, array, assert_mentions, each, said, text};

fn get(caller: &Http, path: &str) -> Answer {
    caller.get(&format!("/api/v1/clusters/default{path}"))
}

fn post(caller: &Http, path: &str, body: &Value) -> Answer {
    caller.post(&format!("/api/v1/clusters/default{path}"), body)
}

#[test]
fn a_subject_has_its_topics_rights_and_a_trial_needs_the_right_to_every_value() {
    let registry = SchemaRegistry::start(&[]);
    let (topic, subject, rival) = ("schema-team-orders", "schema-team-orders-value", "schema-rival-value");
    KAFKA.create_topic(topic, 1, json!({}));
    registry.register(subject, "AVRO", &order_with(&[]), &[]);
    produce(&registry, topic, None, json!([{"id": 1}]));
    KAFKA.commit("schema-rival-group", &[(topic, 0, 1)]);
    registry.register(rival, "AVRO", &record("Rival", &[field("order", "Order")]), &[("Order", subject, 1)]);
    let weir = start_weir(&registry);
    let own = "schema-team-*";
    let writer = weir.user_with("writer", &[("schema:write", own), ("schema:delete", own)]);
    let reader =
        weir.user_with("reader", &[("schema:read", own), ("record:read", own), ("change:read", own)]);
    let body = avro(&order_with(&["note"]));

    for list in ["/subjects", "/subject-states"] {
        assert_eq!(each(array(&get(&writer, list).json()["items"]), "name"), json!([subject]));
    }
    get(&writer, &path_of(rival, "/differences")).problem(404, "subject_not_found");
    for (route, body) in [
        ("/checks", &body),
        ("/registrations", &body),
        ("/compatibility-changes", &json!({"level": "none"})),
        ("/deletions", &json!({})),
    ] {
        post(&writer, &path_of(rival, route), body).problem(404, "subject_not_found");
    }
    let global = post(&writer, "/schema-registry/compatibility-changes", &json!({"level": "none"}));
    assert_mentions(global.problem(403, "forbidden"), &["every topic"]);
    post(&reader, &path_of(subject, "/registrations"), &body).problem(403, "forbidden");
    let mut borrowing = avro(&record("Order", &[field("rival", "Rival")]));
    borrowing["references"] = json!([{"name": "Rival", "subject": rival, "version": 1}]);
    assert_mentions(
        &post(&writer, &path_of(subject, "/checks"), &borrowing).json()["explanation"],
        &["may not see"],
    );
    registry.register("shop.Money", "AVRO", &record("Money", &[field("cents", "long")]), &[]);
    let priced = record("Price", &[field("amount", "Money")]);
    registry.register("schema-team-prices-value", "AVRO", &priced, &[("Money", "shop.Money", 1)]);
    let mut sharing = avro(&priced);
    sharing["references"] = json!([{"name": "Money", "subject": "shop.Money", "version": 1}]);
    let shared = post(&writer, &path_of("schema-team-prices-value", "/checks"), &sharing).json();
    assert_eq!(shared["verdict"], "registered");
    let deletion = post(&writer, &path_of(subject, "/deletions"), &json!({}));
    assert_mentions(said(&deletion.json()["blockers"], "referenced"), &["1 other schema"]);
    assert!(!deletion.text().contains("rival"), "{deletion:?}");

    let checked_by = |caller: &Http| post(caller, &path_of(subject, "/checks"), &body).json();
    let shown_to = |caller: &Http, change: &Value| {
        get(caller, &format!("/changes/{}", text(&change["id"]))).json()["preview"]["schema_registration"]
            .take()
    };
    assert_eq!(counts(&checked_by(&reader)), json!([1, 0, 0]));
    assert_mentions(said(&checked_by(&writer)["notices"], "no_trial"), &["record:read"]);
    let change = weir.preview(&path_of(subject, "/registrations"), body.clone());
    assert_eq!(counts(&shown_to(&reader, &change)), json!([1, 0, 0]));
    let changes_to = |subject: &str| each(&weir.items(&format!("/changes?subject={subject}")), "kind");
    assert_eq!(changes_to(subject), json!(["schema_registration", "schema_deletion"]));
    assert_eq!(changes_to(rival), json!([]));
    let shown = shown_to(&writer, &change);
    assert_eq!(json!([shown["verdict"], shown["trial"], shown["groups"]]), json!(["compatible", null, []]));

    set(&weir, json!({"masks": [{"topics": topic, "fields": ["value.id"]}]}));
    assert_mentions(said(&checked_by(&reader)["notices"], "no_trial"), &["record:unmask"]);
    let unmasked = weir.preview_again(&change);
    assert_eq!(counts(&unmasked["preview"]["schema_registration"]), json!([1, 0, 0]));
    assert_mentions(said(&shown_to(&reader, &unmasked)["notices"], "trial_hidden"), &["record:unmask"]);
    assert_mentions(each(&weir.items("/audit"), "summary"), &["to test a schema, without its masks"]);
}
