//! What is recorded, and for whom.

use serde_json::{Value, json};
use weir_tests::{Connect, SchemaRegistry, eventually};

use super::{WATCHED, acl, add_acls, event, messages, set_quota, viewer_of, watch, watch_with};
use crate::pipelines::exits;
use crate::{KAFKA, array, assert_mentions, assert_omits, each, text};

#[track_caller]
fn assert_outside(event: &Value, words: &[&str]) {
    assert_mentions(&event["message"], &[&["outside Weir"], words].concat());
    assert_eq!([&event["origin"], &event["change_id"]], [&json!("outside"), &Value::Null]);
    assert!(text(&event["since"]) < text(&event["at"]), "{event}");
}

#[test]
fn what_kafkas_own_tools_change_shows_on_the_timelines_that_it_concerns() {
    let kafka = &*WATCHED;
    kafka.filled_topic("tooled", 1, 50);
    kafka.filled_topic("bystander", 1, 1);
    kafka.commit("tooled-app", &[("tooled", 0, 30)]);
    kafka.commit("bystander-app", &[("bystander", 0, 1)]);
    let weir = watch(kafka, &[]);
    let group = "/groups/tooled-app";

    let settings = "retention.ms=3600000,max.message.bytes=2000";
    kafka.tool(
        "configs",
        &["--alter", "--entity-type", "topics", "--entity-name", "tooled", "--add-config", settings],
    );
    let retention = event(&weir, group, "settings_changed", "retention.ms");
    assert_outside(
        &retention,
        &["retention.ms from 604800000 (the default) to 3600000", "max.message.bytes from"],
    );

    kafka.witness.ask("add_partitions", json!({"topic": "tooled", "count": 3}));
    assert_outside(&event(&weir, group, "partitions_added", "tooled"), &["it had 1, and now has 3"]);

    kafka.commit("tooled-app", &[("tooled", 0, 10)]);
    assert_outside(&event(&weir, group, "offsets_moved", "back"), &["by 20 on partition 0"]);
    kafka.commit("tooled-app", &[("tooled", 0, 50)]);
    assert_outside(&event(&weir, group, "offsets_moved", "forward"), &["by 40 on partition 0"]);

    kafka.join("tooled-1", "tooled-app", "tooled");
    assert_mentions(
        &event(&weir, group, "members_changed", "joined")["message"],
        &["tooled-1 on 127.0.0.1", "(previously 0)"],
    );
    set_quota(kafka, "tooled-1", "consumer_byte_rate=1024");
    assert_outside(
        &event(&weir, group, "quota_changed", "tooled-1"),
        &["consumer_byte_rate from no limit to 1,024 bytes per second"],
    );
    kafka.leave("tooled-1");
    event(&weir, group, "members_changed", "tooled-1 on 127.0.0.1 left");
    event(&weir, group, "quota_changed", "tooled-1");

    add_acls(kafka, "tooled", &[acl("User:tooler", "deny", "read", "tooled")]);
    assert_outside(
        &event(&weir, "/topics/tooled", "acls_changed", "User:tooler"),
        &["added", "DENY User:tooler READ"],
    );

    let default =
        ["--alter", "--entity-type", "brokers", "--entity-default", "--add-config", "log.cleaner.threads=2"];
    kafka.tool("configs", &default);
    assert_outside(
        &event(&weir, "/brokers/1", "settings_changed", "log.cleaner.threads"),
        &["broker 1", "to 2"],
    );

    let marks = weir.json("/groups/tooled-app/history")["marks"].take();
    assert!(
        array(&marks).iter().any(|mark| mark["type"] == "event" && mark["summary"] == retention["message"]),
        "{marks}"
    );
    let printed = exits(0, weir.cli("timeline --group tooled-app --kind partitions_added --since 1h")).0;
    assert_mentions(&printed, &["Z to 2", "Partitions were added to tooled outside Weir"]);
    assert_omits(printed, &["retention.ms"]);

    kafka.witness.ask("delete_topic", json!({"topic": "tooled"}));
    assert_outside(&event(&weir, "", "topic_deleted", "tooled"), &[]);
    for owner in ["/groups/bystander-app", "/topics/bystander", "/brokers/1"] {
        assert_omits(messages(&weir, owner), &["tooled"]);
    }
    let bystander = viewer_of(&weir, "bystander", "bystander*");
    let seen = bystander.json("~/timeline?limit=500").to_string() + &bystander.json("~/history").to_string();
    assert_mentions(&seen, &["log.cleaner.threads"]);
    assert_omits(seen, &["tooled", "tooler"]);
}

#[test]
fn weirs_own_changes_are_told_once_and_link_to_the_audit() {
    let kafka = &*WATCHED;
    kafka.filled_topic("own", 1, 10);
    kafka.commit("own-app", &[("own", 0, 8)]);
    let weir = watch(kafka, &[]);
    let in_weir = |path: &str, body: Value, kind: &str, words: &str| {
        let change = weir.apply(&weir.preview(path, body));
        let event = event(&weir, "", kind, words);
        assert_eq!(
            [&event["origin"], &event["change_id"], &event["since"]],
            [&json!("weir"), &change["id"], &Value::Null]
        );
        let audited = weir.json(&format!("/audit/{}", text(&event["audit_id"])));
        assert_eq!([&audited["change_id"], &audited["actor"]], [&change["id"], &event["actor"]]);
        assert_eq!(weir.items("/timeline").iter().filter(|it| it["change_id"] == change["id"]).count(), 1);
    };
    let ratio = json!({"set": {"min.cleanable.dirty.ratio": "0.250"}});
    in_weir(
        "/topics/own/config-changes",
        ratio,
        "settings_changed",
        "in Weir: min.cleanable.dirty.ratio from 0.5",
    );
    in_weir(
        "/topics/own/partition-additions",
        json!({"partition_count": 2}),
        "partitions_added",
        "to own in Weir",
    );
    in_weir(
        "/groups/own-app/offset-resets",
        json!({"to": {"type": "earliest"}}),
        "offsets_moved",
        "on own were moved back in Weir",
    );
    let quota = json!({"entity": {"client_id": "own-1"}, "set": {"producer_byte_rate": 5000}});
    in_weir("/quota-changes", quota, "quota_changed", "own-1 was changed in Weir");
    let acls = json!({"add": [acl("User:owner", "allow", "read", "own-nothing")]});
    in_weir("/acl-changes", acls, "acls_changed", "added in Weir: ALLOW User:owner");
    let creation = json!({"name": "own-new", "partition_count": 1});
    in_weir("/topic-creations", creation, "topic_created", "own-new was created in Weir");
    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 1}]}});
    in_weir("/topics/own/truncations", cut, "change", "own");

    let told = |limit: usize| {
        let entries = weir.items(&format!("/timeline?limit={limit}")).into_iter();
        Vec::from_iter(entries.filter(|it| it["origin"] == "weir").map(|it| it["message"].clone()))
    };
    assert_eq!(told(1), told(500), "the end of a page does not tell a change twice");

    // Weir's own advances do not make the group one that assigns itself partitions, and its reset does not explain
    // a move the other way.
    for offset in [2, 4] {
        let forward = json!({"to": {"type": "offsets", "offsets": [{"topic": "own", "partition": 0, "offset": offset}]}});
        weir.apply(&weir.preview("/groups/own-app/offset-resets", forward));
        let advances = || weir.items("/groups/own-app/timeline?search=moved+forward+in+Weir").len();
        eventually(advances, |count| *count == offset / 2);
    }
    kafka.commit("own-app", &[("own", 0, 9)]);
    eventually(|| weir.items("/groups?search=own-app")[0]["lag"]["value"].take(), |lag| lag == 1);
    // The round in progress may have an older sample, but the next one has that commit.
    let count_rounds = || weir.metric::<u64>("weir_timeline_round_duration_seconds_count", "");
    let rounds_before = count_rounds();
    eventually(count_rounds, |rounds| *rounds >= rounds_before + 2);
    weir.apply(&weir.preview("/groups/own-app/offset-resets", json!({"to": {"type": "earliest"}})));
    assert_outside(&event(&weir, "/groups/own-app", "offsets_moved", "by 5 on"), &["forward"]);

    // Right after Weir's change, somebody else's to the same setting is still theirs.
    weir.apply(&weir.preview("/topics/own/config-changes", json!({"set": {"segment.ms": "100000"}})));
    kafka.witness.ask("set_topic_config", json!({"topic": "own", "config": {"segment.ms": 200000}}));
    assert_outside(&event(&weir, "/topics/own", "settings_changed", "to 200000"), &[]);

    let (printed, _) = exits(0, weir.cli("audit --group own-app --action offset_reset"));
    assert_mentions(&printed, &["applied", "own-app"]);
    let (printed, remarked) = exits(0, weir.cli("audit --limit 2 --output json"));
    assert_eq!(array(&printed.parse::<Value>().unwrap()["items"]).len(), 2);
    assert_mentions(remarked, &["--limit"]);
}

#[test]
fn a_storm_is_one_entry_that_counts_only_what_its_reader_may_see() {
    let kafka = &*WATCHED;
    let weir = watch(kafka, &[]);
    let topics =
        (0..30).map(|number| json!({"name": format!("storm-{}-{number}", number % 3), "partitions": 1}));
    kafka.witness.ask("create_topics", json!({"topics": Value::from_iter(topics)}));
    let path = "/timeline?kind=topic_created&search=storm-&limit=1";
    let page = eventually(|| weir.json(path), |page| page["items"][0]["count"] == 30);
    assert_mentions(&page["items"][0]["message"], &["30 topics were created outside Weir", "and 25 more"]);
    assert_eq!((array(&page["items"][0]["details"]).len(), &page["next_cursor"]), (20, &Value::Null));

    let third = viewer_of(&weir, "third", "storm-1-*").json("~/timeline?kind=topic_created");
    assert_eq!(each(array(&third["items"]), "count"), json!([10]));
    assert_omits(third, &["storm-0", "storm-2"]);

    let until = text(&page["items"][0]["at"]).replace('Z', "9Z");
    let total = |limit: usize| -> i64 {
        weir.items(&format!("/timeline?until={until}&limit={limit}"))
            .iter()
            .map(|it| it["count"].as_i64().unwrap())
            .sum()
    };
    assert_eq!(total(1), total(500), "paging neither loses nor repeats an event");
}

#[test]
fn a_topic_that_acls_hide_is_not_taken_for_deleted() {
    let kafka = &*WATCHED;
    kafka.create_topic("veiled", 1, json!({}));
    let weir = watch(kafka, &[]);
    let veil = json!({"acls": [acl("User:somebody", "allow", "read", "veiled")]});
    kafka.witness.ask("create_acls", veil.clone());
    eventually(|| weir.items("/topics?search=veiled"), Vec::is_empty);
    event(&weir, "", "acls_changed", "added outside Weir: ALLOW User:somebody");
    kafka.witness.ask("delete_acls", veil);
    event(&weir, "/topics/veiled", "acls_changed", "removed");
    kafka.witness.ask("add_partitions", json!({"topic": "veiled", "count": 2}));
    event(&weir, "/topics/veiled", "partitions_added", "veiled");
    assert_omits(messages(&weir, "/topics/veiled"), &["deleted", "created"]);
}

#[test]
fn a_schema_is_new_when_it_appears_in_the_records_and_not_when_it_is_registered() {
    let kafka = &*WATCHED;
    let registry = SchemaRegistry::start(&[]);
    let fields =
        [json!({"name": "id", "type": "long"}), json!({"name": "note", "type": "string", "default": ""})];
    let register = |count: usize| {
        let schema = json!({"type": "record", "name": "Order", "fields": fields[..count]});
        registry.register("evolving-value", "AVRO", &schema.to_string(), &[])
    };
    let produce = || {
        let request = json!({"registry": registry.api.url, "topic": "evolving", "message": null, "values": [{"id": 1, "note": ""}]});
        kafka.witness.ask("produce_with_schema", request);
    };
    kafka.create_topic("evolving", 1, json!({}));
    let weir = watch_with(kafka, json!({"schema_registry": {"url": registry.api.url}}));
    register(1);
    // These bytes only look as if they had a schema id.
    kafka.produce("evolving", json!([{"value": {"base64": "AAAAMDkAAA=="}}]));
    produce();
    assert!(
        event(&weir, "/topics/evolving", "schema_appeared", "version 1 of evolving-value")["since"]
            .is_string()
    );
    let id = register(2);
    produce();
    event(
        &weir,
        "/topics/evolving",
        "schema_appeared",
        &format!("version 2 of evolving-value (schema {id})"),
    );
    assert_eq!(weir.items("/topics/evolving/timeline?kind=schema_appeared").len(), 2);
}

#[test]
fn a_connectors_states_are_recorded_with_who_changed_them() {
    let connect = Connect::shared(&KAFKA);
    KAFKA.create_topic("timed", 1, json!({}));
    connect.create("timed-first", &connect.file_sink("timed", "timed-first"));
    let weir = watch_with(&KAFKA, json!({"connect": [{"name": "main", "url": connect.url}]}));
    let topic = "/topics/timed";
    // The baseline has the Connect cluster once a change in it has been noticed.
    let mut is_paused = false;
    let toggle = || {
        is_paused = !is_paused;
        if is_paused {
            connect.pause("timed-first")
        } else {
            connect.resume("timed-first")
        }
        weir.items("/topics/timed/timeline?kind=connector_changed")
    };
    eventually(toggle, |events| !events.is_empty());

    connect.create("timed-sink", &connect.json_sink("timed", "timed-sink"));
    assert_outside(&event(&weir, topic, "connector_changed", "timed-sink was created"), &[]);
    connect.pause("timed-sink");
    assert_outside(&event(&weir, topic, "connector_changed", "timed-sink was paused"), &[]);
    let resumed = weir
        .apply(&weir.preview("/connect/main/connectors/timed-sink/state-changes", json!({"to": "running"})));
    assert_eq!(
        event(&weir, topic, "connector_changed", "timed-sink was resumed in Weir")["change_id"],
        resumed["id"]
    );
    KAFKA.produce("timed", json!([{"value": "not json"}]));
    event(&weir, "/groups/connect-timed-sink", "connector_changed", "timed-sink has a failed task");

    let flow = weir.json("/topics/timed/flow");
    let sink = array(&flow["readers"]).iter().find(|it| it["name"] == "timed-sink").unwrap();
    assert_mentions(&sink["evidence"], &["configuration in main", "failed task"]);
    let deletion = weir.preview("/topics/timed/deletions", json!({}));
    assert_mentions(&deletion["notices"], &["The topic is read by 2 connectors."]);
    assert_omits(viewer_of(&weir, "no-connectors", "timed").json("~/topics/timed/timeline"), &["timed-sink"]);
    ["timed-first", "timed-sink"].iter().for_each(|name| connect.delete(name));
    assert_outside(&event(&weir, topic, "connector_changed", "timed-sink was deleted"), &[]);
}
