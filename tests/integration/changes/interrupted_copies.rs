//! Each record of a job or a restore arrives exactly once, whenever Weir is killed, frozen or cut off.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use weir_tests::api_keys::{FETCH, PRODUCE};
use weir_tests::{Kafka, Weir, eventually, output_of};

use super::{private_kafka, start_weir_with};
use crate::{array, assert_mentions, new_postgres_database};

/// Makes a topic of three partitions, and an empty one of two that takes about ten of its records in a batch.
fn topics(kafka: &Kafka, from: &str) -> String {
    let to = format!("{from}-to");
    kafka.filled_topic(from, 3, 400);
    kafka.create_topic(&to, 2, json!({"max.message.bytes": "1500"}));
    to
}

#[track_caller]
fn assert_copied_once_in_order(kafka: &Kafka, from: &str) {
    let [originals, copies] = [from, &format!("{from}-to")].map(|topic| {
        let records = kafka.witness.ask("consume", json!({"topic": topic}));
        Vec::from_iter(array(&records).iter().map(|record| record["value"].to_string()))
    });
    assert_eq!(copies.len(), originals.len(), "{from}");
    let positions = Vec::from_iter(
        copies.iter().map(|copy| originals.iter().position(|original| original == copy).unwrap()),
    );
    assert_eq!(std::collections::BTreeSet::from_iter(&positions).len(), originals.len(), "{from}");
    // The order of each original partition is kept within each of the two new ones.
    for partition in 0..3 {
        let own = Vec::from_iter(positions.iter().filter(|position| *position / 400 == partition));
        assert!(own.windows(2).filter(|pair| pair[0] > pair[1]).count() <= 1, "{from}");
    }
}

fn intercept(kafka: &Kafka, at: &str) {
    kafka.cluster.ask("intercept", json!({"api_key": PRODUCE, "at": at}));
}

/// Lets some batches through, and returns once a later one has been intercepted at this moment.
fn run_into(kafka: &Kafka, at: &str, start: impl FnOnce()) {
    intercept(kafka, "hold");
    start();
    kafka.cluster.ask("await_intercept", json!({}));
    intercept(kafka, at);
    kafka.cluster.ask("release", json!({}));
    kafka.cluster.ask("await_intercept", json!({}));
}

fn signal(weir: &Weir, name: &str) {
    output_of(Command::new("sh").args(["-c", &format!("kill -{name} {}", weir.pid())]));
}

/// One test for all, so that their claims run out side by side.
#[test]
fn a_job_is_taken_over_after_kill_9_and_from_a_frozen_instance_without_a_duplicate() {
    let kafka = private_kafka();
    let begin = |weir: &Weir, from: &str, at: &str| {
        let request = json!({"to": topics(&kafka, from), "records_per_second": 2000});
        let change = weir.preview(&format!("/topics/{from}/republications"), request);
        run_into(&kafka, at, || assert_eq!(weir.try_to_apply(&change).status, 202));
        change
    };
    let killed = [("copy-lost", "request"), ("copy-made", "reply")].map(|(from, at)| {
        let folder = tempfile::tempdir().unwrap();
        let change = begin(
            &start_weir_with(kafka.proxied(), &["--data-dir", folder.path().to_str().unwrap()]),
            from,
            at,
        );
        assert!(kafka.watermarks(&format!("{from}-to"), "end").iter().sum::<i64>() < 1200);
        (from, change, folder)
    });
    let database = new_postgres_database();
    let instance = || start_weir_with(kafka.proxied(), &["--database-url", &database]);
    let frozen = instance();
    let change = begin(&frozen, "copy-frozen", "hold");
    signal(&frozen, "STOP");
    let successor = instance();
    let restarted = killed.each_ref().map(|(_, _, folder)| {
        start_weir_with(kafka.proxied(), &["--data-dir", folder.path().to_str().unwrap()])
    });

    let assert_ends_well = |weir: &Weir, change: &Value| {
        let ended = weir.ending_of(change);
        assert_eq!(
            (&ended["state"], &ended["progress"]["written"]),
            (&json!("applied"), &json!(1200)),
            "{ended}"
        );
    };
    assert_ends_well(&successor, &change);
    // The batch that was held now reaches the broker, and the first owner wakes up in the middle of its round.
    kafka.cluster.ask("release", json!({}));
    signal(&frozen, "CONT");
    assert_ends_well(&frozen, &change);
    for (weir, (from, change, _)) in restarted.iter().zip(&killed) {
        assert_ends_well(weir, change);
        assert_copied_once_in_order(&kafka, from);
    }
    eventually(|| frozen.log(), |log| log.contains("another instance"));
    assert_copied_once_in_order(&kafka, "copy-frozen");
}

#[test]
#[ignore = "it waits out the time for settling, and scripts/test --all runs it"]
fn records_in_doubt_are_left_out_by_the_retry_of_a_job_and_sent_again_by_that_of_a_skip() {
    let kafka = private_kafka();
    let from = "doubted";
    kafka.filled_topic(from, 1, 1500);
    kafka.commit(from, &[(from, 0, 0)]);
    let targets = ["doubted-by-job", "doubted-by-skip"];
    targets.iter().for_each(|to| kafka.create_topic(to, 1, json!({})));
    let arrived = || targets.map(|to| kafka.watermarks(to, "end")[0]);
    let weir = start_weir_with(kafka.proxied(), &[]);
    let skip = json!({"topic": from, "partition": 0, "offset": 1199, "copy_to": targets[1]});
    let changes = [
        weir.preview("/topics/doubted/republications", json!({"to": targets[0]})),
        weir.preview("/groups/doubted/copying-skips", skip),
    ];
    kafka.damage(&[PRODUCE], "garbage");
    for change in &changes {
        intercept(&kafka, "hold");
        weir.try_to_apply(change);
        kafka.cluster.ask("await_intercept", json!({}));
    }
    let beside_the_skip = weir.preview("/topics/doubted/republications", json!({"to": targets[1]}));
    assert_eq!(beside_the_skip["blockers"][0]["code"], "job_under_way");
    kafka.damage(&[PRODUCE, FETCH], "garbage");
    kafka.cluster.ask("release", json!({}));
    eventually(arrived, |ends| *ends == [1500, 1200]);
    changes.iter().for_each(|change| drop(weir.act_on(change, "cancel", json!({}))));
    let [job, skip] = changes.map(|change| weir.ending_of(&change));
    kafka.damage(&[], "garbage");
    assert_mentions(&job["status"], &["offsets 0 to 1499 of doubted-0", "a retry leaves them out"]);
    assert_mentions(&skip["status"], &["a retry sends them again", "The offset was not moved"]);

    assert_eq!(weir.preview_again(&job)["blockers"][0]["code"], "already_published");
    weir.apply(&weir.preview_again(&skip));
    assert_eq!((arrived(), kafka.committed(from)), ([1500, 2400], vec![1200]));
}

#[test]
fn a_restore_goes_on_after_weir_and_the_command_are_killed_without_a_duplicate() {
    let kafka = private_kafka();
    let folder = tempfile::tempdir().unwrap();
    let start = || start_weir_with(kafka.proxied(), &["--data-dir", folder.path().to_str().unwrap()]);
    let to = topics(&kafka, "restore-cut");
    let file = folder.path().join("dump.jsonl");
    output_of(start().cli("records dump restore-cut").arg(&file));
    let restore = |weir: &Weir| {
        let mut command = weir.cli("records restore --yes --repeat");
        command.arg(&file).arg(&to);
        command
    };
    for at in ["reply", "request"] {
        let weir = start();
        let mut command = None;
        run_into(&kafka, at, || command = Some(restore(&weir).stdout(Stdio::null()).spawn().unwrap()));
        drop(weir);
        command.map(|mut command| (command.kill(), command.wait())).unwrap().1.unwrap();
    }
    assert!((1..1200).contains(&kafka.watermarks(&to, "end").iter().sum::<i64>()));
    intercept(&kafka, "cut");
    output_of(&mut restore(&start()));
    assert_copied_once_in_order(&kafka, "restore-cut");
}
