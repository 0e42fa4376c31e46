//! Several instances, copies of the database, and HTTPS.

use std::collections::BTreeMap;
use std::process::Command;

use diesel::prelude::*;
use diesel::sql_types::Text;
use serde_json::{Value, json};
use weir_tests::{Weir, eventually, output_of};

use super::{
    Caller, PASSWORD, command, gate_resets, grant, person, reading_group, sign_in, start_weir, text,
};
use crate::{KAFKA, SECURED, assert_mentions, assert_omits, each, new_postgres_database, open_sqlite};

#[derive(QueryableByName)]
struct Row {
    #[diesel(sql_type = Text)]
    value: String,
}

/// The column `value` of each row.
pub fn query(url: &str, sql: &str) -> Vec<String> {
    let sql = diesel::sql_query(sql);
    let rows: QueryResult<Vec<Row>> = match url.strip_prefix("sqlite:") {
        Some(file) => sql.load(&mut open_sqlite(file)),
        None => sql.load(&mut PgConnection::establish(url).unwrap()),
    };
    rows.unwrap().into_iter().map(|row| row.value).collect()
}

pub fn tables(url: &str) -> Vec<String> {
    match url.starts_with("sqlite:") {
        true => query(url, "SELECT name AS value FROM sqlite_master WHERE type = 'table'"),
        false => query(url, "SELECT tablename::text AS value FROM pg_tables WHERE schemaname = 'public'"),
    }
}

/// Of every table that the database has, but for those that mean nothing elsewhere.
fn row_counts(url: &str) -> BTreeMap<String, String> {
    let count = |table: String| {
        let count = query(url, &format!("SELECT CAST(count(*) AS TEXT) AS value FROM {table}")).remove(0);
        (table, count)
    };
    let local = ["__diesel_schema_migrations", "channel_attempts", "counters", "leases"];
    tables(url).into_iter().filter(|table| !local.contains(&table.as_str())).map(count).collect()
}

/// A client.properties for the SASL_SSL listener.
fn sasl_ssl_properties() -> String {
    let secured = &SECURED.cluster.ready["secured"];
    let user = &secured["users"]["weir"];
    format!(
        "bootstrap.servers={}\nsecurity.protocol=SASL_SSL\nssl.ca.location={}\n\
         sasl.mechanism=SCRAM-SHA-512\nsasl.username={}\nsasl.password={}\n",
        text(&secured["listeners"]["sasl_ssl"]),
        text(&secured["files"]["ca_pem"]),
        text(&user["name"]),
        text(&user["password"]),
    )
}

/// Its cluster `default` is registered through the API, so its password is in the database.
fn start_secured(database: &str, key_file: &std::path::Path) -> Weir {
    let key = ["--secret-key-file", key_file.to_str().unwrap()];
    Weir::start(&[&["--database-url", database, "--live-deadline", "20s"][..], &key].concat())
}

fn register_secured(weir: &Weir) {
    let cluster = json!({"name": "default", "connection": {"properties": sasl_ssl_properties()}});
    Caller::admin(weir).ok("POST", "/clusters", cluster);
}

#[test]
fn one_asks_another_approves_it_runs_once_and_a_third_finds_no_trace() {
    let name = "payments-ledger";
    let database = new_postgres_database();
    let dir = tempfile::tempdir().unwrap();
    [name, "search-clicks"].into_iter().for_each(|name| reading_group(&SECURED, name));
    let instances = [(); 2].map(|()| start_secured(&database, &dir.path().join("secret.key")));
    register_secured(&instances[0]);
    let [first, second] = instances.map(Weir::sampled);
    gate_resets(&second);
    let admin = Caller::admin(&first);
    for team in ["payments", "search"] {
        admin.ok(
            "PUT",
            &format!("/teams/{team}"),
            json!({"grants": [grant("operator", &format!("{team}-*"))]}),
        );
    }
    let [asker, approver, third] =
        [("ada", "payments"), ("bob", "payments"), ("eve", "search")].map(|(who, team)| {
            admin.ok("POST", "/users", json!({"name": who, "password": PASSWORD, "teams": [team]}));
            Caller::signed_in(&first, &sign_in(&second.anonymous, who, PASSWORD))
        });

    let change = asker.ask(name, json!({"reason": "INC-42"}));
    let id = text(&change["id"]);
    let finds_no_trace = || {
        for third in [third.at(&first), third.at(&second)] {
            assert_eq!(third.list("~/groups", "name"), json!(["search-clicks"]));
            for list in ["/approvals", "~/changes", "~/audit", "/search?search=payments"] {
                assert_eq!(third.list(list, "id"), json!([]), "{list}");
            }
            let told = [third.get("~/audit-export"), third.get("/clusters"), third.0.get("/metrics")];
            assert_omits(told.map(|answer| answer.text()).concat(), &[name, id, "INC-42"]);
            third.get(&format!("~/changes/{id}")).problem(404, "change_not_found");
            third.approve(&change).problem(404, "change_not_found");
        }
    };
    finds_no_trace();
    asker.at(&second).approve(&change).problem(403, "own_change");
    assert_eq!(
        (SECURED.committed(name), approver.at(&second).list("/approvals", "id")),
        (vec![2], json!([id]))
    );
    std::thread::scope(|scope| {
        for weir in [&first, &second] {
            scope.spawn(|| approver.at(weir).approve(&change));
        }
    });
    assert_eq!(second.ending_of(&change)["state"], "applied");
    assert_eq!(asker.act_on(&change, "apply", json!({})).json()["state"], "applied");
    assert_eq!(
        each(&first.audit_of(&change), "outcome"),
        json!(["applied", "approved", "forbidden", "held"])
    );
    assert_eq!(SECURED.committed(name), [3]);
    finds_no_trace();
}

#[test]
fn another_instance_takes_the_lease_when_its_holder_is_killed() {
    let name = "lease-passes";
    let database = new_postgres_database();
    reading_group(&KAFKA, name);
    KAFKA.join(name, name, name);
    let has_taken_it = |weir: &Weir| weir.log().contains("has taken a lease");
    let holder = start_weir(&["--database-url", &database]);
    eventually(|| has_taken_it(&holder), |taken| *taken);
    let other = start_weir(&["--database-url", &database]);
    let change = other.schedule(&Caller::admin(&other).shift(name));
    eventually(|| other.reread(&change)["status"].to_string(), |status| status.contains("127.0.0.1"));
    assert!(!has_taken_it(&other));

    drop(holder);
    KAFKA.leave(name);
    other.ending_of(&change);
    assert!(has_taken_it(&other));
    assert_eq!(each(&other.audit_of(&change), "outcome"), json!(["applied", "scheduled"]));
    assert_eq!(KAFKA.committed(name), [3]);
}

#[test]
fn everything_works_on_a_copy_and_on_a_backup() {
    let name = "copied";
    let dir = tempfile::tempdir().unwrap();
    reading_group(&SECURED, name);
    let key = dir.path().join("secret.key");
    let in_dir = |file| format!("sqlite:{}/{file}", dir.path().display());
    let sqlite = in_dir("weir.db");
    let postgres = new_postgres_database();
    let original = start_secured(&sqlite, &key);
    register_secured(&original);
    let original = original.sampled();
    gate_resets(&original);
    Caller::admin(&original).ok("PUT", "/roles/approver", json!({"permissions": ["change:approve"]}));
    let ada = person(&original, "ada", &[grant("operator", name)]);
    let bob = person(&original, "bob", &[grant("approver", name), grant("viewer", name)]);
    let token = bob.new_token(json!({"permissions": ["change:approve", "subscription:read"]}));
    let held = ada.ask(name, json!({}));
    // More than the copy reads at once.
    for number in 0..101 {
        Caller::admin(&original).ok("POST", "/users", json!({"name": format!("user-{number}")}));
    }
    for row in [
        "cursors VALUES (x'00', x'00', 9000000000000)",
        "checkpoints (id, version, keep_until, state) VALUES ('a', 1, 9000000000000, x'00')",
        "events VALUES ('a', 'a', 1, '', 'gap', 9000000000000, x'00')",
        "baselines VALUES ('a', 'a', 9000000000000, x'00')",
        "job_controls (change_id, keep_until, control) VALUES ('a', 9000000000000, x'00')",
        "sent_offsets (block, origin, keep_until, offsets) VALUES ('a', 'a', 9000000000000, x'00')",
    ] {
        query(&sqlite, &format!("INSERT INTO {row} RETURNING '' AS value"));
    }
    Caller::admin(&original).ok(
        "PUT",
        "/alert-channels/dead",
        json!({"type": "slack", "url": "http://127.0.0.1:1/hook"}),
    );
    Caller::admin(&original).ok(
        "PUT",
        "/alert-rules/late",
        json!({"measure": "lag", "warning": 1, "groups": [name]}),
    );
    // Monitoring goes on adding to these.
    let row_counts = |url: &str| {
        let mut counts = row_counts(url);
        for (_, count) in counts.iter_mut().filter(|(table, count)| {
            ["history", "alerts", "deliveries", "events", "baselines"].contains(&table.as_str())
                && *count != "0"
        }) {
            *count = "some".into();
        }
        counts
    };
    let counts = eventually(|| row_counts(&sqlite), |counts| counts.values().all(|count| count != "0"));
    let audit = Caller::admin(&original).json("/audit?limit=500");

    let run = |from: &str, arguments: &[&str]| {
        command(dir.path(), &[&["database"], arguments, &["--database-url", from]].concat())
    };
    let check = |copy: &str, (succeeded, said): (bool, String)| {
        assert!(succeeded, "{said}");
        assert_eq!(row_counts(copy), counts);
        let weir = start_secured(copy, &key).sampled();
        assert_eq!(Caller::admin(&weir).json("/audit?limit=500"), audit);
        assert_eq!(ada.at(&weir).list("/approvals", "id"), json!([held["id"]]));
        // Starting adds a link, which the next copy would count.
        query(copy, "DELETE FROM setup_links WHERE expires_at > (SELECT min(expires_at) FROM setup_links)");
        weir
    };
    let moved = check(&postgres, run(&sqlite, &["copy", "--to", &postgres]));
    let first = check(&in_dir("first.db"), run(&sqlite, &["backup", "first.db"]));
    let second = check(&in_dir("second.db"), run(&postgres, &["backup", "second.db"]));
    for (refusal, why) in [
        (run(&sqlite, &["copy", "--to", &postgres]), "empty database"),
        (run(&sqlite, &["backup", "first.db"]), "exists already"),
        (run(&in_dir("absent.db"), &["backup", "third.db"]), "no file"),
    ] {
        assert!(!refusal.0 && refusal.1.contains(why), "{refusal:?}");
    }
    assert!(!dir.path().join("third.db").exists());
    for weir in [moved, first, second] {
        SECURED.commit(name, &[(name, 0, 2)]);
        Caller::signed_in(&weir, &sign_in(&weir.anonymous, "ada", PASSWORD));
        Caller::bearing(&weir, &token).approve(&held);
        assert_eq!(
            (weir.ending_of(&held)["state"].take(), SECURED.committed(name)),
            (json!("applied"), vec![3])
        );
    }
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("weir.db");
    for url in [format!("sqlite:{}", file.display()), new_postgres_database()] {
        Weir::start(&["--database-url", &url]).terminate();
        query(&url, "INSERT INTO __diesel_schema_migrations (version) VALUES ('99999999999999')");
        // As if that Weir had also dropped a table, which a migration would bring back.
        query(&url, "DROP TABLE leases");
        let state = || (std::fs::read(&file).unwrap(), tables(&url), row_counts(&url));
        let before = state();
        for words in
            [&["serve", "--listen", "127.0.0.1:0"][..], &["recover-admin"], &["database", "backup", "b.db"]]
        {
            let (succeeded, said) = command(dir.path(), &[words, &["--database-url", &url]].concat());
            assert!(!succeeded && said.contains("newer Weir"), "{said}");
        }
        assert!(state() == before, "{url} was changed");
    }
}

#[test]
fn https_sets_a_secure_cookie() {
    let dir = tempfile::tempdir().unwrap();
    let [certificate, key] = ["weir.pem", "weir.key"].map(|file| dir.path().join(file).display().to_string());
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=weir -addext subjectAltName=IP:127.0.0.1";
    output_of(Command::new("openssl").args(request.split(' ')).args(["-out", &certificate, "-keyout", &key]));
    for (flags, why) in [
        (&["--tls-certificate", &certificate][..], "both"),
        (&["--tls-certificate", &key, "--tls-key", &key], "no PEM certificate"),
    ] {
        let (succeeded, said) = command(dir.path(), &[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
        assert!(!succeeded && said.contains(why), "{said}");
    }

    let weir = Weir::start(&["--tls-certificate", &certificate, "--tls-key", &key]);
    assert!(weir.anonymous.url.starts_with("https://"));
    let post = |version: &str, path: &str, body: Value| {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--show-error", "--fail", "--include", "--noproxy", "*", version]);
        curl.args([
            "--cacert",
            &certificate,
            "-H",
            "Content-Type: application/json",
            "-d",
            &body.to_string(),
        ]);
        output_of(curl.arg(format!("{}/api/v1/auth/{path}", weir.anonymous.url)))
    };
    for answer in [
        post("--http1.1", "setup", json!({"token": weir.setup_token, "password": PASSWORD})),
        post("--http2", "sign-in", json!({"username": "admin", "password": PASSWORD})),
    ] {
        assert_mentions(answer, &["weir_session=", "; Secure", "HttpOnly"]);
    }
}
