//! Restarts, and several instances on one database.

use serde_json::json;

use super::{WATCHED, event, watch};
use crate::{assert_mentions, new_postgres_database, text};

#[test]
fn two_instances_write_an_event_once_and_a_time_without_either_is_a_gap() {
    let kafka = &*WATCHED;
    kafka.filled_topic("twice", 1, 1);
    let database = new_postgres_database();
    let start = || watch(kafka, &["--database-url", &database]);
    let set = |value: i64| {
        kafka.witness.ask("set_topic_config", json!({"topic": "twice", "config": {"retention.ms": value}}))
    };
    let (first, mut second) = (start(), start());
    set(1_000_000);
    event(&second, "/topics/twice", "settings_changed", "to 1000000");

    // The first holds the lease, and is killed with it.
    drop(first);
    set(2_000_000);
    event(&second, "/topics/twice", "settings_changed", "from 1000000 to 2000000");
    let gap = event(&second, "/topics/twice", "gap", "was not monitoring");
    assert!(text(&gap["since"]) < text(&gap["at"]), "{gap}");

    second.terminate();
    set(3_000_000);
    kafka.fill("twice", 1);
    let third = start();
    event(&third, "/topics/twice", "settings_changed", "from 2000000 to 3000000");
    assert_eq!(third.items("/topics/twice/timeline?search=retention.ms").len(), 3);
    assert_eq!(third.items("/timeline?search=began").len(), 1);
    let last_write = weir_tests::eventually(
        || third.json("/topics/twice")["last_write"].take(),
        |last| !last["at"].is_null(),
    );
    assert_mentions(&last_write["reason"], &["Weir was not monitoring"]);
}
