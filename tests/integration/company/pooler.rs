//! PostgreSQL as companies run it: behind PgBouncer, and with logins that Vault replaces.

use diesel::connection::SimpleConnection;
use diesel::{Connection, PgConnection};
use serde_json::json;
use weir_tests::{Rig, Weir, eventually};

use super::Folder;
use crate::{KAFKA, new_postgres_database, text};

#[test]
fn two_instances_work_behind_a_pooler_and_leave_no_setting_there() {
    KAFKA.filled_topic("pooled", 1, 10);
    KAFKA.commit("pooled", &[("pooled", 0, 2)]);
    let pooler = Rig::start(&["pgbouncer"]);
    let options = [
        "--database-url",
        text(&pooler.ready["url"]),
        "--bootstrap",
        &KAFKA.bootstrap,
        "--live-deadline",
        "20s",
    ];
    let [one, other] = [(); 2].map(|()| Weir::start(&options).sampled());
    for round in 0..3 {
        one.user_with(&format!("reader-{round}"), &[("record:read", "pooled")]);
        other.apply(&one.preview("/groups/pooled/offset-resets", json!({"to": {"type": "shift", "by": 1}})));
    }
    assert_eq!(KAFKA.committed("pooled"), [5]);
    assert_eq!(one.items("/audit").len(), 3);
    assert_eq!(
        pooler.ask("settings_of_server_connections", json!({"name": "statement_timeout"})),
        json!(["0", "0"])
    );
    assert!(![one.log(), other.log()].concat().contains("query failed"));

    // The limit on a statement still holds.
    let mut direct = PgConnection::establish(text(&pooler.ready["direct_url"])).unwrap();
    drop(other);
    direct.batch_execute("BEGIN; LOCK TABLE users").unwrap();
    assert_eq!(one.anonymous.get("/readyz").status, 503);
    assert!(one.log().contains("statement timeout"), "{}", one.log());
}

#[test]
fn a_new_login_in_the_file_is_taken_and_another_database_is_not() {
    let url = new_postgres_database();
    let mut owner = PgConnection::establish(&url).unwrap();
    owner.batch_execute("CREATE ROLE lease_1 LOGIN SUPERUSER; CREATE ROLE lease_2 LOGIN SUPERUSER").unwrap();
    let logging_in_as =
        |role: &str, url: &str| format!("postgres://{role}@{}", url.rsplit_once('@').unwrap().1);
    let folder = Folder::new();
    folder.put("database", logging_in_as("lease_1", &url));
    let weir = folder.start(json!({"database_url": "${file:database}"}), &[]);
    weir.administer("POST", "/api/v1/users", json!({"name": "kept"}));

    folder.put("database", logging_in_as("lease_2", &url));
    eventually(|| weir.log(), |log| log.contains("have been read again"));
    let ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'lease_1'";
    owner.batch_execute(&format!("ALTER ROLE lease_1 NOLOGIN; {ending}")).unwrap();
    assert!(weir.admin.get("/api/v1/users").text().contains("kept"));

    folder.put("database", logging_in_as("lease_2", &new_postgres_database()));
    eventually(|| weir.log(), |log| log.contains("names another database"));
    assert!(weir.admin.get("/api/v1/users").text().contains("kept"));
}
