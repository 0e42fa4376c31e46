//! How a search runs: its progress, its budget, and what limits it.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{RECORD_BYTES, events, found, heavy_topic, limit_bytes, places};
use crate::{KAFKA, array, said};

#[test]
fn a_stream_reports_its_progress_and_ends_with_the_whole_count() {
    heavy_topic("scan-stream", 3000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let lines = Vec::from_iter(events(&weir, "/topics/scan-stream/record-stream?key=key-2999"));
    let mut matches = places(lines.iter().flat_map(|line| array(&line["records"])));
    matches.sort_unstable();
    assert_eq!(matches, [(0, 2999), (1, 2999)]);
    assert!(lines.iter().map(|line| line["scan"]["offsets_done"].as_i64().unwrap()).is_sorted());
    let end = lines.last().unwrap();
    assert_eq!((&end["type"], &end["next_cursor"]), (&json!("end"), &Value::Null));
    assert_eq!(
        ["records", "offsets_done", "offsets_total", "matches", "remaining_ms"]
            .map(|field| &end["scan"][field]),
        [6000, 6000, 6000, 2, 0]
    );
    assert!(end["scan"]["bytes"].as_i64().unwrap() > 6000 * RECORD_BYTES);

    let path = "/topics/scan-stream/record-stream?contains=key-299&limit=15";
    let first = Vec::from_iter(events(&weir, path));
    let rest = Vec::from_iter(events(
        &weir,
        &format!("{path}&cursor={}", first.last().unwrap()["next_cursor"].as_str().unwrap()),
    ));
    let [first, rest] =
        [first, rest].map(|lines| places(lines.iter().flat_map(|line| array(&line["records"]))));
    assert_eq!(first.len(), 15);
    let mut both = [first, rest].concat();
    both.sort_unstable();
    assert_eq!((both.len(), both), (22, found(&weir, "scan-stream", "contains=key-299")));
}

#[test]
fn a_limit_on_bytes_slows_a_search_whose_cursor_goes_on_after_its_budget() {
    heavy_topic("scan-budget", 6000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let path = "/topics/scan-budget/records?contains=key-5&within=key&limit=500";
    let expected = found(&weir, "scan-budget", "contains=key-5&limit=500");
    assert_eq!(expected.len(), 2 * 1111);
    limit_bytes(&weir, Some(100_000));
    let first = weir.json(&format!("{path}&max_seconds=1"));
    assert_ne!(said(&first["notices"], "budget_reached"), "", "{}", first["scan"]);
    // A batch comes whole, and each partition may have asked for one.
    assert!(first["scan"]["bytes"].as_i64().unwrap() < 2_300_000, "{}", first["scan"]);

    limit_bytes(&weir, None);
    let mut matches = places(array(&first["items"]));
    let mut page = first;
    while let Some(cursor) = page["next_cursor"].as_str() {
        page = weir.json(&format!("{path}&cursor={cursor}"));
        matches.extend(places(array(&page["items"])));
    }
    matches.sort_unstable();
    assert!(matches == expected);
}

#[test]
fn a_ninth_search_is_refused_until_readers_leave_which_stops_their_fetches() {
    heavy_topic("scan-crowd", 12_000);
    // Each pass fetches for the time lag of other tests' groups, so another Weir's passes tell the time.
    let weir =
        Weir::start(&["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1h", "--live-deadline", "20s"])
            .sampled();
    let clock = Weir::watching(&KAFKA.bootstrap);
    let fetches = || weir.metric::<u64>("weir_broker_requests_total", "\"Fetch\"");
    let fetches_during_ten_passes = || {
        let passes = || clock.metric::<u64>("weir_sampling_passes_total", "");
        let before = fetches();
        let until = passes() + 10;
        eventually(passes, |passes| *passes >= until);
        fetches() - before
    };
    eventually(fetches_during_ten_passes, |count| *count == 0);
    let at_rest = fetches();
    limit_bytes(&weir, Some(1_000_000));
    let streams = [(); 8].map(|()| {
        let mut stream = events(&weir, "/topics/scan-crowd/record-stream?contains=absent");
        assert_eq!(stream.next().unwrap()["type"], "progress");
        stream
    });
    let ninth = || weir.get("/topics/scan-crowd/records?contains=absent&min_offset=12000");
    ninth().problem(429, "busy");
    assert_eq!(array(&weir.json("/topics/scan-crowd/records?limit=3")["items"]).len(), 3);

    drop(streams);
    eventually(ninth, |answer| answer.status == 200);
    eventually(fetches_during_ten_passes, |count| *count == 0);
    // To get through, each search would have needed 24.
    assert!((1..60).contains(&(fetches() - at_rest)), "{}", fetches() - at_rest);
}
