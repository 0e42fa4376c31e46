//! Skipping a record, with a copy of all that is skipped.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::values;
use crate::records::{CLUSTER, NOON};
use crate::{KAFKA, assert_mentions, said};

fn stuck_group(name: &str, copies: Value) -> (String, Value) {
    let to = format!("{name}-copies");
    KAFKA.filled_topic(name, 1, 1500);
    KAFKA.create_topic(&to, 1, copies);
    KAFKA.commit(name, &[(name, 0, 100)]);
    (
        format!("/groups/{name}/copying-skips"),
        json!({"topic": name, "partition": 0, "offset": 1299, "copy_to": to}),
    )
}

#[test]
fn all_that_is_skipped_is_copied_first_even_after_a_wait_and_the_skip_can_be_undone() {
    let name = "copying-skip";
    let (path, request) = stuck_group(name, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let without_produce = weir.user_with("seeker", &[("record:read", name)]);
    assert_eq!(without_produce.post(&format!("{CLUSTER}{path}"), &request).status, 403);
    KAFKA.join(name, name, name);
    let change = weir.preview(&path, request.clone());
    assert_eq!(change["confirmation"], "Copy and skip 1,200 records");
    assert_mentions(&change["effects"], &["moves_offsets", "writes_records"]);
    weir.schedule(&change);
    assert_eq!(KAFKA.watermarks("copying-skip-copies", "end"), [0]);
    KAFKA.leave(name);
    let ended = weir.ending_of(&change);
    assert_eq!(ended["state"], "applied", "{ended}");
    assert!(values("copying-skip-copies") == values(name)[100..1300]);
    assert_eq!(KAFKA.committed(name), [1300]);

    weir.apply(&weir.preview_undo(&change));
    assert_eq!(KAFKA.committed(name), [100]);
    let again = weir.preview_again(&change);
    assert_mentions(said(&again["notices"], "left_out"), &["already copied"]);
    weir.apply(&again);
    assert_eq!([KAFKA.committed(name), KAFKA.watermarks("copying-skip-copies", "end")], [[1300], [1200]]);

    // What another change has copied may have been edited or deleted since, so a new skip does not count on it.
    KAFKA.commit(name, &[(name, 0, 1290)]);
    weir.apply(&weir.preview(&path, request));
    assert_eq!(KAFKA.watermarks("copying-skip-copies", "end"), [1210]);
}

#[test]
fn the_offset_stays_unless_every_record_is_copied() {
    let name = "copying-skip-refused";
    let (path, mut request) = stuck_group(name, json!({"max.message.bytes": "2000"}));
    // Only the broker can tell that it is too large once it is compressed.
    let noise = String::from_iter(
        (0..3000u64).map(|index| format!("{:x}", index.pow(4).wrapping_mul(NOON as u64) >> 50)),
    );
    KAFKA.witness.ask("produce", json!({"topic": name, "records": [{"value": noise}], "codec": "gzip"}));
    request["offset"] = 1500.into();
    let weir = Weir::watching(&KAFKA.bootstrap);
    let change = weir.preview(&path, request);
    weir.try_to_apply(&change);
    let ended = weir.ending_of(&change);
    assert_eq!(ended["state"], "partial");
    assert_mentions(&ended["status"], &["offset 1500 of", "MESSAGE_TOO_LARGE", "The offset was not moved"]);
    assert_eq!(
        [KAFKA.committed(name), KAFKA.watermarks("copying-skip-refused-copies", "end")],
        [[100], [1400]]
    );
}
