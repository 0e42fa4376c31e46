//! From a consumer that stops to the message that says so, and back.

use std::process::Command;

use base64::prelude::*;
use serde_json::{Value, json};
use weir_tests::{Call, Http, Receiver, Rig, Weir, eventually, output_of};

use super::{HOUR, SECRET, about, define, is_told, now_ms, put, start_weir, turns, webhook};
use crate::{KAFKA, array, assert_mentions, each};

fn assert_signed(Call { headers, body, .. }: &Call) {
    let signed = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&signed, format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]))
        .unwrap();
    let digest = output_of(
        Command::new("openssl").args(["dgst", "-sha256", "-r", "-hmac", SECRET]).arg(signed.path()),
    );
    let signature = BASE64_STANDARD.decode(&headers["webhook-signature"]["v1,".len()..]).unwrap();
    assert_eq!(String::from_iter(signature.iter().map(|byte| format!("{byte:02x}"))), digest[..64]);
}

#[test]
fn a_consumer_stops_and_returns_and_is_told_of_once_across_instances_and_a_restart() {
    KAFKA.filled_topic("watched", 1, 5);
    KAFKA.commit("watched", &[("watched", 0, 5)]);
    KAFKA.join("watched", "watched", "watched");
    let receiver = Receiver::start();
    let database = crate::new_postgres_database();
    let instance = || {
        let options = [
            "--bootstrap",
            &KAFKA.bootstrap,
            "--sample-interval",
            "1s",
            "--status-window",
            "6s",
            "--database-url",
            &database,
        ];
        Weir::start_with(&options, &[("WEIR_SECRET_KEY", SECRET)]).sampled()
    };
    let mut first = instance();
    let mut second = instance();
    define(&first, "/alert-channels/on-call", webhook(&receiver));
    define(
        &first,
        "/teams/owners",
        json!({"grants": [{"role": "operator", "clusters": ["*"], "topics": ["watch*"], "groups": ["watch*"]}]}),
    );
    let runbook = "https://wiki.example.org/watched";
    define(
        &first,
        "/alert-rules/gone",
        json!({"measure": "status", "statuses": ["stopped"], "warning": 1, "groups": ["watched"], "runbook": runbook}),
    );
    turns(&second, "watched", "caught_up");

    KAFKA.leave("watched");
    KAFKA.fill("watched", 5);
    turns(&second, "watched", "stopped");
    let firing = is_told(&receiver, "gone", &["firing"]).remove(0);
    assert_signed(&firing);
    let Value::Object(alert) = firing.json()["alert"].take() else { panic!("{firing:?}") };
    assert_eq!(
        ["title", "severity", "team", "runbook"].map(|field| &alert[field]),
        ["watched has stopped", "warning", "owners", runbook]
    );
    assert_mentions(&firing.json()["url"], &["http://", "/clusters/default/groups/watched"]);

    eventually(|| first.admin.get("/api/v1/alert-channels").json(), |page| page["items"][0]["waiting"] == 0);
    assert!(first.terminate().success() && second.terminate().success());
    let third = instance();
    turns(&third, "watched", "stopped");
    KAFKA.commit("watched", &[("watched", 0, 10)]);
    KAFKA.join("watched", "watched", "watched");
    let calls = is_told(&receiver, "gone", &["firing", "resolved"]);
    assert_eq!(calls[1].json()["alert"]["id"], alert["id"]);
    assert_eq!(each(&third.items("/alerts?state=past&group=watched"), "state"), json!(["resolved"]));
    KAFKA.leave("watched");
}

#[test]
fn a_dead_channel_holds_up_only_itself_and_a_silence_holds_up_all() {
    KAFKA.filled_topic("noisy", 1, 10);
    KAFKA.commit("noisy <!channel>", &[("noisy", 0, 4)]);
    let weir = start_weir(&[]);
    let [dead, live, slack, heartbeat] = [(); 4].map(|()| Receiver::start());
    let alertmanager = Rig::start(&["alertmanager"]);
    let url = alertmanager.ready["url"].as_str().unwrap();
    define(&weir, "/alert-channels/pulse", json!({"type": "heartbeat", "url": heartbeat.url}));
    eventually(|| heartbeat.calls(), |calls| calls.iter().any(|call| call.json()["type"] == "heartbeat"));
    dead.answer_with(503);
    define(&weir, "/alert-channels/dead", webhook(&dead));
    define(&weir, "/alert-channels/live", webhook(&live));
    define(&weir, "/alert-channels/slack", json!({"type": "slack", "url": slack.url}));
    define(&weir, "/alert-channels/manager", json!({"type": "alertmanager", "url": url}));
    let test =
        |name: &str| weir.admin.post(&format!("/api/v1/alert-channels/{name}/tests"), &json!({})).json();
    assert_eq!([&test("live")["delivered"], &test("dead")["delivered"]], [true, false]);
    assert_mentions(&test("dead")["detail"], &["503"]);

    let silence = weir.post("/silences", json!({"topic": "noisy", "duration_seconds": 600})).json();
    define(
        &weir,
        "/alert-rules/noisy",
        json!({"measure": "lag", "warning": 5, "critical": 10, "groups": ["noisy*"]}),
    );
    eventually(
        || weir.items("/alerts?state=firing&search=noisy"),
        |alerts| alerts.iter().any(|alert| alert["silenced_until"].is_string()),
    );
    assert!(about(&live, "noisy").is_empty());
    weir.admin.send(
        "DELETE",
        &format!("/api/v1/clusters/default/silences/{}", silence["id"].as_str().unwrap()),
        "",
    );
    is_told(&live, "noisy", &["firing"]);
    KAFKA.fill("noisy", 10);
    is_told(&live, "noisy", &["firing", "escalated"]);
    let managed =
        || each(array(&Http::new(url).get("/api/v2/alerts?filter=alertname%3Dnoisy").json()), "labels");
    eventually(managed, |labels| each(array(labels), "severity") == json!(["critical"]));
    let said = eventually(
        || String::from_iter(slack.calls().into_iter().map(|call| call.body)),
        |said| said.contains("noisy &"),
    );
    assert!(said.contains("noisy &lt;!channel&gt;") && !said.contains("<!channel>"), "{said}");

    let listed = weir.admin.get("/api/v1/alert-channels");
    assert_mentions(&listed.json()["items"][0]["failure"], &["503"]);
    let everything = [listed.text(), weir.admin.get("/api/v1/audit").text(), weir.log()].concat();
    assert!(!everything.contains(SECRET) && !everything.contains("/hook"), "{everything}");
    KAFKA.commit("noisy <!channel>", &[("noisy", 0, 20)]);
    eventually(managed, |labels| labels == &json!([]));
    dead.answer_with(200);
    define(&weir, "/alert-channels/dead", json!({"type": "webhook"}));
    let recovery = is_told(&dead, "noisy", &["firing", "escalated", "resolved"])[2].json()["alert"].take();
    assert_eq!(recovery["value"], 0);
    assert_mentions(&recovery["title"], &["is caught up"]);
    assert_mentions(&recovery["fired_as"], &["has a lag of 16"]);
}

#[test]
fn data_that_is_unavailable_is_never_a_recovery() {
    KAFKA.filled_topic("veiled", 1, 10);
    KAFKA.commit("veiled", &[("veiled", 0, 0)]);
    let weir = start_weir(&[]);
    let receiver = Receiver::start();
    define(&weir, "/alert-channels/on-call", webhook(&receiver));
    define(&weir, "/alert-rules/veiled", json!({"measure": "lag", "critical": 5, "groups": ["veiled"]}));
    is_told(&receiver, "veiled", &["firing"]);
    KAFKA.witness.ask("deny", json!({"resource_type": "topic", "name": "veiled", "operation": "all"}));
    eventually(
        || weir.items("/alerts?state=no_data&group=veiled"),
        |alerts| alerts.iter().any(|alert| alert["rule"] == "veiled"),
    );
    is_told(&receiver, "veiled", &["firing"]);
}

#[test]
fn a_loss_is_critical_at_once_and_is_no_recovery_of_a_time_lag() {
    KAFKA.create_topic("perishable", 1, json!({}));
    KAFKA.produce("perishable", vec![json!({"timestamp": now_ms() - HOUR}); 10].into());
    KAFKA.commit("perishable", &[("perishable", 0, 2)]);
    let weir = start_weir(&[]);
    let receiver = Receiver::start();
    define(&weir, "/alert-channels/on-call", webhook(&receiver));
    define(
        &weir,
        "/alert-rules/late",
        json!({"measure": "time_lag", "warning": 60, "groups": ["perishable"]}),
    );
    is_told(&receiver, "late", &["firing"]);
    let owner = super::member(&weir, "operator", "perishable");
    let attention = || owner.get("/api/v1/clusters").json()["items"][0].take();
    assert_eq!(attention()["attention"]["severity"], "warning");

    KAFKA.truncate("perishable", 0, 10);
    let cluster = eventually(attention, |cluster| cluster["attention"]["severity"] == "critical");
    assert_eq!(cluster["health"]["status"], "healthy");
    assert_eq!(cluster["attention"]["title"], "perishable has lost unread records");
    assert_eq!(weir.json("/groups/perishable/status")["lost"], 8);
    let alerts = eventually(
        || weir.items("/alerts?group=perishable&state=firing&sort=rule"),
        |alerts| each(alerts, "title") == json!(vec!["perishable has lost unread records"; 2]),
    );
    assert_eq!(
        [each(&alerts, "rule"), each(&alerts, "severity")],
        [json!(["late", "retention-risk"]), json!(["warning", "critical"])]
    );
    is_told(&receiver, "late", &["firing"]);
}

#[test]
fn an_invalid_rule_or_channel_says_what_to_mend() {
    let weir = Weir::start(&[]);
    for (path, body, words) in [
        ("rules/a", json!({"measure": "lag"}), "warning"),
        ("rules/a", json!({"measure": "lagg", "warning": 1}), "time_lag"),
        ("rules/a", json!({"measure": "lag", "warning": 9, "critical": 1}), "more than warning"),
        ("rules/a", json!({"measure": "status", "warning": 1}), "statuses"),
        ("rules/a", json!({"measure": "lag", "warning": 1, "runbook": "javascript:alert(1)"}), "runbook"),
        ("rules/a", json!({"measure": "lag", "warning": 1, "channels": ["nowhere"]}), "nowhere"),
        ("channels/a", json!({"type": "slack", "url": "hooks.example.org"}), "url"),
        ("channels/a", json!({"type": "webhook", "url": "http://127.0.0.1:1/"}), "secret"),
        ("channels/a", json!({"type": "slack", "url": "http://127.0.0.1:1/", "carries": []}), "carries"),
        (
            "channels/a",
            json!({"type": "alertmanager", "url": "http://127.0.0.1:1/", "carries": ["approvals"]}),
            "carries",
        ),
    ] {
        assert_mentions(
            put(&weir, &format!("/alert-{path}"), body).problem(400, "invalid_request"),
            &[words],
        );
    }
    let rules = weir.admin.get("/api/v1/alert-rules").json();
    assert!(array(&rules["items"]).iter().all(|rule| rule["origin"] == "built_in") && rules["total"] == 15);
}
