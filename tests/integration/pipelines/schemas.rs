//! `weir schemas`, and subjects in a desired state.

use serde_json::{Value, json};
use weir_tests::SchemaRegistry;

use super::Workspace;
use crate::records::schemas::{framed, weir_with};
use crate::{KAFKA, assert_mentions};

fn record(name: &str, fields: Value) -> String {
    format!("{:#}", json!({"type": "record", "name": name, "fields": fields}))
}

#[test]
fn a_schema_is_checked_against_real_records_registered_and_deleted() {
    let registry = SchemaRegistry::start(&[]);
    let subject = "cli-schema-value";
    let id = json!({"name": "id", "type": "long"});
    let first = registry.register(subject, "AVRO", &record("Order", json!([id])), &[]);
    KAFKA.create_topic("cli-schema", 1, json!({}));
    KAFKA.produce("cli-schema", json!([{"value": framed(first, &[14])}]));
    let weir = weir_with(json!({"schema_registry": {"url": registry.url}}));
    let workspace = Workspace::new(&weir);
    let run =
        |code, line: &str| workspace.run(code, &format!("schemas {}", line.replace("SUBJECT", subject)));

    let optional = record("Order", json!([id, {"name": "country", "type": "string", "default": ""}]));
    workspace.save("optional.avsc", format!("\u{feff}{}", optional.replace('\n', "\r\n")));
    workspace.save("required.avsc", record("Order", json!([id, {"name": "country", "type": "string"}])));
    workspace.save("broken.avsc", "{");
    run(0, "check optional.avsc --subject SUBJECT");
    assert_mentions(
        run(6, "check required.avsc --subject SUBJECT").0,
        &["incompatible", "country", "default"],
    );
    assert_mentions(run(6, "check broken.avsc --subject SUBJECT").0, &["invalid"]);
    assert_mentions(run(5, "register required.avsc --subject SUBJECT --yes").0, &["country", "Blocked"]);
    assert_eq!(registry.versions(subject), [1]);
    run(0, "register optional.avsc --subject SUBJECT --yes");
    assert_mentions(run(0, "diff SUBJECT").0, &["country", "added"]);
    workspace.save("shown.avsc", run(0, "show SUBJECT").0);
    assert_mentions(run(0, "check shown.avsc --subject SUBJECT").0, &["registered"]);

    // The registry compares it only with version 2, and the topic has a record of version 1.
    assert_mentions(run(6, "check required.avsc --subject SUBJECT").1, &["can't read 1 of the records"]);
    run(0, "compatibility SUBJECT --level NONE --yes");
    assert_eq!(registry.level(Some(subject)).as_deref(), Some("NONE"));
    assert_mentions(run(0, "check required.avsc --subject SUBJECT").1, &["warning", "can't read 1"]);
    run(0, "compatibility SUBJECT --inherit --yes");
    assert_eq!(run(0, "compatibility SUBJECT").0, "backward (global)\n");
    assert_mentions(run(0, "list --topic cli-schema").0, &[subject, "avro"]);

    run(0, "delete SUBJECT --version 1 --yes");
    let (review, _) = run(5, "delete SUBJECT --version 1 --permanent --yes");
    assert_mentions(review, &["cli-schema-0 at offset 0", "Blocked"]);
    assert_eq!((registry.versions(subject), registry.versions_with_deleted(subject)), (vec![2], vec![1, 2]));

    registry.fail(Some("error"));
    run(1, "check required.avsc --subject SUBJECT");
}

#[test]
fn subjects_move_to_a_registry_that_numbers_their_versions_otherwise() {
    let registry = SchemaRegistry::start(&[]);
    let name = json!({"name": "name", "type": "string"});
    let oldest = record("Customer", json!([name, {"name": "fax", "type": "string"}]));
    registry.register("old-customer", "AVRO", &oldest, &[]);
    registry.register("old-customer", "AVRO", &record("Customer", json!([name])), &[]);
    let order = record("Order", json!([{"name": "customer", "type": "Customer"}]));
    registry.register("old-order", "AVRO", &order, &[("Customer", "old-customer", 2)]);
    registry.set_level(Some("old-order"), "FULL");
    let weir = weir_with(json!({"schema_registry": {"url": registry.url}}));
    let workspace = Workspace::new(&weir);

    let (exported, _) = workspace.run(0, "export --subjects old-*");
    workspace.save("old.yaml", &exported);
    assert_mentions(workspace.run(0, "plan old.yaml --prune").0, &["No changes"]);
    assert_mentions(workspace.run(4, "export --connectors *").1, &["no Connect cluster"]);

    // Under new names they start at version 1, as they would in another registry.
    workspace.save("new.yaml", exported.replace("old-", "new-"));
    assert_mentions(
        workspace.run(8, "plan new.yaml --out plan.json").0,
        &["once new-customer has its new version"],
    );
    assert_mentions(workspace.run(8, "apply --plan plan.json --yes").1, &["weir plan again"]);
    workspace.run(0, "apply new.yaml --yes");
    assert_eq!(
        registry.version("new-order", 1)["references"],
        json!([{"name": "Customer", "subject": "new-customer", "version": 1}])
    );
    assert_eq!(registry.level(Some("new-order")).as_deref(), Some("FULL"));
    workspace.run(0, "plan new.yaml");

    workspace.save("customer.avsc", &oldest);
    workspace.save("older.yaml", "subjects: [{name: old-customer, file: customer.avsc}]");
    assert_mentions(workspace.run(5, "plan older.yaml").0, &["as version 1, but its latest version is 2"]);
    workspace
        .save("breaking.yaml", "subjects: [{name: new-customer, file: customer.avsc, compatibility: none}]");
    workspace.run(0, "apply breaking.yaml --yes");
    assert_eq!(registry.versions("new-customer"), [1, 2]);
    workspace.run(0, "plan breaking.yaml");

    workspace.save("old.yaml", "scope: {subjects: [old-*]}\nsubjects: []");
    workspace.run(0, "apply old.yaml --prune --yes");
    assert!(registry.versions("old-order").is_empty() && registry.versions("old-customer").is_empty());
    assert_eq!(registry.versions_with_deleted("old-customer"), [1, 2]);
    assert_eq!(registry.versions("new-order"), [1]);
}
