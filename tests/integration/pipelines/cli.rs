use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use weir_model::changes::{Change, commands};
use weir_tests::{Weir, eventually};

use super::{exits, shell};
use crate::{KAFKA, assert_mentions, each};

#[test]
fn it_lists_searches_and_tails_for_people_and_for_scripts() {
    KAFKA.create_topic("cli-read", 1, json!({}));
    KAFKA.produce(
        "cli-read",
        (0..600).map(|n| json!({"key": format!("k{n}"), "value": format!("{{\"n\":{n}}}")})).collect(),
    );
    KAFKA.commit("cli-read\x1b[2J", &[("cli-read", 0, 590)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let (table, _) = exits(0, weir.cli("groups list --search cli-read"));
    assert!(
        table.starts_with("GROUP")
            && table.contains("cli-read\\u{1b}[2J")
            && table.contains(" 10   none since "),
        "{table}"
    );
    let listed: Value = exits(0, weir.cli("topics list --search cli-read --output json")).0.parse().unwrap();
    assert_eq!(listed["items"][0]["partition_count"], 1);
    assert_mentions(exits(0, weir.cli("topics show cli-read")).0, &["LEADER", "600"]);
    ["clusters list", "clusters show", "acls list", "transactions list", "changes list"]
        .into_iter()
        .for_each(|line| drop(exits(0, weir.cli(line))));

    let (found, _) = exits(0, weir.cli("search cli-read --filter value.n>=50 --since 1h"));
    assert_eq!(
        (found.lines().count(), found.lines().last().unwrap().rsplit('\t').next()),
        (550, Some("{\"n\":599}"))
    );
    let tail =
        weir.cli("tail cli-read --contains fresh --limit 1 --output json").stdout(Stdio::piped()).spawn();
    let mut tail = tail.unwrap();
    eventually(
        || {
            (
                KAFKA.produce("cli-read", json!([{"value": "stale"}, {"value": "fresh"}])),
                tail.try_wait().unwrap(),
            )
                .1
        },
        Option::is_some,
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&tail.wait_with_output().unwrap().stdout).unwrap()["value"]["data"],
        "fresh"
    );

    assert_mentions(exits(2, weir.cli("search cli-read --filter value.n=1")).1, &["column"]);
    assert_mentions(exits(4, weir.cli("groups lag cli-absent")).1, &["group_not_found"]);
    assert_mentions(
        exits(1, weir.cli("groups list --url http://127.0.0.1:1")).1,
        &["does not answer", "refused"],
    );
    let mut stranger = weir.cli("groups list");
    stranger.env("WEIR_TOKEN", "not-a-token");
    exits(3, stranger);
    assert_mentions(shell(&weir, "source <(weir completions bash); complete -p weir"), &["_weir"]);
}

#[test]
fn a_change_is_previewed_and_needs_a_yes_and_a_held_one_is_waited_for() {
    let weir = Weir::watching(&KAFKA.bootstrap);
    let name = "cli-change";
    exits(0, weir.cli("topics create cli-change --partitions 1 --set retention.ms=7d --yes"));
    assert_eq!(
        KAFKA.witness.ask("topic_overrides", json!({"topic": name})),
        json!({"retention.ms": "604800000"})
    );
    KAFKA.fill(name, 10);
    KAFKA.commit(name, &[(name, 0, 6)]);
    let (review, refusal) = exits(5, weir.cli("groups reset cli-change --shift -2"));
    assert_mentions(review + &refusal, &["READ AGAIN", "2 will be read again", "--yes"]);
    exits(0, weir.cli("groups reset cli-change --to latest --dry-run"));
    assert_mentions(exits(5, weir.cli("groups reset cli-change --to-offset 99 --yes")).0, &["Blocked"]);
    exits(2, weir.cli(r#"changes submit /topics/cli-change/records {"records":[{}]} --yes"#));
    assert_eq!(KAFKA.committed(name), [6]);
    let applied: Value =
        exits(0, weir.cli("groups reset cli-change --shift -2 --yes --reason INC-7 -o json"))
            .0
            .parse()
            .unwrap();
    assert_eq!(
        (KAFKA.committed(name), each(&weir.audit_of(&applied), "reason")),
        (vec![4], json!(["INC-7"]))
    );

    let admin = weir.admin.with("Content-Type", "application/json");
    admin.send("PATCH", "/api/v1/clusters/default/policy", r#"{"approval_required": ["offset_reset"]}"#);
    let token = crate::teams::token_of_an_operator(&weir, &["change:approve", "subscription:read"]);
    let as_reviewer = |line: &str| {
        let mut command = weir.cli(line);
        command.env("WEIR_TOKEN", token["secret"].as_str().unwrap());
        command
    };
    let held: Value =
        exits(7, weir.cli("groups reset cli-change --to earliest --yes -o json")).0.parse().unwrap();
    let id = held["id"].as_str().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| exits(0, weir.cli(&format!("changes wait {id} --timeout 1m"))));
        exits(0, as_reviewer(&format!("changes approve {id} --yes")));
    });
    assert_eq!(KAFKA.committed(name), [0]);
}

#[test]
fn what_a_review_offers_to_copy_works_as_pasted() {
    let group = "cli-copy 'it' $(exit 1)";
    KAFKA.filled_topic("cli-copy", 1, 10);
    KAFKA.commit(group, &[("cli-copy", 0, 1)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let segment = weir_model::names::to_segment(group);
    for (path, body, command) in [
        (
            format!("/groups/{segment}/offset-resets"),
            json!({"to": {"type": "shift", "by": -1}, "topics": ["cli-copy"]}),
            "weir groups reset",
        ),
        (
            format!("/groups/{segment}/record-skips"),
            json!({"topic": "cli-copy", "partition": 0, "offset": 3}),
            "weir groups skip",
        ),
        (format!("/groups/{segment}/purges"), json!({"topic": "cli-copy"}), "weir changes submit"),
        (
            "/topics/cli-copy/config-changes".into(),
            json!({"set": {"segment.ms": "900000"}, "remove": ["flush.ms"]}),
            "weir topics configure",
        ),
        (
            "/topics/cli-copy/partition-additions".into(),
            json!({"partition_count": 2}),
            "weir topics add-partitions",
        ),
    ] {
        let change: Change = serde_json::from_value(weir.preview(&path, body)).unwrap();
        assert!(commands::as_cli(&change).starts_with(command), "{}", commands::as_cli(&change));
        for pasted in [
            commands::as_curl(&change, &weir.admin.url),
            format!("{} --dry-run -o json", commands::as_cli(&change)),
        ] {
            assert_eq!(
                serde_json::from_str::<Change>(&shell(&weir, &pasted)).unwrap().steps,
                change.steps,
                "{pasted}"
            );
        }
    }
}

#[test]
fn it_shows_and_changes_the_settings_of_a_group() {
    KAFKA.filled_topic("cli-settings", 1, 1);
    KAFKA.commit("cli-settings", &[("cli-settings", 0, 1)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    exits(0, weir.cli("groups configure cli-settings --set consumer.session.timeout.ms=50s --yes"));
    assert_mentions(
        exits(0, weir.cli("groups settings cli-settings")).0,
        &["consumer.session.timeout.ms", "50000"],
    );
    ["topics settings cli-settings", "brokers settings 1"]
        .into_iter()
        .for_each(|line| drop(exits(0, weir.cli(line))));
}

/// Stands for a newer Weir, which no real one can. It answers each path under the cluster `eu` with fixed JSON.
struct NewerWeir {
    url: String,
}

impl NewerWeir {
    fn serving(answers: Vec<(&'static str, Value)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                Self::answer(&stream.unwrap(), &answers);
            }
        });
        Self { url }
    }

    fn answer(mut stream: &TcpStream, answers: &[(&str, Value)]) {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map(|line| line.unwrap());
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let length: Option<usize> =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        reader.read_exact(&mut vec![0u8; length.unwrap_or(0)]).unwrap();
        let path = head[0].split([' ', '?']).nth(1).unwrap();
        let path = path.trim_start_matches("/api/v1/clusters").trim_start_matches("/eu");
        let lines = answers.iter().filter(|(known, _)| *known == path).map(|(_, json)| format!("{json}\n"));
        let body = String::from_iter(lines);
        let status = if body.is_empty() { "404 Not Found" } else { "200 OK" };
        let head =
            format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len());
        stream.write_all((head + &body).as_bytes()).unwrap();
    }

    fn cli(&self, line: &str) -> Command {
        let mut command = Command::new(Weir::binary());
        command.args(line.split_whitespace()).env_clear().stdin(Stdio::null());
        command.env("WEIR_URL", &self.url).env("WEIR_TOKEN", "any").env("WEIR_CLUSTER", "eu");
        command
    }
}

fn page_of(item: Value) -> Value {
    json!({"items": [item], "notices": []})
}

fn newer_acl() -> Value {
    json!({
        "principal": "User:app", "host": "*", "permission": "new_permission", "operation": "new_operation",
        "resource_type": "new_resource", "resource_name": "orders", "pattern": "new_pattern",
    })
}

fn newer_change(state: &str) -> Value {
    json!({
        "id": "7", "cluster": "eu", "kind": "new_kind", "state": state, "summary": "Pause a connector",
        "topics": [], "blockers": [], "notices": [], "effects": ["new_effect"], "preview": {"new_kind": {}},
        "steps": [{"target": "orders-sink", "outcome": "new_outcome"}],
        "can_schedule": false, "needs_approval": false, "waits": false,
        "created_by": "admin", "created_at": "2026-01-31T10:00:00Z",
    })
}

#[test]
fn it_prints_the_unknown_words_of_a_newer_weir_as_they_came() {
    let figure = json!({"value": 42, "quality": "new_quality"});
    let cluster = json!({
        "name": "eu", "bootstrap": [], "sample_interval_ms": 15000,
        "health": {"status": "new_health", "reasons": [{"code": "c", "status": "new_reason", "message": "m"}]},
        "attention": {"severity": "new_severity", "title": "t", "critical_count": 0, "warning_count": 0},
        "policy": {
            "read_only": false, "approval_required_for": ["new_effect"], "approval_required": ["new_kind"],
            "version": "1",
        },
        "broker_count": figure, "reachable_broker_count": figure, "topic_count": figure,
        "partition_count": figure, "group_count": figure, "size": figure,
    });
    let concern = json!({"code": "c", "severity": "new_severity", "title": "t", "detail": "d", "link": "/"});
    let group = json!({
        "name": "billing", "type": "new_type", "state": "new_state", "status": "new_status",
        "lag": figure, "time_lag_ms": figure, "lag_trend": [], "flags": ["new_flag"],
        "last_commit": {"quality": "new_quality"},
    });
    let report = json!({
        "status": "new_status", "evidence": "e", "time_lag_ms": figure, "time_to_catch_up_ms": figure,
        "time_to_loss_ms": figure, "produced_per_minute": figure, "consumed_per_minute": figure,
        "topics": [], "hints": [], "notices": [], "sampled_at": "2026-01-31T10:00:00Z",
    });
    let setting = json!({"name": "a.b", "source": "new_source", "sensitive": false, "read_only": false});
    let transaction = json!({
        "transactional_id": "t", "state": "new_state", "producer_id": 1, "producer_epoch": 0,
        "coordinator": 1, "timeout_ms": 1, "overdue": false, "partitions": [],
    });
    let principal =
        json!({"name": "app", "credentials": ["new_mechanism"], "acls": [newer_acl()], "notices": []});
    let record = json!({
        "partition": 0, "offset": 1, "headers": [], "header_count": 0, "visibility": "new_visibility",
        "value": {
            "encoding": "new_encoding", "data": "00", "size": 1, "truncated": false,
            "decoded": {"format": "new_format", "schema_type": "new_schema", "truncated": false},
        },
    });
    let weir = NewerWeir::serving(vec![
        ("", page_of(cluster)),
        ("/attention", page_of(concern)),
        ("/groups", page_of(group)),
        ("/groups/billing/status", report),
        ("/topics/orders/config", page_of(setting)),
        ("/transactions", page_of(transaction)),
        ("/acls", page_of(newer_acl())),
        ("/principals/app", principal),
        ("/changes", page_of(newer_change("new_state"))),
        ("/changes/7", newer_change("new_state")),
        ("/state", json!({"topics": [], "acls": [newer_acl()], "setting_names": [], "notices": []})),
        ("/subject-states", json!({"items": [], "notices": []})),
        ("/connect", json!({"items": [], "notices": []})),
        ("/topics/orders/record-stream", json!({"type": "new_event", "records": [record], "notices": []})),
        ("/topics/orders/record-stream", json!({"type": "end", "records": [], "notices": []})),
    ]);
    let acl_words = "new_permission new_operation new_resource new_pattern";
    for (line, in_both, only_in_json) in [
        ("clusters list", "new_health new_severity", "new_reason new_effect new_kind new_quality"),
        ("clusters show", "new_severity", ""),
        ("groups list", "new_state new_status", "new_type new_flag"),
        ("groups show billing", "new_status", ""),
        ("topics settings orders", "new_source", ""),
        ("transactions list", "new_state", ""),
        ("acls list", acl_words, ""),
        ("principals show app", "new_mechanism new_pattern", acl_words),
        ("changes list", "new_state", "new_kind"),
        ("changes show 7", "new_state", "new_kind new_effect new_outcome"),
        ("export", acl_words, ""),
        ("search orders", "new_encoding", "new_visibility new_format new_schema"),
    ] {
        let (table, _) = exits(0, weir.cli(line));
        let (json, _) = exits(0, weir.cli(&format!("{line} --output json")));
        for word in in_both.split_whitespace() {
            assert!(table.contains(word), "{line} lacks {word}:\n{table}");
        }
        for word in in_both.split_whitespace().chain(only_in_json.split_whitespace()) {
            assert!(json.contains(&format!("\"{word}\"")), "{line} lacks {word}:\n{json}");
        }
    }
    assert_mentions(exits(0, weir.cli("groups list")).0, &["~42"]);
}

#[test]
fn an_unknown_word_is_never_taken_for_success() {
    let state =
        json!({"topics": [], "acls": [newer_acl()], "quotas": [], "setting_names": [], "notices": []});
    let weir = NewerWeir::serving(vec![
        ("/changes/7", newer_change("previewed")),
        ("/changes/7/apply", newer_change("applied")),
        ("/changes/8", newer_change("new_state")),
        ("/acl-decision", json!({"verdict": "new_verdict", "explanation": "Perhaps.", "notices": []})),
        ("/state", state),
    ]);
    // A change of an unknown kind can be applied, since its state says how it ended.
    exits(0, weir.cli("changes apply 7 --yes"));
    assert_mentions(exits(1, weir.cli("changes wait 8 --timeout 0")).1, &["new_state"]);
    exits(3, weir.cli("acls check User:app read topic orders"));

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kafka.yaml");
    std::fs::write(&file, "scope: {principals: ['User:app']}").unwrap();
    let plan = |flags: &str| {
        let mut command = weir.cli(&format!("plan {flags}"));
        command.arg(&file);
        command
    };
    assert_mentions(exits(0, plan("")).0, &["kept because --prune", "NEW_OPERATION on new resource orders"]);
    assert_mentions(
        exits(5, plan("--prune")).0,
        &["can't be removed", "NEW_OPERATION on new resource orders"],
    );

    let weir = NewerWeir::serving(vec![
        ("/topics/orders/deletions", newer_change("previewed")),
        ("/changes/7/apply", newer_change("new_state")),
    ]);
    assert_mentions(exits(1, weir.cli("topics delete orders --yes")).0, &["7 is new_state"]);
}
