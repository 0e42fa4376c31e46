//! Applies that meet, on one instance and on two that share PostgreSQL.

use serde_json::{Value, json};
use weir_model::names::to_segment;
use weir_tests::{Answer, Weir};

use super::{earliest, outcomes, preview_reset, reading_group, start_weir, start_weir_with};
use crate::{KAFKA, each, exact, new_postgres_database};

fn two_instances() -> [Weir; 2] {
    let database = new_postgres_database();
    [(); 2].map(|()| start_weir_with(&KAFKA.bootstrap, &["--database-url", &database]))
}

fn apply_at_once<const N: usize>(applies: [(&Weir, &Value); N]) -> [Answer; N] {
    std::thread::scope(|scope| {
        applies
            .map(|(weir, change)| scope.spawn(|| weir.try_to_apply(change)))
            .map(|thread| thread.join().unwrap())
    })
}

fn assert_applies_act_once(name: &str, first: &Weir, second: &Weir) {
    let shift = || preview_reset(first, name, json!({"type": "shift", "by": 1}));
    let change = shift();
    let answers = apply_at_once([first, second, first, second].map(|weir| (weir, &change)));
    let ended = second.apply(&change);
    assert_eq!(answers.map(|answer| answer.json()), [&ended; 4].map(Value::clone));
    assert_eq!((KAFKA.committed(name), outcomes(second, &change)), (vec![3], json!(["applied"])));

    let rivals = [shift(), shift()];
    let mut answers = apply_at_once([(first, &rivals[0]), (second, &rivals[1])]);
    answers.sort_by_key(|answer| answer.status);
    assert_eq!(answers[0].json()["state"], "applied");
    answers[1].problem(409, "stale");
    assert_eq!(first.apply(&change), ended, "a repeat gives the stored outcome");
    assert_eq!(KAFKA.committed(name), [4]);
}

#[test]
fn applies_act_once_on_one_instance() {
    reading_group(&KAFKA, "once-alone", &[2]);
    let weir = start_weir(&KAFKA);
    assert_applies_act_once("once-alone", &weir, &weir);
}

#[test]
fn applies_act_once_on_two_instances() {
    reading_group(&KAFKA, "once-shared", &[2]);
    let [first, second] = two_instances();
    assert_applies_act_once("once-shared", &first, &second);
}

#[test]
fn a_schedule_runs_once_on_two_instances() {
    let name = "once-scheduled";
    reading_group(&KAFKA, name, &[2]);
    KAFKA.join(name, name, name);
    let [first, second] = two_instances();
    let change = first.schedule(&preview_reset(&first, name, json!({"type": "shift", "by": 1})));
    KAFKA.leave(name);
    assert_eq!(second.ending_of(&change)["state"], "applied");
    assert_eq!(
        (KAFKA.committed(name), outcomes(&first, &change)),
        (vec![3], json!(["applied", "scheduled"]))
    );
}

#[test]
fn the_read_after_an_apply_shows_its_result_on_every_instance() {
    let name = "fresh-read";
    reading_group(&KAFKA, name, &[8]);
    let instances = two_instances();
    let assert_shown = |path: &str, body: Value, list: &str, field: &str, expected: Value| {
        instances[0].apply(&instances[0].preview(path, body));
        for weir in instances.iter().rev() {
            assert_eq!(each(&weir.items(&format!("/{list}?search=fresh-read")), field), expected, "{path}");
        }
    };
    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 3}]}});
    let compact = json!({"set": {"cleanup.policy": "compact"}});
    assert_shown(
        "/groups/fresh-read/offset-resets",
        json!({"to": earliest()}),
        "groups",
        "lag",
        json!([exact(10)]),
    );
    assert_shown("/topics/fresh-read/truncations", cut, "groups", "flags", json!([["below_start"]]));
    assert_shown(
        "/groups/fresh-read/purges",
        json!({"topic": name}),
        "subscriptions",
        "lag",
        json!([exact(0)]),
    );
    assert_shown(
        "/topics/fresh-read/config-changes",
        compact,
        "topics",
        "cleanup_policy",
        json!(["compact"]),
    );
    assert_shown(
        "/topics/fresh-read/partition-additions",
        json!({"partition_count": 3}),
        "topics",
        "partition_count",
        json!([3]),
    );
    assert_shown(
        "/topic-creations",
        json!({"name": "fresh-read-b", "partition_count": 2}),
        "topics",
        "partition_count",
        json!([3, 2]),
    );
    assert_shown("/groups/fresh-read/deletions", json!({}), "groups", "name", json!([]));
    assert_shown("/topics/fresh-read/deletions", json!({}), "topics", "name", json!(["fresh-read-b"]));
}

#[test]
fn any_text_can_name_a_changed_group_on_postgres() {
    let topic = "odd-names";
    KAFKA.filled_topic(topic, 1, 10);
    let weir = start_weir_with(&KAFKA.bootstrap, &["--database-url", &new_postgres_database()]);
    for name in ["odd\0nul", "odd\n/ü%2F"] {
        KAFKA.commit(name, &[(topic, 0, 7)]);
        let segment = to_segment(name);
        let change = preview_reset(&weir, &segment, earliest());
        assert_eq!(weir.act_on(&change, "apply", json!({"reason": name})).json()["state"], "applied");
        assert_eq!(KAFKA.committed(name), [0]);
        assert_eq!(each(&weir.items(&format!("/changes?group={segment}")), "group"), json!([name]));
        assert_eq!(
            each(&weir.items(&format!("/audit?group={segment}&search={segment}")), "reason"),
            json!([name])
        );
        assert_eq!(weir.get(&format!("/groups/{segment}/offset-export")).text(), "odd-names,0,0\n");
        weir.apply(&weir.preview(&format!("/groups/{segment}/deletions"), json!({})));
        assert!(!KAFKA.has_group(name));
    }
    weir.get("/changes/%00").problem(404, "change_not_found");
    assert!(weir.items("/audit?action=%00&change_id=%00").is_empty());
}
