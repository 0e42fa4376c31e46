//! PagerDuty, Microsoft Teams, and email through a real SMTP server.

use std::time::Duration;

use serde_json::{Value, json};
use weir_tests::{Call, Receiver, Rig, Weir, eventually};

use super::Folder;
use crate::{KAFKA, array, assert_mentions, each, text};

const ROUTING_KEY: &str = "0123456789abcdef0123456789abcdef";

/// Only the rule `own` is on, so that other tests' groups send nothing.
fn start_weir(channel: Value, group: &str, variables: &[(&str, &str)]) -> Weir {
    let cluster = json!({"name": "default", "bootstrap": KAFKA.bootstrap});
    let weir = Folder::new().start(json!({"clusters": [cluster]}), variables);
    for rule in array(&weir.admin.get("/api/v1/alert-rules").json()["items"]) {
        let off = json!({"measure": "lag", "warning": 1, "enabled": false});
        weir.administer("PUT", &format!("/api/v1/alert-rules/{}", text(&rule["name"])), off);
    }
    let weir = weir.sampled();
    eventually(|| weir.items("/alerts?state=firing"), Vec::is_empty);
    weir.administer("PUT", "/api/v1/alert-channels/on-call", channel);
    let rule = json!({"measure": "lag", "warning": 5, "critical": 15, "groups": [group], "runbook": "https://wiki.example/lag"});
    weir.administer("PUT", "/api/v1/alert-rules/own", rule);
    weir
}

fn test_channel(weir: &Weir) -> Value {
    weir.admin.post("/api/v1/alert-channels/on-call/tests", &json!({})).json()
}

fn put_channel(weir: &Weir, channel: &Value) -> weir_tests::Answer {
    let admin = weir.admin.with("Content-Type", "application/json");
    admin.send("PUT", "/api/v1/alert-channels/on-call", &channel.to_string())
}

#[track_caller]
fn taken(receiver: &Receiver, count: usize) -> Vec<Call> {
    eventually(
        || Vec::from_iter(receiver.calls().into_iter().filter(|call| call.status < 300)),
        |it| it.len() >= count,
    )
}

#[test]
fn pagerduty_is_triggered_raised_and_resolved_under_one_key() {
    let group = format!("paged-{}", "x".repeat(240));
    KAFKA.filled_topic("paged", 1, 20);
    KAFKA.commit(&group, &[("paged", 0, 10)]);
    let pagerduty = Receiver::start();
    pagerduty.answer_with(429);
    let weir =
        start_weir(json!({"type": "pagerduty", "url": pagerduty.url, "secret": ROUTING_KEY}), "paged-*", &[]);
    eventually(|| pagerduty.calls().len(), |calls| *calls > 0);
    pagerduty.answer_with(202);
    taken(&pagerduty, 1);
    KAFKA.commit(&group, &[("paged", 0, 0)]);
    taken(&pagerduty, 2);
    KAFKA.commit(&group, &[("paged", 0, 20)]);
    let calls = taken(&pagerduty, 3);
    assert!(calls.iter().all(|call| !call.headers.contains_key("authorization")));
    let events = Vec::from_iter(calls.iter().map(Call::json));
    assert_eq!(each(&events, "event_action"), json!(["trigger", "trigger", "resolve"]));
    assert_eq!(each(&events, "routing_key"), json!(vec![ROUTING_KEY; 3]));
    assert_eq!(each(&events, "dedup_key"), json!(vec![&events[0]["dedup_key"]; 3]));
    assert_eq!(each(array(&each(&events[..2], "payload")), "severity"), json!(["warning", "critical"]));
    assert_mentions(&events[0]["payload"]["summary"], &["default: ", "paged-x", "a lag of 10"]);
    assert!(
        text(&events[0]["dedup_key"]).len() <= 255 && text(&events[0]["payload"]["summary"]).len() <= 1024
    );
    assert_eq!(
        (&events[0]["payload"]["source"], &events[0]["links"][0]["href"]),
        (&json!("default"), &json!("https://wiki.example/lag"))
    );

    assert_eq!(test_channel(&weir)["delivered"], true);
    let of_test = Vec::from_iter(taken(&pagerduty, 5)[3..].iter().map(Call::json));
    assert_eq!(each(&of_test, "event_action"), json!(["trigger", "resolve"]));
    assert_eq!(of_test[0]["dedup_key"], of_test[1]["dedup_key"]);

    let api_key = json!({"type": "pagerduty", "secret": "u+AbCdEfGhIjKlMnOpQr"});
    assert_mentions(put_channel(&weir, &api_key).problem(400, "invalid_request"), &["integration key"]);
}

#[test]
fn teams_gets_cards_whose_names_stay_text_at_a_workflows_pace() {
    let group = "carded [click](https://evil.example)";
    KAFKA.filled_topic("carded", 1, 10);
    KAFKA.commit(group, &[("carded", 0, 0)]);
    let teams = Receiver::start();
    teams.answer_with(202);
    let _weir = start_weir(json!({"type": "teams", "url": teams.url}), "carded*", &[]);
    taken(&teams, 1);
    KAFKA.commit(group, &[("carded", 0, 10)]);
    let calls = taken(&teams, 2);
    assert!(calls[1].at - calls[0].at >= Duration::from_secs(12));
    for (call, word) in calls.iter().zip(["Warning", "Recovered"]) {
        let attachment = call.json()["attachments"][0].take();
        assert_eq!(attachment["contentType"], "application/vnd.microsoft.card.adaptive");
        let headline = &attachment["content"]["body"][0]["items"][0]["inlines"];
        assert_eq!(
            (each(array(headline), "type"), &headline[0]["text"]),
            (json!(["TextRun", "TextRun"]), &json!(word))
        );
        assert_mentions(&headline[1]["text"], &[group]);
        assert!(!call.body.contains("\"TextBlock\""), "it would read Markdown");
    }
}

fn email(server: &Rig, scheme: &str, port: &str) -> Value {
    json!({
        "type": "email", "url": format!("{scheme}://localhost:{}", server.ready[port]), "secret": server.ready["password"],
        "email": {
            "from": "Weir <weir@example.org>", "to": ["ada@example.org", "Bö <bo@example.org>"],
            "username": server.ready["username"],
        },
    })
}

#[test]
fn an_email_waits_out_a_refusal_and_a_name_cannot_add_a_header() {
    let group = format!("mailed-é\r\nBcc: eve@example.org {}", "x".repeat(1200));
    KAFKA.filled_topic("mailed", 1, 10);
    KAFKA.commit(&group, &[("mailed", 0, 0)]);
    let server = Rig::start(&["smtp"]);
    server.ask("refuse", json!({"code": 451}));
    let trusting = [("SSL_CERT_FILE", text(&server.ready["ca"]))];
    let weir = start_weir(email(&server, "smtp", "starttls_port"), "mailed-*", &trusting);
    let channel = || weir.admin.get("/api/v1/alert-channels").json()["items"][0].take();
    assert_mentions(&eventually(channel, |channel| channel["failure"].is_string())["failure"], &["451"]);
    server.ask("refuse", json!({"code": 0}));

    let message =
        eventually(|| server.ask("messages", json!({})), |messages| messages[0].is_object())[0].take();
    assert_eq!(message["to"], json!(["ada@example.org", "bo@example.org"]));
    assert_eq!((&message["encrypted"], &message["login"]), (&json!(true), &server.ready["username"]));
    assert_eq!((&message["defects"], &message["headers"]["bcc"]), (&json!([]), &Value::Null));
    assert!(message["longest_line"].as_u64() <= Some(998));
    assert_mentions(&message["headers"]["subject"][0], &["[Weir] Warning in default: ", "mailed-é"]);
    assert_mentions(&message["text"], &["Runbook: https://wiki.example/lag", "Open in Weir: http://"]);
    assert!(!channel().to_string().contains(text(&server.ready["password"])));
}

#[test]
fn email_goes_without_tls_only_where_that_was_asked_for() {
    let server = Rig::start(&["smtp"]);
    let weir = Weir::start_with(&[], &[("SSL_CERT_FILE", text(&server.ready["ca"]))]);
    let outcome = |weir: &Weir, channel: &Value| {
        assert_eq!(put_channel(weir, channel).status, 200);
        test_channel(weir)["detail"].take()
    };
    let mut in_clear = email(&server, "smtp", "plain_port");
    assert_mentions(outcome(&weir, &in_clear), &["STARTTLS"]);
    assert_mentions(outcome(&Weir::start(&[]), &email(&server, "smtps", "tls_port")), &["certificate"]);
    let mut mistyped = email(&server, "smtps", "tls_port");
    mistyped["secret"] = "wrong".into();
    assert_mentions(outcome(&weir, &mistyped), &["535"]);
    in_clear["email"]["unencrypted"] = true.into();
    assert_mentions(put_channel(&weir, &in_clear).problem(400, "invalid_request"), &["needs no login"]);
    assert_eq!(server.ask("messages", json!({})), json!([]));

    assert_eq!(outcome(&weir, &email(&server, "smtps", "tls_port")), "The channel answered 250.");
    (in_clear["secret"], in_clear["email"]["username"]) = (Value::Null, Value::Null);
    assert_eq!(outcome(&weir, &in_clear), "The channel answered 250.");
    assert_eq!(each(array(&server.ask("messages", json!({}))), "encrypted"), json!([true, false]));

    for code in [450, 550, 552, 554] {
        server.ask("refuse", json!({"code": code, "recipient": "ada@example.org"}));
        assert_mentions(
            outcome(&weir, &in_clear),
            &["refused ada@example.org, but the other recipients got", &code.to_string()],
        );
    }
    assert_eq!(
        each(&array(&server.ask("messages", json!({})))[2..], "to"),
        json!(vec![["bo@example.org"]; 4])
    );
    // Only the message that was deferred with 450 follows, and only to her.
    server.ask("refuse", json!({"code": 0}));
    let messages = eventually(|| server.ask("messages", json!({})), |messages| messages[6].is_object());
    assert_eq!(each(&array(&messages)[6..], "to"), json!([["ada@example.org"]]));
    assert_eq!(messages[6]["headers"]["message-id"][0], text(&messages[2]["headers"]["message-id"][0]));
}
