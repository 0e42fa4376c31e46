//! Promises, their mends, and retention.

use serde_json::json;
use weir_tests::eventually;

use super::{HOUR, now_ms, start_weir};
use crate::{KAFKA, each};

#[test]
fn a_mend_is_a_change_like_any_other_and_the_promise_then_holds() {
    KAFKA.create_topic(
        "promised",
        1,
        json!({"unclean.leader.election.enable": "true", "retention.ms": (2 * HOUR).to_string()}),
    );
    KAFKA.produce("promised", json!([{"timestamp": now_ms() - HOUR}, {}]));
    let weir = start_weir(&[]);
    assert_eq!(
        weir.put("/topics/promised/replay-window", json!({"replay_window_ms": 24 * HOUR})).status,
        200
    );
    weir.put("/topics/promised/replay-window", json!({"replay_window_ms": 5}))
        .problem(400, "invalid_request");

    let kept = eventually(
        || weir.json("/topics/promised/retention"),
        |kept| kept["replayable_ms"]["value"].is_i64(),
    );
    assert_eq!(
        [&kept["limit"], &kept["allowed_ms"]["value"], &kept["keeps_window"]],
        [&json!("time"), &json!(2 * HOUR), &json!(false)]
    );
    assert!((HOUR - 60_000..2 * HOUR).contains(&kept["replayable_ms"]["value"].as_i64().unwrap()), "{kept}");
    assert_eq!(
        weir.json(&format!("/topics/promised/retention?retention_ms={}", 48 * HOUR))["keeps_window"],
        true
    );

    let broken = || {
        weir.items("/promises?topic=promised&sort=code")
            .into_iter()
            .filter(|promise| promise["topic"].is_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(each(&broken(), "code"), json!(["one_replica", "replay_window_short", "unclean_election"]));
    for promise in &broken()[1..] {
        let preview =
            weir.preview("/topics/promised/config-changes", promise["mend"]["config_change"].clone());
        let forecast = &preview["preview"]["config_change"]["forecast"];
        assert_eq!(forecast["keeps_window"] == true, promise["code"] == "replay_window_short", "{preview}");
        weir.apply(&preview);
    }
    eventually(broken, |broken| each(broken, "code") == json!(["one_replica"]));
    assert_eq!(
        KAFKA.witness.ask("topic_overrides", json!({"topic": "promised"})),
        json!({"retention.ms": (24 * HOUR).to_string(), "unclean.leader.election.enable": "false"})
    );
    let disk = eventually(|| weir.items("/capacity").remove(0), |disk| disk["headroom"]["value"].is_i64());
    assert_eq!([&disk["used"]["quality"], &disk["headroom"]["quality"]], ["exact", "estimate"]);
}
