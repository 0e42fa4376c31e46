//! Users, their passwords and sessions, and the administrator who must remain.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{Caller, PASSWORD, command, everywhere, give, grant, person, sign_in};
use crate::{array, assert_mentions, assert_omits, each};

const NEW_PASSWORD: &str = "another long password";

fn assert_signed_out(caller: &Caller) {
    caller.get("/clusters").problem(401, "unauthenticated");
}

#[test]
fn a_new_password_or_disabling_ends_sessions() {
    let weir = Weir::start(&[]);
    let admin = Caller::admin(&weir);
    let ada = person(&weir, "ada", &[grant("viewer", "*")]);
    let open = |password| Caller::signed_in(&weir, &sign_in(&weir.anonymous, " Ada", password));
    let elsewhere = open(PASSWORD);
    let token = ada.new_token(json!({"permissions": ["cluster:read"]}));
    let pipeline = Caller::bearing(&weir, &token);
    let change = |current| {
        ada.call("POST", "/account/password", json!({"current_password": current, "password": NEW_PASSWORD}))
    };
    assert_mentions(change("a guess").problem(400, "invalid_request"), &["current_password"]);
    assert_eq!(change(PASSWORD).status, 204);
    assert_signed_out(&elsewhere);
    assert_eq!([&ada, &pipeline].map(|caller| caller.get("/clusters").status), [200, 200]);
    sign_in(&weir.anonymous, "ada", PASSWORD).problem(401, "sign_in_failed");

    admin.ok("PATCH", "/users/ada", json!({"disabled": true}));
    [&ada, &pipeline].into_iter().for_each(assert_signed_out);
    assert_mentions(
        sign_in(&weir.anonymous, "ada", NEW_PASSWORD).problem(401, "sign_in_failed"),
        &["disabled"],
    );
    admin.ok("PATCH", "/users/ada", json!({"disabled": false}));
    assert_signed_out(&ada);

    let ada = open(NEW_PASSWORD);
    admin.ok("PATCH", "/users/ada", json!({"password": PASSWORD}));
    assert_signed_out(&ada);

    let ada = open(PASSWORD);
    admin.ok("DELETE", "/users/ada", Value::Null);
    let namesake = admin.ok("POST", "/users", json!({"name": "ada"}));
    assert_eq!((&namesake["teams"], &namesake["sign_in"]), (&json!([]), &json!("none")));
    [&ada, &pipeline].into_iter().for_each(assert_signed_out);
    for taken in ["ADA", "Admin"] {
        admin.call("POST", "/users", json!({"name": taken})).problem(409, "name_taken");
    }
}

#[test]
fn the_last_administrator_stays() {
    let weir = Weir::start(&[]);
    let root = person(&weir, "root", &[everywhere("administrator")]);
    // Neither of these could take over.
    person(&weir, "local", &[grant("administrator", "*")]).get("/users").problem(403, "forbidden");
    root.ok("POST", "/users", json!({"name": "robot"}));
    give(&weir, "robot", &[everywhere("administrator")]);
    for (method, path, body) in [
        ("DELETE", "/users/root", Value::Null),
        ("PATCH", "/users/root", json!({"disabled": true})),
        ("DELETE", "/teams/root", Value::Null),
        ("PUT", "/teams/root", json!({"grants": [everywhere("administrator")]})),
        ("PUT", "/teams/root", json!({"members": ["root"], "grants": [grant("administrator", "*")]})),
    ] {
        root.call(method, path, body).problem(409, "last_administrator");
    }
    assert_eq!(root.list("/audit?actor=root&action=team_change", "id"), json!([]));

    let other = person(&weir, "other", &[everywhere("administrator")]);
    let admin = Caller::admin(&weir);
    let mut statuses = std::thread::scope(|scope| {
        ["/users/root", "/users/other"]
            .map(|path| scope.spawn(|| admin.call("DELETE", path, Value::Null).status))
            .map(|thread| thread.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [204, 409]);
    assert_eq!([root, other].iter().filter(|left| left.get("/users").status == 200).count(), 1);
}

#[test]
fn guessing_is_limited_without_locking_the_owner_out() {
    let weir = Weir::start(&[]);
    person(&weir, "ada", &[]);
    // These tests come from loopback, as a proxy on the same machine does.
    let from = |addresses: &str| weir.anonymous.with("X-Forwarded-For", addresses);
    let guess =
        |round| sign_in(&from(&format!("192.0.2.{round}, 203.0.113.7")), "ada", "a wrong guess").status;
    let allowed = (0..40).take_while(|round| guess(*round) == 401).count();
    assert!((10..40).contains(&allowed), "{allowed} guesses, whatever the sender wrote in the header");
    let limited = (0..5).map(|_| sign_in(&from("203.0.113.7"), "ADA", PASSWORD)).find(|it| it.status != 200);
    assert_mentions(limited.unwrap().problem(429, "rate_limited"), &["Try again in"]);
    assert_eq!(sign_in(&from("203.0.113.8"), "ada", PASSWORD).status, 200);
    let failures = Caller::admin(&weir).list("/audit?outcome=failed", "summary");
    assert_eq!(failures, json!(vec!["Sign in from 203.0.113.7"; allowed]));
}

#[test]
fn a_command_recovers_the_administrator_while_weir_runs() {
    let dir = tempfile::tempdir().unwrap();
    let (succeeded, said) = command(dir.path(), &["recover-admin"]);
    assert!(!succeeded && said.contains("--data-dir"), "{said}");

    let weir = Weir::start(&["--data-dir", dir.path().join("weir-data").to_str().unwrap()]);
    let set_up = |token: &str, password| {
        weir.anonymous.post("/api/v1/auth/setup", &json!({"token": token, "password": password}))
    };
    let lost = Caller::signed_in(&weir, &set_up(weir.setup_token.as_ref().unwrap(), PASSWORD));
    let usurper = person(&weir, "usurper", &[everywhere("administrator")]);
    usurper.ok("PUT", "/teams/administrators", json!({"members": ["usurper"], "grants": []}));
    usurper.ok("PATCH", "/users/admin", json!({"disabled": true}));

    let (succeeded, said) = command(dir.path(), &["recover-admin", "--listen", "0.0.0.0:9000"]);
    assert!(succeeded, "{said}");
    let token = said.split_once("http://127.0.0.1:9000/recover#").unwrap().1.lines().next().unwrap();
    let recovered = Caller::signed_in(&weir, &set_up(token, NEW_PASSWORD));
    assert_eq!(recovered.list("/users", "name"), json!(["admin", "usurper"]));
    assert_signed_out(&lost);
    set_up(token, PASSWORD).problem(401, "setup_link_invalid");
    let audit = recovered.json("/audit");
    assert_mentions(&audit, &["(command line)", "by a one-time link"]);
    assert_omits(format!("{audit} {}", weir.log()), &[token, PASSWORD, NEW_PASSWORD]);
}

#[test]
fn administration_is_audited_without_secrets() {
    let weir = Weir::start(&[]);
    let admin = Caller::admin(&weir);
    admin.ok("PUT", "/roles/reader", json!({"permissions": ["record:read"]}));
    let ada = person(&weir, "ada", &[grant("reader", "pay-*")]);
    let token = ada.new_token(json!({"permissions": ["record:read"]}));
    ada.ok("DELETE", &format!("/tokens/{}", super::text(&token["id"])), Value::Null);
    admin.ok("PATCH", "/users/ada", json!({"password": NEW_PASSWORD}));
    sign_in(&weir.anonymous, NEW_PASSWORD, "typed in the wrong field");

    let audit = admin.json("/audit");
    let entries: Vec<_> = array(&audit["items"]).iter().rev().collect();
    let rows = entries.iter().map(|entry| json!([entry["actor"], entry["action"], entry["outcome"]]));
    assert_eq!(
        Value::from_iter(rows),
        json!([
            ["admin", "role_change", "applied"],
            ["admin", "user_change", "applied"],
            ["admin", "team_change", "applied"],
            ["ada", "sign_in", "applied"],
            ["ada", "token_change", "applied"],
            ["ada", "token_change", "applied"],
            ["admin", "user_change", "applied"],
            ["(unknown)", "sign_in", "failed"],
        ])
    );
    assert_eq!(
        each(array(&entries[2]["steps"]), "after"),
        json!(["ada", "reader on clusters [default], topics [pay-*], groups [pay-*]"])
    );
    let told =
        format!("{audit} {} {} {}", admin.get("/audit-export").text(), admin.json("/users"), weir.log());
    assert_omits(told, &[PASSWORD, NEW_PASSWORD, "argon2", super::text(&token["secret"]), weir_tests::TOKEN]);
}
