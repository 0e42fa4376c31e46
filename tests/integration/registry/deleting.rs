//! Deleting versions and subjects, and the search for records that still use them.

use serde_json::{Value, json};
use weir_tests::SchemaRegistry;

use super::{blockers, field, order_with, path_of, produce, record, start_weir};
use crate::records::schemas::{binary, framed};
use crate::{KAFKA, array, assert_mentions, each, said, text};

fn record_counts(change: &Value) -> Value {
    each(array(&change["preview"]["schema_deletion"]["versions"]), "record_count")
}

#[test]
fn a_version_is_deleted_for_good_only_if_no_retained_record_needs_it() {
    let registry = SchemaRegistry::start(&[]);
    let (topic, subject) = ("deleting-orders", "deleting-orders-value");
    KAFKA.create_topic(topic, 2, json!({}));
    let first = registry.register(subject, "AVRO", &order_with(&[]), &[]);
    produce(&registry, topic, None, json!([{"id": 1}, {"id": 2}]));
    let [by_header, _, unused] =
        ["a", "b", "c"].map(|name| registry.register(subject, "AVRO", &order_with(&[name]), &[]));
    let guid = text(&registry.version(subject, 3)["guid"]).replace('-', "");
    let guid = u128::from_str_radix(&guid, 16).unwrap().to_be_bytes();
    let with_header =
        |id: Value| json!({"partition": 1, "value": binary([2, 0]), "headers": [["__value_schema_id", id]]});
    let headed = [framed(by_header, b""), binary([&[1][..], &guid[..]].concat())].map(with_header);
    KAFKA.produce(topic, json!(headed));
    KAFKA.commit("deleting-billing", &[(topic, 0, 1)]);
    let weir = start_weir(&registry);
    let delete = |body: Value| weir.preview(&path_of(subject, "/deletions"), body);

    let whole = delete(json!({"permanent": true}));
    let shown = &whole["preview"]["schema_deletion"];
    assert_mentions(
        said(&whole["blockers"], "records_use_schema"),
        &["version 1 (2 records)", "never be read"],
    );
    assert_eq!(record_counts(&whole), json!([2, 1, 1, 0]));
    assert_eq!(shown["versions"][2]["example"], json!({"topic": topic, "partition": 1, "offset": 1}));
    let coverage = &shown["coverage"][0];
    assert_eq!(
        json!([coverage["examined"], coverage["complete"], shown["groups"]]),
        json!([4, true, ["deleting-billing"]])
    );
    weir.try_to_apply(&whole).problem(409, "blocked");

    // A record that comes after the preview is found when it is applied.
    let late = delete(json!({"version": 4, "permanent": true}));
    assert_eq!(json!([blockers(&late), late["confirmation"]]), json!([[], "Permanently delete 1 version"]));
    assert!(!late["effects"].to_string().contains("deletes_records"), "{late}");
    KAFKA.produce(topic, json!([{"partition": 1, "key": framed(unused, &[2, 0])}]));
    assert_mentions(weir.try_to_apply(&late).problem(409, "stale"), &["version 4 (1 record)"]);
    KAFKA.truncate(topic, 1, 3);
    let applied = weir.apply(&weir.preview_again(&late));
    assert_eq!((array(&applied["steps"]).len(), registry.versions_with_deleted(subject)), (2, vec![1, 2, 3]));

    let soft = delete(json!({"version": 1}));
    assert_mentions(said(&soft["notices"], "records_use_schema"), &["stay readable"]);
    weir.apply(&soft);
    let page = weir.json(&path_of(subject, "?version=1"));
    assert_eq!(json!([page["versions"], page["deleted_versions"], page["id"]]), json!([[2, 3], [1], first]));
    assert_eq!(blockers(&delete(json!({"version": 1}))), json!(["nothing_to_do"]));
    assert_eq!(blockers(&delete(json!({"version": 1, "permanent": true}))), json!(["records_use_schema"]));
    assert_eq!(registry.register("deleting-archive-value", "AVRO", &order_with(&[]), &[]), first);
    let shared = delete(json!({"version": 1, "permanent": true}));
    assert_eq!(blockers(&shared), json!(["records_use_schema"]));
    let topicless =
        weir.preview(&path_of("deleting-archive-value", "/deletions"), json!({"permanent": true}));
    assert_mentions(&topicless["effects"], &["deletes_records"]);
    KAFKA.truncate(topic, 0, KAFKA.watermarks(topic, "end")[0]);
    let shared = weir.preview_again(&shared);
    assert_eq!(array(&weir.apply(&shared)["steps"]).len(), 1);
    assert_eq!(registry.versions_with_deleted(subject), [2, 3]);
    weir.post(&path_of(subject, "/deletions"), json!({"version": 1})).problem(404, "subject_not_found");

    let overtaken = delete(json!({}));
    registry.register(subject, "AVRO", &order_with(&["d"]), &[]);
    weir.try_to_apply(&overtaken).problem(409, "stale");
}

#[test]
fn references_block_a_deletion_and_an_unsearched_one_counts_as_deleting_records() {
    let registry = SchemaRegistry::start(&[]);
    let (topic, subject) = ("deleting-events", "deleting-events-shop.Visit");
    KAFKA.create_topic(topic, 1, json!({}));
    registry.register("shop.Customer", "AVRO", &record("Customer", &[field("name", "string")]), &[]);
    let visit = record("Visit", &[field("by", "Customer")]);
    let id = registry.register(subject, "AVRO", &visit, &[("Customer", "shop.Customer", 1)]);
    KAFKA.produce(topic, json!([{"value": framed(id, b"\x06Ada")}]));
    let weir = start_weir(&registry);
    let delete = |subject: &str, permanent: bool| {
        weir.preview(&path_of(subject, "/deletions"), json!({"permanent": permanent}))
    };

    assert_mentions(
        said(&delete("shop.Customer", false)["blockers"], "referenced"),
        &["version 1 of", subject],
    );
    assert_eq!(blockers(&delete(subject, true)), json!(["records_use_schema"]));
    weir.apply(&delete(subject, false));
    assert_eq!(each(&weir.items("/subjects"), "name"), json!(["shop.Customer"]));
    assert_eq!(each(&weir.items("/subjects?deleted=true"), "name"), json!([subject]));
    assert_mentions(said(&delete("shop.Customer", true)["blockers"], "referenced"), &["soft-deleted"]);
    assert_eq!(record_counts(&delete(subject, true)), json!([1]));
    KAFKA.truncate(topic, 0, 1);
    weir.apply(&delete(subject, true));
    assert!(registry.versions_with_deleted(subject).is_empty());

    let policy = json!({"approval_required_for": ["deletes_records"]});
    weir.administer("PATCH", "/api/v1/clusters/default/policy", policy);
    let unsearched = delete("shop.Customer", true);
    assert_mentions(
        said(&unsearched["notices"], "search_incomplete"),
        &["no records were checked", "never be read"],
    );
    assert_eq!(json!([record_counts(&unsearched), unsearched["needs_approval"]]), json!([[null], true]));
    assert_eq!(delete("shop.Customer", false)["needs_approval"], false);
}
