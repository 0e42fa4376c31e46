//! A change that is cut off is settled by reading Kafka, and never sent twice.

use std::path::Path;

use serde_json::{Value, json};
use weir_store::{AuditFilter, Location, Position, Store};
use weir_tests::api_keys::{DELETE_GROUPS, DELETE_RECORDS, OFFSET_COMMIT, OFFSET_FETCH, PRODUCE};
use weir_tests::{Kafka, Weir};

use super::{earliest, outcomes, preview_reset, private_kafka, reading_group, start_weir_with, steps};
use crate::assert_mentions;

fn start_in(kafka: &Kafka, dir: &Path) -> Weir {
    start_weir_with(kafka.proxied(), &["--data-dir", dir.to_str().unwrap()])
}

/// Previews a reset, and kills Weir during its apply as the proxy swallows a `request` or its `reply`.
/// Requests that are held on the way tell it which one that is.
fn reset_and_kill(kafka: &Kafka, dir: &Path, name: &str, moments: &[(i16, &str)]) -> Value {
    reading_group(kafka, name, &[4]);
    let weir = start_in(kafka, dir);
    let change = preview_reset(&weir, name, earliest());
    let intercept =
        |(api_key, at): &(i16, &str)| kafka.cluster.ask("intercept", json!({"api_key": api_key, "at": at}));
    intercept(&moments[0]);
    let client = weir.admin.clone();
    let id = change["id"].as_str().unwrap();
    let path = format!("/api/v1/clusters/default/changes/{id}/apply");
    let applying = std::thread::spawn(move || client.post_unanswered(&path, &json!({"reason": "drill"})));
    kafka.cluster.ask("await_intercept", json!({}));
    for moment in &moments[1..] {
        intercept(moment);
        kafka.cluster.ask("release", json!({}));
        kafka.cluster.ask("await_intercept", json!({}));
    }
    drop(weir);
    applying.join().unwrap();
    change
}

fn outcomes_on_disk(dir: &Path) -> Vec<String> {
    let store = Store::open(&Location::Sqlite(dir.join("weir.db"))).unwrap();
    let newest = Position::before(i64::MAX);
    let entries = store.list_audit_entries(None, &AuditFilter::default(), &newest, 10).unwrap();
    entries.into_iter().map(|entry| entry.outcome).collect()
}

/// One test for a crash at each step, so that their claims run out side by side.
#[test]
fn kill_9_during_an_apply_is_settled_afterwards() {
    let kafka = private_kafka();
    let commits_before = kafka.arrived(OFFSET_COMMIT);
    let crashes = [
        ("crash-lost", &[(OFFSET_COMMIT, "request")][..], &["applying"][..], 4),
        ("crash-made", &[(OFFSET_COMMIT, "reply")], &["applying"], 0),
        ("crash-checking", &[(OFFSET_FETCH, "request")], &[], 4),
        ("crash-reading", &[(OFFSET_COMMIT, "hold"), (OFFSET_FETCH, "request")], &["applying"], 0),
    ];
    let crashed = crashes.map(|(name, moment, audited, offset)| {
        let dir = tempfile::tempdir().unwrap();
        let change = reset_and_kill(&kafka, dir.path(), name, moment);
        assert_eq!(outcomes_on_disk(dir.path()), audited, "{name}");
        assert_eq!(kafka.committed(name), [offset], "{name}");
        (change, dir)
    });
    let restarted = crashed.each_ref().map(|(change, dir)| (start_in(&kafka, dir.path()), change));

    let expected = [
        ("failed", "was not applied"),
        ("applied", "read back"),
        ("failed", "Nothing was sent"),
        ("applied", "read back"),
    ];
    for ((weir, change), (state, words)) in restarted.iter().zip(expected) {
        let ended = weir.ending_of(change);
        assert_eq!((&ended["state"], outcomes(weir, change)), (&json!(state), json!([state])));
        assert_mentions(&ended["status"], &[words]);
        assert_eq!(weir.audit_of(change)[0]["reason"], "drill");
        assert_eq!(weir.try_to_apply(change).json(), ended, "a repeat gives the stored outcome");
    }
    assert_eq!(crashes.map(|(name, ..)| kafka.committed(name)), [[4], [0], [4], [0]]);
    assert_eq!(kafka.arrived(OFFSET_COMMIT), commits_before + 2);

    let (weir, lost) = &restarted[0];
    weir.apply(&weir.preview_again(lost));
    assert_eq!(kafka.committed("crash-lost"), [0]);
}

#[test]
fn a_reply_that_is_cut_off_or_never_comes_is_made_up_for_by_reading() {
    let kafka = private_kafka();
    let name = "cut-off";
    reading_group(&kafka, name, &[4]);
    let weir = Weir::start(&["--bootstrap", kafka.proxied(), "--live-deadline", "5s"]).sampled();
    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 2}]}});
    for (path, body, api_key, at, target) in [
        ("/topics/cut-off/truncations", cut, DELETE_RECORDS, "cut", "log start of cut-off-0"),
        ("/groups/cut-off/purges", json!({"topic": name}), OFFSET_COMMIT, "cut", "cut-off-0"),
        ("/groups/cut-off/deletions", json!({}), DELETE_GROUPS, "reply", "group cut-off"),
    ] {
        let change = weir.preview(path, body);
        let before = kafka.arrived(api_key);
        kafka.cluster.ask("intercept", json!({"api_key": api_key, "at": at}));
        let step = steps(&weir.apply(&change))[0].take();
        kafka.cluster.ask("await_intercept", json!({}));
        assert_eq!([&step[0], &step[3]], [target, "applied"]);
        assert_eq!(kafka.arrived(api_key), before + 1, "{path}");
    }
    assert_eq!((kafka.watermarks(name, "start"), kafka.has_group(name)), (vec![2], false));

    kafka.create_topic("cut-off-copies", 1, json!({}));
    let records = [3, 4].map(|offset| json!({"partition": 0, "offset": offset}));
    let change =
        weir.preview("/topics/cut-off/republications", json!({"to": "cut-off-copies", "records": records}));
    kafka.cluster.ask("intercept", json!({"api_key": PRODUCE, "at": "cut"}));
    weir.apply(&change);
    kafka.cluster.ask("await_intercept", json!({}));
    assert_eq!(weir.preview_again(&change)["blockers"][0]["code"], "already_published");
    assert_eq!(kafka.watermarks("cut-off-copies", "end"), [2]);
}
