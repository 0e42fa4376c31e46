//! Time lag, statuses and history, on a real broker.

use serde_json::{Value, json};
use weir_tests::eventually;

use super::{HOUR, now_ms, start_weir, turns};
use crate::{KAFKA, array, assert_mentions, each, exact};

#[test]
fn time_lag_is_the_age_of_the_oldest_unread_record_from_the_first_sample_on() {
    let written = now_ms() - 3 * HOUR;
    KAFKA.create_topic("aged", 1, json!({}));
    KAFKA.produce("aged", [0, HOUR, 2 * HOUR].map(|later| json!({"timestamp": written + later})).into());
    KAFKA.commit("aged-behind", &[("aged", 0, 1)]);
    KAFKA.commit("aged-done", &[("aged", 0, 3)]);
    KAFKA.create_topic("aged-markers", 1, json!({}));
    for end in ["commit", "abort"] {
        KAFKA.witness.ask(
            "produce",
            json!({"topic": "aged-markers", "records": [{}], "transactional_id": "aged", "end": end}),
        );
    }
    KAFKA.commit("aged-markers", &[("aged-markers", 0, 1)]);
    eventually(|| KAFKA.watermarks("aged-markers", "last_stable"), |stable| stable == &[4]);

    let weir = start_weir(&[]);
    let read = || weir.json("/groups/aged-behind/status");
    let behind = eventually(read, |report| report["time_lag_ms"]["quality"] == "exact");
    let age = behind["time_lag_ms"]["value"].as_i64().unwrap();
    assert!((2 * HOUR..=now_ms() - written - HOUR).contains(&age), "{behind}");
    // The broker keeps 100 hours.
    let left =
        eventually(read, |report| report["time_to_loss_ms"]["value"].is_i64())["time_to_loss_ms"]["value"]
            .take();
    assert!((97 * HOUR..=98 * HOUR).contains(&left.as_i64().unwrap()), "{left}");
    assert_eq!(turns(&weir, "aged-done", "caught_up")["time_lag_ms"], exact(0));
    let markers = turns(&weir, "aged-markers", "caught_up");
    assert_eq!(markers["time_lag_ms"], exact(0));
    assert_mentions(&markers["evidence"], &["lag of 3", "markers"]);

    turns(&weir, "aged-behind", "stopped");
    assert_eq!(each(&weir.items("/groups?search=aged-&status=stopped"), "name"), json!(["aged-behind"]));
    let concerns = weir.items("/attention?search=aged-");
    assert_eq!(each(&concerns, "title"), json!(["aged-behind has stopped"]));
}

#[test]
fn records_that_may_not_be_read_get_an_estimate_that_says_why() {
    KAFKA.filled_topic("unreadable", 1, 5);
    KAFKA.commit("unreadable", &[("unreadable", 0, 5)]);
    KAFKA.witness.ask("deny", json!({"resource_type": "topic", "name": "unreadable", "operation": "read"}));
    let weir = start_weir(&[]);
    turns(&weir, "unreadable", "caught_up");
    KAFKA.fill("unreadable", 5);
    let read = || weir.json("/groups/unreadable/status")["time_lag_ms"].take();
    let time_lag = eventually(read, |figure| {
        figure["value"].as_i64() > Some(0) && figure["reason"].to_string().contains("ACLs")
    });
    assert_eq!(time_lag["quality"], "estimate");
}

#[test]
fn a_stall_names_its_partition_and_a_hold_its_transaction() {
    KAFKA.filled_topic("stuck", 2, 10);
    KAFKA.commit("stuck", &[("stuck", 0, 10), ("stuck", 1, 4)]);
    ["stuck-a", "stuck-b", "stuck-c"].into_iter().for_each(|name| KAFKA.join(name, "stuck", "stuck"));
    KAFKA.filled_topic("dammed", 1, 2);
    KAFKA.commit("dammed", &[("dammed", 0, 2)]);
    KAFKA.witness.ask(
        "produce",
        json!({"topic": "dammed", "records": [{}, {}], "transactional_id": "dam", "end": "open"}),
    );
    KAFKA.join("dammed", "dammed", "dammed");
    let weir = start_weir(&[]);

    let stalled = turns(&weir, "stuck", "stalled");
    assert_eq!(stalled["link"], "/clusters/default/topics/stuck/records?partition=1&from=offset&offset=4");
    assert_eq!(each(array(&stalled["hints"]), "code"), json!(["idle_members", "capped_by_partitions"]));
    let held = eventually(
        || turns(&weir, "dammed", "held_by_transaction"),
        |held| held["transactional_id"] == "dam",
    );
    assert_eq!(held["link"], "/clusters/default/transactions?search=dam");
    let promises = weir.items("/promises?topic=dammed&code=transaction_holds_readers");
    assert_eq!(promises[0]["mend"]["transactional_id"], "dam");

    KAFKA.witness.ask("end_transaction", json!({"transactional_id": "dam", "end": "abort"}));
    turns(&weir, "dammed", "caught_up");
    ["stuck-a", "stuck-b", "stuck-c", "dammed"].into_iter().for_each(|name| KAFKA.leave(name));
}

#[test]
fn history_outlives_a_restart_and_marks_what_weir_changed() {
    KAFKA.filled_topic("recorded", 1, 10);
    KAFKA.commit("recorded", &[("recorded", 0, 3)]);
    KAFKA.filled_topic("recorded-partly", 2, 10);
    KAFKA.commit("recorded-partly", &[("recorded-partly", 0, 3)]);
    let database = crate::new_postgres_database();
    let first = start_weir(&["--database-url", &database]);
    let lag_in =
        |history: &Value| Vec::from_iter(array(&history["series"][0]["values"]).iter().map(Value::as_i64));
    let history = eventually(
        || first.json("/groups/recorded/history?range=15m"),
        |history| lag_in(history).contains(&Some(7)),
    );
    assert_eq!(
        (&history["step_ms"], &history["series"][0]["name"], lag_in(&history)[0]),
        (&json!(60_000), &json!("lag"), None)
    );
    let partial = first.json("/groups/recorded-partly/history?range=15m");
    assert_eq!([&history, &partial].map(|history| &history["series"][0]["quality"]), ["exact", "estimate"]);
    let change =
        first.apply(&first.preview("/groups/recorded/offset-resets", json!({"to": {"type": "earliest"}})));
    turns(&first, "recorded", "rewound");
    drop(first);

    let second = start_weir(&["--database-url", &database]);
    for range in ["1h", "7d", "30d"] {
        let history = second.json(&format!("/groups/recorded/history?range={range}"));
        assert!(lag_in(&history).into_iter().flatten().max() >= Some(7), "{history}");
        let changes = array(&history["marks"]).iter().filter(|mark| mark["type"] == "change");
        assert_eq!(Vec::from_iter(changes.map(|mark| &mark["change_id"])), [&change["id"]]);
    }
    assert_mentions(second.json("/topics/recorded/history"), &["size", "produced_per_minute"]);
    assert_mentions(second.json("/history"), &["health", "traffic_per_mille", "estimate"]);
    assert_mentions(second.get("/history?range=31d").problem(400, "invalid_request"), &["range", "30d"]);
}
