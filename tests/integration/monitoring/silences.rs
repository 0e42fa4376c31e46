//! What a silence matches, and where it shows.

use serde_json::json;
use weir_tests::{Receiver, eventually};

use super::{about, define, is_told, member, start_weir, webhook};
use crate::{KAFKA, array, assert_mentions, each, said};

#[test]
fn a_silence_takes_patterns_says_what_it_matches_and_shows_in_its_cluster() {
    KAFKA.filled_topic("billed", 1, 10);
    for group in ["billing-eu", "billing-us", "unbilled"] {
        KAFKA.commit(group, &[("billed", 0, 0)]);
    }
    let weir = start_weir(&[]);
    define(&weir, "/alert-rules/billed", json!({"measure": "lag", "warning": 5, "topics": ["billed"]}));
    let preview = |query: &str| weir.json(&format!("/silence-matches?{query}"));
    let matches = eventually(|| preview("group=billing-*&rule=bill*"), |matches| matches["alert_count"] == 2);
    assert_eq!([&matches["group_count"], &matches["notices"]], [&json!(2), &json!([])]);
    for (query, words) in [
        ("group=nosuch", "No group matches \"nosuch\""),
        ("topic=nosuch*", "No topic matches"),
        ("topic=billed,orders", "No topic matches"),
        ("rule=nosuch", "No rule matches"),
        ("broker=9", "no broker 9"),
        ("group=unbilled&broker=1", "all of these fields"),
        ("group=unbilled&rule=disk-used", "all of these fields"),
    ] {
        assert_mentions(said(&preview(query)["notices"], "matches_nothing"), &[words]);
    }
    weir.get("/silence-matches?broker=one").problem(400, "invalid_request");
    let futile = weir.post("/silences", json!({"group": "nosuch", "duration_seconds": 600})).json();
    assert_eq!((&futile["alert_count"], array(&futile["notices"]).len()), (&json!(0), 1));

    let owner = member(&weir, "operator", "bill*");
    let silence =
        |group| json!({"group": group, "rule": "billed", "duration_seconds": 600, "reason": "A replay"});
    owner.post("/api/v1/clusters/default/silences", &silence("*")).problem(403, "forbidden");
    assert_eq!(
        owner.post("/api/v1/clusters/default/silences", &silence("billing-*")).json()["alert_count"],
        2
    );
    let alerts = weir.items("/alerts?search=billed&state=firing&sort=name");
    let silenced = alerts.iter().filter(|alert| alert["silenced_until"].is_string());
    assert_eq!(each(silenced, "group"), json!(["billing-eu", "billing-us"]));

    let own = |path| owner.get(&format!("/api/v1/clusters/default/{path}")).json();
    let front_page = said(&own("attention")["notices"], "silence");
    assert_mentions(&front_page, &["the group \"billing-*\"", "A replay", "suppressing 2 alerts"]);
    assert!(!front_page.contains("nosuch"), "{front_page}");
    let audit = own("audit");
    assert_eq!(array(&audit["items"]).len(), 1);
    assert_mentions(&audit["items"][0]["summary"], &["Silence", "billing-*"]);
    assert_eq!(weir.items("/audit?action=monitoring_change").len(), 2);
}

#[test]
fn a_silence_holds_when_another_topic_becomes_the_worst() {
    KAFKA.filled_topic("seesaw-a", 1, 20);
    KAFKA.filled_topic("seesaw-b", 1, 10);
    KAFKA.commit("seesaw", &[("seesaw-a", 0, 0), ("seesaw-b", 0, 0)]);
    let weir = start_weir(&[]);
    let receiver = Receiver::start();
    define(&weir, "/alert-channels/on-call", webhook(&receiver));
    define(
        &weir,
        "/alert-rules/seesaw",
        json!({"measure": "lag", "warning": 5, "critical": 50, "groups": ["seesaw"]}),
    );
    assert_eq!(is_told(&receiver, "seesaw", &["firing"])[0].json()["alert"]["topic"], "seesaw-a");
    let silence = json!({"rule": "seesaw", "group": "seesaw", "topic": "seesaw-a", "duration_seconds": 600});
    assert_eq!(weir.post("/silences", silence).json()["alert_count"], 1);

    KAFKA.fill("seesaw-b", 100);
    let alerts = eventually(
        || weir.items("/alerts?group=seesaw&state=firing"),
        |alerts| alerts[0]["severity"] == "critical",
    );
    assert_eq!((&alerts[0]["topic"], alerts[0]["silenced_until"].is_string()), (&json!("seesaw-b"), true));
    eventually(|| weir.admin.get("/api/v1/alert-channels").json(), |page| page["items"][0]["waiting"] == 0);
    assert_eq!(about(&receiver, "seesaw").len(), 1);
    assert_eq!(weir.json("/silence-matches?rule=seesaw&topic=seesaw-a")["alert_count"], 0);
}
