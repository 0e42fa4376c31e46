//! Landing a million records and querying them, on each store, beside that store by itself.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use serde_json::{Value, json};
use weir_benches::orders::{PARTITIONS, seed};
use weir_benches::{Memory, Timings, outcome, table, verdict};
use weir_tests::{ClickHouse, Kafka, Weir};

const RECORDS: usize = 1_000_000;
const ROWS_AN_INSERT: usize = 100_000;
const TOPIC: &str = "lz4";
const FILTER: &str = "filter=value.total%3E50000";

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let clickhouse = ClickHouse::given_or_embedded();
    let bytes = seed(&kafka, TOPIC, RECORDS) / RECORDS;
    for backend in ["sqlite", "clickhouse"] {
        let dir = tempfile::tempdir().unwrap();
        let server = clickhouse.new_database();
        let config = dir.path().join("weir.yaml");
        std::fs::write(
            &config,
            json!({"data_dir": ".", "source_storage": {"clickhouse": server}}).to_string(),
        )
        .unwrap();
        let weir =
            Weir::start(&["--config", config.to_str().unwrap(), "--bootstrap", &kafka.bootstrap]).sampled();
        table(&format!("{RECORDS} records of {bytes} bytes on {backend}"), &["Measure", "Figure", "Target"]);
        let landing = land(&weir, &kafka, backend);
        let table = format!("{}.raw__{backend}", server["database"].as_str().unwrap());
        let bare = if backend == "sqlite" {
            insert_on_sqlite(dir.path())
        } else {
            insert_on_clickhouse(&clickhouse, &table)
        };
        let ratio = landing.div_duration_f64(bare);
        println!("| A bare insert of the same rows | {bare:.1?} | |");
        println!("| Landing | {landing:.1?}, {ratio:.2} times | 1.5 times: {} |", outcome(ratio <= 1.5));
        query(&weir, backend);
        if backend == "clickhouse" {
            let sql = format!(
                "SELECT fields.`value/status`.:String AS status, count() FROM {table} WHERE \
                 toFloat64OrNull(fields.`value/total`.:String) > 50000 GROUP BY status"
            );
            println!(
                "| The same in bare SQL, without FINAL or a histogram | {:.0} ms | |",
                Timings::of(2, 9, || clickhouse.query(&sql)).percentile(50)
            );
        }
        println!(
            "| Stored | {} MiB | |",
            weir.json(&format!("/sources/{backend}"))["storage_bytes"]["value"].as_i64().unwrap() >> 20
        );
        let peak = Memory::of(&weir).peak;
        println!("| Weir's peak memory | {peak:.0} MiB | 256 MiB: {} |", outcome(peak < 256.0));
    }
}

/// Until the last row is durable, which its group's commits show.
fn land(weir: &Weir, kafka: &Kafka, backend: &str) -> Duration {
    let began = Instant::now();
    let ends = kafka.watermarks(TOPIC, "end");
    assert_eq!(
        weir.post("/sources", json!({"name": backend, "topic": TOPIC, "backend": backend})).status,
        201
    );
    while kafka.committed(&format!("weir-source-{backend}")) != ends {
        assert!(began.elapsed() < Duration::from_secs(600), "{}", weir.json(&format!("/sources/{backend}")));
        std::thread::sleep(Duration::from_millis(200));
    }
    began.elapsed()
}

/// Into the same table with the same indexes, and as durably.
fn insert_on_sqlite(dir: &Path) -> Duration {
    let mut files = std::fs::read_dir(dir.join("sources")).unwrap().map(|entry| entry.unwrap().path());
    let landed =
        Connection::open(files.find(|file| file.extension().is_some_and(|ending| ending == "db")).unwrap())
            .unwrap();
    let schema: String =
        landed.query_row("SELECT group_concat(sql, ';') FROM sqlite_master", [], |row| row.get(0)).unwrap();
    let mut read = landed.prepare("SELECT * FROM raw__sqlite").unwrap();
    let width = read.column_count();
    let rows = read.query_map([], |row| {
        (0..width).map(|index| row.get::<_, Cell>(index)).collect::<Result<Vec<_>, _>>()
    });
    let rows = Vec::from_iter(rows.unwrap().map(Result::unwrap));
    let mut bare = Connection::open(dir.join("bare.db")).unwrap();
    assert_eq!(rows.len(), RECORDS);
    bare.execute_batch(&format!(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size \
         = -65536; {schema}"
    ))
    .unwrap();
    let began = Instant::now();
    for rows in rows.chunks(ROWS_AN_INSERT) {
        let transaction = bare.transaction().unwrap();
        let mut insert = transaction
            .prepare(&format!("INSERT INTO raw__sqlite VALUES ({})", vec!["?"; width].join(", ")))
            .unwrap();
        rows.iter().for_each(|row| assert_eq!(insert.execute(rusqlite::params_from_iter(row)), Ok(1)));
        drop(insert);
        transaction.commit().unwrap();
    }
    began.elapsed()
}

fn insert_on_clickhouse(clickhouse: &ClickHouse, table: &str) -> Duration {
    let parts = (0..PARTITIONS).map(|partition| {
        clickhouse.query(&format!("SELECT * FROM {table} WHERE partition = {partition} FORMAT RowBinary"))
    });
    let parts = Vec::from_iter(parts);
    clickhouse.query(&format!("CREATE TABLE {table}_bare AS {table}"));
    let began = Instant::now();
    for part in &parts {
        clickhouse.post(
            &format!("?query=INSERT+INTO+{table}_bare+SETTINGS+async_insert%3D0+FORMAT+RowBinary"),
            part,
        );
    }
    let took = began.elapsed();
    assert_eq!(
        clickhouse.query(&format!("SELECT count() FROM {table}_bare")),
        format!("{RECORDS}\n").as_bytes()
    );
    clickhouse.query(&format!("DROP TABLE {table}_bare SYNC"));
    // Merges would otherwise take the cores from the queries that follow.
    weir_tests::eventually(|| clickhouse.query("SELECT count() FROM system.merges"), |count| count == b"0\n");
    took
}

fn query(weir: &Weir, name: &str) {
    let read = |path: &str| weir.json(&format!("/sources/{name}{path}"));
    let deep = read("/partitions/7/records/60000");
    let is_full = |page: &Value| page["items"].as_array().unwrap().len() == 50;
    let pages = [
        ("The newest page", "from=latest".to_owned()),
        ("A deep page by offset", "partition=7&offset=60000".into()),
        ("A deep page by time", format!("time={}", deep["timestamp"].as_str().unwrap())),
        ("The first page of a predicate", FILTER.into()),
    ];
    for (label, query) in pages {
        let times = Timings::of(5, 40, || assert!(is_full(&read(&format!("/records?{query}")))));
        println!(
            "| {label}, 95th percentile | {:.1} ms | {} |",
            times.percentile(95),
            verdict(times.percentile(95), 50.0)
        );
    }
    let path = format!("/facets?fields=value.status&{FILTER}");
    let median = Timings::of(2, 9, || read(&path)).percentile(50);
    let matches = read(&path)["matches"].take();
    let target = verdict(median, if name == "sqlite" { 1000.0 } else { 200.0 });
    println!(
        "| A predicate with a facet, median | {median:.0} ms, {} {} | {target} |",
        matches["quality"], matches["value"]
    );
    let began = Instant::now();
    let found = weir.items(&format!("/sources/{name}/records?filter=value.total%3E1000000")).len();
    println!("| Paging to the end for {found} match | {:.1?} | |", began.elapsed());
}
