//! Listing and changing ACL entries.

use serde_json::{Value, json};
use weir_tests::Kafka;

use super::{
    PassingAcls, acl, assert_blocked, assert_notes, assert_stale, preview_of, private_kafka, rows, start_weir,
};
use crate::{KAFKA, ZOOKEEPER_KAFKA, array, assert_mentions, said};

fn sorted(entries: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(Value::to_string);
    entries
}

/// The entries on resources whose names start so, as the witness reads them.
fn witnessed(kafka: &Kafka, prefix: &str) -> Vec<Value> {
    let all = kafka.witness.ask("acls", json!({}));
    sorted(
        array(&all)
            .iter()
            .filter(|entry| entry["resource_name"].as_str().unwrap().starts_with(prefix))
            .cloned(),
    )
}

fn create(entries: &[Value]) {
    KAFKA.witness.ask("create_acls", json!({"acls": entries}));
}

#[test]
fn entries_are_listed_and_filtered() {
    let entries = [
        "allow User:ann read topic acl-shown",
        "deny User:ann write topic acl-shown 10.0.0.7",
        "allow User:bob read group acl-shown*",
        "allow User:bob describe_tokens user acl-shown-user",
    ]
    .map(acl);
    create(&entries);
    let weir = start_weir(&KAFKA);
    let list = |filter: &str| sorted(weir.items(&format!("/acls?search=acl-shown&{filter}")));
    assert_eq!(list("limit=1"), witnessed(&KAFKA, "acl-shown"));
    for (filter, kept) in [
        ("principal=User:ann", &[0, 1][..]),
        ("permission=deny", &[1]),
        ("operation=read", &[0, 2]),
        ("host=10.0.0.7", &[1]),
        ("resource_type=user", &[3]),
        ("resource_name=acl-shown", &[0, 1, 2]),
        ("pattern=prefixed", &[2]),
        ("principal=User:bob&resource_type=topic", &[]),
    ] {
        assert_eq!(list(filter), sorted(kept.iter().map(|index| entries[*index].clone())), "{filter}");
    }
}

#[test]
fn a_change_says_who_gains_and_loses_and_can_be_undone() {
    let [read, write, group] = [
        "allow User:crm read topic acl-words",
        "allow User:crm write topic acl-words",
        "allow User:etl read group acl-words*",
    ]
    .map(acl);
    create(&[read.clone(), write.clone()]);
    let weir = start_weir(&KAFKA);
    let change = weir.preview("/acl-changes", json!({"add": [group, write], "remove": [read]}));
    let preview = preview_of(&change);
    assert_eq!(preview["losses"], json!(["User:crm loses READ on topic acl-words"]));
    assert_eq!(
        preview["gains"],
        json!([
            "User:etl gains READ on groups starting with acl-words",
            "User:etl gains DESCRIBE on groups starting with acl-words"
        ])
    );
    assert_eq!(
        rows(&preview["access"], &["principal", "before", "after"]),
        json!([
            ["User:crm", ["read", "write", "describe"], ["write", "describe"]],
            ["User:etl", [], ["read", "describe"]]
        ])
    );
    assert_notes(&change, "first_acl", &["groups starting with acl-words", "everyone else"]);
    assert_notes(&change, "already_present", &["WRITE"]);
    assert_eq!(change["confirmation"], "Add 1 ACL and remove 1");

    weir.apply(&change);
    assert_eq!(witnessed(&KAFKA, "acl-words"), sorted([group, write.clone()]));
    let undo = weir.preview_undo(&change);
    assert_notes(&undo, "last_acl", &["groups starting with acl-words"]);
    weir.apply(&undo);
    assert_eq!(witnessed(&KAFKA, "acl-words"), sorted([read, write]));
}

#[test]
fn a_removal_deletes_exactly_that_entry() {
    let doomed = acl("allow User:* all topic acl-exact");
    let neighbours = [
        "allow User:eve all topic acl-exact",
        "allow User:* read topic acl-exact",
        "allow User:* all topic acl-exact*",
        "allow User:* all topic acl-exact 10.0.0.7",
        "allow User:* all group acl-exact",
        "deny User:* all topic acl-exact",
    ]
    .map(acl);
    let _passing = PassingAcls::create(&KAFKA, &[&neighbours[..], std::slice::from_ref(&doomed)].concat());
    let weir = start_weir(&KAFKA);
    let removal = weir.apply(&weir.preview("/acl-changes", json!({"remove": [doomed]})));
    assert_eq!(witnessed(&KAFKA, "acl-exact"), sorted(neighbours));
    assert_blocked(
        &weir,
        &weir.preview_again(&removal),
        "acl_absent",
        &["ALLOW User:* ALL on topic acl-exact"],
    );
}

#[test]
fn a_deny_is_shown_to_override_and_makes_an_earlier_preview_stale() {
    create(&[acl("allow User:owner all topic acl-deny")]);
    let weir = start_weir(&KAFKA);
    let change = weir.preview("/acl-changes", json!({"add": [acl("allow User:web write topic acl-deny")]}));
    assert_eq!(change["confirmation"], Value::Null, "it takes no access away");
    create(&[acl("deny User:web all topic acl-den*")]);
    assert_stale(&weir, &change, &["DENY User:web ALL on topics starting with acl-den"]);
    assert_eq!(witnessed(&KAFKA, "acl-den").len(), 2);

    let again = weir.preview_again(&change);
    assert_eq!(preview_of(&again)["gains"], json!([]));
    assert_notes(&again, "deny_overrides_allow", &["DENY User:web ALL", "overrides ALLOW User:web WRITE"]);
}

#[test]
fn weir_warns_before_it_locks_itself_out() {
    let kafka = private_kafka();
    let weir = start_weir(&kafka);
    let [own, other] =
        ["allow User:ANONYMOUS all cluster kafka-cluster", "allow User:ops all cluster kafka-cluster"]
            .map(acl);
    let warning = |request| said(&weir.preview("/acl-changes", request)["notices"], "locks_weir_out");
    assert_mentions(warning(json!({"add": [other]})), &["lock itself out", "User:ANONYMOUS", "ALTER"]);
    assert_eq!(warning(json!({"add": [own, other]})), "");

    let _passing = PassingAcls::create(&kafka, &[own.clone(), other.clone()]);
    assert_mentions(warning(json!({"remove": [own]})), &["lock itself out"]);
    assert_mentions(
        warning(json!({"add": [acl("deny User:* alter cluster kafka-cluster 127.0.0.1")]})),
        &["ALTER"],
    );
    assert_eq!(warning(json!({"remove": [other]})), "");
}

#[test]
fn without_an_authorizer_the_brokers_reason_is_given() {
    let weir = start_weir(&ZOOKEEPER_KAFKA);
    for answer in [
        weir.get("/acls"),
        weir.get("/acl-decision?principal=User:app&operation=read&resource_type=topic&resource_name=orders"),
        weir.post("/acl-changes", json!({"add": [acl("allow User:app read topic orders")]})),
    ] {
        assert_mentions(
            answer.problem(422, "no_authorizer"),
            &["SECURITY_DISABLED", "No Authorizer is configured"],
        );
    }
}
