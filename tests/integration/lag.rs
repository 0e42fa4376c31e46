//! Lag is honest about what it lacks.

use std::process::Stdio;

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use crate::{KAFKA, array, assert_mentions, each, exact};

/// The group's page, once the list shows the same lag and flags.
fn agreed(weir: &Weir, group: &str) -> Value {
    let read = || (weir.json(&format!("/groups/{group}")), weir.items(&format!("/groups?search={group}")));
    eventually(read, |(live, listed)| {
        listed.first().is_some_and(|listed| listed["lag"] == live["lag"] && listed["flags"] == live["flags"])
    })
    .0
}

fn quality(figure: &Value) -> (Option<i64>, &str) {
    (figure["value"].as_i64(), figure["quality"].as_str().unwrap())
}

#[test]
fn a_partition_with_records_and_no_commit_makes_the_sum_an_estimate() {
    KAFKA.create_topic("lag-partial", 4, json!({}));
    KAFKA.produce(
        "lag-partial",
        [0, 0, 1, 1, 1, 1, 2].map(|partition| json!({"partition": partition})).into(),
    );
    KAFKA.commit("lag-partial", &[("lag-partial", 0, 1), ("lag-partial", 1, 0)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let group = agreed(&weir, "lag-partial");
    assert_eq!(quality(&group["lag"]), (Some(5), "estimate"));
    assert_mentions(&group["lag"]["reason"], &["1 partition", "lag-partial-2", "no offset"]);
    assert_eq!(each(array(&group["partitions"]), "committed"), json!([1, 0, null, null]));

    let breakdown = weir.json("/groups/lag-partial/lag");
    assert_eq!(
        each(array(&breakdown["items"]), "partition"),
        json!([1, 0, 3, 2]),
        "slowest first, unknown last"
    );
    assert_eq!(quality(&breakdown["items"][3]["lag"]), (None, "unavailable"));
    assert!(breakdown["sampled_at"].is_string());
}

#[test]
fn commits_outside_the_log_are_flagged() {
    KAFKA.filled_topic("lag-outside", 2, 100);
    KAFKA.commit("lag-outside", &[("lag-outside", 0, 10), ("lag-outside", 1, 5000)]);
    KAFKA.truncate("lag-outside", 0, 30);
    let group = agreed(&Weir::watching(&KAFKA.bootstrap), "lag-outside");
    let [below, beyond] = array(&group["partitions"]) else { panic!("{group}") };
    assert_eq!(
        (&below["lag"], &below["flags"], &below["lost"], &below["readable"]),
        (&exact(90), &json!(["below_start"]), &json!(20), &json!(70))
    );
    assert_eq!((quality(&beyond["lag"]), &beyond["flags"]), ((Some(0), "estimate"), &json!(["beyond_end"])));
    assert_eq!(
        (quality(&group["lag"]), &group["flags"]),
        ((Some(90), "estimate"), &json!(["beyond_end", "below_start"]))
    );
}

#[test]
fn a_deleted_topic_is_gone() {
    KAFKA.filled_topic("lag-deleted", 1, 5);
    let weir = Weir::watching(&KAFKA.bootstrap);
    // Kafka soon deletes the offsets too, but a member that died still holds its assignment.
    let mut member = KAFKA
        .kcat(&["-X", "session.timeout.ms=200000", "-G", "lag-deleted", "lag-deleted"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(
        || weir.get("/groups/lag-deleted").json(),
        |group| group["partitions"][0]["owners"][0].is_object(),
    );
    member.kill().and_then(|()| member.wait()).unwrap();
    KAFKA.witness.ask("delete_topic", json!({"topic": "lag-deleted"}));

    let group = agreed(&weir, "lag-deleted");
    assert_eq!((&group["flags"], quality(&group["lag"])), (&json!(["gone"]), (None, "unavailable")));
    assert!(
        !array(&KAFKA.witness.ask("list_topics", json!({}))).contains(&json!("lag-deleted")),
        "looking created the topic again"
    );
}

#[test]
fn what_acls_deny_costs_only_the_figures_that_need_it() {
    KAFKA.filled_topic("lag-open", 1, 10);
    KAFKA.filled_topic("lag-secret", 1, 10);
    KAFKA.commit("lag-mixed", &[("lag-open", 0, 4), ("lag-secret", 0, 0)]);
    KAFKA.commit("lag-forbidden", &[("lag-open", 0, 4)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(agreed(&weir, "lag-mixed")["lag"], exact(16));

    KAFKA.witness.ask("deny", json!({"resource_type": "topic", "name": "lag-secret", "operation": "all"}));
    KAFKA.witness.ask("deny", json!({"resource_type": "group", "name": "lag-forbidden", "operation": "all"}));
    let mixed = agreed(&weir, "lag-mixed");
    assert_eq!(quality(&mixed["lag"]), (Some(6), "estimate"));
    assert_mentions(&mixed["lag"]["reason"], &["lag-secret-0", "TOPIC_AUTHORIZATION_FAILED"]);
    assert_eq!(each(array(&mixed["partitions"]), "committed_known"), json!([true, false]));
    let forbidden = agreed(&weir, "lag-forbidden");
    assert_eq!(
        (quality(&forbidden["lag"]), &forbidden["member_count"]),
        ((None, "unavailable"), &Value::Null)
    );
    assert_mentions(&forbidden["lag"]["reason"], &["GROUP_AUTHORIZATION_FAILED"]);
    weir.get("/topics/lag-secret").problem(403, "kafka_denied");

    KAFKA.witness.ask("deny", json!({"resource_type": "topic", "name": "lag-open", "operation": "read"}));
    assert_mentions(weir.get("/topics/lag-open/records").problem(403, "kafka_denied"), &["ACLs"]);
    assert_eq!(weir.json("/topics/lag-open")["partitions"][0]["end"], 10);
}

#[test]
fn a_page_is_live_while_the_list_waits_for_its_sample() {
    KAFKA.filled_topic("lag-live", 1, 10);
    KAFKA.commit("lag-live", &[("lag-live", 0, 1)]);
    let weir =
        Weir::start(&["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1h", "--live-deadline", "20s"])
            .sampled();
    KAFKA.commit("lag-live", &[("lag-live", 0, 8)]);
    KAFKA.commit("lag-newer", &[("lag-live", 0, 5)]);

    let requests = || {
        weir.admin
            .get("/metrics")
            .text()
            .lines()
            .filter(|line| line.starts_with("weir_broker_requests_total"))
            .collect::<String>()
    };
    let requests_around_lists = || {
        let before = requests();
        assert_eq!(weir.items("/groups?search=lag-live")[0]["lag"], exact(9));
        for list in ["", "/topics", "/brokers", "/subscriptions", "/quorum", "/groups/lag-live/lag"] {
            assert!(weir.json(list)["sampled_at"].is_string(), "{list}");
        }
        (before, requests())
    };
    // Time lag is read for a while after the sample.
    weir_tests::eventually(requests_around_lists, |(before, after)| before == after);
    assert_eq!(
        (weir.json("/groups/lag-live")["lag"].take(), weir.json("/groups/lag-newer")["lag"].take()),
        (exact(2), exact(5))
    );
    assert_eq!(weir.json("/groups/lag-newer/lag")["items"][0]["lag"], exact(5));
}
