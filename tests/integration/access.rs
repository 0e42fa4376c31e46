//! Nothing but the listed paths answers without credentials.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use weir_tests::{Answer, Http, TOKEN, Weir};

use crate::{assert_mentions, new_postgres_database};

const PASSWORD: &str = "correct horse battery";

fn browser(weir: &Weir, signed_in: &Answer) -> Http {
    assert_eq!(signed_in.status, 200, "{signed_in:?}");
    weir.anonymous.with("Cookie", signed_in.header("set-cookie").split(';').next().unwrap())
}

fn set_up(weir: &Weir, password: &str) -> Answer {
    weir.anonymous.post("/api/v1/auth/setup", &json!({"token": weir.setup_token, "password": password}))
}

fn sign_in(weir: &Weir, username: &str, password: &str) -> Answer {
    weir.anonymous.post("/api/v1/auth/sign-in", &json!({"username": username, "password": password}))
}

#[test]
fn every_other_route_answers_401_before_anything_else() {
    let weir = Weir::start(&[]);
    let document = weir.anonymous.get("/api/v1/openapi.json").json();
    let is_public = |path: &str| {
        ["/healthz", "/readyz", "/api/v1/openapi.json"].contains(&path) || path.starts_with("/api/v1/auth/")
    };
    let guarded = document["paths"].as_object().unwrap().iter().filter(|(path, _)| !is_public(path));
    let mut requests: Vec<_> = guarded
        .flat_map(|(path, item)| {
            item.as_object()
                .unwrap()
                .keys()
                .map(|method| (method.to_uppercase(), path.replace(['{', '}'], "")))
        })
        .collect();
    assert!(requests.len() > 20);
    requests.extend(
        [("PUT", "/api/v1/clusters"), ("GET", "/api/v1/nothing"), ("GET", "/api/v1/%63lusters")]
            .map(|(method, path)| (method.into(), path.into())),
    );
    let strangers = [
        weir.anonymous.clone(),
        weir.anonymous.with("Authorization", &format!("Bearer {TOKEN}x")),
        weir.anonymous.with("Authorization", &format!("Basic {TOKEN}")),
        weir.anonymous.with("Authorization", "Bearer "),
        weir.anonymous.with("Cookie", &format!("weir_session={TOKEN}")),
    ];
    for (method, path) in &requests {
        for stranger in &strangers {
            stranger.send(method, &format!("{path}?limit=nonsense"), "").problem(401, "unauthenticated");
        }
    }
    assert_eq!(weir.admin.send("PUT", "/api/v1/clusters", "").header("allow"), "GET, POST");
}

fn first_start_to_sign_out(database: &str) {
    let first = Weir::start(&["--database-url", database]);
    assert_eq!(first.anonymous.get("/api/v1/auth/session").json()["setup_required"], true);
    first
        .anonymous
        .post("/api/v1/auth/setup", &json!({"token": "guess", "password": PASSWORD}))
        .problem(401, "setup_link_invalid");
    assert_mentions(set_up(&first, "short").problem(400, "invalid_request"), &["password", "12"]);
    let signed_in = set_up(&first, PASSWORD);
    assert_mentions(signed_in.header("set-cookie"), &["HttpOnly", "SameSite=Strict"]);
    set_up(&first, "another password entirely").problem(401, "setup_link_invalid");
    assert!(
        ![PASSWORD, TOKEN, first.setup_token.as_ref().unwrap()]
            .iter()
            .any(|secret| first.log().contains(secret))
    );
    drop(first);

    let weir = Weir::start(&["--database-url", database]);
    assert_eq!(weir.setup_token, None);
    assert_eq!(
        browser(&weir, &signed_in).get("/api/v1/clusters").status,
        200,
        "the session outlives a restart"
    );
    for (username, password) in
        [("admin", "wrong password here"), ("nobody", PASSWORD), ("ad\0min", PASSWORD)]
    {
        sign_in(&weir, username, password).problem(401, "sign_in_failed");
    }
    let signed_in = sign_in(&weir, "admin", PASSWORD);
    let browser = browser(&weir, &signed_in);
    for path in [
        "/api/v1/auth/sign-out",
        "/api/v1/clusters/c/topics/t/partitions/0/records/0/move",
        "/api/v1/clusters/c/groups/g/offset-imports",
        "/api/v1/clusters/c/changes/1/apply",
    ] {
        browser.post(path, &Value::Null).problem(403, "csrf_token_invalid");
        browser.with("X-CSRF-Token", "guess").post(path, &Value::Null).problem(403, "csrf_token_invalid");
    }
    let stream = BufReader::new(browser.stream("/api/v1/signals"));
    let signed_out = browser
        .with("X-CSRF-Token", signed_in.json()["csrf_token"].as_str().unwrap())
        .post("/api/v1/auth/sign-out", &Value::Null);
    assert_eq!(signed_out.status, 204);
    browser.get("/api/v1/clusters").problem(401, "unauthenticated");
    assert_eq!(
        stream.lines().map(Result::unwrap).filter(|line| line.starts_with("event:")).count(),
        1,
        "the stream ends at its next check"
    );
}

#[test]
fn first_start_to_sign_out_on_sqlite() {
    let dir = tempfile::tempdir().unwrap();
    first_start_to_sign_out(&format!("sqlite:{}/weir.db", dir.path().display()));
}

#[test]
fn first_start_to_sign_out_on_postgres() {
    first_start_to_sign_out(&new_postgres_database());
}

#[test]
fn bodies_must_be_small_json_with_known_fields() {
    let weir = Weir::start(&[]);
    let path = "/api/v1/auth/sign-in";
    weir.anonymous
        .with("Content-Type", "text/plain")
        .send("POST", path, "{}")
        .problem(415, "unsupported_media_type");
    weir.anonymous
        .post(path, &json!({"username": "a", "password": "x".repeat(70_000)}))
        .problem(413, "body_too_large");
    assert_mentions(
        weir.anonymous.post(path, &json!({"user": "a"})).problem(400, "invalid_request"),
        &["`user`"],
    );
}
