//! A database that an earlier Weir wrote still opens, and shows what it showed then.
//!
//! Never rewrite a fixture that a release has written. For a new kind of row, run the ignored test with a
//! new name in `WRITING`, and add that name to `FIXTURES`.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use diesel::connection::SimpleConnection;
use serde_json::{Map, Value, json};
use weir_model::audit::Administration;
use weir_model::changes::ChangeKind;
use weir_tests::{Weir, eventually};

use super::deployment::{query, tables};
use super::leaks::Hidden;
use super::{Caller, PASSWORD, gate_resets, grant, person, reading_group, sign_in, text};
use crate::{KAFKA, array, open_sqlite};

const FIXTURES: [&str; 2] = ["v1", "v2"];
const WRITING: &str = "v2";
/// A sealed secret is bound to its address, so this one is fixed. It is below the rig's ports.
const ADDRESS: &str = "127.0.0.1:19473";
const NEVER: &str = "9000000000000";

fn fixture(name: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("integration/teams/fixtures/{name}.{extension}"))
}

/// A broker that never answers, so that nothing but the database is shown.
fn mute_broker() -> TcpListener {
    eventually(|| TcpListener::bind(ADDRESS), Result::is_ok).unwrap()
}

fn start_in(dir: &Path, bootstrap: &str) -> Weir {
    std::fs::write(dir.join("secret.key"), "the-key-of-the-fixtures-0123456789").unwrap();
    Weir::start(&["--data-dir", dir.to_str().unwrap(), "--bootstrap", bootstrap, "--live-deadline", "20s"])
}

fn open(name: &str, dir: &Path) -> Weir {
    let mut database = open_sqlite(dir.join("weir.db"));
    database.batch_execute("PRAGMA foreign_keys = OFF").unwrap();
    database.batch_execute(&std::fs::read_to_string(fixture(name, "sql")).unwrap()).unwrap();
    start_in(dir, ADDRESS)
}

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
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn every_kind_of_stored_row_is_still_shown() {
    let _broker = mute_broker();
    let mut actions = BTreeSet::new();
    for name in FIXTURES {
        let dir = tempfile::tempdir().unwrap();
        let weir = open(name, dir.path());
        let admin = Caller::admin(&weir);
        let mut shown: Map<_, _> =
            serde_json::from_slice(&std::fs::read(fixture(name, "json")).unwrap()).unwrap();
        let token = shown.remove("token").unwrap();
        for (path, then) in &shown {
            assert_still_has(&admin.json(path), then, path);
        }
        actions.extend(array(&admin.list("/audit", "action")).iter().map(|action| text(action).to_owned()));
        let connection = admin.json("/clusters/sealed/connection");
        assert_eq!(crate::said(&connection["notices"], "secrets_unreadable"), "");
        assert_still_has(
            &admin.json("/clusters/sealed")["policy"],
            &json!({"read_only": true, "approval_required": ["truncation"], "kafka_id": null}),
            "the policy",
        );
        assert_eq!(Caller::bearing(&weir, &token).json("/auth/session")["user"], "ada");
        let ada = Caller::signed_in(&weir, &sign_in(&weir.anonymous, "ada", PASSWORD));
        assert_eq!(ada.list("/approvals", "state"), json!(["held"]));
    }
    let kinds = ChangeKind::ALL.iter().map(|kind| kind.as_str());
    let all = kinds.chain(Administration::ALL.iter().map(|action| action.as_str())).chain([
        "record_production",
        "record_export",
        "record_unmasking",
    ]);
    assert_eq!(actions, all.map(str::to_owned).collect(), "a new kind needs a fixture");
}

fn make_every_kind_of_change(weir: &Weir) {
    let name = "kept";
    let apply = |path: &str, body| weir.apply(&weir.preview(path, body));
    apply(
        "/topic-creations",
        json!({"name": name, "partition_count": 1, "settings": {"retention.ms": "-1"}}),
    );
    KAFKA.fill(name, 10);
    KAFKA.commit(name, &[(name, 0, 2)]);
    let configured = apply(
        "/topics/kept/config-changes",
        json!({"set": {"segment.ms": "600000"}, "remove": ["retention.ms"]}),
    );
    weir.apply(&weir.preview_undo(&configured));
    apply(
        "/topics/kept/truncations",
        json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 3}]}}),
    );
    apply("/groups/kept/record-skips", json!({"topic": name, "partition": 0, "offset": 4}));
    apply("/groups/kept/purges", json!({"topic": name}));
    KAFKA.witness.ask("join", json!({"name": name, "group": name, "topics": [name], "instance_id": "pod-0"}));
    KAFKA.leave(name);
    apply("/groups/kept/member-removals", json!({"instance_id": "pod-0"}));
    KAFKA.commit("kept-old", &[(name, 0, 4)]);
    apply("/groups/kept-old/offset-deletions", json!({"topic": name}));
    KAFKA.commit("kept-gone", &[(name, 0, 4)]);
    apply("/groups/kept-gone/deletions", json!({}));
    apply("/acl-changes", json!({"add": [Hidden::acl(name)]}));
    KAFKA
        .witness
        .ask("produce", json!({"topic": name, "records": [{}], "transactional_id": name, "end": "open"}));
    apply("/transaction-aborts", json!({"transactional_id": name}));
    let hung = KAFKA
        .witness
        .ask("hang_transaction", json!({"topic": name, "partition": 0, "transactional_id": "hung"}));
    apply(
        "/hanging-transaction-aborts",
        json!({"topic": name, "partition": 0, "producer_id": hung["producer_id"]}),
    );
    reading_group(&KAFKA, "kept-briefly");
    apply(
        "/topics/kept-briefly/republications",
        json!({"to": name, "records": [{"partition": 0, "offset": 1}]}),
    );
    assert_eq!(weir.post("/topics/kept/records", json!({"records": [{}]})).status, 200);
    assert_eq!(weir.get("/topics/kept-briefly/record-export").status, 200);
    apply("/topics/kept-briefly/partition-additions", json!({"partition_count": 2}));
    assert_eq!(weir.post("/sources", json!({"name": "brief", "topic": name})).status, 201);
    apply("/sources/brief/limit-changes", json!({"keep_bytes": 1024}));
    apply("/sources/brief/deletions", json!({}));
    let deletion = weir.preview("/topics/kept-briefly/deletions", json!({}));
    KAFKA.fill("kept-briefly", 1);
    weir.apply(&deletion);
}

fn run_a_cluster(weir: &Weir, kafka: &weir_tests::Kafka) {
    let admin = Caller::admin(weir);
    admin.ok(
        "POST",
        "/clusters",
        json!({"name": "three", "connection": {"bootstrap": Vec::from_iter(kafka.bootstrap.split(','))}}),
    );
    kafka.witness.ask("create_topics", json!({"topics": [{"name": "moved", "assignment": [[1, 2]]}]}));
    kafka.witness.ask("fill", json!({"topics": ["moved"], "count": 5000, "size": 1000}));
    let apply = |route: &str, body: Value| {
        let preview = || weir.admin.post(&format!("/api/v1/clusters/three/{route}"), &body).json();
        let change = eventually(preview, |change| change["blockers"] == json!([]));
        admin.ok("POST", &format!("/clusters/three/changes/{}/apply", text(&change["id"])), json!({}));
    };
    let moved_to = |replicas: Value| json!({"partitions": [{"topic": "moved", "partition": 0, "replicas": replicas}], "throttle_bytes_per_second": 1024});
    apply("reassignments", moved_to(json!([2, 1])));
    apply("leader-elections", json!({"topic": "moved"}));
    apply("reassignments", moved_to(json!([2, 3])));
    apply("reassignment-changes", json!({"cancel": true}));
    apply("brokers/1/config-changes", json!({"set": {"log.cleaner.threads": "2"}}));
    apply("groups/kept/config-changes", json!({"set": {"consumer.session.timeout.ms": "50000"}}));
    apply("credential-changes", json!({"user": "kept", "password": PASSWORD}));
    apply("quota-changes", json!({"entity": {"user": "kept"}, "set": {"producer_byte_rate": 1024}}));
    apply("reassignments", json!({"replication_factor": 2, "topics": ["__consumer_offsets"]}));
    eventually(|| admin.json("/clusters/three/reassignments"), |found| found["own"].is_null());
    let held = weir.admin.post("/api/v1/clusters/three/reassignments", &json!({"drain": [3]})).json();
    weir.admin.post(&format!("/api/v1/clusters/three/changes/{}/apply", text(&held["id"])), &json!({}));
    kafka.on_node("kill", 3);
    apply("brokers/3/removals", json!({}));
}

/// SQL that makes the database again, with nothing in it that expires.
fn dump(url: &str) -> String {
    for sql in [
        format!("UPDATE changes SET keep_until = {NEVER}, deadline = iif(deadline, {NEVER}, NULL)"),
        format!("UPDATE audit SET keep_until = {NEVER}"),
        format!("UPDATE alerts SET keep_until = {NEVER}"),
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
    let three = weir_tests::Kafka::start(
        weir_tests::Kafka::NEWEST,
        &[
            "--nodes",
            "3",
            "--set",
            "auto.leader.rebalance.enable=false",
            "--set",
            "replica.fetch.max.bytes=65536",
        ],
    );
    let weir = start_in(dir.path(), &KAFKA.bootstrap).sampled();
    run_a_cluster(&weir, &three);
    let admin = Caller::admin(&weir);
    let sasl = json!({"mechanism": "SCRAM-SHA-512", "username": "weir", "password": "a sealed password"});
    let connection = json!({"bootstrap": [ADDRESS], "tls": {"verification": "none"}, "sasl": sasl});
    admin.ok("POST", "/clusters", json!({"name": "sealed", "connection": connection}));
    admin.ok(
        "PATCH",
        "/clusters/sealed/policy",
        json!({"read_only": true, "approval_required": ["truncation"], "approval_required_for": ["changes_access"]}),
    );
    admin.ok("PUT", "/roles/seeker", json!({"description": "Resets", "permissions": ["subscription:seek"]}));
    let ada = person(&weir, "ada", &[grant("seeker", "kept*")]);
    let token = ada.new_token(json!({"permissions": ["subscription:seek"], "groups": ["kept"]}));
    make_every_kind_of_change(&weir);
    let records = json!({
        "formats": [{"topics": "kept*", "value_format": "uploaded", "value_schema": "note.avsc"}],
        "masks": [{"topics": "kept*", "fields": ["value.card"]}],
        "schemas": [{"name": "note.avsc", "text": "\"string\""}],
        "max_bytes_per_second": 1_000_000,
    });
    admin.ok("PUT", "~/record-settings", records);
    admin.json("~/topics/kept/records");
    admin.ok("PUT", "/alert-channels/dead", json!({"type": "slack", "url": "http://127.0.0.1:1/hook"}));
    admin.ok(
        "PUT",
        "/alert-rules/late",
        json!({"measure": "lag", "warning": 1, "groups": ["kept"], "team": "ada"}),
    );
    admin.ok("PUT", "~/topics/kept/replay-window", json!({"replay_window_ms": 86_400_000}));
    admin.ok("POST", "~/sources", json!({"name": "kept", "topic": "kept", "keep_ms": 86_400_000}));
    gate_resets(&weir);
    let approved = Caller::bearing(&weir, &token).ask("kept", json!({"reason": "INC-42", "when": "empty"}));
    admin.approve(&approved);
    assert_eq!(weir.ending_of(&approved)["state"], "applied");
    ada.ask("kept", json!({}));
    drop(weir);
    std::fs::write(fixture(WRITING, "sql"), dump(&format!("sqlite:{}/weir.db", dir.path().display())))
        .unwrap();

    let weir = open(WRITING, reopened.path());
    let admin = Caller::admin(&weir);
    let changes = admin.list("~/changes", "id");
    let of_three = admin.list("/clusters/three/changes", "id");
    let paths = [
        "/audit",
        "/users",
        "/teams",
        "/roles?search=seeker",
        "/tokens",
        "/clusters/sealed/connection",
        "~/record-settings",
        "/alert-rules?search=late",
    ];
    let paths = paths
        .map(String::from)
        .into_iter()
        .chain(array(&changes).iter().map(|id| format!("~/changes/{}", text(id))));
    let paths =
        paths.chain(array(&of_three).iter().map(|id| format!("/clusters/three/changes/{}", text(id))));
    let lines = paths.map(|path| format!("{path:?}: {},\n", admin.json(&path)));
    let shown =
        format!("{{\n{}\"token\": {}\n}}\n", String::from_iter(lines), json!({"secret": token["secret"]}));
    std::fs::write(fixture(WRITING, "json"), shown).unwrap();
}
