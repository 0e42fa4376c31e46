//! Changes that wait for their group to be empty.

use serde_json::{Value, json};
use weir_model::Time;
use weir_tests::eventually;

use super::{
    assert_notes, assert_stale, commit, earliest, latest, outcomes, preview_reset, reading_group, start_weir,
    start_weir_with, steps,
};
use crate::{KAFKA, assert_mentions, each};

fn time(value: &Value) -> Time {
    value.as_str().unwrap().parse().unwrap()
}

#[test]
fn a_schedule_survives_a_restart_and_audits_the_real_values() {
    let name = "wait-restart";
    reading_group(&KAFKA, name, &[4]);
    KAFKA.join(name, name, name);
    let dir = tempfile::tempdir().unwrap();
    let start = || start_weir_with(&KAFKA.bootstrap, &["--data-dir", dir.path().to_str().unwrap()]);
    let weir = start();
    let change = preview_reset(&weir, name, latest());
    assert_eq!(change["can_schedule"], true);
    assert_notes(&change, "can_be_scheduled", &["its latest offset at that time"]);
    let scheduled = weir.schedule(&change);
    let wait = time(&scheduled["expires_at"]) - time(&weir.audit_of(&change)[0]["at"]);
    assert!((895..=900).contains(&wait.num_seconds()), "{wait}");
    assert_eq!(weir.schedule(&change)["expires_at"], scheduled["expires_at"], "a repeat changes nothing");
    drop(weir);

    let weir = start();
    assert_eq!(each(&weir.items("/changes?state=scheduled"), "id"), json!([change["id"]]));
    eventually(
        || weir.reread(&change)["status"].to_string(),
        |status| status.contains("wait-restart on 127.0.0.1"),
    );
    KAFKA.fill(name, 5);
    assert_eq!(KAFKA.committed(name), [4]);
    KAFKA.leave(name);
    assert_eq!(weir.ending_of(&change)["state"], "applied");
    assert_eq!(
        (KAFKA.committed(name), outcomes(&weir, &change)),
        (vec![15], json!(["applied", "scheduled"]))
    );
    assert_eq!(steps(&weir.audit_of(&change)[0]), json!([["wait-restart-0", "4", "15", "applied"]]));
}

#[test]
fn a_restart_does_not_forget_that_commits_keep_moving() {
    let name = "wait-flink";
    reading_group(&KAFKA, name, &[1]);
    let dir = tempfile::tempdir().unwrap();
    let start = || start_weir_with(&KAFKA.bootstrap, &["--data-dir", dir.path().to_str().unwrap()]);
    let weir = start();
    let [.., change] = [1, 2, 3].map(|offset| {
        commit(&KAFKA, name, &[offset]);
        preview_reset(&weir, name, earliest())
    });
    assert_eq!(change["blockers"][0]["code"], "commits_moving");
    weir.schedule(&change);
    drop(weir);

    let weir = start();
    // Once two later schedules have run, this one has had its chance.
    reading_group(&KAFKA, "wait-flink-idle", &[0]);
    for to in [latest(), earliest()] {
        let later = preview_reset(&weir, "wait-flink-idle", to);
        weir.act_on(&later, "apply", json!({"when": "empty"}));
        weir.ending_of(&later);
    }
    let waiting = weir.reread(&change);
    assert_eq!((&waiting["state"], KAFKA.committed(name)), (&json!("scheduled"), vec![3]));
    assert_mentions(&waiting["status"], &["committed offsets have moved"]);
}

#[test]
fn a_cancelled_or_expired_schedule_never_runs() {
    let name = "wait-ended";
    reading_group(&KAFKA, name, &[4]);
    KAFKA.join(name, name, name);
    let weir = start_weir(&KAFKA);
    let [cancelled, expired] = [(); 2].map(|()| preview_reset(&weir, name, earliest()));
    weir.schedule(&cancelled);
    for _ in 0..2 {
        assert_eq!(weir.act_on(&cancelled, "cancel", json!({})).json()["state"], "cancelled");
    }
    weir.act_on(&expired, "apply", json!({"when": "empty", "wait_seconds": 1}));
    assert_eq!(weir.ending_of(&expired)["state"], "expired");
    assert_eq!(outcomes(&weir, &cancelled), json!(["cancelled", "scheduled"]));
    assert_eq!(outcomes(&weir, &expired), json!(["expired", "scheduled"]));
    weir.act_on(&expired, "cancel", json!({})).problem(409, "wrong_state");

    // Once this one has run, the others have had their chance.
    let later = weir.schedule(&preview_reset(&weir, name, json!({"type": "shift", "by": 1})));
    KAFKA.leave(name);
    weir.ending_of(&later);
    assert_stale(&weir, &cancelled, &["cancelled or rejected"]);
    assert_stale(&weir, &expired, &["expired"]);
    assert_eq!(KAFKA.committed(name), [5]);
}

#[test]
fn a_schedule_fails_if_its_topic_has_grown() {
    let name = "wait-grown";
    reading_group(&KAFKA, name, &[4]);
    KAFKA.join(name, name, name);
    let weir = start_weir(&KAFKA);
    let change = weir.schedule(&preview_reset(&weir, name, earliest()));
    KAFKA.witness.ask("add_partitions", json!({"topic": name, "count": 2}));
    KAFKA.leave(name);
    let ended = weir.ending_of(&change);
    assert_eq!((&ended["state"], KAFKA.committed(name)), (&json!("failed"), vec![4]));
    assert_mentions(&ended["status"], &["partition count of wait-grown was 1 and is now 2"]);
}

#[test]
fn a_deletion_waits_too() {
    let name = "wait-deletion";
    reading_group(&KAFKA, name, &[4]);
    KAFKA.join(name, name, name);
    let weir = start_weir(&KAFKA);
    let change = weir.schedule(&weir.preview("/groups/wait-deletion/deletions", json!({})));
    KAFKA.leave(name);
    assert_eq!(weir.ending_of(&change)["state"], "applied");
    assert!(!KAFKA.has_group(name));
}

#[test]
fn a_group_has_one_schedule_at_a_time() {
    let name = "wait-second";
    reading_group(&KAFKA, name, &[4]);
    KAFKA.join(name, name, name);
    let weir = start_weir(&KAFKA);
    let first = weir.schedule(&preview_reset(&weir, name, earliest()));
    let second = preview_reset(&weir, name, latest());
    assert_notes(&second, "another_scheduled", &["Another change"]);
    let refusal = weir.act_on(&second, "apply", json!({"when": "empty"})).problem(409, "blocked");
    assert_mentions(refusal, &["already scheduled"]);
    weir.act_on(&first, "cancel", json!({}));
    weir.schedule(&second);
    KAFKA.leave(name);
    weir.ending_of(&second);
    assert_eq!(KAFKA.committed(name), [10]);
}
