//! What Weir says of real consumers that crash or are slow.

use serde_json::{Value, json};
use weir_tests::api_keys::FETCH;
use weir_tests::{Kafka, Receiver, Weir, eventually};

use super::{define, is_told, member, start_weir, turns, webhook};
use crate::{KAFKA, array, assert_mentions, each};

fn orders(partition: i32, count: usize) -> Vec<Value> {
    Vec::from_iter(
        (0..count).map(
            |id| json!({"partition": partition, "value": json!({"id": id, "card": "4111"}).to_string()}),
        ),
    )
}

/// On a busy machine the broker can be too late for a sample, and Weir then rightly says that it does not know.
fn next_report(weir: &Weir, group: &str) -> Value {
    let is_unread = |report: &Value| {
        report["status"] == "unknown" && report["evidence"].as_str().unwrap().contains("can't be read")
    };
    eventually(|| weir.json(&format!("/groups/{group}/status")), |report| !is_unread(report))
}

/// Holds each of the group's reports to `check` until one is the last.
fn follow(weir: &Weir, group: &str, check: impl Fn(&Value), is_last: impl Fn(&Value) -> bool) -> Value {
    let read = || Some(next_report(weir, group)).inspect(&check).unwrap();
    eventually(read, is_last)
}

#[test]
fn a_consumer_that_crashes_on_a_record_is_stalled_there_and_its_death_is_no_recovery() {
    KAFKA.create_topic("poisoned", 2, json!({}));
    let poison = json!({"partition": 1, "value": "<html>502 Bad Gateway</html>"});
    KAFKA.produce("poisoned", [orders(0, 30), orders(1, 23), vec![poison], orders(1, 10)].concat().into());
    KAFKA.commit("poisoned", &[("poisoned", 0, 30), ("poisoned", 1, 20)]);
    let weir = start_weir(&[]);
    let receiver = Receiver::start();
    define(&weir, "/alert-channels/on-call", webhook(&receiver));
    let rule = json!({"measure": "status", "statuses": ["stalled", "rebalancing"], "warning": 1, "groups": ["poisoned"]});
    define(&weir, "/alert-rules/stuck", rule);
    let worker = json!({"name": "poisoned", "group": "poisoned", "topic": "poisoned"});
    KAFKA.witness.ask("start_worker", worker.clone());

    let is_stalled = |report: &Value| report["status"] == "stalled" && report["restarts"].as_i64() > Some(1);
    eventually(|| weir.json("/groups/poisoned/status"), is_stalled);
    let is_at_the_record = |report: &Value| {
        assert_eq!(
            [&report["status"], &report["partition"], &report["offset"]],
            [&json!("stalled"), &json!(1), &json!(23)]
        );
    };
    let last = follow(&weir, "poisoned", is_at_the_record, |report| report["restarts"].as_i64() > Some(7));
    assert_mentions(&last["evidence"], &["poisoned-1 has been stuck at 23", "restarted"]);
    is_told(&receiver, "stuck", &["firing"]);

    KAFKA.leave("poisoned");
    follow(
        &weir,
        "poisoned",
        |report| assert_ne!(report["status"], "rebalancing"),
        |report| report["status"] == "stopped",
    );
    eventually(
        || weir.items("/alerts?group=poisoned&state=firing"),
        |alerts| each(alerts, "title") == json!(["poisoned has stopped"]),
    );
    is_told(&receiver, "stuck", &["firing"]);

    let skip = json!({"topic": "poisoned", "partition": 1, "offset": 23});
    weir.apply(&weir.preview("/groups/poisoned/record-skips", skip));
    KAFKA.witness.ask("start_worker", worker);
    turns(&weir, "poisoned", "caught_up");
    let recovery = is_told(&receiver, "stuck", &["firing", "resolved"])[1].json()["alert"].take();
    assert_eq!([&recovery["title"], &recovery["value"]], [&json!("poisoned is caught up"), &json!(0)]);
    KAFKA.leave("poisoned");
}

/// The commits of three partitions stand, and the one at 17 on partition 1 has the record that it crashes on.
fn start_crash_loop(kafka: &Kafka, name: &str) {
    kafka.create_topic(name, 3, json!({}));
    let poison = json!({"partition": 1, "value": "<html>502 Bad Gateway</html>"});
    for records in [orders(0, 30), orders(2, 40), [orders(1, 20), vec![poison]].concat()] {
        kafka.produce(name, records.into());
    }
    kafka.commit(name, &[(name, 0, 0), (name, 1, 17), (name, 2, 0)]);
    // With no interval it commits nothing, like a consumer that crashes before its first commit.
    kafka
        .witness
        .ask("start_worker", json!({"name": name, "group": name, "topic": name, "commit_seconds": 0}));
}

fn after_restarts(weir: &Weir, group: &str) -> Value {
    eventually(
        || weir.json(&format!("/groups/{group}/status")),
        |report| report["restarts"].as_i64() > Some(3),
    )
}

#[test]
fn of_the_partitions_that_stand_through_restarts_the_one_with_the_odd_record_is_named() {
    start_crash_loop(&KAFKA, "frozen-wide");
    let weir = start_weir(&[]);
    after_restarts(&weir, "frozen-wide");
    // A member that has just joined is given time to commit on the other partitions.
    follow(
        &weir,
        "frozen-wide",
        |stalled| assert_eq!([&stalled["partition"], &stalled["offset"]], [1, 17]),
        |stalled| stalled["evidence"].as_str().unwrap().contains("2 more partitions"),
    );
    KAFKA.leave("frozen-wide");
}

#[test]
fn records_that_could_not_be_read_at_first_are_looked_at_again() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--proxy"]);
    start_crash_loop(&kafka, "blurred");
    kafka.damage(&[FETCH], "garbage");
    let options = ["--bootstrap", kafka.proxied(), "--sample-interval", "1s", "--status-window", "6s"];
    let weir = Weir::start(&options).sampled();
    let stalled = after_restarts(&weir, "blurred");
    assert_eq!(stalled["status"], "stalled");
    assert_ne!(stalled["partition"], 1, "only its records could have told");

    kafka.damage(&[], "garbage");
    eventually(
        || weir.json("/groups/blurred/status"),
        |report| report["partition"] == 1 && report["offset"] == 17,
    );
    kafka.leave("blurred");
}

#[test]
fn the_odd_record_after_a_commit_is_named_to_those_who_may_read_it() {
    KAFKA.create_topic("oddly", 1, json!({}));
    let odd = [r#"{"id": "7", "card": "4111"}"#, r#"{"id": 8, "card": 4111}"#, r#"{"id": 9, "ca"#];
    let odd = Vec::from(odd.map(|value| json!({"value": value})));
    KAFKA.produce("oddly", [orders(0, 901), odd, orders(0, 600)].concat().into());
    let weir = start_weir(&[]);
    let path = "/topics/oddly/partitions/0/suspects";
    let suspects = weir.json(&format!("{path}/898"));
    assert_eq!(suspects["examined"], 500);
    assert_eq!(each(array(&suspects["items"]), "offset"), json!([903, 901, 902]));
    assert_eq!(
        each(array(&suspects["items"]), "oddity"),
        json!(["undecodable", "other_shape", "other_shape"])
    );
    for (offset, examined) in [(0, 500), (1500, 4), (9999, 0)] {
        assert_eq!(
            weir.json(&format!("{path}/{offset}")),
            json!({"items": [], "examined": examined, "notices": []})
        );
    }

    let masks = json!({"masks": [{"topics": "oddly", "fields": ["value.card"]}]});
    assert_eq!(weir.put("/record-settings", masks).status, 200);
    let ask = |role| member(&weir, role, "oddly").get(&format!("/api/v1/clusters/default{path}/898"));
    assert_eq!(each(array(&ask("operator").json()["items"]), "offset"), json!([903, 901]));
    ask("viewer").problem(403, "forbidden");
}

#[test]
fn a_slow_consumer_falls_behind_and_stays_so_whatever_its_commit_interval() {
    KAFKA.create_topic("torrent", 3, json!({}));
    KAFKA.produce("torrent", [0, 1, 2].map(|partition| orders(partition, 200)).concat().into());
    KAFKA
        .witness
        .ask("start_writer", json!({"name": "torrent", "topic": "torrent", "records_per_second": 30}));
    let groups = [1, 5, 10].map(|seconds| {
        let group = format!("torrent-every-{seconds}");
        KAFKA.commit(&group, &[0, 1, 2].map(|partition| ("torrent", partition, 0)));
        let worker = json!({"name": group, "group": group, "topic": "torrent", "records_per_second": 2, "commit_seconds": seconds});
        KAFKA.witness.ask("start_worker", worker);
        group
    });
    let state = |group| KAFKA.witness.ask("describe_group", json!({"group": group}))["state"].take();
    eventually(|| groups.each_ref().map(state), |states| states.iter().all(|state| state == "Stable"));

    let options = ["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1s", "--status-window", "10s"];
    let weir = Weir::start(&options).sampled();
    let mut seen = groups.each_ref().map(|_| vec![json!("unknown")]);
    let read = || {
        for (group, seen) in groups.iter().zip(&mut seen) {
            seen.push(next_report(&weir, group)["status"].take());
            seen.dedup();
        }
        KAFKA.committed(&groups[2]).iter().sum::<i64>()
    };
    // Five commits of the one that commits once a window.
    eventually(read, |committed| *committed >= 90);
    assert_eq!(json!(seen), json!(vec![["unknown", "falling_behind"]; 3]));
    groups.iter().map(String::as_str).chain(["torrent"]).for_each(|name| KAFKA.leave(name));
}
