//! A database that an earlier Weir wrote still opens, and shows what it showed then.
//!
//! Never rewrite a fixture that a release has written. For new kinds of row, make them in `make_the_new_rows`,
//! run the ignored test with a new name in `WRITING`, and add that name to `FIXTURES`.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use diesel::connection::SimpleConnection;
use serde_json::{Map, Value, json};
use weir_model::audit::Administration;
use weir_model::changes::ChangeKind;
use weir_tests::{Connect, SchemaRegistry, Weir, eventually, output_of};

use super::deployment::{query, tables};
use super::{Caller, PASSWORD, sign_in, text};
use crate::timeline::{event, set_quota};
use crate::{KAFKA, array, assert_mentions, open_sqlite};

const FIXTURES: [&str; 6] = ["v1", "v2", "v3", "v4", "v5", "v6"];
const WRITING: &str = "v6";
/// A sealed secret is bound to its address, so this one is fixed. It is below the rig's ports.
const ADDRESS: &str = "127.0.0.1:19473";
const NEVER: &str = "9000000000000";
const RESTORED_LINE: &str = r#"{"value": {"data": "kept"}}"#;

fn fixture(name: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("integration/teams/fixtures/{name}.{extension}"))
}

/// A broker that never answers, so that nothing but the database is shown.
fn mute_broker() -> TcpListener {
    eventually(|| TcpListener::bind(ADDRESS), Result::is_ok).unwrap()
}

fn start_in(dir: &Path, options: &[&str]) -> Weir {
    std::fs::write(dir.join("secret.key"), "the-key-of-the-fixtures-0123456789").unwrap();
    Weir::start(&[&["--data-dir", dir.to_str().unwrap(), "--live-deadline", "20s"], options].concat())
}

fn load(name: &str, dir: &Path) {
    let mut database = open_sqlite(dir.join("weir.db"));
    database.batch_execute("PRAGMA foreign_keys = OFF").unwrap();
    database.batch_execute(&std::fs::read_to_string(fixture(name, "sql")).unwrap()).unwrap();
}

fn open(name: &str, dir: &Path) -> Weir {
    load(name, dir);
    start_in(dir, &["--bootstrap", ADDRESS])
}

/// Opens a backup that this Weir has made of a database that it has not migrated.
fn open_backup_of(name: &str, dir: &Path) -> Weir {
    let old = tempfile::tempdir().unwrap();
    load(name, old.path());
    let mut backup = Command::new(Weir::binary());
    output_of(backup.args(["database", "backup", "--data-dir"]).arg(old.path()).arg(dir.join("weir.db")));
    start_in(dir, &["--bootstrap", ADDRESS])
}

/// These are worked out for each reader and not stored, so their wording may change.
const SENTENCES_FOR_THE_READER: [&str; 1] = [".approval_refusal"];
/// A change's steps are worked out from its stored plan, so they have today's words. The audit log keeps the old ones.
const REWORDED_IN_STEPS: [(&str, &str); 2] =
    [("deleted softly", "soft-deleted"), (", for good", ", permanently")];

/// Fields may have been added since.
fn assert_still_has(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields
                .iter()
                .for_each(|(name, then)| assert_still_has(&now[name], then, &format!("{place}.{name}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_still_has(now, then, place));
        }
        (Value::String(_), Value::String(_))
            if SENTENCES_FOR_THE_READER.iter().any(|field| place.ends_with(field)) => {}
        (Value::String(now), Value::String(then)) if now != then && place.starts_with("~/changes/") => {
            let reworded =
                REWORDED_IN_STEPS.iter().fold(then.clone(), |text, (old, new)| text.replace(old, new));
            assert_eq!(*now, reworded, "{place}");
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// For the fixtures that have the user ada, a token of hers, and a cluster with a sealed password.
fn assert_secrets_still_work(weir: &Weir, token: &Value) {
    let admin = Caller::admin(weir);
    let connection = admin.json("/clusters/sealed/connection");
    assert_eq!(crate::said(&connection["notices"], "secrets_unreadable"), "");
    assert_still_has(
        &admin.json("/clusters/sealed")["policy"],
        &json!({"read_only": true, "approval_required": ["truncation"], "kafka_id": null}),
        "the policy",
    );
    assert_eq!(Caller::bearing(weir, token).json("/auth/session")["user"], "ada");
    let ada = Caller::signed_in(weir, &sign_in(&weir.anonymous, "ada", PASSWORD));
    assert_eq!(ada.list("/approvals", "state"), json!(["held"]));
}

#[test]
fn every_kind_of_stored_row_is_still_shown() {
    let _broker = mute_broker();
    let mut actions = BTreeSet::new();
    for (name, is_backup) in FIXTURES.map(|name| (name, false)).into_iter().chain([("v1", true)]) {
        let dir = tempfile::tempdir().unwrap();
        let weir = if is_backup { open_backup_of(name, dir.path()) } else { open(name, dir.path()) };
        let admin = Caller::admin(&weir);
        let mut shown: Map<_, _> =
            serde_json::from_slice(&std::fs::read(fixture(name, "json")).unwrap()).unwrap();
        let token = shown.remove("token");
        for (path, then) in &shown {
            assert_still_has(&admin.json(path), then, path);
        }
        actions.extend(array(&admin.list("/audit", "action")).iter().map(|action| text(action).to_owned()));
        token.iter().for_each(|token| assert_secrets_still_work(&weir, token));
    }
    let kinds = ChangeKind::ALL.iter().map(|kind| kind.as_str());
    let all = kinds.chain(Administration::ALL.iter().map(|action| action.as_str())).chain([
        "record_production",
        "record_export",
        "record_unmasking",
    ]);
    assert_eq!(actions, all.map(str::to_owned).collect(), "a new kind needs a fixture");
}

#[test]
fn a_stored_job_and_a_stored_restore_know_how_far_they_have_come() {
    let dir = tempfile::tempdir().unwrap();
    load("v5", dir.path());
    let url = format!("sqlite:{}/weir.db", dir.path().display());
    query(&url, "UPDATE changes SET deadline = 1 WHERE state = 'applying'");
    let restore =
        query(&url, "SELECT substr(id, 9) AS value FROM checkpoints WHERE id LIKE 'restore %'").remove(0);
    // Only an instance that reaches Kafka takes a job over.
    let weir = start_in(dir.path(), &["--bootstrap", &KAFKA.bootstrap]);
    let again =
        weir.upload(&format!("/topics/kept-restored/restorations/{restore}/parts"), RESTORED_LINE).json();
    assert_eq!([&again["restored"], &again["records"]], [1, 2], "{again}");

    let paused = weir.reread(&weir.items("/changes?state=applying")[0]);
    weir.act_on(&paused, "cancel", json!({}));
    let written = paused["progress"]["written"].as_i64().filter(|written| *written > 0).unwrap();
    assert_mentions(
        &weir.ending_of(&paused)["status"],
        &[&format!("{written} of 1,500 records were written")],
    );
}

#[test]
fn a_stored_baseline_is_still_compared_with() {
    let dir = tempfile::tempdir().unwrap();
    load("v6", dir.path());
    let weir = start_in(dir.path(), &["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1s"]);
    // Neither is said unless the parts that it rests on have been loaded.
    event(&weir, "", "gap", "Another Kafka cluster");
    eventually(
        || weir.json("/topics/__consumer_offsets")["last_write"].take(),
        |last| last["reason"] != "Weir has only just found this topic.",
    );
}

/// Makes the kinds of row that the earlier fixtures lack, and gives the paths that show them, besides the changes.
fn make_the_new_rows(weir: &Weir) -> Vec<&'static str> {
    let kafka = &*KAFKA;
    let registry = SchemaRegistry::start(&[]);
    let connect = Connect::shared(kafka);
    let connection = json!({"bootstrap": [kafka.bootstrap], "schema_registry": {"url": registry.api.url}});
    kafka.filled_topic("kept", 1, 20);
    kafka.commit("kept", &[("kept", 0, 10)]);
    Caller::admin(weir).ok("POST", "/clusters", json!({"name": "default", "connection": connection}));
    weir.put("/connect/main", json!({"url": connect.url}));
    event(weir, "", "gap", "began monitoring");

    kafka.tool(
        "configs",
        &["--alter", "--entity-type", "brokers", "--entity-default", "--add-config", "log.cleaner.threads=2"],
    );
    set_quota(kafka, "kept-1", "consumer_byte_rate=1024");
    weir.apply(&weir.preview("/topics/kept/config-changes", json!({"set": {"retention.ms": "86400000"}})));
    kafka.witness.ask("deny", json!({"resource_type": "topic", "name": "kept", "operation": "alter"}));
    kafka.commit("kept", &[("kept", 0, 5)]);
    kafka.join("kept-1", "kept", "kept");
    registry.register("kept-value", "AVRO", r#"{"type": "record", "name": "Kept", "fields": []}"#, &[]);
    kafka.witness.ask(
        "produce_with_schema",
        json!({"registry": registry.api.url, "topic": "kept", "message": null, "values": [{}]}),
    );
    connect.create("kept-sink", &connect.file_sink("kept", "kept"));
    weir.administer(
        "PUT",
        "/api/v1/alert-rules/kept",
        json!({"measure": "lag", "warning": 1, "groups": ["kept"]}),
    );
    let kinds = [
        "settings_changed",
        "quota_changed",
        "acls_changed",
        "offsets_moved",
        "members_changed",
        "schema_appeared",
        "connector_changed",
        "alert_fired",
    ];
    kinds.iter().for_each(|kind| drop(event(weir, "", kind, "kept")));
    event(weir, "", "settings_changed", "log.cleaner.threads");
    weir.preview("/topics/kept/deletions", json!({}));
    // Changes and alerts leave a timeline after 30 days.
    vec!["~/timeline?since=2200-01-01T00:00:00Z&limit=500", "~/alerts"]
}

/// SQL that makes the database again, with nothing in it that expires.
fn dump(url: &str) -> String {
    for sql in [
        format!("UPDATE changes SET keep_until = {NEVER}, deadline = iif(deadline, {NEVER}, NULL)"),
        format!("UPDATE audit SET keep_until = {NEVER}"),
        format!("UPDATE alerts SET keep_until = {NEVER}"),
        format!("UPDATE checkpoints SET keep_until = {NEVER}"),
        format!("UPDATE sent_offsets SET keep_until = {NEVER}"),
        format!("UPDATE events SET keep_until = {NEVER}, at = {NEVER} - rowid * 3600000"),
        format!("UPDATE baselines SET keep_until = {NEVER}"),
        "DELETE FROM history".into(),
        format!("UPDATE tokens SET expires_at = {NEVER}"),
    ] {
        query(url, &sql);
    }
    let mut statements = query(url, "SELECT sql AS value FROM sqlite_master WHERE sql IS NOT NULL");
    for table in tables(url) {
        let columns = query(url, &format!("SELECT name AS value FROM pragma_table_info('{table}')"));
        let values = columns.iter().map(|column| {
            let is_json = format!("typeof({column}) = 'blob' AND substr({column}, 1, 2) = x'7b22'");
            format!(
                "iif({is_json}, 'CAST(' || quote(CAST({column} AS TEXT)) || ' AS BLOB)', quote({column}))"
            )
        });
        let values = Vec::from_iter(values).join(" || ', ' || ");
        statements.extend(query(
            url,
            &format!("SELECT 'INSERT INTO {table} VALUES (' || {values} || ')' AS value FROM {table}"),
        ));
    }
    statements.join(";\n") + ";\n"
}

#[test]
#[ignore = "it writes a fixture"]
fn write_a_fixture() {
    let _broker = mute_broker();
    let [dir, reopened] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let weir = start_in(dir.path(), &["--sample-interval", "1s"]);
    let paths = make_the_new_rows(&weir);
    drop(weir);

    std::fs::write(fixture(WRITING, "sql"), dump(&format!("sqlite:{}/weir.db", dir.path().display())))
        .unwrap();
    let weir = open(WRITING, reopened.path());
    let admin = Caller::admin(&weir);
    let changes = admin.list("~/changes", "id");
    let paths = paths
        .into_iter()
        .map(String::from)
        .chain(array(&changes).iter().map(|id| format!("~/changes/{}", text(id))));
    let lines = Vec::from_iter(paths.map(|path| format!("{path:?}: {}", admin.json(&path))));
    std::fs::write(fixture(WRITING, "json"), format!("{{\n{}\n}}\n", lines.join(",\n"))).unwrap();
}
