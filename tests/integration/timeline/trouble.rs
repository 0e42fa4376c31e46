//! What is said around a group in trouble.

use serde_json::json;
use weir_tests::{Receiver, eventually};

use super::{WATCHED, event, set_quota, viewer_of, watch};
use crate::pipelines::exits;
use crate::{assert_mentions, assert_omits, said};

#[test]
fn a_quota_that_slows_a_consumer_is_on_its_page_in_its_alert_and_in_the_cli() {
    let kafka = &*WATCHED;
    kafka.create_topic("choked", 2, json!({}));
    kafka.witness.ask(
        "start_writer",
        json!({"name": "choked-writer", "topic": "choked", "records_per_second": 40, "padding": 1000}),
    );
    kafka
        .witness
        .ask("start_worker", json!({"name": "choked-client", "group": "choked-app", "topic": "choked"}));
    let weir = watch(kafka, &[]);
    let receiver = Receiver::start();
    weir.administer(
        "PUT",
        "/api/v1/alert-channels/hook",
        json!({"type": "webhook", "url": receiver.url, "secret": "s".repeat(40)}),
    );
    let status = || weir.get("/groups/choked-app/status").json();
    let calm =
        eventually(status, |report| report["status"] == "caught_up" || report["status"] == "keeping_up");
    assert!(calm["circumstances"].is_null());

    set_quota(kafka, "choked-client", "consumer_byte_rate=100");
    event(&weir, "/groups/choked-app", "quota_changed", "choked-client");
    let has_evidence =
        |report: &serde_json::Value| report["circumstances"]["events"].to_string().contains("quota");
    let circumstances = eventually(status, has_evidence)["circumstances"].take();
    assert_mentions(
        &circumstances["events"],
        &["The quota of client choked-client was changed outside Weir"],
    );
    assert_mentions(
        said(&circumstances["observations"], "quota_applies"),
        &["consumer_byte_rate is 100", "client choked-client"],
    );
    let (printed, _) = exits(0, weir.cli("groups show choked-app"));
    assert_mentions(printed, &["may or may not be the cause", "outside Weir", "A quota applies", "lag"]);

    let rule = json!({"measure": "status", "statuses": ["stalled", "falling_behind"], "warning": 1, "groups": ["choked-app"]});
    weir.administer("PUT", "/api/v1/alert-rules/choked", rule);
    let of_the_rule = || {
        receiver
            .calls()
            .iter()
            .map(|call| call.json()["alert"].take())
            .find(|alert| alert["rule"] == "choked")
    };
    let alert = eventually(of_the_rule, Option::is_some).unwrap();
    let words = [
        "A quota that may apply to its clients was changed outside Weir",
        "A quota on consumer_byte_rate applies",
    ];
    assert_mentions(&alert["detail"], &words);
    assert_omits(&alert["detail"], &["The quota of", "is 100"]);
    assert_mentions(exits(0, weir.cli("alerts --group choked-app")).0, &[&["firing"], &words[..]].concat());
    event(&weir, "/groups/choked-app", "alert_fired", "The alert choked fired");

    let limited = viewer_of(&weir, "limited", "choked*").json("~/groups/choked-app/status");
    assert_mentions(&limited["circumstances"]["observations"], &["A quota on consumer_byte_rate applies"]);
    assert_omits(&limited["circumstances"], &["is 100", "The quota of"]);
    ["choked-writer", "choked-client"].iter().for_each(|name| kafka.leave(name));
}

#[test]
fn a_lag_is_said_to_sit_on_one_partition_on_one_member_or_on_none() {
    let kafka = &*WATCHED;
    kafka.filled_topic("sitting", 4, 100);
    let commit = |group, offsets: [i64; 4]| {
        kafka.commit(group, &[0, 1, 2, 3].map(|it| ("sitting", it, offsets[it as usize])))
    };
    commit("sitting-on-one", [100, 100, 10, 95]);
    commit("sitting-on-all", [50, 50, 50, 50]);
    commit("sitting-on-member", [0, 0, 100, 99]);
    ["sitting-a", "sitting-b"].iter().for_each(|name| kafka.join(name, "sitting-on-member", "sitting"));
    let weir = watch(kafka, &[]);
    for (group, code, words) in [
        ("sitting-on-one", "lag_on_one_partition", "94% of the group's lag is on one partition, sitting-2"),
        ("sitting-on-all", "lag_spread", "4 partitions"),
        (
            "sitting-on-member",
            "lag_on_one_member",
            "99% of the group's lag is on one member, sitting-a on 127.0.0.1",
        ),
    ] {
        let observations =
            || weir.get(&format!("/groups/{group}/status")).json()["circumstances"]["observations"].take();
        assert_mentions(said(&eventually(observations, |it| it.is_array()), code), &[words]);
    }
    ["sitting-a", "sitting-b"].iter().for_each(|name| kafka.leave(name));
}
