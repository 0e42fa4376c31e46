//! Transactions that a coordinator knows, and hanging ones.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use super::{
    PassingAcls, acl, assert_blocked, assert_notes, assert_stale, preview_of, private_kafka, rows, start_weir,
};
use crate::{KAFKA, array, assert_mentions, each, said};

in_both_modes!(
    an_abort_frees_the_partitions_and_fences_the_producer,
    a_hanging_transaction_blocks_a_reader_until_it_is_aborted
);

/// Writes a record to each of these partitions under the topic's name as its id, and gives the producer's id.
fn open_transaction(kafka: &Kafka, topic: &str, partitions: &[i32]) -> Value {
    let records =
        Value::from_iter(partitions.iter().map(|partition| json!({"partition": partition, "value": "open"})));
    kafka.witness.ask(
        "produce",
        json!({"topic": topic, "records": records, "transactional_id": topic, "end": "open"}),
    );
    state_of(kafka, topic)["producer_id"].take()
}

fn state_of(kafka: &Kafka, id: &str) -> Value {
    kafka.witness.ask("transaction_state", json!({"transactional_id": id}))
}

/// Gives the error's name, if it fails.
fn try_to_commit(kafka: &Kafka, id: &str) -> Value {
    let commit = json!({"transactional_id": id, "end": "commit", "may_fail": true});
    kafka.witness.ask("end_transaction", commit)["error"].take()
}

fn readable_offsets(kafka: &Kafka, topic: &str) -> Value {
    each(array(&kafka.witness.ask("consume", json!({"topic": topic}))), "offset")
}

#[track_caller]
fn preview_hanging_abort(weir: &Weir, topic: &str, producer_id: &Value) -> Value {
    weir.preview(
        "/hanging-transaction-aborts",
        json!({"topic": topic, "partition": 0, "producer_id": producer_id}),
    )
}

fn an_abort_frees_the_partitions_and_fences_the_producer(kafka: &Kafka) {
    let name = "txn-open";
    kafka.create_topic(name, 3, json!({}));
    let producer_id = open_transaction(kafka, name, &[0, 2]);
    kafka.produce(name, json!([{"value": "held back"}]));
    let weir = start_weir(kafka);
    let listed = || weir.items("/transactions?search=txn-open").remove(0);
    let open = listed();
    assert_eq!(
        rows(&json!([open]), &["state", "producer_id", "timeout_ms", "overdue"]),
        json!([["ongoing", producer_id, 600_000, false]])
    );
    assert!((0..600_000).contains(&open["age_ms"].as_i64().unwrap()));
    assert_eq!(rows(&open["partitions"], &["topic", "partition"]), json!([[name, 0], [name, 2]]));

    let change = weir.preview("/transaction-aborts", json!({"transactional_id": name}));
    assert_notes(&change, "partitions_freed", &["txn-open-0 and txn-open-2"]);
    assert_notes(&change, "producer_fenced", &["fenced"]);
    assert_eq!(change["confirmation"], "Abort 1 transaction on 2 partitions");
    assert_eq!(kafka.watermarks(name, "last_stable"), [0, 0, 0]);
    weir.apply(&change);
    assert_eq!(state_of(kafka, name)["state"], "CompleteAbort");
    assert_eq!(
        (kafka.watermarks(name, "last_stable"), readable_offsets(kafka, name)),
        (vec![3, 0, 2], json!([1]))
    );
    assert_mentions(try_to_commit(kafka, name), &["FENCED"]);
    assert_eq!(
        rows(&json!([listed()]), &["state", "age_ms", "partitions"]),
        json!([["complete_abort", null, []]])
    );
    assert_blocked(&weir, &weir.preview_again(&change), "not_open", &["CompleteAbort"]);
}

#[test]
fn an_abort_spares_the_producers_next_transaction() {
    let name = "txn-next";
    KAFKA.create_topic(name, 1, json!({}));
    open_transaction(&KAFKA, name, &[0]);
    let weir = start_weir(&KAFKA);
    let change = weir.preview("/transaction-aborts", json!({"transactional_id": name}));
    assert_eq!(try_to_commit(&KAFKA, name), Value::Null);
    open_transaction(&KAFKA, name, &[0]);
    assert_stale(&weir, &change, &["transaction's start"]);
    assert_eq!((try_to_commit(&KAFKA, name), readable_offsets(&KAFKA, name)), (Value::Null, json!([0, 2])));
}

#[test]
fn transactions_past_their_timeout_come_first() {
    let kafka = private_kafka();
    let name = "txn-late";
    kafka.create_topic(name, 1, json!({}));
    for (id, end, timeout) in
        [("txn-late-c", "open", 4000), ("txn-late-b", "open", 600_000), ("txn-late-a", "commit", 600_000)]
    {
        let mut write = json!({"topic": name, "records": [{}], "transactional_id": id, "end": end});
        write["transaction_timeout_ms"] = timeout.into();
        kafka.witness.ask("produce", write);
    }
    let weir = start_weir(&kafka);
    let page =
        eventually(|| weir.json("/transactions?search=txn-late"), |page| page["items"][0]["overdue"] == true);
    assert_eq!(
        rows(&page["items"], &["transactional_id", "overdue"]),
        json!([["txn-late-c", true], ["txn-late-b", false], ["txn-late-a", false]])
    );
    assert_mentions(said(&page["notices"], "transactions_overdue"), &["not hanging", "will abort"]);
    assert_eq!(weir.items("/transactions?search=txn-late&state=ongoing&limit=1").len(), 2);
    assert_eq!(weir.json("/hanging-transactions")["total"], 0);
}

fn a_hanging_transaction_blocks_a_reader_until_it_is_aborted(kafka: &Kafka) {
    let name = "txn-hung";
    kafka.filled_topic(name, 1, 2);
    let hung = kafka
        .witness
        .ask("hang_transaction", json!({"topic": name, "partition": 0, "transactional_id": name}));
    kafka.fill(name, 2);
    kafka.witness.ask("start_reader", json!({"name": name, "topic": name, "partition": 0}));
    let progress = || kafka.witness.ask("reader_offsets", json!({"name": name}));
    let stuck = eventually(progress, |progress| progress["at_end"] == 2);
    assert_eq!(stuck["offsets"], json!([0, 1]));

    let weir = start_weir(kafka);
    let search = |query: &str| weir.json(&format!("/hanging-transactions?{query}"));
    let found = search("topic=txn-hung");
    assert_eq!(
        rows(&found["items"], &["partition", "producer_id", "first_offset", "transactional_id"]),
        json!([[0, hung["producer_id"], 2, name]])
    );
    assert_eq!((&found["total"], &search("search=txn-hung")["items"]), (&json!(1), &found["items"]));
    assert_blocked(
        &weir,
        &weir.preview("/transaction-aborts", json!({"transactional_id": name})),
        "not_open",
        &[],
    );

    let [change, late] = [(); 2].map(|()| preview_hanging_abort(&weir, name, &hung["producer_id"]));
    assert_eq!((preview_of(&change), progress()), (&found["items"][0], stuck));
    weir.apply(&change);
    assert_eq!(eventually(progress, |progress| progress["at_end"] == 6)["offsets"], json!([0, 1, 3, 4]));
    assert_eq!(search("topic=txn-hung")["total"], 0);
    assert_stale(&weir, &late, &["no transaction open"]);
    assert_eq!(kafka.watermarks(name, "end"), [6], "one marker was written");
    kafka.leave(name);
}

#[test]
fn a_healthy_transaction_is_never_taken_for_a_hanging_one() {
    let kafka = private_kafka();
    let name = "txn-healthy";
    kafka.create_topic(name, 1, json!({}));
    let producer_id = open_transaction(&kafka, name, &[0]);
    let weir = start_weir(&kafka);
    let search = || weir.json("/hanging-transactions?topic=txn-healthy");
    assert_eq!(search()["total"], 0);
    assert_blocked(
        &weir,
        &preview_hanging_abort(&weir, name, &producer_id),
        "not_hanging",
        &[name, "silently"],
    );

    // Either way Kafka leaves the id out of its listing without a word.
    for hiding in [
        "deny User:ANONYMOUS describe transactional_id txn-healthy",
        "allow User:other all transactional_id txn-h*",
    ] {
        let _passing = PassingAcls::create(&kafka, &[acl(hiding)]);
        let page = search();
        assert_eq!((&page["items"], &page["total"]), (&json!([]), &Value::Null));
        assert_mentions(said(&page["notices"], "search_incomplete"), &["txn-healthy-0", "hide"]);
        assert_blocked(
            &weir,
            &preview_hanging_abort(&weir, name, &producer_id),
            "unreadable",
            &["can't prove"],
        );
    }
    // A commit would prove nothing: the ACLs above bind the producer too, which may have given up.
    assert_eq!(kafka.watermarks(name, "end"), [1], "no marker was written");
    assert_eq!(kafka.watermarks(name, "last_stable"), [0], "the transaction is still open");
    weir.apply(&weir.preview("/transaction-aborts", json!({"transactional_id": name})));
}
