use std::process::Stdio;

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
        table.starts_with("GROUP") && table.contains("cli-read\\u{1b}[2J") && table.ends_with(" 10\n"),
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
    let (weir, name) = (Weir::watching(&KAFKA.bootstrap), "cli-change");
    exits(0, weir.cli("topics create cli-change --partitions 1 --set retention.ms=7d --yes"));
    assert_eq!(
        KAFKA.witness.ask("topic_overrides", json!({"topic": name})),
        json!({"retention.ms": "604800000"})
    );
    KAFKA.fill(name, 10);
    KAFKA.commit(name, &[(name, 0, 6)]);
    let (review, refusal) = exits(5, weir.cli("groups reset cli-change --shift -2"));
    assert_mentions(review + &refusal, &["READ AGAIN", "2 read again", "--yes"]);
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
    let (weir, segment) = (Weir::watching(&KAFKA.bootstrap), weir_model::names::to_segment(group));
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
