//! The list of subjects, and the states that a file is compared with.

use serde_json::{Value, json};
use weir_tests::{SchemaRegistry, eventually};

use super::{avro, order_with, path_of, start_weir};
use crate::{KAFKA, array, assert_mentions, each, said};

#[test]
fn a_small_registry_is_listed_as_it_is_and_a_large_one_without_crawling_it() {
    let registry = SchemaRegistry::start(&[]);
    let subject = "listing-orders-value";
    KAFKA.create_topic("listing-orders", 1, json!({}));
    registry.register(subject, "AVRO", &order_with(&[]), &[]);
    registry.register(subject, "AVRO", &order_with(&["note"]), &[]);
    registry.set_level(Some(subject), "FULL");
    let weir = start_weir(&registry);
    assert_eq!(registry.requests()["paths"], json!({}));
    let listed = json!({
        "name": subject, "uploaded": false, "schema_type": "avro", "version_count": 2, "latest_version": 2,
        "compatibility": {"level": "full", "inherited": false}, "topic": "listing-orders",
    });
    assert_eq!(weir.items("/subjects?topic=listing-orders"), [listed]);
    registry.register("listing-note", "JSON", r#"{"type": "string"}"#, &[]);
    let note = eventually(|| weir.items("/subjects?search=note"), |items| !items.is_empty()).remove(0);
    assert_eq!(
        json!([note["schema_type"], note["compatibility"], note["topic"]]),
        json!(["json_schema", {"level": "backward", "inherited": true}, null])
    );

    let states = weir.items("/subject-states?subjects=listing-*,other&limit=1");
    assert_eq!(each(&states, "compatibility"), json!([null, "full"]));
    assert_eq!(states[1]["schema"], registry.version(subject, 2)["schema"]);

    registry.fill(1500, 1);
    eventually(|| weir.json("/subjects?details=false")["total"].take(), |total| *total == 1502);
    registry.requests();
    let page = weir.json("/subjects?search=topic-0070&details=true");
    assert_eq!(each(array(&page["items"]), "version_count"), json!(vec![1; 10]));
    assert!(page["sampled_at"].is_string(), "{page}");
    let asked = registry.requests();
    assert!(asked["paths"].as_object().unwrap().len() <= 32, "{asked}");
    assert_eq!(weir.items("/subjects?details=false&limit=500").len(), 1502);

    weir.apply(
        &weir.preview(&path_of("topic-00700-value", "/compatibility-changes"), json!({"level": "none"})),
    );
    weir.apply(&weir.preview(&path_of("topic-00700-key", "/registrations"), avro(r#""long""#)));
    let levels = each(&weir.items("/subjects?search=topic-00700"), "compatibility");
    assert_eq!(each(array(&levels), "level"), json!(["backward", "none"]));

    registry.fail(Some("error"));
    let stale = eventually(|| weir.json("/subjects?search=topic-00700"), |page| page["total"] == Value::Null);
    assert_mentions(
        said(&stale["notices"], "subjects_incomplete"),
        &["503", "last time that Weir could read"],
    );
    assert_eq!(array(&stale["items"]).len(), 2);
    weir.get("/subject-states").problem(503, "registry_unavailable");
}
