//! What lands, what is said of it, and what is kept.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use base64::prelude::*;
use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{Site, call, has, places};
use crate::{KAFKA, array, assert_mentions, each, exact};

super::on_both_stores!(
    committed_records_land_byte_for_byte_and_are_replayed_so,
    it_follows_its_topic_and_says_what_it_missed,
    it_keeps_no_more_than_its_limits_and_lands_nothing_twice
);

fn contents(records: &Value) -> Vec<[Value; 3]> {
    array(records).iter().map(|record| ["key", "value", "headers"].map(|part| record[part].clone())).collect()
}

fn committed_records_land_byte_for_byte_and_are_replayed_so(site: &Site) {
    let name = &site.name("landed");
    let copy = &site.name("landed_copy");
    [name, copy].into_iter().for_each(|topic| KAFKA.create_topic(topic, 1, json!({})));
    let every_byte = json!({"base64": BASE64_STANDARD.encode(Vec::from_iter(0..=255))});
    let odd = json!([
        {"key": every_byte, "value": every_byte, "headers": [["a", "1"], ["b", null], ["a", every_byte], ["", ""]]},
        {"key": null, "value": ""},
        {"key": "", "value": null},
        {"value": "{\"a\":1,\"a\":{\"b\":\"\\ud800\"},\"\":1e999,\"a.b\":[1,\"x\"],\"big\":123456789012345678901234567890}"},
        {"value": "x".repeat(2 << 20)},
    ]);
    KAFKA.produce(name, odd);
    for end in ["abort", "commit"] {
        KAFKA.witness.ask(
            "produce",
            json!({"topic": name, "records": [{"value": end}], "transactional_id": name, "end": end}),
        );
    }
    let weir = site.start();
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 6);
    let source = has(&weir, name, "kafka_lag", exact(0));
    assert_eq!(
        source["partitions"],
        json!([{"partition": 0, "landed": 9, "committed": 9, "end": 9, "kafka_lag": exact(0)}])
    );
    assert_eq!(KAFKA.committed(source["group"].as_str().unwrap()), [9]);
    assert_eq!([&source["oldest"]["offset"], &source["newest"]["offset"]], [0, 7]);
    let [kept, live] =
        ["sources", "topics"].map(|list| json!(weir.items(&format!("/{list}/{name}/records"))));
    assert_eq!(
        (contents(&kept), each(array(&kept), "timestamp")),
        (contents(&live), each(array(&live), "timestamp"))
    );
    assert_eq!(
        weir.json(&format!("/sources/{name}/partitions/0/records/4"))["value"]["data"]
            .as_str()
            .unwrap()
            .len(),
        2 << 20
    );
    assert!(weir.get(&format!("/sources/{name}/partitions/0/records/0/key")).body.into_iter().eq(0..=255));
    assert_eq!(each(&weir.items("/topics?has_source=true"), "sources"), json!([[name]]));

    let originals = contents(&KAFKA.witness.ask("consume", json!({"topic": name})));
    KAFKA.witness.ask("delete_topic", json!({"topic": name}));
    let body = json!({"to": copy, "records": ([0, 1, 2, 3, 4, 7].map(|offset| json!({"partition": 0, "offset": offset})))});
    weir.apply(&weir.preview(&format!("/sources/{name}/republications"), body.clone()));
    assert!(contents(&KAFKA.witness.ask("consume", json!({"topic": copy}))) == originals);
    assert_eq!(
        weir.preview(&format!("/sources/{name}/republications"), body)["blockers"][0]["code"],
        "already_published"
    );

    drop(weir);
    let weir = site.start_with("127.0.0.1:1", &[]);
    let source = has(&weir, name, "state", "waiting");
    assert_eq!(
        [&source["rows"], &source["kafka_lag"]["value"], &source["last_arrival_ms"]["quality"]],
        [&json!(6), &Value::Null, &json!("exact")]
    );
    assert_eq!(places(&weir, name, "from=latest&limit=2").len(), 6);
}

fn it_follows_its_topic_and_says_what_it_missed(site: &Site) {
    let name = &site.name("followed");
    let weir = site.start();
    let path = &format!("/sources/{name}");
    KAFKA.filled_topic(name, 1, 5);
    site.define(&weir, name, json!({"start": "latest"}));
    has(&weir, name, "partitions/0/landed", 5);
    KAFKA.witness.ask("add_partitions", json!({"topic": name, "count": 2}));
    KAFKA.fill(name, 2);
    has(&weir, name, "rows", 4);

    assert_eq!(call(&weir, "PATCH", path, json!({"paused": true})).json()["state"], "paused");
    drop(weir);
    let weir = site.start();
    KAFKA.fill(name, 10);
    KAFKA.truncate(name, 0, 12);
    let behind = eventually(|| weir.json(path), |source| source["partitions"][1]["end"] == 12);
    assert_eq!(behind["rows"], 4);
    call(&weir, "PATCH", path, json!({"paused": false}));
    has(&weir, name, "rows", 19);
    assert_mentions(
        &has(&weir, name, "lost", 5)["incidents"][0],
        &["records_lost", "offsets 7 to 11 of partition 0"],
    );

    KAFKA.witness.ask("delete_topic", json!({"topic": name}));
    KAFKA.filled_topic(name, 1, 7);
    assert_eq!(has(&weir, name, "rows", 26)["generation"], 2);
    let sixth = weir.items(&format!("{path}/records?partition=0&min_offset=5&max_offset=5"));
    assert_eq!(each(&sixth, "generation"), json!([1, 2]));
    assert_eq!(weir.json(&format!("{path}/partitions/0/records/5"))["generation"], 2);
    let replay = weir.preview(&format!("{path}/republications"), json!({"to": name}));
    assert_mentions(&replay["notices"], &["latest generation, 2"]);
    assert_eq!(replay["preview"]["republication"]["targets"][0]["count"], exact(7));

    let group = has(&weir, name, "kafka_lag", exact(0))["group"].take();
    assert_mentions(call(&weir, "DELETE", path, Value::Null).problem(409, "preview_needed"), &["/deletions"]);
    let deletion = weir.preview(&format!("{path}/deletions"), json!({}));
    assert_eq!(deletion["confirmation"], "Delete the source and 26 rows");
    weir.apply(&deletion);
    weir.get(path).problem(404, "source_not_found");
    eventually(|| KAFKA.has_group(group.as_str().unwrap()), |has_group| !has_group);
    eventually(
        || weir.post("/sources", json!({"name": name, "topic": name, "backend": site.backend})).status,
        |status| *status == 201,
    );
    has(&weir, name, "rows", 7);
}

fn it_keeps_no_more_than_its_limits_and_lands_nothing_twice(site: &Site) {
    let name = &site.name("limited");
    let weir = site.start();
    KAFKA.create_topic(name, 1, json!({}));
    KAFKA.produce(name, vec![json!({"value": "x".repeat(999)}); 30].into());
    site.define(&weir, name, json!({}));
    has(&weir, name, "record_bytes", exact(30_000));
    let keep = |limits| weir.preview(&format!("/sources/{name}/limit-changes"), limits);
    call(&weir, "PATCH", &format!("/sources/{name}"), json!({"keep_bytes": 10_500}))
        .problem(409, "preview_needed");
    let smaller = keep(json!({"keep_bytes": 10_500}));
    assert_eq!(
        smaller["preview"]["source_limit_change"],
        json!({"source": name, "rows": 30, "rows_deleted": 20})
    );
    weir.apply(&smaller);
    assert_eq!(has(&weir, name, "rows", 10)["oldest"]["offset"], 20);
    eventually(
        || weir.json(&format!("/sources/{name}")),
        |source| source["last_arrival_ms"]["value"].as_i64() > Some(1000),
    );
    let shorter = keep(json!({"keep_ms": 1000}));
    assert_eq!(shorter["confirmation"], "Lower the limits and delete 10 rows");
    weir.apply(&shorter);
    has(&weir, name, "rows", 0);
    assert_eq!(call(&weir, "PATCH", &format!("/sources/{name}"), json!({"keep_ms": -1})).status, 200);
    drop(weir);
    let weir = site.start();
    KAFKA.fill(name, 1);
    has(&weir, name, "partitions/0/landed", 31);
    assert_eq!(places(&weir, name, ""), [(0, 30)]);
}

#[test]
fn rows_are_not_removed_on_a_read_only_cluster_or_without_the_approval() {
    let site = Site::new(None, "");
    let name = "only_copy";
    let path = "/sources/only_copy";
    let weir = site.start();
    KAFKA.filled_topic(name, 1, 5);
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 5);
    let removals = || {
        [("deletions", json!({})), ("limit-changes", json!({"keep_ms": 1000}))]
            .map(|(route, body)| weir.preview(&format!("{path}/{route}"), body))
    };
    call(&weir, "PATCH", "/policy", json!({"read_only": true}));
    for change in removals() {
        assert_eq!(change["blockers"][0]["code"], "read_only");
        assert_eq!(weir.try_to_apply(&change).status, 409);
    }
    call(&weir, "PATCH", "/policy", json!({"read_only": false, "approval_required": ["truncation"]}));
    for change in removals() {
        assert_eq!(weir.try_to_apply(&change).json()["state"], "held");
    }
    assert_eq!(weir.json(path)["rows"], 5);

    KAFKA.create_topic("no_copy", 1, json!({}));
    site.define(&weir, "no_copy", json!({}));
    assert_eq!(call(&weir, "DELETE", "/sources/no_copy", Value::Null).status, 204);
}

#[test]
fn only_weirs_user_can_read_its_files_whatever_the_umask_and_the_folder() {
    let site = Site::new(None, "");
    let name = "private";
    let dir = site.dir.path();
    let config = site.dir.path().join("weir.yaml");
    let start = || {
        let arguments = ["--config", config.to_str().unwrap(), "--bootstrap", &KAFKA.bootstrap];
        Weir::start_under(&["/bin/sh", "-c", "umask 0 && exec \"$@\"", "sh"], &arguments, &[]).sampled()
    };
    let files = || {
        let paths = [dir.to_owned(), dir.join("sources")].into_iter().flat_map(|it| it.read_dir().unwrap());
        Vec::from_iter(paths.map(|entry| entry.unwrap().path()).filter(|path| *path != config))
    };
    let is_shared = |path: &PathBuf| path.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0);
    KAFKA.filled_topic(name, 1, 5);
    let weir = start();
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 5);
    assert!(files().len() >= 4 && !files().iter().any(is_shared), "{:?}", files());

    drop(weir);
    files().iter().for_each(|path| std::fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap());
    has(&start(), name, "rows", 5);
    assert!(!files().iter().any(is_shared));
}

#[test]
fn weir_yaml_defines_a_source_and_a_bad_definition_says_what_to_mend() {
    KAFKA.filled_topic("configured", 1, 3);
    let site = Site::new(
        None,
        "sources:\n  - {name: configured, topic: configured, backend: SQLite, keep_for: 90d, keep_up_to: 1 \
         GiB}",
    );
    let weir = site.start();
    let source = has(&weir, "configured", "rows", 3);
    assert_eq!([&source["keep_ms"], &source["keep_bytes"]], [90 * 86_400_000i64, 1 << 30]);
    call(&weir, "DELETE", "/sources/configured", Value::Null).problem(409, "from_configuration");
    weir.post("/sources", json!({"name": "configured", "topic": "configured"})).problem(409, "name_taken");
    weir.post("/sources", json!({"name": "a", "topic": "configured-not"})).problem(404, "topic_not_found");
    for (field, value) in [
        ("name", json!("a; DROP")),
        ("backend", json!("clickhouse")),
        ("keep_ms", json!(0)),
        ("columns", json!(["status"])),
    ] {
        let mut body = json!({"name": "a", "topic": "configured"});
        body[field] = value;
        assert_mentions(weir.post("/sources", body).problem(400, "invalid_request"), &[field]);
    }
}
