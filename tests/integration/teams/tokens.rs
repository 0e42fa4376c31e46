//! API tokens.

use std::io::{BufRead, BufReader};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use weir_model::Time;
use weir_tests::{Weir, eventually};

use super::{Caller, assert_forbidden, give, grant, person, reading_group, start_weir, text};
use crate::{KAFKA, assert_mentions, assert_omits, new_postgres_database};

#[test]
fn a_token_has_its_scope_and_never_more_than_its_owner_has_now() {
    ["tok-a", "tok-b", "tokens-other"].into_iter().for_each(|name| reading_group(&KAFKA, name));
    let weir = start_weir(&[]);
    let ada = person(&weir, "ada", &[grant("operator", "tok-*")]);
    let token = ada.new_token(json!({"permissions": ["subscription:seek"], "groups": ["*-a", "*-other"]}));
    let pipeline = Caller::bearing(&weir, &token);
    assert_eq!(pipeline.list("~/groups", "name"), json!(["tok-a"]));
    assert_eq!(pipeline.list("~/topics", "name"), json!(["tok-a", "tok-b"]));
    assert_forbidden(pipeline.get("~/topics/tok-a/records"), &["record:read"]);
    assert_forbidden(pipeline.call("POST", "/tokens", json!({})), &["account:manage"]);
    let change = pipeline.shift("tok-a");
    pipeline.act_on(&change, "apply", json!({}));
    weir.ending_of(&change);
    let entry = &weir.audit_of(&change)[0];
    assert_eq!([&entry["actor"], &entry["token"], &entry["cluster"]], ["ada", "pipeline", "default"]);

    let late = pipeline.shift("tok-a");
    give(&weir, "ada", &[grant("viewer", "tok-*")]);
    assert_forbidden(pipeline.act_on(&late, "apply", json!({})), &["subscription:seek"]);
    assert_eq!(KAFKA.committed("tok-a"), [3]);

    let elsewhere = ada.new_token(json!({"permissions": ["destination:read"], "clusters": ["test"]}));
    Caller::bearing(&weir, &elsewhere).get("~/topics").problem(404, "cluster_not_found");
}

#[test]
fn a_token_shows_its_last_use_and_whether_its_owner_is_disabled() {
    let database = new_postgres_database();
    for flags in [&[][..], &["--database-url", &database]] {
        let weir = start_weir(flags);
        let ada = person(&weir, "ada", &[grant("viewer", "*")]);
        let token = ada.new_token(json!({"permissions": ["cluster:read"]}));
        let administrator = Caller::admin(&weir);
        let listed = || administrator.json("/tokens")["items"][0].clone();
        let unused = listed();
        assert_eq!(
            [&unused["last_used_at"], &unused["last_use_known"], &unused["owner_disabled"]],
            [&Value::Null, &json!(true), &json!(false)]
        );

        let before = Time::from(SystemTime::now() - Duration::from_secs(1));
        Caller::bearing(&weir, &token).json("/clusters");
        let used = eventually(listed, |token| token["last_used_at"].is_string());
        assert!(text(&used["last_used_at"]).parse::<Time>().unwrap() > before, "{used}");

        administrator.ok("PATCH", "/users/ada", json!({"disabled": true}));
        assert_eq!(listed()["owner_disabled"], true);
    }
}

#[test]
fn a_token_is_shown_once_stored_hashed_and_expires() {
    let dir = tempfile::tempdir().unwrap();
    let weir = Weir::start(&["--data-dir", dir.path().to_str().unwrap()]);
    let [ada, bob] = ["ada", "bob"].map(|name| person(&weir, name, &[grant("viewer", "*")]));
    let in_seconds = |seconds| Time::from(SystemTime::now() + Duration::from_secs(seconds));
    let reading = json!(["cluster:read"]);
    for (mut fields, named) in [
        (json!({"permissions": ["record:read"]}), "ada does not have \"Read records\" (record:read)"),
        (json!({"permissions": ["account:manage"]}), "more permissions"),
        (json!({"permissions": []}), "permissions"),
        (json!({"permissions": reading, "expires_at": "2020-01-01T00:00:00Z"}), "expires_at"),
        (json!({"permissions": reading, "expires_at": in_seconds(400 * 86_400)}), "expires_at"),
    ] {
        fields["name"] = "refused".into();
        assert_mentions(ada.call("POST", "/tokens", fields).problem(400, "invalid_request"), &[named]);
    }
    let for_bob = json!({"name": "his", "owner": "bob", "permissions": reading});
    assert_forbidden(ada.call("POST", "/tokens", for_bob), &["weir:administer"]);

    let token = ada.new_token(json!({"permissions": reading, "expires_at": in_seconds(4)}));
    let pipeline = Caller::bearing(&weir, &token);
    assert_eq!(pipeline.json("/auth/session")["user"], "ada");
    assert_eq!([ada.list("/tokens", "secret"), bob.list("/tokens", "id")], [json!([null]), json!([])]);
    bob.call("DELETE", &format!("/tokens/{}", text(&token["id"])), Value::Null)
        .problem(404, "token_not_found");
    let files =
        std::fs::read_dir(dir.path()).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let stored = String::from_utf8_lossy(&Vec::from_iter(files)).into_owned();
    assert!(stored.contains(text(&token["id"])) && !stored.contains(text(&token["secret"])));
    assert_omits(weir.log(), &[text(&token["secret"])]);
    eventually(|| pipeline.get("/clusters"), |answer| answer.status == 401);
}

#[test]
fn a_revocation_holds_at_once_on_every_instance_and_stream() {
    let database = new_postgres_database();
    let first = start_weir(&["--database-url", &database]);
    let options = ["--bootstrap", &KAFKA.bootstrap, "--database-url", &database, "--sample-interval", "1s"];
    let second = Weir::start(&options);
    let ada = person(&first, "ada", &[grant("viewer", "revoked-*")]);
    let token = ada.new_token(json!({"permissions": ["destination:read"]}));
    let pipeline = Caller::bearing(&second, &token);
    let mut stream = BufReader::new(pipeline.0.stream("/api/v1/signals")).lines().map(Result::unwrap);
    assert!(stream.any(|line| line == "event: signal"));

    ada.ok("DELETE", &format!("/tokens/{}", text(&token["id"])), Value::Null);
    pipeline.get("/clusters").problem(401, "unauthenticated");
    KAFKA.create_topic("revoked-news", 1, json!({}));
    assert_omits(stream.collect::<String>(), &["revoked-news"]);
}
