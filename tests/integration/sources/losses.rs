//! What a source can't land is counted and told, and its rows survive the loss of an instance.

use std::process::Command;

use serde_json::{Value, json};
use weir_tests::{ClickHouse, Kafka, Weir, eventually, output_of};

use super::{CLICKHOUSE, Site, assert_each_once, call, has};
use crate::{KAFKA, array, assert_mentions, each, said};

super::on_both_stores!(records_unread_when_a_topic_is_made_again_are_told_as_lost);

fn take_over(weir: &Weir, name: &str) -> weir_tests::Answer {
    call(weir, "POST", &format!("/sources/{name}/takeovers"), Value::Null)
}

fn records_unread_when_a_topic_is_made_again_are_told_as_lost(site: &Site) {
    let weir = site.start();
    let name = &site.name("unread");
    let pause = |paused: bool| {
        assert_eq!(call(&weir, "PATCH", &format!("/sources/{name}"), json!({"paused": paused})).status, 200)
    };
    KAFKA.filled_topic(name, 2, 5);
    site.define(&weir, name, json!({}));
    has(&weir, name, "kafka_lag/value", 0);
    pause(true);
    // A pause takes a moment to reach the reader, so what is unread is whatever has not landed.
    eventually(
        || (KAFKA.fill(name, 4), weir.json(&format!("/sources/{name}"))).1,
        |source| source["kafka_lag"]["value"].as_i64() >= Some(24),
    );
    let written: i64 = KAFKA.watermarks(name, "end").iter().sum();
    has(&weir, name, "partitions/1/end", written / 2);
    let sampled_at = weir.json(&format!("/sources/{name}"))["sampled_at"].take();
    let later = |than: Value| {
        eventually(|| weir.json(&format!("/sources/{name}"))["sampled_at"].take(), |at| *at != than)
    };
    later(later(later(sampled_at)));
    let landed = weir.json(&format!("/sources/{name}"))["rows"].as_i64().unwrap();
    KAFKA.witness.ask("delete_topic", json!({"topic": name}));
    KAFKA.filled_topic(name, 1, 3);
    pause(false);

    let source = has(&weir, name, "rows", landed + 3);
    assert_eq!(source["lost"], written - landed);
    assert_mentions(said(&source["incidents"], "records_lost"), &["deleted before"]);
    assert_mentions(weir.log(), &["records_lost", name]);
    let metric = format!(
        r#"weir_source_lost_offsets{{cluster="default",source="{name}",topic="{name}"}} {}"#,
        written - landed
    );
    eventually(|| weir.admin.get("/metrics").text().contains(&metric), |is_there| *is_there);
    let alerts = eventually(
        || weir.items(&format!("/alerts?state=firing&search={name}")),
        |alerts| alerts.iter().any(|alert| alert["rule"] == "source-lost-records"),
    );
    assert_mentions(json!(alerts), &["has lost records", &format!("/sources/{name}")]);
}

#[test]
fn after_an_unclean_election_all_that_the_new_leader_has_lands() {
    let kafka =
        Kafka::start(Kafka::NEWEST, &["--nodes", "3", "--set", "unclean.leader.election.interval.ms=500"]);
    let sites = [Site::new(None, ""), Site::new(Some(&CLICKHOUSE), "")];
    let config = json!({"unclean.leader.election.enable": "true", "min.insync.replicas": "1"});
    kafka.witness.ask(
        "create_topics",
        json!({"topics": [{"name": "unclean", "assignment": [[1, 2]], "config": config}]}),
    );
    let placement = || {
        let listed = kafka.kcat(&["-L", "-J", "-t", "unclean"]).output().unwrap().stdout;
        serde_json::from_slice::<Value>(&listed).unwrap_or_default()["topics"][0]["partitions"][0].clone()
    };
    let write = |word: &str, count: usize| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{word}-record\n").repeat(count)).unwrap();
        output_of(kafka.kcat(&["-P", "-t", "unclean", "-l"]).arg(file.path()));
    };
    write("shared", 10);
    kafka.on_node("kill", 2);
    eventually(placement, |partition| partition["isrs"] == json!([{"id": 1}]));
    write("doomed", 10);
    for site in &sites {
        let weir = site.start_with(&kafka.bootstrap, &[]);
        site.define(&weir, "unclean", json!({}));
        has(&weir, "unclean", "partitions/0/landed", 20);
    }
    kafka.on_node("kill", 1);
    kafka.on_node("start", 2);
    eventually(placement, |partition| partition["leader"] == 2);
    write("later", 30);
    for site in &sites {
        let weir = site.start_with(&kafka.bootstrap, &[]);
        let source = has(&weir, "unclean", "rows", 50);
        assert_eq!([&source["generation"], &source["lost"]], [2, 0]);
        assert_mentions(said(&source["incidents"], "log_truncated"), &["from offset 20 to 10"]);
        assert_eq!(
            each(&weir.items("/sources/unclean/records?contains=later-&partition=0"), "offset"),
            Value::from_iter(10..40)
        );
    }
}

#[test]
fn a_backup_has_the_rows() {
    let site = Site::new(None, "");
    let restored = Site::new(None, "");
    let name = "backed_up";
    KAFKA.filled_topic(name, 2, 10);
    let weir = site.start();
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 20);
    let mut backup = Command::new(Weir::binary());
    backup
        .args(["database", "backup", "--data-dir"])
        .arg(site.dir.path())
        .arg(restored.dir.path().join("weir.db"));
    assert_mentions(output_of(&mut backup), &["rows of the embedded sources", "(1)"]);
    drop(weir);
    (0..2).for_each(|partition| KAFKA.truncate(name, partition, 10));
    KAFKA.fill(name, 5);
    assert_each_once(&restored.start(), name, 2, 15);
}

#[test]
fn an_orphaned_source_is_taken_over_and_a_deleted_file_is_told() {
    let database = crate::new_postgres_database();
    let [own, other] = [(); 2].map(|()| Site::new(None, ""));
    let name = "orphaned";
    let start = |site: &Site| site.start_with(&KAFKA.bootstrap, &["--database-url", &database]);
    let first = start(&own);
    let second = start(&other);
    KAFKA.filled_topic(name, 1, 10);
    own.define(&first, name, json!({}));
    has(&first, name, "rows", 10);
    eventually(|| second.admin.get("/metrics").text().contains(r#"source="orphaned""#), |is_known| *is_known);
    for weir in [&first, &second] {
        take_over(weir, name).problem(409, "source_not_orphaned");
    }
    drop(first);
    KAFKA.truncate(name, 0, 4);
    assert_eq!(has(&second, name, "state", "elsewhere")["can_be_taken_over"], true);
    eventually(|| take_over(&second, name).status, |status| *status == 200);
    let source = has(&second, name, "rows", 6);
    assert_eq!(
        (&source["lost"], each(array(&source["incidents"]), "code")),
        (&json!(4), json!(["records_lost", "rows_lost"]))
    );
    assert_mentions(second.admin.get("/api/v1/audit").text(), &["Take over the source orphaned"]);
    eventually(
        || second.admin.get("/metrics").text().contains(r#"source="orphaned",topic="orphaned"} 4"#),
        |is_told| *is_told,
    );

    let files =
        std::fs::read_dir(other.dir.path().join("sources")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| !file.ends_with("host")).for_each(|file| std::fs::remove_file(file).unwrap());
    let is_told = |source: &Value| said(&source["incidents"], "rows_lost").contains("file was missing");
    eventually(|| second.json("/sources/orphaned"), |source| is_told(source) && source["rows"] == 6);
}

#[test]
fn on_clickhouse_old_rows_are_erased_and_another_table_is_never_taken_for_its_own() {
    let clickhouse = ClickHouse::embedded();
    let name = "erased";
    let site = Site::new(Some(&clickhouse), "");
    KAFKA.create_topic(name, 1, json!({}));
    KAFKA.witness.ask("fill", json!({"topics": [name], "count": 100, "size": 1000}));
    let weir = site.start();
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 100);
    let ask = |sql: &str| String::from_utf8(clickhouse.query(sql)).unwrap().trim().to_owned();
    let table = ask("SELECT database || '.' || name FROM system.tables WHERE name = 'raw__erased'");
    weir.apply(&weir.preview("/sources/erased/limit-changes", json!({"keep_bytes": 10_500})));
    has(&weir, name, "rows", 10);
    eventually(
        || ask(&format!("SELECT count() FROM {table} SETTINGS apply_deleted_mask = 0")),
        |stored| stored == "10",
    );
    take_over(&weir, name).problem(409, "source_not_orphaned");

    // This is what a second node looks like: first without the table, and then with one of its own.
    for sql in
        [format!("RENAME TABLE {table} TO {table}_away"), format!("CREATE TABLE {table} AS {table}_away")]
    {
        ask(&sql);
        for path in ["records", "facets", "partitions/0/records/99"] {
            assert_mentions(
                weir.get(&format!("/sources/erased/{path}")).problem(503, "source_unavailable"),
                &["several nodes"],
            );
        }
    }
    assert_eq!(has(&weir, name, "can_be_taken_over", true)["state"], "waiting");
    ask(&format!("DROP TABLE {table} SYNC"));
    assert_eq!(take_over(&weir, name).status, 200);
    let source = has(&weir, name, "partitions/0/landed", 100);
    eventually(
        || weir.json("/sources/erased"),
        |source| {
            said(&source["incidents"], "rows_lost").contains("taken over")
                && source["rows"].as_i64() > Some(0)
        },
    );
    assert_eq!(source["lost"], 0);
}
