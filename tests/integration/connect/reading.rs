//! Lists, pages, gates, alerts and metrics.

use serde_json::json;
use weir_tests::{Receiver, eventually};

use super::{listed, path_of, produce_lines, set_state, start_weir, with_settings, worker};
use crate::{KAFKA, array, assert_mentions, each, exact, text};

#[test]
fn a_running_connector_with_a_failed_task_shows_as_failed_everywhere_until_it_is_mended() {
    let name = "broken sink <ü>";
    let reported = worker().create_failing_sink(&KAFKA, name, "connect-broken");
    let weir = start_weir();
    let receiver = Receiver::start();
    // Other tests' groups fire alerts too, and Slack would get them all as one digest of titles.
    let channel = json!({"type": "webhook", "url": receiver.url, "secret": "a-secret-for-the-test"});
    weir.administer("PUT", "/api/v1/alert-channels/hook", channel);
    let rule = json!({"measure": "connector_failures", "critical": 1, "connectors": ["broken*"]});
    weir.administer("PUT", "/api/v1/alert-rules/at-once", rule);

    let row = listed(&weir, name, |row| row["failed_tasks"] == 1);
    let fields =
        ["connect", "type", "state", "status", "task_count", "topics"].map(|field| row[field].clone());
    assert_eq!(json!(fields), json!(["main", "sink", "running", "tasks_failed", 1, ["connect-broken"]]));
    assert!(text(&row["cause"]).starts_with("JsonParseException: Unrecognized token 'not'"), "{row}");
    let task = weir.json(&path_of(name, ""))["tasks"][0].take();
    assert_eq!(task["cause"], row["cause"]);
    assert_eq!(text(&task["trace"]), text(&reported["tasks"][0]["trace"]).trim_end());
    assert_eq!(each(&weir.items("/connectors?status=failed&topic=connect-broken"), "name"), json!([name]));

    let is_own = |item: &serde_json::Value| text(&item["title"]).contains(name);
    let alert =
        eventually(|| weir.items("/alerts?state=firing").into_iter().find(is_own), Option::is_some).unwrap();
    assert_eq!([&alert["connect"], &alert["connector"]], ["main", name]);
    let concerns = Vec::from_iter(weir.items("/attention").into_iter().filter(is_own));
    assert_eq!(
        [each(&concerns, "code"), each(&concerns, "link")],
        [json!(["connector_failed"]), json!([alert["link"]])]
    );
    let own_call = || receiver.calls().into_iter().find(|call| call.json()["alert"]["id"] == alert["id"]);
    let sent = eventually(own_call, Option::is_some).unwrap().body;
    assert!(sent.contains("JsonParseException") && !sent.contains("Unrecognized"), "{sent}");
    let labels = format!(r#"{{cluster="default",connect="main",connector="{name}"}}"#);
    let gauges = [
        &format!("weir_connector_failed_tasks{labels} 1"),
        r#"weir_connect_up{cluster="default",connect="main"} 1"#,
    ];
    assert_mentions(weir.admin.get("/metrics").text(), &gauges);
    let refusal = weir.get(&path_of(name, "/gate?timeout_seconds=0")).problem(409, "gate_not_passed");
    assert_eq!(refusal, "The state of the connector's task 0 is failed. The cause is JsonParseException.");

    let restart = weir.preview(&path_of(name, "/restarts"), json!({}));
    assert_eq!(each(array(&restart["steps"]), "target"), json!(["task 0"]));
    // On a busy machine, the task can take longer to fail again than Weir watches it.
    assert_mentions(&weir.apply(&restart)["status"], &["Kafka Connect"]);
    worker().wait_for(name, "RUNNING", "FAILED");

    weir.apply(&weir.preview(&path_of(name, "/config-changes"), json!({"set": {"errors.tolerance": "all"}})));
    weir.json(&path_of(name, "/gate?timeout_seconds=80&for_seconds=1"));
    worker().wait_for(name, "RUNNING", "RUNNING");
    eventually(
        || weir.items("/alerts?state=resolved"),
        |alerts| alerts.iter().any(|it| it["id"] == alert["id"]),
    );
    assert_eq!(
        super::blockers(&weir.preview(&path_of(name, "/restarts"), json!({}))),
        json!(["nothing_to_do"])
    );
    worker().delete(name);
}

#[test]
fn a_sink_has_its_groups_lag_and_is_found_from_its_topics_and_its_group() {
    let name = "lagging";
    KAFKA.create_topic("connect-lagging", 1, json!({}));
    produce_lines("connect-lagging", &["1", "2"]);
    let config = worker().dead_letter_sink("", "lagging.out", "connect-dead");
    let mut config = with_settings(config, json!({"topics.regex": "connect-lag.*"}));
    config.as_object_mut().unwrap().remove("topics");
    worker().create(name, &config);
    eventually(|| KAFKA.committed("connect-lagging"), |offsets| *offsets == [2]);
    let weir = start_weir();

    let paused = set_state(&weir, name, "paused");
    assert_eq!(worker().status(name)["connector"]["state"], "PAUSED");
    produce_lines("connect-lagging", &["3", "4", "5"]);
    let row = listed(&weir, name, |row| row["lag"] == exact(3) && row["group_status"].is_string());
    assert_eq!(
        [&row["status"], &row["group"], &row["topics"][0]],
        ["paused", "connect-lagging", "connect-lagging"]
    );
    for filter in ["topic=connect-lagging", "topic=connect-dead", "group=connect-lagging"] {
        assert_eq!(each(&weir.items(&format!("/connectors?{filter}")), "name"), json!([name]), "{filter}");
    }
    let offsets = weir.items(&path_of(name, "/offsets"));
    assert_eq!(each(&offsets, "kafka"), json!([{"topic": "connect-lagging", "partition": 0, "offset": 2}]));

    weir.apply(&weir.preview_undo(&paused));
    eventually(|| worker().lines("lagging.out"), |lines| lines.len() == 5);
    worker().delete(name);
}

#[test]
fn a_mirror_shows_how_far_its_copy_is_behind() {
    let name = "mirror";
    KAFKA.filled_topic("connect-mirrored", 2, 10);
    worker().create(name, &worker().mirror_source(&KAFKA, "east", "connect-mirrored"));
    let weir = start_weir();
    let read = || weir.json(&path_of(name, ""));
    let caught_up = eventually(read, |page| page["mirror"]["lag"]["value"] == 0);
    assert_eq!(KAFKA.watermarks("east.connect-mirrored", "end"), [10, 10]);
    assert_eq!(caught_up["mirror"]["source_cluster"], "default");
    assert!(array(&caught_up["topics"]).contains(&json!("east.connect-mirrored")), "{caught_up}");

    worker().stop(name);
    KAFKA.fill("connect-mirrored", 7);
    let mirror = read()["mirror"].take();
    assert_eq!([&mirror["lag"]["value"], &mirror["topics"][0]["lag"]["value"]], [14, 14]);
    assert_eq!([&mirror["lag"]["quality"], &mirror["topics"][0]["topic"]], ["estimate", "connect-mirrored"]);
    let reset = weir.preview(&path_of(name, "/offset-changes"), json!({"reset": true}));
    assert_mentions(crate::said(&reset["notices"], "starts_afresh"), &["copies its topics again"]);
    worker().delete(name);
}
