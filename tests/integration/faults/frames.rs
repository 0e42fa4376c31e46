//! Replies that are cut off, garbled or oversized on their way from a real broker.

use serde_json::Value;
use weir_tests::api_keys::{DESCRIBE_GROUPS, FETCH, LIST_GROUPS, LIST_OFFSETS, METADATA, OFFSET_FETCH};
use weir_tests::{Kafka, Weir, eventually};

use crate::{array, exact};

const DAMAGES: [&str; 6] =
    ["cut_inside", "too_short", "garbage", "endless_arrays", "another_request", "oversized"];

/// It either refuses, or says that it lacks something, with no exact lag.
#[track_caller]
fn assert_owns_up(weir: &Weir, path: &str, case: &str) {
    let answer = weir.get(path);
    if answer.status != 200 {
        assert!(answer.problem(503, "kafka_unavailable").contains("roker 1"), "{case}: {answer:?}");
        return;
    }
    let page = answer.json();
    let is_doubted = page["lag"]["reason"].is_string() || !array(&page["notices"]).is_empty();
    assert!(is_doubted && page["lag"]["quality"] != "exact", "{case}: {path} gave {page}");
}

#[test]
fn damaged_replies_are_never_shown_as_figures() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--proxy"]);
    kafka.filled_topic("events", 2, 10);
    kafka.commit("reader", &[("events", 0, 3), ("events", 1, 4)]);
    let options = ["--bootstrap", kafka.proxied(), "--sample-interval", "200ms", "--live-deadline", "700ms"];
    let weir = Weir::start(&options).sampled();
    let listed_lag = || {
        let lag = weir.json("/groups")["items"][0]["lag"].take();
        assert!(lag["quality"] != "exact" || lag == exact(13), "{lag}");
        lag
    };

    for how in DAMAGES {
        for (api_keys, path) in [
            (&[LIST_OFFSETS][..], "/groups/reader"),
            (&[OFFSET_FETCH], "/groups/reader"),
            (&[FETCH], "/topics/events/records"),
            (&[METADATA, LIST_GROUPS, DESCRIBE_GROUPS], "/topics/events"),
        ] {
            kafka.damage(api_keys, how);
            assert_owns_up(&weir, path, &format!("{how} in {api_keys:?}"));
            listed_lag();
        }
        kafka.damage(&[LIST_OFFSETS, OFFSET_FETCH], how);
        eventually(listed_lag, |lag| lag["value"] == Value::Null);

        kafka.damage(&[], how);
        eventually(listed_lag, |lag| *lag == exact(13));
        eventually(|| weir.get("/groups/reader").json(), |group| group["lag"] == exact(13));
        eventually(
            || weir.get("/topics/events/records").json(),
            |page| page["items"].as_array().map(Vec::len) == Some(20),
        );
    }
    assert!(!weir.log().contains("panicked"), "{}", weir.log());
}
