//! Each record appears once, whatever dies.

use serde_json::json;
use weir_tests::{ClickHouse, Kafka, Rig, eventually};

use super::{CLICKHOUSE, Site, assert_each_once, has};
use crate::{KAFKA, assert_mentions};

super::on_both_stores!(weir_is_killed_again_and_again_while_rows_land);

fn weir_is_killed_again_and_again_while_rows_land(site: &Site) {
    let name = &site.name("killed");
    let mut random = fastrand::Rng::with_seed(8);
    KAFKA.create_topic(name, 3, json!({}));
    site.define(&site.start(), name, json!({}));
    let rounds = if site.backend == "sqlite" { 8 } else { 4 };
    for round in 0..rounds {
        KAFKA.witness.ask("fill", json!({"topics": [name], "count": 400, "size": 3000}));
        let weir = site.start();
        eventually(|| weir.log(), |log| site.backend == "sqlite" || log.contains("\"lease\":\"source "));
        // The moment of death is what varies, so here a wait is the point.
        std::thread::sleep(std::time::Duration::from_millis(random.u64(50..300) * (1 + round % 3)));
    }
    assert_each_once(&site.start(), name, 3, 400 * rounds as i64);
}

#[test]
fn a_broker_restart_loses_nothing_on_either_store() {
    let kafka = Kafka::start(Kafka::NEWEST, &[]);
    let sites = [Site::new(None, ""), Site::new(Some(&CLICKHOUSE), "")];
    let watching = sites.each_ref().map(|site| {
        let weir = site.start_with(&kafka.bootstrap, &[]);
        let name = site.name("restarted");
        kafka.filled_topic(&name, 2, 50);
        site.define(&weir, &name, json!({}));
        has(&weir, &name, "rows", 100);
        (weir, name)
    });
    kafka.on_node("kill", 1);
    watching.iter().for_each(|(weir, name)| assert_eq!(has(weir, name, "state", "waiting")["rows"], 100));
    kafka.on_node("start", 1);
    for (weir, name) in &watching {
        kafka.fill(name, 50);
        assert_each_once(weir, name, 2, 100);
    }
}

#[test]
fn clickhouse_loses_answers_and_goes_down_and_another_instance_takes_over() {
    let clickhouse = ClickHouse::embedded();
    let database = crate::new_postgres_database();
    let site = Site::new(Some(&clickhouse), "");
    let instance = || site.start_with(&KAFKA.bootstrap, &["--database-url", &database]).sampled();
    let first = instance();
    let name = "outage";
    KAFKA.filled_topic(name, 2, 20);
    site.define(&first, name, json!({}));
    has(&first, name, "rows", 40);
    let second = instance();

    clickhouse.fail(Some("lose"));
    KAFKA.fill(name, 20);
    assert_each_once(&second, name, 2, 40);
    clickhouse.fail(Some("down"));
    KAFKA.fill(name, 20);
    let source = has(&first, name, "rows", json!(null));
    assert_eq!([&source["state"], &source["storage_bytes"]["quality"]], ["waiting", "unavailable"]);
    assert_mentions(first.get("/sources/outage/records").problem(503, "source_unavailable"), &["ClickHouse"]);
    assert_eq!(first.items("/topics/outage/records").len(), 120);
    assert!(KAFKA.committed("weir-source-outage").iter().all(|committed| *committed <= 40));

    drop(first);
    clickhouse.fail(None);
    assert_each_once(&second, name, 2, 60);
}

#[test]
fn an_embedded_source_belongs_to_one_instance_and_a_full_disk_pauses_it() {
    let database = crate::new_postgres_database();
    let [own, other] = [Site::new(None, "source_storage: {min_free_disk: 900 PB}"), Site::new(None, "")];
    let start = |site: &Site| site.start_with(&KAFKA.bootstrap, &["--database-url", &database]);
    let weir = start(&own);
    let name = "cramped";
    KAFKA.filled_topic(name, 1, 5);
    own.define(&weir, name, json!({}));
    let source = has(&weir, name, "state", "paused");
    assert_mentions(&source["message"], &["disk is full"]);
    assert_eq!([&source["rows"], &source["paused"]], [&json!(0), &json!(false)]);

    let elsewhere = start(&other);
    has(&elsewhere, name, "state", "elsewhere");
    elsewhere.get("/sources/cramped/records").problem(409, "source_elsewhere");
    drop(weir);
    std::fs::write(own.dir.path().join("weir.yaml"), "data_dir: .").unwrap();
    assert_each_once(&start(&own), name, 1, 5);
}

#[test]
fn clickhouse_is_reached_under_a_private_authority() {
    let clickhouse = Rig::start(&["clickhouse"]);
    let name = "own_authority";
    KAFKA.filled_topic(name, 1, 5);
    let start = |truststore| {
        let storage = json!({"clickhouse": {"url": clickhouse.ready["tls_url"], "truststore": truststore}});
        let site = Site { backend: "clickhouse", ..Site::new(None, &format!("source_storage: {storage}")) };
        let weir = site.start();
        site.define(&weir, name, json!({}));
        (weir, site)
    };
    assert_mentions(&has(&start(json!(null)).0, name, "state", "waiting")["message"], &["certificate"]);
    assert_each_once(&start(json!({"file": clickhouse.ready["ca_pem"]})).0, name, 1, 5);
}
