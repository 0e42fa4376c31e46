//! Sources. Whatever does not depend on the store runs on both.

mod decoding;
mod faults;
mod landing;
mod losses;
mod queries;

use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{Answer, ClickHouse, Weir, eventually};

use crate::KAFKA;

static CLICKHOUSE: LazyLock<ClickHouse> = LazyLock::new(ClickHouse::given_or_embedded);

macro_rules! on_both_stores {
    ($($test:ident),*) => {
        mod sqlite {$(
            #[test]
            fn $test() {
                super::$test(&crate::sources::Site::new(None, ""));
            }
        )*}
        mod clickhouse {$(
            #[test]
            fn $test() {
                super::$test(&crate::sources::Site::new(Some(&crate::sources::CLICKHOUSE), ""));
            }
        )*}
    };
}
use on_both_stores;

/// A data directory and a store, which outlive any one Weir.
struct Site {
    dir: TempDir,
    backend: &'static str,
}

impl Site {
    fn new(clickhouse: Option<&ClickHouse>, more_settings: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let storage = clickhouse
            .map(|server| format!("source_storage: {}", json!({"clickhouse": server.new_database()})));
        std::fs::write(
            dir.path().join("weir.yaml"),
            format!("data_dir: .\n{}\n{more_settings}", storage.unwrap_or_default()),
        )
        .unwrap();
        Self { dir, backend: if clickhouse.is_some() { "clickhouse" } else { "sqlite" } }
    }

    /// For a topic and its source.
    fn name(&self, stem: &str) -> String {
        format!("{stem}_{}", self.backend)
    }

    fn start_with(&self, bootstrap: &str, options: &[&str]) -> Weir {
        let config = self.dir.path().join("weir.yaml");
        let always = [
            "--config",
            config.to_str().unwrap(),
            "--bootstrap",
            bootstrap,
            "--sample-interval",
            "1s",
            "--live-deadline",
            "20s",
        ];
        Weir::start(&[&always, options].concat())
    }

    fn start(&self) -> Weir {
        self.start_with(&KAFKA.bootstrap, &[])
    }

    #[track_caller]
    fn define(&self, weir: &Weir, name: &str, mut fields: Value) {
        fields["name"] = name.into();
        fields["topic"] = name.into();
        fields["backend"] = self.backend.into();
        let answer = weir.post("/sources", fields);
        assert_eq!(answer.status, 201, "{answer:?}");
    }
}

#[track_caller]
fn has(weir: &Weir, name: &str, field: &str, value: impl Into<Value>) -> Value {
    let value = value.into();
    eventually(
        || weir.json(&format!("/sources/{name}")),
        |source| source.pointer(&format!("/{field}")) == Some(&value),
    )
}

fn call(weir: &Weir, method: &str, path: &str, body: Value) -> Answer {
    let body = if body.is_null() { String::new() } else { body.to_string() };
    weir.admin.with("Content-Type", "application/json").send(
        method,
        &format!("/api/v1/clusters/default{path}"),
        &body,
    )
}

/// Every row's partition and offset, as the API pages through them.
fn places(weir: &Weir, name: &str, query: &str) -> Vec<(i64, i64)> {
    let rows = weir.items(&format!("/sources/{name}/records?{query}"));
    rows.iter().map(|row| (row["partition"].as_i64().unwrap(), row["offset"].as_i64().unwrap())).collect()
}

#[track_caller]
fn assert_each_once(weir: &Weir, name: &str, partitions: i64, count: i64) {
    has(weir, name, "rows", partitions * count);
    let mut found = places(weir, name, "limit=500");
    found.sort_unstable();
    assert!(
        found
            .into_iter()
            .eq((0..partitions).flat_map(|partition| (0..count).map(move |offset| (partition, offset))))
    );
    assert_eq!(weir.json(&format!("/sources/{name}/facets"))["matches"], crate::exact(partitions * count));
}
