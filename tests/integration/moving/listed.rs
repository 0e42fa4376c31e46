//! Publishing records again that a request lists one by one.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::blockers;
use crate::records::{CLUSTER, awkward_records, consumed};
use crate::{KAFKA, array, assert_mentions, each, said};

fn request(to: &str, offsets: impl IntoIterator<Item = i64>) -> Value {
    json!({"to": to, "records": Value::from_iter(offsets.into_iter().map(|offset| json!({"partition": 0, "offset": offset})))})
}

#[test]
fn records_are_copied_byte_for_byte_and_a_retry_adds_none() {
    let from = "again-from";
    let to = "again-to";
    let path = "/topics/again-from/republications";
    KAFKA.create_topic(from, 1, json!({"retention.ms": "-1"}));
    KAFKA.create_topic(to, 1, json!({}));
    KAFKA.witness.ask("produce", json!({"topic": from, "records": awkward_records(), "codec": "zstd"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let [change, twin] = [(); 2].map(|()| weir.preview(path, request(to, 0..4)));
    assert_eq!(each(array(&change["preview"]["republication"]["records"]), "offset"), json!([0, 1, 2, 3]));
    assert_eq!(KAFKA.watermarks(to, "end"), [0]);

    weir.apply(&change);
    weir.try_to_apply(&change);
    assert_eq!(weir.try_to_apply(&twin).status, 409);
    assert_eq!(blockers(&weir.preview(path, request(to, 0..4))), json!(["already_published"]));
    let wider = weir.preview(path, request(to, 0..5));
    assert_mentions(said(&wider["notices"], "left_out"), &["4 records"]);
    weir.apply(&wider);
    let content = |topic| ["key", "value", "headers"].map(|part| each(&consumed(topic), part));
    assert!(content(to) == content(from));
    assert!(!Value::from(weir.audit_of(&change)).to_string().contains("price"));

    let mut repeated = request(to, [0]);
    repeated["repeat"] = true.into();
    weir.apply(&weir.preview(path, repeated));
    assert_eq!(KAFKA.watermarks(to, "end"), [6]);
}

#[test]
fn many_records_are_split_into_batches_that_the_target_takes() {
    KAFKA.filled_topic("again-many", 1, 300);
    KAFKA.create_topic("again-narrow", 3, json!({"max.message.bytes": "2000"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    weir.apply(&weir.preview("/topics/again-many/republications", request("again-narrow", 0..300)));
    let [mut copies, mut originals] = ["again-narrow", "again-many"]
        .map(|topic| Vec::from_iter(consumed(topic).iter().map(|record| record["value"].to_string())));
    copies.sort();
    originals.sort();
    assert!(copies == originals);
}

#[test]
fn it_needs_both_topics_the_records_and_a_permission_on_each() {
    let from = "again-guarded";
    let to = "again-guarded-to";
    let path = "/topics/again-guarded/republications";
    KAFKA.filled_topic(from, 1, 1);
    KAFKA.create_topic(to, 1, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!([from, "again-absent"].map(|to| weir.post(path, request(to, [0])).status), [400, 400]);
    assert!(!KAFKA.has_topic("again-absent"));
    assert_eq!(blockers(&weir.preview(path, request(to, [0, 7]))), json!(["record_missing"]));

    let by_admin = weir.preview(path, request(to, [0]));
    let apply = |change: &Value| format!("{CLUSTER}/changes/{}/apply", change["id"].as_str().unwrap());
    for (name, rights) in [
        ("reader", [("record:read", from), ("record:read", to)]),
        ("writer", [("record:produce", from), ("record:produce", to)]),
        ("crossed", [("record:produce", from), ("record:read", to)]),
    ] {
        let user = weir.user_with(name, &rights);
        for answer in [
            user.post(&format!("{CLUSTER}{path}"), &request(to, [0])),
            user.post(&apply(&by_admin), &json!({})),
        ] {
            assert!((400..500).contains(&answer.status), "{name}: {answer:?}");
        }
    }
    assert_eq!(KAFKA.watermarks(to, "end"), [0]);

    let user = weir.user_with("both", &[("record:read", from), ("record:produce", to)]);
    let change = user.post(&format!("{CLUSTER}{path}"), &request(to, [0]));
    assert_eq!(change.status, 201, "{change:?}");
    let applied = user.post(&apply(&change.json()), &json!({}));
    assert!(applied.status < 300, "{applied:?}");
    assert_eq!(weir.ending_of(&change.json())["state"], "applied");
    assert_eq!(KAFKA.watermarks(to, "end"), [1]);
}
