//! What roles give, and on which names.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{Caller, assert_forbidden, give, grant, person, reading_group, start_weir};
use crate::{KAFKA, assert_mentions};

#[test]
fn roles_are_built_in_or_defined() {
    let weir = Weir::start(&[]);
    let admin = Caller::admin(&weir);
    let define = |name, permission| admin.call("PUT", name, json!({"permissions": [permission]}));
    assert_eq!(
        define("/roles/reader", "record:read").json()["permissions"],
        json!(["cluster:read", "destination:read", "record:read"])
    );
    assert_eq!(admin.list("/roles", "name"), json!(["administrator", "operator", "reader", "viewer"]));
    define("/roles/viewer", "record:read").problem(409, "built_in");
    for refused in ["weir:administer", "record:raed"] {
        assert_mentions(define("/roles/other", refused).problem(400, "invalid_request"), &[refused]);
    }
    let team = admin.call("PUT", "/teams/typo", json!({"grants": [grant("raeder", "*")]}));
    assert_mentions(team.problem(400, "invalid_request"), &["grants[0].role"]);

    person(&weir, "ada", &[grant("reader", "*")]);
    assert_mentions(admin.call("DELETE", "/roles/reader", Value::Null).problem(409, "in_use"), &["ada"]);
    give(&weir, "ada", &[]);
    admin.ok("DELETE", "/roles/reader", Value::Null);
}

#[test]
fn reading_records_is_apart_from_seeing_a_topic() {
    ["read-open", "read-closed"].into_iter().for_each(|name| reading_group(&KAFKA, name));
    let weir = start_weir(&[]);
    let define =
        |permission| Caller::admin(&weir).ok("PUT", "/roles/own", json!({"permissions": [permission]}));
    define("record:read");
    let ada = person(&weir, "ada", &[grant("viewer", "read-*"), grant("own", "*-open")]);
    assert_eq!(ada.list("~/topics?search=read-", "name"), json!(["read-closed", "read-open"]));
    assert_eq!(ada.list("~/topics/read-open/records?from=earliest&limit=2", "offset"), json!([0, 1]));
    for path in ["records", "partitions/0/records/0", "partitions/0/records/0/value"] {
        assert_forbidden(ada.get(&format!("~/topics/read-closed/{path}")), &["record:read", "read-closed"]);
    }
    define("destination:read");
    assert_forbidden(ada.get("~/topics/read-open/records"), &["record:read"]);
    give(&weir, "ada", &[]);
    assert_eq!(ada.list("/clusters", "name"), json!([]));
}

#[test]
fn two_grants_do_not_combine_into_more_than_either() {
    let names = ["mix-a", "mix-b", "mix-c"];
    names.into_iter().for_each(|name| reading_group(&KAFKA, name));
    let weir = start_weir(&[]);
    let on = |cluster: &str, topics: &str, groups: &str| -> Value {
        json!({"role": "operator", "clusters": [cluster], "topics": [topics], "groups": [groups]})
    };
    let ada = person(&weir, "ada", &[grant("viewer", "*"), grant("operator", "mix-a"), on("test", "*", "*")]);
    assert_eq!(names.map(|name| ada.try_shift(name).status), [201, 403, 403]);
    assert_forbidden(ada.get("~/topics/mix-b/records"), &["record:read"]);
    let others = Caller::admin(&weir).shift("mix-c");
    assert_forbidden(ada.act_on(&others, "apply", json!({})), &["subscription:seek", "mix-c"]);

    // Her own group on any topic, and any group on her own topic.
    give(&weir, "ada", &[on("default", "*", "mix-a"), on("default", "mix-b", "*")]);
    assert_eq!(names.map(|name| ada.try_shift(name).status), [201, 201, 403]);
    assert_forbidden(ada.act_on(&others, "apply", json!({})), &["subscription:seek", "in one grant"]);
    assert_forbidden(ada.approve(&others), &["change:approve"]);
    assert_forbidden(ada.call("POST", "~/groups/mix-c/deletions", json!({})), &["subscription:delete"]);
    assert_eq!(KAFKA.committed("mix-c"), [2]);
}
