//! Republications that select by criteria: their previews, edits, partitions, failures and controls.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{blockers, by_key, contents, preview, values, written_by_kcat};
use crate::records::{CLUSTER, NOON, awkward_records, consumed, lasting_topic, text_of};
use crate::{CARD, KAFKA, array, assert_mentions, assert_omits, each, exact, said, text};

fn orders(topic: &str, numbers: std::ops::Range<i64>) {
    let order = |number: i64| {
        let status = if number % 3 == 0 { "failed" } else { "paid" };
        json!({"partition": number % 2, "key": format!("k{number}"), "value": format!(r#"{{"id": {}, "status": "{status}", "total": 1.50}}"#, (1 << 62) + number)})
    };
    KAFKA.witness.ask(
        "produce",
        json!({"topic": topic, "records": Value::from_iter(numbers.map(order)), "codec": "lz4"}),
    );
}

#[test]
fn a_search_is_copied_with_edits_up_to_the_previewed_offsets_and_only_once() {
    let (from, to) = ("job-orders", "job-retries");
    [from, to].iter().for_each(|topic| KAFKA.create_topic(topic, 2, json!({})));
    orders(from, 0..3900);
    KAFKA.commit("job-retrier", &[(to, 0, 0)]);
    let folder = tempfile::tempdir().unwrap();
    let weir = Weir::start(&[
        "--bootstrap",
        &KAFKA.bootstrap,
        "--live-deadline",
        "20s",
        "--data-dir",
        folder.path().to_str().unwrap(),
    ])
    .sampled();
    let request = json!({"to": to, "filter": "value.status == \"failed\"", "set": {"value.status": "\"retry\"", "headers.attempt": "2"}});
    let change = preview(&weir, from, request.clone());
    let target = &change["preview"]["republication"]["targets"][0];
    assert_eq!(
        [&target["count"], &target["groups"], &target["partitioning"]],
        [&exact(1300), &json!(["job-retrier"]), &json!("same")]
    );
    let samples = weir.json(&format!("/changes/{}/samples", text(&change["id"])));
    let [before, after] = ["before", "after"].map(|side| text(&samples["items"][0][side]["value"]["data"]));
    assert_eq!(before.replace("failed", "retry"), after);
    assert_omits(&change, &["failed\\\"", "retry\\\""]);

    orders(from, 3900..3906);
    assert_eq!(weir.apply(&change)["progress"]["written"], 1300);
    let expected = |count: usize| {
        let failed = values(from).into_iter().filter(|value| value.contains("failed"));
        let mut all = Vec::from_iter(failed.map(|value| value.replace("failed", "retry")));
        all.sort();
        all.truncate(count);
        all
    };
    let copied = || {
        let mut all = values(to);
        all.sort();
        all
    };
    assert!(copied() == expected(1300));
    assert_eq!(consumed(to)[0]["headers"], json!([["attempt", "Mg=="]]));
    let stored = Vec::from_iter(
        ["weir.db", "weir.db-wal"].iter().flat_map(|file| std::fs::read(folder.path().join(file)).unwrap()),
    );
    assert_omits(String::from_utf8_lossy(&stored), &["\"total\": 1.50", "46116860184273879"]);

    let rest = preview(&weir, from, request.clone());
    assert_mentions(said(&rest["notices"], "left_out"), &["1,300 records"]);
    weir.apply(&rest);
    assert!(copied() == expected(1302));
    let again = preview(&weir, from, request);
    assert_eq!(blockers(&again), json!(["already_published"]));
    weir.apply(&weir.act_on(&again, "repetitions", json!({})).json());
    assert_eq!(KAFKA.watermarks(to, "end").iter().sum::<i64>(), 2 * 1302);
}

#[test]
fn without_edits_every_byte_stays_in_every_codec_and_timestamps_are_kept_by_choice() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    for codec in ["none", "gzip", "snappy", "lz4", "zstd"] {
        let (from, to) = (format!("job-exact-{codec}"), format!("job-exact-{codec}-to"));
        lasting_topic(&from, 1);
        // The long record fits only if it is compressed again.
        let limit = if codec == "none" { "1000000" } else { "10000" };
        KAFKA.create_topic(&to, 1, json!({"retention.ms": "-1", "max.message.bytes": limit}));
        KAFKA.witness.ask("produce", json!({"topic": from, "records": awkward_records(), "codec": codec}));
        weir.apply(&preview(&weir, &from, json!({"to": to, "timestamps": "keep"})));
        assert!(consumed(&to) == consumed(&from), "{codec}");
    }
    KAFKA.create_topic("job-exact-brief", 1, json!({"retention.ms": "3600000"}));
    let warnings = |timestamps: &str| {
        let change =
            preview(&weir, "job-exact-none", json!({"to": "job-exact-brief", "timestamps": timestamps}));
        (said(&change["notices"], "deleted_by_retention"), change)
    };
    assert_mentions(warnings("keep").0, &["2023-11-14", "immediately delete"]);
    let (warning, change) = warnings("new");
    assert_eq!(warning, "");
    weir.apply(&change);
    assert!(consumed("job-exact-brief").iter().all(|record| record["timestamp"].as_i64() > Some(NOON)));
}

#[test]
fn a_key_goes_where_its_own_producers_would_put_it_in_its_order() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (partitioner, word) in [("consistent_random", "librdkafka"), ("murmur2_random", "java")] {
        let [from, wider, witness] =
            ["from", "wider", "witness"].map(|role| format!("job-keys-{word}-{role}"));
        written_by_kcat(&from, 3, partitioner);
        written_by_kcat(&witness, 7, partitioner);
        KAFKA.create_topic(&wider, 7, json!({}));
        let change = preview(&weir, &from, json!({"to": wider}));
        assert_eq!(change["preview"]["republication"]["targets"][0]["partitioning"], word);
        assert_mentions(
            said(&change["notices"], "partitioner"),
            &["the original records were partitioned that way"],
        );
        weir.apply(&change);
        assert_eq!(by_key(&wider), by_key(&witness));
    }
    let joined = "job-keys-librdkafka-witness";
    weir.apply(&preview(&weir, "job-keys-java-from", json!({"to": joined})));
    assert!(by_key(joined).values().all(|(partitions, values)| partitions.len() == 1 && values.len() == 10));

    written_by_kcat("job-keys-own", 3, "fnv1a");
    KAFKA.create_topic("job-keys-equal", 3, json!({}));
    weir.apply(&preview(&weir, "job-keys-own", json!({"to": "job-keys-equal"})));
    assert!(contents("job-keys-equal") == contents("job-keys-own"));
    let unknown = preview(&weir, "job-keys-own", json!({"to": "job-keys-java-wider"}));
    assert_mentions(said(&unknown["notices"], "partitioner"), &["already in that topic"]);
    KAFKA.create_topic("job-keys-empty", 5, json!({}));
    assert_mentions(
        said(
            &preview(&weir, "job-keys-own", json!({"to": "job-keys-empty"}))["notices"],
            "partitioner_unknown",
        ),
        &["neither"],
    );
}

#[test]
fn a_header_leads_only_to_topics_that_the_caller_may_write_to() {
    let from = "job-routed";
    let [mine, seen, hidden] = ["job-routed-mine", "job-routed-seen", "job-routed-hidden"];
    [from, mine, seen, hidden].iter().for_each(|topic| KAFKA.create_topic(topic, 1, json!({})));
    let names = [mine, seen, hidden, "job-routed-absent", "__consumer_offsets", from, "no name!", mine];
    let records = names.iter().map(|name| json!({"value": name, "headers": [["origin", name]]}));
    KAFKA.produce(from, records.chain([json!({"value": "bare"})]).collect());
    KAFKA.commit("job-routed", &[(from, 0, 0)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let as_admin = preview(&weir, from, json!({"to_header": "origin"}));
    assert_eq!(
        each(array(&as_admin["preview"]["republication"]["targets"]), "topic"),
        json!([mine, seen, hidden])
    );
    assert_mentions(
        &as_admin["blockers"],
        &[
            "Kafka's internal",
            "the topic that it is already in",
            "no header origin",
            "2 records",
            "offset 3 of",
        ],
    );

    let user =
        weir.user_with("router", &[("record:read", from), ("record:produce", mine), ("record:read", seen)]);
    let path = format!("{CLUSTER}/topics/{from}/republications");
    let stopping = user.post(&path, &json!({"to_header": "origin"})).json();
    assert_mentions(&stopping["blockers"], &[seen, "record:produce"]);
    let change = user.post(&path, &json!({"to_header": "origin", "on_error": "continue"})).json();
    assert_omits(json!([stopping, change]), &[hidden]);
    // A topic that appears after the preview is not written to.
    KAFKA.create_topic("job-routed-absent", 1, json!({}));
    user.post(&format!("{CLUSTER}/changes/{}/apply", text(&change["id"])), &json!({}));
    let ended = weir.ending_of(&change);
    assert_eq!(
        [&ended["state"], &ended["progress"]["written"], &ended["progress"]["failed"]],
        [&json!("partial"), &json!(2), &json!(7)]
    );
    assert_eq!(each(array(&ended["progress"]["failures"]), "last_offset"), json!([6, 8]));
    assert_eq!(
        [mine, seen, hidden, "job-routed-absent"].map(|topic| KAFKA.watermarks(topic, "end")[0]),
        [2, 0, 0, 0]
    );
}

#[test]
fn a_record_that_kafka_refuses_stops_the_job_at_its_offset_or_is_listed() {
    let (from, to) = ("job-refused", "job-refused-to");
    lasting_topic(from, 1);
    KAFKA.create_topic(to, 1, json!({"message.timestamp.before.max.ms": "86400000"}));
    let record = |index: i64| json!({"value": index.to_string(), "timestamp": ([20, 21, 40].contains(&index)).then_some(NOON)});
    KAFKA.produce(from, (0..50).map(record).collect());
    let weir = Weir::watching(&KAFKA.bootstrap);
    let run = |on_error: &str| {
        let change = preview(&weir, from, json!({"to": to, "timestamps": "keep", "on_error": on_error}));
        weir.try_to_apply(&change);
        weir.ending_of(&change)
    };
    let stopped = run("stop");
    assert_eq!(stopped["state"], "partial");
    assert_mentions(&stopped["status"], &["20 of 50", "offset 20 of job-refused-0", "INVALID_TIMESTAMP"]);
    assert_eq!(values(to), Vec::from_iter((0..20).map(|index| index.to_string())));
    let listed = run("continue");
    let failures = array(&listed["progress"]["failures"]);
    assert_eq!(
        [each(failures, "offset"), each(failures, "last_offset")],
        [json!([20, 21, 40]), json!([20, 21, 40])]
    );
    assert_eq!(
        values(to),
        Vec::from_iter((0..50).filter(|index| ![20, 21, 40].contains(index)).map(|index| index.to_string()))
    );

    let edited = preview(&weir, from, json!({"to": to, "set": {"value.a": "1"}, "repeat": true}));
    assert_mentions(
        said(&edited["blockers"], "unwritable"),
        &["50 records", "offset 0 of", "value.a can't be edited"],
    );
    for (request, words) in [
        (json!({"to": to, "to_header": "a"}), "either"),
        (json!({"to": to, "filter": " "}), "neither may be empty"),
        (json!({"to": to, "set": {"value.a": "text"}}), "not JSON"),
        (json!({"to": to, "set": {"value.a": "1"}, "remove": ["value"]}), "only one"),
        (json!({"to": to, "key": "a", "records": [{"partition": 0, "offset": 0}]}), "not both"),
        (json!({"to": to, "to_cluster": "nowhere"}), "no such cluster"),
    ] {
        assert_mentions(
            weir.post(&format!("/topics/{from}/republications"), request).problem(400, "invalid_request"),
            &[words],
        );
    }
}

#[test]
fn a_job_is_throttled_paused_resumed_and_cancelled_and_a_new_preview_has_the_rest() {
    let (from, to) = ("job-paced", "job-paced-to");
    KAFKA.filled_topic(from, 2, 1500);
    KAFKA.create_topic(to, 2, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let arrived = || KAFKA.watermarks(to, "end").iter().sum::<i64>();
    let change = preview(&weir, from, json!({"to": to, "records_per_second": 8}));
    assert_eq!(weir.try_to_apply(&change).status, 202);
    let beyond = |count: i64| {
        eventually(
            || weir.reread(&change)["progress"].take(),
            |progress| progress["written"].as_i64() > Some(count),
        )
    };
    let progress = beyond(0);
    assert!(
        progress["remaining_ms"].as_i64() > Some(200_000) && progress["total"] == exact(3000),
        "{progress}"
    );

    weir.act_on(&change, "pause", json!({}));
    let paused = eventually(|| weir.reread(&change), |change| change["progress"]["paused"] == true);
    assert_mentions(&paused["status"], &["Paused by"]);
    weir.act_on(&change, "throttle", json!({"records_per_second": 20}));
    let written = paused["progress"]["written"].as_i64().unwrap();
    assert_eq!((arrived(), &weir.reread(&change)["progress"]["written"]), (written, &json!(written)));
    weir.act_on(&change, "resume", json!({}));
    assert_eq!(beyond(written)["records_per_second"], 20);

    let viewer = weir.user_with("onlooker", &[("record:read", "*"), ("change:read", "*")]);
    assert_eq!(viewer.get(&format!("{CLUSTER}/changes/{}", text(&change["id"]))).status, 200);
    assert_eq!(
        viewer.post(&format!("{CLUSTER}/changes/{}/pause", text(&change["id"])), &json!({})).status,
        403
    );
    weir.act_on(&change, "cancel", json!({}));
    let ended = weir.ending_of(&change);
    assert_eq!((&ended["state"], &ended["progress"]["written"]), (&json!("cancelled"), &json!(arrived())));
    assert_mentions(
        Value::from(weir.audit_of(&change)),
        &["partial", "was paused", "20 records per second", "cancelled by"],
    );
    weir.act_on(&change, "resume", json!({})).problem(409, "wrong_state");

    let rest = weir.preview_again(&change);
    weir.try_to_apply(&rest);
    weir.act_on(&rest, "throttle", json!({"records_per_second": null}));
    assert_eq!(weir.ending_of(&rest)["state"], "applied");
    assert!(contents(to) == contents(from));
}

#[test]
fn a_job_by_a_header_and_one_by_a_name_do_not_publish_the_same_offsets_at_once() {
    let (from, to) = ("job-rivals", "job-rivals-to");
    [from, to].iter().for_each(|topic| KAFKA.create_topic(topic, 1, json!({})));
    KAFKA.produce(
        from,
        (0..600).map(|index| json!({"value": index.to_string(), "headers": [["to", to]]})).collect(),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    let by_header =
        preview(&weir, from, json!({"to_header": "to", "max_offset": 499, "records_per_second": 1}));
    let by_name = preview(&weir, from, json!({"to": to}));
    assert_eq!(weir.try_to_apply(&by_header).status, 202);
    assert_mentions(weir.try_to_apply(&by_name).text(), &["Another job is publishing"]);
    assert_eq!(blockers(&preview(&weir, from, json!({"to": to}))), json!(["job_under_way"]));
    weir.apply(&preview(&weir, from, json!({"to": to, "min_offset": 500})));
    weir.act_on(&by_header, "cancel", json!({}));
    weir.ending_of(&by_header);
    weir.apply(&preview(&weir, from, json!({"to": to})));
    assert_eq!(KAFKA.watermarks(to, "end"), [600]);
}

#[test]
fn a_fifth_large_job_waits_for_its_turn_and_a_small_one_does_not() {
    let from = "job-queued";
    KAFKA.filled_topic(from, 1, 1100);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let copy = |to: &str, mut request: Value| {
        request["to"] = format!("{from}-{to}").into();
        KAFKA.create_topic(text(&request["to"]), 1, json!({}));
        preview(&weir, from, request)
    };
    let slow = ["a", "b", "c", "d"].map(|to| {
        let job = copy(to, json!({"records_per_second": 4}));
        weir.try_to_apply(&job);
        eventually(|| weir.reread(&job), |job| job["progress"]["written"].as_i64() > Some(0))
    });
    let fifth = copy("fifth", json!({}));
    weir.try_to_apply(&fifth);
    eventually(|| weir.reread(&fifth)["status"].to_string(), |status| status.contains("four other jobs"));
    weir.apply(&copy("small", json!({"max_offset": 9})));
    assert_eq!(["small", "fifth"].map(|to| KAFKA.watermarks(&format!("{from}-{to}"), "end")[0]), [10, 0]);
    weir.act_on(&slow[0], "cancel", json!({}));
    assert_eq!(weir.ending_of(&fifth)["progress"]["written"], 1100);
}

#[test]
fn a_running_job_stops_when_its_target_loses_a_mask_and_a_masked_viewer_learns_nothing_from_it() {
    let (from, to) = ("job-masked", "job-masked-to");
    [from, to].iter().for_each(|topic| KAFKA.create_topic(topic, 1, json!({})));
    KAFKA.produce(
        from,
        (0..2000).map(|_| json!({"value": json!({"card": CARD, "shop": "north"}).to_string()})).collect(),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    let mask = |topics: &str| {
        crate::records::schemas::set(&weir, json!({"masks": [{"topics": topics, "fields": ["value.card"]}]}))
    };
    mask("job-masked*");
    let change = preview(
        &weir,
        from,
        json!({"to": to, "contains": CARD, "set": {"value.shop": "\"south\""}, "records_per_second": 4}),
    );
    let viewer = weir.user_with("masked", &[("record:read", "job-masked*"), ("change:read", "job-masked*")]);
    let seen = ["", "/samples"]
        .map(|rest| viewer.get(&format!("{CLUSTER}/changes/{}{rest}", text(&change["id"]))).json());
    assert_mentions(&seen[1]["items"][0]["after"], &["south"]);
    assert_omits(json!([seen, weir.audit_of(&change)]), &[CARD]);

    weir.try_to_apply(&change);
    eventually(|| KAFKA.watermarks(to, "end")[0], |end| *end > 0);
    mask(from);
    let ended = weir.ending_of(&change);
    assert_eq!(ended["state"], "partial");
    assert_mentions(&ended["status"], &["masks value.card"]);
    assert_mentions(text_of(&consumed(to)[0]["value"]), &[CARD, "south"]);
}

#[test]
fn a_preview_that_runs_out_of_time_among_the_records_that_were_sent_estimates_those_that_are_left() {
    let (from, to) = ("job-estimated", "job-estimated-to");
    [from, to].iter().for_each(|topic| KAFKA.create_topic(topic, 1, json!({})));
    KAFKA.produce(from, (0..30).map(|_| json!({"value": "x".repeat(600_000)})).collect());
    let weir = Weir::watching(&KAFKA.bootstrap);
    weir.apply(&preview(&weir, from, json!({"to": to, "max_offset": 19})));
    crate::records::schemas::set(&weir, json!({"max_bytes_per_second": 4 << 20}));
    let rest = preview(&weir, from, json!({"to": to, "max_seconds": 1}));
    let count = &rest["preview"]["republication"]["targets"][0]["count"];
    assert_eq!([&count["value"], &count["quality"]], [&json!(10), &json!("estimate")], "{rest}");
    assert_eq!(rest["preview"]["republication"]["left_out"], 20);
}
