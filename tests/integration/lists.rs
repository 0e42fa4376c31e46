//! Names, paging, sorting, searching, and bad input to any of them.

use serde_json::{Value, json};
use weir_model::names::to_segment;
use weir_tests::{Weir, eventually};

use crate::{KAFKA, ZOOKEEPER_KAFKA, array, assert_mentions, each, exact, said};

#[test]
fn any_text_can_name_a_group() {
    let longest = "x".repeat(32_767);
    let names = [
        "a/b",
        "a%2Fb",
        "a%252Fb",
        "..",
        ".",
        "~..",
        "",
        "a+b c",
        "line\nbreak",
        "nul\0",
        "grüße/日本",
        "a/lag",
        "?#",
        &longest,
    ];
    KAFKA.filled_topic("list-names", 1, 100);
    for (lag, name) in names.iter().enumerate() {
        KAFKA.commit(name, &[("list-names", 0, 100 - lag as i64)]);
    }
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(each(&weir.items("/subscriptions?topic=list-names&sort=lag&limit=1"), "group"), json!(names));
    for (lag, name) in names.iter().enumerate() {
        let group = weir.json(&format!("/groups/{}", to_segment(name)));
        assert_eq!((&group["name"], &group["lag"]), (&json!(name), &exact(lag as i64)));
    }
}

#[test]
fn lists_are_searched_sorted_and_paged_on_the_server() {
    KAFKA.filled_topic("list-paged", 1, 1000);
    let commit = |number: i64| json!({"group": format!("List-{number:03}"), "offsets": [{"topic": "list-paged", "partition": 0, "offset": number * 7 % 120}]});
    KAFKA.witness.ask("commit_many", json!({"commits": Value::from_iter((0..120).map(commit))}));
    let weir = Weir::watching(&KAFKA.bootstrap);

    let pages = weir.pages("/groups?search=list-");
    assert_eq!((each(&pages, "total"), array(&pages[0]["items"]).len()), (json!([120, 120, 120]), 50));
    assert_eq!(
        each(&weir.items("/groups?search=list-&limit=17"), "name"),
        Value::from_iter((0..120).map(|number| format!("List-{number:03}")))
    );
    assert_eq!(
        each(&weir.items("/groups?search=list-&sort=-lag"), "lag"),
        Value::from_iter((881..=1000).rev().map(exact))
    );
    assert_mentions(said(&weir.json("/groups?limit=9999")["notices"], "limit_cut"), &["500"]);

    KAFKA.tool("consumer-groups", &["--delete", "--group", "List-007"]);
    eventually(|| weir.json("/groups?search=list-")["total"].take(), |total| *total == 119);

    assert!(weir.items("/topics?search=__consumer").is_empty());
    assert_eq!(weir.items("/topics?search=__consumer&internal=true")[0]["internal"], true);
}

#[test]
fn bad_input_is_refused_by_name() {
    KAFKA.filled_topic("list-input", 1, 1);
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (path, words) in [
        ("/groups?limit=0", ["limit", "1 or more"]),
        ("/groups?limit=many", ["limit", "whole number"]),
        ("/groups?limit=1&limit=2", ["limit", "once"]),
        ("/groups?sort=size", ["sort", "member_count"]),
        ("/groups?type=queue", ["type", "classic"]),
        ("/groups?state=stabel", ["state", "rebalancing"]),
        ("/groups?serach=x", ["serach", "search"]),
        ("/topics?internal=maybe", ["internal", "true"]),
        ("/brokers/one", ["one", "whole number"]),
        ("/topics/list-input/records?from=offset", ["offset", "needed"]),
        ("/topics/list-input/records?offset=-1", ["offset", "latest"]),
        ("/topics/list-input/records?from=latest&offset=3", ["from", "offset"]),
        ("/topics/list-input/records?time=2026-01-31T10:00:00", ["time", "zone"]),
        ("/topics/list-input/records?partition=99999999999", ["partition", "range"]),
    ] {
        assert_mentions(weir.get(path).problem(400, "invalid_request"), &words);
    }
    for path in
        ["/groups?cursor=AQ", "/groups?cursor=%00%ff", "/topics/list-input/records?cursor=Av______________"]
    {
        weir.get(path).problem(400, "invalid_cursor");
    }
    for (path, code) in [
        ("x/groups", "cluster_not_found"),
        ("/brokers/77", "broker_not_found"),
        ("/groups/list-absent", "group_not_found"),
        ("/topics/not%20a%20name", "topic_not_found"),
        ("/topics/list-input/records?partition=1", "partition_not_found"),
        ("/nothing", "route_not_found"),
    ] {
        weir.get(path).problem(404, code);
    }
}

#[test]
fn looking_creates_no_topic_and_no_group() {
    KAFKA.filled_topic("list-looked-at", 1, 3);
    let weir = Weir::watching(&KAFKA.bootstrap);
    for tail in ["", "/config", "/records", "/consumers", "/partitions/0/records/0"] {
        weir.get(&format!("/topics/list-absent{tail}")).problem(404, "topic_not_found");
        weir.json(&format!("/topics/list-looked-at{tail}"));
    }
    weir.get("/groups/list-absent").problem(404, "group_not_found");
    for op in ["list_topics", "list_groups"] {
        assert!(!array(&KAFKA.witness.ask(op, json!({}))).contains(&json!("list-absent")));
    }
    assert!(Weir::watching(&KAFKA.bootstrap).items("/subscriptions?topic=list-looked-at").is_empty());
}

#[test]
fn one_search_covers_every_cluster_in_the_file() {
    KAFKA.filled_topic("estate-needle", 1, 1);
    ZOOKEEPER_KAFKA.filled_topic("old-estate-needle", 1, 1);
    ZOOKEEPER_KAFKA.commit("estate-needles", &[("old-estate-needle", 0, 0)]);
    let file = tempfile::NamedTempFile::new().unwrap();
    let clusters = [
        ("new", &*KAFKA.bootstrap),
        ("old", &ZOOKEEPER_KAFKA.bootstrap),
        ("down", &crate::reaching::closed_port()),
    ];
    let clusters: String =
        clusters.map(|(name, address)| format!("  - name: {name}\n    bootstrap: {address}\n")).concat();
    std::fs::write(&file, format!("sample_interval: 300ms\nclusters:\n{clusters}")).unwrap();
    let weir = Weir::start(&["--config", file.path().to_str().unwrap()]);

    let found = eventually(
        || weir.admin.get("/api/v1/search?search=Estate-Needle").json(),
        |found| found["total"] == 3,
    );
    let hit = |cluster, kind, name| json!({"cluster": cluster, "type": kind, "name": name});
    assert_eq!(
        found["items"],
        json!([
            hit("new", "topic", "estate-needle"),
            hit("old", "group", "estate-needles"),
            hit("old", "topic", "old-estate-needle")
        ])
    );
    assert_mentions(said(&found["notices"], "search_incomplete"), &["down"]);
    let statuses = || {
        Value::from_iter(
            array(&weir.admin.get("/api/v1/clusters").json()["items"])
                .iter()
                .map(|cluster| json!([cluster["name"], cluster["health"]["status"]])),
        )
    };
    eventually(statuses, |statuses| {
        *statuses == json!([["down", "unknown"], ["new", "healthy"], ["old", "unknown"]])
    });
}
