//! Debezium on PostgreSQL does what the previews say that it will.

use serde_json::json;
use weir_tests::{Connect, Rig, Weir, eventually};

use super::{blockers, path_of, set_state, with_connect};
use crate::{KAFKA, assert_mentions, said};

#[test]
#[ignore = "scripts/test --all runs it"]
fn debezium_takes_its_snapshot_again_and_leaves_its_slot_behind() {
    let name = "inventory";
    let postgres = Rig::start(&["postgres", "--logical"]);
    let database = postgres.ask("create_database", json!({}));
    let query = |sql: &str| postgres.ask("query", json!({"sql": sql, "database": database["database"]}));
    query("CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1), (2), (3)");
    KAFKA.create_topic("pg.public.item", 1, json!({}));
    let worker = Connect::start(&KAFKA, &["--debezium"]);
    let weir = with_connect(Weir::watching(&KAFKA.bootstrap), &worker.url);
    let written =
        |count: i64| eventually(|| KAFKA.watermarks("pg.public.item", "end"), |ends| *ends == [count]);

    let mut config = worker.debezium_source(&database, "pg", "hunter2");
    config["database.dbname"] = "absent".into();
    let creations = "/connect/main/connector-creations";
    let refused = weir.preview(creations, json!({"name": name, "config": config}));
    assert_mentions(&refused["preview"]["connector_creation"]["errors"]["database.hostname"], &["absent"]);
    config["database.dbname"] = database["database"].clone();
    weir.apply(&weir.preview(creations, json!({"name": name, "config": config})));
    written(3);
    let page = weir.json(&path_of(name, ""));
    assert_eq!([&page["config"]["database.password"], &page["topics"][0]], ["•••", "pg.public.item"]);
    let moved = weir.preview(&path_of(name, "/config-changes"), json!({"set": {"database.port": "1"}}));
    assert_eq!(blockers(&moved)[0], "secret_needed");

    eventually(|| weir.items(&path_of(name, "/offsets")), |offsets| offsets.len() == 1);
    assert_mentions(
        said(&set_state(&weir, name, "stopped")["notices"], "replication_slot"),
        &["write-ahead log"],
    );
    let reset = weir.preview(&path_of(name, "/offset-changes"), json!({"reset": true}));
    assert_mentions(said(&reset["notices"], "starts_afresh"), &["takes its snapshot again"]);
    weir.apply(&reset);
    set_state(&weir, name, "running");
    written(6);

    let deletion = weir.preview(&path_of(name, "/deletions"), json!({}));
    assert_mentions(
        said(&deletion["notices"], "replication_slot"),
        &["leaves its replication slot \"debezium\" behind"],
    );
    weir.apply(&deletion);
    assert_eq!(query("SELECT slot_name FROM pg_replication_slots"), json!(["debezium"]));
}
