//! A Connect cluster that is slow or loses its answers, and a Kafka that Weir can't reach.

use serde_json::json;
use weir_tests::{Weir, eventually};

use super::{add_connect, listed, path_of, set_state, with_connect, worker};
use crate::reaching::closed_port;
use crate::{KAFKA, array, assert_mentions, each, said};

#[test]
fn a_connect_cluster_that_hangs_or_fails_costs_only_its_own_figures() {
    let name = "twice";
    worker().create_failing_sink(&KAFKA, name, "connect-twice");
    let [main, flaky] = [(); 2].map(|()| worker().front());
    let weir = with_connect(Weir::watching(&KAFKA.bootstrap), &main.url);
    add_connect(&weir, "flaky", &flaky.url);
    let rules = [
        ("failed", json!({"measure": "connector_failures", "warning": 1, "connectors": [name]})),
        ("down", json!({"measure": "connect_unreachable", "warning": 1})),
    ];
    for (rule, definition) in rules {
        weir.administer("PUT", &format!("/api/v1/alert-rules/{rule}"), definition);
    }
    let alerts = |rule: &str| {
        let of_rule = weir
            .items("/alerts")
            .into_iter()
            .filter(|alert| alert["rule"] == rule && alert["connect"] == "flaky");
        each(&Vec::from_iter(of_rule), "state")
    };
    let page = || weir.json("/connectors?search=twice&sort=connect");
    eventually(page, |page| each(array(&page["items"]), "failed_tasks") == json!([1, 1]));
    eventually(|| alerts("failed"), |states| *states == json!(["firing"]));

    // Other tests' connectors can fail too, and the worker is then asked once about their plugins.
    main.requests();
    let paths = eventually(|| main.requests()["paths"].take(), |paths| *paths != json!({}));
    let is_expected = |path: &String| {
        path.contains("/connector-plugins/") || path.split('?').next().unwrap().ends_with("/connectors")
    };
    assert!(paths.as_object().unwrap().keys().all(is_expected), "{paths}");

    flaky.fail(Some("hang"));
    let outage = eventually(page, |page| page["items"][0]["state"] == "unknown");
    assert_eq!(each(array(&outage["items"]), "failed_tasks"), json!([null, 1]));
    assert_eq!(outage["total"], json!(null));
    assert_mentions(
        said(&outage["notices"], "connect_unreachable"),
        &["flaky", "did not answer within 8 seconds"],
    );
    let clusters = weir.items("/connect");
    assert_eq!(each(&clusters, "reachable"), json!([false, true]));
    assert_eq!(clusters[0]["connector_count"]["quality"], "unavailable");
    eventually(
        || [alerts("failed"), alerts("down")],
        |states| *states == [json!(["no_data"]), json!(["firing"])],
    );
    let concerns = weir.items("/attention?search=flaky");
    assert_eq!(
        concerns.iter().filter(|it| it["title"] == "The Connect cluster flaky can't be read").count(),
        1
    );
    let metrics = weir.admin.get("/metrics").text();
    assert_mentions(&metrics, &[r#"weir_connect_up{cluster="default",connect="flaky"} 0"#]);
    assert!(!metrics.contains(r#"connect="flaky",connector="#));
    set_state(&weir, name, "stopped");

    flaky.fail(Some("error"));
    weir.get("/connect/flaky/connectors/twice").problem(503, "connect_unavailable");
    flaky.fail(Some("cut"));
    let deletion = weir.preview("/connect/flaky/connectors/twice/deletions", json!({}));
    flaky.requests();
    weir.apply(&deletion);
    let writes = flaky.requests()["writes"].take();
    assert_eq!(Vec::from_iter(writes.as_object().unwrap().values()), [&json!(1)], "{writes}");
    assert!(!worker().has(name));
    eventually(|| alerts("down"), |states| *states == json!([]));
}

#[test]
fn connectors_are_listed_and_changed_while_kafka_can_not_be_read() {
    let name = "without-kafka";
    KAFKA.filled_topic("connect-without-kafka", 1, 3);
    worker().create(name, &worker().file_sink("connect-without-kafka", "without-kafka.out"));
    eventually(|| KAFKA.committed("connect-without-kafka"), |offsets| *offsets == [3]);
    let weir =
        with_connect(Weir::start(&["--bootstrap", &closed_port(), "--sample-interval", "1s"]), &worker().url);
    weir.get("/topics").problem(503, "not_sampled");

    add_connect(&weir, "down", &format!("http://{}", closed_port()));
    let attention =
        eventually(|| weir.get("/attention?search=down"), |answer| answer.text().contains("cluster down"));
    assert!(!said(&attention.json()["notices"], "not_sampled").is_empty());

    let row = listed(&weir, name, |row| row["status"] == "running");
    assert_eq!(row["lag"]["quality"], "unavailable");
    set_state(&weir, name, "stopped");
    let reset = weir.preview(&path_of(name, "/offset-changes"), json!({"reset": true}));
    assert_eq!(reset["preview"]["connector_offset_change"]["repeated"]["quality"], "unavailable");
    assert_mentions(said(&reset["notices"], "logs_unread"), &["could not be read"]);
    weir.apply(&reset);
    assert_eq!(worker().offsets(name), json!([]));
    worker().delete(name);
}
