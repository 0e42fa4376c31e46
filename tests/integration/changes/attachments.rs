//! What a consumer has committed beside its offsets, and how long Kafka keeps those.

use serde_json::json;
use weir_tests::eventually;

use super::{assert_notes, earliest, preview_reset, reading_group, start_weir};
use crate::{KAFKA, said};

#[test]
fn a_commits_metadata_outlives_a_reset_and_a_stream_time_comes_back_with_the_undo() {
    let noted = "noted";
    let streamed = "streamed";
    [noted, streamed].into_iter().for_each(|name| KAFKA.filled_topic(name, 1, 5));
    let commit = |name| (KAFKA.committed(name), KAFKA.witness.ask("commit_metadata", json!({"group": name})));
    KAFKA.witness.ask(
        "commit_with_metadata",
        json!({"group": noted, "topic": noted, "offset": 5, "metadata": "checkpoint-7"}),
    );
    KAFKA.witness.ask("start_streams_app", json!({"name": streamed, "group": streamed, "topic": streamed}));
    eventually(|| KAFKA.committed(streamed), |offsets| *offsets == [5]);
    KAFKA.leave(streamed);
    let weir = start_weir(&KAFKA);
    for (name, after_reset) in [(noted, "checkpoint-7"), (streamed, "")] {
        let original = commit(name);
        assert_ne!(original.1, json!([""]));
        let reset = weir.apply(&preview_reset(&weir, name, earliest()));
        assert_eq!(commit(name), (vec![0], json!([after_reset])));
        assert_eq!(said(&reset["notices"], "stream_time_cleared").is_empty(), name == noted);
        weir.apply(&weir.preview_undo(&reset));
        assert_eq!(commit(name), original);
        let deletion = weir.apply(&weir.preview(&format!("/groups/{name}/deletions"), json!({})));
        weir.apply(&weir.preview_undo(&deletion));
        assert_eq!(commit(name), original);
    }
}

#[test]
fn a_reset_says_that_it_does_not_put_off_the_expiry_of_a_group_that_has_had_members() {
    let name = "expiring";
    reading_group(&KAFKA, name, &[5]);
    let reset = || preview_reset(&start_weir(&KAFKA), name, earliest());
    assert_eq!(said(&reset()["notices"], "offsets_expire"), "");
    KAFKA.join(name, name, name);
    KAFKA.leave(name);
    assert_notes(&reset(), "offsets_expire", &["offsets.retention.minutes"]);
}
