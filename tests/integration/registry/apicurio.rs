//! Where a real Apicurio Registry differs from Confluent's. It needs Java 21, so only `scripts/test --all` runs this.

use serde_json::{Value, json};
use weir_tests::{SchemaRegistry, Weir};

use super::{avro, blockers, check, field, order_needing_country, order_with, path_of, record, start_weir};
use crate::records::schemas::binary;
use crate::{KAFKA, array, assert_mentions, each, said};

/// `message A { int32 id = 1; }` as a compiled descriptor, which is how Python's serializer registers it.
const COMPILED_PROTO: &str = "CgdhLnByb3RvIhIKAUESDQoCaWQYASABKAVSAWliBnByb3RvMw==";

#[test]
#[ignore = "it needs Java 21"]
fn weir_tells_the_truth_about_apicurio() {
    let registry = SchemaRegistry::apicurio();
    KAFKA.create_topic("apicurio-deleting", 1, json!({}));
    let weir = start_weir(&registry);
    a_subject_without_a_level_has_the_global_one(&registry, &weir);
    weir_judges_avro_with_references(&registry, &weir);
    a_compiled_proto_is_compared_by_field(&registry, &weir);
    records_with_a_global_id_block_a_deletion(&registry, &weir);
    the_list_goes_beyond_a_thousand(&registry);
}

fn a_subject_without_a_level_has_the_global_one(registry: &SchemaRegistry, weir: &Weir) {
    let subject = "levels";
    registry.register(subject, "AVRO", &order_with(&[]), &[]);
    assert_eq!(registry.level(Some(subject)).as_deref(), Some("NONE"));
    let level = || weir.items("/subjects?search=levels")[0]["compatibility"].clone();
    assert_eq!(level(), json!({"level": "backward", "inherited": true}));
    assert_eq!(weir.items("/subject-states")[0]["compatibility"], Value::Null);
    let breaking = avro(&order_needing_country());
    let refused = check(weir, subject, breaking.clone());
    assert_eq!(json!([refused["verdict"], refused["registry_messages"]]), json!(["incompatible", []]));
    assert_mentions(&refused["explanation"], &["`country` is new and has no default"]);

    // Its check holds a schema against every version if it is asked to, whatever the level is.
    registry.register(subject, "AVRO", &order_with(&["country"]), &[]);
    assert_eq!(check(weir, subject, breaking.clone())["verdict"], "compatible");
    let set = |body: Value| weir.apply(&weir.preview(&path_of(subject, "/compatibility-changes"), body));
    set(json!({"level": "backward_transitive"}));
    assert_eq!(check(weir, subject, breaking)["verdict"], "incompatible");
    set(json!({"level": "none"}));
    assert_eq!(level(), json!({"level": "none", "inherited": false}));
    set(json!({"inherit": true}));
    assert_eq!(level(), json!({"level": "backward", "inherited": true}));

    // With the global level none its check still says "incompatible", and it does not enforce its mode.
    registry.set_level(None, "NONE");
    registry.set_mode(None, "READONLY");
    let anything = weir.preview(&path_of(subject, "/registrations"), avro(r#""string""#));
    assert_eq!(blockers(&anything), json!([]));
    assert_mentions(said(&anything["notices"], "registry_mode"), &["does not enforce"]);
    weir.apply(&anything);
    assert_eq!(registry.versions(subject), [1, 2, 3]);
    registry.set_mode(None, "READWRITE");
    registry.set_level(None, "BACKWARD");
}

fn weir_judges_avro_with_references(registry: &SchemaRegistry, weir: &Weir) {
    registry.register("customer", "AVRO", &record("Customer", &[field("name", "string")]), &[]);
    let by = field("by", "Customer");
    registry.register(
        "visit",
        "AVRO",
        &record("Visit", std::slice::from_ref(&by)),
        &[("Customer", "customer", 1)],
    );
    let register = |added: Value| {
        let mut body = avro(&record("Visit", &[by.clone(), added]));
        body["references"] = json!([{"name": "Customer", "subject": "customer", "version": 1}]);
        weir.preview(&path_of("visit", "/registrations"), body)
    };
    assert_mentions(
        said(&register(field("page", "string"))["blockers"], "incompatible"),
        &["Weir's own", "`page`"],
    );
    weir.apply(&register(json!({"name": "page", "type": "string", "default": ""})));
    assert_eq!(registry.versions("visit"), [1, 2]);

    // It still reports a reference from a subject that is deleted softly, and gives that subject only by its ids.
    let delete = |subject: &str, permanent: bool| {
        weir.preview(&path_of(subject, "/deletions"), json!({"permanent": permanent}))
    };
    assert_eq!(blockers(&delete("customer", false)), json!(["referenced"]));
    weir.apply(&delete("visit", false));
    assert_eq!(each(&weir.items("/subjects?deleted=true"), "name"), json!(["visit"]));
    assert_mentions(&weir.json(&path_of("visit", ""))["text"], &["page"]);
    assert_eq!(blockers(&delete("customer", false)), json!([]));
    assert_mentions(said(&delete("customer", true)["blockers"], "referenced"), &["soft-deleted"]);
    weir.apply(&delete("visit", true));
    assert!(registry.versions_with_deleted("visit").is_empty());
}

fn a_compiled_proto_is_compared_by_field(registry: &SchemaRegistry, weir: &Weir) {
    registry.register("compiled", "PROTOBUF", COMPILED_PROTO, &[]);
    let schema = r#"syntax = "proto3"; message A { string id = 1; }"#;
    let checked = check(weir, "compiled", json!({"type": "protobuf", "schema": schema}));
    assert_eq!(
        json!([checked["verdict"], each(array(&checked["differences"]), "path")]),
        json!(["incompatible", ["A.id"]])
    );
}

fn records_with_a_global_id_block_a_deletion(registry: &SchemaRegistry, weir: &Weir) {
    let subject = "apicurio-deleting-value";
    // The subject "levels" has the same schema, and so the same id in Confluent's API.
    registry.register(subject, "AVRO", &order_with(&[]), &[]);
    let native = registry.url.replace("ccompat/v7", "registry/v2");
    let version =
        weir_tests::Http::new(&native).get(&format!("/groups/default/artifacts/{subject}/versions/1/meta"));
    let global_id = version.json()["globalId"].as_i64().unwrap().to_be_bytes();
    KAFKA.produce(
        "apicurio-deleting",
        json!([{"value": binary([&[0][..], &global_id[..], &[2][..]].concat())}]),
    );
    let deletion = weir.preview(&path_of(subject, "/deletions"), json!({"permanent": true}));
    assert_eq!(blockers(&deletion), json!(["records_use_schema"]));
}

fn the_list_goes_beyond_a_thousand(registry: &SchemaRegistry) {
    for index in 0..1001 {
        registry.register(&format!("many-{index:04}"), "AVRO", r#""int""#, &[]);
    }
    assert_eq!(array(&registry.api.get("/subjects").json()).len(), 1000);
    assert_eq!(start_weir(registry).json("/subjects?search=many-&details=false")["total"], 1001);
}
