//! Weir as a service: its signals, metrics, logs, files and start-up errors.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use weir_model::Time;
use weir_tests::{Weir, eventually};

use crate::{KAFKA, array, assert_mentions, said};

#[test]
fn signals_name_what_changed_and_shutdown_ends_them() {
    KAFKA.filled_topic("serve-signal", 1, 5);
    let mut weir = Weir::watching(&KAFKA.bootstrap);
    let lines = BufReader::new(weir.admin.stream("/api/v1/signals")).lines().map(Result::unwrap);
    let mut signals = lines
        .inspect(|line| assert!(line.len() < 8192))
        .filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
    let mut offset = 0;
    // Another test's burst of changes can turn one signal into "everything", so keep moving the commit.
    let named = eventually(
        || {
            offset += 1;
            KAFKA.commit("serve-signal", &[("serve-signal", 0, offset)]);
            signals.next().unwrap()
        },
        |signal| signal["groups"].as_array().is_some_and(|groups| groups.contains(&json!("serve-signal"))),
    );
    assert!(array(&named["topics"]).contains(&json!("serve-signal")));

    assert!(weir.terminate().success());
    // A stream that was cut off, and not ended, fails here.
    signals.for_each(drop);
    let messages: Vec<_> = weir
        .log()
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["message"].take())
        .collect();
    assert_eq!(messages.last().unwrap(), "stopped");
}

#[test]
fn metrics_count_requests_and_broker_calls() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    (0..3).for_each(|_| drop(weir.json("/topics")));
    weir.anonymous.get("/metrics").problem(401, "unauthenticated");
    let expected = [
        r#"weir_http_requests_total{operation="list_topics",status="200"} 3"#,
        r#"weir_http_requests_total{operation="read_metrics",status="401"} 1"#,
        r#"weir_http_request_duration_seconds_count{operation="list_topics"} 3"#,
        r#"weir_broker_requests_total{api="ListGroups",cluster="default",outcome="answered"}"#,
        r#"weir_broker_request_duration_seconds_bucket{api="Metadata",cluster="default",le="10"}"#,
    ];
    assert_mentions(weir.admin.get("/metrics").text(), &expected);
}

#[test]
fn passes_never_overlap_and_say_when_they_overrun() {
    KAFKA.filled_topic("serve-overrun", 300, 1);
    let weir = Weir::start(&["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "10ms"]).sampled();
    eventually(
        || weir.json("/groups")["notices"].take(),
        |notices| said(notices, "sample_overran").contains("10ms"),
    );
    let passes =
        eventually(|| weir.items("/sampling-passes?sort=started_at&limit=500"), |passes| passes.len() > 10);
    let started_ms =
        |pass: &Value| pass["started_at"].as_str().unwrap().parse::<Time>().unwrap().timestamp_millis();
    assert!(
        passes
            .windows(2)
            .all(|pair| started_ms(&pair[0]) + pair[0]["duration_ms"].as_i64().unwrap()
                <= started_ms(&pair[1])),
        "{passes:?}"
    );
    assert!(passes.iter().any(|pass| pass["overran"] == true));
    assert_mentions(weir.log(), &["overran its interval"]);
}

#[test]
fn the_app_and_the_docs_are_served_from_the_binary_under_the_base_path() {
    let weir = Weir::start(&["--base-path", "tools/weir/"]);
    let site = weir_tests::Http::new(weir.anonymous.url.strip_suffix("/tools/weir").unwrap());
    for page in ["/tools/weir", "/tools/weir/clusters/c/groups/a%2Fb", "/tools/weir/api/docs"] {
        let page = site.get(page);
        assert_mentions(
            page.header("content-security-policy"),
            &["default-src 'none'", "frame-ancestors 'none'"],
        );
        let html = page.text();
        let links: Vec<_> = html.split(['"']).filter(|value| value.starts_with("/tools/weir/")).collect();
        assert_eq!(links.len(), html.matches("src=").count() + html.matches("href=").count());
        assert!(links.len() > 3 && links.iter().all(|link| site.get(link).status == 200), "{links:?}");
        if let Some(script) = links.iter().find(|link| link.ends_with("boot.js")) {
            let wasm = site.with("Accept-Encoding", "gzip").get(&script.replace("boot.js", "weir_bg.wasm"));
            assert_eq!(
                (wasm.header("content-type"), wasm.header("content-encoding")),
                ("application/wasm", "gzip")
            );
            assert_mentions(wasm.header("cache-control"), &["immutable"]);
        }
    }
    assert_eq!(weir.anonymous.get("/api/v1/openapi.json").json()["servers"][0]["url"], "/tools/weir");
    site.get("/healthz").problem(404, "route_not_found");
}

#[test]
fn a_bad_start_names_its_cause_and_prints_no_secret() {
    let dir = tempfile::tempdir().unwrap();
    let running = Weir::start(&[]);
    std::fs::write(
        dir.path().join("twice.yaml"),
        "clusters:\n- {name: a, bootstrap: 'k:1'}\n- {name: a, bootstrap: 'k:2'}\n",
    )
    .unwrap();
    std::fs::write(
        dir.path().join("text.db"),
        "This is not a database, but it is long enough to be read as one.",
    )
    .unwrap();
    let unreachable = format!("postgres://weir:hunter2@{}/weir", crate::reaching::closed_port());
    let complaint = |command: &mut std::process::Command| {
        let output = command.output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)) && !complaint.contains("hunter2"), "{complaint}");
        complaint
    };
    for (arguments, cause) in [
        (["--bootstrap", "kafka"], "HOST:PORT"),
        (["--cluster-name", "a/b"], "can't name a cluster"),
        (["--sample-interval", "15"], "with its unit"),
        (["--config", "absent.yaml"], "absent.yaml: it can't be read"),
        (["--config", "twice.yaml"], "two clusters are named \"a\""),
        (["--listen", running.admin.url.trim_start_matches("http://")], "can't listen"),
        (["--data-dir", "text.db/below"], "can't create"),
        (["--database-url", "sqlite:text.db"], "not a database"),
        (["--database-url", "mysql://weir:hunter2@host"], "postgres://"),
        (["--database-url", "postgres://weir:hunter2@[broken"], "database can't be opened"),
        (["--database-url", "postgres://weir:hunter2%zz@127.0.0.1:1"], "percent-encoded"),
        (["--database-url", "postgres://127.0.0.1:1/weir?password=hunter2%zz"], "percent-encoded"),
        (["--database-url", &unreachable], "Connection refused"),
    ] {
        assert_mentions(complaint(&mut Weir::command(dir.path(), &arguments)), &[cause]);
    }
    assert_mentions(
        complaint(Weir::command(dir.path(), &[]).env("WEIR_ADMIN_TOKEN", "hunter2")),
        &["WEIR_ADMIN_TOKEN", "32"],
    );
}

#[test]
fn a_relative_database_in_weir_yaml_lies_beside_that_file() {
    let dir = tempfile::tempdir().unwrap();
    let config = dir.path().join("weir.yaml");
    std::fs::write(&config, "database_url: sqlite:state 100%.db").unwrap();
    let weir = Weir::start(&["--config", config.to_str().unwrap()]);
    assert_eq!(weir.admin.post("/api/v1/users", &json!({"name": "someone"})).status, 201);
    assert!(dir.path().join("state 100%.db").exists());
}

#[test]
fn no_setup_link_reaches_output_that_may_be_a_log_and_a_plain_text_password_is_warned_of() {
    let dir = tempfile::tempdir().unwrap();
    let plain = "source_storage: {clickhouse: {url: 'http://127.0.0.1:1', password: hunter2}}
clusters: [{name: default, bootstrap: '127.0.0.1:1', schema_registry: {url: 'http://127.0.0.1:1', password: hunter2}}]";
    std::fs::write(dir.path().join("weir.yaml"), plain).unwrap();
    let log = std::fs::File::create(dir.path().join("log")).unwrap();
    let mut command = Weir::command(
        dir.path(),
        &["--config", "weir.yaml", "--database-url", &crate::new_postgres_database()],
    );
    let mut process = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let read = || std::fs::read_to_string(dir.path().join("log")).unwrap();
    let printed =
        std::panic::catch_unwind(|| eventually(read, |text| text.contains("administrator's password")));
    let _ = (process.kill(), process.wait());
    let printed = printed.unwrap();
    assert!(!printed.contains("setup#") && !printed.contains("hunter2"), "{printed}");
    assert_mentions(
        printed,
        &[
            "weir recover-admin",
            "ClickHouse is not https",
            "registry is not https",
            "PostgreSQL is in plain text",
        ],
    );
}

#[test]
fn a_postgresql_on_another_host_must_offer_tls_unless_the_url_says_otherwise() {
    // The resolver takes this for 127.0.0.1, and Weir for the name of another host.
    let url = crate::new_postgres_database().replace("127.0.0.1", "127.1");
    let dir = tempfile::tempdir().unwrap();
    let refusal = Weir::command(dir.path(), &["--database-url", &url]).output().unwrap();
    assert_mentions(
        String::from_utf8(refusal.stderr).unwrap(),
        &["server does not support SSL", "sslmode=disable"],
    );
    assert_mentions(
        Weir::start(&["--database-url", &format!("{url}?sslmode=disable")]).log(),
        &["in plain text"],
    );
}
