//! Managed and compatible services, which lack some of Kafka's requests.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use weir_tests::{Kafka, Rig, Weir, eventually};

use super::{assert_passes, tested};
use crate::{array, assert_mentions, each, exact, text};

/// Each request with its key, and the routes that can't work without it.
const OPTIONAL: [(&str, i16, &[&str]); 35] = [
    ("Produce", 0, &["republications"]),
    ("OffsetCommit", 8, &["offset-resets"]),
    ("LeaveGroup", 13, &[]),
    ("CreateTopics", 19, &["topic-creations"]),
    ("DeleteTopics", 20, &["events/deletions"]),
    ("DeleteRecords", 21, &["truncations"]),
    ("InitProducerId", 22, &["republications"]),
    ("WriteTxnMarkers", 27, &[]),
    ("DescribeAcls", 29, &["/acls", "acl-changes", "/principals"]),
    ("CreateAcls", 30, &["acl-changes"]),
    ("DeleteAcls", 31, &[]),
    ("DescribeConfigs", 32, &["/config", "/state", "config-changes", "truncations"]),
    ("DescribeLogDirs", 35, &["/promises"]),
    ("CreatePartitions", 37, &["partition-additions"]),
    ("DeleteGroups", 42, &["reader/deletions"]),
    ("ElectLeaders", 43, &["leader-elections"]),
    ("IncrementalAlterConfigs", 44, &["config-changes", "/reassignments"]),
    ("AlterPartitionReassignments", 45, &["/reassignments"]),
    ("ListPartitionReassignments", 46, &["/reassignments"]),
    ("OffsetDelete", 47, &["offset-deletions"]),
    ("DescribeClientQuotas", 48, &["/quotas", "quota-changes", "/principals"]),
    ("AlterClientQuotas", 49, &["quota-changes"]),
    ("DescribeUserScramCredentials", 50, &["/principals"]),
    ("AlterUserScramCredentials", 51, &[]),
    ("DescribeQuorum", 55, &[]),
    ("DescribeCluster", 60, &[]),
    ("DescribeProducers", 61, &["/hanging-transactions"]),
    ("UnregisterBroker", 64, &[]),
    ("DescribeTransactions", 65, &["transactions"]),
    ("ListTransactions", 66, &["transactions"]),
    ("ConsumerGroupDescribe", 69, &[]),
    ("ShareGroupDescribe", 77, &[]),
    ("StreamsGroupDescribe", 89, &[]),
    ("DescribeShareGroupOffsets", 90, &[]),
    ("AlterShareGroupOffsets", 91, &[]),
];

const PAGES: &str = "/attention /alerts /capabilities /brokers /brokers/BROKER /brokers/BROKER/config /quorum /topics \
    /topics/events /topics/events/config /topics/events/consumers /topics/events/records /groups /groups/reader \
    /groups/reader/status /subscriptions /acls /principals /quotas /transactions /hanging-transactions /promises \
    /retentions /capacity /state";

fn previews(broker: i64) -> [(&'static str, Value); 13] {
    let acl = json!({
        "principal": "User:ada", "host": "*", "operation": "read", "permission": "allow", "resource_type": "topic",
        "resource_name": "elsewhere", "pattern": "literal",
    });
    [
        ("/groups/reader/offset-resets", json!({"to": {"type": "latest"}})),
        ("/groups/reader/offset-deletions", json!({"topic": "events"})),
        ("/groups/reader/deletions", json!({})),
        ("/topic-creations", json!({"name": "new", "partition_count": 1})),
        ("/topics/events/config-changes", json!({"set": {"retention.bytes": "1000"}})),
        ("/topics/events/partition-additions", json!({"partition_count": 3})),
        (
            "/topics/events/truncations",
            json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 2}]}}),
        ),
        ("/topics/events/deletions", json!({})),
        (
            "/topics/events/republications",
            json!({"records": [{"partition": 0, "offset": 1}], "to": "copies"}),
        ),
        ("/acl-changes", json!({"add": [acl]})),
        ("/quota-changes", json!({"entity": {"user": "ada"}, "set": {"producer_byte_rate": 1000}})),
        ("/leader-elections", json!({})),
        (
            "/reassignments",
            json!({"partitions": [{"topic": "events", "partition": 0, "replicas": [broker]}]}),
        ),
    ]
}

/// What stands in the way on each route: its problem, its notices of what is missing, or its preview's blockers.
fn obstacles(weir: &Weir, broker: i64) -> BTreeMap<String, String> {
    let pages = PAGES.split_whitespace().map(|page| page.replace("BROKER", &broker.to_string()));
    let pages = pages.map(|page| (weir.get(&page), page));
    let previews = previews(broker).map(|(route, body)| (weir.post(route, body), route.to_owned()));
    let each = pages.chain(previews).map(|(answer, route)| {
        assert!(!answer.text().contains("ZooKeeper mode"), "{route}: {answer:?}");
        let obstacle = match answer.status {
            200 => {
                let notices = answer.json()["notices"].as_array().cloned().unwrap_or_default();
                let messages = notices.iter().map(|notice| text(&notice["message"]));
                messages.filter(|it| it.contains("not support") || it.contains("not offer")).collect()
            }
            201 => {
                array(&answer.json()["blockers"]).iter().map(|blocker| text(&blocker["message"])).collect()
            }
            422 => text(&answer.json()["detail"]).to_owned(),
            _ => panic!("{route}: {answer:?}"),
        };
        (route, obstacle)
    });
    each.collect()
}

/// A pass that began after this call has ended.
fn wait_for_a_whole_pass(weir: &Weir) {
    let latest = || weir.json("/sampling-passes?limit=1")["items"][0].clone();
    for _ in 0..2 {
        let before = latest();
        eventually(latest, |pass| pass["started_at"] != before["started_at"] && pass["error"].is_null());
    }
}

#[test]
fn with_each_optional_request_hidden_only_what_needs_it_fails_and_names_it() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--proxy", "--authorizer"]);
    kafka.filled_topic("events", 2, 10);
    kafka.create_topic("copies", 1, json!({}));
    kafka.commit("reader", &[("events", 0, 3), ("events", 1, 4)]);
    let weir = Weir::start(&[
        "--bootstrap",
        kafka.proxied(),
        "--sample-interval",
        "100ms",
        "--live-deadline",
        "20s",
    ]);
    let weir = weir.sampled();
    eventually(|| weir.get("/groups/reader/status").status, |status| *status == 200);
    let with_everything = obstacles(&weir, 1);

    let mut surprises = Vec::new();
    for (api, key, needed_by) in OPTIONAL {
        kafka.cluster.ask("hide_apis", json!({"keys": [key]}));
        wait_for_a_whole_pass(&weir);
        let cluster = weir.json("");
        assert_eq!(
            (&cluster["reachable_broker_count"], &weir.json("/groups/reader")["lag"]),
            (&exact(1), &exact(13))
        );
        let health = if api == "DescribeQuorum" { "unknown" } else { "healthy" };
        assert_eq!(cluster["health"]["status"], health, "{api}: {}", cluster["health"]);
        for (route, obstacle) in obstacles(&weir, 1) {
            let is_right = match needed_by.iter().any(|ending| route.ends_with(ending)) {
                true => obstacle.contains(api),
                false => obstacle == with_everything[&route],
            };
            surprises.extend((!is_right).then(|| format!("without {api}, {route} says: {obstacle}")));
        }
        let missing =
            Vec::from_iter(weir.items("/capabilities").into_iter().filter(|it| it["available"] == false));
        assert!(missing.len() > 5 || api == "UnregisterBroker", "no capability needs {api}");
        assert_eq!(kafka.cluster.ask("hidden_api_requests", json!({})), json!([]), "{api}");
    }
    assert!(surprises.is_empty(), "{surprises:#?}");

    kafka.cluster.ask("hide_apis", json!({"keys": [35, 55]}));
    wait_for_a_whole_pass(&weir);
    assert_mentions(&weir.json("/quorum")["reason"], &["do not offer DescribeQuorum"]);
    assert_mentions(&weir.json("/topics/events")["size"], &["unavailable", "DescribeLogDirs"]);
    assert_mentions(&weir.json("/promises")["notices"], &["disks_unread"]);
    let test = tested(&weir, Value::Null);
    assert_passes(&test);
    assert_mentions(&test["features"], &["The brokers do not offer DescribeLogDirs"]);
    let (route, body) = previews(1).into_iter().last().unwrap();
    assert_eq!(weir.preview(route, body)["preview"]["reassignment"]["sizes_unknown"], true);
}

#[test]
fn kfake_is_read_and_changed_and_what_it_lacks_is_named() {
    let kfake = Rig::start(&["kfake"]);
    let bootstrap = text(&kfake.ready["bootstrap"]);
    let witness = Rig::start(&["witness", "--bootstrap", bootstrap]);
    witness.ask(
        "create_topics",
        json!({"topics": [{"name": "events", "partitions": 2}, {"name": "copies", "partitions": 1}]}),
    );
    witness.ask("fill", json!({"topics": ["events"], "count": 10}));
    let offsets = [3, 4].map(|offset| json!({"topic": "events", "partition": offset - 3, "offset": offset}));
    witness.ask("commit", json!({"group": "reader", "offsets": offsets}));
    let weir = Weir::watching(bootstrap);
    eventually(|| weir.get("/groups/reader/status").status, |status| *status == 200);

    assert_passes(&tested(&weir, Value::Null));
    assert_eq!(
        (&weir.json("")["reachable_broker_count"], &weir.json("/groups/reader")["lag"]),
        (&exact(3), &exact(13))
    );
    assert_eq!(weir.items("/topics/events/records").len(), 20);
    assert_mentions(&weir.json("/quorum")["reason"], &["do not offer DescribeQuorum"]);
    let obstacles = obstacles(&weir, 0);
    assert!(obstacles.values().all(|obstacle| !obstacle.contains("down")), "{obstacles:?}");

    weir.apply(&weir.preview("/groups/reader/offset-resets", json!({"to": {"type": "shift", "by": 2}})));
    assert_eq!(each(array(&witness.ask("committed", json!({"group": "reader"}))), "offset"), json!([5, 6]));
    weir.apply(&weir.preview("/topic-creations", json!({"name": "made", "partition_count": 2})));
    assert!(array(&witness.ask("list_topics", json!({}))).contains(&json!("made")));

    // It gives such a member's topics only by their ids.
    let member = json!({"name": "new", "group": "modern", "topics": ["events"], "protocol": "consumer", "waits": false});
    witness.ask("join", member);
    let assignment = || weir.get("/groups/modern").json()["members"][0]["assignment"].clone();
    eventually(assignment, |held| *held == json!([{"topic": "events", "partitions": [0, 1]}]));
}

#[test]
fn without_sizes_a_gate_rules_out_hidden_topics_only_where_there_is_no_authorizer() {
    for (options, passes) in [(&["--proxy"][..], true), (&["--proxy", "--authorizer"], false)] {
        let kafka = Kafka::start(Kafka::NEWEST, options);
        kafka.cluster.ask("hide_apis", json!({"keys": [35]}));
        let weir = Weir::watching(kafka.proxied());
        let gate = format!("clusters wait --timeout {}", if passes { "60s" } else { "2s" });
        let output = weir.cli(&gate).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
        assert_eq!(output.status.success(), passes, "{said}");
        assert!(passes || said.contains("partitions_left_out"), "{said}");
    }
}
