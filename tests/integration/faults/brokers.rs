//! One broker's trouble costs only what depends on it. How soon pages answer is measured in benches/.

use serde_json::{Value, json};
use weir_tests::{Kafka, Weir, eventually};

use crate::timeline::event;
use crate::{array, assert_mentions, each, exact, said};

/// Three brokers. `spread` has a partition on each, `safe` has one on all, and the groups are 6 behind
/// on each partition of `spread`.
struct Trio {
    kafka: Kafka,
    weir: Weir,
    /// Not the quorum's leader, so that no election is in play.
    victim: i64,
    on_victim: String,
    elsewhere: String,
}

impl Trio {
    fn start(options: &[&str]) -> Self {
        let kafka = Kafka::start(Kafka::NEWEST, &[&["--nodes", "3"], options].concat());
        let topics = json!([{"name": "spread", "partitions": 3, "assignment": [[1], [2], [3]]}, {"name": "safe", "partitions": 1, "replicas": 3}]);
        kafka.witness.ask("create_topics", json!({"topics": topics}));
        kafka.fill("spread", 10);
        (0..6).for_each(|number| {
            kafka.commit(&format!("g{number}"), &[("spread", 0, 4), ("spread", 1, 4), ("spread", 2, 4)])
        });
        let weir = Weir::start(&[
            "--bootstrap",
            &kafka.bootstrap,
            "--sample-interval",
            "500ms",
            "--live-deadline",
            "4s",
        ])
        .sampled();
        let groups = wait_until_whole(&weir);
        let victim = weir.json("/quorum")["leader_id"].as_i64().unwrap() % 3 + 1;
        let group = |on_victim| {
            groups.iter().find(|group| (group["coordinator"] == victim) == on_victim).unwrap()["name"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        Self { on_victim: group(true), elsewhere: group(false), kafka, weir, victim }
    }

    /// What holds however the victim is lost. `cause` is in every explanation.
    fn assert_only_the_victim_is_missing(&self, cause: &str) {
        let Self { weir, victim, elsewhere, .. } = self;
        let lost = victim - 1;
        let name = format!("roker {victim}");
        let brokers = eventually(
            || weir.items("/brokers"),
            |brokers| brokers.iter().filter(|broker| broker["reachable"] == true).count() == 2,
        );
        let broker = &brokers[lost as usize];
        assert_eq!(
            (&broker["reachable"], &broker["host"], &broker["disk_used"]["value"]),
            (&json!(false), &json!("127.0.0.1"), &Value::Null)
        );
        for list in ["/groups", "/subscriptions", "/topics", "/brokers", "/quorum"] {
            assert_mentions(said(&weir.json(list)["notices"], "broker_unreachable"), &[&name]);
        }
        weir.get(&format!("/brokers/{victim}/config")).problem(503, "kafka_unavailable");
        assert!(!weir.items("/topics/spread/config").is_empty());

        let listed = || weir.items(&format!("/groups?search={elsewhere}")).remove(0);
        for group in [
            weir.json(&format!("/groups/{elsewhere}")),
            eventually(listed, |group| group["lag"]["value"] == 12),
        ] {
            assert_eq!(
                (&group["lag"]["value"], &group["lag"]["quality"]),
                (&json!(12), &json!("estimate")),
                "{group}"
            );
            assert_mentions(&group["lag"]["reason"], &[&format!("spread-{lost}"), cause]);
        }
        let topic = weir.json("/topics/spread");
        assert_eq!(
            each(array(&topic["partitions"]), "end"),
            Value::from_iter((0..3).map(|partition| (partition != lost).then_some(10)))
        );
        assert_eq!(topic["size"]["quality"], "estimate");
        assert_mentions(said(&topic["notices"], "partitions_unread"), &[&format!("partition {lost}"), cause]);

        let pages = weir.pages("/topics/spread/records?limit=15");
        assert_eq!(pages.iter().map(|page| array(&page["items"]).len()).sum::<usize>(), 20);
        pages.iter().for_each(|page| {
            assert_mentions(said(&page["notices"], "partitions_unread"), &[&format!("partition {lost}")])
        });
        let search = weir.json("/topics/spread/records?filter=offset==9");
        assert_eq!(array(&search["items"]).len(), 2);
        assert_mentions(said(&search["notices"], "partitions_unread"), &[&format!("partition {lost}")]);
        let counts = weir.json("/topics/spread/record-counts?by=partition");
        assert_eq!([&counts["matches"], &counts["complete"]], [&json!(20), &json!(false)]);
        assert_mentions(said(&counts["notices"], "partitions_unread"), &[&format!("partition {lost}")]);
        let timeline = weir.json("/record-search?topics=spread&filter=offset==9");
        assert_eq!((array(&timeline["items"]).len(), &timeline["scan"]["incomplete"]), (2, &json!(true)));
        assert_mentions(
            said(&timeline["notices"], "topics_partly_searched"),
            &["spread", &format!("partition {lost}")],
        );
        for file in ["/topics/spread/record-export", "/record-search-export?topics=spread"] {
            assert_mentions(
                weir.get(file).problem(503, "kafka_unavailable"),
                &[&format!("partition {lost}")],
            );
        }
    }
}

fn wait_until_whole(weir: &Weir) -> Vec<Value> {
    eventually(|| weir.json("")["health"].take(), |health| health["status"] == "healthy");
    eventually(|| weir.items("/groups"), |groups| each(groups, "lag") == json!(vec![exact(18); 6]))
}

#[test]
fn a_frozen_broker() {
    // Kafka then goes on believing in the broker, which is the hard case.
    let trio = Trio::start(&[
        "--set",
        "broker.session.timeout.ms=600000",
        "--set",
        "replica.lag.time.max.ms=600000",
    ]);
    let Trio { kafka, weir, victim, on_victim, .. } = &trio;
    let unhurried =
        Weir::start(&["--bootstrap", &kafka.bootstrap, "--sample-interval", "1h", "--live-deadline", "4s"])
            .sampled();
    kafka.on_node("freeze", *victim);

    let fallback = unhurried.json(&format!("/groups/{on_victim}"));
    assert_eq!(
        (&fallback["lag"]["value"], &fallback["lag"]["quality"], fallback["sampled_at"].is_string()),
        (&json!(18), &json!("estimate"), true)
    );
    assert_mentions(
        said(&fallback["notices"], "from_sample"),
        &[&format!("broker {victim}"), "did not answer"],
    );
    assert_mentions(
        said(&unhurried.json("/topics/spread/consumers")["notices"], "from_sample"),
        &[on_victim],
    );

    trio.assert_only_the_victim_is_missing("did not answer");
    let groups = weir.json("/groups");
    let orphan = array(&groups["items"]).iter().find(|group| group["name"] == **on_victim).unwrap();
    assert_eq!(
        (&orphan["state"], &orphan["lag"]["quality"], &groups["total"]),
        (&json!("unknown"), &json!("unavailable"), &Value::Null)
    );
    assert_mentions(said(&groups["notices"], "groups_incomplete"), &[&format!("broker {victim}")]);

    kafka.on_node("thaw", *victim);
    wait_until_whole(weir);
}

#[test]
fn a_killed_broker_and_then_a_lost_quorum() {
    let trio = Trio::start(&[]);
    let Trio { kafka, weir, victim, on_victim, .. } = &trio;
    let cursor = weir.json("/topics/spread/records?limit=1")["next_cursor"].as_str().unwrap().to_owned();
    kafka.on_node("kill", *victim);

    let reasons = || weir.json("")["health"]["reasons"].take();
    let codes =
        ["offline_partitions", "under_replicated_partitions", "broker_unreachable", "quorum_degraded"];
    let reasons_now = eventually(reasons, |reasons| each(array(reasons), "code") == json!(codes));
    assert_mentions(said(&reasons_now, "offline_partitions"), &["1 partition", "spread"]);
    trio.assert_only_the_victim_is_missing("no leader");
    assert_eq!(weir.json(&format!("/groups/{on_victim}"))["lag"]["value"], 12, "its coordinator has moved");
    let rest = weir.json(&format!("/topics/spread/records?cursor={cursor}"));
    let stuck = weir.get(&format!("/topics/spread/records?cursor={}", rest["next_cursor"].as_str().unwrap()));
    assert_mentions(
        stuck.problem(503, "kafka_unavailable"),
        &[&format!("partition {}", victim - 1), "no leader"],
    );
    assert_eq!(
        each(&Weir::watching(&kafka.bootstrap).items("/brokers"), "id"),
        json!([1, 2, 3]),
        "a new Weir lists it too"
    );

    let broker = format!("/brokers/{victim}");
    event(weir, "/groups/g0", "broker_left", &format!("Broker {victim} stopped answering"));
    event(
        weir,
        "/groups/g0",
        "leaders_changed",
        &format!("partition {} from broker {victim} to no leader", victim - 1),
    );
    event(weir, &broker, "isr_shrank", &format!("safe shrank: partition 0 lost broker {victim}"));

    let change = weir.preview("/topics/safe/config-changes", json!({"set": {"retention.ms": "8640000000"}}));
    let second = victim % 3 + 1;
    kafka.on_node("kill", second);
    eventually(reasons, |reasons| !said(reasons, "quorum_lost").is_empty());
    assert_eq!(
        (weir.json("/quorum")["status"].take(), weir.json("")["health"]["status"].take()),
        (json!("lost"), json!("critical"))
    );

    // Without a quorum nothing can be made, but what was sent may be once it is back.
    let answer = weir.try_to_apply(&change);
    assert_ne!(answer.json()["state"], "applied", "{answer:?}");
    kafka.cluster.ask("start_all", json!({}));
    wait_until_whole(weir);
    event(weir, &broker, "broker_joined", "returned");
    event(weir, "/topics/safe", "isr_expanded", "gained");
    let state = eventually(|| weir.reread(&change)["state"].take(), |state| state != "applying");
    let is_made =
        kafka.tool("configs", &["--describe", "--topic", "safe"]).contains("retention.ms=8640000000");
    assert_eq!(state == "applied", is_made, "{state}");
    assert_eq!(weir.audit_of(&change).len(), 1);
    assert_eq!(weir.items("/topics/spread/records").len(), 30);
}

#[test]
fn a_quota_slows_a_browse_and_loses_nothing() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--set", "quota.window.num=2"]);
    kafka.create_topic("metered", 1, json!({}));
    (0..6).for_each(|_| {
        drop(kafka.witness.ask("fill", json!({"topics": ["metered"], "count": 200, "size": 1000})))
    });
    kafka.tool("configs", &["--alter", "--client", "weir", "--add-config", "consumer_byte_rate=300000"]);
    let weir = Weir::start(&["--bootstrap", &kafka.bootstrap, "--live-deadline", "300ms"]).sampled();

    let mut offsets = Vec::new();
    let mut cursor = Some(String::new());
    let mut refusals = String::new();
    while let Some(next) = cursor {
        let mut ask = || {
            let answer = weir.get(&format!("/topics/metered/records?limit=200&cursor={next}"));
            refusals +=
                &if answer.status == 200 { String::new() } else { answer.problem(503, "kafka_unavailable") };
            answer
        };
        let page = eventually(&mut ask, |answer| {
            answer.status == 200 && (!next.is_empty() || answer.json()["next_cursor"].is_string())
        })
        .json();
        offsets.extend(array(&page["items"]).iter().filter_map(|record| record["offset"].as_i64()));
        cursor = page["next_cursor"].as_str().map(String::from);
    }
    assert_eq!(offsets, Vec::from_iter(0..1200));
    assert_mentions(refusals, &["throttling"]);
}

#[test]
fn weir_starts_while_kafka_is_down_and_recovers_by_itself() {
    let kafka = Kafka::start(Kafka::NEWEST, &[]);
    kafka.filled_topic("events", 1, 10);
    kafka.commit("reader", &[("events", 0, 3)]);
    let early = Weir::watching(&kafka.bootstrap);
    kafka.on_node("kill", 1);
    let late = Weir::start(&[
        "--bootstrap",
        &kafka.bootstrap,
        "--sample-interval",
        "300ms",
        "--live-deadline",
        "20s",
    ]);
    assert_mentions(late.get("/groups").problem(503, "not_sampled"), &["connection refused"]);

    let groups = eventually(
        || early.json("/groups"),
        |groups| !said(&groups["notices"], "cluster_unreachable").is_empty(),
    );
    assert_eq!(
        (&groups["items"][0]["name"], &groups["items"][0]["lag"]["quality"]),
        (&json!("reader"), &json!("unavailable"))
    );
    assert_eq!(
        (early.json("")["health"]["status"].take(), each(&early.items("/brokers"), "reachable")),
        (json!("unknown"), json!([false]))
    );
    for page in ["/groups/reader", "/topics/events"] {
        assert_mentions(said(&early.json(page)["notices"], "from_sample"), &["can't be reached"]);
    }
    early.get("/topics/events/records").problem(503, "kafka_unavailable");

    kafka.on_node("start", 1);
    for weir in [early, late] {
        eventually(
            || weir.get("/groups").json(),
            |groups| groups["items"][0]["lag"] == exact(7) && groups["notices"] == json!([]),
        );
        assert_eq!(weir.items("/topics/events/records").len(), 10);
    }
}
