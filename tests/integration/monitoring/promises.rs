//! Promises, their mends, and retention.

use serde_json::json;
use weir_tests::{Kafka, Weir, eventually};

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

#[test]
fn a_quiet_topic_is_projected_at_what_it_holds() {
    KAFKA.filled_topic("hushed", 2, 100);
    let weir = start_weir(&[]);
    let kept =
        eventually(|| weir.json("/topics/hushed/retention"), |kept| kept["projected_size"]["value"].is_i64());
    assert!(kept["size"]["value"].as_i64() > Some(0));
    assert_eq!(kept["projected_size"]["value"], kept["size"]["value"]);
}

#[test]
fn a_tiered_topics_throughput_counts_records_at_their_true_size() {
    const MIB: i64 = 1 << 20;
    let kafka = Kafka::start(Kafka::NEWEST, &["--tiered"]);
    let config = json!({
        "remote.storage.enable": "true", "segment.bytes": MIB.to_string(), "local.retention.bytes": MIB.to_string(),
        "retention.bytes": (100 * MIB).to_string(), "file.delete.delay.ms": "100",
    });
    kafka.create_topic("archived", 1, config);
    kafka.produce("archived", vec![json!({"value": "x".repeat(1000)}); 20_000].into());
    let watching = || Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1s"]).sampled();
    let figure = |weir: &Weir, name: &str| weir.json("/topics/archived/retention")[name]["value"].as_i64();
    let first = watching();
    eventually(|| figure(&first, "size"), |size| size.is_some_and(|size| size < 4 * MIB));
    assert_eq!(kafka.watermarks("archived", "start"), [0]);

    // 50 records of 1,000 bytes a second are 3 MB a minute, which fill the 100 MiB in 35 minutes.
    kafka.witness.ask(
        "start_writer",
        json!({"name": "writer", "topic": "archived", "records_per_second": 50, "padding": 980}),
    );
    let weir = watching();
    eventually(
        || figure(&weir, "bytes_per_minute"),
        |rate| rate.is_some_and(|rate| (2_500_000..3_800_000).contains(&rate)),
    );
    eventually(
        || figure(&weir, "allowed_ms"),
        |allowed| allowed.is_some_and(|ms| (HOUR / 3..HOUR).contains(&ms)),
    );
}
