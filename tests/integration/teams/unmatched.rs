//! A name, a path or a pattern that could never match is read as it was meant, or refused with the cause.

use serde_json::{Value, json};

use super::leaks::Hidden;
use super::{Caller, grant, start_weir};
use crate::assert_mentions;

#[test]
fn every_field_that_takes_a_name_refuses_one_that_can_never_match() {
    let weir = start_weir(&[]);
    let admin = Caller::admin(&weir);
    let acl = |field: &str, value: &str| {
        let mut entry = Hidden::acl("unmatched");
        entry[field] = value.into();
        ("POST ~/acl-changes", json!({"add": [entry]}))
    };
    let mask = |topics: &str, field: &str| {
        ("PUT ~/record-settings", json!({"masks": [{"topics": topics, "fields": [field]}]}))
    };
    let quota = |user: &str| {
        ("POST ~/quota-changes", json!({"entity": {"user": user}, "set": {"producer_byte_rate": 1}}))
    };
    let read = |line| (line, Value::Null);
    for ((line, body), cause) in [
        (acl("resource_name", "invoices, orders"), "several names"),
        (acl("resource_name", "pay*.eu"), "wildcard only as a whole"),
        (acl("resource_name", "pay ments"), "only letters"),
        (acl("principal", "User:a, User:b"), "several"),
        (acl("principal", "User:svc-*"), "*"),
        (acl("principal", "User:alice,bob"), "several"),
        (acl("principal", "User:User:alice"), "twice"),
        (mask("payments", "value.card, cvv"), "start each path"),
        (mask("payments", "value.items[0]"), "value.items[0]"),
        (mask("payments, orders", "value.card"), "one pattern"),
        (quota("svc-*"), "no wildcards"),
        (quota("a, b"), "several names"),
        (quota("User:svc"), "User:"),
        (
            ("POST ~/credential-changes", json!({"user": "a, b", "password": "long enough a password"})),
            "several names",
        ),
        (("PUT /teams/a", json!({"grants": [grant("viewer", "pay|orders")]})), "can never match"),
        (("PUT /teams/a", json!({"grants": [], "provider_groups": ["oncall-*"]})), "as plain text"),
        (
            ("POST /tokens", json!({"name": "a", "permissions": ["cluster:read"], "groups": ["a*, b*"]})),
            "several patterns",
        ),
        (
            ("PUT /alert-rules/a", json!({"measure": "lag", "warning": 1, "topics": ["^pay"]})),
            "can never match",
        ),
        (read("GET ~/state?topics=pay%3F"), "can never match"),
        (read("GET ~/quota-check?ip=localhost"), "not an IP address"),
        (
            read("GET ~/acl-decision?principal=User:a&operation=read&resource_type=topic&resource_name=pay*"),
            "wildcard",
        ),
    ] {
        let (method, path) = line.split_once(' ').unwrap();
        let answer = admin.call(method, path, body.clone());
        assert_eq!(answer.status, 400, "{line} {body}: {answer:?}");
        assert_mentions(answer.problem(400, "invalid_request"), &[cause]);
    }
    for certificate in ["CN=app,O=Acme\\, Inc.,C=US", "CN=*.example.org,O=Acme", "*.example.org"] {
        for (line, body) in [acl("principal", &format!("User:{certificate}")), quota(certificate)] {
            admin.ok("POST", line.trim_start_matches("POST "), body);
        }
    }
    let listed = json!({"role": "viewer", "clusters": ["default"], "topics": ["pay*, orders"], "groups": []});
    let team = admin.ok("PUT", "/teams/a", json!({"grants": [listed]}));
    assert_eq!(team["grants"][0]["topics"], json!(["pay*", "orders"]));
}
