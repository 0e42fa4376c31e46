//! What channels are sent and when, and what shows when alerting itself fails.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use weir_tests::{Call, Http, Receiver, Rig, Weir, eventually, output_of, rig};

use super::{define, is_told, member, start_weir, webhook};
use crate::{KAFKA, array, assert_mentions, each, said, text};

/// Other tests' groups can set this built-in rule off at once.
fn start_calm_weir(options: &[&str]) -> Weir {
    let weir = start_weir(options);
    define(
        &weir,
        "/alert-rules/retention-risk",
        json!({"measure": "retention_risk", "warning": 1, "enabled": false}),
    );
    eventually(
        || weir.items("/alerts?state=firing"),
        |alerts| alerts.iter().all(|it| it["rule"] != "retention-risk"),
    );
    weir
}

fn lag_rule(groups: &str) -> Value {
    json!({"measure": "lag", "warning": 5, "groups": [groups]})
}

fn behind(name: &str) {
    KAFKA.filled_topic(name, 1, 10);
    KAFKA.commit(name, &[(name, 0, 0)]);
}

fn test_channel(weir: &Weir, name: &str) -> Value {
    weir.admin.post(&format!("/api/v1/alert-channels/{name}/tests"), &json!({})).json()
}

#[test]
fn a_storm_is_one_message_for_people_and_waits_as_long_as_slack_asks() {
    let kafka = weir_tests::Kafka::start(weir_tests::Kafka::NEWEST, &[]);
    kafka.filled_topic("storm", 1, 10);
    let commit = |number| json!({"group": format!("storm-{number}"), "offsets": [{"topic": "storm", "partition": 0, "offset": 0}]});
    kafka.witness.ask("commit_many", json!({"commits": Vec::from_iter((0..300).map(commit))}));
    let weir = Weir::watching(&kafka.bootstrap);
    let slack = Receiver::start();
    slack.answer_with(429);
    define(&weir, "/alert-channels/slack", json!({"type": "slack", "url": slack.url}));
    eventually(|| weir.json("/groups/storm-0/status"), |report| report["topic"] == "storm");
    define(&weir, "/alert-rules/storm", lag_rule("storm-*"));
    eventually(|| slack.calls().len(), |calls| *calls > 0);
    slack.answer_with(200);

    eventually(|| weir.admin.get("/api/v1/alert-channels").json(), |page| page["items"][0]["waiting"] == 0);
    let calls = slack.calls();
    assert_eq!(calls.iter().filter(|call| call.status == 200).count(), 1, "{calls:?}");
    assert!(calls[1].at - calls[0].at >= Duration::from_secs(Receiver::RETRY_AFTER_SECONDS));
    let digest = calls.last().unwrap().json()["text"].take();
    assert_mentions(
        &digest,
        &["300 alerts of the rule storm", "has a lag of 10", "and 288 more", "/clusters/default/alerts"],
    );
}

#[test]
fn a_failing_channel_is_shown_to_everyone_and_stops_the_heartbeat() {
    behind("unheard");
    let weir = start_calm_weir(&[]);
    let [hook, heartbeat] = [(); 2].map(|()| Receiver::start());
    let viewer = member(&weir, "viewer", "unheard");
    let notice = |page: &str| {
        said(&viewer.get(&format!("/api/v1/clusters/default/{page}")).json()["notices"], "channel_failing")
    };
    hook.answer_with(400);
    define(&weir, "/alert-channels/on-call", webhook(&hook));
    define(&weir, "/alert-rules/unheard", lag_rule("unheard"));
    eventually(|| notice("alerts"), |notice| notice.contains("on-call"));
    assert_mentions(notice("attention"), &["Alerts are not reaching the channel on-call"]);
    assert_mentions(said(&weir.json("/alerts")["notices"], "channel_failing"), &["400"]);
    assert_mentions(
        weir.admin.get("/metrics").text(),
        &[
            "weir_alert_channel_up{channel=\"on-call\"} 0",
            "weir_alert_deliveries_total{channel=\"on-call\",outcome=\"refused\"} 1",
        ],
    );

    // A new heartbeat is due at once, and by the time that a new channel has been sent its alert, it has been passed over.
    define(&weir, "/alert-channels/a-pulse", json!({"type": "heartbeat", "url": heartbeat.url}));
    let second = Receiver::start();
    define(&weir, "/alert-channels/second", webhook(&second));
    is_told(&second, "unheard", &["firing"]);
    assert_eq!(heartbeat.calls().len(), 0);

    hook.answer_with(200);
    assert_eq!(test_channel(&weir, "on-call")["delivered"], true);
    eventually(|| heartbeat.calls().len(), |calls| *calls > 0);
    assert_eq!(notice("alerts"), "");
}

#[test]
fn a_full_disk_does_not_look_like_peace() {
    KAFKA.filled_topic("unnoticed", 1, 1);
    KAFKA.commit("unnoticed", &[("unnoticed", 0, 1)]);
    // Past its limit on file sizes a process's writes fail as on a full disk, if it ignores the signal.
    let options = ["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1s"];
    let weir = Weir::start_under(&["env", "--ignore-signal=XFSZ"], &options, &[]).sampled();
    let limit = |size| output_of(Command::new("prlimit").args([size, "--pid", &weir.pid().to_string()]));
    let notice = |page| said(&weir.json(page)["notices"], "alerts_not_evaluated");
    let receiver = Receiver::start();
    define(&weir, "/alert-channels/on-call", webhook(&receiver));
    define(&weir, "/alert-rules/unnoticed", lag_rule("unnoticed"));
    eventually(|| notice("/alerts"), String::is_empty);

    limit("--fsize=0:");
    KAFKA.fill("unnoticed", 10);
    eventually(|| notice("/alerts"), |notice| notice.contains("database"));
    assert_mentions(notice("/attention"), &["Alerts are not being evaluated"]);
    assert_eq!(weir.json("")["attention"]["title"], "Alerts are not being evaluated");
    assert_mentions(weir.admin.get("/metrics").text(), &["weir_alert_evaluation_up{cluster=\"default\"} 0"]);

    limit("--fsize=unlimited:");
    is_told(&receiver, "unnoticed", &["firing"]);
    eventually(|| notice("/alerts"), String::is_empty);
}

#[test]
fn a_replica_of_alertmanager_that_missed_a_recovery_hears_of_it_and_a_new_team_makes_no_twin() {
    behind("replicated");
    let replicas = [(); 2].map(|()| Rig::start(&["alertmanager"]));
    let data = tempfile::tempdir().unwrap();
    let urls = replicas.each_ref().map(|replica| text(&replica.ready["url"]));
    let teams_at = |url| {
        let alerts = Http::new(url).get("/api/v2/alerts?filter=alertname%3Dreplicated").json();
        each(array(&each(array(&alerts), "labels")), "team")
    };
    let send_to = |weir: &Weir, url| {
        define(weir, "/alert-channels/manager", json!({"type": "alertmanager", "url": url}))
    };
    let owned_by = |team| json!({"measure": "lag", "warning": 5, "groups": ["replicated"], "team": team});
    let start = || start_weir(&["--data-dir", data.path().to_str().unwrap()]);
    let mut weir = start();
    send_to(&weir, urls[0]);
    define(&weir, "/alert-rules/replicated", owned_by("first"));
    eventually(|| teams_at(urls[0]), |teams| *teams == json!(["first"]));

    define(&weir, "/alert-rules/replicated", owned_by("second"));
    send_to(&weir, urls[1]);
    KAFKA.commit("replicated", &[("replicated", 0, 10)]);
    eventually(|| weir.items("/alerts?state=resolved&group=replicated").len(), |ended| *ended == 1);
    eventually(|| weir.admin.get("/api/v1/alert-channels").json(), |page| page["items"][0]["waiting"] == 0);
    assert_eq!(teams_at(urls[0]), json!(["first"]));

    // A start brings the next repeat forward.
    send_to(&weir, urls[0]);
    assert!(weir.terminate().success());
    let _restarted = start();
    eventually(|| teams_at(urls[0]), |teams| *teams == json!([]));
}

#[test]
fn the_standard_webhooks_library_verifies_every_secret_that_it_can_read() {
    const VERIFY: &str = "import json, sys, standardwebhooks; _, secret, body, headers = sys.argv; \
                          print(standardwebhooks.Webhook(secret).verify(body, json.loads(headers))['type'])";
    let weir = Weir::start(&[]);
    let receiver = Receiver::start();
    for secret in [
        "whsec_c2lnbmluZy1rZXktb2YtMjQtYnl0ZXMh",
        "whsec_c2lnbmluZy1rZXktdW5wYWRkZWQ",
        "0123456789abcdef0123456789abcdef",
        "a-long-random-text",
    ] {
        define(
            &weir,
            "/alert-channels/hook",
            json!({"type": "webhook", "url": receiver.url, "secret": secret}),
        );
        assert_eq!(test_channel(&weir, "hook")["detail"], "The channel answered 200 OK.");
        let Call { headers, body, .. } = receiver.calls().pop().unwrap();
        let verified =
            output_of(&mut rig(&["python", "-c", VERIFY, secret, &body, &json!(headers).to_string()]));
        assert_eq!(verified.trim(), "test", "{secret}");
    }
    define(&weir, "/alert-channels/hook", webhook(&receiver));
    assert_mentions(&test_channel(&weir, "hook")["detail"], &["not base64", "raw bytes"]);
}

#[test]
fn a_held_change_is_told_to_the_channels_that_carry_approvals() {
    behind("awaited");
    let weir = start_calm_weir(&[]);
    let [hook, slack, alerts] = [(); 3].map(|()| Receiver::start());
    let mut approvers = webhook(&hook);
    approvers["carries"] = json!(["approvals"]);
    define(&weir, "/alert-channels/approvers", approvers);
    define(&weir, "/alert-channels/approvers", json!({"type": "webhook"}));
    define(
        &weir,
        "/alert-channels/slack",
        json!({"type": "slack", "url": slack.url, "carries": ["alerts", "approvals"]}),
    );
    define(&weir, "/alert-channels/on-call", webhook(&alerts));
    define(&weir, "/alert-rules/awaited", lag_rule("awaited"));
    is_told(&alerts, "awaited", &["firing"]);
    let gate = json!({"approval_required": ["offset_reset"]}).to_string();
    let gated = weir.admin.with("Content-Type", "application/json").send(
        "PATCH",
        "/api/v1/clusters/default/policy",
        &gate,
    );
    assert_eq!(gated.status, 200);

    let change = weir.preview("/groups/awaited/offset-resets", json!({"to": {"type": "latest"}}));
    assert_eq!(weir.act_on(&change, "apply", json!({"reason": "Tell <!here>"})).json()["state"], "held");
    assert_eq!(each(&weir.items("/changes?state=waiting&group=awaited"), "id"), json!([change["id"]]));
    let told = eventually(|| hook.calls(), |calls| !calls.is_empty()).remove(0).json();
    assert_eq!(
        [&told["type"], &told["change_id"], &told["summary"]],
        [&json!("approval_requested"), &change["id"], &change["summary"]]
    );
    assert!(text(&told["url"]).ends_with(&format!("/clusters/default/changes/{}", text(&change["id"]))));
    let said = eventually(
        || String::from_iter(slack.calls().into_iter().map(|call| call.body)),
        |said| said.contains("Approval needed"),
    );
    assert_mentions(said, &["awaited has a lag of 10", "Tell &lt;!here&gt;"]);
    assert_eq!([hook.calls().len(), alerts.calls().len()], [1, 1]);
}
